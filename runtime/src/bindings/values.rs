//! What `inspect` and `util.types` need to know of a value, and JavaScript cannot ask.

use unicode_width::UnicodeWidthStr;
use upshift_builtins::collections::{MapTable, SetTable, copy_iterator};
use upshift_builtins::date::Date;
use upshift_builtins::regexp::RegExp;
use upshift_vm::typed_array::DataView;
use upshift_vm::{Args, Gc, JsArray, JsResult, Kind, List, Member, Name, Object, Text, Value, Vm};

use super::{array, utf8};

pub static MEMBERS: &[Member] = &[
    Member::method("brandOf", 1, brand_of),
    Member::method("comparePlain", 2, super::equality::compare_plain),
    Member::method("copyIterator", 1, |vm, args| {
        Ok(copy_iterator(vm, args.get(0)).map_or(Value::UNDEFINED, |(copy, pairs)| array(vm, &[copy, pairs.into()])))
    }),
    Member::method("indexlessKeys", 1, indexless_keys),
    Member::method("isArrayBuffer", 1, |_, args| Ok(args.get(0).as_array_buffer().is_some().into())),
    Member::method("isKept", 1, |_, args| Ok(args.get(0).as_array_buffer().is_some_and(|own| own.is_kept()).into())),
    Member::method("isPortable", 1, |vm, args| Ok(upshift_vm::Portables::find(vm, args.get(0)).is_some().into())),
    Member::method("isPlainArray", 1, is_plain_array),
    Member::method("promiseState", 1, promise_state),
    Member::method("proxyParts", 1, |vm, args| {
        let slots = args.get(0).as_object().and_then(|object| object.proxy_slots());
        Ok(slots.map_or(Value::UNDEFINED, |slots| array(vm, &slots.values()[..2])))
    }),
    Member::method("textWidth", 1, |vm, args| {
        Ok(match args.get(0).to_js_string(vm)?.text(vm) {
            Text::Latin1(units) if units.iter().all(|unit| (b' '..=b'~').contains(unit)) => units.len().into(),
            text => utf8(text).width().into(),
        })
    }),
    Member::method("unwrap", 1, |_, args| Ok(args.get(0).unwrapped())),
];

/// The name of the builtin class whose internal slots an object has.
fn brand_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let value = args.get(0);
    let Some(object) = value.as_object() else { return Ok(Value::UNDEFINED) };
    let brand = match object.kind() {
        Kind::Array => "Array",
        Kind::Arguments => "Arguments",
        Kind::Error => "Error",
        Kind::Function => "Function",
        Kind::Promise => "Promise",
        kind if kind.is_proxy() => "Proxy",
        kind if kind.is_typed_array() => "TypedArray",
        kind if kind.is_instance() => match instance_brand(object) {
            Some(brand) => brand,
            // The other classes keep their slots to themselves, and are known by their tags.
            None => {
                let tag = object.peek(vm, vm.name(Name::SymbolToStringTag)).filter(|tag| tag.is_string());
                return Ok(tag.unwrap_or(vm.literal("Object").into()));
            }
        },
        _ => "Object",
    };
    Ok(vm.literal(brand).into())
}

fn instance_brand(object: Gc<Object>) -> Option<&'static str> {
    let value = Value::from(object);
    if let Some(buffer) = value.as_array_buffer() {
        return Some(if buffer.shared().is_some() { "SharedArrayBuffer" } else { "ArrayBuffer" });
    }
    let primitive = value.unwrapped();
    let tests = [
        ("Map", object.instance::<MapTable>().is_some()),
        ("Set", object.instance::<SetTable>().is_some()),
        ("Date", object.instance::<Date>().is_some()),
        ("DataView", object.instance::<DataView>().is_some()),
        ("RegExp", object.instance::<RegExp>().is_some()),
        ("External", object.instance::<crate::addons::External>().is_some()),
        ("Number", primitive.is_number()),
        ("String", primitive.is_string()),
        ("Boolean", primitive.as_boolean().is_some()),
        ("Symbol", primitive.as_symbol().is_some()),
        ("BigInt", primitive.as_bigint().is_some()),
    ];
    tests.into_iter().find_map(|(brand, holds)| holds.then_some(brand))
}

/// Whether it surely has all its elements, and no other property.
fn is_plain_array(vm: &Vm, args: &Args<'_>) -> JsResult {
    let is_plain = |array: Gc<JsArray>| {
        let shape = array.object().shape(vm);
        let is_whole = array.values().is_some_and(|elements| !elements.iter().any(|element| element.is_hole()));
        is_whole && !shape.is_dictionary() && shape.field_count() == 0
    };
    Ok(args.get(0).as_array().is_some_and(is_plain).into())
}

fn indexless_keys(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let shape = object.shape(vm);
    if (object.kind() == Kind::Array || object.kind().is_typed_array())
        && !shape.is_dictionary()
        && shape.field_count() == 0
    {
        let length = [vm.name(Name::length).to_value(vm)];
        return Ok(array(vm, if object.kind() == Kind::Array { &length } else { &[] }));
    }
    let keys = object.own_keys(vm)?;
    let named = keys.iter().filter(|key| key.as_index().is_none()).map(|key| key.to_value(vm));
    Ok(JsArray::from_values(vm, &List::<Value>::collect(vm, named)).into())
}

fn promise_state(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (state, result) = match args.get(0).as_promise().and_then(|promise| promise.result()) {
        None => ("pending", Value::UNDEFINED),
        Some(Ok(value)) => ("fulfilled", value),
        Some(Err(reason)) => ("rejected", reason),
    };
    Ok(array(vm, &[vm.literal(state).into(), result]))
}
