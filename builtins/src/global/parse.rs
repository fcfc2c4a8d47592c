//! Reading a number from the start of a string.

use std::borrow::Cow;
use upshift_vm::{Args, JsResult, Text, Value, Vm, number};

/// What follows the leading white space, at least as far as a number can reach, in bytes.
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
    let text = trimmed(args.get(0).to_js_string(vm)?.text(vm));
    let (sign, text) = split_sign(&text);
    if text.starts_with(b"Infinity") {
        return Ok((sign * f64::INFINITY).into());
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
    Ok(decimal(&text[..end]).map_or(Value::NAN, |number| (sign * number).into()))
}

/// 19.2.5 parseInt ( string, radix )
pub(super) fn parse_int(vm: &Vm, args: &Args<'_>) -> JsResult {
    // In this range, a number's text has no exponent.
    if let Some(number) = args.get(0).as_number().filter(|number| (1e-6..1e21).contains(&number.abs()))
        && (args.get(1).is_undefined() || args.get(1) == Value::int(10))
    {
        return Ok(number.trunc().into());
    }
    let string = args.get(0).to_js_string(vm)?;
    let radix = args.get(1).to_uint32(vm)?;
    let text = trimmed(string.text(vm));
    let (sign, text) = split_sign(&text);
    let (radix, text) = match (radix, text) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0, _) => (10, text),
        (2..=36, _) => (radix, text),
        _ => return Ok(Value::NAN),
    };
    let digits = &text[..count(text, |unit| char::from(unit).is_digit(radix))];
    let values = digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
    let magnitude = match radix {
        _ if digits.is_empty() => None,
        10 if digits.len() > f64::DIGITS as usize => decimal(digits),
        _ if radix.is_power_of_two() => number::parse_binary_radix(digits, radix),
        // This is exact up to 2⁵³. Past that, the specification lets these radices be approximate.
        _ => Some(values.fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit))),
    };
    Ok(magnitude.map_or(Value::NAN, |magnitude| (sign * magnitude).into()))
}
