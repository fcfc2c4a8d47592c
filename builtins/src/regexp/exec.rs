//! Running a pattern.

use super::found::Found;
use super::{LastMatch, Pattern, RegExp, RegExpObject, pattern_of, this_regexp};
use crate::string::TextOps;
use upshift_regexp::Flags;
use upshift_vm::{Args, CommonShape, Gc, JsResult, JsString, Name, Record, Text, Value, Vm};

/// A pattern and its subject. It is two words, so that it is passed in registers.
#[derive(Clone, Copy)]
pub(super) struct Matcher {
    pub pattern: Gc<Record<Pattern>>,
    pub subject: Gc<JsString>,
}

impl Matcher {
    /// The first match at or after `start`, or exactly there under the flag `y`. It leaves no trace.
    #[inline(always)]
    pub fn peek<'a>(self, vm: &Vm, start: usize) -> JsResult<Option<Found<'a>>> {
        if start > self.subject.len() {
            return Ok(None);
        }
        let pattern: &Pattern = self.pattern.borrow();
        Ok(pattern.search(vm, self.subject, start)?.map(|captures| Found { pattern, captures }))
    }

    /// Makes the match at `start` the realm's last.
    #[inline(always)]
    pub fn record(self, vm: &Vm, start: usize) {
        LastMatch::record(vm, self.pattern, self.subject, start);
    }

    #[inline(always)]
    fn uses_last_index(self) -> bool {
        self.pattern.flags.contains(Flags::STICKY) | self.pattern.flags.contains(Flags::GLOBAL)
    }

    /// Like `peek`, from where [`Vm::last_index`] says, which it moves on.
    #[inline(always)]
    fn peek_next<'a>(self, vm: &Vm) -> JsResult<Option<Found<'a>>> {
        let moves = self.uses_last_index();
        let found = self.peek(vm, if moves { vm.last_index.get().max(0) as usize } else { 0 })?;
        if moves {
            vm.last_index.set(found.map_or(0, Found::end) as i32);
        }
        Ok(found)
    }

    /// RegExpBuiltinExec, with `lastIndex` in [`Vm::last_index`].
    #[inline(always)]
    pub fn next<'a>(self, vm: &Vm) -> JsResult<Option<Found<'a>>> {
        Ok(self.peek_next(vm)?.inspect(|found| self.record(vm, found.start())))
    }

    #[inline(always)]
    pub fn exec(self, vm: &Vm) -> JsResult {
        let Some(found) = self.next(vm)? else { return Ok(Value::NULL) };
        Ok(found.to_array(vm, self.subject))
    }
}

/// The `lastIndex` of an object that has the initial shape, if it is an int32.
#[inline(always)]
pub(super) fn plain_last_index(vm: &Vm, regexp: RegExpObject) -> Option<i32> {
    let has_initial_shape = regexp.object().shape_id() == vm.common_shape(CommonShape::RegExp).id;
    has_initial_shape.then(|| regexp.object().read(RegExp::LAST_INDEX).as_int())?
}

/// Applies an object that has a [`plain_last_index`] to `subject`. `operation` must not run the program.
#[inline(always)]
pub(super) fn with_last_index<T>(
    vm: &Vm,
    regexp: RegExpObject,
    last_index: i32,
    subject: Gc<JsString>,
    operation: impl FnOnce(Matcher) -> JsResult<T>,
) -> JsResult<T> {
    vm.last_index.set(last_index);
    let result = operation(Matcher { pattern: pattern_of(regexp), subject })?;
    regexp.object().write(RegExp::LAST_INDEX, Value::int(vm.last_index.get()));
    Ok(result)
}

/// 22.2.7.2 RegExpBuiltinExec
pub(super) fn builtin_exec(vm: &Vm, regexp: RegExpObject, subject: Gc<JsString>) -> JsResult {
    match plain_last_index(vm, regexp) {
        Some(last_index) => with_last_index(vm, regexp, last_index, subject, |matcher| matcher.exec(vm)),
        None => exec_by_property(vm, regexp, subject),
    }
}

#[inline(never)]
fn exec_by_property(vm: &Vm, regexp: RegExpObject, subject: Gc<JsString>) -> JsResult {
    let last_index = regexp.object().get(vm, vm.name(Name::lastIndex))?.to_length(vm)?;
    // No string is that long.
    vm.last_index.set(last_index.try_into().unwrap_or(i32::MAX));
    let matcher = Matcher { pattern: pattern_of(regexp), subject };
    let found = matcher.peek_next(vm)?;
    if matcher.uses_last_index() {
        // `lastIndex` is always a data property, so no setter runs.
        regexp.object().set(vm, vm.name(Name::lastIndex), Value::int(vm.last_index.get()))?;
    }
    let Some(found) = found else { return Ok(Value::NULL) };
    matcher.record(vm, found.start());
    Ok(found.to_array(vm, subject))
}

/// 22.2.6.2 RegExp.prototype.exec ( string )
pub(super) fn exec(vm: &Vm, args: &Args<'_>) -> JsResult {
    builtin_exec(vm, this_regexp(vm, args)?, args.get(0).to_js_string(vm)?)
}

/// 22.2.7.3 AdvanceStringIndex
#[inline]
pub(super) fn advance(text: Text<'_>, index: usize, unicode: bool) -> usize {
    index + if unicode { text.code_point_at(index).map_or(1, |(_, length)| length) } else { 1 }
}
