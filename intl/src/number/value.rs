//! Intl mathematical values.

use fixed_decimal::{Decimal, FloatPrecision, Sign, UnsignedDecimal};
use upshift_vm::{Args, BigInt, Gc, Hint, JsResult, JsString, Value, Vm, number};

/// About 30,100 digits. A [`Decimal`] has at most 32,767, and silently becomes zero beyond.
const MAX_BIGINT_BITS: u64 = 100_000;

/// Of a string's significant digits. A finite value has at most 309 before its point and keeps at most 102 after it, so
/// of the rest it matters only that they are not all zero.
const MAX_STRING_DIGITS: usize = 500;

#[derive(Clone, PartialEq)]
pub enum Number {
    Finite(Decimal),
    Infinite(Sign),
    NaN,
}

fn sign_of(number: f64) -> Sign {
    if number.is_sign_negative() { Sign::Negative } else { Sign::None }
}

impl Number {
    /// With the fewest digits that tell it from its neighbours.
    pub fn from_f64(number: f64) -> Number {
        match Decimal::try_from_f64(number, FloatPrecision::RoundTrip) {
            Ok(decimal) => Number::Finite(decimal),
            Err(_) if number.is_nan() => Number::NaN,
            Err(_) => Number::Infinite(sign_of(number)),
        }
    }

    /// ToIntlMathematicalValue
    pub fn from_value(vm: &Vm, value: Value) -> JsResult<Number> {
        let primitive = value.to_primitive(vm, Hint::Number)?;
        if let Some(int) = primitive.as_int() {
            Ok(Number::Finite(int.into()))
        } else if let Some(bigint) = primitive.as_bigint() {
            Number::from_bigint(vm, bigint)
        } else if let Some(string) = primitive.as_string() {
            Number::from_string(vm, string)
        } else {
            Ok(Number::from_f64(primitive.to_number(vm)?))
        }
    }

    fn from_bigint(vm: &Vm, bigint: Gc<BigInt>) -> JsResult<Number> {
        let decimal = (bigint.bits() <= MAX_BIGINT_BITS).then(|| bigint.to_string().parse().ok()).flatten();
        let refuse = || vm.range_error(format_args!("Intl formats no BigInt of more than {MAX_BIGINT_BITS} bits"));
        decimal.map(Number::Finite).ok_or_else(refuse)
    }

    /// It keeps all its digits, unless it is beyond the range of a double.
    fn from_string(vm: &Vm, string: Gc<JsString>) -> JsResult<Number> {
        let nearest = Value::from(string).to_number(vm)?;
        if nearest == 0.0 || !nearest.is_finite() {
            return Ok(Number::from_f64(nearest));
        }
        let text = String::from_utf16_lossy(number::trim(&string.to_utf16())).to_ascii_lowercase();
        if text.contains(['x', 'o', 'b']) {
            return Number::from_bigint(vm, Value::from(string).to_bigint(vm)?);
        }
        let exact = parse_decimal(text.trim_start_matches(['+', '-']));
        Ok(exact.map_or(Number::from_f64(nearest), |exact| Number::Finite(Decimal::new(sign_of(nearest), exact))))
    }

    /// The two arguments of `formatRange` or `selectRange`.
    pub fn range(vm: &Vm, args: &Args<'_>) -> JsResult<[Number; 2]> {
        if args.get(0).is_undefined() || args.get(1).is_undefined() {
            return Err(vm.type_error("A range needs a start and an end"));
        }
        let range = [Number::from_value(vm, args.get(0))?, Number::from_value(vm, args.get(1))?];
        if range.contains(&Number::NaN) {
            return Err(vm.range_error("A range cannot start or end with NaN"));
        }
        Ok(range)
    }
}

/// A valid unsigned literal in lower case, which is within the range of a double.
fn parse_decimal(text: &str) -> Option<UnsignedDecimal> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let significant = all.trim_start_matches('0');
    let mut digits = significant.trim_end_matches('0').to_owned();
    if digits.len() > MAX_STRING_DIGITS {
        digits.replace_range(MAX_STRING_DIGITS.., "1");
    }
    let dropped = (significant.len() - digits.len()) as i64;
    let shift = exponent.parse::<i64>().ok()? - fraction.len() as i64 + dropped;
    Some(digits.parse::<UnsignedDecimal>().ok()?.multiplied_pow10(shift.try_into().ok()?))
}
