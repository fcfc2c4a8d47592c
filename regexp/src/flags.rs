//! The flags `dgimsuvy`.

use std::fmt::{self, Write};
use std::ops::BitOr;

/// The letter of each bit, in the order of `RegExp.prototype.flags`.
const LETTERS: &[u8; 8] = b"dgimsuvy";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    pub const HAS_INDICES: Flags = Flags(1);
    pub const GLOBAL: Flags = Flags(1 << 1);
    pub const IGNORE_CASE: Flags = Flags(1 << 2);
    pub const MULTILINE: Flags = Flags(1 << 3);
    pub const DOT_ALL: Flags = Flags(1 << 4);
    pub const UNICODE: Flags = Flags(1 << 5);
    pub const UNICODE_SETS: Flags = Flags(1 << 6);
    pub const STICKY: Flags = Flags(1 << 7);

    /// `None` for an unknown or repeated letter, and for `u` together with `v`.
    pub fn parse(text: &[u16]) -> Option<Flags> {
        let mut flags = Flags::default();
        for &unit in text {
            let flag = Flags(1 << LETTERS.iter().position(|&letter| u16::from(letter) == unit)?);
            if flags.contains(flag) {
                return None;
            }
            flags = flags | flag;
        }
        (!flags.contains(Flags::UNICODE | Flags::UNICODE_SETS)).then_some(flags)
    }

    #[inline]
    pub const fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline]
    pub const fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    /// In the order of `RegExp.prototype.flags`.
    pub fn letters(self) -> impl Iterator<Item = u8> {
        LETTERS.iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, &letter)| letter)
    }

    /// Whether `u` or `v` is set, so that a surrogate pair is one character.
    #[inline]
    pub const fn either_unicode(self) -> bool {
        self.contains(Flags::UNICODE) || self.contains(Flags::UNICODE_SETS)
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.letters().try_for_each(|letter| f.write_char(letter.into()))
    }
}
