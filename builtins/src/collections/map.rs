//! 24.1 Map Objects

use super::fill::add_entries;
use super::{CALLBACKS, construct, iterator, known, this_table};
use upshift_vm::collection::{MapTable, Method, Yields, canonical};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Base, Gc, Instance, Intrinsic, IntrinsicSpec, JsArray, JsResult, Known, Leaf, Member, MemberValue, Name,
    Native, Value, Vm, leaf,
};

pub(super) const CONSTRUCTOR: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::Map,
    base: Base::Function(
        Native::constructor("Map", 0, map).costs(Cost::steps(5).per(Size::Result, 12.0)),
        Intrinsic::FunctionPrototype,
    ),
    members: &[
        Member::prototype(Intrinsic::MapPrototype),
        Member::script("groupBy", 2, CALLBACKS, "MapGroupBy"),
        Member::species(),
    ],
};

pub(super) const PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::MapPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::method("clear", 0, clear),
        Member::intrinsic("constructor", Intrinsic::Map),
        Member::known("delete", 1, delete, DELETE).costs(Cost::steps(12)),
        iterator::method::<2>(Yields::Entries),
        Member::script("forEach", 1, CALLBACKS, "MapForEach"),
        Member::known("get", 1, |vm, args| Ok(this(vm, args)?.get(vm, args.get(0)).unwrap_or_default()), GET)
            .costs(Cost::steps(5)),
        Member::method("getOrInsert", 2, get_or_insert).costs(Cost::steps(12)),
        Member::method("getOrInsertComputed", 2, get_or_insert_computed).costs(Cost::steps(12)),
        Member::known("has", 1, |vm, args| Ok(this(vm, args)?.has(vm, args.get(0)).into()), HAS).costs(Cost::steps(5)),
        iterator::method::<2>(Yields::Keys),
        Member::known("set", 2, set, Known::Leaf(&SET)).costs(Cost::steps(12)),
        Member::known_getter("get size", |vm, args| Ok(this(vm, args)?.size().into()), known::<2>(Method::Size)),
        iterator::method::<2>(Yields::Values),
        Member::new("", MemberValue::Alias(Intrinsic::MapPrototype, "entries")).symbol(Name::SymbolIterator),
        Member::string_tag("Map"),
    ],
};

const GET: Known = leaf!(ANY, |vm, this, key, _| Some(MapTable::of(this)?.get(vm, key).unwrap_or_default()));
const DELETE: Known =
    leaf!(BOOLEAN, mut |vm, this, key, _| Some(MapTable::delete(&*MapTable::of(this)?, vm, key).into()));
const HAS: Known = leaf!(BOOLEAN, |vm, this, key, _| Some(MapTable::of(this)?.has(vm, key).into()));
/// A static, since its address is compared.
pub(super) static SET: Leaf =
    *leaf!(OBJECT, mut |vm, this, key, value| MapTable::try_set(&*MapTable::of(this)?, vm, key, value).then_some(this))
        .leaf();

#[inline]
fn this(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Instance<MapTable>>> {
    this_table(vm, args)
}

/// 24.1.1.1 Map ( \[ iterable ] )
fn map(vm: &Vm, args: &Args<'_>) -> JsResult {
    add_entries(vm, construct::<2>(vm, args, Intrinsic::MapPrototype)?.object(), args.get(0))
}

/// `%CreateMap()`
pub(super) fn create(vm: &Vm, _: &Args<'_>) -> JsResult {
    Ok(MapTable::create(vm).into())
}

/// `%MapGroup(map, key)`: the array under `key`, which is added if it is missing.
pub(super) fn group(vm: &Vm, args: &Args<'_>) -> JsResult {
    let map = MapTable::of(args.get(0)).ok_or_else(|| args.incompatible_receiver(vm))?;
    get_or_insert_with(vm, map, args.get(1), || Ok(JsArray::new(vm).into()))
}

/// 24.1.3.1 Map.prototype.clear ( )
fn clear(vm: &Vm, args: &Args<'_>) -> JsResult {
    MapTable::clear(&*this(vm, args)?, vm);
    Ok(Value::UNDEFINED)
}

/// 24.1.3.3 Map.prototype.delete ( key )
fn delete(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(MapTable::delete(&*this(vm, args)?, vm, args.get(0)).into())
}

fn get_or_insert_with(vm: &Vm, map: Gc<Instance<MapTable>>, key: Value, make: impl FnOnce() -> JsResult) -> JsResult {
    map.get(vm, key).map_or_else(|| make().and_then(|value| MapTable::set(&map, vm, key, value).map(|()| value)), Ok)
}

/// 24.1.3.7 Map.prototype.getOrInsert ( key, value )
fn get_or_insert(vm: &Vm, args: &Args<'_>) -> JsResult {
    get_or_insert_with(vm, this(vm, args)?, args.get(0), || Ok(args.get(1)))
}

/// 24.1.3.8 Map.prototype.getOrInsertComputed ( key, callback )
fn get_or_insert_computed(vm: &Vm, args: &Args<'_>) -> JsResult {
    let map = this(vm, args)?;
    let callback = args.get(1).expect_function(vm)?;
    let key = canonical(args.get(0));
    get_or_insert_with(vm, map, key, || callback.call(vm, Value::UNDEFINED, &[key]))
}

/// 24.1.3.11 Map.prototype.set ( key, value )
fn set(vm: &Vm, args: &Args<'_>) -> JsResult {
    MapTable::set(&*this(vm, args)?, vm, args.get(0), args.get(1)).map(|()| args.this)
}
