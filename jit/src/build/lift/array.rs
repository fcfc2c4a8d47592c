//! The constructor and the methods of arrays that become nodes.

use upshift_vm::{ElementsKind, JsArray, Value};

use crate::build::Builder;
use crate::helpers::Helper;
use crate::ir::{Access, Compare, IntOp, NodeId, Op, Reason, Type};

/// An array of a constant length up to this is allocated in line.
const MAX_INLINE_LENGTH: i32 = 16;

impl Builder<'_> {
    pub fn array_with_length(&mut self, length: NodeId) -> NodeId {
        match self.graph.as_int(length) {
            Some(0) => self.allocate_array(ElementsKind::INT32, &[]),
            Some(length @ 1..=MAX_INLINE_LENGTH) => {
                let holes = vec![self.constant(Value::HOLE); length as usize];
                self.allocate_array(ElementsKind::HOLEY, &holes)
            }
            _ => {
                let length = self.require_int32(length);
                let limit = self.int(JsArray::MAX_PREALLOCATED as i32);
                self.require_ints(length, Compare::Below, limit, Reason::OutOfBounds);
                self.helper(Helper::ArrayWithLength, &[length])
            }
        }
    }

    pub fn array_at(&mut self, array: NodeId, index: NodeId) -> NodeId {
        self.require_type(array, Type::ARRAY);
        let index = self.require_int32(index);
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        let sign_bit = self.int(31);
        let sign = self.emit(Op::Int(IntOp::Sar), &[index, sign_bit]);
        let start = self.emit(Op::Int(IntOp::And), &[length, sign]);
        let index = self.emit(Op::Int(IntOp::Add), &[start, index]);
        let outside = |b: &mut Self| {
            b.require_elements_kind(array, ElementsKind::INDIRECT, ElementsKind::empty());
            b.require_ints(length, Compare::BelowOrEqual, index, Reason::Hole);
            b.undefined()
        };
        self.attempt(|b| b.load_present_element(array, index), outside)
    }

    pub fn array_pop(&mut self, array: NodeId) -> NodeId {
        self.require_type(array, Type::ARRAY);
        self.require_elements_kind(array, ElementsKind::RESTRICTED, ElementsKind::empty());
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        let one = self.int(1);
        let hole = self.constant(Value::HOLE);
        let last = self.emit(Op::Int(IntOp::Sub), &[length, one]);
        let element = self.load_present_element(array, last);
        let elements = self.load(Access::ELEMENTS, array, Type::INTERNAL);
        self.emit(Op::Store(Access::ELEMENT), &[hole, elements, last]);
        self.store(Access::ARRAY_LENGTH, array, last);
        element
    }

    pub fn array_shift(&mut self, array: NodeId) -> NodeId {
        self.require_no_inherited_elements(array);
        self.require_result(|b| b.helper(Helper::TryShift, &[array]))
    }
}
