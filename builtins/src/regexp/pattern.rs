//! Compiled patterns, which all the objects with the same source and flags share.

use super::tiers::Tiered;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use upshift_regexp::{Flags, Regex};
use upshift_vm::{Gc, JsResult, JsString, Record, Space, Text, Trace, Tracer, Vm};

/// It is old, and so is its source.
pub(super) struct Pattern {
    pub source: Gc<JsString>,
    pub flags: Flags,
    /// The parser has checked a literal already, so that is compiled only when it is used.
    regex: OnceCell<Tiered>,
}

impl Trace for Pattern {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_old(self.source.cell());
    }
}

impl Pattern {
    #[inline(always)]
    pub fn regex(&self, vm: &Vm) -> JsResult<&Tiered> {
        self.regex.get().map_or_else(|| self.compile(vm), Ok)
    }

    #[cold]
    fn compile(&self, vm: &Vm) -> JsResult<&Tiered> {
        let source = self.source.to_utf16();
        let regex = Regex::new(&source, self.flags);
        let regex = regex.map_err(|error| vm.syntax_error(error.describe(&source, self.flags)))?;
        vm.heap.add_external_bytes(regex.size_in_bytes());
        Ok(self.regex.get_or_init(|| Tiered::new(regex)))
    }
}

pub(super) fn parse_flags(vm: &Vm, flags: Gc<JsString>) -> JsResult<Flags> {
    let parse = |text: Text<'_>| {
        let mut buffer = [0; u8::BITS as usize];
        let units = buffer.get_mut(..text.len())?;
        units.iter_mut().zip(text.units()).for_each(|(to, from)| *to = from);
        Flags::parse(units)
    };
    parse(flags.text(vm))
        .ok_or_else(|| vm.syntax_error(format_args!("Invalid flags supplied to RegExp constructor '{flags}'")))
}

/// The address of an interned source, and the flags.
type Key = (usize, Flags);

/// The patterns in recent use, in two generations: when the newer is full, the older is dropped.
#[derive(Default)]
pub(super) struct PatternCache {
    newer: FxHashMap<Key, Gc<Record<Pattern>>>,
    older: FxHashMap<Key, Gc<Record<Pattern>>>,
    /// Of the newer generation: the length of each source, and a little more.
    weight: usize,
}

impl Trace for PatternCache {
    fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_major() {
            self.newer.values().chain(self.older.values()).for_each(|pattern| tracer.visit_old(pattern.cell()));
        }
    }
}

impl PatternCache {
    const MAX_WEIGHT: usize = 1 << 17;
    const BASE_WEIGHT: usize = 64;

    #[inline]
    pub fn get(vm: &Vm, source: Gc<JsString>, flags: Flags) -> Gc<Record<Pattern>> {
        let cache = &super::State::of(vm).borrow().patterns;
        let source = source.intern(vm);
        let key = (source.address(), flags);
        if let Some(&pattern) = cache.borrow().newer.get(&key) {
            return pattern;
        }
        let known = cache.borrow().older.get(&key).copied();
        let pattern =
            known.unwrap_or_else(|| Record::new_in(vm, Space::Old, Pattern { source, flags, regex: OnceCell::new() }));
        let mut cache = cache.borrow_mut();
        if cache.weight > PatternCache::MAX_WEIGHT {
            cache.older = std::mem::take(&mut cache.newer);
            cache.weight = 0;
        }
        cache.weight += PatternCache::BASE_WEIGHT + source.len();
        cache.newer.insert(key, pattern);
        pattern
    }
}
