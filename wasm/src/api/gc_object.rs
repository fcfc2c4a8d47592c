//! Exported GC Objects: structs and arrays, which JavaScript can only hold and pass back.

use crate::errors::allocated;
use crate::store::{Store, StoreCell};
use upshift_vm::{
    Descriptor, Exotic, Field, Gc, Instance, JsResult, Kind, Layout, Object, Property, PropertyKey, Shape, Throw,
    Value, Vm, trace_fields,
};
use wasmtime::{AnyRef, OwnedRooted, Rooted, StorageType, ValType};

pub struct GcObject {
    pub store: Field<StoreCell>,
    native: OwnedRooted<AnyRef>,
}
trace_fields!(GcObject { store } untraced { native });

impl GcObject {
    pub fn wrap(vm: &Vm, store: &Store, reference: Rooted<AnyRef>) -> JsResult {
        if let Some(known) = store.find_wrapper(vm, reference)? {
            return Ok(known);
        }
        store.weigh_wrapper(vm, allocated(vm, array_bytes(store, reference))?);
        let shape = Shape::root(vm, None, Layout { exotic: Some(&Opaque), ..Layout::of(Kind::Instance) });
        let native = allocated(vm, reference.to_owned_rooted(store.native()))?;
        let wrapper = Instance::with_shape(vm, shape, GcObject { store: Field::new(store.cell()), native }).into();
        store.add_wrapper(vm, reference, wrapper)?;
        Ok(wrapper)
    }

    /// Rooted in the current scope of its store.
    pub fn reference(&self) -> Rooted<AnyRef> {
        self.native.to_rooted(self.store.get().native())
    }
}

/// Roughly. It is 0 for a struct.
fn array_bytes(store: &Store, reference: Rooted<AnyRef>) -> wasmtime::Result<usize> {
    let Some(array) = reference.as_array(store.native())? else { return Ok(0) };
    let element_bytes = match array.ty(store.native())?.element_type() {
        StorageType::I8 => 1,
        StorageType::I16 => 2,
        StorageType::ValType(ValType::I64 | ValType::F64) => 8,
        StorageType::ValType(ValType::V128) => 16,
        StorageType::ValType(_) => 4,
    };
    Ok(array.len(store.native())? as usize * element_bytes)
}

struct Opaque;

fn refuse(vm: &Vm) -> Throw {
    vm.type_error("WebAssembly objects are opaque")
}

impl Exotic for Opaque {
    fn intercepts(&self, _: &Vm, _: PropertyKey) -> bool {
        true
    }

    fn get_own_property(&self, _: &Vm, _: Gc<Object>, _: PropertyKey) -> JsResult<Option<Property>> {
        Ok(None)
    }

    fn define_own_property(&self, _: &Vm, _: Gc<Object>, _: PropertyKey, _: &Descriptor) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &Vm, _: Gc<Object>, _: PropertyKey) -> JsResult<bool> {
        Err(refuse(vm))
    }

    fn set(&self, vm: &Vm, _: Gc<Object>, _: PropertyKey, _: Value, _: Value) -> JsResult<bool> {
        Err(refuse(vm))
    }

    fn set_prototype(&self, _: &Vm, _: Gc<Object>, _: Option<Gc<Object>>) -> JsResult<bool> {
        Ok(false)
    }

    fn is_extensible(&self, _: &Vm, _: Gc<Object>) -> JsResult<bool> {
        Ok(false)
    }

    fn prevent_extensions(&self, _: &Vm, _: Gc<Object>) -> JsResult<bool> {
        Ok(false)
    }
}
