//! The fast paths of the methods in `protocol`. Those of [`Matcher`] have `lastIndex` in [`Vm::last_index`], and never
//! run the program.

use super::exec::{Matcher, advance, plain_last_index, with_last_index};
use super::found::Found;
use super::{PatternCache, RegExpObject, pattern_of};
use crate::string::{Replacement, Replacer, index_or_minus_one};
use smallvec::SmallVec;
use std::cell::Cell;
use upshift_regexp::Flags;
use upshift_regexp::program::UNSET;
use upshift_vm::{CommonShape, ElementsKind, Gc, JsArray, JsResult, JsString, Protector, Value, ValueArray, Vm};

/// A regular expression whose use no program can observe: it has the shape of a literal, its `lastIndex` is an
/// int32, and its prototype's methods are the original ones. That holds only until the program runs again.
#[derive(Clone, Copy)]
pub(crate) struct Unmodified {
    pub(super) object: RegExpObject,
    pub(super) last_index: i32,
}

impl Unmodified {
    #[inline(always)]
    pub fn of(vm: &Vm, value: Value) -> Option<Unmodified> {
        let object = value.as_instance()?;
        let last_index = plain_last_index(vm, object)?;
        vm.holds(Protector::RegExpMethods).then_some(Unmodified { object, last_index })
    }

    #[inline(always)]
    pub fn is_global(self) -> bool {
        pattern_of(self.object).flags.contains(Flags::GLOBAL)
    }

    #[inline(always)]
    pub(super) fn apply<'a, T>(
        self,
        vm: &Vm,
        subject: Gc<JsString>,
        operation: impl FnOnce(Matcher<'a>) -> JsResult<T>,
    ) -> JsResult<T> {
        with_last_index(vm, self.object, self.last_index, subject, operation)
    }

    pub fn r#match(self, vm: &Vm, subject: Gc<JsString>) -> JsResult {
        self.apply(vm, subject, |matcher| matcher.r#match(vm))
    }

    pub fn search(self, vm: &Vm, subject: Gc<JsString>) -> JsResult {
        self.apply(vm, subject, |matcher| matcher.search(vm))
    }

    pub fn split(self, vm: &Vm, subject: Gc<JsString>, limit: u32) -> JsResult {
        self.apply(vm, subject, |matcher| matcher.split(vm, limit))
    }

    #[inline]
    pub fn replace(self, vm: &Vm, subject: Gc<JsString>, replacement: Replacement) -> JsResult {
        match replacement {
            Replacement::Function(_) => self.replace_by_calls(vm, subject, replacement),
            Replacement::Plain(string) | Replacement::Template(string) => {
                self.apply(vm, subject, |matcher| matcher.replace(vm, string))
            }
        }
    }

    /// All the matches are found before the first call, which may use the pattern too.
    fn replace_by_calls(self, vm: &Vm, subject: Gc<JsString>, replacement: Replacement) -> JsResult {
        let pattern = pattern_of(self.object).borrow();
        let mut saved = SmallVec::<[Cell<u32>; 256]>::new();
        let words = self.apply(vm, subject, |matcher| {
            let Some(first) = matcher.first_match(vm)? else { return Ok(0) };
            matcher.for_each_match(
                vm,
                first,
                #[inline(always)]
                |found| {
                    found.captures.iter().for_each(|word| saved.push(word.clone()));
                    Ok(())
                },
            )?;
            Ok(first.captures.len())
        })?;
        if words == 0 {
            return Ok(subject.into());
        }
        if saved.len() == words {
            return replacement.apply_once(vm, subject, &Found { pattern, captures: &saved });
        }
        let mut replacer = Replacer::new(vm, subject, replacement);
        for captures in saved.chunks_exact(words) {
            replacer.replace(vm, &Found { pattern, captures })?;
        }
        replacer.finish(vm)
    }
}

/// The parts of a subject that will be the elements of an array, which is then made at its full length.
#[derive(Default)]
struct Pieces(SmallVec<[(u32, u32); 128]>);

impl Pieces {
    #[inline(always)]
    fn push(&mut self, range: Option<std::ops::Range<usize>>) {
        self.0.push(range.map_or((UNSET, UNSET), |range| (range.start as u32, range.end as u32)));
    }

    fn to_array(&self, vm: &Vm, subject: Gc<JsString>) -> Value {
        if self.0.is_empty() {
            return JsArray::new(vm).into();
        }
        let elements = ValueArray::new(vm, self.0.len(), Value::UNDEFINED);
        for (index, &(start, end)) in self.0.iter().enumerate().filter(|(_, range)| range.0 != UNSET) {
            elements.set(index, subject.substring(vm, start as usize..end as usize).into());
        }
        JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), elements, self.0.len(), ElementsKind::VALUES)
            .into()
    }
}

impl<'a> Matcher<'a> {
    #[inline(always)]
    pub fn is_global(self) -> bool {
        self.pattern.flags.contains(Flags::GLOBAL)
    }

    /// Where to search on after an empty match at `position`.
    #[inline]
    pub fn advance(self, vm: &Vm, position: usize) -> usize {
        advance(self.subject.text(vm), position, self.pattern.flags.either_unicode())
    }

    /// For a global expression, the first match of all; for any other, its next.
    #[inline(always)]
    fn first_match(self, vm: &Vm) -> JsResult<Option<Found<'a>>> {
        if !self.is_global() {
            return self.next(vm);
        }
        vm.last_index.set(0);
        self.peek(vm, 0)
    }

    /// Gives `visit` the first match, and then those that follow it if the expression is global.
    #[inline(always)]
    fn for_each_match(
        self,
        vm: &Vm,
        mut found: Found<'a>,
        mut visit: impl FnMut(Found<'_>) -> JsResult<()>,
    ) -> JsResult<()> {
        loop {
            let start = found.start();
            let end = found.end();
            visit(found)?;
            let position = if start == end { self.advance(vm, end) } else { end };
            let next = if self.is_global() { self.peek(vm, position)? } else { None };
            let Some(next) = next else {
                self.record(vm, start);
                return Ok(());
            };
            found = next;
        }
    }

    #[inline(always)]
    pub fn r#match(self, vm: &Vm) -> JsResult {
        let Some(first) = self.first_match(vm)? else { return Ok(Value::NULL) };
        if self.is_global() { self.all_matches(vm, first) } else { Ok(first.to_array(vm, self.subject)) }
    }

    /// `match`, without its array.
    #[inline(always)]
    pub fn has_matches(self, vm: &Vm) -> JsResult<bool> {
        let Some(first) = self.first_match(vm)? else { return Ok(false) };
        self.for_each_match(vm, first, |_| Ok(()))?;
        Ok(true)
    }

    #[inline(never)]
    fn all_matches(self, vm: &Vm, first: Found<'a>) -> JsResult {
        let mut pieces = Pieces::default();
        self.for_each_match(vm, first, |found| {
            pieces.push(Some(found.start()..found.end()));
            Ok(())
        })?;
        Ok(pieces.to_array(vm, self.subject))
    }

    #[inline(always)]
    pub fn replace(self, vm: &Vm, replacement: Gc<JsString>) -> JsResult {
        match self.first_match(vm)? {
            None => Ok(self.subject.into()),
            Some(first) => self.replace_from(vm, first, replacement),
        }
    }

    #[inline(never)]
    fn replace_from(self, vm: &Vm, first: Found<'a>, replacement: Gc<JsString>) -> JsResult {
        let replacement = Replacement::of_string(vm, replacement);
        if !self.is_global() {
            return replacement.apply_once(vm, self.subject, &first);
        }
        let mut replacer = Replacer::new(vm, self.subject, replacement);
        self.for_each_match(
            vm,
            first,
            #[inline(always)]
            |found| replacer.replace(vm, &found),
        )?;
        replacer.finish(vm)
    }

    #[inline]
    pub fn search(self, vm: &Vm) -> JsResult {
        let start = self.peek(vm, 0)?.map(Found::start);
        Ok(index_or_minus_one(start.inspect(|&start| self.record(vm, start))))
    }

    /// The specification tries a sticky match at each position; one search finds the same first success.
    pub fn split(mut self, vm: &Vm, limit: u32) -> JsResult {
        if self.pattern.flags.contains(Flags::STICKY) {
            self.pattern = PatternCache::get(vm, self.pattern.source, self.pattern.flags.without(Flags::STICKY));
        }
        let length = self.subject.len();
        let limit = limit as usize;
        let mut pieces = Pieces::default();
        let mut last_start = None;
        let mut start = 0;
        let mut position = 0;
        while pieces.0.len() < limit
            && position < length.max(1)
            && let Some(found) = self.peek(vm, position)?.filter(|found| found.start() < length.max(1))
        {
            last_start = Some(found.start());
            if found.end() == start {
                position = self.advance(vm, position);
                continue;
            }
            pieces.push(Some(start..found.start()));
            (1..found.count()).for_each(|index| pieces.push(found.get(index)));
            start = found.end();
            position = start;
        }
        last_start.inspect(|&start| self.record(vm, start));
        // An empty subject that matches has no pieces.
        if length > 0 || last_start.is_none() {
            pieces.push(Some(start..length));
        }
        pieces.0.truncate(limit);
        Ok(pieces.to_array(vm, self.subject))
    }
}
