//! The loops over the characters of query strings and paths.

use std::ops::Range;

use upshift_vm::{Args, Gc, JsResult, JsString, List, Member, StringBuilder, Text, Value, Vm};

use super::bytes::{encoded, size};
use super::{array, items};
use crate::codec::Encoding;

pub static MEMBERS: &[Member] = &[
    Member::method("unescape", 1, |vm, args| {
        let string = args.get(0).to_js_string(vm)?;
        with_units!(string.text(vm), |units| unescape(vm, string, units, 0..units.len(), false))
    }),
    Member::method("splitQuery", 2, |vm, args| {
        let string = args.get(0).to_js_string(vm)?;
        with_units!(string.text(vm), |units| split_query(vm, string, units, size(args.get(1))))
    }),
    Member::method("joinQuery", 1, join_query),
    Member::method("simplifyPath", 1, |vm, args| {
        let string = args.get(0).to_js_string(vm)?;
        let simple = match string.text(vm) {
            Text::Latin1(units) => simplify_path(units).map(|units| JsString::new(vm, Text::Latin1(&units))),
            Text::Utf16(units) => simplify_path(units).map(|units| JsString::new(vm, Text::Utf16(&units))),
        };
        Ok(simple.unwrap_or(string).into())
    }),
];

macro_rules! with_units {
    ($text:expr, |$units:ident| $body:expr) => {
        match $text {
            Text::Latin1($units) => $body,
            Text::Utf16($units) => $body,
        }
    };
}
use with_units;

trait Unit: Copy + PartialEq + From<u8> + Into<u16> {
    fn is(self, byte: u8) -> bool {
        self == byte.into()
    }
}

impl Unit for u8 {}
impl Unit for u16 {}

/// The byte of the escape at the start, if there is one.
fn escaped<U: Unit>(units: &[U]) -> Option<u8> {
    let &[_, high, low] = units.first_chunk::<3>().filter(|[first, ..]| first.is(b'%'))?;
    let digit = |unit: U| char::from_u32(Into::<u16>::into(unit).into())?.to_digit(16);
    Some((digit(high)? << 4 | digit(low)?) as u8)
}

/// That part of a string, whose units are given too. What is not a valid escape stays as it is.
fn unescape<U: Unit>(vm: &Vm, string: Gc<JsString>, units: &[U], range: Range<usize>, has_pluses: bool) -> JsResult {
    let mut rest = &units[range.clone()];
    let is_space = |unit: U| has_pluses && unit.is(b'+');
    if !rest.iter().any(|&unit| unit.is(b'%') || is_space(unit)) {
        return Ok(string.substring(vm, range).into());
    }
    let mut text = StringBuilder::with_capacity(rest.len());
    while let Some(&unit) = rest.first() {
        match escaped(rest) {
            None => {
                text.push_unit(if is_space(unit) { b' '.into() } else { unit.into() });
                rest = &rest[1..];
            }
            Some(byte @ ..0x80) => {
                text.push_unit(byte.into());
                rest = &rest[3..];
            }
            Some(_) => {
                let bytes: Vec<u8> = rest.chunks(3).map_while(escaped).collect();
                text.push_str(&String::from_utf8_lossy(&bytes));
                rest = &rest[3 * bytes.len()..];
            }
        }
    }
    text.finish(vm).map(Value::from)
}

/// Each name and then its value, from at most `limit` pieces. Empty pieces count.
fn split_query<U: Unit>(vm: &Vm, string: Gc<JsString>, units: &[U], limit: usize) -> JsResult {
    let mut parts = List::<Value>::new(vm);
    let mut start = 0;
    for piece in units.split(|unit| unit.is(b'&')).take(limit) {
        let end = start + piece.len();
        if !piece.is_empty() {
            let middle = piece.iter().position(|unit| unit.is(b'=')).map_or(end, |offset| start + offset);
            for range in [start..middle, end.min(middle + 1)..end] {
                let part = unescape(vm, string, units, range, true)?;
                parts.push(vm, part);
            }
        }
        start = end + 1;
    }
    Ok(array(vm, &parts))
}

/// The other way, as `application/x-www-form-urlencoded`.
fn join_query(vm: &Vm, args: &Args<'_>) -> JsResult {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let mut query = Vec::with_capacity(128);
    for (index, &part) in items(vm, args.get(0))?.iter().enumerate() {
        query.extend((index > 0).then_some(if index % 2 == 0 { b'&' } else { b'=' }));
        for &byte in encoded(vm, part, Encoding::Utf8)?.iter() {
            match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'*' | b'-' | b'.' | b'_' => query.push(byte),
                b' ' => query.push(b'+'),
                _ => query.extend([b'%', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]),
            }
        }
        if query.len() > JsString::MAX_LENGTH {
            return Err(vm.string_too_long());
        }
    }
    Encoding::Latin1.decode(vm, &query)
}

/// A POSIX path without empty names and `.`, and with `..` only where it leads out of a relative one. `None` if it is so.
fn simplify_path<U: Unit>(path: &[U]) -> Option<Vec<U>> {
    let slash = U::from(b'/');
    let root = if path.first() == Some(&slash) { 1 } else { 0 };
    let is_dots = |name: &[U], count: usize| name.len() == count && name.iter().all(|unit| unit.is(b'.'));
    let names = || path[root..].split(|&unit| unit == slash);
    if !names().any(|name| is_dots(name, name.len().min(2))) {
        return None;
    }
    let mut simple = Vec::with_capacity(path.len());
    simple.extend(&path[..root]);
    // No `..` can take away what lies before this.
    let mut fixed = root;
    for name in names().filter(|name| !name.is_empty() && !is_dots(name, 1)) {
        let goes_up = is_dots(name, 2);
        if goes_up && simple.len() > fixed {
            simple.truncate(simple.iter().rposition(|&unit| unit == slash).unwrap_or(0).max(fixed));
        } else if !goes_up || root == 0 {
            simple.extend((simple.len() > root).then_some(slash));
            simple.extend(name);
            if goes_up {
                fixed = simple.len();
            }
        }
    }
    Some(simple)
}
