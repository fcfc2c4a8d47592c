//! Quick code goes on counting as the interpreter does, so that its function can climb to the top tier.

use std::cell::Cell;

use upshift_ignition::Mode;
use upshift_ignition::bytecode::{BytecodeOffset, Reg};

use super::Builder;
use super::flow::Flow;
use crate::helpers::Helper;
use crate::ir::{Compare, NodeId, Op, Reason};

impl Builder<'_> {
    /// An inlined function counts nothing, so the ratio of its calls to its invocations stays as it was.
    pub(super) fn counts(&self) -> bool {
        self.stance.ticks && self.frames.len() == 1
    }

    pub(super) fn count(&mut self, counter: &Cell<u32>) {
        if self.counts() {
            let address = self.address(counter);
            self.emit(Op::Count, &[address]);
        }
    }

    pub(super) fn count_invocation(&mut self) {
        self.count(&self.body().owner.profile.invocations);
    }

    pub(super) fn spend_and_return(&mut self, value: NodeId, bytes: NodeId) {
        if self.counts() {
            self.end(Op::SpendAndReturn, &[value, self.get(Reg::CALLEE), bytes], &[]);
        } else {
            self.end(Op::Return, &[value], &[]);
        }
    }

    /// Spends the budget for one round of a loop. Goes on where some is left, and returns the path that has ticked.
    pub(super) fn tick_at_back_edge(&mut self, header: BytecodeOffset) -> Option<Flow> {
        if !self.counts() {
            return None;
        }
        self.count(&self.body().owner.profile.back_edges);
        let bytes = self.int((self.frame().next.0 - header.0) as i32);
        let left = self.emit(Op::Spend, &[bytes]);
        let zero = self.int(0);
        let is_due = self.emit(Op::IntCompare(Compare::Less), &[left, zero]);
        let onward = self.branch(is_due, true);
        self.mark_cold();
        let header = self.word(header.index());
        let can_climb = self.emit(Op::Helper(Helper::TickAtLoop), &[self.get(Reg::CALLEE), header]);
        // The interpreter takes the back edge again, and enters the better code from there.
        let state = self.frame_state(0, self.frame().offset, Mode::Retry, self.accumulator());
        self.check_call(can_climb, state);
        self.emit(Op::Guard { expected: false, reason: Reason::Climb }, &[can_climb]);
        std::mem::replace(&mut self.flow, onward)
    }
}
