//! Finding the end of a run of bytes, a block at a time. A loop over single bytes would mispredict once for each token.

use wide::u8x16;

pub(crate) const BLOCK: usize = 16;

pub(super) static ASCII_WORD_PART: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

#[inline(always)]
fn equal(block: u8x16, byte: u8) -> u8x16 {
    block.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
fn within(block: u8x16, first: u8, last: u8) -> u8x16 {
    equal((block - u8x16::splat(first)).saturating_sub(u8x16::splat(last - first)), 0)
}

/// How many of the block's first bytes are ASCII parts of a word.
#[inline(always)]
pub(super) fn word_length(block: &[u8; BLOCK]) -> usize {
    let block = u8x16::from_array(*block);
    let letters = within(block | u8x16::splat(0x20), b'a', b'z');
    (letters | within(block, b'0', b'9') | equal(block, b'_') | equal(block, b'$')).to_bitmask().trailing_ones()
        as usize
}

/// `length` measures the run in a block, and `belongs` tests one of the last few bytes.
#[inline(always)]
fn run_end(bytes: &[u8], mut at: usize, length: impl Fn(&[u8; BLOCK]) -> usize, belongs: impl Fn(u8) -> bool) -> usize {
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let found = length(block);
        at += found;
        if found < BLOCK {
            return at;
        }
    }
    while bytes.get(at).is_some_and(|&byte| belongs(byte)) {
        at += 1;
    }
    at
}

/// The first place from `at` on that is no ASCII part of a word.
#[inline(always)]
pub(crate) fn word_end(bytes: &[u8], at: usize) -> usize {
    run_end(bytes, at, word_length, |byte| ASCII_WORD_PART[usize::from(byte)])
}

/// Likewise for spaces and tabs.
#[inline(always)]
pub(super) fn indentation_end(bytes: &[u8], at: usize) -> usize {
    let length = |block: &[u8; BLOCK]| {
        let block = u8x16::from_array(*block);
        (equal(block, b' ') | equal(block, b'\t')).to_bitmask().trailing_ones() as usize
    };
    run_end(bytes, at, length, |byte| matches!(byte, b' ' | b'\t'))
}

/// The first place from `at` on that holds one of `stops`, or is not in `bytes`.
#[inline(always)]
pub(super) fn next_of(bytes: &[u8], at: usize, stops: [u8; 4]) -> usize {
    let length = |block: &[u8; BLOCK]| {
        let [a, b, c, d] = stops.map(|stop| equal(u8x16::from_array(*block), stop));
        ((a | b | c | d).to_bitmask() | 1 << BLOCK).trailing_zeros() as usize
    };
    run_end(bytes, at, length, |byte| !stops.contains(&byte))
}
