//! Running a program in each configuration, and comparing what comes out.

use std::fmt;
use std::fs::File;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use fastrand::Rng;
use serde_json::Value as Json;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::node::NodeServer;
use crate::cli::Fuzz;
use crate::trial::split;
use crate::{Error, Result, read, write};

/// Optimizes early, and at the same point in every run.
const EAGER: &str = "--allow-natives-syntax --no-concurrent-recompilation --interrupt-budget=";

/// An eager run may get one of these. Each is a way in which a study changes what the optimizer emits.
const EXTRAS: [&str; 7] = [
    "--cranelift-opt-level=speed",
    "--max-deopts=1",
    "--no-use-osr",
    "--max-inlined-bytecode-size=2000 --max-inlined-bytecode-size-cumulative=4000",
    "--max-semi-space-size=1",
    "--predictable --concurrent-recompilation",
    "--verify-heap",
];

type CommandLine = Vec<String>;

/// What programs are run on.
pub struct Engines {
    /// The words that start upshift.
    upshift: CommandLine,
    node: Option<(String, NodeServer)>,
    passes: Vec<String>,
    timeout: Duration,
    scratch: TempDir,
}

struct Outcome {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Outcome {
    /// Tells one failure from another, so that shrinking stays with the bug that it began with.
    fn symptom(&self) -> (ExitStatus, Option<&str>) {
        let panic = self.stderr.lines().find_map(|line| Some(line.split_once("panicked at ")?.1));
        (self.status, panic.or_else(|| self.stderr.lines().find(|line| line.contains("Error: "))))
    }
}

/// A run that failed, or printed something else than the interpreter.
pub struct Difference {
    command: CommandLine,
    outcome: Outcome,
    /// None if it is the interpreter that failed.
    expected: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.command.join(" "))?;
        let Outcome { status, stdout, stderr } = &self.outcome;
        match &self.expected {
            Some(expected) if status.success() => write!(f, "expected: {expected}     got: {stdout}"),
            _ => write!(f, "{status}\n{stderr}"),
        }
    }
}

impl Engines {
    pub fn new(options: &Fuzz) -> Result<Engines> {
        let upshift = match &options.engine {
            Some(command) => split(command)?,
            None => vec![std::env::current_exe()?.display().to_string()],
        };
        let node = options.node.as_ref().map(|node| NodeServer::start(node).map(|server| (node.clone(), server)));
        let (timeout, scratch) = (Duration::from_secs(options.timeout), TempDir::with_prefix("upshift-fuzz-")?);
        let mut engines = Engines { upshift, node: node.transpose()?, passes: Vec::new(), timeout, scratch };
        let listing = engines.run(&[engines.upshift.clone(), vec!["--list-passes".into()]].concat(), "")?;
        if !listing.status.success() {
            return Err(Error::usage(format!("--list-passes failed: {}", listing.stderr)));
        }
        engines.passes = listing.stdout.lines().map(String::from).collect();
        Ok(engines)
    }

    /// The compilations and deoptimizations of the last run under the default flags.
    pub fn events(&self) -> Result<Vec<Json>> {
        let text = read(&self.scratch.path().join("events"))?;
        let lines = text.lines().filter(|line| line.contains("\"compile\"") || line.contains("\"deopt\""));
        Ok(lines.map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
    }

    /// The first difference, if there is one. `seed` chooses the stress flags' values and the passes.
    pub fn compare(&mut self, source: &str, seed: u64) -> Result<Option<Difference>> {
        let command = self.shell("--jitless");
        let reference = self.run(&command, source)?;
        if !reference.status.success() {
            return Ok(Some(Difference { command, outcome: reference, expected: None }));
        }
        let mut commands = self.variants(seed);
        // Node runs in a process of its own only to show a difference.
        if let Some((node, server)) = &mut self.node
            && server.run(source)? != reference.stdout
        {
            commands.insert(0, vec![node.clone(), "-".into()]);
        }
        for command in commands {
            let outcome = self.run(&command, source)?;
            if !outcome.status.success() || outcome.stdout != reference.stdout {
                return Ok(Some(Difference { command, outcome, expected: Some(reference.stdout) }));
            }
        }

        Ok(None)
    }

    /// The same difference, if another program shows it too.
    pub fn reproduce(&self, source: &str, original: &Difference) -> Result<Option<Difference>> {
        let outcome = self.run(&original.command, source)?;
        if outcome.symptom() != original.outcome.symptom() {
            return Ok(None);
        }
        let mut expected = None;
        if original.expected.is_some() {
            let reference = self.run(&self.shell("--jitless"), source)?;
            if !reference.status.success() || outcome.status.success() && outcome.stdout == reference.stdout {
                return Ok(None);
            }
            expected = Some(reference.stdout);
        }
        Ok(Some(Difference { command: original.command.clone(), outcome, expected }))
    }

    /// Those that repeat exactly come first, since their differences shrink best.
    fn variants(&self, seed: u64) -> Vec<CommandLine> {
        let mut rng = Rng::with_seed(!seed);
        let mut passes: Vec<_> = self.passes.iter().map(String::as_str).collect();
        rng.shuffle(&mut passes);
        let (disabled, kept) = passes.split_at(rng.usize(..passes.len() * 2 / 3));
        let (pass_flag, passes) = if rng.bool() { ("--passes", kept) } else { ("--disable-pass", disabled) };
        let mut eager = || {
            let extra = EXTRAS.get(rng.usize(..3 * EXTRAS.len())).unwrap_or(&"");
            format!("{EAGER}{} {extra}", rng.u32(300..20_000))
        };
        // The quick register allocator must be right too, and it saves time where there is most to compile.
        let allocator = |turn: u64| if seed % 4 == turn { "" } else { "--cranelift-regalloc=single_pass" };
        let stress_collector = |flags: String| {
            // Each verification walks the whole heap, so frequent ones would look like a hang.
            let interval = (50 + seed % 500) * if flags.contains("--verify-heap") { 20 } else { 1 };
            format!("{flags} --gc-interval={interval} --code-aging-threshold=2")
        };
        let flag_sets = [
            format!("--always-turbofan {}", allocator(0)),
            format!("{} --deopt-every-n-times={} {}", eager(), 13 + seed % 400, allocator(1)),
            stress_collector(eager()),
            format!("{} --turbo-verify {pass_flag}={}", eager(), passes.join(",")),
        ];
        // Otherwise only long loops are entered by OSR, and few constructs lie around one. It compiles much.
        let short_loops = format!("{EAGER}40 --ticks-before-optimization=0 {}", allocator(3));
        let flag_sets = flag_sets.into_iter().chain(seed.is_multiple_of(3).then_some(short_loops));
        let mut defaults = self.shell("");
        defaults.insert(self.upshift.len(), format!("--events={}", self.scratch.path().join("events").display()));
        flag_sets.map(|flags| self.shell(&flags)).chain([defaults]).collect()
    }

    fn shell(&self, flags: &str) -> CommandLine {
        let arguments = flags.split_whitespace().chain(["--shell", "-"]).map(String::from);
        self.upshift.iter().cloned().chain(arguments).collect()
    }

    fn run(&self, words: &[String], source: &str) -> Result<Outcome> {
        let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| self.scratch.path().join(name));
        write(&stdin, source)?;
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(File::open(stdin)?)
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?);
        let mut child = command.spawn().map_err(|error| Error::usage(format!("cannot run {}: {error}", words[0])))?;
        if child.wait_timeout(self.timeout)?.is_none() {
            child.kill()?;
        }
        Ok(Outcome { status: child.wait()?, stdout: read(&stdout)?, stderr: read(&stderr)? })
    }
}
