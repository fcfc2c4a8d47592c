//! `--assert-types`: the code checks, as it runs, all that the graph has claimed and the lowering takes on trust.

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Rep, Type, Use};
use crate::machine::{Instr, Label, Temp, Test};

impl Lowering<'_> {
    /// The node has just got its value.
    #[inline]
    pub(super) fn assert_claim(&mut self, id: NodeId) {
        if self.graph.asserts && self.temps[id.index()].is_some() {
            self.assert_type(id, self.graph[id].ty);
        }
    }

    /// The node is about to use its inputs.
    #[inline]
    pub(super) fn assert_uses(&mut self, id: NodeId) {
        if !self.graph.asserts {
            return;
        }
        let node = &self.graph[id];
        for (nth, &input) in node.inputs.iter().enumerate() {
            let trusted = match (node.op, node.op.operands().get(nth)) {
                (Op::Is { given, .. } | Op::Truthy { given, .. }, _) => either_boxing(given),
                (Op::StrictEquals(left, right), _) => either_boxing([left, right][nth]),
                (_, used) => used.map_or(Type::all(), Use::trusted_type),
            };
            if !self.graph[input].ty.is(trusted) {
                self.assert_type(input, trusted);
            }
        }
    }

    fn assert_type(&mut self, id: NodeId, ty: Type) {
        let node = &self.graph[id];
        if !node.rep.is_value() || ty == Type::ANY || node.rep == Rep::Bool && ty == Type::BOOLEAN {
            return;
        }
        let fine = self.m.label();
        if node.rep == Rep::Float64 && ty == Type::INT32 {
            let float = self.float(id);
            let (_, is_exact) = self.exact_int(float);
            self.m.jump_if(is_exact, fine);
        }
        let value = self.tagged(id);
        if self.graph[self.graph.unrefined(id)].op.output().may_be_nothing {
            let is_nothing = self.m.test(Test::Equal, value, 0);
            self.m.jump_if(is_nothing, fine);
        }
        self.jump_on_type(value, ty, Type::ANY, true, fine.into());
        self.fail(Helper::WrongType, id, ty.bits().into(), value, fine);
    }

    pub(super) fn assert_range(&mut self, id: NodeId, min: i32, max: i32) {
        let int = self.int(id);
        let wrong = self.m.label();
        let fine = self.m.label();
        let is_too_small = self.m.test(Test::Less, int, min.into());
        self.m.jump_if(is_too_small, wrong);
        let is_within = self.m.test(Test::LessOrEqual, int, max.into());
        self.m.jump_if(is_within, fine);
        self.m.bind(wrong);
        let value = self.tagged(id);
        self.fail(Helper::WrongRange, id, u64::from(min as u32) << 32 | u64::from(max as u32), value, fine);
    }

    fn fail(&mut self, helper: Helper, id: NodeId, claim: u64, value: Temp, fine: Label) {
        let failure = self.m.cold_label();
        self.m.bind(failure);
        let [code, node, claim] = [self.env.code as u64, id.0.into(), claim].map(|word| self.m.word(word));
        self.call_rare(helper, &[code, node, claim, value]);
        self.m.end(Instr::Trap);
        self.m.bind(fine);
    }
}

/// What a test was told of a number's boxing may have changed on the way, which the test allows for.
fn either_boxing(given: Type) -> Type {
    if given.intersects(Type::DOUBLE) { given | Type::INT32 } else { given }
}
