//! Runs most iterations of a counted loop over typed arrays with vector instructions.
//!
//! The loop stays as it is, with all its checks. Before it comes a [kernel](upshift_jit::ir::kernel), which runs only
//! iterations that would have passed those checks, and tells the loop where to go on:
//!
//! ```text
//!                                                k = VectorLoop 0, n, x, y
//! for (k = 0; k < n; k++) y[k] += x[k]     ⇒     for (; k < n; k++) y[k] += x[k]
//! ```
//!
//! So the kernel needs no frame state, and whatever is unusual, such as the last few elements, an index out of bounds or
//! arrays that overlap, is left to the loop. Each lane computes what its iteration would have, so results are the same to
//! the bit. Only an int32 total is put together in another order, which cannot change it.
//!
//! A loop qualifies if it is one straight path, whose checks and whose ways out only compare positions with values from
//! outside. It may carry a counter that goes up by one, and one total.

use rustc_hash::{FxHashMap, FxHashSet};
use upshift_jit::ir::kernel::{Bound, InputId, Kernel, KernelId, Place, Position, Step, StepId};
use upshift_jit::ir::{
    Access, BlockId, Cfg, Checked, Class, Compare, FloatUnary, Graph, Inputs, IntOp, Node, NodeId, Op, Rep, Type, Width,
};
use upshift_jit::passes::Counters;

use super::kernel_ranges::KernelRanges;

/// More would not fit the registers.
const MAX_STEPS: usize = 64;
/// Each takes a check before the loop.
const MAX_CONFLICTS: usize = 16;
/// In bits. A sum that grows faster could overflow after too few iterations.
const MAX_GROWTH: u32 = 20;

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    for &header in cfg.order.iter().filter(|&&block| cfg.is_loop_header(block)) {
        let &[entry, latch] = cfg.predecessors(header) else { continue };
        if graph[header].params.len() > 2 || graph[header].params.iter().any(|&phi| graph[phi].ty != Type::INT32) {
            continue;
        }
        let blocks = cfg.loop_blocks(header);
        for counter in 0..graph[header].params.len() {
            let ends = [entry, latch].map(|block| graph.terminator(block));
            if let Some((kernel, inputs)) = Analysis::of_loop(graph, &blocks, ends, counter) {
                counters.count(if kernel.reduction.is_some() { "reductions" } else { "maps" });
                insert(graph, entry, counter, kernel, inputs);
                break;
            }
        }
    }
}

/// Puts the kernel at the end of `entry`, whose jump then passes on its results.
fn insert(graph: &mut Graph, entry: BlockId, counter: usize, kernel: Kernel, inputs: Inputs) {
    let jump = graph.terminator(entry);
    let id = KernelId(graph.kernels.len() as u32);
    graph.kernels.push(kernel);
    let half = graph.word(32);
    let add = |graph: &mut Graph, op, inputs: &[NodeId]| {
        let node = graph.add(Node::new(op, inputs, graph[jump].position));
        let nodes = &mut graph[entry].nodes;
        nodes.insert(nodes.len() - 1, node);
        node
    };
    let both = add(graph, Op::VectorLoop(id), &inputs);
    for nth in 0..graph[jump].inputs.len() {
        let word = if nth == counter { both } else { add(graph, Op::Word(IntOp::Shr), &[both, half]) };
        graph[jump].inputs[nth] = add(graph, Op::WordToInt32, &[word]);
    }
}

/// What a node of the loop is to the kernel.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Position(Position),
    Ints(StepId),
    Floats(StepId),
}

struct Analysis<'a> {
    graph: &'a Graph,
    inside: FxHashSet<NodeId>,
    /// A node that has none can serve only frame states, which the kernel does without.
    meanings: FxHashMap<NodeId, Meaning>,
    /// The node that has the total so far. Nothing but the next step of the reduction can use it.
    total: Option<NodeId>,
    /// The loop exits if the total overflows.
    checks_total: bool,
    kernel: Kernel,
    inputs: Inputs,
}

impl Analysis<'_> {
    /// `blocks` start with the header, and `jumps` are the two that lead there. `counter` numbers one of its phis.
    fn of_loop(graph: &Graph, blocks: &[BlockId], jumps: [NodeId; 2], counter: usize) -> Option<(Kernel, Inputs)> {
        let phis = &graph[blocks[0]].params;
        let [firsts, nexts] = jumps.map(|jump| &graph[jump].inputs);
        let other = (phis.len() == 2).then(|| 1 - counter);
        let nodes = blocks.iter().flat_map(|&block| graph[block].params.iter().chain(&graph[block].nodes));
        let mut analysis = Analysis {
            graph,
            inside: nodes.copied().collect(),
            meanings: [(phis[counter], Meaning::Position(Position::default()))].into_iter().collect(),
            total: other.map(|other| phis[other]),
            checks_total: false,
            kernel: Kernel { inputs: vec![Rep::Int32; 2], ..Kernel::default() },
            inputs: Inputs::from_slice(&[firsts[counter], firsts[other.unwrap_or(counter)]]),
        };
        analysis.walk(blocks)?;
        let Analysis { meanings, total, checks_total, mut kernel, inputs, .. } = analysis;
        let ranges = KernelRanges::new(graph, &kernel, &inputs);
        ranges.narrow_lanes(&mut kernel);
        if checks_total {
            let growth = Some(ranges.growth(&kernel)).filter(|&growth| growth <= MAX_GROWTH)?;
            kernel.bounds.push(Bound::TotalIsInt32(growth));
        }
        let counts = meanings.get(&nexts[counter]) == Some(&Meaning::Position(Position { base: None, constant: 1 }));
        let has_effect = kernel.reduction.is_some() || kernel.steps.iter().any(|step| matches!(step, Step::Store(..)));
        let has_elements = kernel.steps.iter().any(|step| step.place().is_some());
        let conflicts = kernel.conflicts();
        // As in `a[k] = a[k - 1]`, where the check would always fail.
        let always_overlap = |&[one, other]: &[Place; 2]| {
            let distance = one.position.constant.abs_diff(other.position.constant);
            one.data == other.data && one.position.base == other.position.base && distance < kernel.round()
        };
        let can_pay = conflicts.len() <= MAX_CONFLICTS && !conflicts.iter().any(always_overlap);
        let qualifies = counts && total == other.map(|other| nexts[other]) && has_effect && has_elements;
        (qualifies && can_pay).then_some((kernel, inputs))
    }

    /// Follows the one path from the header back to it.
    fn walk(&mut self, blocks: &[BlockId]) -> Option<()> {
        let mut block = blocks[0];
        for _ in blocks {
            let (&end, nodes) = self.graph[block].nodes.split_last()?;
            nodes.iter().try_for_each(|&node| self.visit(node))?;
            block = match (self.graph[end].op, &self.graph[block].successors[..]) {
                (Op::Jump, &[next]) => next,
                (Op::Branch, &[yes, no]) if blocks.contains(&yes) != blocks.contains(&no) => {
                    self.require(self.graph[end].inputs[0], blocks.contains(&yes))?;
                    if blocks.contains(&yes) { yes } else { no }
                }
                _ => return None,
            };
        }
        (block == blocks[0]).then_some(())
    }

    /// `None` if the loop cannot do without the node, and the kernel cannot do what it does.
    fn visit(&mut self, id: NodeId) -> Option<()> {
        let node = &self.graph[id];
        match node.op {
            Op::AssertRange { .. } => {}
            Op::Guard { expected, .. } => self.require(node.inputs[0], expected)?,
            Op::Store(access) => {
                let place = self.place(access, &node.inputs[1..])?;
                let value =
                    if access.width.is_float() { self.floats(node.inputs[0]) } else { self.ints(node.inputs[0]) }?;
                self.push(Step::Store(place, value));
            }
            Op::Int(op) if self.total.is_some_and(|total| node.inputs.contains(&total)) => self.reduce(id, op)?,
            Op::Checked(Checked::Add) if self.total.is_some_and(|total| node.inputs.contains(&total)) => {
                self.checks_total = true;
                self.reduce(id, IntOp::Add)?;
            }
            _ if let Some(meaning) = self.meaning_of(node) => _ = self.meanings.insert(id, meaning),
            op if op.can_exit() || op.is_essential() => return None,
            _ => {}
        }
        (self.kernel.steps.len() <= MAX_STEPS).then_some(())
    }

    /// The node combines the total with another value.
    fn reduce(&mut self, id: NodeId, op: IntOp) -> Option<()> {
        let is_orderless = matches!(op, IntOp::Add | IntOp::And | IntOp::Or | IntOp::Xor | IntOp::Min | IntOp::Max);
        (is_orderless && *self.kernel.reduction.get_or_insert(op) == op).then_some(())?;
        let &other = self.graph[id].inputs.iter().find(|&&input| Some(input) != self.total)?;
        let value = self.ints(other)?;
        self.push(Step::Reduce(value));
        self.total = Some(id);
        Some(())
    }

    fn meaning_of(&mut self, node: &Node) -> Option<Meaning> {
        if let Some(position) = self.moved_position(node) {
            self.bound(Bound::AtLeast(position, i32::MIN));
            self.bound(Bound::IsInt32(position));
            return Some(Meaning::Position(position));
        }
        let (step, gives_floats) = match (node.op, &node.inputs[..]) {
            (Op::Int32ToWord, &[index]) => return self.position(index).map(Meaning::Position),
            (Op::AsFloat64, &[x]) => return self.floats(x).map(Meaning::Floats),
            (Op::Load(access), inputs) => (Step::Load(self.place(access, inputs)?), access.width.is_float()),
            (Op::Int(op @ (IntOp::Shl | IntOp::Sar | IntOp::Shr)), &[x, count]) => {
                (Step::Shift(op, self.ints(x)?, self.input(count, Rep::Int32)?), false)
            }
            (Op::Int(op), &[x, y]) => (Step::Int(op, self.ints(x)?, self.ints(y)?), false),
            (Op::Float(op), &[x, y]) => (Step::Float(op, self.floats(x)?, self.floats(y)?), true),
            (Op::FloatUnary(op), &[x]) if op != FloatUnary::Round => (Step::FloatUnary(op, self.floats(x)?), true),
            (Op::Clamp, &[x]) if self.graph[x].ty == Type::INT32 => (Step::Clamp(self.ints(x)?), false),
            (Op::Clamp, &[x]) => (Step::Clamp(self.floats(x)?), false),
            _ => return None,
        };
        let step = self.push(step);
        Some(if gives_floats { Meaning::Floats(step) } else { Meaning::Ints(step) })
    }

    /// A position plus or minus a constant, or plus a value from outside.
    fn moved_position(&mut self, node: &Node) -> Option<Position> {
        let (position, addend, sign) = match (node.op, &node.inputs[..]) {
            (Op::Int(IntOp::Add) | Op::Checked(Checked::Add), &[x, y]) => match self.position(x) {
                Some(position) => (position, y, 1),
                None => (self.position(y)?, x, 1),
            },
            (Op::Int(IntOp::Sub) | Op::Checked(Checked::Sub), &[x, y]) => (self.position(x)?, y, -1),
            _ => return None,
        };
        match self.graph.as_int(addend) {
            Some(int) => {
                Some(Position { constant: position.constant.checked_add(int.checked_mul(sign)?)?, ..position })
            }
            None if sign == 1 && position.base.is_none() => {
                Some(Position { base: Some(self.input(addend, Rep::Int32)?), ..position })
            }
            None => None,
        }
    }

    /// The loop goes on only while `condition` is as `expected`.
    fn require(&mut self, condition: NodeId, expected: bool) -> Option<()> {
        let node = &self.graph[condition];
        let (compare, rep) = match node.op {
            Op::Not => return self.require(node.inputs[0], !expected),
            Op::IntCompare(compare) => (compare, Rep::Int32),
            Op::WordCompare(compare) => (compare, Rep::Word),
            _ => return None,
        };
        let [left, right] = [node.inputs[0], node.inputs[1]];
        let (compare, lower, upper) = match (compare, expected) {
            (Compare::Equal, true) | (Compare::Below | Compare::BelowOrEqual, false) => return None,
            (Compare::Equal, false) => (Compare::Less, left, right),
            (Compare::Less, false) => (Compare::LessOrEqual, right, left),
            (Compare::LessOrEqual, false) => (Compare::Less, right, left),
            (_, true) => (compare, left, right),
        };
        let Some(position) = self.position(lower) else {
            let least = self.graph.as_int(lower).filter(|_| compare == Compare::LessOrEqual)?;
            self.bound(Bound::AtLeast(self.position(upper)?, least));
            return Some(());
        };
        let limit = self.input(upper, rep)?;
        if matches!(compare, Compare::Below | Compare::BelowOrEqual) {
            self.bound(Bound::AtLeast(position, 0));
        }
        let is_strict = matches!(compare, Compare::Less | Compare::Below);
        self.bound(if is_strict { Bound::Below(position, limit) } else { Bound::AtMost(position, limit) });
        Some(())
    }

    fn bound(&mut self, bound: Bound) {
        if !self.kernel.bounds.contains(&bound) {
            self.kernel.bounds.push(bound);
        }
    }

    fn push(&mut self, step: Step) -> StepId {
        self.kernel.steps.push(step);
        StepId(self.kernel.steps.len() as u32 - 1)
    }

    /// A value from outside the loop.
    fn input(&mut self, node: NodeId, rep: Rep) -> Option<InputId> {
        if self.inside.contains(&node) {
            return None;
        }
        // Each use of a word constant has a node of its own.
        let is_same = |other: NodeId| {
            other == node || self.graph.as_word(node).is_some() && self.graph[other].op == self.graph[node].op
        };
        let known =
            self.inputs.iter().zip(&self.kernel.inputs).position(|(&input, &held)| is_same(input) && held == rep);
        Some(InputId(known.unwrap_or_else(|| {
            self.inputs.push(node);
            self.kernel.inputs.push(rep);
            self.inputs.len() - 1
        }) as u32))
    }

    fn position(&self, node: NodeId) -> Option<Position> {
        if let Meaning::Position(position) = self.meanings.get(&node)? { Some(*position) } else { None }
    }

    fn place(&mut self, access: Access, operands: &[NodeId]) -> Option<Place> {
        let &[data, index] = operands else { return None };
        (access.class == Class::VIEW_ELEMENT && access.offset == 0 && access.width != Width::Word).then_some(())?;
        Some(Place { position: self.position(index)?, data: self.input(data, Rep::Word)?, width: access.width })
    }

    fn ints(&mut self, node: NodeId) -> Option<StepId> {
        let step = match self.meanings.get(&node) {
            Some(&Meaning::Ints(step)) => return Some(step),
            Some(&Meaning::Position(position)) => Step::Index(position),
            Some(Meaning::Floats(_)) => return None,
            None => Step::Splat(self.input(node, Rep::Int32)?),
        };
        Some(self.push(step))
    }

    fn floats(&mut self, node: NodeId) -> Option<StepId> {
        let step = match self.meanings.get(&node) {
            Some(&Meaning::Floats(step)) => return Some(step),
            Some(_) => Step::AsFloat64(self.ints(node)?),
            None => Step::Splat(self.input(node, Rep::Float64)?),
        };
        Some(self.push(step))
    }
}
