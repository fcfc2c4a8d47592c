//! Running one process.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::cli::Workload;
use crate::profile::Profile;
use crate::program::{Files, Loader, Program, digest};
use crate::results::{Clock, Config, Failure, Sample, Span};
use crate::statistics::median;
use crate::stream::{self, Line};
use crate::{Error, Result, read, write};

/// A program reports an iteration by printing this, its start and its length in milliseconds.
const ITERATION: &str = "@iteration ";
/// The flags whose values are files to read.
const FILE_FLAGS: [&str; 3] = ["--policy=", "--replay-schedule=", "--replay_schedule="];

pub struct Runner {
    pub engine: PathBuf,
    pub clock: Clock,
    scratch: TempDir,
    timeout: Duration,
    common_flags: Vec<String>,
}

pub fn split(text: &str) -> Result<Vec<String>> {
    shell_words::split(text).map_err(|error| Error::usage(format!("{error} in: {text}")))
}

/// A word that still names its file in another working folder.
fn anchored(word: &str) -> Result<String> {
    let flag = FILE_FLAGS.into_iter().find(|flag| word.starts_with(flag)).unwrap_or_default();
    let path = Path::new(&word[flag.len()..]);
    let is_file = path.is_file() && (word.contains('/') || path.extension().is_some() || flag.contains("schedule"));
    Ok(if is_file { format!("{flag}{}", std::path::absolute(path)?.display()) } else { word.into() })
}

impl Runner {
    pub fn new(workload: &Workload, usual_clock: Clock) -> Result<Runner> {
        Ok(Runner {
            engine: std::env::current_exe()?,
            clock: workload.clock.unwrap_or(usual_clock),
            scratch: TempDir::with_prefix("upshift-lab-")?,
            timeout: Duration::from_secs(workload.timeout.into()),
            common_flags: split(&workload.flags)?,
        })
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn programs(&self, workload: &Workload, checks_output: bool) -> Result<Vec<Program>> {
        Loader { workload, scratch: self.scratch.path(), engine: &self.engine, checks_output }.load()
    }

    /// A configuration of upshift. The engine itself checks the flags, before any trial.
    pub fn config(&self, name: &str, flags: Vec<String>) -> Result<Config> {
        let words: Vec<_> = self.common_flags.iter().cloned().chain(flags).collect();
        if let Some(word) = words.iter().find(|word| !word.starts_with("--") || word.starts_with("--events")) {
            return Err(Error::usage(format!("{name}: '{word}' is not a flag that a trial can have")));
        }
        let events = self.scratch("config.jsonl");
        let mut command = Command::new(&self.engine);
        command.args(&words).args((self.clock == Clock::Virtual).then_some("--predictable"));
        let output = command.arg(format!("--events={}", events.display())).args(["--shell", "-e", ""]).output()?;
        if !output.status.success() {
            return Err(Error::usage(format!("{name}: {}", String::from_utf8_lossy(&output.stderr).trim_end())));
        }
        let mut flags = stream::read(&events)?.swap_remove(0).flags;
        flags["shell"] = words.iter().any(|word| word == "--shell").into();
        Ok(Config { name: name.into(), words, flags: Some(flags) })
    }

    fn command(&self, program: &Program, config: &Config, extra: &[String]) -> Result<Command> {
        let words = config.words.iter().map(|word| anchored(word)).collect::<Result<Vec<_>>>()?;
        let (engine, words) = match config.flags {
            Some(_) => (self.engine.clone(), &words[..]),
            None => (PathBuf::from(&words[0]), &words[1..]),
        };
        let mut command = Command::new(&engine);
        command.args(words).args(extra);
        let name = engine.file_name().unwrap_or_default().to_string_lossy();
        match &program.files {
            Files::Plain(file) => command.arg(file),
            Files::Scripts { parts, .. } if config.flags.is_some() || name.starts_with("upshift") => {
                command.arg("--shell").args(parts)
            }
            Files::Scripts { joined, .. } if name.starts_with("node") => {
                write(&self.scratch("node-shell.cjs"), include_str!("../js/node-shell.cjs"))?;
                command.arg(self.scratch("node-shell.cjs")).arg(joined)
            }
            Files::Scripts { joined, .. } => command.arg(joined),
        };
        command.args((!program.arguments.is_empty()).then_some("--")).args(&program.arguments);
        program.folder.iter().for_each(|folder| _ = command.current_dir(folder));
        Ok(command)
    }

    /// Runs a program once. The events are empty unless they were `recorded`.
    pub fn run(
        &self,
        (program, config, clock): (&Program, &Config, Clock),
        recorded: bool,
        extra_flags: &[String],
    ) -> Result<(Sample, Vec<Line>)> {
        let [events, stdout, stderr] = ["events.jsonl", "stdout", "stderr"].map(|name| self.scratch(name));
        let policy = config.flags.as_ref().map(|flags| &flags["policy"]).and_then(Json::as_str);
        // Only the events tell virtual time, and the time that a policy script took.
        let needs_events = recorded || clock == Clock::Virtual || policy.is_some_and(|name| name.ends_with("js"));
        let mut flags = extra_flags.to_vec();
        flags.extend(needs_events.then(|| format!("--events={}", events.display())));
        flags.extend((clock == Clock::Virtual).then(|| "--predictable".into()));
        let mut command = self.command(program, config, &flags)?;
        command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);

        let start = Instant::now();
        let spawned = command.spawn();
        let mut child =
            spawned.map_err(|error| Error::usage(format!("cannot run {:?}: {error}", command.get_program())))?;
        let status = child.wait_timeout(self.timeout)?;
        let mut sample = Sample { ms: start.elapsed().as_secs_f64() * 1000.0, ..Sample::default() };
        if status.is_none() {
            child.kill()?;
            child.wait()?;
        }

        let output = read(&stdout)?;
        sample.iterations = output.lines().filter_map(iteration).collect();
        sample.output_digest =
            digest(output.lines().filter(|line| iteration(line).is_none()).collect::<Vec<_>>().join("\n"));
        let is_silent = program.is_driven && sample.iterations.is_empty();
        sample.failure = self.failure(status, is_silent, &(read(&stderr)? + &output));
        let mut lines = Vec::new();
        if sample.failure.is_none() && needs_events {
            lines = stream::read(&events)?;
            let profile = Profile::of(&lines);
            sample.ms = match clock {
                Clock::Virtual => profile.ms,
                Clock::Wall => sample.ms - profile.activity_ms.get("policy").unwrap_or(&0.0),
            };
            sample.profile = recorded.then_some(profile);
        }
        if program.subject.is_operation {
            sample.ms = median(sample.iterations.drain(..).map(|spell| spell.ms)).unwrap_or_default();
        }
        Ok((sample, lines))
    }

    fn failure(&self, status: Option<ExitStatus>, is_silent: bool, text: &str) -> Option<Failure> {
        let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_error = |line: &&str| line.split(' ').next().is_some_and(|word| word.ends_with("Error:"));
        let said: String = lines().find(is_error).or_else(|| lines().next()).unwrap_or("").chars().take(200).collect();
        let (kind, detail) = match status.map(|status| (status.code(), status.signal())) {
            None => ("hung", format!("still running after {} s", self.timeout.as_secs())),
            Some((None, signal)) => ("crashed", format!("signal {} {said}", signal.unwrap_or_default())),
            Some((Some(0), _)) if is_silent => ("failed", format!("it ended before its last iteration {said}")),
            Some((Some(0), _)) => return None,
            Some((Some(code), _)) => ("failed", format!("exit status {code} {said}")),
        };
        Some(Failure { kind: kind.into(), detail: detail.trim_end().into() })
    }
}

fn iteration(line: &str) -> Option<Span> {
    let (start, length) = line.strip_prefix(ITERATION)?.split_once(' ')?;
    let time = |text: &str| text.trim().parse().ok().filter(|ms: &f64| ms.is_finite());
    Some(Span { start_ms: time(start)?, ms: time(length)? })
}
