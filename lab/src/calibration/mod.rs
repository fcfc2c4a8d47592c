//! `lab calibrate`: how far the virtual clock is from the real one, and the prices that bring it nearest.
//!
//! | file | its job |
//! | --- | --- |
//! | `measurements` | running each program in each configuration on both clocks; the saved format |
//! | `fit` | the prices |
//! | `check` | the error of times, and of the ranking of configurations |

mod check;
mod fit;
mod measurements;

use std::path::PathBuf;

use clap::{Args, value_parser};

use crate::cli::{Workload, named};
use crate::{Error, Result, print};
use measurements::Measurements;

#[derive(Args)]
pub struct Calibrate {
    /// A configuration of upshift [default: nine, with other tiers, policies and thresholds]
    #[arg(long = "config", value_name = "NAME=FLAGS", value_parser = named)]
    configs: Vec<(String, String)>,
    /// Processes that are timed for each program and configuration
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1000))]
    runs: u32,
    /// Compare with the processor time of the engine's thread, which a busy machine disturbs less than the wall clock
    #[arg(long)]
    cpu_time: bool,
    /// Fit the prices, print them as flags, and check those in place of the engine's
    #[arg(long)]
    fit: bool,
    /// Programs that the prices are not fitted to. They have figures of their own
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    hold_out: Vec<String>,
    /// Save the measurements in this new file
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,
    /// Take the measurements that --out has saved, and run nothing
    #[arg(long, value_name = "FILE.json")]
    #[arg(conflicts_with_all = ["configs", "runs", "cpu_time", "out", "files", "suites", "only", "iterations", "flags"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    workload: Workload,
}

impl Calibrate {
    /// A file is known by its path, and by its name without the extension.
    fn holds_out(&self, program: &str) -> bool {
        self.hold_out.iter().any(|name| is_named(program, name))
    }

    fn check_names(&self, programs: &[&str]) -> Result<()> {
        if let Some(name) = self.hold_out.iter().find(|name| !programs.iter().any(|known| is_named(known, name))) {
            return Err(Error::usage(format!("no program is named '{name}'; there are {}", programs.join(", "))));
        }
        if self.fit && programs.iter().all(|program| self.holds_out(program)) {
            return Err(Error::usage("every program is held out, so there is nothing to fit the prices to"));
        }
        Ok(())
    }
}

fn is_named(program: &str, name: &str) -> bool {
    program == name || std::path::Path::new(program).file_stem().is_some_and(|stem| stem == name)
}

pub fn run(options: &Calibrate) -> Result<()> {
    if options.workload.clock.is_some() {
        return Err(Error::usage("calibrate runs on both clocks, so it takes no --clock"));
    }
    let measured = match &options.from {
        Some(path) => Measurements::load(path)?,
        None => Measurements::take(options)?,
    };
    options.check_names(&measured.programs.iter().map(|program| program.name.as_str()).collect::<Vec<_>>())?;
    let (held_out, others): (Vec<_>, Vec<_>) =
        measured.programs.iter().partition(|program| options.holds_out(&program.name));
    let mut prices = measured.prices.clone();
    if options.fit {
        prices = fit::prices(&prices, others.iter().flat_map(|program| &program.cells));
        let flags: Vec<_> = prices.iter().map(|price| format!("--{}={}", price.name, price.picoseconds)).collect();
        print(format_args!("The fitted prices:\n{}\n", flags.join(" ")));
    }
    print(check::text(&prices, &others, &held_out, measured.is_cpu_time));
    Ok(())
}
