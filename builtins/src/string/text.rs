//! Reading code units of either width.

use super::Lanes;
use super::find::{find, rfind};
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
pub(crate) trait Unit: Lanes + Eq {
    fn of(unit: u16) -> Option<Self>;
    fn get(self) -> u16;
    fn text(units: &[Self]) -> Text<'_>;
}

impl Unit for u8 {
    #[inline(always)]
    fn of(unit: u16) -> Option<u8> {
        unit.try_into().ok()
    }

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
    fn of(unit: u16) -> Option<u16> {
        Some(unit)
    }

    #[inline(always)]
    fn get(self) -> u16 {
        self
    }

    #[inline(always)]
    fn text(units: &[u16]) -> Text<'_> {
        Text::Utf16(units)
    }
}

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

    #[inline(always)]
    fn has_at(self, needle: Text<'_>, index: usize) -> bool {
        index + needle.len() <= self.len() && same_text(self.slice(index..index + needle.len()), needle)
    }

    #[inline(always)]
    fn find(self, needle: Text<'_>, from: usize) -> Option<usize> {
        with_units!(self, units => find(units, needle, from))
    }

    #[inline]
    fn rfind(self, needle: Text<'_>) -> Option<usize> {
        with_units!(self, units => rfind(units, needle))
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
