//! Zstandard.

use zstd_safe::zstd_sys::{ZSTD_EndDirective, ZSTD_getErrorCode};
use zstd_safe::{CCtx, CParameter, DCtx, DParameter, ErrorCode, InBuffer, OutBuffer, Strategy};

use crate::{Failure, Parameter, Step, Stream};

const WINDOW_LOG_MAX: u32 = 100;

fn failure(error: ErrorCode) -> Failure {
    // SAFETY: it only converts a number.
    let code = unsafe { ZSTD_getErrorCode(error) };
    Failure::new(format!("{code:?}"), code as i32, zstd_safe::get_error_name(error))
}

fn refusal() -> Failure {
    Failure::new("ERR_ZLIB_INITIALIZATION_FAILED", -1, "Setting parameter failed")
}

fn compression_parameter((number, value): Parameter) -> Option<CParameter> {
    use Strategy::*;
    const STRATEGIES: [Strategy; 9] = [
        ZSTD_fast,
        ZSTD_dfast,
        ZSTD_greedy,
        ZSTD_lazy,
        ZSTD_lazy2,
        ZSTD_btlazy2,
        ZSTD_btopt,
        ZSTD_btultra,
        ZSTD_btultra2,
    ];
    let amount = value as u32;
    Some(match number {
        100 => CParameter::CompressionLevel(value),
        101 => CParameter::WindowLog(amount),
        102 => CParameter::HashLog(amount),
        103 => CParameter::ChainLog(amount),
        104 => CParameter::SearchLog(amount),
        105 => CParameter::MinMatch(amount),
        106 => CParameter::TargetLength(amount),
        107 => CParameter::Strategy(*STRATEGIES.get(amount.checked_sub(1)? as usize)?),
        160 => CParameter::EnableLongDistanceMatching(value == 1),
        161 => CParameter::LdmHashLog(amount),
        162 => CParameter::LdmMinMatch(amount),
        163 => CParameter::LdmBucketSizeLog(amount),
        164 => CParameter::LdmHashRateLog(amount),
        200 => CParameter::ContentSizeFlag(value != 0),
        201 => CParameter::ChecksumFlag(value != 0),
        202 => CParameter::DictIdFlag(value != 0),
        400 => CParameter::NbWorkers(amount),
        401 => CParameter::JobSize(amount),
        402 => CParameter::OverlapSizeLog(amount),
        _ => return None,
    })
}

pub fn compressor(parameters: &[Parameter], dictionary: &[u8], size: Option<u64>) -> Result<Box<dyn Stream>, Failure> {
    let mut context = CCtx::create();
    for &parameter in parameters {
        context.set_parameter(compression_parameter(parameter).ok_or_else(refusal)?).map_err(|_| refusal())?;
    }
    context.load_dictionary(dictionary).map_err(failure)?;
    context.set_pledged_src_size(size).map_err(failure)?;
    Ok(Box::new(context))
}

pub fn decompressor(parameters: &[Parameter], dictionary: &[u8]) -> Result<Box<dyn Stream>, Failure> {
    let mut context = DCtx::create();
    for &(number, value) in parameters {
        if number != WINDOW_LOG_MAX || context.set_parameter(DParameter::WindowLogMax(value as u32)).is_err() {
            return Err(refusal());
        }
    }
    context.load_dictionary(dictionary).map_err(failure)?;
    Ok(Box::new(context))
}

/// `work` says whether the stream has ended.
fn step(
    input: &[u8],
    room: usize,
    work: impl FnOnce(&mut OutBuffer<'_, Vec<u8>>, &mut InBuffer<'_>) -> Result<bool, ErrorCode>,
) -> Step {
    let mut source = InBuffer::around(input);
    let mut output = Vec::with_capacity(room);
    let outcome = work(&mut OutBuffer::around(&mut output), &mut source).map_err(failure);
    Step { taken: source.pos(), output, outcome }
}

impl Stream for CCtx<'static> {
    fn step(&mut self, input: &[u8], flush: u32, room: usize) -> Step {
        let directive = match flush {
            1 => ZSTD_EndDirective::ZSTD_e_flush,
            2 => ZSTD_EndDirective::ZSTD_e_end,
            _ => ZSTD_EndDirective::ZSTD_e_continue,
        };
        step(input, room, |output, source| {
            Ok(self.compress_stream2(output, source, directive)? == 0 && directive == ZSTD_EndDirective::ZSTD_e_end)
        })
    }
}

impl Stream for DCtx<'static> {
    fn step(&mut self, input: &[u8], _: u32, room: usize) -> Step {
        step(input, room, |output, source| Ok(self.decompress_stream(output, source)? == 0))
    }
}
