//! The page of `report`.

use maud::{Markup, html};

use super::charts;
use super::timeline::timeline;
use crate::analysis::Analysis;
use crate::results::{ProgramId, Span, Study};
use crate::tables::{self, Table};
use crate::{Error, Result};

/// A page with more would be slow to open. The trace has them all.
const MOST_TIMELINES: usize = 60;

/// Blue is faster and orange slower, at full strength for a factor of two.
fn shade(ratio: f64) -> String {
    let strength = ratio.log2().abs().min(1.0).sqrt() * 0.75;
    let colour = if ratio < 1.0 { "31 111 197" } else { "224 123 0" };
    format!("background: rgb({colour} / {strength:.2})")
}

fn table(table: &Table) -> Markup {
    html! {
        h3 { (table.title) }
        .wide { table {
            tr { @for cell in &table.rows[0] { th { (cell.text) } } }
            @for row in &table.rows[1..] { tr { @for cell in row { td style=[cell.heat.map(shade)] { (cell.text) } } } }
        } }
    }
}

/// The baseline, and the fastest of the others.
fn curves(analysis: &Analysis<'_>, program: ProgramId) -> Option<Markup> {
    let plan = analysis.plan;
    let mut series: Vec<_> =
        plan.config_ids().map(|config| (&*plan.configs[config.0].name, analysis.curve(program, config))).collect();
    if series.len() > charts::MOST_SERIES {
        series[1..].sort_by(|a, b| a.1.iter().sum::<f64>().total_cmp(&b.1.iter().sum()));
    }
    series.retain(|(_, curve)| curve.len() > 1);
    series.truncate(charts::MOST_SERIES);
    (!series.is_empty()).then(|| charts::curves(&plan.programs[program.0].name, &series))
}

fn timelines(analysis: &Analysis<'_>) -> Markup {
    let plan = analysis.plan;
    let pairs = plan.config_ids().flat_map(|config| plan.program_ids().map(move |program| (program, config)));
    let recorded: Vec<_> =
        pairs.filter_map(|(program, config)| Some((program, config, analysis.recorded(program, config)?))).collect();
    html! {
        @if !recorded.is_empty() { h3 { "Tiers over time" } }
        @for (index, (program, config, (sample, profile))) in recorded.iter().take(MOST_TIMELINES).enumerate() {
            @let measures: Vec<Span> = profile.measures.iter().map(|measure| measure.span).collect();
            @let spans = profile.measures.first().map_or(("iteration", &*sample.iterations), |first| (&*first.name, &*measures));
            details open[index == 0 || recorded.len() <= 4] {
                summary { (plan.programs[program.0].name) ", " (plan.configs[config.0].name) }
                (timeline(profile, spans))
            }
        }
        @if recorded.len() > MOST_TIMELINES { p .note { (recorded.len() - MOST_TIMELINES) " more are in the trace for Perfetto." } }
    }
}

fn study(analysis: &Analysis<'_>) -> Markup {
    let plan = analysis.plan;
    let curves: Vec<_> = plan.program_ids().filter_map(|program| curves(analysis, program)).collect();
    let title = match plan.study {
        Study::Bench => "Comparison",
        Study::Sweep { .. } => "Sweep",
        Study::Ablate => "Ablation",
        Study::Explain { .. } => "Explanation",
        Study::Diff { .. } => "Difference",
        Study::Oracle { .. } => "Policies against the oracle",
        Study::Recording => "Recording",
    };
    html! {
        h2 { (title) }
        p .note { (tables::method(analysis)) }
        @for each in tables::tables(analysis) { (table(&each)) }
        @if matches!(plan.study, Study::Sweep { .. }) {
            @let trades = tables::trades(analysis);
            @let points: Vec<_> = trades.iter().map(|trade| (&*plan.configs[trade.config.0].name, trade.compile_ms, trade.ratio.value, trade.is_frontier)).collect();
            (charts::scatter(&points))
        }
        @if !curves.is_empty() { h3 { "Warm-up: the median time of each iteration" } }
        @for chart in curves { (chart) }
        (timelines(analysis))
        @for note in tables::notes(analysis) { pre { (note) } }
        details {
            summary { "Configurations" }
            @for config in &plan.configs { pre { (config.name) ": " (shell_words::join(&config.words)) } }
        }
    }
}

pub fn report(analyses: &[Analysis<'_>]) -> String {
    let body = html! { @for analysis in analyses { (study(analysis)) } };
    super::page(
        "upshift lab",
        body,
        include_str!("../../pages/timeline.css"),
        &[include_str!("../../pages/timeline.js")],
    )
}

/// The first program's warm-up curves.
pub fn plot(analyses: &[Analysis<'_>]) -> Result<String> {
    let chart =
        analyses.iter().find_map(|analysis| analysis.plan.program_ids().find_map(|program| curves(analysis, program)));
    chart
        .map(|chart| chart.into_string() + "\n")
        .ok_or_else(|| Error::new("no program has iterations to plot: see --iterations"))
}
