//! Making strings: the constructor, its functions, and the methods that lengthen one.

use super::{Side, this_string, whole_or};
use upshift_vm::{Args, Gc, Intrinsic, JsResult, JsString, Known, Name, StringBuilder, Text, Value, Vm, Wrapper, leaf};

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
    // Any other value, or an int32 above 0xff, has a different bit.
    if args.values.iter().fold(0, |bits, unit| bits | unit.bits() ^ Value::INT_TAG) <= 0xff {
        let fill =
            |target: &mut [u8]| target.iter_mut().zip(args.values).for_each(|(to, from)| *to = from.bits() as u8);
        return Ok(JsString::latin1_with(vm, args.values.len(), fill).into());
    }
    let mut text = StringBuilder::reusing(vm);
    for unit in args.values {
        text.push_unit(unit.to_int32(vm)? as u16);
    }
    Ok(text.finish(vm)?.into())
}

/// 22.1.2.2 String.fromCodePoint ( ...codePoints )
pub(super) fn from_code_point(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let &[value] = args.values
        && let Some(code_point @ 0..=0x10ffff) = value.as_index()
    {
        return Ok(vm.code_point_string(code_point).into());
    }
    let mut text = StringBuilder::reusing(vm);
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
    let mut text = StringBuilder::reusing(vm);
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

/// Up to this length, one character is repeated into a flat string.
const MAX_FILLED: usize = 64;

/// A rope that shares its halves, so the characters are copied only if they are read.
fn repeated(vm: &Vm, string: Gc<JsString>, count: u64) -> JsResult<Gc<JsString>> {
    if let Some(Text::Latin1(&[unit])) = string.flat_text()
        && count <= MAX_FILLED as u64
    {
        return Ok(JsString::new(vm, Text::Latin1(&[unit; MAX_FILLED][..count as usize])));
    }
    if count <= 1 {
        return Ok(if count == 0 { vm.empty_string() } else { string });
    }
    let half = repeated(vm, string, count / 2)?;
    let doubled = half.concat(vm, half)?;
    if count % 2 == 1 { doubled.concat(vm, string) } else { Ok(doubled) }
}

pub(super) const REPEAT: Known = leaf!(STRING, |vm, this, count, _| {
    let string = this.as_string()?;
    let count = u64::try_from(whole_or(count, 0)?).ok().filter(|&count| count < i32::MAX as u64)?;
    let fits = count * string.len() as u64 <= JsString::MAX_LENGTH as u64;
    Some(fits.then(|| repeated(vm, string, count))?.ok()?.into())
});

pub(super) const PAD_START: Known =
    leaf!(STRING, |vm, this, length, filler| try_pad(vm, this, length, filler, Side::Start));
pub(super) const PAD_END: Known =
    leaf!(STRING, |vm, this, length, filler| try_pad(vm, this, length, filler, Side::End));

/// For arguments that need no conversion, and a result that is not too long.
#[inline(always)]
fn try_pad(vm: &Vm, this: Value, length: Value, filler: Value, side: Side) -> Option<Value> {
    let string = this.as_string()?;
    let length = Some(whole_or(length, 0)?.max(0) as usize).filter(|&length| length <= JsString::MAX_LENGTH)?;
    let filler = filler.defined().map_or(Some(vm.char_string(b' '.into())), Value::as_string)?;
    padded(vm, string, length.saturating_sub(string.len()) as u64, filler, side).ok()
}

/// 22.1.3.17.1 StringPaddingBuiltinsImpl
pub(super) fn pad(vm: &Vm, args: &Args<'_>, side: Side) -> JsResult {
    let string = this_string(vm, args)?;
    let missing = args.get(0).to_length(vm)?.saturating_sub(string.len() as u64);
    if missing == 0 {
        return Ok(string.into());
    }
    let filler = args.get(1).defined().map_or(Ok(vm.char_string(b' '.into())), |filler| filler.to_js_string(vm))?;
    padded(vm, string, missing, filler, side)
}

#[inline]
fn padded(vm: &Vm, string: Gc<JsString>, missing: u64, filler: Gc<JsString>, side: Side) -> JsResult {
    let padding = match filler.len() as u64 {
        length if length == 0 || missing == 0 => return Ok(string.into()),
        1 => repeated(vm, filler, missing)?,
        length => {
            repeated(vm, filler, missing / length)?.concat(vm, filler.substring(vm, 0..(missing % length) as usize))?
        }
    };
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
