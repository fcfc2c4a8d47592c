//! Calls.

use upshift_ignition::bytecode::{CallSiteId, Reg, RuntimeFunction};
use upshift_vm::Protector;

use crate::build::Builder;
use crate::build::benefit::calls_per_invocation;
use crate::build::guards::Callee;
use crate::build::inline::Invocation;
use crate::helpers::Helper;
use crate::ir::{Access, Inputs, NodeId, Op, Type};

impl Builder<'_> {
    pub fn call_at(&mut self, site: CallSiteId, callee: Reg, this: NodeId, arguments: &[NodeId]) -> NodeId {
        let callee = self.get(callee);
        let Some(frequency) = self.call_frequency(site) else { return callee };
        let call = Invocation { this, arguments, new_target: self.undefined(), frequency };
        self.sample(&self.body().call_sites[site.index()], callee, this);

        if let Some(result) = self.call_each_choice(callee, call) {
            return result;
        }
        let any_function = |b: &mut Self| {
            b.require_callable(site, callee);
            b.call_likely(callee, call)
        };
        let Some(guess) = self.guess_callee(site, callee) else { return any_function(self) };
        if let Some(callee) = guess.certain() {
            return self.call_known(callee, call);
        }
        let expected = |b: &mut Self| {
            let callee = b.require_callee(guess);
            b.call_known(callee, call)
        };
        self.speculate(false, expected, any_function)
    }

    /// Counts a call, and says how often it happens. `None` if the site has never run, and the path ends here.
    pub fn call_frequency(&mut self, id: CallSiteId) -> Option<f32> {
        let site = &self.body().call_sites[id.index()];
        let per_call = calls_per_invocation(self.body(), site);
        self.frame_mut().call_site = Some(site);
        self.reach_call_site(id).then(|| {
            self.count(&site.count);
            self.frame().frequency * per_call
        })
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
    pub fn site_operands(&mut self, site: CallSiteId) -> [NodeId; 2] {
        [self.address(self.body()), self.word(site.index())]
    }

    /// Calls what is known to be a function.
    pub fn call(&mut self, callee: NodeId, call: Invocation<'_>) -> NodeId {
        match self.identify(callee) {
            Some(callee) => self.call_known(callee, call),
            None => self.call_likely(callee, call),
        }
    }

    fn call_known(&mut self, callee: Callee, call: Invocation<'_>) -> NodeId {
        match callee.data().known().filter(|_| callee.data().realm == self.body().owner.realm) {
            Some(known) => self.call_builtin(known, callee.node(), call),
            None => self.call_twin(callee, call).unwrap_or_else(|| self.invoke(callee, call)),
        }
    }

    pub fn invoke(&mut self, callee: Callee, call: Invocation<'_>) -> NodeId {
        if self.should_inline(callee, &call) { self.inline(callee, call) } else { self.plain_call(callee.node(), call) }
    }

    pub fn plain_call(&mut self, callee: NodeId, call: Invocation<'_>) -> NodeId {
        let ty = if self.ty(call.new_target) == Type::UNDEFINED { Type::VALUE } else { Type::OBJECT };
        let data = self.load(Access::FUNCTION_DATA, callee, Type::INTERNAL);
        let mut inputs = Inputs::from_slice(&[callee, call.this, call.new_target, data]);
        inputs.extend_from_slice(call.arguments);
        let is_builtin = self.identify(callee).is_some_and(|callee| callee.data().as_native().is_some());
        let result = self.emit_typed(if is_builtin { Op::CallInMemory } else { Op::Call }, &inputs, ty);
        self.finish_call(result)
    }

    pub fn call_with_array(&mut self, site: CallSiteId, callee: Reg, this: NodeId, array: NodeId) -> NodeId {
        if let Some(arguments) = self.unpack(array) {
            return self.call_at(site, callee, this, &arguments);
        }
        let callee = self.get(callee);
        self.call_frequency(site);
        self.require_callable(site, callee);
        let call = Invocation { this, arguments: &[], new_target: self.undefined(), frequency: 0.0 };
        self.forward_arguments(callee, array, call)
            .unwrap_or_else(|| self.helper(Helper::CallWithArray, &[callee, this, array]))
    }

    pub fn call_runtime(&mut self, function: RuntimeFunction, arguments: &[NodeId]) -> NodeId {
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
            CloseIterator if let Some(shape) = self.shape_that_needs_no_closing(arguments[0]) => {
                let plain = |b: &mut Self| {
                    b.require_shape(arguments[0], shape);
                    b.undefined()
                };
                self.speculate(false, plain, |b| b.helper(Helper::Runtime, &inputs))
            }
            SpreadArray => self.spread_array(arguments[0], &arguments[1..]),
            RuntimeFunction::CreateRegExp if let Some(regexp) = self.create_regexp(arguments[0]) => regexp,
            ToObject => {
                let is_object = self.is(arguments[0], Type::OBJECT);
                self.choose(
                    is_object,
                    |_| arguments[0],
                    |b| {
                        b.mark_cold();
                        b.helper(Helper::Runtime, &inputs)
                    },
                )
            }
            _ => self.helper(Helper::Runtime, &inputs),
        }
    }
}
