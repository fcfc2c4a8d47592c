//! 25.5.2 JSON.stringify ( value \[ , replacer \[ , space ] ] )

use super::parse::plain_length;
use super::{RawJson, root_holder};
use crate::string::{TextOps, Unit, is_lead_surrogate, is_trail_surrogate, with_units};
use std::collections::HashSet;
use upshift_vm::{
    Args, Attributes, Function, Gc, JsResult, JsString, List, Name, Object, PropertyKey, StringBuilder, Text, Value,
    Vm, number,
};

const MAX_GAP: usize = 10;

/// It must be a local variable, since it holds cells.
struct Serializer<'a> {
    vm: &'a Vm,
    replacer: Option<Gc<Function>>,
    allowed_keys: Option<&'a [PropertyKey]>,
    gap: Text<'a>,
    /// The containers that are open.
    stack: List<Gc<Object>>,
    text: StringBuilder,
}

pub(super) fn stringify(vm: &Vm, args: &Args<'_>) -> JsResult {
    let replacer = args.get(1).as_function();
    let allowed_keys = match args.get(1).as_object() {
        Some(list) if args.get(1).is_array(vm)? => Some(property_list(vm, list)?),
        _ => None,
    };
    let space = unwrap_number_or_string(vm, args.get(2))?;
    let gap = match space.as_string() {
        Some(string) => string.text(vm).slice(0..string.len().min(MAX_GAP)),
        None => Text::Latin1(&[b' '; MAX_GAP][..(space.as_number().unwrap_or(0.0) as usize).min(MAX_GAP)]),
    };
    let allowed_keys = allowed_keys.as_deref();
    let stack = List::new(vm);
    let text = StringBuilder::with_capacity(128);
    let mut serializer = Serializer { vm, replacer, allowed_keys, gap, stack, text };
    let holder = replacer.map_or(Value::UNDEFINED, |_| root_holder(vm, args.get(0)).into());
    let key = PropertyKey::from_string(vm, vm.empty_string());
    let Some(value) = serializer.prepare(holder, key, args.get(0))? else { return Ok(Value::UNDEFINED) };
    serializer.value(value)?;
    Ok(serializer.text.finish(vm)?.into())
}

/// A Number or String object, converted to its primitive type; any other value as it is.
fn unwrap_number_or_string(vm: &Vm, value: Value) -> JsResult {
    match value.unwrapped() {
        primitive if primitive == value => Ok(value),
        primitive if primitive.is_number() => Ok(value.to_number(vm)?.into()),
        primitive if primitive.is_string() => Ok(value.to_js_string(vm)?.into()),
        _ => Ok(value),
    }
}

fn property_list(vm: &Vm, items: Gc<Object>) -> JsResult<List<PropertyKey>> {
    // Keys never move, and the list keeps the set's alive.
    let mut keys = List::new(vm);
    let mut seen = HashSet::new();
    for index in 0..items.length(vm)? {
        let item = items.get_index(vm, index)?;
        if item.unwrapped().is_string() || item.unwrapped().is_number() {
            let key = PropertyKey::from_string(vm, item.to_js_string(vm)?);
            keys.extend(vm, seen.insert(key).then_some(key));
        }
    }
    Ok(keys)
}

impl Serializer<'_> {
    /// The first half of 25.5.2.2 SerializeJSONProperty: the value to write, unless it is one that is left out.
    #[inline(always)]
    fn prepare(&self, holder: Value, key: PropertyKey, value: Value) -> JsResult<Option<Value>> {
        if self.replacer.is_none() && (value.is_string() || !value.is_cell()) {
            return Ok(value.defined());
        }
        let value = self.transform(holder, key, value)?;
        Ok(value.defined().filter(|value| value.as_symbol().is_none() && !value.is_callable()))
    }

    fn transform(&self, holder: Value, key: PropertyKey, mut value: Value) -> JsResult {
        let vm = self.vm;
        if (value.is_object() || value.as_bigint().is_some())
            && let Some(to_json) = value.get_cached(vm, vm.name(Name::toJSON))?.as_function()
        {
            value = to_json.call(vm, value, &[key.to_value(vm)])?;
        }
        if let Some(replacer) = self.replacer {
            value = replacer.call(vm, holder, &[key.to_value(vm), value])?;
        }
        match value.unwrapped() {
            primitive if primitive.as_boolean().is_some() || primitive.as_bigint().is_some() => Ok(primitive),
            _ => unwrap_number_or_string(vm, value),
        }
    }

    #[inline(always)]
    fn push(&mut self, ascii: &str) {
        self.text.push_text(Text::Latin1(ascii.as_bytes()));
    }

    #[inline(always)]
    fn push_byte(&mut self, byte: u8) {
        self.text.push_unit(byte.into());
    }

    fn value(&mut self, value: Value) -> JsResult<()> {
        if let Some(string) = value.as_string() {
            self.quote(string);
        } else if let Some(number) = value.as_number().filter(|number| number.is_finite()) {
            self.push(number::to_string(number, &mut number::Buffer::new()));
        } else if let Some(raw) = value.as_instance::<RawJson>() {
            self.text.push(self.vm, raw.data.0.get());
        } else if let Some(object) = value.as_object() {
            self.container(object)?;
        } else if value.as_bigint().is_some() {
            return Err(self.vm.type_error("Do not know how to serialize a BigInt"));
        } else {
            self.push(value.as_boolean().map_or("null", |boolean| if boolean { "true" } else { "false" }));
        }
        self.text.check(self.vm)
    }

    /// 25.5.2.3 QuoteJSONString
    fn quote(&mut self, string: Gc<JsString>) {
        self.push_byte(b'"');
        with_units!(string.text(self.vm), units => self.escape_all(units));
        self.push_byte(b'"');
    }

    #[inline(always)]
    fn escape_all<U: Unit>(&mut self, mut units: &[U]) {
        loop {
            let (plain, rest) = units.split_at(plain_length(units));
            match U::text(plain) {
                Text::Utf16(plain) => self.escape_lone_surrogates(plain),
                plain => self.text.push_text(plain),
            }
            let Some((special, rest)) = rest.split_first() else { return };
            self.escape(special.get());
            units = rest;
        }
    }

    fn escape_lone_surrogates(&mut self, units: &[u16]) {
        if !units.iter().any(|&unit| is_lead_surrogate(unit.into()) || is_trail_surrogate(unit.into())) {
            return self.text.push_text(Text::Utf16(units));
        }
        for decoded in char::decode_utf16(units.iter().copied()) {
            match decoded {
                Ok(character) => self.text.push_code_point(character.into()),
                Err(lone) => self.escape(lone.unpaired_surrogate()),
            }
        }
    }

    fn escape(&mut self, unit: u16) {
        match unit {
            0x08 => self.push("\\b"),
            0x09 => self.push("\\t"),
            0x0a => self.push("\\n"),
            0x0c => self.push("\\f"),
            0x0d => self.push("\\r"),
            0x22 => self.push("\\\""),
            0x5c => self.push("\\\\"),
            _ => self.push(&format!("\\u{unit:04x}")),
        }
    }

    fn container(&mut self, object: Gc<Object>) -> JsResult<()> {
        let vm = self.vm;
        vm.check_stack()?;
        let is_array = Value::from(object).is_array(vm)?;
        if self.stack.contains(&object) {
            return Err(vm.type_error("Converting circular structure to JSON"));
        }
        self.stack.push(vm, object);
        self.push_byte(if is_array { b'[' } else { b'{' });
        let empty = self.text.len();
        if is_array { self.elements(object, empty) } else { self.members(object, empty) }?;
        self.stack.pop();
        if self.text.len() > empty {
            self.break_line();
        }
        self.push_byte(if is_array { b']' } else { b'}' });
        Ok(())
    }

    #[inline(always)]
    fn break_line(&mut self) {
        if !self.gap.is_empty() {
            self.push_byte(b'\n');
            (0..self.stack.len()).for_each(|_| self.text.push_text(self.gap));
        }
    }

    /// `empty` is the length of the text while the container has nothing in it.
    #[inline(always)]
    fn begin_item(&mut self, empty: usize) {
        if self.text.len() > empty {
            self.push_byte(b',');
        }
        self.break_line();
    }

    /// 25.5.2.6 SerializeJSONArray
    fn elements(&mut self, array: Gc<Object>, empty: usize) -> JsResult<()> {
        let vm = self.vm;
        let length = array.length(vm)?;
        // Each element takes a character and a comma at the least.
        if length > JsString::MAX_LENGTH as u64 / 2 {
            return Err(vm.string_too_long());
        }
        for index in 0..length {
            let value = self.prepare(array.into(), vm.index_key(index), array.get_index(vm, index)?)?;
            self.begin_item(empty);
            self.value(value.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    /// 25.5.2.5 SerializeJSONObject
    fn members(&mut self, object: Gc<Object>, empty: usize) -> JsResult<()> {
        let vm = self.vm;
        let shape = object.shape(self.vm);
        let allowed = self.allowed_keys;
        let mut by_keys = |keys: &[PropertyKey]| {
            keys.iter().try_for_each(|&key| self.member(object, key, object.get(vm, key)?, empty))
        };
        if let Some(keys) = allowed {
            return by_keys(keys);
        }
        if shape.is_dictionary() || shape.exotic.is_some() || !object.has_no_elements() {
            return by_keys(&object.enumerable_own_keys(vm)?);
        }
        for field in shape.fields() {
            if field.attributes.contains(Attributes::ENUMERABLE) && field.key.as_string().is_some() {
                // A `toJSON` or a replacer may have changed the object.
                let in_slot = object.shape_id() == shape.id && !field.attributes.contains(Attributes::ACCESSOR);
                let value = if in_slot { object.read(field.slot) } else { object.get(vm, field.key)? };
                self.member(object, field.key, value, empty)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn member(&mut self, object: Gc<Object>, key: PropertyKey, value: Value, empty: usize) -> JsResult<()> {
        let Some(value) = self.prepare(object.into(), key, value)? else { return Ok(()) };
        self.begin_item(empty);
        self.quote(key.to_value(self.vm).as_string().expect("symbols are left out"));
        self.push_byte(b':');
        if !self.gap.is_empty() {
            self.push_byte(b' ');
        }
        self.value(value)
    }
}
