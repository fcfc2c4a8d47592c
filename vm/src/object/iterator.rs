//! The slots of an Array Iterator. Native code makes and steps one in line, so each slot is a value.

use crate::collection::Yields;
use crate::{CommonShape, Field, Gc, Instance, Object, Value, Vm, trace_fields};
use std::mem::offset_of;

#[repr(C)]
pub struct ArrayIterator {
    /// `undefined`, once the iterator is done.
    object: Field,
    /// A whole number, which is an int32 if it can be.
    index: Field,
    yields: Field,
}
trace_fields!(ArrayIterator { object, index, yields });

impl ArrayIterator {
    pub const OBJECT_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, object);
    pub const INDEX_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, index);
    pub const YIELDS_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, yields);

    pub fn create(vm: &Vm, object: Gc<Object>, index: u64, yields: Yields) -> Value {
        let [object, index, yields] = [object.into(), index.into(), Value::int(yields as i32)].map(Field::new);
        let slots = ArrayIterator { object, index, yields };
        Instance::with_shape(vm, vm.common_shape(CommonShape::ArrayIterator), slots).into()
    }

    #[inline]
    pub fn source(&self) -> Option<Gc<Object>> {
        self.object.get().as_object()
    }

    #[inline]
    pub fn index(&self) -> u64 {
        let index = self.index.get();
        index.as_int().map_or_else(|| index.as_number().unwrap_or_default() as u64, |int| int as u64)
    }

    #[inline]
    pub fn yields(&self) -> Yields {
        [Yields::Keys, Yields::Values, Yields::Entries][self.yields.get().as_int().unwrap_or_default() as usize]
    }

    #[inline]
    pub fn advance(&self) {
        self.index.init((self.index() + 1).into());
    }

    #[inline]
    pub fn finish(&self) {
        self.object.init(Value::UNDEFINED);
    }
}
