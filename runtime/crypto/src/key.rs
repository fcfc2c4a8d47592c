//! Asymmetric keys.
//!
//! A key is its parts, which are byte strings, and what the libraries have made of them. Every key from outside goes
//! through [`Key::new`], which checks that the parts belong together.
//!
//! | kind | public parts | private parts |
//! | --- | --- | --- |
//! | RSA | `n`, `e` | `d`, `p`, `q`, `dp`, `dq`, `qi` |
//! | a curve of ECDSA | the uncompressed point | the scalar |
//! | Ed25519, X25519 | the point | the seed |

use std::sync::OnceLock;

use pkcs8::PrivateKeyInfoRef;
use pkcs8::der::Decode;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use sec1::EcPrivateKey;

use crate::curve::Curve;
use crate::hash::Hash;
use crate::numbers::widened;
use crate::rsa::Rsa;
use crate::{Error, Result, random_bytes};

/// What a key of RSA-PSS may be used with.
#[derive(Clone, Copy)]
pub struct Restrictions {
    pub hash: &'static Hash,
    pub mask_hash: &'static Hash,
    pub least_salt: u8,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Rsa,
    RsaPss(Option<Restrictions>),
    Ec(&'static Curve),
    Ed25519,
    X25519,
}

impl Kind {
    /// A curve's name stands for its kind.
    pub fn named(name: &str, restrictions: Option<Restrictions>) -> Result<Kind> {
        Ok(match name {
            "rsa" => Kind::Rsa,
            "rsa-pss" => Kind::RsaPss(restrictions),
            "ed25519" => Kind::Ed25519,
            "x25519" => Kind::X25519,
            _ => Kind::Ec(Curve::find(|curve| curve.name == name)?),
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Kind::Rsa => "rsa",
            Kind::RsaPss(_) => "rsa-pss",
            Kind::Ec(curve) => curve.name,
            Kind::Ed25519 => "ed25519",
            Kind::X25519 => "x25519",
        }
    }
}

pub(crate) enum Prepared {
    Rsa(Box<Rsa>),
    /// With ring's form of the key, once it has signed.
    Ec(&'static Curve, Box<OnceLock<Option<EcdsaKeyPair>>>),
    Ed25519(Option<Box<ed25519_dalek::SigningKey>>),
    X25519,
}

pub struct Key {
    pub kind: Kind,
    pub parts: Vec<Vec<u8>>,
    pub(crate) prepared: Prepared,
}

pub(crate) fn sized(bytes: &[u8]) -> Result<[u8; 32]> {
    bytes.try_into().map_err(|_| Error::INVALID_KEY)
}

impl Key {
    /// The point of a private key may be empty.
    pub fn new(kind: Kind, parts: &[&[u8]]) -> Result<Key> {
        if let Kind::Rsa | Kind::RsaPss(_) = kind {
            return Rsa::new(parts)?.into_key(kind);
        }
        let mut stated = parts.first().filter(|point| !point.is_empty()).map(|point| point.to_vec());
        let mut secret = parts.get(1).map(|secret| secret.to_vec());
        let (prepared, derived) = match kind {
            Kind::Ec(curve) => {
                stated = stated.map(|point| (curve.uncompress)(&point).ok_or(Error::INVALID_KEY)).transpose()?;
                secret = secret.map(|scalar| widened(&scalar, curve.size));
                let derived = secret.as_ref().map(|scalar| (curve.point_of)(scalar).ok_or(Error::INVALID_KEY));
                (Prepared::Ec(curve, Box::default()), derived.transpose()?)
            }
            Kind::Ed25519 => {
                let signer = secret.as_deref().map(sized).transpose()?.map(ed25519_dalek::SigningKey::from);
                let derived = signer.as_ref().map(|signer| signer.verifying_key().as_bytes().to_vec());
                (Prepared::Ed25519(signer.map(Box::new)), derived)
            }
            _ => {
                let seed = secret.as_deref().map(sized).transpose()?.map(x25519_dalek::StaticSecret::from);
                (Prepared::X25519, seed.map(|seed| x25519_dalek::PublicKey::from(&seed).as_bytes().to_vec()))
            }
        };
        if stated.is_some() && derived.is_some() && stated != derived {
            return Err(Error::INVALID_KEY);
        }
        let point = derived.or(stated).ok_or(Error::INVALID_KEY)?;
        if !matches!(kind, Kind::Ec(_)) {
            sized(&point)?;
        }
        Ok(Key { kind, parts: [point].into_iter().chain(secret).collect(), prepared })
    }

    /// Only RSA heeds `bits` and `exponent`.
    pub fn generate(kind: Kind, bits: u32, exponent: u32) -> Result<Key> {
        match kind {
            Kind::Rsa | Kind::RsaPss(_) => Rsa::generate(bits, exponent)?.into_key(kind),
            Kind::Ec(curve) if curve.name == "prime256v1" => Key::generate_p256(curve),
            Kind::Ec(curve) => Key::new(kind, &[&[], &(curve.random_scalar)()]),
            Kind::Ed25519 | Kind::X25519 => Key::new(kind, &[&[], &random_bytes::<32>()]),
        }
    }

    /// Ring finds the point in a third of the time, and what it has made needs no check.
    fn generate_p256(curve: &'static Curve) -> Result<Key> {
        let document = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new());
        let document = document.map_err(|_| Error::INVALID_KEY)?;
        let key = EcPrivateKey::from_der(PrivateKeyInfoRef::from_der(document.as_ref())?.private_key.as_bytes())?;
        let parts = vec![key.public_key.ok_or(Error::INVALID_KEY)?.to_vec(), key.private_key.to_vec()];
        Ok(Key { kind: Kind::Ec(curve), parts, prepared: Prepared::Ec(curve, Box::default()) })
    }

    /// The first of the private parts.
    pub(crate) fn secret(&self) -> Result<&[u8]> {
        let index = if let Prepared::Rsa(_) = self.prepared { 2 } else { 1 };
        self.parts.get(index).map(Vec::as_slice).ok_or(Error::new("ERR_OSSL_NOT_A_PRIVATE_KEY", "not a private key"))
    }

    /// Diffie-Hellman.
    pub fn agree(&self, other: &Key) -> Result<Vec<u8>> {
        let point = &other.parts[0];
        let shared = match (self.kind, other.kind) {
            (Kind::Ec(own), Kind::Ec(theirs)) if own.name == theirs.name => (own.agree)(self.secret()?, point),
            (Kind::Ec(_), Kind::Ec(_)) => {
                return Err(Error::new("ERR_OSSL_MISMATCHING_DOMAIN_PARAMETERS", "mismatching domain parameters"));
            }
            (Kind::X25519, Kind::X25519) => {
                let shared =
                    x25519_dalek::StaticSecret::from(sized(self.secret()?)?).diffie_hellman(&sized(point)?.into());
                shared.was_contributory().then(|| shared.as_bytes().to_vec())
            }
            _ => return Err(Error::UNSUITABLE_KEY),
        };
        shared.ok_or(Error::new("ERR_OSSL_FAILED_DURING_DERIVATION", "failed during derivation"))
    }
}
