//! Deflate, in its three wrappings.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

use crate::{Failure, Step, Stream};

/// Added to the window's bits, it asks zlib for the gzip wrapping.
const GZIP_BITS: u8 = 16;

pub struct Format {
    has_header: bool,
    window_bits: u8,
    dictionary: Vec<u8>,
}

impl Format {
    /// The wrapping is `zlib`, `gzip` or `raw`.
    pub fn new(wrapping: &str, window_bits: u32, dictionary: &[u8]) -> Format {
        let bits = window_bits.clamp(9, 15) as u8;
        if wrapping == "gzip" {
            // The format has no place for a dictionary.
            return Format { has_header: true, window_bits: bits + GZIP_BITS, dictionary: Vec::new() };
        }
        Format { has_header: wrapping == "zlib", window_bits: bits, dictionary: dictionary.to_vec() }
    }
}

fn misuse(message: &'static str) -> Failure {
    Failure::new("Z_STREAM_ERROR", -2, message)
}

fn needs_dictionary(message: &'static str) -> Failure {
    Failure::new("Z_NEED_DICT", 2, message)
}

pub fn compressor(format: Format, level: i32, mem_level: i32, strategy: i32) -> Result<Box<dyn Stream>, Failure> {
    let mut stream = Deflate::new_with_config(DeflateConfig {
        window_bits: i32::from(format.window_bits) * if format.has_header { 1 } else { -1 },
        level: level.clamp(-1, 9),
        mem_level: mem_level.clamp(1, 9),
        strategy: Strategy::try_from(strategy).map_err(|()| misuse("Unknown strategy"))?,
        ..DeflateConfig::default()
    });
    if !format.dictionary.is_empty() {
        stream.set_dictionary(&format.dictionary).map_err(|error| misuse(error.as_str()))?;
    }
    Ok(Box::new(stream))
}

pub fn decompressor(format: Format) -> Result<Box<dyn Stream>, Failure> {
    let mut stream = Inflate::new(format.has_header, format.window_bits);
    if !format.has_header && !format.dictionary.is_empty() {
        stream.set_dictionary(&format.dictionary).map_err(|error| misuse(error.as_str()))?;
    }
    Ok(Box::new(Inflater { stream, dictionary: format.dictionary }))
}

impl Stream for Deflate {
    fn step(&mut self, input: &[u8], flush: u32, room: usize) -> Step {
        use DeflateFlush::*;
        let modes = [NoFlush, PartialFlush, SyncFlush, FullFlush, Finish, Block];
        let flush = modes.get(flush as usize).copied().unwrap_or(NoFlush);
        let taken_before = self.total_in();
        let given_before = self.total_out();
        let mut output = Vec::with_capacity(room);
        let status = self.compress_uninit(input, &mut output.spare_capacity_mut()[..room], flush);
        // SAFETY: zlib has written so many bytes at the start of the spare room.
        unsafe { output.set_len((self.total_out() - given_before) as usize) };
        let outcome = status.map(|status| status == Status::StreamEnd).map_err(|error| misuse(error.as_str()));
        Step { taken: (self.total_in() - taken_before) as usize, output, outcome }
    }

    /// The strategy becomes the default one.
    fn set_level(&mut self, level: i32) -> bool {
        Deflate::set_level(self, level.clamp(-1, 9)) == Ok(Status::Ok)
    }
}

struct Inflater {
    stream: Inflate,
    /// The stream may ask for it.
    dictionary: Vec<u8>,
}

impl Stream for Inflater {
    fn step(&mut self, input: &[u8], _: u32, room: usize) -> Step {
        let Inflater { stream, dictionary } = self;
        let taken_before = stream.total_in();
        let given_before = stream.total_out();
        let mut output = Vec::with_capacity(room);
        let status = stream.decompress_uninit(input, &mut output.spare_capacity_mut()[..room], InflateFlush::NoFlush);
        let outcome = match status {
            Ok(status) => Ok(status == Status::StreamEnd),
            Err(InflateError::NeedDict { .. }) if dictionary.is_empty() => Err(needs_dictionary("Missing dictionary")),
            Err(InflateError::NeedDict { .. }) => {
                stream.set_dictionary(dictionary).map(|_| false).map_err(|_| needs_dictionary("Bad dictionary"))
            }
            Err(error) => Err(Failure::new("Z_DATA_ERROR", -3, stream.error_message().unwrap_or(error.as_str()))),
        };
        // SAFETY: zlib has written so many bytes at the start of the spare room.
        unsafe { output.set_len((stream.total_out() - given_before) as usize) };
        Step { taken: (stream.total_in() - taken_before) as usize, output, outcome }
    }
}
