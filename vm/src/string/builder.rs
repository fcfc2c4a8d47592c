//! Putting a string together piece by piece.

use super::{JsString, Text, with_text};
use crate::{Gc, JsResult, Vm};

/// Stays Latin-1 until it cannot. Past the longest string it drops what is added, and `finish` throws.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Holds everything, once it holds anything.
    wide: Vec<u16>,
    overflowed: bool,
}

impl StringBuilder {
    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    /// With room for `capacity` Latin-1 characters.
    #[inline]
    pub fn with_capacity(capacity: usize) -> StringBuilder {
        StringBuilder { narrow: Vec::with_capacity(capacity), ..StringBuilder::default() }
    }

    pub fn clear(&mut self) {
        self.narrow.clear();
        self.wide.clear();
        self.overflowed = false;
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Throws if too much was added. For loops that could otherwise go on for very long.
    #[inline]
    pub fn check(&self, vm: &Vm) -> JsResult<()> {
        if self.overflowed { Err(vm.string_too_long()) } else { Ok(()) }
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) if self.wide.is_empty() && self.narrow.len() < JsString::MAX_LENGTH => self.narrow.push(byte),
            _ => self.push_text(Text::Utf16(&[unit])),
        }
    }

    /// Takes lone surrogates too.
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point) {
            Some(character) if code_point > 0xffff => self.push_text(Text::Utf16(character.encode_utf16(&mut [0; 2]))),
            _ => self.push_unit(code_point as u16),
        }
    }

    #[inline]
    pub fn push_text(&mut self, text: Text<'_>) {
        if self.len() + text.len() > JsString::MAX_LENGTH {
            self.overflowed = true;
            return;
        }
        match text {
            Text::Latin1(units) if self.wide.is_empty() => self.narrow.extend_from_slice(units),
            Text::Latin1(units) => self.wide.extend(units.iter().map(|&unit| u16::from(unit))),
            Text::Utf16([]) => {}
            Text::Utf16(units) => {
                self.wide.extend(self.narrow.drain(..).map(u16::from));
                self.wide.extend_from_slice(units);
            }
        }
    }

    pub fn push_str(&mut self, text: &str) {
        with_text(text, |text| self.push_text(text));
    }

    #[inline]
    pub fn push(&mut self, vm: &Vm, string: Gc<JsString>) {
        self.push_text(string.text(vm));
    }

    pub fn text(&self) -> Text<'_> {
        if self.wide.is_empty() { Text::Latin1(&self.narrow) } else { Text::Utf16(&self.wide) }
    }

    pub fn finish(self, vm: &Vm) -> JsResult<Gc<JsString>> {
        self.check(vm)?;
        Ok(JsString::new(vm, self.text()))
    }
}
