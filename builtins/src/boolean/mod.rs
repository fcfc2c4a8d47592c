//! 20.3 Boolean Objects

use upshift_vm::{Args, Base, Intrinsic, IntrinsicSpec, JsResult, Member, Native, Value, Vm, Wrapper};

pub static INTRINSICS: &[IntrinsicSpec] = &[CONSTRUCTOR, PROTOTYPE];

const CONSTRUCTOR: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::Boolean,
    base: Base::Function(Native::constructor("Boolean", 1, boolean), Intrinsic::FunctionPrototype),
    members: &[Member::prototype(Intrinsic::BooleanPrototype)],
};

const PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::BooleanPrototype,
    base: Base::Custom(|vm| Wrapper::wrap(vm, vm.intrinsic(Intrinsic::ObjectPrototype), Value::FALSE)),
    members: &[
        Member::intrinsic("constructor", Intrinsic::Boolean),
        Member::method("toString", 0, |vm, args| Ok(this_boolean(vm, args)?.to_js_string(vm)?.into())),
        Member::method("valueOf", 0, this_boolean),
    ],
};

/// 20.3.1.1 Boolean ( value )
fn boolean(vm: &Vm, args: &Args<'_>) -> JsResult {
    let value = args.get(0).to_boolean().into();
    if args.new_target.is_undefined() {
        return Ok(value);
    }
    Ok(Wrapper::wrap(vm, vm.prototype_from_constructor(args.new_target, Intrinsic::BooleanPrototype)?, value).into())
}

/// 20.3.3.3.1 ThisBooleanValue
fn this_boolean(vm: &Vm, args: &Args<'_>) -> JsResult {
    let value = args.this.unwrapped().as_boolean().map(Value::from);
    value.ok_or_else(|| crate::number::wrong_this(vm, args, "Boolean"))
}
