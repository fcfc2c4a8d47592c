//! Requirements on a value's type and size.

use upshift_vm::{Kind, Protector, Value};

use crate::build::Builder;
use crate::build::speculation::OnFailure;
use crate::ir::{Access, Compare, NodeId, Op, Reason, Type};

impl Builder<'_> {
    pub fn is(&mut self, value: NodeId, test: Type) -> NodeId {
        self.emit(Op::Is { test, given: Type::ANY }, &[value])
    }

    pub fn require_type(&mut self, value: NodeId, ty: Type) {
        let is = self.is(value, ty);
        self.require(is, Reason::WrongType);
    }

    pub fn require_same(&mut self, value: NodeId, expected: NodeId, reason: Reason) {
        let same = self.emit(Op::Same, &[value, expected]);
        self.require(same, reason);
    }

    pub fn require_ints(&mut self, left: NodeId, compare: Compare, right: NodeId, reason: Reason) {
        let holds = self.emit(Op::IntCompare(compare), &[left, right]);
        self.require(holds, reason);
    }

    pub fn require_not_negative(&mut self, value: NodeId, reason: Reason) {
        let zero = self.int(0);
        self.require_ints(zero, Compare::LessOrEqual, value, reason);
    }

    pub fn require_int32(&mut self, value: NodeId) -> NodeId {
        if matches!(self.on_failure, OnFailure::Exit) {
            let int = self.emit(Op::CheckInt32, &[value]);
            // It may be a whole double that the check has converted.
            self.learn_type(value, Type::NUMBER);
            return int;
        }
        self.require_type(value, Type::INT32);
        self.emit(Op::AsInt32, &[value])
    }

    pub fn require_float64(&mut self, value: NodeId) -> NodeId {
        self.require_type(value, Type::NUMBER);
        self.emit(Op::AsFloat64, &[value])
    }

    /// The int32 that a number equals, however it is boxed. That is 0 for -0.
    pub fn require_whole(&mut self, value: NodeId) -> NodeId {
        let float = self.require_float64(value);
        let int = self.emit(Op::Truncate, &[float]);
        let back = self.emit(Op::AsFloat64, &[int]);
        let is_whole = self.emit(Op::FloatCompare(Compare::Equal), &[float, back]);
        self.require(is_whole, Reason::NotInt32);
        int
    }

    /// The kind is an object's, which never changes.
    pub fn require_kind(&mut self, value: NodeId, kind: Kind) {
        if let Some(known) = self.known(value) {
            let is_of_kind = self.graph.boolean(Value::kind(known) == Some(kind));
            return self.require(is_of_kind, Reason::WrongType);
        }
        let shape = self.flow.as_ref().and_then(|flow| flow.known.shape_of(value)).filter(|shape| shape.is_object());
        if shape.is_some_and(|shape| self.vm.shape(shape).kind == kind) {
            return;
        }
        self.require_type(value, Type::CELL);
        let actual = self.load_int(Access::KIND, value);
        let expected = self.int(kind as i32);
        self.require_ints(actual, Compare::Equal, expected, Reason::WrongType);
    }

    /// See `Value::as_plain_array`. It `may_extend` the initial shape, or else has just that.
    pub fn require_plain_array(&mut self, value: NodeId, may_extend: bool) {
        let initial = self.vm.shape(self.initial_array_shape());
        let known = self.flow.as_ref().and_then(|flow| flow.known.shape_of(value)).filter(|shape| shape.is_object());
        if known.is_some_and(|shape| self.vm.shape(shape).plainly_extends(&initial)) {
            return;
        }
        if !may_extend {
            return self.require_shape(value, initial.id);
        }
        self.require_type(value, Type::ARRAY);
        let root = self.emit(Op::LoadFromShape(Access::PLAIN_ROOT), &[value]);
        let expected = self.int(initial.id.0 as i32);
        self.require_ints(root, Compare::Equal, expected, Reason::WrongShape);
    }

    /// Says whether the protector holds, in which case the code depends on it.
    pub fn assume_protector(&mut self, protector: Protector) -> bool {
        let watch = self.body().owner.realm.protector(self.vm, protector).clone();
        watch.is_valid().then(|| self.assume(watch)).is_some()
    }
}
