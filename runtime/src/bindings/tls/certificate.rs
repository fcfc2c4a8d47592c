//! A certificate, parsed, and what the library shows of it.

use std::net::IpAddr;

use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm};
use x509_cert::der::asn1::{AnyRef, BmpString, ObjectIdentifier, UintRef};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{DB, rfc4519};
use x509_cert::der::{self, Any, Decode, DecodeOwned, Encode, Reader, SliceReader, Tag, Tagged};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityInfoAccessSyntax, AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints,
    SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::name::Name;
use x509_cert::{TbsCertificate, spki};

use crate::pool::Data;

/// It exists only if every extension that bears on trust could be read, so that `None` below means "absent".
pub struct Certificate {
    pub der: CertificateDer<'static>,
    pub facts: TbsCertificate,
    signature_algorithm: spki::AlgorithmIdentifierOwned,
    signature: Vec<u8>,
    pub alternative_names: Vec<GeneralName>,
    pub basic_constraints: Option<BasicConstraints>,
    pub name_constraints: Option<NameConstraints>,
    pub key_usage: Option<KeyUsage>,
    pub extended_key_usage: Option<ExtendedKeyUsage>,
    key_id: Option<SubjectKeyIdentifier>,
    issuer_key_id: Option<AuthorityKeyIdentifier>,
}

fn extension<T: DecodeOwned + AssociatedOid>(facts: &TbsCertificate) -> der::Result<Option<T>> {
    Ok(facts.get::<T>()?.map(|(_, value)| value))
}

impl Certificate {
    pub fn parse(der: &CertificateDer<'_>) -> der::Result<Certificate> {
        let whole = x509_cert::Certificate::from_der(der)?;
        let facts = whole.tbs_certificate;
        Ok(Certificate {
            der: der.clone().into_owned(),
            signature_algorithm: whole.signature_algorithm,
            signature: whole.signature.raw_bytes().to_vec(),
            alternative_names: extension::<SubjectAltName>(&facts)?.unwrap_or_default().0,
            basic_constraints: extension(&facts)?,
            name_constraints: extension(&facts)?,
            key_usage: extension(&facts)?,
            extended_key_usage: extension(&facts)?,
            key_id: extension(&facts)?,
            issuer_key_id: extension(&facts)?,
            facts,
        })
    }

    /// By names and key identifiers. It says nothing of the signature.
    pub fn names_as_issuer(&self, issuer: &Certificate) -> bool {
        let wanted = self.issuer_key_id.as_ref().and_then(|id| id.key_identifier.as_ref());
        let ids_agree = wanted.zip(issuer.key_id.as_ref()).is_none_or(|(wanted, own)| *wanted == own.0);
        ids_agree && is_same_name(&self.facts.issuer, &issuer.facts.subject)
    }

    pub fn is_root(&self) -> bool {
        self.names_as_issuer(self)
    }

    pub fn is_authority(&self) -> bool {
        self.basic_constraints.as_ref().is_some_and(|constraints| constraints.ca)
            && self.key_usage.is_none_or(|usage| usage.key_cert_sign())
    }

    /// Whether this certificate's key made `signature`, by one of `algorithms`.
    pub fn has_signed<'a>(
        &self,
        message: &[u8],
        signature: &[u8],
        algorithms: impl IntoIterator<Item = &'a &'static dyn SignatureVerificationAlgorithm>,
    ) -> bool {
        let key = &self.facts.subject_public_key_info;
        algorithms.into_iter().any(|algorithm| {
            is_algorithm(&key.algorithm, &algorithm.public_key_alg_id())
                && algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
        })
    }

    /// The signature covers the bytes as they came, which encoding the facts afresh might not give.
    fn signed_bytes(&self) -> der::Result<&[u8]> {
        SliceReader::new(AnyRef::from_der(&self.der)?.value())?.tlv_bytes()
    }

    pub fn is_signed_by(&self, issuer: &Certificate) -> bool {
        let algorithms = super::settings::algorithms().all.iter();
        let named = algorithms.filter(|each| is_algorithm(&self.signature_algorithm, &each.signature_alg_id()));
        self.signature_algorithm == self.facts.signature
            && self.signed_bytes().is_ok_and(|signed| issuer.has_signed(signed, &self.signature, named))
    }

    /// A common name that is not text is `None`.
    pub fn common_names(&self) -> impl Iterator<Item = Option<String>> {
        let attributes = self.facts.subject.0.iter().flat_map(|part| part.0.iter());
        attributes.filter(|attribute| attribute.oid == rfc4519::CN).map(|attribute| text_of(&attribute.value))
    }

    /// In the order that `readCertificate` in `internal/tls/certificate.js` reads.
    pub fn describe(&self) -> Data {
        let facts = &self.facts;
        let key = &facts.subject_public_key_info;
        let time = |time: x509_cert::time::Time| Data::Number(time.to_unix_duration().as_millis() as f64);
        let access = extension::<AuthorityInfoAccessSyntax>(facts).ok().flatten().unwrap_or_default().0;
        let access =
            access.iter().map(|it| Data::List(vec![word(it.access_method), describe_name(&it.access_location)]));
        let curve = key.algorithm.parameters.as_ref().and_then(|any| any.decode_as::<ObjectIdentifier>().ok());
        let rsa = <[UintRef<'_>; 2]>::from_der(key.subject_public_key.raw_bytes()).ok();
        Data::List(vec![
            Data::Number(u8::from(self.is_root()).into()),
            describe_attributes(&facts.subject),
            describe_attributes(&facts.issuer),
            Data::List(self.alternative_names.iter().map(describe_name).collect()),
            Data::List(access.collect()),
            Data::Number(u8::from(self.is_authority()).into()),
            time(facts.validity.not_before),
            time(facts.validity.not_after),
            Data::Buffer(facts.serial_number.as_bytes().to_vec()),
            self.extended_key_usage.as_ref().map_or(Data::Undefined, |it| Data::List(it.0.iter().map(word).collect())),
            Data::Buffer(match curve {
                Some(_) => key.subject_public_key.raw_bytes().to_vec(),
                None => key.to_der().unwrap_or_default(),
            }),
            curve.map_or(Data::Undefined, word),
            Data::List(rsa.iter().flatten().map(|number| Data::Buffer(number.as_bytes().to_vec())).collect()),
            Data::List(vec![
                word(self.signature_algorithm.oid),
                Data::Buffer(self.signed_bytes().unwrap_or_default().to_vec()),
                Data::Buffer(self.signature.clone()),
                Data::Buffer(key.to_der().unwrap_or_default()),
            ]),
        ])
    }
}

/// rustls names an algorithm by the contents of its `AlgorithmIdentifier`.
fn is_algorithm(algorithm: &spki::AlgorithmIdentifierOwned, contents: &[u8]) -> bool {
    Any::encode_from(algorithm).is_ok_and(|encoded| encoded.value() == contents)
}

fn text_of(value: &Any) -> Option<String> {
    match value.tag() {
        Tag::Utf8String => String::from_utf8(value.value().to_vec()).ok(),
        Tag::PrintableString | Tag::Ia5String | Tag::TeletexString | Tag::VisibleString | Tag::NumericString => {
            Some(value.value().iter().copied().map(char::from).collect())
        }
        Tag::BmpString => BmpString::from_ucs2(value.value()).ok().map(|text| text.to_string()),
        _ => None,
    }
}

/// Text is compared without regard to its encoding, to ASCII case or to runs of spaces.
pub fn starts_with(name: &Name, prefix: &Name) -> bool {
    let plain = |value: &Any| {
        text_of(value).map(|text| text.to_ascii_lowercase().split_ascii_whitespace().collect::<Vec<_>>().join(" "))
    };
    let is_same_value = |a: &Any, b: &Any| a == b || plain(a).is_some_and(|text| Some(text) == plain(b));
    name.0.len() >= prefix.0.len()
        && name.0.iter().zip(&prefix.0).all(|(a, b)| {
            let mut pairs = a.0.iter().zip(b.0.iter());
            a.0.len() == b.0.len() && pairs.all(|(a, b)| a.oid == b.oid && is_same_value(&a.value, &b.value))
        })
}

pub fn is_same_name(a: &Name, b: &Name) -> bool {
    a.0.len() == b.0.len() && starts_with(a, b)
}

fn word(text: impl ToString) -> Data {
    Data::Text(text.to_string().into())
}

/// `[[short name or identifier, text], ...]`
fn describe_attributes(name: &Name) -> Data {
    let attributes = name.0.iter().flat_map(|part| part.0.iter());
    let pairs = attributes.filter_map(|attribute| {
        let shortest = DB.find_names_for_oid(attribute.oid).min_by_key(|name| name.len());
        let label = shortest.map_or_else(|| word(attribute.oid), word);
        Some(Data::List(vec![label, word(text_of(&attribute.value)?)]))
    });
    Data::List(pairs.collect())
}

/// `[kind, text]`, with OpenSSL's word for the kind.
fn describe_name(name: &GeneralName) -> Data {
    let (kind, text) = match name {
        GeneralName::DnsName(name) => ("DNS", name.to_string()),
        GeneralName::Rfc822Name(name) => ("email", name.to_string()),
        GeneralName::UniformResourceIdentifier(name) => ("URI", name.to_string()),
        GeneralName::DirectoryName(name) => ("DirName", name.to_string()),
        GeneralName::RegisteredId(id) => ("Registered ID", id.to_string()),
        GeneralName::IpAddress(bytes) => ("IP Address", describe_address(bytes.as_bytes())),
        GeneralName::OtherName(_) => ("othername", "<unsupported>".into()),
        GeneralName::EdiPartyName(_) => ("EdiPartyName", "<unsupported>".into()),
    };
    Data::List(vec![word(kind), word(text)])
}

fn describe_address(bytes: &[u8]) -> String {
    match <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)) {
        Ok(IpAddr::V4(address)) => address.to_string(),
        Ok(IpAddr::V6(address)) => address.segments().map(|group| format!("{group:X}")).join(":"),
        Err(_) => "<invalid>".into(),
    }
}
