//! The tables of `diff`: one ledger less another, the largest differences first.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cell, Table, comparison, millis, steadiness};
use crate::analysis::Analysis;
use crate::ledger::Account;
use crate::results::BASELINE;

/// Of a function's activities, those that moved by less than this share of the one that moved most are not named.
const NAMED_SHARE: f64 = 0.1;
/// A smaller difference would show as zero.
const LEAST_MS: f64 = 0.0005;

pub fn tables(analysis: &Analysis<'_>, top: usize) -> Vec<Table> {
    let plan = analysis.plan;
    let mut tables = Vec::new();
    tables.extend((plan.runs > 0).then(|| comparison::totals(analysis)));
    tables.extend(plan.programs.iter().any(|subject| subject.fixed_time).then(|| comparison::scores(analysis)));
    for (program, subject) in plan.program_ids().zip(&plan.programs).filter(|(_, subject)| !subject.fixed_time) {
        let ledger = |config| analysis.recorded(program, config)?.1.ledger.as_ref();
        for config in plan.config_ids().skip(1) {
            let (Some(first), Some(second)) = (ledger(BASELINE), ledger(config)) else { continue };
            let names = [BASELINE, config].map(|config| plan.configs[config.0].name.as_str());
            let pair = Pair { program: &subject.name, names, totals: [first.ms, second.ms] };
            tables.extend([
                pair.summed(pair.table("tier or activity", [&first.activities, &second.activities], usize::MAX)),
                pair.summed(pair.table("file", [&first.files, &second.files], top)),
                pair.summed(pair.table("function", [&first.functions, &second.functions], top)),
                pair.table("slow path", [&first.slow_paths, &second.slow_paths], top).0,
                pair.table("collector's pause", [&first.collections, &second.collections], usize::MAX).0,
            ]);
        }
    }
    tables.extend([steadiness::by_program(analysis), steadiness::changepoints(analysis)]);
    tables
}

/// Two runs of one program.
struct Pair<'a> {
    program: &'a str,
    names: [&'a str; 2],
    totals: [f64; 2],
}

impl Pair<'_> {
    /// With the time of its rows, in each run.
    fn table(&self, what: &str, accounts: [&BTreeMap<String, Account>; 2], top: usize) -> (Table, [f64; 2]) {
        let [first, second] = self.names;
        let head = [what, first, second, "difference", "share", ""];
        let mut table = Table::new(format!("{}, {second} against {first}: by {what}", self.program), head);
        let none = Account::default();
        let labels: BTreeSet<_> = accounts.iter().flat_map(|accounts| accounts.keys()).collect();
        let mut rows: Vec<_> = labels
            .into_iter()
            .map(|label| (label, accounts.map(|accounts| accounts.get(label).unwrap_or(&none))))
            .collect();
        let distance = |[first, second]: [&Account; 2]| (second.ms - first.ms).abs();
        rows.retain(|&(_, both)| distance(both) >= LEAST_MS);
        rows.sort_by(|a, b| distance(b.1).total_cmp(&distance(a.1)));
        rows.truncate(top);
        for &(label, both) in &rows {
            let mut remarks = self.remarks(both).into_iter();
            let mut row = self.row(label, both.map(|account| account.ms));
            let indent = row.len();
            row.extend(remarks.next().map(Cell::from));
            table.rows.push(row);
            table
                .rows
                .extend(remarks.map(|remark| (0..indent).map(|_| Cell::default()).chain([remark.into()]).collect()));
        }
        (table, [0, 1].map(|side| rows.iter().map(|(_, both)| both[side].ms).sum()))
    }

    /// Adds the rows that make a table's sum the whole difference.
    fn summed(&self, (mut table, shown): (Table, [f64; 2])) -> Table {
        table.rows.push(self.row("all the rest", [0, 1].map(|side| (self.totals[side] - shown[side]).max(0.0))));
        table.rows.push(self.row("the whole run", self.totals));
        table
    }

    fn row(&self, label: &str, [first, second]: [f64; 2]) -> Vec<Cell> {
        let whole = self.totals[1] - self.totals[0];
        let share =
            (whole.abs() >= LEAST_MS).then(|| format!("{:.0}%", ((second - first) / whole * 100.0).round() + 0.0));
        let difference =
            format!("{}{}", if second < first { '-' } else { '+' }, millis(Some((second - first).abs())).text);
        vec![
            label.into(),
            millis(Some(first)),
            millis(Some(second)),
            difference.into(),
            share.unwrap_or_default().into(),
        ]
    }

    /// Which of its activities moved, and what became of it in each run.
    fn remarks(&self, both: [&Account; 2]) -> Vec<String> {
        let activities: BTreeSet<_> = both.iter().flat_map(|account| account.parts.keys()).collect();
        let part = |side: usize, activity| both[side].parts.get(activity).copied().unwrap_or_default();
        let mut moves: Vec<_> =
            activities.into_iter().map(|activity| (activity, part(1, activity) - part(0, activity))).collect();
        moves.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let large = moves.iter().filter(|(_, ms)| ms.abs() >= NAMED_SHARE * moves[0].1.abs());
        let moved: Vec<_> = large.map(|(activity, ms)| format!("{activity} {ms:+.2}")).collect();
        let stories = self.names.iter().zip(both).filter(|(_, account)| !account.story.is_empty());
        let stories = stories.map(|(name, account)| format!("{name}: {}", account.story));
        [moved.join(", ")].into_iter().filter(|moved| !moved.is_empty()).chain(stories).collect()
    }
}
