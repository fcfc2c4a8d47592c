//! The walk over a function's bytecode, and its loops.
//!
//! To *peel* a loop is to build its body once as straight code before the loop proper. In the loop, the checks and
//! loads of that first iteration then make their invariant twins redundant. A loop that is entered in the middle,
//! by on-stack replacement or by a generator's resumption, is peeled too: that keeps the graph reducible.

use upshift_ignition::bytecode::analysis::Loop;
use upshift_ignition::bytecode::{BytecodeOffset, Reg, decode_at};

use super::Builder;
use super::flow::Flow;
use crate::ir::{BlockId, Inputs, Op, Type};

/// Peeling doubles the code, so it is for small innermost loops.
const MAX_PEELED_BYTES: u32 = 600;

pub struct OpenLoop {
    header: BlockId,
    /// The registers that have a phi.
    carried: Vec<Reg>,
    carries_accumulator: bool,
}

impl Builder<'_> {
    pub(super) fn walk_function(&mut self) {
        self.walk(BytecodeOffset(0), BytecodeOffset(self.body().unit.code.bytes.len() as u32), false);
    }

    fn walk(&mut self, start: BytecodeOffset, end: BytecodeOffset, is_loop: bool) {
        let (analysis, mut offset) = (self.frame().analysis.clone(), start);
        while offset < end {
            if let Some(id) = analysis.loops.with_header(offset).filter(|_| !is_loop || offset != start) {
                self.build_loop(&analysis.loops[id]);
                offset = analysis.loops[id].end;
                continue;
            }
            self.arrive(offset);
            let (instr, next) = decode_at(&self.body().unit.code.bytes, offset);
            if self.flow.is_some() {
                let frame = self.frame_mut();
                (frame.offset, frame.opcode, frame.position) = (offset, instr.opcode(), None);
                self.bytecode(instr, next);
            }
            offset = next;
        }
    }

    fn build_loop(&mut self, this: &Loop) {
        let inside = BytecodeOffset(this.header.0 + 1)..this.end;
        let mut inlined_bytes = self.inlined_bytes;
        if self.frame().pending.range(inside).next().is_some() || self.is_worth_peeling(this) {
            self.peeled_loops += 1;
            self.walk_body(this, None);
            // Both copies must inline the same calls.
            std::mem::swap(&mut inlined_bytes, &mut self.inlined_bytes);
        }
        self.arrive(this.header);
        if let Some(open) = self.open_loop(this) {
            self.walk_body(this, Some(open));
        }
        self.inlined_bytes = self.inlined_bytes.max(inlined_bytes);
    }

    fn is_worth_peeling(&self, this: &Loop) -> bool {
        let loops = &self.frame().analysis.loops;
        let next = loops.with_header(this.header).and_then(|id| loops.all().get(id.0 as usize + 1));
        // A loop that calls a function with a loop would copy that too, and so on at each level of inlining.
        let is_in_peeled_copy = self.frames.iter().any(|frame| matches!(frame.loops.last(), Some(None)));
        this.end.0 - this.header.0 <= MAX_PEELED_BYTES
            && next.is_none_or(|next| !this.contains(next.header))
            && !is_in_peeled_copy
            && self.vm.flags.pass_enabled("loop-peeling")
    }

    fn walk_body(&mut self, this: &Loop, open: Option<OpenLoop>) {
        self.frame_mut().loops.push(open);
        self.walk(this.header, this.end, true);
        self.frame_mut().loops.pop();
    }

    fn open_loop(&mut self, this: &Loop) -> Option<OpenLoop> {
        let mut shapes = self.flow.as_ref()?.shapes.clone();
        shapes.retain(|known| known.stable);
        self.forget_arguments_used_in(this);
        let live = self.frame().analysis.liveness.live_in(this.header);
        let carried = live.registers.iter().filter(|&register| this.assigned.contains(register)).collect();
        let open = OpenLoop { carried, carries_accumulator: live.accumulator, header: self.graph.new_block(false) };
        self.end(Op::Jump, &self.carried_values(&open), &[open.header]);
        for &register in &open.carried {
            let phi = self.graph.add_param(open.header, Type::ANY);
            self.set(register, phi);
        }
        if open.carries_accumulator {
            self.frame_mut().accumulator = self.graph.add_param(open.header, Type::ANY);
        }
        self.flow = Some(Flow { shapes, ..Flow::start(open.header) });
        Some(open)
    }

    fn carried_values(&self, open: &OpenLoop) -> Inputs {
        let registers = open.carried.iter().map(|&register| self.get(register));
        registers.chain(open.carries_accumulator.then(|| self.accumulator())).collect()
    }

    pub(super) fn jump_back(&mut self, header: BytecodeOffset) {
        match self.frame().loops.last() {
            Some(Some(open)) => self.end(Op::Jump, &self.carried_values(open), &[open.header]),
            _ => self.jump(header),
        }
    }
}
