//! RSA: its keys, signatures and encryption.

use std::sync::OnceLock;

use ring::rand::SystemRandom;
use ring::signature::{self as fast, RsaEncoding, RsaKeyPair, RsaParameters, RsaPublicKeyComponents};
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use rsa::{BoxedUint, Oaep, Pkcs1v15Encrypt, Pkcs1v15Sign, PrivateKey, Pss, PublicKey, hazmat};

use crate::der::Format;
use crate::hash::Hash;
use crate::key::{Key, Kind, Prepared};
use crate::numbers::{bytes_of, number, widened};
use crate::signature::Message;
use crate::{Error, Result, rng};

const BITS: std::ops::RangeInclusive<usize> = 512..=16384;
const TOO_LARGE: Error = Error::new("ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_KEY_SIZE", "data too large for key size");
const ILLEGAL_PADDING: Error =
    Error::new("ERR_OSSL_ILLEGAL_OR_UNSUPPORTED_PADDING_MODE", "illegal or unsupported padding mode");

/// Evaluates `$body` with `$Hash` as the type of a hash.
macro_rules! with_hash {
    (@ $hash:expr, $Hash:ident, $body:expr $(, $name:literal $type:ty)*) => {
        match $hash.name {
            $($name => {
                type $Hash = $type;
                $body
            })*
            _ => return Err(Error::not_implemented("This padding of RSA, with this digest,")),
        }
    };
    ($hash:expr, $Hash:ident => $body:expr $(, $name:literal $more:ty)*) => {
        with_hash!(@ $hash, $Hash, $body, "sha1" sha1::Sha1, "sha224" sha2::Sha224, "sha256" sha2::Sha256,
            "sha384" sha2::Sha384, "sha512" sha2::Sha512, "sha3-256" sha3::Sha3_256, "sha3-384" sha3::Sha3_384,
            "sha3-512" sha3::Sha3_512 $(, $name $more)*)
    };
}

pub(crate) struct Rsa {
    public: PublicKey,
    private: Option<PrivateKey>,
    /// Ring's form of the key, once it has signed. It takes keys of 2048 to 4096 bits.
    fast: OnceLock<Option<RsaKeyPair>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SignaturePadding {
    Pkcs1,
    /// With the length of the salt. Without one, it is the longest to sign with, and any to verify.
    Pss(Option<usize>),
}

pub enum Padding {
    None,
    Pkcs1,
    Oaep { hash: &'static Hash, label: Vec<u8> },
}

fn pkcs1(hash: &Hash) -> Result<Pkcs1v15Sign> {
    Ok(with_hash!(hash, H => Pkcs1v15Sign::new::<H>(), "md5" md5::Md5, "ripemd160" ripemd::Ripemd160,
        "sha512-224" sha2::Sha512_224, "sha512-256" sha2::Sha512_256, "sha3-224" sha3::Sha3_224))
}

/// Ring's algorithms to sign and to verify with, whose salt is as long as the digest.
fn fast_scheme(hash: &Hash, is_pss: bool) -> Option<(&'static dyn RsaEncoding, &'static RsaParameters)> {
    Some(match (hash.name, is_pss) {
        ("sha256", false) => (&fast::RSA_PKCS1_SHA256, &fast::RSA_PKCS1_2048_8192_SHA256),
        ("sha384", false) => (&fast::RSA_PKCS1_SHA384, &fast::RSA_PKCS1_2048_8192_SHA384),
        ("sha512", false) => (&fast::RSA_PKCS1_SHA512, &fast::RSA_PKCS1_2048_8192_SHA512),
        ("sha256", true) => (&fast::RSA_PSS_SHA256, &fast::RSA_PSS_2048_8192_SHA256),
        ("sha384", true) => (&fast::RSA_PSS_SHA384, &fast::RSA_PSS_2048_8192_SHA384),
        ("sha512", true) => (&fast::RSA_PSS_SHA512, &fast::RSA_PSS_2048_8192_SHA512),
        _ => return None,
    })
}

impl Rsa {
    fn of(private: PrivateKey) -> Rsa {
        Rsa { public: private.to_public_key(), private: Some(private), fast: OnceLock::new() }
    }

    pub fn new(parts: &[&[u8]]) -> Result<Rsa> {
        let numbers = parts.iter().take(5).map(|part| number(part)).collect::<Result<Vec<_>>>()?;
        let [n, e, secrets @ ..] = &numbers[..] else { return Err(Error::INVALID_KEY) };
        let public = PublicKey::new_with_size_limits(n.clone(), e.clone(), BITS).map_err(|_| Error::INVALID_KEY)?;
        let [d, primes @ ..] = secrets else { return Ok(Rsa { public, private: None, fast: OnceLock::new() }) };
        let private = PrivateKey::from_components_with_large_exponent(n.clone(), e.clone(), d.clone(), primes.to_vec());
        Ok(Rsa::of(private.map_err(|_| Error::INVALID_KEY)?))
    }

    pub fn generate(bits: u32, exponent: u32) -> Result<Rsa> {
        if !BITS.contains(&(bits as usize)) {
            return Err(Error::new("ERR_OSSL_KEY_SIZE_TOO_SMALL", "key size too small, or over 16384 bits"));
        }
        if exponent < 3 || exponent.is_multiple_of(2) {
            return Err(Error::new("ERR_OSSL_RSA_PUB_EXPONENT_OUT_OF_RANGE", "invalid modulus or exponent"));
        }
        let private = PrivateKey::new_with_exp_unchecked(&mut rng(), bits as usize, exponent.into());
        Ok(Rsa::of(private.map_err(|_| Error::INVALID_KEY)?))
    }

    pub fn into_key(self, kind: Kind) -> Result<Key> {
        let mut parts = vec![bytes_of(self.public.n()), bytes_of(self.public.e())];
        if let Some(key) = &self.private {
            let coefficient = key.crt_coefficient();
            let primes = key.primes().iter().map(|prime| Some(&**prime));
            for part in [Some(key.d())].into_iter().chain(primes).chain([key.dp(), key.dq(), coefficient.as_ref()]) {
                parts.push(bytes_of(part.ok_or(Error::INVALID_KEY)?));
            }
        }
        Ok(Key { kind, parts, prepared: Prepared::Rsa(Box::new(self)) })
    }

    fn private(&self) -> Result<&PrivateKey> {
        self.private.as_ref().ok_or(Error::INVALID_KEY)
    }

    fn sign_fast(&self, key: &Key, hash: &Hash, padding: SignaturePadding, message: &[u8]) -> Option<Vec<u8>> {
        let is_pss = padding == SignaturePadding::Pss(Some(hash.size));
        let (encoding, _) = fast_scheme(hash, is_pss).filter(|_| is_pss || padding == SignaturePadding::Pkcs1)?;
        let pair = self.fast.get_or_init(|| RsaKeyPair::from_der(&key.encode_bare(Format::RsaPrivate).ok()?).ok());
        let mut signature = vec![0; self.public.size()];
        pair.as_ref()?.sign(encoding, &SystemRandom::new(), message, &mut signature).ok().map(|()| signature)
    }

    pub fn sign(&self, key: &Key, hash: &Hash, padding: SignaturePadding, message: &Message) -> Result<Vec<u8>> {
        const SMALL_KEY: Error = Error::new("ERR_OSSL_RSA_DIGEST_TOO_BIG_FOR_RSA_KEY", "digest too big for rsa key");
        if let Some(signature) = message.whole().and_then(|whole| self.sign_fast(key, hash, padding, whole)) {
            return Ok(signature);
        }
        let digest = message.digest(hash);
        let SignaturePadding::Pss(salt) = padding else {
            return self.private()?.sign_with_rng(&mut rng(), pkcs1(hash)?, &digest).map_err(|_| SMALL_KEY);
        };
        let longest =
            (self.public.n().bit_width() as usize - 1).div_ceil(8).checked_sub(hash.size + 2).ok_or(TOO_LARGE)?;
        let salt = Some(salt.unwrap_or(longest)).filter(|&salt| salt <= longest).ok_or(TOO_LARGE)?;
        with_hash!(hash, H => self.private()?.sign_with_rng(&mut rng(), Pss::<H>::new_with_salt(salt), &digest))
            .map_err(|_| TOO_LARGE)
    }

    pub fn verify(
        &self,
        key: &Key,
        hash: &Hash,
        padding: SignaturePadding,
        message: &Message,
        signature: &[u8],
    ) -> Result<bool> {
        let may_be_fast = !matches!(padding, SignaturePadding::Pss(Some(salt)) if salt != hash.size);
        let scheme = fast_scheme(hash, padding != SignaturePadding::Pkcs1).filter(|_| may_be_fast);
        // Ring refuses some keys and salts that are valid here, so only its yes is final.
        if let Some(((_, algorithm), whole)) = scheme.zip(message.whole())
            && (RsaPublicKeyComponents { n: &key.parts[0], e: &key.parts[1] })
                .verify(algorithm, whole, signature)
                .is_ok()
        {
            return Ok(true);
        }
        if signature.len() != self.public.size() {
            return Ok(false);
        }
        let digest = message.digest(hash);
        let verdict = match padding {
            SignaturePadding::Pkcs1 => self.public.verify(pkcs1(hash)?, &digest, signature),
            SignaturePadding::Pss(Some(salt)) if salt > signature.len() => return Ok(false),
            SignaturePadding::Pss(salt_len) => {
                with_hash!(hash, H => self.public.verify(Pss { salt_len, ..Pss::<H>::new() }, &digest, signature))
            }
        };
        Ok(verdict.is_ok())
    }

    /// The bare power, of a whole block.
    fn raw(&self, block: &[u8], uses_private: bool) -> Result<Vec<u8>> {
        const OVER_MODULUS: Error = Error::new("ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_MODULUS", "data too large for modulus");
        if block.len() < self.public.size() {
            return Err(Error::new("ERR_OSSL_RSA_DATA_TOO_SMALL_FOR_KEY_SIZE", "data too small for key size"));
        }
        if block.len() > self.public.size() {
            return Err(TOO_LARGE);
        }
        let input = BoxedUint::from_be_slice(block, self.public.n_bits_precision()).map_err(|_| TOO_LARGE)?;
        if input >= **self.public.n() {
            return Err(OVER_MODULUS);
        }
        let output = match uses_private {
            true => hazmat::rsa_decrypt_and_check(self.private()?, Some(&mut rng()), &input),
            false => hazmat::rsa_encrypt(&self.public, &input),
        };
        Ok(widened(&output.map_err(|_| OVER_MODULUS)?.to_be_bytes(), self.public.size()))
    }
}

impl Key {
    fn for_encryption(&self) -> Result<&Rsa> {
        match (&self.prepared, self.kind) {
            (Prepared::Rsa(rsa), Kind::Rsa) => Ok(rsa),
            _ => Err(Error::UNSUITABLE_KEY),
        }
    }

    pub fn encrypt(&self, uses_private: bool, padding: Padding, text: &[u8]) -> Result<Vec<u8>> {
        let rsa = self.for_encryption()?;
        let result = match (padding, uses_private) {
            (Padding::None, _) => return rsa.raw(text, uses_private),
            (Padding::Pkcs1, true) => rsa.private()?.sign_with_rng(&mut rng(), Pkcs1v15Sign::new_unprefixed(), text),
            (Padding::Pkcs1, false) => rsa.public.encrypt(&mut rng(), Pkcs1v15Encrypt, text),
            (Padding::Oaep { .. }, true) => return Err(ILLEGAL_PADDING),
            (Padding::Oaep { hash, label }, false) => {
                with_hash!(hash, H => rsa.public.encrypt(&mut rng(), Oaep::<H>::new_with_label(label), text))
            }
        };
        result.map_err(|_| TOO_LARGE)
    }

    pub fn decrypt(&self, uses_private: bool, padding: Padding, text: &[u8]) -> Result<Vec<u8>> {
        let rsa = self.for_encryption()?;
        // It is a number, and some libraries send it without its leading zeros.
        let text = &[&vec![0; rsa.public.size().saturating_sub(text.len())], text].concat();
        match (padding, uses_private) {
            (Padding::None, _) => rsa.raw(text, uses_private),
            // Whether the padding was right tells an attacker the text, and the library does not hide that.
            (Padding::Pkcs1, true) => Err(Error::not_implemented("privateDecrypt with RSA_PKCS1_PADDING")),
            (Padding::Pkcs1, false) => {
                let block = rsa.raw(text, false)?;
                let filled = block[2..].iter().take_while(|&&byte| byte == 0xff).count();
                let rest = block[2 + filled..].strip_prefix(&[0]).filter(|_| block[..2] == [0, 1] && filled >= 8);
                rest.map(<[u8]>::to_vec).ok_or(Error::new("ERR_OSSL_RSA_INVALID_PADDING", "invalid padding"))
            }
            (Padding::Oaep { .. }, false) => Err(ILLEGAL_PADDING),
            (Padding::Oaep { hash, label }, true) => {
                with_hash!(hash, H => rsa.private()?.decrypt_blinded(&mut rng(), Oaep::<H>::new_with_label(label), text))
                    .map_err(|_| Error::new("ERR_OSSL_RSA_OAEP_DECODING_ERROR", "oaep decoding error"))
            }
        }
    }
}
