//! What `replace` puts in place of each match, whether a string or a regular expression found it.

use super::TextOps;
use super::template::{self, DOLLAR, Part, Parts, Referents};
use std::ops::Range;
use upshift_vm::{Function, Gc, JsResult, JsString, List, ShortText, StringBuilder, Text, Value, Vm};

/// One match in a subject.
pub(crate) trait Match {
    /// Where it lies. The start is inside the subject, but a program's own `exec` can put the end past it.
    fn range(&self) -> Range<usize>;
    /// Including capture 0, the whole match.
    fn capture_count(&self) -> usize;
    /// A string, or `undefined`.
    fn capture(&self, vm: &Vm, subject: Gc<JsString>, index: usize) -> Value;
    /// The named captures, or `undefined`.
    fn groups(&self, vm: &Vm, subject: Gc<JsString>) -> Value;
    fn has_groups(&self) -> bool;

    /// Adds a capture to `result`, for which no string need be made. `text` is the subject's.
    fn push_capture(&self, vm: &Vm, result: &mut StringBuilder, text: Text<'_>, index: usize);

    /// Likewise for the group of this name, if the match has groups.
    fn push_group(&self, vm: &Vm, result: &mut StringBuilder, text: Text<'_>, name: Text<'_>) -> JsResult<()>;
}

/// Adds a part of `text`.
#[inline(always)]
pub(crate) fn push_part(result: &mut StringBuilder, text: Text<'_>, range: Range<usize>) {
    match text {
        Text::Latin1(units) if range.len() <= ShortText::MAX_LENGTH => {
            result.push_short(ShortText::within(units, range))
        }
        _ => result.push_text(text.slice(range)),
    }
}

/// The match of a plain string.
impl Match for Range<usize> {
    fn range(&self) -> Range<usize> {
        self.clone()
    }

    fn capture_count(&self) -> usize {
        1
    }

    fn capture(&self, vm: &Vm, subject: Gc<JsString>, _: usize) -> Value {
        subject.substring(vm, self.clone()).into()
    }

    fn groups(&self, _: &Vm, _: Gc<JsString>) -> Value {
        Value::UNDEFINED
    }

    fn has_groups(&self) -> bool {
        false
    }

    fn push_capture(&self, _: &Vm, result: &mut StringBuilder, text: Text<'_>, _: usize) {
        push_part(result, text, self.clone());
    }

    fn push_group(&self, _: &Vm, _: &mut StringBuilder, _: Text<'_>, _: Text<'_>) -> JsResult<()> {
        unreachable!("it has no groups")
    }
}

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub(crate) enum Replacement {
    Plain(Gc<JsString>),
    /// A string with a `$` in it.
    Template(Gc<JsString>),
    Function(Gc<Function>),
}

impl Replacement {
    #[inline]
    pub fn new(vm: &Vm, value: Value) -> JsResult<Replacement> {
        if let Some(function) = value.as_function() {
            return Ok(Replacement::Function(function));
        }
        Ok(Replacement::of_string(vm, value.to_js_string(vm)?))
    }

    #[inline]
    pub fn of_string(vm: &Vm, string: Gc<JsString>) -> Replacement {
        let has_dollar = string.len() > 1 && string.text(vm).find(DOLLAR, 0).is_some();
        if has_dollar { Replacement::Template(string) } else { Replacement::Plain(string) }
    }

    /// `subject` with its one match replaced.
    #[inline]
    pub fn apply_once(self, vm: &Vm, subject: Gc<JsString>, found: &impl Match) -> JsResult {
        /// From this length on, the result shares the subject's characters.
        const MIN_SHARED_LENGTH: usize = 256;
        let middle = match self {
            Replacement::Plain(string) => string,
            Replacement::Function(function) => call(vm, function, subject, found)?,
            Replacement::Template(_) => {
                let mut replacer = Replacer::new(vm, subject, self);
                if subject.len() < MIN_SHARED_LENGTH {
                    replacer.replace(vm, found)?;
                    return replacer.finish(vm);
                }
                replacer.push_replacement(vm, found)?;
                replacer.result.finish(vm)?
            }
        };
        let before = 0..found.range().start;
        let after = found.range().end..subject.len();
        if subject.len() >= MIN_SHARED_LENGTH {
            return Ok(subject
                .substring(vm, before)
                .concat(vm, middle)?
                .concat(vm, subject.substring(vm, after))?
                .into());
        }
        let text = subject.text(vm);
        Ok(JsString::join(vm, &[text.slice(before), middle.text(vm), text.slice(after)])?.into())
    }
}

/// Builds a subject with any number of matches replaced, from left to right.
pub(crate) struct Replacer<'a> {
    subject: Gc<JsString>,
    text: Text<'a>,
    replacement: Replacement,
    /// Of a template, as it reads for matches that have `referents`.
    parts: Parts,
    referents: Referents,
    result: StringBuilder,
    /// The subject is dealt with up to here.
    position: usize,
}

impl<'a> Replacer<'a> {
    #[inline(always)]
    pub fn new(vm: &Vm, subject: Gc<JsString>, replacement: Replacement) -> Replacer<'a> {
        Replacer {
            subject,
            text: subject.text(vm),
            replacement,
            parts: Parts::new(),
            referents: Referents::default(),
            result: StringBuilder::reusing(vm),
            position: 0,
        }
    }

    #[inline(always)]
    pub fn replace(&mut self, vm: &Vm, found: &impl Match) -> JsResult<()> {
        let range = found.range();
        if range.start < self.position {
            return self.discard(vm, found);
        }
        push_part(&mut self.result, self.text, self.position..range.start);
        self.position = range.end;
        self.push_replacement(vm, found)
    }

    /// Only a program's own `exec` goes backward. Such a match is evaluated, and then ignored.
    #[cold]
    fn discard(&self, vm: &Vm, found: &impl Match) -> JsResult<()> {
        Replacer::new(vm, self.subject, self.replacement).push_replacement(vm, found)
    }

    #[inline(always)]
    fn push_replacement(&mut self, vm: &Vm, found: &impl Match) -> JsResult<()> {
        match self.replacement {
            Replacement::Plain(string) => self.result.push(vm, string),
            Replacement::Template(template) => self.substitute(vm, template.text(vm), found)?,
            Replacement::Function(function) => self.result.push(vm, call(vm, function, self.subject, found)?),
        }
        self.result.check(vm)
    }

    /// 22.1.3.19.1 GetSubstitution
    fn substitute(&mut self, vm: &Vm, template: Text<'_>, found: &impl Match) -> JsResult<()> {
        let referents = Referents { captures: found.capture_count(), has_groups: found.has_groups() };
        if self.referents != referents {
            self.referents = referents;
            template::parse(template, referents, &mut self.parts);
        }
        let text = self.text;
        let result = &mut self.result;
        for &part in &self.parts {
            match part {
                Part::Literal(start, end) => push_part(result, template, start as usize..end as usize),
                Part::Capture(index) => found.push_capture(vm, result, text, index as usize),
                Part::Named(start, end) => {
                    found.push_group(vm, result, text, template.slice(start as usize..end as usize))?
                }
                Part::Before => result.push_text(text.slice(0..found.range().start)),
                Part::After => result.push_text(text.slice(found.range().end.min(text.len())..text.len())),
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn finish(mut self, vm: &Vm) -> JsResult {
        let length = self.text.len();
        push_part(&mut self.result, self.text, self.position.min(length)..length);
        Ok(self.result.finish(vm)?.into())
    }
}

#[inline]
fn call(vm: &Vm, function: Gc<Function>, subject: Gc<JsString>, found: &impl Match) -> JsResult<Gc<JsString>> {
    const FEW: usize = 8;
    if found.capture_count() == 1 && !found.has_groups() {
        let arguments = [found.capture(vm, subject, 0), Value::int(found.range().start as i32), subject.into()];
        return function.call(vm, Value::UNDEFINED, &arguments)?.to_js_string(vm);
    }
    let groups = found.groups(vm, subject);
    let count = found.capture_count() + 2 + usize::from(!groups.is_undefined());
    let argument = |index: usize| match index.checked_sub(found.capture_count()) {
        None => found.capture(vm, subject, index),
        Some(0) => found.range().start.into(),
        Some(1) => subject.into(),
        Some(_) => groups,
    };
    let result = if count <= FEW {
        let mut arguments = [Value::UNDEFINED; FEW];
        (0..count).for_each(|index| arguments[index] = argument(index));
        function.call(vm, Value::UNDEFINED, &arguments[..count])
    } else {
        vm.check_argument_count(count)?;
        function.call(vm, Value::UNDEFINED, &List::collect(vm, (0..count).map(argument)))
    };
    result?.to_js_string(vm)
}
