//! Allocation in line, by a bump pointer.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use upshift_gc::Heap;
use upshift_vm::{Header, Vm};

use super::{Lowering, flags};
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, allocation_field, allocation_size};
use crate::passes::allocation_folding;

/// What an `Allocate` makes.
#[derive(Clone, Copy)]
struct Plan {
    word: u32,
    kind: u8,
    size: usize,
    /// For an old cell, the address of its bump pointer and how far to move it.
    old: Option<(usize, usize)>,
    position: u64,
}

impl Plan {
    fn header(self) -> u64 {
        (if self.old.is_some() { Header::old_bits } else { Header::young_bits })(self.word, self.kind, self.size)
    }
}

impl Lowering<'_> {
    fn plan(&self, id: NodeId) -> Plan {
        let node = &self.graph[id];
        let Op::Allocate(kind) = node.op else { unreachable!("only an allocation has a plan") };
        let word = self.graph.as_int(node.inputs[0]).expect("the header is a constant") as u32;
        let size = allocation_size(kind, node.inputs.len());
        let old = self.env.old_bump_pointers.get(size / 8).copied().filter(|_| self.env.tenured[node.position.index()]);
        Plan { word, kind: kind as u8, size, old, position: node.position.0.into() }
    }

    /// Cells that have only their headers, from one piece of memory. If there are several, all are young.
    fn bump(&mut self, plans: &[Plan]) -> Vec<Value> {
        const { assert!(Heap::LIMIT_OFFSET == Heap::TOP_OFFSET + 8) };
        let whole = Plan { size: plans.iter().map(|plan| plan.size).sum(), ..plans[0] };
        let (pointer, step) = whole.old.unwrap_or((self.env.vm + Vm::HEAP_OFFSET + Heap::TOP_OFFSET, whole.size));
        let pointer = self.address(pointer);
        let top = self.load_word(pointer, 0);
        let (end, limit) = (self.ins().iadd_imm_s(top, step as i64), self.load_word(pointer, 8));
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        let (join, refill) = (self.new_block(), self.cold_block());
        self.leave_unless(fits, refill);
        self.ins().store(flags(), end, pointer, 0);
        let cells = self.cut(top, plans);
        self.jump_with_all(join, cells);

        self.b.switch_to_block(refill);
        let arguments = [whole.header(), whole.position].map(|word| self.word(word));
        let start = self.call_helper(Helper::Allocate, &arguments);
        // The helper may have set flags in the header of an old cell.
        let cells = if plans.len() == 1 { vec![start] } else { self.cut(start, plans) };
        for (&cell, plan) in cells.iter().zip(plans).skip(1) {
            let position = self.word(plan.position);
            self.call_helper(Helper::SampleAllocation, &[cell, position]);
        }
        self.jump_with_all(join, cells);

        // Each is a phi. Cranelift would fold a plain sum into later addresses, and keep only the first cell pinned.
        self.b.switch_to_block(join);
        plans.iter().map(|_| self.b.append_block_param(join, I64)).collect()
    }

    fn cut(&mut self, start: Value, plans: &[Plan]) -> Vec<Value> {
        let (mut cells, mut offset) = (Vec::new(), 0);
        for plan in plans {
            let header = self.word(plan.header());
            self.ins().store(flags(), header, start, offset);
            cells.push(if offset == 0 { start } else { self.ins().iadd_imm_s(start, i64::from(offset)) });
            offset += plan.size as i32;
        }
        cells
    }

    /// Takes the memory of the first young allocations among `following`.
    pub(super) fn reserve(&mut self, following: &[NodeId]) {
        let group = allocation_folding::group(self.graph, following);
        let plans: Vec<_> = group.iter().map(|&id| self.plan(id)).take_while(|plan| plan.old.is_none()).collect();
        if !plans.is_empty() {
            let cells = self.bump(&plans);
            self.reserved.extend(group.into_iter().zip(cells));
        }
    }

    pub(super) fn allocate(&mut self, id: NodeId) -> Value {
        let (plan, node) = (self.plan(id), &self.graph[id]);
        let Op::Allocate(kind) = node.op else { unreachable!("it has a plan") };
        let cell = self.reserved.remove(&id).unwrap_or_else(|| self.bump(&[plan])[0]);
        let mut stored = Vec::new();
        for (nth, &field) in node.inputs.iter().enumerate().skip(1) {
            let (offset, width) = allocation_field(kind, nth);
            stored.push((field, self.write(width, field, cell, offset)));
        }
        stored.retain(|&(field, _)| plan.old.is_some() && self.needs_barrier(field));
        if !stored.is_empty() {
            self.remember_if_any_young(cell, &stored);
        }
        cell
    }

    /// The barrier of a fresh old cell, which no marker has seen yet.
    fn remember_if_any_young(&mut self, cell: Value, stored: &[(NodeId, Value)]) {
        let (remember, done) = (self.cold_block(), self.new_block());
        for &(node, value) in stored {
            let next = self.new_block();
            self.leave_if_young(node, value, remember, next);
            self.ins().jump(next, &[]);
            self.b.switch_to_block(next);
        }
        self.ins().jump(done, &[]);
        self.b.switch_to_block(remember);
        self.call_helper(Helper::Remember, &[cell, cell]);
        self.ins().jump(done, &[]);
        self.b.switch_to_block(done);
    }
}
