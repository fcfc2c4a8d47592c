//! Buffers, and the encodings between them and strings.

use std::cell::RefCell;
use std::ops::Deref;

use base64::Engine;
use base64::alphabet::STANDARD as ALPHABET;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD, URL_SAFE_NO_PAD};
use encoding_rs::{Decoder, DecoderResult};
use upshift_vm::typed_array::DataView;
use upshift_vm::typed_array::{ElementType, TypedArray};
use upshift_vm::{Args, Field, Gc, JsResult, JsString, Loan, Member, Name, Object, Text, Value, Vm, trace_fields};

use super::{decode_utf8, handle, state_of, string, text, utf8};
use crate::library;

pub static MEMBERS: &[Member] = &[
    Member::method("encode", 2, |vm, args| buffer(vm, &encoded(vm, args.get(0), Encoding::of(args.get(1)))?)),
    Member::method("byteLength", 2, |vm, args| Ok(encoded(vm, args.get(0), Encoding::of(args.get(1)))?.len().into())),
    Member::method("decode", 4, |vm, args| {
        let start = args.get(2).to_length(vm)? as usize;
        let end = args.get(3).to_length(vm)? as usize;
        let bytes = view(vm, args.get(0))?;
        decode(vm, bytes.get(start..end.min(bytes.len())).unwrap_or_default(), Encoding::of(args.get(1)))
    }),
    Member::method("compare", 2, |vm, args| Ok(Value::int(view(vm, args.get(0))?.cmp(&view(vm, args.get(1))?) as i32))),
    Member::method("find", 4, find),
    Member::method("isUtf8", 1, |vm, args| Ok(str::from_utf8(&view(vm, args.get(0))?).is_ok().into())),
    Member::method("encodingName", 1, |vm, args| {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(text(vm, args.get(0))?.as_bytes());
        encoding.map_or(Ok(Value::UNDEFINED), |encoding| string(vm, &encoding.name().to_ascii_lowercase()))
    }),
    Member::method("createDecoder", 2, create_decoder),
    Member::method("runDecoder", 4, run_decoder),
];

/// The library names an encoding by its place here.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Latin1,
    Ascii,
    Utf16,
    Hex,
    Base64,
    Base64Url,
}

impl Encoding {
    pub fn of(number: Value) -> Encoding {
        use Encoding::*;
        let all = [Utf8, Latin1, Ascii, Utf16, Hex, Base64, Base64Url];
        number.as_index().and_then(|index| all.get(index as usize).copied()).unwrap_or(Utf8)
    }
}

/// The bytes of a typed array, a DataView or an ArrayBuffer. They are good until the program runs again.
pub fn view(vm: &Vm, value: Value) -> JsResult<Loan<[u8]>> {
    let cells = if let Some(array) = value.as_typed_array() {
        array.current_length(vm);
        array.bytes()
    } else if let Some(buffer) = value.as_array_buffer() {
        buffer.bytes(vm)
    } else {
        let view = value.as_instance::<DataView>();
        view.ok_or_else(|| vm.type_error(format_args!("{value:?} is not a Buffer")))?.bytes(vm)?
    };
    // SAFETY: a cell has its content's layout. Only a shared buffer can change meanwhile, and then any bytes are right.
    Ok(cells.map(|cells| unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }))
}

#[derive(Default)]
struct Prototype(Field<Option<Gc<Object>>>);
trace_fields!(Prototype { 0 });

/// A Buffer with a copy of `contents`.
pub fn buffer(vm: &Vm, contents: &[u8]) -> JsResult {
    let kept = &vm.state::<Prototype>().0;
    if kept.get().is_none() {
        kept.init(Some(library::export(vm, "buffer", "Buffer")?.get(vm, vm.name(Name::prototype))?.to_object(vm)?));
    }
    let array = TypedArray::allocate(vm, kept.get().expect("it is set"), ElementType::Uint8, contents.len() as u64)?;
    // SAFETY: the array is new, and has that length.
    unsafe { array.data.data.get().copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
    Ok(array.into())
}

/// Bytes that are copied only if they had to be converted.
pub enum Encoded {
    Borrowed(Loan<[u8]>),
    Owned(Vec<u8>),
}

impl Encoded {
    pub fn into_owned(self) -> Vec<u8> {
        match self {
            Encoded::Borrowed(bytes) => bytes.to_vec(),
            Encoded::Owned(bytes) => bytes,
        }
    }
}

impl Deref for Encoded {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Encoded::Borrowed(bytes) => bytes,
            Encoded::Owned(bytes) => bytes,
        }
    }
}

/// The bytes of a string, or of a view as [`view`] gives them.
pub fn encoded(vm: &Vm, value: Value, encoding: Encoding) -> JsResult<Encoded> {
    const FORGIVING: GeneralPurpose = GeneralPurpose::new(&ALPHABET, NO_PAD.with_decode_allow_trailing_bits(true));
    let Some(string) = value.as_string() else { return view(vm, value).map(Encoded::Borrowed) };
    let text = string.text(vm);
    let low_bytes = || text.units().map(|unit| unit as u8);
    // SAFETY: a string keeps its text alive, and the text points into the cell that holds it.
    let borrow = |bytes| Ok(Encoded::Borrowed(unsafe { Loan::new(&*string, bytes) }));
    Ok(Encoded::Owned(match (encoding, text) {
        (Encoding::Latin1 | Encoding::Ascii, Text::Latin1(bytes)) => return borrow(bytes),
        (Encoding::Latin1 | Encoding::Ascii, _) => low_bytes().collect(),
        (Encoding::Utf8, Text::Latin1(bytes)) if bytes.is_ascii() => return borrow(bytes),
        (Encoding::Utf8, _) => utf8(text).into_owned().into_bytes(),
        (Encoding::Utf16, _) => text.units().flat_map(u16::to_le_bytes).collect(),
        // As in Node, both stop or skip at what does not belong, and never fail.
        (Encoding::Hex, _) => {
            let digits: Vec<_> = low_bytes().take_while(u8::is_ascii_hexdigit).collect();
            hex::decode(&digits[..digits.len() & !1]).unwrap_or_default()
        }
        (Encoding::Base64 | Encoding::Base64Url, _) => {
            let standard = low_bytes().take_while(|&byte| byte != b'=').filter_map(|byte| match byte {
                b'-' | b'+' => Some(b'+'),
                b'_' | b'/' => Some(b'/'),
                _ => byte.is_ascii_alphanumeric().then_some(byte),
            });
            let digits: Vec<_> = standard.collect();
            let whole = if digits.len() % 4 == 1 { digits.len() - 1 } else { digits.len() };
            FORGIVING.decode(&digits[..whole]).unwrap_or_default()
        }
    }))
}

pub fn latin1(vm: &Vm, bytes: &[u8]) -> JsResult {
    JsString::join(vm, &[Text::Latin1(bytes)]).map(Value::from)
}

fn decode(vm: &Vm, bytes: &[u8], encoding: Encoding) -> JsResult {
    match encoding {
        Encoding::Utf8 => decode_utf8(vm, bytes),
        Encoding::Latin1 => latin1(vm, bytes),
        Encoding::Ascii => latin1(vm, &bytes.iter().map(|byte| byte & 0x7f).collect::<Vec<_>>()),
        Encoding::Utf16 => {
            let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
            JsString::join(vm, &[Text::Utf16(&units)]).map(Value::from)
        }
        Encoding::Hex => latin1(vm, hex::encode(bytes).as_bytes()),
        Encoding::Base64 => latin1(vm, STANDARD.encode(bytes).as_bytes()),
        Encoding::Base64Url => latin1(vm, URL_SAFE_NO_PAD.encode(bytes).as_bytes()),
    }
}

/// `find(bytes, needle, start, backwards)`
fn find(vm: &Vm, args: &Args<'_>) -> JsResult {
    let start = args.get(2).to_length(vm)? as usize;
    let bytes = view(vm, args.get(0))?;
    let needle = view(vm, args.get(1))?;
    let start = start.min(bytes.len());
    let found = match args.get(3).to_boolean() {
        true => memchr::memmem::rfind(&bytes[..bytes.len().min(start + needle.len())], &needle),
        false => memchr::memmem::find(&bytes[start..], &needle).map(|index| start + index),
    };
    Ok(found.map_or(Value::int(-1), Value::from))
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
