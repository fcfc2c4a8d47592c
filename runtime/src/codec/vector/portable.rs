//! Eight lanes, on any processor. Bytes are packed by tables.

use wide::bytemuck::{cast, cast_slice, pod_read_unaligned};
use wide::{u8x16, u16x8};

use super::{Bits, Vector, after_mut, operator};

/// For each mask of eight bits, which bytes of a vector to keep.
struct Packing {
    orders: [[u8; 16]; 256],
    counts: [u8; 256],
}

/// How a mask chooses bytes.
#[derive(Clone, Copy)]
enum Choice {
    /// Eight lanes of two bytes. A bit keeps both.
    Whole,
    /// Eight lanes of two bytes. The first is always kept, and a bit keeps the second.
    OneOrTwo,
    /// Four lanes of four bytes. The first is always kept, a low bit keeps the second, and a high bit the third.
    OneToThree,
}

static WHOLE: Packing = Packing::new(Choice::Whole);
static ONE_OR_TWO: Packing = Packing::new(Choice::OneOrTwo);
static ONE_TO_THREE: Packing = Packing::new(Choice::OneToThree);

impl Packing {
    const fn new(choice: Choice) -> Packing {
        let mut packing = Packing { orders: [[0; 16]; 256], counts: [0; 256] };
        let mut index = 0;
        while index < 256 * 16 {
            let mask = index / 16;
            let byte = index % 16;
            let is_kept = match (choice, byte % 4) {
                (Choice::OneOrTwo, 0 | 2) | (Choice::OneToThree, 0) => true,
                (Choice::Whole | Choice::OneOrTwo, _) => mask >> (byte / 2) & 1 != 0,
                (Choice::OneToThree, 1) => mask >> (byte / 4) & 1 != 0,
                (Choice::OneToThree, 2) => mask >> (byte / 4 + 4) & 1 != 0,
                (Choice::OneToThree, _) => false,
            };
            if is_kept {
                packing.orders[mask][packing.counts[mask] as usize] = byte as u8;
                packing.counts[mask] += 1;
            }
            index += 1;
        }
        packing
    }
}

#[derive(Clone, Copy)]
pub struct Portable<const HAS_AVX2: bool>(u16x8);

operator!(Add::add for Portable<HAS_AVX2>, |a, b| a + b);
operator!(Sub::sub for Portable<HAS_AVX2>, |a, b| a - b);
operator!(BitAnd::bitand for Portable<HAS_AVX2>, |a, b| a & b);
operator!(BitOr::bitor for Portable<HAS_AVX2>, |a, b| a | b);

#[inline(always)]
fn padded<T: Copy + Default>(items: &[T]) -> [T; 8] {
    items.first_chunk().copied().unwrap_or_else(|| {
        std::hint::cold_path();
        let mut block = [T::default(); 8];
        block[..items.len()].copy_from_slice(items);
        block
    })
}

#[inline(always)]
fn store<T: Copy, const N: usize>(block: &[T; N], target: &mut [T]) {
    if let Some(whole) = target.first_chunk_mut() {
        *whole = *block;
    } else {
        std::hint::cold_path();
        target.copy_from_slice(&block[..target.len()]);
    }
}

impl<const HAS_AVX2: bool> Portable<HAS_AVX2> {
    /// The bytes that `mask` keeps, at the front, and their number.
    #[inline(always)]
    fn pack(lanes: u16x8, packing: &Packing, mask: Bits) -> ([u8; 16], usize) {
        let order = packing.orders[mask as u8 as usize];
        let count = packing.counts[mask as u8 as usize].into();
        #[cfg(target_arch = "x86_64")]
        if HAS_AVX2 {
            // SAFETY: AVX2 includes this instruction.
            return (cast(unsafe { std::arch::x86_64::_mm_shuffle_epi8(cast(lanes), cast(order)) }), count);
        }
        (cast::<_, u8x16>(lanes).shuffle_zeroing(order.into()).to_array(), count)
    }
}

impl<const HAS_AVX2: bool> Vector for Portable<HAS_AVX2> {
    const LANES: usize = 8;
    type Mask = u16x8;

    #[inline(always)]
    fn all(value: u16) -> Self {
        Self(u16x8::splat(value))
    }

    #[inline(always)]
    fn load_bytes(bytes: &[u8]) -> Self {
        Self(u16x8::from_u8x16_low(cast([u64::from_le_bytes(padded(bytes)), 0])))
    }

    #[inline(always)]
    fn load_units(units: &[u16]) -> Self {
        Self(pod_read_unaligned(cast_slice(&padded(units))))
    }

    #[inline(always)]
    fn store_bytes(self, bytes: &mut [u8]) {
        store(&cast::<_, [[u8; 8]; 2]>(u8x16::narrow_i16x8(cast(self.0), cast(self.0)))[0], bytes);
    }

    #[inline(always)]
    fn store_units(self, units: &mut [u16]) {
        store(self.0.as_array(), units);
    }

    #[inline(always)]
    fn left(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }

    #[inline(always)]
    fn right(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }

    #[inline(always)]
    fn equals(self, value: u16) -> u16x8 {
        self.0.simd_eq(u16x8::splat(value))
    }

    #[inline(always)]
    fn at_least(self, value: u16) -> u16x8 {
        self.0.simd_ge(u16x8::splat(value))
    }

    #[inline(always)]
    fn bits(mask: u16x8) -> Bits {
        mask.to_bitmask().into()
    }

    #[inline(always)]
    fn mask(bits: Bits) -> u16x8 {
        let own = u16x8::from_array([1, 2, 4, 8, 16, 32, 64, 128]);
        (u16x8::splat(bits as u16) & own).simd_eq(own)
    }

    #[inline(always)]
    fn replaced(self, mask: u16x8, other: Self) -> Self {
        Self(mask.select(other.0, self.0))
    }

    #[inline(always)]
    fn keep(self, lanes: Bits) -> (Self, usize) {
        let (bytes, count) = Self::pack(self.0, &WHOLE, lanes);
        (Self(cast(bytes)), count / 2)
    }

    #[inline(always)]
    fn write_one_or_two(self, seconds: Bits, target: &mut [u8]) -> usize {
        let (bytes, count) = Self::pack(self.0, &ONE_OR_TWO, seconds);
        store(&bytes, target);
        count
    }

    #[inline(always)]
    fn write_one_to_three(self, tails: Self, seconds: Bits, thirds: Bits, target: &mut [u8]) -> usize {
        let (bytes, first) = Self::pack(self.0.interleave_low(tails.0), &ONE_TO_THREE, seconds & 0xf | thirds << 4);
        store(&bytes, target);
        let mask = seconds >> 4 & 0xf | thirds & 0xf0;
        let (bytes, second) = Self::pack(self.0.interleave_high(tails.0), &ONE_TO_THREE, mask);
        store(&bytes, after_mut(target, first));
        first + second
    }
}
