//! Opening asynchronous iterators, and closing synchronous ones.

use upshift_vm::{
    ElementsKind, Field, Gc, Instance, Intrinsic, IteratorRecord, JsArray, JsResult, Name, Object, Protector, Value,
    Vm, trace_fields,
};

/// What iterating over a plain array gives.
pub fn spread_array(vm: &Vm, array: Value) -> JsResult {
    let source = array.as_array().expect("it is a plain array");
    if let Some(values) = source.packed() {
        vm.check_argument_count(values.len())?;
        // The optimizer gives its copy this kind too.
        let copy = JsArray::from_values(vm, values);
        copy.widen(ElementsKind::VALUES);
        return Ok(copy.into());
    }
    // A getter may change the length.
    let copy = JsArray::new(vm);
    while copy.length() < source.length() {
        vm.check_argument_count(copy.length() as usize + 1)?;
        copy.push(vm, source.object().get_index(vm, copy.length().into())?);
    }
    Ok(copy.into())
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
