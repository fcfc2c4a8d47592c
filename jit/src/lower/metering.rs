//! What optimized code costs on the virtual clock. Each block adds the weights of its nodes as it begins.

use super::Lowering;
use super::needs::Need;
use crate::ir::{BlockId, Checked, FloatOp, FloatUnary, Graph, Op, Width};
use crate::machine::Instr;

pub struct Metering {
    /// The address of the clock's count of nodes.
    pub count: usize,
    /// The price of one.
    pub picoseconds: u64,
    /// The address of the function's own time, if that is kept.
    pub account: Option<usize>,
}

/// Entering and leaving a function.
const ENTRY_WEIGHT: u64 = 8;

/// In multiples of an addition. What a node allocates is charged apart, and so is the callee of a call.
fn weight(op: Op) -> u64 {
    match op {
        Op::Parameter(_) | Op::Refine | Op::Not | Op::Jump => 0,
        Op::Store(_) | Op::Float(FloatOp::Add | FloatOp::Sub | FloatOp::Mul) | Op::Truncate | Op::Branch => 2,
        Op::CharCodeAt | Op::StrictEquals(..) | Op::Allocate(_) | Op::Switch | Op::InheritsFrom => 6,
        Op::Checked(Checked::Div | Checked::Mod) | Op::Float(_) | Op::FloatUnary(FloatUnary::Sqrt) => 12,
        Op::Call | Op::CallInMemory | Op::CallForwarding | Op::CachedLoad => 12,
        Op::Leaf(_) | Op::FloatCall(_) => 70,
        Op::Helper(_) => 90,
        _ => 1,
    }
}

impl Lowering<'_> {
    pub(super) fn meter(&mut self, block: BlockId) {
        let Some(Metering { count, picoseconds, account }) = self.env.metering else { return };
        let nodes = self.graph[block].nodes.iter().filter(|&&node| self.needs.of(node) != Need::Nothing);
        // Even an empty loop takes time.
        let least = if block == Graph::ENTRY { ENTRY_WEIGHT } else { 1 };
        let units = least + nodes.map(|&node| weight(self.graph[node].op)).sum::<u64>();
        for (address, amount) in [(count, units)].into_iter().chain(account.map(|at| (at, units * picoseconds))) {
            let address = self.absolute(address);
            let amount = self.m.word(amount);
            self.m.push(Instr::Increment { width: Width::Word, address, amount });
        }
    }
}
