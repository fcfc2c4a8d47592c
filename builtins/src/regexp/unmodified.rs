//! The fast paths of the methods in `protocol`.

use super::exec::{Found, LAST_INDEX, Matcher, advance, builtin_exec, exec_to_array, has_initial_shape};
use super::{LastMatch, RegExpObject, State};
use crate::string::{Match, Replacement, Replacer, index_or_minus_one};
use smallvec::SmallVec;
use upshift_regexp::Flags;
use upshift_vm::{Gc, JsArray, JsResult, JsString, Protector, Value, Vm};

/// Captures that are kept while the program runs, since it may use the matcher too.
type Saved = SmallVec<[u32; 64]>;

/// A regular expression whose use no program can observe: it has the shape of a literal, its `lastIndex` is an
/// int32, and its prototype's methods are the original ones. That holds only until the program runs again.
#[derive(Clone, Copy)]
pub(crate) struct Unmodified(pub(super) RegExpObject);

impl Unmodified {
    #[inline(always)]
    pub fn of(vm: &Vm, value: Value) -> Option<Unmodified> {
        let regexp = value.as_instance()?;
        let plain = has_initial_shape(vm, regexp) && regexp.object().read(LAST_INDEX).is_int();
        (plain && vm.holds(Protector::RegExpMethods)).then_some(Unmodified(regexp))
    }

    #[inline(always)]
    pub(super) fn flags(self) -> Flags {
        self.0.pattern.get().flags
    }

    #[inline(always)]
    pub fn is_global(self) -> bool {
        self.flags().contains(Flags::GLOBAL)
    }

    /// Gives each match of a global expression to `visit`, which must not run the program.
    #[inline(always)]
    fn for_each_match(
        self,
        vm: &Vm,
        subject: Gc<JsString>,
        mut visit: impl FnMut(Found<'_>) -> JsResult<()>,
    ) -> JsResult<()> {
        self.0.object().write(LAST_INDEX, Value::int(0));
        let sticky = self.flags().contains(Flags::STICKY);
        let unicode = self.flags().either_unicode();
        let mut matcher = Matcher::new(vm, self.0.pattern.get(), subject)?;
        let mut position = 0;
        while let Some(found) = matcher.find(vm, position, sticky)? {
            position = found.end();
            if found.start() == position {
                position = advance(subject.text(vm), position, unicode);
            }
            visit(found)?;
        }
        Ok(())
    }

    pub fn r#match(self, vm: &Vm, subject: Gc<JsString>) -> JsResult {
        if !self.is_global() {
            return exec_to_array(vm, self.0, subject);
        }
        let mut matches = None;
        self.for_each_match(vm, subject, |found| {
            matches.get_or_insert_with(|| JsArray::new(vm)).push(vm, found.capture(vm, subject, 0));
            Ok(())
        })?;
        Ok(matches.map_or(Value::NULL, Value::from))
    }

    pub fn replace(self, vm: &Vm, subject: Gc<JsString>, replacement: Replacement) -> JsResult {
        if let Replacement::Function(_) = replacement {
            return self.replace_by_calls(vm, subject, replacement);
        }
        if !self.is_global() {
            let replaced = builtin_exec(vm, self.0, subject, |found| replacement.apply_once(vm, subject, &found))?;
            return replaced.unwrap_or(Ok(subject.into()));
        }
        let mut replacer = None;
        self.for_each_match(vm, subject, |found| {
            replacer.get_or_insert_with(|| Replacer::new(subject, replacement)).replace(vm, &found)
        })?;
        replacer.map_or(Ok(subject.into()), |replacer| replacer.finish(vm))
    }

    /// All the matches are found before the first call.
    fn replace_by_calls(self, vm: &Vm, subject: Gc<JsString>, replacement: Replacement) -> JsResult {
        let regex = &self.0.pattern.get().borrow().regex(vm)?.regex;
        let mut saved = Saved::new();
        let mut save = |found: Found<'_>| saved.extend_from_slice(found.captures);
        if self.is_global() {
            self.for_each_match(vm, subject, |found| {
                save(found);
                Ok(())
            })?;
        } else {
            builtin_exec(vm, self.0, subject, save)?;
        }
        let mut matches = saved.chunks(2 * regex.capture_count()).map(|captures| Found { regex, captures });
        if matches.len() <= 1 {
            return matches.next().map_or(Ok(subject.into()), |found| replacement.apply_once(vm, subject, &found));
        }
        let mut replacer = Replacer::new(subject, replacement);
        matches.try_for_each(|found| replacer.replace(vm, &found))?;
        replacer.finish(vm)
    }

    pub fn search(self, vm: &Vm, subject: Gc<JsString>) -> JsResult {
        let mut matcher = Matcher::new(vm, self.0.pattern.get(), subject)?;
        Ok(index_or_minus_one(matcher.find(vm, 0, self.flags().contains(Flags::STICKY))?.map(Found::start)))
    }

    /// The specification tries a sticky match at each position; one search finds the same first success.
    pub fn split(self, vm: &Vm, subject: Gc<JsString>, limit: u32) -> JsResult {
        let pieces = JsArray::new(vm);
        let pattern = self.0.pattern.get();
        let mut matcher = Matcher::new(vm, pattern, subject)?;
        if limit == 0 || subject.is_empty() && matcher.find(vm, 0, true)?.is_some() {
            return Ok(pieces.into());
        }
        let mut start = 0;
        let mut position = 0;
        while position < subject.len()
            && let Some(found) = matcher.peek(vm, position, false)?.filter(|found| found.start() < subject.len())
        {
            LastMatch::record(State::of(vm), pattern, subject, found.start());
            if found.end() == start {
                position = advance(subject.text(vm), position, pattern.flags.either_unicode());
                continue;
            }
            let captures = (1..found.count()).map(|index| found.capture(vm, subject, index));
            for piece in std::iter::once(subject.substring(vm, start..found.start()).into()).chain(captures) {
                pieces.push(vm, piece);
                if pieces.length() == limit {
                    return Ok(pieces.into());
                }
            }
            (start, position) = (found.end(), found.end());
        }
        pieces.push(vm, subject.substring(vm, start..subject.len()).into());
        Ok(pieces.into())
    }
}
