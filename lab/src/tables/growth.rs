//! How the cost of a program grows with its size.

use std::collections::BTreeMap;

use super::{Table, name, to_places};
use crate::analysis::{Analysis, Measure};
use crate::results::{ConfigId, ProgramId};
use crate::statistics::Ratio;

/// Two sizes of one program. What it costs at size 0, if that was run, is taken off both.
#[derive(Clone, Copy)]
struct Step {
    empty: Option<ProgramId>,
    smaller: ProgramId,
    larger: ProgramId,
}

impl Step {
    fn factor(self, analysis: &Analysis<'_>, config: ConfigId, measure: Measure<'_>) -> Option<Ratio> {
        let base = self.empty.and_then(|empty| analysis.median(empty, config, measure)).unwrap_or_default();
        let [smaller, larger] = [self.smaller, self.larger].map(|program| analysis.times(program, config, measure));
        let logarithm = |(run, figure): (&u32, &f64)| Some((larger.get(run)? - base).ln() - (figure - base).ln());
        let logarithms: Vec<_> = smaller.iter().filter_map(logarithm).collect();
        // A size that costs no more than size 0 gives no factor.
        analysis.estimate(&logarithms).filter(|_| logarithms.iter().all(|logarithm| logarithm.is_finite()))
    }
}

pub fn table(analysis: &Analysis<'_>) -> Table {
    let plan = analysis.plan;
    let head =
        ["program", "configuration", "size", "whole process", "fastest iteration", "processor time", "peak memory"];
    let measures = [Measure::Total, Measure::FastestIteration, Measure::ProcessorTime, Measure::PeakMemory];
    let mut table = Table::new("The factor by which each figure grows", head);
    let mut empties = BTreeMap::new();
    let mut latest = BTreeMap::new();
    for (larger, subject) in plan.program_ids().zip(&plan.programs) {
        let Some(size) = &subject.size else { continue };
        if size.count == 0 {
            empties.insert(&size.family, larger);
        } else if let Some((smaller, count)) = latest.insert(&size.family, (larger, size.count)) {
            let step = Step { empty: empties.get(&size.family).copied(), smaller, larger };
            for config in plan.config_ids() {
                let mut row = vec![
                    size.family.as_str().into(),
                    name(analysis, config),
                    format!("{count} to {}", size.count).into(),
                ];
                row.extend(measures.map(|measure| to_places(step.factor(analysis, config, measure), 1)));
                table.rows.push(row);
            }
        }
    }
    table
}
