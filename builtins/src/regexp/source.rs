//! Patterns and flags as text.

use super::leaves::unless_thrown;
use super::{RegExp, Unmodified, incompatible_this, pattern_of, this_object};
use crate::string::{TextOps, is_lead_surrogate, is_trail_surrogate};
use smallvec::SmallVec;
use upshift_regexp::Flags;
use upshift_vm::{Args, Gc, Intrinsic, JsResult, JsString, Known, Name, StringBuilder, Text, Value, Vm, leaf, number};

/// 22.2.5.1 RegExp.escape ( S )
pub(super) fn escape(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = args.get(0).as_string().ok_or_else(|| vm.type_error("RegExp.escape requires a string"))?;
    let text = string.text(vm);
    let mut result = StringBuilder::reusing(vm);
    let digit = |bits: u32| b"0123456789abcdef"[bits as usize % 16];
    let mut index = 0;
    while let Some((code_point, length)) = text.code_point_at(index) {
        if let Some(letter) = u8::try_from(code_point).ok().filter(|byte| index > 0 && byte.is_ascii_alphanumeric()) {
            result.push_byte(letter);
            index += 1;
            continue;
        }
        let is_among = |set: &[u8]| u8::try_from(code_point).is_ok_and(|byte| set.contains(&byte));
        let by_number = is_among(b",-=<>#&!%:;@~'`\"")
            || index == 0 && u8::try_from(code_point).is_ok_and(|byte| byte.is_ascii_alphanumeric())
            || u16::try_from(code_point).is_ok_and(number::is_whitespace)
            || is_lead_surrogate(code_point)
            || is_trail_surrogate(code_point);
        match code_point {
            _ if is_among(b"^$\\.*+?()[]{}|/") => result.push_text(Text::Latin1(&[b'\\', code_point as u8])),
            0x09..=0x0d => result.push_text(Text::Latin1(&[b'\\', b"tnvfr"[code_point as usize - 0x09]])),
            ..=0xff if by_number => {
                result.push_text(Text::Latin1(&[b'\\', b'x', digit(code_point >> 4), digit(code_point)]))
            }
            _ if by_number => result.push_str(&format!("\\u{code_point:04x}")),
            _ => result.push_code_point(code_point),
        }
        index += length;
    }
    Ok(result.finish(vm)?.into())
}

/// 22.2.6.4 get RegExp.prototype.flags
pub(super) fn flags(vm: &Vm, args: &Args<'_>) -> JsResult {
    const PROPERTIES: [(Name, Flags); 8] = [
        (Name::hasIndices, Flags::HAS_INDICES),
        (Name::global, Flags::GLOBAL),
        (Name::ignoreCase, Flags::IGNORE_CASE),
        (Name::multiline, Flags::MULTILINE),
        (Name::dotAll, Flags::DOT_ALL),
        (Name::unicode, Flags::UNICODE),
        (Name::unicodeSets, Flags::UNICODE_SETS),
        (Name::sticky, Flags::STICKY),
    ];
    let object = this_object(vm, args)?;
    let flags = match Unmodified::of(vm, args.this) {
        Some(regexp) => pattern_of(regexp.object).flags,
        None => PROPERTIES.into_iter().try_fold(Flags::default(), |flags, (name, flag)| {
            Ok(if object.get(vm, vm.name(name))?.to_boolean() { flags | flag } else { flags })
        })?,
    };
    let letters: SmallVec<[u8; 8]> = flags.letters().collect();
    Ok(JsString::new(vm, Text::Latin1(&letters)).into())
}

/// What a getter gives if `this` is no regular expression, which only the prototype itself may be.
fn for_prototype(vm: &Vm, args: &Args<'_>, value: Value) -> JsResult {
    if args.this == vm.intrinsic(Intrinsic::RegExpPrototype).into() {
        Ok(value)
    } else {
        Err(incompatible_this(vm, args))
    }
}

/// 22.2.6.4.1 RegExpHasFlag
pub(super) fn has_flag(vm: &Vm, args: &Args<'_>, flag: Flags) -> JsResult {
    match args.this.as_instance::<RegExp>() {
        Some(regexp) => Ok(pattern_of(regexp).flags.contains(flag).into()),
        None => for_prototype(vm, args, Value::UNDEFINED),
    }
}

/// 22.2.6.13 get RegExp.prototype.source
pub(super) fn source(vm: &Vm, args: &Args<'_>) -> JsResult {
    match args.this.as_instance() {
        Some(regexp) => source_text(vm, pattern_of(regexp).source),
        None => for_prototype(vm, args, vm.intern(EMPTY_SOURCE).into()),
    }
}

pub(super) const SOURCE: Known =
    leaf!(STRING, |vm, this, _, _| unless_thrown(vm, source_text(vm, pattern_of(this.as_instance()?).source)));

const EMPTY_SOURCE: &str = "(?:)";

#[inline]
fn source_text(vm: &Vm, source: Gc<JsString>) -> JsResult {
    let may_need_escape = |unit: &u8| matches!(unit, b'\n' | b'\r' | b'/');
    match source.text(vm) {
        Text::Latin1([]) => Ok(vm.intern(EMPTY_SOURCE).into()),
        Text::Latin1(units) if !units.iter().any(may_need_escape) => Ok(source.into()),
        text => Ok(escape_pattern(text).finish(vm)?.into()),
    }
}

/// 22.2.6.13.1 EscapeRegExpPattern: the text that a literal would have between its slashes.
fn escape_pattern(source: Text<'_>) -> StringBuilder {
    let mut result = StringBuilder::with_capacity(source.len());
    let mut escaped = false;
    let mut in_class = false;
    for unit in source.units() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let escape = match character {
            '\n' => Some("n"),
            '\r' => Some("r"),
            '\u{2028}' => Some("u2028"),
            '\u{2029}' => Some("u2029"),
            '/' if !in_class => Some("/"),
            _ => None,
        };
        match escape {
            Some(escape) if escaped => result.push_str(escape),
            Some(escape) => ["\\", escape].into_iter().for_each(|piece| result.push_str(piece)),
            None => result.push_unit(unit),
        }
        if !escaped && matches!(character, '[' | ']') {
            in_class = character == '[';
        }
        escaped = !escaped && character == '\\';
    }
    result
}

/// 22.2.6.17 RegExp.prototype.toString ( )
pub(super) fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = this_object(vm, args)?;
    let part = |name| Ok(object.get(vm, vm.name(name))?.to_js_string(vm)?.text(vm));
    let slash = Text::Latin1(b"/");
    Ok(JsString::join(vm, &[slash, part(Name::source)?, slash, part(Name::flags)?])?.into())
}
