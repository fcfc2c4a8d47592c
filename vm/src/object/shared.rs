//! Arrays that share their elements with the literal that made them, until they are first changed.
//!
//! Loads read a shared store like any other. Nothing can write to it, since it is of a kind of its own, and its arrays are
//! [`ElementsKind::READ_ONLY`]. A change takes the slow path, which [unshares](JsArray::unshare) the array first. That costs
//! more than a copy would have, so the store is then *retired*, and the literal's later arrays are copies from the start.

use super::{ElementsKind, JsArray};
use crate::heap::{Gc, HeapCell, Kind, ValueArray};
use crate::{CommonShape, Vm};

/// Fewer elements are copied about as quickly.
const MIN_LENGTH: usize = 8;

impl JsArray {
    /// A new array like this one, which is a literal's model, and which no program can reach.
    pub fn instantiate(&self, vm: &Vm) -> Gc<JsArray> {
        let shape = vm.common_shape(CommonShape::Array);
        let values = self.values().expect("a literal is dense");
        if values.len() >= MIN_LENGTH && !self.is_shared() {
            self.object().element_store().header().kind.set(Kind::SharedElements as u8);
            self.widen(ElementsKind::READ_ONLY);
        }
        let Some(store) = self.store_to_share() else {
            let copy = ValueArray::from_slice(vm, values);
            return JsArray::from_parts(vm, shape, copy, values.len(), self.elements_kind().of_contents());
        };
        JsArray::from_parts(vm, shape, store, values.len(), self.elements_kind())
    }

    /// A model's store, while none of its arrays has been changed.
    pub fn store_to_share(&self) -> Option<Gc<ValueArray>> {
        Some(self.object().element_store()).filter(|store| Kind::of(store.header()) == Kind::SharedElements)
    }

    #[inline(always)]
    fn is_shared(&self) -> bool {
        self.elements_kind() & ElementsKind::RESTRICTED == ElementsKind::READ_ONLY
    }

    /// Gives a shared array a store of its own.
    #[inline]
    pub fn unshare(&self, vm: &Vm) {
        if self.is_shared() {
            self.copy_store(vm);
        }
    }

    #[cold]
    fn copy_store(&self, vm: &Vm) {
        let object = self.object();
        object.element_store().header().kind.set(Kind::SealedElements as u8);
        let copy = ValueArray::from_slice(vm, object.element_store().values());
        object.elements.set(&*object, copy.into());
        self.elements_kind.update(|kind| kind - ElementsKind::READ_ONLY);
    }
}
