//! Normalization, and the methods that know of lone surrogates.

use super::this_string;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use std::borrow::Cow;
use std::sync::OnceLock;
use upshift_vm::{Args, Gc, JsResult, JsString, StringBuilder, Text, Vm};

/// Applies `convert` to each stretch between lone surrogates, which stay as they are.
pub fn convert_stretches(vm: &Vm, text: Text<'_>, convert: impl Fn(&str) -> Cow<'_, str>) -> JsResult {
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

/// Evaluates `$body` with the normalizer of a form. The two kinds share no trait.
macro_rules! with_normalizer {
    ($form:expr, $normalizer:ident => $body:expr) => {
        match $form {
            Form::Nfc | Form::Nfkc => {
                let $normalizer =
                    if $form == Form::Nfc { ComposingNormalizer::new_nfc() } else { ComposingNormalizer::new_nfkc() };
                $body
            }
            Form::Nfd | Form::Nfkd => {
                let $normalizer = if $form == Form::Nfd {
                    DecomposingNormalizer::new_nfd()
                } else {
                    DecomposingNormalizer::new_nfkd()
                };
                $body
            }
        }
    };
}

/// What a Latin-1 character becomes: up to three units, and their number.
type Expansion = ([u16; 3], usize);

/// No Latin-1 character combines with the one before it, so each can be normalized by itself.
fn normalize_latin1(vm: &Vm, string: Gc<JsString>, units: &[u8], form: Form) -> JsResult {
    static EXPANSIONS: [OnceLock<Box<[Expansion; 256]>>; 4] = [const { OnceLock::new() }; 4];
    let expand = |unit: usize| {
        let source = [unit as u16];
        let normal = with_normalizer!(form, normalizer => normalizer.normalize_utf16(&source));
        (std::array::from_fn(|index| normal.get(index).copied().unwrap_or(0)), normal.len())
    };
    if form == Form::Nfc || units.is_ascii() {
        return Ok(string.into());
    }
    let table = EXPANSIONS[form as usize].get_or_init(|| Box::new(std::array::from_fn(expand)));
    let length = units.iter().map(|&unit| table[usize::from(unit)].1).sum();
    if length > JsString::MAX_LENGTH {
        return Err(vm.string_too_long());
    }
    let fill = |target: &mut [u16]| {
        let mut position = 0;
        for &unit in units {
            let (expansion, count) = &table[usize::from(unit)];
            match target[position..].first_chunk_mut() {
                Some(room) => *room = *expansion,
                None => target[position..][..*count].copy_from_slice(&expansion[..*count]),
            }
            position += count;
        }
    };
    Ok(JsString::utf16_with(vm, length, fill).into())
}

/// 22.1.3.15 String.prototype.normalize ( \[ form ] )
pub(super) fn normalize(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let name = args.get(0).defined().map_or(Ok(Text::Latin1(b"NFC")), |form| Ok(form.to_js_string(vm)?.text(vm)))?;
    let form = match name {
        Text::Latin1(b"NFC") => Form::Nfc,
        Text::Latin1(b"NFD") => Form::Nfd,
        Text::Latin1(b"NFKC") => Form::Nfkc,
        Text::Latin1(b"NFKD") => Form::Nfkd,
        _ => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    with_normalizer!(form, normalizer => match string.text(vm) {
        Text::Latin1(units) => normalize_latin1(vm, string, units, form),
        text if has_lone_surrogate(text) => convert_stretches(vm, text, |stretch| normalizer.normalize(stretch)),
        Text::Utf16(units) => match normalizer.normalize_utf16(units) {
            Cow::Borrowed(_) => Ok(string.into()),
            Cow::Owned(normal) => Ok(JsString::join(vm, &[Text::Utf16(&normal)])?.into()),
        },
    })
}

fn has_lone_surrogate(text: Text<'_>) -> bool {
    let Text::Utf16(units) = text else { return false };
    // With no early exit, the first test becomes vector code.
    units.iter().fold(false, |found, unit| found | (unit & 0xf800 == 0xd800))
        && char::decode_utf16(units.iter().copied()).any(|decoded| decoded.is_err())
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
