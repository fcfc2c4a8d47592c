//! Math.sumPrecise ( items )

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use upshift_vm::{Args, JsResult, Vm};

/// Every finite double is a whole multiple of 2 to this power.
const LEAST_EXPONENT: i32 = -1074;
/// A mantissa shifted by less than this can be added 2⁵³ times before an `i128` overflows.
const BUCKET_BITS: usize = 16;

/// An exact sum of finite doubles: bucket `n` counts in units of 2^(`n` × `BUCKET_BITS` + `LEAST_EXPONENT`).
struct ExactSum([i128; 2048 / BUCKET_BITS]);

impl ExactSum {
    fn add(&mut self, number: f64) {
        let biased = (number.to_bits() >> 52 & 0x7ff) as usize;
        let fraction = number.to_bits() & ((1 << 52) - 1);
        let (shift, mantissa) = if biased == 0 { (0, fraction) } else { (biased - 1, fraction | 1 << 52) };
        let term = i128::from(mantissa) << (shift % BUCKET_BITS);
        self.0[shift / BUCKET_BITS] += if number < 0.0 { -term } else { term };
    }

    fn rounded(&self) -> f64 {
        let total = self.0.iter().rfold(BigInt::ZERO, |total, &bucket| (total << BUCKET_BITS) + bucket);
        // The bits below the top 64 matter only in breaking a tie, which the lowest bit can do for them.
        let dropped = total.bits().saturating_sub(64);
        let inexact = total.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = (total.magnitude() >> dropped).to_u64().expect("64 bits are left") | u64::from(inexact);
        let magnitude = libm::ldexp(top as f64, dropped as i32 + LEAST_EXPONENT);
        if total.is_negative() { -magnitude } else { magnitude }
    }
}

pub(super) fn sum_precise(vm: &Vm, args: &Args<'_>) -> JsResult {
    let mut finite = ExactSum([0; _]);
    // The sum of the infinities and NaNs; failing those, −0 for as long as every item is −0.
    let mut special = -0.0f64;
    vm.iterate(args.get(0), |item| {
        let number = item.as_number().ok_or_else(|| vm.type_error(format_args!("{item:?} is not a number")))?;
        if number.is_finite() && number != 0.0 {
            finite.add(number);
            special += 0.0;
        } else {
            special += number;
        }
        Ok(())
    })?;
    Ok(if special.to_bits() == 0 { finite.rounded() } else { special }.into())
}
