//! The methods that work through `exec`, `flags` and `lastIndex`, on any object.

use super::construct::instantiate;
use super::exec::{LAST_INDEX, advance, builtin_exec, exec_to_array};
use super::{Unmodified, this_object};
use crate::string::{Match, Replacement, Replacer, TextOps};
use std::cell::Cell;
use std::ops::Range;
use upshift_vm::{
    Args, Field, Gc, Instance, Intrinsic, JsArray, JsResult, JsString, List, Name, Object, Text, Value, Vm,
    trace_fields,
};

/// 22.2.7.1 RegExpExec
fn regexp_exec(vm: &Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> JsResult<Option<Gc<Object>>> {
    if let Some(Unmodified(regexp)) = Unmodified::of(vm, regexp.into()) {
        return Ok(exec_to_array(vm, regexp, subject)?.as_object());
    }
    let result = match (regexp.get(vm, vm.name(Name::exec))?.as_function(), regexp.instance()) {
        (Some(exec), _) => exec.call(vm, regexp.into(), &[subject.into()])?,
        (None, Some(regexp)) => exec_to_array(vm, regexp, subject)?,
        (None, None) => return Err(vm.type_error(format_args!("{:?} has no exec method", Value::from(regexp)))),
    };
    if !result.is_object() && !result.is_null() {
        return Err(vm.type_error(format_args!("exec returned {result:?}, which is neither an object nor null")));
    }
    Ok(result.as_object())
}

fn last_index(vm: &Vm, regexp: Gc<Object>) -> JsResult<usize> {
    Ok(regexp.get(vm, vm.name(Name::lastIndex))?.to_length(vm)? as usize)
}

fn set_last_index(vm: &Vm, regexp: Gc<Object>, index: impl Into<Value>) -> JsResult<()> {
    regexp.set(vm, vm.name(Name::lastIndex), index.into())
}

/// What the property `flags` says.
#[derive(Clone, Copy)]
struct FlagsProperty(Gc<JsString>);

impl FlagsProperty {
    fn of(vm: &Vm, regexp: Gc<Object>) -> JsResult<FlagsProperty> {
        regexp.get(vm, vm.name(Name::flags))?.to_js_string(vm).map(FlagsProperty)
    }

    fn has(self, vm: &Vm, flag: u8) -> bool {
        self.0.text(vm).find(Text::Latin1(&[flag]), 0).is_some()
    }

    fn unicode(self, vm: &Vm) -> bool {
        self.has(vm, b'u') || self.has(vm, b'v')
    }
}

/// The text that `result` matched. If that is empty, `lastIndex` moves on, so that the next match is another.
fn step_past(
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

/// 22.2.9 RegExp String Iterator Objects
struct MatchIterator {
    regexp: Field<Gc<Object>>,
    subject: Field<Gc<JsString>>,
    global: bool,
    unicode: bool,
    done: Cell<bool>,
}
trace_fields!(MatchIterator { regexp, subject } untraced { global, unicode, done });

/// 22.2.6.9 RegExp.prototype \[ %Symbol.matchAll% ] ( string )
pub(super) fn match_all(vm: &Vm, args: &Args<'_>) -> JsResult {
    let original = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    let (regexp, global, unicode) = if let Some(plain) = Unmodified::of(vm, args.this) {
        let copy = instantiate(vm, plain.0.pattern.get()).object();
        copy.write(LAST_INDEX, last_index(vm, original)?.into());
        (copy, plain.is_global(), plain.flags().either_unicode())
    } else {
        let constructor = original.species_constructor(vm, Intrinsic::RegExp)?;
        let flags = FlagsProperty::of(vm, original)?;
        let copy = vm.construct(constructor, &[args.this, flags.0.into()], constructor)?;
        set_last_index(vm, copy, last_index(vm, original)?)?;
        (copy, flags.has(vm, b'g'), flags.unicode(vm))
    };
    let prototype = vm.intrinsic(Intrinsic::RegExpStringIteratorPrototype);
    let regexp = Field::new(regexp);
    let subject = Field::new(subject);
    Ok(Instance::new(vm, prototype, MatchIterator { regexp, subject, global, unicode, done: false.into() }).into())
}

/// 22.2.9.2.1 %RegExpStringIteratorPrototype%.next ( )
pub(super) fn next_match(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(iterator) = args.this.as_instance::<MatchIterator>() else {
        return Err(vm.type_error(format_args!("next method called on incompatible receiver {:?}", args.this)));
    };
    let regexp = iterator.regexp.get();
    let subject = iterator.subject.get();
    let result = if iterator.done.get() { None } else { regexp_exec(vm, regexp, subject)? };
    match result {
        Some(result) if iterator.global => _ = step_past(vm, regexp, subject, result, iterator.unicode)?,
        _ => iterator.done.set(true),
    }
    Ok(vm.iterator_result(result.map_or(Value::UNDEFINED, Value::from), result.is_none()))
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
    let mut replacer = Replacer::new(subject, replacement);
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
        Some(Unmodified(regexp)) => builtin_exec(vm, regexp, subject, |_| ())?.is_some(),
        None => regexp_exec(vm, regexp, subject)?.is_some(),
    }
    .into())
}
