//! The operators on BigInts.

use super::limbs::{self, Scratch, Wanted, shifted_left, shifted_right};
use super::{BigInt, sign_of};
use crate::events::Work;
use crate::{BinaryOp, Gc, HeapCell, JsResult, UnaryOp, Vm};

impl BigInt {
    pub fn binary(vm: &Vm, op: BinaryOp, left: Gc<BigInt>, right: Gc<BigInt>) -> JsResult<Gc<BigInt>> {
        BigInt::try_binary(vm, op, left, right).ok_or_else(|| match op {
            BinaryOp::Div | BinaryOp::Mod if right.is_zero() => vm.range_error("Division by zero"),
            BinaryOp::Exp if right.is_negative() => vm.range_error("Exponent must be non-negative"),
            BinaryOp::Shr => vm.type_error("BigInts have no unsigned right shift, use >> instead"),
            _ => BigInt::too_big(vm),
        })
    }

    /// `None`, with nothing thrown, where the operator throws.
    #[inline(always)]
    pub fn try_binary(vm: &Vm, op: BinaryOp, left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Gc<BigInt>> {
        if let (Some(a), Some(b)) = (left.as_i64(), right.as_i64())
            && let Some(result) = in_hardware(op, a, b)
        {
            return Some(BigInt::from_i128(vm, result));
        }
        vm.charge(Work::BigIntStep, (left.limbs().len().max(right.limbs().len()) / 2) as u64);
        let result = match op {
            BinaryOp::Add => left.sum(vm, &right, u64::carrying_add),
            BinaryOp::Sub => left.sum(vm, &right, u64::borrowing_sub),
            BinaryOp::Mul => left.product(vm, &right)?,
            BinaryOp::Div => left.divide(vm, &right, Wanted::Quotient)?,
            BinaryOp::Mod => left.divide(vm, &right, Wanted::Remainder)?,
            BinaryOp::Exp => left.power(vm, &right)?,
            BinaryOp::BitOr => left.bitwise(vm, &right, |a, b| a | b),
            BinaryOp::BitXor => left.bitwise(vm, &right, |a, b| a ^ b),
            BinaryOp::BitAnd => left.bitwise(vm, &right, |a, b| a & b),
            BinaryOp::Shl | BinaryOp::Sar => {
                let count = right.as_i64().map_or(u64::MAX, i64::unsigned_abs);
                let goes_left = (op == BinaryOp::Shl) != right.is_negative();
                if goes_left { left.shift_left(vm, count)? } else { left.shift_right(vm, count) }
            }
            BinaryOp::Shr => return None,
        };
        result.unless_too_big()
    }

    pub fn unary(vm: &Vm, op: UnaryOp, operand: Gc<BigInt>) -> JsResult<Gc<BigInt>> {
        let (op, constant) = BigInt::as_binary(op);
        BigInt::binary(vm, op, operand, BigInt::from_i64(vm, constant))
    }

    /// The binary operator that does the same, with its right operand.
    pub fn as_binary(op: UnaryOp) -> (BinaryOp, i64) {
        match op {
            UnaryOp::Increment => (BinaryOp::Add, 1),
            UnaryOp::Decrement => (BinaryOp::Sub, 1),
            UnaryOp::Negate => (BinaryOp::Mul, -1),
            UnaryOp::BitNot => (BinaryOp::BitXor, -1),
        }
    }

    #[inline(always)]
    pub(super) fn unless_too_big(&self) -> Option<Gc<BigInt>> {
        let is_short = self.limbs().len() as u64 <= BigInt::MAX_BITS / 64;
        (is_short || self.bits() <= BigInt::MAX_BITS).then(|| self.gc())
    }

    /// `step` takes a limb of each, and a carry.
    #[inline(always)]
    fn sum(&self, vm: &Vm, other: &BigInt, step: impl Fn(u64, u64, bool) -> (u64, bool)) -> Gc<BigInt> {
        let shorter = self.limbs().len().min(other.limbs().len());
        let longer = self.limbs().len().max(other.limbs().len());
        BigInt::build(vm, longer + 1, |result| {
            let mut carry = false;
            let mut run = |result: &mut [u64], left: &[u64], right: &[u64]| {
                for ((limb, &a), &b) in result.iter_mut().zip(left).zip(right) {
                    (*limb, carry) = step(a, b, carry);
                }
            };
            // Within a run of fixed length, the carry stays in the processor's flag.
            let (runs, _) = result[..shorter].as_chunks_mut::<4>();
            let done = 4 * runs.len();
            for ((result, left), right) in
                runs.iter_mut().zip(self.limbs().as_chunks::<4>().0).zip(other.limbs().as_chunks::<4>().0)
            {
                run(result, left, right);
            }
            for (index, limb) in result.iter_mut().enumerate().skip(done) {
                (*limb, carry) = step(self.limb(index), other.limb(index), carry);
            }
        })
    }

    /// `op` is commutative.
    #[inline(always)]
    fn bitwise(&self, vm: &Vm, other: &BigInt, op: impl Fn(u64, u64) -> u64) -> Gc<BigInt> {
        let (long, short) = if self.limbs().len() < other.limbs().len() { (other, self) } else { (self, other) };
        let extension = short.extension();
        // As under a mask, where the shorter one's sign decides all the upper limbs.
        let is_decided = op(0, extension) == op(u64::MAX, extension);
        BigInt::build(vm, if is_decided { short.limbs().len() } else { long.limbs().len() }, |result| {
            let (lower, upper) = result.split_at_mut(short.limbs().len());
            for ((limb, &a), &b) in lower.iter_mut().zip(long.limbs()).zip(short.limbs()) {
                *limb = op(a, b);
            }
            for (limb, &a) in upper.iter_mut().zip(&long.limbs()[short.limbs().len()..]) {
                *limb = op(a, extension);
            }
        })
    }

    fn product(&self, vm: &Vm, other: &BigInt) -> Option<Gc<BigInt>> {
        let mut rooms = [Scratch::new(), Scratch::new()];
        let [left_room, right_room] = &mut rooms;
        let left = self.magnitude(left_room);
        let right = other.magnitude(right_room);
        let length = left.len() + right.len();
        if left.is_empty() || right.is_empty() {
            return Some(BigInt::from_i64(vm, 0));
        }
        if length as u64 > BigInt::MAX_BITS / 64 && self.bits() + other.bits() > BigInt::MAX_BITS + 1 {
            return None;
        }
        vm.charge_with(Work::BigIntStep, || 4 + limbs::products(left.len(), right.len()) / 2);
        let is_negative = self.is_negative() != other.is_negative();
        Some(BigInt::build_signed(vm, is_negative, length, |product| limbs::multiply(product, left, right)))
    }

    #[inline(always)]
    fn divide(&self, vm: &Vm, other: &BigInt, wanted: Wanted) -> Option<Gc<BigInt>> {
        let mut rooms = [Scratch::new(), Scratch::new()];
        let [left_room, right_room] = &mut rooms;
        let dividend = self.magnitude(left_room);
        let divisor = other.magnitude(right_room);
        let divisor_top = divisor.last()?;
        if (dividend.len(), dividend.last()) < (divisor.len(), Some(divisor_top)) {
            return Some(if wanted == Wanted::Quotient { BigInt::from_i64(vm, 0) } else { self.gc() });
        }
        let quotient_limbs = dividend.len() - divisor.len() + 1;
        vm.charge_with(Work::BigIntStep, || 12 + 4 * quotient_limbs + limbs::products(quotient_limbs, divisor.len()));
        let is_negative = self.is_negative() != (wanted == Wanted::Quotient && other.is_negative());
        let fill = |result: &mut [u64]| limbs::divide(wanted, result, dividend, divisor);
        Some(BigInt::build_signed(vm, is_negative, wanted.length(dividend, divisor), fill))
    }

    fn power(&self, vm: &Vm, exponent: &BigInt) -> Option<Gc<BigInt>> {
        if exponent.is_negative() {
            return None;
        }
        if exponent.is_zero() {
            return Some(BigInt::from_i64(vm, 1));
        }
        if let Some(base @ -1..=1) = self.as_i64() {
            return Some(BigInt::from_i64(vm, if exponent.low_bits() & 1 == 0 { base.abs() } else { base }));
        }
        let exponent = exponent.as_u64()?;
        let (leading, dropped) = self.leading_bits();
        if ((leading as f64).log2() + dropped as f64) * exponent as f64 >= BigInt::MAX_BITS as f64 {
            return None;
        }
        if let Some(base) = self.as_u64().filter(|base| base.is_power_of_two()) {
            return BigInt::from_i64(vm, 1).shift_left(vm, u64::from(base.ilog2()) * exponent);
        }
        (0..exponent.ilog2()).rev().try_fold(self.gc(), |power, bit| {
            let square = power.product(vm, &power)?;
            if exponent >> bit & 1 == 0 { Some(square) } else { square.product(vm, self) }
        })
    }

    pub(super) fn shift_left(&self, vm: &Vm, count: u64) -> Option<Gc<BigInt>> {
        if self.is_zero() {
            return Some(self.gc());
        }
        if self.bits().saturating_add(count) > BigInt::MAX_BITS {
            return None;
        }
        let zeros = (count / 64) as usize;
        let shift = (count % 64) as u32;
        let length = self.limbs().len();
        Some(BigInt::build(vm, zeros + length + 1, |result| {
            result[..zeros].fill(0);
            result[zeros] = self.low_bits() << shift;
            // In this form, unlike `shifted_left`, the loop takes several limbs at a time.
            for ((limb, high), low) in result[zeros + 1..].iter_mut().zip(&self.limbs()[1..]).zip(self.limbs()) {
                *limb = high << shift | low >> 1 >> (63 - shift);
            }
            result[zeros + length] = shifted_left(self.extension(), self.limbs()[length - 1], shift);
        }))
    }

    fn shift_right(&self, vm: &Vm, count: u64) -> Gc<BigInt> {
        let Some(kept @ &[.., top]) = self.limbs().get((count / 64) as usize..) else {
            return BigInt::from_i64(vm, self.extension() as i64);
        };
        let shift = (count % 64) as u32;
        BigInt::build(vm, kept.len(), |result| {
            for ((limb, high), low) in result.iter_mut().zip(&kept[1..]).zip(kept) {
                *limb = low >> shift | high << 1 << (63 - shift);
            }
            result[kept.len() - 1] = shifted_right(sign_of(top), top, shift);
        })
    }

    /// The value modulo 2^`bits`, which `is_signed` or not. `None` if that is too big.
    pub fn wrapped(&self, vm: &Vm, bits: u64, is_signed: bool) -> Option<Gc<BigInt>> {
        if if is_signed { self.bits() < bits } else { self.bits() <= bits && !self.is_negative() } {
            return Some(self.gc());
        }
        let Some(top_bit) = bits.checked_sub(1) else { return Some(BigInt::from_i64(vm, 0)) };
        if bits > BigInt::MAX_BITS {
            return None;
        }
        let top = (top_bit / 64) as usize;
        let unused = 63 - top_bit % 64;
        Some(BigInt::build(vm, top + 2, |result| {
            for (index, limb) in result[..top].iter_mut().enumerate() {
                *limb = self.limb(index);
            }
            let raised = self.limb(top) << unused;
            result[top + 1] = if is_signed { sign_of(raised) } else { 0 };
            result[top] = shifted_right(result[top + 1], raised, unused as u32);
        }))
    }
}

/// `None` where the result may not fit, or is an error.
#[inline(always)]
fn in_hardware(op: BinaryOp, a: i64, b: i64) -> Option<i128> {
    Some(match op {
        BinaryOp::Add => i128::from(a) + i128::from(b),
        BinaryOp::Sub => i128::from(a) - i128::from(b),
        BinaryOp::Mul => i128::from(a) * i128::from(b),
        BinaryOp::Div => a.checked_div(b)?.into(),
        BinaryOp::Mod => a.checked_rem(b)?.into(),
        BinaryOp::Exp => i128::from(a).checked_pow(b.try_into().ok()?)?,
        BinaryOp::BitOr => (a | b).into(),
        BinaryOp::BitXor => (a ^ b).into(),
        BinaryOp::BitAnd => (a & b).into(),
        BinaryOp::Shl if (0..64).contains(&b) => i128::from(a) << b,
        BinaryOp::Sar if (0..64).contains(&b) => (a >> b).into(),
        BinaryOp::Shl | BinaryOp::Sar | BinaryOp::Shr => return None,
    })
}
