//! What the system says of itself.

use upshift_vm::{Member, Value};

use super::error::{ERRORS, OrThrow};
use super::{array, strings, text};
use crate::pool::Data;

macro_rules! constants {
    ($($group:literal: $($name:ident)*;)*) => {
        static CONSTANTS: &[(&str, &[(&str, i64)])] = &[$(($group, &[$((stringify!($name), libc::$name as i64)),*])),*];
    };
}

constants! {
    "signals": SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM
        SIGTERM SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGIO
        SIGPWR SIGSYS SIGIOT SIGSTKFLT SIGPOLL;
    "errno": E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EAGAIN EALREADY EBADF EBADMSG EBUSY ECANCELED ECHILD
        ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDESTADDRREQ EDOM EDQUOT EEXIST EFAULT EFBIG EHOSTUNREACH EIDRM EILSEQ
        EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR ELOOP EMFILE EMLINK EMSGSIZE EMULTIHOP ENAMETOOLONG ENETDOWN ENETRESET
        ENETUNREACH ENFILE ENOBUFS ENODATA ENODEV ENOENT ENOEXEC ENOLCK ENOLINK ENOMEM ENOMSG ENOPROTOOPT ENOSPC ENOSR ENOSTR
        ENOSYS ENOTCONN ENOTDIR ENOTEMPTY ENOTSOCK ENOTSUP ENOTTY ENXIO EOPNOTSUPP EOVERFLOW EPERM EPIPE EPROTO
        EPROTONOSUPPORT EPROTOTYPE ERANGE EROFS ESPIPE ESRCH ESTALE ETIME ETIMEDOUT ETXTBSY EWOULDBLOCK EXDEV;
    "dlopen": RTLD_LAZY RTLD_NOW RTLD_GLOBAL RTLD_LOCAL;
    "fs": O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_NOCTTY O_TRUNC O_APPEND O_DIRECTORY O_NOATIME O_NOFOLLOW O_SYNC O_DSYNC
        O_DIRECT O_NONBLOCK S_IFMT S_IFREG S_IFDIR S_IFCHR S_IFBLK S_IFIFO S_IFLNK S_IFSOCK S_IRWXU S_IRUSR S_IWUSR S_IXUSR
        S_IRWXG S_IRGRP S_IWGRP S_IXGRP S_IRWXO S_IROTH S_IWOTH S_IXOTH F_OK R_OK W_OK X_OK;
}

pub static MEMBERS: &[Member] = &[
    Member::method("constants", 1, |vm, args| {
        let group = text(vm, args.get(0))?;
        let rows = CONSTANTS.iter().filter(|row| row.0 == group).flat_map(|row| row.1);
        let rows = rows.map(|&(name, number)| Data::List(vec![Data::Text(name.into()), Data::Number(number as f64)]));
        Data::List(rows.collect()).into_value(vm)
    }),
    Member::method("errors", 0, |vm, _| {
        let row = |&(number, name, meaning): &(i32, &str, &str)| {
            Data::List(vec![Data::Number(number.into()), Data::Text(name.into()), Data::Text(meaning.into())])
        };
        Data::List(ERRORS.iter().map(row).collect()).into_value(vm)
    }),
    Member::method("uname", 0, |vm, _| {
        let it = rustix::system::uname();
        Ok(strings(
            vm,
            [it.sysname(), it.nodename(), it.release(), it.version(), it.machine()]
                .map(|word| word.to_string_lossy())
                .iter(),
        ))
    }),
    // `priority(pid, new value)` sets it if one is given. It gives `[priority]`, or a negative `errno`.
    Member::method("priority", 2, |vm, args| {
        let id = args.get(0).to_int32(vm)?;
        let process = rustix::process::Pid::from_raw(id.max(0));
        let result = match args.get(1).as_number() {
            _ if id < 0 => Err(rustix::io::Errno::SRCH),
            Some(value) => rustix::process::setpriority_process(process, value as i32).map(|()| value as i32),
            None => rustix::process::getpriority_process(process),
        };
        Ok(result.map_or_else(|error| Value::int(-error.raw_os_error()), |value| array(vm, &[Value::int(value)])))
    }),
    Member::method("parallelism", 0, |_, _| Ok(std::thread::available_parallelism().map_or(1, usize::from).into())),
    Member::method("interfaces", 0, |vm, _| {
        let row = |interface: if_addrs::Interface| {
            let (address, mask, prefix) = match &interface.addr {
                if_addrs::IfAddr::V4(it) => (it.ip.to_string(), it.netmask.to_string(), it.prefixlen),
                if_addrs::IfAddr::V6(it) => (it.ip.to_string(), it.netmask.to_string(), it.prefixlen),
            };
            Data::List([interface.name, address, mask, prefix.to_string()].map(|word| Data::Text(word.into())).into())
        };
        Data::List(if_addrs::get_if_addrs().or_throw(vm, "getifaddrs")?.into_iter().map(row).collect()).into_value(vm)
    }),
];
