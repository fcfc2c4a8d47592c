//! Telling Linux `perf` about generated code: a map of names, and a dump of the code itself.
//!
//! `perf` finds both files by the id of the process, so all engines of a process share them. The first engine that asks
//! for one empties it, since an earlier process with that id may have left it behind.

mod dump;

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use upshift_gc::CodeBlock;

use dump::Dump;

/// The code from `offset` on, up to the next of these, stems from that place.
pub struct SourceLine {
    pub offset: u32,
    pub file: String,
    pub line: u32,
}

struct Files {
    map: Option<File>,
    dump: Option<Dump>,
}

fn files() -> MutexGuard<'static, Files> {
    static FILES: Mutex<Files> = Mutex::new(Files { map: None, dump: None });
    FILES.lock().expect("no holder panics")
}

fn create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // The name is predictable and the folder may be shared, so a link there is not to be trusted.
    options.read(true).write(true).create(true).truncate(true).custom_flags(libc::O_NOFOLLOW);
    options
        .open(path)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))
}

pub fn map_path() -> PathBuf {
    format!("/tmp/perf-{}.map", std::process::id()).into()
}

pub fn open_map() -> io::Result<()> {
    let mut files = files();
    if files.map.is_none() {
        files.map = Some(create(&map_path())?);
    }
    Ok(())
}

pub fn open_dump(folder: &Path) -> io::Result<()> {
    let mut files = files();
    if files.dump.is_none() {
        let file = create(&folder.join(format!("jit-{}.dump", std::process::id())))?;
        files.dump = Some(Dump::begin(file)?);
    }
    Ok(())
}

/// Adds code that has not run yet to each file that is open. A full disk is no reason to stop the program.
pub fn record(block: &CodeBlock, name: &str, lines: &[SourceLine]) {
    let name = name.replace(char::is_control, " ");
    let mut files = files();
    if let Some(map) = &mut files.map {
        // The map has no times, so an address can have only one name.
        block.retire_addresses();
        _ = map.write_all(format!("{:x} {:x} {name}\n", block.address(), block.size()).as_bytes());
    }
    if let Some(dump) = &mut files.dump {
        _ = dump.add(block, &name, lines);
    }
}
