//! Comparing configurations, by the trials that succeeded.

use std::collections::BTreeMap;

use crate::profile::Profile;
use crate::results::{BASELINE, Clock, ConfigId, Failure, Pauses, Plan, ProgramId, Results, Sample, Trial};
use crate::statistics::{Ratio, mean, median};
use crate::steady_state::Course;

/// What is compared.
#[derive(Clone, Copy)]
pub enum Measure<'a> {
    Total,
    ProcessorTime,
    PeakMemory,
    /// The sum of the iterations before this one.
    WarmUp(usize),
    /// The median of the iterations in the process's own steady state.
    Steady,
    FastestIteration,
    Score(&'a str),
    /// One over the geometric mean of the scores, which like a time is better if it is less.
    InverseScore,
    Pause(fn(Pauses) -> f64),
}

impl Measure<'_> {
    pub const ALL_ITERATIONS: Self = Measure::WarmUp(usize::MAX);

    pub fn of(self, sample: &Sample) -> Option<f64> {
        let times = sample.iterations.iter().map(|iteration| iteration.ms);
        let figure = match self {
            Measure::Total => sample.ms,
            Measure::ProcessorTime => sample.cpu_ms?,
            Measure::PeakMemory => sample.peak_mb?,
            Measure::WarmUp(end) => times.take(end).sum(),
            Measure::Steady => median(times.skip(Course::of(sample)?.steady_from?))?,
            Measure::FastestIteration => times.reduce(f64::min)?,
            Measure::Score(name) => *sample.scores.get(name)?,
            Measure::InverseScore if sample.scores.is_empty() => return None,
            Measure::InverseScore => (-mean(&sample.scores.values().map(|score| score.ln()).collect::<Vec<_>>())).exp(),
            Measure::Pause(which) => which(sample.pauses?),
        };
        (figure > 0.0 && figure.is_finite()).then_some(figure)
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

    pub fn good(&self, program: ProgramId, config: ConfigId) -> impl Iterator<Item = &'a Trial> + Clone {
        self.good.get(&(program, config)).into_iter().flatten().copied()
    }

    /// The processes that were timed, and succeeded.
    pub fn samples(&self, program: ProgramId, config: ConfigId) -> impl Iterator<Item = &'a Sample> + Clone {
        self.good(program, config).filter(|trial| trial.slot.run.is_some()).map(|trial| &trial.sample)
    }

    /// Of those that have enough iterations.
    pub fn courses(&self, program: ProgramId, config: ConfigId) -> Vec<Course> {
        self.samples(program, config).filter_map(Course::of).collect()
    }

    /// By run.
    pub fn times(&self, program: ProgramId, config: ConfigId, measure: Measure<'_>) -> BTreeMap<u32, f64> {
        self.good(program, config).filter_map(|trial| Some((trial.slot.run?, measure.of(&trial.sample)?))).collect()
    }

    pub fn median(&self, program: ProgramId, config: ConfigId, measure: Measure<'_>) -> Option<f64> {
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

    /// The geometric mean over `programs` of `config`'s time over the baseline's. A run counts if it has them all.
    pub fn ratio(
        &self,
        programs: impl IntoIterator<Item = ProgramId>,
        config: ConfigId,
        measure: Measure<'_>,
    ) -> Option<Ratio> {
        self.mean_ratio(programs.into_iter().map(|program| (program, measure)), config)
    }

    /// Likewise, over figures that may be of several measures.
    pub fn mean_ratio<'m>(
        &self,
        figures: impl IntoIterator<Item = (ProgramId, Measure<'m>)>,
        config: ConfigId,
    ) -> Option<Ratio> {
        let both = |(program, measure)| [config, BASELINE].map(|config| self.times(program, config, measure));
        let pairs: Vec<_> = figures.into_iter().map(both).collect();
        let of_run = |run: &u32| {
            let logarithms = pairs.iter().map(|[own, baseline]| Some((own.get(run)? / baseline.get(run)?).ln()));
            logarithms.collect::<Option<Vec<_>>>().map(|logarithms| mean(&logarithms))
        };
        self.estimate(&pairs.first()?[0].keys().filter_map(of_run).collect::<Vec<_>>())
    }

    /// From the logarithm of each run's ratio.
    pub fn estimate(&self, logarithms: &[f64]) -> Option<Ratio> {
        (!logarithms.is_empty()).then(|| match self.plan.clock {
            Clock::Virtual => Ratio::exact(logarithms),
            Clock::Wall => Ratio::estimate(logarithms, f64::from(self.plan.confidence) / 100.0),
        })
    }

    /// How many runs have this figure both for `config` and for the baseline.
    pub fn pairs(&self, program: ProgramId, config: ConfigId, measure: Measure<'_>) -> usize {
        let baseline = self.times(program, BASELINE, measure);
        self.times(program, config, measure).keys().filter(|run| baseline.contains_key(run)).count()
    }

    /// What tells how slow a program is.
    pub fn slowness(&self, program: ProgramId) -> Measure<'static> {
        if self.plan.programs[program.0].fixed_time { Measure::InverseScore } else { Measure::Total }
    }

    pub fn overall(&self, config: ConfigId) -> Option<Ratio> {
        self.mean_ratio(self.plan.program_ids().map(|program| (program, self.slowness(program))), config)
    }
}
