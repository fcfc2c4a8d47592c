//! Hashes, HMAC, PBKDF2 and random bytes.

use std::cell::RefCell;

use hex_simd::{AsOut, AsciiCase};
use hmac::digest::core_api::BlockSizeUser;
use hmac::digest::{Digest, KeyInit};
use hmac::{Mac, SimpleHmac};
use upshift_vm::{Args, JsResult, JsString, Member, Value, Vm};

use super::bytes::{buffer, change, encoded, size, view};
use super::{handle, state_of, strings, utf8};
use crate::codec::Encoding;
use crate::pool::{Data, perform};

pub static MEMBERS: &[Member] = &[
    Member::method("algorithms", 0, |vm, _| Ok(strings(vm, ALGORITHMS.iter().map(|algorithm| algorithm.name)))),
    Member::method("createHash", 2, |vm, args| {
        let algorithm = algorithm(vm, args.get(0))?;
        let key = args.get(1).defined().map(|key| view(vm, key)).transpose()?;
        Ok(handle(vm, RefCell::new((algorithm.start)(key.as_deref()))))
    }),
    Member::method("update", 3, |vm, args| {
        let bytes = encoded(vm, args.get(1), Encoding::of(args.get(2)))?;
        state_of::<State>(vm, args.get(0))?.0.borrow_mut().add(&bytes);
        Ok(Value::UNDEFINED)
    }),
    Member::method("copy", 1, |vm, args| {
        Ok(handle(vm, RefCell::new(state_of::<State>(vm, args.get(0))?.0.borrow().fork())))
    }),
    Member::method("digest", 2, |vm, args| {
        shown(vm, &state_of::<State>(vm, args.get(0))?.0.borrow().result(), args.get(1))
    }),
    Member::method("hash", 3, |vm, args| {
        let mut hash = (algorithm(vm, args.get(0))?.start)(None);
        hash.add(&encoded(vm, args.get(1), Encoding::Utf8)?);
        shown(vm, &hash.result(), args.get(2))
    }),
    Member::method("pbkdf2", 6, derive_key),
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

/// A hash or an HMAC that is under way.
trait Running {
    fn add(&mut self, bytes: &[u8]);
    fn fork(&self) -> Box<dyn Running>;
    fn result(&self) -> Vec<u8>;
}

type State = RefCell<Box<dyn Running>>;

trait Hash: Digest + BlockSizeUser + Clone + Sync + 'static {}
impl<D: Digest + BlockSizeUser + Clone + Sync + 'static> Hash for D {}

#[derive(Clone)]
enum Using<D: Hash> {
    Plain(D),
    Keyed(SimpleHmac<D>),
}

impl<D: Hash> Running for Using<D> {
    fn add(&mut self, bytes: &[u8]) {
        match self {
            Using::Plain(hash) => hash.update(bytes),
            Using::Keyed(hmac) => hmac.update(bytes),
        }
    }

    fn fork(&self) -> Box<dyn Running> {
        Box::new(self.clone())
    }

    fn result(&self) -> Vec<u8> {
        match self.clone() {
            Using::Plain(hash) => hash.finalize().to_vec(),
            Using::Keyed(hmac) => hmac.finalize().into_bytes().to_vec(),
        }
    }
}

struct Algorithm {
    name: &'static str,
    /// With a key, an HMAC.
    start: fn(Option<&[u8]>) -> Box<dyn Running>,
    /// `(password, salt, rounds, key)`
    derive: fn(&[u8], &[u8], u32, &mut [u8]),
}

fn start<D: Hash>(key: Option<&[u8]>) -> Box<dyn Running> {
    let keyed = |key| Using::Keyed(KeyInit::new_from_slice(key).expect("HMAC takes a key of any length"));
    Box::new(key.map_or_else(|| Using::Plain(D::new()), keyed))
}

macro_rules! algorithms {
    ($($name:literal $hash:ty,)*) => {
        static ALGORITHMS: &[Algorithm] = &[$(Algorithm { name: $name, start: start::<$hash>, derive: pbkdf2::pbkdf2_hmac::<$hash> }),*];
    };
}

algorithms! {
    "md5" md5::Md5,
    "sha1" sha1::Sha1,
    "sha224" sha2::Sha224,
    "sha256" sha2::Sha256,
    "sha384" sha2::Sha384,
    "sha512" sha2::Sha512,
    "sha512-224" sha2::Sha512_224,
    "sha512-256" sha2::Sha512_256,
}

fn algorithm(vm: &Vm, name: Value) -> JsResult<&'static Algorithm> {
    let name = utf8(name.to_js_string(vm)?.text(vm));
    let found = ALGORITHMS.iter().find(|algorithm| algorithm.name == name);
    found.ok_or_else(|| vm.error(format_args!("Digest method not supported: {name}")))
}

/// `pbkdf2(callback, algorithm, password, salt, rounds, length)`
fn derive_key(vm: &Vm, args: &Args<'_>) -> JsResult {
    let derive = algorithm(vm, args.get(1))?.derive;
    let rounds = args.get(4).to_uint32(vm)?;
    let mut key = vec![0; args.get(5).to_uint32(vm)? as usize];
    let password = view(vm, args.get(2))?.to_vec();
    let salt = view(vm, args.get(3))?.to_vec();
    perform(vm, args.get(0), ("pbkdf2", Vec::new()), move || {
        derive(&password, &salt, rounds, &mut key);
        Ok(Data::Buffer(key))
    })
}
