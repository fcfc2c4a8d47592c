//! The methods of `Function.prototype`, and calls of bound functions.

use upshift_vm::{CommonShape, Kind, Known, ShapeId};

use super::create::MAX_INLINE_WORDS;
use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::ir::{Access, Class, Compare, NodeId, Op, Type};

/// For a bound function that is not known, there is a call for each count of bound arguments up to this.
const MAX_GUESSED_ARGUMENTS: usize = 1;

impl Builder<'_> {
    /// `function.apply(this, list)`, if the list's elements are at hand.
    pub fn apply(&mut self, function: NodeId, list: NodeId, call: Invocation<'_>) -> Option<NodeId> {
        self.require_type(function, Type::FUNCTION);
        if let Some(result) = self.forward_arguments(function, list, call) {
            return Some(result);
        }
        let arguments = &self.unpack(list)?;
        Some(self.call(function, Invocation { arguments, ..call }))
    }

    /// `target.bind(…bound)`, if the result is bare.
    pub fn bind(&mut self, target: NodeId, bound: &[NodeId]) -> Option<NodeId> {
        let data = self.identify(target).filter(|_| bound.len() < MAX_INLINE_WORDS)?.data();
        let shape = self.known(target).map(ShapeId::of).or_else(|| self.flow.as_ref()?.known.shape_of(target))?;
        let realm = self.body().owner.realm;
        if !self.vm.in_realm(realm, || data.binds_bare(self.vm, self.vm.shape(shape))) {
            return None;
        }
        self.require_shape(target, shape);
        let mut captures = [&[target], bound].concat();
        captures.resize(captures.len().max(2), self.undefined());
        let captures = self.allocate(Kind::ValueArray, captures.len() as u32, &captures);
        let data = self.vm.in_realm(realm, || data.bound(self.vm));
        Some(self.allocate_function(realm.common_shape(self.vm, CommonShape::Function), data, captures))
    }

    pub fn call_bound(&mut self, callee: NodeId, call: Invocation<'_>) -> NodeId {
        let Some(captures) = self.known_captures(callee) else { return self.call_any_bound(callee, call, 0) };
        // A chain of bound functions may be as long as the program likes.
        let is_bound = self.identify(captures[0]).is_some_and(|it| it.data().known() == Some(Known::BoundFunction));
        if is_bound {
            return self.plain_call(callee, call);
        }
        let arguments = &[&captures[2..], call.arguments].concat();
        self.call(captures[0], Invocation { this: captures[1], arguments, ..call })
    }

    /// Those of a constant, or of a function that this code has bound.
    fn known_captures(&mut self, callee: NodeId) -> Option<Vec<NodeId>> {
        if let Some(function) = self.known(callee).and_then(|callee| callee.as_function()) {
            let count = Some(function.bound_captures()?.len()).filter(|&count| count <= MAX_INLINE_WORDS)?;
            return (0..count).map(|index| Some(self.constant(function.bound_captures()?[index]))).collect();
        }
        let captures = self.load(Access::FUNCTION_CONTEXT, callee, Type::INTERNAL);
        let captures = &self.graph[captures];
        (captures.op == Op::Allocate(Kind::ValueArray)).then(|| captures.inputs[1..].to_vec())
    }

    /// The callee has bound at least `count` arguments.
    fn call_any_bound(&mut self, callee: NodeId, call: Invocation<'_>, count: usize) -> NodeId {
        if count > MAX_GUESSED_ARGUMENTS {
            return self.plain_call(callee, call);
        }
        let captures = self.load(Access::FUNCTION_CONTEXT, callee, Type::INTERNAL);
        let length = self.load_int(Access::CAPACITY, captures);
        let guess = self.int(2 + count as i32);
        let is_right = self.emit(Op::IntCompare(Compare::Equal), &[length, guess]);
        let unwrapped = |b: &mut Self| {
            let target = b.load(Access::value(0, Class::IMMUTABLE), captures, Type::FUNCTION);
            let load = |index| b.load(Access::value(index, Class::IMMUTABLE), captures, Type::VALUE);
            let bound: Vec<_> = (1..2 + count).map(load).collect();
            let arguments = &[&bound[1..], call.arguments].concat();
            b.plain_call(target, Invocation { this: bound[0], arguments, ..call })
        };
        self.choose(is_right, unwrapped, |b| b.call_any_bound(callee, call, count + 1))
    }
}
