//! The functions that take a `Response`. They read all of its body, and then compile.

use super::namespace::{compile_later, instantiate_promised, pack, promising, reject_on_throw, unpack};
use super::{idl, module};
use upshift_vm::{Args, Gc, JsResult, Promise, Settled, Value, Vm};

pub fn compile_streaming(vm: &Vm, args: &Args<'_>) -> JsResult {
    promising(vm, |promise| await_response(vm, promise, args.get(0), args.get(1)))
}

pub fn instantiate_streaming(vm: &Vm, args: &Args<'_>) -> JsResult {
    instantiate_promised(vm, args.get(1), |promise| await_response(vm, promise, args.get(0), args.get(2)))
}

fn await_response(vm: &Vm, promise: Gc<Promise>, source: Value, options: Value) -> JsResult<()> {
    vm.await_value(source, on_response, pack(vm, promise, options, Value::UNDEFINED))
}

fn on_response(vm: &Vm, data: Value, response: Settled) -> JsResult<()> {
    let body = response.map_err(|reason| vm.rethrow(reason)).and_then(|response| read_body(vm, response));
    reject_on_throw(vm, unpack(data).0, body.and_then(|body| vm.await_value(body, on_body, data)));
    Ok(())
}

fn read_body(vm: &Vm, response: Value) -> JsResult {
    let get = |name| response.get(vm, vm.key(name));
    let class = vm.global().get(vm, vm.key("Response"))?;
    if !class.is_callable() || !response.instance_of(vm, class)? {
        return Err(vm.type_error("The \"source\" argument must be an instance of Response or a Promise of one"));
    }
    let media_type = get("headers")?.invoke(vm, vm.key("get"), &[vm.string("Content-Type").into()])?;
    let media_type = idl::text(vm, media_type)?;
    if !media_type.eq_ignore_ascii_case("application/wasm") {
        return Err(vm.type_error(format_args!("WebAssembly response has unsupported MIME type '{media_type}'")));
    }
    if !get("ok")?.to_boolean() {
        return Err(vm.type_error(format_args!("WebAssembly response has status code {:?}", get("status")?)));
    }
    response.invoke(vm, vm.key("arrayBuffer"), &[])
}

fn on_body(vm: &Vm, data: Value, body: Settled) -> JsResult<()> {
    let (promise, options, _) = unpack(data);
    let bytes = body.map_err(|reason| vm.rethrow(reason)).and_then(|body| idl::bytes(vm, body));
    let begun = bytes.and_then(|bytes| compile_later(vm, promise, bytes, module::options(vm, options)?));
    reject_on_throw(vm, promise, begun);
    Ok(())
}
