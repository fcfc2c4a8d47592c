//! `for…in`. While an object has the shape for which the keys were listed, a key's position says where its value lies.

use std::cell::Cell;

use upshift_ignition::bytecode::{BytecodeOffset, Reg};
use upshift_vm::{ForInKeys, Slot, Value, trace_fields};

use crate::build::Builder;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Reason, Type, Width};

/// Engine state: where `Helper::ForInNext` leaves its second result.
#[derive(Default)]
struct NextIndex(Cell<u32>);
trace_fields!(NextIndex {} untraced { 0 });

/// Where a key has come from.
#[derive(Clone, Copy)]
pub struct ForInKey {
    keys: NodeId,
    /// The loop's index after it, which counts from one.
    after: NodeId,
}

impl Builder<'_> {
    pub fn for_in_next(&mut self, object: NodeId, keys: NodeId, register: Reg, next: BytecodeOffset) -> NodeId {
        let before = self.get(register);
        let hole = self.constant(Value::HOLE);
        let index = self.emit(Op::AsInt32, &[before]);
        let first = self.int(ForInKeys::FIRST as i32);
        let one = self.int(1);
        let place = self.emit(Op::Int(IntOp::Add), &[index, first]);
        let count = self.load_int(Access::CAPACITY, keys);
        let has_more = self.emit(Op::IntCompare(Compare::Less), &[place, count]);
        let ended = self.branch_at_end(has_more, next);

        let is_unchanged = self.has_listed_shape(object, keys);
        let changed = self.branch(is_unchanged, true);
        let key = self.emit_typed(Op::Load(Access::value(0, Class::IMMUTABLE)), &[keys, place], Type::STRING);
        let after = self.emit(Op::Int(IntOp::Add), &[index, one]);
        let unchanged = (std::mem::replace(&mut self.flow, changed), key, after);

        if self.known(keys).is_some() {
            self.mark_cold();
        }
        let answer = self.address(&self.vm.state::<NextIndex>().0);
        let key = self.emit(Op::Helper(Helper::ForInNext), &[answer, object, keys, index]);
        let after = self.load_int(Access::new(0, Width::I32, Class::ENGINE), answer);
        self.set(register, after);
        self.finish_call(key);
        let is_hole = self.is(key, Type::HOLE);
        let has_key = self.emit(Op::Not, &[is_hole]);
        let all_deleted = self.branch_at_end(has_key, next);
        let key = self.emit_typed(Op::Refine, &[key], Type::STRING);

        let paths = [unchanged, (self.flow.take(), key, after), (ended, hole, before), (all_deleted, hole, after)];
        let key = self.join_iteration(paths, register);
        if self.ty(key) == Type::STRING {
            self.for_in_keys.insert(key, ForInKey { keys, after: self.get(register) });
        }
        key
    }

    fn has_listed_shape(&mut self, cell: NodeId, keys: NodeId) -> NodeId {
        let listed = self.keys_header(keys, ForInKeys::SHAPE_ID);
        let shape = self.load_int(Access::SHAPE, cell);
        self.emit(Op::IntCompare(Compare::Equal), &[shape, listed])
    }

    fn keys_header(&mut self, keys: NodeId, index: usize) -> NodeId {
        self.load(Access::value(index, Class::IMMUTABLE), keys, Type::INT32)
    }

    /// Requires that `key` is an own property of `target`, which need not be the loop's object.
    pub fn require_listed(&mut self, target: NodeId, key: ForInKey) {
        self.require_type(target, Type::CELL);
        let is_listed = self.has_listed_shape(target, key.keys);
        self.require(is_listed, Reason::WrongShape);
    }

    pub fn require_listed_field(&mut self, target: NodeId, key: ForInKey) -> NodeId {
        self.require_listed(target, key);
        let one = self.int(1);
        let index = self.emit(Op::Int(IntOp::Sub), &[key.after, one]);
        let fields = self.keys_header(key.keys, ForInKeys::FIELDS);
        self.require_ints(index, Compare::Below, fields, Reason::WrongKey);
        let in_object = self.keys_header(key.keys, ForInKeys::IN_OBJECT);
        let is_inside = self.emit(Op::IntCompare(Compare::Below), &[index, in_object]);
        let load = |b: &mut Self, first: Slot, holder, index| {
            b.emit_typed(Op::LoadAnyField(first), &[holder, index], Type::VALUE)
        };
        self.choose(
            is_inside,
            |b| load(b, Slot::InObject(0), target, index),
            |b| {
                let properties = b.load(Access::PROPERTIES, target, Type::INTERNAL);
                let index = b.emit(Op::Int(IntOp::Sub), &[index, in_object]);
                load(b, Slot::OutOfLine(1), properties, index)
            },
        )
    }
}
