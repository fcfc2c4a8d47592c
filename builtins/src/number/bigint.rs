//! 21.2 BigInt Objects

use super::{format, to_radix, wrong_this};
use upshift_vm::{Args, BigInt, Gc, Hint, JsResult, Vm};

/// 21.2.1.1 BigInt ( value )
pub(super) fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    if !args.new_target.is_undefined() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = args.get(0).to_primitive(vm, Hint::Number)?;
    let Some(number) = primitive.as_number() else { return Ok(primitive.to_bigint(vm)?.into()) };
    match BigInt::from_f64(vm, number) {
        Some(bigint) => Ok(bigint.into()),
        None => Err(vm.range_error(format_args!(
            "The number {primitive:?} cannot be converted to a BigInt because it is not an integer"
        ))),
    }
}

/// 21.2.2.1 BigInt.asIntN ( bits, bigint ), and 21.2.2.2 BigInt.asUintN
pub(super) fn wrap<const IS_SIGNED: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let bits = args.get(0).to_index(vm, "number of bits")?;
    let bigint = args.get(1).to_bigint(vm)?;
    Ok(bigint.wrapped(vm, bits, IS_SIGNED).ok_or_else(|| BigInt::too_big(vm))?.into())
}

/// 21.2.3.4.1 ThisBigIntValue
pub fn this_bigint(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<BigInt>> {
    args.this.unwrapped().as_bigint().ok_or_else(|| wrong_this(vm, args, "BigInt"))
}

/// 21.2.3.2 BigInt.prototype.toLocaleString ( )
pub(super) fn to_locale_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let text = this_bigint(vm, args)?.to_string();
    crate::expect_no_locale(vm, args, args.values)?;
    let (sign, digits) = text.split_at(text.len() - text.trim_start_matches('-').len());
    Ok(vm.string(&format!("{sign}{}", format::group_thousands(digits))).into())
}

/// 21.2.3.3 BigInt.prototype.toString ( \[ radix ] )
pub(super) fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(this_bigint(vm, args)?.to_js_string(vm, to_radix(vm, args.get(0))?)?.into())
}
