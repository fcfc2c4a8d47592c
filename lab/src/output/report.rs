//! The page of `report`.

use maud::{Markup, html};

use super::charts;
use super::curves::{Curves, Detail};
use super::timeline::timeline;
use crate::analysis::Analysis;
use crate::results::{Span, Study};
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

fn warm_up(analysis: &Analysis<'_>) -> Markup {
    let all: Vec<_> = analysis.plan.program_ids().filter_map(|program| Curves::of(analysis, program)).collect();
    let detail = Detail::for_page(&all);
    html! {
        @if !all.is_empty() { h3 { "The time of each iteration" } }
        @for curves in &all { div {
            (curves.overview(detail))
            details { summary { "Each process of " (curves.title) } (curves.panels(detail)) }
        } }
    }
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
        (warm_up(analysis))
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
    let curves = analyses
        .iter()
        .find_map(|analysis| analysis.plan.program_ids().find_map(|program| Curves::of(analysis, program)));
    let curves = curves.ok_or_else(|| Error::new("no program has iterations to plot: see --iterations"))?;
    Ok(curves.overview(Detail::for_page(std::slice::from_ref(&curves))).into_string() + "\n")
}
