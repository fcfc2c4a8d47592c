//! Putting a string together piece by piece.

use super::units::copy_bytes;
use super::{JsString, ShortText, Text, with_text};
use crate::{Gc, JsResult, Value, Vm, number};
use std::cell::Cell;

/// Its text is `wide` and then `narrow`, so adding Latin-1 is equally quick whatever came before. Past the longest string
/// it drops what is added, and `finish` throws.
#[derive(Default)]
pub struct StringBuilder {
    wide: Vec<u16>,
    narrow: Vec<u8>,
    overflowed: bool,
    is_reused: bool,
}

/// The memory of a finished builder, which waits for the next.
#[derive(Default)]
pub(super) struct SpareBuilder {
    wide: Cell<Vec<u16>>,
    narrow: Cell<Vec<u8>>,
    was_used: Cell<bool>,
}

impl SpareBuilder {
    /// Frees the memory if nothing has used it since the last call.
    pub fn age(&self) {
        if !self.was_used.take() {
            self.wide.take();
            self.narrow.take();
        }
    }
}

impl StringBuilder {
    /// The most by which a block is longer than the text in it.
    const MAX_SLACK: usize = 32;

    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    /// With room for `capacity` Latin-1 characters.
    #[inline]
    pub fn with_capacity(capacity: usize) -> StringBuilder {
        StringBuilder { narrow: Vec::with_capacity(capacity), ..StringBuilder::default() }
    }

    /// With the memory of an earlier builder, so that it seldom has to allocate or grow.
    #[inline(always)]
    pub fn reusing(vm: &Vm) -> StringBuilder {
        let spare = &vm.strings.spare;
        spare.was_used.set(true);
        StringBuilder { wide: spare.wide.take(), narrow: spare.narrow.take(), overflowed: false, is_reused: true }
    }

    #[inline]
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

    /// Lets `fill` write up to `room` Latin-1 characters, and keeps the first `length`.
    #[inline(always)]
    fn append(&mut self, room: usize, length: usize, fill: impl FnOnce(&mut [u8])) {
        assert!(length <= room);
        if self.narrow.capacity() - self.narrow.len() < room && !self.grow(room) {
            return;
        }
        let end = self.narrow.len();
        // SAFETY: the vector has this much room, which `fill` only writes.
        unsafe {
            fill(std::slice::from_raw_parts_mut(self.narrow.as_mut_ptr().add(end), room));
            self.narrow.set_len(end + length);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, room: usize) -> bool {
        const LEAST: usize = 128;
        let most = (JsString::MAX_LENGTH + Self::MAX_SLACK).saturating_sub(self.len());
        if room > most {
            self.overflowed = true;
            return false;
        }
        self.narrow.reserve_exact(self.narrow.len().max(LEAST).clamp(room, most));
        true
    }

    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) {
        self.append(1, 1, |target| target[0] = byte);
    }

    /// Adds the first `length` characters of `block`, which costs the same for any length.
    #[inline(always)]
    pub fn push_block<const N: usize>(&mut self, block: &[u8; N], length: usize) {
        const { assert!(N <= Self::MAX_SLACK) };
        self.append(N, length, |target| target.copy_from_slice(block));
    }

    #[inline(always)]
    pub fn push_short(&mut self, text: ShortText) {
        self.push_block(&text.block(), text.length());
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push_byte(byte),
            Err(_) if self.narrow.is_empty() && self.wide.len() < JsString::MAX_LENGTH => self.wide.push(unit),
            Err(_) => self.push_wide(&[unit]),
        }
    }

    /// Takes lone surrogates too.
    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point) {
            Some(character) if code_point > 0xffff => self.push_wide(character.encode_utf16(&mut [0; 2])),
            _ => self.push_unit(code_point as u16),
        }
    }

    #[inline(always)]
    pub fn push_text(&mut self, text: Text<'_>) {
        match text {
            Text::Latin1(units) => self.append(
                units.len(),
                units.len(),
                #[inline(always)]
                |target| copy_bytes(target, units),
            ),
            Text::Utf16(units) => self.push_wide(units),
        }
    }

    fn push_wide(&mut self, units: &[u16]) {
        if self.len() + units.len() > JsString::MAX_LENGTH {
            self.overflowed = true;
        } else if !units.is_empty() {
            if !self.narrow.is_empty() {
                self.widen();
            }
            self.wide.extend_from_slice(units);
        }
    }

    #[inline]
    fn widen(&mut self) {
        self.wide.extend(self.narrow.iter().map(|&unit| u16::from(unit)));
        self.narrow.clear();
    }

    pub fn push_str(&mut self, text: &str) {
        with_text(text, |text| self.push_text(text));
    }

    #[inline(always)]
    pub fn push(&mut self, vm: &Vm, string: Gc<JsString>) {
        match string.as_short() {
            Some(short) => self.push_short(short),
            None => self.push_long(vm, string),
        }
    }

    fn push_long(&mut self, vm: &Vm, string: Gc<JsString>) {
        if string.is_wide() {
            return self.push_text(string.text(vm));
        }
        // A rope is copied from its pieces, and need not be flattened.
        self.append(string.len(), string.len(), |target| string.write(target));
    }

    /// Adds the text of a value that is a number.
    #[inline(always)]
    pub fn push_number(&mut self, value: Value) {
        match value.as_int().and_then(ShortText::of_integer) {
            Some(digits) => self.push_block(&digits.words()[0].to_le_bytes(), digits.length()),
            None => self.push_any_number(value.as_number().unwrap_or(f64::NAN)),
        }
    }

    /// Adds a number with few decimals, such as a price. If so few digits give the number back, no others as short do.
    #[inline(always)]
    fn try_push_short_decimal(&mut self, number: f64) -> Option<()> {
        const SCALE: i64 = 10_000;
        let scaled = (number.abs() * SCALE as f64 + 0.5) as i64;
        if scaled as f64 / SCALE as f64 != number.abs() {
            return None;
        }
        let whole = ShortText::of_integer((scaled / SCALE).try_into().ok()?)?;
        // The leading 1 keeps the zeros after it, and makes way for the point.
        let [fraction, _] = ShortText::of_integer((SCALE + scaled % SCALE) as i32)?.words();
        if number < 0.0 {
            self.push_byte(b'-');
        }
        self.push_short(whole);
        let significant = fraction & 0x0f_0f0f_0f00;
        let length = (u64::BITS - significant.leading_zeros()).div_ceil(8);
        self.push_block(&(fraction & !0xff | u64::from(b'.')).to_le_bytes(), length as usize);
        Some(())
    }

    fn push_any_number(&mut self, number: f64) {
        if self.try_push_short_decimal(number).is_some() {
            return;
        }
        self.push_text(Text::Latin1(number::to_string(number, &mut number::Buffer::new()).as_bytes()));
    }

    /// As much of the text as a string can hold.
    #[inline]
    pub fn text(&mut self) -> Text<'_> {
        let length = self.len().min(JsString::MAX_LENGTH);
        if self.wide.is_empty() {
            return Text::Latin1(&self.narrow[..length]);
        }
        self.widen();
        Text::Utf16(&self.wide[..length])
    }

    #[inline(always)]
    pub fn finish(mut self, vm: &Vm) -> JsResult<Gc<JsString>> {
        self.overflowed |= self.len() > JsString::MAX_LENGTH;
        self.check(vm)?;
        let string = JsString::new(vm, self.text());
        if self.is_reused {
            keep(&vm.strings.spare.narrow, self.narrow);
            keep(&vm.strings.spare.wide, self.wide);
        }
        Ok(string)
    }
}

#[inline(always)]
fn keep<T>(spare: &Cell<Vec<T>>, mut units: Vec<T>) {
    const MAX_SPARE_BYTES: usize = 32 << 20;
    if units.capacity() * size_of::<T>() <= MAX_SPARE_BYTES {
        units.clear();
        spare.set(units);
    }
}
