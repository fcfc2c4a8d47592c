//! The bytes of buffers: making, slicing, copying, comparing and searching them.

use std::cell::Cell;
use std::ops::Deref;

use upshift_vm::events::{Cost, Size};
use upshift_vm::typed_array::{DataView, ElementType, TypedArray};
use upshift_vm::{Args, Field, Gc, Instance, JsResult, Loan, Member, Name, Object, Text, Value, Vm, trace_fields};

use super::items;
use crate::codec::Encoding;
use crate::library;

pub static MEMBERS: &[Member] = &[
    Member::method("allocate", 1, |vm, args| Ok(allocate(vm, prototype(vm)?, size(args.get(0)))?.into()))
        .costs(Cost::steps(40).per(Size::Result, Cost::BULK)),
    Member::method("clone", 1, |vm, args| buffer(vm, &view(vm, args.get(0))?))
        .costs(Cost::steps(40).per(Size::Result, Cost::BULK)),
    Member::method("subarray", 3, subarray),
    Member::method("concat", 2, concat).costs(Cost::steps(40).per(Size::Result, Cost::BULK)),
    Member::method("copy", 5, copy).costs(Cost::steps(20).per(Size::Argument(0), 0.01)),
    Member::method("fill", 5, fill).costs(Cost::steps(20).per(Size::Argument(0), 0.01)),
    Member::method("swap", 2, swap).costs(Cost::steps(20).per(Size::Argument(0), 0.01)),
    Member::method("compare", 2, |vm, args| Ok(Value::int(view(vm, args.get(0))?.cmp(&view(vm, args.get(1))?) as i32)))
        .costs(Cost::steps(20).per(Size::Argument(0), 0.01)),
    Member::method("find", 5, find).costs(Cost::steps(20).per(Size::Argument(0), 0.01)),
];

fn cells(vm: &Vm, value: Value) -> JsResult<Loan<[Cell<u8>]>> {
    if let Some(array) = value.as_typed_array() {
        array.current_length(vm);
        Ok(array.bytes())
    } else if let Some(buffer) = value.as_array_buffer() {
        Ok(buffer.bytes(vm))
    } else {
        let view = value.as_instance::<DataView>();
        view.ok_or_else(|| vm.type_error(format_args!("{value:?} is not a Buffer")))?.bytes(vm)
    }
}

/// The bytes of a typed array, a DataView or an ArrayBuffer. They are good until the program runs again.
#[inline]
pub fn view(vm: &Vm, value: Value) -> JsResult<Loan<[u8]>> {
    // SAFETY: a cell has its content's layout. Only a shared buffer can change meanwhile, and then any bytes are right.
    Ok(cells(vm, value)?.map(|cells| unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }))
}

/// Lets `change` write to those bytes. It must read no [`view`] that may be of the same buffer.
#[inline]
pub fn change<T>(vm: &Vm, value: Value, change: impl FnOnce(&mut [u8]) -> T) -> JsResult<T> {
    let cells = cells(vm, value)?;
    // SAFETY: as in `view`, and cells may be written through a shared reference.
    Ok(change(unsafe { std::slice::from_raw_parts_mut(cells.as_ptr().cast_mut().cast(), cells.len()) }))
}

/// A number that the library has given. Converting any other value could run the program.
#[inline]
pub fn size(value: Value) -> usize {
    value.as_number().unwrap_or_default() as usize
}

#[derive(Default)]
struct Prototype(Field<Option<Gc<Object>>>);
trace_fields!(Prototype { 0 });

/// Of Buffers.
#[inline]
pub fn prototype(vm: &Vm) -> JsResult<Gc<Object>> {
    let kept = &vm.state::<Prototype>().0;
    if kept.get().is_none() {
        kept.init(Some(library::export(vm, "buffer", "Buffer")?.get(vm, vm.name(Name::prototype))?.to_object(vm)?));
    }
    Ok(kept.get().expect("it is set"))
}

#[inline]
pub fn allocate(vm: &Vm, prototype: Gc<Object>, length: usize) -> JsResult<Gc<Instance<TypedArray>>> {
    TypedArray::allocate(vm, prototype, ElementType::Uint8, length as u64)
}

/// A Uint8Array of that prototype, with a copy of `contents`.
pub fn copied(vm: &Vm, prototype: Gc<Object>, contents: &[u8]) -> JsResult {
    let array = allocate(vm, prototype, contents.len())?.into();
    change(vm, array, |bytes| bytes.copy_from_slice(contents)).map(|()| array)
}

/// A Buffer with a copy of `contents`.
pub fn buffer(vm: &Vm, contents: &[u8]) -> JsResult {
    copied(vm, prototype(vm)?, contents)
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
    let Some(string) = value.as_string() else { return view(vm, value).map(Encoded::Borrowed) };
    let is_verbatim = |bytes: &[u8]| match encoding {
        Encoding::Latin1 | Encoding::Ascii => true,
        _ => encoding == Encoding::Utf8 && bytes.is_ascii(),
    };
    Ok(match string.text(vm) {
        // SAFETY: a string keeps its text alive, and the text points into the cell that holds it.
        Text::Latin1(bytes) if is_verbatim(bytes) => Encoded::Borrowed(unsafe { Loan::new(&*string, bytes) }),
        text => Encoded::Owned(encoding.to_vec(text)),
    })
}

/// `subarray(buffer, start, end)`
fn subarray(vm: &Vm, args: &Args<'_>) -> JsResult {
    let array = args.get(0).as_typed_array().ok_or_else(|| args.incompatible_receiver(vm))?;
    let length = array.current_length(vm) as u64;
    let start = args.get(1).to_relative_index(vm, length, 0)? as usize;
    let count = (args.get(2).to_relative_index(vm, length, length)? as usize).saturating_sub(start);
    let prototype = prototype(vm)?;
    let buffer = array.buffer(vm);
    let offset = array.byte_offset() + start;
    if buffer.is_detached() || offset + count > buffer.length(vm) {
        return Err(vm.type_error("Cannot slice a Buffer whose memory is gone"));
    }
    Ok(TypedArray::view(vm, prototype, ElementType::Uint8, buffer, offset, Some(count)).into())
}

/// `concat(list, length)`
fn concat(vm: &Vm, args: &Args<'_>) -> JsResult {
    let whole = allocate(vm, prototype(vm)?, size(args.get(1)))?.into();
    let mut at = 0;
    for &part in items(vm, args.get(0))? {
        let part = view(vm, part)?;
        at += change(vm, whole, |bytes| {
            let count = part.len().min(bytes.len() - at);
            bytes[at..at + count].copy_from_slice(&part[..count]);
            count
        })?;
    }
    Ok(whole)
}

/// `copy(source, start, end, target, at)` copies what there is and what fits, and gives its size.
fn copy(vm: &Vm, args: &Args<'_>) -> JsResult {
    let source = cells(vm, args.get(0))?;
    let target = cells(vm, args.get(3))?;
    let source = source.get(size(args.get(1))..size(args.get(2)).min(source.len())).unwrap_or_default();
    let target = target.get(size(args.get(4))..).unwrap_or_default();
    let count = source.len().min(target.len());
    // SAFETY: both have `count` cells, which may overlap.
    unsafe { target.as_ptr().cast_mut().copy_from(source.as_ptr(), count) };
    Ok(count.into())
}

/// `fill(buffer, start, end, pattern, encoding)` says whether the pattern has any bytes.
fn fill(vm: &Vm, args: &Args<'_>) -> JsResult {
    let pattern = encoded(vm, args.get(3), Encoding::of(args.get(4)))?;
    // It may be a part of the buffer.
    let pattern = if args.get(3).is_string() { pattern } else { Encoded::Owned(pattern.into_owned()) };
    change(vm, args.get(0), |bytes| {
        let end = size(args.get(2)).min(bytes.len());
        let part = bytes.get_mut(size(args.get(1))..end).unwrap_or_default();
        let mut done = pattern.len().min(part.len());
        part[..done].copy_from_slice(&pattern[..done]);
        while (1..part.len()).contains(&done) {
            let count = done.min(part.len() - done);
            part.copy_within(..count, done);
            done += count;
        }
        (!pattern.is_empty()).into()
    })
}

/// `swap(buffer, size)` reverses each group of so many bytes.
fn swap(vm: &Vm, args: &Args<'_>) -> JsResult {
    macro_rules! reverse {
        ($bytes:ident, $word:ty) => {
            $bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = <$word>::from_le_bytes(*word).to_be_bytes())
        };
    }
    change(vm, args.get(0), |bytes| match size(args.get(1)) {
        2 => reverse!(bytes, u16),
        4 => reverse!(bytes, u32),
        _ => reverse!(bytes, u64),
    })?;
    Ok(args.get(0))
}

/// `find(bytes, needle, encoding, start, backwards)`, where the needle is a byte, a string or a view.
fn find(vm: &Vm, args: &Args<'_>) -> JsResult {
    let byte = args.get(1).as_int().map(|byte| [byte as u8]);
    let other = byte.is_none().then(|| encoded(vm, args.get(1), Encoding::of(args.get(2)))).transpose()?;
    let needle = other.as_deref().unwrap_or(byte.as_ref().map_or(&[], |byte| byte));
    let bytes = view(vm, args.get(0))?;
    let start = size(args.get(3)).min(bytes.len());
    let found = match (needle, args.get(4).to_boolean()) {
        (_, true) => memchr::memmem::rfind(&bytes[..bytes.len().min(start + needle.len())], needle),
        (&[byte], false) => memchr::memchr(byte, &bytes[start..]).map(|index| start + index),
        (_, false) => memchr::memmem::find(&bytes[start..], needle).map(|index| start + index),
    };
    Ok(found.map_or(Value::int(-1), Value::from))
}
