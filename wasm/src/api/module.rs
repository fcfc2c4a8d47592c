//! `WebAssembly.Module`

use super::idl::{self, Dictionary, operation};
use crate::compile::{self, Compiled, Options, Source};
use crate::engine::engine;
use crate::errors::compile_error;
use std::sync::Arc;
use upshift_vm::events::Activity;
use upshift_vm::typed_array::ArrayBuffer;
use upshift_vm::{
    Args, Attributes, Gc, Instance, Intrinsic, IntrinsicSpec, JsArray, JsResult, Object, Portable, Portables, Value,
    Vm, trace_fields,
};
use wasmparser::ExternalKind;
use wasmtime::ExternType;

pub static INTRINSICS: &[IntrinsicSpec] = interface!(
    "Module",
    1,
    construct,
    WasmModule[
        operation("imports", 1, imports),
        operation("exports", 1, exports),
        operation("customSections", 2, custom_sections),
    ],
    WasmModulePrototype[]
);

struct Module(Arc<Compiled>);
trace_fields!(Module {} untraced { 0 });

impl Portable for Compiled {
    fn revive(self: Arc<Self>, vm: &Vm) -> JsResult {
        if vm.flags.jitless {
            return Err(vm.type_error("There is no WebAssembly under --jitless"));
        }
        Ok(create(vm, vm.intrinsic(Intrinsic::WasmModulePrototype), self))
    }
}

pub fn create(vm: &Vm, prototype: Gc<Object>, compiled: Arc<Compiled>) -> Value {
    Portables::recognize_with(vm, super::portable);
    Instance::new(vm, prototype, Module(compiled)).into()
}

pub fn as_module(value: Value) -> Option<Arc<Compiled>> {
    Some(value.as_instance::<Module>()?.0.clone())
}

pub fn expect_module(vm: &Vm, value: Value) -> JsResult<Arc<Compiled>> {
    as_module(value).ok_or_else(|| vm.type_error("WebAssembly: Argument 0 must be a WebAssembly.Module"))
}

pub fn options(vm: &Vm, value: Value) -> JsResult<Options> {
    let dictionary = Dictionary::new(vm, value)?;
    let mut options = Options::default();
    if let Some(sets) = dictionary.get(vm, "builtins")? {
        options.builtins = idl::sequence(vm, sets)?.iter().map(|&set| idl::text(vm, set)).collect::<JsResult<_>>()?;
    }
    let constants = dictionary.get(vm, "importedStringConstants")?.filter(|name| !name.is_null());
    options.string_constants = constants.map(|name| idl::text(vm, name)).transpose()?;
    Ok(options)
}

pub fn check_allowed(vm: &Vm, caller: &str) -> JsResult<()> {
    if vm.realm().compiles_wasm.get() {
        return Ok(());
    }
    Err(compile_error(vm, format_args!("WebAssembly.{caller}(): Wasm code generation disallowed by embedder")))
}

/// Takes a compilation's result on the engine's thread.
pub fn accept(vm: &Vm, caller: &str, result: Result<Compiled, String>, background: bool) -> JsResult<Arc<Compiled>> {
    let compiled = result.map_err(|problem| compile_error(vm, format_args!("WebAssembly.{caller}(): {problem}")))?;
    compiled.report(vm, background);
    Ok(Arc::new(compiled))
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let bytes = idl::bytes(vm, args.get(0))?;
    let options = options(vm, args.get(1))?;
    let prototype = args.new_prototype(vm, Intrinsic::WasmModulePrototype)?;
    check_allowed(vm, "Module")?;
    let _activity = vm.events.enter(Activity::Compilers);
    let compiled = accept(vm, "Module", compile::compile(engine(vm)?, &bytes, &options), false)?;
    Ok(create(vm, prototype, compiled))
}

pub fn kind_of(ty: &ExternType) -> ExternalKind {
    match ty {
        ExternType::Func(_) => ExternalKind::Func,
        ExternType::Table(_) => ExternalKind::Table,
        ExternType::Memory(_) => ExternalKind::Memory,
        ExternType::Global(_) => ExternalKind::Global,
        ExternType::Tag(_) => ExternalKind::Tag,
    }
}

fn descriptor(vm: &Vm, names: &[(&str, &str)], kind: ExternalKind) -> Value {
    let kind = match kind {
        ExternalKind::Func | ExternalKind::FuncExact => "function",
        ExternalKind::Table => "table",
        ExternalKind::Memory => "memory",
        ExternalKind::Global => "global",
        ExternalKind::Tag => "tag",
    };
    let descriptor = Object::new(vm);
    for (key, text) in names.iter().chain(&[("kind", kind)]) {
        descriptor.put(vm, vm.key(key), vm.string(text), Attributes::DEFAULT);
    }
    descriptor.into()
}

fn imports(vm: &Vm, args: &Args<'_>) -> JsResult {
    let list = JsArray::new(vm);
    let module = expect_module(vm, args.get(0))?;
    for import in module.imports.iter().filter(|import| matches!(import.source, Source::Program)) {
        list.push(vm, descriptor(vm, &[("module", &import.module), ("name", &import.name)], kind_of(&import.ty)));
    }
    Ok(list.into())
}

fn exports(vm: &Vm, args: &Args<'_>) -> JsResult {
    let list = JsArray::new(vm);
    for export in &expect_module(vm, args.get(0))?.exports {
        list.push(vm, descriptor(vm, &[("name", &export.name)], export.kind));
    }
    Ok(list.into())
}

fn custom_sections(vm: &Vm, args: &Args<'_>) -> JsResult {
    let module = expect_module(vm, args.get(0))?;
    if args.values.len() < 2 {
        return Err(vm.type_error("WebAssembly.Module.customSections(): Argument 1 is required"));
    }
    let wanted = args.get(1).to_js_string(vm)?.to_utf16();
    let list = JsArray::new(vm);
    for (_, contents) in module.custom_sections.iter().filter(|(name, _)| name.encode_utf16().eq(wanted.clone())) {
        list.push(vm, ArrayBuffer::from_bytes(vm, contents)?.into());
    }
    Ok(list.into())
}
