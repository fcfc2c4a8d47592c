//! What an engine is asked to run.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use upshift_frontend::Source;

use crate::options::NodeOptions;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The shell runs them all, in order. Node runs the first, or with none the REPL.
    pub inputs: Vec<Input>,
    /// Print the value of each [`Input::Code`].
    pub print_result: bool,
    pub arguments: Vec<String>,
    /// The engine's own part of the command line, for `process.execArgv`.
    pub options: Vec<String>,
    pub node_options: NodeOptions,
}

#[derive(Clone, Debug)]
pub enum Input {
    File(PathBuf),
    /// A file that is an ES module, whatever its name.
    Module(PathBuf),
    Code(String),
    Stdin,
}

impl Input {
    /// A word of the command line, where `-` is standard input.
    pub fn named(word: OsString) -> Input {
        if word == "-" { Input::Stdin } else { Input::File(word.into()) }
    }

    /// How errors and events name it.
    pub fn name(&self) -> String {
        match self {
            Input::File(path) | Input::Module(path) => path.to_string_lossy().into_owned(),
            Input::Code(_) => "[eval]".into(),
            Input::Stdin => "[stdin]".into(),
        }
    }

    pub fn is_module(&self) -> bool {
        match self {
            Input::File(path) => path.extension().is_some_and(|extension| extension == "mjs"),
            other => matches!(other, Input::Module(_)),
        }
    }

    pub fn read(&self) -> io::Result<Source> {
        match self {
            Input::File(path) | Input::Module(path) => read_source(path),
            Input::Code(code) => Ok(code.as_str().into()),
            Input::Stdin => {
                let mut bytes = Vec::new();
                io::stdin().read_to_end(&mut bytes).map_err(|error| unreadable(Path::new("standard input"), &error))?;
                Ok(decode(bytes))
            }
        }
    }
}

fn unreadable(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
}

/// The error names the file.
pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| unreadable(path, &error))
}

pub(crate) fn read_source(path: &Path) -> io::Result<Source> {
    log_source(path);
    read_file(path).map(decode)
}

/// Appends the time of the file's last change in nanoseconds, its path and a zero byte to the file that `UPSHIFT_SOURCE_LOG`
/// names, if it is set. The lab learns from this what a result depends on. It is no flag, so that child processes inherit it.
pub(crate) fn log_source(path: &Path) {
    static LOG: LazyLock<Option<File>> =
        LazyLock::new(|| File::options().append(true).create(true).open(std::env::var_os("UPSHIFT_SOURCE_LOG")?).ok());
    if let Some(mut log) = LOG.as_ref()
        && let Ok(path) = std::path::absolute(path)
    {
        let modified = path.metadata().and_then(|file| file.modified()).ok();
        let age = modified.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        let stamp = age.map(|age| age.as_nanos().to_string()).unwrap_or_default();
        _ = log.write_all(&[stamp.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\0"].concat());
    }
}

/// The text of a file in UTF-16 or UTF-32. It has a byte order mark, or else zeros where no script in UTF-8 has them.
fn decode_wide(bytes: &[u8]) -> Option<String> {
    let (width, is_big_endian) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..0x80, 0, 0, 0, .., 0] => (4, false),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..0x80, ..] => (4, true),
        [0xff, 0xfe, ..] | [1..0x80, 0, .., 0] => (2, false),
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => (2, true),
        _ => return None,
    };
    let append = |unit: u32, &byte: &u8| unit << 8 | u32::from(byte);
    let units = bytes.chunks(width).map(|unit| match is_big_endian {
        true => unit.iter().fold(0, append),
        false => unit.iter().rfold(0, append),
    });
    Some(match width {
        2 => String::from_utf16_lossy(&units.map(|unit| unit as u16).collect::<Vec<_>>()),
        _ => units.map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
    })
}

/// UTF-8 as in Node, where a bad byte becomes U+FFFD, and also the wider encodings that editors and shells on Windows save.
pub(crate) fn decode(bytes: Vec<u8>) -> Source {
    if let Some(text) = decode_wide(&bytes) {
        return decode_text(&text);
    }
    if bytes.is_ascii() {
        return Source::from_latin1(bytes);
    }
    decode_text(&String::from_utf8_lossy(&bytes))
}

fn decode_text(text: &str) -> Source {
    text.strip_prefix('\u{feff}').unwrap_or(text).into()
}
