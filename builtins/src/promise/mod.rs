//! 27.2 Promise Objects. Their state and their jobs are in `vm`.

mod combinators;

pub(crate) use combinators::waiter as combinator_waiter;

use combinators::{Combinator, combine};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Base, Capability, CommonShape, Function, Intrinsic, IntrinsicSpec, JsResult, Member, Name, Native, Object,
    Promise, Value, Vm,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Promise,
        base: Base::Function(Native::constructor("Promise", 1, promise), Intrinsic::FunctionPrototype),
        members: &[
            Member::prototype(Intrinsic::PromisePrototype),
            Member::method("all", 1, |vm, args| combine(vm, args, Combinator::All))
                .costs(Cost::steps(20).per(Size::Argument(0), 15.0)),
            Member::method("allSettled", 1, |vm, args| combine(vm, args, Combinator::AllSettled))
                .costs(Cost::steps(20).per(Size::Argument(0), 15.0)),
            Member::method("any", 1, |vm, args| combine(vm, args, Combinator::Any))
                .costs(Cost::steps(20).per(Size::Argument(0), 15.0)),
            Member::method("race", 1, |vm, args| combine(vm, args, Combinator::Race))
                .costs(Cost::steps(20).per(Size::Argument(0), 15.0)),
            Member::method("reject", 1, reject),
            Member::method("resolve", 1, resolve),
            Member::method("try", 1, try_call),
            Member::method("withResolvers", 0, with_resolvers),
            Member::species(),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::PromisePrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::method("catch", 1, |vm, args| invoke_then(vm, args.this, &[Value::UNDEFINED, args.get(0)]))
                .costs(Cost::steps(6)),
            Member::intrinsic("constructor", Intrinsic::Promise),
            Member::method("finally", 1, finally).costs(Cost::steps(6)),
            Member::method("then", 2, then).costs(Cost::steps(6)),
            Member::string_tag("Promise"),
        ],
    },
];

/// 27.2.3.1 Promise ( executor )
fn promise(vm: &Vm, args: &Args<'_>) -> JsResult {
    if args.new_target.is_undefined() {
        return Err(vm.type_error("Promise constructor cannot be invoked without 'new'"));
    }
    let Some(executor) = args.get(0).as_function() else {
        return Err(vm.type_error(format_args!("Promise resolver {:?} is not a function", args.get(0))));
    };
    let promise = if args.new_target == args.callee.into() {
        Promise::pending(vm)
    } else {
        Promise::pending_with_prototype(
            vm,
            vm.prototype_from_constructor(args.new_target, Intrinsic::PromisePrototype)?,
        )
    };
    let [resolve, reject] = promise.resolving_functions(vm);
    if let Err(throw) = executor.call(vm, Value::UNDEFINED, &[resolve, reject]) {
        vm.call(reject, Value::UNDEFINED, &[vm.catch(throw)])?;
    }
    Ok(promise.into())
}

/// 27.2.4.6 Promise.reject ( r )
fn reject(vm: &Vm, args: &Args<'_>) -> JsResult {
    let capability = Capability::new(vm, args.this)?;
    capability.reject(vm, args.get(0))?;
    Ok(capability.promise())
}

/// 27.2.4.7 Promise.resolve ( x )
fn resolve(vm: &Vm, args: &Args<'_>) -> JsResult {
    if !args.this.is_object() {
        return Err(vm.type_error("PromiseResolve called on non-object"));
    }
    promise_resolve(vm, args.this, args.get(0))
}

/// 27.2.4.7.1 PromiseResolve
fn promise_resolve(vm: &Vm, constructor: Value, value: Value) -> JsResult {
    if constructor == vm.intrinsic(Intrinsic::Promise).into() {
        return Ok(Promise::resolved(vm, value)?.into());
    }
    if value.as_promise().is_some() && value.get(vm, vm.name(Name::constructor))? == constructor {
        return Ok(value);
    }
    let capability = Capability::new(vm, constructor)?;
    capability.resolve(vm, value)?;
    Ok(capability.promise())
}

/// 27.2.4.8 Promise.try ( callback, ...args )
fn try_call(vm: &Vm, args: &Args<'_>) -> JsResult {
    let capability = Capability::new(vm, args.this)?;
    match vm.call(args.get(0), Value::UNDEFINED, args.rest(1)) {
        Ok(value) => capability.resolve(vm, value)?,
        Err(throw) => capability.reject(vm, vm.catch(throw))?,
    }
    Ok(capability.promise())
}

/// 27.2.4.9 Promise.withResolvers ( )
fn with_resolvers(vm: &Vm, args: &Args<'_>) -> JsResult {
    let capability = Capability::new(vm, args.this)?;
    let [resolve, reject] = capability.into_functions(vm);
    Ok(Object::with_shape(vm, vm.common_shape(CommonShape::Resolvers), &[capability.promise(), resolve, reject]).into())
}

fn invoke_then(vm: &Vm, promise: Value, handlers: &[Value]) -> JsResult {
    promise.invoke(vm, vm.name(Name::then), handlers)
}

/// 27.2.5.3 Promise.prototype.finally ( onFinally )
fn finally(vm: &Vm, args: &Args<'_>) -> JsResult {
    static THEN_FINALLY: Native = Native::new("", 1, |vm, args| run_finally(vm, args, &RETURN_CAPTURE));
    static CATCH_FINALLY: Native = Native::new("", 1, |vm, args| run_finally(vm, args, &THROW_CAPTURE));
    static RETURN_CAPTURE: Native = Native::new("", 0, |_, args| Ok(args.captures().get(0)));
    static THROW_CAPTURE: Native = Native::new("", 0, |vm, args| Err(vm.throw(args.captures().get(0))));

    let promise =
        args.this.as_object().ok_or_else(|| vm.type_error("Promise.prototype.finally called on a non-object"))?;
    let constructor = promise.species_constructor(vm, Intrinsic::Promise)?;
    let callback = args.get(0);
    let handlers = [&THEN_FINALLY, &CATCH_FINALLY].map(|native| match callback.is_callable() {
        true => Function::native(vm, native, &[callback, constructor]).into(),
        false => callback,
    });
    invoke_then(vm, args.this, &handlers)
}

/// Calls the callback of `finally`, waits for its result, and then passes the original outcome on with `pass_on`.
fn run_finally(vm: &Vm, args: &Args<'_>, pass_on: &'static Native) -> JsResult {
    let callback = args.captures().get(0);
    let constructor = args.captures().get(1);
    let promise = promise_resolve(vm, constructor, vm.call(callback, Value::UNDEFINED, &[])?)?;
    invoke_then(vm, promise, &[Function::native(vm, pass_on, &[args.get(0)]).into()])
}

/// 27.2.5.4 Promise.prototype.then ( onFulfilled, onRejected )
fn then(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(promise) = args.this.as_promise() else {
        let this = args.this;
        return Err(
            vm.type_error(format_args!("Method Promise.prototype.then called on incompatible receiver {this:?}"))
        );
    };
    let derived = if promise.has_initial_species(vm) {
        Capability::Direct(Promise::pending(vm))
    } else {
        Capability::new(vm, promise.object().species_constructor(vm, Intrinsic::Promise)?)?
    };
    promise.then(vm, args.get(0), args.get(1), Some(derived));
    Ok(derived.promise())
}
