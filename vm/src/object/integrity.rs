//! Sealing and freezing.

use super::{Attributes, Descriptor, ElementsKind, FieldInfo, JsArray, Object, ShapeFlags};
use crate::heap::{HeapCell, Kind, ValueArray};
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Integrity {
    /// What no property has at this level.
    pub(super) fn lost(self) -> Attributes {
        if self == Integrity::Frozen { Attributes::METHOD } else { Attributes::CONFIGURABLE }
    }

    pub(super) fn flags(self) -> ShapeFlags {
        if self == Integrity::Frozen { ShapeFlags::SEALED | ShapeFlags::FROZEN } else { ShapeFlags::SEALED }
    }

    fn elements_kind(self) -> ElementsKind {
        if self == Integrity::Frozen { ElementsKind::FROZEN } else { ElementsKind::SEALED }
    }
}

impl Object {
    /// 7.3.15 SetIntegrityLevel
    #[inline]
    pub fn set_integrity(&self, vm: &Vm, level: Integrity) -> JsResult<bool> {
        if self.restrict_at_once(vm, level) { Ok(true) } else { self.restrict_each(vm, level) }
    }

    /// Takes one transition, if the shape and the elements kind can say it all. Returns whether it did.
    #[inline]
    fn restrict_at_once(&self, vm: &Vm, level: Integrity) -> bool {
        let shape = self.complete_shape(vm);
        if shape.exotic.is_some() || shape.is_dictionary() {
            return false;
        }
        if !self.as_array().map_or_else(|| self.has_no_elements(), |array| array.restrict_elements(vm, level)) {
            return false;
        }
        if !shape.flags().contains(level.flags()) {
            self.set_shape(shape.restricted(vm, Some(level)));
        }
        true
    }

    fn restrict_each(&self, vm: &Vm, level: Integrity) -> JsResult<bool> {
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        for &key in self.own_keys(vm)?.iter() {
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if level == Integrity::Frozen {
                let Some(property) = self.get_own_property(vm, key)? else { continue };
                descriptor.writable = property.accessor().is_none().then_some(false);
            }
            self.define_or_throw(vm, key, &descriptor)?;
        }
        Ok(true)
    }

    /// 7.3.16 TestIntegrityLevel, where the shape and the elements kind give the answer.
    #[inline]
    pub fn known_integrity(&self, vm: &Vm, level: Integrity) -> Option<bool> {
        let shape = self.shape(vm);
        if shape.exotic.is_none() && !shape.has(ShapeFlags::NOT_EXTENSIBLE) {
            return Some(false);
        }
        let are_elements_restricted = match self.as_array() {
            Some(array) => array.elements_kind().contains(level.elements_kind()),
            None => self.has_no_elements(),
        };
        (shape.flags().contains(level.flags()) && are_elements_restricted).then_some(true)
    }

    /// 7.3.16 TestIntegrityLevel
    pub fn has_integrity(&self, vm: &Vm, level: Integrity) -> JsResult<bool> {
        if let Some(answer) = self.known_integrity(vm, level) {
            return Ok(answer);
        }
        if self.is_extensible(vm)? {
            return Ok(false);
        }
        let shape = self.complete_shape(vm);
        if shape.exotic.is_none() && !shape.is_dictionary() {
            let is_restricted = |field: FieldInfo| field.key.is_private() || !field.attributes.intersects(level.lost());
            let has_free_length = self.as_array().is_some_and(|array| !array.has_fixed_length());
            return Ok(shape.fields().all(is_restricted)
                && !(level == Integrity::Frozen && has_free_length)
                && !self.has_element_with(level.lost()));
        }
        for &key in self.own_keys(vm)?.iter() {
            if self.get_own_property(vm, key)?.is_some_and(|property| property.attributes.intersects(level.lost())) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl JsArray {
    /// Returns false, having done nothing, for a sparse array.
    fn restrict_elements(&self, vm: &Vm, level: Integrity) -> bool {
        let object = self.object();
        self.settle(vm);
        if object.sparse_elements().is_some() {
            return false;
        }
        // The empty store is shared.
        if object.element_store().is_empty() {
            object.init_elements(ValueArray::new(vm, 1, Value::HOLE));
        }
        object.element_store().header().kind.set(Kind::SealedElements as u8);
        self.widen(level.elements_kind());
        true
    }
}
