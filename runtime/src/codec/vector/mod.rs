//! Vectors of 16-bit lanes, for the transcoders. A [`Kernel`] is written once, and runs with the widest that there are.
//!
//! Everything here and in a kernel is inlined, since only so does it get the instructions that [`run`] has found.

#[cfg(target_arch = "x86_64")]
pub mod avx512;
mod portable;

use std::ops::{Add, BitAnd, BitOr, Sub};

use portable::Portable;

/// A bit for each lane.
pub type Bits = u64;

/// A load takes zeros for what its slice lacks, and a store leaves out what does not fit.
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self>
{
    const LANES: usize;
    type Mask: Copy + BitAnd<Output = Self::Mask>;

    fn all(value: u16) -> Self;
    fn load_bytes(bytes: &[u8]) -> Self;
    fn load_units(units: &[u16]) -> Self;
    /// Each lane must fit.
    fn store_bytes(self, bytes: &mut [u8]);
    fn store_units(self, units: &mut [u16]);

    fn left(self, bits: u32) -> Self;
    fn right(self, bits: u32) -> Self;
    fn equals(self, value: u16) -> Self::Mask;
    fn at_least(self, value: u16) -> Self::Mask;
    fn bits(mask: Self::Mask) -> Bits;
    fn mask(bits: Bits) -> Self::Mask;
    /// The lanes of `other` where the mask is set.
    fn replaced(self, mask: Self::Mask, other: Self) -> Self;

    /// Those lanes, at the front, and their number.
    fn keep(self, lanes: Bits) -> (Self, usize);
    /// Writes each lane's low byte, and then its high one if `seconds` says so. Returns how many that makes.
    fn write_one_or_two(self, seconds: Bits, target: &mut [u8]) -> usize;
    /// Likewise, and then the lane of `tails` if `thirds` says so.
    fn write_one_to_three(self, tails: Self, seconds: Bits, thirds: Bits, target: &mut [u8]) -> usize;
}

/// A byte, or a unit of UTF-16.
pub trait Unit: Copy + Into<u16> {
    fn load<V: Vector>(units: &[Self]) -> V;
    fn store(lanes: impl Vector, units: &mut [Self]);
}

impl Unit for u8 {
    #[inline(always)]
    fn load<V: Vector>(units: &[u8]) -> V {
        V::load_bytes(units)
    }

    #[inline(always)]
    fn store(lanes: impl Vector, units: &mut [u8]) {
        lanes.store_bytes(units);
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn load<V: Vector>(units: &[u16]) -> V {
        V::load_units(units)
    }

    #[inline(always)]
    fn store(lanes: impl Vector, units: &mut [u16]) {
        lanes.store_units(units);
    }
}

pub trait Kernel {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

#[inline(always)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if avx512::is_present() {
        // SAFETY: the processor has it.
        return unsafe { avx512::run(kernel) };
    }
    run_portably(kernel)
}

/// The baseline of aarch64 can move bytes by a table. That of x86-64 cannot, and does so one by one.
#[inline(always)]
pub fn run_portably<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<K: Kernel>(kernel: K) -> K::Output {
            kernel.run::<Portable<true>>()
        }
        // SAFETY: the processor has it.
        return unsafe { with_avx2(kernel) };
    }
    kernel.run::<Portable<false>>()
}

/// What follows the first `count`, if anything does.
#[inline(always)]
pub fn after<T>(items: &[T], count: usize) -> &[T] {
    &items[count.min(items.len())..]
}

#[inline(always)]
pub fn after_mut<T>(items: &mut [T], count: usize) -> &mut [T] {
    let count = count.min(items.len());
    &mut items[count..]
}

/// Implements an operator for a vector, by an expression of what two of them hold.
macro_rules! operator {
    ($name:ident::$method:ident for $type:ident $(<$flag:ident>)?, |$a:ident, $b:ident| $body:expr) => {
        impl$(<const $flag: bool>)? std::ops::$name for $type$(<$flag>)? {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self($b): Self) -> Self {
                let $a = self.0;
                Self($body)
            }
        }
    };
}
use operator;
