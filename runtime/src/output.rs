//! Standard output and standard error.
//!
//! Nothing is buffered: a line is one system call. So output is complete however the process ends, and keeps its order
//! with traces and with what other processes write.

use std::fmt::Display;
use std::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out = 1,
    Err = 2,
}

impl Stream {
    /// Writes all of `bytes`, however slow the reader is.
    pub fn write(self, mut bytes: &[u8]) -> io::Result<()> {
        let fd = self as libc::c_int;
        while !bytes.is_empty() {
            // SAFETY: the pointer and the length are a slice's.
            let written = unsafe { libc::write(fd, bytes.as_ptr().cast(), bytes.len()) };
            if let Ok(written) = usize::try_from(written) {
                bytes = &bytes[written..];
                continue;
            }
            let error = io::Error::last_os_error();
            match error.kind() {
                io::ErrorKind::Interrupted => {}
                // Any process that shares a pipe can make it non-blocking.
                io::ErrorKind::WouldBlock => {
                    // SAFETY: it is given one entry, and told so.
                    unsafe { libc::poll(&mut libc::pollfd { fd, events: libc::POLLOUT, revents: 0 }, 1, -1) };
                }
                _ => return Err(error),
            }
        }
        Ok(())
    }
}

/// Tells the user of a problem that is not the program's exception. If even that fails, nobody is left to tell.
pub fn complain(problem: impl Display) {
    _ = Stream::Err.write(format!("upshift: {problem}\n").as_bytes());
}
