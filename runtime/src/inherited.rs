//! What the process inherits and shares with its parent: limits, signal dispositions, the flags of the standard streams
//! and a terminal's modes.
//!
//! Whoever changes a shared thing first has it remembered here. [`restore`] puts it back at the end, also from the
//! handler of a fatal signal, so it takes no lock and only makes system calls.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::OnceLock;

use libc::{SIG_DFL, SIG_IGN, c_int, sighandler_t};
use rustix::fs::OFlags;
use rustix::process::{Resource, Rlimit};
use rustix::termios::{self, OptionalActions, Termios};

/// The signals that are not real-time ones.
const SIGNALS: std::ops::Range<c_int> = 1..32;
/// Some systems have no hard limit, and programs that visit every possible descriptor would never end.
const MOST_OPEN_FILES: u64 = 1 << 20;

/// A copy of each standard stream that blocked before we changed it.
static BLOCKING: [OnceLock<OwnedFd>; 3] = [const { OnceLock::new() }; 3];
/// The first terminal whose modes may have changed, and what they were.
static TERMINAL: OnceLock<(OwnedFd, Termios)> = OnceLock::new();

/// Sets up a process that runs one program, as Node does.
pub fn prepare_process() {
    crate::allocator::tune();
    let Rlimit { current, maximum } = rustix::process::getrlimit(Resource::Nofile);
    let raised = current.max(Some(maximum.unwrap_or(MOST_OPEN_FILES).min(MOST_OPEN_FILES)));
    // A sandbox may refuse, and then the old limit serves.
    _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: raised, maximum });

    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ] {
        // SAFETY: the handler is safe at any moment.
        let inherited = unsafe { libc::signal(signal, usual_disposition(signal)) };
        // Unlike Node, we let `nohup` work.
        if signal == libc::SIGHUP && inherited == SIG_IGN {
            // SAFETY: it installs no handler.
            unsafe { libc::signal(signal, SIG_IGN) };
        }
    }
    unblock_signals();
}

/// What a signal does while the program does not listen for it.
pub fn usual_disposition(signal: c_int) -> sighandler_t {
    extern "C" fn end(signal: c_int) {
        restore();
        // SAFETY: a handler may call both. The signal arrives when the handler returns.
        unsafe {
            libc::signal(signal, SIG_DFL);
            libc::raise(signal);
        }
    }
    match signal {
        // The write fails instead.
        libc::SIGPIPE | libc::SIGXFSZ => SIG_IGN,
        libc::SIGHUP | libc::SIGINT | libc::SIGQUIT | libc::SIGTERM => end as *const () as sighandler_t,
        _ => SIG_DFL,
    }
}

/// For a child, between fork and exec: an ignored or blocked signal would stay so in the new program.
pub fn reset_signals() {
    for signal in SIGNALS {
        // SAFETY: it installs no handler.
        unsafe { libc::signal(signal, SIG_DFL) };
    }
    unblock_signals();
}

fn unblock_signals() {
    // SAFETY: a set of zeros is empty.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut()) };
}

/// To be called before `fd` is made non-blocking.
pub fn remember_flags(fd: BorrowedFd<'_>) -> io::Result<()> {
    if let Some(slot) = BLOCKING.get(fd.as_raw_fd() as usize)
        && !rustix::fs::fcntl_getfl(fd)?.contains(OFlags::NONBLOCK)
    {
        _ = slot.set(fd.try_clone_to_owned()?);
    }
    Ok(())
}

/// To be called before the modes of a terminal are changed. Returns them.
pub fn remember_modes(terminal: BorrowedFd<'_>) -> io::Result<Termios> {
    let modes = termios::tcgetattr(terminal)?;
    if TERMINAL.get().is_none() {
        _ = TERMINAL.set((terminal.try_clone_to_owned()?, modes.clone()));
    }
    Ok(modes)
}

/// To be called before the process's own terminal, if it has one, is left to a child or a library.
pub fn remember_own_modes() {
    _ = remember_modes(io::stdin().as_fd()).or_else(|_| remember_modes(io::stderr().as_fd()));
}

/// Nobody is left to hear of a failure.
pub fn restore() {
    for stream in BLOCKING.iter().filter_map(OnceLock::get) {
        _ = rustix::io::ioctl_fionbio(stream, false);
    }
    // While we are in the background, the terminal is another job's.
    if let Some((terminal, modes)) = TERMINAL.get()
        && !termios::tcgetpgrp(terminal).is_ok_and(|foreground| foreground != rustix::process::getpgrp())
    {
        _ = termios::tcsetattr(terminal, OptionalActions::Now, modes);
    }
}
