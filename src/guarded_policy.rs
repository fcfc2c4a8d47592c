//! An embedder's policy, during whose hooks its engine cannot be entered.
//!
//! A hook is called where no script may run: in the middle of a collection, or of a change to an object's shape.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use crate::{Decision, Facts, Policy};

pub struct GuardedPolicy<P> {
    pub policy: P,
    /// Shared with the engine.
    pub is_deciding: Rc<Cell<bool>>,
}

impl<P> GuardedPolicy<P> {
    fn ask<T>(&self, hook: impl FnOnce(&P) -> T) -> T {
        let outer = self.is_deciding.replace(true);
        let answer = hook(&self.policy);
        self.is_deciding.set(outer);
        answer
    }
}

impl<P: Policy> Policy for GuardedPolicy<P> {
    fn initial_budget(&self, function: &Facts) -> u32 {
        self.ask(|policy| policy.initial_budget(function))
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        self.ask(|policy| policy.on_tick(function))
    }

    fn wants_osr(&self, function: &Facts) -> bool {
        self.ask(|policy| policy.wants_osr(function))
    }

    fn on_deopt(&self, function: &Facts, reason: &dyn Fn() -> String) {
        self.ask(|policy| policy.on_deopt(function, reason));
    }

    fn finish(&self) -> io::Result<()> {
        self.ask(Policy::finish)
    }
}
