//! Strings: flat in Latin-1 or UTF-16, a slice of a flat one, or a rope that turns into a slice when it is read.
//!
//! A UTF-16 string may hold only Latin-1 characters, so equality and hashes never depend on the width.

mod builder;
mod intern;

pub use builder::StringBuilder;
pub(crate) use intern::Strings;
pub use upshift_frontend::Text;

use crate::heap::{Field, Gc, Header, HeapCell, Kind, Space, blank_header, heap_cell};
use crate::{JsResult, ShapeId, Throw, Value, Vm};
use std::cell::Cell;
use std::cmp::Ordering;
use std::mem::offset_of;
use std::ops::Range;

#[repr(C)]
pub struct JsString {
    header: Header,
    length: u32,
    /// The flags below, and the hash above them.
    bits: Cell<u32>,
}
heap_cell!(JsString, kind => kind.is_string());

/// A rope (its left and right halves) or a slice (its flat base, and its start as an int32).
#[repr(C)]
struct Pair {
    string: JsString,
    first: Field<Gc<JsString>>,
    second: Field,
}
heap_cell!(Pair, kind => matches!(kind, Kind::SliceString | Kind::RopeString));

impl JsString {
    /// Below this length a copy is smaller than a rope or a slice, and quicker to read.
    pub const MIN_PAIR_LENGTH: usize = 13;
    pub const MAX_LENGTH: usize = (1 << 29) - 24;
    pub const LENGTH_OFFSET: usize = offset_of!(JsString, length);
    pub const BITS_OFFSET: usize = offset_of!(JsString, bits);
    /// Where a flat string's characters begin, and a slice's base and start lie.
    pub const DATA_OFFSET: usize = size_of::<JsString>();
    pub const INTERNED: u32 = 1;
    pub const WIDE: u32 = 2;
    const HASHED: u32 = 4;
    const FLAG_BITS: u32 = 3;

    /// A flat string whose characters `fill` writes, without allocating.
    #[inline]
    fn flat<U: Unit>(vm: &Vm, space: Space, length: usize, fill: impl FnOnce(&mut [U])) -> Gc<JsString> {
        let (kind, bits) = if size_of::<U>() == 1 { (Kind::Latin1String, 0) } else { (Kind::Utf16String, Self::WIDE) };
        let string = JsString { header: blank_header(), length: length as u32, bits: Cell::new(bits) };
        let string = vm.allocate(space, kind, ShapeId::STRING.0, length * size_of::<U>(), string);
        // SAFETY: the cell is fresh and has room for the characters, for which any bits are valid.
        fill(unsafe { std::slice::from_raw_parts_mut((string.address() + Self::DATA_OFFSET) as *mut U, length) });
        string
    }

    fn pair(vm: &Vm, kind: Kind, length: usize, wide: bool, first: Gc<JsString>, second: Value) -> Gc<JsString> {
        let bits = Cell::new(if wide { Self::WIDE } else { 0 });
        let string = JsString { header: blank_header(), length: length as u32, bits };
        let pair = Pair { string, first: Field::new(first), second: Field::new(second) };
        vm.allocate(Space::Young, kind, ShapeId::STRING.0, 0, pair).string.gc()
    }

    /// A copy of `text`, which is no longer than [`JsString::MAX_LENGTH`].
    pub fn new(vm: &Vm, text: Text<'_>) -> Gc<JsString> {
        match text {
            Text::Latin1([]) | Text::Utf16([]) => vm.empty_string(),
            Text::Latin1(&[unit]) => vm.char_string(unit.into()),
            Text::Utf16(&[unit]) => vm.char_string(unit),
            _ => JsString::copy(vm, Space::YoungData, text),
        }
    }

    /// A string, no longer than [`JsString::MAX_LENGTH`], whose characters `fill` writes without allocating.
    #[inline]
    pub fn latin1_with(vm: &Vm, length: usize, fill: impl FnOnce(&mut [u8])) -> Gc<JsString> {
        JsString::flat(vm, Space::YoungData, length, fill)
    }

    /// A flat string of the pieces, one after another.
    #[inline]
    pub fn join(vm: &Vm, pieces: &[Text<'_>]) -> JsResult<Gc<JsString>> {
        #[inline(always)]
        fn write<U: Unit>(mut target: &mut [U], pieces: &[Text<'_>]) {
            for &piece in pieces {
                U::copy(target.split_off_mut(..piece.len()).expect("the lengths add up"), piece);
            }
        }
        let length = pieces.iter().map(|piece| piece.len()).sum();
        if length > Self::MAX_LENGTH {
            return Err(vm.string_too_long());
        }
        Ok(if pieces.iter().any(|piece| matches!(piece, Text::Utf16([_, ..]))) {
            JsString::flat(vm, Space::YoungData, length, |target| write::<u16>(target, pieces))
        } else {
            JsString::flat(vm, Space::YoungData, length, |target| write::<u8>(target, pieces))
        })
    }

    fn copy(vm: &Vm, space: Space, text: Text<'_>) -> Gc<JsString> {
        match text {
            Text::Utf16(units) if units.iter().any(|&unit| unit > 0xff) => {
                JsString::flat(vm, space, units.len(), |target: &mut [u16]| target.copy_from_slice(units))
            }
            _ => JsString::flat(vm, space, text.len(), |target| u8::copy(target, text)),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    pub fn is_wide(&self) -> bool {
        self.bits.get() & Self::WIDE != 0
    }

    #[inline(always)]
    pub fn is_interned(&self) -> bool {
        self.bits.get() & Self::INTERNED != 0
    }

    #[inline(always)]
    fn as_pair(&self) -> Option<Gc<Pair>> {
        self.gc().cast()
    }

    /// The characters, unless this is a rope. Text on the native stack pins the string.
    #[inline(always)]
    pub fn flat_text<'a>(&self) -> Option<Text<'a>> {
        let (base, start) = match self.as_pair() {
            None => (self.gc(), 0),
            Some(pair) => (pair.first.get(), pair.second.get().as_int()? as usize),
        };
        let data = base.address() + Self::DATA_OFFSET;
        // SAFETY: the base is flat and of this string's width, and the range lies inside it.
        Some(unsafe {
            if self.is_wide() {
                Text::Utf16(std::slice::from_raw_parts((data as *const u16).add(start), self.len()))
            } else {
                Text::Latin1(std::slice::from_raw_parts((data as *const u8).add(start), self.len()))
            }
        })
    }

    /// The characters. Text on the native stack pins the string.
    #[inline(always)]
    pub fn text<'a>(&self, vm: &Vm) -> Text<'a> {
        self.flat_text().unwrap_or_else(|| self.flatten(vm))
    }

    #[inline(never)]
    fn flatten<'a>(&self, vm: &Vm) -> Text<'a> {
        let flat = if self.is_wide() {
            JsString::flat(vm, Space::YoungData, self.len(), |target: &mut [u16]| self.write(target))
        } else {
            JsString::flat(vm, Space::YoungData, self.len(), |target: &mut [u8]| self.write(target))
        };
        self.redirect(flat);
        flat.flat_text().expect("it is flat")
    }

    /// Makes a rope or a slice into a slice of all of `flat`, which has the same characters.
    fn redirect(&self, flat: Gc<JsString>) {
        if let Some(pair) = self.as_pair() {
            pair.first.set(&*pair, flat);
            pair.second.init(Value::int(0));
            self.header.kind.set(Kind::SliceString as u8);
            self.bits.set(self.bits.get() & !Self::WIDE | flat.bits.get() & Self::WIDE);
        }
    }

    #[inline(always)]
    fn write<U: Unit>(&self, target: &mut [U]) {
        match self.flat_text() {
            Some(text) => U::copy(target, text),
            None => self.write_rope(target),
        }
    }

    /// Recurses into the shorter half only, so the depth is logarithmic.
    fn write_rope<U: Unit>(&self, mut target: &mut [U]) {
        let mut string = self.gc();
        loop {
            if let Some(text) = string.flat_text() {
                return U::copy(target, text);
            }
            let pair = string.as_pair().expect("it is a rope");
            let left = pair.first.get();
            let right = pair.second.get().as_string().expect("it is a rope");
            let (head, tail) = target.split_at_mut(left.len());
            if left.len() < right.len() {
                left.write(head);
                (string, target) = (right, tail);
            } else {
                right.write(tail);
                (string, target) = (left, head);
            }
        }
    }

    #[inline]
    pub fn char_at(&self, vm: &Vm, index: usize) -> Option<u16> {
        match self.text(vm) {
            Text::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Text::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline]
    pub fn concat(&self, vm: &Vm, right: Gc<JsString>) -> JsResult<Gc<JsString>> {
        let length = self.len() + right.len();
        let wide = self.is_wide() || right.is_wide();
        if self.is_empty() || right.is_empty() {
            return Ok(if self.is_empty() { right } else { self.gc() });
        }
        if length > Self::MAX_LENGTH {
            return Err(vm.string_too_long());
        }
        fn join<U: Unit>(vm: &Vm, left: &JsString, right: &JsString) -> Gc<JsString> {
            JsString::flat(vm, Space::YoungData, left.len() + right.len(), |target: &mut [U]| {
                let (head, tail) = target.split_at_mut(left.len());
                left.write(head);
                right.write(tail);
            })
        }
        Ok(match (length < Self::MIN_PAIR_LENGTH, wide) {
            (true, false) => join::<u8>(vm, self, &right),
            (true, true) => join::<u16>(vm, self, &right),
            (false, _) => JsString::pair(vm, Kind::RopeString, length, wide, self.gc(), right.into()),
        })
    }

    pub fn substring(&self, vm: &Vm, range: Range<usize>) -> Gc<JsString> {
        if range.len() == self.len() {
            return self.gc();
        }
        let text = match self.text(vm) {
            Text::Latin1(units) => Text::Latin1(&units[range.clone()]),
            Text::Utf16(units) => Text::Utf16(&units[range.clone()]),
        };
        if range.len() < Self::MIN_PAIR_LENGTH {
            return JsString::new(vm, text);
        }
        let (base, offset) = match self.as_pair() {
            Some(slice) => (slice.first.get(), slice.second.get().as_int().expect("it was flattened") as usize),
            None => (self.gc(), 0),
        };
        JsString::pair(vm, Kind::SliceString, range.len(), self.is_wide(), base, (offset + range.start).into())
    }

    #[inline]
    pub fn equals(&self, vm: &Vm, other: Gc<JsString>) -> bool {
        self.gc() == other
            || self.length == other.length
                && !(self.is_interned() && other.is_interned())
                && same_text(self.text(vm), other.text(vm))
    }

    /// By code units.
    pub fn compare(&self, vm: &Vm, other: Gc<JsString>) -> Ordering {
        match (self.text(vm), other.text(vm)) {
            (Text::Latin1(left), Text::Latin1(right)) => left.cmp(right),
            (left, right) => left.units().cmp(right.units()),
        }
    }

    #[inline]
    pub fn hash(&self, vm: &Vm) -> u32 {
        if self.bits.get() & Self::HASHED == 0 {
            self.set_hash(vm.strings.hash(self.text(vm)));
        }
        self.cached_hash()
    }

    #[inline(always)]
    pub(crate) fn cached_hash(&self) -> u32 {
        self.bits.get() >> Self::FLAG_BITS
    }

    fn set_hash(&self, hash: u32) {
        self.bits.set(self.bits.get() | Self::HASHED | hash << Self::FLAG_BITS);
    }

    /// A copy in Rust's heap, made without allocating a cell.
    pub fn to_utf16(&self) -> Vec<u16> {
        let mut units = vec![0; self.len()];
        self.write(&mut units);
        units
    }
}

/// Lone surrogates show as U+FFFD.
impl std::fmt::Display for JsString {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.flat_text() {
            Some(Text::Latin1(units)) if units.is_ascii() => f.pad(&String::from_utf8_lossy(units)),
            _ => Text::Utf16(&self.to_utf16()).fmt(f),
        }
    }
}

impl std::fmt::Display for Gc<JsString> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

#[inline]
pub fn same_text(left: Text<'_>, right: Text<'_>) -> bool {
    match (left, right) {
        (Text::Latin1(left), Text::Latin1(right)) => same_bytes(left, right),
        (Text::Utf16(left), Text::Utf16(right)) => left == right,
        (Text::Latin1(narrow), Text::Utf16(wide)) | (Text::Utf16(wide), Text::Latin1(narrow)) => {
            narrow.len() == wide.len() && narrow.iter().zip(wide).all(|(&narrow, &wide)| u16::from(narrow) == wide)
        }
    }
}

/// Most strings that are compared are names, for which a call of `memcmp` costs more than the comparison.
#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk::<N>() && left.last_chunk::<N>() == right.last_chunk::<N>()
    }
    match left.len() {
        length if length != right.len() => false,
        2..4 => same_ends::<2>(left, right),
        4..8 => same_ends::<4>(left, right),
        8..16 => same_ends::<8>(left, right),
        16..=32 => same_ends::<16>(left, right),
        _ => left == right,
    }
}

/// Likewise for `memcpy`.
#[inline(always)]
fn copy_bytes(target: &mut [u8], source: &[u8]) {
    #[inline(always)]
    fn copy_ends<const N: usize>(target: &mut [u8], source: &[u8]) {
        let last = source.len() - N;
        target[..N].copy_from_slice(&source[..N]);
        target[last..last + N].copy_from_slice(&source[last..]);
    }
    match source.len() {
        1 => target[0] = source[0],
        2..4 => copy_ends::<2>(target, source),
        4..8 => copy_ends::<4>(target, source),
        8..=16 => copy_ends::<8>(target, source),
        _ => target.copy_from_slice(source),
    }
}

/// A code unit of either width.
trait Unit: Copy {
    /// `text` has the target's length, and characters that fit.
    fn copy(target: &mut [Self], text: Text<'_>);
}

impl Unit for u8 {
    #[inline]
    fn copy(target: &mut [u8], text: Text<'_>) {
        match text {
            Text::Latin1(units) => copy_bytes(target, units),
            Text::Utf16(units) => target.iter_mut().zip(units).for_each(|(to, &from)| *to = from as u8),
        }
    }
}

impl Unit for u16 {
    #[inline]
    fn copy(target: &mut [u16], text: Text<'_>) {
        match text {
            Text::Latin1(units) => target.iter_mut().zip(units).for_each(|(to, &from)| *to = from.into()),
            Text::Utf16(units) => target.copy_from_slice(units),
        }
    }
}

impl Vm {
    /// A string of the engine's own text, which is short enough. See [`StringBuilder`] for text of any length.
    pub fn string(&self, text: &str) -> Gc<JsString> {
        with_text(text, |text| JsString::new(self, text))
    }

    pub fn string_too_long(&self) -> Throw {
        self.range_error("Invalid string length")
    }
}

fn with_text<R>(text: &str, use_it: impl FnOnce(Text<'_>) -> R) -> R {
    if text.is_ascii() {
        use_it(Text::Latin1(text.as_bytes()))
    } else {
        use_it(Text::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
    }
}
