//! 24.3 WeakMap Objects, and 24.4 WeakSet Objects

use super::fill::{add_entries, add_values};
use super::weak_table::{WeakTable, can_be_held_weakly};
use upshift_vm::events::Cost;
use upshift_vm::{
    Args, Base, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Known, Member, Native, Value, Vm, leaf, trace_fields,
};

#[derive(Default)]
struct WeakMap(WeakTable);
trace_fields!(WeakMap { 0 });

#[derive(Default)]
struct WeakSet(WeakTable);
trace_fields!(WeakSet { 0 });

pub(super) const WEAK_MAP: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::WeakMap,
    base: Base::Function(Native::constructor("WeakMap", 0, weak_map), Intrinsic::FunctionPrototype),
    members: &[Member::prototype(Intrinsic::WeakMapPrototype)],
};

pub(super) const WEAK_MAP_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::WeakMapPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::intrinsic("constructor", Intrinsic::WeakMap),
        Member::method("delete", 1, |vm, args| Ok(this_map(vm, args)?.0.delete(vm, args.get(0)).is_some().into()))
            .costs(Cost::steps(20)),
        Member::known("get", 1, get, MAP_GET).costs(Cost::steps(8)),
        Member::method("getOrInsert", 2, |vm, args| get_or_insert(vm, args, false)),
        Member::method("getOrInsertComputed", 2, |vm, args| get_or_insert(vm, args, true)),
        Member::known("has", 1, |vm, args| Ok(this_map(vm, args)?.0.has(vm, args.get(0)).into()), MAP_HAS)
            .costs(Cost::steps(8)),
        Member::known("set", 2, set, MAP_SET).costs(Cost::steps(20)),
        Member::string_tag("WeakMap"),
    ],
};

pub(super) const WEAK_SET: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::WeakSet,
    base: Base::Function(Native::constructor("WeakSet", 0, weak_set), Intrinsic::FunctionPrototype),
    members: &[Member::prototype(Intrinsic::WeakSetPrototype)],
};

pub(super) const WEAK_SET_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::WeakSetPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::known("add", 1, add, SET_ADD).costs(Cost::steps(20)),
        Member::intrinsic("constructor", Intrinsic::WeakSet),
        Member::method("delete", 1, |vm, args| Ok(this_set(vm, args)?.0.delete(vm, args.get(0)).is_some().into()))
            .costs(Cost::steps(20)),
        Member::known("has", 1, |vm, args| Ok(this_set(vm, args)?.0.has(vm, args.get(0)).into()), SET_HAS)
            .costs(Cost::steps(8)),
        Member::string_tag("WeakSet"),
    ],
};

const MAP_GET: Known =
    leaf!(ANY, |vm, this, key, _| Some(this.as_instance::<WeakMap>()?.0.get(vm, key).unwrap_or_default()));
const MAP_HAS: Known = leaf!(BOOLEAN, |vm, this, key, _| Some(this.as_instance::<WeakMap>()?.0.has(vm, key).into()));
const SET_HAS: Known = leaf!(BOOLEAN, |vm, this, key, _| Some(this.as_instance::<WeakSet>()?.0.has(vm, key).into()));

const MAP_SET: Known = leaf!(OBJECT, mut |vm, this, key, value| {
    let map = this.as_instance::<WeakMap>().filter(|_| can_be_held_weakly(key))?;
    map.0.set(vm, &*map, key, value);
    Some(this)
});

const SET_ADD: Known = leaf!(OBJECT, mut |vm, this, key, _| {
    let set = this.as_instance::<WeakSet>().filter(|_| can_be_held_weakly(key))?;
    set.0.set(vm, &*set, key, Value::TRUE);
    Some(this)
});

#[inline]
fn this_map(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Instance<WeakMap>>> {
    args.this_instance(vm)
}

#[inline]
fn this_set(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Instance<WeakSet>>> {
    args.this_instance(vm)
}

/// `role` ends the message of the TypeError.
pub(super) fn expect_weak(vm: &Vm, value: Value, role: &str) -> JsResult {
    if can_be_held_weakly(value) { Ok(value) } else { Err(vm.type_error(format_args!("Invalid value used {role}"))) }
}

/// 24.3.1.1 WeakMap ( \[ iterable ] )
fn weak_map(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let map = Instance::new(vm, args.new_prototype(vm, Intrinsic::WeakMapPrototype)?, WeakMap::default());
    add_entries(vm, map.object(), args.get(0))
}

/// 24.3.3.3 WeakMap.prototype.get ( key )
fn get(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(this_map(vm, args)?.0.get(vm, args.get(0)).unwrap_or_default())
}

/// 24.3.3.4 WeakMap.prototype.getOrInsert ( key, value ), and 24.3.3.5 getOrInsertComputed ( key, callback )
fn get_or_insert(vm: &Vm, args: &Args<'_>, computed: bool) -> JsResult {
    let (map, key) = (this_map(vm, args)?, expect_weak(vm, args.get(0), "as weak map key")?);
    let callback = computed.then(|| args.get(1).expect_function(vm)).transpose()?;
    if let Some(value) = map.0.get(vm, key) {
        return Ok(value);
    }
    let value = callback.map_or(Ok(args.get(1)), |callback| callback.call(vm, Value::UNDEFINED, &[key]))?;
    map.0.set(vm, &*map, key, value);
    Ok(value)
}

/// 24.3.3.7 WeakMap.prototype.set ( key, value )
fn set(vm: &Vm, args: &Args<'_>) -> JsResult {
    let map = this_map(vm, args)?;
    map.0.set(vm, &*map, expect_weak(vm, args.get(0), "as weak map key")?, args.get(1));
    Ok(args.this)
}

/// 24.4.1.1 WeakSet ( \[ iterable ] )
fn weak_set(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let set = Instance::new(vm, args.new_prototype(vm, Intrinsic::WeakSetPrototype)?, WeakSet::default());
    add_values(vm, set.object(), args.get(0))
}

/// 24.4.3.1 WeakSet.prototype.add ( value )
fn add(vm: &Vm, args: &Args<'_>) -> JsResult {
    let set = this_set(vm, args)?;
    set.0.set(vm, &*set, expect_weak(vm, args.get(0), "in weak set")?, Value::TRUE);
    Ok(args.this)
}
