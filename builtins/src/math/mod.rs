//! 21.3 The Math Object

mod sum;

use smallvec::SmallVec;
use std::cell::{OnceCell, RefCell};
use std::f64::consts;
use upshift_vm::{
    Args, Base, Intrinsic, IntrinsicSpec, JsResult, Known, MathFn, Member, Value, Vm, leaf, number, trace_fields,
};

macro_rules! for_native_code {
    ($($name:ident = $function:path;)*) => {
        $(pub extern "C" fn $name(x: f64) -> f64 { $function(x) })*
    };
}

/// The optimizer calls the same addresses, so every tier gives the same bits. Most are fdlibm's, as V8's are, so the
/// last digit agrees with Node's, and does not depend on the host's C library.
mod c {
    for_native_code! {
        acos = libm::acos;
        acosh = libm::acosh;
        asin = libm::asin;
        asinh = libm::asinh;
        atan = libm::atan;
        atanh = libm::atanh;
        cbrt = libm::cbrt;
        cos = libm::cos;
        cosh = libm::cosh;
        exp = libm::exp;
        expm1 = libm::expm1;
        log = libm::log;
        log1p = libm::log1p;
        log10 = libm::log10;
        log2 = libm::log2;
        sin = libm::sin;
        sinh = f64::sinh;
        tan = libm::tan;
        tanh = f64::tanh;
    }
}

/// A function of one number. Unless it has a tag of its own, optimized code calls it directly.
macro_rules! unary {
    ($name:literal, $function:expr) => {
        unary!($name, $function, Known::MathUnary(MathFn($function)))
    };
    ($name:literal, $function:expr, $known:expr) => {
        Member::known($name, 1, |vm, args| Ok($function(args.get(0).to_number(vm)?).into()), $known)
    };
}

/// A function that rounds to an integer, which an int32 is already.
macro_rules! rounding {
    ($name:literal, $function:expr, $known:expr) => {
        Member::known(
            $name,
            1,
            |vm, args| {
                Ok(if args.get(0).is_int() { args.get(0) } else { $function(args.get(0).to_number(vm)?).into() })
            },
            $known,
        )
    };
}

pub static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::Math,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::constant("E", consts::E),
        Member::constant("LN10", consts::LN_10),
        Member::constant("LN2", consts::LN_2),
        Member::constant("LOG10E", consts::LOG10_E),
        Member::constant("LOG2E", consts::LOG2_E),
        Member::constant("PI", consts::PI),
        Member::constant("SQRT1_2", consts::FRAC_1_SQRT_2),
        Member::constant("SQRT2", consts::SQRT_2),
        Member::string_tag("Math"),
        unary!("abs", f64::abs, Known::MathAbs),
        unary!("acos", c::acos),
        unary!("acosh", c::acosh),
        unary!("asin", c::asin),
        unary!("asinh", c::asinh),
        unary!("atan", c::atan),
        unary!("atanh", c::atanh),
        Member::known("atan2", 2, |vm, args| binary(vm, args, |y, x| atan2(y, x)), Known::MathBinary(MathFn(atan2))),
        unary!("cbrt", c::cbrt),
        rounding!("ceil", f64::ceil, Known::MathCeil),
        Member::known("clz32", 1, |vm, args| Ok(args.get(0).to_int32(vm)?.leading_zeros().into()), Known::MathClz32),
        unary!("cos", c::cos),
        unary!("cosh", c::cosh),
        unary!("exp", c::exp),
        unary!("expm1", c::expm1),
        rounding!("floor", f64::floor, Known::MathFloor),
        unary!("fround", fround, Known::MathFround),
        unary!("f16round", f16round),
        Member::known("hypot", 2, hypot, Known::MathBinary(MathFn(hypot_of_two))),
        Member::known("imul", 2, imul, Known::MathImul),
        unary!("log", c::log),
        unary!("log1p", c::log1p),
        unary!("log10", c::log10),
        unary!("log2", c::log2),
        Member::known("max", 2, |vm, args| fold(vm, args, f64::NEG_INFINITY, max), Known::MathMax),
        Member::known("min", 2, |vm, args| fold(vm, args, f64::INFINITY, |a, b| -max(-a, -b)), Known::MathMin),
        Member::known("pow", 2, |vm, args| binary(vm, args, number::pow), Known::MathPow),
        Member::known("random", 0, |vm, _| Ok(random(vm)), RANDOM),
        rounding!("round", round, Known::MathRound),
        unary!("sign", sign, Known::MathSign),
        unary!("sin", c::sin),
        unary!("sinh", c::sinh),
        unary!("sqrt", f64::sqrt, Known::MathSqrt),
        Member::method("sumPrecise", 1, sum::sum_precise),
        unary!("tan", c::tan),
        unary!("tanh", c::tanh),
        rounding!("trunc", f64::trunc, Known::MathTrunc),
    ],
}];

#[inline(always)]
fn binary(vm: &Vm, args: &Args<'_>, function: impl Fn(f64, f64) -> f64) -> JsResult {
    Ok(function(args.get(0).to_number(vm)?, args.get(1).to_number(vm)?).into())
}

#[inline(always)]
fn fold(vm: &Vm, args: &Args<'_>, initial: f64, function: impl Fn(f64, f64) -> f64) -> JsResult {
    args.values.iter().try_fold(initial, |result, value| Ok(function(result, value.to_number(vm)?))).map(Value::from)
}

fn fround(x: f64) -> f64 {
    f64::from(x as f32)
}

extern "C" fn f16round(x: f64) -> f64 {
    number::from_float16(number::to_float16(x))
}

extern "C" fn atan2(y: f64, x: f64) -> f64 {
    // From this ratio on fdlibm ignores the sign of `x`, where `libm` would be one unit off.
    let [upper_y, upper_x] = [y, x].map(|number| (number.abs().to_bits() >> 32) as i32);
    let is_steep = (upper_y - upper_x) >> 20 > 60 && y.is_finite();
    if is_steep { consts::FRAC_PI_2.copysign(y) } else { libm::atan2(y, x) }
}

fn imul(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(args.get(0).to_int32(vm)?.wrapping_mul(args.get(1).to_int32(vm)?).into())
}

/// NaN wins, and +0 is greater than −0.
#[inline(always)]
fn max(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() || (a == b && b.is_sign_negative()) { a } else { b }
}

/// Engine state: the generator behind `Math.random`.
#[derive(Default)]
struct Random(OnceCell<RefCell<fastrand::Rng>>);
trace_fields!(Random {} untraced { 0 });

/// 21.3.2.19 Math.hypot ( ...args )
fn hypot(vm: &Vm, args: &Args<'_>) -> JsResult {
    let mut numbers = SmallVec::<[f64; 4]>::new();
    for value in args.values {
        numbers.push(value.to_number(vm)?);
    }
    Ok(hypot_of(&numbers).into())
}

extern "C" fn hypot_of_two(x: f64, y: f64) -> f64 {
    hypot_of(&[x, y])
}

#[inline(always)]
fn hypot_of(numbers: &[f64]) -> f64 {
    let largest = numbers.iter().fold(0.0, |largest, number| number.abs().max(largest));
    if largest == f64::INFINITY || largest == 0.0 && !numbers.iter().any(|number| number.is_nan()) {
        return largest;
    }
    // Scaled, so that no square overflows, and summed with Kahan's compensation.
    let (sum, _) = numbers.iter().map(|number| number / largest).fold((0.0_f64, 0.0), |(sum, lost), ratio| {
        let term = ratio * ratio - lost;
        (sum + term, (sum + term) - sum - term)
    });
    sum.sqrt() * largest
}

const RANDOM: Known = leaf!(NUMBER, mut |vm, _, _, _| Some(random(vm)));

fn random(vm: &Vm) -> Value {
    let generator = vm.state::<Random>().0.get_or_init(|| match vm.flags.random_seed {
        0 if !vm.flags.predictable => fastrand::Rng::new().into(),
        seed => fastrand::Rng::with_seed(seed).into(),
    });
    Value::double(generator.borrow_mut().f64())
}

/// Halves go up. Adding one half first would round twice.
fn round(x: f64) -> f64 {
    let up = x.ceil();
    if up - 0.5 > x { up - 1.0 } else { up }
}

fn sign(x: f64) -> f64 {
    if x == 0.0 { x } else { x.signum() }
}
