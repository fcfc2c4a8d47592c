//! Node's encodings, between strings and bytes.
//!
//! Text is first measured and then written to its final place. Base64 and hexadecimal text that has anything but digits
//! is found out on the way, and takes a second path: as in Node, both stop or skip at what does not belong, and never fail.

mod base64;
mod utf8;
mod vector;

use base64_simd::{AsOut, Base64, STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use hex_simd::AsciiCase;
use upshift_vm::{JsResult, JsString, Text, Value, Vm};

/// The library names an encoding by its place here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Latin1,
    Ascii,
    Utf16,
    Hex,
    Base64,
    Base64Url,
}

/// Without the padding at its end.
fn unpadded<U: Copy + Into<u16>>(units: &[U]) -> &[U] {
    &units[..units.len() - units.iter().rev().take(2).take_while(|&&unit| unit.into() == u16::from(b'=')).count()]
}

impl Encoding {
    pub fn of(number: Value) -> Encoding {
        use Encoding::*;
        let all = [Utf8, Latin1, Ascii, Utf16, Hex, Base64, Base64Url];
        number.as_index().and_then(|index| all.get(index as usize).copied()).unwrap_or(Utf8)
    }

    /// How many bytes `text` gives, if it is regular.
    pub fn measure(self, text: Text<'_>) -> usize {
        match (self, text) {
            (Encoding::Utf8, Text::Latin1(units)) if utf8::is_ascii(units) => units.len(),
            (Encoding::Utf8, Text::Latin1(units)) => utf8::encoded_length(units),
            (Encoding::Utf8, Text::Utf16(units)) => utf8::encoded_length(units),
            (Encoding::Latin1 | Encoding::Ascii, _) => text.len(),
            (Encoding::Utf16, _) => 2 * text.len(),
            (Encoding::Hex, _) => text.len() / 2,
            (Encoding::Base64 | Encoding::Base64Url, Text::Latin1(units)) => unpadded(units).len() * 3 / 4,
            (Encoding::Base64 | Encoding::Base64Url, Text::Utf16(units)) => unpadded(units).len() * 3 / 4,
        }
    }

    /// Fills `target`, which has the [measure](Self::measure) of `text`. Returns false if the text is irregular.
    #[must_use]
    pub fn fill(self, text: Text<'_>, target: &mut [u8]) -> bool {
        match (self, text) {
            (Encoding::Utf8 | Encoding::Latin1 | Encoding::Ascii, Text::Latin1(units))
                if units.len() == target.len() =>
            {
                target.copy_from_slice(units);
            }
            (Encoding::Utf8, Text::Latin1(units)) => utf8::encode(units, target),
            (Encoding::Utf8, Text::Utf16(units)) => utf8::encode(units, target),
            (Encoding::Latin1 | Encoding::Ascii, _) => {
                target.iter_mut().zip(text.units()).for_each(|(to, unit)| *to = unit as u8);
            }
            (Encoding::Utf16, Text::Latin1(units)) => {
                target.as_chunks_mut().0.iter_mut().zip(units).for_each(|(to, &unit)| *to = [unit, 0]);
            }
            (Encoding::Utf16, Text::Utf16(units)) => {
                target.as_chunks_mut().0.iter_mut().zip(units).for_each(|(to, unit)| *to = unit.to_le_bytes());
            }
            (_, Text::Utf16(_)) => return false,
            (Encoding::Hex, Text::Latin1(digits)) => return hex_simd::decode(digits, target.as_out()).is_ok(),
            (Encoding::Base64 | Encoding::Base64Url, Text::Latin1(digits)) => {
                // Each of the two takes the other's alphabet as well.
                let mut alphabets = [STANDARD_NO_PAD, URL_SAFE_NO_PAD];
                if self == Encoding::Base64Url {
                    alphabets.reverse();
                }
                return alphabets.iter().any(|alphabet| base64::decode(alphabet, unpadded(digits), target));
            }
        }
        true
    }

    pub fn to_vec(self, text: Text<'_>) -> Vec<u8> {
        let mut bytes = vec![0; self.measure(text)];
        if self.fill(text, &mut bytes) { bytes } else { self.irregular(text) }
    }

    /// The bytes of a text that [`fill`](Self::fill) has refused.
    pub fn irregular(self, text: Text<'_>) -> Vec<u8> {
        let mut digits = Encoding::Latin1.to_vec(text);
        if self == Encoding::Hex {
            let count = digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            return hex_simd::decode_to_vec(&digits[..count & !1]).expect("they are digits");
        }
        digits.truncate(memchr::memchr(b'=', &digits).unwrap_or(digits.len()));
        // Lines of digits are common.
        if let Ok(bytes) = base64_simd::forgiving_decode_to_vec(&digits) {
            return bytes;
        }
        digits.retain_mut(|byte| {
            *byte = match *byte {
                b'-' => b'+',
                b'_' => b'/',
                other => other,
            };
            byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
        });
        if digits.len() % 4 == 1 {
            digits.pop();
        }
        base64_simd::forgiving_decode_to_vec(&digits).expect("they are digits")
    }

    /// Writes as many whole characters as fit, and leaves the rest of `target` alone. Returns how many bytes that was, and
    /// for UTF-8 of how many units.
    pub fn write(self, text: Text<'_>, target: &mut [u8]) -> (usize, usize) {
        if matches!(self, Encoding::Hex | Encoding::Base64 | Encoding::Base64Url) {
            let bytes = self.to_vec(text);
            let count = bytes.len().min(target.len());
            target[..count].copy_from_slice(&bytes[..count]);
            return (count, text.len());
        }
        // A unit gives at least one byte, and at most three.
        let mut read = text.len().min(target.len());
        let mut size = self.measure(prefix(text, read));
        while size > target.len() {
            let kept = read.saturating_sub((size - target.len()).div_ceil(3));
            // The cut may part a pair, so the piece that goes is measured with the unit before it.
            let from = kept.saturating_sub(1);
            size -= self.measure(suffix(prefix(text, read), from)) - self.measure(suffix(prefix(text, kept), from));
            read = kept;
        }
        if let (Encoding::Utf8, Text::Utf16(units), 1..) = (self, text, read)
            && let Some([0xd800..0xdc00, 0xdc00..0xe000]) = units[read - 1..].first_chunk()
        {
            read -= 1;
            size -= char::REPLACEMENT_CHARACTER.len_utf8();
        }
        let is_regular = self.fill(prefix(text, read), &mut target[..size]);
        debug_assert!(is_regular);
        (size, read)
    }

    pub fn decode(self, vm: &Vm, bytes: &[u8]) -> JsResult {
        let base64 = |alphabet: Base64| {
            narrow(vm, alphabet.encoded_length(bytes.len()), |digits| base64::encode(&alphabet, bytes, digits))
        };
        match self {
            Encoding::Utf8 => try_decode_utf8(vm, bytes).unwrap_or_else(|| {
                try_decode_utf8(vm, String::from_utf8_lossy(bytes).into_owned().as_bytes()).expect("it was made valid")
            }),
            Encoding::Latin1 => narrow(vm, bytes.len(), |units| units.copy_from_slice(bytes)),
            Encoding::Ascii => {
                narrow(vm, bytes.len(), |units| units.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte & 0x7f))
            }
            Encoding::Utf16 => wide(vm, bytes.len() / 2, |units| {
                units.iter_mut().zip(bytes.as_chunks().0).for_each(|(to, &pair)| *to = u16::from_le_bytes(pair));
            }),
            Encoding::Hex => {
                narrow(vm, 2 * bytes.len(), |digits| _ = hex_simd::encode(bytes, digits.as_out(), AsciiCase::Lower))
            }
            Encoding::Base64 => base64(STANDARD),
            Encoding::Base64Url => base64(URL_SAFE_NO_PAD),
        }
    }
}

fn prefix(text: Text<'_>, end: usize) -> Text<'_> {
    match text {
        Text::Latin1(units) => Text::Latin1(&units[..end]),
        Text::Utf16(units) => Text::Utf16(&units[..end]),
    }
}

fn suffix(text: Text<'_>, start: usize) -> Text<'_> {
    match text {
        Text::Latin1(units) => Text::Latin1(&units[start..]),
        Text::Utf16(units) => Text::Utf16(&units[start..]),
    }
}

/// The string of bytes that `atob` gives, or `None` if the digits are not valid.
pub fn try_decode_base64(vm: &Vm, digits: &[u8]) -> Option<JsResult> {
    if digits.len().is_multiple_of(4) {
        let length = Encoding::Base64.measure(Text::Latin1(digits));
        let mut is_regular = false;
        let string = narrow(vm, length, |bytes| is_regular = base64::decode(&STANDARD_NO_PAD, unpadded(digits), bytes));
        if is_regular {
            return Some(string);
        }
    }
    Some(Encoding::Latin1.decode(vm, &base64_simd::forgiving_decode_to_vec(digits).ok()?))
}

/// `None` if the bytes are not valid.
pub fn try_decode_utf8(vm: &Vm, bytes: &[u8]) -> Option<JsResult> {
    if utf8::is_ascii(bytes) {
        return Some(Encoding::Latin1.decode(vm, bytes));
    }
    simdutf8::basic::from_utf8(bytes).ok()?;
    Some(match utf8::decoded_length(bytes) {
        (length, true) => narrow(vm, length, |units| utf8::decode(bytes, units)),
        (length, false) => wide(vm, length, |units| utf8::decode(bytes, units)),
    })
}

fn narrow(vm: &Vm, length: usize, fill: impl FnOnce(&mut [u8])) -> JsResult {
    if length > JsString::MAX_LENGTH {
        return Err(vm.string_too_long());
    }
    Ok(JsString::latin1_with(vm, length, fill).into())
}

fn wide(vm: &Vm, length: usize, fill: impl FnOnce(&mut [u16])) -> JsResult {
    if length > JsString::MAX_LENGTH {
        return Err(vm.string_too_long());
    }
    Ok(JsString::utf16_with(vm, length, fill).into())
}
