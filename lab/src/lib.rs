//! `upshift lab`: experiments on tiering. `docs/lab.md` is its manual.
//!
//! It knows a running engine as a user does, by its flags and its event stream, and runs each trial in a fresh process.
//!
//! | module | its job |
//! | --- | --- |
//! | `cli`, `commands` | the command line; each command makes a [`Plan`](results::Plan) |
//! | `program` | what is run: a file, a suite file's programs, or a known suite |
//! | `trial`, `words`, `stopwatch`, `marks` | running it once, and the figures of that process |
//! | `session` | running all of a plan's trials, with progress, saving and resuming |
//! | `inputs`, `setting`, `files` | noticing a change to what is measured; writing without loss |
//! | `stream`, `profile`, `ledger`, `explanation`, `slow_paths` | reading an event stream, and what is kept of it |
//! | `results` | the saved format |
//! | `statistics`, `analysis` | from samples to ratios and verdicts |
//! | `changepoints`, `steady_state`, `causes` | where a process changes its pace, whether it settles, and why |
//! | `tables`, `output` | showing results: as text, a page, CSV or a trace |
//! | `oracle` | the best schedule in hindsight, and the policy that can be learned from it |
//! | `repeat`, `calibration` | checking the virtual clock: that a run repeats, and that its prices are right |
//! | `fuzz` | the differential fuzzer |

#![forbid(unsafe_code)]

mod analysis;
mod calibration;
mod causes;
mod changepoints;
mod cli;
mod commands;
mod explanation;
mod files;
mod fuzz;
mod inputs;
mod ledger;
mod marks;
mod oracle;
mod output;
mod profile;
mod program;
mod repeat;
mod results;
mod session;
mod setting;
mod slow_paths;
mod statistics;
mod steady_state;
mod stopwatch;
mod stream;
mod tables;
mod trial;
mod words;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use clap::Parser;

/// As for the engine's own flags.
const BAD_COMMAND_LINE: i32 = 9;

/// Why a command stops, and its exit status.
#[derive(Debug)]
struct Error(String, i32);

type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn new(problem: impl Display) -> Error {
        Error(problem.to_string(), 1)
    }

    fn usage(problem: impl Display) -> Error {
        Error(problem.to_string(), BAD_COMMAND_LINE)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Error {
        Error::new(error)
    }
}

fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?;
    // A byte order mark may say that it is UTF-16.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, contents).map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}

/// A reader that has gone is no reason to lose the results.
fn print(text: impl Display) {
    _ = writeln!(io::stdout(), "{text}");
}

fn tell(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// Runs the command line whose first word is `lab`, and returns its exit status.
pub fn main(words: Vec<OsString>) -> i32 {
    let command = match cli::Command::try_parse_from(&words) {
        Ok(command) => command,
        Err(error) => {
            _ = error.print();
            return if error.use_stderr() { BAD_COMMAND_LINE } else { 0 };
        }
    };
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    commands::run(command, &words).map_or_else(
        |Error(problem, status)| {
            tell(format_args!("upshift lab: {problem}"));
            status
        },
        |()| 0,
    )
}
