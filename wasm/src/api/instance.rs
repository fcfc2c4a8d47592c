//! `WebAssembly.Instance`

use super::idl::{self, attribute};
use super::module::expect_module;
use crate::compile::Compiled;
use crate::link;
use std::sync::Arc;
use upshift_vm::{Args, Field, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Object, ValueArray, Vm, trace_fields};

pub static INTRINSICS: &[IntrinsicSpec] = interface!(
    "Instance",
    1,
    construct,
    WasmInstance[],
    WasmInstancePrototype[attribute("get exports", |vm, args| Ok(args.this_instance::<Exports>(vm)?.0.get().into()))]
);

/// Only the exports keep the store alive.
struct Exports(Field<Gc<Object>>);
trace_fields!(Exports { 0 });

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let module = expect_module(vm, args.get(0))?;
    let imports = idl::optional_object(vm, args.get(1))?;
    let prototype = args.new_prototype(vm, Intrinsic::WasmInstancePrototype)?;
    create(vm, prototype, &module, link::read_imports(vm, &module, imports)?)
}

pub fn create(vm: &Vm, prototype: Gc<Object>, module: &Arc<Compiled>, imports: Gc<ValueArray>) -> JsResult {
    let exports = link::instantiate(vm, module, imports)?;
    Ok(Instance::new(vm, prototype, Exports(Field::new(exports))).into())
}
