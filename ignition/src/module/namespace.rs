//! 10.4.6 Module Namespace Exotic Objects

use upshift_vm::{
    Attributes, Descriptor, Exotic, Field, Gc, Instance, JsResult, Kind, Layout, List, Name, Object, Property,
    PropertyKey, Shape, ShapeFlags, Value, ValueArray, Vm, trace_fields,
};

use super::{FIRST_SLOT, Module, link, new_cell};

/// Its exports are resolved on first use, since those may be namespaces in turn.
struct Namespace {
    module: Field<Module>,
    /// A dictionary from each name to its cell.
    cells: Field<Option<Gc<Object>>>,
    /// The names as strings, sorted.
    names: Field<Gc<ValueArray>>,
}
trace_fields!(Namespace { module, cells, names });

const EXPORT: Attributes = Attributes::WRITABLE.union(Attributes::ENUMERABLE);

/// 16.2.1.13 GetModuleNamespace
pub fn object(vm: &Vm, module: Module) -> Value {
    cell(vm, module).get(FIRST_SLOT)
}

/// The cell that an import of the namespace object is bound to.
pub fn cell(vm: &Vm, module: Module) -> Gc<ValueArray> {
    module.namespace.get().unwrap_or_else(|| {
        let layout = Layout { exotic: Some(&NamespaceExotic), ..Layout::of(Kind::Instance) };
        let shape = Shape::new_root(vm, None, layout, ShapeFlags::empty());
        let slots =
            Namespace { module: Field::new(module), cells: Field::default(), names: Field::new(vm.empty_array()) };
        let object = Instance::with_shape(vm, shape, slots).object();
        object.put(vm, vm.name(Name::SymbolToStringTag), vm.intern("Module"), Attributes::FROZEN);
        object.ordinary_prevent_extensions(vm);
        let cell = new_cell(vm, object.into());
        module.namespace.set(&*module, Some(cell));
        cell
    })
}

fn slots_of(object: Gc<Object>) -> Gc<Instance<Namespace>> {
    object.instance().expect("the object is a namespace")
}

fn cells_of(vm: &Vm, object: Gc<Object>) -> Gc<Object> {
    let namespace = slots_of(object);
    namespace.cells.get().unwrap_or_else(|| {
        let module = namespace.module.get();
        let mut candidates = Vec::from_iter(link::exported_names(module));
        candidates.sort_unstable_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
        let cells = Object::with_prototype(vm, None);
        let mut names = List::new(vm);
        cells.make_watchable(vm);
        for name in candidates {
            if let Ok(cell) = link::resolve_export(vm, module, name) {
                cells.put(vm, vm.key(name), cell, Attributes::DEFAULT);
                names.push(vm, vm.key(name).to_value(vm));
            }
        }
        namespace.names.set(&*namespace, ValueArray::from_slice(vm, &names));
        namespace.cells.set(&*namespace, Some(cells));
        cells
    })
}

fn find(vm: &Vm, object: Gc<Object>, key: PropertyKey) -> Option<Gc<ValueArray>> {
    cells_of(vm, object).ordinary_get_own_property(vm, key)?.value.cast()
}

struct NamespaceExotic;

impl Exotic for NamespaceExotic {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_symbol().is_none()
    }

    fn binding(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> Option<(Gc<ValueArray>, u32)> {
        find(vm, object, key).filter(|cell| !cell.get(FIRST_SLOT).is_hole()).map(|cell| (cell, FIRST_SLOT as u32))
    }

    /// 10.4.6.5
    fn get_own_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>> {
        match find(vm, object, key).map(|cell| cell.get(FIRST_SLOT)) {
            Some(Value::HOLE) => Err(vm.reference_error(format_args!("Cannot access '{key}' before initialization"))),
            value => Ok(value.map(|value| Property::new(value, EXPORT))),
        }
    }

    /// 10.4.6.6
    fn define_own_property(
        &self,
        vm: &Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        Ok(descriptor.is_compatible(vm, false, Some(current))
            && descriptor.writable != Some(false)
            && descriptor.value.is_none_or(|value| value.same_value(vm, current.value)))
    }

    /// 10.4.6.7
    fn has_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(find(vm, object, key).is_some())
    }

    /// 10.4.6.9
    fn set(&self, _: &Vm, _: Gc<Object>, _: PropertyKey, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    /// 10.4.6.10
    fn delete(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(find(vm, object, key).is_none())
    }

    /// 10.4.6.11
    fn own_keys(&self, vm: &Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        cells_of(vm, object);
        let mut keys = List::new(vm);
        for name in slots_of(object).names.get().values() {
            keys.push(vm, name.to_property_key(vm)?);
        }
        keys.extend(vm, object.ordinary_own_keys(vm).iter().copied());
        Ok(keys)
    }
}
