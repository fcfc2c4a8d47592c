//! The functions that a megamorphic call site calls most, estimated from one call in sixteen.
//!
//! This is the *space-saving* sketch: a newcomer takes the place of the least frequent entry. Any function that has more
//! than a quarter of the samples is sure to be among the four entries.

use std::cell::Cell;

use crate::{FunctionData, Gc, Trace, Tracer};

/// A call is sampled if its number times this, modulo 2^32, is below [`SAMPLED_BELOW`]. Multiples of the golden ratio spread
/// evenly, so no period in the program's calls falls into step with them.
pub const SAMPLE_FACTOR: u32 = 0x9e37_79b1;
pub const SAMPLED_BELOW: u32 = 1 << 28;

/// With fewer samples, one more is assumed for each that is missing.
const ENOUGH: u32 = 4;

#[derive(Default)]
pub struct Samples {
    entries: [Entry; 4],
}

#[derive(Default)]
struct Entry {
    function: Cell<Option<Gc<FunctionData>>>,
    /// Its own, and those of the functions that had the entry before.
    votes: Cell<u32>,
    inherited: Cell<u32>,
}

impl Trace for Samples {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries.iter().filter_map(|entry| entry.function.get()).for_each(|data| tracer.visit_old(data.cell()));
    }
}

impl Samples {
    pub(super) fn add(&self, function: Gc<FunctionData>) {
        let own = self.entries.iter().find(|entry| entry.function.get() == Some(function));
        let entry = own.unwrap_or_else(|| {
            let least = self.entries.iter().min_by_key(|entry| entry.votes.get()).expect("there are entries");
            least.function.set(Some(function));
            least.inherited.set(least.votes.get());
            least
        });
        entry.votes.update(|votes| votes.saturating_add(1));
    }

    /// Each function with the share of the calls that it has had at least, the most frequent first.
    pub fn shares(&self) -> Vec<(Gc<FunctionData>, f32)> {
        let total = self.entries.iter().map(|entry| entry.votes.get() as f32).sum::<f32>().max(ENOUGH as f32);
        let share = |entry: &Entry| (entry.votes.get() - entry.inherited.get()) as f32 / total;
        let mut shares: Vec<_> =
            self.entries.iter().filter_map(|entry| Some((entry.function.get()?, share(entry)))).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}
