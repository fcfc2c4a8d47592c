//! The page of `inspect`: the history of some functions, and for each step of it what the compilers had made.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::listings::view;
use super::packed::packed;
use crate::stream::{FunctionId, Line, display_name, display_place, display_tier};

/// Once a page has so many bytes, it takes no further function.
const FULL_PAGE: usize = 3 << 20;
/// Beyond this, a function loses the views of its largest compilations.
const MOST_VIEW_BYTES: usize = 9 << 19;
const MOST_FUNCTIONS: usize = 20;

const STYLES: &str = include_str!("../../pages/inspection.css");
const SCRIPTS: [&str; 4] = [
    include_str!("../../pages/flow.js"),
    include_str!("../../pages/graph.js"),
    include_str!("../../pages/listing.js"),
    include_str!("../../pages/inspection.js"),
];

/// A function that was listed.
pub struct Match<'a> {
    /// The listing of its bytecode.
    pub listing: &'a Line,
    pub ms: f64,
}

/// One compilation, and what became of its code.
struct Life<'a> {
    listing: &'a Line,
    /// The number of its view.
    view: usize,
    /// How often each block ran, if that was counted.
    counts: &'a [Option<u64>],
    /// The first of each kind, and how many there were.
    exits: Vec<(&'a Line, usize)>,
    deopt: Option<&'a Line>,
}

struct Inspection<'a> {
    lines: &'a [Line],
    /// By the index of each listing of native code.
    block_counts: BTreeMap<usize, &'a [Option<u64>]>,
    views: Vec<Markup>,
}

impl<'a> Inspection<'a> {
    fn add_view(&mut self, listing: &Line, events: &[&Line], counts: &[Option<u64>]) -> usize {
        self.views.push(packed(&view(listing, events, counts)));
        self.views.len() - 1
    }

    fn view_bytes(&self) -> usize {
        self.views.iter().map(|view| view.0.len()).sum()
    }

    /// Empties the largest of these views until the page is small enough.
    fn make_room(&mut self, mut views: Vec<usize>) {
        views.sort_by_key(|&view| self.views[view].0.len());
        while self.view_bytes() > MOST_VIEW_BYTES
            && let Some(largest) = views.pop()
        {
            self.views[largest] = Markup::default();
        }
    }

    fn lives(&mut self, id: Option<FunctionId>) -> Vec<Life<'a>> {
        let mut lives: Vec<Life<'a>> = Vec::new();
        let mut events = Vec::new();
        for (index, event) in self.lines.iter().enumerate().filter(|(_, event)| event.function_id == id) {
            events.push(event);
            if event.is_compilation() {
                let counts = self.block_counts.get(&index).copied().unwrap_or_default();
                let view = self.add_view(event, &events, counts);
                lives.push(Life { listing: event, view, counts, exits: Vec::new(), deopt: None });
            }
            // Events do not say which of a function's loops their code is for, so the latest code is taken.
            let is_its_code = |life: &&mut Life<'_>| {
                life.listing.tier() == event.tier() && life.listing.osr == event.osr && life.deopt.is_none()
            };
            let Some(life) = lives.iter_mut().rfind(is_its_code) else { continue };
            match &*event.event {
                "deopt" => life.deopt = Some(event),
                "exit" => match life.exits.iter_mut().find(|(first, _)| first.is_same_exit(event)) {
                    Some((_, count)) => *count += 1,
                    None => life.exits.push((event, 1)),
                },
                _ => {}
            }
        }
        lives
    }

    /// Its part of the menu. The page opens on the function that `is_first`: on that code of its highest tier that ran most.
    fn history(&mut self, Match { listing, ms }: &Match<'_>, is_first: bool) -> Markup {
        let lives = self.lives(listing.function_id);
        let best = lives.iter().max_by_key(|life| (life.listing.tier(), life.counts.iter().flatten().sum::<u64>()));
        let is_best = |life: &Life<'_>| best.is_some_and(|best| best.view == life.view);
        self.make_room(lives.iter().filter(|life| !is_best(life)).map(|life| life.view).collect());
        html! {
            h2 { (display_name(&listing.function)) }
            p .note { (display_place(&listing.file, listing.line)) (format!(", {ms:.1} ms")) }
            @for life in &lives {
                @if self.views[life.view].0.is_empty() { (life.mention()) } @else { (life.entry(is_first && is_best(life))) }
            }
            @if lives.is_empty() {
                @let events: Vec<_> = self.lines.iter().filter(|event| event.function_id == listing.function_id).collect();
                button .first[is_first] data-view=(self.add_view(listing, &events, &[])) {
                    "It got no native code"
                    small { "lab explain says why. --flags=--always-maglev or --flags=--always-turbofan compiles it all the same." }
                }
            }
        }
    }
}

impl Life<'_> {
    /// In place of the entry of one that has no view.
    fn mention(&self) -> Markup {
        html! { p .note {
            (display_tier(self.listing.tier())) (format!(" at {:.1} ms is left out, to keep the page small.", self.listing.ms()))
            @if let Some(deopt) = self.deopt { (format!(" It was deoptimized at {:.1} ms: ", deopt.ms())) (deopt.reason) }
        } }
    }

    fn entry(&self, is_first: bool) -> Markup {
        let Life { listing, view, counts, exits, deopt } = self;
        let exit_count: usize = exits.iter().map(|(_, count)| count).sum();
        html! {
            button .(listing.tier().name()) .first[is_first] data-view=(view) {
                b { (display_tier(listing.tier())) } (format!(" at {:.1} ms", listing.ms()))
                small {
                    @if listing.osr { "for a loop" } @else { "for calls" }
                    @if let Some(Some(entries)) = counts.first() { ", entered ×" (entries) }
                }
            }
            @if exit_count > 0 {
                details {
                    summary { "exits ×" (exit_count) }
                    @for (exit, count) in exits { (departure(exit, &format!("×{count}"), *view)) }
                }
            }
            @if let Some(deopt) = deopt { (departure(deopt, &format!("deoptimized at {:.1} ms:", deopt.ms()), *view)) }
        }
    }
}

/// A `deopt` or an `exit`.
fn departure(event: &Line, what: &str, view: usize) -> Markup {
    let place = event.site.as_ref().map(|site| display_place(&site.file, site.line));
    html! { button .(event.event) data-view=(view) data-at=[&place] title=[&place] {
        (what) " " (event.reason)
        @if let Some(site) = &event.site { ", line " (site.line) }
        @if let Some(expected) = &event.expected { small { "expected " (expected) } }
        @if let Some(actual) = &event.actual { small { "found " (actual) } }
    } }
}

/// `matches` has the hottest first. Gives the page, and how many of them it shows.
pub fn inspection(title: &str, matches: &[Match<'_>], lines: &[Line]) -> (String, usize) {
    let compilations = lines.iter().enumerate().filter(|(_, line)| line.is_compilation()).map(|(index, _)| index);
    let counts = lines.last().into_iter().flat_map(|summary| &summary.block_counts).map(Vec::as_slice);
    let mut inspection = Inspection { lines, block_counts: compilations.zip(counts).collect(), views: Vec::new() };
    let mut histories = Vec::new();
    for each in matches.iter().take(MOST_FUNCTIONS) {
        if inspection.view_bytes() < FULL_PAGE {
            histories.push(inspection.history(each, histories.is_empty()));
        }
    }
    let body = html! {
        nav {
            p .note { "Click a line or a block to mark all that stems from its line of source, and a name for its definition and uses." }
            @if inspection.block_counts.values().any(|counts| !counts.is_empty()) {
                p .note { "This machine code counts its own work, and --clock=wall leaves that out." }
            }
            @for history in &histories { (history) }
            @if matches.len() > histories.len() {
                p .note { (matches.len() - histories.len()) " colder functions match too. Ask for one by FILE:LINE." }
            }
        }
        main {}
        @for (number, view) in inspection.views.iter().enumerate() { div #(format!("view-{number}")) hidden { (view) } }
    };
    (super::page(title, body, STYLES, &SCRIPTS), histories.len())
}
