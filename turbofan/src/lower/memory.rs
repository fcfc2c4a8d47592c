//! Loads, stores, and the lookups that walk the heap.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upshift_vm::ic::{LoadEntry, MegamorphicCache};
use upshift_vm::{Header, JsString, Kind, Object, Shape};

use super::{Lowering, flags};
use crate::helpers::Helper;
use crate::ir::{Access, NodeId, Op, Reason, Rep, Type, Width};

impl Lowering<'_> {
    /// `base + index * bytes`. An int32 index is not negative.
    fn indexed(&mut self, base: Value, index: Value, bytes: usize) -> Value {
        let index = if self.b.func.dfg.value_type(index) == I64 { index } else { self.ins().uextend(I64, index) };
        let offset = if bytes == 1 { index } else { self.ins().ishl_imm_u(index, i64::from(bytes.ilog2())) };
        self.ins().iadd(base, offset)
    }

    /// The base, and the address to which the access's offset is added.
    pub(super) fn place(&mut self, access: Access, operands: &[NodeId]) -> (Value, Value) {
        let base = self.tagged(operands[0]);
        let Some(&index) = operands.get(1) else { return (base, base) };
        let index = if self.graph[index].ty == Type::WORD { self.raw(index) } else { self.int(index) };
        (base, self.indexed(base, index, access.width.bytes() as usize))
    }

    pub(super) fn load(&mut self, access: Access, operands: &[NodeId]) -> Value {
        let ((_, address), offset) = (self.place(access, operands), access.offset);
        match access.width {
            Width::Tagged | Width::Word => self.ins().load(I64, flags(), address, offset),
            Width::I8 => self.ins().sload8(I32, flags(), address, offset),
            Width::U8 => self.ins().uload8(I32, flags(), address, offset),
            Width::I16 => self.ins().sload16(I32, flags(), address, offset),
            Width::U16 => self.ins().uload16(I32, flags(), address, offset),
            Width::I32 => self.ins().load(I32, flags(), address, offset),
            Width::F64 => self.ins().load(F64, flags(), address, offset),
            Width::F32 => {
                let single = self.ins().load(F32, flags(), address, offset);
                self.ins().fpromote(F64, single)
            }
        }
    }

    /// Stores with no barrier, and returns what it stored.
    pub(super) fn write(&mut self, width: Width, node: NodeId, address: Value, offset: i32) -> Value {
        let value = match width {
            Width::Tagged | Width::Word => self.tagged(node),
            Width::F64 => self.float(node),
            Width::F32 => {
                let double = self.float(node);
                self.ins().fdemote(F32, double)
            }
            _ => self.int(node),
        };
        match width.bytes() {
            1 => self.ins().istore8(flags(), value, address, offset),
            2 => self.ins().istore16(flags(), value, address, offset),
            _ => self.ins().store(flags(), value, address, offset),
        };
        value
    }

    pub(super) fn store(&mut self, access: Access, operands: &[NodeId]) {
        let (holder, address) = self.place(access, &operands[1..]);
        let value = self.write(access.width, operands[0], address, access.offset);
        if access.width != Width::Tagged || !self.needs_barrier(operands[0]) {
            return;
        }
        let (barrier, done, was_cold) = (self.cold_block(), self.new_block(), self.is_cold);
        let needs_barrier = self.has_flag(holder, Header::NEEDS_BARRIER);
        self.ins().brif(needs_barrier, barrier, &[], done, &[]);
        self.b.switch_to_block(barrier);
        self.is_cold = true;
        let (remember, flag) = (self.cold_block(), self.address(self.env.marking_flag));
        self.leave_if_young(operands[0], value, remember, done);
        let is_marking = self.ins().uload8(I32, flags(), flag, 0);
        self.ins().brif(is_marking, remember, &[], done, &[]);
        self.b.switch_to_block(remember);
        let slot = self.ins().iadd_imm_s(address, i64::from(access.offset));
        self.call_helper(Helper::Remember, &[holder, slot]);
        self.ins().jump(done, &[]);
        self.is_cold = was_cold;
        self.b.switch_to_block(done);
    }

    /// A constant is old, and the marker keeps the constants of code that runs.
    pub(super) fn needs_barrier(&self, node: NodeId) -> bool {
        let node = &self.graph[node];
        node.rep == Rep::Tagged && node.ty.intersects(Type::CELL) && !matches!(node.op, Op::Constant(_))
    }

    /// Goes on if the value is an old cell.
    pub(super) fn leave_if_young(&mut self, node: NodeId, value: Value, young: Block, no_cell: Block) {
        if !self.graph[node].ty.is(Type::CELL) {
            let is_cell = self.is_cell(value);
            self.leave_unless(is_cell, no_cell);
        }
        let is_old = self.has_flag(value, Header::OLD);
        self.leave_unless(is_old, young);
    }

    fn has_flag(&mut self, cell: Value, flag: u8) -> Value {
        let (all, flag) = (self.ins().uload8(I32, flags(), cell, Header::FLAGS_OFFSET as i32), self.int32(flag.into()));
        let masked = self.ins().band(all, flag);
        self.compare_int(IntCC::NotEqual, masked, 0)
    }

    pub(super) fn char_code_at(&mut self, string: NodeId, index: NodeId) -> Value {
        let (string, index, (done, result)) = (self.tagged(string), self.int(index), self.join_block(I32));
        let (pair, rope) = (self.new_block(), self.cold_block());
        let kind = self.kind_of(string);
        let is_flat = self.compare_int(IntCC::UnsignedLessThan, kind, Kind::SliceString as i32);
        self.leave_unless(is_flat, pair);
        let unit = self.flat_char_code_at(string, kind, index);
        self.jump_with(done, unit);

        self.b.switch_to_block(pair);
        let is_rope = self.compare_int(IntCC::Equal, kind, Kind::RopeString as i32);
        self.leave_if(is_rope, rope);
        let base = self.load_word(string, JsString::DATA_OFFSET);
        let start = self.ins().load(I32, flags(), string, JsString::DATA_OFFSET as i32 + 8);
        let (kind, index_in_base) = (self.kind_of(base), self.ins().iadd(start, index));
        let unit = self.flat_char_code_at(base, kind, index_in_base);
        self.jump_with(done, unit);

        self.b.switch_to_block(rope);
        let index = self.ins().uextend(I64, index);
        let unit = self.call_helper(Helper::RopeCharCodeAt, &[string, index]);
        let unit = self.ins().ireduce(I32, unit);
        self.jump_with(done, unit);
        self.b.switch_to_block(done);
        result
    }

    fn flat_char_code_at(&mut self, string: Value, kind: Value, index: Value) -> Value {
        let is_latin1 = self.compare_int(IntCC::Equal, kind, Kind::Latin1String as i32);
        let narrow = |l: &mut Self| {
            let address = l.indexed(string, index, 1);
            l.ins().uload8(I32, flags(), address, JsString::DATA_OFFSET as i32)
        };
        self.either((is_latin1, true), I32, narrow, |l| {
            let address = l.indexed(string, index, 2);
            l.ins().uload16(I32, flags(), address, JsString::DATA_OFFSET as i32)
        })
    }

    pub(super) fn inherits_from(&mut self, id: NodeId) -> Value {
        let [object, wanted] = [0, 1].map(|nth| self.tagged(self.graph[id].inputs[nth]));
        let ((step, current), (done, result), end) = (self.join_block(I64), self.join_block(I8), self.new_block());
        let table = self.address(self.env.shape_table);
        let shapes = self.load_word(table, 0);
        self.jump_with(step, object);

        self.b.switch_to_block(step);
        let shape_id = self.ins().load(I32, flags(), current, 0);
        let entry = self.indexed(shapes, shape_id, 8);
        let shape = self.load_word(entry, 0);
        let prototype = self.load_word(shape, Shape::PROTOTYPE_OFFSET);
        let (is_it, yes, onward) =
            (self.ins().icmp(IntCC::Equal, prototype, wanted), self.ins().iconst(I8, 1), self.new_block());
        self.ins().brif(is_it, done, &[yes.into()], onward, &[]);
        self.b.switch_to_block(onward);
        self.ins().brif(prototype, step, &[prototype.into()], end, &[]);

        // A proxy's shape has no prototype.
        self.b.switch_to_block(end);
        let (kind, exit) = (self.kind_of(current), self.exit(id, Reason::Proxy, None));
        for proxy in [Kind::Proxy, Kind::CallableProxy] {
            let is_proxy = self.compare_int(IntCC::Equal, kind, proxy as i32);
            self.leave_if(is_proxy, exit);
        }
        let no = self.ins().iconst(I8, 0);
        self.jump_with(done, no);
        self.b.switch_to_block(done);
        result
    }

    /// `MegamorphicCache::try_load`.
    pub(super) fn cached_load(&mut self, cell: NodeId, key: NodeId) -> Value {
        let (cell, key, (done, result), miss) =
            (self.tagged(cell), self.tagged(key), self.join_block(I64), self.cold_block());
        let (shape, factor) = (self.ins().uload32(flags(), cell, 0), self.word(MegamorphicCache::SHAPE_FACTOR as u64));
        let (spread, key_bits) =
            (self.ins().imul(shape, factor), self.ins().ushr_imm_u(key, MegamorphicCache::KEY_SHIFT as i64));
        let hash = self.ins().iadd(spread, key_bits);
        let (index, table) =
            (self.ins().band_imm_s(hash, MegamorphicCache::SIZE as i64 - 1), self.address(self.env.megamorphic_loads));
        let entry = self.indexed(table, index, size_of::<LoadEntry>());
        let cached_key = self.load_word(entry, offset_of!(LoadEntry, key));
        let cached_shape = self.ins().uload32(flags(), entry, offset_of!(LoadEntry, shape) as i32);
        for (cached, actual) in [(cached_key, key), (cached_shape, shape)] {
            let matches = self.ins().icmp(IntCC::Equal, cached, actual);
            self.leave_unless(matches, miss);
        }
        // Every cell that has a shape is large enough for the load of `properties`, even a string.
        let from = self.ins().load(I32, flags(), entry, offset_of!(LoadEntry, base) as i32);
        let (properties, mut base) = (self.load_word(cell, Object::PROPERTIES_OFFSET), self.word(0));
        for (choice, candidate) in [(LoadEntry::FROM_OBJECT, cell), (LoadEntry::FROM_PROPERTIES, properties)] {
            let is_chosen = self.compare_int(IntCC::Equal, from, choice as i32);
            base = self.ins().select(is_chosen, candidate, base);
        }
        let place = self.load_word(entry, offset_of!(LoadEntry, place));
        let address = self.ins().iadd(base, place);
        let value = self.load_word(address, 0);
        self.jump_with(done, value);

        self.b.switch_to_block(miss);
        let nothing = self.word(0);
        self.jump_with(done, nothing);
        self.b.switch_to_block(done);
        result
    }
}
