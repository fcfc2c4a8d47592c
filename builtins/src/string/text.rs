//! Reading and searching code units of either width.

use memchr::memmem;
use std::borrow::Cow;
use std::ops::Range;
use upshift_vm::{Text, same_text};

/// Evaluates `$body` with `$units` bound to the slice, once for each width.
macro_rules! with_units {
    ($text:expr, $units:ident => $body:expr) => {
        match $text {
            upshift_vm::Text::Latin1($units) => $body,
            upshift_vm::Text::Utf16($units) => $body,
        }
    };
}
pub(crate) use with_units;

/// A code unit of either width.
pub(crate) trait Unit: Copy + Eq {
    fn get(self) -> u16;
    fn text(units: &[Self]) -> Text<'_>;
}

impl Unit for u8 {
    #[inline(always)]
    fn get(self) -> u16 {
        self.into()
    }

    #[inline(always)]
    fn text(units: &[u8]) -> Text<'_> {
        Text::Latin1(units)
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn get(self) -> u16 {
        self
    }

    #[inline(always)]
    fn text(units: &[u16]) -> Text<'_> {
        Text::Utf16(units)
    }
}

/// Below this length a plain loop beats the set-up of a vector search.
const SHORT_HAYSTACK: usize = 16;

pub(crate) trait TextOps: Sized {
    fn at(self, index: usize) -> Option<u16>;
    fn slice(self, range: Range<usize>) -> Self;
    /// 11.1.4 CodePointAt: the code point, which may be a lone surrogate, and its length.
    fn code_point_at(self, index: usize) -> Option<(u32, usize)>;
    fn has_at(self, needle: Text<'_>, index: usize) -> bool;
    /// 6.1.4.1 StringIndexOf
    fn find(self, needle: Text<'_>, from: usize) -> Option<usize>;
    /// The last occurrence that lies wholly in this text.
    fn rfind(self, needle: Text<'_>) -> Option<usize>;
}

impl TextOps for Text<'_> {
    #[inline(always)]
    fn at(self, index: usize) -> Option<u16> {
        with_units!(self, units => units.get(index).map(|unit| unit.get()))
    }

    #[inline(always)]
    fn slice(self, range: Range<usize>) -> Self {
        with_units!(self, units => Unit::text(&units[range]))
    }

    #[inline]
    fn code_point_at(self, index: usize) -> Option<(u32, usize)> {
        let first = u32::from(self.at(index)?);
        if is_lead_surrogate(first)
            && let Some(second) = self.at(index + 1).map(u32::from).filter(|&unit| is_trail_surrogate(unit))
        {
            return Some((0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00), 2));
        }
        Some((first, 1))
    }

    #[inline]
    fn has_at(self, needle: Text<'_>, index: usize) -> bool {
        index + needle.len() <= self.len() && same_text(self.slice(index..index + needle.len()), needle)
    }

    #[inline]
    fn find(self, needle: Text<'_>, from: usize) -> Option<usize> {
        if from + needle.len() > self.len() {
            return None;
        }
        let found = match self.slice(from..self.len()) {
            _ if needle.is_empty() => 0,
            Text::Latin1(units) => find_narrow(units, &narrow(needle)?)?,
            Text::Utf16(units) => find_wide(units, needle)?,
        };
        Some(from + found)
    }

    fn rfind(self, needle: Text<'_>) -> Option<usize> {
        match self {
            Text::Latin1(units) => memmem::rfind(units, &narrow(needle)?),
            Text::Utf16(units) => {
                let needle = widen(needle);
                let finder = memmem::FinderRev::new(bytes(&needle));
                let mut rest = bytes(units);
                loop {
                    match finder.rfind(rest)? {
                        found if found % 2 == 0 => return Some(found / 2),
                        found => rest = &rest[..found + 2 * needle.len() - 1],
                    }
                }
            }
        }
    }
}

fn find_narrow(units: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [unit] if units.len() < SHORT_HAYSTACK => units.iter().position(|&other| other == unit),
        [unit] => memchr::memchr(unit, units),
        _ => find_by_first_unit(units, needle),
    }
}

/// Preparing a searcher costs more than trying the first few places where the needle could begin.
fn find_by_first_unit(units: &[u8], needle: &[u8]) -> Option<usize> {
    const TRIES: usize = 4;
    let mut from = 0;
    for _ in 0..TRIES {
        from += memchr::memchr(needle[0], &units[from..])?;
        if same_text(Text::Latin1(units.get(from..from + needle.len())?), Text::Latin1(needle)) {
            return Some(from);
        }
        from += 1;
    }
    Some(from + memmem::find(&units[from..], needle)?)
}

/// The first position of an item. Comparing a block at a time, with no branch inside it, lets the loop be vectorized.
#[inline]
pub(crate) fn position_of<T: Copy + PartialEq>(items: &[T], wanted: T) -> Option<usize> {
    const BLOCK: usize = 8;
    let lacks = |block: &&[T; BLOCK]| !block.iter().fold(false, |found, &item| found | (item == wanted));
    let start = items.as_chunks::<BLOCK>().0.iter().take_while(lacks).count() * BLOCK;
    Some(start + items[start..].iter().position(|&item| item == wanted)?)
}

/// Searches the bytes, and passes over matches that begin in the middle of a unit.
fn find_wide(units: &[u16], needle: Text<'_>) -> Option<usize> {
    if needle.len() == 1 {
        return position_of(units, needle.at(0)?);
    }
    let needle = widen(needle);
    let finder = memmem::Finder::new(bytes(&needle));
    let mut from = 0;
    loop {
        from += finder.find(&bytes(units)[from..])?;
        if from % 2 == 0 {
            return Some(from / 2);
        }
        from += 1;
    }
}

fn bytes(units: &[u16]) -> &[u8] {
    // SAFETY: any memory can be read as bytes.
    unsafe { std::slice::from_raw_parts(units.as_ptr().cast(), size_of_val(units)) }
}

/// `None` if some unit is not Latin-1.
#[inline]
fn narrow(text: Text<'_>) -> Option<Cow<'_, [u8]>> {
    match text {
        Text::Latin1(units) => Some(units.into()),
        Text::Utf16(units) => units.iter().map(|&unit| u8::try_from(unit).ok()).collect(),
    }
}

fn widen(text: Text<'_>) -> Cow<'_, [u16]> {
    match text {
        Text::Latin1(_) => text.to_utf16().into(),
        Text::Utf16(units) => units.into(),
    }
}

#[inline]
pub(crate) fn is_lead_surrogate(code_point: u32) -> bool {
    (0xd800..0xdc00).contains(&code_point)
}

#[inline]
pub(crate) fn is_trail_surrogate(code_point: u32) -> bool {
    (0xdc00..0xe000).contains(&code_point)
}
