//! Calling and constructing from Rust.

use super::{Function, FunctionKind, Start};
use crate::heap::{Gc, HeapCell, ValueArray};
use crate::{CommonShape, Intrinsic, JsResult, Known, Name, Object, Realm, Value, Vm};

/// A call with up to this many arguments gathers them on the native stack.
const FEW_ARGUMENTS: usize = 8;

impl Function {
    /// Enters the function, with `this` already made if `new_target` is not `undefined`.
    #[inline(always)]
    pub fn enter(&self, vm: &Vm, this: Value, arguments: &[Value], new_target: Value) -> JsResult {
        // SAFETY: a slice of values is visible to the collector wherever the rooting rule is kept.
        unsafe { Start::Memory(self.data().entry()).call(vm, self.gc(), this, arguments, new_target) }
    }

    /// \[\[Call]]. The arguments must not lie in an array that the program can change.
    #[inline(always)]
    pub fn call(&self, vm: &Vm, this: Value, arguments: &[Value]) -> JsResult {
        self.enter(vm, this, arguments, Value::UNDEFINED)
    }

    /// The `this` with which `new` enters this constructor.
    #[inline]
    pub fn this_for_construct(&self, vm: &Vm, new_target: Value) -> JsResult {
        match self.data().kind {
            kind if kind.needs_this() => Ok(new_target.expect_function(vm)?.create_this(vm)?.into()),
            FunctionKind::DerivedConstructor => Ok(Value::HOLE),
            _ => Ok(Value::UNDEFINED),
        }
    }

    /// 7.3.24 GetFunctionRealm. A callable proxy's first capture is its target, or `null` once it is revoked.
    pub fn realm(&self, vm: &Vm) -> JsResult<Gc<Realm>> {
        let mut function = self.gc();
        loop {
            let captures = function.context().cast::<ValueArray>();
            let target = match captures {
                Some(captures) if function.data().known() == Some(Known::BoundFunction) => captures.get(0),
                Some(captures) if function.kind().is_proxy() => captures.get(0),
                _ => return Ok(function.data().realm),
            };
            function = target.as_function().ok_or_else(|| vm.type_error("Cannot use a proxy that has been revoked"))?;
        }
    }
}

impl Value {
    #[inline]
    pub fn expect_function(self, vm: &Vm) -> JsResult<Gc<Function>> {
        self.as_function().ok_or_else(|| vm.type_error(format_args!("{self:?} is not a function")))
    }
}

impl Vm {
    /// The most arguments that one call may have.
    pub const MAX_ARGUMENTS: usize = 500_000;

    /// 7.3.13 Call
    #[inline]
    pub fn call(&self, callee: Value, this: Value, arguments: &[Value]) -> JsResult {
        callee.expect_function(self)?.call(self, this, arguments)
    }

    /// 7.3.14 Construct. `new_target` is a constructor.
    pub fn construct(&self, callee: Value, arguments: &[Value], new_target: Value) -> JsResult<Gc<Object>> {
        let Some(function) = callee.as_function().filter(|function| function.data().kind.is_constructor()) else {
            return Err(self.type_error(format_args!("{callee:?} is not a constructor")));
        };
        let result = function.enter(self, function.this_for_construct(self, new_target)?, arguments, new_target)?;
        Ok(result.as_object().expect("constructors return objects"))
    }

    #[inline]
    pub fn check_argument_count(&self, count: usize) -> JsResult<()> {
        if count > Vm::MAX_ARGUMENTS { Err(self.range_error("Too many arguments in function call")) } else { Ok(()) }
    }

    /// Gives `call` the `count` values that `argument` produces in turn.
    #[inline]
    pub fn with_arguments(
        &self,
        count: usize,
        argument: impl Fn(usize) -> JsResult,
        call: impl FnOnce(&[Value]) -> JsResult,
    ) -> JsResult {
        let mut few = [Value::UNDEFINED; FEW_ARGUMENTS];
        if let Some(values) = few.get_mut(..count) {
            for (index, value) in values.iter_mut().enumerate() {
                *value = argument(index)?;
            }
            return call(values);
        }
        self.check_argument_count(count)?;
        let many = ValueArray::new(self, count, Value::UNDEFINED);
        for index in 0..count {
            many.set(index, argument(index)?);
        }
        call(many.values())
    }

    /// Gives `call` the result of 7.3.19 CreateListFromArrayLike.
    #[inline]
    pub fn with_argument_list(&self, list: Value, call: impl FnOnce(&[Value]) -> JsResult) -> JsResult {
        if let Some(values) = list.as_array().and_then(|array| array.packed()) {
            if values.len() <= FEW_ARGUMENTS {
                return self.with_arguments(values.len(), |index| Ok(values[index]), call);
            }
            self.check_argument_count(values.len())?;
            return call(ValueArray::from_slice(self, values).values());
        }
        let object = list.as_object().ok_or_else(|| self.type_error("CreateListFromArrayLike called on non-object"))?;
        let length = object.length(self)? as usize;
        self.with_arguments(length, |index| object.get_index(self, index as u64), call)
    }

    /// 10.1.14 GetPrototypeFromConstructor. With `undefined` for `new_target`, it is the default itself.
    pub fn prototype_from_constructor(&self, new_target: Value, default: Intrinsic) -> JsResult<Gc<Object>> {
        let Some(constructor) = new_target.as_function() else { return Ok(self.intrinsic(default)) };
        match new_target.get_cached(self, self.name(Name::prototype))?.as_object() {
            Some(prototype) => Ok(prototype),
            None => Ok(constructor.realm(self)?.intrinsic(self, default)),
        }
    }

    /// An `arguments` object that aliases no parameter. A sloppy one has a `callee`.
    pub fn create_arguments(&self, realm: Gc<Realm>, values: &[Value], callee: Option<Gc<Function>>) -> Gc<Object> {
        let (shape, callee) = match callee {
            Some(callee) => (CommonShape::SloppyArguments, callee.into()),
            None => (CommonShape::StrictArguments, realm.thrower_accessor(self)),
        };
        let fields = [values.len().into(), callee, realm.intrinsic(self, Intrinsic::ArrayValues).into()];
        let object = Object::with_shape(self, realm.common_shape(self, shape), &fields);
        if !values.is_empty() {
            object.init_elements(ValueArray::from_slice(self, values));
        }
        object
    }
}
