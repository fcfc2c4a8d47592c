//! Copying one object's properties into another: spread, rest and `Object.assign`.

use super::{Object, Shape, ShapeFlags};
use crate::events::Work;
use crate::heap::{Field, Gc, HeapCell, Kind, Space, ValueArray};
use crate::ic::Access;
use crate::{Intrinsic, JsResult, PropertyKey, Value, Vm};

impl Shape {
    /// Whether `{ ...object }` can have this shape of `object` itself.
    #[inline]
    pub(crate) fn is_clonable(&self, vm: &Vm) -> bool {
        self.kind == Kind::Object
            && self.exotic.is_none()
            && !self.has(ShapeFlags::DICTIONARY | ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::IRREGULAR)
            && self.prototype() == Some(vm.intrinsic(Intrinsic::ObjectPrototype))
    }
}

impl Object {
    /// `{ ...source }`
    pub fn spread(vm: &Vm, source: Value) -> JsResult<Gc<Object>> {
        let original = source.as_object().filter(|object| object.has_no_elements());
        if let Some(original) = original.filter(|object| object.shape(vm).is_clonable(vm)) {
            return Ok(original.clone_fields(vm));
        }
        let copy = Object::new(vm);
        copy.copy_properties(vm, Access::Define, source, &[])?;
        Ok(copy)
    }

    /// An object of the same fast shape, with no elements.
    #[inline]
    pub(crate) fn clone_fields(&self, vm: &Vm) -> Gc<Object> {
        let shape = self.shape(vm);
        let mut blank = Object::blank(vm);
        if shape.field_count() > shape.in_object() {
            let properties = ValueArray::from_slice(vm, self.property_array().values());
            // The identity hash is not copied.
            properties.set(0, Value::UNDEFINED);
            blank.properties = Field::new(properties.into());
        }
        let first = (self.gc().address() + size_of::<Object>()) as *const Value;
        // SAFETY: these fields lie in this object, which the slice pins.
        let inside = unsafe { std::slice::from_raw_parts(first, shape.field_count().min(shape.in_object())) };
        Object::fill(vm, Space::Young, shape, blank, inside)
    }

    /// With `Access::Define` it is 7.3.25 CopyDataProperties, and with a strict `Access::Set` a step of `Object.assign`.
    #[inline]
    pub fn copy_properties(&self, vm: &Vm, access: Access, source: Value, excluded: &[PropertyKey]) -> JsResult<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = source.to_object(vm)?;
        if vm.megamorphic.try_copy(vm, access, self.gc(), source, excluded) {
            return Ok(());
        }
        vm.charge_with(Work::PropertySearch, || 2 * crate::events::Size::of(vm, source.into()));
        self.copy_each(vm, access, source, excluded)
    }

    #[inline(never)]
    fn copy_each(&self, vm: &Vm, access: Access, source: Gc<Object>, excluded: &[PropertyKey]) -> JsResult<()> {
        let is_table = source.shape(vm).is_dictionary();
        let copy = |key, value| {
            if is_table {
                self.expect_computed_key(vm, key);
            }
            match access {
                Access::Define => self.create_data_property_or_throw(vm, key, value),
                _ => self.set(vm, key, value),
            }
        };
        source.for_each_enumerable(vm, |key| !excluded.contains(&key), copy)
    }

    /// Gives a fast object room for the fields of `shape`.
    #[inline]
    pub(crate) fn reserve_fields(&self, vm: &Vm, shape: Gc<Shape>) {
        let needed = shape.field_count().saturating_sub(shape.in_object());
        let old = self.property_array();
        if needed > 0 && needed >= old.len() {
            // A copy is often given one more.
            let new = ValueArray::new_in(vm, Space::Young, old.values(), needed + 2, Value::UNDEFINED);
            self.properties.set(self, new.into());
        }
    }
}
