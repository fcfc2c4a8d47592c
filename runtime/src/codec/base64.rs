//! Base64. The crate `base64-simd` does it all, but has no AVX-512: where there is that, whole blocks are taken off first.

use base64_simd::{AsOut, Base64};

#[cfg(target_arch = "x86_64")]
use super::vector::avx512::is_present;

/// `digits` has the encoded length.
pub fn encode(codec: &Base64, bytes: &[u8], digits: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the processor has it.
    let blocks = if is_present() { unsafe { blocks::encode(codec.charset(), bytes, digits) } } else { 0 };
    #[cfg(not(target_arch = "x86_64"))]
    let blocks = 0;
    _ = codec.encode(&bytes[blocks * 48..], digits[blocks * 64..].as_out());
}

/// `bytes` has the decoded length. Returns whether the digits are all that `codec` would write.
pub fn decode(codec: &Base64, digits: &[u8], bytes: &mut [u8]) -> bool {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the processor has it.
    let blocks = if is_present() { unsafe { blocks::decode(codec.charset(), digits, bytes) } } else { 0 };
    #[cfg(not(target_arch = "x86_64"))]
    let blocks = 0;
    codec.decode(&digits[blocks * 64..], bytes[blocks * 48..].as_out()).is_ok()
}

/// A block is 48 bytes, or 64 digits. Both functions return how many they have done, which is never the last.
#[cfg(target_arch = "x86_64")]
mod blocks {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    const NO_DIGIT: u8 = 0x80;

    /// The constant vector whose byte `at` is that.
    macro_rules! table {
        (|$at:ident| $byte:expr) => {
            const {
                let mut bytes = [0; 64];
                let mut $at = 0;
                while $at < 64 {
                    bytes[$at] = $byte as u8;
                    $at += 1;
                }
                vector(bytes)
            }
        };
    }

    #[inline(always)]
    const fn vector(bytes: [u8; 64]) -> __m512i {
        // SAFETY: any bits are a vector.
        unsafe { transmute(bytes) }
    }

    #[inline(always)]
    fn bytes_of(vector: __m512i) -> [u8; 64] {
        // SAFETY: any bits are bytes.
        unsafe { transmute(vector) }
    }

    #[target_feature(enable = "avx512bw,avx512vbmi")]
    pub fn encode(alphabet: &[u8; 64], bytes: &[u8], digits: &mut [u8]) -> usize {
        // Each three bytes become a number of 24 bits, whose digits begin at its bits 18, 12, 6 and 0.
        let numbers = table!(|at| at / 4 * 3 + [2, 1, 0, 0][at % 4]);
        let starts = table!(|at| at / 4 % 2 * 32 + 18 - at % 4 * 6);
        let mut count = 0;
        while let (Some(from), Some(to)) = (bytes[count * 48..].first_chunk(), digits[count * 64..].first_chunk_mut()) {
            let values = _mm512_multishift_epi64_epi8(starts, _mm512_permutexvar_epi8(numbers, vector(*from)));
            *to = bytes_of(_mm512_permutexvar_epi8(values, vector(*alphabet)));
            count += 1;
        }
        count
    }

    /// It stops at a block that has anything but digits.
    #[target_feature(enable = "avx512bw,avx512vbmi")]
    pub fn decode(alphabet: &[u8; 64], digits: &[u8], bytes: &mut [u8]) -> usize {
        /// Fewer bytes do not pay for the table.
        const LEAST_BYTES: usize = 256;
        if bytes.len() < LEAST_BYTES {
            return 0;
        }
        let mut values = [[NO_DIGIT; 64]; 2];
        (0..).zip(alphabet).for_each(|(value, &digit)| values.as_flattened_mut()[usize::from(digit)] = value);
        let order = table!(|at| at / 3 * 4 + 2 - at % 3);
        let mut count = 0;
        while let (Some(from), Some(to)) = (digits[count * 64..].first_chunk(), bytes[count * 48..].first_chunk_mut()) {
            let found = _mm512_permutex2var_epi8(vector(values[0]), vector(*from), vector(values[1]));
            if _mm512_movepi8_mask(_mm512_or_si512(found, vector(*from))) != 0 {
                break;
            }
            // Neighbours are joined, into twelve bits and then into 24.
            let twelves = _mm512_maddubs_epi16(found, _mm512_set1_epi16(1 << 8 | 1 << 6));
            let numbers = _mm512_madd_epi16(twelves, _mm512_set1_epi32(1 << 16 | 1 << 12));
            *to = bytes_of(_mm512_permutexvar_epi8(order, numbers));
            count += 1;
        }
        count
    }
}
