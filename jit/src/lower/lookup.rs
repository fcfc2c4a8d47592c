//! The operations that find their way through the heap: into a string, up a prototype chain, or to a cached property.

use std::mem::offset_of;

use upshift_vm::ic::{LoadEntry, MegamorphicCache};
use upshift_vm::{JsString, Kind, Object, Shape};

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{NodeId, Reason, Width};
use crate::machine::{Address, BinaryOp, Condition, MachineType, Target, Temp, Test, UnaryOp};

impl Lowering<'_> {
    pub(super) fn char_code_at(&mut self, string: NodeId, index: NodeId) -> Temp {
        let string = self.tagged(string);
        let index = self.int(index);
        let done = self.m.join_label([MachineType::Int32]);
        let pair = self.m.label();
        let rope = self.m.cold_label();
        let is_pair = self.test_kind(Test::AboveOrEqual, string, Kind::SliceString);
        self.m.jump_if(is_pair, pair);
        let unit = self.flat_char_code_at(string, index);
        self.m.jump_with(done, &[unit]);

        self.m.bind(pair);
        let is_rope = self.test_kind(Test::Equal, string, Kind::RopeString);
        self.m.jump_if(is_rope, rope);
        let base = self.m.load_word(string, JsString::DATA_OFFSET);
        let start = self.m.load(Width::I32, Address::new(string, JsString::DATA_OFFSET + 8));
        let index_in_base = self.m.binary(BinaryOp::Add, start, index);
        let unit = self.flat_char_code_at(base, index_in_base);
        self.m.jump_with(done, &[unit]);

        self.m.bind(rope);
        let index = self.m.unary(UnaryOp::ZeroExtend, index);
        let unit = self.call_rare(Helper::RopeCharCodeAt, &[string, index]);
        let unit = self.m.unary(UnaryOp::Narrow, unit);
        self.m.jump_with(done, &[unit]);
        self.m.bind_join(done)
    }

    fn flat_char_code_at(&mut self, string: Temp, index: Temp) -> Temp {
        let is_latin1 = self.test_kind(Test::Equal, string, Kind::Latin1String);
        let unit = |width| {
            move |l: &mut Self| l.m.load(width, Address::new(string, JsString::DATA_OFFSET).indexed(index, width))
        };
        self.usually(is_latin1, MachineType::Int32, unit(Width::U8), unit(Width::U16))
    }

    pub(super) fn inherits_from(&mut self, id: NodeId) -> Temp {
        let [object, wanted] = [0, 1].map(|nth| self.tagged(self.graph[id].inputs[nth]));
        let step = self.m.loop_label([MachineType::Word]);
        let [found, end] = [self.m.label(), self.m.label()];
        let done = self.m.join_label([MachineType::Int32]);
        let table = self.absolute(self.env.shape_table);
        let shapes = self.m.load(Width::Word, table);
        self.m.jump_with(step, &[object]);

        let current = self.m.bind_join(step);
        let shape_id = self.m.load(Width::I32, Address::new(current, 0));
        let shape = self.m.load(Width::Word, Address::new(shapes, 0).indexed(shape_id, Width::Word));
        let prototype = self.m.load_word(shape, Shape::PROTOTYPE_OFFSET);
        self.m.jump_if(Condition::new(Test::Equal, prototype, wanted), found);
        let is_last = self.m.test(Test::Equal, prototype, 0);
        self.m.jump_if(is_last, end);
        self.m.jump_with(step, &[prototype]);

        // A proxy's shape has no prototype.
        self.m.bind(end);
        let exit = self.exit(id, Reason::Proxy, None);
        for proxy in [Kind::Proxy, Kind::CallableProxy] {
            let is_proxy = self.test_kind(Test::Equal, current, proxy);
            self.m.jump_if(is_proxy, Target::Exit(exit));
        }
        let no = self.m.int32(0);
        self.m.jump_with(done, &[no]);
        self.m.bind(found);
        let yes = self.m.int32(1);
        self.m.jump_with(done, &[yes]);
        self.m.bind_join(done)
    }

    /// `MegamorphicCache::try_load`.
    pub(super) fn cached_load(&mut self, cell: NodeId, key: NodeId) -> Temp {
        let cell = self.tagged(cell);
        let key = self.tagged(key);
        let done = self.m.join_label([MachineType::Word]);
        let miss = self.m.cold_label();
        let shape = self.m.load(Width::I32, Address::new(cell, 0));
        let entry = self.cache_entry(shape, key);
        for (offset, width, actual) in
            [(offset_of!(LoadEntry, key), Width::Word, key), (offset_of!(LoadEntry, shape), Width::I32, shape)]
        {
            let field = Some((width, offset as i32));
            self.m.jump_if(Condition { test: Test::NotEqual, left: entry, right: actual, field }, miss);
        }
        // Every cell that has a shape is large enough for the load of `properties`, even a string.
        let properties = self.m.load_word(cell, Object::PROPERTIES_OFFSET);
        let mut base = self.m.word(0);
        for (choice, candidate) in [(LoadEntry::FROM_OBJECT, cell), (LoadEntry::FROM_PROPERTIES, properties)] {
            let is_chosen =
                self.m.test_field(Test::Equal, Width::I32, entry, offset_of!(LoadEntry, base), choice.into());
            base = self.m.select(is_chosen, candidate, base);
        }
        let place = self.m.load_word(entry, offset_of!(LoadEntry, place));
        let value = self.m.load(Width::Word, Address::new(base, 0).indexed(place, Width::U8));
        self.m.jump_with(done, &[value]);

        self.m.bind(miss);
        let nothing = self.m.word(0);
        self.m.jump_with(done, &[nothing]);
        self.m.bind_join(done)
    }

    /// The index has few bits, so 32 are enough to compute it.
    fn cache_entry(&mut self, shape: Temp, key: Temp) -> Temp {
        let spread = self.m.with_constant(BinaryOp::Mul, shape, MegamorphicCache::SHAPE_FACTOR as i64);
        let key_bits = self.m.with_constant(BinaryOp::Shr, key, MegamorphicCache::KEY_SHIFT as i64);
        let key_bits = self.m.unary(UnaryOp::Narrow, key_bits);
        let hash = self.m.binary(BinaryOp::Add, spread, key_bits);
        let index = self.m.with_constant(BinaryOp::And, hash, MegamorphicCache::SIZE as i64 - 1);
        let offset = self.m.with_constant(BinaryOp::Shl, index, size_of::<LoadEntry>().ilog2().into());
        let offset = self.m.unary(UnaryOp::ZeroExtend, offset);
        self.m.with_constant(BinaryOp::Add, offset, self.env.megamorphic_loads as i64)
    }
}
