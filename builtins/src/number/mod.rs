//! 21.1 Number Objects, and 21.2 BigInt Objects

mod bigint;
mod fixed;
mod format;

pub use bigint::this_bigint;

use std::ops::RangeInclusive;
use upshift_vm::events::Cost;
use upshift_vm::{
    Args, Base, Intrinsic, IntrinsicSpec, JsResult, JsString, Known, Member, Native, Text, Throw, Value, Vm, Wrapper,
    leaf, number,
};

const MAX_SAFE_INTEGER: f64 = Value::MAX_SAFE_INTEGER as f64;

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Number,
        base: Base::Function(
            Native::constructor("Number", 1, construct).known(Known::Number),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::NumberPrototype),
            Member::constant("EPSILON", f64::EPSILON),
            Member::known("isFinite", 1, |_, args| is(args, f64::is_finite), Known::NumberIsFinite),
            Member::known("isInteger", 1, |_, args| is(args, is_integer), Known::NumberIsInteger),
            Member::known("isNaN", 1, |_, args| is(args, f64::is_nan), Known::NumberIsNaN),
            Member::known("isSafeInteger", 1, |_, args| is(args, is_safe_integer), Known::NumberIsSafeInteger),
            Member::constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
            Member::constant("MAX_VALUE", f64::MAX),
            Member::constant("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
            Member::constant("MIN_VALUE", f64::from_bits(1)),
            Member::constant("NaN", f64::NAN),
            Member::constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
            Member::intrinsic("parseFloat", Intrinsic::ParseFloat),
            Member::intrinsic("parseInt", Intrinsic::ParseInt),
            Member::constant("POSITIVE_INFINITY", f64::INFINITY),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::NumberPrototype,
        base: Base::Custom(|vm| Wrapper::wrap(vm, vm.intrinsic(Intrinsic::ObjectPrototype), Value::int(0))),
        members: &[
            Member::intrinsic("constructor", Intrinsic::Number),
            Member::method("toExponential", 1, to_exponential).costs(Cost::steps(250)),
            Member::known("toFixed", 1, to_fixed, TO_FIXED).costs(Cost::steps(50)),
            Member::method("toLocaleString", 0, to_locale_string).costs(Cost::steps(250)),
            Member::method("toPrecision", 1, to_precision).costs(Cost::steps(250)),
            Member::known("toString", 1, to_string, TO_STRING).costs(Cost::steps(20)),
            Member::method("valueOf", 0, |vm, args| Ok(this_number(vm, args)?.into())),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::BigInt,
        base: Base::Function(
            Native::constructor("BigInt", 1, bigint::construct).known(Known::BigInt),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::BigIntPrototype),
            Member::known("asIntN", 2, bigint::wrap::<true>, Known::BigIntAsIntN),
            Member::known("asUintN", 2, bigint::wrap::<false>, Known::BigIntAsUintN),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::BigIntPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("constructor", Intrinsic::BigInt),
            Member::method("toLocaleString", 0, bigint::to_locale_string).costs(Cost::steps(250)),
            Member::method("toString", 0, bigint::to_string).costs(Cost::steps(20)),
            Member::method("valueOf", 0, |vm, args| Ok(bigint::this_bigint(vm, args)?.into())),
            Member::string_tag("BigInt"),
        ],
    },
];

/// 21.1.1.1 Number ( value )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    let numeric = args.values.first().map_or(Ok(Value::int(0)), |value| value.to_numeric(vm))?;
    let number = numeric.as_bigint().map_or(numeric, |bigint| bigint.to_f64().into());
    if args.new_target.is_undefined() {
        return Ok(number);
    }
    Ok(Wrapper::wrap(vm, vm.prototype_from_constructor(args.new_target, Intrinsic::NumberPrototype)?, number).into())
}

#[inline(always)]
fn is(args: &Args<'_>, test: impl Fn(f64) -> bool) -> JsResult {
    Ok(args.get(0).as_number().is_some_and(test).into())
}

fn is_integer(number: f64) -> bool {
    number.is_finite() && number.trunc() == number
}

fn is_safe_integer(number: f64) -> bool {
    number.abs() <= MAX_SAFE_INTEGER && number as i64 as f64 == number
}

/// The error of a method whose `this` is not a primitive of the type `name`, nor the wrapper of one.
#[cold]
pub(crate) fn wrong_this(vm: &Vm, args: &Args<'_>, name: &str) -> Throw {
    vm.type_error(format_args!("{name}.prototype.{} requires that 'this' be a {name}", args.callee.data().name()))
}

/// 21.1.3.7.1 ThisNumberValue
pub fn this_number(vm: &Vm, args: &Args<'_>) -> JsResult<f64> {
    args.this.unwrapped().as_number().ok_or_else(|| wrong_this(vm, args, "Number"))
}

/// 21.1.3.4 Number.prototype.toLocaleString ( )
fn to_locale_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let number = this_number(vm, args)?;
    crate::expect_no_locale(vm, args, args.values)?;
    text(vm, &format::locale(number))
}

fn text(vm: &Vm, text: &str) -> JsResult {
    Ok(vm.string(text).into())
}

#[inline]
fn ascii(vm: &Vm, text: &[u8]) -> Value {
    JsString::new(vm, Text::Latin1(text)).into()
}

/// An argument that needs no conversion, and is within its range.
#[inline]
fn small_argument(value: Value, default: u8, range: RangeInclusive<u8>) -> Option<u8> {
    let Some(value) = value.defined() else { return Some(default) };
    u8::try_from(value.as_int()?).ok().filter(|small| range.contains(small))
}

fn in_range(vm: &Vm, integer: f64, range: RangeInclusive<u8>, what: &str) -> JsResult<u8> {
    let (least, most) = range.into_inner();
    if integer < least.into() || integer > most.into() {
        return Err(vm.range_error(format_args!("{what} must be between {least} and {most}")));
    }
    Ok(integer as u8)
}

fn to_radix(vm: &Vm, radix: Value) -> JsResult<u8> {
    if radix.is_undefined() { Ok(10) } else { in_range(vm, radix.to_integer(vm)?, 2..=36, "toString() radix") }
}

/// 21.1.3.2 Number.prototype.toExponential ( fractionDigits )
fn to_exponential(vm: &Vm, args: &Args<'_>) -> JsResult {
    let number = this_number(vm, args)?;
    let digits = args.get(0).to_integer(vm)?;
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let digits = in_range(vm, digits, 0..=100, "toExponential() argument")?;
    let count = args.get(0).defined().map(|_| usize::from(digits) + 1);
    Ok(ascii(vm, &format::exponential(number, count)))
}

/// 21.1.3.3 Number.prototype.toFixed ( fractionDigits )
fn to_fixed(vm: &Vm, args: &Args<'_>) -> JsResult {
    let number = this_number(vm, args)?;
    let digits = in_range(vm, args.get(0).to_integer(vm)?, 0..=100, "toFixed() digits argument")?;
    Ok(fixed_text(vm, number, digits))
}

const TO_FIXED: Known = leaf!(STRING, |vm, this, digits, _| {
    Some(fixed_text(vm, this.as_number()?, small_argument(digits, 0, 0..=100)?))
});

#[inline]
fn fixed_text(vm: &Vm, number: f64, digits: u8) -> Value {
    match fixed::write(&mut [0; _], number, digits) {
        Some(text) => ascii(vm, text),
        None => ascii(vm, number::Buffer::new().format_to_fixed(number, digits).as_bytes()),
    }
}

/// 21.1.3.5 Number.prototype.toPrecision ( precision )
fn to_precision(vm: &Vm, args: &Args<'_>) -> JsResult {
    let number = this_number(vm, args)?;
    let digits = args.get(0).to_integer(vm)?;
    if args.get(0).is_undefined() || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    Ok(ascii(vm, &format::precision(number, in_range(vm, digits, 1..=100, "toPrecision() argument")?.into())))
}

/// 21.1.3.6 Number.prototype.toString ( \[ radix ] )
fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let number = this_number(vm, args)?;
    Ok(text_in_radix(vm, number, to_radix(vm, args.get(0))?))
}

const TO_STRING: Known =
    leaf!(STRING, |vm, this, radix, _| Some(text_in_radix(vm, this.as_number()?, small_argument(radix, 10, 2..=36)?)));

#[inline]
fn text_in_radix(vm: &Vm, number: f64, radix: u8) -> Value {
    if radix == 10 || !number.is_finite() {
        return vm.number_to_string(number).into();
    }
    let whole = number as u32;
    if f64::from(whole) != number {
        return ascii(vm, &format::in_radix(number, radix));
    }
    let mut digits = [0; 32];
    let start = number::write_in_radix(&mut digits, whole.into(), radix);
    ascii(vm, &digits[start..])
}
