//! Each command. Most only choose the configurations, and leave the rest to a [`Session`].

mod diff;
mod inspect;
mod oracle;
mod report;

use std::time::Duration;

use crate::cli::{Command, Options};
use crate::results::{Axis, Clock, Config, Study};
use crate::session::Session;
use crate::trial::{Runner, split};
use crate::{Error, Result};

const MOST_GRID_POINTS: usize = 10_000;

/// `words` is the command line, from `lab` on.
pub fn run(command: Command, words: &[String]) -> Result<()> {
    match command {
        Command::Bench { configs, engines, baseline, options } => {
            bench(&configs, &engines, baseline.as_deref(), &options)?.finish(words)
        }
        Command::Diff { configs, top, options } => diff::run(&configs, top, &options, words),
        Command::Sweep { vary, options } => sweep(&vary, &options)?.finish(words),
        Command::Ablate { passes, options } => ablate(passes, &options)?.finish(words),
        Command::Explain { top, options } => {
            let runner = Runner::new(&options.workload, Clock::Virtual)?;
            let configs = vec![runner.config("upshift", Vec::new())?];
            Session::new(runner, &options, Study::Explain { top }, configs)?.finish(words)
        }
        Command::Oracle { oracle, options } => oracle::search(&oracle, &options)?.finish(words),
        Command::Learn { files, depth, out } => oracle::learn(&files, depth, out.as_deref()),
        Command::Inspect { function, out, workload } => inspect::run(&function, &out, &workload),
        Command::Report { files, out } => report::run(&files, &out),
        Command::Calibrate(options) => crate::calibration::run(&options),
        Command::Fuzz(options) => crate::fuzz::run(&options),
        Command::Stopwatch { report, seconds, words } => {
            crate::stopwatch::run(&report, Duration::from_secs(seconds), &words)
        }
    }
}

/// Those of `--config`, after the defaults if nothing else is there to compare with.
fn named_configs(runner: &Runner, named: &[(String, String)], engines: usize) -> Result<Vec<Config>> {
    let mut configs =
        named.iter().map(|(name, flags)| runner.config(name, split(flags)?)).collect::<Result<Vec<_>>>()?;
    if configs.is_empty() || configs.len() + engines < 2 && configs[0].name != "upshift" {
        configs.insert(0, runner.config("upshift", Vec::new())?);
    }
    Ok(configs)
}

fn bench<'a>(
    named: &[(String, String)],
    engines: &[(String, String)],
    baseline: Option<&str>,
    options: &'a Options,
) -> Result<Session<'a>> {
    let runner = Runner::new(&options.workload, Clock::Wall)?;
    let mut configs = named_configs(&runner, named, engines.len())?;
    for (name, command) in engines {
        let words = split(command)?;
        if words.is_empty() {
            return Err(Error::usage(format!("the engine {name} has no command")));
        }
        if runner.clock == Clock::Virtual {
            return Err(Error::usage(format!("only upshift has a virtual clock; compare with {name} by --clock=wall")));
        }
        configs.push(Config { name: name.clone(), words, flags: None });
    }
    if let Some(name) = baseline {
        let index = configs.iter().position(|config| config.name == name);
        let index = index.ok_or_else(|| Error::usage(format!("no configuration or engine is named '{name}'")))?;
        configs[..=index].rotate_right(1);
    }
    Session::new(runner, options, Study::Bench, configs)
}

fn sweep<'a>(vary: &[(String, String)], options: &'a Options) -> Result<Session<'a>> {
    let runner = Runner::new(&options.workload, Clock::Virtual)?;
    let axis = |(flag, values): &(String, String)| Axis {
        flag: flag.trim_start_matches('-').replace('_', "-"),
        values: values.split(',').map(String::from).collect(),
    };
    let axes: Vec<_> = vary.iter().map(axis).collect();
    let mut grid = vec![Vec::new()];
    for (index, Axis { flag, values }) in axes.iter().enumerate() {
        if axes[..index].iter().any(|earlier| earlier.flag == *flag) {
            return Err(Error::usage(format!("{flag} is varied twice")));
        }
        if grid.len() * values.len() > MOST_GRID_POINTS {
            return Err(Error::usage(format!("a grid may have at most {MOST_GRID_POINTS} points")));
        }
        let extend = |point: &Vec<String>, value| [&point[..], &[format!("{flag}={value}")]].concat();
        grid = grid.iter().flat_map(|point| values.iter().map(move |value| extend(point, value))).collect();
    }
    let mut configs = vec![runner.config("defaults", Vec::new())?];
    for point in grid {
        configs.push(runner.config(&point.join(" "), point.iter().map(|setting| format!("--{setting}")).collect())?);
    }
    Session::new(runner, options, Study::Sweep { axes }, configs)
}

fn ablate(mut passes: Vec<String>, options: &Options) -> Result<Session<'_>> {
    let runner = Runner::new(&options.workload, Clock::Virtual)?;
    if passes.is_empty() {
        let listing = std::process::Command::new(&runner.engine).arg("--list-passes").output()?;
        passes.extend(String::from_utf8_lossy(&listing.stdout).lines().map(String::from));
    }
    let mut configs = vec![runner.config("all passes", Vec::new())?];
    for pass in passes {
        configs.push(runner.config(&pass, vec![format!("--disable-pass={pass}")])?);
    }
    Session::new(runner, options, Study::Ablate, configs)
}
