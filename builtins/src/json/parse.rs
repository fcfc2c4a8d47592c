//! From JSON text to values.
//!
//! An object is made only when its last member has been read, with exactly the slots that it needs. Objects that
//! begin with the same key usually go on alike, so the keys are first compared with the shape of the last such
//! object: while they agree, nothing is hashed and no transition is looked up.

use crate::string::Unit;
use std::ops::Range;
use upshift_vm::{
    Attributes, Gc, Intrinsic, JsArray, JsResult, JsString, Layout, List, Object, PropertyKey, Shape, StringBuilder,
    Text, Throw, Value, Vm, number, same_text,
};

/// An object with more members is taken for a hash map.
const MAX_FAST_MEMBERS: usize = 128;
const RECENT_SHAPES: usize = 32;

/// Hears of each value as it is completed, so of a container after its contents.
pub(super) trait Listener {
    /// `first` is what `count` said when the value began.
    fn value(&mut self, vm: &Vm, value: Value, source: Range<usize>, first: usize);
    /// The last value is a member with this key.
    fn member(&mut self, key: PropertyKey);
    fn count(&self) -> usize;
}

impl Listener for () {
    fn value(&mut self, _: &Vm, _: Value, _: Range<usize>, _: usize) {}
    fn member(&mut self, _: PropertyKey) {}
    fn count(&self) -> usize {
        0
    }
}

#[inline(always)]
pub(super) fn is_whitespace(unit: u16) -> bool {
    matches!(unit, 0x09 | 0x0a | 0x0d | 0x20)
}

/// It must be a local variable, since it holds cells.
pub(super) struct Parser<'a, U, L> {
    vm: &'a Vm,
    units: &'a [U],
    position: usize,
    /// The contents of the containers that are open.
    values: List,
    keys: List<PropertyKey>,
    /// By the hash of their first key.
    recent_shapes: [Option<Gc<Shape>>; RECENT_SHAPES],
    /// The last string that had an escape.
    unescaped: StringBuilder,
    listener: &'a mut L,
}

impl<'a, U: Unit, L: Listener> Parser<'a, U, L> {
    pub fn new(vm: &'a Vm, units: &'a [U], listener: &'a mut L) -> Parser<'a, U, L> {
        let values = List::new(vm);
        let keys = List::new(vm);
        let unescaped = StringBuilder::new();
        Parser { vm, units, position: 0, values, keys, recent_shapes: [None; _], unescaped, listener }
    }

    pub fn parse(mut self) -> JsResult {
        let value = self.value()?;
        self.skip_whitespace();
        if self.position < self.units.len() {
            return Err(self.error("Unexpected non-whitespace character after JSON"));
        }
        Ok(value)
    }

    /// The next unit. The end reads as NUL and a wide unit as 0xFF, neither of which is any token.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.units.get(self.position).map_or(0, |unit| unit.get().min(0xff) as u8)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        // Not `position += usize::from(found)`, which rustc 1.95 miscompiles: see docs/architecture.md.
        let found = self.peek() == byte;
        if found {
            self.position += 1;
        }
        found
    }

    #[inline(always)]
    fn skip_whitespace(&mut self) {
        while is_whitespace(self.peek().into()) {
            self.position += 1;
        }
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.eat(byte) || {
            self.skip_whitespace();
            self.eat(byte)
        }
    }

    #[inline(always)]
    fn expect_token(&mut self, byte: u8, problem: &str) -> JsResult<()> {
        if self.eat_token(byte) { Ok(()) } else { Err(self.error(problem)) }
    }

    #[cold]
    fn error(&self, problem: &str) -> Throw {
        let before = &self.units[..self.position];
        let lines = || before.rsplit(|unit| unit.get() == u16::from(b'\n'));
        let line = lines().count();
        let column = lines().next().map_or(0, <[U]>::len) + 1;
        self.vm.syntax_error(format_args!("{problem} at position {} (line {line} column {column})", self.position))
    }

    #[cold]
    fn unexpected(&self) -> Throw {
        match self.units.get(self.position..self.position + 1) {
            Some(unit) => self.error(&format!("Unexpected token '{}' in JSON", U::text(unit))),
            None => self.vm.syntax_error("Unexpected end of JSON input"),
        }
    }

    fn value(&mut self) -> JsResult {
        self.skip_whitespace();
        let vm = self.vm;
        let start = self.position;
        let first = self.listener.count();
        let value = match self.peek() {
            b'"' => {
                self.position += 1;
                JsString::new(vm, self.string()?).into()
            }
            b'-' | b'0'..=b'9' => self.number()?,
            b'{' => self.object()?,
            b'[' => self.array()?,
            b't' => self.word(b"true", Value::TRUE)?,
            b'f' => self.word(b"false", Value::FALSE)?,
            b'n' => self.word(b"null", Value::NULL)?,
            _ => return Err(self.unexpected()),
        };
        self.listener.value(vm, value, start..self.position, first);
        Ok(value)
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8], value: Value) -> JsResult {
        if word.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { Err(self.unexpected()) }
    }

    /// One digit or more. Their value is right if there are at most 19.
    #[inline(always)]
    fn digits(&mut self, problem: &str) -> JsResult<u64> {
        let start = self.position;
        let mut value = 0u64;
        while let digit @ b'0'..=b'9' = self.peek() {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.position += 1;
        }
        if self.position == start { Err(self.error(problem)) } else { Ok(value) }
    }

    fn number(&mut self) -> JsResult {
        /// An integer with this many digits is exact as a double.
        const EXACT_DIGITS: usize = 15;
        let start = self.position;
        let negative = self.eat(b'-');
        let whole = if self.eat(b'0') { 0 } else { self.digits("No number after minus sign in JSON")? };
        let whole_end = self.position;
        if self.peek().is_ascii_digit() {
            return Err(self.error("Unexpected number in JSON"));
        }
        if self.eat(b'.') {
            self.digits("Unterminated fractional number in JSON")?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits("Exponent part is missing a number in JSON")?;
        }
        if self.position == whole_end && whole_end - start <= EXACT_DIGITS {
            return Ok(if negative { Value::number(-(whole as f64)) } else { whole.into() });
        }
        Ok(Value::number(match U::text(&self.units[start..self.position]) {
            Text::Latin1(units) => number::parse(units),
            Text::Utf16(units) => number::parse(units),
        }))
    }

    /// Passes the units that stand for themselves in a string.
    #[inline(always)]
    fn plain_units(&mut self) -> Text<'a> {
        let rest = &self.units[self.position..];
        let length = plain_length(rest);
        self.position += length;
        U::text(&rest[..length])
    }

    /// What follows an opening quote.
    #[inline(always)]
    fn string(&mut self) -> JsResult<Text<'_>> {
        let plain = self.plain_units();
        if self.eat(b'"') { Ok(plain) } else { self.string_with_escapes(plain) }
    }

    fn string_with_escapes(&mut self, start: Text<'_>) -> JsResult<Text<'_>> {
        self.unescaped.clear();
        self.unescaped.push_text(start);
        while self.eat(b'\\') {
            let unit = self.escape()?;
            let plain = self.plain_units();
            self.unescaped.push_unit(unit);
            self.unescaped.push_text(plain);
        }
        match self.eat(b'"') {
            true => Ok(self.unescaped.text()),
            false if self.position == self.units.len() => Err(self.error("Unterminated string in JSON")),
            false => Err(self.error("Bad control character in string literal in JSON")),
        }
    }

    fn escape(&mut self) -> JsResult<u16> {
        if self.eat(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit =
                    char::from(self.peek()).to_digit(16).ok_or_else(|| self.error("Bad Unicode escape in JSON"))?;
                self.position += 1;
                Ok(unit << 4 | digit as u16)
            });
        }
        let byte = match self.peek() {
            byte @ (b'"' | b'\\' | b'/') => byte,
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            _ => return Err(self.error("Bad escaped character in JSON")),
        };
        self.position += 1;
        Ok(byte.into())
    }

    fn array(&mut self) -> JsResult {
        let vm = self.vm;
        let first = self.values.len();
        vm.check_stack()?;
        self.position += 1;
        if self.eat_token(b']') {
            return Ok(JsArray::new(vm).into());
        }
        loop {
            let value = self.value()?;
            self.values.push(vm, value);
            if !self.eat_token(b',') {
                break;
            }
        }
        self.expect_token(b']', "Expected ',' or ']' after array element in JSON")?;
        let array = JsArray::from_values(vm, &self.values[first..]);
        self.values.truncate(first);
        Ok(array.into())
    }

    fn object(&mut self) -> JsResult {
        let vm = self.vm;
        let first_key = self.keys.len();
        let first_value = self.values.len();
        vm.check_stack()?;
        self.position += 1;
        if self.eat_token(b'}') {
            return Ok(Object::new(vm).into());
        }
        self.expect_token(b'"', "Expected property name or '}' in JSON")?;
        let mut key = PropertyKey::from_text(vm, self.string()?);
        let slot = key.as_string().map_or(0, |name| name.hash(vm) as usize % RECENT_SHAPES);
        let mut expected = self.recent_shapes[slot].filter(|shape| shape.field(0).key == key);
        loop {
            self.keys.push(vm, key);
            self.expect_token(b':', "Expected ':' after property name in JSON")?;
            let value = self.value()?;
            self.values.push(vm, value);
            self.listener.member(key);
            if !self.eat_token(b',') {
                break;
            }
            self.expect_token(b'"', "Expected double-quoted property name in JSON")?;
            let index = self.keys.len() - first_key;
            let text = self.string()?;
            let guess = expected.filter(|shape| index < shape.field_count()).map(|shape| shape.field(index).key);
            let guess = guess.filter(|key| key.as_string().is_some_and(|name| same_text(name.text(vm), text)));
            expected = expected.filter(|_| guess.is_some());
            key = guess.unwrap_or_else(|| PropertyKey::from_text(vm, text));
        }
        self.expect_token(b'}', "Expected ',' or '}' after property value in JSON")?;

        let keys = &self.keys[first_key..];
        let values = &self.values[first_value..];
        let shape = expected.filter(|shape| shape.field_count() == keys.len());
        let object = match shape.inspect(|shape| shape.admit_all(vm, values)).or_else(|| shape_of(vm, keys, values)) {
            Some(shape) => {
                self.recent_shapes[slot] = Some(shape);
                Object::with_shape(vm, shape, values)
            }
            None => irregular_object(vm, keys, values),
        };
        self.keys.truncate(first_key);
        self.values.truncate(first_value);
        Ok(object.into())
    }
}

/// How many units at the start need no escape in a JSON string.
#[inline(always)]
pub(super) fn plain_length<U: Unit>(units: &[U]) -> usize {
    let is_special =
        |unit: &U| (unit.get() < 0x20) | (unit.get() == u16::from(b'"')) | (unit.get() == u16::from(b'\\'));
    // A block is tested with no early exit, so that the test becomes vector code.
    let is_plain = |block: &&[U; 16]| !block.iter().fold(false, |found, unit| found | is_special(unit));
    let skipped = 16 * units.as_chunks::<16>().0.iter().take_while(is_plain).count();
    units[skipped..].iter().position(is_special).map_or(units.len(), |index| skipped + index)
}

/// The shape with these fields, all in-object, unless there are too many, or an index or a repeat among them.
fn shape_of(vm: &Vm, keys: &[PropertyKey], values: &[Value]) -> Option<Gc<Shape>> {
    if keys.len() > MAX_FAST_MEMBERS {
        return None;
    }
    let root = Shape::root(vm, Some(vm.intrinsic(Intrinsic::ObjectPrototype)), Layout::ordinary(keys.len() as u16));
    keys.iter().zip(values).try_fold(root, |shape, (&key, &value)| {
        let is_new_name = key.as_index().is_none() && shape.find(key).is_none();
        is_new_name.then(|| shape.with_field(vm, key, Attributes::DEFAULT, value))
    })
}

fn irregular_object(vm: &Vm, keys: &[PropertyKey], values: &[Value]) -> Gc<Object> {
    let object = Object::new(vm);
    for (&key, &value) in keys.iter().zip(values) {
        object.expect_computed_key(vm, key);
        object.put(vm, key, value, Attributes::DEFAULT);
    }
    object
}
