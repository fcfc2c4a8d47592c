//! The methods that take a pattern: a string, or an object with a method such as `Symbol.replace`.

use super::{Replacement, Replacer, TextOps, coercible_this};
use crate::regexp::{self, Unmodified, is_regexp};
use smallvec::SmallVec;
use upshift_vm::{Args, CommonShape, ElementsKind, Gc, JsArray, JsResult, JsString, Name, Text, Value, ValueArray, Vm};

/// Calls the pattern's own method with `this` and the arguments after the pattern, if it has one.
#[inline]
fn delegate(vm: &Vm, args: &Args<'_>, method: Name, count: usize) -> JsResult<Option<Value>> {
    let this = coercible_this(vm, args)?;
    let pattern = args.get(0);
    let method = if pattern.is_object() { pattern.get_method(vm, vm.name(method))? } else { None };
    method.map(|method| vm.call(method, pattern, &[this, args.get(1)][..count])).transpose()
}

/// Like `delegate`, but a pattern without the method is first made into a regular expression.
fn delegate_to_regexp(vm: &Vm, args: &Args<'_>, method: Name, flags: Value) -> JsResult {
    if let Some(result) = delegate(vm, args, method, 1)? {
        return Ok(result);
    }
    let string = args.this.to_js_string(vm)?;
    regexp::create_from(vm, args.get(0), flags)?.invoke(vm, vm.name(method), &[string.into()])
}

/// A pattern that is a regular expression must have the flag `g`.
fn require_global(vm: &Vm, args: &Args<'_>) -> JsResult<()> {
    coercible_this(vm, args)?;
    let global = match Unmodified::of(vm, args.get(0)) {
        Some(regexp) => regexp.is_global(),
        None if is_regexp(vm, args.get(0))? => {
            let flags = args.get(0).get(vm, vm.name(Name::flags))?;
            !flags.is_nullish() && flags.to_js_string(vm)?.text(vm).find(Text::Latin1(b"g"), 0).is_some()
        }
        None => true,
    };
    if global {
        return Ok(());
    }
    Err(vm.type_error(format_args!(
        "String.prototype.{} called with a non-global RegExp argument",
        args.callee.data().name()
    )))
}

/// 22.1.3.13 String.prototype.match ( regexp )
pub(super) fn r#match(vm: &Vm, args: &Args<'_>) -> JsResult {
    match (args.this.as_string(), Unmodified::of(vm, args.get(0))) {
        (Some(subject), Some(regexp)) => regexp.r#match(vm, subject),
        _ => delegate_to_regexp(vm, args, Name::SymbolMatch, Value::UNDEFINED),
    }
}

/// 22.1.3.14 String.prototype.matchAll ( regexp )
pub(super) fn match_all(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let (Some(subject), Some(regexp)) = (args.this.as_string(), Unmodified::of(vm, args.get(0)))
        && regexp.is_global()
    {
        return Ok(regexp.match_all(vm, subject));
    }
    require_global(vm, args)?;
    delegate_to_regexp(vm, args, Name::SymbolMatchAll, vm.char_string(b'g'.into()).into())
}

/// 22.1.3.19 String.prototype.replace ( searchValue, replaceValue )
pub(super) fn replace(vm: &Vm, args: &Args<'_>) -> JsResult {
    replace_matches(vm, args, false)
}

/// 22.1.3.20 String.prototype.replaceAll ( searchValue, replaceValue )
pub(super) fn replace_all(vm: &Vm, args: &Args<'_>) -> JsResult {
    require_global(vm, args)?;
    replace_matches(vm, args, true)
}

fn replace_matches(vm: &Vm, args: &Args<'_>, all: bool) -> JsResult {
    // Converting any other replacement could run the program, and change the regular expression.
    if let (Some(subject), Some(regexp)) = (args.this.as_string(), Unmodified::of(vm, args.get(0)))
        && (args.get(1).is_string() || args.get(1).is_callable())
    {
        return regexp.replace(vm, subject, Replacement::new(vm, args.get(1))?);
    }
    if let Some(result) = delegate(vm, args, Name::SymbolReplace, 2)? {
        return Ok(result);
    }
    let subject = args.this.to_js_string(vm)?;
    let needle = args.get(0).to_js_string(vm)?;
    let replacement = Replacement::new(vm, args.get(1))?;
    let text = subject.text(vm);
    let needle = needle.text(vm);
    let find = |from| text.find(needle, from).map(|start| start..start + needle.len());
    let Some(first) = find(0) else { return Ok(subject.into()) };
    if !all {
        return replacement.apply_once(vm, subject, &first);
    }
    let mut replacer = Replacer::new(vm, subject, replacement);
    for found in std::iter::successors(Some(first), |last| find(last.end.max(last.start + 1))) {
        replacer.replace(vm, &found)?;
    }
    replacer.finish(vm)
}

/// 22.1.3.21 String.prototype.search ( regexp )
pub(super) fn search(vm: &Vm, args: &Args<'_>) -> JsResult {
    match (args.this.as_string(), Unmodified::of(vm, args.get(0))) {
        (Some(subject), Some(regexp)) => regexp.search(vm, subject),
        _ => delegate_to_regexp(vm, args, Name::SymbolSearch, Value::UNDEFINED),
    }
}

/// 22.1.3.23 String.prototype.split ( separator, limit )
pub(super) fn split(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let (Some(subject), Some(regexp)) = (args.this.as_string(), Unmodified::of(vm, args.get(0)))
        && !args.get(1).is_object()
    {
        return regexp.split(vm, subject, regexp::split_limit(vm, args.get(1))?);
    }
    if let Some(result) = delegate(vm, args, Name::SymbolSplit, 2)? {
        return Ok(result);
    }
    let subject = args.this.to_js_string(vm)?;
    let limit = regexp::split_limit(vm, args.get(1))?;
    let separator = args.get(0).to_js_string(vm)?;
    if args.get(0).is_undefined() {
        return Ok(JsArray::from_values(vm, &[subject.into()][..limit.min(1) as usize]).into());
    }
    Ok(split_by_text(vm, subject, separator.text(vm), limit as usize))
}

fn split_by_text(vm: &Vm, subject: Gc<JsString>, separator: Text<'_>, limit: usize) -> Value {
    let text = subject.text(vm);
    if separator.is_empty() {
        let character = |index| vm.char_string(text.at(index).unwrap_or_default());
        return array_of_strings(vm, text.len().min(limit), character);
    }
    // The ends are found first, so that the array is made once.
    let mut ends = SmallVec::<[u32; 128]>::new();
    let mut start = 0;
    while ends.len() < limit && start <= text.len() {
        let end = text.find(separator, start).unwrap_or(text.len());
        ends.push(end as u32);
        start = end + separator.len();
    }
    let ends = &ends[..];
    array_of_strings(vm, ends.len(), |index| {
        let start = index.checked_sub(1).map_or(0, |before| ends[before] as usize + separator.len());
        subject.substring(vm, start..ends[index] as usize)
    })
}

#[inline(always)]
fn array_of_strings(vm: &Vm, length: usize, string_at: impl Fn(usize) -> Gc<JsString>) -> Value {
    let elements = ValueArray::new(vm, length, Value::HOLE);
    (0..length).for_each(|index| elements.set(index, string_at(index).into()));
    JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), elements, length, ElementsKind::VALUES).into()
}
