//! Making strings: the constructor, its functions, and the methods that lengthen one.

use super::{Side, this_string};
use upshift_vm::{Args, Gc, Intrinsic, JsResult, JsString, Name, StringBuilder, Text, Value, Vm, Wrapper};

/// 22.1.1.1 String ( value )
pub(super) fn string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let value = args.values.first().copied().unwrap_or_else(|| vm.empty_string().into());
    if args.new_target.is_undefined() {
        let Some(symbol) = value.as_symbol() else { return Ok(value.to_js_string(vm)?.into()) };
        return crate::symbol::descriptive_string(vm, symbol);
    }
    let string = value.to_js_string(vm)?.into();
    Ok(Wrapper::wrap(vm, vm.prototype_from_constructor(args.new_target, Intrinsic::StringPrototype)?, string).into())
}

/// 22.1.2.1 String.fromCharCode ( ...codeUnits )
pub(super) fn from_char_code(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let [unit] = args.values {
        return Ok(vm.char_string(unit.to_int32(vm)? as u16).into());
    }
    let mut text = StringBuilder::with_capacity(args.values.len());
    for unit in args.values {
        text.push_unit(unit.to_int32(vm)? as u16);
    }
    Ok(text.finish(vm)?.into())
}

/// The string of one valid code point.
#[inline]
fn code_point_string(vm: &Vm, value: Value) -> Option<Value> {
    let code_point = value.as_index()?;
    let string = match u16::try_from(code_point) {
        Ok(unit) => vm.char_string(unit),
        Err(_) => JsString::new(vm, Text::Utf16(char::from_u32(code_point)?.encode_utf16(&mut [0; 2]))),
    };
    Some(string.into())
}

/// 22.1.2.2 String.fromCodePoint ( ...codePoints )
pub(super) fn from_code_point(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let &[value] = args.values
        && let Some(string) = code_point_string(vm, value)
    {
        return Ok(string);
    }
    let mut text = StringBuilder::with_capacity(args.values.len());
    for value in args.values {
        let number = Value::number(value.to_number(vm)?);
        let code_point = number.as_index().filter(|&code_point| code_point <= char::MAX.into());
        text.push_code_point(code_point.ok_or_else(|| vm.range_error(format_args!("Invalid code point {number:?}")))?);
    }
    Ok(text.finish(vm)?.into())
}

/// 22.1.2.4 String.raw ( template, ...substitutions )
pub(super) fn raw(vm: &Vm, args: &Args<'_>) -> JsResult {
    let literals = args.get(0).to_object(vm)?.get(vm, vm.name(Name::raw))?.to_object(vm)?;
    let mut text = StringBuilder::new();
    for index in 0..literals.length(vm)? {
        if let Some(substitution) = args.values.get(index as usize).filter(|_| index > 0) {
            text.push(vm, substitution.to_js_string(vm)?);
        }
        text.push(vm, literals.get_index(vm, index)?.to_js_string(vm)?);
        text.check(vm)?;
    }
    Ok(text.finish(vm)?.into())
}

/// 22.1.3.5 String.prototype.concat ( ...args )
pub(super) fn concat(vm: &Vm, args: &Args<'_>) -> JsResult {
    let this = this_string(vm, args)?;
    Ok(args.values.iter().try_fold(this, |result, next| result.concat(vm, next.to_js_string(vm)?))?.into())
}

/// A rope that shares its halves, so the characters are copied only if they are read.
fn repeated(vm: &Vm, string: Gc<JsString>, count: u64) -> JsResult<Gc<JsString>> {
    (0..u64::BITS - count.leading_zeros()).rev().try_fold(vm.empty_string(), |result, bit| {
        let doubled = result.concat(vm, result)?;
        if count >> bit & 1 == 1 { doubled.concat(vm, string) } else { Ok(doubled) }
    })
}

/// 22.1.3.17.1 StringPaddingBuiltinsImpl
pub(super) fn pad(vm: &Vm, args: &Args<'_>, side: Side) -> JsResult {
    let string = this_string(vm, args)?;
    let missing = args.get(0).to_length(vm)?.saturating_sub(string.len() as u64);
    if missing == 0 {
        return Ok(string.into());
    }
    let filler = args.get(1).defined().map_or(Ok(vm.char_string(b' '.into())), |filler| filler.to_js_string(vm))?;
    let Some(count) = missing.checked_div(filler.len() as u64) else { return Ok(string.into()) };
    let rest = filler.substring(vm, 0..(missing % filler.len() as u64) as usize);
    let padding = repeated(vm, filler, count)?.concat(vm, rest)?;
    Ok(if side == Side::Start { padding.concat(vm, string)? } else { string.concat(vm, padding)? }.into())
}

/// 22.1.3.18 String.prototype.repeat ( count )
pub(super) fn repeat(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let count = args.get(0).to_integer(vm)?;
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format_args!("Invalid count value: {:?}", Value::number(count))));
    }
    Ok(repeated(vm, string, count as u64)?.into())
}
