//! Promotion in place, for the cells that a program expects to last.
//!
//! The program bumps through a run of the old pointer space just as it does through one of the new space, and writes
//! the same headers. So native code chooses between the two by the address of the bump pointer alone. Until their run
//! is closed the cells pass for young: stores into them need no barrier, and a store of one remembers its holder.
//! Closing the run makes them old while they are still in the cache, and remembers those that point at young cells.
//! It comes before every collection, so no collection meets a cell that only passes for young.

use crate::barrier::RememberedSet;
use crate::cell::{Header, RawCell, cells_of};
use crate::embedder::Embedder;
use crate::tracer::Spaces;
use std::cell::Cell;

impl Spaces {
    /// Ends at `top` the run that the old pointer space has lent. Returns its length.
    pub(crate) fn tenure_run<E: Embedder>(&mut self, top: usize, set: &RememberedSet) -> usize {
        let run = self.old_pointer.take_back(top);
        let mut remembered = set.cells.borrow_mut();
        let holds_young = |slot: &Cell<u64>| {
            let word = slot.get();
            self.filter.may_hold(word as usize) && RawCell::from_word(word).is_some_and(|target| !target.is_old())
        };
        for cell in cells_of(&run) {
            if cell.plain_slots::<E>().is_none_or(|slots| slots.iter().any(holds_young)) {
                cell.set_flags(Header::OLD);
                remembered.push(cell);
            } else {
                cell.set_flags(Header::OLD | Header::NEEDS_BARRIER);
            }
        }
        run.len()
    }
}
