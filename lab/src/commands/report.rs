//! `report`: showing what was saved.

use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::profile::Profile;
use crate::results::{BASELINE, Clock, Config, Plan, ProgramId, Results, Sample, Slot, Study, Subject, Trial};
use crate::stream::{self, Line};
use crate::{Error, Result, explanation, files, output, print, read, tables};

const EXPLAINED_FUNCTIONS: usize = 12;

/// An event stream, as a study of one trial.
pub fn recording(lines: &[Line], path: &Path) -> Results {
    let flags = &lines[0].flags;
    let name = path.to_string_lossy().into_owned();
    let clock = if flags["predictable"] == true { Clock::Virtual } else { Clock::Wall };
    let plan = Plan {
        study: Study::Recording,
        clock,
        runs: (clock == Clock::Virtual).into(),
        confidence: 99,
        skips_profiles: false,
        measures_pauses: false,
        programs: vec![Subject { name, ..Subject::default() }],
        configs: vec![Config { name: "upshift".into(), words: Vec::new(), flags: Some(flags.clone()) }],
    };
    let mut results = Results::new(plan, String::new());
    let profile = Profile {
        explanation: explanation::explain(lines, None, EXPLAINED_FUNCTIONS),
        ..Profile::with_all_functions(lines)
    };
    let slot = Slot { program: ProgramId(0), config: BASELINE, run: (clock == Clock::Virtual).then_some(0) };
    results.trials.push(Trial { slot, sample: Sample { ms: profile.ms, profile: Some(profile), ..Sample::default() } });
    results.engine_version.clone_from(&lines[0].version);
    results.hosts.clear();
    results
}

fn merged(studies: &[Results]) -> Result<&Results> {
    match studies {
        [study] => Ok(study),
        _ => Err(Error::usage(format!("a .json file holds one study, and these are {}", studies.len()))),
    }
}

pub fn run(files: &[PathBuf], outs: &[PathBuf]) -> Result<()> {
    let mut studies: Vec<Results> = Vec::new();
    for path in files {
        let text = read(path)?;
        let results = if stream::is_stream(&text) {
            recording(&stream::parse(&text, path)?, path)
        } else {
            Results::parse(&text, path)?
        };
        let is_alike = |study: &Results| study.is_completed_by(&results) && study.difference(&results).is_none();
        if let Some(study) = studies.iter_mut().find(|study| is_alike(study)) {
            study.absorb(results);
            continue;
        }
        let mut same_plans = studies.iter().filter(|study| study.is_completed_by(&results));
        if let Some(what) = same_plans.find_map(|study| study.difference(&results)) {
            return Err(Error::new(format!("{what} changed between {} and other jobs of its study", path.display())));
        }
        studies.push(results);
    }
    let analyses: Vec<_> = studies.iter().map(Analysis::new).collect();
    for out in outs {
        files::refuse_inputs(out, files)?;
        files::refuse_inputs(out, studies.iter().flat_map(|study| study.inputs.paths()))?;
        let contents = match out.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => output::report(&analyses),
            Some("csv") => output::csv(&analyses)?,
            Some("svg") => output::plot(&analyses)?,
            Some("trace") => output::trace(&analyses),
            Some("json") => {
                merged(&studies)?.publish(out)?;
                continue;
            }
            _ => return Err(Error::usage(format!("{} must end in .html, .csv, .svg, .trace or .json", out.display()))),
        };
        files::publish(out, contents)?;
    }
    print(analyses.iter().map(tables::text).collect::<Vec<_>>().join("\n\n\n"));
    Ok(())
}
