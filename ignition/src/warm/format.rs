//! The file of a profile: JSON, with a line for each script and each function.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

const FORMAT: &str = "upshift-profile";
const VERSION: u32 = 1;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What every version has.
#[derive(Deserialize)]
struct Head {
    format: String,
    version: u32,
}

#[derive(Default, Deserialize)]
pub struct SavedProfile {
    format: String,
    version: u32,
    /// The most that the heap held.
    pub heap_bytes: usize,
    pub scripts: Vec<SavedScript>,
    /// In the order of their first calls.
    pub functions: Vec<SavedFunction>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedScript {
    pub name: String,
    /// In UTF-16 code units.
    pub length: u32,
    pub crc32: u32,
    /// It is a CommonJS module, and its name is its path.
    #[serde(default)]
    pub commonjs: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SavedFunction {
    /// An index into the scripts.
    pub script: u32,
    pub span: [u32; 2],
    /// The rest of the line is for bytecode of this length only.
    pub bytecode_length: u32,
    /// The [waits](upshift_tiering::foresight) for each tier.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub maglev: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turbofan: Vec<u32>,
    /// Indices of property sites.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub megamorphic: Vec<u32>,
    /// The offset of a bytecode, and its feedback byte.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<(u32, u8)>,
    /// The offset of a bytecode, and how many compilations of each tier have exited there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exits: Vec<(u32, u8, u8)>,
}

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}

fn naming(verb: &str, path: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot {verb} the profile {path}: {error}"))
}

/// Reads a file that is a profile, whole or not. Of one that is no JSON object it reads only the start.
fn read_if_profile(mut file: File) -> io::Result<Option<Vec<u8>>> {
    const START_BYTES: u64 = 256;
    let mut bytes = Vec::new();
    Read::by_ref(&mut file).take(START_BYTES).read_to_end(&mut bytes)?;
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    let start: Vec<u8> = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    if !start.starts_with(b"{") {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    // A damaged one is known by its start, and one whose members a tool has sorted by its head.
    let is_profile = start.starts_with(format!(r#"{{"format":"{FORMAT}""#).as_bytes())
        || serde_json::from_slice::<Head>(&bytes).is_ok_and(|head| head.format == FORMAT);
    Ok(is_profile.then_some(bytes))
}

impl SavedProfile {
    pub fn load(path: &str) -> io::Result<SavedProfile> {
        let foreign = || invalid(format!(r#"it is no profile, which is JSON with "format":"{FORMAT}""#));
        let bytes = File::open(path).and_then(read_if_profile).and_then(|bytes| bytes.ok_or_else(foreign));
        bytes.and_then(|bytes| SavedProfile::parse(&bytes)).map_err(naming("load", path))
    }

    fn parse(bytes: &[u8]) -> io::Result<SavedProfile> {
        let check = |format: &str, version: u32| match version {
            VERSION if format == FORMAT => Ok(()),
            _ => Err(invalid(format!("it is of version {version}, and this release reads version {VERSION}"))),
        };
        let profile: SavedProfile = serde_json::from_slice(bytes).or_else(|error| {
            // Another version need not have these fields.
            if let Ok(head) = serde_json::from_slice::<Head>(bytes) {
                check(&head.format, head.version)?;
            }
            Err(invalid(format!("it is damaged: {error}")))
        })?;
        check(&profile.format, profile.version)?;
        match profile.functions.iter().find(|function| function.script as usize >= profile.scripts.len()) {
            Some(function) => Err(invalid(format!("it is damaged: it has no script {}", function.script))),
            None => Ok(profile),
        }
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, r#"{{"format":"{FORMAT}","version":{VERSION},"heap_bytes":{}"#, self.heap_bytes)?;
        write_list(out, "scripts", &self.scripts)?;
        write_list(out, "functions", &self.functions)?;
        writeln!(out, "}}")?;
        out.flush()
    }
}

fn write_list(out: &mut impl Write, name: &str, items: &[impl Serialize]) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    for (index, item) in items.iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, item)?;
    }
    write!(out, "\n]")
}

/// Where a profile will be saved. The file is replaced in one step, so a reader never sees half of it.
pub struct Destination {
    /// As the user gave it.
    name: String,
    /// Absolute, since the program may change its folder.
    path: PathBuf,
}

impl Destination {
    /// Fails now, before the program runs, if saving would.
    pub fn new(name: &str) -> io::Result<Destination> {
        let path = fs::canonicalize(name).or_else(|_| std::path::absolute(name)).map_err(naming("save", name))?;
        prepare(&path).map_err(naming("save", name))?;
        Ok(Destination { name: name.into(), path })
    }

    pub fn save(&self, profile: &SavedProfile) -> io::Result<()> {
        let saved = prepare(&self.path).and_then(|file| {
            profile.write(&mut BufWriter::new(file.as_file()))?;
            file.persist(&self.path).map(drop).map_err(io::Error::from)
        });
        saved.map_err(naming("save", &self.name))
    }
}

/// A file that may take the place of `path`.
fn prepare(path: &Path) -> io::Result<NamedTempFile> {
    let mut permissions = Permissions::from_mode(0o666);
    if let Ok(old) = fs::symlink_metadata(path) {
        if !old.is_file() || old.len() > 0 && read_if_profile(File::open(path)?)?.is_none() {
            return Err(invalid("something that is no profile is there already"));
        }
        permissions = old.permissions();
        if permissions.readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    let folder = path.parent().unwrap_or(path);
    let file = tempfile::Builder::new().prefix(".upshift-profile").permissions(permissions).tempfile_in(folder);
    // The library's message names the temporary file.
    file.map_err(|error| error.kind().into())
}
