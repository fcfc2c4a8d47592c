//! Every sample as CSV: a row for each figure of a trial, each iteration, and each activity of a function.

use crate::Result;
use crate::analysis::Analysis;
use crate::results::{Sample, Trial};

const HEAD: [&str; 9] =
    ["study", "program", "configuration", "run", "outcome", "measure", "iteration", "function", "ms"];

/// A spreadsheet would run such a text as a formula.
pub fn inert(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// The figures of a process that are no times.
fn values(sample: &Sample) -> Vec<(String, f64)> {
    let scores = sample.scores.iter().map(|(name, &score)| (format!("score: {name}"), score));
    sample.peak_mb.map(|megabytes| ("peak megabytes".into(), megabytes)).into_iter().chain(scores).collect()
}

fn further_times(sample: &Sample) -> impl Iterator<Item = (&str, f64)> {
    let pauses = sample.pauses.into_iter().flat_map(|pauses| {
        [
            ("median pause", pauses.median_ms),
            ("99th-percentile pause", pauses.p99_ms),
            ("longest pause", pauses.longest_ms),
        ]
    });
    sample.cpu_ms.map(|ms| ("processor", ms)).into_iter().chain(pauses)
}

pub fn csv(analyses: &[Analysis<'_>]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut trials = analyses.iter().flat_map(|analysis| &analysis.results.trials);
    let has_values = trials.any(|trial| !values(&trial.sample).is_empty());
    writer.write_record(HEAD.into_iter().chain(has_values.then_some("value")))?;
    for (study, analysis) in (1..).zip(analyses) {
        for trial @ Trial { slot, sample } in &analysis.results.trials {
            let program = &analysis.plan.programs[slot.program.0];
            let config = &analysis.plan.configs[slot.config.0];
            let program = inert(&program.name);
            let config = inert(&config.name);
            let failure = analysis.failure(trial);
            let outcome = inert(failure.as_ref().map_or("ok", |failure| &failure.kind));
            let mut any_row = |measure: &str, iteration: Option<usize>, function: String, ms: Option<f64>, value| {
                let value: Vec<Option<f64>> = has_values.then_some(value).into_iter().collect();
                let trial = (study, &program, &config, slot.run, &outcome);
                writer.serialize((trial, inert(measure), iteration, inert(&function), ms, value))
            };
            for (measure, value) in values(sample).into_iter().filter(|_| failure.is_none() && slot.run.is_some()) {
                any_row(&measure, None, String::new(), None, Some(value))?;
            }
            let mut row = |measure: &str, iteration, function, ms| any_row(measure, iteration, function, ms, None);
            if failure.is_some() {
                row("total", None, String::new(), None)?;
                continue;
            }
            if slot.run.is_some() {
                row("total", None, String::new(), Some(sample.ms))?;
                for (measure, ms) in further_times(sample) {
                    row(measure, None, String::new(), Some(ms))?;
                }
                for (nth, iteration) in (1..).zip(&sample.iterations) {
                    row("iteration", Some(nth), String::new(), Some(iteration.ms))?;
                }
            }
            for function in sample.profile.iter().flat_map(|profile| &profile.functions) {
                for (activity, &ms) in &function.activity_ms {
                    row(activity, None, function.label(), Some(ms))?;
                }
            }
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
