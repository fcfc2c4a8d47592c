//! The tables of `bench`: each figure of each configuration, over the baseline's.

use std::collections::{BTreeMap, BTreeSet};

use super::{ABSENT, Cell, Table, growth, millis, name, steadiness, verdict, with_interval};
use crate::analysis::{Analysis, Measure};
use crate::profile::TierTotals;
use crate::results::{BASELINE, ConfigId, ProgramId};
use crate::statistics::{Ratio, Verdict};

type Figure<'a> = (ProgramId, Measure<'a>);

pub fn tables(analysis: &Analysis<'_>) -> Vec<Table> {
    let resources = [
        ("all iterations", Measure::ALL_ITERATIONS),
        ("processor time", Measure::ProcessorTime),
        ("peak memory", Measure::PeakMemory),
    ];
    let pauses = [
        ("median", Measure::Pause(|pauses| pauses.median_ms)),
        ("99th percentile", Measure::Pause(|pauses| pauses.p99_ms)),
        ("longest", Measure::Pause(|pauses| pauses.longest_ms)),
    ];
    vec![
        totals(analysis),
        verdicts(analysis),
        scores(analysis),
        side_by_side(analysis, "Iterations, processor time and memory", &resources),
        side_by_side(analysis, "The collector's pauses", &pauses),
        growth::table(analysis),
        steadiness::by_program(analysis),
        steadiness::census(analysis),
        tiers(analysis),
    ]
}

/// The programs whose time tells their speed.
fn timed(analysis: &Analysis<'_>) -> Vec<ProgramId> {
    analysis.plan.program_ids().filter(|program| !analysis.plan.programs[program.0].fixed_time).collect()
}

pub(super) fn start_row(analysis: &Analysis<'_>, program: ProgramId, config: ConfigId) -> Vec<Cell> {
    vec![analysis.plan.programs[program.0].name.as_str().into(), name(analysis, config)]
}

/// The median, and its ratio.
pub(super) fn figure_cells(analysis: &Analysis<'_>, (program, measure): Figure<'_>, config: ConfigId) -> [Cell; 2] {
    let median = match (measure, analysis.median(program, config, measure)) {
        (Measure::PeakMemory, Some(megabytes)) => format!("{megabytes:.1} MB").into(),
        (Measure::Score(_), Some(score)) => format!("{score:.0$}", if score < 100.0 { 2 } else { 0 }).into(),
        (_, ms) => millis(ms),
    };
    if config == BASELINE {
        return [median, Cell::default()];
    }
    let mut ratio = with_interval(analysis.ratio([program], config, measure));
    let [kept, all] = [measure, Measure::Total].map(|measure| analysis.pairs(program, config, measure));
    if (1..all).contains(&kept) {
        ratio.text += &format!(" ({kept} of {all} pairs)");
    }
    [median, ratio]
}

/// The geometric mean over the figures that can be compared, and a remark if those are not all.
fn mean(analysis: &Analysis<'_>, figures: &[Figure<'_>], config: ConfigId) -> (Option<Ratio>, Cell) {
    let known: Vec<_> =
        figures.iter().copied().filter(|&figure| analysis.mean_ratio([figure], config).is_some()).collect();
    let remark = (known.len() < figures.len()).then(|| format!("{} of {}", known.len(), figures.len()));
    (analysis.mean_ratio(known, config), remark.unwrap_or_default().into())
}

pub(super) fn totals(analysis: &Analysis<'_>) -> Table {
    let plan = analysis.plan;
    let title = match plan.programs.iter().filter(|program| program.is_operation).count() {
        0 => "Whole process",
        count if count == plan.programs.len() => "A million calls",
        _ => "Whole process, or a million calls of an operation",
    };
    let mut table = Table::new(title, ["program", "configuration", "median", "ratio", "verdict"]);
    let figures: Vec<_> = timed(analysis).into_iter().map(|program| (program, Measure::Total)).collect();
    for &figure in &figures {
        for config in plan.config_ids() {
            let mut row = start_row(analysis, figure.0, config);
            row.extend(figure_cells(analysis, figure, config));
            row.extend((config != BASELINE).then(|| verdict(analysis.mean_ratio([figure], config))));
            table.rows.push(row);
        }
    }
    for config in plan.config_ids().skip(1).filter(|_| figures.len() > 1) {
        let (ratio, remark) = mean(analysis, &figures, config);
        table.rows.push(vec![
            "geometric mean".into(),
            name(analysis, config),
            remark,
            with_interval(ratio),
            verdict(ratio),
        ]);
    }
    table
}

fn verdicts(analysis: &Analysis<'_>) -> Table {
    let mut table = Table::new("Programs by verdict", ["configuration", "faster", "slower", "inconclusive"]);
    let programs = timed(analysis);
    for config in analysis.plan.config_ids().skip(1).filter(|_| programs.len() > 1) {
        let mut counts = [0; 3];
        for ratio in programs.iter().filter_map(|&program| analysis.ratio([program], config, Measure::Total)) {
            counts[match ratio.verdict {
                Verdict::Faster => 0,
                Verdict::Slower => 1,
                Verdict::Inconclusive(_) => 2,
            }] += 1;
        }
        table
            .rows
            .push([name(analysis, config)].into_iter().chain(counts.map(|count| count.to_string().into())).collect());
    }
    table
}

/// A name that several programs share has a mean of its own, as in JetStream. The others have one, as in Octane.
pub(super) fn scores(analysis: &Analysis<'_>) -> Table {
    let plan = analysis.plan;
    let mut table = Table::new("Scores: above 1 is better", ["program", "configuration", "score", "median", "ratio"]);
    let mut by_name = BTreeMap::<&str, Vec<Figure<'_>>>::new();
    for program in plan.program_ids() {
        let samples = plan.config_ids().flat_map(|config| analysis.samples(program, config));
        for score in samples.flat_map(|sample| sample.scores.keys()).collect::<BTreeSet<_>>() {
            let figure = (program, Measure::Score(score));
            by_name.entry(score).or_default().push(figure);
            for config in plan.config_ids() {
                let mut row = start_row(analysis, program, config);
                row.push(score.into());
                row.extend(figure_cells(analysis, figure, config));
                table.rows.push(row);
            }
        }
    }
    let (mut groups, single): (Vec<_>, Vec<_>) = by_name.into_iter().partition(|(_, figures)| figures.len() > 1);
    groups.push(("", single.into_iter().flat_map(|(_, figures)| figures).collect()));
    for (score, figures) in groups.into_iter().filter(|(_, figures)| figures.len() > 1) {
        for config in plan.config_ids().skip(1) {
            let (ratio, remark) = mean(analysis, &figures, config);
            table.rows.push(vec![
                "geometric mean".into(),
                name(analysis, config),
                score.into(),
                remark,
                with_interval(ratio),
            ]);
        }
    }
    table
}

/// A pair of columns for each of these measures that any program has.
fn side_by_side(analysis: &Analysis<'_>, title: &str, measures: &[(&str, Measure<'_>)]) -> Table {
    let plan = analysis.plan;
    let has = |program: ProgramId, measure| {
        let is_telling = !(matches!(measure, Measure::ProcessorTime) && plan.programs[program.0].fixed_time);
        is_telling && plan.config_ids().any(|config| analysis.median(program, config, measure).is_some())
    };
    let having = |measure| plan.program_ids().filter(move |&program| has(program, measure));
    let measures: Vec<_> = measures.iter().copied().filter(|&(_, measure)| having(measure).next().is_some()).collect();
    let head = measures.iter().flat_map(|&(heading, _)| [heading, "ratio"]);
    let mut table = Table::new(title, ["program", "configuration"].into_iter().chain(head));
    let programs: Vec<_> =
        plan.program_ids().filter(|&program| measures.iter().any(|&(_, measure)| has(program, measure))).collect();
    for &program in &programs {
        for config in plan.config_ids() {
            let mut row = start_row(analysis, program, config);
            row.extend(measures.iter().flat_map(|&(_, measure)| match has(program, measure) {
                true => figure_cells(analysis, (program, measure), config),
                false => [ABSENT.into(), Cell::default()],
            }));
            table.rows.push(row);
        }
    }
    for config in plan.config_ids().skip(1).filter(|_| programs.len() > 1) {
        let mut row = vec!["geometric mean".into(), name(analysis, config)];
        for &(_, measure) in &measures {
            let figures: Vec<_> = having(measure).map(|program| (program, measure)).collect();
            let (ratio, remark) = mean(analysis, &figures, config);
            row.extend([remark, with_interval(ratio)]);
        }
        table.rows.push(row);
    }
    table
}

/// What each native tier did in the trials that were recorded.
fn tiers(analysis: &Analysis<'_>) -> Table {
    let plan = analysis.plan;
    let compiling = ["compile time", "for a byte", "code", "compilations"];
    let head = [&["program", "configuration", "tier", "in its code"][..], &compiling, &["deopts", "exits"]].concat();
    let mut table = Table::new("Native tiers", head);
    let mut by_tier = BTreeMap::<_, Vec<TierTotals>>::new();
    for program in plan.program_ids() {
        for config in plan.config_ids() {
            let tiers = analysis.recorded(program, config).into_iter().flat_map(|(_, profile)| &profile.tiers);
            for (tier, totals) in tiers.filter(|(_, totals)| totals.compilations > 0) {
                by_tier.entry((config, tier)).or_default().push(*totals);
                table.rows.push(
                    start_row(analysis, program, config).into_iter().chain(tier_cells(tier, &[*totals])).collect(),
                );
            }
        }
    }
    for ((config, tier), all) in by_tier.into_iter().filter(|_| plan.programs.len() > 1) {
        table.rows.push(["all".into(), name(analysis, config)].into_iter().chain(tier_cells(tier, &all)).collect());
    }
    table
}

fn tier_cells(tier: &str, all: &[TierTotals]) -> [Cell; 8] {
    let sum = |figure: fn(&TierTotals) -> f64| all.iter().map(figure).sum::<f64>();
    let compile_ms = sum(|totals| totals.compile_ms);
    let bytecode = sum(|totals| totals.bytecode_bytes as f64);
    // Older results have no sizes.
    let sized = |text: String| if bytecode > 0.0 { text.into() } else { ABSENT.into() };
    [
        tier.into(),
        millis(Some(sum(|totals| totals.native_ms))),
        millis(Some(compile_ms)),
        sized(format!("{:.2} µs", compile_ms * 1000.0 / bytecode)),
        sized(format!("{:.0} KB", sum(|totals| totals.code_bytes as f64) / 1024.0)),
        sum(|totals| totals.compilations as f64).to_string().into(),
        sum(|totals| totals.deopts as f64).to_string().into(),
        sum(|totals| totals.exits as f64).to_string().into(),
    ]
}
