//! Totals. What an iteration does to one is gathered, through its branches, into one *addend*.

use upshift_jit::ir::kernel::{InputId, Overflow, Step, StepId, Total, TotalId};
use upshift_jit::ir::{BlockId, Checked, Compare, IntOp, Node, NodeId, Op};

use super::{Analysis, Meaning};

/// All the operations on one total are the same. A sum that wraps at one step and not at the next has no other order.
#[derive(Clone, Copy, PartialEq)]
pub struct Reduction {
    op: IntOp,
    is_checked: bool,
}

impl Analysis<'_> {
    pub(super) fn total(&self, node: NodeId) -> Option<(TotalId, Option<StepId>)> {
        if let Meaning::Total(total, addend) = *self.meanings.get(&node)? { Some((total, addend)) } else { None }
    }

    /// For a node that has a total among its inputs.
    pub(super) fn reduce(&mut self, node: &Node) -> Option<Meaning> {
        let (op, is_checked) = match node.op {
            Op::Int(op) => (op, false),
            Op::Checked(Checked::Add) => (IntOp::Add, true),
            Op::Checked(Checked::Sub) => (IntOp::Sub, true),
            _ => return None,
        };
        let is_left = self.total(node.inputs[0]).is_some();
        let [total, other] = [!is_left, is_left].map(|is_second| node.inputs[usize::from(is_second)]);
        let value = self.ints(other)?;
        match op {
            IntOp::Sub if is_left => {
                let zero = self.int(0);
                let negated = self.integers(IntOp::Sub, zero, value, is_checked)?;
                self.add_to(total, negated, Reduction { op: IntOp::Add, is_checked })
            }
            IntOp::Add | IntOp::And | IntOp::Or | IntOp::Xor | IntOp::Min | IntOp::Max => {
                self.add_to(total, value, Reduction { op, is_checked })
            }
            _ => None,
        }
    }

    fn add_to(&mut self, total: NodeId, value: StepId, reduction: Reduction) -> Option<Meaning> {
        let (total, addend) = self.total(total)?;
        (*self.reductions[total.index()].1.get_or_insert(reduction) == reduction).then_some(())?;
        let addend = match addend {
            Some(addend) => self.integers(reduction.op, addend, value, reduction.is_checked)?,
            None => value,
        };
        Some(Meaning::Total(total, Some(addend)))
    }

    /// For a phi that has a total among its inputs.
    pub(super) fn choose_total(&mut self, choices: &[(BlockId, NodeId)]) -> Option<Meaning> {
        if let &[one, other] = choices
            && self.total(one.1).is_some() != self.total(other.1).is_some()
        {
            return if self.total(one.1).is_some() { self.extreme(one, other) } else { self.extreme(other, one) };
        }
        let (total, _) = self.total(choices[0].1)?;
        let nothing = match self.reductions[total.index()].1?.op {
            IntOp::And => -1,
            IntOp::Min => i32::MAX,
            IntOp::Max => i32::MIN,
            _ => 0,
        };
        let addend = self.choose(choices, |this, input| {
            let (_, addend) = this.total(input).filter(|&(other, _)| other == total)?;
            Some(addend.unwrap_or_else(|| this.int(nothing)))
        })?;
        Some(Meaning::Total(total, Some(addend)))
    }

    /// `if (value < total) total = value`, and its kin. Each comes with the block that it comes from.
    fn extreme(&mut self, (kept, total): (BlockId, NodeId), (taken, value): (BlockId, NodeId)) -> Option<Meaning> {
        let ([way], [other_way]) = (&self.arrivals.get(&taken)?[..], &self.arrivals.get(&kept)?[..]) else {
            return None;
        };
        let (mut condition, mut expected) = way.condition.filter(|_| way.from == other_way.from)?;
        while self.graph[condition].op == Op::Not {
            condition = self.graph[condition].inputs[0];
            expected = !expected;
        }
        let test = &self.graph[condition];
        matches!(test.op, Op::IntCompare(Compare::Less | Compare::LessOrEqual)).then_some(())?;
        let is_value_left = [[total, value], [value, total]].iter().position(|pair| test.inputs[..] == *pair)? == 1;
        let op = if is_value_left == expected { IntOp::Min } else { IntOp::Max };
        let value = self.ints(value)?;
        self.add_to(total, value, Reduction { op, is_checked: false })
    }

    /// `nexts` are what the loop carries to its next iteration.
    pub(super) fn close_totals(&mut self, nexts: &[NodeId]) -> Option<()> {
        for (index, (nth, reduction)) in self.reductions.clone().into_iter().enumerate() {
            let (total, addend) = self.total(nexts[nth]).filter(|(total, _)| total.index() == index)?;
            let Reduction { op, is_checked } = reduction?;
            let overflow = if is_checked { Overflow::Watched } else { Overflow::Harmless };
            self.kernel.totals.push(Total { first: InputId(nth as u32), op, overflow });
            self.push(Step::Reduce(total, addend?));
        }
        Some(())
    }
}
