//! Conditions, as control flow.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upshift_vm::{Header, JsString, Kind, Value as Boxed};

use super::{Lowering, flags};
use crate::helpers::Helper;
use crate::ir::{Cfg, Compare, Graph, NodeId, Op, Rep, Type};

/// Where each run of kinds of one type starts.
const KINDS: [(Kind, Type); 8] = [
    (Kind::ValueArray, Type::INTERNAL),
    (Kind::FIRST_STRING, Type::STRING),
    (Kind::Symbol, Type::SYMBOL),
    (Kind::BigInt, Type::BIGINT),
    (Kind::FIRST_OBJECT, Type::OTHER_OBJECT),
    (Kind::Array, Type::ARRAY),
    (Kind::Instance, Type::OTHER_OBJECT),
    (Kind::FIRST_CALLABLE, Type::FUNCTION),
];

/// A flag for each node: whether anything but a branch or a guard needs it.
pub fn used_as_values(graph: &Graph, cfg: &Cfg) -> Vec<bool> {
    let (mut is_value, mut descriptions) = (vec![false; graph.nodes.len()], Vec::new());
    for &id in cfg.order.iter().rev().flat_map(|&block| graph[block].nodes.iter().rev()) {
        let node = &graph[id];
        let only_tests =
            matches!(node.op, Op::Branch | Op::Guard { .. }) || node.op == Op::Not && !is_value[id.index()];
        descriptions.extend(node.inputs.iter().filter(|_| !only_tests).chain(&node.state));
        while let Some(used) = descriptions.pop() {
            if !std::mem::replace(&mut is_value[NodeId::index(used)], true) && graph[used].op.is_description() {
                descriptions.extend(&graph[used].inputs);
            }
        }
    }
    is_value
}

impl Lowering<'_> {
    pub(super) fn condition_value(&mut self, id: NodeId) -> Value {
        if let Some(value) = self.comparison(id) {
            return value;
        }
        let (yes, no, (join, result)) = (self.new_block(), self.new_block(), self.join_block(I8));
        self.branch_on(id, yes, no);
        for (block, answer) in [(yes, 1), (no, 0)] {
            self.b.switch_to_block(block);
            let answer = self.ins().iconst(I8, answer);
            self.jump_with(join, answer);
        }
        self.b.switch_to_block(join);
        result
    }

    /// A condition that is one instruction.
    fn comparison(&mut self, id: NodeId) -> Option<Value> {
        let inputs = &self.graph[id].inputs;
        let (compare, rep) = match self.graph[id].op {
            Op::IntCompare(compare) => (compare, Rep::Int32),
            Op::FloatCompare(compare) => (compare, Rep::Float64),
            Op::WordCompare(compare) => (compare, Rep::Tagged),
            Op::Same => (Compare::Equal, Rep::Tagged),
            Op::HasShape { shape, .. } => {
                let cell = self.tagged(inputs[0]);
                let actual = self.ins().load(I32, flags(), cell, 0);
                return Some(self.compare_int(IntCC::Equal, actual, shape.0 as i32));
            }
            _ => return None,
        };
        let (on_ints, on_floats) = match compare {
            Compare::Equal => (IntCC::Equal, FloatCC::Equal),
            Compare::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Compare::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Compare::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Compare::BelowOrEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        let [x, y] = [0, 1].map(|nth| self.as_rep(inputs[nth], rep));
        Some(if rep == Rep::Float64 { self.ins().fcmp(on_floats, x, y) } else { self.ins().icmp(on_ints, x, y) })
    }

    /// Ends the current block.
    pub(super) fn branch_on(&mut self, id: NodeId, yes: Block, no: Block) {
        let node = &self.graph[id];
        let holds = match node.op {
            op if !op.is_condition() || self.values[id.index()].is_some() => self.boolean(id),
            Op::Not => return self.branch_on(node.inputs[0], no, yes),
            Op::Is { test, given } => {
                let value = self.tagged(node.inputs[0]);
                return self.branch_on_type(value, test, given, yes, no);
            }
            Op::Truthy { given, likely } => return self.branch_on_truthiness(node.inputs[0], given, likely, yes, no),
            Op::StrictEquals(left, right) => return self.branch_on_equality(&node.inputs, [left, right], yes, no),
            _ => self.comparison(id).expect("the other conditions are comparisons"),
        };
        self.branch_on_any(&[holds], yes, no);
    }

    fn branch_on_any(&mut self, conditions: &[Value], yes: Block, no: Block) {
        let Some((&last, others)) = conditions.split_last() else {
            self.ins().jump(no, &[]);
            return;
        };
        others.iter().for_each(|&condition| self.leave_if(condition, yes));
        self.ins().brif(last, yes, &[], no, &[]);
    }

    /// Goes on if `value` is of the type `test`.
    fn leave_unless_type(&mut self, value: Value, test: Type, given: Type, target: Block) {
        if !given.is(test) {
            let next = self.new_block();
            self.branch_on_type(value, test, given, next, target);
            self.b.switch_to_block(next);
        }
    }

    fn branch_on_type(&mut self, value: Value, test: Type, given: Type, yes: Block, no: Block) {
        let (cells, others) = (given & Type::CELL, (given & Type::ANY) - Type::CELL);
        let mut conditions = self.immediate_tests(value, test & (others | Type::NUMBER));
        if !cells.intersects(test) {
            return self.branch_on_any(&conditions, yes, no);
        }
        if cells.is(test) {
            conditions.insert(0, self.is_cell(value));
            return self.branch_on_any(&conditions, yes, no);
        }
        if !others.is_empty() {
            conditions.iter().for_each(|&condition| self.leave_if(condition, yes));
            let is_cell = self.is_cell(value);
            self.leave_unless(is_cell, no);
        }
        let conditions = self.kind_tests(value, test, cells - test);
        self.branch_on_any(&conditions, yes, no);
    }

    /// One of the results holds exactly if the value is of the type `test` and is no cell.
    fn immediate_tests(&mut self, value: Value, mut test: Type) -> Vec<Value> {
        let mut conditions = Vec::new();
        if test.intersects(Type::NUMBER) {
            conditions.push(if test.contains(Type::DOUBLE) { self.is_number(value) } else { self.is_int(value) });
        }
        for (ty, ignored_bits, expected) in [
            (Type::NULLISH, Boxed::UNDEFINED_BIT, Boxed::NULL),
            (Type::BOOLEAN, 1, Boxed::FALSE),
            (Type::UNDEFINED, 0, Boxed::UNDEFINED),
            (Type::NULL, 0, Boxed::NULL),
            (Type::HOLE, 0, Boxed::HOLE),
        ] {
            if test.contains(ty) {
                test -= ty;
                let masked = if ignored_bits == 0 { value } else { self.ins().band_imm_s(value, !ignored_bits as i64) };
                conditions.push(self.compare_word(IntCC::Equal, masked, expected.bits()));
            }
        }
        conditions
    }

    pub(super) fn kind_of(&mut self, cell: Value) -> Value {
        self.ins().uload8(I32, flags(), cell, Header::KIND_OFFSET as i32)
    }

    /// One test for each range of kinds that has some that are `wanted` and none that are `excluded`.
    fn kind_tests(&mut self, cell: Value, wanted: Type, excluded: Type) -> Vec<Value> {
        let (kind, mut conditions) = (self.kind_of(cell), Vec::new());
        let mut first = 0;
        for run in KINDS.split(|&(_, ty)| excluded.contains(ty)) {
            let end = KINDS.get(first + run.len()).map(|&(kind, _)| kind as i32);
            if run.iter().any(|&(_, ty)| wanted.contains(ty)) {
                let start = run[0].0 as i32;
                conditions.push(match end {
                    None => self.compare_int(IntCC::UnsignedGreaterThanOrEqual, kind, start),
                    Some(end) if first == 0 => self.compare_int(IntCC::UnsignedLessThan, kind, end),
                    Some(end) if end == start + 1 => self.compare_int(IntCC::Equal, kind, start),
                    Some(end) => {
                        let start_value = self.int32(start);
                        let index = self.ins().isub(kind, start_value);
                        self.compare_int(IntCC::UnsignedLessThan, index, end - start)
                    }
                });
            }
            first += run.len() + 1;
        }
        conditions
    }

    fn branch_on_truthiness(&mut self, node: NodeId, given: Type, likely: Type, yes: Block, no: Block) {
        let is_nonzero = |l: &mut Self, float| {
            let (size, zero) = (l.ins().fabs(float), l.ins().f64const(0.0));
            l.ins().fcmp(FloatCC::GreaterThan, size, zero)
        };
        if self.graph[node].rep != Rep::Tagged {
            let raw = self.raw(node);
            let holds = if self.graph[node].rep == Rep::Float64 { is_nonzero(self, raw) } else { raw };
            return self.branch_on_any(&[holds], yes, no);
        }
        let (value, mut rest) = (self.tagged(node), given & Type::VALUE);
        // Feedback leaves booleans out, so they are likeliest if there is nothing else.
        for ty in [Type::OBJECT, Type::INT32, Type::NULLISH, Type::BOOLEAN, Type::STRING, Type::DOUBLE] {
            if !(rest & likely).intersects(ty) {
                continue;
            }
            let (other, is_last) = (self.new_block(), rest.is(ty));
            if ty == Type::BOOLEAN && !is_last {
                let [is_true, is_false] =
                    [true, false].map(|it| self.compare_word(IntCC::Equal, value, Boxed::boolean(it).bits()));
                self.leave_if(is_true, yes);
                self.branch_on_any(&[is_false], no, other);
            } else {
                self.leave_unless_type(value, ty, rest, other);
                let holds = match ty {
                    Type::OBJECT | Type::NULLISH => None,
                    Type::INT32 => Some(self.ins().ireduce(I32, value)),
                    Type::BOOLEAN => Some(self.boolean(node)),
                    Type::STRING => Some(self.ins().load(I32, flags(), value, JsString::LENGTH_OFFSET as i32)),
                    _ => {
                        let float = self.unbox_double(value);
                        Some(is_nonzero(self, float))
                    }
                };
                self.branch_on_any(holds.as_slice(), yes, if ty == Type::OBJECT { yes } else { no });
            }
            if is_last {
                return;
            }
            rest -= ty;
            self.b.switch_to_block(other);
        }
        self.branch_on_helper(Helper::IsTruthy, &[value], yes, no);
    }

    fn branch_on_helper(&mut self, helper: Helper, arguments: &[Value], yes: Block, no: Block) {
        let rare = self.cold_block();
        self.ins().jump(rare, &[]);
        self.b.switch_to_block(rare);
        let holds = self.call_helper(helper, arguments);
        self.branch_on_any(&[holds], yes, no);
    }

    fn branch_on_equality(&mut self, nodes: &[NodeId], types: [Type; 2], yes: Block, no: Block) {
        let values = [0, 1].map(|nth| self.tagged(nodes[nth]));
        let can_both_be = |ty| types.iter().all(|given| given.intersects(ty));
        if can_both_be(Type::NUMBER) {
            let other = self.new_block();
            (0..2).for_each(|nth| self.leave_unless_type(values[nth], Type::NUMBER, types[nth], other));
            let [x, y] = [0, 1].map(|nth| self.float(nodes[nth]));
            let are_equal = self.ins().fcmp(FloatCC::Equal, x, y);
            self.branch_on_any(&[are_equal], yes, no);
            self.b.switch_to_block(other);
        }
        let are_same = self.ins().icmp(IntCC::Equal, values[0], values[1]);
        let content: Type = [Type::STRING, Type::BIGINT].into_iter().filter(|&ty| can_both_be(ty)).collect();
        if content.is_empty() {
            return self.branch_on_any(&[are_same], yes, no);
        }
        self.leave_if(are_same, yes);
        // With symbols, the kinds are one range.
        let test = if content == Type::STRING { content } else { Type::STRING | Type::SYMBOL | Type::BIGINT };
        (0..2).for_each(|nth| self.leave_unless_type(values[nth], test, types[nth], no));
        let slow = self.new_block();
        (0..2).for_each(|nth| self.leave_unless_type(values[nth], Type::STRING, types[nth] & test, slow));
        let mut field = |offset: usize| values.map(|string| self.ins().load(I32, flags(), string, offset as i32));
        let (bits, lengths) = (field(JsString::BITS_OFFSET), field(JsString::LENGTH_OFFSET));
        let (common, interned) = (self.ins().band(bits[0], bits[1]), self.int32(JsString::INTERNED as i32));
        let differ = [self.ins().band(common, interned), self.ins().icmp(IntCC::NotEqual, lengths[0], lengths[1])];
        differ.into_iter().for_each(|differ| self.leave_if(differ, no));
        // A token is often compared with many keywords.
        if nodes.iter().any(|&node| self.graph[node].op.is_constant()) {
            self.leave_if_starts_differ(values, lengths[0], no, slow);
        }
        self.ins().jump(slow, &[]);
        self.b.switch_to_block(slow);
        self.branch_on_helper(Helper::SameContent, &values, yes, no);
    }

    /// For two strings of one `length`. Those that are not flat Latin-1 go to `unknown`.
    fn leave_if_starts_differ(&mut self, strings: [Value; 2], length: Value, differ: Block, unknown: Block) {
        self.leave_unless(length, unknown);
        for string in strings {
            let kind = self.kind_of(string);
            let is_latin1 = self.compare_int(IntCC::Equal, kind, Kind::Latin1String as i32);
            self.leave_unless(is_latin1, unknown);
        }
        let [x, y] = strings.map(|string| self.ins().uload8(I32, flags(), string, JsString::DATA_OFFSET as i32));
        let are_different = self.ins().icmp(IntCC::NotEqual, x, y);
        self.leave_if(are_different, differ);
    }
}
