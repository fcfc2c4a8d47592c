//! A DataView's internal slots.

use super::{ArrayBuffer, ElementType, TypedArray};
use crate::{Field, Gc, Instance, Intrinsic, JsResult, Kind, Layout, Loan, Object, Shape, Vm, trace_fields};
use std::cell::Cell;

#[repr(C)]
pub struct DataView {
    /// A hidden array of the same bytes, which follows the buffer as any typed array does.
    pub window: Field<Gc<Instance<TypedArray>>>,
}
trace_fields!(DataView { window });

impl DataView {
    pub const WINDOW_OFFSET: usize = Instance::<DataView>::DATA_OFFSET;

    /// With no `length` it tracks the buffer's.
    pub fn new(
        vm: &Vm,
        prototype: Gc<Object>,
        buffer: Gc<Instance<ArrayBuffer>>,
        offset: usize,
        length: Option<usize>,
    ) -> Gc<Instance<DataView>> {
        let of_bytes = vm.intrinsic(Intrinsic::Uint8ArrayPrototype);
        let window = Field::new(TypedArray::view(vm, of_bytes, ElementType::Uint8, buffer, offset, length));
        Instance::with_shape(vm, Shape::root(vm, Some(prototype), Layout::of(Kind::DataView)), DataView { window })
    }

    /// The bytes in view, as [`TypedArray::bytes`] gives them. Throws if the view is out of bounds.
    #[inline]
    pub fn bytes(&self, vm: &Vm) -> JsResult<Loan<[Cell<u8>]>> {
        let window = self.window.get();
        if window.is_out_of_bounds() {
            return Err(vm.type_error("The DataView is out of bounds, or its ArrayBuffer is detached"));
        }
        window.current_length(vm);
        Ok(window.bytes())
    }
}
