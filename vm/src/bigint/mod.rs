//! 6.1.6.2 The BigInt Type
//!
//! A BigInt is one cell: a *summary*, and then 64-bit *limbs* in two's complement, the lowest first. There are as few
//! as hold the value and its sign, and at least one. So equal values have equal limbs, the first limb is the value
//! modulo 2⁶⁴, and only multiplication and division need look at signs.
//!
//! | value | limbs |
//! | --- | --- |
//! | 0 | `[0]` |
//! | −1 | `[0xffff_ffff_ffff_ffff]` |
//! | 2⁶⁴ − 1 | `[0xffff_ffff_ffff_ffff, 0]` |

mod float;
mod limbs;
mod operators;
mod text;

use std::cmp::Ordering;

use self::limbs::Scratch;
use crate::heap::{Gc, Header, HeapCell, Kind, Space, blank_header, heap_cell};
use crate::{ShapeId, Throw, Vm};

#[repr(C)]
pub struct BigInt {
    header: Header,
    /// The number of limbs, above two flags.
    summary: u64,
}
heap_cell!(BigInt);

impl BigInt {
    pub const MAX_BITS: u64 = 1 << 30;

    pub const SUMMARY_OFFSET: usize = std::mem::offset_of!(BigInt, summary);
    pub const LIMBS_OFFSET: usize = size_of::<BigInt>();

    /// The parts of the summary.
    pub const NOT_INT64: u64 = 1;
    pub const NOT_UINT64: u64 = 2;
    pub const ONE_LIMB: u64 = 4;

    /// `fill` writes all `capacity` limbs, the last of which has the sign. It must not allocate a cell.
    #[inline(always)]
    fn build(vm: &Vm, capacity: usize, fill: impl FnOnce(&mut [u64])) -> Gc<BigInt> {
        let blank = BigInt { header: blank_header(), summary: 0 };
        let bigint = vm.allocate(Space::YoungData, Kind::BigInt, ShapeId::BIGINT.0, 8 * capacity, blank);
        // SAFETY: the cell is fresh, with room for the limbs.
        let mut limbs = unsafe { std::slice::from_raw_parts_mut(bigint.start(), capacity) };
        fill(limbs);
        while matches!(*limbs, [.., below, top] if top == sign_of(below)) {
            limbs.split_off_last_mut();
        }
        let flags = match *limbs {
            [only] => sign_of(only) & BigInt::NOT_UINT64,
            [_, 0] => BigInt::NOT_INT64,
            _ => BigInt::NOT_INT64 | BigInt::NOT_UINT64,
        };
        let summary = (limbs.len() as u64 * BigInt::ONE_LIMB) | flags;
        // SAFETY: nobody else has the cell yet.
        unsafe { (*bigint.cell().cast::<BigInt>().as_ptr()).summary = summary };
        bigint
    }

    /// Likewise, from the `length` limbs of a magnitude.
    #[inline(always)]
    fn build_signed(vm: &Vm, is_negative: bool, length: usize, fill: impl FnOnce(&mut [u64])) -> Gc<BigInt> {
        BigInt::build(vm, length + 1, |limbs| {
            fill(&mut limbs[..length]);
            limbs[length] = 0;
            if is_negative {
                limbs::negate(limbs);
            }
        })
    }

    #[inline]
    pub fn from_i64(vm: &Vm, value: i64) -> Gc<BigInt> {
        BigInt::build(vm, 1, |limbs| limbs[0] = value as u64)
    }

    #[inline]
    pub fn from_i128(vm: &Vm, value: i128) -> Gc<BigInt> {
        BigInt::build(vm, 2, |limbs| limbs.copy_from_slice(&[value as u64, (value >> 64) as u64]))
    }

    pub fn too_big(vm: &Vm) -> Throw {
        vm.range_error("Maximum BigInt size exceeded")
    }

    #[inline(always)]
    fn start(&self) -> *mut u64 {
        (self.gc().address() + BigInt::LIMBS_OFFSET) as *mut u64
    }

    #[inline(always)]
    pub fn limbs(&self) -> &[u64] {
        let length = (self.summary / BigInt::ONE_LIMB) as usize;
        // SAFETY: at least one limb follows the summary, and a slice on the stack pins the cell.
        unsafe {
            std::hint::assert_unchecked(length > 0);
            std::slice::from_raw_parts(self.start(), length)
        }
    }

    /// What every limb above the last would be.
    #[inline(always)]
    fn extension(&self) -> u64 {
        sign_of(self.limbs()[self.limbs().len() - 1])
    }

    #[inline(always)]
    fn limb(&self, index: usize) -> u64 {
        self.limbs().get(index).copied().unwrap_or(self.extension())
    }

    /// The limbs of the absolute value, with no zero at the top.
    #[inline(always)]
    fn magnitude<'a>(&'a self, room: &'a mut Scratch) -> &'a [u64] {
        if !self.is_negative() {
            return limbs::trimmed(self.limbs());
        }
        room.extend_from_slice(self.limbs());
        limbs::negate(room);
        limbs::trimmed(room)
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.limbs(), [0])
    }

    #[inline(always)]
    pub fn is_negative(&self) -> bool {
        self.extension() != 0
    }

    /// The least `n` for which −2ⁿ ≤ value < 2ⁿ.
    #[inline]
    pub fn bits(&self) -> u64 {
        let top = self.limbs()[self.limbs().len() - 1];
        64 * self.limbs().len() as u64 - u64::from((top ^ sign_of(top)).leading_zeros())
    }

    /// The value modulo 2⁶⁴.
    #[inline(always)]
    pub fn low_bits(&self) -> u64 {
        self.limbs()[0]
    }

    #[inline(always)]
    pub fn as_i64(&self) -> Option<i64> {
        (self.summary & BigInt::NOT_INT64 == 0).then(|| self.low_bits() as i64)
    }

    #[inline(always)]
    pub fn as_u64(&self) -> Option<u64> {
        (self.summary & BigInt::NOT_UINT64 == 0).then(|| self.low_bits())
    }

    #[inline]
    pub fn compare(&self, other: &BigInt) -> Ordering {
        let length = self.limbs().len().max(other.limbs().len());
        let top = |bigint: &BigInt| bigint.limb(length - 1) as i64;
        let lower = (0..length - 1).rev().map(|index| self.limb(index).cmp(&other.limb(index)));
        top(self)
            .cmp(&top(other))
            .then_with(|| lower.into_iter().find(|order| order.is_ne()).unwrap_or(Ordering::Equal))
    }
}

/// All ones if the limb's top bit is set, and otherwise zero.
#[inline(always)]
fn sign_of(limb: u64) -> u64 {
    (limb as i64 >> 63) as u64
}
