//! Big numbers, as big-endian bytes: primes, and the powers of Diffie-Hellman.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, Odd, Resize};
use crypto_primes::Flavor;

use crate::{Error, Result, rng};

/// Larger primes take hours to find.
const MOST_BITS: usize = 16384;
const TOO_LONG: Error = Error::new("ERR_OSSL_BN_BIGNUM_TOO_LONG", "bignum too long");

fn trimmed(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..]
}

/// With zeros before it, up to `length`.
pub(crate) fn widened(bytes: &[u8], length: usize) -> Vec<u8> {
    let digits = trimmed(bytes);
    [&vec![0; length.saturating_sub(digits.len())], digits].concat()
}

pub(crate) fn number(bytes: &[u8]) -> Result<BoxedUint> {
    let digits = widened(bytes, 1);
    if digits.len() > MOST_BITS / 8 {
        return Err(TOO_LONG);
    }
    Ok(BoxedUint::from_be_slice_vartime(&digits))
}

pub(crate) fn bytes_of(number: &BoxedUint) -> Vec<u8> {
    trimmed(&number.to_be_bytes()).to_vec()
}

fn flavor(is_safe: bool) -> Flavor {
    if is_safe { Flavor::Safe } else { Flavor::Any }
}

pub fn is_prime(candidate: &[u8], is_safe: bool) -> Result<bool> {
    Ok(crypto_primes::is_prime(flavor(is_safe), &number(candidate)?))
}

pub fn random_prime(bits: u32, is_safe: bool) -> Result<Vec<u8>> {
    if bits < 2 + u32::from(is_safe) {
        return Err(Error::new("ERR_OSSL_BN_BITS_TOO_SMALL", "bits too small"));
    }
    if bits as usize > MOST_BITS {
        return Err(TOO_LONG);
    }
    Ok(bytes_of(&crypto_primes::random_prime::<BoxedUint, _>(&mut rng(), flavor(is_safe), bits)))
}

/// The result is as long as the modulus. The time depends only on the modulus and the lengths.
pub fn power(base: &[u8], exponent: &[u8], modulus: &[u8]) -> Result<Vec<u8>> {
    let odd = Odd::new(number(modulus)?).into_option();
    let odd = odd.ok_or(Error::new("ERR_OSSL_BN_CALLED_WITH_EVEN_MODULUS", "called with even modulus"))?;
    let base = number(base)?.rem(odd.as_nz_ref()).resize(odd.bits_precision());
    // The modulus is no secret.
    let base = BoxedMontyForm::new(base, &BoxedMontyParams::new_vartime(odd));
    let result = base.pow_bounded_exp(&number(exponent)?, 8 * trimmed(exponent).len() as u32).retrieve();
    Ok(widened(&result.to_be_bytes(), trimmed(modulus).len()))
}
