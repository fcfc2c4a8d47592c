//! Running a pattern, and the objects that describe a match.

use super::tiers::Tiered;
use super::{LastMatch, Pattern, RegExpObject, State, this_regexp};
use crate::string::{Match, TextOps};
use std::cell::RefMut;
use std::ops::Range;
use upshift_regexp::{Flags, Input, Regex, Scratch};
use upshift_vm::{
    Args, Attributes, CommonShape, ElementsKind, Gc, JsArray, JsResult, JsString, Name, Object, PropertyKey, Record,
    Slot, Text, Value, ValueArray, Vm,
};

/// Where an object of the shape [`CommonShape::RegExp`] keeps `lastIndex`.
pub(super) const LAST_INDEX: Slot = Slot::OutOfLine(1);

/// A pattern and its subject. It holds the realm's scratch memory, so the program must not run while it exists.
pub(super) struct Matcher<'a> {
    state: Gc<Record<State>>,
    scratch: RefMut<'a, Scratch>,
    pattern: Gc<Record<Pattern>>,
    tiered: &'a Tiered,
    subject: Gc<JsString>,
    input: Input<'a>,
}

impl<'a> Matcher<'a> {
    #[inline(always)]
    pub fn new(vm: &Vm, pattern: Gc<Record<Pattern>>, subject: Gc<JsString>) -> JsResult<Matcher<'a>> {
        let state = State::of(vm);
        let tiered = pattern.borrow().regex(vm)?;
        let input = match subject.text(vm) {
            Text::Latin1(units) => Input::Latin1(units),
            Text::Utf16(units) => Input::Utf16(units),
        };
        Ok(Matcher { state, scratch: state.borrow().scratch.borrow_mut(), pattern, tiered, subject, input })
    }

    /// The first match at or after `start`, or exactly there if `sticky`. It leaves no trace.
    #[inline(always)]
    pub fn peek(&mut self, vm: &Vm, start: usize, sticky: bool) -> JsResult<Option<Found<'_>>> {
        let matched = start <= self.subject.len()
            && self
                .tiered
                .exec(vm, self.input, start, sticky, &mut self.scratch)
                .map_err(|error| vm.range_error(error))?;
        Ok(matched.then(|| Found { regex: &self.tiered.regex, captures: self.scratch.captures() }))
    }

    /// Like `peek`, and a match becomes the realm's last.
    #[inline(always)]
    pub fn find(&mut self, vm: &Vm, start: usize, sticky: bool) -> JsResult<Option<Found<'_>>> {
        let state = self.state;
        let pattern = self.pattern;
        let subject = self.subject;
        Ok(self.peek(vm, start, sticky)?.inspect(|found| LastMatch::record(state, pattern, subject, found.start())))
    }
}

/// The captures of a match, as [`Scratch::captures`] has them.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub regex: &'a Regex,
    pub captures: &'a [u32],
}

impl Found<'_> {
    #[inline(always)]
    pub fn start(self) -> usize {
        self.captures[0] as usize
    }

    #[inline(always)]
    pub fn end(self) -> usize {
        self.captures[1] as usize
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.captures.len() / 2
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Range<usize>> {
        let &[start, end] = self.captures.as_chunks().0.get(index)?;
        (start != u32::MAX && end != u32::MAX).then_some(start as usize..end as usize)
    }

    /// An array of what `describe` makes of each capture.
    #[inline(always)]
    fn elements(self, vm: &Vm, describe: impl Fn(Range<usize>) -> Value) -> Gc<ValueArray> {
        let elements = ValueArray::new(vm, self.count(), Value::UNDEFINED);
        for index in 0..self.count() {
            if let Some(range) = self.get(index) {
                elements.set(index, describe(range));
            }
        }
        elements
    }

    /// The object that has, under each group's name, the value for that group's capture.
    #[inline]
    fn groups_of(self, vm: &Vm, value: impl Fn(usize) -> Value) -> Value {
        if self.regex.group_names().is_empty() {
            return Value::UNDEFINED;
        }
        let groups = Object::with_prototype(vm, None);
        for group in self.regex.group_names() {
            let value = group.captures.iter().find(|&&index| self.get(index).is_some()).map(|&index| value(index));
            let key = PropertyKey::from_text(vm, Text::Utf16(&group.name));
            groups.put(vm, key, value.unwrap_or_default(), Attributes::DEFAULT);
        }
        groups.into()
    }

    /// The result of `exec`.
    #[inline]
    pub fn to_array(self, vm: &Vm, subject: Gc<JsString>) -> Value {
        let elements = self.elements(vm, |range| subject.substring(vm, range).into());
        let fields = [self.start().into(), subject.into(), self.groups_of(vm, |index| elements.get(index))];
        let shape = vm.common_shape(CommonShape::RegExpResult);
        let array = JsArray::with_fields(vm, shape, elements, ElementsKind::VALUES, &fields);
        if self.regex.flags().contains(Flags::HAS_INDICES) {
            array.object().put(vm, vm.name(Name::indices), self.indices(vm), Attributes::DEFAULT);
        }
        array.into()
    }

    /// 22.2.7.8 MakeMatchIndicesIndexPairArray
    fn indices(self, vm: &Vm) -> Value {
        let pairs = self.elements(vm, |range| JsArray::from_values(vm, &[range.start.into(), range.end.into()]).into());
        let indices = JsArray::from_values(vm, pairs.values()).object();
        indices.put(vm, vm.name(Name::groups), self.groups_of(vm, |index| pairs.get(index)), Attributes::DEFAULT);
        indices.into()
    }
}

impl Match for Found<'_> {
    #[inline(always)]
    fn range(&self) -> Range<usize> {
        self.start()..self.end()
    }

    #[inline(always)]
    fn capture_count(&self) -> usize {
        self.count()
    }

    #[inline]
    fn capture(&self, vm: &Vm, subject: Gc<JsString>, index: usize) -> Value {
        self.get(index).map_or(Value::UNDEFINED, |range| subject.substring(vm, range).into())
    }

    #[inline]
    fn groups(&self, vm: &Vm, subject: Gc<JsString>) -> Value {
        self.groups_of(vm, |index| self.capture(vm, subject, index))
    }

    #[inline]
    fn capture_text<'a>(&self, vm: &Vm, subject: Gc<JsString>, index: usize) -> Text<'a> {
        subject.text(vm).slice(self.get(index).unwrap_or_default())
    }
}

#[inline(always)]
pub(super) fn has_initial_shape(vm: &Vm, regexp: RegExpObject) -> bool {
    regexp.object().shape_id() == vm.common_shape(CommonShape::RegExp).id
}

/// 22.2.7.2 RegExpBuiltinExec, with `describe`, which must not run the program, making the result of a match.
#[inline(always)]
pub(super) fn builtin_exec<T>(
    vm: &Vm,
    regexp: RegExpObject,
    subject: Gc<JsString>,
    describe: impl FnOnce(Found<'_>) -> T,
) -> JsResult<Option<T>> {
    let object = regexp.object();
    let plain_index = has_initial_shape(vm, regexp).then(|| object.read(LAST_INDEX).as_int()).flatten();
    let last_index = match plain_index {
        Some(index) => index.max(0) as usize,
        None => object.get(vm, vm.name(Name::lastIndex))?.to_length(vm)? as usize,
    };
    let pattern = regexp.pattern.get();
    let sticky = pattern.flags.contains(Flags::STICKY);
    let moves = sticky || pattern.flags.contains(Flags::GLOBAL);
    let mut matcher = Matcher::new(vm, pattern, subject)?;
    let found = matcher.peek(vm, if moves { last_index } else { 0 }, sticky)?;
    if moves {
        let end = Value::int(found.map_or(0, Found::end) as i32);
        // `lastIndex` is always a data property, so no setter runs.
        match plain_index {
            Some(_) => object.write(LAST_INDEX, end),
            None => object.set(vm, vm.name(Name::lastIndex), end)?,
        }
    }
    Ok(found.inspect(|found| LastMatch::record(State::of(vm), pattern, subject, found.start())).map(describe))
}

/// RegExpBuiltinExec, with the result that programs see.
pub(super) fn exec_to_array(vm: &Vm, regexp: RegExpObject, subject: Gc<JsString>) -> JsResult {
    Ok(builtin_exec(vm, regexp, subject, |found| found.to_array(vm, subject))?.unwrap_or(Value::NULL))
}

/// 22.2.6.2 RegExp.prototype.exec ( string )
pub(super) fn exec(vm: &Vm, args: &Args<'_>) -> JsResult {
    exec_to_array(vm, this_regexp(vm, args)?, args.get(0).to_js_string(vm)?)
}

/// 22.2.7.3 AdvanceStringIndex
#[inline]
pub(super) fn advance(text: Text<'_>, index: usize, unicode: bool) -> usize {
    index + if unicode { text.code_point_at(index).map_or(1, |(_, length)| length) } else { 1 }
}
