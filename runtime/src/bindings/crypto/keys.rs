//! Asymmetric keys, and what is done with them. A format is named by its label in PEM.

use std::sync::Arc;

use upshift_crypto::der::{self, Format};
use upshift_crypto::key::{Key, Kind, Restrictions};
use upshift_crypto::rsa::Padding;
use upshift_crypto::signature::{Message, Salt, Scheme};
use upshift_vm::{Args, JsResult, Member, Value, Vm};
use x509_cert::der::{Decode, Encode};

use super::{deliver, hash, owned, run, throw, truth};
use crate::bindings::bytes::{buffer, size, view};
use crate::bindings::{handle, items, state_of, text};
use crate::pool::Data;

// OpenSSL's numbers.
const PKCS1_PADDING: usize = 1;
const NO_PADDING: usize = 3;
const SALT_AS_DIGEST: i32 = -1;

pub static MEMBERS: &[Member] = &[
    // `fromParts(kind, parts)`
    Member::method("fromParts", 2, |vm, args| {
        let kind = kind(vm, args.get(0), Value::UNDEFINED)?;
        let parts = items(vm, args.get(1))?.iter().map(|&part| owned(vm, part)).collect::<JsResult<Vec<_>>>()?;
        adopt(Key::new(kind, &parts.iter().map(Vec::as_slice).collect::<Vec<_>>())).into_value(vm)
    }),
    // `generate(callback, kind, restrictions, bits, exponent)`
    Member::method("generate", 5, |vm, args| {
        let kind = kind(vm, args.get(1), args.get(2))?;
        let bits = size(args.get(3)) as u32;
        let exponent = size(args.get(4)) as u32;
        run(vm, args, "keygen", move || Ok(adopt(Key::generate(kind, bits, exponent))))
    }),
    // `decode(label, der)`
    Member::method("decode", 2, |vm, args| {
        let format = Format::labelled(&text(vm, args.get(0))?);
        let bytes = owned(vm, args.get(1))?;
        adopt(format.and_then(|format| Key::decode(format, &bytes))).into_value(vm)
    }),
    // `encode(key, label)`
    Member::method("encode", 2, |vm, args| {
        let key = key(vm, args.get(0))?;
        deliver(vm, Format::labelled(&text(vm, args.get(1))?).and_then(|format| key.encode(format)))
    }),
    // It gives no bytes for what is no certificate.
    Member::method("keyOfCertificate", 1, |vm, args| {
        let certificate = x509_cert::Certificate::from_der(&view(vm, args.get(0))?);
        let info = certificate.and_then(|certificate| certificate.tbs_certificate.subject_public_key_info.to_der());
        buffer(vm, &info.unwrap_or_default())
    }),
    Member::method("isLocked", 1, |vm, args| Ok(der::is_locked(&view(vm, args.get(0))?).into())),
    // `unlock(der, passphrase)`
    Member::method("unlock", 2, |vm, args| {
        deliver(vm, der::unlock(&owned(vm, args.get(0))?, &owned(vm, args.get(1))?))
    }),
    // `decryptPbes2(algorithm, bytes, passphrase)`
    Member::method("decryptPbes2", 3, |vm, args| {
        deliver(vm, der::decrypt(&owned(vm, args.get(0))?, &owned(vm, args.get(1))?, &owned(vm, args.get(2))?))
    }),
    // `lock(der, cipher, passphrase)`
    Member::method("lock", 3, |vm, args| {
        deliver(vm, der::lock(&owned(vm, args.get(0))?, &text(vm, args.get(1))?, &owned(vm, args.get(2))?))
    }),
    // `agree(callback, own key, other key)`
    Member::method("agree", 3, |vm, args| {
        let own = key(vm, args.get(1))?;
        let other = key(vm, args.get(2))?;
        run(vm, args, "agree", move || own.agree(&other).map(Data::Buffer))
    }),
    Member::method("sign", 8, |vm, args| {
        let (key, scheme, message) = signing(vm, args)?;
        run(vm, args, "sign", move || key.sign(&scheme, &message).map(Data::Buffer))
    }),
    // The signature comes after the arguments of `sign`.
    Member::method("verify", 9, |vm, args| {
        let (key, scheme, message) = signing(vm, args)?;
        let signature = owned(vm, args.get(8))?;
        run(vm, args, "verify", move || key.verify(&scheme, &message, &signature).map(truth))
    }),
    Member::method("encrypt", 7, |vm, args| crypt(vm, args, Key::encrypt)),
    Member::method("decrypt", 7, |vm, args| crypt(vm, args, Key::decrypt)),
];

fn key(vm: &Vm, value: Value) -> JsResult<Arc<Key>> {
    Ok(Arc::clone(&state_of::<Arc<Key>>(vm, value)?.0))
}

/// Restrictions are `[hash, hash of the mask, least salt]`.
fn kind(vm: &Vm, name: Value, restrictions: Value) -> JsResult<Kind> {
    let restrictions = match restrictions.defined().map(|list| items(vm, list)).transpose()? {
        Some(&[first, second, salt]) => {
            Some(Restrictions { hash: hash(vm, first)?, mask_hash: hash(vm, second)?, least_salt: size(salt) as u8 })
        }
        _ => None,
    };
    Kind::named(&text(vm, name)?, restrictions).map_err(|error| throw(vm, error))
}

/// A key is given as `[handle, kind, parts, restrictions]`.
fn adopt(made: upshift_crypto::Result<Key>) -> Data {
    Data::Later(Box::new(move |vm| {
        let key = made.map_err(|error| throw(vm, error))?;
        let name = Data::Text(key.kind.name().into());
        let parts = Data::List(key.parts.iter().cloned().map(Data::Buffer).collect());
        let restrictions = match key.kind {
            Kind::RsaPss(Some(Restrictions { hash, mask_hash, least_salt })) => Data::List(vec![
                Data::Text(hash.name.into()),
                Data::Text(mask_hash.name.into()),
                Data::Number(least_salt.into()),
            ]),
            _ => Data::Undefined,
        };
        let own = Data::Later(Box::new(move |vm| Ok(handle(vm, Arc::new(key)))));
        Data::List(vec![own, name, parts, restrictions]).into_value(vm)
    }))
}

/// From `(callback, key, message, isDigest, algorithm, isPss, salt length, isDer)`.
fn signing(vm: &Vm, args: &Args<'_>) -> JsResult<(Arc<Key>, Scheme, Message)> {
    let bytes = owned(vm, args.get(2))?;
    let message = if args.get(3).to_boolean() { Message::Digest(bytes) } else { Message::Whole(bytes) };
    let hash = args.get(4).defined().map(|name| hash(vm, name)).transpose()?;
    let salt = match args.get(6).to_int32(vm)? {
        SALT_AS_DIGEST => Salt::AsDigest,
        length => usize::try_from(length).map_or(Salt::Usual, Salt::Bytes),
    };
    let scheme = Scheme { hash, is_pss: args.get(5).to_boolean(), salt, is_der: args.get(7).to_boolean() };
    Ok((key(vm, args.get(1))?, scheme, message))
}

type Crypt = fn(&Key, bool, Padding, &[u8]) -> upshift_crypto::Result<Vec<u8>>;

/// From `(callback, key, usesPrivate, text, padding, algorithm, label)`.
fn crypt(vm: &Vm, args: &Args<'_>, work: Crypt) -> JsResult {
    let key = key(vm, args.get(1))?;
    let uses_private = args.get(2).to_boolean();
    let text = owned(vm, args.get(3))?;
    let padding = match size(args.get(4)) {
        PKCS1_PADDING => Padding::Pkcs1,
        NO_PADDING => Padding::None,
        _ => Padding::Oaep { hash: hash(vm, args.get(5))?, label: owned(vm, args.get(6))? },
    };
    run(vm, args, "rsa", move || work(&key, uses_private, padding, &text).map(Data::Buffer))
}
