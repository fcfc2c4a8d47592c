//! Reading a number from the start of a string.

use std::borrow::Cow;
use upshift_vm::{Args, JsResult, Known, Text, Value, Vm, leaf, number};

/// What follows the leading white space, at least as far as a number can reach, in bytes.
#[inline(always)]
fn trimmed(text: Text<'_>) -> Cow<'_, [u8]> {
    match text {
        Text::Latin1(units) => units[count(units, |unit| number::is_whitespace(unit.into()))..].into(),
        Text::Utf16(units) => {
            let rest = units.iter().skip_while(|&&unit| number::is_whitespace(unit));
            rest.map_while(|&unit| u8::try_from(unit).ok().filter(u8::is_ascii_graphic)).collect()
        }
    }
}

fn count(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&unit| wanted(unit)).count()
}

/// Plus or minus one, and the text after any sign.
fn split_sign(text: &[u8]) -> (f64, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] => (1.0, rest),
        _ => (1.0, text),
    }
}

fn decimal(text: &[u8]) -> Option<f64> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

/// 19.2.4 parseFloat ( string )
pub(super) fn parse_float(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(number) = args.get(0).as_number() {
        // Every number but -0 reads back as itself.
        return Ok((number + 0.0).into());
    }
    Ok(leading_float(args.get(0).to_js_string(vm)?.text(vm)))
}

pub(super) const PARSE_FLOAT: Known =
    Known::StaticLeaf(leaf!(NUMBER, |vm, string, _, _| Some(leading_float(string.as_string()?.text(vm)))).leaf());

#[inline]
fn leading_float(text: Text<'_>) -> Value {
    let text = trimmed(text);
    if let Some((number, _)) = number::parse_short_decimal(&text).filter(|(_, rest)| !matches!(rest, [b'e' | b'E', ..]))
    {
        return number.into();
    }
    let (sign, text) = split_sign(&text);
    if text.starts_with(b"Infinity") {
        return (sign * f64::INFINITY).into();
    }
    let digits = |text: &[u8]| count(text, |unit| unit.is_ascii_digit());
    let mut end = digits(text);
    if let [b'.', fraction @ ..] = &text[end..] {
        end += 1 + digits(fraction);
    }
    if let [b'e' | b'E', exponent @ ..] = &text[end..] {
        let unsigned = split_sign(exponent).1;
        if digits(unsigned) > 0 {
            end = text.len() - unsigned.len() + digits(unsigned);
        }
    }
    decimal(&text[..end]).map_or(Value::NAN, |number| (sign * number).into())
}

/// 19.2.5 parseInt ( string, radix )
pub(super) fn parse_int(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(integer) = truncated(args.get(0), args.get(1)) {
        return Ok(integer);
    }
    let string = args.get(0).to_js_string(vm)?;
    let radix = args.get(1).to_uint32(vm)?;
    Ok(leading_integer(string.text(vm), radix))
}

pub(super) const PARSE_INT: Known = Known::StaticLeaf(
    leaf!(NUMBER, |vm, value, radix, _| match value.as_string() {
        Some(string) => Some(leading_integer(string.text(vm), radix.defined().map_or(Some(0), Value::as_index)?)),
        None => truncated(value, radix),
    })
    .leaf(),
);

/// The result for a number whose text has no exponent.
#[inline]
fn truncated(value: Value, radix: Value) -> Option<Value> {
    let value = Some(value).filter(|_| radix.is_undefined() || radix == Value::int(10))?;
    if value.is_int() {
        return Some(value);
    }
    value.as_number().filter(|number| (1e-6..1e21).contains(&number.abs())).map(|number| number.trunc().into())
}

#[inline]
fn leading_integer(text: Text<'_>, radix: u32) -> Value {
    /// So many digits of any radix are exact as a double.
    const FEW: usize = 10;
    let text = trimmed(text);
    let (sign, text) = split_sign(&text);
    let (radix, text) = match (radix, text) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0, _) => (10, text),
        (2..=36, _) => (radix, text),
        _ => return Value::NAN,
    };
    let values = || text.iter().map(|&digit| u32::from(number::digit_value(digit))).take_while(|&value| value < radix);
    let (count, wrapped) = values()
        .fold((0, 0i64), |(count, sum), digit| (count + 1, sum.wrapping_mul(radix.into()).wrapping_add(digit.into())));
    let magnitude = match radix {
        _ if count == 0 => None,
        _ if count <= FEW && sign > 0.0 => return wrapped.into(),
        10 if count > f64::DIGITS as usize => decimal(&text[..count]),
        _ if radix.is_power_of_two() => number::parse_binary_radix(&text[..count], radix),
        // This is exact up to 2⁵³. Past that, the specification lets these radices be approximate.
        _ => Some(values().fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit))),
    };
    magnitude.map_or(Value::NAN, |magnitude| (sign * magnitude).into())
}
