//! Conditions, as control flow. Each function here jumps if its condition is as `expected`, and otherwise goes on.

use smallvec::SmallVec;
use upshift_vm::{JsString, ShapeId, Tier, Value};

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{Access, Compare, NodeId, Op, Rep, Type, Width};
use crate::machine::{Condition, Label, MachineType, Target, Temp, Test, UnaryOp};

/// The two ends of a test that decides in several places. One of them is where the code goes on.
#[derive(Clone, Copy)]
pub struct Ends {
    pub yes: Target,
    pub no: Target,
    expected: bool,
    onward: Label,
}

impl Ends {
    pub fn of(self, answer: bool) -> Target {
        if answer { self.yes } else { self.no }
    }
}

impl Lowering<'_> {
    pub(super) fn ends(&mut self, expected: bool, target: Target) -> Ends {
        let onward = self.m.label();
        let [yes, no] = if expected { [target, onward.into()] } else { [onward.into(), target] };
        Ends { yes, no, expected, onward }
    }

    /// Ends the path: `condition` has the last word.
    pub(super) fn decide(&mut self, condition: Condition, ends: Ends) {
        self.m.jump_if(condition.is(ends.expected), ends.of(ends.expected));
        self.m.jump(ends.onward);
    }

    /// Likewise, as the last step of the whole test. With no condition, the answer is no.
    pub(super) fn finish(&mut self, condition: Option<Condition>, ends: Ends) {
        match condition {
            Some(condition) => self.m.jump_if(condition.is(ends.expected), ends.of(ends.expected)),
            None if ends.expected => {}
            None => self.m.jump(ends.no),
        }
        self.m.bind(ends.onward);
    }

    pub(super) fn condition_value(&mut self, id: NodeId) -> Temp {
        if let Some(condition) = self.comparison(id) {
            return self.m.set(condition);
        }
        let no = self.m.label();
        let join = self.m.join_label([MachineType::Int32]);
        self.jump_on(id, false, no.into());
        let one = self.m.int32(1);
        self.m.jump_with(join, &[one]);
        self.m.bind(no);
        let zero = self.m.int32(0);
        self.m.jump_with(join, &[zero]);
        self.m.bind_join(join)
    }

    /// A condition that is one instruction.
    fn comparison(&mut self, id: NodeId) -> Option<Condition> {
        let inputs = &self.graph[id].inputs;
        let (compare, rep) = match self.graph[id].op {
            Op::IntCompare(compare) => (compare, Rep::Int32),
            Op::FloatCompare(compare) => (compare, Rep::Float64),
            Op::WordCompare(compare) => (compare, Rep::Word),
            Op::Same => (Compare::Equal, Rep::Tagged),
            Op::IsNothing => {
                let outcome = self.raw(inputs[0]);
                return Some(self.m.test(Test::Equal, outcome, 0));
            }
            Op::BigIntFits(form) => return Some(self.bigint_fits(inputs[0], form)),
            Op::HasShape { shape, .. } => {
                let cell = self.tagged(inputs[0]);
                return Some(self.m.test_field(Test::Equal, Width::I32, cell, 0, shape.0.into()));
            }
            _ => return None,
        };
        let (on_ints, mirrored, on_floats) = match compare {
            Compare::Equal => (Test::Equal, Test::Equal, Test::FloatEqual),
            Compare::Less => (Test::Less, Test::Greater, Test::FloatLess),
            Compare::LessOrEqual => (Test::LessOrEqual, Test::GreaterOrEqual, Test::FloatLessOrEqual),
            Compare::Below => (Test::Below, Test::Above, Test::FloatLess),
            Compare::BelowOrEqual => (Test::BelowOrEqual, Test::AboveOrEqual, Test::FloatLessOrEqual),
        };
        let [left, right] = [0, 1].map(|nth| self.as_rep(inputs[nth], rep));
        Some(match rep {
            Rep::Float64 => Condition::new(on_floats, left, right),
            // A constant can be a part of the instruction only on the right.
            _ if self.graph[inputs[0]].op.is_constant() => Condition::new(mirrored, right, left),
            _ => Condition::new(on_ints, left, right),
        })
    }

    fn jump_on_shapes(&mut self, cell: NodeId, shapes: &[ShapeId], ends: Ends) {
        let actual = self.load(Access::SHAPE, &[cell]);
        let (last, others) = shapes.split_last().expect("there are several");
        for shape in others {
            let matches = self.m.test(Test::Equal, actual, shape.0.into());
            self.m.jump_if(matches, ends.yes);
        }
        let matches = self.m.test(Test::Equal, actual, last.0.into());
        self.finish(Some(matches), ends);
    }

    pub(super) fn jump_on(&mut self, id: NodeId, expected: bool, target: Target) {
        let node = &self.graph[id];
        let is_value = !node.op.is_condition() || self.temps[id.index()].is_some();
        if !is_value {
            self.assert_uses(id);
        }
        let given = |nth: usize, given: Type| given.narrowed(self.graph[node.inputs[nth]].ty);
        let condition = match node.op {
            _ if is_value => self.is_true(id),
            Op::Not => return self.jump_on(node.inputs[0], !expected, target),
            Op::Is { test, given: claimed } => {
                let given = given(0, claimed);
                let value = self.tagged(node.inputs[0]);
                return self.jump_on_type(value, test, given, expected, target);
            }
            Op::Truthy { given: claimed, likely } => {
                let given = given(0, claimed);
                let ends = self.ends(expected, target);
                return self.jump_on_truthiness(node.inputs[0], given, likely, ends);
            }
            Op::StrictEquals(left, right) => {
                let types = [given(0, left), given(1, right)];
                let ends = self.ends(expected, target);
                return self.jump_on_equality([node.inputs[0], node.inputs[1]], types, ends);
            }
            Op::HasShapeAmong { shapes, .. } => {
                let ends = self.ends(expected, target);
                return self.jump_on_shapes(node.inputs[0], &self.graph.shape_sets[shapes.index()], ends);
            }
            Op::IsShortText { length } => {
                let ends = self.ends(expected, target);
                return self.jump_on_short_text(&node.inputs, length.into(), ends);
            }
            Op::HasShortText { length } => {
                let ends = self.ends(expected, target);
                return self.jump_on_text_at(&node.inputs, length.into(), ends);
            }
            _ => self.comparison(id).expect("the other conditions are comparisons"),
        };
        self.m.jump_if(condition.is(expected), target);
    }

    fn is_nonzero(&mut self, float: Temp) -> Condition {
        let size = self.m.unary(UnaryOp::Abs, float);
        Condition::new(Test::FloatLess, self.m.float(0.0), size)
    }

    fn jump_on_truthiness(&mut self, node: NodeId, given: Type, likely: Type, ends: Ends) {
        let value = self.raw(node);
        if self.graph[node].rep != Rep::Tagged {
            let is_float = self.graph[node].rep == Rep::Float64;
            let holds = if is_float { self.is_nonzero(value) } else { self.m.test(Test::NotEqual, value, 0) };
            return self.finish(Some(holds), ends);
        }
        let mut rest = given.narrowed(Type::VALUE);
        // Feedback leaves booleans out, so they are likeliest if there is nothing else.
        let order = [Type::OBJECT, Type::INT32, Type::NULLISH, Type::BOOLEAN, Type::STRING, Type::DOUBLE];
        let (expected, others): (SmallVec<[Type; 6]>, SmallVec<[Type; 6]>) =
            order.into_iter().filter(|&ty| rest.intersects(ty)).partition(|&ty| (rest & likely).intersects(ty));
        // No exit reports another type, so feedback ends where quick code begins. The top tier is ready for any.
        let others = others.into_iter().filter(|_| self.env.tier == Tier::TurboFan);
        for (nth, ty) in expected.iter().copied().chain(others).enumerate() {
            if nth == expected.len() {
                let cold = self.m.cold_label();
                self.m.bind(cold);
            }
            if ty == Type::OBJECT || ty == Type::NULLISH {
                self.jump_on_type(value, ty, rest, true, ends.of(ty == Type::OBJECT));
            } else if rest.is(ty) {
                let holds = self.is_truthy_as(value, ty);
                return self.finish(Some(holds), ends);
            } else if ty == Type::BOOLEAN {
                for answer in [true, false] {
                    let is_it = self.m.test(Test::Equal, value, Value::boolean(answer).bits() as i64);
                    self.m.jump_if(is_it, ends.of(answer));
                }
            } else {
                let other = self.m.label();
                self.jump_on_type(value, ty, rest, false, other.into());
                let holds = self.is_truthy_as(value, ty);
                self.decide(holds, ends);
                self.m.bind(other);
            }
            rest -= ty;
        }
        self.finish_with_helper(Helper::IsTruthy, &[value], ends);
    }

    fn is_truthy_as(&mut self, value: Temp, ty: Type) -> Condition {
        match ty {
            Type::BOOLEAN => self.m.test(Test::Equal, value, Value::TRUE.bits() as i64),
            Type::STRING => self.m.test_field(Test::NotEqual, Width::I32, value, JsString::LENGTH_OFFSET, 0),
            Type::INT32 => {
                let int = self.m.unary(UnaryOp::Narrow, value);
                self.m.test(Test::NotEqual, int, 0)
            }
            _ => {
                let float = self.unbox_double(value);
                self.is_nonzero(float)
            }
        }
    }

    fn finish_with_helper(&mut self, helper: Helper, arguments: &[Temp], ends: Ends) {
        let rare = self.m.cold_label();
        self.m.bind(rare);
        let answer = self.call_rare(helper, arguments);
        let holds = self.m.test(Test::NotEqual, answer, 0);
        self.finish(Some(holds), ends);
    }

    fn jump_on_equality(&mut self, nodes: [NodeId; 2], types: [Type; 2], ends: Ends) {
        let values = nodes.map(|node| self.tagged(node));
        let can_both_be = |ty| types.iter().all(|given| given.intersects(ty));
        let leave_unless_both = |l: &mut Self, test, within: Type, target: Target| {
            (0..2).for_each(|nth| l.jump_on_type(values[nth], test, types[nth].narrowed(within), false, target));
        };
        if can_both_be(Type::NUMBER) {
            let other = self.m.label();
            leave_unless_both(self, Type::NUMBER, Type::ANY, other.into());
            let [left, right] = nodes.map(|node| self.float(node));
            self.decide(Condition::new(Test::FloatEqual, left, right), ends);
            self.m.bind(other);
        }
        let are_same = Condition::new(Test::Equal, values[0], values[1]);
        let content: Type = [Type::STRING, Type::BIGINT].into_iter().filter(|&ty| can_both_be(ty)).collect();
        if content.is_empty() {
            return self.finish(Some(are_same), ends);
        }
        self.m.jump_if(are_same, ends.yes);
        // With symbols, the kinds are one range.
        let test = if content == Type::STRING { content } else { Type::STRING | Type::SYMBOL | Type::BIGINT };
        leave_unless_both(self, test, Type::ANY, ends.no);
        let slow = self.m.cold_label();
        leave_unless_both(self, Type::STRING, test, slow.into());
        // The quick tier keeps its code small.
        let are_expected = self.env.tier == Tier::TurboFan && types == [Type::STRING; 2];
        self.tell_strings_apart(values, are_expected, ends, slow);
        self.m.bind(slow);
        self.finish_with_helper(Helper::SameContent, &values, ends);
    }
}
