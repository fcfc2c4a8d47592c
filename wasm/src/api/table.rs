//! `WebAssembly.Table`

use super::idl::{self, Address, Dictionary, attribute, operation};
use crate::errors::allocated;
use crate::store::{MAX_TABLE_LENGTH, Stateful, Store, StoreCell};
use crate::values;
use upshift_vm::{Args, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Throw, Value, Vm};
use wasmtime::{Ref, RefType, Table, TableType};

pub static INTRINSICS: &[IntrinsicSpec] = interface!(
    "Table",
    1,
    construct,
    WasmTable[],
    WasmTablePrototype[
        attribute("get length", length),
        operation("grow", 1, grow),
        operation("set", 1, set),
        operation("get", 1, get),
    ]
);

pub fn as_table(value: Value) -> Option<Gc<Instance<Stateful>>> {
    value.as_instance::<Stateful>().filter(|object| object.native().into_table().is_some())
}

pub fn exported_table(vm: &Vm, store: &Store, table: Table) -> Value {
    Instance::new(vm, vm.intrinsic(Intrinsic::WasmTablePrototype), Stateful::new(store, table.into(), true)).into()
}

/// Where `this` is now. Converting an index runs the program, which may move it.
fn this(vm: &Vm, args: &Args<'_>) -> JsResult<(StoreCell, Table)> {
    let object = args.this_instance::<Stateful>(vm)?;
    Ok((object.home.get(), object.native().into_table().ok_or_else(|| args.incompatible_receiver(vm))?))
}

fn type_of_this(vm: &Vm, args: &Args<'_>) -> JsResult<(Address, RefType)> {
    let (store, table) = this(vm, args)?;
    let ty = table.ty(store.native());
    Ok((Address::of(ty.is_64()), ty.element().clone()))
}

fn element(vm: &Vm, store: &Store, value: Option<Value>, ty: RefType) -> JsResult<Ref> {
    Ok(idl::value_or_default(vm, store, value, &ty.into())?.ref_().expect("it has a reference type"))
}

fn out_of_bounds(vm: &Vm, index: u64) -> Throw {
    vm.range_error(format_args!("WebAssembly.Table: invalid index {index}"))
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let descriptor = Dictionary::new(vm, args.get(0))?;
    let Some(element_type) = idl::value_type(vm, descriptor.required(vm, "element")?)?.as_ref().cloned() else {
        return Err(vm.type_error("WebAssembly.Table(): Property 'element' must be a reference type"));
    };
    let limits = descriptor.limits(vm)?;
    if limits.initial > MAX_TABLE_LENGTH as u64 {
        return Err(
            vm.range_error(format_args!("WebAssembly.Table(): A table has at most {MAX_TABLE_LENGTH} elements"))
        );
    }
    let prototype = args.new_prototype(vm, Intrinsic::WasmTablePrototype)?;
    let ty = match limits.address {
        Address::I32 => TableType::new(element_type.clone(), limits.initial as u32, limits.maximum.map(|n| n as u32)),
        Address::I64 => TableType::new64(element_type.clone(), limits.initial, limits.maximum),
    };
    let store = crate::link::store_for_values(vm, &element_type.clone().into())?;
    let table = store.scope(|| {
        let filler = element(vm, &store, args.get(1).defined(), element_type)?;
        allocated(vm, Table::new(store.native(), ty, filler))
    })?;
    vm.heap.add_external_bytes(limits.initial as usize * size_of::<usize>());
    Ok(Instance::new(vm, prototype, Stateful::new(&store, table.into(), false)).into())
}

fn length(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (store, table) = this(vm, args)?;
    Ok(type_of_this(vm, args)?.0.value(vm, table.size(store.native())))
}

fn grow(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (address, ty) = type_of_this(vm, args)?;
    let added = address.read(vm, args.get(0))?;
    let (store, table) = this(vm, args)?;
    store.scope(|| {
        let filler = element(vm, &store, args.values.get(1).copied(), ty)?;
        match table.grow(store.native(), added, filler) {
            Ok(before) => Ok(address.value(vm, before)),
            Err(_) => Err(vm.range_error(format_args!("WebAssembly.Table.grow(): failed to grow table by {added}"))),
        }
    })
}

fn get(vm: &Vm, args: &Args<'_>) -> JsResult {
    let index = type_of_this(vm, args)?.0.read(vm, args.get(0))?;
    let (store, table) = this(vm, args)?;
    store.scope(|| {
        let element = table.get(store.native(), index).ok_or_else(|| out_of_bounds(vm, index))?;
        values::to_js(vm, &store, element.into())
    })
}

fn set(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (address, ty) = type_of_this(vm, args)?;
    if values::is_opaque(&ty.clone().into()) {
        return Err(values::incompatible(vm));
    }
    let index = address.read(vm, args.get(0))?;
    let (store, table) = this(vm, args)?;
    store.scope(|| {
        let element = element(vm, &store, args.values.get(1).copied(), ty)?;
        table.set(store.native(), index, element).map_err(|_| out_of_bounds(vm, index))?;
        Ok(Value::UNDEFINED)
    })
}
