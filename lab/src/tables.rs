//! What each study concludes, as tables for the terminal and the page alike.

mod comparison;
mod difference;
mod growth;
mod steadiness;

use std::collections::BTreeMap;
use std::fmt;

use crate::analysis::Analysis;
use crate::results::{Axis, BASELINE, Clock, ConfigId, Study};
use crate::statistics::{Ratio, Verdict};

#[derive(Default)]
pub struct Cell {
    pub text: String,
    /// A ratio, by which the cell is shaded.
    pub heat: Option<f64>,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell { text: text.into(), heat: None }
    }
}

pub struct Table {
    pub title: String,
    /// The first is the head.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(title: impl Into<String>, head: impl IntoIterator<Item = impl Into<Cell>>) -> Table {
        Table { title: title.into(), rows: vec![head.into_iter().map(Into::into).collect()] }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |cell: &Cell| match cell.heat {
            Some(ratio) => {
                let shade = [0.9, 0.98, 1.02, 1.1].partition_point(|&bound| bound < ratio);
                format!("{} {}", cell.text, ['·', '░', '▒', '▓', '█'][shade])
            }
            None => cell.text.replace(char::is_control, " "),
        };
        let width =
            |column: usize| self.rows.iter().filter_map(|row| Some(text(row.get(column)?).chars().count())).max();
        let widths: Vec<_> = (0..).map_while(width).collect();
        writeln!(f, "{}", self.title)?;
        for row in &self.rows {
            let cells: String =
                row.iter().zip(&widths).map(|(cell, width)| format!("  {:width$}", text(cell))).collect();
            writeln!(f, "{}", cells.trim_end())?;
        }
        Ok(())
    }
}

const ABSENT: &str = "-";
/// An interval that reaches past this multiple of its ratio tells nothing, in many digits.
const WIDEST: f64 = 100.0;

fn millis(ms: Option<f64>) -> Cell {
    ms.map_or(ABSENT.into(), |ms| format!("{ms:.0$} ms", if ms < 10.0 { 3 } else { 1 }).into())
}

fn heat(ratio: Option<Ratio>) -> Cell {
    ratio.map_or(ABSENT.into(), |Ratio { value, .. }| Cell { text: format!("{value:.3}"), heat: Some(value) })
}

fn with_interval(ratio: Option<Ratio>) -> Cell {
    to_places(ratio, 3)
}

fn to_places(ratio: Option<Ratio>, places: usize) -> Cell {
    let Some(Ratio { value, interval, .. }) = ratio else { return ABSENT.into() };
    match interval {
        None => format!("{value:.places$}").into(),
        Some((_, high)) if high > value * WIDEST => format!("{value:.places$} [too few runs]").into(),
        Some((low, high)) => format!("{value:.places$} [{low:.places$}, {high:.places$}]").into(),
    }
}

fn verdict(ratio: Option<Ratio>) -> Cell {
    match ratio.map(|ratio| ratio.verdict) {
        None => "no trials to compare".into(),
        Some(Verdict::Faster) => "faster".into(),
        Some(Verdict::Slower) => "slower".into(),
        Some(Verdict::Inconclusive(Some(runs))) => format!("inconclusive: about {runs} runs would settle it").into(),
        Some(Verdict::Inconclusive(None)) => "inconclusive: any difference is within about 1%".into(),
    }
}

fn name(analysis: &Analysis<'_>, config: ConfigId) -> Cell {
    analysis.plan.configs[config.0].name.as_str().into()
}

/// How the figures were made.
pub fn method(analysis: &Analysis<'_>) -> String {
    let plan = analysis.plan;
    let results = analysis.results;
    let mut text = match plan.clock {
        Clock::Wall if plan.runs == 0 => "Wall clock".into(),
        Clock::Wall => format!("Wall clock, {} runs each, {}% intervals", plan.runs, plan.confidence),
        Clock::Virtual => "Virtual clock".into(),
    };
    text += &format!("; upshift {}", results.engine_version);
    text.extend(results.hosts.iter().map(|host| format!(" on {} ({} cores, {})", host.cpu, host.cpus, host.arch)));
    if plan.configs.len() > 1 {
        text += &format!(".\nA ratio is a figure over that of '{}': a time below 1 is faster", plan.configs[0].name);
    }
    text + "."
}

/// A row for each configuration but the baseline, and a column for each program.
fn by_program(analysis: &Analysis<'_>, title: &str, cell: fn(Option<Ratio>) -> Cell) -> Table {
    let plan = analysis.plan;
    let programs = plan.programs.iter().map(|program| program.name.as_str());
    let mut table = Table::new(title, [""].into_iter().chain(programs).chain(["geometric mean"]));
    for config in plan.config_ids().skip(1) {
        let ratios = plan.program_ids().map(|program| analysis.ratio([program], config, analysis.slowness(program)));
        let cells = ratios.chain([analysis.overall(config)]).map(cell);
        table.rows.push([name(analysis, config)].into_iter().chain(cells).collect());
    }
    table
}

/// A configuration's compile time, and its ratio.
pub struct Trade {
    pub config: ConfigId,
    pub compile_ms: f64,
    pub ratio: Ratio,
    /// No other is better in both.
    pub is_frontier: bool,
}

pub fn trades(analysis: &Analysis<'_>) -> Vec<Trade> {
    let point =
        |config| Some((config, analysis.total(config, |profile| profile.compile_ms)?, analysis.overall(config)?));
    let points: Vec<_> = analysis.plan.config_ids().filter_map(point).collect();
    let trade = |&(config, compile_ms, ratio): &(ConfigId, f64, Ratio)| {
        let beats = |(_, ms, other): &(ConfigId, f64, Ratio)| {
            *ms <= compile_ms && other.value <= ratio.value && (*ms, other.value) != (compile_ms, ratio.value)
        };
        Trade { config, compile_ms, ratio, is_frontier: !points.iter().any(beats) }
    };
    points.iter().map(trade).collect()
}

fn sweep(analysis: &Analysis<'_>, axes: &[Axis]) -> Vec<Table> {
    let mut tables = Vec::new();
    if let [outer @ .., down, across] = axes {
        let grid: Vec<_> = analysis.plan.config_ids().skip(1).collect();
        for plane in grid.chunks(down.values.len() * across.values.len()) {
            let fixed =
                analysis.plan.configs[plane[0].0].name.split(' ').take(outer.len()).map(|word| format!(", {word}"));
            let title = format!("Heat map: {} down, {} across{}", down.flag, across.flag, fixed.collect::<String>());
            let mut table = Table::new(title, [""].into_iter().chain(across.values.iter().map(String::as_str)));
            for (value, row) in down.values.iter().zip(plane.chunks(across.values.len())) {
                let cells = row.iter().map(|&config| heat(analysis.overall(config)));
                table.rows.push([value.into()].into_iter().chain(cells).collect());
            }
            tables.push(table);
        }
    }
    tables.push(by_program(analysis, "Heat map by program", heat));
    let compiling = ["compile time", "Maglev's", "compilations", "Maglev's"];
    let head = [&["configuration", "ratio"][..], &compiling, &["deopts", "exits", "frontier", "verdict"]].concat();
    let mut table = Table::new("Run time against compile time, fastest first", head);
    let mut trades = trades(analysis);
    trades.sort_by(|a, b| a.ratio.value.total_cmp(&b.ratio.value));
    for Trade { config, compile_ms, ratio, is_frontier } in trades {
        let count = |total: Option<f64>| Cell::from(total.unwrap_or_default().to_string());
        table.rows.push(vec![
            name(analysis, config),
            with_interval(Some(ratio)),
            millis(Some(compile_ms)),
            millis(analysis.total(config, |profile| profile.quick().compile_ms)),
            count(analysis.total(config, |profile| profile.compilations as f64)),
            count(analysis.total(config, |profile| profile.quick().compilations as f64)),
            count(analysis.total(config, |profile| profile.deopts as f64)),
            count(analysis.total(config, |profile| profile.exits() as f64)),
            if is_frontier { "yes" } else { "" }.into(),
            if config == BASELINE { Cell::default() } else { verdict(Some(ratio)) },
        ]);
    }
    tables.push(table);
    tables
}

fn ablation(analysis: &Analysis<'_>) -> Vec<Table> {
    let mut table = Table::new("Without each pass", ["pass", "ratio", "verdict", "how often it fired"]);
    for config in analysis.plan.config_ids().skip(1) {
        let mut counts = BTreeMap::<&str, u64>::new();
        let profiles = analysis.plan.program_ids().filter_map(|program| analysis.recorded(program, BASELINE));
        for (what, count) in
            profiles.filter_map(|(_, profile)| profile.passes.get(&name(analysis, config).text)).flatten()
        {
            counts.entry(what).and_modify(|total| *total = total.saturating_add(*count)).or_insert(*count);
        }
        let fired: Vec<_> = counts.iter().map(|(what, count)| format!("{count} {what}")).collect();
        let fired = if fired.is_empty() { "never".into() } else { fired.join(", ") };
        let ratio = analysis.overall(config);
        table.rows.push(vec![name(analysis, config), with_interval(ratio), verdict(ratio), fired.into()]);
    }
    vec![table, by_program(analysis, "Heat map by program", heat)]
}

fn regret(ratio: Option<Ratio>) -> Cell {
    let percent = |ratio: f64| format!("{:.1}%", (ratio - 1.0) * 100.0);
    ratio.map_or(ABSENT.into(), |Ratio { value, interval, .. }| {
        let interval = interval.map(|(low, high)| format!(" [{}, {}]", percent(low), percent(high)));
        Cell { text: percent(value) + &interval.unwrap_or_default(), heat: Some(value) }
    })
}

fn problems(analysis: &Analysis<'_>) -> Table {
    let plan = analysis.plan;
    let mut table = Table::new("Left out of every figure", ["program", "configuration", "trials", "outcome", "detail"]);
    let mut groups = BTreeMap::new();
    for (trial, failure) in analysis.failures() {
        groups.entry((trial.slot.program, trial.slot.config, failure.kind)).or_insert((0, failure.detail)).0 += 1;
    }
    for ((program, config, kind), (count, detail)) in groups {
        let program = plan.programs[program.0].name.as_str().into();
        table.rows.push(vec![program, name(analysis, config), format!("{count}").into(), kind.into(), detail.into()]);
    }
    table
}

pub fn tables(analysis: &Analysis<'_>) -> Vec<Table> {
    let mut tables = match &analysis.plan.study {
        Study::Bench => comparison::tables(analysis),
        Study::Diff { top } => difference::tables(analysis, *top),
        Study::Sweep { axes } => sweep(analysis, axes),
        Study::Ablate => ablation(analysis),
        Study::Oracle { .. } => vec![by_program(analysis, "Regret: the time beyond the best schedule found", regret)],
        Study::Explain { .. } => vec![steadiness::changepoints(analysis)],
        Study::Recording => Vec::new(),
    };
    tables.push(problems(analysis));
    tables.retain(|table| table.rows.len() > 1);
    tables
}

/// What a reader must know to trust the tables, and the explanations.
pub fn notes(analysis: &Analysis<'_>) -> Vec<String> {
    let plan = analysis.plan;
    let mut notes = Vec::new();
    for (program, subject) in plan.program_ids().zip(&plan.programs) {
        if subject.checks_output && analysis.expected[program.0].is_none() && plan.configs.len() > 1 {
            notes.push(format!("The output of {} was not checked: the baseline has no usual one.", subject.name));
        }
        let consequence = match plan.study {
            Study::Sweep { .. } | Study::Ablate | Study::Oracle { .. } => {
                Some("its ratio is the baseline's score over the other's")
            }
            Study::Diff { .. } => Some("its runs do unlike work, and only their scores are compared"),
            _ => None,
        };
        let consequence = consequence.filter(|_| subject.fixed_time);
        notes.extend(consequence.map(|text| format!("{} runs for a set time, so {text}.", subject.name)));
        let explanation = analysis.recorded(program, BASELINE).map(|(_, profile)| &profile.explanation);
        notes.extend(explanation.filter(|text| !text.is_empty()).map(|text| format!("{}, {text}", subject.name)));
    }
    for trial in &analysis.results.trials {
        let name = &plan.programs[trial.slot.program.0].name;
        let warning = |how| format!("NOT REPEATABLE, so one run of {name} does not stand for all: {how}");
        notes.extend(trial.sample.unrepeatable.as_ref().map(warning));
    }
    match analysis.results.missing().len() {
        0 => {}
        missing => notes.push(format!("INCOMPLETE: {missing} of {} trials are missing.", plan.slots().len())),
    }
    notes
}

pub fn text(analysis: &Analysis<'_>) -> String {
    let parts = [method(analysis)].into_iter().chain(tables(analysis).into_iter().map(|table| table.to_string()));
    parts.chain(notes(analysis)).map(|part| part.trim_end().to_owned()).collect::<Vec<_>>().join("\n\n")
}
