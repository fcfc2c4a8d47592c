//! Deflate, in its three wrappings.

use std::sync::{Arc, Mutex};

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use upshift_vm::{Args, JsResult, Member, Vm};

use super::bytes::view;
use super::{handle, state_of, text};
use crate::pool::{Data, perform};

pub static MEMBERS: &[Member] = &[
    Member::method("create", 5, create),
    Member::method("step", 5, step),
    Member::method("crc32", 2, |vm, args| {
        let mut sum = crc32fast::Hasher::new_with_initial(args.get(1).to_uint32(vm)?);
        sum.update(&view(vm, args.get(0))?);
        Ok(sum.finalize().into())
    }),
];

/// About what a stream holds outside the heap.
const STREAM_BYTES: usize = 256 << 10;

enum Stream {
    Deflating(Compress),
    /// With the dictionary that it may ask for.
    Inflating(Decompress, Vec<u8>),
}

/// `create(wrapping, compresses, level, windowBits, dictionary)`. The wrapping is `zlib`, `gzip` or `raw`.
fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (wrapping, level) = (text(vm, args.get(0))?, Compression::new(args.get(2).to_uint32(vm)?.min(9)));
    let (bits, dictionary) = (args.get(3).to_uint32(vm)?.clamp(9, 15) as u8, view(vm, args.get(4))?.to_vec());
    let mut stream = match (args.get(1).to_boolean(), wrapping.as_str()) {
        (true, "gzip") => Stream::Deflating(Compress::new_gzip(level, bits)),
        (true, _) => Stream::Deflating(Compress::new_with_window_bits(level, wrapping == "zlib", bits)),
        (false, "gzip") => Stream::Inflating(Decompress::new_gzip(bits), Vec::new()),
        (false, _) => Stream::Inflating(Decompress::new_with_window_bits(wrapping == "zlib", bits), dictionary.clone()),
    };
    match &mut stream {
        _ if dictionary.is_empty() || wrapping == "gzip" => {}
        Stream::Deflating(stream) => _ = stream.set_dictionary(&dictionary),
        Stream::Inflating(stream, _) if wrapping == "raw" => _ = stream.set_dictionary(&dictionary),
        Stream::Inflating(..) => {}
    }
    vm.heap.add_external_bytes(STREAM_BYTES);
    Ok(handle(vm, Arc::new(Mutex::new(stream))))
}

impl Stream {
    /// Returns how much it took of `input`, and its status or zlib's message.
    fn step(&mut self, input: &[u8], output: &mut Vec<u8>, flush: u32) -> (u64, Result<Status, String>) {
        match self {
            Stream::Deflating(stream) => {
                use FlushCompress as Flush;
                let modes = [Flush::None, Flush::Partial, Flush::Sync, Flush::Full, Flush::Finish];
                let (before, mode) = (stream.total_in(), modes.get(flush as usize).copied().unwrap_or(Flush::Sync));
                let status = stream.compress_vec(input, output, mode).map_err(|error| error.to_string());
                (stream.total_in() - before, status)
            }
            Stream::Inflating(stream, dictionary) => {
                let before = stream.total_in();
                let status = match stream.decompress_vec(input, output, FlushDecompress::None) {
                    Err(error) if error.needs_dictionary().is_some() => {
                        stream.set_dictionary(dictionary).map(|_| Status::Ok).map_err(|_| "Missing dictionary".into())
                    }
                    result => result.map_err(|error| error.message().unwrap_or("invalid data").into()),
                };
                (stream.total_in() - before, status)
            }
        }
    }
}

/// `step(callback, stream, input, flush, room)` gives `[bytes taken, output, state]`. The state is 1 at the end of the
/// stream, else 0, or an error's message.
fn step(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (flush, room) = (args.get(3).to_uint32(vm)?, args.get(4).to_uint32(vm)? as usize);
    let (stream, input) = (state_of::<Arc<Mutex<Stream>>>(vm, args.get(1))?.0.clone(), view(vm, args.get(2))?.to_vec());
    perform(vm, args.get(0), ("zlib", Vec::new()), move || {
        let mut output = Vec::with_capacity(room);
        let (taken, status) = stream.lock().expect("no holder panics").step(&input, &mut output, flush);
        let ended = |status| Data::Number(f64::from(status == Status::StreamEnd));
        Ok(Data::List(vec![
            Data::Number(taken as f64),
            Data::Buffer(output),
            status.map_or_else(|text| Data::Text(text.into()), ended),
        ]))
    })
}
