//! 23.1.5 Array Iterator Objects

pub(crate) use upshift_vm::collection::Yields;
use upshift_vm::{Args, ArrayIterator, Gc, JsArray, JsResult, Known, Object, Value, Vm, leaf};

/// 23.1.5.1 CreateArrayIterator
pub(crate) fn create_iterator(vm: &Vm, object: Gc<Object>, yields: Yields) -> Value {
    ArrayIterator::create(vm, object, 0, yields)
}

/// `entries`, `keys` and `values`
pub(super) fn create(vm: &Vm, args: &Args<'_>, yields: Yields) -> JsResult {
    Ok(create_iterator(vm, args.this.to_object(vm)?, yields))
}

/// `%ArrayIteratorAt(array, index)`: the iterator that a `for…of` loop over an array has so far done without.
pub(super) fn resume_at(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(ArrayIterator::create(vm, args.get(0).to_object(vm)?, args.get(1).to_length(vm)?, Yields::Values))
}

/// 23.1.5.2.1 %ArrayIteratorPrototype%.next ( )
pub(super) fn next(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(step) = try_step(vm, args.this) {
        return Ok(vm.step_result(step));
    }
    let Some(iterator) = args.this.as_instance::<ArrayIterator>() else {
        return Err(vm.type_error(format_args!("next method called on incompatible receiver {:?}", args.this)));
    };
    let Some(object) = iterator.source() else { return Ok(vm.iterator_result(Value::UNDEFINED, true)) };
    let index = iterator.index();
    let length = match Value::from(object).as_typed_array() {
        Some(_) => crate::binary::validate(vm, object.into())?.length.get() as u64,
        None => object.length(vm)?,
    };
    if index >= length {
        iterator.finish();
        return Ok(vm.iterator_result(Value::UNDEFINED, true));
    }
    iterator.advance();
    let value = match iterator.yields() {
        Yields::Keys => index.into(),
        Yields::Values => object.get_index(vm, index)?,
        Yields::Entries => JsArray::from_values(vm, &[index.into(), object.get_index(vm, index)?]).into(),
    };
    Ok(vm.iterator_result(value, false))
}

pub(super) const NEXT: Known = Known::ArrayIteratorNext(leaf!(ANY, mut |vm, this, _, _| try_step(vm, this)).leaf());

/// The next value, or the hole at the end. A hole among the elements, any other kind of object, and a typed array that
/// is out of bounds need the steps above.
#[inline(always)]
fn try_step(vm: &Vm, this: Value) -> Option<Value> {
    let iterator = this.as_instance::<ArrayIterator>()?;
    let object = Value::from(iterator.source()?);
    let index = iterator.index() as usize;
    let element = match object.as_typed_array() {
        Some(array) if array.is_out_of_bounds() => return None,
        Some(array) => array.get(vm, index),
        None => match object.as_array()?.values()?.get(index) {
            Some(element) => Some(element.present()?),
            None => None,
        },
    };
    let Some(element) = element else {
        iterator.finish();
        return Some(Value::HOLE);
    };
    iterator.advance();
    Some(match iterator.yields() {
        Yields::Keys => index.into(),
        Yields::Values => element,
        Yields::Entries => JsArray::from_values(vm, &[index.into(), element]).into(),
    })
}
