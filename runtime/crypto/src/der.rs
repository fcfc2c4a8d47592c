//! Keys as DER.

use pkcs1::{RsaPrivateKeyRef, RsaPssParamsOwned, RsaPssParamsRef, RsaPublicKeyRef};
use pkcs8::der::asn1::{Any, AnyRef, BitStringRef, OctetStringRef, UintRef};
use pkcs8::der::{self, Decode, Encode};
use pkcs8::pkcs5::pbes2::{EncryptionScheme, Parameters, Pbkdf2Params};
use pkcs8::spki::{AlgorithmIdentifier, AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use pkcs8::{EncryptedPrivateKeyInfoRef, ObjectIdentifier, PrivateKeyInfoRef};
use sec1::{EcParameters, EcPrivateKey};

use crate::curve::Curve;
use crate::hash::Hash;
use crate::key::{Key, Kind, Restrictions};
use crate::{Error, Result, random_bytes};

const RSA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");
const MGF1: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.8");
const RSA_PSS: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.10");
const EC: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");
const X25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.110");
const ED25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.112");
const HASH_IDS: [(&str, ObjectIdentifier); 5] = [
    ("sha1", ObjectIdentifier::new_unwrap("1.3.14.3.2.26")),
    ("sha224", ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.4")),
    ("sha256", ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.1")),
    ("sha384", ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.2")),
    ("sha512", ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.3")),
];
/// OpenSSL's.
const PASSPHRASE_ROUNDS: u32 = 2048;
/// A key's file must not ask for memory that cannot be had, which would end the process. OpenSSL has this limit too.
const MOST_SCRYPT_BYTES: u64 = 32 << 20;

const UNREADABLE: Error = Error::new("ERR_OSSL_UNSUPPORTED", "unsupported");
const OTHER_PSS_HASH: Error = Error::not_implemented("A key of RSA-PSS for this digest");

impl From<der::Error> for Error {
    fn from(_: der::Error) -> Error {
        UNREADABLE
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Spki,
    Pkcs8,
    RsaPublic,
    RsaPrivate,
    Sec1,
}

impl Format {
    /// By the label that it has in PEM.
    pub fn labelled(label: &str) -> Result<Format> {
        Ok(match label {
            "PUBLIC KEY" => Format::Spki,
            "PRIVATE KEY" => Format::Pkcs8,
            "RSA PUBLIC KEY" => Format::RsaPublic,
            "RSA PRIVATE KEY" => Format::RsaPrivate,
            "EC PRIVATE KEY" => Format::Sec1,
            "DSA PRIVATE KEY" => return Err(Error::not_implemented("A key of DSA")),
            _ => return Err(UNREADABLE),
        })
    }
}

fn read_restrictions(parameters: AnyRef<'_>) -> Result<Restrictions> {
    let hash_of = |id| Hash::named(HASH_IDS.iter().find(|row| row.1 == id).ok_or(OTHER_PSS_HASH)?.0);
    let fields = RsaPssParamsOwned::from_der(&parameters.to_der()?)?;
    let mask_hash = hash_of(fields.mask_gen.parameters.ok_or(UNREADABLE)?.oid)?;
    Ok(Restrictions { hash: hash_of(fields.hash.oid)?, mask_hash, least_salt: fields.salt_len })
}

fn write_restrictions(restrictions: Restrictions) -> Result<Any> {
    let identify = |hash: &Hash| {
        let row = HASH_IDS.iter().find(|row| row.0 == hash.name).ok_or(OTHER_PSS_HASH);
        row.map(|row| AlgorithmIdentifierRef { oid: row.1, parameters: Some(AnyRef::NULL) })
    };
    Ok(Any::encode_from(&RsaPssParamsRef {
        hash: identify(restrictions.hash)?,
        mask_gen: AlgorithmIdentifier { oid: MGF1, parameters: Some(identify(restrictions.mask_hash)?) },
        salt_len: restrictions.least_salt,
        trailer_field: Default::default(),
    })?)
}

fn read_kind(algorithm: AlgorithmIdentifierRef<'_>) -> Result<Kind> {
    Ok(match algorithm.oid {
        RSA => Kind::Rsa,
        RSA_PSS => Kind::RsaPss(algorithm.parameters.map(read_restrictions).transpose()?),
        EC => Kind::Ec(Curve::find(|curve| algorithm.parameters_oid() == Ok(curve.oid))?),
        ED25519 => Kind::Ed25519,
        X25519 => Kind::X25519,
        _ => return Err(Error::not_implemented("A key of this algorithm")),
    })
}

fn write_kind(kind: Kind) -> Result<(ObjectIdentifier, Option<Any>)> {
    Ok(match kind {
        Kind::Rsa => (RSA, Some(Any::null())),
        Kind::RsaPss(restrictions) => (RSA_PSS, restrictions.map(write_restrictions).transpose()?),
        Kind::Ec(curve) => (EC, Some(Any::encode_from(&curve.oid)?)),
        Kind::Ed25519 => (ED25519, None),
        Kind::X25519 => (X25519, None),
    })
}

fn read_public(kind: Kind, bytes: &[u8]) -> Result<Key> {
    let (Kind::Rsa | Kind::RsaPss(_)) = kind else { return Key::new(kind, &[bytes]) };
    let key = RsaPublicKeyRef::from_der(bytes)?;
    Key::new(kind, &[key.modulus.as_bytes(), key.public_exponent.as_bytes()])
}

fn read_private(kind: Kind, bytes: &[u8]) -> Result<Key> {
    match kind {
        Kind::Rsa | Kind::RsaPss(_) => {
            let key = RsaPrivateKeyRef::from_der(bytes)?;
            let parts = [key.modulus, key.public_exponent, key.private_exponent, key.prime1, key.prime2];
            Key::new(kind, &parts.map(|part| part.as_bytes()))
        }
        Kind::Ec(curve) => {
            let key = EcPrivateKey::from_der(bytes)?;
            if key.parameters.is_some_and(|stated| stated.named_curve() != Some(curve.oid)) {
                return Err(Error::INVALID_KEY);
            }
            Key::new(kind, &[key.public_key.unwrap_or_default(), key.private_key])
        }
        Kind::Ed25519 | Kind::X25519 => Key::new(kind, &[&[], <&OctetStringRef>::from_der(bytes)?.as_bytes()]),
    }
}

impl Key {
    pub fn decode(format: Format, bytes: &[u8]) -> Result<Key> {
        match format {
            Format::Spki => {
                let info = SubjectPublicKeyInfoRef::from_der(bytes)?;
                read_public(read_kind(info.algorithm)?, info.subject_public_key.raw_bytes())
            }
            Format::Pkcs8 => {
                let info = PrivateKeyInfoRef::from_der(bytes)?;
                read_private(read_kind(info.algorithm)?, info.private_key.as_bytes())
            }
            Format::RsaPublic => read_public(Kind::Rsa, bytes),
            Format::RsaPrivate => read_private(Kind::Rsa, bytes),
            Format::Sec1 => {
                let id = EcPrivateKey::from_der(bytes)?.parameters.and_then(EcParameters::named_curve);
                read_private(Kind::Ec(Curve::find(|curve| Some(curve.oid) == id)?), bytes)
            }
        }
    }

    /// The key without what names its algorithm. Only [`Format::Sec1`] names its curve.
    pub(crate) fn encode_bare(&self, format: Format) -> Result<Vec<u8>> {
        let is_public = matches!(format, Format::Spki | Format::RsaPublic);
        let part = |index: usize| Ok::<_, Error>(UintRef::new(self.parts.get(index).ok_or(Error::INVALID_KEY)?)?);
        Ok(match self.kind {
            Kind::Rsa | Kind::RsaPss(_) if is_public => {
                RsaPublicKeyRef { modulus: part(0)?, public_exponent: part(1)? }.to_der()?
            }
            Kind::Rsa | Kind::RsaPss(_) => RsaPrivateKeyRef {
                modulus: part(0)?,
                public_exponent: part(1)?,
                private_exponent: part(2)?,
                prime1: part(3)?,
                prime2: part(4)?,
                exponent1: part(5)?,
                exponent2: part(6)?,
                coefficient: part(7)?,
                other_prime_infos: None,
            }
            .to_der()?,
            _ if is_public => self.parts[0].clone(),
            Kind::Ec(curve) => {
                let parameters = (format == Format::Sec1).then_some(EcParameters::NamedCurve(curve.oid));
                EcPrivateKey { private_key: self.secret()?, parameters, public_key: Some(&self.parts[0]) }.to_der()?
            }
            Kind::Ed25519 | Kind::X25519 => OctetStringRef::new(self.secret()?)?.to_der()?,
        })
    }

    pub fn encode(&self, format: Format) -> Result<Vec<u8>> {
        let bare = self.encode_bare(format)?;
        let (oid, parameters) = write_kind(self.kind)?;
        let algorithm = AlgorithmIdentifierRef { oid, parameters: parameters.as_ref().map(AnyRef::from) };
        Ok(match format {
            Format::Spki => {
                SubjectPublicKeyInfoRef { algorithm, subject_public_key: BitStringRef::from_bytes(&bare)? }.to_der()?
            }
            Format::Pkcs8 => PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&bare)?).to_der()?,
            _ => bare,
        })
    }
}

/// Whether it is PKCS #8 under a passphrase.
pub fn is_locked(bytes: &[u8]) -> bool {
    EncryptedPrivateKeyInfoRef::from_der(bytes).is_ok()
}

pub fn unlock(bytes: &[u8], passphrase: &[u8]) -> Result<Vec<u8>> {
    let locked = EncryptedPrivateKeyInfoRef::from_der(bytes)?;
    let plain = decrypt(&locked.encryption_algorithm.to_der()?, locked.encrypted_data.as_bytes(), passphrase)?;
    // One wrong passphrase in 256 leaves a padding that looks right.
    AnyRef::from_der(&plain).map_err(|_| Error::BAD_DECRYPT)?;
    Ok(plain)
}

/// By a scheme of PKCS #5, which `algorithm` identifies.
pub fn decrypt(algorithm: &[u8], bytes: &[u8], passphrase: &[u8]) -> Result<Vec<u8>> {
    let scheme = pkcs8::pkcs5::EncryptionScheme::from_der(algorithm)?;
    if let Some(costs) = scheme.pbes2().and_then(|parameters| parameters.kdf.scrypt()) {
        let blocks = costs.cost_parameter.saturating_add(costs.parallelization.into());
        if blocks.saturating_mul(128 * u64::from(costs.block_size)) > MOST_SCRYPT_BYTES {
            return Err(Error::new("ERR_OSSL_EVP_MEMORY_LIMIT_EXCEEDED", "memory limit exceeded"));
        }
    }
    scheme.decrypt(passphrase, bytes).map_err(|_| Error::BAD_DECRYPT)
}

pub fn lock(pkcs8: &[u8], cipher: &str, passphrase: &[u8]) -> Result<Vec<u8>> {
    let encryption = match cipher {
        "aes-128-cbc" => EncryptionScheme::Aes128Cbc { iv: random_bytes() },
        "aes-192-cbc" => EncryptionScheme::Aes192Cbc { iv: random_bytes() },
        "aes-256-cbc" => EncryptionScheme::Aes256Cbc { iv: random_bytes() },
        "des-ede3-cbc" => EncryptionScheme::DesEde3Cbc { iv: random_bytes() },
        _ => return Err(Error::not_implemented("Encrypting a key with a cipher that is not CBC")),
    };
    let kdf = Pbkdf2Params::hmac_sha256(PASSPHRASE_ROUNDS, &random_bytes::<16>()).expect("the salt fits").into();
    let locked = PrivateKeyInfoRef::from_der(pkcs8)?.encrypt_with_params(Parameters { kdf, encryption }, passphrase);
    Ok(locked.map_err(|_| Error::INVALID_KEY)?.as_bytes().to_vec())
}
