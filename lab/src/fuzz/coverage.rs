//! What the long programs reach without stress, by the event stream.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value as Json;

#[derive(Default)]
pub struct Coverage {
    /// In how many programs each thing happened.
    reached: BTreeMap<String, u64>,
}

/// As opposed to a function of the prelude.
fn is_generated(event: &Json) -> bool {
    event["function"].as_str().and_then(|name| name.strip_prefix('f')).is_some_and(|n| n.parse::<u32>().is_ok())
}

impl Coverage {
    pub fn add(&mut self, events: &[Json]) {
        let mut reached = BTreeSet::new();
        let list = |value: &Json| value.as_array().cloned().unwrap_or_default();
        for event in events {
            if event["event"] == "deopt" && is_generated(event) {
                reached.insert("deoptimized".into());
            }
            if event["kind"] == "eager" {
                reached.insert(format!("exit: {}", event["reason"].as_str().unwrap_or_default()));
            }
            if event["event"] != "compile" || !is_generated(event) && !list(&event["inlined"]).iter().any(is_generated)
            {
                continue;
            }
            reached.insert("compiled".into());
            for pass in list(&event["passes"]) {
                let counters = pass["counters"].as_object().into_iter().flatten().filter(|(_, count)| **count != 0);
                let name = pass["name"].as_str().unwrap_or_default();
                reached.extend(counters.map(|(counter, _)| format!("pass {name}: {counter}")));
            }
        }
        reached.into_iter().for_each(|what| *self.reached.entry(what).or_default() += 1);
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.reached.is_empty() {
            writeln!(f, "Without stress, this many long programs reached each of these:")?;
        }
        self.reached.iter().try_for_each(|(what, programs)| writeln!(f, "{programs:8}  {what}"))
    }
}
