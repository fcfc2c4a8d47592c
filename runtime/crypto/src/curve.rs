//! The elliptic curves of ECDSA and ECDH. A point is in the form of SEC 1, and a signature is its two numbers side by side.

use p256::ecdsa::signature::hazmat::{PrehashVerifier, RandomizedPrehashSigner};
use p256::elliptic_curve::Generate;
use p256::elliptic_curve::sec1::ToSec1Point;
use pkcs8::ObjectIdentifier;

use crate::{Error, Result, rng};

/// It is `None` where an input is out of range, or not on the curve.
type Bytes = Option<Vec<u8>>;

pub struct Curve {
    pub name: &'static str,
    pub(crate) oid: ObjectIdentifier,
    /// Of a scalar or a coordinate, in bytes.
    pub size: usize,
    pub(crate) random_scalar: fn() -> Vec<u8>,
    pub(crate) point_of: fn(scalar: &[u8]) -> Bytes,
    pub(crate) uncompress: fn(point: &[u8]) -> Bytes,
    pub(crate) agree: fn(scalar: &[u8], point: &[u8]) -> Bytes,
    pub(crate) sign: fn(scalar: &[u8], digest: &[u8]) -> Bytes,
    pub(crate) verify: fn(point: &[u8], digest: &[u8], signature: &[u8]) -> bool,
    pub(crate) signature_to_der: fn(&[u8]) -> Bytes,
    pub(crate) signature_from_der: fn(&[u8]) -> Bytes,
}

macro_rules! curve {
    ($name:literal, $oid:literal, $size:literal, $library:ident) => {{
        use $library::ecdsa::{Signature, SigningKey, VerifyingKey};
        use $library::{PublicKey, SecretKey};
        Curve {
            name: $name,
            oid: ObjectIdentifier::new_unwrap($oid),
            size: $size,
            random_scalar: || SecretKey::generate_from_rng(&mut rng()).to_bytes().to_vec(),
            point_of: |scalar| {
                Some(SigningKey::from_slice(scalar).ok()?.verifying_key().to_sec1_point(false).as_bytes().to_vec())
            },
            uncompress: |point| Some(PublicKey::from_sec1_bytes(point).ok()?.to_sec1_point(false).as_bytes().to_vec()),
            agree: |scalar, point| {
                let other = PublicKey::from_sec1_bytes(point).ok()?;
                Some(SecretKey::from_slice(scalar).ok()?.diffie_hellman(&other).raw_secret_bytes().to_vec())
            },
            sign: |scalar, digest| {
                let key = SigningKey::from_slice(scalar).ok()?;
                let signature: Signature = key.sign_prehash_with_rng(&mut rng(), digest).ok()?;
                Some(signature.to_bytes().to_vec())
            },
            verify: |point, digest, signature| {
                let both = VerifyingKey::from_sec1_bytes(point).ok().zip(Signature::from_slice(signature).ok());
                // Both of a signature's forms are valid, but the library takes only the lower for secp256k1.
                both.is_some_and(|(key, signature)| key.verify_prehash(digest, &signature.normalize_s()).is_ok())
            },
            signature_to_der: |signature| Some(Signature::from_slice(signature).ok()?.to_der().as_bytes().to_vec()),
            signature_from_der: |der| Some(Signature::from_der(der).ok()?.to_bytes().to_vec()),
        }
    }};
}

static CURVES: &[Curve] = &[
    curve!("prime256v1", "1.2.840.10045.3.1.7", 32, p256),
    curve!("secp256k1", "1.3.132.0.10", 32, k256),
    curve!("secp384r1", "1.3.132.0.34", 48, p384),
    curve!("secp521r1", "1.3.132.0.35", 66, p521),
];

impl Curve {
    pub(crate) fn find(test: impl Fn(&Curve) -> bool) -> Result<&'static Curve> {
        CURVES.iter().find(|curve| test(curve)).ok_or(Error::not_implemented("A key on this elliptic curve"))
    }
}
