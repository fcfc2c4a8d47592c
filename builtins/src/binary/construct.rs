//! Making typed arrays: the constructors, `from`, `of` and species.

use super::{Typed, detached_error, elements, validate};
use upshift_vm::typed_array::{ArrayBuffer, ElementType, TypedArray};
use upshift_vm::{
    Args, Gc, Instance, IteratorRecord, JsArray, JsResult, List, Name, Object, Protector, Value, ValueArray, Vm,
};

/// 23.2.5.1 TypedArray ( ...args )
pub(super) fn typed_array(vm: &Vm, args: &Args<'_>, element_type: ElementType) -> JsResult {
    args.expect_new(vm)?;
    let prototype = || args.new_prototype(vm, element_type.prototype());
    let Some(source) = args.get(0).as_object() else {
        let length = args.get(0).to_index(vm, "typed array length")?;
        return Ok(TypedArray::allocate(vm, prototype()?, element_type, length)?.into());
    };
    let prototype = prototype()?;
    let value = args.get(0);
    if let Some(buffer) = value.as_array_buffer() {
        return Ok(from_buffer(vm, prototype, element_type, buffer, args.get(1), args.get(2))?.into());
    }
    if value.as_typed_array().is_some() {
        return Ok(from_typed_array(vm, prototype, element_type, validate(vm, value)?)?.into());
    }
    let from_list = |values: &[Value]| {
        let array = TypedArray::allocate(vm, prototype, element_type, values.len() as u64)?;
        elements::set_from_list(vm, array, 0, values).map(|()| array.into())
    };
    if let Some(numbers) = elements::plain_numbers(vm, value) {
        return from_list(numbers);
    }
    if let Some(values) = iterated_values(vm, value)? {
        return from_list(&values);
    }
    let length = source.length(vm)?;
    let array = TypedArray::allocate(vm, prototype, element_type, length)?;
    elements::set_from_object(vm, array, 0, source, length as usize)?;
    Ok(array.into())
}

/// The values of `source`, if it is iterable.
fn iterated_values(vm: &Vm, source: Value) -> JsResult<Option<List>> {
    if source.as_plainly_iterable(vm).is_some() {
        return vm.iterable_to_list(source).map(Some);
    }
    let Some(method) = source.get_method(vm, vm.name(Name::SymbolIterator))? else { return Ok(None) };
    let iterator = IteratorRecord::from_method(vm, source, method)?;
    let mut values = List::new(vm);
    while let Some(value) = iterator.step_value(vm)? {
        values.push(vm, value);
    }
    Ok(Some(values))
}

/// `%TypedArraySource(source)`: the array-like object from which `from` copies.
pub(super) fn source_for_from(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(match iterated_values(vm, args.get(0))? {
        Some(values) => JsArray::from_values(vm, &values).into(),
        None => args.get(0).to_object(vm)?.into(),
    })
}

/// `%TypedArrayFromUnmapped(constructor, source)`: the rest of 23.2.2.1 %TypedArray%.from, with no function to call.
pub(super) fn from_unmapped(vm: &Vm, args: &Args<'_>) -> JsResult {
    let create = |length: usize| create_from(vm, args.get(0), &[length.into()]);
    let source = args.get(1);
    let is_plain = |&array: &Typed| plain_prototype(vm, array).is_some() && vm.holds(Protector::PlainTypedArrays);
    if source.as_typed_array().filter(is_plain).is_some() {
        // The constructor may change the source.
        let values = duplicate(vm, validate(vm, source)?)?;
        let array = create(values.length.get())?;
        if values.length.get() > 0 {
            check_content_types(vm, array, values)?;
            elements::copy(array, 0, values);
        }
        return Ok(array.into());
    }
    let from_list = |values: &[Value]| {
        let array = create(values.len())?;
        elements::set_from_list(vm, array, 0, values).map(|()| array.into())
    };
    if let Some(numbers) = elements::plain_numbers(vm, source) {
        return from_list(ValueArray::from_slice(vm, numbers).values());
    }
    if let Some(values) = iterated_values(vm, source)? {
        return from_list(&values);
    }
    let object = source.to_object(vm)?;
    let length = object.length(vm)? as usize;
    let array = create(length)?;
    elements::set_from_object(vm, array, 0, object, length).map(|()| array.into())
}

/// 23.2.5.1.2 InitializeTypedArrayFromTypedArray
fn from_typed_array(vm: &Vm, prototype: Gc<Object>, element_type: ElementType, source: Typed) -> JsResult<Typed> {
    let array = TypedArray::allocate(vm, prototype, element_type, source.length.get() as u64)?;
    check_content_types(vm, array, source)?;
    elements::copy(array, 0, source);
    Ok(array)
}

pub(super) fn check_content_types(vm: &Vm, one: Typed, other: Typed) -> JsResult<()> {
    if one.element_type.is_bigint() != other.element_type.is_bigint() {
        return Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"));
    }
    Ok(())
}

/// 23.2.5.1.3 InitializeTypedArrayFromArrayBuffer
fn from_buffer(
    vm: &Vm,
    prototype: Gc<Object>,
    element_type: ElementType,
    buffer: Gc<Instance<ArrayBuffer>>,
    offset: Value,
    length: Value,
) -> JsResult<Typed> {
    let size = element_type.size();
    let misaligned =
        |what| vm.range_error(format_args!("{what} of {} should be a multiple of {size}", element_type.name()));
    let offset = offset.to_index(vm, "start offset")? as usize;
    if !buffer.is_aligned(offset, size) {
        return Err(misaligned("start offset"));
    }
    let length = length.defined().map(|length| length.to_index(vm, "typed array length")).transpose()?;
    if buffer.is_detached() {
        return Err(detached_error(vm));
    }
    let available = buffer.length(vm);
    let takes_rest = length.is_none() && buffer.max_length().is_none();
    if takes_rest && available & (size - 1) != 0 {
        return Err(misaligned("byte length"));
    }
    let Some(room) = available.checked_sub(offset) else {
        return Err(vm.range_error(format_args!("Start offset {offset} is outside the bounds of the buffer")));
    };
    let length = match length {
        Some(length) if length as usize * size > room => {
            return Err(vm.range_error(format_args!("Invalid typed array length: {length}")));
        }
        Some(length) => Some(length as usize),
        None => takes_rest.then(|| room / size),
    };
    Ok(TypedArray::view(vm, prototype, element_type, buffer, offset, length))
}

/// 23.2.2.2 %TypedArray%.of ( ...items )
pub(super) fn of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let array = create_from(vm, args.this, &[args.values.len().into()])?;
    elements::set_from_list(vm, array, 0, args.values)?;
    Ok(array.into())
}

/// 23.2.4.2 TypedArrayCreateFromCtor
pub(super) fn create_from(vm: &Vm, constructor: Value, arguments: &[Value]) -> JsResult<Typed> {
    let array = validate(vm, vm.construct(constructor, arguments, constructor)?.into())?;
    match arguments {
        [length] if length.as_number() > Some(array.length.get() as f64) => {
            Err(vm.type_error("Derived TypedArray constructor created an array which was too small"))
        }
        _ => Ok(array),
    }
}

/// The array's prototype, if that is the realm's own for its type, and the array has no properties.
#[inline]
pub(super) fn plain_prototype(vm: &Vm, array: Typed) -> Option<Gc<Object>> {
    let prototype = vm.intrinsic(array.element_type.prototype());
    (array.object().shape_id() == TypedArray::initial_shape(vm, prototype, array.element_type).id).then_some(prototype)
}

/// 23.2.4.1 TypedArraySpeciesCreate
pub(super) fn species_create(vm: &Vm, exemplar: Typed, arguments: &[Value]) -> JsResult<Typed> {
    if let Some(prototype) = plain_prototype(vm, exemplar).filter(|_| vm.holds(Protector::PlainTypedArrays)) {
        return match *arguments {
            [buffer, offset, ref length @ ..] => {
                let buffer = buffer.as_array_buffer().expect("these are the arguments of a view");
                from_buffer(
                    vm,
                    prototype,
                    exemplar.element_type,
                    buffer,
                    offset,
                    length.first().copied().unwrap_or_default(),
                )
            }
            _ => TypedArray::allocate(
                vm,
                prototype,
                exemplar.element_type,
                arguments[0].to_index(vm, "typed array length")?,
            ),
        };
    }
    let constructor = exemplar.object().species_constructor(vm, exemplar.element_type.constructor())?;
    let array = create_from(vm, constructor, arguments)?;
    check_content_types(vm, array, exemplar).map(|()| array)
}

/// 23.2.4.3 TypedArrayCreateSameType
pub(super) fn create_same_type(vm: &Vm, exemplar: Typed, length: u64) -> JsResult<Typed> {
    TypedArray::allocate(vm, vm.intrinsic(exemplar.element_type.prototype()), exemplar.element_type, length)
}

/// A new array with the type and the elements of a valid one.
pub(super) fn duplicate(vm: &Vm, source: Typed) -> JsResult<Typed> {
    from_typed_array(vm, vm.intrinsic(source.element_type.prototype()), source.element_type, source)
}
