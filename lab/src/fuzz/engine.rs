//! Starting the engine under test, and telling how a run of it ended.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::cli::Fuzz;
use crate::trial::split;
use crate::{Error, Result, read, write};

pub type CommandLine = Vec<String>;

/// Long enough for an engine to say what it has, whatever the programs' limit is.
const QUERY_TIMEOUT: Duration = Duration::from_secs(60);

/// Bytes. A run that has printed more is not making progress, but printing without end.
const MAX_OUTPUT: u64 = 1 << 20;

pub struct Engine {
    /// The words that start it.
    words: CommandLine,
    help: String,
    pub passes: Vec<String>,
    scratch: TempDir,
}

#[derive(Clone)]
pub struct Outcome {
    /// None if it succeeded.
    pub failure: Option<Failure>,
    pub stdout: String,
    pub stderr: String,
}

/// Tells one failure from another, so that shrinking stays with the bug that it began with.
#[derive(Clone, PartialEq, Eq)]
pub enum Failure {
    Hang,
    /// At this place in the engine's source.
    Panic(String),
    /// With the gist of its message.
    Status(ExitStatus, String),
}

impl Failure {
    fn of(status: ExitStatus, stderr: &str) -> Failure {
        if let Some((_, place)) = stderr.lines().find_map(|line| line.split_once("panicked at ")) {
            return Failure::Panic(place.trim_end_matches(':').into());
        }
        let mut lines = stderr.lines().filter(|line| !line.is_empty());
        // A line of source may come before an exception.
        let is_exception = |line: &&str| line.contains("Error: ") || line.starts_with("Uncaught ");
        let message = lines.clone().find(is_exception).or_else(|| lines.next());
        // Values, addresses and the numbers of nodes change as a program shrinks.
        let words = message.unwrap_or_default().split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
        Failure::Status(status, words.collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Hang => write!(f, "hang"),
            Failure::Panic(place) => write!(f, "panic at {place}"),
            Failure::Status(status, message) if message.is_empty() => write!(f, "{status}"),
            Failure::Status(status, message) => write!(f, "{status}, {message}"),
        }
    }
}

impl Engine {
    pub fn new(options: &Fuzz) -> Result<Engine> {
        let words = match &options.engine {
            Some(command) => split(command)?,
            None => vec![std::env::current_exe()?.display().to_string()],
        };
        let scratch = TempDir::with_prefix("upshift-fuzz-")?;
        let mut engine = Engine { words, help: String::new(), passes: Vec::new(), scratch };
        engine.help = engine.ask("--help")?;
        engine.passes = engine.ask("--list-passes")?.lines().map(String::from).collect();
        Ok(engine)
    }

    fn ask(&self, flag: &str) -> Result<String> {
        let answer = self.run(&self.command([flag]), "", QUERY_TIMEOUT)?;
        match answer.failure {
            Some(failure) => Err(Error::usage(format!("{flag} failed: {failure}"))),
            None => Ok(answer.stdout),
        }
    }

    /// An older build lacks some flags. A value after `=` does not count.
    pub fn has_flag(&self, flag: &str) -> bool {
        self.help.split_whitespace().any(|word| word.split('=').next() == flag.split('=').next())
    }

    pub fn command<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> CommandLine {
        self.words.iter().cloned().chain(arguments.into_iter().map(String::from)).collect()
    }

    pub fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The run counts as hung once `timeout` has passed with nothing printed, so that a batch gets it for each program.
    pub fn run(&self, words: &[String], source: &str, timeout: Duration) -> Result<Outcome> {
        let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| self.scratch_file(name));
        write(&stdin, source)?;
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(File::open(stdin)?)
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?);
        let mut child = command.spawn().map_err(|error| Error::usage(format!("cannot run {}: {error}", words[0])))?;
        let mut printed = 0;
        let status = loop {
            if let Some(status) = child.wait_timeout(timeout)? {
                break Some(status);
            }
            let before = std::mem::replace(&mut printed, stdout.metadata()?.len());
            if printed == before || printed > MAX_OUTPUT {
                child.kill()?;
                child.wait()?;
                break None;
            }
        };
        let stderr = read(&stderr)?;
        let failure = match status {
            Some(status) => (!status.success()).then(|| Failure::of(status, &stderr)),
            None => Some(Failure::Hang),
        };
        Ok(Outcome { failure, stdout: read(&stdout)?, stderr })
    }
}
