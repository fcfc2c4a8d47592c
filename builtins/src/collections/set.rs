//! 24.2 Set Objects

use super::fill::{add_values, take_whole};
use super::{CALLBACKS, construct, iterator, known, this_table};
use upshift_vm::collection::{Cursor, Method, SetTable, Yields};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Base, Function, Gc, Instance, Intrinsic, IntrinsicSpec, IteratorRecord, JsResult, Known, Leaf, Member,
    MemberValue, Name, Native, Value, Vm, leaf,
};

type Set = Gc<Instance<SetTable>>;

pub(super) const CONSTRUCTOR: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::Set,
    base: Base::Function(
        Native::constructor("Set", 0, set).costs(Cost::steps(5).per(Size::Result, 10.0)),
        Intrinsic::FunctionPrototype,
    ),
    members: &[Member::prototype(Intrinsic::SetPrototype), Member::species()],
};

const DELETE: Known =
    leaf!(BOOLEAN, mut |vm, this, key, _| Some(SetTable::delete(&*SetTable::of(this)?, vm, key).into()));
// These are statics, since their addresses are compared.
static HAS: Leaf = *leaf!(BOOLEAN, |vm, this, key, _| Some(SetTable::of(this)?.has(vm, key).into())).leaf();
pub(super) static ADD: Leaf =
    *leaf!(OBJECT, mut |vm, this, key, _| SetTable::try_set(&*SetTable::of(this)?, vm, key, key).then_some(this))
        .leaf();

pub(super) const PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::SetPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::known(
            "add",
            1,
            |vm, args| add(vm, this(vm, args)?, args.get(0)).map(|()| args.this),
            Known::Leaf(&ADD),
        )
        .costs(Cost::steps(10)),
        Member::method("clear", 0, clear),
        Member::intrinsic("constructor", Intrinsic::Set),
        Member::known("delete", 1, delete, DELETE).costs(Cost::steps(10)),
        Member::method("difference", 1, difference).costs(Cost::steps(15).per(Size::This, 10.0)),
        iterator::method::<1>(Yields::Entries),
        Member::script("forEach", 1, CALLBACKS, "SetForEach"),
        Member::known("has", 1, |vm, args| Ok(this(vm, args)?.has(vm, args.get(0)).into()), Known::Leaf(&HAS))
            .costs(Cost::steps(5)),
        Member::method("intersection", 1, intersection).costs(Cost::steps(15).per(Size::This, 10.0)),
        Member::method("isDisjointFrom", 1, is_disjoint_from).costs(Cost::steps(15).per(Size::This, 10.0)),
        Member::method("isSubsetOf", 1, is_subset_of).costs(Cost::steps(15).per(Size::This, 10.0)),
        Member::method("isSupersetOf", 1, is_superset_of).costs(Cost::steps(15).per(Size::This, 10.0)),
        Member::new("keys", MemberValue::Alias(Intrinsic::SetPrototype, "values")),
        Member::known_getter("get size", |vm, args| Ok(this(vm, args)?.size().into()), known::<1>(Method::Size)),
        Member::method("symmetricDifference", 1, symmetric_difference).costs(Cost::steps(15).per(Size::This, 10.0)),
        Member::method("union", 1, union).costs(Cost::steps(15).per(Size::This, 10.0)),
        iterator::method::<1>(Yields::Values),
        Member::new("", MemberValue::Alias(Intrinsic::SetPrototype, "values")).symbol(Name::SymbolIterator),
        Member::string_tag("Set"),
    ],
};

#[inline]
fn this(vm: &Vm, args: &Args<'_>) -> JsResult<Set> {
    this_table(vm, args)
}

#[inline]
fn add(vm: &Vm, set: Set, value: Value) -> JsResult<()> {
    SetTable::set(&set, vm, value, value)
}

fn copy_of(vm: &Vm, set: Set) -> Set {
    let copy = SetTable::create(vm);
    SetTable::copy_from(&copy, vm, &set);
    copy
}

/// The values of `set`, with those that are added on the way.
fn values(vm: &Vm, set: Set) -> impl Iterator<Item = Value> {
    let mut cursor = Cursor::new(vm);
    std::iter::from_fn(move || cursor.advance(&set.data).map(|(key, _)| key))
}

/// 24.2.1.1 Set Records
struct SetRecord {
    object: Value,
    size: usize,
    has: Gc<Function>,
    keys: Gc<Function>,
    /// The object, if it is a Set and `has` is the builtin.
    plain: Option<Set>,
}

impl SetRecord {
    /// 24.2.1.2 GetSetRecord
    fn of(vm: &Vm, object: Value) -> JsResult<SetRecord> {
        if !object.is_object() {
            return Err(vm.type_error(format_args!("{object:?} is not a set-like object")));
        }
        let size = object.get_cached(vm, vm.name(Name::size))?.to_number(vm)?;
        if size.is_nan() {
            return Err(vm.type_error("The size of a set-like object must be a number"));
        }
        if size <= -1.0 {
            return Err(vm.range_error("The size of a set-like object must not be negative"));
        }
        let method = |key| object.get_cached(vm, key)?.expect_function(vm);
        let has = method(vm.name(Name::has))?;
        let plain = SetTable::of(object).filter(|_| has.data().known() == Some(Known::Leaf(&HAS)));
        Ok(SetRecord { object, size: size as usize, has, keys: method(vm.name(Name::keys))?, plain })
    }

    #[inline]
    fn has(&self, vm: &Vm, value: Value) -> JsResult<bool> {
        if let Some(set) = self.plain {
            return Ok(set.has(vm, value));
        }
        Ok(self.has.call(vm, self.object, &[value])?.to_boolean())
    }

    fn keys(&self, vm: &Vm) -> JsResult<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object, self.keys.into())
    }

    /// Whether `has` gives `answer` for every value of `set`.
    fn has_is_always(&self, vm: &Vm, set: Set, answer: bool) -> JsResult {
        for value in values(vm, set) {
            if self.has(vm, value)? != answer {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }

    /// Whether `set` gives `answer` for every one of the keys.
    fn keys_are_always_in(&self, vm: &Vm, set: Set, answer: bool) -> JsResult {
        let keys = self.keys(vm)?;
        while let Some(key) = keys.step_value(vm)? {
            if set.has(vm, key) != answer {
                return keys.close(vm).map(|()| Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }
}

fn operands(vm: &Vm, args: &Args<'_>) -> JsResult<(Set, SetRecord)> {
    Ok((this(vm, args)?, SetRecord::of(vm, args.get(0))?))
}

/// 24.2.2.1 Set ( \[ iterable ] )
fn set(vm: &Vm, args: &Args<'_>) -> JsResult {
    add_values(vm, construct::<1>(vm, args, Intrinsic::SetPrototype)?.object(), args.get(0))
}

/// 24.2.4.2 Set.prototype.clear ( )
fn clear(vm: &Vm, args: &Args<'_>) -> JsResult {
    SetTable::clear(&*this(vm, args)?, vm);
    Ok(Value::UNDEFINED)
}

/// 24.2.4.4 Set.prototype.delete ( value )
fn delete(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(SetTable::delete(&*this(vm, args)?, vm, args.get(0)).into())
}

/// 24.2.4.5 Set.prototype.difference ( other )
fn difference(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (set, other) = operands(vm, args)?;
    let result = copy_of(vm, set);
    let remove = |value| _ = SetTable::delete(&result, vm, value);
    if set.size() <= other.size {
        values(vm, result).try_for_each(|value| other.has(vm, value).map(|has| _ = has.then(|| remove(value))))?;
    } else {
        let keys = other.keys(vm)?;
        while let Some(key) = keys.step_value(vm)? {
            remove(key);
        }
    }
    Ok(result.into())
}

/// 24.2.4.9 Set.prototype.intersection ( other )
fn intersection(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (set, other) = operands(vm, args)?;
    let result = SetTable::create(vm);
    SetTable::expect_keys(&result, vm, set.size().min(other.size) / 2);
    let add_if = |value, common| if common { add(vm, result, value) } else { Ok(()) };
    if set.size() <= other.size {
        values(vm, set).try_for_each(|value| add_if(value, other.has(vm, value)?))?;
    } else {
        other.keys(vm)?.for_each(vm, |key| add_if(key, set.has(vm, key)))?;
    }
    Ok(result.into())
}

/// 24.2.4.10 Set.prototype.isDisjointFrom ( other )
fn is_disjoint_from(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (set, other) = operands(vm, args)?;
    if set.size() <= other.size {
        other.has_is_always(vm, set, false)
    } else {
        other.keys_are_always_in(vm, set, false)
    }
}

/// 24.2.4.11 Set.prototype.isSubsetOf ( other )
fn is_subset_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (set, other) = operands(vm, args)?;
    if set.size() > other.size { Ok(Value::FALSE) } else { other.has_is_always(vm, set, true) }
}

/// 24.2.4.12 Set.prototype.isSupersetOf ( other )
fn is_superset_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (set, other) = operands(vm, args)?;
    if set.size() < other.size { Ok(Value::FALSE) } else { other.keys_are_always_in(vm, set, true) }
}

/// 24.2.4.15 Set.prototype.symmetricDifference ( other )
fn symmetric_difference(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (set, other) = operands(vm, args)?;
    let keys = other.keys(vm)?;
    let result = copy_of(vm, set);
    while let Some(key) = keys.step_value(vm)? {
        if set.has(vm, key) {
            SetTable::delete(&result, vm, key);
        } else {
            add(vm, result, key)?;
        }
    }
    Ok(result.into())
}

/// 24.2.4.16 Set.prototype.union ( other )
fn union(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (set, other) = operands(vm, args)?;
    let keys = other.keys(vm)?;
    let result = copy_of(vm, set);
    match take_whole::<1>(vm, keys) {
        Some(other) => values(vm, other).try_for_each(|key| add(vm, result, key))?,
        None => keys.for_each(vm, |key| add(vm, result, key))?,
    }
    Ok(result.into())
}
