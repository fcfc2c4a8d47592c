//! Patterns and flags as text.

use super::{RegExp, Unmodified, incompatible_this, pattern_of, this_object};
use crate::string::{TextOps, is_lead_surrogate, is_trail_surrogate};
use smallvec::SmallVec;
use upshift_regexp::Flags;
use upshift_vm::{Args, Intrinsic, JsResult, JsString, Name, StringBuilder, Text, Value, Vm, number};

/// 22.2.5.1 RegExp.escape ( S )
pub(super) fn escape(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = args.get(0).as_string().ok_or_else(|| vm.type_error("RegExp.escape requires a string"))?;
    let text = string.text(vm);
    let mut result = StringBuilder::new();
    let mut index = 0;
    while let Some((code_point, length)) = text.code_point_at(index) {
        let is_among = |set: &[u8]| u8::try_from(code_point).is_ok_and(|byte| set.contains(&byte));
        let by_number = is_among(b",-=<>#&!%:;@~'`\"")
            || index == 0 && u8::try_from(code_point).is_ok_and(|byte| byte.is_ascii_alphanumeric())
            || u16::try_from(code_point).is_ok_and(number::is_whitespace)
            || is_lead_surrogate(code_point)
            || is_trail_surrogate(code_point);
        match code_point {
            _ if is_among(b"^$\\.*+?()[]{}|/") => result.push_text(Text::Latin1(&[b'\\', code_point as u8])),
            0x09..=0x0d => result.push_text(Text::Latin1(&[b'\\', b"tnvfr"[code_point as usize - 0x09]])),
            ..=0xff if by_number => result.push_str(&format!("\\x{code_point:02x}")),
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
    let empty = || vm.intern("(?:)").into();
    match args.this.as_instance::<RegExp>().map(|regexp| pattern_of(regexp).source) {
        Some(source) if source.is_empty() => Ok(empty()),
        Some(source) if !source.text(vm).units().any(may_need_escape) => Ok(source.into()),
        Some(source) => Ok(escape_pattern(source.text(vm)).finish(vm)?.into()),
        None => for_prototype(vm, args, empty()),
    }
}

fn may_need_escape(unit: u16) -> bool {
    matches!(unit, 0x0A | 0x0D | 0x2F | 0x2028 | 0x2029)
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
