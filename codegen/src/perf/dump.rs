//! The jitdump format, from which `perf inject --jit` makes an object file for each piece of code.
//!
//! Linux specifies it in `tools/perf/Documentation/jitdump-specification.txt`. Numbers are in the host's byte order.

use std::fs::File;
use std::io::{self, Write};

use memmap2::{Mmap, MmapOptions};
use upshift_gc::CodeBlock;

use super::SourceLine;

const MAGIC: u32 = 0x4A69_5444;
const VERSION: u32 = 1;
const FILE_HEADER_BYTES: u32 = 40;
const RECORD_HEADER_BYTES: usize = 16;
const MACHINE: u16 = if cfg!(target_arch = "aarch64") { libc::EM_AARCH64 } else { libc::EM_X86_64 };

const CODE_LOAD: u32 = 0;
const DEBUG_INFO: u32 = 2;

pub(super) struct Dump {
    file: File,
    loads: u64,
    /// `perf record` learns of the file by seeing it mapped as executable.
    _marker: Mmap,
}

#[derive(Default)]
struct Fields(Vec<u8>);

impl Fields {
    fn bytes(mut self, bytes: &[u8]) -> Fields {
        self.0.extend(bytes);
        self
    }

    fn u32(self, value: u32) -> Fields {
        self.bytes(&value.to_ne_bytes())
    }

    fn u64(self, value: u64) -> Fields {
        self.bytes(&value.to_ne_bytes())
    }

    fn text(self, text: &str) -> Fields {
        self.bytes(text.replace('\0', " ").as_bytes()).bytes(&[0])
    }
}

/// In nanoseconds, on the clock of `perf record -k mono`.
fn timestamp() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

impl Dump {
    pub fn begin(mut file: File) -> io::Result<Dump> {
        let padding = 0;
        let flags = 0;
        let header = Fields::default().u32(MAGIC).u32(VERSION).u32(FILE_HEADER_BYTES).u32(MACHINE.into()).u32(padding);
        file.write_all(&header.u32(std::process::id()).u64(timestamp()).u64(flags).0)?;
        // SAFETY: nothing reads the mapping.
        let marker = unsafe { MmapOptions::new().map_exec(&file) }.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot map the jitdump file as executable: {error}"))
        })?;
        Ok(Dump { file, loads: 0, _marker: marker })
    }

    pub fn add(&mut self, block: &CodeBlock, name: &str, lines: &[SourceLine]) -> io::Result<()> {
        let address = block.address() as u64;
        if !lines.is_empty() {
            let mut table = Fields::default().u64(address).u64(lines.len() as u64);
            for SourceLine { offset, file, line } in lines {
                let discriminator = 0;
                table = table.u64(address + u64::from(*offset)).u32(*line).u32(discriminator).text(file);
            }
            self.write(DEBUG_INFO, table)?;
        }
        // SAFETY: it has no preconditions.
        let thread = unsafe { libc::gettid() } as u32;
        self.loads += 1;
        let place = Fields::default().u32(std::process::id()).u32(thread).u64(address).u64(address);
        self.write(CODE_LOAD, place.u64(block.size() as u64).u64(self.loads).text(name).bytes(block.bytes()))
    }

    fn write(&mut self, kind: u32, payload: Fields) -> io::Result<()> {
        let size = (RECORD_HEADER_BYTES + payload.0.len()) as u32;
        self.file.write_all(&Fields::default().u32(kind).u32(size).u64(timestamp()).bytes(&payload.0).0)
    }
}
