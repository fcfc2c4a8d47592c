//! 7.4 Operations on Iterator Objects

use crate::{CommonShape, Gc, JsResult, List, Name, Object, Protector, Throw, Value, Vm};

/// An Iterator Record. It is for local variables; in a cell, keep its two values in fields.
#[derive(Clone, Copy)]
pub struct IteratorRecord {
    pub iterator: Gc<Object>,
    pub next: Value,
}

impl IteratorRecord {
    /// GetIterator, of the synchronous kind.
    pub fn of(vm: &Vm, iterable: Value) -> JsResult<IteratorRecord> {
        let method =
            if iterable.is_nullish() { iterable } else { iterable.get_cached(vm, vm.name(Name::SymbolIterator))? };
        if !method.is_callable() {
            return Err(vm.type_error(format_args!("{iterable:?} is not iterable")));
        }
        IteratorRecord::from_method(vm, iterable, method)
    }

    /// GetIteratorFromMethod
    pub fn from_method(vm: &Vm, iterable: Value, method: Value) -> JsResult<IteratorRecord> {
        let iterator = vm.call(method, iterable, &[])?.as_object();
        IteratorRecord::direct(
            vm,
            iterator.ok_or_else(|| vm.type_error("Result of the Symbol.iterator method is not an object"))?,
        )
    }

    /// GetIteratorDirect
    pub fn direct(vm: &Vm, iterator: Gc<Object>) -> JsResult<IteratorRecord> {
        Ok(IteratorRecord { iterator, next: Value::from(iterator).get_cached(vm, vm.name(Name::next))? })
    }

    /// IteratorStep: the result object, unless it is done.
    pub fn step(&self, vm: &Vm) -> JsResult<Option<Gc<Object>>> {
        let result = vm.expect_iterator_result(vm.call(self.next, self.iterator.into(), &[])?)?;
        Ok((!result.get(vm, vm.name(Name::done))?.to_boolean()).then_some(result))
    }

    /// IteratorStepValue
    pub fn step_value(&self, vm: &Vm) -> JsResult<Option<Value>> {
        // A builtin iterator can give its value with no result object.
        if let Some(next) = self.next.as_function().filter(|next| next.data().realm == vm.realm())
            && let Some(step) = next.data().known().and_then(|known| known.step(vm, self.iterator.into()))
        {
            return Ok(step.present());
        }
        self.step(vm)?.map(|result| result.get(vm, vm.name(Name::value))).transpose()
    }

    /// IteratorClose, with a normal completion.
    pub fn close(&self, vm: &Vm) -> JsResult<()> {
        if let Some(method) = Value::from(self.iterator).get_method(vm, vm.name(Name::r#return))? {
            vm.expect_iterator_result(vm.call(method, self.iterator.into(), &[])?)?;
        }
        Ok(())
    }

    /// IteratorClose, with the pending exception, which wins over any other.
    #[cold]
    pub fn close_on_throw(&self, vm: &Vm, throw: Throw) -> Throw {
        let exception = vm.catch(throw);
        _ = self.close(vm);
        vm.rethrow(exception)
    }

    /// Gives each remaining value to `body`, and closes the iterator if that throws.
    pub fn for_each(&self, vm: &Vm, mut body: impl FnMut(Value) -> JsResult<()>) -> JsResult<()> {
        while let Some(value) = self.step_value(vm)? {
            body(value).map_err(|throw| self.close_on_throw(vm, throw))?;
        }
        Ok(())
    }
}

impl Vm {
    pub fn expect_iterator_result(&self, result: Value) -> JsResult<Gc<Object>> {
        result.as_object().ok_or_else(|| self.type_error(format_args!("Iterator result {result:?} is not an object")))
    }

    /// CreateIteratorResultObject
    #[inline]
    pub fn iterator_result(&self, value: Value, done: bool) -> Value {
        Object::with_shape(self, self.common_shape(CommonShape::IteratorResult), &[value, done.into()]).into()
    }

    /// The result for an iterator's next value, or for the hole that stands for its end.
    #[inline]
    pub fn step_result(&self, step: Value) -> Value {
        self.iterator_result(step.present().unwrap_or_default(), step.is_hole())
    }

    /// A `for…of` loop, with a fast path for arrays.
    pub fn iterate(&self, iterable: Value, mut body: impl FnMut(Value) -> JsResult<()>) -> JsResult<()> {
        let Some(array) = iterable.as_plainly_iterable(self).filter(|_| self.holds(Protector::ArrayIteratorClose))
        else {
            return IteratorRecord::of(self, iterable)?.for_each(self, body);
        };
        (0..)
            .take_while(|&index| index < array.length())
            .try_for_each(|index| body(array.object().get_index(self, index.into())?))
    }

    /// IteratorToList, of an iterable.
    pub fn iterable_to_list(&self, iterable: Value) -> JsResult<List> {
        let mut list = List::new(self);
        self.iterate(iterable, |value| {
            list.push(self, value);
            Ok(())
        })?;
        Ok(list)
    }
}
