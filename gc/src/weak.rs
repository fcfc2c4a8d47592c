//! Weak slots and ephemerons, for both collectors.
//!
//! An ephemeron whose key is not yet reached is looked at once more when the work list is empty. If the key is
//! still not reached, it gets the `AWAITED` flag, and reaching it later wakes just the ephemerons that wait for
//! it. So a chain of ephemerons takes linear time in whatever order it is visited.

use crate::cell::{CellPtr, Header, RawCell};
use crate::tracer::{Mode, Spaces, Tracer};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::ptr::NonNull;

/// Tells which cells a collection has kept.
#[derive(Clone, Copy)]
pub struct Survivors<'a> {
    spaces: &'a Spaces,
    is_major: bool,
    stamp: u8,
}

impl Survivors<'_> {
    /// Whether old cells may have died. If not, young cells may have died or moved.
    #[inline]
    pub fn is_major(&self) -> bool {
        self.is_major
    }

    /// The address from now on of a cell that was valid before the collection, or `None` if it is dead.
    #[inline]
    pub fn find(&self, cell: CellPtr) -> Option<CellPtr> {
        let cell = RawCell(cell);
        if self.is_major {
            self.spaces.is_marked(cell).then_some(cell.0)
        } else if cell.has(Header::FORWARDED) {
            Some(cell.forwarding_address().0)
        } else {
            cell.has(Header::OLD | self.stamp).then_some(cell.0)
        }
    }

    /// The target of `slot`, if it has one that is not known to survive.
    fn unreached(&self, slot: &Cell<u64>) -> Option<RawCell> {
        RawCell::from_word(slot.get()).filter(|target| self.find(target.0).is_none())
    }
}

/// A slot that is dealt with later in the same collection.
#[derive(Clone, Copy)]
struct Slot(NonNull<Cell<u64>>);

impl Slot {
    fn get(&self) -> &Cell<u64> {
        // SAFETY: the embedder keeps weak slots in place until `sweep_weak`, and a traced cell does not move again.
        unsafe { self.0.as_ref() }
    }
}

struct WeakSlot {
    slot: Slot,
    cleared: u64,
    holder: Option<RawCell>,
}

#[derive(Clone, Copy)]
struct Ephemeron {
    key: Slot,
    value: Slot,
    cleared: u64,
    holder: Option<RawCell>,
}

#[derive(Default)]
pub(crate) struct WeakLists {
    slots: Vec<WeakSlot>,
    to_check: Vec<Ephemeron>,
    /// Ephemerons until they are woken, each with the index of the one before it that has the same key.
    waiting: Vec<(Option<Ephemeron>, Option<usize>)>,
    last_waiting: FxHashMap<RawCell, usize>,
}

impl WeakLists {
    /// Call when an `AWAITED` cell is reached.
    pub fn wake(&mut self, key: RawCell) {
        key.change_flags(Header::AWAITED, 0);
        let mut next = self.last_waiting.remove(&key);
        while let Some(index) = next {
            self.to_check.extend(self.waiting[index].0.take());
            next = self.waiting[index].1;
        }
    }

    fn wait(&mut self, key: RawCell, ephemeron: Ephemeron) {
        key.change_flags(0, Header::AWAITED);
        let previous = self.last_waiting.insert(key, self.waiting.len());
        self.waiting.push((Some(ephemeron), previous));
    }
}

impl Tracer {
    pub(crate) fn survivors(&self) -> Survivors<'_> {
        Survivors { spaces: &self.spaces, is_major: self.is_major(), stamp: self.scavenger.stamp }
    }

    /// The slot is updated if its target survives, and set to `cleared` if not. It must stay where it is until
    /// `sweep_weak`. Storing into it needs the write barrier, like any other slot.
    #[inline]
    pub fn visit_weak(&mut self, slot: &Cell<u64>, cleared: u64) {
        let Some(target) = RawCell::from_word(slot.get()) else { return };
        match self.mode {
            Mode::Verify => self.work.push(target),
            Mode::MarkStep => self.trace_again(),
            Mode::Scavenge if !self.spaces.filter.may_hold(target.address()) || target.is_old() => {}
            Mode::Mark if self.spaces.is_marked(target) => {}
            _ => self.weak.slots.push(WeakSlot { slot: Slot(slot.into()), cleared, holder: self.holder }),
        }
    }

    /// Keeps `value` alive for as long as something else keeps `key` alive; then both are set to `cleared`.
    /// The slots must stay where they are until `sweep_weak`.
    #[inline]
    pub fn visit_ephemeron(&mut self, key: &Cell<u64>, value: &Cell<u64>, cleared: u64) {
        if self.mode == Mode::MarkStep {
            self.step_over_ephemeron(key, value);
        } else if self.mode != Mode::Verify && self.survivors().unreached(key).is_some() {
            let key = Slot(key.into());
            let value = Slot(value.into());
            self.weak.to_check.push(Ephemeron { key, value, cleared, holder: self.holder });
        } else {
            if self.mode != Mode::Mark {
                self.visit(key);
            }
            self.visit(value);
        }
    }

    /// A step cannot wait for a key, since the program may move the slots. The holder gets a second look later.
    #[inline]
    fn step_over_ephemeron(&mut self, key: &Cell<u64>, value: &Cell<u64>) {
        self.trace_again();
        self.marker.holder.ephemerons += 1;
        if self.survivors().unreached(key).is_none() {
            self.visit(value);
        } else if RawCell::from_word(value.get()).is_some() {
            self.marker.holder.awaits_keys = true;
        }
    }

    /// Visits the ephemerons whose keys have been reached. Returns whether there is anything new to trace.
    pub(crate) fn trace_ephemerons(&mut self) -> bool {
        while let Some(ephemeron) = self.weak.to_check.pop() {
            if let Some(key) = self.survivors().unreached(ephemeron.key.get()) {
                self.weak.wait(key, ephemeron);
                continue;
            }
            self.scavenger.saw_young = false;
            self.visit(ephemeron.key.get());
            self.visit(ephemeron.value.get());
            if let Some(holder) = ephemeron.holder.filter(|_| self.scavenger.saw_young) {
                self.remembered.add_small(holder);
            }
        }
        !self.work.is_empty()
    }

    pub(crate) fn settle_weak_slots(&mut self) {
        let WeakLists { slots, waiting, .. } = std::mem::take(&mut self.weak);
        let survivors = self.survivors();
        for Ephemeron { key, value, cleared, .. } in waiting.into_iter().filter_map(|(ephemeron, _)| ephemeron) {
            key.get().set(cleared);
            value.get().set(cleared);
        }
        for WeakSlot { slot, cleared, holder } in slots {
            let Some(target) = RawCell::from_word(slot.get().get()) else { continue };
            let survivor = survivors.find(target.0).map(RawCell);
            slot.get().set(survivor.map_or(cleared, RawCell::to_word));
            if let Some(holder) = holder.filter(|_| survivor.is_some_and(|survivor| !survivor.is_old())) {
                self.remembered.add_small(holder);
            }
        }
    }
}
