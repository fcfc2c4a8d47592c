//! 25.5.2 JSON.stringify ( value \[ , replacer \[ , space ] ] )

use super::quote::quote;
use super::template::{Member, Templates};
use super::{RawJson, root_holder};
use crate::string::TextOps;
use rustc_hash::FxHashSet;
use upshift_vm::{
    Args, Attributes, Function, Gc, JsResult, JsString, Kind, List, Name, Object, PropertyKey, StringBuilder, Text,
    Value, Vm,
};

const MAX_GAP: usize = 10;
/// Up to this depth, a cycle is looked for among the open containers one by one.
const MAX_WALKED_DEPTH: usize = 24;

/// It must be a local variable, since it holds cells.
struct Serializer<'a> {
    vm: &'a Vm,
    replacer: Option<Gc<Function>>,
    allowed_keys: Option<&'a [PropertyKey]>,
    gap: Text<'a>,
    templates: &'a Templates,
    /// The addresses of the deeper containers that are open. They are on the native stack, so they do not move.
    deep: FxHashSet<usize>,
    text: StringBuilder,
}

/// A container that is open.
struct Open<'a> {
    object: Gc<Object>,
    /// The nearest around it that is not deep.
    outer: Option<&'a Open<'a>>,
    depth: usize,
    is_empty: bool,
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
    let text = StringBuilder::reusing(vm);
    let mut serializer =
        Serializer { vm, replacer, allowed_keys, gap, templates: vm.state(), deep: FxHashSet::default(), text };
    let holder = replacer.map_or(Value::UNDEFINED, |_| root_holder(vm, args.get(0)).into());
    let key = PropertyKey::from_string(vm, vm.empty_string());
    let Some(value) = serializer.prepare(holder, key, args.get(0))? else { return Ok(Value::UNDEFINED) };
    serializer.value(value, None)?;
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
    let mut seen = FxHashSet::default();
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
        let vm = self.vm;
        let has_methods = value.is_object() || value.as_bigint().is_some();
        let to_json = if has_methods { value.get_cached(vm, vm.name(Name::toJSON))? } else { Value::UNDEFINED };
        let is_plain = value.kind().is_none_or(|kind| kind.is_string() || matches!(kind, Kind::Object | Kind::Array));
        if is_plain && to_json.is_undefined() && self.replacer.is_none() {
            return Ok(value.defined());
        }
        let value = self.transform(holder, key, value, to_json)?;
        Ok(value.defined().filter(|value| value.as_symbol().is_none() && !value.is_callable()))
    }

    #[inline(never)]
    fn transform(&self, holder: Value, key: PropertyKey, mut value: Value, to_json: Value) -> JsResult {
        let vm = self.vm;
        if let Some(to_json) = to_json.as_function() {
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
    fn value(&mut self, value: Value, outer: Option<&Open<'_>>) -> JsResult<()> {
        if let Some(string) = value.as_string() {
            quote(self.vm, &mut self.text, string);
        } else if let Some(object) = value.as_object() {
            return self.container(object, outer);
        } else if value.is_int() || value.as_number().is_some_and(f64::is_finite) {
            self.text.push_number(value);
        } else {
            match value {
                Value::TRUE => self.text.push_block(b"true", 4),
                Value::FALSE => self.text.push_block(b"false", 5),
                _ if value.is_cell() => return Err(self.vm.type_error("Do not know how to serialize a BigInt")),
                _ => self.text.push_block(b"null", 4),
            }
        }
        self.text.check(self.vm)
    }

    #[inline(never)]
    fn container(&mut self, object: Gc<Object>, outer: Option<&Open<'_>>) -> JsResult<()> {
        let vm = self.vm;
        vm.check_stack()?;
        if let Some(raw) = object.instance::<RawJson>() {
            self.text.push(vm, raw.data.0.get());
            return self.text.check(vm);
        }
        let is_array = object.kind() == Kind::Array || object.kind().is_proxy() && Value::from(object).is_array(vm)?;
        let depth = outer.map_or(0, |outer| outer.depth);
        let is_deep = depth >= MAX_WALKED_DEPTH;
        let outer = if depth > MAX_WALKED_DEPTH { outer.and_then(|deep| deep.outer) } else { outer };
        if std::iter::successors(outer, |open| open.outer).any(|open| open.object == object)
            || is_deep && !self.deep.insert(object.address())
        {
            return Err(vm.type_error("Converting circular structure to JSON"));
        }
        let mut open = Open { object, outer, depth: depth + 1, is_empty: true };
        self.text.push_byte(if is_array { b'[' } else { b'{' });
        if is_array { self.elements(&mut open) } else { self.members(&mut open) }?;
        if is_deep {
            self.deep.remove(&object.address());
        }
        if !open.is_empty && !self.gap.is_empty() {
            self.break_line(depth);
        }
        self.text.push_byte(if is_array { b']' } else { b'}' });
        self.text.check(vm)
    }

    #[inline(never)]
    fn break_line(&mut self, depth: usize) {
        self.text.push_byte(b'\n');
        (0..depth).for_each(|_| self.text.push_text(self.gap));
    }

    #[inline(always)]
    fn begin_item(&mut self, open: &mut Open<'_>) {
        if !std::mem::take(&mut open.is_empty) {
            self.text.push_byte(b',');
        }
        if !self.gap.is_empty() {
            self.break_line(open.depth);
        }
    }

    /// 25.5.2.6 SerializeJSONArray
    #[inline(always)]
    fn elements(&mut self, open: &mut Open<'_>) -> JsResult<()> {
        let vm = self.vm;
        let array = open.object;
        let length = array.as_array().map_or_else(|| array.length(vm), |array| Ok(array.length().into()))?;
        // Each element takes a character and a comma at the least.
        if length > JsString::MAX_LENGTH as u64 / 2 {
            return Err(vm.string_too_long());
        }
        for index in 0..length {
            if let Some(later) = array.dense_element(index as usize + 2).and_then(Value::as_cell) {
                upshift_gc::prefetch(later.as_ptr() as usize);
            }
            let element = array.dense_element(index as usize).map_or_else(|| array.get_index(vm, index), Ok)?;
            let value = self.prepare(array.into(), PropertyKey::index(index as u32), element)?;
            self.begin_item(open);
            self.value(value.unwrap_or(Value::NULL), Some(open))?;
        }
        Ok(())
    }

    /// 25.5.2.5 SerializeJSONObject
    #[inline(always)]
    fn members(&mut self, open: &mut Open<'_>) -> JsResult<()> {
        let vm = self.vm;
        let object = open.object;
        let shape = object.shape(vm);
        if self.allowed_keys.is_some() || shape.is_dictionary() || shape.exotic.is_some() || !object.has_no_elements() {
            return self.members_by_key(open);
        }
        let template = self.templates.of_shape(vm, shape);
        for member in &template.members {
            let field = &member.field;
            // A `toJSON` or a replacer may have changed the object.
            let in_slot = object.shape_id() == shape.id && !field.attributes.contains(Attributes::ACCESSOR);
            let value = if in_slot { object.read(field.slot) } else { object.get(vm, field.key)? };
            self.member(open, field.key, Some(member).filter(|member| member.label_length > 0), value)?;
        }
        template.keep_alive();
        Ok(())
    }

    #[inline(never)]
    fn members_by_key(&mut self, open: &mut Open<'_>) -> JsResult<()> {
        let vm = self.vm;
        let object = open.object;
        let allowed = self.allowed_keys;
        let mut write = |keys: &[PropertyKey]| {
            for &key in keys {
                let value = object.try_get_entry(key).map_or_else(|| object.get(vm, key), Ok)?;
                self.member(open, key, None, value)?;
            }
            Ok(())
        };
        match allowed {
            Some(keys) => write(keys),
            None => write(&object.enumerable_own_keys(vm)?),
        }
    }

    #[inline(always)]
    fn member(
        &mut self,
        open: &mut Open<'_>,
        key: PropertyKey,
        labelled: Option<&Member>,
        value: Value,
    ) -> JsResult<()> {
        let Some(value) = self.prepare(open.object.into(), key, value)? else { return Ok(()) };
        self.begin_item(open);
        match labelled {
            Some(member) => self.text.push_block(&member.label, member.label_length),
            None => self.label(key),
        }
        if !self.gap.is_empty() {
            self.text.push_byte(b' ');
        }
        self.value(value, Some(open))
    }

    #[inline(never)]
    fn label(&mut self, key: PropertyKey) {
        quote(self.vm, &mut self.text, key.to_value(self.vm).as_string().expect("symbols are left out"));
        self.text.push_byte(b':');
    }
}
