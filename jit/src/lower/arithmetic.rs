//! Arithmetic on int32s and doubles.

use super::Lowering;
use crate::ir::{Checked, FloatOp, FloatUnary, IntOp, NodeId, Op, Reason};
use crate::machine::{BinaryOp, Callee, Condition, ExitId, MachineType, Target, Temp, Test, UnaryOp};

impl Lowering<'_> {
    pub(super) fn arithmetic(&mut self, id: NodeId) -> Temp {
        let node = &self.graph[id];
        let x = self.as_rep(node.inputs[0], node.rep);
        let y = node.inputs.get(1).map_or(x, |&input| self.as_rep(input, node.rep));
        match node.op {
            Op::Int(op) => self.on_ints(op, x, y),
            Op::CountLeadingZeros => self.m.unary(UnaryOp::CountLeadingZeros, x),
            Op::Checked(op) => self.checked(id, op, x, y),
            Op::Float(op) => self.m.on_floats(op, x, y),
            Op::FloatUnary(op) => self.float_unary(op, x),
            Op::FloatCall(address) => {
                self.charge_float_call(address);
                let arguments = [x, y].into_iter().take(node.inputs.len());
                self.detour_to_leaf(address, &[], |l| l.m.call(MachineType::Float, Callee::Address(address), arguments))
            }
            op => unreachable!("{op:?} is not arithmetic"),
        }
    }

    pub(super) fn on_ints(&mut self, op: IntOp, x: Temp, y: Temp) -> Temp {
        let op = match op {
            IntOp::Add => BinaryOp::Add,
            IntOp::Sub => BinaryOp::Sub,
            IntOp::Mul => BinaryOp::Mul,
            IntOp::And => BinaryOp::And,
            IntOp::Or => BinaryOp::Or,
            IntOp::Xor => BinaryOp::Xor,
            IntOp::Shl => BinaryOp::Shl,
            IntOp::Sar => BinaryOp::Sar,
            IntOp::Shr => BinaryOp::Shr,
            IntOp::Min => return self.extreme(Test::Less, x, y),
            IntOp::Max => return self.extreme(Test::Greater, x, y),
        };
        self.m.binary(op, x, y)
    }

    /// The lesser or the greater.
    pub(super) fn extreme(&mut self, test: Test, x: Temp, y: Temp) -> Temp {
        self.m.select(Condition::new(test, x, y), x, y)
    }

    fn float_unary(&mut self, op: FloatUnary, x: Temp) -> Temp {
        let op = match op {
            FloatUnary::Negate => UnaryOp::Negate,
            FloatUnary::Abs => UnaryOp::Abs,
            FloatUnary::Sqrt => UnaryOp::Sqrt,
            FloatUnary::Floor => UnaryOp::Floor,
            FloatUnary::Ceil => UnaryOp::Ceil,
            FloatUnary::Trunc => UnaryOp::Trunc,
            FloatUnary::Round => {
                let above = self.m.unary(UnaryOp::Ceil, x);
                let half = self.m.float(0.5);
                let middle = self.m.on_floats(FloatOp::Sub, above, half);
                let goes_down = self.m.set(Condition::new(Test::FloatLess, x, middle));
                let step = self.m.unary(UnaryOp::IntToFloat, goes_down);
                return self.m.on_floats(FloatOp::Sub, above, step);
            }
            FloatUnary::Fround => {
                let single = self.m.unary(UnaryOp::FloatToSingleBits, x);
                return self.m.unary(UnaryOp::SingleBitsToFloat, single);
            }
        };
        self.m.unary(op, x)
    }

    fn exit_if(&mut self, test: Test, value: Temp, constant: i32, exit: ExitId) {
        let holds = self.m.test(test, value, constant.into());
        self.m.jump_if(holds, Target::Exit(exit));
    }

    fn checked(&mut self, id: NodeId, op: Checked, x: Temp, y: Temp) -> Temp {
        let reason = if matches!(op, Checked::Add | Checked::Sub) { Reason::Overflow } else { Reason::Inexact };
        let exit = self.exit(id, reason, None);
        let constant = self.graph.as_int(self.graph[id].inputs[1]);
        match (op, constant) {
            (Checked::Add, _) => self.m.checked(BinaryOp::Add, x, y, exit),
            (Checked::Sub, _) => self.m.checked(BinaryOp::Sub, x, y, exit),
            (Checked::MulIgnoringSign, _) | (Checked::Mul, Some(1..)) => self.m.checked(BinaryOp::Mul, x, y, exit),
            (Checked::Mul, _) => {
                let product = self.m.checked(BinaryOp::Mul, x, y, exit);
                self.exit_if_minus_zero(product, &[x, y], exit);
                product
            }
            (Checked::Div, _) => self.quotient(x, y, constant, exit),
            (Checked::Mod, Some(divisor @ 1..)) => {
                let is_natural = self.m.test(Test::GreaterOrEqual, x, 0);
                let natural = |l: &mut Self| l.natural_remainder(x, divisor);
                self.usually(is_natural, MachineType::Int32, natural, |l| l.remainder(x, y, exit))
            }
            (Checked::Mod, _) => {
                // A divisor of 0 gives NaN, and one of -1 can trap.
                let shifted = self.m.with_constant(BinaryOp::Add, y, 1);
                self.exit_if(Test::BelowOrEqual, shifted, 1, exit);
                self.remainder(x, y, exit)
            }
        }
    }

    fn quotient(&mut self, x: Temp, y: Temp, constant: Option<i32>, exit: ExitId) -> Temp {
        if constant.is_none_or(|divisor| divisor <= 0) {
            let is_not_positive = self.m.test(Test::LessOrEqual, y, 0);
            self.rarely(is_not_positive, |l, _| {
                // 0 over a negative is -0, and the least int32 over -1 would trap.
                let doubled = l.m.binary(BinaryOp::Add, x, x);
                l.exit_if(Test::Equal, doubled, 0, exit);
                l.exit_if(Test::Equal, y, 0, exit);
            });
        }
        let quotient = match constant {
            Some(divisor @ 1..) if divisor.count_ones() == 1 => {
                self.m.with_constant(BinaryOp::Sar, x, divisor.trailing_zeros().into())
            }
            _ => self.m.binary(BinaryOp::Div, x, y),
        };
        let product = self.m.binary(BinaryOp::Mul, quotient, y);
        self.m.jump_if(Condition::new(Test::NotEqual, product, x), Target::Exit(exit));
        quotient
    }

    /// A zero `result` is -0 if one of the `operands` is negative.
    fn exit_if_minus_zero(&mut self, result: Temp, operands: &[Temp], exit: ExitId) {
        let is_zero = self.m.test(Test::Equal, result, 0);
        self.rarely(is_zero, |l, _| operands.iter().for_each(|&operand| l.exit_if(Test::Less, operand, 0, exit)));
    }

    fn remainder(&mut self, x: Temp, y: Temp, exit: ExitId) -> Temp {
        let remainder = self.m.binary(BinaryOp::Rem, x, y);
        self.exit_if_minus_zero(remainder, &[x], exit);
        remainder
    }

    /// Multiplies by a reciprocal that is exact for all dividends below 2^31.
    fn natural_remainder(&mut self, x: Temp, divisor: i32) -> Temp {
        if divisor.count_ones() == 1 {
            return self.m.with_constant(BinaryOp::And, x, (divisor - 1).into());
        }
        let shift = 32 + divisor.ilog2();
        let wide = self.m.unary(UnaryOp::ZeroExtend, x);
        let product = self.m.with_constant(BinaryOp::Mul, wide, ((1u64 << shift) / divisor as u64 + 1) as i64);
        let quotient = self.m.with_constant(BinaryOp::Shr, product, shift.into());
        let quotient = self.m.unary(UnaryOp::Narrow, quotient);
        let multiple = self.m.with_constant(BinaryOp::Mul, quotient, divisor.into());
        self.m.binary(BinaryOp::Sub, x, multiple)
    }
}
