//! The values of literals.

use super::Lexer;
use crate::source::is_line_terminator;
use crate::{Arena, Error, Span, Text};

/// What escapes a text may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Escapes {
    SloppyString,
    StrictString,
    Template,
    /// None are decoded; only line ends are normalized.
    RawTemplate,
}

pub(super) fn radix_of_prefix(letter: u8) -> Option<u32> {
    match letter {
        b'x' | b'X' => Some(16),
        b'o' | b'O' => Some(8),
        b'b' | b'B' => Some(2),
        _ => None,
    }
}

pub(super) fn push_code_point(units: &mut Vec<u16>, code_point: u32) {
    match char::from_u32(code_point) {
        Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        None => units.push(code_point as u16),
    }
}

/// Copies `text`, as Latin-1 if it fits.
pub(crate) fn copy_text<'a>(arena: &'a Arena, text: Text<'_>) -> Text<'a> {
    match text {
        Text::Latin1(units) => Text::Latin1(arena.alloc_slice_copy(units)),
        Text::Utf16(units) if units.iter().any(|&unit| unit > 0xFF) => Text::Utf16(arena.alloc_slice_copy(units)),
        Text::Utf16(units) => Text::Latin1(arena.alloc_slice_fill_iter(units.iter().map(|&unit| unit as u8))),
    }
}

/// The digits of a numeric literal without prefix and separators, and their radix.
pub(crate) fn digits_and_radix(literal: &[u8]) -> (impl Iterator<Item = char>, u32) {
    let (digits, radix) = match literal {
        [b'0', letter, digits @ ..] if let Some(radix) = radix_of_prefix(*letter) => (digits, radix),
        [b'0', digits @ ..] if !digits.is_empty() && digits.iter().all(|digit| matches!(digit, b'0'..=b'7')) => {
            (digits, 8)
        }
        _ => (literal, 10),
    };
    (digits.iter().filter(|&&digit| digit != b'_').map(|&digit| char::from(digit)), radix)
}

pub(crate) fn number_value(literal: &[u8]) -> f64 {
    const EXACT_DIGITS: usize = 15;
    if literal.len() <= EXACT_DIGITS
        && (literal[0] != b'0' || literal.len() == 1)
        && literal.iter().all(u8::is_ascii_digit)
    {
        return literal.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0')) as f64;
    }
    let (digits, radix) = digits_and_radix(literal);
    if radix == 10 {
        return digits.collect::<String>().parse().expect("the lexer checked the literal");
    }
    // Digits past the first 120 bits or so only scale the value and break ties, which one sticky bit does as well.
    let mut value = 0u128;
    let mut scale = 1.0;
    for digit in digits.filter_map(|digit| digit.to_digit(radix)) {
        if value >> 120 == 0 {
            value = value * u128::from(radix) + u128::from(digit);
        } else {
            value |= u128::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    value as f64 * scale
}

type Escape = Result<(u32, usize), &'static str>;

impl Lexer<'_> {
    fn hex_digits(&self, start: usize, count: usize) -> Option<(u32, usize)> {
        let digit = |at| char::from(self.byte(at)).to_digit(16);
        let value = (start..start + count).try_fold(0u32, |value, at| Some(value.saturating_mul(16) | digit(at)?))?;
        Some((value, start + count))
    }

    /// The code point and the end of the escape whose `\u` ends at `start`.
    pub(super) fn unicode_escape(&self, start: usize) -> Escape {
        const INVALID: &str = "Invalid Unicode escape sequence";
        if self.byte(start) != b'{' {
            return self.hex_digits(start, 4).ok_or(INVALID);
        }
        let count = self.bytes[start + 1..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        match self.hex_digits(start + 1, count) {
            Some((0x11_0000.., _)) => Err("Undefined Unicode code-point"),
            Some((code_point, end)) if count > 0 && self.byte(end) == b'}' => Ok((code_point, end + 1)),
            _ => Err(INVALID),
        }
    }

    fn digit_escape(&self, start: usize, escapes: Escapes) -> Escape {
        let first = self.bytes[start];
        match (first, escapes) {
            (b'0', _) if !self.byte(start + 1).is_ascii_digit() => Ok((0, start + 1)),
            (b'8' | b'9', Escapes::SloppyString) => Ok((first.into(), start + 1)),
            (b'8' | b'9', Escapes::StrictString) => Err("\\8 and \\9 are not allowed in strict mode."),
            (b'8' | b'9', _) => Err("\\8 and \\9 are not allowed in template strings."),
            (_, Escapes::SloppyString) => {
                let digits = self.bytes[start..].iter().take(if first < b'4' { 3 } else { 2 });
                let digits = digits.take_while(|digit| matches!(digit, b'0'..=b'7'));
                Ok(digits.fold((0, start), |(value, end), digit| (value * 8 + u32::from(digit - b'0'), end + 1)))
            }
            (_, Escapes::StrictString) => Err("Octal escape sequences are not allowed in strict mode."),
            _ => Err("Octal escape sequences are not allowed in template strings"),
        }
    }

    /// The escape whose backslash ends at `start`, unless it continues a line.
    fn escape(&self, start: usize, escapes: Escapes) -> Escape {
        let unit = match self.bytes[start] {
            b'b' => 0x08,
            b't' => 0x09,
            b'n' => 0x0A,
            b'v' => 0x0B,
            b'f' => 0x0C,
            b'r' => 0x0D,
            b'x' => return self.hex_digits(start + 1, 2).ok_or("Invalid hexadecimal escape sequence"),
            b'u' => return self.unicode_escape(start + 1),
            b'0'..=b'9' => return self.digit_escape(start, escapes),
            _ => self.source.unit(start),
        };
        Ok((unit.into(), start + 1))
    }

    /// The value of the inside of a string or a template part.
    pub fn decode(&mut self, span: Span, escapes: Escapes) -> Result<&[u16], Error> {
        let mut units = std::mem::take(&mut self.buffer);
        units.clear();
        let after_line_end = |at: usize| at + if self.bytes[at..].starts_with(b"\r\n") { 2 } else { 1 };
        let mut at = span.start as usize;
        while at < span.end as usize {
            match self.bytes[at] {
                b'\r' => {
                    units.push(b'\n'.into());
                    at = after_line_end(at);
                }
                b'\\' if escapes != Escapes::RawTemplate => {
                    if is_line_terminator(self.source.unit(at + 1).into()) {
                        at = after_line_end(at + 1);
                        continue;
                    }
                    let error = |message| Error::syntax(Span::new(at as u32, at as u32 + 2), message);
                    let (code_point, end) = self.escape(at + 1, escapes).map_err(error)?;
                    push_code_point(&mut units, code_point);
                    at = end;
                }
                _ => {
                    units.push(self.source.unit(at));
                    at += 1;
                }
            }
        }
        self.buffer = units;
        Ok(&self.buffer)
    }
}
