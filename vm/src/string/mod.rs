//! Strings: flat in Latin-1 or UTF-16, a slice of a flat one, or a rope that turns into a slice when it is read.
//!
//! Most strings are short, and these invariants let them be read, compared and made a word at a time:
//!
//! - A flat string has at least one word of characters, and zeros fill its last word.
//! - A string below [`JsString::MIN_PAIR_LENGTH`] is flat, and is UTF-16 only if it must be.
//!
//! A longer UTF-16 string may hold only Latin-1 characters, so equality and hashes never depend on the width.

mod builder;
mod intern;
mod iterator;
mod rope;
mod short;
mod units;

pub use builder::StringBuilder;
pub(crate) use intern::Strings;
pub use iterator::StringIterator;
pub use short::ShortText;
pub use units::same_text;
pub use upshift_frontend::Text;

use crate::events::Work;
use crate::heap::{Field, Gc, Header, HeapCell, Kind, Space, blank_header, heap_cell};
use crate::{JsResult, ShapeId, Throw, Value, Vm};
use std::cell::Cell;
use std::cmp::Ordering;
use std::mem::offset_of;
use std::ops::Range;
use units::{Unit, copy_bytes, fits_latin1};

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
    /// Below this length a copy is no larger than a rope or a slice, and quicker to read.
    pub const MIN_PAIR_LENGTH: usize = ShortText::MAX_LENGTH + 1;
    pub const MAX_LENGTH: usize = (1 << 29) - 24;
    pub const LENGTH_OFFSET: usize = offset_of!(JsString, length);
    pub const BITS_OFFSET: usize = offset_of!(JsString, bits);
    /// Where a flat string's characters begin, and a slice's base and start lie.
    pub const DATA_OFFSET: usize = size_of::<JsString>();
    pub const INTERNED: u32 = 1;
    pub const WIDE: u32 = 2;
    const HASHED: u32 = 4;
    const FLAG_BITS: u32 = 3;

    /// A flat string whose characters are yet to be written. The caller has checked that it may have this width.
    #[inline(always)]
    fn blank<U: Unit>(vm: &Vm, space: Space, length: usize) -> Gc<JsString> {
        let (kind, bits) = if size_of::<U>() == 1 { (Kind::Latin1String, 0) } else { (Kind::Utf16String, Self::WIDE) };
        let words = (length * size_of::<U>()).div_ceil(8).max(1);
        let string = JsString { header: blank_header(), length: length as u32, bits: Cell::new(bits) };
        let string = vm.allocate(space, kind, ShapeId::STRING.0, words * 8, string);
        // SAFETY: the cell is fresh, and has this many words of characters.
        unsafe { string.data::<u64>().add(words - 1).write(0) };
        string
    }

    #[inline(always)]
    fn data<T>(&self) -> *mut T {
        (self.gc().address() + Self::DATA_OFFSET) as *mut T
    }

    /// A flat string whose characters `fill` writes, without allocating.
    #[inline]
    fn flat<U: Unit>(vm: &Vm, space: Space, length: usize, fill: impl FnOnce(&mut [U])) -> Gc<JsString> {
        let string = JsString::blank::<U>(vm, space, length);
        // SAFETY: the cell is fresh and has room for the characters, for which any bits are valid.
        fill(unsafe { std::slice::from_raw_parts_mut(string.data(), length) });
        if size_of::<U>() == 2
            && length < Self::MIN_PAIR_LENGTH
            && let Some(text @ Text::Utf16(units)) = string.flat_text()
            && fits_latin1(units)
        {
            return JsString::narrow_copy(vm, space, text);
        }
        string
    }

    #[inline(never)]
    fn narrow_copy(vm: &Vm, space: Space, text: Text<'_>) -> Gc<JsString> {
        JsString::flat(vm, space, text.len(), |target| u8::copy(target, text))
    }

    #[inline(always)]
    fn pair(vm: &Vm, kind: Kind, length: usize, wide: bool, first: Gc<JsString>, second: Value) -> Gc<JsString> {
        let bits = Cell::new(if wide { Self::WIDE } else { 0 });
        let string = JsString { header: blank_header(), length: length as u32, bits };
        let pair = Pair { string, first: Field::new(first), second: Field::new(second) };
        vm.allocate(Space::Young, kind, ShapeId::STRING.0, 0, pair).string.gc()
    }

    /// A copy of `text`, which is no longer than [`JsString::MAX_LENGTH`].
    #[inline]
    pub fn new(vm: &Vm, text: Text<'_>) -> Gc<JsString> {
        match text {
            Text::Latin1(units) => JsString::from_latin1(vm, units),
            Text::Utf16(units) => JsString::from_utf16(vm, units),
        }
    }

    fn from_latin1(vm: &Vm, units: &[u8]) -> Gc<JsString> {
        if units.len() <= ShortText::MAX_LENGTH {
            return ShortText::of(units).to_js_string(vm);
        }
        JsString::latin1_with(vm, units.len(), |target| copy_bytes(target, units))
    }

    fn from_utf16(vm: &Vm, units: &[u16]) -> Gc<JsString> {
        match *units {
            [] => vm.empty_string(),
            [unit] => vm.char_string(unit),
            _ => JsString::copy(vm, Space::YoungData, Text::Utf16(units)),
        }
    }

    /// A string, no longer than [`JsString::MAX_LENGTH`], whose characters `fill` writes without allocating.
    #[inline]
    pub fn latin1_with(vm: &Vm, length: usize, fill: impl FnOnce(&mut [u8])) -> Gc<JsString> {
        JsString::flat(vm, Space::YoungData, length, fill)
    }

    /// Likewise in UTF-16.
    #[inline]
    pub fn utf16_with(vm: &Vm, length: usize, fill: impl FnOnce(&mut [u16])) -> Gc<JsString> {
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

    #[inline(always)]
    fn copy(vm: &Vm, space: Space, text: Text<'_>) -> Gc<JsString> {
        match text {
            Text::Utf16(units) if !fits_latin1(units) => {
                let string = JsString::blank::<u16>(vm, space, units.len());
                // SAFETY: the cell is fresh, and has room for the characters.
                u16::copy(unsafe { std::slice::from_raw_parts_mut(string.data(), units.len()) }, text);
                string
            }
            _ => JsString::narrow_copy(vm, space, text),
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
        (!self.is_rope()).then(|| self.text_in_base())
    }

    #[inline(always)]
    fn is_rope(&self) -> bool {
        self.gc().kind() == Kind::RopeString
    }

    /// The flat string that holds the characters, and where they begin in it. It flattens a rope.
    pub fn base(&self, vm: &Vm) -> (Gc<JsString>, usize) {
        self.text(vm);
        self.base_of_flattened()
    }

    #[inline(always)]
    fn base_of_flattened(&self) -> (Gc<JsString>, usize) {
        debug_assert!(!self.is_rope());
        match self.as_pair() {
            None => (self.gc(), 0),
            Some(slice) => (slice.first.get(), slice.second.get().bits() as u32 as usize),
        }
    }

    /// Of a string that is no rope.
    #[inline(always)]
    fn text_in_base<'a>(&self) -> Text<'a> {
        let (base, start) = self.base_of_flattened();
        let data = base.address() + Self::DATA_OFFSET;
        // SAFETY: the base is flat and of this string's width, and the range lies inside it.
        unsafe {
            if self.is_wide() {
                Text::Utf16(std::slice::from_raw_parts((data as *const u16).add(start), self.len()))
            } else {
                Text::Latin1(std::slice::from_raw_parts((data as *const u8).add(start), self.len()))
            }
        }
    }

    /// The characters. Text on the native stack pins the string.
    #[inline(always)]
    pub fn text<'a>(&self, vm: &Vm) -> Text<'a> {
        if self.is_rope() {
            self.flatten(vm);
        }
        self.text_in_base()
    }

    #[inline]
    pub fn char_at(&self, vm: &Vm, index: usize) -> Option<u16> {
        match self.text(vm) {
            Text::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Text::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn substring(&self, vm: &Vm, range: Range<usize>) -> Gc<JsString> {
        assert!(range.start <= range.end && range.end <= self.len());
        if range.len() == self.len() {
            return self.gc();
        }
        let text = self.text(vm);
        if range.len() >= Self::MIN_PAIR_LENGTH {
            let (base, offset) = self.base_of_flattened();
            let start = Value::int((offset + range.start) as i32);
            return JsString::pair(vm, Kind::SliceString, range.len(), self.is_wide(), base, start);
        }
        match text {
            Text::Latin1(_) => ShortText::from_end_of(self.block_before(range.end), range.len()).to_js_string(vm),
            Text::Utf16(units) => JsString::from_utf16(vm, &units[range]),
        }
    }

    #[inline]
    pub fn equals(&self, vm: &Vm, other: Gc<JsString>) -> bool {
        if self.gc() == other {
            return true;
        }
        if self.length != other.length {
            return false;
        }
        match self.as_short() {
            Some(short) => other.as_short() == Some(short),
            None => !(self.is_interned() && other.is_interned()) && self.has_text_of(vm, other),
        }
    }

    #[inline(never)]
    fn has_text_of(&self, vm: &Vm, other: Gc<JsString>) -> bool {
        vm.charge(Work::HelperStep, 4 + self.len() as u64 / 64);
        same_text(self.text(vm), other.text(vm))
    }

    /// By code units.
    #[inline]
    pub fn compare(&self, vm: &Vm, other: Gc<JsString>) -> Ordering {
        match self.as_short().zip(other.as_short()) {
            Some((left, right)) => left.compare(right),
            None => {
                let pairs = self.text(vm).units().zip(other.text(vm).units());
                vm.charge_with(Work::HelperStep, || pairs.take_while(|(left, right)| left == right).count() / 16);
                units::compare(self.text(vm), other.text(vm))
            }
        }
    }

    #[inline]
    pub fn hash(&self, vm: &Vm) -> u32 {
        if self.bits.get() & Self::HASHED == 0 {
            self.set_hash(match self.as_short() {
                Some(short) => vm.strings.hash_short(short),
                None => {
                    vm.charge(Work::HelperStep, self.len() as u64 / 6);
                    vm.strings.hash(self.text(vm))
                }
            });
        }
        self.cached_hash()
    }

    /// The hash, if it has been asked for before.
    #[inline(always)]
    pub(crate) fn known_hash(&self) -> Option<u32> {
        (self.bits.get() & Self::HASHED != 0).then(|| self.cached_hash())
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
