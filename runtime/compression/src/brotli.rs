//! Brotli.

use brotli::enc::StandardAlloc;
use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderParameter, BrotliEncoderStateStruct};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};

use crate::{Failure, Parameter, Step, Stream};

const DECODER_LARGE_WINDOW: u32 = 1;
/// The library has more modes than the format's reference has.
const MODES: std::ops::RangeInclusive<i32> = 0..=2;

type Encoder = BrotliEncoderStateStruct<StandardAlloc>;
type Decoder = BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>;

fn refusal() -> Failure {
    Failure::new("ERR_ZLIB_INITIALIZATION_FAILED", -1, "Initialization failed")
}

pub fn compressor(parameters: &[Parameter], dictionary: &[u8]) -> Result<Box<dyn Stream>, Failure> {
    use BrotliEncoderParameter::*;
    const NAMES: [BrotliEncoderParameter; 7] = [
        BROTLI_PARAM_MODE,
        BROTLI_PARAM_QUALITY,
        BROTLI_PARAM_LGWIN,
        BROTLI_PARAM_LGBLOCK,
        BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING,
        BROTLI_PARAM_SIZE_HINT,
        BROTLI_PARAM_LARGE_WINDOW,
    ];
    let mut encoder = Encoder::new(StandardAlloc::default());
    for &(number, value) in parameters {
        let name = *NAMES.get(number as usize).ok_or_else(refusal)?;
        let value = if name == BROTLI_PARAM_MODE && !MODES.contains(&value) { 0 } else { value };
        if !encoder.set_parameter(name, value as u32) {
            return Err(refusal());
        }
    }
    if !dictionary.is_empty() {
        encoder.set_custom_dictionary(dictionary.len(), dictionary);
    }
    Ok(Box::new(encoder))
}

pub fn decompressor(parameters: &[Parameter], dictionary: &[u8]) -> Result<Box<dyn Stream>, Failure> {
    if parameters.iter().any(|parameter| parameter.0 > DECODER_LARGE_WINDOW) {
        return Err(refusal());
    }
    let allocator = StandardAlloc::default();
    let mut decoder = Decoder::new_with_custom_dictionary(allocator, allocator, allocator, dictionary.to_vec().into());
    decoder.large_window = parameters.iter().any(|&(number, value)| number == DECODER_LARGE_WINDOW && value != 0);
    Ok(Box::new(decoder))
}

impl Stream for Encoder {
    fn step(&mut self, input: &[u8], flush: u32, room: usize) -> Step {
        let operation = match flush {
            1 => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
            2 => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            3 => BrotliEncoderOperation::BROTLI_OPERATION_EMIT_METADATA,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
        };
        let mut output = vec![0; room];
        let mut taken = 0;
        let mut given = 0;
        let is_done = self.compress_stream(
            operation,
            &mut input.len(),
            input,
            &mut taken,
            &mut output.len(),
            &mut output,
            &mut given,
            &mut None,
            &mut |_, _, _, _| (),
        );
        output.truncate(given);
        let failure = || Failure::new("ERR_BROTLI_COMPRESSION_FAILED", -1, "Compression failed");
        Step { taken, output, outcome: is_done.then(|| self.is_finished()).ok_or_else(failure) }
    }
}

impl Stream for Decoder {
    fn step(&mut self, input: &[u8], _: u32, room: usize) -> Step {
        let mut output = vec![0; room];
        let mut taken = 0;
        let mut given = 0;
        let result = BrotliDecompressStream(
            &mut input.len(),
            &mut taken,
            input,
            &mut output.len(),
            &mut given,
            &mut output,
            &mut 0,
            self,
        );
        output.truncate(given);
        let outcome = match result {
            BrotliResult::ResultFailure => {
                let code = format!("{:?}", self.error_code).replace("BROTLI_DECODER", "ERR_");
                Err(Failure::new(code, self.error_code as i32, "Decompression failed"))
            }
            result => Ok(matches!(result, BrotliResult::ResultSuccess)),
        };
        Step { taken, output, outcome }
    }
}
