//! TLS, as a machine that turns bytes into bytes. The library moves them.
//!
//! As in Node, the handshake succeeds whatever the peer's certificate is worth. The library asks for the verdict, and
//! ends the connection before it sends or delivers any data.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::{ParsedCertificate, WebPkiClientVerifier};
use rustls::{CertificateError, ClientConfig, ClientConnection, Connection, DigitallySignedStruct, Error};
use rustls::{RootCertStore, ServerConfig, ServerConnection, SignatureScheme};
use upshift_vm::{Args, JsResult, Member, Vm};
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;

use super::bytes::{buffer, view};
use super::{handle, items, state_of, text};
use crate::pool::Data;

pub static MEMBERS: &[Member] = &[
    Member::method("createContext", 6, create_context),
    Member::method("open", 2, open),
    Member::method("decrypt", 2, decrypt),
    Member::method("encrypt", 3, encrypt),
    Member::method("describe", 1, describe),
];

struct Context {
    /// Empty for the usual authorities.
    trusted: Vec<CertificateDer<'static>>,
    roots: Arc<RootCertStore>,
    config: Config,
}

enum Config {
    Client(Arc<ClientConfig>),
    Server(Arc<ServerConfig>),
}

struct Session {
    context: Arc<Context>,
    connection: RefCell<Connection>,
}

#[expect(deprecated, reason = "the other provider has post-quantum keys, but takes minutes to build")]
fn provider() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

fn algorithms() -> WebPkiSupportedAlgorithms {
    provider().signature_verification_algorithms
}

/// Checks that the server has its certificate's key, and leaves the certificate itself to [`verdict`].
#[derive(Debug)]
struct JudgeLater;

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

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        by: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, by, signed, &algorithms())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        by: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, by, signed, &algorithms())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        algorithms().supported_schemes()
    }
}

/// `createContext(isServer, key, certificates, authorities, protocols, requestsCertificate, minVersion, maxVersion)`,
/// with PEM texts.
fn create_context(vm: &Vm, args: &Args<'_>) -> JsResult {
    let [key, chain, trusted] = [text(vm, args.get(1))?, text(vm, args.get(2))?, text(vm, args.get(3))?];
    let protocols = items(vm, args.get(4))?.iter().map(|&name| Ok(text(vm, name)?.into())).collect::<JsResult<_>>()?;
    let (oldest, newest) = (text(vm, args.get(6))?, text(vm, args.get(7))?);
    let allowed = [(oldest != "TLSv1.3", &rustls::version::TLS12), (newest != "TLSv1.2", &rustls::version::TLS13)];
    let versions: Vec<_> =
        allowed.into_iter().filter_map(|(is_allowed, version)| is_allowed.then_some(version)).collect();
    let build = || -> Result<Context, Box<dyn std::error::Error>> {
        let read = |pem: &str| CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
        let (chain, trusted, mut roots) = (read(&chain)?, read(&trusted)?, RootCertStore::empty());
        roots.add_parsable_certificates(trusted.iter().cloned());
        if args.get(3).as_string().is_some_and(|pem| pem.is_empty()) {
            roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        }
        let (roots, key) = (Arc::new(roots), || PrivateKeyDer::from_pem_slice(key.as_bytes()));
        let config = if args.get(0).to_boolean() {
            let clients = match args.get(5).to_boolean() {
                true => WebPkiClientVerifier::builder_with_provider(roots.clone(), provider())
                    .allow_unauthenticated()
                    .build()?,
                false => WebPkiClientVerifier::no_client_auth(),
            };
            let builder = ServerConfig::builder_with_provider(provider()).with_protocol_versions(&versions)?;
            let mut config = builder.with_client_cert_verifier(clients).with_single_cert(chain, key()?)?;
            config.alpn_protocols = protocols;
            Config::Server(config.into())
        } else {
            let builder = ClientConfig::builder_with_provider(provider()).with_protocol_versions(&versions)?;
            let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(JudgeLater));
            let mut config = if chain.is_empty() {
                builder.with_no_client_auth()
            } else {
                builder.with_client_auth_cert(chain, key()?)?
            };
            config.alpn_protocols = protocols;
            Config::Client(config.into())
        };
        Ok(Context { trusted, roots, config })
    };
    let context = build().map_err(|error| vm.error(format_args!("Cannot use this key or certificate: {error}")))?;
    Ok(handle(vm, Arc::new(context)))
}

/// `open(context, serverName)`
fn open(vm: &Vm, args: &Args<'_>) -> JsResult {
    let context = Arc::clone(&state_of::<Arc<Context>>(vm, args.get(0))?.0);
    let connection = match &context.config {
        Config::Server(config) => ServerConnection::new(config.clone()).map(Connection::from),
        Config::Client(config) => {
            let name = ServerName::try_from(text(vm, args.get(1))?).map_err(|error| vm.type_error(error))?;
            ClientConnection::new(config.clone(), name).map(Connection::from)
        }
    };
    let mut connection = connection.map_err(|error| vm.error(error))?;
    connection.set_buffer_limit(None);
    Ok(handle(vm, Session { context, connection: connection.into() }))
}

/// `decrypt(session, bytes)` gives `[plain bytes, state]`: `handshaking`, `open`, `ended`, or an error's message.
fn decrypt(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (session, bytes) = (state_of::<Session>(vm, args.get(0))?, view(vm, args.get(1))?);
    let mut input = &*bytes;
    let (mut connection, mut plain, mut state) = (session.0.connection.borrow_mut(), Vec::new(), None);
    while !input.is_empty() && state.is_none() {
        let read = connection.read_tls(&mut input).map_err(|error| error.to_string());
        state = read.and_then(|_| connection.process_new_packets().map_err(|error| error.to_string())).err();
        // It fails with WouldBlock unless the peer has said that it is done.
        state = connection.reader().read_to_end(&mut plain).ok().map(|_| "ended".into()).or(state);
    }
    let state = state.unwrap_or_else(|| if connection.is_handshaking() { "handshaking" } else { "open" }.into());
    drop(connection);
    Data::List(vec![Data::Buffer(plain), Data::Text(state.into())]).into_value(vm)
}

/// `encrypt(session, bytes, ends)` gives all that is to be sent now.
fn encrypt(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (session, plain) = (state_of::<Session>(vm, args.get(0))?, view(vm, args.get(1))?);
    let (mut connection, mut output) = (session.0.connection.borrow_mut(), Vec::new());
    let written = connection.writer().write_all(&plain);
    if args.get(2).to_boolean() {
        connection.send_close_notify();
    }
    while connection.wants_write() && connection.write_tls(&mut output).is_ok() {}
    drop(connection);
    written.map_err(|error| vm.error(error))?;
    buffer(vm, &output)
}

/// OpenSSL's name for what is wrong with a server's chain, if anything is.
fn verdict(context: &Context, chain: &[CertificateDer<'_>], parsed: &Certificate) -> &'static str {
    let (now, leaf) = (UnixTime::now(), &parsed.tbs_certificate);
    // A certificate that is itself trusted needs no issuer, even if it is an authority's.
    if context.trusted.contains(&chain[0]) {
        return match now.as_secs() {
            now if now > leaf.validity.not_after.to_unix_duration().as_secs() => "CERT_HAS_EXPIRED",
            now if now < leaf.validity.not_before.to_unix_duration().as_secs() => "CERT_NOT_YET_VALID",
            _ => "",
        };
    }
    let verified = ParsedCertificate::try_from(&chain[0]).and_then(|leaf| {
        rustls::client::verify_server_cert_signed_by_trust_anchor(
            &leaf,
            &context.roots,
            &chain[1..],
            now,
            algorithms().all,
        )
    });
    match verified {
        Ok(()) => "",
        Err(_) if leaf.issuer == leaf.subject => "DEPTH_ZERO_SELF_SIGNED_CERT",
        Err(Error::InvalidCertificate(CertificateError::ExpiredContext { .. })) => "CERT_HAS_EXPIRED",
        Err(Error::InvalidCertificate(CertificateError::NotValidYetContext { .. })) => "CERT_NOT_YET_VALID",
        Err(_) => "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
    }
}

fn alternative_names(certificate: &Certificate) -> Data {
    let names = certificate.tbs_certificate.get::<SubjectAltName>().ok().flatten().map(|(_, names)| names.0);
    let describe = |name: GeneralName| match name {
        GeneralName::DnsName(name) => Some(format!("DNS:{name}")),
        GeneralName::IpAddress(bytes) => {
            let short = <[u8; 4]>::try_from(bytes.as_bytes()).map(std::net::IpAddr::from);
            Some(format!("IP Address:{}", short.or(<[u8; 16]>::try_from(bytes.as_bytes()).map(Into::into)).ok()?))
        }
        _ => None,
    };
    Data::List(names.into_iter().flatten().filter_map(describe).map(|name| Data::Text(name.into())).collect())
}

/// Gives `[version, cipher, protocol, server name, verdict, certificate?]`. The certificate is
/// `[bytes, subject, issuer, alternative names, not before, not after]`.
fn describe(vm: &Vm, args: &Args<'_>) -> JsResult {
    let session = state_of::<Session>(vm, args.get(0))?;
    let connection = session.0.connection.borrow();
    let word = |text: Option<&str>| Data::Text(text.unwrap_or_default().into());
    let chain = connection.peer_certificates().unwrap_or_default();
    let leaf = chain.first().and_then(|leaf| Certificate::from_der(leaf).ok());
    let (name, problem) = match (&*connection, &leaf) {
        (Connection::Server(server), Some(_)) => (server.server_name(), ""),
        (Connection::Server(server), None) => (server.server_name(), "UNABLE_TO_GET_ISSUER_CERT"),
        (Connection::Client(_), Some(leaf)) => (None, verdict(&session.0.context, chain, leaf)),
        (Connection::Client(_), None) => (None, "UNABLE_TO_GET_ISSUER_CERT"),
    };
    let certificate = leaf.map_or(Data::Undefined, |leaf| {
        let facts = &leaf.tbs_certificate;
        let [subject, issuer] = [&facts.subject, &facts.issuer].map(|name| word(Some(&name.to_string())));
        let [from, to] = [facts.validity.not_before, facts.validity.not_after]
            .map(|time| Data::Number(time.to_unix_duration().as_millis() as f64));
        Data::List(vec![Data::Buffer(chain[0].to_vec()), subject, issuer, alternative_names(&leaf), from, to])
    });
    let facts = vec![
        word(connection.protocol_version().and_then(|version| version.as_str())),
        word(connection.negotiated_cipher_suite().and_then(|suite| suite.suite().as_str())),
        Data::Text(connection.alpn_protocol().unwrap_or_default().into()),
        word(name),
        word(Some(problem)),
        certificate,
    ];
    drop(connection);
    Data::List(facts).into_value(vm)
}
