//! The memory-hard derivations of keys.

use argon2::{Argon2, AssociatedData, ParamsBuilder, Version};

use crate::{Error, Result};

pub fn scrypt(password: &[u8], salt: &[u8], [log_cost, block_size, lanes]: [u32; 3], length: usize) -> Result<Vec<u8>> {
    const INVALID: Error = Error::new("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params");
    let parameters = scrypt::Params::new(log_cost.min(63) as u8, block_size, lanes).map_err(|_| INVALID)?;
    let mut key = vec![0; length];
    if length > 0 {
        scrypt::scrypt(password, salt, &parameters, &mut key).map_err(|_| INVALID)?;
    }
    Ok(key)
}

/// `memory` is in kilobytes.
pub fn argon2(
    variant: &str,
    [message, nonce, secret, associated]: [&[u8]; 4],
    [lanes, memory, passes]: [u32; 3],
    length: usize,
) -> Result<Vec<u8>> {
    const FAILED: Error = Error::new("ERR_CRYPTO_OPERATION_FAILED", "Deriving bits failed");
    const TOO_LONG: Error = Error::not_implemented("Argon2 with more than 32 bytes of associated data");
    let mut builder = ParamsBuilder::new();
    builder.p_cost(lanes).m_cost(memory).t_cost(passes).data(AssociatedData::new(associated).map_err(|_| TOO_LONG)?);
    let parameters = builder.build().map_err(|_| FAILED)?;
    let hasher = Argon2::new_with_secret(secret, variant.parse().map_err(|_| FAILED)?, Version::V0x13, parameters);
    let mut key = vec![0; length];
    hasher.and_then(|hasher| hasher.hash_password_into(message, nonce, &mut key)).map_err(|_| FAILED)?;
    Ok(key)
}
