//! Operations on numbers where JavaScript differs from Rust.

/// Room for the text of a number.
#[derive(Default)]
pub struct Buffer {
    integer: itoa::Buffer,
    double: ryu_js::Buffer,
}

impl Buffer {
    #[inline]
    pub fn new() -> Buffer {
        Buffer::default()
    }

    /// The text of `toFixed`.
    pub fn format_to_fixed(&mut self, number: f64, digits: u8) -> &str {
        self.double.format_to_fixed(number, digits)
    }
}

/// Number::toString, in radix 10.
#[inline]
pub fn to_string(number: f64, buffer: &mut Buffer) -> &str {
    let integer = number as i32;
    if f64::from(integer) == number { buffer.integer.format(integer) } else { buffer.double.format(number) }
}

/// Whether the code unit is WhiteSpace or a LineTerminator: what `trim` removes.
#[inline]
pub fn is_whitespace(unit: u16) -> bool {
    matches!(
        unit,
        0x09..=0x0D | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF
    )
}

/// Without the white space at its ends.
#[inline]
pub fn trim<Unit: Copy + Into<u16>>(units: &[Unit]) -> &[Unit] {
    let is_text = |&unit: &Unit| !is_whitespace(unit.into());
    let rest = &units[units.iter().position(is_text).unwrap_or(units.len())..];
    &rest[..rest.iter().rposition(is_text).map_or(0, |last| last + 1)]
}

/// A byte for each unit. What is not Latin-1 becomes a byte that is no part of any number.
pub fn to_bytes<Unit: Copy + Into<u16>>(units: &[Unit]) -> smallvec::SmallVec<[u8; 32]> {
    units.iter().map(|&unit| u8::try_from(unit.into()).unwrap_or(u8::MAX)).collect()
}

pub const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// In any radix. What is no digit has a value above all radices.
#[inline(always)]
pub fn digit_value(digit: u8) -> u8 {
    static VALUES: [u8; 256] = {
        let mut values = [u8::MAX; 256];
        let mut value = 0;
        while value < DIGITS.len() {
            values[DIGITS[value] as usize] = value as u8;
            values[DIGITS[value].to_ascii_uppercase() as usize] = value as u8;
            value += 1;
        }
        values
    };
    VALUES[usize::from(digit)]
}

/// Writes the digits of `value`, at least one, at the end of `text`. Returns where they start.
#[inline(always)]
pub fn write_digits(text: &mut [u8], mut value: u64, radix: u64) -> usize {
    let mut start = text.len();
    // Two at a time, which halves the chain of divisions.
    while radix == 10 && value >= 100 {
        let pair = (value % 100) as u8;
        value /= 100;
        start -= 2;
        text[start..start + 2].copy_from_slice(&[b'0' + pair / 10, b'0' + pair % 10]);
    }
    loop {
        start -= 1;
        text[start] = DIGITS[(value % radix) as usize];
        value /= radix;
        if value == 0 {
            return start;
        }
    }
}

/// Likewise, for a radix that is no constant. The usual ones then still need no division.
#[inline]
pub fn write_in_radix(text: &mut [u8], value: u64, radix: u8) -> usize {
    match radix {
        2 => write_digits(text, value, 2),
        10 => write_digits(text, value, 10),
        16 => write_digits(text, value, 16),
        _ => write_digits(text, value, radix.into()),
    }
}

/// StringToNumber, on Latin-1 or UTF-16 code units.
pub fn parse<Unit: Copy + Into<u16>>(units: &[Unit]) -> f64 {
    parse_latin1(&to_bytes(trim(units)))
}

#[inline]
pub fn parse_latin1(text: &[u8]) -> f64 {
    match parse_short_decimal(text) {
        Some((number, [])) => number,
        _ => parse_literal(trim(text)).unwrap_or(f64::NAN),
    }
}

/// Digits with perhaps a minus and a point, and what follows them. `None` unless they are so few that both they and
/// their power of ten are exact as doubles, and one division rounds them correctly.
#[inline(always)]
pub fn parse_short_decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    const POWERS: [f64; 19] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18];
    let mut value = 0i64;
    let mut read = |text: &mut &[u8]| {
        let before = text.len();
        while let [digit @ b'0'..=b'9', rest @ ..] = *text {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            *text = rest;
        }
        before - text.len()
    };
    let (sign, mut rest) = text.strip_prefix(b"-").map_or((1.0, text), |rest| (-1.0, rest));
    let whole = read(&mut rest);
    let mut decimals = 0;
    if let Some(fraction) = rest.strip_prefix(b".") {
        rest = fraction;
        decimals = read(&mut rest);
    }
    let is_exact = (1..POWERS.len()).contains(&(whole + decimals)) && value <= 1 << 53;
    is_exact.then(|| (if decimals == 0 { sign * value as f64 } else { sign * value as f64 / POWERS[decimals] }, rest))
}

fn parse_literal(text: &[u8]) -> Option<f64> {
    match text {
        [] => Some(0.0),
        [b'0', b'x' | b'X', digits @ ..] => parse_binary_radix(digits, 16),
        [b'0', b'o' | b'O', digits @ ..] => parse_binary_radix(digits, 8),
        [b'0', b'b' | b'B', digits @ ..] => parse_binary_radix(digits, 2),
        b"Infinity" | b"+Infinity" => Some(f64::INFINITY),
        b"-Infinity" => Some(f64::NEG_INFINITY),
        // Rust's grammar is StrDecimalLiteral plus the words "inf", "infinity" and "nan", which end otherwise.
        [.., b'0'..=b'9' | b'.'] => std::str::from_utf8(text).ok()?.parse().ok(),
        _ => None,
    }
}

/// The correctly rounded value of ASCII digits in a radix that is a power of two, if all of them are digits.
pub fn parse_binary_radix(digits: &[u8], radix: u32) -> Option<f64> {
    debug_assert!(radix.is_power_of_two());
    let width = radix.ilog2();
    let mut mantissa = 0u64;
    let mut exponent = 0u32;
    for &digit in digits {
        let digit = Some(u64::from(digit_value(digit))).filter(|&value| value < radix.into())?;
        if mantissa.leading_zeros() >= width {
            mantissa = mantissa << width | digit;
        } else {
            // Digits that do not fit matter only in breaking a tie, which the lowest bit can do for them.
            mantissa |= u64::from(digit != 0);
            exponent = (exponent + width).min(1024);
        }
    }
    let scale = f64::from_bits(u64::from(1023 + exponent) << 52);
    (!digits.is_empty()).then_some(mantissa as f64 * scale)
}

/// ToInt32.
#[inline]
pub fn to_int32(number: f64) -> i32 {
    small_to_int32(number).unwrap_or_else(|| large_to_int32(number))
}

/// ToInt32, where one instruction does it.
#[inline(always)]
pub fn small_to_int32(number: f64) -> Option<i32> {
    // SAFETY: the number is not NaN, and its integer part fits.
    (number.abs() < -(i64::MIN as f64)).then(|| unsafe { number.to_int_unchecked::<i64>() } as i32)
}

#[cold]
fn large_to_int32(number: f64) -> i32 {
    // The number is its mantissa shifted left by at least 11; NaN and the infinities shift everything out.
    let bits = number.to_bits();
    let shift = (bits >> 52 & 0x7FF) as u32 - 1075;
    let magnitude = (bits as i32).checked_shl(shift).unwrap_or(0);
    if number < 0.0 { magnitude.wrapping_neg() } else { magnitude }
}

/// The bits of the nearest binary16 number. It rounds once, which a conversion by way of `f32` would not.
#[inline]
pub fn to_float16(number: f64) -> u16 {
    let sign = u16::from(number.is_sign_negative()) << 15;
    let magnitude = number.abs();
    if number.is_nan() {
        return 0x7e00;
    }
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    // Adding 2^52 rounds the significand. Its leading one, and any carry out of it, add to the exponent.
    let significand = ((magnitude * power_of_two(10 - exponent)).min(2048.0) + power_of_two(52)).to_bits() as u16;
    sign | ((((exponent + 14) as u16) << 10) + significand).min(0x7c00)
}

#[inline]
pub fn from_float16(bits: u16) -> f64 {
    let exponent = i32::from(bits >> 10 & 0x1f);
    let fraction = bits & 0x3ff;
    let magnitude = match exponent {
        0 => f64::from(fraction) * power_of_two(-24),
        0x1f if fraction == 0 => f64::INFINITY,
        0x1f => f64::NAN,
        _ => f64::from(fraction | 0x400) * power_of_two(exponent - 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[inline]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Number::exponentiate.
#[inline]
pub fn pow(base: f64, exponent: f64) -> f64 {
    match exponent {
        // Native code does these two in line, and must give the same bits.
        2.0 => base * base,
        0.5 if base == f64::NEG_INFINITY => f64::INFINITY,
        0.5 => (base + 0.0).sqrt(),
        // C's pow gives 1 for these.
        _ if base.abs() == 1.0 && !exponent.is_finite() => f64::NAN,
        _ => base.powf(exponent),
    }
}

/// Number::remainder.
#[inline]
pub fn modulo(dividend: f64, divisor: f64) -> f64 {
    // A division instruction is several times faster than fmod, and most operands are whole numbers.
    let whole_dividend = dividend as i64;
    let whole_divisor = divisor as i64;
    let is_exact = |whole: i64, number: f64| whole as f64 == number && (1..i64::MAX).contains(&whole);
    if is_exact(whole_dividend, dividend) && is_exact(whole_divisor, divisor) {
        return (whole_dividend as u64 % whole_divisor as u64) as i64 as f64;
    }
    // Each is a significand times a power of two. Where the powers are near, one division of integers does it.
    let split = |number: f64| (number.to_bits() & ((1 << 52) - 1) | 1 << 52, (number.to_bits() >> 52 & 0x7ff) as i32);
    let (upper, upper_exponent) = split(dividend);
    let (lower, lower_exponent) = split(divisor);
    if dividend.abs() < divisor.abs() {
        return dividend;
    }
    let gap = upper_exponent - lower_exponent;
    if !(0..64).contains(&gap) || lower_exponent <= 52 || upper_exponent == 0x7ff {
        return dividend % divisor;
    }
    let rest = ((u128::from(upper) << gap) % u128::from(lower)) as i64;
    (rest as f64 * power_of_two(lower_exponent - 1075)).copysign(dividend)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printing() {
        let printed = [-0.0, 1e21, 1e-7, 123.5, f64::NAN].map(|n| to_string(n, &mut Buffer::new()).to_owned());
        assert_eq!(printed, ["0", "1e+21", "1e-7", "123.5", "NaN"]);
    }

    #[test]
    fn parsing() {
        let parse = |text: &str| parse(&text.encode_utf16().collect::<Vec<_>>());
        let valid = [(" \n", 0.0), ("\u{FEFF}1.5e1\u{2028}", 15.0), ("+.5", 0.5), ("5.", 5.0), ("-0", -0.0)];
        for (text, number) in valid.into_iter().chain([("0B11", 3.0), ("010", 10.0), ("-Infinity", -f64::INFINITY)]) {
            assert_eq!(parse(text).to_bits(), number.to_bits(), "{text}");
        }
        for text in ["inf", "infinity", "nan", ".", "1e", "0x", "-0x1", "0o8", "1_0", "1 2", "1n", "\u{131}"] {
            assert!(parse(text).is_nan(), "{text}");
        }
        assert_eq!(parse("0x200000000000010000"), 2f64.powi(69));
        assert_eq!(parse("0x200000000000010001"), 2f64.powi(69).next_up());
        assert_eq!(parse(&format!("0x1{}", "0".repeat(400))), f64::INFINITY);
    }

    #[test]
    fn int32_wraps() {
        for exponent in 0..100 {
            for number in [1.0, -1.0, 1.1, -1.7, 2f64.next_down()].map(|n| n * 2f64.powi(exponent)) {
                assert_eq!(to_int32(number), number as i128 as i32, "{number}");
            }
        }
        assert_eq!([f64::NAN, f64::INFINITY, f64::MIN].map(to_int32), [0; 3]);
    }

    #[test]
    fn float16_rounds_to_the_nearest_and_ties_to_even() {
        for bits in 0..0x7bff {
            let middle = f64::midpoint(from_float16(bits), from_float16(bits + 1));
            let rounded = [from_float16(bits), middle.next_down(), middle, middle.next_up()].map(to_float16);
            assert_eq!(rounded, [bits, bits, bits + bits % 2, bits + 1]);
        }
        assert_eq!([0x3c00, 0xc000, 1, 0x7bff].map(from_float16), [1.0, -2.0, 2f64.powi(-24), 65504.0]);
        assert_eq!(
            [65519.9, 65520.0, -1e300, f64::INFINITY, -0.0].map(to_float16),
            [0x7bff, 0x7c00, 0xfc00, 0x7c00, 0x8000]
        );
    }

    #[test]
    fn arithmetic() {
        assert!(pow(1.0, f64::NAN).is_nan() && pow(-1.0, f64::INFINITY).is_nan());
        assert_eq!(pow(f64::NAN, 0.0), 1.0);
        assert_eq!(modulo(-4.0, 2.0).to_bits(), (-0f64).to_bits());
        assert_eq!([modulo(2f64.powi(63), 10.0), modulo(5.5, 2.0), modulo(1e15 + 1.0, 7.0)], [8.0, 1.5, 0.0]);
        assert!(modulo(1.0, 0.0).is_nan());
    }
}
