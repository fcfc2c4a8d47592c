//! What `timeline.js` needs to draw each function's tier over time.

use maud::{Markup, html};
use serde_json::{Value as Json, json};

use super::packed::packed;
use crate::profile::{Function, Profile};
use crate::results::Span;
use crate::stream::{display_name, display_place};

fn row(function: &Function) -> Json {
    json!({
        "name": display_name(&function.name),
        "file": display_place(&function.file, 0),
        "line": function.line,
        "ms": function.ms(),
        "episodes": function.episodes,
        "deopts": function.deopts,
        "exits": function.exits,
    })
}

/// Each function's tier over time, the collections, and above them the length of each of `spans`.
pub fn timeline(profile: &Profile, (spans_name, spans): (&str, &[Span])) -> Markup {
    let has_tier =
        |function: &&Function| !function.episodes.is_empty() || function.activity_ms.contains_key("interpreter");
    let data = json!({
        "ms": profile.ms,
        "functions": profile.functions.iter().filter(has_tier).map(row).collect::<Json>(),
        "collections": profile.collections,
        "spans_name": spans_name,
        "spans": spans,
    });
    html! { .timeline { (packed(&data)) } }
}
