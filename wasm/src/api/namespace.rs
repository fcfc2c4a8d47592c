//! The functions of the `WebAssembly` namespace.

use super::idl::{self, attribute, operation};
use super::{Tag, instance, module, streaming};
use crate::compile::{self, Compiled, Options};
use crate::engine::engine;
use crate::link;
use std::cell::Cell;
use upshift_vm::{
    Args, Attributes, BackgroundJob, Base, Function, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Member, Native,
    Object, Promise, Settled, Value, ValueArray, Vm, trace_fields,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::WebAssembly,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        operation("compile", 1, |vm, args| promising(vm, |promise| compile_source(vm, promise, args, 1))),
        operation("validate", 1, validate),
        operation("instantiate", 1, instantiate),
        operation("compileStreaming", 1, streaming::compile_streaming),
        operation("instantiateStreaming", 1, streaming::instantiate_streaming),
        attribute("get JSTag", |vm, _| Ok(Tag::of_javascript(vm)?.into())),
        Member::intrinsic("Module", Intrinsic::WasmModule),
        Member::intrinsic("Instance", Intrinsic::WasmInstance),
        Member::intrinsic("Table", Intrinsic::WasmTable),
        Member::intrinsic("Memory", Intrinsic::WasmMemory),
        Member::intrinsic("Global", Intrinsic::WasmGlobal),
        Member::intrinsic("Tag", Intrinsic::WasmTag),
        Member::intrinsic("Exception", Intrinsic::WasmException),
        Member::intrinsic("CompileError", Intrinsic::WasmCompileError),
        Member::intrinsic("LinkError", Intrinsic::WasmLinkError),
        Member::intrinsic("RuntimeError", Intrinsic::WasmRuntimeError),
        Member::string_tag("WebAssembly"),
    ],
}];

fn validate(vm: &Vm, args: &Args<'_>) -> JsResult {
    let bytes = idl::bytes(vm, args.get(0))?;
    Ok(compile::validate(&bytes, &module::options(vm, args.get(1))?).is_ok().into())
}

/// A new promise, which `begin` has something settle, or rejects by throwing.
pub fn promising(vm: &Vm, begin: impl FnOnce(Gc<Promise>) -> JsResult<()>) -> JsResult {
    let promise = Promise::pending(vm);
    reject_on_throw(vm, promise, begin(promise));
    Ok(promise.into())
}

pub fn reject_on_throw(vm: &Vm, promise: Gc<Promise>, result: JsResult<()>) {
    if let Err(throw) = result {
        promise.reject(vm, vm.catch(throw));
    }
}

/// The data of a continuation: the promise that it is to settle, and two more values.
pub fn pack(vm: &Vm, promise: Gc<Promise>, first: Value, second: Value) -> Value {
    ValueArray::from_slice(vm, &[promise.into(), first, second]).into()
}

pub fn unpack(data: Value) -> (Gc<Promise>, Value, Value) {
    let data = data.cast::<ValueArray>().expect("it was packed");
    (data.get(0).as_promise().expect("it was packed"), data.get(1), data.get(2))
}

fn compile_source(vm: &Vm, promise: Gc<Promise>, args: &Args<'_>, options_index: usize) -> JsResult<()> {
    let bytes = idl::bytes(vm, args.get(0))?;
    compile_later(vm, promise, bytes, module::options(vm, args.get(options_index))?)
}

/// Carries a compilation's result to the callback, which runs in the realm that asked for it.
struct Outcome(Cell<Option<Result<Compiled, String>>>);
trace_fields!(Outcome {} untraced { 0 });

/// The specification's "asynchronously compile a WebAssembly module".
pub fn compile_later(vm: &Vm, promise: Gc<Promise>, bytes: Vec<u8>, options: Options) -> JsResult<()> {
    static FINISH: Native = Native::new("", 2, |vm, args| {
        let outcome = args.get(1).as_instance::<Outcome>().and_then(|outcome| outcome.0.take());
        let compiled = module::accept(vm, "compile", outcome.expect("the job gives one"), true);
        let prototype = vm.intrinsic(Intrinsic::WasmModulePrototype);
        let promise = args.captures().get(0).as_promise().expect("it was captured");
        promise.complete(vm, compiled.map(|compiled| module::create(vm, prototype, compiled)));
        Ok(Value::UNDEFINED)
    });
    module::check_allowed(vm, "compile")?;
    let engine = engine(vm)?;
    let job: BackgroundJob = Box::new(move || {
        let outcome = Outcome(Cell::new(Some(compile::compile(engine, &bytes, &options))));
        Box::new(|vm| Ok(Instance::new(vm, vm.intrinsic(Intrinsic::ObjectPrototype), outcome).into()))
    });
    vm.host().run_in_background(vm, "wasm-compile", job, Function::native(vm, &FINISH, &[promise.into()]).into())
}

fn instantiate(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(compiled) = module::as_module(args.get(0)) else {
        return instantiate_promised(vm, args.get(1), |module| compile_source(vm, module, args, 2));
    };
    promising(vm, |promise| {
        let imports = link::read_imports(vm, &compiled, idl::optional_object(vm, args.get(1))?)?;
        vm.enqueue_continuation(finish_instance, pack(vm, promise, args.get(0), imports.into()));
        Ok(())
    })
}

fn finish_instance(vm: &Vm, data: Value, _: Settled) -> JsResult<()> {
    let (promise, module, imports) = unpack(data);
    let prototype = vm.intrinsic(Intrinsic::WasmInstancePrototype);
    let instance = module::expect_module(vm, module)
        .and_then(|module| instance::create(vm, prototype, &module, imports.cast().expect("it was packed")));
    promise.complete(vm, instance);
    Ok(())
}

/// The specification's "instantiate a promise of a module". `compile` has that promise settled.
pub fn instantiate_promised(vm: &Vm, imports: Value, compile: impl FnOnce(Gc<Promise>) -> JsResult<()>) -> JsResult {
    promising(vm, |promise| {
        idl::optional_object(vm, imports)?;
        let module = Promise::pending(vm);
        compile(module)?;
        module.when_settled(vm, finish_source, pack(vm, promise, imports, Value::UNDEFINED));
        Ok(())
    })
}

fn finish_source(vm: &Vm, data: Value, module: Settled) -> JsResult<()> {
    let (promise, imports, _) = unpack(data);
    let source = module.map_err(|reason| vm.rethrow(reason)).and_then(|module| {
        let compiled = module::expect_module(vm, module)?;
        let imports = link::read_imports(vm, &compiled, imports.as_object())?;
        let instance = instance::create(vm, vm.intrinsic(Intrinsic::WasmInstancePrototype), &compiled, imports)?;
        let source = Object::new(vm);
        source.put(vm, vm.key("module"), module, Attributes::DEFAULT);
        source.put(vm, vm.key("instance"), instance, Attributes::DEFAULT);
        Ok(source.into())
    });
    promise.complete(vm, source);
    Ok(())
}
