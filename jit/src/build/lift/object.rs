//! The functions of `Object` and `Reflect` that become nodes.

use upshift_vm::ic::Presence;
use upshift_vm::{Layout, Leaf, Shape, ShapeFlags};

use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::ir::{NodeId, Op, Type};

impl Builder<'_> {
    /// `Object.create(prototype)`, for a constant that is some object's prototype already.
    pub fn object_create(&mut self, prototype: NodeId) -> Option<NodeId> {
        let prototype = self.known(prototype)?;
        let object = prototype.as_object().filter(|object| object.shape(self.vm).has(ShapeFlags::PROTOTYPE));
        if object.is_none() && !prototype.is_null() {
            return None;
        }
        Some(self.allocate_object(Shape::root(self.vm, object, Layout::EMPTY_OBJECT), &[], &[]))
    }

    /// `Object.is`, which differs from `===` only for doubles.
    pub fn same_value(&mut self, operands: [NodeId; 2], generic: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let strictly = |b: &mut Self| {
            for operand in operands {
                b.require_type(operand, Type::VALUE - Type::DOUBLE);
            }
            b.emit(Op::StrictEquals(Type::ANY, Type::ANY), &operands)
        };
        self.attempt(strictly, generic)
    }

    /// `leaf` takes the object and the key as its arguments.
    pub fn has_own(&mut self, leaf: &'static Leaf, object: NodeId, key: NodeId) -> NodeId {
        let operands = [self.undefined(), object, key];
        let cached = |b: &mut Self| {
            let key = b.as_key(key, false);
            b.require_cached_presence(object, key, Presence::Own)
        };
        let in_general = |b: &mut Self| b.attempt(cached, |b| b.call_leaf(leaf, operands, Type::empty()));
        let Some(&listed) = self.for_in_keys.get(&key) else { return in_general(self) };
        let is_listed = |b: &mut Self| {
            b.require_listed(object, listed);
            b.graph.boolean(true)
        };
        self.attempt(is_listed, in_general)
    }

    /// A data property is the same for any receiver.
    pub fn reflect_get(&mut self, target: NodeId, key: NodeId, callee: NodeId, call: Invocation<'_>) -> NodeId {
        let cached = |b: &mut Self| {
            b.require_type(target, Type::OBJECT);
            let key = b.as_key(key, false);
            b.require_cached_load(target, key)
        };
        self.attempt(cached, |b| b.plain_call(callee, call))
    }

    pub fn reflect_has(&mut self, target: NodeId, key: NodeId, callee: NodeId, call: Invocation<'_>) -> NodeId {
        let cached = |b: &mut Self| {
            let key = b.as_key(key, false);
            b.require_cached_presence(target, key, Presence::Inherited)
        };
        self.attempt(cached, |b| b.plain_call(callee, call))
    }
}
