//! `diff`: why one configuration beats another.

use std::path::PathBuf;

use super::{named_configs, report};
use crate::analysis::Analysis;
use crate::cli::Options;
use crate::ledger::Ledger;
use crate::results::{Clock, ConfigId, Results, Study};
use crate::session::Session;
use crate::trial::Runner;
use crate::{Error, Result, print, read, stream, tables};

pub fn run(named: &[(String, String)], top: usize, options: &Options, words: &[String]) -> Result<()> {
    let files = &options.workload.files;
    if named.is_empty() {
        let results = of_streams(files, top)?;
        refuse_options_of_trials(words)?;
        print(tables::text(&Analysis::new(&results)));
        return options.out.iter().try_for_each(|out| results.publish(out));
    }
    let runner = Runner::new(&options.workload, Clock::Virtual)?;
    let configs = named_configs(&runner, named, 0)?;
    Session::new(runner, options, Study::Diff { top }, configs)?.finish(words)
}

fn refuse_options_of_trials(words: &[String]) -> Result<()> {
    let names = words.iter().filter_map(|word| word.split('=').next());
    match names.filter(|name| name.starts_with("--")).find(|name| !["--top", "--out"].contains(name)) {
        Some(name) => {
            Err(Error::usage(format!("'{name}' is for running programs; event streams take only --top and --out")))
        }
        None => Ok(()),
    }
}

/// Event streams, as the configurations of one program.
fn of_streams(files: &[PathBuf], top: usize) -> Result<Results> {
    let usage = || Error::usage("diff takes programs and at least one --config, or two event streams");
    let mut parts = Vec::new();
    for (index, path) in files.iter().enumerate() {
        let text = Some(read(path)?).filter(|text| stream::is_stream(text)).ok_or_else(usage)?;
        let lines = stream::parse(&text, path)?;
        if lines.last().is_none_or(|line| line.event != "summary") {
            return Err(Error::new(format!("{} has no summary: its process did not end by itself", path.display())));
        }
        let mut part = report::recording(&lines, path);
        part.plan.configs[0].name = path.to_string_lossy().into();
        let trial = &mut part.trials[0];
        trial.slot.config = ConfigId(index);
        trial.sample.profile.iter_mut().for_each(|profile| {
            profile.ledger = Some(Ledger::of(&lines, &lines));
            profile.explanation.clear();
        });
        parts.push(part);
    }
    let (first, others) = parts.split_first().filter(|(_, others)| !others.is_empty()).ok_or_else(usage)?;
    let mut results = first.clone();
    results.plan.study = Study::Diff { top };
    results.plan.programs[0].name = "the recordings".into();
    for other in others {
        if other.plan.clock != first.plan.clock {
            return Err(Error::usage("these streams follow different clocks: record all or none with --predictable"));
        }
        results.plan.configs.extend_from_slice(&other.plan.configs);
        results.trials.extend_from_slice(&other.trials);
    }
    Ok(results)
}
