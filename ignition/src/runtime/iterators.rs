//! What the bytecode leaves of iteration: spreading arrays, closing iterators, and opening asynchronous ones.

use upshift_vm::{
    ElementsKind, Field, Gc, Instance, Intrinsic, IteratorRecord, JsArray, JsResult, Name, Object, Protector, Value,
    Vm, trace_fields,
};

/// `[leading, ...array]`, for a plain array. It has the kind that the elements need.
#[inline]
pub fn spread_array(vm: &Vm, array: Value, leading: &[Value]) -> JsResult<Gc<JsArray>> {
    let source = array.as_array().expect("it is a plain array");
    let kind = source.elements_kind() - ElementsKind::HOLEY;
    let Some(values) = source.packed().filter(|values| leading.len() + values.len() <= JsArray::MAX_DENSE) else {
        let copy = JsArray::from_values(vm, leading);
        append_array(vm, copy.into(), array, Value::int(0))?;
        return Ok(copy);
    };
    if leading.is_empty() {
        return Ok(JsArray::with_capacity(vm, values, values.len(), kind));
    }
    let kind_of_all = kind | ElementsKind::of_all(leading);
    let copy = JsArray::with_capacity(vm, &[], leading.len() + values.len(), kind_of_all);
    leading.iter().for_each(|&value| copy.push(vm, value));
    copy.append(values, kind);
    Ok(copy)
}

pub fn spread_at_once(vm: &Vm, iterable: Value, leading: &[Value]) -> JsResult {
    match iterable.list_at_once(vm) {
        None => Ok(Value::UNDEFINED),
        Some(list) if leading.is_empty() => Ok(list.into()),
        Some(list) => Ok(spread_array(vm, list.into(), leading)?.into()),
    }
}

pub fn append_array(vm: &Vm, literal: Value, array: Value, index: Value) -> JsResult {
    let (literal, source) = literal.as_array().zip(array.as_array()).expect("the bytecode has seen to that");
    let mut index = index.as_index().expect("it is an index");
    if let Some((own, values)) = literal.dense().zip(source.packed())
        && own.len() + values.len() <= JsArray::MAX_DENSE
    {
        let values = values.get(index as usize..).unwrap_or_default();
        literal.reserve(vm, own.len() + values.len());
        literal.append(values, source.elements_kind() - ElementsKind::HOLEY);
        return Ok(Value::UNDEFINED);
    }
    // A getter may change the length.
    while index < source.length() {
        crate::append_element(vm, literal, source.object().get_index(vm, index.into())?)?;
        index += 1;
    }
    Ok(Value::UNDEFINED)
}

/// 7.4.11 IteratorClose
pub fn close(vm: &Vm, iterator: Value, next: Value, index: Value) -> JsResult {
    let iterator = match next {
        Value::HOLE if vm.holds(Protector::ArrayIteratorClose) => return Ok(Value::UNDEFINED),
        Value::HOLE => {
            let create = vm.realm().named_intrinsic(vm, "ArrayIteratorAt").expect("the library has array iterators");
            vm.call(create, Value::UNDEFINED, &[iterator, index])?
        }
        _ => iterator,
    };
    IteratorRecord { iterator: iterator.to_object(vm)?, next }.close(vm)?;
    Ok(Value::UNDEFINED)
}

pub fn close_after_throw(vm: &Vm, iterator: Value, next: Value, index: Value) -> JsResult {
    if let Err(throw) = close(vm, iterator, next, index) {
        vm.catch(throw);
    }
    Ok(Value::UNDEFINED)
}

/// The internal slots of 27.1.6 Async-from-Sync Iterator Objects.
pub struct AsyncFromSyncIterator {
    iterator: Field<Gc<Object>>,
    next: Field,
}
trace_fields!(AsyncFromSyncIterator { iterator, next });

impl AsyncFromSyncIterator {
    pub fn record(&self) -> IteratorRecord {
        IteratorRecord { iterator: self.iterator.get(), next: self.next.get() }
    }
}

/// 7.4.4 GetIterator, of the asynchronous kind, short of reading `next`.
pub fn get_async_iterator(vm: &Vm, iterable: Value) -> JsResult {
    let method = |name| if iterable.is_nullish() { Ok(None) } else { iterable.get_method(vm, vm.name(name)) };
    if let Some(method) = method(Name::SymbolAsyncIterator)? {
        let iterator = Some(vm.call(method, iterable, &[])?).filter(|iterator| iterator.is_object());
        return iterator.ok_or_else(|| vm.type_error("Result of the Symbol.asyncIterator method is not an object"));
    }
    let Some(method) = method(Name::SymbolIterator)? else {
        return Err(vm.type_error(format_args!("{iterable:?} is not async iterable")));
    };
    let IteratorRecord { iterator, next } = IteratorRecord::from_method(vm, iterable, method)?;
    let slots = AsyncFromSyncIterator { iterator: Field::new(iterator), next: Field::new(next) };
    Ok(Instance::new(vm, vm.intrinsic(Intrinsic::AsyncFromSyncIteratorPrototype), slots).into())
}
