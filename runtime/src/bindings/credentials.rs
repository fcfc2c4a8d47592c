//! Whom the process runs as, and replacing it with another program. Only the main thread changes these.

use std::ffi::CString;
use std::io;
use std::os::unix::process::CommandExt;

use upshift_vm::{Args, JsResult, List, Member, Value, Vm};

use super::child::command;
use super::descriptors::done;
use super::error::OrThrow;
use super::{array, items, text};

pub static MEMBERS: &[Member] = &[
    Member::method("groups", 0, |vm, _| {
        let groups = rustix::process::getgroups().map_err(io::Error::from).or_throw(vm, "getgroups")?;
        Ok(array(vm, &List::<Value>::collect(vm, groups.iter().map(|group| group.as_raw().into()))))
    }),
    Member::method("findUser", 1, |vm, args| {
        // SAFETY: the name ends in a zero, and the entry is read before another call could replace it.
        Ok(unsafe { libc::getpwnam(name(vm, args.get(0))?.as_ptr()).as_ref() }
            .map_or(Value::UNDEFINED, |user| user.pw_uid.into()))
    }),
    Member::method("findGroup", 1, |vm, args| {
        // SAFETY: likewise.
        Ok(unsafe { libc::getgrnam(name(vm, args.get(0))?.as_ptr()).as_ref() }
            .map_or(Value::UNDEFINED, |group| group.gr_gid.into()))
    }),
    Member::method("setuid", 1, |vm, args| set_id(vm, args, libc::setuid)),
    Member::method("seteuid", 1, |vm, args| set_id(vm, args, libc::seteuid)),
    Member::method("setgid", 1, |vm, args| set_id(vm, args, libc::setgid)),
    Member::method("setegid", 1, |vm, args| set_id(vm, args, libc::setegid)),
    Member::method("setgroups", 1, |vm, args| {
        let groups = items(vm, args.get(0))?.iter().map(|id| id.to_uint32(vm)).collect::<JsResult<Vec<_>>>()?;
        // SAFETY: it reads that many.
        Ok(status(unsafe { libc::setgroups(groups.len(), groups.as_ptr()) }))
    }),
    Member::method("initgroups", 2, |vm, args| {
        // SAFETY: the name ends in a zero.
        Ok(status(unsafe { libc::initgroups(name(vm, args.get(0))?.as_ptr(), args.get(1).to_uint32(vm)?) }))
    }),
    // `execve(file, argv, environment)` comes back only with a negative `errno`.
    Member::method("execve", 3, |vm, args| {
        let mut command = command(vm, args)?;
        crate::finish(vm, 0);
        Ok(done(Err(command.exec())))
    }),
];

fn name(vm: &Vm, value: Value) -> JsResult<CString> {
    CString::new(text(vm, value)?).map_err(|error| vm.type_error(error))
}

fn status(code: libc::c_int) -> Value {
    done(if code == 0 { Ok(()) } else { Err(io::Error::last_os_error()) })
}

/// The C library's functions change every thread, unlike the system calls.
fn set_id(vm: &Vm, args: &Args<'_>, set: unsafe extern "C" fn(u32) -> libc::c_int) -> JsResult {
    // SAFETY: each takes any number.
    Ok(status(unsafe { set(args.get(0).to_uint32(vm)?) }))
}
