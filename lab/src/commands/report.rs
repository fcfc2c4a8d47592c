//! `report`: showing what was saved.

use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::profile::Profile;
use crate::results::{BASELINE, Clock, Config, Plan, ProgramId, Results, Sample, Slot, Study, Subject, Trial};
use crate::{Error, Result, explanation, output, print, read, stream, tables, write};

const EXPLAINED_FUNCTIONS: usize = 12;

/// An event stream, as a study of one trial.
fn recording(text: &str, path: &Path) -> Result<Results> {
    let lines = stream::parse(text, path)?;
    let flags = &lines[0].flags;
    let name = path.to_string_lossy().into_owned();
    let clock = if flags["predictable"] == true { Clock::Virtual } else { Clock::Wall };
    let plan = Plan {
        study: Study::Recording,
        clock,
        runs: (clock == Clock::Virtual).into(),
        confidence: 99,
        programs: vec![Subject { name, digest: String::new(), checks_output: false, is_operation: false }],
        configs: vec![Config { name: "upshift".into(), words: Vec::new(), flags: Some(flags.clone()) }],
    };
    let mut results = Results::new(plan, String::new());
    let profile = Profile {
        explanation: explanation::explain(&lines, None, EXPLAINED_FUNCTIONS),
        ..Profile::with_all_functions(&lines)
    };
    let slot = Slot { program: ProgramId(0), config: BASELINE, run: (clock == Clock::Virtual).then_some(0) };
    results.trials.push(Trial { slot, sample: Sample { ms: profile.ms, profile: Some(profile), ..Sample::default() } });
    results.engine_version.clone_from(&lines[0].version);
    results.hosts.clear();
    Ok(results)
}

pub fn run(files: &[PathBuf], outs: &[PathBuf]) -> Result<()> {
    let mut studies: Vec<Results> = Vec::new();
    for path in files {
        let text = read(path)?;
        let results = if stream::is_stream(&text) { recording(&text, path)? } else { Results::parse(&text, path)? };
        match studies.iter_mut().find(|study| study.is_completed_by(&results)) {
            Some(study) => study.absorb(results),
            None => studies.push(results),
        }
    }
    let analyses: Vec<_> = studies.iter().map(Analysis::new).collect();
    for out in outs {
        if out
            .canonicalize()
            .is_ok_and(|out| files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == out)))
        {
            return Err(Error::usage(format!("{} is one of the files to read", out.display())));
        }
        let contents = match out.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => output::report(&analyses),
            Some("csv") => output::csv(&analyses)?,
            Some("svg") => output::plot(&analyses)?,
            Some("trace" | "json") => output::trace(&analyses),
            _ => return Err(Error::usage(format!("{} must end in .html, .csv, .svg, .trace or .json", out.display()))),
        };
        write(out, contents)?;
    }
    print(analyses.iter().map(tables::text).collect::<Vec<_>>().join("\n\n\n"));
    Ok(())
}
