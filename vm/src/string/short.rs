//! Latin-1 text that fits two words. Working on it takes no loop, and so no branch that depends on its length.

use super::JsString;
use crate::Vm;
use crate::heap::{Gc, Space};
use std::cmp::Ordering;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ShortText {
    /// The first character is the lowest byte, and zeros follow the last.
    bits: u128,
    length: usize,
}

impl ShortText {
    pub const MAX_LENGTH: usize = 16;

    /// The first `length` bytes of `block`, whose others are zero.
    #[inline(always)]
    pub fn from_block(block: [u8; Self::MAX_LENGTH], length: usize) -> ShortText {
        let bits = u128::from_le_bytes(block);
        debug_assert!(length <= Self::MAX_LENGTH && bits.unbounded_shr(8 * length as u32) == 0);
        ShortText { bits, length }
    }

    /// The last `length` bytes of `block`.
    #[inline(always)]
    pub(super) fn from_end_of(block: [u8; Self::MAX_LENGTH], length: usize) -> ShortText {
        let bits = u128::from_le_bytes(block).unbounded_shr(8 * (Self::MAX_LENGTH - length) as u32);
        ShortText { bits, length }
    }

    /// `units` are no more than [`ShortText::MAX_LENGTH`].
    #[inline(always)]
    pub fn of(units: &[u8]) -> ShortText {
        let length = units.len();
        debug_assert!(length <= Self::MAX_LENGTH);
        let bits = if let (Some(&first), Some(&last)) = (units.first_chunk(), units.last_chunk()) {
            u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (length - 8))
        } else if let (Some(&first), Some(&last)) = (units.first_chunk(), units.last_chunk()) {
            (u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4))).into()
        } else if length > 0 {
            let placed = |index: usize| u32::from(units[index]) << (8 * index);
            (placed(0) | placed(length / 2) | placed(length - 1)).into()
        } else {
            0
        };
        ShortText { bits, length }
    }

    /// Likewise for a part of `units`, which is quicker where it can read what comes before.
    #[inline(always)]
    pub fn within(units: &[u8], range: Range<usize>) -> ShortText {
        match units[..range.end].last_chunk() {
            Some(&block) => ShortText::from_end_of(block, range.len()),
            None => ShortText::of(&units[range]),
        }
    }

    /// The digits, if there is no sign and they fit a word. The number is split into fours, twos and single digits,
    /// each time in all lanes of the word at once.
    #[inline(always)]
    pub(super) fn of_integer(integer: i32) -> Option<ShortText> {
        let number = u32::try_from(integer).ok().filter(|&number| number < 100_000_000)?;
        let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
        let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
        let twos = hundreds | (fours - hundreds * 100) << 16;
        let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
        let digits = tens | (twos - tens * 10) << 8;
        // What comes next often waits only for the length, so that is not taken from the digits.
        let length = (number | 1).ilog10() + 1;
        let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * (8 - length));
        Some(ShortText { bits: text.into(), length: length as usize })
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.length
    }

    /// The characters, and zeros after them.
    #[inline(always)]
    pub fn block(self) -> [u8; Self::MAX_LENGTH] {
        self.bits.to_le_bytes()
    }

    /// The block, as a flat string holds it.
    #[inline(always)]
    pub fn words(self) -> [u64; 2] {
        [self.bits as u64, (self.bits >> 64) as u64]
    }

    /// Neither is empty, and the two fit.
    #[inline(always)]
    pub(super) fn followed_by(self, other: ShortText) -> ShortText {
        ShortText { bits: self.bits | other.bits << (8 * self.length), length: self.length + other.length }
    }

    #[inline(always)]
    pub(super) fn compare(self, other: ShortText) -> Ordering {
        (self.bits.swap_bytes(), self.length).cmp(&(other.bits.swap_bytes(), other.length))
    }

    #[inline(always)]
    pub fn to_js_string(self, vm: &Vm) -> Gc<JsString> {
        match self.length {
            0 => vm.empty_string(),
            1 => vm.char_string((self.bits as u8).into()),
            _ => self.allocate(vm),
        }
    }

    #[inline(always)]
    pub(super) fn allocate(self, vm: &Vm) -> Gc<JsString> {
        let string = JsString::blank::<u8>(vm, Space::YoungData, self.length);
        let [first, second] = self.words();
        // SAFETY: the cell is fresh, and has these words. If it has only one, the second store corrects the first.
        unsafe {
            string.data::<u64>().add(last_word(self.length)).write(second);
            string.data::<u64>().write(first);
        }
        string
    }
}

/// The index of a short string's last word.
#[inline(always)]
fn last_word(length: usize) -> usize {
    (length + 7) / 16
}

impl JsString {
    #[inline(always)]
    pub(super) fn is_short(&self) -> bool {
        self.len() <= ShortText::MAX_LENGTH && !self.is_wide()
    }

    /// The characters, if they are few and all Latin-1.
    #[inline(always)]
    pub fn as_short(&self) -> Option<ShortText> {
        self.is_short().then(|| {
            let index = last_word(self.len());
            // SAFETY: a short string is flat, and has these words.
            let [first, last] = unsafe { [self.data::<u64>().read(), self.data::<u64>().add(index).read()] };
            let second = last & (index as u64).wrapping_neg();
            ShortText { bits: u128::from(first) | u128::from(second) << 64, length: self.len() }
        })
    }

    /// The bytes up to the character `end` of a Latin-1 string that is no rope. Those before its start mean nothing.
    #[inline(always)]
    pub(super) fn block_before(&self, end: usize) -> [u8; ShortText::MAX_LENGTH] {
        const { assert!(JsString::DATA_OFFSET >= ShortText::MAX_LENGTH) };
        debug_assert!(end <= self.len() && !self.is_wide());
        let (base, start) = self.base_of_flattened();
        // SAFETY: the fields of a flat string come before its characters, so the block lies in its cell.
        unsafe {
            base.data::<u8>().add(start + end).sub(ShortText::MAX_LENGTH).cast::<[u8; ShortText::MAX_LENGTH]>().read()
        }
    }
}
