//! Arithmetic and conversions.

use upshift_ignition::bytecode::Feedback;
use upshift_vm::ic::Operands;
use upshift_vm::{BinaryOp, JsString, Kind, ShapeId, UnaryOp, Value};

use crate::build::Builder;
use crate::helpers::{self, Helper};
use crate::ir::{Access, Checked, Compare, FloatOp, FloatUnary, IntOp, NodeId, Op, Reason, Type};

/// The operands that turn into numbers with no call.
pub const NUMBER_LIKE: Operands = Operands::NUMBER.union(Operands::BOOLEAN).union(Operands::NULLISH);

impl Builder<'_> {
    /// What to expect of an operator's operands. `None` if it has never run, and the path ends here.
    pub fn operands(&mut self, feedback: Feedback, operands: &[NodeId]) -> Option<Operands> {
        let seen = Operands::from_bits_retain(feedback.0);
        if self.exit_unless(!seen.is_empty()) {
            return None;
        }
        let is_wrong = self.exits() > 2 || operands.iter().any(|&operand| self.ty(operand) == Type::DOUBLE);
        Some(match seen {
            _ if seen.is_empty() => Operands::INT32 | Operands::OBJECT,
            _ if is_wrong && seen.contains(Operands::INT32) => seen | Operands::NUMBER,
            _ => seen,
        })
    }

    pub fn binary(&mut self, op: BinaryOp, left: NodeId, right: NodeId, feedback: Feedback) -> NodeId {
        let Some(seen) = self.operands(feedback, &[left, right]) else { return left };
        let generic = |b: &mut Self| match op {
            BinaryOp::Add => b.helper(Helper::Add, &[left, right]),
            _ => {
                let op = b.word(op as usize);
                b.helper(Helper::Binary, &[op, left, right])
            }
        };
        let has_string = [left, right].iter().any(|&operand| self.ty(operand) == Type::STRING);
        if op == BinaryOp::Add
            && (seen == Operands::STRING || has_string && (Operands::STRING | Operands::NUMBER).contains(seen))
        {
            self.speculate(false, |b| b.concatenate(left, right, seen), generic)
        } else if seen.are_bigints() {
            self.speculate(op == BinaryOp::Shr, |b| b.on_bigints(op, left, right, seen), generic)
        } else if seen.intersects(NUMBER_LIKE) && !has_string {
            self.speculate_on_numbers(seen, |b| b.on_numbers(op, left, right, seen), generic)
        } else {
            generic(self)
        }
    }

    pub fn unary(&mut self, op: UnaryOp, operand: NodeId, feedback: Feedback) -> NodeId {
        let Some(seen) = self.operands(feedback, &[operand]) else { return operand };
        let one = self.int(1);
        let minus_one = self.int(-1);
        let fast = |b: &mut Self| match op {
            UnaryOp::Increment => b.on_numbers(BinaryOp::Add, operand, one, seen),
            UnaryOp::Decrement => b.on_numbers(BinaryOp::Sub, operand, one, seen),
            UnaryOp::BitNot => b.on_numbers(BinaryOp::BitXor, operand, minus_one, seen),
            UnaryOp::Negate if are_int32(seen) => b.on_numbers(BinaryOp::Mul, operand, minus_one, seen),
            UnaryOp::Negate => {
                let float = b.float_operand(operand, seen);
                b.emit_typed(Op::FloatUnary(FloatUnary::Negate), &[float], b.float_result(seen, &[operand]))
            }
        };
        let generic = |b: &mut Self| {
            let op = b.word(op as usize);
            b.helper(Helper::Unary, &[op, operand])
        };
        if seen.are_bigints() {
            return self.speculate(false, |b| b.on_bigint(op, operand, seen), generic);
        }
        self.speculate_on_numbers(seen, fast, generic)
    }

    fn on_numbers(&mut self, op: BinaryOp, left: NodeId, right: NodeId, seen: Operands) -> NodeId {
        let (checked, float) = match op {
            BinaryOp::Add => (Some(Checked::Add), Op::Float(FloatOp::Add)),
            BinaryOp::Sub => (Some(Checked::Sub), Op::Float(FloatOp::Sub)),
            BinaryOp::Mul => (Some(Checked::Mul), Op::Float(FloatOp::Mul)),
            BinaryOp::Div => (Some(Checked::Div), Op::Float(FloatOp::Div)),
            BinaryOp::Mod => (Some(Checked::Mod), Op::FloatCall(helpers::modulo as *const () as usize)),
            BinaryOp::Exp => (None, Op::FloatCall(helpers::pow as *const () as usize)),
            BinaryOp::BitOr => return self.on_bits(IntOp::Or, left, right, seen),
            BinaryOp::BitXor => return self.on_bits(IntOp::Xor, left, right, seen),
            BinaryOp::BitAnd => return self.on_bits(IntOp::And, left, right, seen),
            BinaryOp::Shl => return self.on_bits(IntOp::Shl, left, right, seen),
            BinaryOp::Sar => return self.on_bits(IntOp::Sar, left, right, seen),
            BinaryOp::Shr => return self.on_bits(IntOp::Shr, left, right, seen),
        };
        // An overflow that only mixed operands have seen is not in the feedback.
        if let Some(checked) = checked.filter(|_| are_int32(seen) && (seen == Operands::INT32 || self.exits() == 0)) {
            let operands = [left, right].map(|operand| self.int_operand(operand, seen));
            return self.emit(Op::Checked(checked), &operands);
        }
        let operands = [left, right].map(|operand| self.float_operand(operand, seen));
        if op == BinaryOp::Exp {
            return self.power(operands[0], operands[1]);
        }
        let narrows = matches!(op, BinaryOp::Div | BinaryOp::Mod);
        self.emit_typed(float, &operands, if narrows { Type::NUMBER } else { self.float_result(seen, &[left, right]) })
    }

    /// As in the interpreter, arithmetic on a double gives a double, which saves asking whether it is whole.
    fn float_result(&self, seen: Operands, operands: &[NodeId]) -> Type {
        let has_double = operands.iter().any(|&operand| self.ty(operand) == Type::DOUBLE);
        if has_double || seen == Operands::DOUBLE { Type::DOUBLE } else { Type::NUMBER }
    }

    fn on_bits(&mut self, op: IntOp, left: NodeId, right: NodeId, seen: Operands) -> NodeId {
        let [left, right] = [left, right].map(|operand| self.truncated_operand(operand, seen));
        let result = self.emit(Op::Int(op), &[left, right]);
        if op != IntOp::Shr || self.graph.as_int(right).is_some_and(|count| count % 32 != 0) {
            return result;
        }
        if seen.contains(Operands::DOUBLE | Operands::OVERFLOW) {
            // As in a hash, half of whose values are no int32s: with one boxing, no branch on that is mispredicted.
            return self.emit_typed(Op::Uint32ToFloat64, &[result], Type::DOUBLE);
        }
        self.uint32(result, seen != Operands::INT32)
    }

    /// The number whose unsigned bits are `bits`.
    pub fn uint32(&mut self, bits: NodeId, may_be_wide: bool) -> NodeId {
        if may_be_wide {
            return self.emit(Op::Uint32ToFloat64, &[bits]);
        }
        self.require_not_negative(bits, Reason::Overflow);
        bits
    }

    /// ToNumber, for the kinds of operand that have been seen.
    pub fn number_operand(&mut self, value: NodeId, seen: Operands) -> NodeId {
        self.number_operand_with(value, seen, Value::NAN)
    }

    /// Where only the low 32 bits count, `undefined` may as well become 0.
    fn number_operand_with(&mut self, value: NodeId, seen: Operands, for_undefined: Value) -> NodeId {
        if self.ty(value) == Type::BOOLEAN {
            return self.emit(Op::BoolToInt32, &[value]);
        }
        let oddballs = Type::of_operands(seen) & Type::ODDBALL;
        if oddballs.is_empty() {
            return value;
        }
        let is_oddball = self.is(value, oddballs);
        let to_bit = |b: &mut Self| {
            let truth = b.graph.boolean(true);
            let is_true = if oddballs == Type::BOOLEAN { value } else { b.emit(Op::Same, &[value, truth]) };
            b.emit(Op::BoolToInt32, &[is_true])
        };
        let convert = |b: &mut Self| {
            if !oddballs.intersects(Type::UNDEFINED) || for_undefined.is_int() {
                return to_bit(b);
            }
            let is_undefined = b.is(value, Type::UNDEFINED);
            b.choose(is_undefined, |b| b.constant(for_undefined), to_bit)
        };
        self.choose(is_oddball, convert, |_| value)
    }

    pub fn int_operand(&mut self, value: NodeId, seen: Operands) -> NodeId {
        let number = self.number_operand(value, seen);
        self.require_int32(number)
    }

    pub fn float_operand(&mut self, value: NodeId, seen: Operands) -> NodeId {
        let mut number = self.number_operand(value, seen);
        if !seen.intersects(Operands::DOUBLE | Operands::NULLISH) && !self.ty(number).is(Type::NUMBER) {
            number = self.require_int32(number);
        }
        self.require_float64(number)
    }

    pub fn truncated_operand(&mut self, value: NodeId, seen: Operands) -> NodeId {
        let number = self.number_operand_with(value, seen, Value::int(0));
        if !seen.intersects(Operands::DOUBLE) && !self.ty(number).is(Type::NUMBER) {
            return self.require_int32(number);
        }
        self.require_type(number, Type::NUMBER);
        self.emit(Op::Truncate, &[number])
    }

    pub fn concatenate(&mut self, left: NodeId, right: NodeId, seen: Operands) -> NodeId {
        let strings = [left, right].map(|operand| self.string_operand(operand, seen));
        let lengths = strings.map(|string| self.string_length(string));
        let length = self.emit(Op::Int(IntOp::Add), &lengths);
        let limit = self.int(JsString::MAX_LENGTH as i32);
        self.require_ints(length, Compare::LessOrEqual, limit, Reason::Overflow);
        let rope = |b: &mut Self| {
            let zero = b.int(0);
            let shortest = b.int(JsString::MIN_PAIR_LENGTH as i32);
            let wide = b.int(JsString::WIDE as i32);
            b.require_ints(shortest, Compare::LessOrEqual, length, Reason::Declined);
            lengths.iter().for_each(|&half| b.require_ints(zero, Compare::Less, half, Reason::Declined));
            let bits = strings.map(|string| b.load_int(Access::STRING_BITS, string));
            let either = b.emit(Op::Int(IntOp::Or), &bits);
            let width = b.emit(Op::Int(IntOp::And), &[either, wide]);
            b.allocate(Kind::RopeString, ShapeId::STRING.0, &[length, width, strings[0], strings[1]])
        };
        let result = self.attempt(rope, |b| b.helper(Helper::Concat, &strings));
        self.learn_length(result, length);
        result
    }

    /// ToString of a string, or of a number if one has been seen.
    pub fn string_operand(&mut self, value: NodeId, seen: Operands) -> NodeId {
        let is_number = self.is(value, Type::NUMBER);
        let has_numbers = seen.intersects(Operands::NUMBER);
        let is_number = if has_numbers { is_number } else { self.graph.boolean(false) };
        let string = |b: &mut Self| {
            b.require_type(value, Type::STRING);
            b.emit_typed(Op::Refine, &[value], Type::STRING)
        };
        self.choose(is_number, |b| b.helper(Helper::NumberToString, &[value]), string)
    }

    /// A conversion that leaves values of the type `kept` as they are.
    pub fn convert(&mut self, value: NodeId, helper: Helper, kept: Type, feedback: Feedback) -> NodeId {
        if self.ty(value).is(kept) {
            return value;
        }
        let Some(seen) = self.operands(feedback, &[value]) else { return value };
        if helper == Helper::ToNumeric && seen == Operands::BIGINT {
            let keep = |b: &mut Self| {
                b.require_type(value, Type::BIGINT);
                value
            };
            return self.speculate(false, keep, |b| b.helper(helper, &[value]));
        }
        let plain = if kept == Type::NUMBER { NUMBER_LIKE } else { Operands::NUMBER | Operands::STRING };
        let fast = |b: &mut Self| match kept {
            _ if seen == Operands::INT32 && kept.contains(Type::INT32) => b.require_int32(value),
            Type::STRING => b.string_operand(value, seen),
            _ => {
                let value = if kept == Type::NUMBER { b.number_operand(value, seen) } else { value };
                b.require_type(value, kept);
                value
            }
        };
        self.speculate(!plain.contains(seen), fast, |b| b.helper(helper, &[value]))
    }

    /// Objects leave no feedback.
    pub fn convert_this(&mut self, this: NodeId, feedback: Feedback) -> NodeId {
        if self.ty(this).is(Type::NULLISH) {
            return self.constant(self.body().owner.realm.global(self.vm));
        }
        let keep = |b: &mut Self| {
            b.require_type(this, Type::OBJECT);
            this
        };
        let is_primitive = !self.ty(this).intersects(Type::OBJECT);
        self.speculate(feedback.0 != 0 || is_primitive, keep, |b| b.helper(Helper::ConvertThis, &[this]))
    }
}

/// Whether the numbers among the operands, and their results, have all been int32s.
pub fn are_int32(seen: Operands) -> bool {
    !seen.intersects(Operands::DOUBLE | Operands::OVERFLOW | Operands::NULLISH)
}
