//! From JSON text to values.
//!
//! An object is made only when its last member has been read, with exactly the slots that it needs. The objects under
//! one key are usually alike, so the text is first compared with the [template](super::template) of the last of them:
//! while they agree, nothing is hashed and no transition is looked up. Where they part, the keys so far name another
//! template to go on with.

use super::quote::plain_end;
use super::template::{Member, Place, Template, Templates};
use crate::string::Unit;
use std::ops::Range;
use upshift_vm::{
    Attributes, Gc, Intrinsic, JsArray, JsResult, JsString, Layout, List, Object, PropertyKey, Shape, ShortText,
    StringBuilder, Text, Throw, Value, Vm, number, same_text,
};

/// An object with more members is taken for a hash map.
const MAX_FAST_MEMBERS: usize = 128;
/// An integer with this many digits is exact as a double, and so is its power of ten. Their quotient is then rounded once.
const EXACT_DIGITS: usize = 15;
const POWERS: [u64; EXACT_DIGITS] = {
    let mut powers = [1; _];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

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
    /// Only of the objects that have left their first template.
    keys: List<PropertyKey>,
    templates: &'a Templates,
    object_prototype: Gc<Object>,
    /// The last string that had an escape.
    unescaped: StringBuilder,
    listener: &'a mut L,
}

impl<'a, U: Unit, L: Listener> Parser<'a, U, L> {
    pub fn new(vm: &'a Vm, units: &'a [U], listener: &'a mut L) -> Parser<'a, U, L> {
        let values = List::new(vm);
        let keys = List::new(vm);
        let unescaped = StringBuilder::new();
        let templates = vm.state();
        let object_prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        Parser { vm, units, position: 0, values, keys, templates, object_prototype, unescaped, listener }
    }

    pub fn parse(mut self) -> JsResult {
        let value = self.value(Place::default())?;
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
        let mut position = self.position;
        while self.units.get(position).is_some_and(|unit| unit.get() <= 0x20 && is_whitespace(unit.get())) {
            position += 1;
        }
        self.position = position;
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

    #[inline(always)]
    fn value(&mut self, place: Place) -> JsResult {
        self.skip_whitespace();
        let vm = self.vm;
        let start = self.position;
        let first = self.listener.count();
        let value = match self.peek() {
            b'"' => {
                self.position += 1;
                self.string_value()?.into()
            }
            b'-' | b'0'..=b'9' => self.number()?,
            b'{' => self.object(place)?,
            b'[' => self.array(place)?,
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

    /// One digit or more, which go on those of `value`. The result is right if there are at most 19 in all.
    #[inline(always)]
    fn digits(&mut self, mut value: u64, problem: &str) -> JsResult<u64> {
        let start = self.position;
        let mut position = start;
        if let Text::Latin1(rest) = U::text(&self.units[start..])
            && let Some(&block) = rest.first_chunk()
        {
            let (count, first) = leading_digits(block);
            value = value.wrapping_mul(POWERS[count]).wrapping_add(first);
            position += count;
        }
        while let Some(digit @ 0..10) = self.units.get(position).map(|unit| unit.get().wrapping_sub(b'0'.into())) {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            position += 1;
        }
        self.position = position;
        if position == start { Err(self.error(problem)) } else { Ok(value) }
    }

    #[inline]
    fn number(&mut self) -> JsResult {
        let start = self.position;
        let negative = self.eat(b'-');
        let mut digits = if self.eat(b'0') { 0 } else { self.digits(0, "No number after minus sign in JSON")? };
        if self.peek().is_ascii_digit() {
            return Err(self.error("Unexpected number in JSON"));
        }
        let mut decimals = 0;
        if self.eat(b'.') {
            let point = self.position;
            digits = self.digits(digits, "Unterminated fractional number in JSON")?;
            decimals = self.position - point;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(0, "Exponent part is missing a number in JSON")?;
        } else if self.position - start <= EXACT_DIGITS {
            if decimals == 0
                && !negative
                && let Ok(int) = i32::try_from(digits)
            {
                return Ok(Value::int(int));
            }
            let size = digits as i64 as f64 / POWERS[decimals] as i64 as f64;
            return Ok(Value::number(if negative { -size } else { size }));
        }
        Ok(Value::number(match U::text(&self.units[start..self.position]) {
            Text::Latin1(units) => number::parse(units),
            Text::Utf16(units) => number::parse(units),
        }))
    }

    /// Passes the units that stand for themselves in a string.
    #[inline(always)]
    fn plain_units(&mut self) -> Text<'a> {
        let start = self.position;
        self.position = plain_end(self.units, start);
        U::text(&self.units[start..self.position])
    }

    fn string_value(&mut self) -> JsResult<Gc<JsString>> {
        let vm = self.vm;
        let start = self.position;
        let plain = self.plain_units();
        if !self.eat(b'"') {
            return Ok(JsString::new(vm, self.string_with_escapes(plain)?));
        }
        Ok(match U::text(self.units) {
            Text::Latin1(units) if plain.len() <= ShortText::MAX_LENGTH => {
                ShortText::within(units, start..start + plain.len()).to_js_string(vm)
            }
            _ => JsString::new(vm, plain),
        })
    }

    /// What follows an opening quote.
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

    #[inline(never)]
    fn array(&mut self, place: Place) -> JsResult {
        let vm = self.vm;
        let first = self.values.len();
        vm.check_stack()?;
        self.position += 1;
        if self.eat_token(b']') {
            return Ok(JsArray::new(vm).into());
        }
        loop {
            let value = self.value(place)?;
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

    #[inline(never)]
    fn object(&mut self, place: Place) -> JsResult {
        let vm = self.vm;
        let first_value = self.values.len();
        vm.check_stack()?;
        self.position += 1;
        if self.eat_token(b'}') {
            return Ok(Object::new(vm).into());
        }
        let template = self.templates.at(place).filter(|template| self.can_use(*template));
        let mut progress = Progress { template, count: 0, first_key: self.keys.len(), unknown: None };
        loop {
            self.skip_whitespace();
            let (key, inner) = match progress.next_member() {
                Some(member) if self.eat_label(member) => (member.field.key, member.place),
                _ => self.unexpected_key(&mut progress).map(|key| (key, Place::under(vm, key)))?,
            };
            progress.count += 1;
            let value = self.value(inner)?;
            self.values.push(vm, value);
            self.listener.member(key);
            if !self.eat_token(b',') {
                break;
            }
        }
        self.expect_token(b'}', "Expected ',' or '}' after property value in JSON")?;
        let object = match progress.template.filter(|template| template.members.len() == progress.count) {
            Some(template) => self.fill(template, first_value),
            None => self.unexpected_end(&mut progress, first_value),
        };
        if let Some(last) = progress.template.filter(|&last| Some(last) != template) {
            self.templates.expect_at(place, last);
        }
        self.keys.truncate(progress.first_key);
        self.values.truncate(first_value);
        Ok(object.into())
    }

    /// A template may be another realm's.
    #[inline(always)]
    fn can_use(&self, template: Template) -> bool {
        template.shape().prototype() == Some(self.object_prototype)
    }

    #[inline(always)]
    fn eat_label(&mut self, member: &Member) -> bool {
        let label = &member.label[..member.label_length];
        let found = !label.is_empty()
            && self
                .units
                .get(self.position..self.position + label.len())
                .is_some_and(|text| same_text(U::text(text), Text::Latin1(label)));
        if found {
            self.position += label.len();
        }
        found
    }

    /// Reads a key and its colon, and looks for another template if the present one has no such key next.
    #[inline(never)]
    fn unexpected_key(&mut self, progress: &mut Progress) -> JsResult<PropertyKey> {
        let vm = self.vm;
        let problem = match progress.count {
            0 => "Expected property name or '}' in JSON",
            _ => "Expected double-quoted property name in JSON",
        };
        self.expect_token(b'"', problem)?;
        let key = PropertyKey::from_text(vm, self.string()?);
        self.expect_token(b':', "Expected ':' after property name in JSON")?;
        if progress.next_member().is_none_or(|member| member.field.key != key) {
            self.list_keys(progress);
            self.keys.push(vm, key);
            self.change_template(progress, false);
        }
        Ok(key)
    }

    /// Lists the keys that only the template has recorded so far.
    fn list_keys(&mut self, progress: &Progress) {
        if let Some(template) = progress.template {
            let unlisted = &template.members[self.keys.len() - progress.first_key..progress.count];
            unlisted.iter().for_each(|member| self.keys.push(self.vm, member.field.key));
            template.keep_alive();
        }
    }

    /// Takes the template that was last seen with the listed keys, and with no others if the object `has_ended`.
    fn change_template(&self, progress: &mut Progress, has_ended: bool) {
        if progress.unknown.is_some() {
            return;
        }
        let keys = &self.keys[progress.first_key..];
        let place = keys.iter().fold(Place::default().end(), |place, &key| place.after(self.vm, key));
        let place = if has_ended { place.end() } else { place };
        progress.template = self.templates.at(place).filter(|&template| {
            let count = if has_ended { template.members.len() } else { keys.len() };
            self.can_use(template) && template.members.iter().take(count).map(|member| &member.field.key).eq(keys)
        });
        progress.unknown = progress.template.is_none().then_some(place);
    }

    #[inline(always)]
    fn fill(&self, template: Template, first_value: usize) -> Gc<Object> {
        let values = &self.values[first_value..];
        for (member, &value) in template.members.iter().zip(values) {
            member.field.cell.admit(self.vm, member.field.key, value);
        }
        Object::with_shape(self.vm, template.shape(), values)
    }

    /// Makes an object that has no template, or fewer members than that.
    #[inline(never)]
    fn unexpected_end(&mut self, progress: &mut Progress, first_value: usize) -> Gc<Object> {
        let vm = self.vm;
        self.list_keys(progress);
        self.change_template(progress, true);
        if let Some(template) = progress.template {
            return self.fill(template, first_value);
        }
        let keys = &self.keys[progress.first_key..];
        let values = &self.values[first_value..];
        let Some(shape) = shape_of(vm, keys, values) else { return irregular_object(vm, keys, values) };
        let template = self.templates.of_shape(vm, shape);
        progress.unknown.inspect(|&place| self.templates.expect_at(place, template));
        progress.template = Some(template);
        Object::with_shape(vm, shape, values)
    }
}

/// How far the parser is in an object.
struct Progress {
    /// It begins with the keys so far.
    template: Option<Template>,
    count: usize,
    /// Where the object's keys begin in the parser's list.
    first_key: usize,
    /// The place at which no template was known. From there on there is none, and each key is listed.
    unknown: Option<Place>,
}

impl Progress {
    #[inline(always)]
    fn next_member(&self) -> Option<&Member> {
        self.template.as_ref()?.members.get(self.count)
    }
}

/// How many digits a block begins with, and their value. It has no branch, which numbers of mixed lengths would defeat.
#[inline(always)]
fn leading_digits(block: [u8; 8]) -> (usize, u64) {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let digits = u64::from_le_bytes(block) ^ each(b'0');
    let others = (digits.wrapping_add(each(0x80 - 10)) | digits) & each(0x80);
    let count = others.trailing_zeros() / 8;
    // The shift puts zeros before the first digit. Then neighbours are joined into twos, fours and the whole.
    let digits = digits.unbounded_shl(8 * (8 - count));
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    (count as usize, (fours & 0xffff) * 10_000 + (fours >> 32))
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
