//! `inspect`: one run, with the listings of one function.

use std::path::Path;

use upshift_tiering::Tier;

use crate::cli::Workload;
use crate::results::Clock;
use crate::stream::display_tier;
use crate::trial::Runner;
use crate::{Error, Result, output, print, write};

pub fn run(function: &str, out: &Path, workload: &Workload) -> Result<()> {
    let runner = Runner::new(workload, Clock::Virtual)?;
    let [program] = &runner.programs(workload, false)?[..] else {
        return Err(Error::usage("inspect takes one program: a file, or --only NAME"));
    };
    let config = runner.config("upshift", Vec::new())?;
    let flags = ["--record-listings".into(), format!("--filter={function}")];
    let (sample, lines) = runner.run((program, &config, runner.clock), true, &flags)?;
    if let Some(failure) = sample.failure {
        return Err(Error::new(format!("{} {}: {}", program.subject.name, failure.kind, failure.detail)));
    }
    let listings = lines.iter().filter(|line| line.event == "listing");
    if listings.clone().next().is_none() {
        let functions =
            sample.profile.iter().flat_map(|profile| &profile.functions).filter(|function| function.line > 0);
        let hottest: Vec<_> =
            functions.map(|function| function.name.as_str()).filter(|name| !name.is_empty()).take(8).collect();
        return Err(Error::new(format!(
            "no function named '{function}' ran; the hottest were: {}",
            hottest.join(", ")
        )));
    }
    write(out, output::inspection(function, &lines))?;
    let counts = Tier::ALL.map(|tier| {
        let count = listings.clone().filter(|listing| listing.stages.len() > 1 && listing.tier() == tier).count();
        format!("{count} by {}", display_tier(tier))
    });
    print(format_args!("Wrote {}, with the compilations of {function}: {}.", out.display(), counts.join(", ")));
    Ok(())
}
