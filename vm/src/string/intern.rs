//! The weak table of interned strings. They are flat and old, so that keys compare and hash by address.

use super::{JsString, Text, same_text, with_text};
use crate::heap::{Field, Gc, HeapCell, Space, Trace, Tracer, ValueArray};
use crate::{Value, Vm, number};
use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use upshift_gc::Survivors;

const NUMBER_CACHE_SIZE: usize = 512;

pub(crate) struct Strings {
    /// Each string's hash is kept beside it, so that probing and growing touch no cell.
    table: RefCell<HashTable<(u32, Gc<JsString>)>>,
    /// Unknown to programs, so that none can choose keys that collide.
    seed: u64,
    /// The string of each Latin-1 character, and then the empty one.
    characters: Field<Option<Gc<ValueArray>>>,
    /// Pairs of a number and its string.
    numbers: Field<Option<Gc<ValueArray>>>,
    /// By the address and length of the engine's own text.
    literals: RefCell<FxHashMap<*const str, Gc<JsString>>>,
}

impl Trace for Strings {
    fn trace(&self, tracer: &mut Tracer) {
        self.characters.trace(tracer);
        self.numbers.trace(tracer);
        if tracer.is_major() {
            self.literals.borrow().values().for_each(|string| tracer.visit_old(string.cell()));
        }
    }
}

/// The table takes its tags from the top bits.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Strings {
    pub fn new(predictable: bool) -> Strings {
        let seed = if predictable { 0x243f_6a88_85a3_08d3 } else { RandomState::new().hash_one(0) };
        let table = RefCell::new(HashTable::with_capacity(1024));
        Strings { table, seed, characters: Field::default(), numbers: Field::default(), literals: RefCell::default() }
    }

    pub fn populate(&self, vm: &Vm) {
        let characters = ValueArray::new_in(vm, Space::Old, &[], 257, Value::UNDEFINED);
        self.characters.init(Some(characters));
        for unit in 0..=255 {
            characters.set(unit.into(), vm.intern_text(Text::Latin1(&[unit])).into());
        }
        characters.set(256, vm.intern_text(Text::EMPTY).into());
        self.numbers.init(Some(ValueArray::new_in(vm, Space::Old, &[], 2 * NUMBER_CACHE_SIZE, Value::HOLE)));
    }

    /// Takes four units a step, packed the same way for both widths.
    pub fn hash(&self, text: Text<'_>) -> u32 {
        fn hash<U: Copy + Into<u64>>(seed: u64, units: &[U]) -> u64 {
            let mix = |state: u64, units: &[U]| {
                let word = units.iter().fold(0, |word, &unit| word << 16 | unit.into());
                let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
                product as u64 ^ (product >> 64) as u64
            };
            let (steps, rest) = units.as_chunks::<4>();
            mix(steps.iter().fold(seed.wrapping_add(units.len() as u64), |state, step| mix(state, step)), rest)
        }
        let state = match text {
            Text::Latin1(units) => hash(self.seed, units),
            Text::Utf16(units) => hash(self.seed, units),
        };
        (state.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (32 + JsString::FLAG_BITS)) as u32
    }

    #[inline]
    fn find(&self, hash: u32, text: Text<'_>) -> Option<Gc<JsString>> {
        let same = |&(other, string): &(u32, Gc<JsString>)| {
            other == hash && string.flat_text().is_some_and(|other| same_text(text, other))
        };
        self.table.borrow().find(spread(hash), same).map(|entry| entry.1)
    }

    fn insert(&self, hash: u32, string: Gc<JsString>) -> Gc<JsString> {
        string.set_hash(hash);
        string.bits.set(string.bits.get() | JsString::INTERNED);
        self.table.borrow_mut().insert_unique(spread(hash), (hash, string), |entry| spread(entry.0));
        string
    }

    pub fn sweep(&self, survivors: &Survivors) {
        self.table.borrow_mut().retain(|entry| survivors.find(entry.1.cell()).is_some());
    }
}

impl JsString {
    /// The one interned string with these characters.
    #[inline]
    pub fn intern(&self, vm: &Vm) -> Gc<JsString> {
        if self.is_interned() { self.gc() } else { self.find_or_intern(vm) }
    }

    fn find_or_intern(&self, vm: &Vm) -> Gc<JsString> {
        let base = self.as_pair().map(|pair| pair.first.get());
        if let Some(base) = base.filter(|base| base.is_interned() && base.length == self.length) {
            return base;
        }
        let hash = self.hash(vm);
        let text = self.text(vm);
        let interned = vm.strings.find(hash, text).unwrap_or_else(|| {
            let in_place = base.is_none() && self.header.is_old();
            vm.strings.insert(hash, if in_place { self.gc() } else { JsString::copy(vm, Space::OldData, text) })
        });
        self.redirect(interned);
        interned
    }
}

impl Vm {
    /// Like `intern`, with no need to read the text again.
    #[inline]
    pub fn literal(&self, text: &'static str) -> Gc<JsString> {
        let known = self.strings.literals.borrow().get(&std::ptr::from_ref(text)).copied();
        known.unwrap_or_else(|| {
            let string = self.intern(text);
            self.strings.literals.borrow_mut().insert(text, string);
            string
        })
    }

    pub fn intern_text(&self, text: Text<'_>) -> Gc<JsString> {
        let hash = self.strings.hash(text);
        let found = self.strings.find(hash, text);
        found.unwrap_or_else(|| self.strings.insert(hash, JsString::copy(self, Space::OldData, text)))
    }

    pub fn intern(&self, text: &str) -> Gc<JsString> {
        with_text(text, |text| self.intern_text(text))
    }

    /// The strings of the Latin-1 characters. The array is old.
    #[inline]
    pub fn character_strings(&self) -> Gc<ValueArray> {
        self.strings.characters.get().expect("the engine is set up")
    }

    #[inline]
    pub fn empty_string(&self) -> Gc<JsString> {
        self.character_strings().get(256).as_string().expect("it holds strings")
    }

    #[inline]
    pub fn char_string(&self, unit: u16) -> Gc<JsString> {
        if unit > 0xff {
            return JsString::copy(self, Space::YoungData, Text::Utf16(&[unit]));
        }
        self.character_strings().get(unit.into()).as_string().expect("it holds strings")
    }

    pub fn number_to_string(&self, number: f64) -> Gc<JsString> {
        let cache = self.strings.numbers.get().expect("the engine is set up");
        let key = Value::number(number);
        let slot = 2 * ((key.bits() ^ key.bits() >> 32) as usize % NUMBER_CACHE_SIZE);
        if let Some(string) = cache.get(slot + 1).as_string().filter(|_| cache.get(slot) == key) {
            return string;
        }
        let string = self.string(number::to_string(number, &mut number::Buffer::new()));
        cache.set(slot, key);
        cache.set(slot + 1, string.into());
        string
    }
}
