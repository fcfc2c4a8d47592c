//! Comparing configurations, by the trials that succeeded.

use std::collections::BTreeMap;

use crate::profile::Profile;
use crate::results::{BASELINE, Clock, ConfigId, Failure, Plan, ProgramId, Results, Sample, Trial};
use crate::statistics::{Ratio, mean, median, steady_from};

/// What is compared.
#[derive(Clone, Copy)]
pub enum Measure {
    Total,
    /// The sum of the iterations before this one.
    WarmUp(usize),
    /// The median of the iterations from this one on.
    Steady(usize),
}

impl Measure {
    pub fn of(self, sample: &Sample) -> Option<f64> {
        let times = sample.iterations.iter().map(|iteration| iteration.ms);
        let ms = match self {
            Measure::Total => sample.ms,
            Measure::WarmUp(end) => times.take(end).sum(),
            Measure::Steady(start) => median(times.skip(start))?,
        };
        (ms > 0.0).then_some(ms)
    }
}

pub struct Analysis<'a> {
    pub results: &'a Results,
    pub plan: &'a Plan,
    /// For each program, what it must print, if that is known.
    pub expected: Vec<Option<&'a str>>,
    good: BTreeMap<(ProgramId, ConfigId), Vec<&'a Trial>>,
}

/// What most of the baseline's runs printed. A program that prints something new each time cannot be checked.
fn usual_output(results: &Results, program: ProgramId) -> Option<&str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    let mut total = 0;
    for Trial { slot, sample } in &results.trials {
        if (slot.program, slot.config) == (program, BASELINE) && sample.failure.is_none() {
            *counts.entry(&sample.output_digest).or_default() += 1;
            total += 1;
        }
    }
    let is_checked = results.plan.programs[program.0].checks_output;
    counts.into_iter().find(|&(_, count)| is_checked && count * 4 >= total * 3).map(|(digest, _)| digest)
}

impl<'a> Analysis<'a> {
    pub fn new(results: &'a Results) -> Analysis<'a> {
        let expected = results.plan.program_ids().map(|program| usual_output(results, program)).collect();
        let mut analysis = Analysis { results, plan: &results.plan, expected, good: BTreeMap::new() };
        for trial in &results.trials {
            if analysis.failure(trial).is_none() {
                analysis.good.entry((trial.slot.program, trial.slot.config)).or_default().push(trial);
            }
        }
        analysis
    }

    pub fn failure(&self, trial: &Trial) -> Option<Failure> {
        let is_wrong = self.expected[trial.slot.program.0].is_some_and(|digest| digest != trial.sample.output_digest);
        trial.sample.failure.clone().or_else(|| {
            let detail = "it printed something else than the baseline; if it prints times, use --no-check-output";
            is_wrong.then(|| Failure { kind: "wrong-output".into(), detail: detail.into() })
        })
    }

    pub fn failures(&self) -> impl Iterator<Item = (&'a Trial, Failure)> {
        self.results.trials.iter().filter_map(|trial| Some((trial, self.failure(trial)?)))
    }

    fn good(&self, program: ProgramId, config: ConfigId) -> impl Iterator<Item = &'a Trial> + Clone {
        self.good.get(&(program, config)).into_iter().flatten().copied()
    }

    /// By run.
    pub fn times(&self, program: ProgramId, config: ConfigId, measure: Measure) -> BTreeMap<u32, f64> {
        self.good(program, config).filter_map(|trial| Some((trial.slot.run?, measure.of(&trial.sample)?))).collect()
    }

    pub fn median(&self, program: ProgramId, config: ConfigId, measure: Measure) -> Option<f64> {
        median(self.times(program, config, measure).into_values())
    }

    /// The trial that was recorded.
    pub fn recorded(&self, program: ProgramId, config: ConfigId) -> Option<(&'a Sample, &'a Profile)> {
        self.good(program, config).find_map(|trial| Some((&trial.sample, trial.sample.profile.as_ref()?)))
    }

    /// The sum over all programs, if each has a profile.
    pub fn total(&self, config: ConfigId, figure: impl Fn(&Profile) -> f64) -> Option<f64> {
        self.plan.program_ids().map(|program| Some(figure(self.recorded(program, config)?.1))).sum()
    }

    /// The median time of each iteration.
    pub fn curve(&self, program: ProgramId, config: ConfigId) -> Vec<f64> {
        let timed = self.good(program, config).filter(|trial| trial.slot.run.is_some());
        (0..)
            .map_while(|nth| median(timed.clone().filter_map(|trial| Some(trial.sample.iterations.get(nth)?.ms))))
            .collect()
    }

    /// The iteration from which every configuration is steady, so that each is split at the same work.
    pub fn steady_from(&self, program: ProgramId) -> Option<usize> {
        let curves = self.plan.config_ids().map(|config| self.curve(program, config)).filter(|curve| !curve.is_empty());
        curves.map(|curve| steady_from(&curve)).collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    /// The geometric mean over `programs` of `config`'s time over the baseline's. A run counts if it has them all.
    pub fn ratio(
        &self,
        programs: impl IntoIterator<Item = ProgramId>,
        config: ConfigId,
        measure: Measure,
    ) -> Option<Ratio> {
        let both = |program| [config, BASELINE].map(|config| self.times(program, config, measure));
        let pairs: Vec<_> = programs.into_iter().map(both).collect();
        let of_run = |run: &u32| {
            let logarithms = pairs.iter().map(|[own, baseline]| Some((own.get(run)? / baseline.get(run)?).ln()));
            logarithms.collect::<Option<Vec<_>>>().map(|logarithms| mean(&logarithms))
        };
        let logarithms: Vec<_> = pairs.first()?[0].keys().filter_map(of_run).collect();
        (!logarithms.is_empty()).then(|| match self.plan.clock {
            Clock::Virtual => Ratio::exact(&logarithms),
            Clock::Wall => Ratio::estimate(&logarithms, f64::from(self.plan.confidence) / 100.0),
        })
    }

    pub fn overall(&self, config: ConfigId) -> Option<Ratio> {
        self.ratio(self.plan.program_ids(), config, Measure::Total)
    }
}
