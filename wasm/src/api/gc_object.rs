//! Exported GC Objects: structs and arrays, which JavaScript can only hold and pass back.

use crate::errors::allocated;
use crate::store::{Store, StoreCell};
use upshift_vm::{
    Descriptor, Exotic, Field, Gc, Instance, JsResult, Kind, Layout, Object, Property, PropertyKey, Shape, Throw,
    Value, Vm, trace_fields,
};
use wasmtime::{AnyRef, OwnedRooted, Rooted};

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
