//! Signing and verifying, with any kind of key.

use ed25519_dalek::Signer;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED, ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, UnparsedPublicKey};

use crate::curve::Curve;
use crate::hash::Hash;
use crate::key::{Key, Kind, Prepared, sized};
use crate::rsa::SignaturePadding;
use crate::{Error, Result};

/// Ring takes only a whole message. One that was too long to keep is known by its digest.
pub enum Message {
    Whole(Vec<u8>),
    Digest(Vec<u8>),
}

impl Message {
    pub(crate) fn whole(&self) -> Option<&[u8]> {
        if let Message::Whole(bytes) = self { Some(bytes) } else { None }
    }

    pub(crate) fn digest(&self, hash: &Hash) -> Vec<u8> {
        match self {
            Message::Whole(bytes) => hash.of(bytes),
            Message::Digest(digest) => digest.clone(),
        }
    }

    /// The whole of it, if ring is the faster for that curve and hash.
    fn for_ring(&self, curve: &Curve, hash: &Hash) -> Option<&[u8]> {
        self.whole().filter(|_| curve.name == "prime256v1" && hash.name == "sha256")
    }
}

#[derive(Clone, Copy)]
pub enum Salt {
    /// The key's own; or else the longest to sign with, and any to verify.
    Usual,
    AsDigest,
    Bytes(usize),
}

pub struct Scheme {
    /// Without one, the key chooses.
    pub hash: Option<&'static Hash>,
    /// For RSA: PSS in place of PKCS #1 v1.5.
    pub is_pss: bool,
    pub salt: Salt,
    /// For ECDSA: DER in place of the two numbers side by side.
    pub is_der: bool,
}

impl Scheme {
    fn hash(&self, kind: Kind) -> Result<&'static Hash> {
        if self.hash.is_some_and(Hash::is_extendable) {
            return Err(Error::INVALID_DIGEST);
        }
        let Kind::RsaPss(Some(restrictions)) = kind else { return self.hash.map_or(Hash::named("sha256"), Ok) };
        if self.hash.is_some_and(|hash| hash.name != restrictions.hash.name) {
            return Err(Error::new("ERR_OSSL_DIGEST_NOT_ALLOWED", "digest not allowed"));
        }
        if restrictions.mask_hash.name != restrictions.hash.name {
            return Err(Error::not_implemented("RSA-PSS with another digest for its mask"));
        }
        Ok(restrictions.hash)
    }

    fn padding(&self, kind: Kind) -> Result<SignaturePadding> {
        let least = match kind {
            Kind::RsaPss(restrictions) => restrictions.map(|each| usize::from(each.least_salt)),
            _ if self.is_pss => None,
            _ => return Ok(SignaturePadding::Pkcs1),
        };
        let salt = match self.salt {
            Salt::Usual => least,
            Salt::AsDigest => Some(self.hash(kind)?.size),
            Salt::Bytes(length) => Some(length),
        };
        if salt < least {
            return Err(Error::new("ERR_OSSL_PSS_SALTLEN_TOO_SMALL", "pss saltlen too small"));
        }
        Ok(SignaturePadding::Pss(salt))
    }

    /// Ed25519 hashes the message by itself.
    fn unhashed<'a>(&self, message: &'a Message) -> Result<&'a [u8]> {
        message.whole().filter(|_| self.hash.is_none()).ok_or(Error::INVALID_DIGEST)
    }
}

impl Key {
    pub fn sign(&self, scheme: &Scheme, message: &Message) -> Result<Vec<u8>> {
        let hash = scheme.hash(self.kind)?;
        let secret = self.secret()?;
        match &self.prepared {
            Prepared::Rsa(rsa) => rsa.sign(self, hash, scheme.padding(self.kind)?, message),
            Prepared::Ec(curve, pair) => {
                let quick = message.for_ring(curve, hash).and_then(|whole| {
                    let random = SystemRandom::new();
                    let algorithm = &ECDSA_P256_SHA256_FIXED_SIGNING;
                    let make = || {
                        EcdsaKeyPair::from_private_key_and_public_key(algorithm, secret, &self.parts[0], &random).ok()
                    };
                    Some(pair.get_or_init(make).as_ref()?.sign(&random, whole).ok()?.as_ref().to_vec())
                });
                let signature = quick.or_else(|| (curve.sign)(secret, &message.digest(hash)));
                let encoded =
                    if scheme.is_der { signature.as_deref().and_then(curve.signature_to_der) } else { signature };
                encoded.ok_or(Error::INVALID_DIGEST)
            }
            Prepared::Ed25519(Some(signer)) => Ok(signer.sign(scheme.unhashed(message)?).to_bytes().to_vec()),
            _ => Err(Error::UNSUITABLE_KEY),
        }
    }

    pub fn verify(&self, scheme: &Scheme, message: &Message, signature: &[u8]) -> Result<bool> {
        let hash = scheme.hash(self.kind)?;
        let point = &self.parts[0];
        match &self.prepared {
            Prepared::Rsa(rsa) => rsa.verify(self, hash, scheme.padding(self.kind)?, message, signature),
            Prepared::Ec(curve, _) => {
                let plain =
                    if scheme.is_der { (curve.signature_from_der)(signature) } else { Some(signature.to_vec()) };
                Ok(plain.is_some_and(|plain| match message.for_ring(curve, hash) {
                    Some(whole) => {
                        UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, point).verify(whole, &plain).is_ok()
                    }
                    None => (curve.verify)(point, &message.digest(hash), &plain),
                }))
            }
            Prepared::Ed25519(_) => {
                let whole = scheme.unhashed(message)?;
                let verifier = ed25519_dalek::VerifyingKey::from_bytes(&sized(point)?).ok();
                let both = verifier.zip(ed25519_dalek::Signature::from_slice(signature).ok());
                Ok(both.is_some_and(|(verifier, signature)| verifier.verify_strict(whole, &signature).is_ok()))
            }
            Prepared::X25519 => Err(Error::UNSUITABLE_KEY),
        }
    }
}
