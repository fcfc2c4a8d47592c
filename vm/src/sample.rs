//! Choosing one event in many, for work that pays only if the event is frequent.

use std::cell::Cell;

#[derive(Default)]
pub(crate) struct Sample(Cell<u8>);

impl Sample {
    /// Counts an event. The `period` should be a prime, so that a program's own period hides no event for good.
    #[inline]
    pub fn is_turn(&self, period: u8) -> bool {
        let count = self.0.get() + 1;
        self.0.set(if count == period { 0 } else { count });
        count == period
    }
}
