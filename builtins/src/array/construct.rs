//! Making arrays: the constructor, `Array.of`, and species.

use super::dense::Readable;
use super::{define_index, set_length};
use upshift_vm::{
    Args, ElementsKind, Gc, Intrinsic, JsArray, JsResult, Kind, Layout, Name, Object, Protector, Shape, Value, Vm,
};

/// 23.1.1.1 Array ( ...values )
pub(super) fn array(vm: &Vm, args: &Args<'_>) -> JsResult {
    let array = if args.new_target.is_undefined() || args.new_target == args.callee.into() {
        if !matches!(args.values, [length] if length.is_number()) {
            return Ok(JsArray::from_values(vm, args.values).into());
        }
        JsArray::new(vm)
    } else {
        let prototype = vm.prototype_from_constructor(args.new_target, Intrinsic::ArrayPrototype)?;
        let shape = Shape::root(vm, Some(prototype), Layout::of(Kind::Array));
        JsArray::from_parts(vm, shape, vm.empty_array(), 0, ElementsKind::INT32)
    };
    match args.values {
        [length] if length.is_number() => {
            let number = length.to_number(vm)?;
            if f64::from(number as u32) != number {
                return Err(vm.range_error("Invalid array length"));
            }
            array.resize(vm, number as u32);
        }
        values => values.iter().for_each(|&value| array.push(vm, value)),
    }
    Ok(array.into())
}

pub(super) fn check_length(vm: &Vm, length: u64) -> JsResult<u32> {
    u32::try_from(length).map_err(|_| vm.range_error("Invalid array length"))
}

/// 10.4.2.2 ArrayCreate
fn create(vm: &Vm, length: u64) -> JsResult<Gc<Object>> {
    Ok(JsArray::with_length(vm, check_length(vm, length)?).object())
}

/// What `Array.from` and `Array.of` fill.
pub(super) fn construct_or_create(vm: &Vm, constructor: Value, length: Option<u64>) -> JsResult<Gc<Object>> {
    if constructor.is_constructor() && constructor != vm.intrinsic(Intrinsic::Array).into() {
        vm.construct(constructor, length.map(Value::from).as_slice(), constructor)
    } else {
        create(vm, length.unwrap_or(0))
    }
}

/// `%TryCopyArray(constructor, items)`: the result of `Array.from(items)` if that is a plain copy, or `undefined`.
pub(super) fn try_copy(vm: &Vm, args: &Args<'_>) -> JsResult {
    if args.get(0) != vm.intrinsic(Intrinsic::Array).into() {
        return Ok(Value::UNDEFINED);
    }
    if let Some(list) = args.get(1).list_at_once(vm) {
        return Ok(list.into());
    }
    let source = Readable::of(vm, args.get(1)).filter(|_| args.get(1).as_plainly_iterable(vm).is_some());
    Ok(source.map_or(Value::UNDEFINED, |source| source.filled_copy(vm).array.into()))
}

/// 23.1.2.4 Array.of ( ...items )
pub(super) fn of(vm: &Vm, args: &Args<'_>) -> JsResult {
    if args.this == vm.intrinsic(Intrinsic::Array).into() {
        return Ok(JsArray::from_values(vm, args.values).into());
    }
    let length = args.values.len() as u64;
    let result = construct_or_create(vm, args.this, Some(length))?;
    (0..).zip(args.values).try_for_each(|(index, &value)| define_index(vm, result, index, value))?;
    set_length(vm, result, length)?;
    Ok(result.into())
}

/// The constructor that 10.4.2.3 ArraySpeciesCreate chooses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Species {
    /// This realm's `Array`, whose use the program cannot observe.
    Array,
    Other(Value),
}

impl Species {
    #[inline]
    pub fn of(vm: &Vm, original: Gc<Object>) -> JsResult<Species> {
        let initial = Value::from(original).as_plain_array(vm).is_some();
        if initial && vm.holds(Protector::ArraySpecies) { Ok(Species::Array) } else { Species::look_up(vm, original) }
    }

    fn look_up(vm: &Vm, original: Gc<Object>) -> JsResult<Species> {
        if !Value::from(original).is_array(vm)? {
            return Ok(Species::Array);
        }
        let mut constructor = original.get(vm, vm.name(Name::constructor))?;
        if let Some(function) = constructor.as_function().filter(|_| constructor.is_constructor()) {
            let realm = function.realm(vm)?;
            if realm != vm.realm() && constructor == realm.intrinsic(vm, Intrinsic::Array).into() {
                return Ok(Species::Array);
            }
        }
        if constructor.is_object() {
            constructor = constructor.get(vm, vm.name(Name::SymbolSpecies))?;
            if constructor.is_null() || constructor == vm.intrinsic(Intrinsic::Array).into() {
                return Ok(Species::Array);
            }
        }
        match constructor {
            Value::UNDEFINED => Ok(Species::Array),
            _ if constructor.is_constructor() => Ok(Species::Other(constructor)),
            _ => Err(vm.type_error("object.constructor[Symbol.species] is not a constructor")),
        }
    }

    pub fn create(self, vm: &Vm, length: u64) -> JsResult<Gc<Object>> {
        match self {
            Species::Array => create(vm, length),
            Species::Other(constructor) => vm.construct(constructor, &[length.into()], constructor),
        }
    }
}

/// 10.4.2.3 ArraySpeciesCreate
pub(super) fn species_create(vm: &Vm, original: Gc<Object>, length: u64) -> JsResult<Gc<Object>> {
    Species::of(vm, original)?.create(vm, length)
}
