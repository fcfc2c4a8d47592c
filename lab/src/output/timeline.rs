//! The chart of each function's tier over time.

use maud::{Markup, html};
use upshift_tiering::Tier;

use super::charts::{PALETTE, ROW, Scale, shortened, svg, x_axis, y_axis};
use crate::profile::{Episode, Function, Profile, Stage};
use crate::results::Span;

const INTERPRETED: &str = "#d5dae1";
const COMPILING: &str = PALETTE[1];
const DEOPT: &str = PALETTE[3];
const EXIT: &str = "#1c2430";
const SCAVENGE: &str = PALETTE[7];
const MARK_SWEEP: &str = PALETTE[4];
const MOST_ROWS: usize = 25;
/// Where the time axis begins and ends, and how far down the legend reaches.
const LEFT: f64 = 290.0;
const RIGHT: f64 = 1040.0;
const BELOW_LEGEND: f64 = 38.0;

/// The episodes of a function, each drawn over those before it. A tier's colour is a paler one of the tier above.
const LAYERS: [(Stage, Tier, &str); 6] = [
    (Stage::HasCode, Tier::Maglev, "#8fc1ee"),
    (Stage::HasCodeForLoop, Tier::Maglev, "#86d3a4"),
    (Stage::HasCode, Tier::TurboFan, PALETTE[0]),
    (Stage::HasCodeForLoop, Tier::TurboFan, PALETTE[2]),
    (Stage::Compiling, Tier::Maglev, COMPILING),
    (Stage::Compiling, Tier::TurboFan, COMPILING),
];

fn legend() -> Markup {
    let codes = LAYERS.into_iter().filter(|layer| layer.0 != Stage::Compiling);
    let codes = codes.map(|(stage, tier, colour)| (stage.name(tier), colour));
    let tiers: Vec<_> = [("interpreted", INTERPRETED)].into_iter().chain(codes).collect();
    let events = vec![
        ("compiling", COMPILING),
        ("deoptimized", DEOPT),
        ("exit", EXIT),
        ("scavenge", SCAVENGE),
        ("mark-sweep", MARK_SWEEP),
    ];
    html! {
        @for (y, entries) in [(12, tiers), (27, events)] {
            @for (index, (name, colour)) in entries.into_iter().enumerate() {
                text x=(LEFT + 130.0 * index as f64) y=(y) { tspan fill=(colour) { "■ " } (name) }
            }
        }
    }
}

fn bar(x: Scale, episode: &Episode, y: f64, height: f64, colour: &str) -> Markup {
    let Span { start_ms, ms } = episode.span;
    let width = (x.at(start_ms + ms) - x.at(start_ms)).max(0.6);
    html! {
        rect x=(x.at(start_ms)) y=(y) width=(format!("{width:.1}")) height=(height) fill=(colour) {
            title { (format!("{}: {ms:.2} ms from {start_ms:.1} ms", episode.name)) }
        }
    }
}

fn row(x: Scale, function: &Function, y: f64) -> Markup {
    html! {
        text x=(LEFT - 6.0) y=(y + 11.0) text-anchor="end" { (shortened(&function.label(), 44)) title { (function.label()) } }
        rect x=(LEFT) y=(y + 3.0) width=(RIGHT - LEFT) height="10" fill=(INTERPRETED) {}
        @for (stage, tier, colour) in LAYERS {
            @for episode in function.episodes.iter().filter(|episode| episode.name == stage.name(tier)) {
                (bar(x, episode, y + 3.0, if stage == Stage::HasCodeForLoop { 5.0 } else { 10.0 }, colour))
            }
        }
        @for exit in &function.exits {
            rect x=(x.at(exit.span.start_ms) - 0.5) y=(y + 9.0) width="1" height="6" fill=(EXIT) { title { (exit.name) } }
        }
        @for deopt in &function.deopts {
            rect x=(x.at(deopt.span.start_ms) - 1.0) y=(y + 1.0) width="2.5" height="14" fill=(DEOPT) { title { (deopt.name) } }
        }
    }
}

/// Each function's tier over time, the collections, and above them the length of each of `spans`.
pub fn timeline(profile: &Profile, (spans_name, spans): (&str, &[Span])) -> Markup {
    let is_shown = |function: &&Function| {
        !function.episodes.is_empty()
            || function.activity_ms.contains_key("interpreter") && function.ms() > profile.ms / 200.0
    };
    let functions: Vec<_> = profile.functions.iter().filter(is_shown).take(MOST_ROWS).collect();
    let x = Scale::linear(0.0, profile.ms, (LEFT, RIGHT));
    let top = BELOW_LEGEND + if spans.is_empty() { 0.0 } else { 126.0 };
    let bottom = top + ROW * (functions.len() + 1) as f64;
    let body = html! {
        (legend())
        (x_axis(x, (BELOW_LEGEND, bottom), "ms"))
        @if !spans.is_empty() {
            @let y = Scale::around(spans.iter().map(|span| span.ms), (top - 12.0, BELOW_LEGEND + 4.0));
            (y_axis(y, x.pixels, &format!("{}, ms", shortened(spans_name, 16))))
            @for span in spans { circle cx=(x.at(span.start_ms + span.ms)) cy=(y.at(span.ms)) r=(if spans.len() > 200 { "1" } else { "2.2" }) fill="#1c2430" {} }
        }
        @for (index, function) in functions.iter().enumerate() { (row(x, function, top + ROW * index as f64)) }
        text x=(LEFT - 6.0) y=(bottom - 5.0) text-anchor="end" { "collections" }
        @for pause in &profile.collections {
            (bar(x, pause, bottom - 13.0, 10.0, if pause.name == "mark-sweep" { MARK_SWEEP } else { SCAVENGE }))
        }
    };
    svg((RIGHT + 20.0, bottom + 36.0), "Tiers over time", body)
}
