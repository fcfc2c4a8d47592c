//! Running one process.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use serde_json::Value as Json;
use tempfile::TempDir;

use crate::cli::Workload;
use crate::inputs::{Stamp, Watch};
use crate::marks::{self, Marks};
use crate::profile::Profile;
use crate::program::{Files, Loader, Program, digest};
use crate::results::{Clock, Config, Failure, Pauses, Sample};
use crate::statistics::median;
use crate::stream::{self, Line};
use crate::{Error, Result, causes, read, setting, stopwatch, words, write};

pub struct Runner {
    pub engine: PathBuf,
    pub clock: Clock,
    pub measures_pauses: bool,
    watch: Mutex<Watch>,
    scratch: TempDir,
    timeout: Duration,
    common_flags: Vec<String>,
}

/// How an engine takes its files and arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Upshift,
    Node,
    JavaScriptCore,
    Other,
}

impl Family {
    /// Another engine is known by the name of its binary.
    pub fn of(config: &Config) -> Family {
        let binary = config.words.first().and_then(|word| Path::new(word).file_name()).unwrap_or_default();
        match binary.to_string_lossy() {
            name if config.flags.is_some() || name.starts_with("upshift") => Family::Upshift,
            name if name.starts_with("node") => Family::Node,
            name if name.starts_with("jsc") => Family::JavaScriptCore,
            _ => Family::Other,
        }
    }
}

pub fn split(text: &str) -> Result<Vec<String>> {
    shell_words::split(text).map_err(|error| Error::usage(format!("{error} in: {text}")))
}

/// An entry of the engine's log: the stamp that the file had when it was loaded, and its absolute path.
fn logged(entry: &[u8]) -> (&Path, Option<Stamp>) {
    let (digits, name) = entry.split_at(entry.iter().take_while(|byte| byte.is_ascii_digit()).count());
    (Path::new(OsStr::from_bytes(name)), String::from_utf8_lossy(digits).parse().ok().map(Stamp))
}

/// The files that a trial's command line names, as they are now.
fn named_files(program: &Program, config: &Config) -> Vec<(Option<Stamp>, PathBuf)> {
    let folder = program.folder.clone().unwrap_or_default();
    let of_program = program.arguments.iter().map(|word| folder.join(setting::file_in(word)));
    let paths = program.inputs.iter().cloned().chain(setting::files_of(config)).chain(of_program);
    paths.map(|path| (Stamp::of(&path), path)).collect()
}

impl Runner {
    pub fn new(workload: &Workload, usual_clock: Clock) -> Result<Runner> {
        Ok(Runner {
            engine: std::env::current_exe()?,
            clock: workload.clock.unwrap_or(usual_clock),
            measures_pauses: false,
            watch: Mutex::default(),
            scratch: TempDir::with_prefix("upshift-lab-")?,
            timeout: Duration::from_secs(workload.timeout.into()),
            common_flags: split(&workload.flags)?,
        })
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn watch(&self) -> MutexGuard<'_, Watch> {
        self.watch.lock().expect("a panic aborts")
    }

    /// Notes the files that the engine has loaded as code.
    fn watch_loaded(&self, log: &Path, start: SystemTime) -> Result<()> {
        let log = std::fs::read(log)?;
        let scratch = self.scratch.path().canonicalize()?;
        let entries = log.split(|&byte| byte == 0).map(logged);
        let mut own = entries.filter(|(path, _)| !path.starts_with(&scratch) && !path.starts_with(self.scratch.path()));
        own.try_for_each(|(path, found)| self.watch().note(path, start, found))
    }

    pub fn programs(&self, workload: &Workload, checks_output: bool) -> Result<Vec<Program>> {
        let programs = Loader { workload, scratch: self.scratch.path(), engine: &self.engine, checks_output }.load()?;
        let mut inputs = programs.iter().flat_map(|program| &program.inputs);
        inputs.try_for_each(|path| self.watch().note(path, SystemTime::now(), None))?;
        Ok(programs)
    }

    /// A configuration of upshift. The engine itself checks the flags, before any trial.
    pub fn config(&self, name: &str, flags: Vec<String>) -> Result<Config> {
        let words = words::joined(self.common_flags.iter().cloned().chain(flags));
        if let Some(word) = words.iter().find(|word| !word.starts_with("--") || word.starts_with("--events")) {
            return Err(Error::usage(format!("{name}: '{word}' is not a flag that a trial can have")));
        }
        let events = self.scratch("config.jsonl");
        let mut command = Command::new(&self.engine);
        // Nothing of the user's runs here: a module may be found only from a suite's folder.
        command.env("NODE_OPTIONS", "").args(words.iter().filter(|word| !words::is_preload(word)));
        command.args((self.clock == Clock::Virtual).then_some("--predictable"));
        let output = command.arg(format!("--events={}", events.display())).args(["-e", ""]).output()?;
        if !output.status.success() {
            return Err(Error::usage(format!("{name}: {}", String::from_utf8_lossy(&output.stderr).trim_end())));
        }
        let flags = stream::read(&events)?.swap_remove(0).flags;
        Ok(Config { name: name.into(), words, flags: Some(flags) })
    }

    fn command(&self, program: &Program, config: &Config, extra: &[String]) -> Result<Command> {
        let words = words::anchored(&config.words)?;
        let family = Family::of(config);
        let mut command = stopwatch::command(&self.engine, &self.scratch("reading.json"), self.timeout);
        command.args(config.flags.is_some().then_some(&self.engine)).args(&words).args(extra);
        command.args(self.measures_pauses.then_some("--trace-gc"));
        match (&program.files, family) {
            (Files::Plain(file), Family::JavaScriptCore) => command.args(["-e", "console = { log: print }"]).arg(file),
            (Files::Plain(file), _) => command.arg(file),
            (Files::Scripts { parts, .. }, Family::Upshift) => command.arg("--shell").args(parts),
            (Files::Scripts { joined, .. }, Family::Node) => {
                write(&self.scratch("node-shell.cjs"), include_str!("../js/node-shell.cjs"))?;
                command.arg(self.scratch("node-shell.cjs")).arg(joined)
            }
            (Files::Scripts { joined, .. }, _) => command.arg(joined),
        };
        let is_shell = matches!(program.files, Files::Scripts { .. })
            || family == Family::JavaScriptCore
            || words.iter().any(|word| word == "--shell");
        command.args((is_shell && !program.arguments.is_empty()).then_some("--")).args(&program.arguments);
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
        let [events, stdout, stderr, sources] =
            ["events.jsonl", "stdout", "stderr", "sources"].map(|name| self.scratch(name));
        let policy = config.flags.as_ref().map(|flags| &flags["policy"]).and_then(Json::as_str);
        // Only the events tell virtual time, and the time that a policy script took.
        let needs_events = recorded || clock == Clock::Virtual || policy.is_some_and(|name| name.contains(['.', '/']));
        let mut flags = extra_flags.to_vec();
        flags.extend(needs_events.then(|| format!("--events={}", events.display())));
        flags.extend((clock == Clock::Virtual).then(|| "--predictable".into()));
        let mut command = self.command(program, config, &flags)?;
        command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        write(&sources, "")?;
        command.env("UPSHIFT_SOURCE_LOG", &sources);

        let named = named_files(program, config);
        let start = SystemTime::now();
        let reading = stopwatch::collect(command, &self.scratch("reading.json"))?;
        named.iter().try_for_each(|(found, path)| self.watch().note(path, start, *found))?;
        self.watch_loaded(&sources, start)?;

        let output = read(&stdout)?;
        let complaints = read(&stderr)?;
        let (mut sample, has_laps) = self.printed(program, &output, &complaints);
        sample.output_digest = self.output_digest(&std::fs::read(&stdout)?);
        sample.ms = reading.ms;
        // A shell may end well after a rejection that nothing handled.
        let lacks_scores = (program.is_jetstream || program.subject.fixed_time) && sample.scores.is_empty();
        let missing =
            (program.is_driven && !has_laps).then_some("its last iteration").or(lacks_scores.then_some("any score"));
        sample.failure = self.failure(reading.status(), missing, &(complaints + &output));
        if clock == Clock::Wall && !program.subject.is_operation {
            sample.cpu_ms = Some(reading.cpu_ms);
            sample.peak_mb = Some(reading.peak_mb);
        }
        let mut lines = Vec::new();
        if sample.failure.is_none() && needs_events {
            lines = stream::read(&events)?;
            let profile = Profile { changes: causes::changes(&sample, &lines), ..Profile::of(&lines) };
            let policy_ms = profile.activity_ms.get("policy").unwrap_or(&0.0);
            sample.cpu_ms = sample.cpu_ms.map(|ms| ms - policy_ms);
            sample.ms = match clock {
                Clock::Virtual => profile.ms,
                Clock::Wall => sample.ms - policy_ms,
            };
            sample.profile = recorded.then_some(profile);
        }
        if program.subject.is_operation {
            sample.ms = median(sample.iterations.drain(..).map(|spell| spell.ms)).unwrap_or_default();
        }
        Ok((sample, lines))
    }

    /// Of the very bytes, less the lines that hold figures.
    fn output_digest(&self, output: &[u8]) -> String {
        let has_figure = |line: &str| marks::is_mark(line) || self.measures_pauses && marks::pause(line).is_some();
        let lines = output.split_inclusive(|&byte| byte == b'\n');
        digest(lines.filter(|line| !has_figure(&String::from_utf8_lossy(line))).collect::<Vec<_>>().concat())
    }

    /// The figures in what a process printed, and whether its driver got to the end.
    fn printed(&self, program: &Program, output: &str, complaints: &str) -> (Sample, bool) {
        let pause = |line: &str| marks::pause(line).filter(|_| self.measures_pauses);
        let pauses: Vec<_> = output.lines().chain(complaints.lines()).filter_map(pause).collect();
        let Marks { own_iterations, laps, mut scores } = Marks::of(output.lines().filter(|line| pause(line).is_none()));
        scores.extend(output.lines().filter(|_| program.is_jetstream).filter_map(marks::jetstream_score));
        let has_laps = !laps.is_empty();
        let sample = Sample {
            iterations: if own_iterations.is_empty() { laps } else { own_iterations },
            scores,
            pauses: Pauses::of(&pauses),
            ..Sample::default()
        };
        (sample, has_laps)
    }

    /// `missing` is what the program should have reported, and has not.
    fn failure(&self, status: Option<ExitStatus>, missing: Option<&str>, text: &str) -> Option<Failure> {
        let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_error = |line: &&str| line.split(' ').next().is_some_and(|word| word.ends_with("Error:"));
        let said: String = lines().find(is_error).or_else(|| lines().next()).unwrap_or("").chars().take(200).collect();
        let (kind, detail) = match status.map(|status| (status.code(), status.signal())) {
            None => ("hung", format!("still running after {} s", self.timeout.as_secs())),
            Some((None, signal)) => ("crashed", format!("signal {} {said}", signal.unwrap_or_default())),
            Some((Some(0), _)) => ("failed", format!("it ended before {} {said}", missing?)),
            Some((Some(code), _)) => ("failed", format!("exit status {code} {said}")),
        };
        Some(Failure { kind: kind.into(), detail: detail.trim_end().into() })
    }
}
