//! What `replace` puts in place of each match, whether a string or a regular expression found it.

use super::TextOps;
use std::ops::Range;
use upshift_vm::{Function, Gc, JsResult, JsString, List, PropertyKey, StringBuilder, Text, Value, Vm};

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

    /// The text of a capture, for which no string need be made.
    fn capture_text<'a>(&self, vm: &Vm, subject: Gc<JsString>, index: usize) -> Text<'a> {
        self.capture(vm, subject, index).as_string().map_or(Text::EMPTY, |string| string.text(vm))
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
        let string = value.to_js_string(vm)?;
        Ok(match string.text(vm).find(DOLLAR, 0) {
            Some(_) => Replacement::Template(string),
            None => Replacement::Plain(string),
        })
    }

    /// `subject` with its one match replaced.
    #[inline]
    pub fn apply_once(self, vm: &Vm, subject: Gc<JsString>, found: &impl Match) -> JsResult {
        /// From this length on, the result shares the subject's characters.
        const MIN_SHARED_LENGTH: usize = 256;
        let middle = match self {
            Replacement::Plain(string) => string,
            Replacement::Function(function) => call(vm, function, subject, found)?,
            Replacement::Template(template) => {
                let mut result = StringBuilder::new();
                substitute(vm, &mut result, template.text(vm), subject, found)?;
                result.finish(vm)?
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
pub(crate) struct Replacer {
    subject: Gc<JsString>,
    replacement: Replacement,
    result: StringBuilder,
    /// The subject is dealt with up to here.
    position: usize,
}

impl Replacer {
    pub fn new(subject: Gc<JsString>, replacement: Replacement) -> Replacer {
        Replacer { subject, replacement, result: StringBuilder::with_capacity(subject.len() + 32), position: 0 }
    }

    #[inline]
    pub fn replace(&mut self, vm: &Vm, found: &impl Match) -> JsResult<()> {
        let subject = self.subject;
        let range = found.range();
        let mut discarded = StringBuilder::new();
        // Only a program's own `exec` goes backward. Such a match is evaluated, and then ignored.
        let result = if range.start < self.position {
            &mut discarded
        } else {
            self.result.push_text(subject.text(vm).slice(self.position..range.start));
            self.position = range.end;
            &mut self.result
        };
        match self.replacement {
            Replacement::Plain(string) => result.push(vm, string),
            Replacement::Template(template) => substitute(vm, result, template.text(vm), subject, found)?,
            Replacement::Function(function) => result.push(vm, call(vm, function, subject, found)?),
        }
        result.check(vm)
    }

    pub fn finish(mut self, vm: &Vm) -> JsResult {
        let text = self.subject.text(vm);
        self.result.push_text(text.slice(self.position.min(text.len())..text.len()));
        Ok(self.result.finish(vm)?.into())
    }
}

fn call(vm: &Vm, function: Gc<Function>, subject: Gc<JsString>, found: &impl Match) -> JsResult<Gc<JsString>> {
    const FEW: usize = 8;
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

const DOLLAR: Text<'static> = Text::Latin1(b"$");

/// 22.1.3.19.1 GetSubstitution
fn substitute(
    vm: &Vm,
    result: &mut StringBuilder,
    template: Text<'_>,
    subject: Gc<JsString>,
    found: &impl Match,
) -> JsResult<()> {
    let text = subject.text(vm);
    let byte = |index| template.at(index).and_then(|unit| u8::try_from(unit).ok());
    let mut position = 0;
    let mut groups = None;
    while let Some(dollar) = template.find(DOLLAR, position) {
        result.push_text(template.slice(position..dollar));
        // What the reference stands for, and its length. If it is no reference, the `$` stands for itself.
        let reference = match byte(dollar + 1) {
            Some(b'$') => Some((DOLLAR, 2)),
            Some(b'`') => Some((text.slice(0..found.range().start), 2)),
            Some(b'&') => Some((found.capture_text(vm, subject, 0), 2)),
            Some(b'\'') => Some((text.slice(found.range().end.min(text.len())..text.len()), 2)),
            Some(first @ b'0'..=b'9') => {
                let first = usize::from(first - b'0');
                let second = byte(dollar + 2).filter(u8::is_ascii_digit);
                let both = second.map(|second| first * 10 + usize::from(second - b'0'));
                let (index, length) = both.filter(|&both| both < found.capture_count()).map_or((first, 2), |n| (n, 3));
                (1..found.capture_count()).contains(&index).then(|| (found.capture_text(vm, subject, index), length))
            }
            Some(b'<') => {
                let groups = groups.get_or_insert_with(|| found.groups(vm, subject)).defined();
                match groups.and_then(|groups| Some((groups, template.find(Text::Latin1(b">"), dollar)?))) {
                    Some((groups, close)) => {
                        let capture = groups.get(vm, PropertyKey::from_text(vm, template.slice(dollar + 2..close)))?;
                        let capture =
                            capture.defined().map_or(Ok(vm.empty_string()), |value| value.to_js_string(vm))?;
                        Some((capture.text(vm), close + 1 - dollar))
                    }
                    None => None,
                }
            }
            _ => None,
        };
        let (piece, length) = reference.unwrap_or((DOLLAR, 1));
        result.push_text(piece);
        position = dollar + length;
    }
    result.push_text(template.slice(position..template.len()));
    Ok(())
}
