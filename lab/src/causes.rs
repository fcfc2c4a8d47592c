//! What lies behind each changepoint of a recorded process.
//!
//! The evidence is coincidence and size: an event is named if it fell in the iterations around the changepoint, and if the
//! functions that it befell, or the collector, took enough time to account for a fair part of the change.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::changepoints::Segment;
use crate::results::{Sample, Span};
use crate::steady_state::Course;
use crate::stream::{Line, display_place, display_tier, millis};

/// What took less than this share of a change is not its cause.
const FAIR_PART: f64 = 0.25;
/// Events count from this many iterations before a changepoint: new code may serve only the next call.
const LEAD: usize = 2;
const MOST_NAMED: usize = 3;

/// A changepoint at which the time of an iteration changes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    /// The first at the new level, counted from 0.
    pub iteration: usize,
    pub before_ms: f64,
    pub after_ms: f64,
    /// Empty if the engine did nothing that would explain it.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cause {
    pub kind: Kind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Compilation,
    Deoptimization,
    Collection,
    Loading,
}

pub fn changes(sample: &Sample, lines: &[Line]) -> Vec<Change> {
    let Some(course) = Course::of(sample) else { return Vec::new() };
    let functions = lines.last().into_iter().flat_map(|summary| &summary.functions);
    let weights = functions.map(|line| (line.label(), millis(line.activity_us.values().sum()))).collect();
    let evidence = Evidence { iterations: &sample.iterations, lines, weights };
    course.steps().map(|(before, after)| evidence.change(before, after)).collect()
}

struct Evidence<'a> {
    iterations: &'a [Span],
    lines: &'a [Line],
    /// Each function's time in the whole run, by its label.
    weights: BTreeMap<String, f64>,
}

impl Evidence<'_> {
    fn change(&self, before: &Segment, after: &Segment) -> Change {
        let iteration = after.iterations.start;
        let around = iteration.saturating_sub(LEAD).max(before.iterations.start)..iteration + 1;
        let growth = after.ms - before.ms;
        let suspects: &[&str] = if growth < 0.0 { &["install"] } else { &["deopt", "exit", "install"] };
        let mut found = suspects.iter().map(|event| self.of_functions(event, &around, growth.abs()));
        let mut causes = found.find(|causes| !causes.is_empty()).unwrap_or_default();

        let [earlier, later] = [before, after].map(|segment| self.pause_per_iteration(&segment.iterations));
        if (later - earlier) / growth >= FAIR_PART {
            let text = format!("the collector's pauses went from {earlier:.3} to {later:.3} ms an iteration");
            causes.push(Cause { kind: Kind::Collection, text });
        }
        if iteration == 1 && growth < 0.0 {
            causes.push(Cause { kind: Kind::Loading, text: "code ran for the first time in iteration 1".into() });
        }
        Change { iteration, before_ms: before.ms, after_ms: after.ms, causes }
    }

    fn events(&self, event: &str, iterations: &Range<usize>) -> impl Iterator<Item = &Line> {
        let start = self.iterations[iterations.start].start_ms;
        let last = self.iterations[iterations.end - 1];
        self.lines
            .iter()
            .filter(move |line| line.event == event && (start..=last.start_ms + last.ms).contains(&line.ms()))
    }

    fn pause_per_iteration(&self, iterations: &Range<usize>) -> f64 {
        millis(self.events("gc", iterations).map(|line| line.pause_us).sum()) / iterations.len() as f64
    }

    /// The last such event of each function, the heaviest functions first.
    fn of_functions(&self, event: &str, iterations: &Range<usize>, change_ms: f64) -> Vec<Cause> {
        let latest: BTreeMap<_, _> = self.events(event, iterations).map(|line| (line.label(), line)).collect();
        let weighed = |(label, line)| (self.weights.get(&label).copied().unwrap_or_default(), line);
        let mut ranked: Vec<(f64, &Line)> = latest.into_iter().map(weighed).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        if ranked.iter().map(|(ms, _)| ms).sum::<f64>() < FAIR_PART * change_ms {
            return Vec::new();
        }
        let kind = if event == "install" { Kind::Compilation } else { Kind::Deoptimization };
        let mut texts: Vec<_> = ranked.iter().take(MOST_NAMED).map(|(_, line)| describe(line)).collect();
        texts.extend((ranked.len() > MOST_NAMED).then(|| format!("likewise {} more", ranked.len() - MOST_NAMED)));
        texts.into_iter().map(|text| Cause { kind, text }).collect()
    }
}

fn describe(line: &Line) -> String {
    let function = line.label();
    let tier = display_tier(line.tier());
    let site = line.site.as_ref().map(|site| format!(" at {}", display_place(&site.file, site.line)));
    let reason = format!("{}{}", line.reason, site.unwrap_or_default());
    match line.event.as_str() {
        "install" => format!("{function} got {tier}'s code"),
        "deopt" => format!("{function} lost {tier}'s code: {reason}"),
        _ => format!("{function} left {tier}'s code: {reason}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The causes of a step from 1 ms to 3 ms, at 10 ms.
    fn causes_among(events: impl IntoIterator<Item = serde_json::Value>) -> Vec<String> {
        let early = (0..10).map(|nth| Span { start_ms: f64::from(nth), ms: 1.0 });
        let late = (0..10).map(|nth| Span { start_ms: f64::from(10 + 3 * nth), ms: 3.0 });
        let sample = Sample { iterations: early.chain(late).collect(), ..Sample::default() };
        let summary = json!({ "functions": [{ "function": "hot", "file": "a.js", "line": 1, "activity_us": { "native": 9000 } }] });
        let lines: Vec<Line> =
            events.into_iter().chain([summary]).map(|json| Line::deserialize(json).unwrap()).collect();
        let [change] = &changes(&sample, &lines)[..] else { panic!("there is one step") };
        assert_eq!(change.iteration, 10);
        change.causes.iter().map(|cause| cause.text.clone()).collect()
    }

    #[test]
    fn a_cause_is_near_and_large_enough() {
        let deopt = |function, time_us| json!({ "event": "deopt", "function": function, "file": "a.js", "line": 1, "reason": "odd", "time_us": time_us });
        assert_eq!(causes_among([deopt("hot", 10_100)]), ["hot (a.js:1) lost TurboFan's code: odd"]);
        assert!(causes_among([deopt("hot", 3000), deopt("cold", 10_100)]).is_empty());

        let pauses = |pause_us| {
            (0..10).map(move |nth| json!({ "event": "gc", "pause_us": pause_us, "time_us": 12_000 + 3000 * nth }))
        };
        assert_eq!(causes_among(pauses(1500)), ["the collector's pauses went from 0.000 to 1.500 ms an iteration"]);
        assert!(causes_among(pauses(100)).is_empty());
    }
}
