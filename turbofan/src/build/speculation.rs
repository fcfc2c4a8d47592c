//! How far to trust feedback, and the checks that make trusting it safe.
//!
//! A fast path *requires* things. At first a failed requirement exits to the interpreter, which widens the feedback.
//! Where code has exited again and again, it branches to the generic operation instead, and the fast path stays.

use upshift_ignition::bytecode::BytecodeOffset;
use upshift_vm::{Protector, ShapeId};

use super::Builder;
use super::flow::KnownShape;
use crate::ir::{Compare, NodeId, Op, Reason, Type};

/// After this many exits at one bytecode, it gets a fallback.
const MAX_EXITS: u8 = 2;

impl Builder<'_> {
    /// How often optimized code has exited at this bytecode.
    pub(super) fn exits(&self) -> u8 {
        self.exits_at(self.frame().offset)
    }

    pub(super) fn exits_at(&self, offset: BytecodeOffset) -> u8 {
        self.body().exits.borrow().get(&offset.0).copied().unwrap_or_default()
    }

    /// Whether the function has lost so many bets that it should make no more. A new path is not a lost bet: code
    /// without exits never learns again, which is too high a price for a slow warm-up.
    fn is_wary(&self) -> bool {
        let profile = &self.frames[0].body.owner.profile;
        profile.deopts.get().saturating_sub(profile.new_paths.get()) >= self.vm.flags.max_deopts
    }

    /// Whether the function has been deoptimized so often that code that has never run is compiled too.
    fn compiles_all_paths(&self) -> bool {
        self.vm.flags.always_turbofan || self.frames[0].body.owner.profile.deopts.get() >= self.vm.flags.max_deopts
    }

    /// Ends the way here if the bytecode has not run, and says whether it did so.
    pub(super) fn exit_unless(&mut self, has_run: bool) -> bool {
        let exits = !has_run && !self.compiles_all_paths() && self.exits() < MAX_EXITS;
        if exits {
            self.exit(Reason::NeverRun);
        }
        exits
    }

    fn exit(&mut self, reason: Reason) {
        self.cool();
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
        if !expected && self.exits() < MAX_EXITS && !self.is_wary() {
            return fast(self);
        }
        self.attempt(fast, |b| {
            if !expected {
                b.cool();
            }
            generic(b)
        })
    }

    /// Builds `first`, and `second` for when a requirement of it fails.
    pub(super) fn attempt(
        &mut self,
        first: impl FnOnce(&mut Self) -> NodeId,
        second: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let outer = self.fallback.replace(Vec::new());
        let first = self.build_arm(first);
        let failures = std::mem::replace(&mut self.fallback, outer).unwrap_or_default();
        self.merge(failures, &[]);
        let second = self.build_arm(second);
        self.join(first.into_iter().chain(second).collect())
    }

    /// Goes on only if `condition` is as `expected`. It must come before the bytecode's side effects.
    pub(super) fn require_that(&mut self, condition: NodeId, expected: bool, reason: Reason) {
        match self.graph.as_boolean(condition) {
            _ if self.fallback.is_some() => {
                let failure = self.branch(condition, expected);
                self.fallback.iter_mut().for_each(|failures| failures.extend(failure.clone()));
            }
            Some(known) if known == expected => {}
            Some(_) => self.exit(reason),
            None => _ = self.emit(Op::Guard { expected, reason }, &[condition]),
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
        self.flow.iter_mut().for_each(|flow| flow.checkpoint = after);
    }

    /// A requirement that always fails.
    pub(super) fn give_up(&mut self, reason: Reason) -> NodeId {
        let never = self.graph.boolean(false);
        self.require(never, reason);
        self.undefined()
    }

    pub(super) fn is(&mut self, value: NodeId, test: Type) -> NodeId {
        self.emit(Op::Is { test, given: Type::ANY }, &[value])
    }

    pub(super) fn require_type(&mut self, value: NodeId, ty: Type) {
        let is = self.is(value, ty);
        self.require(is, Reason::WrongType);
    }

    pub(super) fn require_same(&mut self, value: NodeId, expected: NodeId, reason: Reason) {
        let same = self.emit(Op::Same, &[value, expected]);
        self.require(same, reason);
    }

    pub(super) fn require_ints(&mut self, left: NodeId, compare: Compare, right: NodeId, reason: Reason) {
        let holds = self.emit(Op::IntCompare(compare), &[left, right]);
        self.require(holds, reason);
    }

    pub(super) fn require_not_negative(&mut self, value: NodeId, reason: Reason) {
        let zero = self.int(0);
        self.require_ints(zero, Compare::LessOrEqual, value, reason);
    }

    pub(super) fn require_int32(&mut self, value: NodeId) -> NodeId {
        if self.fallback.is_none() {
            return self.emit(Op::CheckInt32, &[value]);
        }
        self.require_type(value, Type::INT32);
        self.emit(Op::AsInt32, &[value])
    }

    pub(super) fn require_float64(&mut self, value: NodeId) -> NodeId {
        self.require_type(value, Type::NUMBER);
        self.emit(Op::AsFloat64, &[value])
    }

    /// The int32 that a number equals, however it is boxed. That is 0 for -0.
    pub(super) fn require_whole(&mut self, value: NodeId) -> NodeId {
        let float = self.require_float64(value);
        let int = self.emit(Op::Truncate, &[float]);
        let back = self.emit(Op::AsFloat64, &[int]);
        let is_whole = self.emit(Op::FloatCompare(Compare::Equal), &[float, back]);
        self.require(is_whole, Reason::NotInt32);
        int
    }

    /// Goes on if `value` has the shape, and returns the other ways.
    pub(super) fn test_shape(&mut self, value: NodeId, shape: ShapeId, is_last: bool) -> Vec<super::Flow> {
        if self.flow.as_ref().and_then(|flow| flow.shape_of(value)) == Some(shape) {
            return Vec::new();
        }
        let mut others = Vec::new();
        let mut test = |b: &mut Self, condition| match is_last {
            true => b.require(condition, Reason::WrongShape),
            false => others.extend(b.branch(condition, true)),
        };
        let ty = match shape {
            ShapeId::STRING => Type::STRING,
            ShapeId::SYMBOL => Type::SYMBOL,
            ShapeId::BIGINT => Type::BIGINT,
            ShapeId::NUMBER => Type::NUMBER,
            ShapeId::BOOLEAN => Type::BOOLEAN,
            ShapeId::NULLISH => Type::NULLISH,
            _ => Type::CELL,
        };
        let has_type = self.is(value, ty);
        test(self, has_type);
        if shape.is_object() {
            let stable = self.assume_stable(shape);
            let has_shape = match self.known(value) {
                Some(known) if stable && ShapeId::of(known) == shape => self.graph.boolean(true),
                _ => self.emit(Op::HasShape { shape, stable }, &[value]),
            };
            test(self, has_shape);
            self.flow.iter_mut().for_each(|flow| flow.learn(KnownShape { object: value, shape, stable }));
        }
        others
    }

    pub(super) fn require_shape(&mut self, value: NodeId, shape: ShapeId) {
        self.test_shape(value, shape, true);
    }

    /// Keeps the shape, and says whether the code may take it that no object leaves it.
    fn assume_stable(&mut self, id: ShapeId) -> bool {
        let shape = self.vm.shape(id);
        self.keep(shape);
        let stability = shape.stability().filter(|_| !self.is_wary());
        stability.map(|watch| self.assume(watch)).is_some()
    }

    /// Says whether the protector holds, in which case the code depends on it.
    pub(super) fn assume_protector(&mut self, protector: Protector) -> bool {
        let watch = self.body().owner.realm.protector(self.vm, protector).clone();
        watch.is_valid().then(|| self.assume(watch)).is_some()
    }
}
