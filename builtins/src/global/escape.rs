//! Percent escapes: 19.2.6 URI Handling Functions, and B.2.1's `escape` and `unescape`.

use crate::string::TextOps;
use upshift_vm::{Args, JsResult, StringBuilder, Text, Value, Vm};

/// What has a meaning in a whole URI, and so is neither encoded nor decoded there.
pub(super) const RESERVED: &[u8] = b";/?:@&=+$,#";

const PERCENT: u16 = b'%' as u16;

fn push_escape(result: &mut StringBuilder, prefix: &[u8], bytes: &[u8]) {
    result.push_text(Text::Latin1(prefix));
    for digit in bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]) {
        result.push_unit(b"0123456789ABCDEF"[usize::from(digit)].into());
    }
}

/// The value of `digits` hexadecimal digits at `start`.
fn hex_at(text: Text<'_>, start: usize, digits: usize) -> Option<u16> {
    let digit = |index| char::from_u32(text.at(index)?.into())?.to_digit(16);
    (start..start + digits).try_fold(0, |sum, index| Some(sum << 4 | digit(index)? as u16))
}

/// 19.2.6.5 Encode
pub(super) fn encode(vm: &Vm, string: Value, also_kept: &[u8]) -> JsResult {
    let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.!~*'()".contains(&byte) || also_kept.contains(&byte);
    let mut result = StringBuilder::new();
    for character in char::decode_utf16(string.to_js_string(vm)?.text(vm).units()) {
        let character = character.map_err(|_| vm.uri_error("URI malformed"))?;
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            if is_kept(byte) { result.push_unit(byte.into()) } else { push_escape(&mut result, b"%", &[byte]) }
        }
        result.check(vm)?;
    }
    Ok(result.finish(vm)?.into())
}

/// The character whose UTF-8 bytes are escaped from `start` on.
fn escaped_character(text: Text<'_>, start: usize) -> Option<char> {
    let byte = |at| hex_at(text, at + 1, 2).filter(|_| text.at(at) == Some(PERCENT)).map(|byte| byte as u8);
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..byte(start)?.leading_ones().max(1) as usize)?;
    for (index, slot) in bytes.iter_mut().enumerate() {
        *slot = byte(start + 3 * index)?;
    }
    std::str::from_utf8(bytes).ok()?.chars().next()
}

/// 19.2.6.6 Decode
pub(super) fn decode(vm: &Vm, string: Value, left_escaped: &[u8]) -> JsResult {
    let text = string.to_js_string(vm)?.text(vm);
    let mut result = StringBuilder::new();
    let mut at = 0;
    while let Some(unit) = text.at(at) {
        let escaped = || escaped_character(text, at).ok_or_else(|| vm.uri_error("URI malformed"));
        match (unit == PERCENT).then(escaped).transpose()? {
            Some(character) if !u8::try_from(character).is_ok_and(|byte| left_escaped.contains(&byte)) => {
                result.push_code_point(character.into());
                at += 3 * character.len_utf8();
            }
            _ => {
                result.push_unit(unit);
                at += 1;
            }
        }
    }
    Ok(result.finish(vm)?.into())
}

/// B.2.1.1 escape ( string )
pub(super) fn escape(vm: &Vm, args: &Args<'_>) -> JsResult {
    let mut result = StringBuilder::new();
    for unit in args.get(0).to_js_string(vm)?.text(vm).units() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => result.push_unit(unit),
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
    let mut result = StringBuilder::new();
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
