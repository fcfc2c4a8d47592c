//! Strings to bytes and back, for `Buffer`, `TextEncoder` and `TextDecoder`.

use std::cell::RefCell;

use encoding_rs::{Decoder, DecoderResult};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{Args, Gc, Intrinsic, JsResult, Member, Object, Text, Value, Vm};

use super::bytes::{allocate, change, copied, prototype, size, view};
use super::{array, handle, state_of, string, text};
use crate::codec::{Encoding, try_decode_base64, try_decode_utf8};

pub static MEMBERS: &[Member] = &[
    Member::method("encode", 2, |vm, args| encode(vm, prototype(vm)?, args.get(0), Encoding::of(args.get(1))))
        .costs(Cost::steps(30).per(Size::Argument(0), 0.3)),
    Member::method("encodePlain", 1, |vm, args| {
        encode(vm, vm.intrinsic(Intrinsic::Uint8ArrayPrototype), args.get(0), Encoding::Utf8)
    })
    .costs(Cost::steps(30).per(Size::Argument(0), 0.3)),
    Member::method("byteLength", 2, |vm, args| Ok(Encoding::of(args.get(1)).measure(units(vm, args.get(0))?).into()))
        .costs(Cost::steps(30).per(Size::Argument(0), 0.3)),
    Member::method("write", 5, write).costs(Cost::steps(30).per(Size::Argument(0), 0.3)),
    Member::method("encodeInto", 2, |vm, args| {
        let text = units(vm, args.get(0))?;
        let (written, read) = change(vm, args.get(1), |bytes| Encoding::Utf8.write(text, bytes))?;
        Ok(array(vm, &[read.into(), written.into()]))
    })
    .costs(Cost::steps(30).per(Size::Argument(0), 0.3)),
    Member::method("decode", 4, |vm, args| {
        let start = args.get(2).to_length(vm)? as usize;
        let end = args.get(3).to_length(vm)? as usize;
        let bytes = view(vm, args.get(0))?;
        Encoding::of(args.get(1)).decode(vm, bytes.get(start..end.min(bytes.len())).unwrap_or_default())
    })
    .costs(Cost::steps(15).per(Size::Result, 0.3)),
    Member::method("decodeWhole", 2, decode_whole).costs(Cost::steps(15).per(Size::Result, 0.3)),
    Member::method("toBase64", 1, to_base64).costs(Cost::steps(30).per(Size::Argument(0), 0.3)),
    Member::method("fromBase64", 1, |vm, args| {
        as_latin1(units(vm, args.get(0))?, |digits| try_decode_base64(vm, digits))
            .flatten()
            .unwrap_or(Ok(Value::UNDEFINED))
    })
    .costs(Cost::steps(30).per(Size::Argument(0), 0.3)),
    Member::method("isUtf8", 1, |vm, args| Ok(simdutf8::basic::from_utf8(&view(vm, args.get(0))?).is_ok().into()))
        .costs(Cost::steps(5).per(Size::Argument(0), Cost::BULK)),
    Member::method("isAscii", 1, |vm, args| Ok(view(vm, args.get(0))?.is_ascii().into()))
        .costs(Cost::steps(5).per(Size::Argument(0), Cost::BULK)),
    Member::method("encodingName", 1, |vm, args| {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(text(vm, args.get(0))?.as_bytes());
        encoding.map_or(Ok(Value::UNDEFINED), |encoding| Ok(vm.intern(&encoding.name().to_ascii_lowercase()).into()))
    }),
    Member::method("createDecoder", 2, create_decoder),
    Member::method("runDecoder", 4, run_decoder).costs(Cost::steps(15).per(Size::Result, 0.3)),
];

#[inline]
pub fn units<'a>(vm: &Vm, value: Value) -> JsResult<Text<'a>> {
    Ok(value.to_js_string(vm)?.text(vm))
}

fn encode(vm: &Vm, prototype: Gc<Object>, value: Value, encoding: Encoding) -> JsResult {
    let text = units(vm, value)?;
    let array = allocate(vm, prototype, encoding.measure(text))?.into();
    if change(vm, array, |bytes| encoding.fill(text, bytes))? {
        return Ok(array);
    }
    copied(vm, prototype, &encoding.irregular(text))
}

/// `write(buffer, text, encoding, start, end)` gives the number of bytes.
fn write(vm: &Vm, args: &Args<'_>) -> JsResult {
    let text = units(vm, args.get(1))?;
    change(vm, args.get(0), |bytes| {
        let end = size(args.get(4)).min(bytes.len());
        Encoding::of(args.get(2)).write(text, bytes.get_mut(size(args.get(3))..end).unwrap_or_default()).0.into()
    })
}

/// `None` if a unit is no byte.
fn as_latin1<T>(text: Text<'_>, body: impl FnOnce(&[u8]) -> T) -> Option<T> {
    match text {
        Text::Latin1(bytes) => Some(body(bytes)),
        Text::Utf16(units) => units.iter().all(|&unit| unit <= 0xff).then(|| body(&Encoding::Latin1.to_vec(text))),
    }
}

fn to_base64(vm: &Vm, args: &Args<'_>) -> JsResult {
    as_latin1(units(vm, args.get(0))?, |bytes| Encoding::Base64.decode(vm, bytes)).unwrap_or(Ok(Value::UNDEFINED))
}

/// `decodeWhole(bytes, keepsByteOrderMark)` gives `undefined` unless they are valid UTF-8.
fn decode_whole(vm: &Vm, args: &Args<'_>) -> JsResult {
    let bytes = view(vm, args.get(0))?;
    let rest = bytes.strip_prefix("\u{feff}".as_bytes()).filter(|_| !args.get(1).to_boolean());
    try_decode_utf8(vm, rest.unwrap_or(&bytes)).unwrap_or(Ok(Value::UNDEFINED))
}

/// `createDecoder(label, keepsByteOrderMark)`
fn create_decoder(vm: &Vm, args: &Args<'_>) -> JsResult {
    let encoding = encoding_rs::Encoding::for_label(text(vm, args.get(0))?.as_bytes()).unwrap_or(encoding_rs::UTF_8);
    let decoder = match args.get(1).to_boolean() {
        true => encoding.new_decoder_without_bom_handling(),
        false => encoding.new_decoder_with_bom_removal(),
    };
    Ok(handle(vm, RefCell::new(decoder)))
}

/// `runDecoder(decoder, bytes, isLast, isFatal)` gives `undefined` for bytes that are fatally malformed.
fn run_decoder(vm: &Vm, args: &Args<'_>) -> JsResult {
    let decoder = state_of::<RefCell<Decoder>>(vm, args.get(0))?;
    let bytes = view(vm, args.get(1))?;
    let mut decoder = decoder.0.borrow_mut();
    let is_last = args.get(2).to_boolean();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
    if !args.get(3).to_boolean() {
        _ = decoder.decode_to_string(&bytes, &mut text, is_last);
    } else if decoder.decode_to_string_without_replacement(&bytes, &mut text, is_last).0 != DecoderResult::InputEmpty {
        return Ok(Value::UNDEFINED);
    }
    drop(decoder);
    string(vm, &text)
}
