//! The means to settle a promise: resolving functions, and capabilities.

use super::Promise;
use crate::heap::{Gc, HeapCell, ValueArray};
use crate::{Args, CommonShape, Function, Intrinsic, JsResult, Native, Value, Vm};

static RESOLVE: Native = Native::new("", 1, |vm, args| {
    take_promise(args).inspect(|promise| promise.resolve(vm, args.get(0)));
    Ok(Value::UNDEFINED)
});

static REJECT: Native = Native::new("", 1, |vm, args| {
    take_promise(args).inspect(|promise| promise.reject(vm, args.get(0)));
    Ok(Value::UNDEFINED)
});

/// A pair of resolving functions share one capture: their promise, until either is called.
fn take_promise(args: &Args<'_>) -> Option<Gc<Promise>> {
    let promise = args.captures().get(0).as_promise();
    args.captures().set(0, Value::UNDEFINED);
    promise
}

impl Promise {
    /// 27.2.1.3 CreateResolvingFunctions: `resolve` and `reject`.
    pub fn resolving_functions(&self, vm: &Vm) -> [Value; 2] {
        let captures = ValueArray::from_slice(vm, &[self.gc().into()]).into();
        let shape = vm.common_shape(CommonShape::Function);
        [&RESOLVE, &REJECT].map(|native| Function::with_shape(vm, shape, native, captures).into())
    }
}

/// GetCapabilitiesExecutor. Its captures are `resolve` and `reject`.
static EXECUTOR: Native = Native::new("", 2, |vm, args| {
    let functions = args.captures();
    if functions.values() != [Value::UNDEFINED; 2] {
        return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
    }
    (0..2).for_each(|index| functions.set(index, args.get(index)));
    Ok(Value::UNDEFINED)
});

/// 27.2.1.1 PromiseCapability Records
#[derive(Clone, Copy)]
pub enum Capability {
    /// A promise whose resolving functions nobody has seen. The holder resolves or rejects it only once.
    Direct(Gc<Promise>),
    /// The promise, `resolve` and `reject`.
    Functions(Gc<ValueArray>),
}

impl Capability {
    /// 27.2.1.5 NewPromiseCapability
    pub fn new(vm: &Vm, constructor: Value) -> JsResult<Capability> {
        if constructor == vm.intrinsic(Intrinsic::Promise).into() {
            return Ok(Capability::Direct(Promise::pending(vm)));
        }
        let executor = Function::native(vm, &EXECUTOR, &[Value::UNDEFINED; 2]);
        let promise = vm.construct(constructor, &[executor.into()], constructor)?;
        let functions: Gc<ValueArray> = executor.context().cast().expect("the executor has captures");
        let resolve = functions.get(0);
        let reject = functions.get(1);
        if !resolve.is_callable() || !reject.is_callable() {
            return Err(vm.type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Capability::Functions(ValueArray::from_slice(vm, &[promise.into(), resolve, reject])))
    }

    pub fn promise(self) -> Value {
        match self {
            Capability::Direct(promise) => promise.into(),
            Capability::Functions(values) => values.get(0),
        }
    }

    /// `resolve` and `reject`, which from now on are the only way to settle the promise.
    pub fn into_functions(self, vm: &Vm) -> [Value; 2] {
        match self {
            Capability::Direct(promise) => promise.resolving_functions(vm),
            Capability::Functions(values) => [values.get(1), values.get(2)],
        }
    }

    pub fn resolve(self, vm: &Vm, value: Value) -> JsResult<()> {
        match self {
            Capability::Direct(promise) => promise.resolve(vm, value),
            Capability::Functions(values) => _ = vm.call(values.get(1), Value::UNDEFINED, &[value])?,
        }
        Ok(())
    }

    pub fn reject(self, vm: &Vm, reason: Value) -> JsResult<()> {
        match self {
            Capability::Direct(promise) => promise.reject(vm, reason),
            Capability::Functions(values) => _ = vm.call(values.get(2), Value::UNDEFINED, &[reason])?,
        }
        Ok(())
    }

    /// The capability as something that a traced field can hold.
    pub(super) fn word(self) -> Value {
        match self {
            Capability::Direct(promise) => promise.into(),
            Capability::Functions(values) => values.into(),
        }
    }

    pub(super) fn from_word(word: Value) -> Capability {
        let direct = || Capability::Direct(word.as_promise().expect("the word is a capability's"));
        word.cast().map_or_else(direct, Capability::Functions)
    }
}
