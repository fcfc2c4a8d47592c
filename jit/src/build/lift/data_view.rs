//! A DataView's accessors, as unaligned accesses to the bytes of its window.

use upshift_vm::Kind;
use upshift_vm::typed_array::ElementType;

use crate::build::Builder;
use crate::ir::{Access, Compare, IntOp, NodeId, Op, Reason, Type, Width};

impl Builder<'_> {
    /// Stores `value`, or without one loads.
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
        let value = value.map(|value| self.encode_element(element.kind(), value));
        let is_little_endian = match is_little_endian {
            Some(flag) => self.emit(Op::Truthy { given: Type::ANY, likely: Type::BOOLEAN }, &[flag]),
            None => self.graph.boolean(false),
        };

        let window = self.load(Access::VIEW_WINDOW, view, Type::OTHER_OBJECT);
        let (data, index) = self.require_bytes(window, index, width.bytes());
        let access = |b: &mut Self, swaps| match value {
            Some(value) => {
                b.emit(Op::StoreBytes { width, swaps }, &[value, data, index]);
                b.undefined()
            }
            None => b.emit_typed(Op::LoadBytes { width, swaps }, &[data, index], width.element_type()),
        };
        let result = self.choose(is_little_endian, |b| access(b, false), |b| access(b, true));
        Some(if value.is_none() { self.decode_element(element.kind(), result, true) } else { result })
    }

    /// `ArrayBuffer.isView(value)`
    pub fn is_view(&mut self, value: NodeId) -> NodeId {
        let has_kind = |b: &mut Self| {
            let kind = b.load_int(Access::KIND, value);
            let first = b.int(Kind::DataView as i32);
            let place = b.emit(Op::Int(IntOp::Sub), &[kind, first]);
            let last = b.int(Kind::BigUint64Array as i32 - Kind::DataView as i32);
            b.emit(Op::IntCompare(Compare::BelowOrEqual), &[place, last])
        };
        let is_cell = self.is(value, Type::CELL);
        self.choose(is_cell, has_kind, |b| b.graph.boolean(false))
    }

    /// Checks the bounds of `count` bytes, and returns their base and index.
    fn require_bytes(&mut self, window: NodeId, index: NodeId, count: i32) -> (NodeId, NodeId) {
        if let Some((data, length)) = self.fixed_view(window) {
            let starts = self.int((length + 1).saturating_sub(count as usize).min(1 << 31) as i32);
            self.require_ints(index, Compare::Below, starts, Reason::OutOfBounds);
            return (self.word(data), index);
        }
        let rest = self.int(count - 1);
        let last = self.emit(Op::Int(IntOp::Add), &[index, rest]);
        self.require_typed_element(Kind::Uint8Array, window, last);
        let (_, data, index) = self.require_typed_element(Kind::Uint8Array, window, index);
        (data, index)
    }
}
