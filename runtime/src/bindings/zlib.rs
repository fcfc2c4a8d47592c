//! Deflate, in its three wrappings.

use std::sync::{Arc, Mutex};

use upshift_vm::{Args, JsResult, Member, Value, Vm};
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

use super::bytes::view;
use super::{handle, state_of, text};
use crate::pool::{Data, perform};

pub static MEMBERS: &[Member] = &[
    Member::method("createDeflater", 6, create_deflater),
    Member::method("createInflater", 3, create_inflater),
    Member::method("step", 5, step),
    Member::method("setLevel", 2, set_level),
    Member::method("crc32", 2, |vm, args| {
        let mut sum = crc32fast::Hasher::new_with_initial(args.get(1).to_uint32(vm)?);
        sum.update(&view(vm, args.get(0))?);
        Ok(sum.finalize().into())
    }),
];

/// About what a stream holds outside the heap.
const STREAM_BYTES: usize = 256 << 10;
/// Added to the window's bits, it asks zlib for the gzip wrapping.
const GZIP_BITS: u8 = 16;

enum Stream {
    Deflating(Deflate),
    /// With the dictionary that it may ask for.
    Inflating(Inflate, Vec<u8>),
}

type Shared = Arc<Mutex<Stream>>;

/// zlib's name for an error, and its message.
type Failure = (&'static str, &'static str);

/// The first arguments of both kinds of stream: `(wrapping, windowBits, dictionary)`. The wrapping is `zlib`, `gzip` or
/// `raw`.
struct Format {
    has_header: bool,
    window_bits: u8,
    dictionary: Vec<u8>,
}

impl Format {
    fn read(vm: &Vm, args: &Args<'_>) -> JsResult<Format> {
        let wrapping = text(vm, args.get(0))?;
        let bits = args.get(1).to_uint32(vm)?.clamp(9, 15) as u8;
        if wrapping == "gzip" {
            // The format has no place for a dictionary.
            return Ok(Format { has_header: true, window_bits: bits + GZIP_BITS, dictionary: Vec::new() });
        }
        Ok(Format { has_header: wrapping == "zlib", window_bits: bits, dictionary: view(vm, args.get(2))?.to_vec() })
    }
}

fn level(vm: &Vm, value: Value) -> JsResult<i32> {
    Ok(value.to_int32(vm)?.clamp(-1, 9))
}

/// `createDeflater(...format, level, memLevel, strategy)`
fn create_deflater(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Format { has_header, window_bits, dictionary } = Format::read(vm, args)?;
    let mut stream = Deflate::new_with_config(DeflateConfig {
        window_bits: i32::from(window_bits) * if has_header { 1 } else { -1 },
        level: level(vm, args.get(3))?,
        mem_level: args.get(4).to_int32(vm)?.clamp(1, 9),
        strategy: Strategy::try_from(args.get(5).to_int32(vm)?).map_err(|()| vm.type_error("Unknown strategy"))?,
        ..DeflateConfig::default()
    });
    if !dictionary.is_empty() {
        stream.set_dictionary(&dictionary).map_err(|error| vm.error(error.as_str()))?;
    }
    Ok(Stream::Deflating(stream).into_value(vm))
}

/// `createInflater(...format)`
fn create_inflater(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Format { has_header, window_bits, dictionary } = Format::read(vm, args)?;
    let mut stream = Inflate::new(has_header, window_bits);
    if !has_header && !dictionary.is_empty() {
        stream.set_dictionary(&dictionary).map_err(|error| vm.error(error.as_str()))?;
    }
    Ok(Stream::Inflating(stream, dictionary).into_value(vm))
}

impl Stream {
    fn into_value(self, vm: &Vm) -> Value {
        vm.heap.add_external_bytes(STREAM_BYTES);
        handle(vm, Shared::new(Mutex::new(self)))
    }

    /// How many bytes it has taken and given.
    fn totals(&self) -> [u64; 2] {
        match self {
            Stream::Deflating(stream) => [stream.total_in(), stream.total_out()],
            Stream::Inflating(stream, _) => [stream.total_in(), stream.total_out()],
        }
    }

    /// Returns how much it took of `input`, its output, and its status.
    fn step(&mut self, input: &[u8], flush: DeflateFlush, room: usize) -> (u64, Vec<u8>, Result<Status, Failure>) {
        let [taken_before, given_before] = self.totals();
        let mut output = Vec::with_capacity(room);
        let spare = &mut output.spare_capacity_mut()[..room];
        let status = match self {
            Stream::Deflating(stream) => {
                stream.compress_uninit(input, spare, flush).map_err(|error| ("Z_STREAM_ERROR", error.as_str()))
            }
            Stream::Inflating(stream, dictionary) => {
                match stream.decompress_uninit(input, spare, InflateFlush::NoFlush) {
                    Ok(status) => Ok(status),
                    Err(InflateError::NeedDict { .. }) if dictionary.is_empty() => {
                        Err(("Z_NEED_DICT", "Missing dictionary"))
                    }
                    Err(InflateError::NeedDict { .. }) => {
                        stream.set_dictionary(dictionary).and(Ok(Status::Ok)).or(Err(("Z_NEED_DICT", "Bad dictionary")))
                    }
                    Err(error) => Err(("Z_DATA_ERROR", stream.error_message().unwrap_or(error.as_str()))),
                }
            }
        };
        let [taken, given] = self.totals();
        // SAFETY: zlib has written so many bytes at the start of the spare room.
        unsafe { output.set_len((given - given_before) as usize) };
        (taken - taken_before, output, status)
    }
}

/// `step(callback, stream, input, flush, room)` gives `[bytes taken, output, state]`. The state is 1 at the end of the
/// stream, else 0, or an error's `[code, message]`.
fn step(vm: &Vm, args: &Args<'_>) -> JsResult {
    use DeflateFlush::*;
    let modes = [NoFlush, PartialFlush, SyncFlush, FullFlush, Finish, Block];
    let flush = *modes.get(args.get(3).to_uint32(vm)? as usize).ok_or_else(|| vm.type_error("Unknown flush mode"))?;
    let room = args.get(4).to_uint32(vm)? as usize;
    let stream = state_of::<Shared>(vm, args.get(1))?.0.clone();
    let input = view(vm, args.get(2))?.to_vec();
    perform(vm, args.get(0), ("zlib", Vec::new()), move || {
        let (taken, output, status) = stream.lock().expect("no holder panics").step(&input, flush, room);
        let state = match status {
            Ok(status) => Data::Number(f64::from(status == Status::StreamEnd)),
            Err((code, message)) => Data::List(vec![Data::Text(code.into()), Data::Text(message.into())]),
        };
        Ok(Data::List(vec![Data::Number(taken as f64), Data::Buffer(output), state]))
    })
}

/// `setLevel(stream, level)`, for a deflater that has just been flushed. Its strategy becomes the default one.
fn set_level(vm: &Vm, args: &Args<'_>) -> JsResult {
    let level = level(vm, args.get(1))?;
    let stream = state_of::<Shared>(vm, args.get(0))?.0.clone();
    let is_set = match &mut *stream.lock().expect("no holder panics") {
        Stream::Deflating(stream) => stream.set_level(level) == Ok(Status::Ok),
        Stream::Inflating(..) => false,
    };
    if is_set { Ok(Value::UNDEFINED) } else { Err(vm.error("The level of this stream cannot be changed")) }
}
