//! What the transcoders need of the processor beyond the portable vectors of `wide`: moving bytes by a table.

use wide::bytemuck::{cast, cast_slice, pod_read_unaligned};
use wide::{u8x16, u16x8};

/// For each mask of eight bits, which bytes of a vector to keep.
pub struct Packing {
    orders: [[u8; 16]; 256],
    counts: [u8; 256],
}

/// How a mask chooses bytes.
#[derive(Clone, Copy)]
pub enum Lanes {
    /// Eight lanes of two bytes. A bit keeps both.
    Whole,
    /// Eight lanes of two bytes. The first is always kept, and a bit keeps the second.
    OneOrTwo,
    /// Four lanes of four bytes. The first is always kept, a low bit keeps the second, and a high bit the third.
    OneToThree,
}

impl Packing {
    pub const fn new(lanes: Lanes) -> Packing {
        let mut packing = Packing { orders: [[0; 16]; 256], counts: [0; 256] };
        let mut index = 0;
        while index < 256 * 16 {
            let mask = index / 16;
            let byte = index % 16;
            let is_kept = match (lanes, byte % 4) {
                (Lanes::OneOrTwo, 0 | 2) | (Lanes::OneToThree, 0) => true,
                (Lanes::Whole | Lanes::OneOrTwo, _) => mask >> (byte / 2) & 1 != 0,
                (Lanes::OneToThree, 1) => mask >> (byte / 4) & 1 != 0,
                (Lanes::OneToThree, 2) => mask >> (byte / 4 + 4) & 1 != 0,
                (Lanes::OneToThree, _) => false,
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

/// Only [`vectorized`] makes one.
#[derive(Clone, Copy)]
pub struct Packer {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    has_avx2: bool,
}

impl Packer {
    /// The bytes that `mask` keeps, at the front of a vector, and their number.
    #[inline(always)]
    pub fn pack(self, lanes: u16x8, packing: &Packing, mask: u8) -> (u8x16, usize) {
        let order = packing.orders[usize::from(mask)];
        let count = packing.counts[usize::from(mask)].into();
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            // SAFETY: AVX2 includes this instruction.
            return (cast(unsafe { std::arch::x86_64::_mm_shuffle_epi8(cast(lanes), cast(order)) }), count);
        }
        (cast::<_, u8x16>(lanes).shuffle_zeroing(order.into()), count)
    }
}

/// Runs `body`, which must be inlined with all that it calls, with the widest instructions that there are. The baseline of
/// x86-64 cannot move bytes by a table, and that of aarch64 can.
#[inline(always)]
pub fn vectorized<T>(body: impl FnOnce(Packer) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(body: impl FnOnce(Packer) -> T) -> T {
            body(Packer { has_avx2: true })
        }
        // SAFETY: the processor has it.
        return unsafe { with_avx2(body) };
    }
    body(Packer { has_avx2: false })
}

/// A byte, or a unit of UTF-16.
pub trait Unit: Copy + Default + Into<u16> {
    /// The first eight.
    fn load(units: &[Self]) -> u16x8;
    /// Each lane must fit.
    fn store(lanes: u16x8, units: &mut [Self]);
}

impl Unit for u8 {
    #[inline(always)]
    fn load(units: &[u8]) -> u16x8 {
        u16x8::from_u8x16_low(cast([pod_read_unaligned::<u64>(&units[..8]), 0]))
    }

    #[inline(always)]
    fn store(lanes: u16x8, units: &mut [u8]) {
        units[..8].copy_from_slice(&u8x16::narrow_i16x8(cast(lanes), cast(lanes)).as_array()[..8]);
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn load(units: &[u16]) -> u16x8 {
        pod_read_unaligned(cast_slice(&units[..8]))
    }

    #[inline(always)]
    fn store(lanes: u16x8, units: &mut [u16]) {
        units[..8].copy_from_slice(lanes.as_array());
    }
}
