//! The thin layer of Rust under the library. Each table is what `binding(NAME)` gives.
//!
//! Only the library calls these, and it has checked the program's arguments. Even so, a wrong value is an exception.

pub mod bytes;
mod child;
pub mod context;
mod credentials;
mod crypto;
pub mod descriptors;
mod dns;
mod equality;
pub mod error;
mod formats;
mod fs;
pub mod heap;
mod histogram;
mod http;
pub mod module_records;
mod net;
pub mod port;
pub mod process;
pub mod script;
mod system;
pub mod tasks;
mod text;
mod tls;
mod url;
mod values;
mod zlib;

use std::borrow::Cow;

use upshift_vm::{
    Attributes, Gc, Instance, Intrinsic, JsArray, JsResult, List, Member, Object, Text, Trace, Tracer, Value, Vm,
};

use crate::codec::Encoding;
pub use heap::{expose_gc, gc};

static TABLES: &[(&str, &[Member])] = &[
    ("addons", crate::addons::MEMBERS),
    ("bytes", bytes::MEMBERS),
    ("child", child::MEMBERS),
    ("ciphers", crypto::ciphers::MEMBERS),
    ("context", context::MEMBERS),
    ("credentials", credentials::MEMBERS),
    ("crypto", crypto::MEMBERS),
    ("descriptors", descriptors::MEMBERS),
    ("dns", dns::MEMBERS),
    ("formats", formats::MEMBERS),
    ("fs", fs::MEMBERS),
    ("heap", heap::MEMBERS),
    ("histogram", histogram::MEMBERS),
    ("http", http::MEMBERS),
    ("keys", crypto::keys::MEMBERS),
    ("loop", tasks::MEMBERS),
    ("moduleRecords", module_records::MEMBERS),
    ("net", net::MEMBERS),
    ("port", port::MEMBERS),
    ("process", process::MEMBERS),
    ("script", script::MEMBERS),
    ("system", system::MEMBERS),
    ("text", text::MEMBERS),
    ("tls", tls::MEMBERS),
    ("typescript", crate::typescript::MEMBERS),
    ("url", url::MEMBERS),
    ("values", values::MEMBERS),
    ("worker", crate::worker::MEMBERS),
    ("zlib", zlib::MEMBERS),
];

pub fn get(vm: &Vm, name: &str) -> JsResult {
    let table = TABLES.iter().find(|table| table.0 == name);
    Ok(object_of(vm, table.ok_or_else(|| vm.error(format_args!("There is no binding '{name}'")))?.1).into())
}

/// An object whose members are made when they are first used.
pub fn object_of(vm: &Vm, members: &'static [Member]) -> Gc<Object> {
    let object = Object::new(vm);
    object.define_members(vm, members);
    object
}

/// A Rust value that holds nothing of the heap, inside an object that the library keeps.
pub struct Opaque<T>(pub T);

impl<T> Trace for Opaque<T> {
    fn trace(&self, _: &mut Tracer) {}
}

pub fn handle<T: 'static>(vm: &Vm, state: T) -> Value {
    Instance::new(vm, vm.intrinsic(Intrinsic::ObjectPrototype), Opaque(Box::new(state))).into()
}

pub fn state_of<T: 'static>(vm: &Vm, handle: Value) -> JsResult<Gc<Instance<Opaque<Box<T>>>>> {
    handle.as_instance().ok_or_else(|| vm.type_error("This is not the handle that was expected"))
}

/// The elements of an array that the library has made.
pub fn items<'a>(vm: &Vm, list: Value) -> JsResult<&'a [Value]> {
    let items =
        list.as_array().and_then(|array| array.values()).filter(|items| !items.iter().any(|item| item.is_hole()));
    items.ok_or_else(|| vm.type_error("Expected an array without holes"))
}

pub fn texts(vm: &Vm, list: Value) -> JsResult<Vec<String>> {
    items(vm, list)?.iter().map(|&item| text(vm, item)).collect()
}

pub fn array(vm: &Vm, values: &[Value]) -> Value {
    JsArray::from_values(vm, values).into()
}

pub fn strings(vm: &Vm, texts: impl Iterator<Item = impl AsRef<str>>) -> Value {
    array(vm, &List::<Value>::collect(vm, texts.map(|text| vm.string(text.as_ref()).into())))
}

pub fn record<const N: usize>(vm: &Vm, fields: [(&str, Value); N]) -> Value {
    let object = Object::new(vm);
    fields.iter().for_each(|&(key, value)| object.put(vm, vm.key(key), value, Attributes::DEFAULT));
    object.into()
}

/// ToString, for Rust. A lone surrogate becomes U+FFFD.
pub fn text(vm: &Vm, value: Value) -> JsResult<String> {
    Ok(utf8(value.to_js_string(vm)?.text(vm)).into_owned())
}

pub fn utf8(text: Text<'_>) -> Cow<'_, str> {
    match text {
        // SAFETY: ASCII is UTF-8.
        Text::Latin1(units) if units.is_ascii() => unsafe { str::from_utf8_unchecked(units) }.into(),
        // SAFETY: the encoder makes nothing but UTF-8.
        _ => unsafe { String::from_utf8_unchecked(Encoding::Utf8.to_vec(text)) }.into(),
    }
}

/// A bad byte becomes U+FFFD.
pub fn decode_utf8(vm: &Vm, bytes: &[u8]) -> JsResult {
    Encoding::Utf8.decode(vm, bytes)
}

/// A string whose length a program has chosen.
pub fn string(vm: &Vm, text: &str) -> JsResult {
    decode_utf8(vm, text.as_bytes())
}
