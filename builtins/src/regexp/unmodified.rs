//! The fast paths of the methods in `protocol`. Those of [`Matcher`] have `lastIndex` in [`Vm::last_index`], and never
//! run the program.

use super::exec::{Matcher, advance, plain_last_index, with_last_index};
use super::found::Found;
use super::pieces::Pieces;
use super::{PatternCache, RegExpObject, pattern_of};
use crate::string::{Replacement, Replacer, index_or_minus_one};
use smallvec::SmallVec;
use std::cell::Cell;
use upshift_regexp::Flags;
use upshift_vm::{Gc, JsResult, JsString, Protector, Value, Vm};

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
    pub(super) fn apply<T>(
        self,
        vm: &Vm,
        subject: Gc<JsString>,
        operation: impl FnOnce(Matcher) -> JsResult<T>,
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

impl Matcher {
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
    fn first_match<'a>(self, vm: &Vm) -> JsResult<Option<Found<'a>>> {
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
        first: Found<'_>,
        mut visit: impl FnMut(Found<'_>) -> JsResult<()>,
    ) -> JsResult<()> {
        let mut found = first;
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
        if self.is_global() { self.all_matches(vm, first.captures) } else { Ok(first.to_array(vm, self.subject)) }
    }

    /// `match`, without its array.
    #[inline(always)]
    pub fn has_matches(self, vm: &Vm) -> JsResult<bool> {
        let Some(first) = self.first_match(vm)? else { return Ok(false) };
        self.for_each_match(vm, first, |_| Ok(()))?;
        Ok(true)
    }

    #[inline(never)]
    fn all_matches(self, vm: &Vm, captures: &[Cell<u32>]) -> JsResult {
        let first = Found { pattern: &self.pattern, captures };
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
            Some(first) => self.replace_from(vm, first.captures, replacement),
        }
    }

    #[inline(never)]
    fn replace_from(self, vm: &Vm, captures: &[Cell<u32>], replacement: Gc<JsString>) -> JsResult {
        let first = Found { pattern: &self.pattern, captures };
        if replacement.is_empty() && (self.is_global() || first.start() == 0 || first.end() == self.subject.len()) {
            return self.remove(vm, first);
        }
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

    /// What is left is often one piece, as in trimming, and that needs no copy.
    #[inline(always)]
    fn remove(self, vm: &Vm, first: Found<'_>) -> JsResult {
        let mut pieces = Pieces::default();
        let mut position = 0;
        self.for_each_match(
            vm,
            first,
            #[inline(always)]
            |found| {
                pieces.push_unless_empty(position..found.start());
                position = found.end();
                Ok(())
            },
        )?;
        pieces.push_unless_empty(position..self.subject.len());
        Ok(pieces.join(vm, self.subject)?.into())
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
        while pieces.count() < limit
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
        pieces.truncate(limit);
        Ok(pieces.to_array(vm, self.subject))
    }
}
