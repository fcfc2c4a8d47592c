//! What optimized code costs on the virtual clock. Each block adds the weights of its nodes as it begins.

use upshift_vm::events::Work;

use super::Lowering;
use super::needs::Need;
use crate::ir::kernel::Kernel;
use crate::ir::{BlockId, Checked, FloatOp, FloatUnary, Graph, Op, Width};
use crate::machine::{BinaryOp, Instr, Temp, UnaryOp};

#[derive(Clone, Copy)]
pub struct Tally {
    pub work: Work,
    /// The address of the clock's count.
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
        Op::Call | Op::CallInMemory | Op::CallForwarding { .. } => 12,
        Op::CachedLoad | Op::CachedPresence | Op::CachedStore => 12,
        _ => 1,
    }
}

fn work(op: Op) -> (Work, u64) {
    match op {
        Op::Helper(_) | Op::BigInt(_) => (Work::HelperCall, 1),
        Op::Leaf(_) | Op::FloatCall(_) => (Work::LeafCall, 1),
        _ => (Work::NativeNode, weight(op)),
    }
}

impl Lowering<'_> {
    /// Each step weighs as much as a node, once for each group of iterations.
    pub(super) fn meter_kernel(&mut self, kernel: &Kernel, start: Temp, result: Temp) {
        let tallies = self.env.metering.into_iter().flatten().filter(|tally| tally.work == Work::NativeNode);
        for Tally { count, picoseconds, account, .. } in tallies {
            for (address, price) in [(count, 1)].into_iter().chain(account.map(|at| (at, picoseconds))) {
                let end = self.m.unary(UnaryOp::Narrow, result);
                let iterations = self.m.binary(BinaryOp::Sub, end, start);
                let groups = self.m.with_constant(BinaryOp::Shr, iterations, kernel.lanes().ilog2().into());
                let groups = self.m.unary(UnaryOp::ZeroExtend, groups);
                let amount = self.m.with_constant(BinaryOp::Mul, groups, (kernel.steps.len() as u64 * price) as i64);
                let address = self.absolute(address);
                self.m.push(Instr::Increment { width: Width::Word, address, amount });
            }
        }
    }

    pub(super) fn meter(&mut self, block: BlockId) {
        // Even an empty loop takes time.
        let least = (Work::NativeNode, if block == Graph::ENTRY { ENTRY_WEIGHT } else { 1 });
        for Tally { work: counted, count, picoseconds, account } in self.env.metering.into_iter().flatten() {
            let nodes = self.graph[block].nodes.iter().filter(|&&node| self.needs.of(node) != Need::Nothing);
            let works = nodes.map(|&node| work(self.graph[node].op)).chain([least]);
            let units: u64 = works.filter(|&(work, _)| work == counted).map(|(_, units)| units).sum();
            let amounts = [(count, units)].into_iter().chain(account.map(|at| (at, units * picoseconds)));
            for (address, amount) in amounts.filter(|_| units > 0) {
                let address = self.absolute(address);
                let amount = self.m.word(amount);
                self.m.push(Instr::Increment { width: Width::Word, address, amount });
            }
        }
    }
}
