//! Checks the heap's invariants, for every valid cell, reachable or not.

use crate::barrier::RememberedSet;
use crate::cell::{Header, RawCell};
use crate::embedder::Embedder;
use crate::large::{CARD_SLOTS, LargeCell};
use crate::tracer::{Mode, Tracer};
use rustc_hash::FxHashSet;

struct Verifier {
    valid: FxHashSet<RawCell>,
    when: &'static str,
}

impl Tracer {
    /// Panics if a traced pointer is not a valid cell, or if an old-to-young pointer is not remembered.
    pub(crate) fn verify<E: Embedder>(&mut self, e: &E, set: &RememberedSet, when: &'static str) {
        self.mode = Mode::Verify;
        self.spaces.close_old_runs();
        let spaces = &self.spaces;
        let old = spaces.old_pointer.cells().chain(spaces.old_data.cells());
        let cells: Vec<_> = spaces.young.cells().chain(old).chain(spaces.large.cells()).collect();
        let verifier = Verifier { valid: cells.iter().copied().collect(), when };
        let remembered: FxHashSet<_> = set.cells.borrow().iter().copied().collect();

        e.trace_roots(self);
        verifier.check(&mut self.work, None, true);
        for cell in cells.into_iter().filter(|cell| !cell.has(Header::DATA)) {
            if cell.has(Header::LARGE) {
                let large = LargeCell::of(cell);
                for (card, slots) in large.slots().chunks(CARD_SLOTS).enumerate() {
                    self.visit_all(slots);
                    verifier.check(&mut self.work, Some(cell), !cell.is_old() || large.is_card_dirty(card));
                }
            } else {
                self.visit_contents(e, cell);
                verifier.check(&mut self.work, Some(cell), !cell.is_old() || remembered.contains(&cell));
            }
        }
    }
}

impl Verifier {
    fn check(&self, targets: &mut Vec<RawCell>, holder: Option<RawCell>, may_be_young: bool) {
        for target in targets.drain(..) {
            let fault = if !self.valid.contains(&target) {
                format!("{:?}, which is not a live cell", target.0)
            } else if !may_be_young && !target.is_old() {
                format!("{}, which is young, without a write barrier", describe(target))
            } else {
                continue;
            };
            let holder = holder.map_or_else(|| "a root".to_owned(), describe);
            panic!("heap verification failed {}: {holder} points at {fault}", self.when);
        }
    }
}

fn describe(cell: RawCell) -> String {
    format!("the cell {:?} (kind {}, {} bytes)", cell.0, cell.kind.get(), cell.size())
}
