//! Streams of `upshift_compression`.

use std::sync::{Arc, Mutex};

use upshift_compression::deflate::{self, Format};
use upshift_compression::{Failure, Parameter, Step, Stream, brotli, zstd};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use super::bytes::view;
use super::{handle, items, state_of, text};
use crate::pool::{Data, perform};

/// Each function that creates a stream gives a failure in its place, as `step` does.
pub static MEMBERS: &[Member] = &[
    Member::method("createDeflater", 6, |vm, args| {
        let level = args.get(3).to_int32(vm)?;
        let mem_level = args.get(4).to_int32(vm)?;
        let strategy = args.get(5).to_int32(vm)?;
        adopt(vm, deflate::compressor(format(vm, args)?, level, mem_level, strategy))
    }),
    Member::method("createInflater", 3, |vm, args| adopt(vm, deflate::decompressor(format(vm, args)?))),
    // `createBrotli(compresses, parameters, dictionary)`
    Member::method("createBrotli", 3, |vm, args| {
        let create = if args.get(0).to_boolean() { brotli::compressor } else { brotli::decompressor };
        let created = create(&parameters(vm, args.get(1))?, &view(vm, args.get(2))?);
        adopt(vm, created)
    }),
    // `createZstd(compresses, parameters, dictionary, size of the input)`
    Member::method("createZstd", 4, |vm, args| {
        let parameters = parameters(vm, args.get(1))?;
        let dictionary = view(vm, args.get(2))?.to_vec();
        let size = args.get(3).as_number().map(|size| size as u64);
        match args.get(0).to_boolean() {
            true => adopt(vm, zstd::compressor(&parameters, &dictionary, size)),
            false => adopt(vm, zstd::decompressor(&parameters, &dictionary)),
        }
    }),
    Member::method("step", 5, step).costs(Cost::steps(2000).per(Size::Argument(2), 5.0)),
    Member::method("setLevel", 2, |vm, args| {
        let level = args.get(1).to_int32(vm)?;
        let shared = state_of::<Shared>(vm, args.get(0))?;
        let is_set = shared.0.lock().expect("no holder panics").as_mut().is_some_and(|stream| stream.set_level(level));
        if is_set { Ok(Value::UNDEFINED) } else { Err(vm.error("The level of this stream cannot be changed")) }
    }),
    Member::method("crc32", 2, |vm, args| {
        let mut sum = crc32fast::Hasher::new_with_initial(args.get(1).to_uint32(vm)?);
        sum.update(&view(vm, args.get(0))?);
        Ok(sum.finalize().into())
    }),
];

/// About what a stream holds outside the heap.
const STREAM_BYTES: usize = 256 << 10;

/// A stream is let go as soon as it has ended or failed, since it may hold megabytes.
type Shared = Arc<Mutex<Option<Box<dyn Stream>>>>;

/// From `(wrapping, windowBits, dictionary)`.
fn format(vm: &Vm, args: &Args<'_>) -> JsResult<Format> {
    Ok(Format::new(&text(vm, args.get(0))?, args.get(1).to_uint32(vm)?, &view(vm, args.get(2))?))
}

/// From each number and then its value.
fn parameters(vm: &Vm, list: Value) -> JsResult<Vec<Parameter>> {
    let numbers: Vec<i64> = items(vm, list)?.iter().map(|item| item.as_number().unwrap_or_default() as i64).collect();
    Ok(numbers.chunks_exact(2).map(|pair| (pair[0] as u32, pair[1] as i32)).collect())
}

fn describe(Failure { code, number, message }: Failure) -> Data {
    Data::List(vec![Data::Text(code.into()), Data::Number(number.into()), Data::Text(message.into())])
}

fn adopt(vm: &Vm, created: Result<Box<dyn Stream>, Failure>) -> JsResult {
    vm.heap.add_external_bytes(STREAM_BYTES);
    match created {
        Ok(stream) => Ok(handle(vm, Shared::new(Mutex::new(Some(stream))))),
        Err(failure) => describe(failure).into_value(vm),
    }
}

/// `step(callback, stream, input, flush, room)` gives `[bytes taken, output, state]`. The state is 1 at the end of the
/// stream, else 0, or a failure's `[code, number, message]`.
fn step(vm: &Vm, args: &Args<'_>) -> JsResult {
    let flush = args.get(3).to_uint32(vm)?;
    let room = args.get(4).to_uint32(vm)? as usize;
    let shared = Shared::clone(&state_of::<Shared>(vm, args.get(1))?.0);
    let input = view(vm, args.get(2))?.to_vec();
    perform(vm, args.get(0), ("zlib", Vec::new()), move || {
        let mut slot = shared.lock().expect("no holder panics");
        let stream = slot.as_mut().ok_or(std::io::ErrorKind::InvalidInput)?;
        let Step { taken, output, outcome } = stream.step(&input, flush, room);
        if !matches!(outcome, Ok(false)) {
            *slot = None;
        }
        let state = outcome.map_or_else(describe, |has_ended| Data::Number(has_ended.into()));
        Ok(Data::List(vec![Data::Number(taken as f64), Data::Buffer(output), state]))
    })
}
