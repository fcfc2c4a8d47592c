//! Where a failed requirement leads.
//!
//! A fast path *requires* things, and need not care what happens if they do not hold. At first a failed requirement
//! exits to the interpreter, which widens the feedback. Where code has exited again and again, it branches to the
//! generic operation instead, and the fast path stays. [`OnFailure`] says which of the two applies; only
//! [`Builder::with_failures`] changes it, and puts it back.

use upshift_ignition::bytecode::BytecodeOffset;
use upshift_vm::ic::Operands;

use super::lift::NUMBER_LIKE;
use super::{Builder, Flow};
use crate::ir::{NodeId, Op, Reason};

pub enum OnFailure {
    /// A requirement is a `Guard`.
    Exit,
    /// It is a branch. These are the paths on which one has failed so far.
    Branch(Vec<Flow>),
}

impl Builder<'_> {
    /// How many compilations of this tier have exited at this bytecode.
    pub(super) fn exits(&self) -> u8 {
        self.exits_at(self.frame().offset)
    }

    pub(super) fn exits_at(&self, offset: BytecodeOffset) -> u8 {
        self.body().exits.borrow().get(&(offset, self.stance.tier)).copied().unwrap_or_default()
    }

    fn may_exit_here(&self) -> bool {
        u32::from(self.exits()) < self.vm.flags.max_exits_per_site
    }

    /// Ends the path here if the bytecode has not run, and says whether it did so.
    pub(super) fn exit_unless(&mut self, has_run: bool) -> bool {
        let exits = !has_run && self.stance.skips_unrun_code && self.may_exit_here();
        if exits {
            self.exit(Reason::NeverRun);
        }
        exits
    }

    fn exit(&mut self, reason: Reason) {
        self.mark_cold();
        self.end(Op::Exit(reason), &[], &[]);
    }

    /// Builds the `fast` path of a bytecode. Its failed requirements lead to `generic` if feedback says that they
    /// are `expected`, or if exiting has not helped.
    pub(super) fn speculate(
        &mut self,
        expected: bool,
        fast: impl FnOnce(&mut Self) -> NodeId,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if expected {
            self.attempt(fast, generic)
        } else if self.stance.bets && self.may_exit_here() {
            fast(self)
        } else {
            self.attempt_with_cold(fast, generic)
        }
    }

    /// Like `speculate`, for an operator that has seen these operands. Once it takes any number, an exit can only widen
    /// its feedback. So those that taught it to are no reason for a generic path, which would keep its result boxed.
    pub(super) fn speculate_on_numbers(
        &mut self,
        seen: Operands,
        fast: impl FnOnce(&mut Self) -> NodeId,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let takes_any_number = seen.contains(Operands::DOUBLE) && Operands::NUMBER.contains(seen);
        if takes_any_number && self.stance.bets && self.vm.flags.max_exits_per_site > 0 {
            return fast(self);
        }
        self.speculate(!NUMBER_LIKE.contains(seen), fast, generic)
    }

    /// Like [`attempt`](Self::attempt), where `second` is seldom needed.
    pub(super) fn attempt_with_cold(
        &mut self,
        first: impl FnOnce(&mut Self) -> NodeId,
        second: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        self.attempt(first, |b| {
            b.mark_cold();
            second(b)
        })
    }

    /// Builds `first`, and `second` for when a requirement of it fails.
    pub(super) fn attempt(
        &mut self,
        first: impl FnOnce(&mut Self) -> NodeId,
        second: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let mut arms = Vec::with_capacity(2);
        let failures = self.collect_failures(|b| arms.extend(b.build_arm(first)));
        self.merge(failures, &[]);
        arms.extend(self.build_arm(second));
        self.join(arms)
    }

    /// Returns the paths on which a requirement of `build` has failed.
    pub(super) fn collect_failures(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Flow> {
        match self.with_failures(OnFailure::Branch(Vec::new()), build) {
            OnFailure::Branch(failures) => failures,
            OnFailure::Exit => Vec::new(),
        }
    }

    pub(super) fn with_failures(&mut self, inner: OnFailure, build: impl FnOnce(&mut Self)) -> OnFailure {
        let outer = std::mem::replace(&mut self.on_failure, inner);
        build(self);
        std::mem::replace(&mut self.on_failure, outer)
    }

    /// Goes on only if `condition` is as `expected`. It must come before the bytecode's side effects.
    pub(super) fn require_that(&mut self, condition: NodeId, expected: bool, reason: Reason) {
        match (&self.on_failure, self.graph.as_boolean(condition)) {
            (_, Some(known)) if known == expected => {}
            (OnFailure::Exit, Some(_)) => self.exit(reason),
            (OnFailure::Exit, None) => {
                self.emit(Op::Guard { expected, reason }, &[condition]);
                self.learn_condition(condition, expected);
            }
            (OnFailure::Branch(_), _) => {
                let failure = self.branch(condition, expected);
                if let OnFailure::Branch(failures) = &mut self.on_failure {
                    failures.extend(failure);
                }
            }
        }
    }

    pub(super) fn require(&mut self, condition: NodeId, reason: Reason) {
        self.require_that(condition, true, reason);
    }

    /// Builds an operation that either has its side effect, or changes nothing and gives a false condition.
    pub(super) fn require_done(&mut self, operation: impl FnOnce(&mut Self) -> NodeId) {
        let before = self.flow.is_some().then(|| self.checkpoint());
        let is_done = operation(self);
        let after = self.flow.as_mut().and_then(|flow| std::mem::replace(&mut flow.checkpoint, before));
        self.require(is_done, Reason::Declined);
        if let Some(flow) = &mut self.flow {
            flow.checkpoint = after;
        }
    }

    /// Likewise for one that gives nothing if it has changed nothing.
    pub(super) fn require_result(&mut self, operation: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let mut result = self.undefined();
        self.require_done(|b| {
            result = operation(b);
            let has_declined = b.emit(Op::IsNothing, &[result]);
            b.emit(Op::Not, &[has_declined])
        });
        result
    }

    /// A requirement that always fails.
    pub(super) fn give_up(&mut self, reason: Reason) -> NodeId {
        let never = self.graph.boolean(false);
        self.require(never, reason);
        self.undefined()
    }
}
