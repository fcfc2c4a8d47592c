//! The prices that bring virtual times nearest to real ones.
//!
//! There are about as many prices as anybody has programs, so whole times alone would be fitted perfectly, and tell nothing of
//! the next program. Two things hold the fit to the mechanisms. Each activity's time must be what the sampler saw, and a
//! price moves from where it was only as far as the evidence pays for.
//!
//! All three are least squares of logarithms, which keeps prices positive and weighs short programs like long ones. Each
//! sweep takes a Gauss-Newton step in one price after another.

use super::measurements::{Cell, Price};

const SWEEPS: usize = 300;
/// The expected error of each kind of logarithm, whose square divides its weight.
const TOTAL_ERROR: f64 = 0.07;
const ACTIVITY_ERROR: f64 = 0.25;
const PRICE_ERROR: f64 = 0.3;
/// This share of the whole time is added to both sides for an activity, so that a small one's few samples weigh little.
const ACTIVITY_FLOOR: f64 = 0.05;
const LONGEST_STEP: f64 = 0.5;

/// The activities that are compared together. The clocks draw the line between helpers and builtins in different places.
const GROUPS: [&[&str]; 6] =
    [&["interpreter"], &["native"], &["helpers", "builtins"], &["parser"], &["compilers"], &["collector"]];

/// `virtual_ms` should come to `real_ms`.
struct Equation {
    /// What each price adds to `virtual_ms`, as it stands.
    terms: Vec<f64>,
    virtual_ms: f64,
    real_ms: f64,
    weight: f64,
}

impl Equation {
    fn new(terms: Vec<f64>, constant_ms: f64, real_ms: f64, error: f64) -> Equation {
        Equation { virtual_ms: constant_ms + terms.iter().sum::<f64>(), terms, real_ms, weight: error.powi(-2) }
    }
}

fn equations(prices: &[Price], cell: &Cell) -> Vec<Equation> {
    let terms = |wanted: &dyn Fn(&Price) -> bool| {
        prices.iter().map(|price| if wanted(price) { cell.priced_ms(price) } else { 0.0 }).collect()
    };
    let real_ms = cell.typical_ms();
    let mut all = vec![Equation::new(terms(&|_| true), cell.idle_ms, real_ms, TOTAL_ERROR)];
    let sampled = |group: &[&str]| group.iter().filter_map(|&name| cell.activity_ms.get(name)).sum::<f64>();
    let sampled_ms: f64 = GROUPS.into_iter().map(sampled).sum();
    if sampled_ms > 0.0 {
        // Recording slows a run down, so only its shares count.
        let busy_ms = (real_ms - cell.idle_ms).max(0.0);
        let floor = ACTIVITY_FLOOR * real_ms;
        all.extend(GROUPS.map(|group| {
            let terms = terms(&|price| group.contains(&price.activity.as_str()));
            Equation::new(terms, floor, floor + busy_ms * sampled(group) / sampled_ms, ACTIVITY_ERROR)
        }));
    }
    all
}

/// To two digits, and within a flag's range.
fn rounded(picoseconds: f64) -> f64 {
    let unit = 10_f64.powf(picoseconds.max(10.0).log10().floor() - 1.0);
    ((picoseconds / unit).round() * unit).round().min(u32::MAX.into())
}

pub fn prices<'a>(start: &[Price], cells: impl Iterator<Item = &'a Cell> + Clone) -> Vec<Price> {
    // A price for which there is no evidence still follows the machine's speed.
    let ratios = cells.clone().map(|cell| cell.typical_ms() / cell.virtual_ms(start));
    let scale = crate::statistics::median(ratios).unwrap_or(1.0);
    let scaled = |price: &Price| Price { picoseconds: price.picoseconds * scale, ..price.clone() };
    let mut prices: Vec<_> = start.iter().map(scaled).collect();
    let mut equations: Vec<_> = cells.flat_map(|cell| equations(&prices, cell)).collect();
    let mut moved = vec![0.0; prices.len()];
    for index in (0..SWEEPS).flat_map(|_| 0..start.len()) {
        let mut curvature = PRICE_ERROR.powi(-2);
        let mut slope = curvature * moved[index];
        for equation in &equations {
            let share = equation.terms[index] / equation.virtual_ms;
            slope += equation.weight * share * (equation.virtual_ms / equation.real_ms).ln();
            curvature += equation.weight * share * share;
        }
        let step: f64 = (-slope / curvature).clamp(-LONGEST_STEP, LONGEST_STEP);
        moved[index] += step;
        for equation in &mut equations {
            let growth = equation.terms[index] * step.exp_m1();
            equation.terms[index] += growth;
            equation.virtual_ms += growth;
        }
    }
    for (price, moved) in prices.iter_mut().zip(moved) {
        price.picoseconds = rounded(price.picoseconds * moved.exp());
    }
    prices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn true_prices_are_found_from_times_alone() {
        let names = ["a", "b", "unused"];
        let start = names.map(|name| Price { name: name.into(), activity: "native".into(), picoseconds: 1000.0 });
        let cell = |turn: u64| {
            let [a, b] = [turn % 7 * 1_000_000, (1 + turn % 5) * 1_000_000];
            let real_ms = vec![(a * 500 + b * 3000) as f64 / 1e9];
            Cell { work: [("a".into(), a), ("b".into(), b)].into(), real_ms, ..Cell::default() }
        };
        let cells: Vec<_> = (0..70).map(cell).collect();
        let fitted: Vec<_> = prices(&start, cells.iter()).iter().map(|price| price.picoseconds).collect();
        assert!((fitted[0] - 500.0).abs() <= 20.0 && (fitted[1] - 3000.0).abs() <= 100.0, "{fitted:?}");
        assert!(fitted[2] > 1000.0, "it follows the others: {fitted:?}");
    }
}
