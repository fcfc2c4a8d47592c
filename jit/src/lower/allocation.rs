//! Allocation in line, by a bump pointer.

use smallvec::SmallVec;
use upshift_gc::Heap;
use upshift_vm::{Header, Kind, Vm};

use super::Lowering;
use super::needs::Need;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, PositionId, Width, allocation_field, allocation_size};
use crate::machine::{Address, BinaryOp, Condition, Label, MachineType, Temp, Test};
use crate::pretenuring::{AllocationSite, Cuts};

type Cells = SmallVec<[Temp; 4]>;

/// What an `Allocate` makes.
#[derive(Clone, Copy)]
struct Plan {
    word: u32,
    kind: u8,
    size: usize,
    position: PositionId,
}

impl Plan {
    fn header(self) -> u64 {
        Header::young_bits(self.word, self.kind, self.size)
    }
}

impl Lowering<'_> {
    fn plan(&self, id: NodeId, kind: Kind) -> Plan {
        let node = &self.graph[id];
        let word = self.graph.as_int(node.inputs[0]).expect("the header is a constant") as u32;
        let size = allocation_size(kind, node.inputs.len());
        Plan { word, kind: kind as u8, size, position: node.position }
    }

    pub(super) fn young_pointer(&mut self) -> Address {
        self.absolute(self.env.vm + Vm::HEAP_OFFSET + Heap::TOP_OFFSET)
    }

    fn allocation_site(&self, position: PositionId) -> Option<usize> {
        let sites = &self.env.allocation_sites;
        sites.binary_search_by_key(&position, |&(position, _)| position).ok().map(|index| sites[index].1)
    }

    /// The bump pointer that the site has chosen by the time that the code runs.
    fn pointer_of(&mut self, site: Option<usize>) -> Address {
        let Some(site) = site else { return self.young_pointer() };
        let choice = self.absolute(site + AllocationSite::BUMP_POINTER_OFFSET);
        Address::new(self.m.load(Width::Word, choice), 0)
    }

    /// Moves a bump pointer and gives what it was, or goes to `refill`.
    pub(super) fn take_memory(&mut self, pointer: Address, step: usize, refill: Label) -> Temp {
        const { assert!(Heap::LIMIT_OFFSET == Heap::TOP_OFFSET + 8) };
        let top = self.m.load(Width::Word, pointer);
        let end = self.m.with_constant(BinaryOp::Add, top, step as i64);
        let field = Some((Width::Word, pointer.offset + 8));
        self.m.jump_if(Condition { test: Test::Below, left: pointer.base, right: end, field }, refill);
        self.m.store(Width::Word, end, pointer);
        top
    }

    /// Cells that have only their headers, from one piece of memory. The site of the first speaks for all.
    fn bump(&mut self, plans: &[Plan]) -> Cells {
        let whole = Plan { size: plans.iter().map(|plan| plan.size).sum(), ..plans[0] };
        let site = self.allocation_site(whole.position);
        let join = self.m.join_label([MachineType::Word]);
        let refill = self.m.cold_label();
        let pointer = self.pointer_of(site);
        let top = self.take_memory(pointer, whole.size, refill);
        self.m.jump_with(join, &[top]);

        self.m.bind(refill);
        let cuts = Cuts::new(plans.iter().map(|plan| plan.size));
        let arguments = [whole.header(), site.unwrap_or(0) as u64, cuts.0].map(|word| self.m.word(word));
        let start = self.call_rare(Helper::Allocate, &arguments);
        self.m.jump_with(join, &[start]);

        let start = self.m.bind_join(join);
        self.cut(start, plans)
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

    /// Takes the memory of the first allocations among `following`. Until the last is filled the collector must not see
    /// them, so nothing between them may collect or exit.
    pub(super) fn reserve(&mut self, count: u8, following: &[NodeId]) {
        let mut group = Vec::new();
        for &id in following.iter().filter(|&&id| self.needs.of(id) != Need::Nothing) {
            match self.graph[id].op {
                _ if group.len() == usize::from(count) => break,
                Op::Allocate(kind) => group.push((id, self.plan(id, kind))),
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
        let mut previous = None;
        for (nth, &field) in self.graph[id].inputs.iter().enumerate().skip(1) {
            let (offset, width) = allocation_field(kind, nth);
            // Neighbours are often the same constant, which need be made only once.
            let same = previous.filter(|&(node, as_width, _)| node == field && as_width == width);
            let value = same.map_or_else(|| self.for_width(width, field), |(_, _, value)| value);
            previous = Some((field, width, value));
            self.m.store(width, value, Address::new(cell, offset as usize));
        }
        cell
    }
}
