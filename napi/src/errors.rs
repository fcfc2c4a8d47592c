//! Making errors, and the pending exception.

use upshift_runtime::addons::report_uncaught;
use upshift_runtime::output::Stream;
use upshift_vm::{Gc, Intrinsic, JsResult, JsString, Kind, Throw, Value, Vm};

use crate::abi::{AUTO_LENGTH, In, Out};
use crate::env::EnvArg;
use crate::handles::Handle;
use crate::status::Status;
use crate::strings;

fn with_code(vm: &Vm, error: Value, code: Option<Gc<JsString>>) -> JsResult {
    code.map_or(Ok(()), |code| error.set(vm, vm.key("code"), code.into(), false)).map(|()| error)
}

/// Gives a `code` to the error that has just been thrown.
pub fn throw_coded(vm: &Vm, code: &str, throw: Throw) -> Throw {
    let error = vm.catch(throw);
    with_code(vm, error, Some(vm.string(code))).map_or_else(|throw| throw, |error| vm.rethrow(error))
}

fn make(vm: &Vm, prototype: Intrinsic, code: Option<Gc<JsString>>, message: Gc<JsString>) -> JsResult {
    with_code(vm, vm.create_error(vm.intrinsic(prototype), Some(message), None).into(), code)
}

fn create(env: EnvArg, prototype: Intrinsic, code: Handle, message: Handle, result: Out<Handle>) -> Status {
    env.call(|env| {
        let message = env.value(message)?;
        result.check()?;
        let string = |value: Value| Status::StringExpected.if_none(value.as_string());
        let message = string(message)?;
        let code = env.optional(code).map(string).transpose()?;
        env.give(result, make(env.vm, prototype, code, message)?)
    })
}

fn throw(env: EnvArg, prototype: Intrinsic, code: In<u8>, message: In<u8>) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        let message = strings::from_utf8(vm, message.text(AUTO_LENGTH)?)?;
        let code = code.text(AUTO_LENGTH).ok().map(|code| strings::from_utf8(vm, code)).transpose()?;
        env.note(vm.throw(make(vm, prototype, code, message)?).into());
        Ok(())
    })
}

macro_rules! error_types {
    ($($prototype:ident: $create:ident $throw:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $create(env: EnvArg, code: Handle, message: Handle, result: Out<Handle>) -> Status {
            create(env, Intrinsic::$prototype, code, message, result)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $throw(env: EnvArg, code: In<u8>, message: In<u8>) -> Status {
            throw(env, Intrinsic::$prototype, code, message)
        }
    )*};
}

error_types! {
    ErrorPrototype: napi_create_error napi_throw_error;
    TypeErrorPrototype: napi_create_type_error napi_throw_type_error;
    RangeErrorPrototype: napi_create_range_error napi_throw_range_error;
    SyntaxErrorPrototype: node_api_create_syntax_error node_api_throw_syntax_error;
}

#[unsafe(no_mangle)]
extern "C" fn napi_throw(env: EnvArg, error: Handle) -> Status {
    env.call_js(|env| {
        env.note(env.vm.throw(env.value(error)?).into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_error(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| value.kind() == Some(Kind::Error))
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_exception_pending(env: EnvArg, result: Out<bool>) -> Status {
    env.call(|env| result.put(env.exception.get().is_some()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_and_clear_last_exception(env: EnvArg, result: Out<Handle>) -> Status {
    env.call(|env| {
        env.give(result, env.exception.get().unwrap_or_default())?;
        env.exception.init(None);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_fatal_exception(env: EnvArg, error: Handle) -> Status {
    env.call_js(|env| Ok(report_uncaught(env.vm, env.vm.throw(env.value(error)?))?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_fatal_error(location: In<u8>, location_length: usize, message: In<u8>, message_length: usize) -> ! {
    let location = location.text(location_length).unwrap_or_default();
    let message = message.text(message_length).unwrap_or_default();
    _ = Stream::Err.write(&[b"FATAL ERROR: ", location, b" ", message, b"\n"].concat());
    std::process::abort()
}
