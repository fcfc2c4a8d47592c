//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum, value_parser};

use crate::results::Clock;

/// Experiments on tiering. With neither files nor a suite, a command runs upshift's own benchmarks.
#[derive(Parser)]
#[command(name = "upshift lab", bin_name = "upshift lab")]
pub enum Command {
    /// Is A faster than B?
    Bench {
        /// A configuration of upshift, such as slow='--jitless'. The first one given is the baseline
        #[arg(long = "config", value_name = "NAME=FLAGS", value_parser = named)]
        configs: Vec<(String, String)>,
        /// Another engine, such as v8=node or jsc=jsc
        #[arg(long = "engine", value_name = "NAME=COMMAND", value_parser = named)]
        engines: Vec<(String, String)>,
        /// Take ratios over this configuration or engine
        #[arg(long, value_name = "NAME")]
        baseline: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Why did A beat B? Takes programs, or the event streams of two runs
    Diff {
        /// A configuration of upshift. Each is set against the first, or if there is only one, against the defaults
        #[arg(long = "config", value_name = "NAME=FLAGS", value_parser = named)]
        configs: Vec<(String, String)>,
        /// How many files, functions and slow paths to show
        #[arg(long, value_name = "N", default_value_t = 12)]
        top: usize,
        #[command(flatten)]
        options: Options,
    },
    /// Which thresholds are best?
    Sweep {
        /// An axis of the grid, such as interrupt-budget=10000,100000
        #[arg(long, value_name = "FLAG=A,B,C", required = true, allow_hyphen_values = true, value_parser = named)]
        vary: Vec<(String, String)>,
        #[command(flatten)]
        options: Options,
    },
    /// What is each pass worth?
    Ablate {
        /// Switch off only these passes
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        passes: Vec<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Why is this slow?
    Explain {
        /// How many slow paths and functions to explain
        #[arg(long, value_name = "N", default_value_t = 12)]
        top: usize,
        #[command(flatten)]
        options: Options,
    },
    /// How far is a policy from the best schedule in hindsight?
    Oracle {
        #[command(flatten)]
        oracle: Oracle,
        #[command(flatten)]
        options: Options,
    },
    /// What can a policy learn from the oracle? Writes a script for --policy
    Learn {
        /// Those that `oracle --decisions` wrote
        #[arg(required = true, value_name = "FILE.csv")]
        files: Vec<PathBuf>,
        /// How many questions the policy may ask about a function, for each tier
        #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(0..=8))]
        depth: u32,
        /// [default: standard output]
        #[arg(long, value_name = "FILE.js")]
        out: Option<PathBuf>,
    },
    /// What did the compilers do? Writes a page
    Inspect {
        /// The function's name, or a place in it as FILE:LINE or FILE:LINE:COLUMN
        #[arg(long, value_name = "NAME|FILE:LINE")]
        function: String,
        #[arg(long, value_name = "FILE.html")]
        out: PathBuf,
        #[command(flatten)]
        workload: Workload,
    },
    /// Shows saved results or event streams, and merges the results of one study's jobs
    Report {
        #[arg(required = true, value_name = "RESULTS")]
        files: Vec<PathBuf>,
        /// By its extension: .html, .csv, .svg (warm-up curves), .trace (for Perfetto) or .json (merged results)
        #[arg(long, value_name = "FILE")]
        out: Vec<PathBuf>,
    },
    /// How far is the virtual clock from the real one? Also fits its prices
    Calibrate(crate::calibration::Calibrate),
    /// Do the tiers agree? Runs generated programs in each, and shrinks any that differs
    Fuzz(Fuzz),
    /// Times one trial
    #[command(hide = true)]
    Stopwatch {
        report: PathBuf,
        seconds: u64,
        #[arg(last = true, required = true)]
        words: Vec<OsString>,
    },
}

#[derive(Args)]
pub struct Oracle {
    /// The policies to compare, by name or file
    #[arg(long = "policy", value_name = "A,B", value_delimiter = ',')]
    #[arg(default_value = "ticks,invocations,counter,cost-benefit")]
    pub policies: Vec<String>,
    /// How many schedules to try for each program. The first 11 try every threshold on every function
    #[arg(long, value_name = "N", default_value_t = 14)]
    pub steps: u32,
    /// Write each program's best schedule into this folder
    #[arg(long, value_name = "FOLDER")]
    pub schedules: Option<PathBuf>,
    /// Write into this folder, as CSV, what it chose for each function and what a policy could have known
    #[arg(long, value_name = "FOLDER")]
    pub decisions: Option<PathBuf>,
}

#[derive(Args)]
pub struct Fuzz {
    /// The first seed. Each gives one long program, and a batch of 100 short ones
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many seeds [default: 100, or with --minutes no limit]
    #[arg(long, value_name = "N")]
    pub count: Option<u64>,
    /// Take no new seed after this time
    #[arg(long, value_name = "N", value_parser = minutes)]
    pub minutes: Option<Duration>,
    /// Run only the programs of this size
    #[arg(long, value_name = "SIZE")]
    pub only: Option<Size>,
    /// How many seeds to run at a time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1024))]
    pub jobs: u32,
    /// Stop after this many programs have shown a difference
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub max_differences: Option<u64>,
    /// The command that starts the upshift to test, with any flags [default: this one]
    #[arg(long, value_name = "COMMAND")]
    pub engine: Option<String>,
    /// Compare with this Node too
    #[arg(long, value_name = "FILE")]
    pub node: Option<String>,
    /// Where shrunk programs are saved
    #[arg(long, value_name = "FOLDER", default_value = "fuzz-findings")]
    pub out: PathBuf,
    /// Seconds after which a long program counts as hung. A short one gets a tenth
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
    /// Seconds to spend on shrinking one program
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    pub shrink_time: u64,
    /// Print the long programs, or with --only short the short ones, and run nothing
    #[arg(long)]
    pub print: bool,
}

/// Of the fuzzer's programs.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Size {
    /// Each has a process of its own, and runs until it is hot
    Long,
    /// Many share a process, and natives optimize them
    Short,
}

/// What is run.
#[derive(Args)]
pub struct Workload {
    /// JavaScript files
    pub files: Vec<PathBuf>,
    /// A suite file or its folder, such as benchmarks/programs; or octane=, octane-scores=, jetstream= or operations=FOLDER
    #[arg(long = "suite", value_name = "SUITE")]
    pub suites: Vec<String>,
    /// Run only these programs of a suite, or of the benchmarks
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Leave these out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub skip: Vec<String>,
    /// Iterations in one process [default: the program's own number; a file runs once]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub iterations: Option<u32>,
    /// The engine's flags, for every configuration of upshift
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    pub flags: String,
    /// [default: wall for bench, and otherwise virtual]
    #[arg(long)]
    pub clock: Option<Clock>,
    /// Seconds after which a trial counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    pub timeout: u32,
    /// For the programs
    #[arg(last = true)]
    pub arguments: Vec<String>,
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub workload: Workload,
    /// Processes for each program and configuration [default: 30 for bench, else 5; 1 on the virtual clock]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub runs: Option<u32>,
    /// Of the intervals, in percent
    #[arg(long, value_name = "PERCENT", default_value_t = 99, value_parser = value_parser!(u8).range(50..=99))]
    pub confidence: u8,
    /// Do not compare what the programs print
    #[arg(long)]
    pub no_check_output: bool,
    /// By the wall clock, do not run each configuration once more to record what its tiers do
    #[arg(long)]
    pub no_profile: bool,
    /// Compare the collectors' pauses too, by the --trace-gc of upshift and of Node
    #[arg(long)]
    pub pauses: bool,
    /// Save the results here. If an interrupted run has left some, go on from there
    #[arg(long, value_name = "FILE.json", value_parser = PathBufValueParser::new().try_map(for_results))]
    pub out: Option<PathBuf>,
    /// Print one command for each trial, and run nothing
    #[arg(long, conflicts_with = "job")]
    pub emit_jobs: bool,
    /// Run only this trial, as the commands of --emit-jobs do
    #[arg(long, value_name = "N")]
    pub job: Option<usize>,
}

/// Any name but one that promises another format.
fn for_results(path: PathBuf) -> Result<PathBuf, &'static str> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm" | "csv" | "svg" | "trace" | "jsonl") => {
            Err("results are JSON: save them as FILE.json, from which `lab report --out` makes other formats")
        }
        _ => Ok(path),
    }
}

fn minutes(word: &str) -> Result<Duration, &'static str> {
    let time = word.parse().ok().and_then(|minutes: f64| Duration::try_from_secs_f64(minutes * 60.0).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number above 0")
}

pub fn named(word: &str) -> Result<(String, String), &'static str> {
    let (name, value) = word.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=...")?;
    Ok((name.into(), value.into()))
}
