//! Errors of the operating system, with Node's `errno`, `code` and `syscall`.

use std::io;

use upshift_vm::{Attributes, Intrinsic, JsResult, Value, Vm};

macro_rules! errors {
    ($($code:ident $meaning:literal)*) => {
        /// Each number, its name, and libuv's words for it.
        pub const ERRORS: &[(i32, &str, &str)] = &[$((libc::$code, stringify!($code), $meaning)),*];
    };
}

errors! {
    E2BIG "argument list too long"
    EACCES "permission denied"
    EADDRINUSE "address already in use"
    EADDRNOTAVAIL "address not available"
    EAFNOSUPPORT "address family not supported"
    EAGAIN "resource temporarily unavailable"
    EALREADY "connection already in progress"
    EBADF "bad file descriptor"
    EBUSY "resource busy or locked"
    ECANCELED "operation canceled"
    ECONNABORTED "software caused connection abort"
    ECONNREFUSED "connection refused"
    ECONNRESET "connection reset by peer"
    EDESTADDRREQ "destination address required"
    EEXIST "file already exists"
    EFBIG "file too large"
    EHOSTUNREACH "host is unreachable"
    EINPROGRESS "operation now in progress"
    EINTR "interrupted system call"
    EINVAL "invalid argument"
    EIO "i/o error"
    EISCONN "socket is already connected"
    EISDIR "illegal operation on a directory"
    ELOOP "too many symbolic links encountered"
    EMFILE "too many open files"
    EMLINK "too many links"
    EMSGSIZE "message too long"
    ENAMETOOLONG "name too long"
    ENETUNREACH "network is unreachable"
    ENETDOWN "network is down"
    ENFILE "file table overflow"
    ENOBUFS "no buffer space available"
    ENODEV "no such device"
    ENOENT "no such file or directory"
    ENOEXEC "exec format error"
    ENOMEM "not enough memory"
    ENOSPC "no space left on device"
    ENOSYS "function not implemented"
    ENOTCONN "socket is not connected"
    ENOTDIR "not a directory"
    ENOTEMPTY "directory not empty"
    ENOTSOCK "socket operation on non-socket"
    ENOTSUP "operation not supported on socket"
    ENOTTY "inappropriate ioctl for device"
    ENXIO "no such device or address"
    EOVERFLOW "value too large for defined data type"
    EPERM "operation not permitted"
    EPIPE "broken pipe"
    EPROTO "protocol error"
    ERANGE "result too large"
    EROFS "read-only file system"
    ESPIPE "invalid seek"
    ESRCH "no such process"
    ETIMEDOUT "connection timed out"
    ETXTBSY "text file is busy"
    EXDEV "cross-device link not permitted"
}

/// An error that the standard library made up, such as for a path with a zero in it, counts as an invalid argument.
pub fn number_of(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(if error.kind() == io::ErrorKind::OutOfMemory { libc::ENOMEM } else { libc::EINVAL })
}

/// `paths` has the call's `path` and then its `dest`, as far as it has them.
pub fn system_error(vm: &Vm, error: &io::Error, syscall: &str, paths: &[String]) -> Value {
    let number = number_of(error);
    let (_, code, meaning) = *ERRORS.iter().find(|row| row.0 == number).unwrap_or(&(0, "UNKNOWN", "unknown error"));
    let places: Vec<String> = paths.iter().map(|path| format!(" '{path}'")).collect();
    let message = vm.string(&format!("{code}: {meaning}, {syscall}{}", places.join(" ->")));
    let error = vm.create_error(vm.intrinsic(Intrinsic::ErrorPrototype), Some(message), None);
    error.put(vm, vm.key("errno"), Value::int(-number), Attributes::DEFAULT);
    let paths = ["path", "dest"].into_iter().zip(paths.iter().map(String::as_str));
    for (key, text) in [("code", code), ("syscall", syscall)].into_iter().chain(paths) {
        error.put(vm, vm.key(key), vm.string(text), Attributes::DEFAULT);
    }
    error.into()
}

pub trait OrThrow<T> {
    fn or_throw(self, vm: &Vm, syscall: &str) -> JsResult<T>;
    fn or_throw_at(self, vm: &Vm, syscall: &str, path: &str) -> JsResult<T>;
}

impl<T> OrThrow<T> for io::Result<T> {
    fn or_throw(self, vm: &Vm, syscall: &str) -> JsResult<T> {
        self.map_err(|error| vm.throw(system_error(vm, &error, syscall, &[])))
    }

    fn or_throw_at(self, vm: &Vm, syscall: &str, path: &str) -> JsResult<T> {
        self.map_err(|error| vm.throw(system_error(vm, &error, syscall, &[path.into()])))
    }
}
