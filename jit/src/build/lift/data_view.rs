//! A DataView's accessors, as unaligned accesses to the bytes of its window.

use upshift_vm::Kind;
use upshift_vm::typed_array::ElementType;

use crate::build::Builder;
use crate::ir::{Access, IntOp, NodeId, Op, Type, Width};

impl Builder<'_> {
    /// Stores `value`, or without one loads. `None`, with nothing emitted, for a type that the hardware lacks.
    pub fn access_data_view(
        &mut self,
        element: ElementType,
        [view, index]: [NodeId; 2],
        value: Option<NodeId>,
        is_little_endian: Option<NodeId>,
    ) -> Option<NodeId> {
        let width = Width::of_typed_array(element.kind())?;
        self.require_kind(view, Kind::DataView);
        let index = self.require_int32(index);
        let value = value.map(|value| {
            self.require_type(value, Type::NUMBER);
            self.emit(if element.is_float() { Op::AsFloat64 } else { Op::Truncate }, &[value])
        });
        let is_little_endian = match is_little_endian {
            Some(flag) => self.emit(Op::Truthy { given: Type::ANY, likely: Type::BOOLEAN }, &[flag]),
            None => self.graph.boolean(false),
        };

        let window = self.load(Access::VIEW_WINDOW, view, Type::OTHER_OBJECT);
        let rest = self.int(width.bytes() - 1);
        let last = self.emit(Op::Int(IntOp::Add), &[index, rest]);
        self.require_typed_element(Kind::Uint8Array, window, last);
        let (_, data, index) = self.require_typed_element(Kind::Uint8Array, window, index);
        let access = |b: &mut Self, swaps| match value {
            Some(value) => {
                b.emit(Op::StoreBytes { width, swaps }, &[value, data, index]);
                b.undefined()
            }
            None => b.emit_typed(Op::LoadBytes { width, swaps }, &[data, index], width.element_type()),
        };
        let result = self.choose(is_little_endian, |b| access(b, false), |b| access(b, true));
        Some(if element == ElementType::Uint32 && value.is_none() { self.uint32(result, true) } else { result })
    }
}
