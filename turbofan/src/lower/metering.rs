//! What optimized code costs on the virtual clock. Each block adds the weights of its nodes as it begins.

use cranelift_codegen::ir::InstBuilder;

use super::{Lowering, flags};
use crate::ir::{BlockId, Checked, FloatOp, FloatUnary, Graph, Op};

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
        Op::Call | Op::CallForwarding | Op::CachedLoad => 12,
        Op::Leaf(_) | Op::FloatCall(_) => 70,
        Op::Helper(_) => 90,
        _ => 1,
    }
}

impl Lowering<'_> {
    /// Returns how many instructions it has added.
    pub(super) fn meter(&mut self, block: BlockId) -> usize {
        let Some(Metering { count, picoseconds, account }) = self.env.metering else { return 0 };
        let nodes = self.graph[block].nodes.iter().map(|&node| weight(self.graph[node].op));
        // Even an empty loop takes time.
        let units = nodes.sum::<u64>() + if block == Graph::ENTRY { ENTRY_WEIGHT } else { 1 };
        let before = self.b.func.dfg.num_insts();
        for (address, amount) in [(count, units)].into_iter().chain(account.map(|at| (at, units * picoseconds))) {
            let (address, amount) = (self.address(address), self.word(amount));
            let total = self.load_word(address, 0);
            let total = self.ins().iadd(total, amount);
            self.ins().store(flags(), total, address, 0);
        }
        self.b.func.dfg.num_insts() - before
    }
}
