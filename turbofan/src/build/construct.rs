//! `new`.

use upshift_ignition::bytecode::CallSiteId;
use upshift_vm::ic::CallTarget;
use upshift_vm::{FunctionKind, Known, Value};

use super::Builder;
use super::create::MAX_INLINE_WORDS;
use super::inline::Invocation;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Type};

impl Builder<'_> {
    pub(super) fn construct(
        &mut self,
        site: CallSiteId,
        callee: NodeId,
        new_target: NodeId,
        arguments: &[NodeId],
    ) -> NodeId {
        let Some((seen, frequency)) = self.call_site(site) else { return callee };
        let generic = |b: &mut Self| {
            let [body, site] = b.site_operands(site);
            b.helper(Helper::Construct, &[&[body, site, callee, new_target], arguments].concat())
        };
        let (function, data) = match (self.known(callee).and_then(Value::as_function), seen) {
            (Some(function), _) | (None, CallTarget::Closure(function)) => (Some(function), function.data()),
            (None, CallTarget::Literal(data)) if self.function_data(callee).is_none_or(|made| made == data) => {
                (None, data)
            }
            _ => return generic(self),
        };
        if !data.kind.is_constructor() {
            return generic(self);
        }
        let is_own_target = new_target == callee;
        let target = if is_own_target { function } else { self.known(new_target).and_then(Value::as_function) };
        let construction = target.and_then(|target| target.construction()).filter(|_| data.kind.needs_this());
        construction.iter().for_each(|construction| construction.settle());
        let construction = construction.filter(|known| known.shape.get().in_object() <= 4 * MAX_INLINE_WORDS);
        let fast = |b: &mut Self| {
            let (callee, _) = b.require_target(callee, seen);
            let new_target = if is_own_target { callee } else { new_target };
            let this = match construction {
                Some(construction) => {
                    b.require_prototype(construction.prototype.get());
                    b.allocate_object(construction.shape.get(), &[], &[])
                }
                None if data.kind.needs_this() => {
                    let this = b.helper(Helper::TryCreateThis, &[new_target]);
                    b.require_type(this, Type::OTHER_OBJECT);
                    b.emit_typed(Op::Refine, &[this], Type::OTHER_OBJECT)
                }
                None if data.kind == FunctionKind::DerivedConstructor => b.constant(Value::HOLE),
                None => b.undefined(),
            };
            let call = Invocation { callee, this, arguments, new_target, frequency };
            match data.known() {
                Some(Known::Array) if is_own_target && data.realm == b.body().owner.realm => {
                    b.call_builtin(Known::Array, call)
                }
                _ => b.invoke(data, call),
            }
        };
        self.speculate(false, fast, generic)
    }

    pub(super) fn construct_with_array(
        &mut self,
        site: CallSiteId,
        callee: NodeId,
        new_target: NodeId,
        array: NodeId,
    ) -> NodeId {
        if let Some(arguments) = self.unpack(array) {
            return self.construct(site, callee, new_target, &arguments);
        }
        let [body, site] = self.site_operands(site);
        self.helper(Helper::ConstructWithArray, &[body, site, callee, new_target, array])
    }
}
