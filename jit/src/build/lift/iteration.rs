//! The steps of `for…of` over a plain array.

use upshift_ignition::bytecode::{BytecodeOffset, Feedback, Instr, PropertySiteId, Reg, decode_at};
use upshift_vm::ic::{Iterables, SiteFlags};
use upshift_vm::{Protector, Value};

use crate::build::guards::Indexed;
use crate::build::{Builder, Flow};
use crate::helpers::Helper;
use crate::ir::{Access, Checked, Compare, NodeId, Op};

impl Builder<'_> {
    pub fn jump_if_plain_array(&mut self, value: NodeId, target: BytecodeOffset, feedback: Feedback) {
        let seen = Iterables::from_bits_retain(feedback.0);
        // Falling through is right for any value.
        if self.exit_unless(feedback.0 != 0)
            || seen == Iterables::ITERATORS
            || !self.assume_protector(Protector::ArrayIteration)
        {
            return;
        }
        let plain = |b: &mut Self| {
            if !b.is_pristine_rest(value) {
                b.require_plain_array(value, seen.contains(Iterables::OTHER_ARRAYS));
            }
            b.jump(target);
            value
        };
        self.speculate(seen.is_empty() || seen.contains(Iterables::ITERATORS), plain, |_| value);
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
        let ended = self.branch_at_end(has_more, next);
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

    /// Goes on if an iteration `has_more`, and returns the other path, unless the `next` bytecode says where that leads.
    pub fn branch_at_end(&mut self, has_more: NodeId, next: BytecodeOffset) -> Option<Flow> {
        let onward = self.branch(has_more, false);
        if let (Instr::JumpIfHole { target }, _) = decode_at(&self.body().unit.code.bytes, next) {
            // Jumping now spares the element a phi with the hole.
            let hole = self.constant(Value::HOLE);
            self.jump_in(self.frames.len() - 1, target, hole);
        }
        std::mem::replace(&mut self.flow, onward)
    }

    /// Joins paths that each have a result and a new index.
    pub fn join_iteration<const N: usize>(
        &mut self,
        paths: [(Option<Flow>, NodeId, NodeId); N],
        register: Reg,
    ) -> NodeId {
        let paths = paths.into_iter().filter_map(|(flow, result, index)| Some((flow?, result, index)));
        let (flows, results, indices) = paths.collect();
        let [result, index] = self.merge(flows, &[results, indices])[..] else { return self.undefined() };
        self.set(register, index);
        result
    }
}
