//! BigInts. An add-on sees a sign and a magnitude, where the engine has two's complement.

use std::cell::Cell;
use std::ffi::c_int;

use upshift_vm::{BigInt, BinaryOp, Gc, JsResult, UnaryOp, Vm};

use crate::abi::{In, Out, required};
use crate::env::{Env, EnvArg};
use crate::handles::Handle;
use crate::status::{Outcome, Status};

fn bigint(env: &Env, value: Handle) -> Outcome<Gc<BigInt>> {
    Status::BigintExpected.if_none(env.value(value)?.as_bigint())
}

/// The lowest word is first. Joining halves keeps a long one from taking quadratic time.
fn from_magnitude(vm: &Vm, words: &[u64]) -> JsResult<Gc<BigInt>> {
    if words.len() <= 1 {
        return Ok(BigInt::from_i128(vm, words.first().map_or(0, |&word| word.into())));
    }
    let (low, high) = words.split_at(words.len() / 2);
    let shift = BigInt::from_i64(vm, 64 * low.len() as i64);
    let high = BigInt::binary(vm, BinaryOp::Shl, from_magnitude(vm, high)?, shift)?;
    BigInt::binary(vm, BinaryOp::BitOr, high, from_magnitude(vm, low)?)
}

fn negated_if(vm: &Vm, condition: bool, bigint: Gc<BigInt>) -> JsResult<Gc<BigInt>> {
    if condition { BigInt::unary(vm, UnaryOp::Negate, bigint) } else { Ok(bigint) }
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_int64(env: EnvArg, value: i64, result: Out<Handle>) -> Status {
    env.call(|env| env.give(result, BigInt::from_i64(env.vm, value)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_uint64(env: EnvArg, value: u64, result: Out<Handle>) -> Status {
    env.call(|env| env.give(result, BigInt::from_i128(env.vm, value.into())))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_words(
    env: EnvArg,
    sign: c_int,
    count: usize,
    words: In<u64>,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        result.check()?;
        Status::InvalidArg.unless(!words.is_null() && count <= i32::MAX as usize)?;
        if count as u64 > BigInt::MAX_BITS / 64 {
            return Err(BigInt::too_big(env.vm).into());
        }
        let magnitude = from_magnitude(env.vm, words.items(count)?)?;
        env.give(result, negated_if(env.vm, sign % 2 != 0, magnitude)?)
    })
}

fn read_word(env: EnvArg, value: Handle, result: Out<u64>, is_whole: Out<bool>, fits: fn(&BigInt) -> bool) -> Status {
    env.call(|env| {
        result.check().and(is_whole.check())?;
        let bigint = bigint(env, value)?;
        is_whole.offer(fits(&bigint));
        result.put(bigint.low_bits())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_int64(env: EnvArg, value: Handle, result: Out<u64>, is_whole: Out<bool>) -> Status {
    read_word(env, value, result, is_whole, |bigint| bigint.as_i64().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_uint64(
    env: EnvArg,
    value: Handle,
    result: Out<u64>,
    is_whole: Out<bool>,
) -> Status {
    read_word(env, value, result, is_whole, |bigint| bigint.as_u64().is_some())
}

/// `count` has the room in `words`, and gets the number that the whole magnitude needs.
#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_words(
    env: EnvArg,
    value: Handle,
    sign: Out<c_int>,
    count: Option<&Cell<usize>>,
    words: Out<u64>,
) -> Status {
    env.call(|env| {
        let count = required(count)?;
        let bigint = bigint(env, value)?;
        Status::InvalidArg.unless(sign.is_wanted() == words.is_wanted())?;
        let magnitude = negated_if(env.vm, bigint.is_negative(), bigint)?;
        let length = magnitude.bits().div_ceil(64) as usize;
        if words.is_wanted() {
            // SAFETY: it is no more than the add-on has said.
            let room = unsafe { words.room(length.min(count.get())) };
            room.copy_from_slice(&magnitude.limbs()[..room.len()]);
        }
        sign.offer(bigint.is_negative().into());
        count.set(length);
        Ok(())
    })
}
