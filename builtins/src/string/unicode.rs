//! The methods that need Unicode's tables or its notion of a character.

use super::this_string;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use std::borrow::Cow;
use upshift_vm::{Args, Gc, JsResult, JsString, StringBuilder, Text, Vm};

/// Applies `convert` to each stretch between lone surrogates, which stay as they are.
fn convert_stretches(vm: &Vm, text: Text<'_>, convert: impl Fn(&str) -> Cow<'_, str>) -> JsResult {
    let mut result = StringBuilder::new();
    let mut stretch = String::new();
    for decoded in char::decode_utf16(text.units()) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(lone) => {
                result.push_str(&convert(&std::mem::take(&mut stretch)));
                result.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    result.push_str(&convert(&stretch));
    Ok(result.finish(vm)?.into())
}

#[inline(always)]
fn change_case(vm: &Vm, string: Gc<JsString>, ascii: impl Fn(&u8) -> u8, general: fn(&str) -> String) -> JsResult {
    match string.text(vm) {
        Text::Latin1(units) if units.is_ascii() => Ok(match units {
            _ if units.iter().all(|unit| ascii(unit) == *unit) => string,
            [unit] => vm.char_string(ascii(unit).into()),
            _ => JsString::latin1_with(vm, units.len(), |target| {
                target.iter_mut().zip(units).for_each(|(to, from)| *to = ascii(from));
            }),
        }
        .into()),
        text => convert_stretches(vm, text, |stretch| general(stretch).into()),
    }
}

/// 22.1.3.28 String.prototype.toLowerCase ( )
pub(super) fn to_lower_case(vm: &Vm, args: &Args<'_>) -> JsResult {
    change_case(vm, this_string(vm, args)?, u8::to_ascii_lowercase, str::to_lowercase)
}

/// 22.1.3.30 String.prototype.toUpperCase ( )
pub(super) fn to_upper_case(vm: &Vm, args: &Args<'_>) -> JsResult {
    change_case(vm, this_string(vm, args)?, u8::to_ascii_uppercase, str::to_uppercase)
}

/// 22.1.3.15 String.prototype.normalize ( \[ form ] )
pub(super) fn normalize(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let form = args.get(0).defined().map_or(Ok(Text::Latin1(b"NFC")), |form| Ok(form.to_js_string(vm)?.text(vm)))?;
    let convert: fn(&str) -> Cow<'_, str> = match form {
        _ if form.is("NFC") => |text| ComposingNormalizer::new_nfc().normalize(text),
        _ if form.is("NFD") => |text| DecomposingNormalizer::new_nfd().normalize(text),
        _ if form.is("NFKC") => |text| ComposingNormalizer::new_nfkc().normalize(text),
        _ if form.is("NFKD") => |text| DecomposingNormalizer::new_nfkd().normalize(text),
        _ => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    match string.text(vm) {
        Text::Latin1(units) if units.is_ascii() => Ok(string.into()),
        text => convert_stretches(vm, text, convert),
    }
}

fn has_lone_surrogate(text: Text<'_>) -> bool {
    matches!(text, Text::Utf16(units) if char::decode_utf16(units.iter().copied()).any(|decoded| decoded.is_err()))
}

/// 22.1.3.10 String.prototype.isWellFormed ( )
pub(super) fn is_well_formed(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok((!has_lone_surrogate(this_string(vm, args)?.text(vm))).into())
}

/// 22.1.3.31 String.prototype.toWellFormed ( )
pub(super) fn to_well_formed(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    Ok(if has_lone_surrogate(string.text(vm)) { vm.string(&string.to_string()) } else { string }.into())
}
