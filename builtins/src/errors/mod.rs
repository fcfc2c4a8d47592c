//! 20.5 Error Objects, with V8's `Error.captureStackTrace`.

use upshift_vm::{
    Args, Attributes, Base, Gc, Intrinsic, IntrinsicSpec, JsArray, JsResult, Kind, Member, MemberValue, Name, Native,
    Object, Value, Vm,
};

/// The row of a constructor that inherits from `Error`.
macro_rules! constructor {
    ($name:literal, $id:ident, $prototype:ident) => {
        constructor!($name, $id, $prototype, 1, |vm, args| error(vm, args, Intrinsic::$prototype))
    };
    ($name:literal, $id:ident, $prototype:ident, $length:literal, $call:expr) => {
        IntrinsicSpec {
            id: Intrinsic::$id,
            base: Base::Function(Native::constructor($name, $length, $call), Intrinsic::Error),
            members: &[Member::prototype(Intrinsic::$prototype)],
        }
    };
}

/// The row of its prototype.
macro_rules! prototype {
    ($name:literal, $constructor:ident, $id:ident) => {
        IntrinsicSpec {
            id: Intrinsic::$id,
            base: Base::Object(Some(Intrinsic::ErrorPrototype)),
            members: &[
                Member::intrinsic("constructor", Intrinsic::$constructor),
                Member::new("message", MemberValue::Text("")),
                Member::new("name", MemberValue::Text($name)),
            ],
        }
    };
}

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Error,
        base: Base::Function(
            Native::constructor("Error", 1, |vm, args| error(vm, args, Intrinsic::ErrorPrototype)),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::ErrorPrototype),
            Member::method("isError", 1, |_, args| Ok((args.get(0).kind() == Some(Kind::Error)).into())),
            Member::method("captureStackTrace", 2, capture_stack_trace),
            Member::new("stackTraceLimit", MemberValue::Number(10.0)).attributes(Attributes::DEFAULT),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::ErrorPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("constructor", Intrinsic::Error),
            Member::new("message", MemberValue::Text("")),
            Member::new("name", MemberValue::Text("Error")),
            Member::method("toString", 0, to_string),
        ],
    },
    constructor!("EvalError", EvalError, EvalErrorPrototype),
    prototype!("EvalError", EvalError, EvalErrorPrototype),
    constructor!("RangeError", RangeError, RangeErrorPrototype),
    prototype!("RangeError", RangeError, RangeErrorPrototype),
    constructor!("ReferenceError", ReferenceError, ReferenceErrorPrototype),
    prototype!("ReferenceError", ReferenceError, ReferenceErrorPrototype),
    constructor!("SyntaxError", SyntaxError, SyntaxErrorPrototype),
    prototype!("SyntaxError", SyntaxError, SyntaxErrorPrototype),
    constructor!("TypeError", TypeError, TypeErrorPrototype),
    prototype!("TypeError", TypeError, TypeErrorPrototype),
    constructor!("URIError", UriError, UriErrorPrototype),
    prototype!("URIError", UriError, UriErrorPrototype),
    constructor!("AggregateError", AggregateError, AggregateErrorPrototype, 2, aggregate_error),
    prototype!("AggregateError", AggregateError, AggregateErrorPrototype),
    constructor!("SuppressedError", SuppressedError, SuppressedErrorPrototype, 3, suppressed_error),
    prototype!("SuppressedError", SuppressedError, SuppressedErrorPrototype),
];

/// The steps that all the constructors share. The stack trace leaves out the constructors of subclasses.
fn create(vm: &Vm, args: &Args<'_>, prototype: Intrinsic, message: Value, options: Value) -> JsResult<Gc<Object>> {
    let prototype = vm.prototype_from_constructor(args.new_target, prototype)?;
    let message = message.defined().map(|message| message.to_js_string(vm)).transpose()?;
    let error = vm.create_error(prototype, message, args.new_target.as_function().map(|function| function.data()));
    // 20.5.8.1 InstallErrorCause
    if let Some(options) = options.as_object()
        && options.has_property(vm, vm.name(Name::cause))?
    {
        error.put(vm, vm.name(Name::cause), options.get(vm, vm.name(Name::cause))?, Attributes::METHOD);
    }
    Ok(error)
}

/// 20.5.1.1 Error ( message \[ , options ] ), and 20.5.6.1.1 NativeError ( message \[ , options ] )
pub fn error(vm: &Vm, args: &Args<'_>, prototype: Intrinsic) -> JsResult {
    Ok(create(vm, args, prototype, args.get(0), args.get(1))?.into())
}

/// 20.5.7.1.1 AggregateError ( errors, message \[ , options ] )
fn aggregate_error(vm: &Vm, args: &Args<'_>) -> JsResult {
    let error = create(vm, args, Intrinsic::AggregateErrorPrototype, args.get(1), args.get(2))?;
    let errors = JsArray::from_values(vm, &vm.iterable_to_list(args.get(0))?);
    error.put(vm, vm.name(Name::errors), errors, Attributes::METHOD);
    Ok(error.into())
}

/// SuppressedError ( error, suppressed, message )
fn suppressed_error(vm: &Vm, args: &Args<'_>) -> JsResult {
    let error = create(vm, args, Intrinsic::SuppressedErrorPrototype, args.get(2), Value::UNDEFINED)?;
    error.put(vm, vm.key("error"), args.get(0), Attributes::METHOD);
    error.put(vm, vm.key("suppressed"), args.get(1), Attributes::METHOD);
    Ok(error.into())
}

/// 20.5.3.4 Error.prototype.toString ( )
fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(error) = args.this.as_object() else {
        let this = args.this;
        return Err(
            vm.type_error(format_args!("Method Error.prototype.toString called on incompatible receiver {this:?}"))
        );
    };
    Ok(error.error_summary(vm)?.into())
}

/// Error.captureStackTrace ( object \[ , function ] ), which leaves out `function` and what it called.
fn capture_stack_trace(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(object) = args.get(0).as_object() else {
        return Err(vm.type_error(format_args!("Invalid argument {:?}", args.get(0))));
    };
    object.capture_stack(vm, args.get(1).as_function().map(|function| function.data()))?;
    Ok(Value::UNDEFINED)
}
