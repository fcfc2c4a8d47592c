//! One connection's configuration for rustls, from the lists that the library has made of a program's options.
//!
//! Only what a list names is enabled. No session is ever resumed, so every connection is judged on a fresh handshake.

use std::sync::{Arc, LazyLock};

use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms, ring};
use rustls::pki_types::{CertificateDer, DnsName, ServerName, UnixTime};
use rustls::server::NoServerSessionStorage;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, ClientConfig, ClientConnection, Connection, DigitallySignedStruct, DistinguishedName};
use rustls::{Error, ServerConfig, ServerConnection, SignatureScheme};
use upshift_vm::{JsResult, Value, Vm};
use x509_cert::der::Encode;

use super::certificate::Certificate;
use super::context::Context;
use super::key_log::KeyLog;
use crate::bindings::bytes::view;
use crate::bindings::{items, text};

/// The names of authorities that a server sends as a hint must fit a message of the handshake.
const MOST_HINT_BYTES: usize = 32 << 10;

pub fn provider() -> &'static CryptoProvider {
    #[expect(deprecated, reason = "the other provider has post-quantum keys, but takes minutes to build")]
    static PROVIDER: LazyLock<CryptoProvider> = LazyLock::new(ring::default_provider);
    &PROVIDER
}

pub fn algorithms() -> &'static WebPkiSupportedAlgorithms {
    &provider().signature_verification_algorithms
}

pub fn texts(vm: &Vm, list: Value) -> JsResult<Vec<String>> {
    items(vm, list)?.iter().map(|&item| text(vm, item)).collect()
}

pub struct Settings {
    is_server: bool,
    /// By rustls' names, the most wanted first. The suites decide the versions.
    suites: Vec<String>,
    groups: Vec<String>,
    protocols: Vec<Vec<u8>>,
    /// Empty for none.
    server_name: String,
    honors_own_order: bool,
    requests_certificate: bool,
    requires_certificate: bool,
}

impl Settings {
    pub fn read(vm: &Vm, object: Value) -> JsResult<Settings> {
        let field = |name| object.get(vm, vm.key(name));
        let protocols = items(vm, field("protocols")?)?.iter().map(|&name| Ok(view(vm, name)?.to_vec()));
        Ok(Settings {
            protocols: protocols.collect::<JsResult<_>>()?,
            is_server: field("isServer")?.to_boolean(),
            suites: texts(vm, field("suites")?)?,
            groups: texts(vm, field("groups")?)?,
            server_name: text(vm, field("servername")?)?,
            honors_own_order: field("honorsOwnOrder")?.to_boolean(),
            requests_certificate: field("requestsCertificate")?.to_boolean(),
            requires_certificate: field("requiresCertificate")?.to_boolean(),
        })
    }

    pub fn open(self, context: &Context, key_log: Arc<KeyLog>) -> Result<Connection, Error> {
        let all = provider();
        let suite = |name: &String| all.cipher_suites.iter().find(|it| it.suite().as_str() == Some(name)).copied();
        let group = |name: &String| all.kx_groups.iter().find(|it| it.name().as_str() == Some(name)).copied();
        let chosen = Arc::new(CryptoProvider {
            cipher_suites: self.suites.iter().filter_map(suite).collect(),
            kx_groups: self.groups.iter().filter_map(group).collect(),
            ..all.clone()
        });
        let mut versions = rustls::ALL_VERSIONS.to_vec();
        versions.retain(|&version| chosen.cipher_suites.iter().any(|suite| suite.version() == version));
        let verifier = Arc::new(JudgeLater {
            is_requested: self.requests_certificate,
            is_required: self.requires_certificate,
            hints: if self.requests_certificate { hints(context) } else { Vec::new() },
        });
        if self.is_server {
            let builder = ServerConfig::builder_with_provider(chosen).with_protocol_versions(&versions)?;
            let mut config = builder.with_client_cert_verifier(verifier).with_cert_resolver(context.identities.clone());
            config.alpn_protocols = self.protocols;
            config.key_log = key_log;
            config.ignore_client_order = self.honors_own_order;
            config.session_storage = Arc::new(NoServerSessionStorage {});
            config.send_tls13_tickets = 0;
            return Ok(ServerConnection::new(config.into())?.into());
        }
        let builder = ClientConfig::builder_with_provider(chosen).with_protocol_versions(&versions)?;
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        let mut config = builder.with_client_cert_resolver(context.identities.clone());
        config.alpn_protocols = self.protocols;
        config.key_log = key_log;
        config.resumption = Resumption::disabled();
        // The name serves only for SNI, and rustls sends none for an address.
        let name = match self.server_name.as_str() {
            "" => std::net::Ipv4Addr::UNSPECIFIED.into(),
            name => ServerName::DnsName(DnsName::try_from(name).map_err(|_| Error::UnsupportedNameType)?.to_owned()),
        };
        Ok(ClientConnection::new(config.into(), name)?.into())
    }
}

/// With none, a client may show any certificate.
fn hints(context: &Context) -> Vec<DistinguishedName> {
    let names: Vec<_> = context.chosen().filter_map(|each| each.facts.subject.to_der().ok()).collect();
    let fits = names.iter().map(Vec::len).sum::<usize>() <= MOST_HINT_BYTES;
    if fits { names.into_iter().map(DistinguishedName::from).collect() } else { Vec::new() }
}

/// Checks that the peer has its certificate's key, and leaves the certificate itself to [`super::trust`].
#[derive(Debug)]
struct JudgeLater {
    is_requested: bool,
    is_required: bool,
    hints: Vec<DistinguishedName>,
}

type Checked = Result<HandshakeSignatureValid, Error>;

// rustls has functions for these two, but they refuse a certificate of version 1.
fn check_tls12(message: &[u8], by: &CertificateDer<'_>, signed: &DigitallySignedStruct) -> Checked {
    let signer = Certificate::parse(by).map_err(|_| CertificateError::BadEncoding)?;
    let rows = algorithms().mapping.iter().filter(|row| row.0 == signed.scheme);
    match signer.has_signed(message, signed.signature(), rows.flat_map(|row| row.1)) {
        true => Ok(HandshakeSignatureValid::assertion()),
        false => Err(CertificateError::BadSignature.into()),
    }
}

fn check_tls13(message: &[u8], by: &CertificateDer<'_>, signed: &DigitallySignedStruct) -> Checked {
    let key = Certificate::parse(by).and_then(|signer| signer.facts.subject_public_key_info.to_der());
    let key = key.map_err(|_| CertificateError::BadEncoding)?;
    crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signed, algorithms())
}

impl ServerCertVerifier for JudgeLater {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, text: &[u8], by: &CertificateDer<'_>, signed: &DigitallySignedStruct) -> Checked {
        check_tls12(text, by, signed)
    }

    fn verify_tls13_signature(&self, text: &[u8], by: &CertificateDer<'_>, signed: &DigitallySignedStruct) -> Checked {
        check_tls13(text, by, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        algorithms().supported_schemes()
    }
}

impl ClientCertVerifier for JudgeLater {
    fn offer_client_auth(&self) -> bool {
        self.is_requested
    }

    fn client_auth_mandatory(&self) -> bool {
        self.is_required
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &self.hints
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, text: &[u8], by: &CertificateDer<'_>, signed: &DigitallySignedStruct) -> Checked {
        check_tls12(text, by, signed)
    }

    fn verify_tls13_signature(&self, text: &[u8], by: &CertificateDer<'_>, signed: &DigitallySignedStruct) -> Checked {
        check_tls13(text, by, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        algorithms().supported_schemes()
    }
}
