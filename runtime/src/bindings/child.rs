//! Other processes, and signals.

use std::io;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use rustix::process::{Pid, WaitId, WaitIdOptions, WaitOptions};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use super::descriptors::{adopt, answer, done, foreign};
use super::error::OrThrow;
use super::{array, items, text, texts};
use crate::inherited;
use crate::scheduler::Scheduler;

pub static MEMBERS: &[Member] = &[
    Member::method("socketPair", 0, |vm, _| {
        let pair = UnixStream::pair().and_then(|pair| pair.0.set_nonblocking(true).map(|()| pair));
        Ok(answer(pair.map(|(ours, theirs)| array(vm, &[adopt(vm, ours), adopt(vm, theirs)]))))
    }),
    Member::method("spawn", 8, spawn),
    Member::method("awaitExit", 2, await_exit),
    Member::method("reap", 2, reap),
    Member::method("kill", 2, kill),
    Member::method("openSignals", 0, open_signals),
    Member::method("catchSignal", 2, catch_signal),
];

/// From the arguments `(file, argv, environment)`.
pub fn command(vm: &Vm, args: &Args<'_>) -> JsResult<Command> {
    let mut command = Command::new(text(vm, args.get(0))?);
    let argv = texts(vm, args.get(1))?;
    argv.split_first().inspect(|(name, rest)| _ = command.arg0(name).args(*rest));
    command.env_clear().envs(texts(vm, args.get(2))?.as_chunks().0.iter().map(|[name, value]| (name, value)));
    Ok(command)
}

/// `spawn(file, argv, environment, folder, descriptors, isDetached, uid, gid)` gives a pid or a negative `errno`. The
/// environment alternates names and values. Each descriptor becomes the child's of its place; `null` is /dev/null.
fn spawn(vm: &Vm, args: &Args<'_>) -> JsResult {
    let mut command = command(vm, args)?;
    args.get(3).defined().map(|folder| text(vm, folder)).transpose()?.inspect(|folder| _ = command.current_dir(folder));
    args.get(6).as_index().inspect(|&uid| _ = command.uid(uid));
    args.get(7).as_index().inspect(|&gid| _ = command.gid(gid));
    let is_detached = args.get(5).to_boolean();
    let given = items(vm, args.get(4))?.iter().map(|&fd| fd.as_int().map(|_| foreign(vm, fd)).transpose());
    let given = given.collect::<JsResult<Vec<_>>>()?;
    inherited::remember_own_modes();
    let started = (|| {
        let null = std::fs::OpenOptions::new().read(true).write(true).open("/dev/null")?;
        // Copies above the child's numbers, so that putting one in its place overwrites no other. The lower numbers are
        // kept taken, so that the pipe by which a failure comes back is not among them either.
        let copy = |fd: &Option<_>| {
            rustix::io::fcntl_dupfd_cloexec(fd.unwrap_or(std::os::fd::AsFd::as_fd(&null)), given.len() as i32)
        };
        let sources = given.iter().map(copy).collect::<Result<Vec<OwnedFd>, _>>()?;
        let _taken: Vec<_> = std::iter::from_fn(|| null.try_clone().ok())
            .take_while(|file| file.as_raw_fd() < given.len() as i32)
            .collect();
        let place = move || {
            for (target, source) in (0..).zip(&sources) {
                // SAFETY: it takes any numbers.
                if unsafe { libc::dup2(source.as_raw_fd(), target) } < 0 {
                    return Err(io::Error::last_os_error());
                }
                // Programs expect their standard streams to block.
                if target < 3 {
                    _ = rustix::io::ioctl_fionbio(source, false);
                }
            }
            // What we have inherited ourselves is not for the child. A kernel before 5.11 refuses, and passes it on.
            // SAFETY: it only sets flags.
            unsafe { libc::syscall(libc::SYS_close_range, sources.len(), u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
            inherited::reset_signals();
            if is_detached { rustix::process::setsid().map(drop).map_err(Into::into) } else { Ok(()) }
        };
        // SAFETY: between fork and exec, `place` only makes system calls.
        unsafe { command.pre_exec(place) }.spawn()
    })();
    Ok(answer(started.map(|child| child.id().into())))
}

fn pid(vm: &Vm, value: Value) -> JsResult<Pid> {
    Pid::from_raw(value.to_int32(vm)?.max(0)).ok_or_else(|| vm.type_error("This is not the id of a process"))
}

/// `awaitExit(pid, callback)` gives a token. The child is not reaped, so its id cannot be another's before `reap`.
fn await_exit(vm: &Vm, args: &Args<'_>) -> JsResult {
    let pid = pid(vm, args.get(0))?;
    let (token, completer) = Scheduler::of(vm).request(vm, args.get(1))?;
    let waiter = std::thread::Builder::new().name("child".into()).stack_size(64 << 10).spawn(move || {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        _ = rustix::io::retry_on_intr(|| rustix::process::waitid(WaitId::Pid(pid), options));
        completer.complete(Box::new(|_| Ok(Value::UNDEFINED)));
    });
    waiter.inspect_err(|_| Scheduler::of(vm).cancel(token)).or_throw(vm, "spawn").map(|_| token.0.into())
}

/// `reap(pid, waits)` gives `[code, signal]`, or `undefined` while the child runs.
fn reap(vm: &Vm, args: &Args<'_>) -> JsResult {
    let pid = pid(vm, args.get(0))?;
    let options = if args.get(1).to_boolean() { WaitOptions::empty() } else { WaitOptions::NOHANG };
    let ended = rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(pid), options));
    let Some((_, status)) = ended.map_err(io::Error::from).or_throw(vm, "waitpid")? else {
        return Ok(Value::UNDEFINED);
    };
    Ok(array(
        vm,
        &[status.exit_status(), status.terminating_signal()].map(|number| number.map_or(Value::NULL, Value::int)),
    ))
}

/// `kill(pid, signal)`
fn kill(vm: &Vm, args: &Args<'_>) -> JsResult {
    let pid = args.get(0).to_int32(vm)?;
    let signal = args.get(1).to_int32(vm)?;
    // Another thread would take a signal to this process, perhaps only after the loop had ended.
    let is_own = pid == std::process::id().cast_signed();
    // SAFETY: both take any numbers.
    let failed = unsafe { if is_own { libc::raise(signal) } else { libc::kill(pid, signal) } } != 0;
    Ok(done(if failed { Err(io::Error::last_os_error()) } else { Ok(()) }))
}

/// Where the handler writes the number of each signal, as one byte.
static SIGNALS: AtomicI32 = AtomicI32::new(-1);

/// Gives the descriptor from which to read them.
fn open_signals(vm: &Vm, _: &Args<'_>) -> JsResult {
    let (reader, writer) = mio::net::UnixStream::pair().or_throw(vm, "socketpair")?;
    SIGNALS.store(writer.into_raw_fd(), Relaxed);
    Ok(adopt(vm, reader))
}

/// `catchSignal(number, catches)`
fn catch_signal(vm: &Vm, args: &Args<'_>) -> JsResult {
    extern "C" fn forward(signal: libc::c_int) {
        // SAFETY: a handler may write. It leaves `errno` as it was.
        unsafe {
            let errno = *libc::__errno_location();
            libc::write(SIGNALS.load(Relaxed), [signal as u8].as_ptr().cast(), 1);
            *libc::__errno_location() = errno;
        }
    }
    let signal = args.get(0).to_int32(vm)?;
    let handler = match args.get(1).to_boolean() {
        true => forward as *const () as libc::sighandler_t,
        false => inherited::usual_disposition(signal),
    };
    // SAFETY: the handler is safe at any moment.
    let failed = unsafe { libc::signal(signal, handler) } == libc::SIG_ERR;
    Ok(done(if failed { Err(io::Error::last_os_error()) } else { Ok(()) }))
}
