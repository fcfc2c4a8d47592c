//! `WebAssembly.Global`

use super::idl::{self, ATTRIBUTE, Dictionary, operation};
use crate::errors::allocated;
use crate::store::{Stateful, Store, StoreCell};
use crate::values;
use upshift_vm::{Args, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Member, MemberValue, Native, Value, Vm};
use wasmtime::{Global, GlobalType, Mutability};

const VALUE: MemberValue =
    MemberValue::Accessor(Some(Native::new("get value", 0, get)), Some(Native::new("set value", 1, set)));

pub static INTRINSICS: &[IntrinsicSpec] = interface!(
    "Global",
    1,
    construct,
    WasmGlobal[],
    WasmGlobalPrototype[operation("valueOf", 0, get), Member::new("value", VALUE).attributes(ATTRIBUTE)]
);

pub fn as_global(value: Value) -> Option<Gc<Instance<Stateful>>> {
    value.as_instance::<Stateful>().filter(|object| object.native().into_global().is_some())
}

pub fn exported_global(vm: &Vm, store: &Store, global: Global) -> Value {
    Instance::new(vm, vm.intrinsic(Intrinsic::WasmGlobalPrototype), Stateful::new(store, global.into(), true)).into()
}

/// Where `this` is now. Converting a number runs the program, which may move it.
fn this(vm: &Vm, args: &Args<'_>) -> JsResult<(StoreCell, Global)> {
    let object = args.this_instance::<Stateful>(vm)?;
    Ok((object.home.get(), object.native().into_global().ok_or_else(|| args.incompatible_receiver(vm))?))
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let descriptor = Dictionary::new(vm, args.get(0))?;
    let mutability = if descriptor.flag(vm, "mutable")? { Mutability::Var } else { Mutability::Const };
    let ty = idl::value_type(vm, descriptor.required(vm, "value")?)?;
    if values::is_opaque(&ty) {
        return Err(values::incompatible(vm));
    }
    let prototype = args.new_prototype(vm, Intrinsic::WasmGlobalPrototype)?;
    let store = crate::link::store_for_values(vm, &ty)?;
    let global = store.scope(|| {
        let value = idl::value_or_default(vm, &store, args.get(1).defined(), &ty)?;
        allocated(vm, Global::new(store.native(), GlobalType::new(ty, mutability), value))
    })?;
    Ok(Instance::new(vm, prototype, Stateful::new(&store, global.into(), false)).into())
}

fn get(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (store, global) = this(vm, args)?;
    store.scope(|| values::to_js(vm, &store, global.get(store.native())))
}

fn set(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (store, global) = this(vm, args)?;
    let ty = global.ty(store.native());
    if ty.mutability().is_const() {
        return Err(vm.type_error("set WebAssembly.Global.value: Can't set the value of an immutable global."));
    }
    store.scope(|| {
        let value = values::to_wasm(vm, &store, args.get(0), ty.content())?;
        let (store, global) = this(vm, args)?;
        allocated(vm, global.set(store.native(), value)).map(|()| Value::UNDEFINED)
    })
}
