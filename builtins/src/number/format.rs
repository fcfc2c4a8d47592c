//! The ways to print a number, other than the shortest decimal one.

use num_bigint::BigUint;
use num_traits::FromPrimitive;
use upshift_vm::number;

use super::fixed;

type Bytes = smallvec::SmallVec<[u8; 64]>;

/// No double has more significant decimal digits.
const MAX_EXACT_DIGITS: usize = 767;

/// The magnitude of a finite number, as `d.ddd` × 10^`exponent`.
struct Decimal {
    digits: Bytes,
    exponent: i32,
}

impl Decimal {
    fn parse(scientific: &str) -> Decimal {
        let (mantissa, exponent) = scientific.split_once('e').expect("Rust prints an exponent");
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        Decimal { digits, exponent: exponent.parse().expect("it is an integer") }
    }

    fn shortest(number: f64) -> Decimal {
        Decimal::parse(&format!("{:e}", number.abs()))
    }

    #[inline(always)]
    fn with_digits(number: f64, count: usize) -> Decimal {
        Decimal::with_few_digits(number, count).unwrap_or_else(|| {
            // Rust rounds a tie to even and JavaScript away from zero, so this asks for a digit more and rounds it off.
            let print = |decimals: usize| Decimal::parse(&format!("{:.decimals$e}", number.abs()));
            let longer = print(count);
            // A 5 may itself have been rounded up.
            if longer.digits.ends_with(b"5") { print(MAX_EXACT_DIGITS) } else { longer }.rounded(count)
        })
    }

    #[inline(always)]
    fn with_few_digits(number: f64, count: usize) -> Option<Decimal> {
        let limit = fixed::power_of_ten(count)?;
        // This is log10(2) as a fraction, so the estimate is the exponent or one less.
        let estimate = (((number.abs().to_bits() >> 52) as i32 - 1023) * 78913) >> 18;
        let at = |exponent: i32| Some((fixed::scaled(number, count as i32 - 1 - exponent)?, exponent));
        let (value, exponent) =
            at(estimate).and_then(|first| if first.0 < limit { Some(first) } else { at(estimate + 1) })?;
        let mut digits = Bytes::from_buf_and_len([0; _], count);
        number::write_digits(&mut digits, value, 10);
        Some(Decimal { digits, exponent })
    }

    /// Keeps `count` digits, and rounds halves up.
    fn rounded(mut self, count: usize) -> Decimal {
        let up = self.digits.get(count).is_some_and(|&digit| digit >= b'5');
        self.digits.truncate(count);
        if up {
            if increment(&mut self.digits, 10) {
                self.digits.push(b'1');
                self.exponent += 1;
            }
            self.digits.resize(count.max(1), b'0');
        }
        self
    }

    fn write_scientific(&self, text: &mut Bytes) {
        let (first, rest) = self.digits.split_at(1);
        text.push(first[0]);
        write_fraction(text, 0, rest);
        text.push(b'e');
        text.push(if self.exponent < 0 { b'-' } else { b'+' });
        write_whole(text, self.exponent.unsigned_abs().into(), 10);
    }

    fn write_positional(&self, text: &mut Bytes) {
        let Ok(exponent) = usize::try_from(self.exponent) else {
            text.push(b'0');
            return write_fraction(text, (-self.exponent - 1) as usize, &self.digits);
        };
        let (whole, fraction) = self.digits.split_at(self.digits.len().min(exponent + 1));
        text.extend(whole.iter().copied());
        text.extend(std::iter::repeat_n(b'0', exponent + 1 - whole.len()));
        write_fraction(text, 0, fraction);
    }
}

/// Adds one to the last digit, and drops those that turn into zeros. Returns whether that was all of them.
fn increment(digits: &mut Bytes, radix: u8) -> bool {
    while let Some(last) = digits.pop() {
        let value = number::digit_value(last) + 1;
        if value < radix {
            digits.push(number::DIGITS[usize::from(value)]);
            return false;
        }
    }
    true
}

#[inline(always)]
fn sign(is_negative: bool) -> Bytes {
    let mut text = Bytes::new();
    text.extend(is_negative.then_some(b'-'));
    text
}

#[inline]
fn write_whole(text: &mut Bytes, whole: u64, radix: u8) {
    let mut digits = [0; 64];
    let start = number::write_in_radix(&mut digits, whole, radix);
    text.extend(digits[start..].iter().copied());
}

/// A point, so many `zeros` and the `digits`, if there are any of those.
fn write_fraction(text: &mut Bytes, zeros: usize, digits: &[u8]) {
    if !digits.is_empty() {
        text.push(b'.');
        text.extend(std::iter::repeat_n(b'0', zeros));
        text.extend(digits.iter().copied());
    }
}

/// With no count of significant digits, as many as it takes.
#[inline(always)]
pub(super) fn exponential(number: f64, count: Option<usize>) -> Bytes {
    let decimal = count.map_or_else(|| Decimal::shortest(number), |count| Decimal::with_digits(number, count));
    let mut text = sign(number < 0.0);
    decimal.write_scientific(&mut text);
    text
}

#[inline(always)]
pub(super) fn precision(number: f64, count: usize) -> Bytes {
    let decimal = Decimal::with_digits(number, count);
    let mut text = sign(number < 0.0);
    if (-6..count as i32).contains(&decimal.exponent) {
        decimal.write_positional(&mut text);
    } else {
        decimal.write_scientific(&mut text);
    }
    text
}

/// As in the locale `en-US`: thousands grouped, and at most three decimals.
pub(super) fn locale(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    if !number.is_finite() {
        return if number.is_nan() { "NaN".into() } else { format!("{sign}∞") };
    }
    let decimal = Decimal::shortest(number);
    let Ok(count) = usize::try_from(decimal.exponent + 4) else { return format!("{sign}0") };
    let mut text = Bytes::new();
    decimal.rounded(count).write_positional(&mut text);
    let text = String::from_utf8_lossy(&text);
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    format!("{sign}{}{}", group_thousands(whole), fraction.trim_end_matches('0').trim_end_matches('.'))
}

pub(super) fn group_thousands(digits: &str) -> String {
    let mut grouped = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A finite number: its whole part exactly, and as much of its fraction as tells it from its neighbours.
pub(super) fn in_radix(number: f64, radix: u8) -> Bytes {
    let (fraction, carry) = fraction_digits(number.abs(), radix);
    let mut text = sign(number < 0.0);
    if number.abs() < u64::MAX as f64 {
        write_whole(&mut text, number.abs() as u64 + u64::from(carry), radix);
    } else {
        text.extend(BigUint::from_f64(number.abs()).expect("it is finite").to_str_radix(radix.into()).bytes());
    }
    write_fraction(&mut text, 0, &fraction);
    text
}

/// The digits after the point, and whether rounding them carried into the whole part.
fn fraction_digits(number: f64, radix: u8) -> (Bytes, bool) {
    let mut digits = Bytes::new();
    let mut rest = number.fract();
    // Anything nearer than this reads back as the same number.
    let mut tolerance = ((number.next_up() - number) / 2.0).max(f64::from_bits(1));
    while rest >= tolerance {
        rest *= f64::from(radix);
        tolerance *= f64::from(radix);
        // SAFETY: a fraction times the radix is less than that.
        let digit: i32 = unsafe { rest.to_int_unchecked() };
        digits.push(number::DIGITS[digit as usize]);
        rest -= f64::from(digit);
        if rest + tolerance > 1.0 && (rest > 0.5 || (rest == 0.5 && digit % 2 == 1)) {
            let carry = increment(&mut digits, radix);
            return (digits, carry);
        }
    }
    (digits, false)
}
