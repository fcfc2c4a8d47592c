//! Arithmetic on magnitudes: slices of 64-bit limbs, the lowest first.
//!
//! These are the schoolbook methods, which need no memory but the stack's. Operands of thousands of bits go to
//! `num-bigint`, whose better complexity then pays for the copies.

use num_bigint::BigUint;
use num_integer::Integer;

pub type Scratch = smallvec::SmallVec<[u64; 32]>;

/// In limbs: the least operands that go to `num-bigint`.
const HUGE_FACTOR: usize = 96;
const HUGE_DIVISOR: usize = 128;

/// Compiles `$body` apart for each short length of the slice `$limbs`, so that its loops are unrolled.
macro_rules! unrolled {
    ($limbs:ident => $body:expr) => {
        unrolled!($limbs => $body; 1 2 3 4)
    };
    ($limbs:ident => $body:expr; $($length:literal)*) => {
        match $limbs.len() {
            $($length => {
                let $limbs = &$limbs[..$length];
                $body
            })*
            _ => $body,
        }
    };
}

#[inline(always)]
pub fn trimmed(mut limbs: &[u64]) -> &[u64] {
    while let [rest @ .., 0] = limbs {
        limbs = rest;
    }
    limbs
}

/// In two's complement.
#[inline]
pub fn negate(limbs: &mut [u64]) {
    let mut borrow = false;
    for limb in limbs {
        (*limb, borrow) = 0u64.borrowing_sub(*limb, borrow);
    }
}

/// The limb that lies `shift` bits below the end of `high`, which follows `low`. `shift` is less than 64.
#[inline(always)]
pub fn shifted_left(high: u64, low: u64, shift: u32) -> u64 {
    (join(high, low) << (shift % 64) >> 64) as u64
}

/// Likewise, `shift` bits above the start of `low`.
#[inline(always)]
pub fn shifted_right(high: u64, low: u64, shift: u32) -> u64 {
    (join(high, low) >> (shift % 64)) as u64
}

#[inline(always)]
fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

pub fn to_library(limbs: &[u64]) -> BigUint {
    BigUint::new(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect())
}

pub fn from_library(result: &mut [u64], value: &BigUint) {
    let mut digits = value.iter_u64_digits();
    result.fill_with(|| digits.next().unwrap_or(0));
}

/// Makes `limbs` into `limbs * factor + addend`, and returns the limb that does not fit.
#[inline]
pub fn scale(limbs: &mut [u64], factor: u64, addend: u64) -> u64 {
    let mut carry = addend;
    for limb in limbs {
        (*limb, carry) = limb.carrying_mul(factor, carry);
    }
    carry
}

/// About how many products of two limbs it takes to multiply numbers of these lengths, by Karatsuba's method if they are huge.
pub fn products(left: usize, right: usize) -> usize {
    let short = left.min(right);
    if short < HUGE_FACTOR { left * right } else { 3 * products(left / 2, right / 2) }
}

/// `product` is as long as the two factors together, and neither of those is empty.
#[inline]
pub fn multiply(product: &mut [u64], left: &[u64], right: &[u64]) {
    let (long, short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    if short.len() >= HUGE_FACTOR {
        return from_library(product, &(to_library(long) * to_library(short)));
    }
    unrolled!(long => multiply_by_rows(product, long, short));
}

#[inline(always)]
fn multiply_by_rows(product: &mut [u64], long: &[u64], short: &[u64]) {
    let mut carry = 0;
    for (sum, &limb) in product[..long.len()].iter_mut().zip(long) {
        (*sum, carry) = limb.carrying_mul(short[0], carry);
    }
    product[long.len()] = carry;
    for (index, &factor) in short.iter().enumerate().skip(1) {
        let row = &mut product[index..][..=long.len()];
        let mut carry = 0;
        for (sum, &limb) in row.iter_mut().zip(long) {
            (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
        }
        row[long.len()] = carry;
    }
}

/// Two limbs whose top bit is set, ready to be divided by with multiplications alone. The method is from Möller and
/// Granlund, "Improved division by invariant integers" (2011).
#[derive(Clone, Copy)]
struct Divisor {
    high: u64,
    low: u64,
    /// ⌊(2¹⁹² − 1) / divisor⌋ − 2⁶⁴
    reciprocal: u64,
}

impl Divisor {
    #[inline(always)]
    fn new(high: u64, low: u64) -> Divisor {
        let mut reciprocal = (join(!high, u64::MAX) / u128::from(high)) as u64;
        let (mut error, overflows) = high.wrapping_mul(reciprocal).overflowing_add(low);
        if overflows {
            let steps = if error >= high { 2 } else { 1 };
            reciprocal -= steps;
            error = error.wrapping_sub(high.wrapping_mul(steps));
        }
        let (product_low, product_high) = reciprocal.carrying_mul(low, 0);
        let (error, overflows) = error.overflowing_add(product_high);
        if overflows {
            reciprocal -= if join(error, product_low) >= join(high, low) { 2 } else { 1 };
        }
        Divisor { high, low, reciprocal }
    }

    #[inline(always)]
    fn value(self) -> u128 {
        join(self.high, self.low)
    }

    /// The quotient and the remainder of three limbs, the `upper` two of which are less than the divisor.
    #[inline(always)]
    fn divide(self, upper: u128, lowest: u64) -> (u64, u128) {
        let estimate = (u128::from(self.reciprocal) * (upper >> 64)).wrapping_add(upper);
        let quotient = (estimate >> 64) as u64;
        let rest = join((upper as u64).wrapping_sub(quotient.wrapping_mul(self.high)), lowest)
            .wrapping_sub(self.value())
            .wrapping_sub(u128::from(self.low) * u128::from(quotient));
        let (quotient, rest) = std::hint::select_unpredictable(
            (rest >> 64) as u64 >= estimate as u64,
            (quotient, rest.wrapping_add(self.value())),
            (quotient.wrapping_add(1), rest),
        );
        if rest >= self.value() {
            std::hint::cold_path();
            return (quotient + 1, rest - self.value());
        }
        (quotient, rest)
    }
}

/// Replaces `limbs`, which is not empty, by its quotient. Returns the remainder.
#[inline]
pub fn divide_by_limb(limbs: &mut [u64], divisor: u64) -> u64 {
    let shift = divisor.leading_zeros();
    let divisor = Divisor::new(divisor << shift, 0);
    let mut rest = shifted_left(0, limbs[limbs.len() - 1], shift);
    for index in (0..limbs.len()).rev() {
        let below = if index == 0 { 0 } else { limbs[index - 1] };
        let (quotient, remainder) = divisor.divide(join(rest, shifted_left(limbs[index], below, shift)), 0);
        limbs[index] = quotient;
        rest = (remainder >> 64) as u64;
    }
    rest >> shift
}

/// Which result of a division is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Quotient,
    Remainder,
}

impl Wanted {
    #[inline(always)]
    pub fn length(self, dividend: &[u64], divisor: &[u64]) -> usize {
        match self {
            Wanted::Quotient => dividend.len() - divisor.len() + 1,
            Wanted::Remainder => divisor.len(),
        }
    }
}

/// The divisor is trimmed, not zero, and no longer than the dividend. `result` has the length that `wanted` gives.
#[inline(always)]
pub fn divide(wanted: Wanted, result: &mut [u64], dividend: &[u64], divisor: &[u64]) {
    match *divisor {
        [divisor] if wanted == Wanted::Quotient => {
            result.copy_from_slice(dividend);
            divide_by_limb(result, divisor);
        }
        [divisor] => result[0] = divide_by_limb(&mut Scratch::from_slice(dividend), divisor),
        _ if divisor.len().min(dividend.len() - divisor.len()) >= HUGE_DIVISOR => {
            let (quotient, remainder) = to_library(dividend).div_rem(&to_library(divisor));
            from_library(result, if wanted == Wanted::Quotient { &quotient } else { &remainder });
        }
        _ => {
            let mut inline = [0; 16];
            let mut spilled = Vec::new();
            let length = dividend.len() + 1 + divisor.len();
            let room = inline.get_mut(..length).unwrap_or_else(|| {
                spilled.resize(length, 0);
                &mut spilled
            });
            unrolled!(divisor => divide_long(wanted, result, dividend, divisor, room); 2 3 4);
        }
    }
}

/// Knuth's algorithm D. `room` takes both operands, shifted until the divisor's top bit is set.
#[inline(always)]
fn divide_long(wanted: Wanted, result: &mut [u64], dividend: &[u64], divisor: &[u64], room: &mut [u64]) {
    let length = divisor.len();
    let shift = divisor[length - 1].leading_zeros();
    let (normal, rest) = room.split_at_mut(length);
    copy_shifted(normal, divisor, shift);
    rest[dividend.len()] = copy_shifted(rest, dividend, shift);
    let top = Divisor::new(normal[length - 1], normal[length - 2]);
    let mut upper = join(rest[dividend.len()], rest[dividend.len() - 1]);
    for index in (0..=dividend.len() - length).rev() {
        let window = &mut rest[index..][..length];
        let mut digit = u64::MAX;
        if upper == top.value() {
            std::hint::cold_path();
            window[length - 1] = upper as u64;
            subtract_multiple(window, normal, digit);
            upper = join(window[length - 1], window[length - 2]);
        } else {
            (digit, upper) = top.divide(upper, window[length - 2]);
            let borrow = subtract_multiple(window, &normal[..length - 2], digit);
            let is_too_large;
            (upper, is_too_large) = upper.overflowing_sub(borrow.into());
            if is_too_large {
                std::hint::cold_path();
                digit -= 1;
                upper = upper.wrapping_add(top.value()).wrapping_add(add(window, &normal[..length - 2]).into());
            }
        }
        if wanted == Wanted::Quotient {
            result[index] = digit;
        }
    }
    if wanted == Wanted::Remainder {
        rest[length - 2] = upper as u64;
        rest[length - 1] = (upper >> 64) as u64;
        rest[length] = 0;
        for index in 0..length {
            result[index] = shifted_right(rest[index + 1], rest[index], shift);
        }
    }
}

/// Returns the bits that are shifted out.
#[inline(always)]
fn copy_shifted(target: &mut [u64], source: &[u64], shift: u32) -> u64 {
    let mut below = 0;
    for (to, &limb) in target[..source.len()].iter_mut().zip(source) {
        *to = shifted_left(limb, below, shift);
        below = limb;
    }
    shifted_left(0, below, shift)
}

/// Returns what must be borrowed from the limb above `other`.
#[inline(always)]
fn subtract_multiple(limbs: &mut [u64], other: &[u64], factor: u64) -> u64 {
    // With the limbs inverted a difference is a sum, which has one chain of carries.
    let mut carry = 0;
    for (limb, &part) in limbs[..other.len()].iter_mut().zip(other) {
        let inverse;
        (inverse, carry) = part.carrying_mul_add(factor, !*limb, carry);
        *limb = !inverse;
    }
    carry
}

/// Returns the carry into the limb above `other`.
fn add(limbs: &mut [u64], other: &[u64]) -> bool {
    let mut carry = false;
    for (limb, &part) in limbs.iter_mut().zip(other) {
        (*limb, carry) = limb.carrying_add(part, carry);
    }
    carry
}
