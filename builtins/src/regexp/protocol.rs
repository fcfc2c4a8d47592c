//! The methods that work through `exec`, `flags` and `lastIndex`, on any object.

use super::exec::{advance, builtin_exec};
use super::{Unmodified, this_object};
use crate::string::{Match, Replacement, Replacer, TextOps};
use std::ops::Range;
use upshift_vm::{
    Args, Gc, Intrinsic, JsArray, JsResult, JsString, List, Name, Object, PropertyKey, StringBuilder, Text, Value, Vm,
};

/// 22.2.7.1 RegExpExec
pub(super) fn regexp_exec(vm: &Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> JsResult<Option<Gc<Object>>> {
    if let Some(regexp) = Unmodified::of(vm, regexp.into()) {
        return Ok(builtin_exec(vm, regexp.object, subject)?.as_object());
    }
    let result = match (Value::from(regexp).get_cached(vm, vm.name(Name::exec))?.as_function(), regexp.instance()) {
        (Some(exec), _) => exec.call(vm, regexp.into(), &[subject.into()])?,
        (None, Some(regexp)) => builtin_exec(vm, regexp, subject)?,
        (None, None) => return Err(vm.type_error(format_args!("{:?} has no exec method", Value::from(regexp)))),
    };
    if !result.is_object() && !result.is_null() {
        return Err(vm.type_error(format_args!("exec returned {result:?}, which is neither an object nor null")));
    }
    Ok(result.as_object())
}

pub(super) fn last_index(vm: &Vm, regexp: Gc<Object>) -> JsResult<usize> {
    Ok(regexp.get(vm, vm.name(Name::lastIndex))?.to_length(vm)? as usize)
}

pub(super) fn set_last_index(vm: &Vm, regexp: Gc<Object>, index: impl Into<Value>) -> JsResult<()> {
    regexp.set(vm, vm.name(Name::lastIndex), index.into())
}

/// What the property `flags` says.
#[derive(Clone, Copy)]
pub(super) struct FlagsProperty(pub Gc<JsString>);

impl FlagsProperty {
    pub fn of(vm: &Vm, regexp: Gc<Object>) -> JsResult<FlagsProperty> {
        regexp.get(vm, vm.name(Name::flags))?.to_js_string(vm).map(FlagsProperty)
    }

    pub fn has(self, vm: &Vm, flag: u8) -> bool {
        self.0.text(vm).find(Text::Latin1(&[flag]), 0).is_some()
    }

    pub fn unicode(self, vm: &Vm) -> bool {
        self.has(vm, b'u') || self.has(vm, b'v')
    }
}

/// The text that `result` matched. If that is empty, `lastIndex` moves on, so that the next match is another.
pub(super) fn step_past(
    vm: &Vm,
    regexp: Gc<Object>,
    subject: Gc<JsString>,
    result: Gc<Object>,
    unicode: bool,
) -> JsResult<Gc<JsString>> {
    let matched = result.get_index(vm, 0)?.to_js_string(vm)?;
    if matched.is_empty() {
        set_last_index(vm, regexp, advance(subject.text(vm), last_index(vm, regexp)?, unicode))?;
    }
    Ok(matched)
}

/// 22.2.6.8 RegExp.prototype \[ %Symbol.match% ] ( string )
pub(super) fn r#match(vm: &Vm, args: &Args<'_>) -> JsResult {
    let regexp = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    if let Some(regexp) = Unmodified::of(vm, args.this) {
        return regexp.r#match(vm, subject);
    }
    let flags = FlagsProperty::of(vm, regexp)?;
    if !flags.has(vm, b'g') {
        return Ok(regexp_exec(vm, regexp, subject)?.map_or(Value::NULL, Value::from));
    }
    set_last_index(vm, regexp, 0)?;
    let matches = JsArray::new(vm);
    let unicode = flags.unicode(vm);
    while let Some(result) = regexp_exec(vm, regexp, subject)? {
        matches.push(vm, step_past(vm, regexp, subject, result, unicode)?.into());
    }
    Ok(if matches.length() == 0 { Value::NULL } else { matches.into() })
}

/// A match as a program's `exec` describes it.
struct DescribedMatch {
    range: Range<usize>,
    captures: List,
    groups: Value,
}

impl DescribedMatch {
    fn read(vm: &Vm, result: Gc<Object>, subject: Gc<JsString>) -> JsResult<DescribedMatch> {
        let count = result.length(vm)?;
        let matched = result.get_index(vm, 0)?.to_js_string(vm)?;
        let start = (result.get(vm, vm.name(Name::index))?.to_integer(vm)? as usize).min(subject.len());
        let mut captures = List::collect(vm, [matched.into()]);
        for index in 1..count {
            vm.check_argument_count(captures.len())?;
            let capture = result.get_index(vm, index)?;
            captures.push(vm, if capture.is_undefined() { capture } else { capture.to_js_string(vm)?.into() });
        }
        let groups = result.get(vm, vm.name(Name::groups))?;
        Ok(DescribedMatch { range: start..start + matched.len(), captures, groups })
    }
}

impl Match for DescribedMatch {
    fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    fn capture_count(&self) -> usize {
        self.captures.len()
    }

    fn capture(&self, _: &Vm, _: Gc<JsString>, index: usize) -> Value {
        self.captures[index]
    }

    fn groups(&self, _: &Vm, _: Gc<JsString>) -> Value {
        self.groups
    }

    fn has_groups(&self) -> bool {
        !self.groups.is_undefined()
    }

    fn push_capture(&self, vm: &Vm, result: &mut StringBuilder, _: Text<'_>, index: usize) {
        self.captures[index].as_string().inspect(|&capture| result.push(vm, capture));
    }

    fn push_group(&self, vm: &Vm, result: &mut StringBuilder, _: Text<'_>, name: Text<'_>) -> JsResult<()> {
        if let Some(capture) = self.groups.get(vm, PropertyKey::from_text(vm, name))?.defined() {
            result.push(vm, capture.to_js_string(vm)?);
        }
        Ok(())
    }
}

/// 22.2.6.11 RegExp.prototype \[ %Symbol.replace% ] ( string, replaceValue )
pub(super) fn replace(vm: &Vm, args: &Args<'_>) -> JsResult {
    let regexp = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    let replacement = Replacement::new(vm, args.get(1))?;
    if let Some(regexp) = Unmodified::of(vm, args.this) {
        return regexp.replace(vm, subject, replacement);
    }
    let flags = FlagsProperty::of(vm, regexp)?;
    let mut results = List::new(vm);
    if flags.has(vm, b'g') {
        set_last_index(vm, regexp, 0)?;
        let unicode = flags.unicode(vm);
        while let Some(result) = regexp_exec(vm, regexp, subject)? {
            results.push(vm, result);
            step_past(vm, regexp, subject, result, unicode)?;
        }
    } else {
        results.extend(vm, regexp_exec(vm, regexp, subject)?);
    }
    let mut replacer = Replacer::new(vm, subject, replacement);
    for &result in results.iter() {
        let mut found = DescribedMatch::read(vm, result, subject)?;
        if !matches!(replacement, Replacement::Function(_)) && !found.groups.is_undefined() {
            found.groups = found.groups.to_object(vm)?.into();
        }
        replacer.replace(vm, &found)?;
    }
    replacer.finish(vm)
}

/// 22.2.6.12 RegExp.prototype \[ %Symbol.search% ] ( string )
pub(super) fn search(vm: &Vm, args: &Args<'_>) -> JsResult {
    let regexp = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    if let Some(regexp) = Unmodified::of(vm, args.this) {
        return regexp.search(vm, subject);
    }
    let swap_last_index = |new: Value| {
        let old = regexp.get(vm, vm.name(Name::lastIndex))?;
        if !old.same_value(vm, new) {
            set_last_index(vm, regexp, new)?;
        }
        Ok(old)
    };
    let previous = swap_last_index(Value::int(0))?;
    let result = regexp_exec(vm, regexp, subject)?;
    swap_last_index(previous)?;
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, vm.name(Name::index)))
}

/// The most pieces that `split` may give.
#[inline]
pub(crate) fn split_limit(vm: &Vm, limit: Value) -> JsResult<u32> {
    if limit.is_undefined() { Ok(u32::MAX) } else { limit.to_uint32(vm) }
}

/// 22.2.6.14 RegExp.prototype \[ %Symbol.split% ] ( string, limit )
pub(super) fn split(vm: &Vm, args: &Args<'_>) -> JsResult {
    let regexp = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    if let Some(regexp) = Unmodified::of(vm, args.this).filter(|_| !args.get(1).is_object()) {
        return regexp.split(vm, subject, split_limit(vm, args.get(1))?);
    }
    let constructor = regexp.species_constructor(vm, Intrinsic::RegExp)?;
    let flags = FlagsProperty::of(vm, regexp)?;
    let sticky_flags = if flags.has(vm, b'y') { flags.0 } else { flags.0.concat(vm, vm.string("y"))? };
    let splitter = vm.construct(constructor, &[args.this, sticky_flags.into()], constructor)?;
    let pieces = JsArray::new(vm);
    let limit = split_limit(vm, args.get(1))?;
    let unicode = flags.unicode(vm);
    if limit == 0 || subject.is_empty() && regexp_exec(vm, splitter, subject)?.is_some() {
        return Ok(pieces.into());
    }
    let mut start = 0;
    let mut position = 0;
    while position < subject.len() {
        set_last_index(vm, splitter, position)?;
        let result = regexp_exec(vm, splitter, subject)?;
        let end = if result.is_some() { last_index(vm, splitter)?.min(subject.len()) } else { start };
        let Some(result) = result.filter(|_| end != start) else {
            position = advance(subject.text(vm), position, unicode);
            continue;
        };
        pieces.push(vm, subject.substring(vm, start..position).into());
        if pieces.length() < limit {
            for index in 1..result.length(vm)?.min(u64::from(limit - pieces.length()) + 1) {
                pieces.push(vm, result.get_index(vm, index)?);
            }
        }
        if pieces.length() == limit {
            return Ok(pieces.into());
        }
        (start, position) = (end, end);
    }
    pieces.push(vm, subject.substring(vm, start..subject.len()).into());
    Ok(pieces.into())
}

/// 22.2.6.16 RegExp.prototype.test ( S )
pub(super) fn test(vm: &Vm, args: &Args<'_>) -> JsResult {
    let regexp = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    Ok(match Unmodified::of(vm, args.this) {
        Some(regexp) => regexp.apply(vm, subject, |matcher| matcher.next(vm))?.is_some(),
        None => regexp_exec(vm, regexp, subject)?.is_some(),
    }
    .into())
}
