//! The walk over a function's bytecode, and its loops.
//!
//! A loop's header gets a phi for each live register that the loop assigns, before its body is built. Nothing is known
//! yet of what the back edge brings, so these start with any type, and [`Graph::tidy`](crate::ir::Graph::tidy) narrows
//! them. Of the facts from before the loop, only those that no write can undo come along.
//!
//! To *peel* a loop is to build its body once as straight code before the loop proper:
//!
//! ```text
//! while (i < a.length) sum += a[i++]        check a; load length; check i; load a[i]      the peeled copy
//!                                       ┌─▶ check a; load length; check i; load a[i] ─┐   the loop
//!                                       └─────────────────────────────────────────────┘
//! ```
//!
//! The first copy dominates the second, so `gvn` finds the loop's `check a` and `load length` redundant, unless the loop
//! writes what they read. That does the work of code motion, without its hard part: a check that is hoisted may fail
//! for a loop that would never have reached it, and then needs a frame state that does not exist. In a peeled copy each
//! check stays under its own conditions, with its own state. `code-motion` takes that risk for the arithmetic that is left.
//!
//! A loop that is entered in the middle, by on-stack replacement or by a generator's resumption, is peeled in both
//! tiers: the entry leads into the first copy, so the loop proper has one header, and the graph stays reducible.

use upshift_ignition::bytecode::analysis::Loop;
use upshift_ignition::bytecode::{BytecodeOffset, Reg, decode_at};

use super::Builder;
use super::flow::Flow;
use crate::ir::{BlockId, Classes, Inputs, Op, Type};

/// Which copy of a loop's body is being built.
pub enum LoopCopy {
    /// Its back edge is a jump forward, to the loop proper.
    Peeled,
    Proper(OpenLoop),
}

pub struct OpenLoop {
    header: BlockId,
    /// The registers that have a phi.
    carried: Vec<Reg>,
    carries_accumulator: bool,
    is_peeled: bool,
}

impl Builder<'_> {
    pub(super) fn walk_function(&mut self) {
        self.walk(BytecodeOffset(0), BytecodeOffset(self.body().unit.code.bytes.len() as u32), false);
    }

    fn walk(&mut self, start: BytecodeOffset, end: BytecodeOffset, is_loop: bool) {
        let analysis = self.frame().analysis.clone();
        let mut offset = start;
        while offset < end {
            if let Some(id) = analysis.loops.with_header(offset).filter(|_| !is_loop || offset != start) {
                self.build_loop(&analysis.loops[id]);
                offset = analysis.loops[id].end;
                continue;
            }
            self.arrive(offset);
            if self.is_too_large() {
                self.flow = None;
            }
            let (instr, next) = decode_at(&self.body().unit.code.bytes, offset);
            if self.flow.is_some() {
                let frame = self.frame_mut();
                frame.offset = offset;
                frame.next = next;
                frame.opcode = instr.opcode();
                frame.position = None;
                frame.call_site = None;
                self.bytecode(instr, next);
            }
            offset = next;
        }
    }

    fn build_loop(&mut self, this: &Loop) {
        let inside = BytecodeOffset(this.header.0 + 1)..this.end;
        let mut inlined_bytes = self.inlining.bytes;
        let first_block = self.graph.blocks.len();

        let is_peeled = self.frame().pending.range(inside).next().is_some() || self.is_worth_peeling(this);
        if is_peeled {
            self.peeled_loops += 1;
            self.walk_body(this, LoopCopy::Peeled);
            // Both copies must inline the same calls.
            std::mem::swap(&mut inlined_bytes, &mut self.inlining.bytes);
        }
        self.arrive(this.header);
        if let Some(open) = self.open_loop(this, is_peeled) {
            self.walk_body(this, LoopCopy::Proper(open));
        }
        self.inlining.bytes = self.inlining.bytes.max(inlined_bytes);
        self.warm_exits(this.end, first_block);
    }

    fn is_worth_peeling(&self, this: &Loop) -> bool {
        let loops = &self.frame().analysis.loops;
        let next = loops.with_header(this.header).and_then(|id| loops.all().get(id.0 as usize + 1));
        // A loop that calls a function with a loop would copy that too, and so on at each level of inlining.
        let is_in_peeled_copy = self.frames.iter().any(|frame| matches!(frame.loops.last(), Some(LoopCopy::Peeled)));
        // Peeling doubles the code, so it is for small innermost loops.
        this.end.0 - this.header.0 <= self.vm.flags.max_peeled_bytecode_size
            && next.is_none_or(|next| !this.contains(next.header))
            && !is_in_peeled_copy
            && self.stance.peels_loops
    }

    /// Whether this is a later round of a loop whose first has been peeled.
    pub(super) fn is_past_first_round(&self) -> bool {
        matches!(self.frame().loops.last(), Some(LoopCopy::Proper(open)) if open.is_peeled)
    }

    fn walk_body(&mut self, this: &Loop, copy: LoopCopy) {
        self.frame_mut().loops.push(copy);
        self.walk(this.header, this.end, true);
        self.frame_mut().loops.pop();
    }

    fn open_loop(&mut self, this: &Loop, is_peeled: bool) -> Option<OpenLoop> {
        let mut known = self.flow.as_ref()?.known;
        known.forget(Classes::MUTABLE);
        self.graph.has_loops = true;
        self.forget_arguments_used_in(this);
        let live = self.frame().analysis.liveness.live_in(this.header);
        let carried = live.registers.iter().filter(|&register| this.assigned.contains(register)).collect();
        let open =
            OpenLoop { carried, is_peeled, carries_accumulator: live.accumulator, header: self.graph.new_block(false) };
        self.mark_entry(this.header);
        self.end(Op::Jump, &self.carried_values(&open), &[open.header]);
        for &register in &open.carried {
            let phi = self.graph.add_param(open.header, Type::ANY);
            self.set(register, phi);
        }
        if open.carries_accumulator {
            self.frame_mut().accumulator = self.graph.add_param(open.header, Type::ANY);
        }
        self.flow = Some(Flow { known, ..Flow::start(open.header) });
        Some(open)
    }

    fn mark_entry(&mut self, header: BytecodeOffset) {
        if self.stance.hoists && self.stance.bets {
            let frame = self.frame_mut();
            frame.offset = header;
            frame.position = None;
            self.emit(Op::LoopEntry, &[]);
        }
    }

    fn carried_values(&self, open: &OpenLoop) -> Inputs {
        let registers = open.carried.iter().map(|&register| self.get(register));
        registers.chain(open.carries_accumulator.then(|| self.accumulator())).collect()
    }

    pub(super) fn jump_back(&mut self, header: BytecodeOffset) {
        let Some(LoopCopy::Proper(open)) = self.frame().loops.last() else { return self.jump(header) };
        let block = open.header;
        let values = self.carried_values(open);
        let ticked = self.tick_at_back_edge(header);
        self.end(Op::Jump, &values, &[block]);
        self.flow = ticked;
        self.end(Op::Jump, &values, &[block]);
    }
}
