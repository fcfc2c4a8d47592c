//! The runner's command line.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lexopt::prelude::*;

use crate::Result;

const USAGE: &str = "\
usage: test262 [options] CHECKOUT [PATH...] [-- ENGINE-FLAG...]

Runs the tests whose path under CHECKOUT/test starts with a PATH (by default: language, built-ins, annexB, intl402),
and fails if the results differ from the list of expected failures.

  --engine=FILE    the upshift binary (default: the one beside this program)
  --jobs=N         tests at a time (default: one for each core)
  --timeout=N      seconds for one run of a test (default: 20)
  --depth=N        levels of folders in the summary (default: 2)
  --expected=FILE  the expected failures (default: tools/test262/expected-failures.txt)
  --failures       show the expected failures too
  --update         write the results into the list of expected failures";

pub struct Options {
    pub checkout: PathBuf,
    pub prefixes: Vec<String>,
    pub engine: PathBuf,
    pub engine_flags: Vec<OsString>,
    pub jobs: NonZero<usize>,
    pub timeout: Duration,
    pub depth: usize,
    pub expected: PathBuf,
    pub all_failures: bool,
    pub update: bool,
}

fn existing(path: &Path, what: &str) -> Result<PathBuf> {
    Ok(path.canonicalize().map_err(|error| format!("no {what} at {}: {error}", path.display()))?)
}

impl Options {
    pub fn from_command_line() -> Result<Options> {
        let mut arguments = std::env::args_os().skip(1);
        let mut parser = lexopt::Parser::from_args(arguments.by_ref().take_while(|argument| argument != "--"));
        let mut options = Options {
            checkout: PathBuf::new(),
            prefixes: Vec::new(),
            engine: std::env::current_exe()?.with_file_name("upshift"),
            engine_flags: arguments.collect(),
            jobs: std::thread::available_parallelism()?,
            timeout: Duration::from_secs(20),
            depth: 2,
            expected: Path::new(env!("CARGO_MANIFEST_DIR")).join("expected-failures.txt"),
            all_failures: false,
            update: false,
        };
        let mut checkout = None;
        while let Some(argument) = parser.next()? {
            match argument {
                Long("engine") => options.engine = parser.value()?.into(),
                Long("jobs") => options.jobs = parser.value()?.parse()?,
                Long("timeout") => options.timeout = Duration::from_secs(parser.value()?.parse()?),
                Long("depth") => options.depth = parser.value()?.parse()?,
                Long("expected") => options.expected = parser.value()?.into(),
                Long("failures") => options.all_failures = true,
                Long("update") => options.update = true,
                Value(path) if checkout.is_none() => checkout = Some(PathBuf::from(path)),
                Value(prefix) => options.prefixes.push(prefix.string()?.trim_start_matches("test/").into()),
                Long("help") | Short('h') => return Err(USAGE.into()),
                _ => return Err(format!("{}\n\n{USAGE}", argument.unexpected()).into()),
            }
        }
        options.checkout = existing(&checkout.ok_or(USAGE)?, "test262 checkout")?;
        existing(&options.checkout.join("harness/sta.js"), "test262 harness")?;
        options.engine = existing(&options.engine, "engine")?;
        if options.prefixes.is_empty() {
            options.prefixes = ["language/", "built-ins/", "annexB/", "intl402/"].map(String::from).into();
        }
        Ok(options)
    }
}
