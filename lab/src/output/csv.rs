//! Every sample as CSV: a row for each trial, iteration, and activity of a function.

use crate::Result;
use crate::analysis::Analysis;
use crate::results::Trial;

const HEAD: [&str; 9] =
    ["study", "program", "configuration", "run", "outcome", "measure", "iteration", "function", "ms"];

/// A spreadsheet would run such a text as a formula.
fn inert(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) {
        format!("'{text}")
    } else {
        text.into()
    }
}

pub fn csv(analyses: &[Analysis<'_>]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(HEAD)?;
    for (study, analysis) in (1..).zip(analyses) {
        for trial @ Trial { slot, sample } in &analysis.results.trials {
            let program = &analysis.plan.programs[slot.program.0];
            let config = &analysis.plan.configs[slot.config.0];
            let program = inert(&program.name);
            let config = inert(&config.name);
            let failure = analysis.failure(trial);
            let outcome = inert(failure.as_ref().map_or("ok", |failure| &failure.kind));
            let mut row = |measure: &str, iteration: Option<usize>, function: String, ms: Option<f64>| {
                writer.serialize((
                    study,
                    &program,
                    &config,
                    slot.run,
                    &outcome,
                    inert(measure),
                    iteration,
                    inert(&function),
                    ms,
                ))
            };
            if failure.is_some() {
                row("total", None, String::new(), None)?;
                continue;
            }
            if slot.run.is_some() {
                row("total", None, String::new(), Some(sample.ms))?;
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
