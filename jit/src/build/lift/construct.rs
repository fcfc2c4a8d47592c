//! `new`.

use upshift_ignition::bytecode::CallSiteId;

use upshift_vm::{FunctionKind, Known, Value};

use super::create::MAX_INLINE_WORDS;
use crate::build::Builder;
use crate::build::guards::Callee;
use crate::build::inline::Invocation;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Type};

impl Builder<'_> {
    pub fn construct(&mut self, site: CallSiteId, callee: NodeId, new_target: NodeId, arguments: &[NodeId]) -> NodeId {
        let Some(frequency) = self.call_frequency(site) else { return callee };
        let generic = |b: &mut Self| {
            let [body, site] = b.site_operands(site);
            b.helper(Helper::Construct, &[&[body, site, callee, new_target], arguments].concat())
        };
        let Some(guess) = self.guess_callee(site, callee) else { return generic(self) };
        let is_own_target = new_target == callee;
        let fast = |b: &mut Self| {
            let callee = b.require_callee(guess);
            let data = callee.data();
            if !data.kind.is_constructor() {
                return generic(b);
            }
            let new_target = if is_own_target { callee.node() } else { new_target };
            let call = Invocation { this: b.create_this(callee, new_target), arguments, new_target, frequency };
            match data.known() {
                Some(Known::Array) if is_own_target && data.realm == b.body().owner.realm => {
                    b.call_builtin(Known::Array, callee.node(), call)
                }
                Some(Known::ConstructorLeaf(leaf))
                    if is_own_target && data.realm == b.body().owner.realm && (1..=3).contains(&arguments.len()) =>
                {
                    b.try_static_leaf(leaf, callee.node(), call)
                }
                _ => b.invoke(callee, call),
            }
        };
        self.speculate(false, fast, generic)
    }

    /// The `this` with which `new` enters a constructor.
    fn create_this(&mut self, callee: Callee, new_target: NodeId) -> NodeId {
        match callee.data().kind {
            FunctionKind::DerivedConstructor => return self.constant(Value::HOLE),
            kind if !kind.needs_this() => return self.undefined(),
            _ => {}
        }
        let construction =
            self.identify(new_target).and_then(Callee::constant).and_then(|target| target.construction());
        if let Some(construction) = construction {
            construction.settle();
            if construction.shape.get().in_object() <= 4 * MAX_INLINE_WORDS {
                self.require_prototype(construction.prototype.get());
                return self.allocate_object(construction.shape.get(), &[], &[]);
            }
        }
        let this = self.helper(Helper::TryCreateThis, &[new_target]);
        self.require_type(this, Type::OTHER_OBJECT);
        self.emit_typed(Op::Refine, &[this], Type::OTHER_OBJECT)
    }

    pub fn construct_with_array(
        &mut self,
        site: CallSiteId,
        callee: NodeId,
        new_target: NodeId,
        array: NodeId,
    ) -> NodeId {
        if let Some(arguments) = self.unpack(array) {
            return self.construct(site, callee, new_target, &arguments);
        }
        if self.call_frequency(site).is_none() {
            return callee;
        }
        let generic = |b: &mut Self| {
            let [body, site] = b.site_operands(site);
            b.helper(Helper::ConstructWithArray, &[body, site, callee, new_target, array])
        };
        let Some(guess) = self.guess_callee(site, callee).filter(|_| self.is_pristine_rest(array)) else {
            return generic(self);
        };
        let forward = |b: &mut Self| {
            let callee = b.require_callee(guess);
            if !callee.data().kind.is_constructor() {
                return generic(b);
            }
            let call =
                Invocation { this: b.create_this(callee, new_target), arguments: &[], new_target, frequency: 0.0 };
            b.forward_arguments(callee.node(), array, call).unwrap_or_else(|| generic(b))
        };
        self.speculate(false, forward, generic)
    }
}
