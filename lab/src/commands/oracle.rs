//! `lab oracle` and `lab learn`. The work is that of [`crate::oracle`].

use std::path::{Path, PathBuf};

use crate::cli::{Options, Oracle};
use crate::oracle::search::Search;
use crate::oracle::{decisions, learn};
use crate::results::{Clock, ConfigId, ProgramId, Slot, Study, Trial};
use crate::session::{Progress, Session};
use crate::trial::Runner;
use crate::{Error, Result, files, print};

fn file_for(program: &str, folder: &Path, extension: &str) -> PathBuf {
    folder.join(format!("{}.{extension}", program.trim_start_matches(['.', '/']).replace('/', "-")))
}

/// A session whose baseline replays the best schedule found for each program.
pub fn search<'a>(oracle: &Oracle, options: &'a Options) -> Result<Session<'a>> {
    if options.emit_jobs || options.job.is_some() {
        return Err(Error::usage(
            "each step of the oracle depends on the last, so it has no jobs; split it with --only",
        ));
    }
    let runner = Runner::new(&options.workload, Clock::Virtual)?;
    let mut configs = vec![runner.config("oracle", Vec::new())?];
    for policy in &oracle.policies {
        configs.push(runner.config(policy, vec![format!("--policy={policy}")])?);
    }
    let mut session = Session::new(runner, options, Study::Oracle { steps: oracle.steps }, configs.clone())?;
    for folder in oracle.schedules.iter().chain(&oracle.decisions) {
        std::fs::create_dir_all(folder)
            .map_err(|error| Error::new(format!("cannot make {}: {error}", folder.display())))?;
    }
    let table_of = |name: &str| oracle.decisions.as_ref().map(|folder| file_for(name, folder, "csv"));
    let is_left = |&index: &usize| {
        let name = &session.programs[index].subject.name;
        !session.results.schedules.contains_key(name) || table_of(name).is_some_and(|path| !path.exists())
    };
    let left: Vec<_> = (0..session.programs.len()).filter(is_left).collect();
    let mut progress = Progress::new(left.len() * (oracle.policies.len() + oracle.steps as usize));
    for index in left {
        let program = &session.programs[index];
        let name = &program.subject.name;
        let mut search = Search::new(&session.runner, program, &configs[0], &mut progress);
        let missing = session.results.missing();
        for (config, policy) in configs.iter().enumerate().skip(1) {
            let sample = search.run_policy(policy)?;
            // Its trial would be the same run again.
            let slot = Slot { program: ProgramId(index), config: ConfigId(config), run: Some(0) };
            if session.runner.clock == Clock::Virtual && missing.contains(&slot) {
                session.results.trials.push(Trial { slot, sample });
            }
        }
        // A program that fails has no schedule, and its trials say why.
        if search.best.is_some() {
            search.explore(oracle.steps as usize)?;
        }
        if let Some(best) = &search.best {
            if let Some(path) = table_of(name) {
                files::publish(&path, decisions::csv(name, &search, best)?)?;
            }
            session.results.schedules.insert(name.clone(), best.schedule.clone());
        }
        session.save()?;
    }
    if let Some(folder) = &oracle.schedules {
        for (program, schedule) in &session.results.schedules {
            files::publish(&file_for(program, folder, "schedule"), schedule)?;
        }
    }
    Ok(session)
}

pub fn learn(tables: &[PathBuf], depth: u32, out: Option<&Path>) -> Result<()> {
    let script = learn::script(tables, depth)?;
    match out {
        Some(path) => {
            files::refuse_inputs(path, tables)?;
            files::publish(path, script)?;
        }
        None => print(script.trim_end()),
    }
    Ok(())
}
