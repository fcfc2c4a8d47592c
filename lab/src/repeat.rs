//! One run on the virtual clock stands for all, so the lab makes sure that a second is the same.

use crate::program::Program;
use crate::results::{Clock, Config};
use crate::trial::Runner;
use crate::{Result, read};

/// So much of each line is shown.
const SHOWN_CHARACTERS: usize = 160;

impl Runner {
    /// Repeats the run that has just ended, and says how its event stream differs, if it does.
    pub fn repeat(&self, program: &Program, config: &Config, extra_flags: &[String]) -> Result<Option<String>> {
        let events = self.scratch("events.jsonl");
        let first = read(&events)?;
        if let Some(failure) = self.run((program, config, Clock::Virtual), false, extra_flags)?.0.failure {
            return Ok(Some(format!("a second run {}: {}", failure.kind, failure.detail)));
        }
        let second = read(&events)?;
        // Each ends with its summary, so neither can be the start of the other.
        let difference = first.lines().zip(second.lines()).enumerate().find(|(_, (one, other))| one != other);
        Ok(difference.map(|(index, (one, other))| {
            let same = one.chars().zip(other.chars()).take_while(|(one, other)| one == other).count();
            let start = same.saturating_sub(SHOWN_CHARACTERS / 2);
            let [one, other] =
                [one, other].map(|line| String::from_iter(line.chars().skip(start).take(SHOWN_CHARACTERS)));
            format!("the events of two runs differ from line {} on:\n  {one}\n  {other}", index + 1)
        }))
    }
}
