//! Thirty-two lanes, with AVX-512 as far as VBMI2.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "only `run` makes a `Wide`, once the instructions are there, and each load and store is masked to its slice"
)]

use std::arch::x86_64::*;

use super::{Bits, Kernel, Vector, after_mut, operator};

/// Every processor with VBMI2 has the other extensions that are used with it.
#[inline(always)]
pub fn is_present() -> bool {
    is_x86_feature_detected!("avx512vbmi2")
}

#[target_feature(enable = "avx512bw,avx512vl,avx512vbmi2,bmi2,popcnt")]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Wide>()
}

#[derive(Clone, Copy)]
struct Wide(__m512i);

operator!(Add::add for Wide, |a, b| unsafe { _mm512_add_epi16(a, b) });
operator!(Sub::sub for Wide, |a, b| unsafe { _mm512_sub_epi16(a, b) });
operator!(BitAnd::bitand for Wide, |a, b| unsafe { _mm512_and_si512(a, b) });
operator!(BitOr::bitor for Wide, |a, b| unsafe { _mm512_or_si512(a, b) });

/// A mask of as many items as there are, up to 64.
#[inline(always)]
fn mask_for<T>(items: &[T]) -> u64 {
    unsafe { _bzhi_u64(u64::MAX, items.len().min(64) as u32) }
}

/// Writes the bytes that `mask` keeps, and returns their number.
#[inline(always)]
fn write(bytes: __m512i, mask: u64, target: &mut [u8]) -> usize {
    unsafe {
        _mm512_mask_storeu_epi8(target.as_mut_ptr().cast(), mask_for(target), _mm512_maskz_compress_epi8(mask, bytes))
    };
    mask.count_ones() as usize
}

#[inline(always)]
fn write_half(heads: __m256i, tails: __m256i, seconds: Bits, thirds: Bits, target: &mut [u8]) -> usize {
    const FIRSTS: u64 = 0x1111_1111_1111_1111;
    unsafe {
        let lanes =
            _mm512_or_si512(_mm512_cvtepu16_epi32(heads), _mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(tails)));
        write(lanes, FIRSTS | _pdep_u64(seconds, FIRSTS << 1) | _pdep_u64(thirds, FIRSTS << 2), target)
    }
}

impl Vector for Wide {
    const LANES: usize = 32;
    type Mask = u32;

    #[inline(always)]
    fn all(value: u16) -> Wide {
        Wide(unsafe { _mm512_set1_epi16(value as i16) })
    }

    #[inline(always)]
    fn load_bytes(bytes: &[u8]) -> Wide {
        Wide(unsafe { _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8(mask_for(bytes) as u32, bytes.as_ptr().cast())) })
    }

    #[inline(always)]
    fn load_units(units: &[u16]) -> Wide {
        Wide(unsafe { _mm512_maskz_loadu_epi16(mask_for(units) as u32, units.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store_bytes(self, bytes: &mut [u8]) {
        unsafe {
            _mm256_mask_storeu_epi8(bytes.as_mut_ptr().cast(), mask_for(bytes) as u32, _mm512_cvtepi16_epi8(self.0))
        };
    }

    #[inline(always)]
    fn store_units(self, units: &mut [u16]) {
        unsafe { _mm512_mask_storeu_epi16(units.as_mut_ptr().cast(), mask_for(units) as u32, self.0) };
    }

    #[inline(always)]
    fn left(self, bits: u32) -> Wide {
        Wide(unsafe { _mm512_sllv_epi16(self.0, Wide::all(bits as u16).0) })
    }

    #[inline(always)]
    fn right(self, bits: u32) -> Wide {
        Wide(unsafe { _mm512_srlv_epi16(self.0, Wide::all(bits as u16).0) })
    }

    #[inline(always)]
    fn equals(self, value: u16) -> u32 {
        unsafe { _mm512_cmpeq_epu16_mask(self.0, Wide::all(value).0) }
    }

    #[inline(always)]
    fn at_least(self, value: u16) -> u32 {
        unsafe { _mm512_cmpge_epu16_mask(self.0, Wide::all(value).0) }
    }

    #[inline(always)]
    fn bits(mask: u32) -> Bits {
        mask.into()
    }

    #[inline(always)]
    fn mask(bits: Bits) -> u32 {
        bits as u32
    }

    #[inline(always)]
    fn replaced(self, mask: u32, other: Wide) -> Wide {
        Wide(unsafe { _mm512_mask_blend_epi16(mask, self.0, other.0) })
    }

    #[inline(always)]
    fn keep(self, lanes: Bits) -> (Wide, usize) {
        (Wide(unsafe { _mm512_maskz_compress_epi16(lanes as u32, self.0) }), (lanes as u32).count_ones() as usize)
    }

    #[inline(always)]
    fn write_one_or_two(self, seconds: Bits, target: &mut [u8]) -> usize {
        const FIRSTS: u64 = 0x5555_5555_5555_5555;
        write(self.0, FIRSTS | unsafe { _pdep_u64(seconds, FIRSTS << 1) }, target)
    }

    #[inline(always)]
    fn write_one_to_three(self, tails: Wide, seconds: Bits, thirds: Bits, target: &mut [u8]) -> usize {
        unsafe {
            let first =
                write_half(_mm512_castsi512_si256(self.0), _mm512_castsi512_si256(tails.0), seconds, thirds, target);
            let heads = _mm512_extracti64x4_epi64::<1>(self.0);
            let tails = _mm512_extracti64x4_epi64::<1>(tails.0);
            first + write_half(heads, tails, seconds >> 16, thirds >> 16, after_mut(target, first))
        }
    }
}
