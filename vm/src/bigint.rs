//! 6.1.6.2 The BigInt Type

use crate::heap::{Gc, Header, HeapCell, Kind, Space, blank_header, heap_cell};
use crate::{BinaryOp, JsResult, ShapeId, Text, Throw, Vm, number};
use num_bigint::BigInt as Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;
use std::mem::ManuallyDrop;

#[repr(C)]
pub struct BigInt {
    header: Header,
    value: Integer,
}
heap_cell!(BigInt);

#[repr(transparent)]
struct OneDigit(ManuallyDrop<BigInt>);
heap_cell!(OneDigit, kind => kind == Kind::BigInt);

impl BigInt {
    pub const MAX_BITS: u64 = 1 << 30;

    pub fn new(vm: &Vm, value: Integer) -> JsResult<Gc<BigInt>> {
        if let Some(digit) = value.magnitude().to_u64() {
            // Made from one digit, an integer owns no memory, so its death need not be noticed.
            let value = Integer::from_biguint(value.sign(), digit.into());
            let small = ManuallyDrop::new(BigInt { header: blank_header(), value });
            let cell = vm.allocate(Space::YoungData, Kind::BigInt, ShapeId::BIGINT.0, 0, OneDigit(small)).cell();
            // SAFETY: the wrapper is transparent.
            return Ok(unsafe { Gc::from_cell(cell) });
        }
        if value.bits() > BigInt::MAX_BITS {
            return Err(BigInt::too_big(vm));
        }
        vm.heap.add_external_bytes(value.bits() as usize / 8);
        Ok(vm.allocate(Space::YoungData, Kind::BigInt, ShapeId::BIGINT.0, 0, BigInt { header: blank_header(), value }))
    }

    pub fn too_big(vm: &Vm) -> Throw {
        vm.range_error("Maximum BigInt size exceeded")
    }

    /// The digits lie outside the heap, so nothing may allocate a cell while this is in use.
    pub fn value(&self) -> &Integer {
        &self.value
    }

    /// Like [`BigInt::value`], but `use_it` may allocate.
    pub fn with_value<T>(&self, use_it: impl FnOnce(&Integer) -> T) -> T {
        let result = use_it(&self.value);
        self.gc().keep_alive();
        result
    }

    pub fn is_zero(&self) -> bool {
        self.value.is_zero()
    }

    /// The low 64 bits, in two's complement.
    pub fn low_bits(&self) -> u64 {
        let low = self.value.iter_u64_digits().next().unwrap_or(0);
        if self.value.is_negative() { low.wrapping_neg() } else { low }
    }

    /// 7.1.14 StringToBigInt
    pub fn parse(text: Text<'_>) -> Option<Integer> {
        let text = text.to_string();
        let text = text.trim_matches(|character| u16::try_from(u32::from(character)).is_ok_and(number::is_whitespace));
        let (radix, negative, digits) = match text.as_bytes() {
            [] => return Some(Integer::ZERO),
            [b'0', b'x' | b'X', digits @ ..] => (16, false, digits),
            [b'0', b'o' | b'O', digits @ ..] => (8, false, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, false, digits),
            [sign @ (b'+' | b'-'), digits @ ..] => (10, *sign == b'-', digits),
            digits => (10, false, digits),
        };
        let magnitude = digits.iter().all(u8::is_ascii_alphanumeric).then(|| Integer::parse_bytes(digits, radix))??;
        Some(if negative { -magnitude } else { magnitude })
    }

    pub fn compare_with_number(&self, number: f64) -> Option<Ordering> {
        match Integer::from_f64(number.trunc()) {
            Some(whole) => Some(self.value.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
            None => 0.0.partial_cmp(&number),
        }
    }

    pub(crate) fn binary(vm: &Vm, op: BinaryOp, left: Gc<BigInt>, right: Gc<BigInt>) -> JsResult<Gc<BigInt>> {
        let a = &left.value;
        let b = &right.value;
        if let Some(result) = a.to_i128().zip(b.to_i128()).and_then(|(a, b)| in_hardware(op, a, b)) {
            return BigInt::new(vm, i64::try_from(result).map_or_else(|_| result.into(), Integer::from));
        }
        let result = match op {
            BinaryOp::Add => Some(a + b),
            BinaryOp::Sub => Some(a - b),
            BinaryOp::Mul => (a.bits() + b.bits() <= BigInt::MAX_BITS + 1).then(|| a * b),
            BinaryOp::Div | BinaryOp::Mod if b.is_zero() => return Err(vm.range_error("Division by zero")),
            BinaryOp::Div => Some(a / b),
            BinaryOp::Mod => Some(a % b),
            BinaryOp::Exp if b.is_negative() => return Err(vm.range_error("Exponent must be non-negative")),
            BinaryOp::Exp => power(a, b),
            BinaryOp::BitOr => Some(a | b),
            BinaryOp::BitXor => Some(a ^ b),
            BinaryOp::BitAnd => Some(a & b),
            BinaryOp::Shl | BinaryOp::Sar => {
                shift(a, (op == BinaryOp::Shl) != b.is_negative(), b.magnitude().to_u64().unwrap_or(u64::MAX))
            }
            BinaryOp::Shr => return Err(vm.type_error("BigInts have no unsigned right shift, use >> instead")),
        };
        BigInt::new(vm, result.ok_or_else(|| BigInt::too_big(vm))?)
    }
}

/// `None` where the result does not fit, or is an error.
#[inline]
fn in_hardware(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let count = || u32::try_from(b).ok();
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => a.checked_div(b),
        BinaryOp::Mod => a.checked_rem(b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::Shl => a.checked_shl(count()?).filter(|shifted| shifted >> b == a),
        BinaryOp::Sar => a.checked_shr(count()?),
        BinaryOp::Exp | BinaryOp::Shr => None,
    }
}

/// `None` where the result would be too big.
fn power(base: &Integer, exponent: &Integer) -> Option<Integer> {
    if base.bits() <= 1 {
        return Some(base.pow(if exponent.is_zero() { 0 } else { 2 - u32::from(exponent.bit(0)) }));
    }
    let dropped = base.bits().saturating_sub(u64::BITS.into());
    let logarithm = (base.magnitude() >> dropped).to_f64()?.log2() + dropped as f64;
    let exponent = exponent.to_u32().filter(|&exponent| logarithm * f64::from(exponent) < BigInt::MAX_BITS as f64)?;
    Some(base.pow(exponent))
}

fn shift(value: &Integer, left: bool, count: u64) -> Option<Integer> {
    if !left || value.is_zero() {
        return Some(value >> count.min(value.bits()));
    }
    (value.bits().saturating_add(count) <= BigInt::MAX_BITS).then(|| value << count)
}
