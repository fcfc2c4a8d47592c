//! An embedder's policy, during whose hooks its engine cannot be entered.
//!
//! A hook is called where no script may run: in the middle of a collection, or of a change to an object's shape.

use std::cell::Cell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use crate::{Compilation, Decision, Facts, Policy, Tier};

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

    fn on_compile(&self, function: &Facts, compilation: &Compilation) {
        self.ask(|policy| policy.on_compile(function, compilation));
    }

    fn reads_inlined_functions(&self) -> bool {
        self.ask(Policy::reads_inlined_functions)
    }

    fn on_install(&self, function: &Facts, tier: Tier, osr: bool) {
        self.ask(|policy| policy.on_install(function, tier, osr));
    }

    fn on_exit(&self, function: &Facts) {
        self.ask(|policy| policy.on_exit(function));
    }

    fn on_finish(&self, time: Duration) {
        self.ask(|policy| policy.on_finish(time));
    }

    fn on_deopt(&self, function: &Facts, reason: &dyn Fn() -> String) {
        self.ask(|policy| policy.on_deopt(function, reason));
    }

    fn finish(&self) -> io::Result<()> {
        self.ask(Policy::finish)
    }
}
