//! The fast paths as optimized code calls them: see [`RegExpMethod`].
//!
//! A leaf cannot throw. Where a limit is passed it declines, and the ordinary call meets the limit again.

use super::exec::Matcher;
use upshift_vm::{Gc, JsResult, Known, Leaf, RegExpMethod, Value, Vm, leaf};

/// A leaf of a [`RegExpMethod`]. Its body gives a `JsResult`, and may decline by `?`.
macro_rules! regexp_leaf {
    ($result:ident, |$vm:ident, $matcher:ident, $argument:pat_param| $body:expr) => {
        leaf!($result, mut |$vm, pattern, subject, $argument| {
            // SAFETY: a `RegExpMethod`'s leaves are called with a pattern and a string.
            let $matcher = unsafe { Matcher { pattern: cell(pattern), subject: cell(subject) } };
            unless_thrown($vm, $body)
        })
        .leaf()
    };
}

/// # Safety
/// `value` is a `T`.
#[inline(always)]
pub(super) unsafe fn cell<T>(value: Value) -> Gc<T> {
    // SAFETY: the function's contract.
    unsafe { Gc::from_cell(std::ptr::NonNull::new_unchecked(value.bits() as *mut _)) }
}

#[inline(always)]
pub(super) fn unless_thrown(vm: &Vm, result: JsResult) -> Option<Value> {
    result.map_err(|throw| vm.catch(throw)).ok()
}

const HAS_NEXT: &Leaf = regexp_leaf!(BOOLEAN, |vm, matcher, _| matcher.next(vm).map(|found| found.is_some().into()));

const OF_STRING: RegExpMethod =
    RegExpMethod { leaf: HAS_NEXT, succeeds: None, is_of_string: true, needs_protector: true, takes_string: false };

pub(super) const TEST: Known = Known::RegExp(&RegExpMethod { is_of_string: false, ..OF_STRING });

pub(super) const EXEC: Known = Known::RegExp(&RegExpMethod {
    leaf: regexp_leaf!(ANY, |vm, matcher, _| matcher.with_simple_results(vm)?.exec(vm)),
    succeeds: Some(HAS_NEXT),
    is_of_string: false,
    needs_protector: false,
    takes_string: false,
});

pub(crate) const MATCH: Known = Known::RegExp(&RegExpMethod {
    leaf: regexp_leaf!(ANY, |vm, matcher, _| matcher.with_simple_results(vm)?.r#match(vm)),
    succeeds: Some(regexp_leaf!(BOOLEAN, |vm, matcher, _| matcher.has_matches(vm).map(Value::from))),
    ..OF_STRING
});

pub(crate) const REPLACE: Known = Known::RegExp(&RegExpMethod {
    leaf: regexp_leaf!(STRING, |vm, matcher, replacement| replace(vm, matcher, replacement)?),
    takes_string: true,
    ..OF_STRING
});

pub(crate) const REPLACE_ALL: Known = Known::RegExp(&RegExpMethod {
    leaf: regexp_leaf!(STRING, |vm, matcher, replacement| matcher.is_global().then(|| replace(
        vm,
        matcher,
        replacement
    ))??),
    takes_string: true,
    ..OF_STRING
});

pub(crate) const SEARCH: Known =
    Known::RegExp(&RegExpMethod { leaf: regexp_leaf!(INT32, |vm, matcher, _| matcher.search(vm)), ..OF_STRING });

pub(crate) const SPLIT: Known = Known::RegExp(&RegExpMethod {
    leaf: regexp_leaf!(OBJECT, |vm, matcher, limit| {
        matcher.split(vm, if limit.is_undefined() { u32::MAX } else { limit.as_int()? as u32 })
    }),
    ..OF_STRING
});

#[inline(always)]
fn replace(vm: &Vm, matcher: Matcher, replacement: Value) -> Option<JsResult> {
    Some(matcher.replace(vm, replacement.as_string()?))
}

impl Matcher {
    /// `None` if a result would be put together property by property. That can widen the type of a field, which the
    /// code that calls a leaf may rely on.
    #[inline(always)]
    pub fn with_simple_results(self, vm: &Vm) -> Option<Self> {
        self.pattern.has_simple_results(vm).then_some(self)
    }
}
