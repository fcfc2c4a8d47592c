//! Compiled patterns, which all the objects with the same source and flags share.

use super::tiers::Tier;
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use upshift_regexp::{Flags, GroupName, Regex};
use upshift_vm::events::Work;
use upshift_vm::{
    Attributes, Gc, HeapCell, JsResult, JsString, Layout, PropertyKey, Record, Shape, ShapeFlags, Space, Text, Trace,
    Tracer, Value, Vm,
};

/// It is old, and so is all that it points at.
pub(super) struct Pattern {
    pub source: Gc<JsString>,
    pub flags: Flags,
    /// One for each width of input.
    pub tiers: [Tier; 2],
    /// The parser has checked a literal already, so that is compiled only when it is used.
    parsed: OnceCell<Parsed>,
}

pub(super) struct Parsed {
    pub regex: Arc<Regex>,
    /// Those of the interpreter's last match.
    pub captures: Box<[Cell<u32>]>,
    has_names: bool,
    /// Of a match's `groups`, unless there are no names or very many.
    groups_shape: Option<Gc<Shape>>,
    has_simple_results: bool,
}

impl Trace for Pattern {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_old(self.source.cell());
        self.groups_shape().inspect(|shape| tracer.visit_old(shape.cell()));
    }
}

impl Pattern {
    pub const MAX_SHAPED_NAMES: usize = 32;

    fn new(source: Gc<JsString>, flags: Flags) -> Pattern {
        Pattern { source, flags, tiers: Default::default(), parsed: OnceCell::new() }
    }

    #[inline(always)]
    pub fn parsed(&self, vm: &Vm) -> JsResult<&Parsed> {
        self.parsed.get().map_or_else(|| self.parse(vm), Ok)
    }

    #[cold]
    fn parse(&self, vm: &Vm) -> JsResult<&Parsed> {
        let source = self.source.to_utf16();
        let regex = Regex::new(&source, self.flags);
        let regex = regex.map_err(|error| vm.syntax_error(error.describe(&source, self.flags)))?;
        vm.heap.add_external_bytes(regex.size_in_bytes());
        vm.charge(Work::BuiltinStep, (1500 + 100 * source.len() + 200 * regex.program().code.len()) as u64);
        let names = regex.group_names();
        let has_names = !names.is_empty();
        let is_shaped = names.len() <= Pattern::MAX_SHAPED_NAMES;
        let groups_shape = (has_names && is_shaped).then(|| groups_shape(vm, names));
        let has_simple_results = is_shaped && !self.flags.contains(Flags::HAS_INDICES);
        let captures = vec![Cell::new(0); 2 * regex.capture_count()].into();
        let parsed = Parsed { regex: Arc::new(regex), captures, has_names, groups_shape, has_simple_results };
        let parsed = self.parsed.get_or_init(|| parsed);
        // SAFETY: every pattern lies in a record.
        unsafe { Record::around(self) }.remember();
        Ok(parsed)
    }

    /// Whether each object of a result is made at once, in a shape that is known.
    #[inline(always)]
    pub fn has_simple_results(&self, vm: &Vm) -> bool {
        self.parsed(vm).map_err(|throw| vm.catch(throw)).is_ok_and(|parsed| parsed.has_simple_results)
    }

    /// This and the next two are for a pattern that has matched.
    #[inline(always)]
    pub fn has_names(&self) -> bool {
        self.parsed.get().is_some_and(|parsed| parsed.has_names)
    }

    pub fn group_names(&self) -> &[GroupName] {
        self.parsed.get().map_or(&[], |parsed| parsed.regex.group_names())
    }

    pub fn groups_shape(&self) -> Option<Gc<Shape>> {
        self.parsed.get()?.groups_shape
    }
}

/// Its fields admit anything. It has a root of its own, so that making it changes nothing that code relies on.
fn groups_shape(vm: &Vm, names: &[GroupName]) -> Gc<Shape> {
    let root = Shape::new_root(vm, None, Layout::ordinary(names.len() as u16), ShapeFlags::empty());
    names.iter().fold(root, |shape, group| {
        shape.with_field(
            vm,
            PropertyKey::from_text(vm, Text::Utf16(&group.name)),
            Attributes::DEFAULT,
            Value::UNDEFINED,
        )
    })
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
        let pattern = known.unwrap_or_else(|| Record::new_in(vm, Space::Old, Pattern::new(source, flags)));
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
