//! Probing the megamorphic cache and the cache of keys, as `vm::ic` does in Rust.

use std::mem::offset_of;

use upshift_vm::ic::{Base, KeyCache, KeyEntry, LoadEntry, MegamorphicCache, StoreEntry};
use upshift_vm::{Header, Object};

use super::Lowering;
use crate::ir::{NodeId, Width};
use crate::machine::{Address, BinaryOp, Condition, Label, MachineType, Temp, Test, UnaryOp};

// One probe serves both kinds of entry.
const KEY: usize = offset_of!(LoadEntry, key);
const SHAPE: usize = offset_of!(LoadEntry, shape);
const _: () = assert!(KEY == offset_of!(StoreEntry, key) && SHAPE == offset_of!(StoreEntry, shape));

/// The entry that a probe has found for a cell.
struct Hit {
    cell: Temp,
    shape: Temp,
    entry: Temp,
    miss: Label,
}

impl Lowering<'_> {
    pub(super) fn as_key(&mut self, inputs: &[NodeId]) -> Temp {
        let table = self.raw(inputs[0]);
        let value = self.tagged(inputs[1]);
        const { assert!(size_of::<KeyEntry>() == 1 << KeyCache::SHIFT) };
        let offset = self.m.with_constant(BinaryOp::And, value, (KeyCache::SIZE as i64 - 1) << KeyCache::SHIFT);
        let entry = self.m.binary(BinaryOp::Add, offset, table);
        let key = self.m.load_word(entry, offset_of!(KeyEntry, key));
        let field = Some((Width::Word, offset_of!(KeyEntry, string) as i32));
        self.m.select(Condition { test: Test::Equal, left: entry, right: value, field }, key, value)
    }

    pub(super) fn cached_load(&mut self, inputs: &[NodeId]) -> Temp {
        let nothing = self.m.word(0);
        self.probe::<LoadEntry>(inputs, MegamorphicCache::SIZE, nothing, |l, hit| {
            let zero = l.m.word(0);
            let base = l.choose_base(hit, offset_of!(LoadEntry, base), zero);
            let place = l.m.load_word(hit.entry, offset_of!(LoadEntry, place));
            l.m.load(Width::Word, Address::new(base, 0).indexed(place, Width::U8))
        })
    }

    pub(super) fn cached_presence(&mut self, inputs: &[NodeId]) -> Temp {
        let unknown = self.m.int32(-1);
        self.probe::<LoadEntry>(inputs, MegamorphicCache::SIZE, unknown, |l, hit| {
            l.m.load(Width::U8, Address::new(hit.entry, offset_of!(LoadEntry, presence)))
        })
    }

    pub(super) fn cached_store(&mut self, inputs: &[NodeId]) -> Temp {
        let value = self.tagged(inputs[3]);
        let no = self.m.int32(0);
        self.probe::<StoreEntry>(inputs, MegamorphicCache::STORES, no, |l, hit| {
            let forbidden = l.m.load_word(hit.entry, offset_of!(StoreEntry, forbidden));
            l.m.jump_if(Condition::new(Test::AnyBits, value, forbidden), hit.miss);
            l.miss_if(hit, Test::Above, Width::Word, offset_of!(StoreEntry, least), value);
            let cell = l.m.load_word(hit.entry, offset_of!(StoreEntry, cell));
            let holder = l.choose_base(hit, offset_of!(StoreEntry, base), cell);
            let capacity = l.m.load(Width::I32, Address::new(holder, 0));
            l.miss_if(hit, Test::Above, Width::I32, offset_of!(StoreEntry, capacity), capacity);

            // To the marker, a shape's id is a pointer too.
            let is_quiet = l.m.label();
            let needs_barrier = l.has_flag(hit.cell, Header::NEEDS_BARRIER);
            l.m.jump_if(!needs_barrier, is_quiet);
            l.miss_if(hit, Test::NotEqual, Width::I32, offset_of!(StoreEntry, next), hit.shape);
            l.m.bind(is_quiet);
            if l.needs_barrier(inputs[3]) {
                let is_quiet = l.m.label();
                let needs_barrier = l.has_flag(holder, Header::NEEDS_BARRIER);
                l.m.jump_if(!needs_barrier, is_quiet);
                let is_cell = l.is_cell(value);
                l.m.jump_if(is_cell, hit.miss);
                l.m.bind(is_quiet);
            }

            let offset = l.m.load_word(hit.entry, offset_of!(StoreEntry, offset));
            l.m.store(Width::Word, value, Address::new(holder, 0).indexed(offset, Width::U8));
            let next = l.m.load(Width::I32, Address::new(hit.entry, offset_of!(StoreEntry, next)));
            l.m.store(Width::I32, next, Address::new(hit.cell, 0));
            l.m.int32(1)
        })
    }

    /// The inputs begin with a table of `size` entries, a cell and a key.
    fn probe<Entry>(
        &mut self,
        inputs: &[NodeId],
        size: usize,
        on_miss: Temp,
        on_hit: impl FnOnce(&mut Self, &Hit) -> Temp,
    ) -> Temp {
        let table = self.raw(inputs[0]);
        let cell = self.tagged(inputs[1]);
        let key = self.tagged(inputs[2]);
        let done = self.m.join_label([self.m.function.ty(on_miss)]);
        let shape = self.m.load(Width::I32, Address::new(cell, 0));
        let index = self.cache_index(shape, key, size);
        let offset = self.m.with_constant(BinaryOp::Shl, index, size_of::<Entry>().ilog2().into());
        let offset = self.m.unary(UnaryOp::ZeroExtend, offset);
        let hit = Hit { cell, shape, entry: self.m.binary(BinaryOp::Add, offset, table), miss: self.m.cold_label() };
        self.miss_if(&hit, Test::NotEqual, Width::Word, KEY, key);
        self.miss_if(&hit, Test::NotEqual, Width::I32, SHAPE, shape);
        let result = on_hit(self, &hit);
        self.m.jump_with(done, &[result]);
        self.m.bind(hit.miss);
        self.m.jump_with(done, &[on_miss]);
        self.m.bind_join(done)
    }

    /// The index has few bits, so 32 are enough to compute it.
    fn cache_index(&mut self, shape: Temp, key: Temp, size: usize) -> Temp {
        debug_assert!(self.m.function.ty(shape) == MachineType::Int32);
        let spread = self.m.with_constant(BinaryOp::Mul, shape, MegamorphicCache::SHAPE_FACTOR as i64);
        let key_bits = self.m.with_constant(BinaryOp::Shr, key, MegamorphicCache::KEY_SHIFT as i64);
        let key_bits = self.m.unary(UnaryOp::Narrow, key_bits);
        let hash = self.m.binary(BinaryOp::Add, spread, key_bits);
        self.m.with_constant(BinaryOp::And, hash, size as i64 - 1)
    }

    /// Compares a field of the entry with `right`.
    fn miss_if(&mut self, hit: &Hit, test: Test, width: Width, offset: usize, right: Temp) {
        self.m.jump_if(Condition { test, left: hit.entry, right, field: Some((width, offset as i32)) }, hit.miss);
    }

    /// What the entry's [`Base`], which lies at `offset`, stands for.
    fn choose_base(&mut self, hit: &Hit, offset: usize, absolute: Temp) -> Temp {
        // Every cell that has a shape is large enough for this load, even a string.
        let properties = self.m.load_word(hit.cell, Object::PROPERTIES_OFFSET);
        let mut base = absolute;
        for (choice, candidate) in [(Base::Object, hit.cell), (Base::Properties, properties)] {
            let is_chosen = self.m.test_field(Test::Equal, Width::I32, hit.entry, offset, choice as i64);
            base = self.m.select(is_chosen, candidate, base);
        }
        base
    }
}
