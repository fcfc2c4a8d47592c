//! Between UTF-8 and the units of a string, a [vector](super::vector) at a time and with no branch on a single character.
//!
//! Both directions first count the result, so that it can be written in its final place. Then each step computes in every
//! lane what that position would give, and keeps what counts:
//!
//! ```text
//! bytes   61    c3    b1    f0    9f    98    80    62
//! lanes   0061  00f1  ....  d83d  de00  ....  ....  0062     a first byte gives a unit, and so does the second of four
//! ```
//!
//! A step writes more than it keeps, which the next one covers. No slice is written past its end, even if another thread has
//! changed shared bytes since they were counted.

use super::vector::{self, Bits, Kernel, Unit, Vector, after, after_mut};

/// The sums of so many units fit in a lane.
const CHUNK: usize = 1 << 13;

struct Decode<'a, U> {
    bytes: &'a [u8],
    target: &'a mut [U],
}

impl<U: Unit> Kernel for Decode<'_, U> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Decode { mut bytes, mut target } = self;
        let mut carry = 0;
        // The same step twice: the first knows that its slices are long enough.
        while bytes.len() >= V::LANES + 2 && target.len() >= V::LANES {
            let count = decode_step::<V, U>(&bytes[..V::LANES + 2], &mut target[..V::LANES], &mut carry);
            bytes = &bytes[V::LANES..];
            target = &mut target[count..];
        }
        while !bytes.is_empty() {
            let count = decode_step::<V, U>(bytes, target, &mut carry);
            bytes = after(bytes, V::LANES);
            target = after_mut(target, count);
        }
    }
}

/// Returns the number of units. `carry` is one if the byte before began a sequence of four.
#[inline(always)]
fn decode_step<V: Vector, U: Unit>(bytes: &[u8], target: &mut [U], carry: &mut Bits) -> usize {
    let first = V::load_bytes(bytes);
    let continues = (first & V::all(0xc0)).equals(0x80);
    let of_two = (first & V::all(0x1f)).left(6) | V::load_bytes(after(bytes, 1)) & V::all(0x3f);
    let mut units = first.replaced(first.at_least(0x80), of_two);
    let mut kept = !V::bits(continues);
    if size_of::<U>() > 1 && V::bits(first.at_least(0xe0)) | *carry != 0 {
        let third = V::load_bytes(after(bytes, 2)) & V::all(0x3f);
        let of_three = of_two.left(6) | third;
        let high = ((of_two & V::all(0x1ff)).left(2) | third.right(4)) + V::all(0xd7c0);
        let low = of_three & V::all(0x3ff) | V::all(0xdc00);
        let begins_four = first.at_least(0xf0);
        units = units.replaced(first.at_least(0xe0), of_three).replaced(begins_four, high).replaced(continues, low);
        kept |= V::bits(begins_four) << 1 | *carry;
        *carry = V::bits(begins_four) >> (V::LANES - 1);
    }
    let (units, count) = units.keep(kept);
    U::store(units, target);
    count
}

struct Encode<'a, U> {
    units: &'a [U],
    target: &'a mut [u8],
}

impl<U: Unit> Kernel for Encode<'_, U> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Encode { mut units, mut target } = self;
        let mut carry = 0;
        while units.len() > V::LANES && target.len() >= 4 * V::LANES {
            let count = encode_step::<V, U>(&units[..=V::LANES], &mut target[..4 * V::LANES], &mut carry);
            units = &units[V::LANES..];
            target = &mut target[count..];
        }
        while !units.is_empty() {
            let count = encode_step::<V, U>(units, target, &mut carry);
            units = after(units, V::LANES);
            target = after_mut(target, count);
        }
    }
}

/// A byte that continues a sequence, with the low six bits.
#[inline(always)]
fn trailing<V: Vector>(bits: V) -> V {
    bits & V::all(0x3f) | V::all(0x80)
}

/// Returns the number of bytes. `carry` is one if the unit before began a pair.
#[inline(always)]
fn encode_step<V: Vector, U: Unit>(source: &[U], target: &mut [u8], carry: &mut Bits) -> usize {
    let units: V = U::load(source);
    let mut tails = trailing(units);
    // The first two bytes of each.
    let mut heads = units.replaced(units.at_least(0x80), units.right(6) | V::all(0xc0) | tails.left(8));
    let mut seconds = V::bits(units.at_least(0x80));
    let mut thirds = if size_of::<U>() == 1 { 0 } else { V::bits(units.at_least(0x800)) };
    if thirds == 0 {
        return heads.write_one_or_two(seconds, target);
    }
    heads = heads.replaced(units.at_least(0x800), units.right(12) | V::all(0xe0) | trailing(units.right(6)).left(8));
    let is_surrogate = (units & V::all(0xf800)).equals(0xd800);
    if V::bits(is_surrogate) != 0 {
        let next: V = U::load(after(source, 1));
        let begins = (units & V::all(0xfc00)).equals(0xd800) & (next & V::all(0xfc00)).equals(0xdc00);
        let ends = V::bits(begins) << 1 | *carry;
        *carry = V::bits(begins) >> (V::LANES - 1);
        // A lone one gives EF BF BD. The first of a pair gives three bytes, and the second the last.
        let plane = units - V::all(0xd7c0);
        heads = heads.replaced(is_surrogate, V::all(0xbfef)).replaced(V::mask(ends), tails);
        heads = heads.replaced(begins, plane.right(8) | V::all(0xf0) | trailing(plane.right(2)).left(8));
        tails = tails.replaced(is_surrogate, V::all(0xbd));
        tails = tails.replaced(begins, trailing(units.left(4) | next.right(6) & V::all(0xf)));
        seconds &= !ends;
        thirds &= !ends;
    }
    heads.write_one_to_three(tails, seconds, thirds, target)
}

/// The two counts are plain loops, which the compiler makes as wide as it may.
struct CountBytes<'a, U>(&'a [U]);

impl<U: Unit> Kernel for CountBytes<'_, U> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector>(self) -> usize {
        let units = self.0;
        let mut length = units.len();
        let mut greatest = 0;
        for chunk in units.chunks(CHUNK) {
            let mut extra = 0u16;
            for &unit in chunk {
                let unit: u16 = unit.into();
                extra += u16::from(unit >= 0x80) + u16::from(unit >= 0x800);
                greatest = greatest.max(unit);
            }
            length += usize::from(extra);
        }
        if greatest >= 0xd800 {
            let mut rest = units;
            while !rest.is_empty() {
                let is_high = (U::load::<V>(rest) & V::all(0xfc00)).equals(0xd800);
                let is_low = (U::load::<V>(after(rest, 1)) & V::all(0xfc00)).equals(0xdc00);
                length -= 2 * V::bits(is_high & is_low).count_ones() as usize;
                rest = after(rest, V::LANES);
            }
        }
        length
    }
}

struct CountUnits<'a>(&'a [u8]);

impl Kernel for CountUnits<'_> {
    type Output = (usize, bool);

    #[inline(always)]
    fn run<V: Vector>(self) -> (usize, bool) {
        let mut length = 0;
        let mut greatest = 0;
        for chunk in self.0.chunks(CHUNK) {
            let mut units = 0u16;
            for &byte in chunk {
                units += u16::from(u8::from(byte & 0xc0 != 0x80) + u8::from(byte >= 0xf0));
                greatest = greatest.max(byte);
            }
            length += usize::from(units);
        }
        (length, greatest < 0xc4)
    }
}

struct IsAscii<'a>(&'a [u8]);

impl Kernel for IsAscii<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let (blocks, rest) = self.0.as_chunks::<256>();
        for block in blocks {
            let mut bits = 0;
            for byte in block {
                bits |= byte;
            }
            if bits >= 0x80 {
                return false;
            }
        }
        rest.is_ascii()
    }
}

#[inline]
pub fn is_ascii(bytes: &[u8]) -> bool {
    if bytes.len() < 512 { bytes.is_ascii() } else { vector::run(IsAscii(bytes)) }
}

/// How many bytes [`encode`] makes.
pub fn encoded_length<U: Unit>(units: &[U]) -> usize {
    vector::run(CountBytes(units))
}

/// `target` has the [`encoded_length`]. A lone surrogate becomes U+FFFD.
pub fn encode<U: Unit>(units: &[U], target: &mut [u8]) {
    vector::run(Encode { units, target });
}

/// How many units [`decode`] makes of valid bytes, and whether they are all Latin-1.
pub fn decoded_length(bytes: &[u8]) -> (usize, bool) {
    vector::run(CountUnits(bytes))
}

/// `bytes` are valid, and `target` has their [`decoded_length`].
pub fn decode<U: Unit>(bytes: &[u8], target: &mut [U]) {
    vector::run(Decode { bytes, target });
}

/// The scripts try only the widest vectors that the machine has.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::vector::run_portably;

    #[test]
    fn the_portable_vectors_agree_with_the_standard_library() {
        const UNITS: [u16; 12] = [0, 0x61, 0x7f, 0x80, 0xff, 0x7ff, 0x800, 0xd800, 0xdbff, 0xdc00, 0xdfff, 0xffff];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let choices = &UNITS[..random.usize(1..=UNITS.len())];
            let units: Vec<_> = (0..random.usize(..80)).map(|_| choices[random.usize(..choices.len())]).collect();
            let text = String::from_utf16_lossy(&units);
            let mut bytes = vec![0; run_portably(CountBytes(&units))];
            run_portably(Encode { units: &units, target: &mut bytes });
            assert_eq!(bytes, text.as_bytes());

            let (length, is_latin1) = run_portably(CountUnits(&bytes));
            let mut wide = vec![0u16; length];
            run_portably(Decode { bytes: &bytes, target: &mut wide });
            assert!(text.encode_utf16().eq(wide));
            assert_eq!(is_latin1, units.iter().all(|&unit| unit <= 0xff));
            if is_latin1 {
                let mut narrow = vec![0u8; length];
                run_portably(Decode { bytes: &bytes, target: &mut narrow });
                assert!(narrow.iter().map(|&byte| u16::from(byte)).eq(units));
                run_portably(Encode { units: &narrow, target: &mut bytes });
                assert_eq!(bytes, text.as_bytes());
            }
        }
    }
}
