//! The figures in what a trial prints: the program's marks, and the engine's trace of its collector.

use std::collections::BTreeMap;

use crate::results::{Pauses, Span};
use crate::statistics::quantile;

/// What a program printed, taken apart.
#[derive(Default)]
pub struct Marks {
    /// `@iteration START LENGTH`, in milliseconds.
    pub own_iterations: Vec<Span>,
    /// `@lap START LENGTH`, which the lab's drivers print.
    pub laps: Vec<Span>,
    /// `@score VALUE NAME`.
    pub scores: BTreeMap<String, f64>,
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

fn span(line: &str, tag: &str) -> Option<Span> {
    let (start, length) = line.strip_prefix(tag)?.split_once(' ')?;
    Some(Span { start_ms: number(start)?, ms: number(length)? })
}

fn score(line: &str) -> Option<(String, f64)> {
    let (value, name) = line.strip_prefix("@score ")?.split_once(' ')?;
    Some((name.trim().into(), number(value)?))
}

/// Such as `Overall First-Score   270.30 pts`. A process runs one test, so those are the test's.
pub fn jetstream_score(line: &str) -> Option<(String, f64)> {
    let (name, value) = line.strip_prefix("Overall ")?.trim_end().strip_suffix(" pts")?.split_once(' ')?;
    Some((name.into(), number(value)?))
}

pub fn is_mark(line: &str) -> bool {
    span(line, "@iteration ").is_some() || span(line, "@lap ").is_some() || score(line).is_some()
}

impl Marks {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Marks {
        let mut marks = Marks::default();
        for line in lines {
            if let Some(span) = span(line, "@iteration ") {
                marks.own_iterations.push(span);
            } else if let Some(span) = span(line, "@lap ") {
                marks.laps.push(span);
            } else if let Some((name, value)) = score(line) {
                marks.scores.insert(name, value);
            }
        }
        marks
    }
}

/// The milliseconds in a line of `--trace-gc`, upshift's or V8's. V8 has no line for a step of incremental marking, so
/// ours are left out too.
pub fn pause(line: &str) -> Option<f64> {
    let (_, text) = line.strip_prefix('[')?.split_once("] ")?;
    if let Some(ours) = text.strip_prefix("scavenge in ").or_else(|| text.strip_prefix("mark-sweep in ")) {
        return number(ours.split_once(" ms")?.0);
    }
    let (before, _) = text.split_once(" ms: ")?.1.split_once(" / ").filter(|(before, _)| before.contains(" -> "))?;
    number(before.rsplit_once(' ')?.1)
}

impl Pauses {
    pub fn of(times: &[f64]) -> Option<Pauses> {
        let at = |share| quantile(times.iter().copied(), share);
        Some(Pauses { count: times.len(), median_ms: at(0.5)?, p99_ms: at(0.99)?, longest_ms: at(1.0)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_looks_like_a_mark_is_output() {
        let marks =
            Marks::of("@iteration 1 2.5\r\n@iteration 1 NaN\n@iteration 1 -2\n@score 7 a b\n@score x y".lines());
        assert_eq!((marks.own_iterations.len(), marks.own_iterations[0].ms), (1, 2.5));
        assert_eq!(marks.scores, [("a b".to_owned(), 7.0)].into());
        assert!(is_mark("@lap 1 2\r\n") && !is_mark("@iteration 1 NaN") && !is_mark("@score x y"));
    }

    #[test]
    fn pauses_and_scores_are_read_as_their_sources_print_them() {
        assert_eq!(pause("[    95.97 ms] scavenge in 0.05 ms: new 1 -> 1 KB"), Some(0.05));
        assert_eq!(pause("[    64.41 ms] mark-step in 0.17 ms: new 1 -> 1 KB"), None);
        let v8 = "[13:0x56]   72 ms: Scavenge 17.1 (22.5) -> 17.0 (26.5) MB, pooled: 0.0 MB, 10.78 / 0.00 ms (average mu = 1.0)";
        assert_eq!(pause(v8), Some(10.78));
        assert_eq!(pause("[log] 5 ms: wrote 3 / 4"), None);
        assert_eq!(jetstream_score("Overall First-Score       270.30 pts"), Some(("First-Score".into(), 270.3)));
        assert_eq!(jetstream_score("Overall First-Time         18.50 ms "), None);
    }
}
