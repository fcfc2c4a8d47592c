//! Rounding a double at a decimal place, exactly and with integers alone, for the sizes that programs mostly print.

use upshift_vm::number;

#[inline]
pub(super) fn power_of_ten(exponent: usize) -> Option<u64> {
    static POWERS: [u64; 20] = {
        let mut powers = [1; 20];
        let mut exponent = 1;
        while exponent < powers.len() {
            powers[exponent] = 10 * powers[exponent - 1];
            exponent += 1;
        }
        powers
    };
    POWERS.get(exponent).copied()
}

/// The integer nearest to |`number`| × 10^`decimals`, of two the larger. `None` if 128 bits are too few to find it.
#[inline]
pub(super) fn scaled(number: f64, decimals: i32) -> Option<u64> {
    let bits = number.abs().to_bits();
    let power = power_of_ten(decimals.unsigned_abs() as usize)?;
    if decimals < 0 {
        // The fraction cannot matter, since the tie is at a whole number.
        return (number.abs() < i64::MAX as f64).then(|| (number.abs() as u64 + power / 2) / power);
    }
    let significand = bits & ((1 << 52) - 1) | 1 << 52;
    let fraction_bits = 1075u32.checked_sub((bits >> 52) as u32).filter(|&count| count > 0)?;
    let halves = (u128::from(significand) * u128::from(power)).checked_shr(fraction_bits - 1).unwrap_or(0);
    u64::try_from(halves.div_ceil(2)).ok()
}

/// The text of `toFixed`, at the end of `room`.
#[inline]
pub(super) fn write(room: &mut [u8; 24], number: f64, decimals: u8) -> Option<&[u8]> {
    let value = scaled(number, decimals.into())?;
    let mut end = room.len();
    let mut whole = value;
    if decimals > 0 {
        let power = power_of_ten(decimals.into())?;
        whole = value / power;
        room.fill(b'0');
        number::write_digits(room, value % power, 10);
        end -= usize::from(decimals) + 1;
        room[end] = b'.';
    }
    let mut start = number::write_digits(&mut room[..end], whole, 10);
    if number < 0.0 {
        start -= 1;
        room[start] = b'-';
    }
    Some(&room[start..])
}
