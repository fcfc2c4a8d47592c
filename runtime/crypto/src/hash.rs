//! Hashes, and what is built on any of them: HMAC, PBKDF2 and HKDF.

use hmac::digest::block_api::BlockSizeUser;
use hmac::digest::{Digest, ExtendableOutput, FixedOutput, KeyInit, Update};
use hmac::{Hmac, SimpleHmac};

use crate::{Error, Result};

/// A hash or an HMAC that is under way.
pub trait Running {
    fn add(&mut self, bytes: &[u8]);
    fn fork(&self) -> Box<dyn Running>;
    /// Only an extendable hash heeds the length.
    fn result(&self, length: usize) -> Vec<u8>;
}

struct Fixed<H>(H);

impl<H: FixedOutput + Clone + 'static> Running for Fixed<H> {
    fn add(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn fork(&self) -> Box<dyn Running> {
        Box::new(Fixed(self.0.clone()))
    }

    fn result(&self, _: usize) -> Vec<u8> {
        self.0.clone().finalize_fixed().to_vec()
    }
}

struct Extendable<H>(H);

impl<H: ExtendableOutput + Clone + 'static> Running for Extendable<H> {
    fn add(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn fork(&self) -> Box<dyn Running> {
        Box::new(Extendable(self.0.clone()))
    }

    fn result(&self, length: usize) -> Vec<u8> {
        let mut output = vec![0; length];
        self.0.clone().finalize_xof_into(&mut output);
        output
    }
}

/// From a secret, a salt and one more input, it fills a key.
type Derive<Input, Outcome> = fn(&[u8], &[u8], &Input, &mut [u8]) -> Outcome;

/// What only a hash of a fixed size can do.
struct Keyed {
    hmac: fn(key: &[u8]) -> Box<dyn Running>,
    pbkdf2: Derive<u32, ()>,
    hkdf: Derive<[u8], bool>,
}

pub struct Hash {
    pub name: &'static str,
    /// In bytes. For an extendable hash, it is the usual one.
    pub size: usize,
    pub start: fn() -> Box<dyn Running>,
    keyed: Option<Keyed>,
}

fn pbkdf2<M: KeyInit + Update + FixedOutput + Clone + Sync>(
    password: &[u8],
    salt: &[u8],
    rounds: &u32,
    key: &mut [u8],
) {
    pbkdf2::pbkdf2::<M>(password, salt, *rounds, key).expect("HMAC takes a key of any length");
}

fn hkdf<D: Digest + BlockSizeUser + Clone>(secret: &[u8], salt: &[u8], info: &[u8], key: &mut [u8]) -> bool {
    hkdf::SimpleHkdf::<D>::new(Some(salt), secret).expand(info, key).is_ok()
}

/// `Hmac` hashes the padded key once for all of PBKDF2's rounds, but not every hash has what it needs.
macro_rules! fixed {
    ($name:literal, $size:literal, $hash:ty, $mac:ident) => {
        Hash {
            name: $name,
            size: $size,
            start: || Box::new(Fixed(<$hash>::default())),
            keyed: Some(Keyed {
                hmac: |key| Box::new(Fixed(SimpleHmac::<$hash>::new_from_slice(key).expect("any length will do"))),
                pbkdf2: pbkdf2::<$mac<$hash>>,
                hkdf: hkdf::<$hash>,
            }),
        }
    };
}

pub static HASHES: &[Hash] = &[
    fixed!("sha256", 32, sha2::Sha256, Hmac),
    fixed!("sha1", 20, sha1::Sha1, Hmac),
    fixed!("md5", 16, md5::Md5, Hmac),
    fixed!("sha224", 28, sha2::Sha224, Hmac),
    fixed!("sha384", 48, sha2::Sha384, Hmac),
    fixed!("sha512", 64, sha2::Sha512, Hmac),
    fixed!("sha512-224", 28, sha2::Sha512_224, Hmac),
    fixed!("sha512-256", 32, sha2::Sha512_256, Hmac),
    fixed!("sha3-224", 28, sha3::Sha3_224, SimpleHmac),
    fixed!("sha3-256", 32, sha3::Sha3_256, SimpleHmac),
    fixed!("sha3-384", 48, sha3::Sha3_384, SimpleHmac),
    fixed!("sha3-512", 64, sha3::Sha3_512, SimpleHmac),
    fixed!("blake2b512", 64, blake2::Blake2b512, SimpleHmac),
    fixed!("blake2s256", 32, blake2::Blake2s256, SimpleHmac),
    fixed!("ripemd160", 20, ripemd::Ripemd160, SimpleHmac),
    Hash { name: "shake128", size: 16, start: || Box::new(Extendable(shake::Shake128::default())), keyed: None },
    Hash { name: "shake256", size: 32, start: || Box::new(Extendable(shake::Shake256::default())), keyed: None },
];

impl Hash {
    pub fn named(name: &str) -> Result<&'static Hash> {
        HASHES.iter().find(|hash| hash.name == name).ok_or(Error::INVALID_DIGEST)
    }

    pub fn is_extendable(&self) -> bool {
        self.keyed.is_none()
    }

    pub fn of(&self, bytes: &[u8]) -> Vec<u8> {
        let mut running = (self.start)();
        running.add(bytes);
        running.result(self.size)
    }

    fn keyed(&self) -> Result<&Keyed> {
        self.keyed.as_ref().ok_or(Error::INVALID_DIGEST)
    }

    pub fn start_hmac(&self, key: &[u8]) -> Result<Box<dyn Running>> {
        Ok((self.keyed()?.hmac)(key))
    }

    pub fn pbkdf2(&self, password: &[u8], salt: &[u8], rounds: u32, length: usize) -> Result<Vec<u8>> {
        let mut key = vec![0; length];
        (self.keyed()?.pbkdf2)(password, salt, &rounds, &mut key);
        Ok(key)
    }

    pub fn hkdf(&self, secret: &[u8], salt: &[u8], info: &[u8], length: usize) -> Result<Vec<u8>> {
        let mut key = vec![0; length];
        let fits = (self.keyed()?.hkdf)(secret, salt, info, &mut key);
        fits.then_some(key).ok_or(Error::new("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"))
    }
}
