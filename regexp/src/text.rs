//! Reading the input. The matcher is compiled once for each kind of [`Text`].

use std::ops::Range;

use crate::analysis::{END_SLOT, WIDE_SLOT};
use crate::case::{CaseRule, FOLDS_TO_ASCII};
use crate::program::{Class, Run, Stop};
use crate::tree::{Assertion, UNBOUNDED};

/// A run is tested one unit at a time up to this length, past which a call to `memchr` pays.
const SHORT_RUN: usize = 8;

pub trait Unit: Copy + Eq + Into<u32> {
    fn as_latin1(units: &[Self]) -> Option<&[u8]>;

    /// The index of the first unit that is one of `needles`.
    fn find_any(units: &[Self], needles: [u8; 3]) -> Option<usize>;

    #[inline(always)]
    fn slot(self) -> usize {
        WIDE_SLOT.min(self.into() as usize)
    }
}

impl Unit for u8 {
    #[inline(always)]
    fn as_latin1(units: &[u8]) -> Option<&[u8]> {
        Some(units)
    }

    #[inline(always)]
    fn find_any(units: &[u8], [a, b, c]: [u8; 3]) -> Option<usize> {
        if a == b && a == c { memchr::memchr(a, units) } else { memchr::memchr3(a, b, c, units) }
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn as_latin1(_: &[u16]) -> Option<&[u8]> {
        None
    }

    fn find_any(units: &[u16], needles: [u8; 3]) -> Option<usize> {
        let [a, b, c] = needles.map(u16::from);
        let is_needle = |&unit: &u16| (unit == a) | (unit == b) | (unit == c);
        // A block is tested with no early exit, so that the test becomes vector code.
        let is_clear = |block: &&[u16; 16]| !block.iter().fold(false, |found, unit| found | is_needle(unit));
        let skipped = 16 * units.as_chunks::<16>().0.iter().take_while(is_clear).count();
        units[skipped..].iter().position(is_needle).map(|index| skipped + index)
    }
}

/// Code units of type `U`. With `PAIRS`, a surrogate pair is one character, and no position lies inside one.
#[derive(Clone, Copy)]
pub struct Text<'a, U, const PAIRS: bool>(pub &'a [U]);

impl<U: Unit, const PAIRS: bool> Text<'_, U, PAIRS> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn unit_after(self, position: usize) -> Option<u32> {
        self.0.get(position).map(|&unit| unit.into())
    }

    #[inline(always)]
    fn unit_before(self, position: usize) -> Option<u32> {
        self.unit_after(position.wrapping_sub(1))
    }

    #[inline(always)]
    pub fn slot(self, position: usize) -> usize {
        self.0.get(position).map_or(END_SLOT, |unit| unit.slot())
    }

    #[inline(always)]
    pub fn splits_pair(self, position: usize) -> bool {
        PAIRS && self.unit_after(position).is_some_and(is_trail) && self.unit_before(position).is_some_and(is_lead)
    }

    /// The next character, and the position after it.
    #[inline(always)]
    pub fn char_after(self, position: usize) -> Option<(u32, usize)> {
        let unit = self.unit_after(position)?;
        if PAIRS
            && is_lead(unit)
            && let Some(trail) = self.unit_after(position + 1).filter(|&next| is_trail(next))
        {
            return Some((combine_surrogates(unit, trail), position + 2));
        }
        Some((unit, position + 1))
    }

    /// The previous character, and the position before it.
    #[inline(always)]
    pub fn char_before(self, position: usize) -> Option<(u32, usize)> {
        let start = self.step_back(position);
        Some((self.char_after(start)?.0, start))
    }

    #[inline(always)]
    pub fn step_back(self, position: usize) -> usize {
        let previous = position.wrapping_sub(1);
        previous - usize::from(self.splits_pair(previous))
    }

    /// The position after the next character, if that is in `class`.
    #[inline(always)]
    pub fn class_after(self, class: &Class, position: usize) -> Option<usize> {
        let (c, after) = self.char_after(position)?;
        class.contains(c).then_some(after)
    }

    #[inline(always)]
    pub fn class_before(self, class: &Class, position: usize) -> Option<usize> {
        let (c, before) = self.char_before(position)?;
        class.contains(c).then_some(before)
    }

    #[inline(always)]
    pub fn has_literal(self, literal: &[u16], position: usize) -> bool {
        let units = self.0.get(position..position + literal.len());
        units.is_some_and(|units| units.iter().zip(literal).all(|(&unit, &wanted)| unit.into() == u32::from(wanted)))
    }

    /// Where the shortest and the longest match of `run` end.
    #[inline(always)]
    pub fn run(self, class: &Class, run: Run, position: usize) -> Option<(usize, usize)> {
        if PAIRS {
            let shortest = (0..run.min).try_fold(position, |at, _| self.class_after(class, at))?;
            return Some((shortest, self.skip(class, shortest, run.max - run.min)));
        }
        let shortest = position + run.min as usize;
        let longest = self.skip(class, position, run.max);
        (shortest <= longest).then_some((shortest, longest))
    }

    /// The position after as many characters of `class` as there are, up to `max`.
    #[inline(always)]
    pub fn skip(self, class: &Class, mut position: usize, max: u32) -> usize {
        if PAIRS {
            for _ in 0..max {
                let Some(after) = self.class_after(class, position) else { break };
                position = after;
            }
            return position;
        }
        let units = &self.0[..self.len().min(position + max as usize)];
        let long = position + SHORT_RUN;
        while position < units.len() && class.contains(units[position].into()) {
            position += 1;
            if position == long
                && let Some(bytes) = U::as_latin1(units)
            {
                return position + skip_long(class, &bytes[position..]);
            }
        }
        position
    }

    /// Where the run of `class` that starts at `position` ends.
    pub fn end_of_run(self, class: &Class, position: usize) -> usize {
        self.skip(class, position, UNBOUNDED)
    }

    #[inline(always)]
    pub fn satisfies(self, assertion: Assertion, position: usize) -> bool {
        match assertion {
            Assertion::InputStart => position == 0,
            Assertion::InputEnd => position == self.len(),
            Assertion::LineStart => self.unit_before(position).is_none_or(is_line_terminator),
            Assertion::LineEnd => self.unit_after(position).is_none_or(is_line_terminator),
            Assertion::WordBoundary { negated, folded } => {
                let is_word = |unit: Option<u32>| unit.is_some_and(|unit| is_word(unit, folded));
                (is_word(self.unit_before(position)) != is_word(self.unit_after(position))) != negated
            }
        }
    }

    /// The position after matching the units at `original` again.
    pub fn backreference(
        self,
        original: Range<usize>,
        position: usize,
        case: Option<CaseRule>,
        backward: bool,
    ) -> Option<usize> {
        let length = original.len();
        let start = if backward { position.checked_sub(length)? } else { position };
        self.repeats(original.start, start, length, case).then_some(if backward { start } else { start + length })
    }

    /// Whether the `length` units at `position` repeat those at `original`.
    fn repeats(self, original: usize, position: usize, length: usize, case: Option<CaseRule>) -> bool {
        let Some(copy) = self.0.get(position..position + length) else { return false };
        let original = &self.0[original..original + length];
        if self.splits_pair(position) || self.splits_pair(position + length) {
            return false;
        }
        let Some(rule) = case else { return copy == original };
        // No case mapping crosses the edge of the BMP, so the two stay in step.
        let mut offset = 0;
        while let Some((a, after)) = Text::<U, PAIRS>(original).char_after(offset) {
            match Text::<U, PAIRS>(copy).char_after(offset) {
                Some((b, _)) if a == b || rule.canonicalize(a) == rule.canonicalize(b) => offset = after,
                _ => return false,
            }
        }
        true
    }
}

#[inline(never)]
fn skip_long(class: &Class, bytes: &[u8]) -> usize {
    let stop = match class.stop {
        Stop::Never => None,
        Stop::AtEither(a, b) => memchr::memchr2(a, b, bytes),
        Stop::AtMany => bytes.iter().position(|&byte| !class.contains(byte.into())),
    };
    stop.unwrap_or(bytes.len())
}

#[inline(always)]
fn is_line_terminator(unit: u32) -> bool {
    matches!(unit, 0x0A | 0x0D | 0x2028 | 0x2029)
}

#[inline(always)]
fn is_word(unit: u32, folded: bool) -> bool {
    static WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    WORD.get(unit as usize).copied().unwrap_or_else(|| folded && FOLDS_TO_ASCII.iter().any(|entry| entry.0 == unit))
}

#[inline(always)]
pub fn is_lead(unit: u32) -> bool {
    (0xD800..0xDC00).contains(&unit)
}

#[inline(always)]
pub fn is_trail(unit: u32) -> bool {
    (0xDC00..0xE000).contains(&unit)
}

#[inline(always)]
pub fn combine_surrogates(lead: u32, trail: u32) -> u32 {
    0x10000 + ((lead - 0xD800) << 10) + (trail - 0xDC00)
}

/// The one or two code units of a character, which may be a lone surrogate.
pub fn units_of(c: u32) -> impl Iterator<Item = u16> {
    let mut units = [c as u16; 2];
    let length = char::from_u32(c).map_or(1, |c| c.encode_utf16(&mut units).len());
    units.into_iter().take(length)
}
