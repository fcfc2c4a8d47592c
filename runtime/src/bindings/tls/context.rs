//! A secure context: the keys and certificates that one side shows, and the authorities that it trusts.

use std::sync::{Arc, LazyLock};

use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use upshift_vm::{Args, JsResult, Value, Vm};
use x509_cert::der::Encode;

use super::certificate::Certificate;
use super::settings::{provider, texts};
use crate::bindings::{handle, items, state_of, text};
use crate::pool::Data;

/// Certificates that are trusted. The contexts that use the default ones share them.
type Authorities = Arc<[Certificate]>;

/// Mozilla's.
static BUNDLED: LazyLock<Authorities> = LazyLock::new(|| {
    webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().filter_map(|der| Certificate::parse(der).ok()).collect()
});

pub struct Context {
    pub identities: Arc<Identities>,
    authorities: Vec<Authorities>,
    trusts_bundled: bool,
    pub allows_partial_chain: bool,
}

impl Context {
    pub fn of(vm: &Vm, value: Value) -> JsResult<Arc<Context>> {
        Ok(Arc::clone(&state_of::<Arc<Context>>(vm, value)?.0))
    }

    /// Without the bundled ones.
    pub fn chosen(&self) -> impl Iterator<Item = &Certificate> {
        self.authorities.iter().flat_map(|each| each.iter())
    }

    pub fn trusted(&self) -> Vec<&Certificate> {
        let bundled: &[Certificate] = if self.trusts_bundled { &BUNDLED } else { &[] };
        self.chosen().chain(bundled).collect()
    }
}

/// Keys with their chains. The first that can make a signature that the peer accepts is shown.
#[derive(Debug)]
pub struct Identities(pub Vec<Arc<CertifiedKey>>);

impl Identities {
    fn choose(&self, schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.0.iter().find(|identity| identity.key.choose_scheme(schemes).is_some()).cloned()
    }
}

impl ResolvesServerCert for Identities {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.choose(hello.signature_schemes())
    }
}

impl ResolvesClientCert for Identities {
    fn resolve(&self, _: &[&[u8]], schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.choose(schemes)
    }

    fn has_certs(&self) -> bool {
        !self.0.is_empty()
    }
}

/// As OpenSSL does, this adds to a certificate that was given alone its issuers from among the `authorities`.
fn complete(chain: &mut Vec<CertificateDer<'static>>, leaf: &Certificate, authorities: &[Authorities]) {
    let mut top = leaf;
    while !top.is_root() {
        let mut candidates = authorities.iter().flat_map(|each| each.iter()).filter(|each| !chain.contains(&each.der));
        let Some(issuer) = candidates.find(|each| top.names_as_issuer(each) && top.is_signed_by(each)) else { return };
        chain.push(issuer.der.clone());
        top = issuer;
    }
}

/// A failure is the code of the error that the library throws.
fn read_identities(
    keys: &[String],
    chains: &[String],
    authorities: &[Authorities],
) -> Result<Identities, &'static str> {
    let mut by_public_key = Vec::new();
    for pem in chains {
        let chain = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
        let mut chain = chain.map_err(|_| "ERR_OSSL_PEM_BAD_BASE64_DECODE")?;
        let leaf = Certificate::parse(chain.first().ok_or("ERR_OSSL_PEM_NO_START_LINE")?);
        let leaf = leaf.map_err(|_| "ERR_OSSL_ASN1_WRONG_TAG")?;
        if chain.len() == 1 {
            complete(&mut chain, &leaf, authorities);
        }
        let public_key = leaf.facts.subject_public_key_info.to_der();
        by_public_key.push((public_key.map_err(|_| "ERR_OSSL_ASN1_WRONG_TAG")?, chain));
    }
    let mut identities = Vec::new();
    for pem in keys {
        let der = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| "ERR_OSSL_UNSUPPORTED")?;
        let key = provider().key_provider.load_private_key(der).map_err(|_| "ERR_NOT_IMPLEMENTED")?;
        match by_public_key.iter().find(|(public, _)| key.public_key().is_some_and(|own| *own == **public)) {
            Some((_, chain)) => identities.push(Arc::new(CertifiedKey::new(chain.clone(), key))),
            None if chains.is_empty() => {}
            None => return Err("ERR_OSSL_X509_KEY_VALUES_MISMATCH"),
        }
    }
    Ok(Identities(identities))
}

/// `createContext(keys, chains, authorities, trustsBundled, allowsPartialChain)` gives a context or an error's code.
/// The first two are lists of PEM texts, and the third a list of what `readAuthorities` gave.
pub fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    let authorities = items(vm, args.get(2))?.iter().map(|&each| Ok(Arc::clone(&state_of::<Authorities>(vm, each)?.0)));
    let authorities = authorities.collect::<JsResult<Vec<_>>>()?;
    let identities = match read_identities(&texts(vm, args.get(0))?, &texts(vm, args.get(1))?, &authorities) {
        Ok(identities) => Arc::new(identities),
        Err(code) => return Ok(vm.string(code).into()),
    };
    let context = Context {
        identities,
        authorities,
        trusts_bundled: args.get(3).to_boolean(),
        allows_partial_chain: args.get(4).to_boolean(),
    };
    Ok(handle(vm, Arc::new(context)))
}

/// `readAuthorities(pem)`. As in Node, what cannot be read is left out, and so is not trusted.
pub fn read_authorities(vm: &Vm, args: &Args<'_>) -> JsResult {
    let pem = text(vm, args.get(0))?;
    let readable = CertificateDer::pem_slice_iter(pem.as_bytes()).map_while(Result::ok);
    Ok(handle::<Authorities>(vm, readable.filter_map(|der| Certificate::parse(&der).ok()).collect()))
}

/// Those of the system's store, or of `SSL_CERT_FILE` and `SSL_CERT_DIR`.
pub fn read_system_authorities(vm: &Vm, _: &Args<'_>) -> JsResult {
    let found = rustls_native_certs::load_native_certs().certs;
    Ok(handle::<Authorities>(vm, found.iter().filter_map(|der| Certificate::parse(der).ok()).collect()))
}

/// `listAuthorities(authorities?)` gives the bytes of each of them, or of each bundled one.
pub fn list_authorities(vm: &Vm, args: &Args<'_>) -> JsResult {
    let authorities = match args.get(0).defined() {
        Some(given) => Arc::clone(&state_of::<Authorities>(vm, given)?.0),
        None => Arc::clone(&BUNDLED),
    };
    Data::List(authorities.iter().map(|each| Data::Buffer(each.der.to_vec())).collect()).into_value(vm)
}
