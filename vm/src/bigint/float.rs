//! Between BigInts and doubles.

use std::cmp::Ordering;

use super::BigInt;
use super::limbs::{Scratch, shifted_left};
use crate::{Gc, Vm};

impl BigInt {
    /// `None` unless the number is an integer.
    #[inline]
    pub fn from_f64(vm: &Vm, number: f64) -> Option<Gc<BigInt>> {
        if number.abs() < i64::MAX as f64 {
            let whole = number as i64;
            return (whole as f64 == number).then(|| BigInt::from_i64(vm, whole));
        }
        if !number.is_finite() {
            return None;
        }
        let exponent = (number.abs().to_bits() >> 52) - 1075;
        let significand = (number.to_bits() & ((1 << 52) - 1) | 1 << 52) as i64;
        BigInt::from_i64(vm, if number < 0.0 { -significand } else { significand }).shift_left(vm, exponent)
    }

    /// The top 64 bits of a magnitude that is not zero, and how many lie below them. If any of those is set, so is the
    /// lowest of the 64: then they round as the whole does.
    pub(super) fn leading_bits(&self) -> (u64, u64) {
        let mut room = Scratch::new();
        let magnitude = self.magnitude(&mut room);
        let [ref lower @ .., next, top] = *magnitude else { return (magnitude[0], 0) };
        let shift = top.leading_zeros();
        let is_exact = next << shift == 0 && lower.iter().all(|&limb| limb == 0);
        let sticky = if is_exact { 0 } else { 1 };
        (shifted_left(top, next, shift) | sticky, 64 * (lower.len() as u64 + 1) - u64::from(shift))
    }

    /// The nearest number.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        if let Some(small) = self.as_i64() {
            return small as f64;
        }
        let (leading, dropped) = self.leading_bits();
        let magnitude = leading as f64 * f64::from_bits((1023 + dropped.min(1024)) << 52);
        if self.is_negative() { -magnitude } else { magnitude }
    }

    pub fn compare_with_number(&self, vm: &Vm, number: f64) -> Option<Ordering> {
        // Rounding keeps the order, but can make a tie.
        match self.to_f64().partial_cmp(&number)? {
            Ordering::Equal if number.is_infinite() => 0.0.partial_cmp(&number),
            Ordering::Equal if self.bits() > 53 => BigInt::from_f64(vm, number).map(|other| self.compare(&other)),
            order => Some(order),
        }
    }
}
