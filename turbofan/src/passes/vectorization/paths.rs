//! Every lane takes every path of the loop. A block that only some iterations reach has a mask, by which its stores, its
//! checks and the phis after it choose. A way out of the loop is a check like any other.

use upshift_jit::ir::kernel::{Step, StepId};
use upshift_jit::ir::{BlockId, Compare, IntOp, NodeId, Op, Type};

use super::{Analysis, MAX_STEPS, Meaning};

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: BlockId,
    to: BlockId,
    /// It is taken if this is as the boolean says.
    pub condition: Option<(NodeId, bool)>,
}

impl Analysis<'_> {
    /// Visits `blocks`, each after those that lead to it.
    pub(super) fn walk(&mut self, blocks: &[BlockId]) -> Option<()> {
        let mut open = self.visit_block(self.header, blocks)?;
        for &block in self.cfg.order.iter().filter(|block| blocks[1..].contains(block)) {
            let arrivals: Vec<Edge> = open.extract_if(.., |edge| edge.to == block).collect();
            if arrivals.is_empty() {
                continue;
            }
            (!self.cfg.is_loop_header(block)).then_some(())?;
            for nth in 0..self.graph[block].params.len() {
                self.visit_phi(block, nth, &arrivals);
            }
            if !open.is_empty() {
                self.arrivals.insert(block, arrivals);
            }
            open.extend(self.visit_block(block, blocks)?);
        }
        matches!(open[..], [edge] if edge.to == self.header).then_some(())
    }

    /// Returns the ways on.
    fn visit_block(&mut self, from: BlockId, blocks: &[BlockId]) -> Option<Vec<Edge>> {
        self.block = from;
        let nodes = self.graph[from].nodes.clone();
        let (&end, nodes) = nodes.split_last()?;
        for &node in nodes {
            self.visit(node)?;
            (self.kernel.steps.len() <= MAX_STEPS).then_some(())?;
        }
        let edge = |to, condition| Edge { from, to, condition };
        let (yes, no) = match (self.graph[end].op, &self.graph[from].successors[..]) {
            (Op::Jump, &[next]) => return Some(vec![edge(next, None)]),
            (Op::Branch, &[yes, no]) => (yes, no),
            _ => return None,
        };
        let condition = self.graph[end].inputs[0];
        let is_usual = |block| blocks.contains(&block) && (self.follows_cold_paths || !self.graph[block].cold);
        match [yes, no].map(is_usual) {
            [true, true] => Some(vec![edge(yes, Some((condition, true))), edge(no, Some((condition, false)))]),
            [false, false] => None,
            [expected, _] => {
                self.require(condition, expected)?;
                Some(vec![edge(if expected { yes } else { no }, None)])
            }
        }
    }

    /// Gives the phi a meaning, if it can.
    fn visit_phi(&mut self, block: BlockId, nth: usize, arrivals: &[Edge]) -> Option<()> {
        let phi = self.graph[block].params[nth];
        let input_of = |edge: &Edge| (edge.from, self.graph[self.graph.terminator(edge.from)].inputs[nth]);
        let choices: Vec<(BlockId, NodeId)> = arrivals.iter().map(input_of).collect();
        let meaning = if choices.iter().any(|&(_, input)| self.total(input).is_some()) {
            self.choose_total(&choices)?
        } else if let [(_, only)] = choices[..]
            && let Some(position) = self.position(only)
        {
            Meaning::Position(position)
        } else if self.graph[phi].ty == Type::INT32 {
            Meaning::Ints(self.choose(&choices, Self::ints)?)
        } else {
            self.graph[phi].ty.is(Type::NUMBER).then_some(())?;
            Meaning::Floats(self.choose(&choices, Self::floats)?)
        };
        self.meanings.insert(phi, meaning);
        Some(())
    }

    /// In each lane, the value that comes from the block that it has passed.
    pub(super) fn choose(
        &mut self,
        choices: &[(BlockId, NodeId)],
        lanes: impl Fn(&mut Self, NodeId) -> Option<StepId>,
    ) -> Option<StepId> {
        let (&(_, last), others) = choices.split_last()?;
        let mut chosen = lanes(self, last)?;
        for &(block, value) in others {
            let mask = self.mask_of(block)?;
            let value = lanes(self, value)?;
            chosen = self.push(Step::Select(mask, value, chosen));
        }
        Some(chosen)
    }

    pub(super) fn is_conditional(&self, block: BlockId) -> bool {
        self.arrivals.contains_key(&block)
    }

    /// The lanes that reach a conditional block.
    pub(super) fn mask_of(&mut self, block: BlockId) -> Option<StepId> {
        if let Some(&known) = self.masks.get(&block) {
            return Some(known);
        }
        let mut any = None;
        for edge in self.arrivals.get(&block)?.clone() {
            let taken = match edge.condition {
                Some((condition, expected)) => {
                    let holds = self.mask(condition, expected)?;
                    self.within(edge.from, holds)?
                }
                None => self.mask_of(edge.from)?,
            };
            any = Some(any.map_or(taken, |others| self.push(Step::Logic(IntOp::Or, others, taken))));
        }
        self.masks.insert(block, any?);
        any
    }

    /// Those lanes of `mask` that reach `block`.
    fn within(&mut self, block: BlockId, mask: StepId) -> Option<StepId> {
        if !self.is_conditional(block) {
            return Some(mask);
        }
        let reached = self.mask_of(block)?;
        Some(self.push(Step::Logic(IntOp::And, reached, mask)))
    }

    /// The lanes in which `condition` is as `expected`.
    pub(super) fn mask(&mut self, condition: NodeId, expected: bool) -> Option<StepId> {
        let inputs = self.graph[condition].inputs.clone();
        let (step, holds) = match self.graph[condition].op {
            Op::Not => return self.mask(inputs[0], !expected),
            Op::IntCompare(compare) => (Step::Compare(compare, self.ints(inputs[0])?, self.ints(inputs[1])?), true),
            Op::FloatCompare(compare) => {
                (Step::Compare(compare, self.floats(inputs[0])?, self.floats(inputs[1])?), true)
            }
            Op::Is { test: Type::NUMBER, .. } => (self.is_number(inputs[0])?, true),
            Op::Is { test: Type::HOLE, .. } => (self.is_hole(inputs[0])?, true),
            Op::Truthy { given: Type::INT32, .. } => {
                (Step::Compare(Compare::Equal, self.ints(inputs[0])?, self.int(0)), false)
            }
            _ => return None,
        };
        let mask = self.push(step);
        Some(if holds == expected { mask } else { self.push(Step::Not(mask)) })
    }

    /// The loop goes on only while `condition` is as `expected`.
    pub(super) fn require(&mut self, condition: NodeId, expected: bool) -> Option<()> {
        if self.require_of_position(condition, expected).is_some() {
            return Some(());
        }
        let fails = self.mask(condition, !expected)?;
        self.stop_if(fails)
    }

    /// Leaves to the loop a group in which `mask` is true of a lane that has come here.
    pub(super) fn stop_if(&mut self, mask: StepId) -> Option<()> {
        let mask = self.within(self.block, mask)?;
        self.push(Step::StopIf(mask));
        Some(())
    }
}
