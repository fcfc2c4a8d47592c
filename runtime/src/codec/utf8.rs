//! Between UTF-8 and the units of a string, eight at a time and with no branch on a single character.
//!
//! Both directions first count the result, so that it can be written in its final place. Then each step computes in every
//! lane what that position would give, and [packs](super::vector) the bytes that count:
//!
//! ```text
//! bytes   61    c3    b1    f0    9f    98    80    62
//! lanes   0061  00f1  ....  d83d  de00  ....  ....  0062     a first byte gives a unit, and so does the second of four
//! ```
//!
//! A step reads and writes more than it uses, so the last few run on padded copies. No slice is written past its end.

use wide::bytemuck::cast;
use wide::u16x8;

use super::vector::{Lanes, Packer, Packing, Unit, vectorized};

const STEP: usize = 8;
/// So many units of ASCII are copied without a step.
const RUN: usize = 4 * STEP;
/// More than is ever left when a step no longer fits.
const TAIL: usize = 64;

static WHOLE: Packing = Packing::new(Lanes::Whole);
static ONE_OR_TWO: Packing = Packing::new(Lanes::OneOrTwo);
static ONE_TO_THREE: Packing = Packing::new(Lanes::OneToThree);

#[inline(always)]
fn all(value: u16) -> u16x8 {
    u16x8::splat(value)
}

#[inline(always)]
fn mask_of(lanes: u16x8) -> u8 {
    lanes.to_bitmask() as u8
}

#[inline(always)]
fn lanes_of(mask: u8) -> u16x8 {
    let bits = u16x8::from_array([1, 2, 4, 8, 16, 32, 64, 128]);
    (all(mask.into()) & bits).simd_eq(bits)
}

/// One direction, with what it remembers from step to step.
trait Transcoder<From: Unit, To: Unit> {
    /// How many units a step may read, and write.
    const READS: usize;
    const WRITES: usize;

    /// Converts [`STEP`] units, and says how many it has made of them.
    fn step(&mut self, packer: Packer, source: &[From], target: &mut [To]) -> usize;

    /// Fills `target`, whose length has been counted.
    #[inline(always)]
    fn run(&mut self, packer: Packer, mut source: &[From], mut target: &mut [To]) {
        while source.len() >= RUN + Self::READS && target.len() >= RUN / STEP * Self::WRITES {
            let run = &source[..RUN + Self::READS];
            let lanes = [0, 1, 2, 3].map(|step| From::load(&run[step * STEP..]));
            let mut written = 0;
            if (lanes[0] | lanes[1] | lanes[2] | lanes[3]).simd_lt(all(0x80)).all() {
                for lanes in lanes {
                    To::store(lanes, &mut target[written..]);
                    written += STEP;
                }
            } else {
                written += self.step(packer, run, target);
                written += self.step(packer, &run[STEP..], &mut target[written..]);
                written += self.step(packer, &run[2 * STEP..], &mut target[written..]);
                written += self.step(packer, &run[3 * STEP..], &mut target[written..]);
            }
            source = &source[RUN..];
            target = &mut target[written..];
        }
        while source.len() >= Self::READS && target.len() >= Self::WRITES {
            let written = self.step(packer, source, target);
            source = &source[STEP..];
            target = &mut target[written..];
        }
        // Another thread may have changed shared bytes since they were counted.
        let left = source.len().min(TAIL - 2 * STEP);
        let mut padded = [From::default(); TAIL];
        padded[..left].copy_from_slice(&source[..left]);
        let mut result = [To::default(); 3 * TAIL];
        let mut written = 0;
        for start in (0..left).step_by(STEP) {
            written += self.step(packer, &padded[start..], &mut result[written..]);
        }
        let count = target.len().min(result.len());
        target[..count].copy_from_slice(&result[..count]);
    }
}

#[derive(Default)]
struct Decoder {
    /// One if the last byte began a sequence of four.
    carry: u8,
}

impl<U: Unit> Transcoder<u8, U> for Decoder {
    const READS: usize = STEP + 2;
    const WRITES: usize = STEP;

    #[inline(always)]
    fn step(&mut self, packer: Packer, source: &[u8], target: &mut [U]) -> usize {
        let first = u8::load(source);
        let continues = (first & all(0xc0)).simd_eq(all(0x80));
        let of_two = (first & all(0x1f)) << 6 | u8::load(&source[1..]) & all(0x3f);
        let mut units = first.simd_lt(all(0x80)).select(first, of_two);
        let mut kept = !mask_of(continues);
        if size_of::<U>() > 1 && (first.simd_ge(all(0xe0)).any() || self.carry != 0) {
            let third = u8::load(&source[2..]) & all(0x3f);
            let of_three = of_two << 6 | third;
            let high = ((of_two & all(0x1ff)) << 2 | third >> 4) + all(0xd7c0);
            let begins_four = first.simd_ge(all(0xf0));
            units = first.simd_ge(all(0xe0)).select(of_three, units);
            units = begins_four.select(high, units);
            units = continues.select(of_three & all(0x3ff) | all(0xdc00), units);
            kept |= mask_of(begins_four) << 1 | self.carry;
            self.carry = mask_of(begins_four) >> 7;
        }
        let (packed, bytes) = packer.pack(units, &WHOLE, kept);
        U::store(cast(packed), target);
        bytes / 2
    }
}

#[derive(Default)]
struct Encoder {
    /// One if the last unit began a pair.
    carry: u8,
}

impl<U: Unit> Transcoder<U, u8> for Encoder {
    const READS: usize = STEP + 1;
    const WRITES: usize = 4 * STEP;

    #[inline(always)]
    fn step(&mut self, packer: Packer, source: &[U], target: &mut [u8]) -> usize {
        let trailing = |bits: u16x8| bits & all(0x3f) | all(0x80);
        let units = U::load(source);
        let is_ascii = units.simd_lt(all(0x80));
        let mut heads = is_ascii.select(units, units >> 6 | all(0xc0) | trailing(units) << 8);
        let has_three = units.simd_ge(all(0x800));
        if size_of::<U>() == 1 || has_three.none() {
            let (packed, count) = packer.pack(heads, &ONE_OR_TWO, !mask_of(is_ascii));
            target[..16].copy_from_slice(packed.as_array());
            return count;
        }
        let mut tails = trailing(units);
        let mut seconds = !mask_of(is_ascii);
        let mut thirds = mask_of(has_three);
        heads = has_three.select(units >> 12 | all(0xe0) | trailing(units >> 6) << 8, heads);
        let is_surrogate = (units & all(0xf800)).simd_eq(all(0xd800));
        if is_surrogate.any() {
            let is_half = |units: u16x8, which| (units & all(0xfc00)).simd_eq(all(which));
            let next = U::load(&source[1..]);
            let begins = is_half(units, 0xd800) & is_half(next, 0xdc00);
            let ends = mask_of(begins) << 1 | self.carry;
            self.carry = mask_of(begins) >> 7;
            // A lone one gives EF BF BD. The first of a pair gives three bytes, and the second the last.
            let plane = units - all(0xd7c0);
            heads = is_surrogate.select(all(0xbfef), heads);
            heads = begins.select(plane >> 8 | all(0xf0) | trailing(plane >> 2) << 8, heads);
            heads = lanes_of(ends).select(tails, heads);
            tails = is_surrogate.select(all(0xbd), tails);
            tails = begins.select(trailing(units << 4 | next >> 6 & all(0xf)), tails);
            seconds &= !ends;
            thirds &= !ends;
        }
        let (packed, first) = packer.pack(heads.interleave_low(tails), &ONE_TO_THREE, seconds & 0xf | thirds << 4);
        target[..16].copy_from_slice(packed.as_array());
        let (packed, second) = packer.pack(heads.interleave_high(tails), &ONE_TO_THREE, seconds >> 4 | thirds & 0xf0);
        target[first..][..16].copy_from_slice(packed.as_array());
        first + second
    }
}

/// How many bytes [`encode`] makes.
pub fn encoded_length<U: Unit>(units: &[U]) -> usize {
    /// Narrow sums make wide vectors.
    const CHUNK: usize = 1 << 13;
    vectorized(
        #[inline(always)]
        |_| {
            let mut length = units.len();
            let mut surrogates = 0;
            for chunk in units.chunks(CHUNK) {
                let mut extra = 0u16;
                for &unit in chunk {
                    let unit: u16 = unit.into();
                    extra += u16::from(unit >= 0x80) + u16::from(unit >= 0x800);
                    surrogates |= u16::from(unit & 0xf800 == 0xd800);
                }
                length += usize::from(extra);
            }
            if surrogates != 0 {
                let is_pair =
                    |(&high, &low): (&U, &U)| (high.into() & 0xfc00 == 0xd800) & (low.into() & 0xfc00 == 0xdc00);
                length -= 2 * units.iter().zip(&units[1..]).map(is_pair).map(u32::from).sum::<u32>() as usize;
            }
            length
        },
    )
}

/// `target` has the [`encoded_length`]. A lone surrogate becomes U+FFFD.
pub fn encode<U: Unit>(units: &[U], target: &mut [u8]) {
    vectorized(
        #[inline(always)]
        |packer| Encoder::default().run(packer, units, target),
    );
}

/// How many units [`decode`] makes of valid bytes, and whether they are all Latin-1.
pub fn decoded_length(bytes: &[u8]) -> (usize, bool) {
    const CHUNK: usize = 1 << 13;
    vectorized(
        #[inline(always)]
        |_| {
            let mut length = 0;
            let mut greatest = 0;
            for chunk in bytes.chunks(CHUNK) {
                let mut units = 0u16;
                for &byte in chunk {
                    units += u16::from(u8::from(byte & 0xc0 != 0x80) + u8::from(byte >= 0xf0));
                    greatest = greatest.max(byte);
                }
                length += usize::from(units);
            }
            (length, greatest < 0xc4)
        },
    )
}

/// `bytes` are valid, and `target` has their [`decoded_length`].
pub fn decode<U: Unit>(bytes: &[u8], target: &mut [U]) {
    vectorized(
        #[inline(always)]
        |packer| Decoder::default().run(packer, bytes, target),
    );
}
