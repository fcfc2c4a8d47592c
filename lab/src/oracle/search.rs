//! The search, whose number of runs does not depend on the number of functions.
//!
//! Each run is of the policy `stability`, with thresholds for single functions. A *round* is about one tier. Its *probes*
//! change the thresholds of many functions at once, and [`gains`] says what each function has made of that. Its last run
//! gives each function the threshold with which it did best.
//!
//! ```text
//! the survey, without TurboFan ─▶ Maglev's ladder ─▶ TurboFan's ladder ─▶ sooner or later, tier by tier ─▶ …
//!            1 run                    4 + 1                4 + 1                      2 + 1 each
//! ```
//!
//! Each round starts from the fastest run so far. The result is the schedule that the fastest run of all recorded, and the
//! runs of the policies take part in that. So no policy beats it.

use std::collections::BTreeMap;
use std::rc::Rc;

use upshift_tiering::Tier;
use upshift_tiering::policy::thresholds::{NEVER, Thresholds};

use super::credit::{Accounts, Gains, Name, gains};
use super::decisions::Survey;
use super::{ladder, lowest_rung};
use crate::program::Program;
use crate::results::{Clock, Config, Sample};
use crate::session::Progress;
use crate::stream::Line;
use crate::trial::Runner;
use crate::{Result, read, write};

/// After the ladders, a probe makes thresholds this many times smaller or larger.
const STRIDE: u32 = 4;
/// A smaller gain is the rounding of the accounts.
const LEAST_GAIN_MS: f64 = 0.002;

/// The thresholds of one run, by tier.
#[derive(Clone)]
pub struct Table {
    usual: [u32; Tier::ALL.len()],
    own: [BTreeMap<Name, u32>; Tier::ALL.len()],
}

impl Table {
    pub fn get(&self, name: &Name, tier: Tier) -> u32 {
        *self.own[tier as usize].get(name).unwrap_or(&self.usual[tier as usize])
    }

    fn with_usual(&self, tier: Tier, threshold: u32) -> Table {
        let mut table = self.clone();
        table.usual[tier as usize] = threshold;
        table.own[tier as usize].clear();
        table
    }
}

pub struct Run {
    /// A run of one of the policies has none.
    pub table: Option<Table>,
    pub accounts: Accounts,
    pub schedule: String,
}

/// A run with a table.
#[derive(Clone)]
struct Point {
    table: Table,
    run: Rc<Run>,
}

pub struct Search<'a> {
    runner: &'a Runner,
    program: &'a Program,
    /// With the flags that all configurations share.
    config: &'a Config,
    progress: &'a mut Progress,
    runs_left: usize,
    /// Where the next round starts.
    base: Option<Point>,
    pub best: Option<Rc<Run>>,
    pub survey: Survey,
    /// By tier, the gains at each rung of its ladder that was tried, against the first.
    pub rungs: [BTreeMap<u32, Gains>; Tier::ALL.len()],
}

impl<'a> Search<'a> {
    pub fn new(runner: &'a Runner, program: &'a Program, config: &'a Config, progress: &'a mut Progress) -> Search<'a> {
        let survey = Survey::default();
        Search {
            runner,
            program,
            config,
            progress,
            runs_left: 0,
            base: None,
            best: None,
            survey,
            rungs: Default::default(),
        }
    }

    /// Gives no [`Run`] if the program has failed.
    fn run(
        &mut self,
        config: &Config,
        mut flags: Vec<String>,
        table: Option<&Table>,
    ) -> Result<(Sample, Vec<Line>, Option<Rc<Run>>)> {
        self.progress.step(format!("searching for {}", self.program.subject.name));
        let path = self.runner.scratch("followed.schedule");
        flags.push(format!("--record-schedule={}", path.display()));
        let (sample, lines) = self.runner.run((self.program, config, Clock::Virtual), true, &flags)?;
        if sample.profile.is_none() {
            return Ok((sample, lines, None));
        }
        let run = Rc::new(Run { table: table.cloned(), accounts: Accounts::of(&lines), schedule: read(&path)? });
        if self.best.as_ref().is_none_or(|best| run.accounts.ms < best.accounts.ms) {
            self.best = Some(run.clone());
        }
        Ok((sample, lines, Some(run)))
    }

    pub fn run_policy(&mut self, policy: &Config) -> Result<Sample> {
        Ok(self.run(policy, Vec::new(), None)?.0)
    }

    /// The first such run is the survey.
    fn run_table(&mut self, table: Table) -> Result<Option<Point>> {
        self.runs_left -= 1;
        let mut thresholds = Thresholds::default();
        let path = self.runner.scratch("thresholds.json");
        let mut flags = vec!["--policy=stability".into(), format!("--thresholds={}", path.display())];
        for tier in Tier::ALL {
            let own = table.own[tier as usize].iter();
            thresholds.0.0[tier as usize] = own.map(|(name, &bytes)| (self.survey.key(name), bytes)).collect();
            flags.push(format!("--stable-bytes-for-{}={}", tier.name(), table.usual[tier as usize]));
        }
        write(&path, thresholds.to_json().to_string())?;
        let is_survey = self.base.is_none();
        flags.extend(is_survey.then(|| "--record-facts".into()));
        let (_, lines, run) = self.run(self.config, flags, Some(&table))?;
        let Some(run) = run else { return Ok(None) };
        if is_survey {
            self.survey = Survey::of(&lines);
        }
        let point = Point { table, run };
        if self.base.as_ref().is_none_or(|base| point.run.accounts.ms < base.run.accounts.ms) {
            self.base = Some(point.clone());
        }
        Ok(Some(point))
    }

    /// Returns each probe that there was time for, with its gains.
    fn round(&mut self, base: &Point, tier: Tier, probes: Vec<Table>) -> Result<Vec<(Table, Gains)>> {
        let mut probed = Vec::new();
        for table in probes.into_iter().take(self.runs_left.saturating_sub(1).max(1).min(self.runs_left)) {
            let point = self.run_table(table)?;
            probed.extend(point.map(|point| (point.table, gains(&base.run.accounts, &point.run.accounts, tier))));
        }
        let mut combined = base.table.clone();
        for name in self.survey.names() {
            let offers = probed.iter().filter_map(|(table, gains)| Some((table.get(name, tier), *gains.get(name)?)));
            let current = base.table.get(name, tier);
            let paying = offers.filter(|&(threshold, gain)| threshold != current && gain > LEAST_GAIN_MS);
            let best = paying.max_by(|a, b| a.1.total_cmp(&b.1));
            combined.own[tier as usize].extend(best.map(|(threshold, _)| (name.clone(), threshold)));
        }
        if self.runs_left > 0 {
            self.run_table(combined)?;
        }
        Ok(probed)
    }

    /// Two probes: one that compiles sooner, and one later. Callers and callees take each other's gains, so each probe
    /// leaves a random part of the functions alone.
    fn neighbours(&self, base: &Table, tier: Tier, random: &mut fastrand::Rng) -> Vec<Table> {
        let mut sooner = base.clone();
        let mut later = base.clone();
        for name in self.survey.names() {
            let threshold = base.get(name, tier);
            if threshold != NEVER {
                sooner.own[tier as usize].insert(name.clone(), threshold / STRIDE);
            } else if random.bool() {
                sooner.own[tier as usize].insert(name.clone(), lowest_rung(tier) * STRIDE);
            }
            if random.bool() {
                let further = threshold.max(lowest_rung(Tier::Maglev)).saturating_mul(STRIDE);
                later.own[tier as usize].insert(name.clone(), if random.bool() { further } else { NEVER });
            }
        }
        vec![sooner, later]
    }

    pub fn explore(&mut self, runs: usize) -> Result<()> {
        self.runs_left = runs;
        let is_on = |tier: &Tier| self.config.flags.as_ref().is_some_and(|flags| flags[tier.name()] == true);
        let tiers: Vec<_> = Tier::ALL.into_iter().filter(is_on).collect();
        if runs > 0 {
            self.run_table(Table { usual: Tier::ALL.map(|tier| ladder(tier)[0]), own: Default::default() })?;
        }
        for &tier in &tiers {
            let Some(base) = self.base.clone() else { return Ok(()) };
            let probes = ladder(tier)[1..].iter().map(|&rung| base.table.with_usual(tier, rung)).collect();
            let probed = self.round(&base, tier, probes)?.into_iter();
            let measured = probed.map(|(table, gains)| (table.usual[tier as usize], gains));
            self.rungs[tier as usize] = measured.chain([(ladder(tier)[0], Gains::new())]).collect();
        }
        let mut random = fastrand::Rng::with_seed(1);
        for &tier in tiers.iter().rev().cycle() {
            let Some(base) = self.base.clone().filter(|_| self.runs_left > 0) else { break };
            let probes = self.neighbours(&base.table, tier, &mut random);
            self.round(&base, tier, probes)?;
        }
        Ok(())
    }
}
