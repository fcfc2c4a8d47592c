//! Searching for the best schedule in hindsight, on the virtual clock.
//!
//! The search starts from the best of the schedules that the policies record, and of two with finer ticks. Then it changes
//! one function and tier at a time, the function with the most to gain first, and keeps each change that helps.

use std::path::Path;

use upshift_tiering::Tier;
use upshift_tiering::schedule::{Entry, Schedule, place};

use crate::cli::Options;
use crate::profile::{Function, Profile};
use crate::program::Program;
use crate::results::{Clock, Config, Study};
use crate::session::{Progress, Session};
use crate::trial::Runner;
use crate::{Error, Result, read, write};

/// Under the policy `ticks`, these let a schedule act sooner than any policy does.
const FINE_BUDGETS: [u32; 2] = [32_000, 8000];

#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// At the first tick, each time.
    AtOnce,
    Never,
    Sooner,
    Later,
}

struct Candidate {
    schedule: Schedule,
    profile: Profile,
}

/// Changes the lines of the function and the tier that `subject` names.
fn apply(schedule: &Schedule, subject: &Entry, change: Change) -> Schedule {
    let mut changed = schedule.clone();
    let is_of_function = |entry: &Entry| (&entry.function, &entry.place) == (&subject.function, &subject.place);
    let is_own = |entry: &Entry| is_of_function(entry) && entry.tier == subject.tier;
    if change == Change::AtOnce && !changed.entries.iter().any(is_own) {
        // A function's lines are followed in their order.
        let above = changed.entries.iter().position(|entry| is_of_function(entry) && entry.tier > subject.tier);
        changed.entries.insert(above.unwrap_or(changed.entries.len()), subject.clone());
    }
    changed.entries.retain(|entry| change != Change::Never || !is_own(entry));
    for entry in changed.entries.iter_mut().filter(|entry| is_own(entry)) {
        entry.tick = match change {
            Change::Sooner => entry.tick / 2,
            Change::Later => entry.tick.saturating_mul(2).saturating_add(2),
            _ => 0,
        };
    }
    changed
}

/// The time that a schedule could save a function: that in compilers, and below the top tier.
fn waste(function: &Function) -> f64 {
    let activities = ["interpreter", "compilers"].map(|activity| function.activity_ms.get(activity));
    activities.into_iter().chain([function.native_ms.get(Tier::Maglev.name())]).flatten().sum()
}

struct Search<'a> {
    runner: &'a Runner,
    program: &'a Program,
    /// With the flags that all configurations share.
    replaying: &'a Config,
    progress: &'a mut Progress,
}

impl Search<'_> {
    /// The schedule that a run really followed: lines that matched nothing are gone. `None` if the run failed.
    fn run(&mut self, config: &Config, replayed: Option<&Schedule>) -> Result<Option<Candidate>> {
        self.progress.step(format!("searching for {}", self.program.subject.name));
        let [given, followed] = ["given.schedule", "followed.schedule"].map(|name| self.runner.scratch(name));
        let mut flags = vec![format!("--record-schedule={}", followed.display())];
        if let Some(schedule) = replayed {
            write(&given, schedule.to_string())?;
            flags.push(format!("--replay-schedule={}", given.display()));
        }
        let (sample, _) = self.runner.run((self.program, config, Clock::Virtual), true, &flags)?;
        let Some(profile) = sample.profile else { return Ok(None) };
        Ok(Some(Candidate { schedule: Schedule::parse(&read(&followed)?).map_err(Error::new)?, profile }))
    }

    fn best(&mut self, seeds: &[Config], steps: u32) -> Result<Option<Schedule>> {
        let seeds = seeds.iter().map(|seed| self.run(seed, None)).collect::<Result<Vec<_>>>()?;
        let Some(mut best) = seeds.into_iter().flatten().min_by(|a, b| a.profile.ms.total_cmp(&b.profile.ms)) else {
            return Ok(None);
        };
        let folder = self.program.folder.clone().map_or_else(std::env::current_dir, Ok)?.canonicalize()?;
        let is_on = |tier: &Tier| self.replaying.flags.as_ref().is_some_and(|flags| flags[tier.name()] == true);
        let tiers: Vec<_> = Tier::ALL.into_iter().rev().filter(is_on).collect();
        let has_been_interpreted = |function: &&Function| function.activity_ms.contains_key("interpreter");
        let mut tried = Vec::new();
        for _ in 0..steps {
            let mut functions: Vec<_> = best.profile.functions.iter().filter(has_been_interpreted).collect();
            functions.sort_by(|a, b| waste(b).total_cmp(&waste(a)));
            let mut options = functions.into_iter().flat_map(|function| {
                let at = Some(place(&function.file, function.line, function.column, &folder));
                let entry =
                    move |tier| Entry { tick: 0, tier, function: function.name.clone(), place: at.clone(), line: 0 };
                let changes = [Change::AtOnce, Change::Never, Change::Sooner, Change::Later].into_iter();
                let changes = changes.flat_map(|change| tiers.iter().map(move |&tier| (tier, change)));
                changes.map(move |(tier, change)| (entry(tier), change))
            });
            let is_new = |option: &(Entry, Change)| {
                !tried.contains(option) && apply(&best.schedule, &option.0, option.1) != best.schedule
            };
            let Some((entry, change)) = options.find(is_new) else { break };
            let candidate = self.run(self.replaying, Some(&apply(&best.schedule, &entry, change)))?;
            tried.push((entry, change));
            if let Some(better) = candidate.filter(|candidate| candidate.profile.ms < best.profile.ms) {
                best = better;
            }
        }
        Ok(Some(best.schedule))
    }
}

/// A session whose baseline replays the best schedule found for each program.
pub fn search<'a>(policies: &[String], steps: u32, folder: Option<&Path>, options: &'a Options) -> Result<Session<'a>> {
    if options.emit_jobs || options.job.is_some() {
        return Err(Error::usage(
            "each step of the oracle depends on the last, so it has no jobs; split it with --only",
        ));
    }
    let runner = Runner::new(&options.workload, Clock::Virtual)?;
    let mut configs = vec![runner.config("oracle", Vec::new())?];
    for policy in policies {
        configs.push(runner.config(policy, vec![format!("--policy={policy}")])?);
    }
    let mut seeds = configs[1..].to_vec();
    for budget in FINE_BUDGETS {
        seeds.push(runner.config("seed", vec!["--policy=ticks".into(), format!("--interrupt-budget={budget}")])?);
    }
    let mut session = Session::new(runner, options, Study::Oracle { steps }, configs)?;
    let left = session.programs.len().saturating_sub(session.results.schedules.len());
    let mut progress = Progress::new(left * (seeds.len() + steps as usize));
    for index in 0..session.programs.len() {
        let runner = &session.runner;
        let program = &session.programs[index];
        let results = &mut session.results;
        if !results.schedules.contains_key(&program.subject.name) {
            let mut search = Search { runner, program, replaying: &results.plan.configs[0], progress: &mut progress };
            // A program that fails has no schedule, and its trials will say why.
            let found = search.best(&seeds, steps)?.map(|best| (program.subject.name.clone(), best.to_string()));
            results.schedules.extend(found);
            session.save()?;
        }
    }
    if let Some(folder) = folder {
        std::fs::create_dir_all(folder)?;
        for (program, schedule) in &session.results.schedules {
            crate::files::publish(
                &folder.join(format!("{}.schedule", program.trim_start_matches(['.', '/']).replace('/', "-"))),
                schedule,
            )?;
        }
    }
    Ok(session)
}
