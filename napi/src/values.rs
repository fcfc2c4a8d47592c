//! The simple values: constants, numbers, symbols, dates and promises. Also types, coercions and scripts.

use upshift_runtime::addons::{External, call_library, run_script};
use upshift_vm::{Intrinsic, Promise, Symbol, Value, Vm, number};

use crate::abi::{In, Out, required};
use crate::env::EnvArg;
use crate::handles::Handle;
use crate::references::Reference;
use crate::status::Status;
use crate::strings;

#[inline(always)]
fn give(env: EnvArg, result: Out<Handle>, value: impl Into<Value>) -> Status {
    env.call(|env| env.give(result, value))
}

/// `wrong_type` is the status where `read` gives nothing.
#[inline(always)]
fn read<T>(env: EnvArg, value: Handle, result: Out<T>, wrong_type: Status, read: fn(Value) -> Option<T>) -> Status {
    env.call(|env| {
        let value = env.value(value)?;
        result.check()?;
        result.put(wrong_type.if_none(read(value))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_undefined(env: EnvArg, result: Out<Handle>) -> Status {
    give(env, result, Value::UNDEFINED)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_null(env: EnvArg, result: Out<Handle>) -> Status {
    give(env, result, Value::NULL)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_global(env: EnvArg, result: Out<Handle>) -> Status {
    env.call(|env| env.give(result, env.vm.global()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_boolean(env: EnvArg, value: u8, result: Out<Handle>) -> Status {
    give(env, result, value != 0)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_double(env: EnvArg, value: f64, result: Out<Handle>) -> Status {
    give(env, result, Value::number(value))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_int32(env: EnvArg, value: i32, result: Out<Handle>) -> Status {
    give(env, result, value)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_uint32(env: EnvArg, value: u32, result: Out<Handle>) -> Status {
    give(env, result, value)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_int64(env: EnvArg, value: i64, result: Out<Handle>) -> Status {
    give(env, result, Value::number(value as f64))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bool(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    read(env, value, result, Status::BooleanExpected, Value::as_boolean)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_double(env: EnvArg, value: Handle, result: Out<f64>) -> Status {
    read(env, value, result, Status::NumberExpected, Value::as_number)
}

#[inline(always)]
fn low_bits(value: Value) -> Option<i32> {
    value.as_int().or_else(|| value.as_number().map(number::to_int32))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_int32(env: EnvArg, value: Handle, result: Out<i32>) -> Status {
    read(env, value, result, Status::NumberExpected, low_bits)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_uint32(env: EnvArg, value: Handle, result: Out<u32>) -> Status {
    read(env, value, result, Status::NumberExpected, |value| low_bits(value).map(i32::cast_unsigned))
}

/// It saturates, but the infinities are zero.
#[unsafe(no_mangle)]
extern "C" fn napi_get_value_int64(env: EnvArg, value: Handle, result: Out<i64>) -> Status {
    read(env, value, result, Status::NumberExpected, |value| {
        value.as_number().map(|number| if number.is_finite() { number as i64 } else { 0 })
    })
}

/// `napi_valuetype`
#[repr(C)]
enum Type {
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    Object,
    Function,
    External,
    BigInt,
}

#[unsafe(no_mangle)]
extern "C" fn napi_typeof(env: EnvArg, value: Handle, result: Out<Type>) -> Status {
    env.call(|env| {
        result.put(match env.value(value)? {
            value if value.is_number() => Type::Number,
            Value::UNDEFINED => Type::Undefined,
            Value::NULL => Type::Null,
            Value::TRUE | Value::FALSE => Type::Boolean,
            value if value.is_string() => Type::String,
            value if value.is_callable() => Type::Function,
            value if value.as_instance::<External>().is_some() => Type::External,
            value if value.is_object() => Type::Object,
            value if value.as_symbol().is_some() => Type::Symbol,
            _ => Type::BigInt,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_strict_equals(env: EnvArg, left: Handle, right: Handle, result: Out<bool>) -> Status {
    env.call_js(|env| result.put(env.value(left)?.strictly_equals(env.vm, env.value(right)?)))
}

macro_rules! coercions {
    ($($name:ident: $failure:ident, $coerce:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(env: EnvArg, value: Handle, result: Out<Handle>) -> Status {
            env.call_js(|env| {
                let value = env.value(value)?;
                result.check()?;
                env.give(result, Status::$failure.if_thrown($coerce(value, env.vm))?)
            })
        }
    )*};
}

coercions! {
    napi_coerce_to_bool: BooleanExpected, |value: Value, _| Ok(value.to_boolean());
    napi_coerce_to_number: NumberExpected, |value: Value, vm| value.to_number(vm).map(Value::number);
    napi_coerce_to_object: ObjectExpected, Value::to_object;
    napi_coerce_to_string: StringExpected, Value::to_js_string;
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_symbol(env: EnvArg, description: Handle, result: Out<Handle>) -> Status {
    env.call(|env| {
        result.check()?;
        let description = env.optional(description).map(|value| Status::StringExpected.if_none(value.as_string()));
        env.give(result, Symbol::new(env.vm, description.transpose()?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_symbol_for(env: EnvArg, description: In<u8>, length: usize, result: Out<Handle>) -> Status {
    env.call(|env| {
        let description = strings::from_utf8(env.vm, description.text(length)?)?;
        env.give(result, call_library(env.vm, "symbolFor", &[description.into()])?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_date(env: EnvArg, time: f64, result: Out<Handle>) -> Status {
    env.call_js(|env| {
        let constructor = env.vm.intrinsic(Intrinsic::Date).into();
        env.give(result, env.vm.construct(constructor, &[Value::number(time)], constructor)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_date(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| value.as_date().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_date_value(env: EnvArg, value: Handle, result: Out<f64>) -> Status {
    env.call_js(|env| {
        let value = env.value(value)?;
        result.check()?;
        result.put(Status::DateExpected.if_none(value.as_date())?.time())
    })
}

/// A `napi_deferred` is a reference to the promise.
#[unsafe(no_mangle)]
extern "C" fn napi_create_promise(env: EnvArg, deferred: Out<&Reference>, result: Out<Handle>) -> Status {
    env.call_js(|env| {
        deferred.check()?;
        let promise = Promise::pending(env.vm);
        env.give(result, promise)?;
        deferred.put(env.addons.references.add(promise.into(), 1))
    })
}

fn conclude(
    env: EnvArg,
    deferred: Option<&'static Reference>,
    value: Handle,
    settle: fn(&Promise, &Vm, Value),
) -> Status {
    env.call_js(|env| {
        let value = env.value(value)?;
        let deferred = required(deferred)?;
        let promise = required(deferred.get().and_then(Value::as_promise))?;
        env.addons.references.delete(deferred);
        settle(&promise, env.vm, value);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_resolve_deferred(env: EnvArg, deferred: Option<&'static Reference>, value: Handle) -> Status {
    conclude(env, deferred, value, Promise::resolve)
}

#[unsafe(no_mangle)]
extern "C" fn napi_reject_deferred(env: EnvArg, deferred: Option<&'static Reference>, reason: Handle) -> Status {
    conclude(env, deferred, reason, Promise::reject)
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_promise(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| value.as_promise().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_run_script(env: EnvArg, code: Handle, result: Out<Handle>) -> Status {
    env.call_js(|env| {
        let code = env.value(code)?;
        result.check()?;
        Status::StringExpected.unless(code.is_string())?;
        env.give(result, Status::GenericFailure.if_thrown(run_script(env.vm, code))?)
    })
}
