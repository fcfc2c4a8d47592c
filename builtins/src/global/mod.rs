//! 19 The Global Object

mod escape;
mod parse;

use upshift_ignition::compile;
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Attributes, Base, Intrinsic, IntrinsicSpec, JsResult, Known, Member, MemberValue, Native, Value, Vm,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Global,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("globalThis", Intrinsic::Global),
            Member::constant("Infinity", f64::INFINITY),
            Member::constant("NaN", f64::NAN),
            Member::new("undefined", MemberValue::Computed(|_| Value::UNDEFINED)).attributes(Attributes::FROZEN),
            Member::intrinsic("eval", Intrinsic::Eval),
            Member::known("isFinite", 1, |vm, args| Ok(args.get(0).to_number(vm)?.is_finite().into()), Known::IsFinite),
            Member::known("isNaN", 1, |vm, args| Ok(args.get(0).to_number(vm)?.is_nan().into()), Known::IsNaN),
            Member::intrinsic("parseFloat", Intrinsic::ParseFloat),
            Member::intrinsic("parseInt", Intrinsic::ParseInt),
            Member::method("decodeURI", 1, |vm, args| escape::decode(vm, args.get(0), escape::RESERVED))
                .costs(Cost::steps(10).per(Size::Argument(0), 3.0)),
            Member::method("decodeURIComponent", 1, |vm, args| {
                escape::decode(vm, args.get(0), escape::Characters::NONE)
            })
            .costs(Cost::steps(10).per(Size::Argument(0), 3.0)),
            Member::method("encodeURI", 1, |vm, args| escape::encode(vm, args.get(0), escape::RESERVED))
                .costs(Cost::steps(10).per(Size::Argument(0), 3.0)),
            Member::method("encodeURIComponent", 1, |vm, args| {
                escape::encode(vm, args.get(0), escape::Characters::NONE)
            })
            .costs(Cost::steps(10).per(Size::Argument(0), 3.0)),
            Member::method("escape", 1, escape::escape).costs(Cost::steps(10).per(Size::Argument(0), 3.0)),
            Member::method("unescape", 1, escape::unescape).costs(Cost::steps(10).per(Size::Argument(0), 3.0)),
            Member::intrinsic("AggregateError", Intrinsic::AggregateError),
            Member::intrinsic("Array", Intrinsic::Array),
            Member::intrinsic("ArrayBuffer", Intrinsic::ArrayBuffer),
            Member::intrinsic("AsyncDisposableStack", Intrinsic::AsyncDisposableStack),
            Member::intrinsic("BigInt", Intrinsic::BigInt),
            Member::intrinsic("BigInt64Array", Intrinsic::BigInt64Array),
            Member::intrinsic("BigUint64Array", Intrinsic::BigUint64Array),
            Member::intrinsic("Boolean", Intrinsic::Boolean),
            Member::intrinsic("DataView", Intrinsic::DataView),
            Member::intrinsic("Date", Intrinsic::Date),
            Member::intrinsic("DisposableStack", Intrinsic::DisposableStack),
            Member::intrinsic("Error", Intrinsic::Error),
            Member::intrinsic("EvalError", Intrinsic::EvalError),
            Member::intrinsic("FinalizationRegistry", Intrinsic::FinalizationRegistry),
            Member::intrinsic("Float16Array", Intrinsic::Float16Array),
            Member::intrinsic("Float32Array", Intrinsic::Float32Array),
            Member::intrinsic("Float64Array", Intrinsic::Float64Array),
            Member::intrinsic("Function", Intrinsic::Function),
            Member::intrinsic("Int8Array", Intrinsic::Int8Array),
            Member::intrinsic("Int16Array", Intrinsic::Int16Array),
            Member::intrinsic("Int32Array", Intrinsic::Int32Array),
            Member::intrinsic("Iterator", Intrinsic::Iterator),
            Member::intrinsic("Map", Intrinsic::Map),
            Member::intrinsic("Number", Intrinsic::Number),
            Member::intrinsic("Object", Intrinsic::Object),
            Member::intrinsic("Promise", Intrinsic::Promise),
            Member::intrinsic("Proxy", Intrinsic::Proxy),
            Member::intrinsic("RangeError", Intrinsic::RangeError),
            Member::intrinsic("ReferenceError", Intrinsic::ReferenceError),
            Member::intrinsic("RegExp", Intrinsic::RegExp),
            Member::intrinsic("Set", Intrinsic::Set),
            Member::intrinsic("SharedArrayBuffer", Intrinsic::SharedArrayBuffer),
            Member::intrinsic("String", Intrinsic::String),
            Member::intrinsic("SuppressedError", Intrinsic::SuppressedError),
            Member::intrinsic("Symbol", Intrinsic::Symbol),
            Member::intrinsic("SyntaxError", Intrinsic::SyntaxError),
            Member::intrinsic("TypeError", Intrinsic::TypeError),
            Member::intrinsic("Uint8Array", Intrinsic::Uint8Array),
            Member::intrinsic("Uint8ClampedArray", Intrinsic::Uint8ClampedArray),
            Member::intrinsic("Uint16Array", Intrinsic::Uint16Array),
            Member::intrinsic("Uint32Array", Intrinsic::Uint32Array),
            Member::intrinsic("URIError", Intrinsic::UriError),
            Member::intrinsic("WeakMap", Intrinsic::WeakMap),
            Member::intrinsic("WeakRef", Intrinsic::WeakRef),
            Member::intrinsic("WeakSet", Intrinsic::WeakSet),
            Member::intrinsic("Atomics", Intrinsic::Atomics),
            Member::intrinsic("JSON", Intrinsic::Json),
            Member::intrinsic("Math", Intrinsic::Math),
            Member::intrinsic("Reflect", Intrinsic::Reflect),
        ],
    },
    function(Intrinsic::Eval, Native::new("eval", 1, eval)),
    function(
        Intrinsic::ParseFloat,
        Native::new("parseFloat", 1, parse::parse_float).costs(Cost::steps(12)).known(parse::PARSE_FLOAT),
    ),
    function(
        Intrinsic::ParseInt,
        Native::new("parseInt", 2, parse::parse_int).costs(Cost::steps(12)).known(parse::PARSE_INT),
    ),
];

const fn function(id: Intrinsic, native: Native) -> IntrinsicSpec {
    IntrinsicSpec { id, base: Base::Function(native, Intrinsic::FunctionPrototype), members: &[] }
}

/// 19.2.1 eval ( x ), called indirectly.
fn eval(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(source) = args.get(0).as_string() else { return Ok(args.get(0)) };
    compile::indirect_eval(vm, source)?.call(vm, vm.global().into(), &[])
}
