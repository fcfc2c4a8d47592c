//! Loads and stores, and the write barrier.

use upshift_vm::Header;

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{Access, NodeId, Op, Rep, Type, Width};
use crate::machine::{Address, BinaryOp, Condition, Label, MachineType, Temp, Test, UnaryOp};

impl Lowering<'_> {
    /// `operands` are the base, and perhaps an index.
    pub(super) fn place(&mut self, access: Access, operands: &[NodeId]) -> Address {
        let address = Address { offset: access.offset, ..Address::new(self.word_or_tagged(operands[0]), 0) };
        let Some(&index) = operands.get(1) else { return address };
        let index = if self.graph[index].rep == Rep::Word { self.raw(index) } else { self.int(index) };
        address.indexed(index, access.width)
    }

    pub(super) fn load(&mut self, access: Access, operands: &[NodeId]) -> Temp {
        let address = self.place(access, operands);
        self.m.load(access.width, address)
    }

    /// The node as a store of that width takes it.
    pub(super) fn for_width(&mut self, width: Width, node: NodeId) -> Temp {
        self.as_rep(node, width.output().rep)
    }

    pub(super) fn store(&mut self, access: Access, operands: &[NodeId]) {
        let value = self.for_width(access.width, operands[0]);
        let address = self.place(access, &operands[1..]);
        self.m.store(access.width, value, address);
        if access.width != Width::Tagged || !self.needs_barrier(operands[0]) {
            return;
        }
        let needs_barrier = self.has_flag(address.base, Header::NEEDS_BARRIER);
        self.rarely(needs_barrier, |l, done| {
            let remember = l.m.label();
            l.leave_if_young(operands[0], value, remember, done);
            let flag = l.absolute(l.env.marking_flag);
            let is_marking = l.m.test_field(Test::NotEqual, Width::U8, flag.base, flag.offset as usize, 0);
            l.m.jump_if(!is_marking, done);
            l.m.bind(remember);
            let slot = l.address_value(address);
            l.call_rare(Helper::Remember, &[address.base, slot]);
        });
    }

    fn address_value(&mut self, address: Address) -> Temp {
        let start = self.m.with_constant(BinaryOp::Add, address.base, address.offset.into());
        let Some(mut index) = address.index else { return start };
        if self.m.function.ty(index) == MachineType::Int32 {
            index = self.m.unary(UnaryOp::ZeroExtend, index);
        }
        let offset = self.m.with_constant(BinaryOp::Shl, index, address.shift.into());
        self.m.binary(BinaryOp::Add, start, offset)
    }

    /// A constant is old, and the marker keeps the constants of code that runs.
    pub(super) fn needs_barrier(&self, node: NodeId) -> bool {
        let node = &self.graph[node];
        node.rep == Rep::Tagged && node.ty.intersects(Type::CELL) && !matches!(node.op, Op::Constant(_))
    }

    /// Goes on if the value is an old cell.
    pub(super) fn leave_if_young(&mut self, node: NodeId, value: Temp, young: Label, no_cell: Label) {
        if !self.graph[node].ty.is(Type::CELL) {
            let is_cell = self.is_cell(value);
            self.m.jump_if(!is_cell, no_cell);
        }
        let is_old = self.has_flag(value, Header::OLD);
        self.m.jump_if(!is_old, young);
    }

    pub(super) fn has_flag(&mut self, cell: Temp, flag: u8) -> Condition {
        self.m.test_field(Test::AnyBits, Width::U8, cell, Header::FLAGS_OFFSET, flag.into())
    }
}
