//! Names for generated code, in the file where Linux `perf` looks for them.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

pub struct PerfMap(File);

impl PerfMap {
    pub fn path() -> PathBuf {
        format!("/tmp/perf-{}.map", std::process::id()).into()
    }

    /// Opens this process's map for appending, since each of its engines opens the same file.
    pub fn open() -> io::Result<PerfMap> {
        // The name is predictable and the directory is shared, so a link there is not to be trusted.
        OpenOptions::new().create(true).append(true).custom_flags(libc::O_NOFOLLOW).open(Self::path()).map(PerfMap)
    }

    pub fn record(&self, address: usize, size: usize, name: &str) -> io::Result<()> {
        // One write for each line keeps the lines of different threads apart.
        (&self.0).write_all(format!("{address:x} {size:x} {}\n", name.replace(char::is_control, " ")).as_bytes())
    }
}
