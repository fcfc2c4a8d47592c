//! The page of `inspect`: each compilation of a function, from its source to its machine code.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use maud::{Markup, PreEscaped, html};
use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline};

use crate::stream::{Line, Site, display_name, display_place, display_tier};

/// After this long, a comparison of two graphs settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// The stages that follow the graph, last first, and what the page calls them. Only TurboFan has all three.
const BACK_END: [(&str, &str); 3] =
    [("machine-code", "machine code"), ("cranelift", "Cranelift's IR"), ("lowering", "machine operations")];

/// What links the lines of all panes.
fn anchor(site: &Option<Site>) -> Option<String> {
    site.as_ref().map(|site| display_place(&site.file, site.line))
}

fn line(line: &Line, change: ChangeTag) -> Markup {
    html! { .line .added[change == ChangeTag::Insert] .removed[change == ChangeTag::Delete] data-at=[anchor(&line.site)] { (line.text) } }
}

fn source(listing: &Line) -> Markup {
    html! { .pane { header { "Source" } .lines {
        @for source in &listing.sources {
            .line .note { (display_name(&source.function)) " (" (display_place(&source.file, source.line)) ")" }
            @for (number, text) in (source.line..).zip(source.text.lines()) {
                .line data-at=(display_place(&source.file, number)) { span .note { (format!("{number:4}  ")) } (text) }
            }
        }
    } } }
}

/// `earlier` are the events up to the compilation.
fn bytecode(listing: &Line, earlier: &[Line]) -> Markup {
    let own = || earlier.iter().filter(|event| event.function_id == listing.function_id);
    let stage = own().flat_map(|event| &event.stages).find(|stage| stage.name == "bytecode");
    let changes = own().filter(|event| event.event == "feedback");
    let feedback: BTreeMap<_, _> = changes.filter_map(|event| Some((event.site.as_ref()?, &event.to))).collect();
    html! { .pane { header { "Bytecode, with its feedback" } .lines {
        @for line in stage.iter().flat_map(|stage| &stage.lines) {
            .line data-at=[anchor(&line.site)] {
                // The listing's own feedback is from before the first call.
                (line.text.replace(", [0x0]", "").replace(" [0x0]", "").split("  ").filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
                @if let Some(state) = line.site.as_ref().and_then(|site| feedback.get(site)) { span .feedback { "  ← " (state) } }
            }
        }
    } } }
}

/// A stage's lines, with those that the stage before did not have, and those that it had, marked.
fn changes<'a>(before: &'a Line, after: &'a Line) -> Vec<(&'a Line, ChangeTag)> {
    let [old, new] = [before, after].map(|stage| stage.lines.iter().map(|line| &line.text).collect::<Vec<_>>());
    let operations = capture_diff_slices_deadline(Algorithm::Patience, &old, &new, Some(Instant::now() + DIFF_TIME));
    let changes = operations.iter().flat_map(|operation| operation.iter_changes(&old, &new));
    let lines = changes.map(|change| match change.new_index() {
        Some(index) => (&after.lines[index], change.tag()),
        None => (&before.lines[change.old_index().unwrap_or_default()], change.tag()),
    });
    lines.collect()
}

fn menu(title: &str, stages: &[(String, Vec<(&Line, ChangeTag)>)]) -> Markup {
    html! { .pane {
        header { (title) " " select aria-label=(title) { @for (name, _) in stages { option { (name) } } } }
        @for (_, lines) in stages { .lines { @for (each, change) in lines { (line(each, *change)) } } }
    } }
}

fn compilation(listing: &Line, earlier: &[Line]) -> Markup {
    let graphs: Vec<_> =
        listing.stages.iter().filter(|stage| BACK_END.iter().all(|late| late.0 != stage.name)).collect();
    let graphs = graphs.iter().enumerate().map(|(index, stage)| {
        let lines = changes(graphs[index.saturating_sub(1)], stage);
        let count = |tag| lines.iter().filter(|line| line.1 == tag).count();
        (format!("after {} (+{} −{})", stage.name, count(ChangeTag::Insert), count(ChangeTag::Delete)), lines)
    });
    let back_end = BACK_END.into_iter().filter_map(|(name, title)| {
        let stage = listing.stages.iter().find(|stage| stage.name == name)?;
        Some((title.into(), stage.lines.iter().map(|line| (line, ChangeTag::Equal)).collect()))
    });
    html! { .panes {
        (source(listing)) (menu("IR", &graphs.collect::<Vec<_>>()))
        (bytecode(listing, earlier)) (menu("Back end", &back_end.collect::<Vec<_>>()))
    } }
}

/// A `deopt` or an `exit`.
fn departure(event: &Line, what: &str) -> Markup {
    html! { p {
        (format!("{}'s code {what} at {:.1} ms: {}", display_tier(event.tier()), event.ms(), event.reason))
        @if let Some(at) = anchor(&event.site) { " at " (at) }
        @if let Some(expected) = &event.expected { "; expected " (expected) }
        @if let Some(actual) = &event.actual { "; found " (actual) }
    } }
}

/// Whether no exit like this one has come since the function was last compiled.
fn is_news(exit: &Line, earlier: &[Line]) -> bool {
    let own = earlier.iter().rev().filter(|event| event.function_id == exit.function_id);
    !own.take_while(|event| event.event != "listing").any(|event| event.is_same_exit(exit))
}

pub fn inspection(function: &str, lines: &[Line]) -> String {
    let is_compilation = |line: &Line| line.stages.len() > 1;
    let is_listed =
        |line: &Line| lines.iter().any(|listing| listing.function_id == line.function_id && is_compilation(listing));
    let body = html! {
        p .note { "Click a line to mark all that stems from the same line of source." }
        @for (index, event) in lines.iter().enumerate() {
            @if is_compilation(event) {
                h2 { (display_name(&event.function)) @if event.osr { ", entered at a loop" } (format!(", compiled by {} at {:.1} ms", display_tier(event.tier()), event.ms())) }
                (compilation(event, &lines[..index]))
            } @else if event.event == "listing" && !is_listed(event) {
                h2 { (display_name(&event.function)) " got no native code" }
                p { "upshift lab explain says why, and --flags=--always-maglev or --flags=--always-turbofan compiles it all the same." }
                .panes { (source(event)) (bytecode(event, lines)) }
            } @else if event.event == "deopt" && is_listed(event) {
                (departure(event, "was deoptimized"))
            } @else if event.event == "exit" && is_listed(event) && is_news(event, &lines[..index]) {
                (departure(event, "was left, and kept,"))
            }
        }
        script { (PreEscaped(include_str!("inspection.js"))) }
    };
    super::page(&format!("upshift: {function}"), body)
}
