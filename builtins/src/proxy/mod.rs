//! 28.2 Proxy Objects

mod methods;
mod trap;

use methods::ProxyExotic;
use trap::Trap;
use upshift_vm::{
    Args, Attributes, Base, CommonShape, Field, Function, Gc, Instance, Intrinsic, IntrinsicSpec, JsArray, JsResult,
    Kind, Layout, Member, Name, Native, Object, ProxySlots, Shape, Value, ValueArray, Vm,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::Proxy,
    base: Base::Function(Native::constructor("Proxy", 2, proxy), Intrinsic::FunctionPrototype),
    members: &[Member::method("revocable", 2, revocable)],
}];

/// 28.2.1.1 Proxy ( target, handler )
fn proxy(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    Ok(create(vm, args.get(0), args.get(1))?.into())
}

/// 10.5.15 ProxyCreate
fn create(vm: &Vm, target: Value, handler: Value) -> JsResult<Gc<Object>> {
    static CALLABLE: Native = Native::new("", 0, call_or_construct);
    static CONSTRUCTOR: Native = Native::constructor("", 0, call_or_construct);
    if !target.is_object() || !handler.is_object() {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    }
    let slots = ValueArray::from_slice(vm, &[target, handler]);
    let shape = |kind| Shape::root(vm, None, Layout { exotic: Some(&ProxyExotic), ..Layout::of(kind) });
    if !target.is_callable() {
        return Ok(Instance::with_shape(vm, shape(Kind::Proxy), ProxySlots(Field::new(slots))).object());
    }
    let native = if target.is_constructor() { &CONSTRUCTOR } else { &CALLABLE };
    Ok(Function::with_shape(vm, shape(Kind::CallableProxy), native, slots.into()).object())
}

/// 28.2.2.1 Proxy.revocable ( target, handler )
fn revocable(vm: &Vm, args: &Args<'_>) -> JsResult {
    /// Its captures are the proxy's very slots.
    static REVOKE: Native = Native::new("", 0, |_, args| {
        args.captures().fill(0..2, Value::NULL);
        Ok(Value::UNDEFINED)
    });
    let proxy = create(vm, args.get(0), args.get(1))?;
    let slots = proxy.proxy_slots().expect("it is a proxy");
    let revoke = Function::with_shape(vm, vm.common_shape(CommonShape::Function), &REVOKE, slots.into());
    let result = Object::new(vm);
    result.put(vm, vm.key("proxy"), proxy, Attributes::DEFAULT);
    result.put(vm, vm.key("revoke"), revoke, Attributes::DEFAULT);
    Ok(result.into())
}

/// A proxy has no realm of its own: its errors and arrays of arguments belong to the caller's.
fn call_or_construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    vm.in_realm(vm.caller_realm(), || if args.new_target.is_undefined() { call(vm, args) } else { construct(vm, args) })
}

/// 10.5.12 \[\[Call]]
fn call(vm: &Vm, args: &Args<'_>) -> JsResult {
    match Trap::find(vm, args.callee.object(), Name::apply)? {
        (target, None) => vm.call(target.into(), args.this, args.values),
        (target, Some(trap)) => trap.call(&[target.into(), args.this, JsArray::from_values(vm, args.values).into()]),
    }
}

/// 10.5.13 \[\[Construct]]
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (target, trap) = Trap::find(vm, args.callee.object(), Name::construct)?;
    let Some(trap) = trap else { return Ok(vm.construct(target.into(), args.values, args.new_target)?.into()) };
    let result = trap.call(&[target.into(), JsArray::from_values(vm, args.values).into(), args.new_target])?;
    trap.require(result.is_object(), "did not return an object")?;
    Ok(result)
}
