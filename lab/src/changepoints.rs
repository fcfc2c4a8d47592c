//! Cutting a series of times where its level or its spread changes.
//!
//! The method is that of Barrett and others (OOPSLA 2017): set outliers aside, and let PELT find the partition with the best
//! penalized likelihood, where each segment is normal with a mean and a variance of its own. They had 2,000 iterations
//! of about a second on a silenced machine. A series here may have ten, of any length, so three things differ:
//!
//! - Times are taken as logarithms, so that no constant has a unit.
//! - No segment's variance counts as less than the series' noise. So a segment may be a single iteration, as the first often
//!   is, and a series on the virtual clock, which has no noise, is not cut at every ripple.
//! - The penalty is Schwarz's, 3 ln n for a place, a mean and a variance. Their 15 ln n finds next to nothing in a short series.

use std::ops::Range;

use crate::statistics::median;

const LEAST_NOISE: f64 = 0.01;
/// The median distance between two normal samples, in standard deviations.
const MEDIAN_STEP: f64 = 0.9539;
/// An outlier lies this many times the noise from the median of its neighbourhood.
const OUTLYING: f64 = 3.0;
/// With so many on each side, up to two iterations in a row can be outliers.
const NEIGHBOURS: usize = 2;
const SIDE: usize = 2 * NEIGHBOURS + 1;
/// The search is quadratic at worst. Past this many iterations, it tries only as many again, evenly spaced.
const MOST_CUTS: usize = 500;
/// A clock may be too coarse to see an iteration.
const LEAST_MS: f64 = 1e-6;

/// Iterations that are alike, counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub iterations: Range<usize>,
    /// Their geometric mean, without outliers.
    pub ms: f64,
}

/// The logarithms of one process's times.
pub struct Series {
    /// Each outlier has given way to the level around it.
    pub values: Vec<f64>,
    /// A standard deviation that neither steps nor outliers inflate.
    pub noise: f64,
}

impl Series {
    pub fn new(times: &[f64]) -> Series {
        let raw: Vec<_> = times.iter().map(|ms| ms.max(LEAST_MS).ln()).collect();
        // The first third is left out, since warm-up is no noise.
        let steps = raw[raw.len() / 3..].windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let noise = (median(steps).unwrap_or_default() / MEDIAN_STEP).max(LEAST_NOISE);
        let cleaned = |(index, &value): (usize, &f64)| {
            // At the start the neighbourhood shrinks, so that a slow first iteration stays. At the end it shifts.
            let width = 2 * index.min(NEIGHBOURS) + 1;
            let end = (index + width / 2 + 1).min(raw.len());
            let usual = median(raw[end.saturating_sub(width)..end].iter().copied()).unwrap_or(value);
            let distance = |level: f64| (value - level).abs();
            if distance(usual) <= OUTLYING * noise {
                return value;
            }
            // Near a step up, one spike lifts that median. The level on one side then tells where the value belongs.
            let sides = [index.checked_sub(SIDE).map(|start| &raw[start..index]), raw.get(index + 1..=index + SIDE)];
            let levels = sides.into_iter().flatten().filter_map(|side| median(side.iter().copied()));
            let nearest = levels.fold(usual, |best, level| if distance(level) < distance(best) { level } else { best });
            if distance(nearest) <= OUTLYING * noise { value } else { nearest.min(usual) }
        };
        Series { values: raw.iter().enumerate().map(cleaned).collect(), noise }
    }

    /// In order. They cover the series.
    pub fn segments(&self) -> Vec<Segment> {
        let count = self.values.len();
        let sums = Sums::new(&self.values);
        let penalty = 3.0 * (count as f64).ln();
        let stride = count.div_ceil(MOST_CUTS);
        // By the end of a prefix: the cost of its best partition, and where that partition's last segment starts.
        let mut best = vec![(0.0, 0); count + 1];
        let mut starts = vec![0];
        for end in (1..=count).filter(|&end| end <= MOST_CUTS || end % stride == 0 || end == count) {
            let with_cost = |&start: &usize| (best[start].0 + sums.cost(start..end, self.noise), start);
            let options: Vec<_> = starts.iter().map(with_cost).collect();
            let (cost, start) = *options.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("the best start is kept");
            best[end] = (cost + penalty, start);
            // PELT's pruning: a start that is a whole penalty behind can never catch up.
            starts = options.iter().filter(|option| option.0 <= cost + penalty).map(|option| option.1).collect();
            starts.push(end);
        }
        let mut segments = Vec::new();
        let mut end = count;
        while end > 0 {
            let start = best[end].1;
            segments.push(Segment { iterations: start..end, ms: sums.moments(start..end).0.exp() });
            end = start;
        }
        segments.reverse();
        segments
    }
}

/// For each prefix, the sum of its values and that of their squares.
struct Sums(Vec<(f64, f64)>);

impl Sums {
    fn new(values: &[f64]) -> Sums {
        let mut sums = vec![(0.0, 0.0)];
        for (index, value) in values.iter().enumerate() {
            sums.push((sums[index].0 + value, sums[index].1 + value * value));
        }
        Sums(sums)
    }

    /// The mean and the variance.
    fn moments(&self, range: Range<usize>) -> (f64, f64) {
        let length = range.len() as f64;
        let mean = (self.0[range.end].0 - self.0[range.start].0) / length;
        (mean, (self.0[range.end].1 - self.0[range.start].1) / length - mean * mean)
    }

    /// Twice the negative logarithm of the likelihood, but for a constant.
    fn cost(&self, range: Range<usize>, noise: f64) -> f64 {
        let (_, variance) = self.moments(range.clone());
        let assumed = variance.max(noise * noise);
        range.len() as f64 * (assumed.ln() + variance / assumed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts(times: &[f64]) -> Vec<usize> {
        Series::new(times).segments().iter().map(|segment| segment.iterations.start).collect()
    }

    #[test]
    fn steps_are_cut_and_spikes_are_not() {
        let mut times = [vec![9.0], vec![4.0; 10], vec![1.0; 20]].concat();
        times[20] = 7.0;
        times[30] = 5.0;
        assert_eq!(starts(&times), [0, 1, 11]);
    }

    #[test]
    fn a_spike_does_not_move_a_step_near_it() {
        let mut times = [[1.0; 20], [3.0; 20]].concat();
        times[17] = 7.0;
        assert_eq!(starts(&times), [0, 20]);
        times[18..=20].copy_from_slice(&[0.9, 0.9, 8.0]);
        assert_eq!(starts(&times), [0, 20]);
    }

    #[test]
    fn any_length_can_be_cut() {
        assert!(starts(&[]).is_empty());
        assert_eq!(starts(&[0.0]), [0]);
        assert_eq!(starts(&[vec![2.0; 7], vec![1.0; 199_993]].concat()), [0, 7]);
    }
}
