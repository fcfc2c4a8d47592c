//! Allocation in line, by a bump pointer.

use smallvec::SmallVec;
use upshift_gc::Heap;
use upshift_vm::{Header, Kind, Vm};

use super::Lowering;
use super::needs::Need;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Width, allocation_field, allocation_size};
use crate::machine::{Address, BinaryOp, Condition, Label, MachineType, Temp, Test};

type Cells = SmallVec<[Temp; 4]>;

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
    fn plan(&self, id: NodeId, kind: Kind) -> Plan {
        let node = &self.graph[id];
        let word = self.graph.as_int(node.inputs[0]).expect("the header is a constant") as u32;
        let size = allocation_size(kind, node.inputs.len());
        let is_tenured = self.env.tenured.binary_search(&node.position).is_ok();
        let old = self.env.old_bump_pointers.get(size / 8).copied().filter(|_| is_tenured);
        Plan { word, kind: kind as u8, size, old, position: node.position.0.into() }
    }

    pub(super) fn young_pointer(&self) -> usize {
        self.env.vm + Vm::HEAP_OFFSET + Heap::TOP_OFFSET
    }

    /// Moves the bump pointer at an address and gives what it was, or goes to `refill`.
    pub(super) fn take_memory(&mut self, pointer: usize, step: usize, refill: Label) -> Temp {
        const { assert!(Heap::LIMIT_OFFSET == Heap::TOP_OFFSET + 8) };
        let pointer = self.absolute(pointer);
        let top = self.m.load(Width::Word, pointer);
        let end = self.m.with_constant(BinaryOp::Add, top, step as i64);
        let field = Some((Width::Word, pointer.offset + 8));
        self.m.jump_if(Condition { test: Test::Below, left: pointer.base, right: end, field }, refill);
        self.m.store(Width::Word, end, pointer);
        top
    }

    /// Cells that have only their headers, from one piece of memory. If there are several, all are young.
    fn bump(&mut self, plans: &[Plan]) -> Cells {
        let whole = Plan { size: plans.iter().map(|plan| plan.size).sum(), ..plans[0] };
        let (pointer, step) = whole.old.unwrap_or((self.young_pointer(), whole.size));
        let join = self.m.join_label(plans.iter().map(|_| MachineType::Word));
        let refill = self.m.cold_label();
        let top = self.take_memory(pointer, step, refill);
        let cells = self.cut(top, plans);
        self.m.jump_with(join, &cells);

        self.m.bind(refill);
        let arguments = [whole.header(), whole.position].map(|word| self.m.word(word));
        let start = self.call_rare(Helper::Allocate, &arguments);
        // The helper may have set flags in the header of an old cell.
        let cells = if plans.len() == 1 { Cells::from_slice(&[start]) } else { self.cut(start, plans) };
        for (&cell, plan) in cells.iter().zip(plans).skip(1) {
            let position = self.m.word(plan.position);
            self.call_rare(Helper::SampleAllocation, &[cell, position]);
        }
        self.m.jump_with(join, &cells);

        self.m.bind(join);
        Cells::from_slice(self.m.function.params(join))
    }

    fn cut(&mut self, start: Temp, plans: &[Plan]) -> Cells {
        let mut cells = Cells::new();
        let mut offset = 0;
        for plan in plans {
            let header = self.m.word(plan.header());
            self.m.store_word(header, start, offset);
            cells.push(if offset == 0 { start } else { self.m.with_constant(BinaryOp::Add, start, offset as i64) });
            offset += plan.size;
        }
        cells
    }

    /// Takes the memory of the first allocations among `following`, as far as they are young. Until the last is filled
    /// the collector must not see them, so nothing between them may collect or exit.
    pub(super) fn reserve(&mut self, count: u8, following: &[NodeId]) {
        let mut group = Vec::new();
        for &id in following.iter().filter(|&&id| self.needs.of(id) != Need::Nothing) {
            match self.graph[id].op {
                _ if group.len() == usize::from(count) => break,
                Op::Allocate(kind) if self.plan(id, kind).old.is_none() => group.push((id, self.plan(id, kind))),
                op if op.can_collect() || op.can_exit() => break,
                _ => {}
            }
        }
        let plans: Vec<_> = group.iter().map(|&(_, plan)| plan).collect();
        if !plans.is_empty() {
            for ((id, _), cell) in group.into_iter().zip(self.bump(&plans)) {
                self.temps[id.index()] = Some(cell);
            }
        }
    }

    pub(super) fn allocate(&mut self, id: NodeId, kind: Kind) -> Temp {
        let plan = self.plan(id, kind);
        let cell = self.temps[id.index()].unwrap_or_else(|| self.bump(&[plan])[0]);
        let mut stored = Vec::new();
        let mut previous = None;
        for (nth, &field) in self.graph[id].inputs.iter().enumerate().skip(1) {
            let (offset, width) = allocation_field(kind, nth);
            // Neighbours are often the same constant, which need be made only once.
            let same = previous.filter(|&(node, as_width, _)| node == field && as_width == width);
            let value = same.map_or_else(|| self.for_width(width, field), |(_, _, value)| value);
            previous = Some((field, width, value));
            self.m.store(width, value, Address::new(cell, offset as usize));
            if plan.old.is_some() && self.needs_barrier(field) {
                stored.push((field, value));
            }
        }
        if !stored.is_empty() {
            self.remember_if_any_young(cell, &stored);
        }
        cell
    }

    /// The barrier of a fresh old cell, which no marker has seen yet.
    fn remember_if_any_young(&mut self, cell: Temp, stored: &[(NodeId, Temp)]) {
        let remember = self.m.cold_label();
        let done = self.m.label();
        for &(node, value) in stored {
            let next = self.m.label();
            self.leave_if_young(node, value, remember, next);
            self.m.bind(next);
        }
        self.m.jump(done);
        self.m.bind(remember);
        self.call_rare(Helper::Remember, &[cell, cell]);
        self.m.bind(done);
    }
}
