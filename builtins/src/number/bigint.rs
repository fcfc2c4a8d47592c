//! 21.2 BigInt Objects

use super::{format, is_integer, to_radix, wrong_this};
use num_bigint::BigInt as Integer;
use num_traits::{FromPrimitive, Signed};
use upshift_vm::{Args, BigInt, Gc, Hint, JsResult, JsString, Value, Vm};

/// 21.2.1.1 BigInt ( value )
pub(super) fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    if !args.new_target.is_undefined() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = args.get(0).to_primitive(vm, Hint::Number)?;
    let Some(number) = primitive.as_number() else { return Ok(primitive.to_bigint(vm)?.into()) };
    match Integer::from_f64(number).filter(|_| is_integer(number)) {
        Some(integer) => Ok(BigInt::new(vm, integer)?.into()),
        None => Err(vm.range_error(format_args!(
            "The number {primitive:?} cannot be converted to a BigInt because it is not an integer"
        ))),
    }
}

fn modulo_power_of_two(integer: &Integer, bits: u64) -> Integer {
    integer & ((Integer::from(1) << bits) - 1)
}

/// 21.2.2.1 BigInt.asIntN ( bits, bigint )
pub(super) fn as_int_n(vm: &Vm, args: &Args<'_>) -> JsResult {
    let bits = args.get(0).to_index(vm, "number of bits")?;
    let bigint = args.get(1).to_bigint(vm)?;
    let wrapped = match bits {
        _ if bits > bigint.value().bits() => return Ok(bigint.into()),
        0 => Integer::ZERO,
        1..=64 => ((bigint.low_bits() << (64 - bits)) as i64 >> (64 - bits)).into(),
        _ => match modulo_power_of_two(bigint.value(), bits) {
            unsigned if unsigned.bit(bits - 1) => unsigned - (Integer::from(1) << bits),
            unsigned => unsigned,
        },
    };
    Ok(BigInt::new(vm, wrapped)?.into())
}

/// 21.2.2.2 BigInt.asUintN ( bits, bigint )
pub(super) fn as_uint_n(vm: &Vm, args: &Args<'_>) -> JsResult {
    let bits = args.get(0).to_index(vm, "number of bits")?;
    let bigint = args.get(1).to_bigint(vm)?;
    let wrapped = match bits {
        _ if bits >= bigint.value().bits() && !bigint.value().is_negative() => return Ok(bigint.into()),
        _ if bits > BigInt::MAX_BITS => return Err(BigInt::too_big(vm)),
        1..=64 => (bigint.low_bits() & u64::MAX >> (64 - bits)).into(),
        _ => modulo_power_of_two(bigint.value(), bits),
    };
    Ok(BigInt::new(vm, wrapped)?.into())
}

/// 21.2.3.4.1 ThisBigIntValue
pub(super) fn this_bigint(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<BigInt>> {
    args.this.unwrapped().as_bigint().ok_or_else(|| wrong_this(vm, args, "BigInt"))
}

/// 21.2.3.2 BigInt.prototype.toLocaleString ( )
pub(super) fn to_locale_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let text = this_bigint(vm, args)?.with_value(|integer| {
        let sign = if integer.is_negative() { "-" } else { "" };
        format!("{sign}{}", format::group_thousands(&integer.magnitude().to_string()))
    });
    Ok(vm.string(&text).into())
}

/// 21.2.3.3 BigInt.prototype.toString ( \[ radix ] )
pub(super) fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let bigint = this_bigint(vm, args)?;
    let radix = to_radix(vm, args.get(0))?;
    // The sign, and at most this many digits.
    if 1 + bigint.value().bits().div_ceil(radix.ilog2().into()) > JsString::MAX_LENGTH as u64 {
        return Err(vm.string_too_long());
    }
    Ok(Value::from(vm.string(&bigint.with_value(|integer| integer.to_str_radix(radix.into())))))
}
