//! Property keys and symbols.

use crate::heap::{Field, Gc, Header, Kind, Space, blank_header, heap_cell};
use crate::{JsString, ShapeId, Text, Value, Vm, trace_fields};
use std::fmt;

/// An array index, an interned string that spells no array index, or a symbol. Its cell is old, so it never moves.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct PropertyKey(Value);

impl PropertyKey {
    pub const MAX_INDEX: u32 = u32::MAX - 1;

    /// `index` is at most [`PropertyKey::MAX_INDEX`]; [`Vm::index_key`] takes any.
    #[inline(always)]
    pub const fn index(index: u32) -> PropertyKey {
        PropertyKey(Value::int(index as i32))
    }

    #[inline]
    pub fn from_string(vm: &Vm, string: Gc<JsString>) -> PropertyKey {
        let convert = || match parse_index(string.text(vm)) {
            Some(index) => PropertyKey::index(index),
            None => PropertyKey(string.intern(vm).into()),
        };
        PropertyKey::from_name(string.into()).unwrap_or_else(|| vm.keys.find_or_add(string, convert))
    }

    pub fn from_text(vm: &Vm, text: Text<'_>) -> PropertyKey {
        parse_index(text).map_or_else(|| PropertyKey(vm.intern_text(text).into()), PropertyKey::index)
    }

    /// The key that `value` is as it stands, if it is a symbol or an interned name.
    #[inline(always)]
    pub fn from_name(value: Value) -> Option<PropertyKey> {
        let is_name = |string: Gc<JsString>| string.is_interned() && string.flat_text().and_then(parse_index).is_none();
        (value.as_symbol().is_some() || value.as_string().is_some_and(is_name)).then_some(PropertyKey(value))
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    #[inline]
    pub fn as_string(self) -> Option<Gc<JsString>> {
        self.0.as_string()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.0.as_symbol()
    }

    /// A private name, which no reflection or proxy sees.
    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.is_private)
    }

    /// The string or symbol that a program sees.
    #[inline]
    pub fn to_value(self, vm: &Vm) -> Value {
        self.as_index().map_or(self.0, |index| vm.number_to_string(index.into()).into())
    }

    /// The key's word, which for a name or a symbol is that value.
    #[inline(always)]
    pub fn word(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub(crate) fn from_word(word: Value) -> PropertyKey {
        PropertyKey(word)
    }

    /// Indices are a program's choice, so they are mixed well enough that regular patterns do not collide.
    #[inline(always)]
    pub(crate) fn hash(self) -> usize {
        let product = u128::from(self.0.bits()) * 0x9e37_79b9_7f4a_7c15;
        ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
    }
}

impl std::hash::Hash for PropertyKey {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.bits());
    }
}

impl From<Gc<Symbol>> for PropertyKey {
    #[inline(always)]
    fn from(symbol: Gc<Symbol>) -> PropertyKey {
        PropertyKey(symbol.into())
    }
}

impl fmt::Display for PropertyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_string(), self.as_symbol()) {
            (Some(string), _) => string.fmt(f),
            (_, Some(symbol)) => symbol.fmt(f),
            _ => (self.0.bits() as u32).fmt(f),
        }
    }
}

#[inline(always)]
fn parse_index(text: Text<'_>) -> Option<u32> {
    let first = match text {
        Text::Latin1(units) => u16::from(*units.first()?),
        Text::Utf16(units) => *units.first()?,
    };
    if first.wrapping_sub(b'0'.into()) < 10 { parse_digits(text) } else { None }
}

fn parse_digits(text: Text<'_>) -> Option<u32> {
    fn parse<U: Copy + Into<u32>>(units: &[U]) -> Option<u32> {
        let digit = |&unit: &U| Some(unit.into().wrapping_sub(b'0'.into())).filter(|&digit| digit < 10);
        if digit(units.first()?)? == 0 && units.len() > 1 {
            return None;
        }
        let index = units.iter().try_fold(0u32, |index, unit| index.checked_mul(10)?.checked_add(digit(unit)?))?;
        (index <= PropertyKey::MAX_INDEX).then_some(index)
    }
    match text {
        Text::Latin1(units) => parse(units),
        Text::Utf16(units) => parse(units),
    }
}

#[repr(C)]
pub struct Symbol {
    header: Header,
    description: Field<Option<Gc<JsString>>>,
    pub is_private: bool,
    /// Set on the symbols of `Symbol.for`.
    pub is_registered: std::cell::Cell<bool>,
}
heap_cell!(Symbol);
trace_fields!(Symbol { description } untraced { header, is_private, is_registered });

impl Symbol {
    pub fn new(vm: &Vm, description: Option<Gc<JsString>>) -> Gc<Symbol> {
        Symbol::create(vm, description, false)
    }

    /// A private name. Its description includes the `#`.
    pub fn private(vm: &Vm, description: Gc<JsString>) -> Gc<Symbol> {
        Symbol::create(vm, Some(description), true)
    }

    fn create(vm: &Vm, description: Option<Gc<JsString>>, is_private: bool) -> Gc<Symbol> {
        let description = Field::new(description);
        let symbol = Symbol { header: blank_header(), description, is_private, is_registered: false.into() };
        vm.allocate(Space::Old, Kind::Symbol, ShapeId::SYMBOL.0, 0, symbol)
    }

    pub fn description(&self) -> Option<Gc<JsString>> {
        self.description.get()
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = self.description().map(|string| string.to_string()).unwrap_or_default();
        if self.is_private { f.write_str(&description) } else { write!(f, "Symbol({description})") }
    }
}

impl Vm {
    /// The key for a name that is not among the [`Name`](crate::Name)s.
    pub fn key(&self, name: &str) -> PropertyKey {
        PropertyKey::from_string(self, self.intern(name))
    }

    /// The key for any index of an array-like object, up to 2⁵³ − 1.
    #[inline]
    pub fn index_key(&self, index: u64) -> PropertyKey {
        if index <= PropertyKey::MAX_INDEX.into() {
            PropertyKey::index(index as u32)
        } else {
            self.key(&index.to_string())
        }
    }
}
