//! The algorithms of `node:crypto`, from bytes to bytes. The primitives are RustCrypto's, and ring's where it has the
//! operation and is faster. This crate knows nothing of the engine, so that the libraries' generic code is compiled here,
//! once.

mod aead;
pub mod cipher;
pub mod curve;
pub mod der;
pub mod hash;
pub mod kdf;
pub mod key;
pub mod numbers;
pub mod rsa;
pub mod signature;

use getrandom::SysRng;
use getrandom::rand_core::{Rng, UnwrapErr};

/// With the code that Node gives it, which is often OpenSSL's, or none.
#[derive(Clone, Copy, Debug)]
pub struct Error {
    pub code: &'static str,
    pub reason: &'static str,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    const INVALID_DIGEST: Error = Error::new("ERR_OSSL_INVALID_DIGEST", "invalid digest");
    const INVALID_KEY: Error = Error::new("ERR_OSSL_EVP_INVALID_KEY", "invalid key");
    const UNSUITABLE_KEY: Error =
        Error::new("ERR_OSSL_EVP_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE", "operation not supported for this keytype");
    const BAD_DECRYPT: Error = Error::new("ERR_OSSL_BAD_DECRYPT", "bad decrypt");

    const fn new(code: &'static str, reason: &'static str) -> Error {
        Error { code, reason }
    }

    const fn not_implemented(what: &'static str) -> Error {
        Error::new("ERR_NOT_IMPLEMENTED", what)
    }
}

fn rng() -> UnwrapErr<SysRng> {
    UnwrapErr(SysRng)
}

fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    rng().fill_bytes(&mut bytes);
    bytes
}
