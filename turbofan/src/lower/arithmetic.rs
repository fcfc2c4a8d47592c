//! Arithmetic on int32s and doubles.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::Lowering;
use crate::ir::{Checked, FloatOp, FloatUnary, IntOp, NodeId, Op, Reason, Rep};

impl Lowering<'_> {
    pub(super) fn arithmetic(&mut self, id: NodeId) -> Value {
        let node = &self.graph[id];
        let operands: Vec<_> = node.inputs.iter().map(|&input| self.as_rep(input, node.rep)).collect();
        debug_assert!(matches!(node.rep, Rep::Int32 | Rep::Float64));
        let (x, y) = (operands[0], operands[operands.len() - 1]);
        match node.op {
            Op::Int(IntOp::Add) => self.ins().iadd(x, y),
            Op::Int(IntOp::Sub) => self.ins().isub(x, y),
            Op::Int(IntOp::Mul) => self.ins().imul(x, y),
            Op::Int(IntOp::And) => self.ins().band(x, y),
            Op::Int(IntOp::Or) => self.ins().bor(x, y),
            Op::Int(IntOp::Xor) => self.ins().bxor(x, y),
            Op::Int(IntOp::Shl) => self.ins().ishl(x, y),
            Op::Int(IntOp::Sar) => self.ins().sshr(x, y),
            Op::Int(IntOp::Shr) => self.ins().ushr(x, y),
            Op::Int(IntOp::Min) => self.ins().smin(x, y),
            Op::Int(IntOp::Max) => self.ins().smax(x, y),
            Op::CountLeadingZeros => self.ins().clz(x),
            Op::Checked(op) => self.checked(id, op, x, y),
            Op::Float(FloatOp::Add) => self.ins().fadd(x, y),
            Op::Float(FloatOp::Sub) => self.ins().fsub(x, y),
            Op::Float(FloatOp::Mul) => self.ins().fmul(x, y),
            Op::Float(FloatOp::Div) => self.ins().fdiv(x, y),
            // Like JavaScript's, these two give NaN for a NaN, and put -0 below 0.
            Op::Float(FloatOp::Min) => self.ins().fmin(x, y),
            Op::Float(FloatOp::Max) => self.ins().fmax(x, y),
            Op::FloatUnary(op) => self.float_unary(op, x),
            Op::FloatCall(address) => self.call_float(address, &operands),
            op => unreachable!("{op:?} is not arithmetic"),
        }
    }

    fn float_unary(&mut self, op: FloatUnary, x: Value) -> Value {
        match op {
            FloatUnary::Negate => self.ins().fneg(x),
            FloatUnary::Abs => self.ins().fabs(x),
            FloatUnary::Sqrt => self.ins().sqrt(x),
            FloatUnary::Floor => self.ins().floor(x),
            FloatUnary::Ceil => self.ins().ceil(x),
            FloatUnary::Trunc => self.ins().trunc(x),
            FloatUnary::Round => {
                let (above, half, one) = (self.ins().ceil(x), self.ins().f64const(0.5), self.ins().f64const(1.0));
                let (middle, below) = (self.ins().fsub(above, half), self.ins().fsub(above, one));
                let goes_down = self.ins().fcmp(FloatCC::GreaterThan, middle, x);
                self.ins().select(goes_down, below, above)
            }
            FloatUnary::Fround => {
                let single = self.ins().fdemote(F32, x);
                self.ins().fpromote(F64, single)
            }
        }
    }

    pub(super) fn compare_int(&mut self, compare: IntCC, value: Value, constant: i32) -> Value {
        let constant = self.int32(constant);
        self.ins().icmp(compare, value, constant)
    }

    fn exit_if(&mut self, compare: IntCC, value: Value, constant: i32, exit: Block) {
        let holds = self.compare_int(compare, value, constant);
        self.leave_if(holds, exit);
    }

    fn checked(&mut self, id: NodeId, op: Checked, x: Value, y: Value) -> Value {
        let reason = if matches!(op, Checked::Add | Checked::Sub) { Reason::Overflow } else { Reason::Inexact };
        let (exit, constant) = (self.exit(id, reason, None), self.graph.as_int(self.graph[id].inputs[1]));
        let addend = if op == Checked::Sub { constant.and_then(i32::checked_neg) } else { constant };
        match op {
            // A comparison fuses with its branch, and Cranelift's overflow flag does not.
            Checked::Add | Checked::Sub if let Some(addend) = addend => {
                match addend {
                    0.. => self.exit_if(IntCC::SignedGreaterThan, x, i32::MAX - addend, exit),
                    _ => self.exit_if(IntCC::SignedLessThan, x, i32::MIN - addend, exit),
                }
                let addend = self.int32(addend);
                self.ins().iadd(x, addend)
            }
            Checked::Add | Checked::Sub | Checked::Mul | Checked::MulIgnoringSign => {
                let (result, overflows) = match op {
                    Checked::Add => self.ins().sadd_overflow(x, y),
                    Checked::Sub => self.ins().ssub_overflow(x, y),
                    _ => self.ins().smul_overflow(x, y),
                };
                self.leave_if(overflows, exit);
                if op == Checked::Mul {
                    let signs = self.ins().bor(x, y);
                    self.exit_if_minus_zero(result, signs, exit);
                }
                result
            }
            Checked::Div => {
                let is_positive = self.compare_int(IntCC::SignedGreaterThan, y, 0);
                self.either(
                    (is_positive, true),
                    I32,
                    |_| x,
                    |l| {
                        // 0 over a negative is -0, and the least int32 over -1 would trap.
                        let doubled = l.ins().iadd(x, x);
                        l.exit_if(IntCC::Equal, doubled, 0, exit);
                        l.exit_if(IntCC::Equal, y, 0, exit);
                        x
                    },
                );
                let quotient = match constant {
                    Some(divisor @ 1..) if divisor.count_ones() == 1 => {
                        self.ins().sshr_imm_u(x, i64::from(divisor.trailing_zeros()))
                    }
                    _ => self.ins().sdiv(x, y),
                };
                let product = self.ins().imul(quotient, y);
                let is_exact = self.ins().icmp(IntCC::Equal, product, x);
                self.leave_unless(is_exact, exit);
                quotient
            }
            Checked::Mod => match constant {
                Some(divisor @ 1..) => {
                    let is_natural = self.compare_int(IntCC::SignedGreaterThanOrEqual, x, 0);
                    self.either(
                        (is_natural, true),
                        I32,
                        |l| l.natural_remainder(x, divisor),
                        |l| l.remainder(x, y, exit),
                    )
                }
                _ => {
                    // A divisor of 0 gives NaN, and one of -1 can trap.
                    let one = self.int32(1);
                    let shifted = self.ins().iadd(y, one);
                    self.exit_if(IntCC::UnsignedLessThanOrEqual, shifted, 1, exit);
                    self.remainder(x, y, exit)
                }
            },
        }
    }

    /// A zero `result` is -0 if `sign` is negative.
    fn exit_if_minus_zero(&mut self, result: Value, sign: Value, exit: Block) {
        let (zero, done) = (self.cold_block(), self.new_block());
        self.ins().brif(result, done, &[], zero, &[]);
        self.b.switch_to_block(zero);
        let is_negative = self.compare_int(IntCC::SignedLessThan, sign, 0);
        self.ins().brif(is_negative, exit, &[], done, &[]);
        self.b.switch_to_block(done);
    }

    fn remainder(&mut self, x: Value, y: Value, exit: Block) -> Value {
        let remainder = self.ins().srem(x, y);
        self.exit_if_minus_zero(remainder, x, exit);
        remainder
    }

    /// Multiplies by a reciprocal that is exact for all dividends below 2^31.
    fn natural_remainder(&mut self, x: Value, divisor: i32) -> Value {
        if divisor.count_ones() == 1 {
            let mask = self.int32(divisor - 1);
            return self.ins().band(x, mask);
        }
        let shift = 32 + divisor.ilog2();
        let (wide, reciprocal) = (self.ins().uextend(I64, x), self.word((1u64 << shift) / divisor as u64 + 1));
        let product = self.ins().imul(wide, reciprocal);
        let quotient = self.ins().ushr_imm_u(product, i64::from(shift));
        let (quotient, divisor) = (self.ins().ireduce(I32, quotient), self.int32(divisor));
        let multiple = self.ins().imul(quotient, divisor);
        self.ins().isub(x, multiple)
    }
}
