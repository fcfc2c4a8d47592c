//! What a call site has called. `instanceof` and `super` record their functions in the same way.

use crate::{Field, Function, FunctionData, Gc, HeapCell, Trace, Tracer, Value, Vm};
use std::cell::{Cell, OnceCell};

use super::{SAMPLE_FACTOR, SAMPLED_BELOW, Samples};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallTarget {
    None,
    /// Always this function.
    Closure(Gc<Function>),
    /// Always a closure of this literal.
    Literal(Gc<FunctionData>),
    Many,
}

#[derive(Default)]
pub struct CallSite {
    /// The only callee so far; weak.
    closure: Field<Option<Value>>,
    /// The data of all callees so far.
    literal: Cell<Option<Gc<FunctionData>>>,
    /// How often the interpreter or quick code has run the site.
    pub count: Cell<u32>,
    many: Cell<bool>,
    rare: OnceCell<Box<Rare>>,
}

/// What few sites have.
#[derive(Default)]
struct Rare {
    samples: Samples,
    /// What to call in place of `closure`. It is `undefined` while quick code is ready for one, and else `None`.
    twin: Field<Option<Value>>,
}

impl Trace for CallSite {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        if self.closure.get().is_some() {
            tracer.visit_weak(self.closure.raw(), 0);
        }
        self.literal.get().into_iter().for_each(|data| tracer.visit_old(data.cell()));
        if let Some(rare) = self.rare.get() {
            rare.samples.trace(tracer);
            rare.twin.trace(tracer);
        }
    }
}

impl CallSite {
    /// `holder` is the cell that traces this site, and `owner` the function that it is in.
    #[inline(always)]
    pub fn record(&self, vm: &Vm, holder: &impl HeapCell, owner: &FunctionData, callee: Value) {
        if self.many.get() && self.is_sample_due() {
            self.sample(callee);
        }
        self.count.set(self.count.get().wrapping_add(1));
        if self.closure.get() == Some(callee) || self.many.get() {
            return;
        }
        let literal = callee.as_function().map(|function| function.data());
        if literal.is_none() || self.closure.get().is_some() || self.literal.get() != literal {
            self.learn(vm, holder, owner, callee);
        }
    }

    /// Counts a call if it has nothing to teach the site, and returns whether that was so. It calls nothing.
    #[inline(always)]
    pub fn try_record(&self, callee: Gc<Function>) -> bool {
        let known = match self.closure.get() {
            Some(closure) => closure == callee.into(),
            None if self.many.get() => !self.is_sample_due(),
            None => self.literal.get() == Some(callee.data()),
        };
        if known {
            self.count.set(self.count.get().wrapping_add(1));
        }
        known
    }

    #[inline(always)]
    fn is_sample_due(&self) -> bool {
        self.count.get().wrapping_mul(SAMPLE_FACTOR) < SAMPLED_BELOW
    }

    /// A sample is no change of feedback: code is never wrong for lack of one.
    #[cold]
    pub fn sample(&self, callee: Value) {
        if let Some(function) = callee.as_function() {
            self.rare.get_or_init(Box::default).samples.add(function.data());
        }
    }

    /// See [`Samples::shares`].
    pub fn shares(&self) -> Vec<(Gc<FunctionData>, f32)> {
        self.rare.get().map(|rare| rare.samples.shares()).unwrap_or_default()
    }

    /// Where quick code finds the twin of the site's target, or `undefined`.
    pub fn twin_slot(&self) -> &Field<Option<Value>> {
        let slot = &self.rare.get_or_init(Box::default).twin;
        if slot.get().is_none() {
            slot.init(Some(Value::UNDEFINED));
        }
        slot
    }

    pub fn awaits_twin(&self) -> bool {
        self.rare.get().is_some_and(|rare| rare.twin.get() == Some(Value::UNDEFINED))
    }

    pub fn twin(&self) -> Option<Gc<Function>> {
        self.rare.get()?.twin.get()?.as_function()
    }

    /// A site has only ever one closure for its target, so a twin always stands for that one.
    pub fn set_twin(&self, holder: &impl HeapCell, twin: Gc<Function>) {
        self.twin_slot().set(holder, Some(twin.into()));
    }

    #[cold]
    fn learn(&self, vm: &Vm, holder: &impl HeapCell, owner: &FunctionData, callee: Value) {
        let before = self.target();
        let literal = callee.as_function().map(|function| function.data());
        let first = before == CallTarget::None && literal.is_some();
        self.closure.set(holder, first.then_some(callee));
        self.many.set(!first && (literal.is_none() || self.literal.get() != literal));
        self.literal.set(literal.filter(|_| !self.many.get()));
        owner.feedback_changed(vm, || (before.to_string(), self.target().to_string()));
    }

    pub fn target(&self) -> CallTarget {
        match (self.closure.get().and_then(Value::as_function), self.literal.get()) {
            _ if self.many.get() => CallTarget::Many,
            (Some(closure), _) => CallTarget::Closure(closure),
            (None, Some(literal)) => CallTarget::Literal(literal),
            (None, None) => CallTarget::None,
        }
    }

    pub fn count(&self) -> u32 {
        self.count.get()
    }
}

impl std::fmt::Display for CallTarget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            CallTarget::None => f.write_str("uninitialized"),
            CallTarget::Closure(function) => write!(f, "calls `{}`", function.data().name()),
            CallTarget::Literal(data) => write!(f, "calls closures of `{}`", data.name()),
            CallTarget::Many => f.write_str("megamorphic"),
        }
    }
}
