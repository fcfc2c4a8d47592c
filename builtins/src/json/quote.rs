//! The text of a string in JSON.

use crate::string::{BLOCK, Lanes, Unit, first_where};
use upshift_vm::{Gc, JsString, StringBuilder, Text, Vm};

/// The units that do not stand for themselves.
#[inline(always)]
fn specials<U: Unit>(block: &[U; BLOCK]) -> u32 {
    let equal = |byte: u8| U::of(byte.into()).map_or(0, |unit| U::equal(block, unit));
    U::below(block, 0x20) | equal(b'"') | equal(b'\\')
}

/// Where the units from `start` on that need no escape end.
#[inline(always)]
pub(super) fn plain_end<U: Unit>(units: &[U], start: usize) -> usize {
    first_where(units, start, specials).unwrap_or(units.len())
}

/// 25.5.2.3 QuoteJSONString
#[inline(always)]
pub(super) fn quote(vm: &Vm, text: &mut StringBuilder, string: Gc<JsString>) {
    text.push_byte(b'"');
    match string.as_short() {
        // The zeros after the characters count as special.
        Some(short) if (specials(&short.block()) | 1 << BLOCK).trailing_zeros() as usize == short.length() => {
            text.push_short(short)
        }
        _ => match string.text(vm) {
            Text::Latin1(units) => escape_latin1(text, units),
            Text::Utf16(units) => escape_utf16(text, units),
        },
    }
    text.push_byte(b'"');
}

/// Copies each block as it is tested.
fn escape_latin1(text: &mut StringBuilder, units: &[u8]) {
    /// From here on, one copy of a long run is quicker.
    const LONG: usize = 16 * BLOCK;
    let mut position = 0;
    while position < units.len() {
        let rest = &units[position..];
        let block = match rest.first_chunk() {
            Some(&block) => block,
            None => upshift_vm::ShortText::within(units, position..units.len()).block(),
        };
        let mut plain = (specials(&block) | 1 << BLOCK).trailing_zeros() as usize;
        if plain < BLOCK || rest.len() < LONG {
            text.push_block(&block, plain);
            if plain == BLOCK {
                position += BLOCK;
                continue;
            }
        } else {
            plain = plain_end(rest, BLOCK);
            text.push_text(Text::Latin1(&rest[..plain]));
        }
        if let Some(&special) = rest.get(plain) {
            escape(text, special.into());
        }
        position += plain + 1;
    }
}

fn escape_utf16(text: &mut StringBuilder, units: &[u16]) {
    let needs_care = |block: &[u16; BLOCK]| specials(block) | u16::equal(&block.map(|unit| unit & 0xf800), 0xd800);
    let mut copied = 0;
    let mut position = 0;
    while let Some(found) = first_where(units, position, needs_care) {
        if let [0xd800..0xdc00, 0xdc00..0xe000, ..] = units[found..] {
            position = found + 2;
            continue;
        }
        text.push_text(Text::Utf16(&units[copied..found]));
        escape(text, units[found]);
        position = found + 1;
        copied = position;
    }
    text.push_text(Text::Utf16(&units[copied..]));
}

#[inline]
fn escape(text: &mut StringBuilder, unit: u16) {
    let letter = match unit {
        0x08 => b'b',
        0x09 => b't',
        0x0a => b'n',
        0x0c => b'f',
        0x0d => b'r',
        0x22 | 0x5c => unit as u8,
        _ => {
            let digits = [12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 15)]);
            text.push_block(b"\\u", 2);
            return text.push_block(&digits, 4);
        }
    };
    text.push_block(&[b'\\', letter], 2);
}
