//! Percent escapes: 19.2.6 URI Handling Functions, and B.2.1's `escape` and `unescape`.

use crate::string::{TextOps, Unit, with_units};
use upshift_vm::{Args, JsResult, StringBuilder, Text, Value, Vm};

/// A set of ASCII characters.
#[derive(Clone, Copy)]
pub(super) struct Characters(u128);

impl Characters {
    pub const NONE: Characters = Characters(0);

    const fn with(self, characters: &[u8]) -> Characters {
        match characters {
            [] => self,
            [first, rest @ ..] => Characters(self.0 | 1 << *first).with(rest),
        }
    }

    #[inline(always)]
    fn has(self, code: u32) -> bool {
        let half = if code < 64 { self.0 as u64 } else { (self.0 >> 64) as u64 };
        code < 0x80 && half >> (code % 64) & 1 != 0
    }
}

/// What has a meaning in a whole URI, and so is neither encoded nor decoded there.
pub(super) const RESERVED: Characters = Characters::NONE.with(b";/?:@&=+$,#");
const ALPHANUMERIC: Characters =
    Characters::NONE.with(b"0123456789").with(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ").with(b"abcdefghijklmnopqrstuvwxyz");
const UNRESERVED: Characters = ALPHANUMERIC.with(b"_-.!~*'()");
const KEPT_BY_ESCAPE: Characters = ALPHANUMERIC.with(b"@*_+-./");

const PERCENT: u16 = b'%' as u16;

#[inline(always)]
fn push_escape(result: &mut StringBuilder, prefix: &[u8], bytes: &[u8]) {
    result.push_text(Text::Latin1(prefix));
    for byte in bytes {
        result.push_block(&[byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]), 2);
    }
}

/// The value of `digits` hexadecimal digits at `start`.
#[inline(always)]
fn hex_at(text: Text<'_>, start: usize, digits: usize) -> Option<u16> {
    let digit = |index| char::from_u32(text.at(index)?.into())?.to_digit(16);
    (start..start + digits).try_fold(0, |sum, index| Some(sum << 4 | digit(index)? as u16))
}

/// 19.2.6.5 Encode
pub(super) fn encode(vm: &Vm, string: Value, also_kept: Characters) -> JsResult {
    let kept = Characters(UNRESERVED.0 | also_kept.0);
    let string = string.to_js_string(vm)?;
    let text = string.text(vm);
    let Some(mut at) = with_units!(text, units => units.iter().position(|unit| !kept.has(unit.get().into()))) else {
        return Ok(string.into());
    };
    let mut result = StringBuilder::reusing(vm);
    text.slice(0..at).units().for_each(|unit| result.push_byte(unit as u8));
    while let Some((code_point, length)) = text.code_point_at(at) {
        at += length;
        if kept.has(code_point) {
            result.push_byte(code_point as u8);
            continue;
        }
        let character = char::from_u32(code_point).ok_or_else(|| vm.uri_error("URI malformed"))?;
        character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_escape(&mut result, b"%", &[byte]));
        result.check(vm)?;
    }
    Ok(result.finish(vm)?.into())
}

/// The character whose UTF-8 bytes are escaped from `start` on.
fn escaped_character(text: Text<'_>, start: usize) -> Option<char> {
    let byte = |at| hex_at(text, at + 1, 2).filter(|_| text.at(at) == Some(PERCENT)).map(|byte| byte as u8);
    let first = byte(start)?;
    if first.is_ascii() {
        return Some(first.into());
    }
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..first.leading_ones() as usize)?;
    for (index, slot) in bytes.iter_mut().enumerate() {
        *slot = byte(start + 3 * index)?;
    }
    std::str::from_utf8(bytes).ok()?.chars().next()
}

/// 19.2.6.6 Decode
pub(super) fn decode(vm: &Vm, string: Value, left_escaped: Characters) -> JsResult {
    let string = string.to_js_string(vm)?;
    let text = string.text(vm);
    let next_escape = |from| text.find(Text::Latin1(b"%"), from);
    let mut found = next_escape(0);
    if found.is_none() {
        return Ok(string.into());
    }
    let mut result = StringBuilder::reusing(vm);
    let mut copied = 0;
    while let Some(at) = found {
        let character = escaped_character(text, at).ok_or_else(|| vm.uri_error("URI malformed"))?;
        let end = at + 3 * character.len_utf8();
        if !left_escaped.has(character.into()) {
            result.push_text(text.slice(copied..at));
            result.push_code_point(character.into());
            copied = end;
        }
        found = next_escape(end);
    }
    result.push_text(text.slice(copied..text.len()));
    Ok(result.finish(vm)?.into())
}

/// B.2.1.1 escape ( string )
pub(super) fn escape(vm: &Vm, args: &Args<'_>) -> JsResult {
    let mut result = StringBuilder::reusing(vm);
    for unit in args.get(0).to_js_string(vm)?.text(vm).units() {
        match u8::try_from(unit) {
            Ok(byte) if KEPT_BY_ESCAPE.has(byte.into()) => result.push_unit(unit),
            Ok(byte) => push_escape(&mut result, b"%", &[byte]),
            Err(_) => push_escape(&mut result, b"%u", &unit.to_be_bytes()),
        }
        result.check(vm)?;
    }
    Ok(result.finish(vm)?.into())
}

/// B.2.1.2 unescape ( string )
pub(super) fn unescape(vm: &Vm, args: &Args<'_>) -> JsResult {
    let text = args.get(0).to_js_string(vm)?.text(vm);
    let mut result = StringBuilder::reusing(vm);
    let mut at = 0;
    while let Some(unit) = text.at(at) {
        let escaped = match unit {
            PERCENT if text.at(at + 1) == Some(b'u'.into()) => hex_at(text, at + 2, 4).zip(Some(6)),
            PERCENT => hex_at(text, at + 1, 2).zip(Some(3)),
            _ => None,
        };
        let (unit, length) = escaped.unwrap_or((unit, 1));
        result.push_unit(unit);
        at += length;
    }
    Ok(result.finish(vm)?.into())
}
