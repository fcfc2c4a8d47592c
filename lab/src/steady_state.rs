//! Whether a process settles, and when: the classes of Barrett and others (OOPSLA 2017).
//!
//! The steady state is the run of segments at the end that are equivalent to the last. It must hold the last third of the
//! iterations. Changepoints see only steps, so two further tests keep a slope or a quick oscillation from passing as one.

use crate::changepoints::{Segment, Series};
use crate::results::Sample;
use crate::statistics::{mean, quantile};

/// A process with fewer has no class.
pub const LEAST_ITERATIONS: usize = 10;
/// Levels are equivalent if their logarithms are this close, or closer than the noise.
const TOLERANCE: f64 = 0.05;
/// A slope is taken for real at this many standard errors.
const SIGNIFICANT: f64 = 3.5;
/// Times whose quartiles are further apart than this factor have no one level.
const WIDEST: f64 = 1.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Steady from the start.
    Flat,
    /// Steady in the end, and never faster than then.
    WarmUp,
    /// Steady in the end, but faster before.
    Slowdown,
    NoSteadyState,
}

impl Class {
    pub const ALL: [Class; 4] = [Class::Flat, Class::WarmUp, Class::Slowdown, Class::NoSteadyState];

    pub fn name(self) -> &'static str {
        ["flat", "warm-up", "slowdown", "no steady state"][self as usize]
    }

    /// Whether the process ends at its peak performance, and stays there.
    pub fn is_good(self) -> bool {
        self <= Class::WarmUp
    }
}

/// How one process's iterations went.
#[derive(Clone, Debug)]
pub struct Course {
    pub class: Class,
    /// Each but the first starts at a changepoint.
    pub segments: Vec<Segment>,
    /// The first iteration of the steady state, counted from 0.
    pub steady_from: Option<usize>,
    tolerance: f64,
}

impl Course {
    /// `None` if the process has fewer than [`LEAST_ITERATIONS`].
    pub fn of(sample: &Sample) -> Option<Course> {
        Course::of_times(&sample.iterations.iter().map(|iteration| iteration.ms).collect::<Vec<_>>())
    }

    fn of_times(times: &[f64]) -> Option<Course> {
        if times.len() < LEAST_ITERATIONS {
            return None;
        }
        let series = Series::new(times);
        let segments = series.segments();
        let tolerance = TOLERANCE.max(series.noise);
        let level = segments.last()?.ms;
        let offset = |segment: &Segment| (segment.ms / level).ln();
        let unlike = segments.iter().rfind(|segment| offset(segment).abs() > tolerance);
        let start = unlike.map_or(0, |segment| segment.iterations.end);
        let last_third = times.len() - times.len().div_ceil(3);
        let is_unsteady =
            start > last_third || drifts(&series.values[last_third..], series.noise) || swings(&times[start..]);
        let class = if is_unsteady {
            Class::NoSteadyState
        } else if segments.iter().any(|segment| offset(segment) < -tolerance) {
            Class::Slowdown
        } else if start > 0 {
            Class::WarmUp
        } else {
            Class::Flat
        };
        Some(Course { class, segments, steady_from: (!is_unsteady).then_some(start), tolerance })
    }

    /// The segments before and after each changepoint at which the level changes, and not only the spread.
    pub fn steps(&self) -> impl Iterator<Item = (&Segment, &Segment)> {
        let pairs = self.segments.iter().zip(&self.segments[1..]);
        pairs.filter(|(before, after)| (after.ms / before.ms).ln().abs() > self.tolerance)
    }
}

/// Whether the line of least squares through these logarithms clearly leaves the band of equivalent levels.
fn drifts(values: &[f64], noise: f64) -> bool {
    let span = (values.len() - 1) as f64;
    let level = mean(values);
    let places = (0..values.len()).map(|index| index as f64 / span - 0.5);
    let squares: f64 = places.clone().map(|place| place * place).sum();
    let rise = places.zip(values).map(|(place, value)| place * (value - level)).sum::<f64>() / squares;
    rise.abs() > 2.0 * TOLERANCE && rise.abs() > SIGNIFICANT * noise / squares.sqrt()
}

fn swings(times: &[f64]) -> bool {
    quantile(times.iter().copied(), 0.75) > quantile(times.iter().copied(), 0.25).map(|lower| lower * WIDEST)
}

/// What several processes of one program and configuration agree on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Agreement {
    All(Class),
    /// Some are flat, and the others warm up.
    GoodInconsistent,
    BadInconsistent,
}

impl Agreement {
    pub fn of(classes: &[Class]) -> Option<Agreement> {
        let first = *classes.first()?;
        Some(if classes.iter().all(|&class| class == first) {
            Agreement::All(first)
        } else if classes.iter().all(|class| class.is_good()) {
            Agreement::GoodInconsistent
        } else {
            Agreement::BadInconsistent
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Agreement::All(class) => class.name(),
            Agreement::GoodInconsistent => "good inconsistent",
            Agreement::BadInconsistent => "bad inconsistent",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A time, by the iteration and their number.
    type Shape = fn(usize, usize) -> f64;

    const SHAPES: [(&str, Class, Shape); 12] = [
        ("level", Class::Flat, |_, _| 3.0),
        ("a slow first iteration", Class::WarmUp, |nth, _| if nth == 0 { 9.0 } else { 3.0 }),
        ("two steps down", Class::WarmUp, |nth, count| [8.0, 2.0, 1.0][(nth * 6 / count).min(2)]),
        ("a decay", Class::WarmUp, |nth, count| 1.0 + 9.0 * (-20.0 * nth as f64 / count as f64).exp()),
        ("a step up", Class::Slowdown, |nth, count| if nth < count / 3 { 1.0 } else { 1.5 }),
        ("a step down, and half back", Class::Slowdown, |nth, count| [4.0, 1.0, 2.0][(nth * 5 / count).min(2)]),
        ("a rise", Class::NoSteadyState, |nth, count| 0.5 + 13.5 * nth as f64 / count as f64),
        ("a fall", Class::NoSteadyState, |nth, count| 14.0 - 13.5 * nth as f64 / count as f64),
        ("a late step", Class::NoSteadyState, |nth, count| if nth < count * 4 / 5 { 2.0 } else { 1.0 }),
        ("a slow square wave", Class::NoSteadyState, |nth, count| [1.0, 2.0][nth * 4 / count % 2]),
        ("a square wave", Class::NoSteadyState, |nth, _| [1.0, 2.0][nth / 5 % 2]),
        ("a quick square wave", Class::NoSteadyState, |nth, _| [1.0, 2.0][nth % 2]),
    ];

    /// With normal noise of that share, and after the start one iteration in 50 up to three times as long.
    fn noisy(rng: &mut fastrand::Rng, shape: Shape, count: usize, noise: f64) -> Vec<f64> {
        let time = |nth| {
            let normal = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
            let spike = if nth > 2 && rng.u8(..50) == 0 { 1.0 + 2.0 * rng.f64() } else { 1.0 };
            shape(nth, count) * (normal * noise).exp() * spike
        };
        (0..count).map(time).collect()
    }

    #[test]
    fn nine_in_ten_noisy_series_of_each_class_are_classified_rightly() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut misses = Vec::new();
        for (name, class, shape) in SHAPES {
            for (count, noise) in [(30, 0.0), (30, 0.02), (30, 0.05), (100, 0.02), (100, 0.08), (600, 0.05)] {
                let classes = (0..100).map(|_| Course::of_times(&noisy(&mut rng, shape, count, noise)).unwrap().class);
                let right = classes.filter(|&found| found == class).count();
                misses
                    .extend((right < 90).then(|| format!("{name}, {count} iterations, noise {noise}: {right} of 100")));
            }
        }
        assert!(misses.is_empty(), "{misses:#?}");
    }

    #[test]
    fn the_steady_state_starts_where_the_curve_levels_in_any_unit() {
        for unit in [1e-3, 1.0, 1e4] {
            let times = [9.0, 5.0, 2.0, 1.02, 1.0, 1.01, 1.0, 0.99, 1.0, 1.0].map(|time| time * unit);
            assert_eq!(Course::of_times(&times).unwrap().steady_from, Some(3));
            assert!(Course::of_times(&times[1..]).is_none());
        }
    }

    #[test]
    fn processes_may_disagree() {
        assert_eq!(Agreement::of(&[Class::Slowdown; 2]), Some(Agreement::All(Class::Slowdown)));
        assert_eq!(Agreement::of(&[Class::Flat, Class::WarmUp]), Some(Agreement::GoodInconsistent));
        assert_eq!(Agreement::of(&[Class::Flat, Class::Slowdown]), Some(Agreement::BadInconsistent));
    }
}
