//! How often each conditional jump has run, and fallen through. Quick code counts; the interpreter does not.

use std::cell::Cell;

use crate::bytecode::{Bytecode, BytecodeOffset, Instr};

pub struct BranchCount {
    offset: BytecodeOffset,
    pub runs: Cell<u32>,
    pub fallen_through: Cell<u32>,
}

pub struct BranchCounts(Box<[BranchCount]>);

impl BranchCounts {
    pub(crate) fn new(code: &Bytecode) -> BranchCounts {
        let jumps = code.iter().filter(|(_, instr, _)| is_conditional(*instr));
        let count = |offset| BranchCount { offset, runs: Cell::new(0), fallen_through: Cell::new(0) };
        BranchCounts(jumps.map(|(offset, ..)| count(offset)).collect())
    }

    pub fn at(&self, offset: BytecodeOffset) -> Option<&BranchCount> {
        self.0.binary_search_by_key(&offset, |count| count.offset).ok().map(|index| &self.0[index])
    }
}

fn is_conditional(instr: Instr) -> bool {
    instr.target().is_some() && instr.opcode().falls_through()
}
