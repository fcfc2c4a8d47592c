//! `upshift_crypto`, for the library. Here are hashes, derived keys and random bytes.
//!
//! A function whose first argument is a callback works on the pool, or at once if that is `undefined`.

pub mod ciphers;
pub mod keys;

use std::cell::RefCell;

use hex_simd::{AsOut, AsciiCase};
use upshift_crypto::hash::{HASHES, Hash, Running};
use upshift_crypto::{Error, kdf, numbers};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{Args, JsResult, JsString, Member, Throw, Value, Vm};

use super::bytes::{buffer, change, encoded, size, view};
use super::{handle, state_of, text, utf8};
use crate::codec::Encoding;
use crate::library;
use crate::pool::{Data, perform};

type State = RefCell<Box<dyn Running>>;

pub static MEMBERS: &[Member] = &[
    Member::method("algorithms", 0, |vm, _| {
        let row =
            |hash: &Hash| Data::List(vec![Data::Text(hash.name.into()), hash.size.into(), truth(hash.is_extendable())]);
        Data::List(HASHES.iter().map(row).collect()).into_value(vm)
    }),
    Member::method("createHash", 1, |vm, args| Ok(handle(vm, RefCell::new((hash(vm, args.get(0))?.start)()))))
        .costs(Cost::steps(150)),
    Member::method("createHmac", 2, |vm, args| {
        let running = hash(vm, args.get(0))?.start_hmac(&encoded(vm, args.get(1), Encoding::Utf8)?);
        Ok(handle(vm, RefCell::new(running.map_err(|error| throw(vm, error))?)))
    }),
    Member::method("update", 3, |vm, args| {
        let bytes = encoded(vm, args.get(1), Encoding::of(args.get(2)))?;
        state_of::<State>(vm, args.get(0))?.0.borrow_mut().add(&bytes);
        Ok(Value::UNDEFINED)
    })
    .costs(Cost::steps(100).per(Size::Arguments, 0.7)),
    Member::method("copy", 1, |vm, args| {
        Ok(handle(vm, RefCell::new(state_of::<State>(vm, args.get(0))?.0.borrow().fork())))
    }),
    // `digest(state, encoding, length)`
    Member::method("digest", 3, |vm, args| {
        shown(vm, &state_of::<State>(vm, args.get(0))?.0.borrow().result(size(args.get(2))), args.get(1))
    })
    .costs(Cost::steps(150)),
    Member::method("hash", 3, |vm, args| {
        let digest = hash(vm, args.get(0))?.of(&encoded(vm, args.get(1), Encoding::Utf8)?);
        shown(vm, &digest, args.get(2))
    })
    .costs(Cost::steps(100).per(Size::Arguments, 0.7)),
    // `hashOnPool(callback, algorithm, data, length, key)`, where a key makes it an HMAC.
    Member::method("hashOnPool", 5, |vm, args| {
        let hash = hash(vm, args.get(1))?;
        let data = owned(vm, args.get(2))?;
        let length = size(args.get(3));
        let key = args.get(4).defined().map(|key| owned(vm, key)).transpose()?;
        run(vm, args, "hash", move || {
            let mut running = key.map_or_else(|| Ok((hash.start)()), |key| hash.start_hmac(&key))?;
            running.add(&data);
            Ok(Data::Buffer(running.result(length)))
        })
    }),
    // `pbkdf2(callback, length, password, salt, algorithm, rounds)`
    Member::method("pbkdf2", 6, |vm, args| {
        let hash = hash(vm, args.get(4))?;
        let rounds = args.get(5).to_uint32(vm)?;
        derive(vm, args, "pbkdf2", move |password, salt, length| hash.pbkdf2(password, salt, rounds, length))
    }),
    // `hkdf(callback, length, secret, salt, algorithm, info)`
    Member::method("hkdf", 6, |vm, args| {
        let hash = hash(vm, args.get(4))?;
        let info = owned(vm, args.get(5))?;
        derive(vm, args, "hkdf", move |secret, salt, length| hash.hkdf(secret, salt, &info, length))
    }),
    // `scrypt(callback, length, password, salt, log2 of the cost, block size, lanes)`
    Member::method("scrypt", 7, |vm, args| {
        let costs = [4, 5, 6].map(|index| size(args.get(index)) as u32);
        derive(vm, args, "scrypt", move |password, salt, length| kdf::scrypt(password, salt, costs, length))
    }),
    // `argon2(callback, length, message, nonce, lanes, memory, passes, variant, secret, associated data)`
    Member::method("argon2", 10, |vm, args| {
        let costs = [4, 5, 6].map(|index| size(args.get(index)) as u32);
        let variant = text(vm, args.get(7))?;
        let secret = owned(vm, args.get(8))?;
        let associated = owned(vm, args.get(9))?;
        derive(vm, args, "argon2", move |message, nonce, length| {
            kdf::argon2(&variant, [message, nonce, &secret, &associated], costs, length)
        })
    }),
    // `randomPrime(callback, bits, isSafe)`
    Member::method("randomPrime", 3, |vm, args| {
        let bits = args.get(1).to_uint32(vm)?;
        let is_safe = args.get(2).to_boolean();
        run(vm, args, "prime", move || numbers::random_prime(bits, is_safe).map(Data::Buffer))
    }),
    // `isPrime(callback, candidate, isSafe)`
    Member::method("isPrime", 3, |vm, args| {
        let candidate = owned(vm, args.get(1))?;
        let is_safe = args.get(2).to_boolean();
        run(vm, args, "prime", move || numbers::is_prime(&candidate, is_safe).map(truth))
    }),
    // `power(base, exponent, modulus)`
    Member::method("power", 3, |vm, args| {
        deliver(vm, numbers::power(&owned(vm, args.get(0))?, &owned(vm, args.get(1))?, &owned(vm, args.get(2))?))
    }),
    Member::method("random", 2, |vm, args| {
        let mut bytes = vec![0; args.get(1).to_uint32(vm)? as usize];
        perform(vm, args.get(0), ("getrandom", Vec::new()), move || {
            rand::fill(&mut bytes[..]);
            Ok(Data::Buffer(bytes))
        })
    }),
    Member::method("randomFill", 1, |vm, args| change(vm, args.get(0), rand::fill).map(|()| args.get(0))),
    Member::method("randomBelow", 1, |_, args| Ok(rand::random_range(0..size(args.get(0)).max(1)).into())),
    Member::method("randomUuid", 0, random_uuid),
    Member::method("equalInConstantTime", 2, |vm, args| {
        Ok(bool::from(subtle::ConstantTimeEq::ct_eq(&*view(vm, args.get(0))?, &view(vm, args.get(1))?)).into())
    }),
];

/// A Buffer, or with the number of an encoding a string.
fn shown(vm: &Vm, bytes: &[u8], encoding: Value) -> JsResult {
    if encoding.is_undefined() { buffer(vm, bytes) } else { Encoding::of(encoding).decode(vm, bytes) }
}

/// Of version 4, in RFC 9562.
fn random_uuid(vm: &Vm, _: &Args<'_>) -> JsResult {
    let mut bytes: [u8; 16] = rand::random();
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let mut digits = [0; 32];
    _ = hex_simd::encode(&bytes, digits.as_mut_slice().as_out(), AsciiCase::Lower);
    let uuid = JsString::latin1_with(vm, 36, |text| {
        text.fill(b'-');
        for (dashes, group) in [0..8, 8..12, 12..16, 16..20, 20..32].into_iter().enumerate() {
            text[group.start + dashes..group.end + dashes].copy_from_slice(&digits[group]);
        }
    });
    Ok(uuid.into())
}

fn hash(vm: &Vm, name: Value) -> JsResult<&'static Hash> {
    let found = Hash::named(&utf8(name.to_js_string(vm)?.text(vm)));
    found.map_err(|error| throw(vm, error))
}

/// A string stands for its UTF-8.
fn owned(vm: &Vm, value: Value) -> JsResult<Vec<u8>> {
    Ok(encoded(vm, value, Encoding::Utf8)?.into_owned())
}

fn truth(answer: bool) -> Data {
    Data::Later(Box::new(move |_| Ok(answer.into())))
}

fn throw(vm: &Vm, Error { code, reason }: Error) -> Throw {
    let made =
        library::call(vm, "internal/crypto/common", "failure", &[vm.string(code).into(), vm.string(reason).into()]);
    made.map_or_else(|thrown| thrown, |error| vm.throw(error))
}

fn deliver(vm: &Vm, result: Result<Vec<u8>, Error>) -> JsResult {
    buffer(vm, &result.map_err(|error| throw(vm, error))?)
}

fn run(
    vm: &Vm,
    args: &Args<'_>,
    job: &'static str,
    work: impl FnOnce() -> Result<Data, Error> + Send + 'static,
) -> JsResult {
    perform(vm, args.get(0), (job, Vec::new()), move || {
        Ok(work().unwrap_or_else(|error| Data::Later(Box::new(move |vm| Err(throw(vm, error))))))
    })
}

/// For a function whose arguments begin with `(callback, length, secret, salt)`.
fn derive(
    vm: &Vm,
    args: &Args<'_>,
    job: &'static str,
    work: impl FnOnce(&[u8], &[u8], usize) -> Result<Vec<u8>, Error> + Send + 'static,
) -> JsResult {
    let length = size(args.get(1));
    let secret = owned(vm, args.get(2))?;
    let salt = owned(vm, args.get(3))?;
    run(vm, args, job, move || work(&secret, &salt, length).map(Data::Buffer))
}
