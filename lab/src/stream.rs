//! Reading an event stream. `docs/events.md` describes it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;
use upshift_tiering::Tier;

use crate::slow_paths::SlowPath;
use crate::{Error, Result};

const SCHEMA: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct FunctionId(pub u32);

/// An event, or an object inside one. The fields that it lacks are empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Line {
    pub event: String,
    pub time_us: u64,
    pub function: String,
    pub function_id: Option<FunctionId>,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub site: Option<Site>,

    pub schema: u32,
    pub version: String,
    pub flags: Json,

    /// See [`Line::tier`].
    tier: Option<String>,
    pub ticks: u32,
    pub needed: Option<u32>,
    pub bytecode_length: u32,
    pub invocations: u32,
    pub back_edges: u32,
    pub decision: String,
    pub facts: Option<Box<crate::oracle::decisions::Facts>>,
    pub from: String,
    pub to: String,
    pub reason: String,
    pub kind: String,
    pub osr: bool,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub queued_us: u64,
    pub phases_us: BTreeMap<String, u64>,
    pub code_bytes: u64,
    pub inlined: Vec<Line>,
    pub pause_us: u64,
    pub name: String,
    pub duration_us: u64,

    pub sources: Vec<Line>,
    pub stages: Vec<Line>,
    pub lines: Vec<Line>,
    pub text: String,

    pub activity_us: BTreeMap<String, u64>,
    pub native_us: BTreeMap<String, u64>,
    pub functions: Vec<Line>,
    pub slow_paths: Vec<SlowPath>,
    /// For each listing of native code, by block.
    pub block_counts: Vec<Vec<Option<u64>>>,
    /// A list in a `compile` event, and totals in the summary.
    pub passes: Json,
    pub work: Option<BTreeMap<String, u64>>,
    pub work_activities: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub bytecode_offset: u32,
}

pub fn millis(micros: u64) -> f64 {
    micros as f64 / 1000.0
}

pub fn display_name(name: &str) -> &str {
    if name.is_empty() { "<anonymous>" } else { name }
}

/// A package's file is shown from the package's name on, and one in the working folder by its relative path.
pub fn display_file(file: &str) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    let path = Path::new(file.rsplit_once("/node_modules/").map_or(crate::program::original(file), |(_, inner)| inner));
    path.strip_prefix(folder).unwrap_or(path).display().to_string()
}

pub fn display_place(file: &str, line: u32) -> String {
    if line == 0 { file.into() } else { format!("{}:{line}", display_file(file)) }
}

/// Such as `area (shapes.js:4)`.
pub fn display_function(name: &str, file: &str, line: u32) -> String {
    format!("{} ({})", display_name(name), display_place(file, line))
}

/// The compiler of a tier, in prose.
pub fn display_tier(tier: Tier) -> &'static str {
    match tier {
        Tier::Maglev => "Maglev",
        Tier::TurboFan => "TurboFan",
    }
}

impl Line {
    /// Of an event about native code. A stream that names none is from when TurboFan was the only one.
    pub fn tier(&self) -> Tier {
        self.tier.as_deref().and_then(Tier::named).unwrap_or(Tier::TurboFan)
    }

    /// Whether it is the listing of native code, and not that of bytecode.
    pub fn is_compilation(&self) -> bool {
        self.stages.len() > 1
    }

    /// Whether both are exits from one tier, for one reason and at one site.
    pub fn is_same_exit(&self, other: &Line) -> bool {
        let is_exit = |line: &Line| line.event == "exit";
        is_exit(self)
            && is_exit(other)
            && self.tier == other.tier
            && self.reason == other.reason
            && self.site == other.site
    }

    /// Of the function that it is about.
    pub fn label(&self) -> String {
        display_function(&self.function, &self.file, self.line)
    }

    pub fn ms(&self) -> f64 {
        millis(self.time_us)
    }

    pub fn compile_ms(&self) -> f64 {
        self.phases_us.values().copied().map(millis).sum()
    }
}

/// Whether a file's text begins as an event stream does.
pub fn is_stream(text: &str) -> bool {
    let first = serde_json::Deserializer::from_str(text).into_iter::<Json>().next();
    first.is_some_and(|first| first.is_ok_and(|first| first["event"] == "config"))
}

/// The first line is `config`. The stream of a process that was killed lacks its summary, and may end in half a line.
pub fn parse(text: &str, path: &Path) -> Result<Vec<Line>> {
    let whole = serde_json::Deserializer::from_str(text).into_iter::<Line>();
    let lines = whole
        .take_while(|line| !line.as_ref().is_err_and(serde_json::Error::is_eof))
        .collect::<serde_json::Result<Vec<_>>>();
    match lines.map_err(|error| Error::new(format!("{}: {error}", path.display())))? {
        lines if lines.first().is_some_and(|first| first.schema == SCHEMA) => Ok(lines),
        _ => Err(Error::new(format!("{} is not an event stream of schema {SCHEMA}", path.display()))),
    }
}

pub fn read(path: &Path) -> Result<Vec<Line>> {
    parse(&crate::read(path)?, path)
}
