//! Calls.

use upshift_ignition::bytecode::{CallSiteId, Reg, RuntimeFunction};
use upshift_vm::ic::CallTarget;
use upshift_vm::{ElementsKind, FunctionData, Gc, Protector};

use super::Builder;
use super::inline::Invocation;
use crate::helpers::Helper;
use crate::ir::{Access, NodeId, Op, Reason, Type};

impl Builder<'_> {
    pub(super) fn call_at(&mut self, site: CallSiteId, callee: Reg, this: NodeId, arguments: &[NodeId]) -> NodeId {
        let callee = self.get(callee);
        let Some((seen, frequency)) = self.call_site(site) else { return callee };
        // The method of a polymorphic receiver: each of the functions gets a call of its own.
        let mut choices = self.choices.get(&callee).cloned().unwrap_or_default();
        choices.sort_unstable();
        choices.dedup();
        if let Some((&last, others)) = choices.split_last()
            && choices.iter().all(|&choice| self.ty(choice) == Type::FUNCTION)
        {
            let (mut arms, frequency) = (Vec::new(), frequency / choices.len() as f32);
            for &choice in others {
                let is_it = self.emit(Op::Same, &[callee, choice]);
                let other = self.branch(is_it, true);
                arms.extend(self.build_arm(|b| b.call(choice, this, arguments, frequency)));
                self.flow = other;
            }
            arms.extend(self.build_arm(|b| b.call(last, this, arguments, frequency)));
            return self.join(arms);
        }
        let any_function = |b: &mut Self| {
            b.require_callable(site, callee);
            b.call(callee, this, arguments, frequency)
        };
        if self.function_data(callee).is_some() || matches!(seen, CallTarget::None | CallTarget::Many) {
            return any_function(self);
        }
        let expected = |b: &mut Self| match b.require_target(callee, seen) {
            (callee, Some(data)) if b.known(callee).is_none() => {
                let new_target = b.undefined();
                b.invoke(data, Invocation { callee, this, arguments, new_target, frequency })
            }
            (callee, _) => b.call(callee, this, arguments, frequency),
        };
        self.speculate(false, expected, any_function)
    }

    /// What the site has called, and how often it runs. `None` if it has never run, and the way ends here.
    pub(super) fn call_site(&mut self, site: CallSiteId) -> Option<(CallTarget, f32)> {
        let site = &self.body().call_sites[site.index()];
        let per_call = site.count() as f32 / self.body().owner.profile.invocations.get().max(1) as f32;
        (!self.exit_unless(site.target() != CallTarget::None))
            .then(|| (site.target(), self.frame().frequency * per_call))
    }

    /// Checks that `callee` is what the site has seen. Returns it, as a constant if it can, and its data.
    pub(super) fn require_target(&mut self, callee: NodeId, seen: CallTarget) -> (NodeId, Option<Gc<FunctionData>>) {
        match seen {
            _ if let Some(data) = self.function_data(callee) => (callee, Some(data)),
            CallTarget::Closure(function) => {
                let expected = self.constant(function);
                self.require_same(callee, expected, Reason::WrongCallTarget);
                (expected, Some(function.data()))
            }
            CallTarget::Literal(data) => {
                self.require_type(callee, Type::FUNCTION);
                let (actual, expected) = (self.load_function_data(callee), self.constant(data));
                self.require_same(actual, expected, Reason::WrongCallTarget);
                (callee, Some(data))
            }
            CallTarget::None | CallTarget::Many => (callee, None),
        }
    }

    fn require_callable(&mut self, site: CallSiteId, callee: NodeId) {
        let check = |b: &mut Self| {
            b.require_type(callee, Type::FUNCTION);
            callee
        };
        self.speculate(false, check, |b| {
            let [body, site] = b.site_operands(site);
            b.throw(Helper::NotCallable, &[body, site, callee])
        });
    }

    /// What a helper needs to name the callee in an error.
    pub(super) fn site_operands(&mut self, site: CallSiteId) -> [NodeId; 2] {
        [self.address(self.body()), self.word(site.index())]
    }

    /// The data of a function that is a constant, or that this code has made.
    pub(super) fn function_data(&self, callee: NodeId) -> Option<Gc<FunctionData>> {
        let node = &self.graph[callee];
        match node.op {
            Op::Allocate(_) if node.ty == Type::FUNCTION => {
                self.known(node.inputs[Access::FUNCTION_DATA.offset as usize / 8])?.cast()
            }
            _ => Some(self.known(callee)?.as_function()?.data()),
        }
    }

    pub(super) fn load_function_data(&mut self, function: NodeId) -> NodeId {
        if self.flow.is_none() { function } else { self.load(Access::FUNCTION_DATA, function, Type::INTERNAL) }
    }

    /// Calls what is known to be a function.
    pub(super) fn call(&mut self, callee: NodeId, this: NodeId, arguments: &[NodeId], frequency: f32) -> NodeId {
        let call = Invocation { callee, this, arguments, new_target: self.undefined(), frequency };
        match self.function_data(callee) {
            Some(data) if let Some(known) = data.known().filter(|_| data.realm == self.body().owner.realm) => {
                self.call_builtin(known, call)
            }
            Some(data) => self.invoke(data, call),
            None => self.plain_call(call),
        }
    }

    pub(super) fn invoke(&mut self, data: Gc<FunctionData>, call: Invocation<'_>) -> NodeId {
        if self.should_inline(data, &call) { self.inline(data, call) } else { self.plain_call(call) }
    }

    pub(super) fn plain_call(&mut self, call: Invocation<'_>) -> NodeId {
        let data = self.load_function_data(call.callee);
        let ty = if self.ty(call.new_target) == Type::UNDEFINED { Type::VALUE } else { Type::OBJECT };
        let inputs = [&[data, call.callee, call.this, call.new_target], call.arguments].concat();
        let result = self.emit_typed(Op::Call, &inputs, ty);
        self.finish_call(result)
    }

    pub(super) fn call_with_array(&mut self, site: CallSiteId, callee: Reg, this: NodeId, array: NodeId) -> NodeId {
        if let Some(arguments) = self.unpack(array) {
            return self.call_at(site, callee, this, &arguments);
        }
        let callee = self.get(callee);
        self.call_site(site);
        self.require_callable(site, callee);
        self.helper(Helper::CallWithArray, &[callee, this, array])
    }

    pub(super) fn call_runtime(&mut self, function: RuntimeFunction, arguments: &[NodeId]) -> NodeId {
        use RuntimeFunction::{
            CloseIterator, SpreadArray, ThrowIteratorResultNotObject, ThrowReferenceError, ThrowTypeError, ToObject,
        };
        let inputs = [&[self.word(function as usize)], arguments].concat();
        match function {
            ThrowTypeError | ThrowReferenceError | ThrowIteratorResultNotObject => self.throw(Helper::Runtime, &inputs),
            CloseIterator
                if self.ty(arguments[1]) == Type::HOLE && self.assume_protector(Protector::ArrayIteratorClose) =>
            {
                self.undefined()
            }
            SpreadArray if let Some(values) = self.unpack(arguments[0]) => {
                self.allocate_array(ElementsKind::VALUES, &values)
            }
            ToObject => {
                let is_object = self.is(arguments[0], Type::OBJECT);
                self.choose(is_object, |_| arguments[0], |b| b.helper(Helper::Runtime, &inputs))
            }
            _ => self.helper(Helper::Runtime, &inputs),
        }
    }
}
