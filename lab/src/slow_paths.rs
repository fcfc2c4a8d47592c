//! Slow paths in words: what the program fell into, and why.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::stream::{Line, Site, display_name, display_place, millis};

/// The engine stops counting shapes and keys here.
const MOST_DISTINCT: usize = 1000;

/// The helpers whose names do not speak for themselves. Any other is spelt out: `CreateClosure` is "create closure".
const WORDS: [(&str, &str); 14] = [
    ("GetNamed", "named lookup"),
    ("SetNamed", "named store"),
    ("GetKeyed", "keyed lookup"),
    ("SetKeyed", "keyed store"),
    ("HasKeyed", "keyed test"),
    ("LoadGlobal", "global lookup"),
    ("StoreGlobal", "global store"),
    ("Add", "generic addition"),
    ("Binary", "generic arithmetic"),
    ("Unary", "generic arithmetic"),
    ("Compare", "generic comparison"),
    ("Construct", "generic `new`"),
    ("Allocate", "allocation"),
    ("Remember", "the write barrier"),
];

/// An element of a summary's `slow_paths`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SlowPath {
    name: String,
    activity: String,
    pub site: Site,
    within: Option<Box<Line>>,
    duration_us: u64,
    counts: BTreeMap<String, u64>,
    operands: Vec<Operands>,
    accesses: Option<Accesses>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Operands {
    types: Vec<String>,
    count: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Accesses {
    shapes: usize,
    shape: String,
    keys: usize,
    key: String,
    cache: String,
}

fn several(count: usize, things: &str) -> String {
    format!("{count}{} different {things}", if count >= MOST_DISTINCT { " or more" } else { "" })
}

impl Accesses {
    fn reason(&self) -> String {
        let Accesses { shapes, shape, keys, key, cache } = self;
        let keys = if *keys > 1 { several(*keys, "keys") } else { key.clone() };
        let shapes = if *shapes > 1 { several(*shapes, "shapes") + ", such as" } else { "one shape,".into() };
        format!("{keys} on {shapes} {shape}; the cache is {cache}")
    }
}

impl SlowPath {
    pub fn ms(&self) -> f64 {
        millis(self.duration_us)
    }

    /// Such as `keyed lookup at search.js:12`.
    pub fn label(&self) -> String {
        let within = self.within.as_ref().map(|inner| {
            let place = inner.site.as_ref().filter(|site| site.file != "<builtin>");
            let place = place.map(|site| format!(" ({})", display_place(&site.file, site.line)));
            format!(", inside {}{}", display_name(&inner.function), place.unwrap_or_default())
        });
        format!("{} at {}{}", self.what(), display_place(&self.site.file, self.site.line), within.unwrap_or_default())
    }

    fn what(&self) -> String {
        if self.activity == "builtins" {
            return format!("the builtin {}", display_name(&self.name));
        }
        if let Some((_, words)) = WORDS.iter().find(|(name, _)| *name == self.name) {
            return (*words).into();
        }
        let spelt = |letter: char| letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase());
        self.name.chars().flat_map(spelt).collect::<String>().trim_start().into()
    }

    /// Such as `58 different keys on one shape`. It is empty where there are no operands to tell of.
    pub fn reason(&self) -> String {
        if let Some(accesses) = &self.accesses {
            return accesses.reason();
        }
        let Some(usual) = self.operands.iter().max_by_key(|operands| operands.count) else { return String::new() };
        let mostly = if usual.count < self.count() { "mostly " } else { "" };
        match &usual.types[..] {
            [] => String::new(),
            [this, arguments @ ..] if self.activity == "builtins" => {
                let with = if arguments.is_empty() { "" } else { ", with " };
                format!("{mostly}on {this}{with}{}", arguments.join(" and "))
            }
            types => format!("{mostly}with {}", types.join(" and ")),
        }
    }

    pub fn count(&self) -> u64 {
        self.counts.values().fold(0, |sum, &count| sum.saturating_add(count))
    }

    /// Such as `calls: 90 from turbofan, 10 from interpreter`.
    pub fn origins(&self) -> String {
        let mut counts: Vec<_> = self.counts.iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let origins: Vec<_> = counts.iter().map(|(tier, count)| format!("{count} from {tier}")).collect();
        format!("calls: {}", origins.join(", "))
    }
}
