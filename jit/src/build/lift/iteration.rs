//! The steps of `for…of` over a plain array, and of `for…in`.

use std::cell::Cell;

use upshift_ignition::bytecode::{BytecodeOffset, Feedback, Instr, PropertySiteId, Reg, decode_at};
use upshift_vm::ic::SiteFlags;
use upshift_vm::{ForInKeys, Protector, Value, trace_fields};

use crate::build::guards::Indexed;
use crate::build::{Builder, Flow};
use crate::helpers::Helper;
use crate::ir::{Access, Checked, Class, Compare, IntOp, NodeId, Op, Type, Width};

/// Engine state: where `Helper::ForInNext` leaves its second result.
#[derive(Default)]
struct NextIndex(Cell<u32>);
trace_fields!(NextIndex {} untraced { 0 });

impl Builder<'_> {
    pub fn jump_if_plain_array(&mut self, value: NodeId, target: BytecodeOffset, feedback: Feedback) {
        const ONLY_ARRAYS: u8 = 1;
        const ONLY_ITERATORS: u8 = 2;
        // Falling through is right for any value.
        if self.exit_unless(feedback.0 != 0)
            || feedback.0 == ONLY_ITERATORS
            || !self.assume_protector(Protector::ArrayIteration)
        {
            return;
        }
        let plain = |b: &mut Self| {
            b.require_shape(value, b.initial_array_shape());
            b.jump(target);
            value
        };
        self.speculate(feedback.0 != ONLY_ARRAYS, plain, |_| value);
    }

    pub fn array_next(&mut self, array: NodeId, register: Reg, site: PropertySiteId, next: BytecodeOffset) -> NodeId {
        let Some(site) = self.property_site(site) else { return array };
        let before = self.get(register);
        let one = self.int(1);
        let hole = self.constant(Value::HOLE);
        let index = self.emit(Op::CheckInt32, &[before]);
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        // No array that is worth optimizing for is long enough for this to exit.
        let after = self.emit(Op::Checked(Checked::Add), &[index, one]);
        let has_more = self.emit(Op::IntCompare(Compare::Below), &[index, length]);
        let mut ended = self.branch(has_more, false);
        if let (Instr::JumpIfHole { target }, _) = decode_at(&self.body().unit.code.bytes, next) {
            // Jumping now spares the element a phi with the hole.
            self.jump_in(self.frames.len() - 1, target, hole);
        }
        std::mem::swap(&mut self.flow, &mut ended);
        let generic = |b: &mut Self| {
            let address = b.address(site);
            b.set(register, after);
            b.helper(Helper::GetKeyed, &[address, array, index])
        };
        let is_slow = site.flags().contains(SiteFlags::SLOW_ELEMENT);
        let element = self.speculate(is_slow, |b| b.load_element(site, Indexed::iterated_array(array), index), generic);
        let paths = [(self.flow.take(), element, after), (ended, hole, before)];
        self.join_iteration(paths, register)
    }

    pub fn for_in_next(&mut self, object: NodeId, keys: NodeId, register: Reg) -> NodeId {
        let before = self.get(register);
        let hole = self.constant(Value::HOLE);
        let index = self.emit(Op::AsInt32, &[before]);
        let first = self.int(ForInKeys::FIRST as i32);
        let one = self.int(1);
        let place = self.emit(Op::Int(IntOp::Add), &[index, first]);
        let count = self.load_int(Access::CAPACITY, keys);
        let has_more = self.emit(Op::IntCompare(Compare::Less), &[place, count]);
        let ended = self.branch(has_more, true);

        let cached = self.load(Access::value(ForInKeys::SHAPE_ID, Class::IMMUTABLE), keys, Type::INT32);
        let shape = self.load_int(Access::SHAPE, object);
        let is_unchanged = self.emit(Op::IntCompare(Compare::Equal), &[shape, cached]);
        let changed = self.branch(is_unchanged, true);
        let key = self.emit_typed(Op::Load(Access::value(0, Class::IMMUTABLE)), &[keys, place], Type::STRING);
        let after = self.emit(Op::Int(IntOp::Add), &[index, one]);
        let unchanged = (std::mem::replace(&mut self.flow, changed), key, after);

        let answer = self.address(&self.vm.state::<NextIndex>().0);
        let key = self.emit(Op::Helper(Helper::ForInNext), &[answer, object, keys, index]);
        let after = self.load_int(Access::new(0, Width::I32, Class::ENGINE), answer);
        self.set(register, after);
        self.finish_call(key);
        let paths = [unchanged, (self.flow.take(), key, after), (ended, hole, before)];
        self.join_iteration(paths, register)
    }

    /// Joins paths that each have a result and a new index.
    fn join_iteration<const N: usize>(&mut self, paths: [(Option<Flow>, NodeId, NodeId); N], register: Reg) -> NodeId {
        let paths = paths.into_iter().filter_map(|(flow, result, index)| Some((flow?, result, index)));
        let (flows, results, indices) = paths.collect();
        let [result, index] = self.merge(flows, &[results, indices])[..] else { return self.undefined() };
        self.set(register, index);
        result
    }
}
