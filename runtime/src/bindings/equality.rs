//! Strict deep equality, for trees of plain data. `internal/deep-equal.js` has the whole rule, and gets all else.

use upshift_builtins::collections::{Cursor, MapTable, SetTable};
use upshift_vm::{Args, Attributes, Gc, Intrinsic, JsResult, Kind, Name, Object, Value, Vm};

/// Anything deeper may be a cycle.
const MAX_DEPTH: u32 = 24;

/// Why a comparison has stopped early.
enum Stop {
    Different,
    Unknown,
}

type Outcome = Result<(), Stop>;

fn same(holds: bool) -> Outcome {
    if holds { Ok(()) } else { Err(Stop::Different) }
}

fn known(holds: bool) -> Outcome {
    if holds { Ok(()) } else { Err(Stop::Unknown) }
}

/// `comparePlain(a, b)` gives `undefined` if it cannot tell. It runs none of the program.
pub fn compare_plain(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(match values(vm, args.get(0), args.get(1), 0) {
        Ok(()) => Value::TRUE,
        Err(Stop::Different) => Value::FALSE,
        Err(Stop::Unknown) => Value::UNDEFINED,
    })
}

#[inline(always)]
fn values(vm: &Vm, a: Value, b: Value, depth: u32) -> Outcome {
    match (a.as_object(), b.as_object()) {
        _ if a == b => Ok(()),
        (Some(a), Some(b)) => objects(vm, a, b, depth + 1),
        _ => same(a.same_value(vm, b)),
    }
}

fn objects(vm: &Vm, a: Gc<Object>, b: Gc<Object>, depth: u32) -> Outcome {
    let shapes = [a, b].map(|object| object.shape(vm));
    known(depth < MAX_DEPTH && a.kind() == b.kind() && shapes[0].prototype() == shapes[1].prototype())?;
    known(shapes.iter().all(|shape| shape.exotic.is_none()))?;
    if let (Some(a), Some(b)) = (a.as_array(), b.as_array()) {
        let (a, b) = a.values().zip(b.values()).ok_or(Stop::Unknown)?;
        same(a.len() == b.len())?;
        // Equal words are equal values, holes included.
        if a != b {
            for (&a, &b) in a.iter().zip(b) {
                known(a.is_hole() == b.is_hole())?;
                values(vm, a, b, depth)?;
            }
        }
    } else {
        known(a.has_no_elements() && b.has_no_elements())?;
        if a.kind() != Kind::Object {
            entries(vm, a, b, depth)?;
        }
    }
    if shapes.iter().any(|shape| shape.is_dictionary()) {
        return dictionaries(vm, a, b, depth);
    }
    // A getter of the tag could tell the instances of one class apart.
    let is_builtin = shapes[0].prototype().is_none_or(|it| it == vm.intrinsic(Intrinsic::ObjectPrototype));
    known(is_builtin || a.kind() != Kind::Object || has_constant_tag(vm, a))?;
    known(shapes[0].field_count() == shapes[1].field_count())?;
    for (own, guess) in shapes[0].fields().zip(shapes[1].fields()) {
        let other = if guess.key == own.key { guess } else { shapes[1].find(own.key).ok_or(Stop::Unknown)? };
        known([own, other].iter().all(|field| is_plain(field.attributes)) && !own.key.is_private())?;
        values(vm, a.read(own.slot), b.read(other.slot), depth)?;
    }
    Ok(())
}

fn is_plain(attributes: Attributes) -> bool {
    attributes & (Attributes::ENUMERABLE | Attributes::ACCESSOR) == Attributes::ENUMERABLE
}

fn has_constant_tag(vm: &Vm, object: Gc<Object>) -> bool {
    let mut chain = std::iter::successors(Some(object), |object| object.shape(vm).prototype());
    let tag = |object: Gc<Object>| object.ordinary_get_own_property(vm, vm.name(Name::SymbolToStringTag));
    chain.all(|object| object.shape(vm).exotic.is_none() && tag(object).is_none_or(|tag| tag.accessor().is_none()))
}

/// Only those that are no instances, since the library's classes have private state to compare.
fn dictionaries(vm: &Vm, a: Gc<Object>, b: Gc<Object>, depth: u32) -> Outcome {
    known(a.shape(vm).prototype().is_none_or(|prototype| prototype == vm.intrinsic(Intrinsic::ObjectPrototype)))?;
    let keys = a.ordinary_own_keys(vm);
    known(keys.len() == b.ordinary_own_keys(vm).len())?;
    for &key in keys.iter() {
        let plain = |object: Gc<Object>| object.ordinary_get_own_property(vm, key).filter(|it| is_plain(it.attributes));
        let (own, other) = plain(a).zip(plain(b)).ok_or(Stop::Unknown)?;
        values(vm, own.value, other.value, depth)?;
    }
    Ok(())
}

/// Of two Maps or two Sets. A key that is an object may have an equal under another identity.
fn entries(vm: &Vm, a: Gc<Object>, b: Gc<Object>, depth: u32) -> Outcome {
    let mut cursor = Cursor::new(vm);
    if let (Some(a), Some(b)) = (a.instance::<SetTable>(), b.instance::<SetTable>()) {
        same(a.size() == b.size())?;
        while let Some((key, _)) = cursor.advance(&a) {
            if !b.has(vm, key) {
                return known(!key.is_object()).and(same(false));
            }
        }
        return Ok(());
    }
    let (a, b) = a.instance::<MapTable>().zip(b.instance::<MapTable>()).ok_or(Stop::Unknown)?;
    same(a.size() == b.size())?;
    while let Some((key, value)) = cursor.advance(&a) {
        let outcome = b.get(vm, key).map_or(same(false), |other| values(vm, value, other, depth));
        outcome.map_err(|stop| if key.is_object() { Stop::Unknown } else { stop })?;
    }
    Ok(())
}
