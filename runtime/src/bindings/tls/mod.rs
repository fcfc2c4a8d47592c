//! TLS, as a machine that turns bytes into bytes. The library moves them.
//!
//! As in Node, the handshake succeeds whatever the peer's certificate is worth. The library asks for the verdict, and
//! ends the connection before it sends or delivers any data.

mod certificate;
mod constraints;
mod context;
mod key_log;
mod settings;
mod trust;

use std::cell::RefCell;
use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::UnixTime;
use rustls::server::Acceptor;
use rustls::{Connection, Error, InvalidMessage, PeerIncompatible};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use self::certificate::Certificate;
use self::context::Context;
use self::key_log::KeyLog;
use self::settings::Settings;
use self::trust::{Question, Role, Verdict};
use super::bytes::{buffer, view};
use super::{handle, state_of, string};
use crate::pool::Data;

/// More than the longest secret that a key can be stretched to.
const MOST_EXPORTED_BYTES: u64 = 1 << 16;

pub static MEMBERS: &[Member] = &[
    Member::method("readAuthorities", 1, context::read_authorities),
    Member::method("listAuthorities", 1, context::list_authorities),
    Member::method("createContext", 5, context::create),
    Member::method("awaitHello", 0, |vm, _| Ok(handle(vm, RefCell::new(Acceptor::default())))),
    Member::method("readHello", 2, read_hello),
    Member::method("open", 2, open),
    Member::method("decrypt", 3, decrypt),
    Member::method("encrypt", 3, encrypt),
    Member::method("describe", 1, describe),
    Member::method("readCertificate", 1, |vm, args| certificate(vm, args.get(0))?.describe().into_value(vm)),
    Member::method("namesAsIssuer", 2, |vm, args| {
        let issuer = certificate(vm, args.get(1))?;
        let may_issue = issuer.key_usage.is_none_or(|usage| usage.key_cert_sign());
        Ok((may_issue && certificate(vm, args.get(0))?.names_as_issuer(&issuer)).into())
    }),
    Member::method("readSystemAuthorities", 0, context::read_system_authorities),
    Member::method("ownCertificate", 1, own_certificate),
    Member::method("exportKeyingMaterial", 4, export_keying_material),
];

struct Session {
    context: Arc<Context>,
    connection: RefCell<Connection>,
    key_log: Arc<KeyLog>,
}

fn certificate(vm: &Vm, bytes: Value) -> JsResult<Certificate> {
    Certificate::parse(&(*view(vm, bytes)?).into()).map_err(|error| vm.error(error))
}

fn word(text: Option<&str>) -> Data {
    Data::Text(text.unwrap_or_default().into())
}

/// OpenSSL's name for the failure where it has a close one, and then rustls' words.
fn describe_error(error: &Error) -> String {
    use PeerIncompatible::{NoCipherSuitesInCommon, NoKxGroupsInCommon, NoSignatureSchemesInCommon};
    let name = match error {
        Error::AlertReceived(alert) => &format!("ALERT_{alert:?}"),
        Error::NoCertificatesPresented => "PEER_DID_NOT_RETURN_A_CERTIFICATE",
        Error::NoApplicationProtocol => "NO_APPLICATION_PROTOCOL",
        Error::DecryptError => "DECRYPTION_FAILED_OR_BAD_RECORD_MAC",
        Error::PeerIncompatible(NoCipherSuitesInCommon | NoSignatureSchemesInCommon) => "NO_SHARED_CIPHER",
        Error::PeerIncompatible(NoKxGroupsInCommon) => "NO_SUITABLE_KEY_SHARE",
        Error::PeerIncompatible(_) => "UNSUPPORTED_PROTOCOL",
        Error::InvalidMessage(InvalidMessage::InvalidContentType) => "WRONG_VERSION_NUMBER",
        _ => "PROTOCOL_ERROR",
    };
    format!("{name}: {error}")
}

/// `readHello(awaitHello(), bytes)` lets a server see what a client wants before it chooses a context. It gives
/// `undefined` while more must come, and then `[server name, protocols?]`, or `[]` for bytes that are no hello.
fn read_hello(vm: &Vm, args: &Args<'_>) -> JsResult {
    let state = state_of::<RefCell<Acceptor>>(vm, args.get(0))?;
    let bytes = view(vm, args.get(1))?;
    let mut input = &*bytes;
    let mut acceptor = state.0.borrow_mut();
    let facts = loop {
        if input.is_empty() {
            return Ok(Value::UNDEFINED);
        }
        match acceptor.read_tls(&mut input).ok().and_then(|_| acceptor.accept().ok()) {
            None => break Vec::new(),
            Some(None) => {}
            Some(Some(accepted)) => {
                let hello = accepted.client_hello();
                let protocols = hello.alpn().map(|names| names.map(|name| Data::Text(name.to_vec())).collect());
                break vec![word(hello.server_name()), protocols.map_or(Data::Undefined, Data::List)];
            }
        }
    };
    drop(acceptor);
    Data::List(facts).into_value(vm)
}

/// `open(context, settings)` gives a session, or the text of an error.
fn open(vm: &Vm, args: &Args<'_>) -> JsResult {
    let context = Context::of(vm, args.get(0))?;
    let key_log = Arc::<KeyLog>::default();
    match Settings::read(vm, args.get(1))?.open(&context, key_log.clone()) {
        Ok(mut connection) => {
            connection.set_buffer_limit(None);
            Ok(handle(vm, Session { context, connection: connection.into(), key_log }))
        }
        Err(error) => string(vm, &describe_error(&error)),
    }
}

/// `decrypt(session, bytes, logsKeys)` gives `[plain bytes, state, lines of the key log]`. The state is `handshaking`,
/// `open`, `ended`, or the text of an error.
fn decrypt(vm: &Vm, args: &Args<'_>) -> JsResult {
    let session = state_of::<Session>(vm, args.get(0))?;
    let bytes = view(vm, args.get(1))?;
    let mut input = &*bytes;
    let mut connection = session.0.connection.borrow_mut();
    let mut plain = Vec::new();
    let mut failure = None;
    let mut has_ended = false;
    if args.get(2).to_boolean() {
        session.0.key_log.start();
    }
    while !input.is_empty() && failure.is_none() && !has_ended {
        let read = connection.read_tls(&mut input).map_err(|error| Error::General(error.to_string()));
        failure = read.and_then(|_| connection.process_new_packets()).err();
        // It fails with WouldBlock unless the peer has said that it is done.
        has_ended = connection.reader().read_to_end(&mut plain).is_ok();
    }
    let state = match (failure, connection.is_handshaking(), has_ended) {
        (Some(error), ..) => describe_error(&error),
        // Anyone can send that alert before there are keys, so it must not pass for the end of a handshake.
        (None, true, true) => describe_error(&Error::HandshakeNotComplete),
        (None, true, false) => "handshaking".into(),
        (None, false, true) => "ended".into(),
        (None, false, false) => "open".into(),
    };
    drop(connection);
    let key_lines = session.0.key_log.stop().into_iter().map(|line| Data::Buffer(line.into())).collect();
    Data::List(vec![Data::Buffer(plain), Data::Text(state.into()), Data::List(key_lines)]).into_value(vm)
}

/// `encrypt(session, bytes, ends)` gives all that is to be sent now.
fn encrypt(vm: &Vm, args: &Args<'_>) -> JsResult {
    let session = state_of::<Session>(vm, args.get(0))?;
    let plain = view(vm, args.get(1))?;
    let mut connection = session.0.connection.borrow_mut();
    let mut output = Vec::new();
    let written = connection.writer().write_all(&plain);
    if args.get(2).to_boolean() {
        connection.send_close_notify();
    }
    while connection.wants_write() && connection.write_tls(&mut output).is_ok() {}
    drop(connection);
    written.map_err(|error| vm.error(error))?;
    buffer(vm, &output)
}

/// Gives `[version, suite, protocol, server name, problem or "", certificates from the peer's own up, how many
/// the peer sent]`.
fn describe(vm: &Vm, args: &Args<'_>) -> JsResult {
    let session = state_of::<Session>(vm, args.get(0))?;
    let context = &session.0.context;
    let connection = session.0.connection.borrow();
    let (role, name) = match &*connection {
        Connection::Server(server) => (Role::Client, server.server_name()),
        Connection::Client(_) => (Role::Server, None),
    };
    let mut chain = connection.peer_certificates().unwrap_or_default().iter().map(Certificate::parse);
    let leaf = chain.next();
    let offered: Vec<_> = chain.flatten().collect();
    let verdict = match &leaf {
        Some(Ok(leaf)) if !connection.is_handshaking() => {
            let now = Duration::from_secs(UnixTime::now().as_secs());
            let allows_partial_chain = context.allows_partial_chain;
            Question { trusted: context.trusted(), allows_partial_chain, offered: &offered, role, now }.judge(leaf)
        }
        _ => Verdict { path: Vec::new(), result: Err("UNABLE_TO_GET_ISSUER_CERT") },
    };
    let facts = vec![
        word(connection.protocol_version().and_then(|version| version.as_str())),
        word(connection.negotiated_cipher_suite().and_then(|suite| suite.suite().as_str())),
        Data::Text(connection.alpn_protocol().unwrap_or_default().into()),
        word(name),
        word(verdict.result.err()),
        Data::List(verdict.path.iter().map(|certificate| Data::Buffer(certificate.der.to_vec())).collect()),
        Data::Number((1 + offered.len()) as f64),
    ];
    drop(connection);
    Data::List(facts).into_value(vm)
}

/// `ownCertificate(context)` gives the bytes of its first, if it has one.
fn own_certificate(vm: &Vm, args: &Args<'_>) -> JsResult {
    let context = Context::of(vm, args.get(0))?;
    context.identities.0.first().map_or(Ok(Value::UNDEFINED), |identity| buffer(vm, &identity.cert[0]))
}

/// `exportKeyingMaterial(session, length, label, context?)`
fn export_keying_material(vm: &Vm, args: &Args<'_>) -> JsResult {
    let session = state_of::<Session>(vm, args.get(0))?;
    let length = args.get(1).to_length(vm)?;
    let label = view(vm, args.get(2))?;
    let context = args.get(3).defined().map(|context| view(vm, context)).transpose()?;
    if length >= MOST_EXPORTED_BYTES
        || context.as_ref().is_some_and(|context| context.len() as u64 >= MOST_EXPORTED_BYTES)
    {
        return Err(vm.error("The keying material or its context is too long"));
    }
    let material =
        session.0.connection.borrow().export_keying_material(vec![0; length as usize], &label, context.as_deref());
    buffer(vm, &material.map_err(|error| vm.error(error))?)
}
