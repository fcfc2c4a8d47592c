//! From paired samples to a ratio, its interval and a verdict.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// From ten pairs on, this share is left out at each end: a busy machine makes outliers.
const TRIMMED: f64 = 0.2;
/// Nobody is asked to settle a smaller difference, and the virtual clock does not call one.
pub const SMALLEST_DIFFERENCE: f64 = 0.01;

/// The value below which that share of them lie, by linear interpolation.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let place = values.len().checked_sub(1)? as f64 * share;
    Some(values[place.floor() as usize] * (1.0 - place.fract()) + values[place.ceil() as usize] * place.fract())
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Faster,
    Slower,
    /// With the runs that would settle it, if any would.
    Inconclusive(Option<u32>),
}

/// One time over another. Below 1 is faster.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    pub verdict: Verdict,
}

fn direction(logarithm: f64) -> Verdict {
    if logarithm < 0.0 { Verdict::Faster } else { Verdict::Slower }
}

impl Ratio {
    /// Of times that are the same in every run.
    pub fn exact(logarithms: &[f64]) -> Ratio {
        let centre = mean(logarithms);
        let verdict = if centre.abs() < SMALLEST_DIFFERENCE { Verdict::Inconclusive(None) } else { direction(centre) };
        Ratio { value: centre.exp(), interval: None, verdict }
    }

    /// The trimmed mean of the pairs' logarithms, with the interval of Tukey and McLaughlin.
    pub fn estimate(logarithms: &[f64], confidence: f64) -> Ratio {
        let count = logarithms.len();
        if count < 2 {
            return Ratio { verdict: Verdict::Inconclusive(Some(10)), ..Ratio::exact(logarithms) };
        }
        let mut sorted = logarithms.to_vec();
        sorted.sort_by(f64::total_cmp);
        let cut = if count < 10 { 0 } else { (count as f64 * TRIMMED) as usize };
        let kept = &sorted[cut..count - cut];
        let winsorized: Vec<_> = sorted.iter().map(|value| value.clamp(kept[0], kept[kept.len() - 1])).collect();
        let centre = mean(kept);
        let middle = mean(&winsorized);
        let squares: f64 = winsorized.iter().map(|value| (value - middle).powi(2)).sum();
        let error = (squares / (kept.len() * (kept.len() - 1)) as f64).sqrt();
        let quantile = |pairs: f64| {
            StudentsT::new(0.0, 1.0, pairs - 1.0).expect("there are two or more").inverse_cdf((1.0 + confidence) / 2.0)
        };
        let margin = error * quantile(kept.len() as f64);
        let verdict = if centre.abs() > margin {
            direction(centre)
        } else {
            // The error shrinks with the root of the runs. Aim below the difference, which is itself an estimate.
            let goal = centre.abs().max(SMALLEST_DIFFERENCE) * 0.75;
            let mut runs = std::iter::successors(Some(count as u32 + 1), |runs| runs.checked_add(runs.div_ceil(8)));
            let settles = |&runs: &u32| {
                error * (count as f64 / f64::from(runs)).sqrt() * quantile(f64::from(runs).min(1e3)) < goal
            };
            Verdict::Inconclusive(runs.find(settles).filter(|_| margin > SMALLEST_DIFFERENCE))
        };
        Ratio { value: centre.exp(), interval: Some(((centre - margin).exp(), (centre + margin).exp())), verdict }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The logarithms of 30 pairs whose times each vary by a quarter, and now and then double.
    fn noisy(rng: &mut fastrand::Rng, factor: f64) -> Vec<f64> {
        let mut time = || (1.0 + rng.f64() / 4.0) * if rng.u8(..20) == 0 { 2.0 } else { 1.0 };
        (0..30).map(|_| (time() * factor / time()).ln()).collect()
    }

    #[test]
    fn noise_is_seldom_a_difference_and_a_fifth_nearly_always_is() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut count = |factor, is_counted: fn(Verdict) -> bool| {
            (0..300).filter(|_| is_counted(Ratio::estimate(&noisy(&mut rng, factor), 0.99).verdict)).count()
        };
        assert!(count(1.0, |verdict| !matches!(verdict, Verdict::Inconclusive(_))) <= 9);
        assert!(count(1.2, |verdict| verdict == Verdict::Slower) >= 290);
    }

    #[test]
    fn a_small_sample_has_students_interval() {
        let Ratio { value, interval, verdict } = Ratio::estimate(&[0.1, 0.2, 0.3], 0.95);
        let margin = 4.3027 * 0.1 / 3_f64.sqrt();
        assert!((value.ln() - 0.2).abs() < 1e-9 && (interval.unwrap().1.ln() - 0.2 - margin).abs() < 1e-3);
        assert_eq!(verdict, Verdict::Inconclusive(Some(5)));
    }
}
