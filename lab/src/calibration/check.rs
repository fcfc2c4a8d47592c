//! How well prices tell real times, and which of two configurations is the faster.

use super::measurements::{Cell, Measured, Price};
use crate::statistics::{Ratio, Verdict, median, quantile};
use crate::tables::Table;

/// With which the real clock must tell two configurations apart.
const CONFIDENCE: f64 = 0.99;

struct Judge<'a> {
    prices: &'a [Price],
    /// This machine's time for a virtual millisecond.
    scale: f64,
}

/// Two configurations of one program.
struct Pair<'a> {
    faster: &'a Cell,
    slower: &'a Cell,
}

fn pairs(program: &Measured) -> impl Iterator<Item = Pair<'_>> {
    let all = program.cells.iter().flat_map(|faster| program.cells.iter().map(move |slower| Pair { faster, slower }));
    all.filter(|Pair { faster, slower }| {
        let logarithms: Vec<_> = faster.real_ms.iter().zip(&slower.real_ms).map(|(a, b)| (a / b).ln()).collect();
        // One run shows nothing of the noise.
        logarithms.len() > 1 && Ratio::estimate(&logarithms, CONFIDENCE).verdict == Verdict::Faster
    })
}

impl Judge<'_> {
    fn ratio(&self, cell: &Cell) -> f64 {
        self.scale * cell.virtual_ms(self.prices) / cell.typical_ms()
    }

    fn agrees(&self, pair: &Pair<'_>) -> bool {
        pair.faster.virtual_ms(self.prices) < pair.slower.virtual_ms(self.prices)
    }

    fn table(&self, title: &str, programs: &[&Measured]) -> Table {
        let mut table = Table::new(title, ["program", "virtual over real", "least", "most", "pairs", "ranked alike"]);
        for program in programs {
            let ratios = || program.cells.iter().map(|cell| self.ratio(cell));
            let [middle, least, most] = [0.5, 0.0, 1.0].map(|share| quantile(ratios(), share).unwrap_or_default());
            let row = [
                program.name.clone(),
                format!("{middle:.2}"),
                format!("{least:.2}"),
                format!("{most:.2}"),
                pairs(program).count().to_string(),
                pairs(program).filter(|pair| self.agrees(pair)).count().to_string(),
            ];
            table.rows.push(row.map(Into::into).into());
        }
        table
    }

    fn verdict(&self, programs: &[&Measured]) -> String {
        let factor = |cell: &Cell| self.ratio(cell).ln().abs().exp();
        let cells = || programs.iter().flat_map(|program| program.cells.iter().map(move |cell| (program, cell)));
        let Some((program, worst)) = cells().max_by(|a, b| factor(a.1).total_cmp(&factor(b.1))) else {
            return String::new();
        };
        let mut text = format!(
            "A time is off by a factor of {:.2} in the median, and of {:.2} at worst ({}, {}).\n",
            median(cells().map(|(_, cell)| factor(cell))).unwrap_or_default(),
            factor(worst),
            program.name,
            worst.config,
        );
        let told: Vec<_> =
            programs.iter().flat_map(|program| pairs(program).map(move |pair| (program, pair))).collect();
        let wrong: Vec<_> = told.iter().filter(|(_, pair)| !self.agrees(pair)).collect();
        if told.is_empty() {
            return text + "The real clock tells no two configurations apart; that takes more --runs.\n";
        }
        let alike = told.len() - wrong.len();
        let percent = 100.0 * alike as f64 / told.len() as f64;
        text += &format!(
            "Of the {} pairs that the real clock tells apart, {alike} are ranked alike: {percent:.1}%.\n",
            told.len()
        );
        for (program, Pair { faster, slower }) in wrong {
            text += &format!(
                "  {}: {} over {} is {:.3}, and virtually {:.3}\n",
                program.name,
                faster.config,
                slower.config,
                faster.typical_ms() / slower.typical_ms(),
                faster.virtual_ms(self.prices) / slower.virtual_ms(self.prices),
            );
        }
        text
    }
}

pub fn text(prices: &[Price], others: &[&Measured], held_out: &[&Measured], is_cpu_time: bool) -> String {
    // What is held out has no say in the scale either.
    let cells = if others.is_empty() { held_out } else { others }.iter().flat_map(|program| &program.cells);
    let scale = median(cells.map(|cell| cell.typical_ms() / cell.virtual_ms(prices))).unwrap_or(1.0);
    let judge = Judge { prices, scale };
    let real = if is_cpu_time { "the processor time of the engine's thread" } else { "the wall clock" };
    let mut text =
        format!("By {real}, a virtual millisecond takes {scale:.2} ms here. Virtual times are scaled by that.\n");
    for (title, programs) in [("Programs", others), ("Programs that are held out", held_out)] {
        if !programs.is_empty() {
            text += &format!("\n{}{}", judge.table(title, programs), judge.verdict(programs));
        }
    }
    text.trim_end().into()
}
