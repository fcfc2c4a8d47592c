//! Between BigInts and their digits.

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::BigInt;
use super::limbs::{self, Scratch};
use crate::events::Work;
use crate::{Gc, JsResult, JsString, Text, Vm, number};

/// From so many limbs or digits on, it pays to convert each half apart.
const MANY_LIMBS: usize = 128;
const MANY_DIGITS: usize = 8000;

/// So many decimal digits always fit in a limb.
const DIGITS_PER_LIMB: usize = 19;

impl BigInt {
    /// 7.1.14 StringToBigInt
    pub fn parse(vm: &Vm, text: Text<'_>) -> JsResult<Option<Gc<BigInt>>> {
        let parse = |text: &[u8]| BigInt::parse_literal(vm, text);
        let parsed = match text {
            Text::Latin1(units) => parse(number::trim(units)),
            Text::Utf16(units) => parse(&number::to_bytes(number::trim(units))),
        };
        parsed.map(|bigint| bigint.unless_too_big().ok_or_else(|| BigInt::too_big(vm))).transpose()
    }

    fn parse_literal(vm: &Vm, text: &[u8]) -> Option<Gc<BigInt>> {
        match text {
            [] => Some(BigInt::from_i64(vm, 0)),
            [b'0', b'x' | b'X', digits @ ..] => BigInt::parse_bits::<4>(vm, digits),
            [b'0', b'o' | b'O', digits @ ..] => BigInt::parse_bits::<3>(vm, digits),
            [b'0', b'b' | b'B', digits @ ..] => BigInt::parse_bits::<1>(vm, digits),
            [sign @ (b'+' | b'-'), digits @ ..] => BigInt::parse_decimal(vm, *sign == b'-', digits),
            digits => BigInt::parse_decimal(vm, false, digits),
        }
    }

    /// Digits of `WIDTH` bits each.
    fn parse_bits<const WIDTH: usize>(vm: &Vm, digits: &[u8]) -> Option<Gc<BigInt>> {
        let mut all_bits = 0;
        let bigint = BigInt::build_signed(vm, false, digits.len() * WIDTH / 64 + 2, |limbs| {
            limbs.fill(0);
            for (index, run) in digits.rchunks(64 / WIDTH).enumerate() {
                let values = run.iter().map(|&digit| number::digit_value(digit)).inspect(|value| all_bits |= value);
                let start = index * (64 / WIDTH) * WIDTH;
                let bits = values.fold(0, |bits, value| bits << WIDTH | u64::from(value));
                limbs[start / 64] |= bits << (start % 64);
                limbs[start / 64 + 1] = limbs::shifted_left(0, bits, start as u32);
            }
        });
        (!digits.is_empty() && all_bits >> WIDTH == 0).then_some(bigint)
    }

    fn parse_decimal(vm: &Vm, is_negative: bool, digits: &[u8]) -> Option<Gc<BigInt>> {
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let length = digits.len().div_ceil(DIGITS_PER_LIMB);
        vm.charge_with(Work::BigIntStep, || digits.len() + limbs::products(length, length) / 2);
        Some(BigInt::build_signed(vm, is_negative, length, |limbs| read_decimal(limbs, digits)))
    }

    /// 6.1.6.2.21 BigInt::toString
    pub fn to_js_string(&self, vm: &Vm, radix: u8) -> JsResult<Gc<JsString>> {
        // The sign, and at most this many digits.
        if 1 + self.bits().div_ceil(radix.ilog2().into()) > JsString::MAX_LENGTH as u64 {
            return Err(vm.string_too_long());
        }
        let length = self.limbs().len();
        let divisions = if radix.is_power_of_two() { 0 } else { limbs::products(length, length) };
        vm.charge(Work::BigIntStep, (16 * length + divisions) as u64);
        Ok(self.with_text(radix, |text| JsString::new(vm, Text::Latin1(text))))
    }

    fn with_text<T>(&self, radix: u8, use_it: impl FnOnce(&[u8]) -> T) -> T {
        if let Some(small) = self.as_u64() {
            let mut text = [0; 64];
            let start = number::write_in_radix(&mut text, small, radix);
            return use_it(&text[start..]);
        }
        let mut room = Scratch::new();
        let magnitude = self.magnitude(&mut room);
        let mut text = SmallVec::<[u8; 256]>::from_elem(b'0', 64 * magnitude.len() / radix.ilog2() as usize + 24);
        match radix {
            16 => write_bits(&mut text, magnitude, 4),
            _ if radix.is_power_of_two() => write_bits(&mut text, magnitude, radix.ilog2() as usize),
            _ if magnitude.len() >= MANY_LIMBS => {
                let digits = limbs::to_library(magnitude).to_str_radix(radix.into());
                let start = text.len() - digits.len();
                text[start..].copy_from_slice(digits.as_bytes());
            }
            10 => write_by_division(&mut text, magnitude, 10),
            _ => write_by_division(&mut text, magnitude, radix.into()),
        }
        let mut start = text.iter().position(|&digit| digit != b'0').unwrap_or(text.len() - 1);
        if self.is_negative() {
            start -= 1;
            text[start] = b'-';
        }
        use_it(&text[start..])
    }
}

impl std::fmt::Display for BigInt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.with_text(10, |text| f.write_str(&String::from_utf8_lossy(text)))
    }
}

/// `limbs` has one for each [`DIGITS_PER_LIMB`] digits, and one for any that are left.
fn read_decimal(limbs: &mut [u64], digits: &[u8]) {
    if digits.len() >= MANY_DIGITS {
        let (high, low) = digits.split_at(digits.len() / 2);
        let mut read = |half: &[u8]| {
            let limbs = &mut limbs[..half.len().div_ceil(DIGITS_PER_LIMB)];
            read_decimal(limbs, half);
            limbs::to_library(limbs)
        };
        let value = ((read(high) * BigUint::from(5u8).pow(low.len() as u32)) << low.len()) + read(low);
        return limbs::from_library(limbs, &value);
    }
    for (filled, run) in digits.rchunks(DIGITS_PER_LIMB).rev().enumerate() {
        let value = run.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
        limbs[filled] = limbs::scale(&mut limbs[..filled], 10u64.pow(DIGITS_PER_LIMB as u32), value);
    }
}

/// Writes digits of `width` bits at the end of `text`.
#[inline(always)]
fn write_bits(text: &mut [u8], magnitude: &[u64], width: usize) {
    let per_run = 64 / width;
    for (index, run) in text.rchunks_mut(per_run).enumerate() {
        let start = index * per_run * width;
        let Some(&low) = magnitude.get(start / 64) else { return };
        let mut bits = limbs::shifted_right(magnitude.get(start / 64 + 1).copied().unwrap_or(0), low, start as u32);
        for digit in run.iter_mut().rev() {
            *digit = number::DIGITS[bits as usize & ((1 << width) - 1)];
            bits >>= width;
        }
    }
}

/// Writes digits at the end of `text`, which is filled with zeros.
#[inline(always)]
fn write_by_division(text: &mut [u8], magnitude: &[u64], radix: u64) {
    let per_run = u64::MAX.ilog(radix);
    let mut room = Scratch::from_slice(magnitude);
    let mut length = room.len();
    for run in text.rchunks_mut(per_run as usize) {
        if length == 0 {
            return;
        }
        let rest = limbs::divide_by_limb(&mut room[..length], radix.pow(per_run));
        number::write_digits(run, rest, radix);
        length = limbs::trimmed(&room[..length]).len();
    }
}
