//! The weak table of interned strings. They are flat and old, so that keys compare and hash by address.

use super::builder::SpareBuilder;
use super::{JsString, ShortText, Text, same_text, with_text};
use crate::events::Work;
use crate::heap::{ByAddress, Field, Gc, HeapCell, Space, Trace, Tracer, ValueArray};
use crate::{Value, Vm, number};
use hashbrown::HashTable;
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, RandomState};
use upshift_gc::Survivors;

const RECENT_SIZE: usize = 1024;
const NUMBER_CACHE_SIZE: usize = 1024;

pub(crate) struct Strings {
    /// Each string's hash is kept beside it, so that probing and growing touch no cell.
    table: RefCell<HashTable<(u32, Gc<JsString>)>>,
    /// Weak, and by hash: the results of interning strings that stay apart, and so may be asked about again.
    recent: Box<[Cell<Option<Gc<JsString>>>; RECENT_SIZE]>,
    /// Unknown to programs, so that none can choose keys that collide.
    pub seed: u64,
    /// The string of each Latin-1 character, and then the empty one.
    characters: Field<Option<Gc<ValueArray>>>,
    /// Pairs of a number and its string.
    numbers: Field<Option<Gc<ValueArray>>>,
    /// By the address and length of the engine's own text.
    literals: RefCell<ByAddress<*const str, Gc<JsString>>>,
    pub(super) spare: SpareBuilder,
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

#[inline(always)]
fn final_hash(state: u64) -> u32 {
    (state.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (32 + JsString::FLAG_BITS)) as u32
}

impl Strings {
    pub fn new(predictable: bool) -> Strings {
        let seed = if predictable { 0x243f_6a88_85a3_08d3 } else { RandomState::new().hash_one(0) };
        let table = RefCell::new(HashTable::with_capacity(1024));
        Strings {
            table,
            recent: Box::new([const { Cell::new(None) }; _]),
            seed,
            characters: Field::default(),
            numbers: Field::default(),
            literals: RefCell::default(),
            spare: SpareBuilder::default(),
        }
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

    /// Takes a block of Latin-1 a step. The high bytes of UTF-16 are a step of their own, unless they are all zero.
    pub fn hash(&self, text: Text<'_>) -> u32 {
        const BLOCK: usize = ShortText::MAX_LENGTH;
        let mut state = self.first_state(text.len());
        for start in (0..text.len().max(1)).step_by(BLOCK) {
            let range = start..text.len().min(start + BLOCK);
            match text {
                Text::Latin1(units) => state = self.mix(state, ShortText::within(units, range)),
                Text::Utf16(units) => {
                    let mut low = [0; BLOCK];
                    let mut high = [0; BLOCK];
                    for (index, unit) in units[range].iter().enumerate() {
                        [low[index], high[index]] = unit.to_le_bytes();
                    }
                    state = self.mix(state, ShortText::from_block(low, BLOCK));
                    if high != [0; BLOCK] {
                        state = self.mix(state, ShortText::from_block(high, BLOCK));
                    }
                }
            }
        }
        final_hash(state)
    }

    #[inline(always)]
    pub fn hash_short(&self, text: ShortText) -> u32 {
        final_hash(self.mix(self.first_state(text.length()), text))
    }

    #[inline(always)]
    fn first_state(&self, length: usize) -> u64 {
        self.seed.wrapping_mul(2 * length as u64 + 1)
    }

    #[inline(always)]
    fn mix(&self, state: u64, block: ShortText) -> u64 {
        let [first, second] = block.words();
        let product = u128::from(first ^ state) * u128::from(second ^ self.seed.rotate_left(29));
        product as u64 ^ (product >> 64) as u64
    }

    #[inline]
    fn find(&self, hash: u32, text: Text<'_>) -> Option<Gc<JsString>> {
        let table = self.table.borrow();
        let mut candidates = table.iter_hash(spread(hash));
        candidates.find(|entry| entry.0 == hash && same_text(text, entry.1.text_in_base())).map(|entry| entry.1)
    }

    fn insert(&self, hash: u32, string: Gc<JsString>) -> Gc<JsString> {
        string.set_hash(hash);
        string.bits.set(string.bits.get() | JsString::INTERNED);
        self.table.borrow_mut().insert_unique(spread(hash), (hash, string), |entry| spread(entry.0));
        string
    }

    pub fn sweep(&self, survivors: &Survivors) {
        self.spare.age();
        self.recent.iter().for_each(|recent| recent.set(None));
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
        let Some(short) = self.as_short() else { return self.look_up(vm) };
        let recent = &vm.strings.recent[self.hash(vm) as usize % RECENT_SIZE];
        recent.get().filter(|interned| interned.as_short() == Some(short)).unwrap_or_else(|| {
            let interned = self.look_up(vm);
            recent.set(Some(interned));
            interned
        })
    }

    #[inline(never)]
    fn look_up(&self, vm: &Vm) -> Gc<JsString> {
        let base = self.as_pair().map(|pair| pair.first.get());
        if let Some(base) = base.filter(|base| base.is_interned() && base.length == self.length) {
            return base;
        }
        vm.charge(Work::HelperStep, 20);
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
            return self.wide_char_string(unit);
        }
        self.character_strings().get(unit.into()).as_string().expect("it holds strings")
    }

    /// Takes lone surrogates too.
    #[inline]
    pub fn code_point_string(&self, code_point: u32) -> Gc<JsString> {
        match char::from_u32(code_point) {
            Some(character) if code_point > 0xffff => {
                JsString::utf16_with(self, 2, |target| _ = character.encode_utf16(target))
            }
            _ => self.char_string(code_point as u16),
        }
    }

    fn wide_char_string(&self, unit: u16) -> Gc<JsString> {
        JsString::utf16_with(self, 1, |target| target[0] = unit)
    }

    #[inline]
    pub fn number_to_string(&self, number: f64) -> Gc<JsString> {
        let key = Value::number(number);
        // A larger integer is seldom asked for again, and is written as quickly as it is looked up.
        match key.as_int().filter(|&int| int >= NUMBER_CACHE_SIZE as i32).and_then(ShortText::of_integer) {
            Some(digits) => digits.allocate(self),
            None => self.cached_number_string(number, key),
        }
    }

    fn cached_number_string(&self, number: f64, key: Value) -> Gc<JsString> {
        let cache = self.strings.numbers.get().expect("the engine is set up");
        let slot = 2 * ((key.bits() ^ key.bits() >> 32) as usize % NUMBER_CACHE_SIZE);
        if let Some(string) = cache.get(slot + 1).as_string().filter(|_| cache.get(slot) == key) {
            return string;
        }
        let string =
            JsString::new(self, Text::Latin1(number::to_string(number, &mut number::Buffer::new()).as_bytes()));
        cache.set(slot, key);
        cache.set(slot + 1, string.into());
        string
    }
}
