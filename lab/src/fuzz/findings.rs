//! Counting differences by kind, and deciding which are worth a file and the time to shrink them.
//!
//! One bug may show in thousands of programs. The run must still get to the next bug.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// Further findings of a kind are only counted.
const MAX_SAVED: u64 = 10;
/// How far shrinking may get ahead of the search, for the first findings of their kinds.
const HEAD_START: Duration = Duration::from_secs(20);

/// Less would leave even a short program half shrunk.
const MIN_SHRINK_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    pub symptom: String,
    pub theme: &'static str,
}

#[derive(Default)]
struct Tally {
    count: u64,
    has_shrunk: bool,
    /// With its length.
    smallest: Option<(usize, PathBuf)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Treatment {
    Count,
    Save,
    /// For at most this long.
    Shrink(Duration),
}

#[derive(Default)]
pub struct Findings {
    kinds: BTreeMap<Kind, Tally>,
    /// The time that all jobs have spent on running new programs, and on shrinking.
    pub searching: Duration,
    pub shrinking: Duration,
}

impl Findings {
    pub fn count(&self) -> u64 {
        self.kinds.values().map(|tally| tally.count).sum()
    }

    /// Shrinking may take half of the run for the first finding of each kind, and a fifth for the others. One finding
    /// gets half of what is left, so that the next has some.
    pub fn add(&mut self, kind: &Kind) -> Treatment {
        let tally = self.kinds.entry(kind.clone()).or_default();
        tally.count += 1;
        if tally.count > MAX_SAVED && tally.has_shrunk {
            return Treatment::Count;
        }
        let budget = if tally.has_shrunk { self.searching / 4 } else { self.searching + HEAD_START };
        let time = budget.saturating_sub(self.shrinking) / 2;
        if time < MIN_SHRINK_TIME {
            return if tally.count > MAX_SAVED { Treatment::Count } else { Treatment::Save };
        }
        tally.has_shrunk = true;
        Treatment::Shrink(time)
    }

    pub fn note_file(&mut self, kind: Kind, path: PathBuf, length: usize) {
        let tally = self.kinds.entry(kind).or_default();
        tally.smallest = tally.smallest.take().into_iter().chain([(length, path)]).min();
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.kinds.is_empty() {
            writeln!(f, "This many showed each kind of difference, by symptom and theme; the smallest is named:")?;
        }
        for (Kind { symptom, theme }, tally) in &self.kinds {
            let smallest = tally.smallest.as_ref().map(|(_, path)| path.display().to_string());
            writeln!(f, "{:8}  {symptom}; {theme}; {}", tally.count, smallest.unwrap_or_default())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_kind_leaves_time_for_a_new_one() {
        let second = Duration::from_secs(1);
        let kind = |theme| Kind { symptom: "hang".into(), theme };
        let mut findings = Findings { searching: 4 * second, ..Findings::default() };
        assert_eq!(findings.add(&kind("common")), Treatment::Shrink(12 * second));
        findings.shrinking = 12 * second;
        for _ in 1..MAX_SAVED {
            assert_eq!(findings.add(&kind("common")), Treatment::Save);
        }
        assert_eq!(findings.add(&kind("common")), Treatment::Count);
        assert_eq!(findings.add(&kind("new")), Treatment::Shrink(6 * second));
        findings.shrinking = 24 * second;
        assert_eq!(findings.add(&kind("newer")), Treatment::Save);
    }
}
