//! 20.2 Function Objects

mod bind;
mod dynamic;

pub(crate) use dynamic::create_dynamic_function;

use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Attributes, Base, Function, FunctionKind, Gc, Intrinsic, IntrinsicSpec, JsResult, JsString, Known, Member,
    MemberValue, Name, Native, Object, Value, Vm,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Function,
        base: Base::Function(Native::constructor("Function", 1, function), Intrinsic::FunctionPrototype),
        members: &[Member::prototype(Intrinsic::FunctionPrototype)],
    },
    IntrinsicSpec {
        id: Intrinsic::FunctionPrototype,
        base: Base::Function(Native::new("", 0, |_, _| Ok(Value::UNDEFINED)), Intrinsic::ObjectPrototype),
        members: &[
            restricted("arguments"),
            restricted("caller"),
            Member::known("apply", 2, apply, Known::FunctionApply).costs(Cost::steps(2).per(Size::Argument(1), 1.0)),
            Member::known("bind", 1, bind::bind, Known::FunctionBind).costs(Cost::steps(6)),
            Member::known("call", 1, call, Known::FunctionCall),
            Member::intrinsic("constructor", Intrinsic::Function),
            Member::method("toString", 0, to_string),
            Member::known("[Symbol.hasInstance]", 1, has_instance, Known::FunctionHasInstance)
                .symbol(Name::SymbolHasInstance)
                .attributes(Attributes::FROZEN),
        ],
    },
    IntrinsicSpec { id: Intrinsic::ThrowTypeError, base: Base::Custom(create_thrower), members: &[] },
];

/// 10.2.4 AddRestrictedFunctionProperties
const fn restricted(name: &'static str) -> Member {
    Member::new(name, MemberValue::Computed(|vm| vm.realm().thrower_accessor(vm)))
        .attributes(Attributes::ACCESSOR.union(Attributes::CONFIGURABLE))
}

/// 10.2.4.1 %ThrowTypeError% ( )
fn create_thrower(vm: &Vm) -> Gc<Object> {
    static THROWER: Native = Native::new("", 0, |vm, args| {
        // A sloppy function ignores stores to its `caller` and `arguments`. Loads of them do not come here.
        if args.this.as_function().is_some_and(|function| upshift_ignition::is_reflectable(function.data())) {
            return Ok(Value::UNDEFINED);
        }
        Err(vm.type_error(
            "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
             arguments objects for calls to them",
        ))
    });
    let thrower = Function::native(vm, &THROWER, &[]).object();
    thrower.put(vm, vm.name(Name::length), 0, Attributes::FROZEN);
    thrower.put(vm, vm.name(Name::name), vm.empty_string(), Attributes::FROZEN);
    thrower.ordinary_prevent_extensions(vm);
    thrower
}

/// 20.2.1.1 Function ( ...parameterArgs, bodyArg )
fn function(vm: &Vm, args: &Args<'_>) -> JsResult {
    create_dynamic_function(vm, args, FunctionKind::Normal)
}

/// 20.2.3.1 Function.prototype.apply ( thisArg, argArray )
fn apply(vm: &Vm, args: &Args<'_>) -> JsResult {
    let function = args.this.expect_function(vm)?;
    let call = |arguments: &[Value]| function.call(vm, args.get(0), arguments);
    if args.get(1).is_nullish() { call(&[]) } else { vm.with_argument_list(args.get(1), call) }
}

/// 20.2.3.3 Function.prototype.call ( thisArg, ...args )
fn call(vm: &Vm, args: &Args<'_>) -> JsResult {
    vm.call(args.this, args.get(0), args.rest(1))
}

/// 20.2.3.5 Function.prototype.toString ( )
fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(data) = args.this.as_function().map(|function| function.data()) else {
        return Err(vm.type_error("Function.prototype.toString requires that 'this' be a Function"));
    };
    if let Some((script, span)) = data.user_script() {
        let text = JsString::new(vm, script.source.slice(span));
        data.keep_alive();
        return Ok(text.into());
    }
    // The result must parse as a NativeFunction, which a name such as `get $&` would not.
    let name = data.name().to_string();
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "$_ [].".contains(c));
    Ok(vm.string(&format!("function {}() {{ [native code] }}", if is_plain { &name } else { "" })).into())
}

/// 20.2.3.6 Function.prototype \[ %Symbol.hasInstance% ] ( V )
fn has_instance(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(args.get(0).ordinary_instance_of(vm, args.this)?.into())
}
