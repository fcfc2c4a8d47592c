//! Control flow: branches, joins, and jumps to later bytecodes.
//!
//! The builder is on one *path* at a time, and [`Flow`] is that path's open end. A branch leaves the other path with the
//! caller, who builds it later, and a join takes paths back. So the graph is built in one pass, and is in SSA form at
//! once: a join makes a phi for each live register in which its paths differ.

use upshift_ignition::bytecode::{BytecodeOffset, JumpTableId, Reg};

use super::Builder;
use super::known::Known;

use crate::ir::{Access, BlockId, Classes, Graph, Inputs, IntOp, Node, NodeId, Op, Type};

/// The open end of a block, and what holds there.
#[derive(Clone)]
pub struct Flow {
    pub block: BlockId,
    /// A frame state since which nothing has had a side effect.
    pub checkpoint: Option<NodeId>,
    pub known: Known,
}

/// One path through a bytecode or an inlined function, with its result.
#[derive(Clone)]
pub struct Arm {
    pub flow: Flow,
    pub value: NodeId,
}

/// A jump to a bytecode.
pub struct Edge {
    pub flow: Flow,
    pub registers: Vec<NodeId>,
    pub accumulator: NodeId,
}

impl Flow {
    pub fn start(block: BlockId) -> Flow {
        Flow { block, checkpoint: None, known: Known::NOTHING }
    }

    /// Forgets what `node` makes untrue.
    pub fn pass(&mut self, graph: &Graph, node: &Node) {
        // If the interpreter goes back to the checkpoint, it never sees an object that was made since.
        let is_fresh = |object: NodeId| matches!(graph[object].op, Op::Allocate(_)) && Some(object) > self.checkpoint;
        if node.op.has_side_effect() && !(matches!(node.op, Op::Store(_)) && is_fresh(node.inputs[1])) {
            self.checkpoint = None;
        }
        match node.op.writes() {
            Classes::NONE => {}
            _ if node.op == Op::Store(Access::SHAPE) => self.known.forget_shape_of(node.inputs[1]),
            written => self.known.forget(written),
        }
    }
}

impl Builder<'_> {
    /// Ends the current block.
    pub(super) fn end(&mut self, op: Op, inputs: &[NodeId], successors: &[BlockId]) {
        self.emit(op, inputs);
        if let Some(flow) = self.flow.take() {
            self.graph[flow.block].successors = successors.into();
            self.order.push(flow.block);
        }
    }

    /// Marks the current block as rarely run.
    pub(super) fn mark_cold(&mut self) {
        if let Some(flow) = &self.flow {
            self.graph[flow.block].cold = true;
        }
    }

    pub(super) fn learn_type(&mut self, value: NodeId, ty: Type) {
        if !self.ty(value).is(ty) {
            self.learn(|known| known.learn_type(value, ty));
        }
    }

    /// The current path is taken only if `condition` is as `holds` says.
    pub(super) fn learn_condition(&mut self, condition: NodeId, holds: bool) {
        if let Some((value, ty)) = self.graph.implied_type(condition, holds) {
            self.learn_type(value, ty);
        }
    }

    fn fork(&mut self, flow: &Flow) -> Flow {
        Flow { block: self.graph.new_block(self.graph[flow.block].cold), ..flow.clone() }
    }

    /// Goes on where `condition` is as `expected`, and returns the other path.
    pub(super) fn branch(&mut self, condition: NodeId, expected: bool) -> Option<Flow> {
        if let Some(known) = self.graph.as_boolean(condition) {
            return self.flow.take_if(|_| known != expected);
        }
        let cold = self.graph[self.flow.as_ref()?.block].cold;
        let yes = self.graph.new_block(cold);
        let no = self.graph.new_block(cold);
        let mut flow = self.flow.clone()?;
        self.end(Op::Branch, &[condition], &[yes, no]);
        flow.block = if expected { no } else { yes };
        self.flow = Some(flow.clone());
        self.learn_condition(condition, !expected);
        flow.block = if expected { yes } else { no };
        let other = self.flow.replace(flow);
        self.learn_condition(condition, expected);
        other
    }

    /// Builds the rest of the current path, if there is one, and stays on it.
    pub(super) fn if_reachable(&mut self, build: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        if self.flow.is_some() { build(self) } else { self.undefined() }
    }

    /// Leaves the current path with a result, to be joined later.
    pub(super) fn arm(&mut self, value: NodeId) -> Option<Arm> {
        self.flow.take().map(|flow| Arm { flow, value })
    }

    /// `condition ? yes() : no()`
    pub(super) fn choose(
        &mut self,
        condition: NodeId,
        yes: impl FnOnce(&mut Self) -> NodeId,
        no: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let other = self.branch(condition, true);
        let first = self.build_arm(yes);
        self.flow = other;
        let second = self.build_arm(no);
        self.join(first.into_iter().chain(second).collect())
    }

    /// Builds the rest of the current path, if there is one.
    pub(super) fn build_arm(&mut self, build: impl FnOnce(&mut Self) -> NodeId) -> Option<Arm> {
        self.flow.as_ref()?;
        let value = build(self);
        self.arm(value)
    }

    /// Goes on where the arms meet, and returns their result.
    pub(super) fn join(&mut self, arms: Vec<Arm>) -> NodeId {
        if let [Arm { flow, value }] = &arms[..] {
            self.flow = Some(flow.clone());
            return *value;
        }
        let choices = self.choices_among(&arms);
        let (flows, values): (_, Inputs) = arms.into_iter().map(|arm| (arm.flow, arm.value)).unzip();

        let joined = self.merge(flows, std::slice::from_ref(&values));
        let Some(&value) = joined.first() else { return self.undefined() };
        if let Some(choices) = choices.filter(|_| !values.contains(&value)) {
            self.choices.insert(value, choices);
        }
        value
    }

    /// The arms, if all their results are constant functions.
    fn choices_among(&self, arms: &[Arm]) -> Option<Vec<Arm>> {
        arms.iter()
            .all(|arm| self.known_cell(arm.value).is_some_and(|it| it.as_function().is_some()))
            .then(|| arms.to_vec())
    }

    /// Takes back the join of `arms` that has made `phi`, if nothing has happened since. The path ends.
    pub(super) fn unjoin(&mut self, phi: NodeId, arms: &[Arm]) -> bool {
        let Some(flow) = &self.flow else { return false };
        let frame = self.frame();
        let is_live = |register: Reg| self.get(register) == phi;
        let is_needed = frame.analysis.liveness.live_out(frame.offset).registers.iter().any(is_live)
            || frame.caller.is_some_and(|caller| caller.state > phi);
        if is_needed || self.graph[flow.block].params != [phi] || !self.graph[flow.block].nodes.is_empty() {
            return false;
        }
        self.flow = None;
        for arm in arms {
            self.graph[arm.flow.block].nodes.pop();
            self.graph[arm.flow.block].successors.clear();
        }
        self.order.retain(|&block| arms.iter().all(|arm| arm.flow.block != block));
        true
    }

    /// Goes on where the flows meet. Each column has a value for each flow, and the result one for each column.
    pub(super) fn merge(&mut self, mut flows: Vec<Flow>, columns: &[Inputs]) -> Inputs {
        if flows.len() <= 1 {
            self.flow = flows.pop();
            return columns.iter().filter_map(|column| column.first().copied()).collect();
        }
        let block = self.graph.new_block(flows.iter().all(|flow| self.graph[flow.block].cold));
        let mut joined = Flow { block, ..flows[0].clone() };
        joined.checkpoint.take_if(|state| flows.iter().any(|flow| flow.checkpoint != Some(*state)));
        for flow in &flows[1..] {
            joined.known.meet(&flow.known);
        }
        let mut varying = Vec::new();
        let mut values = Inputs::with_capacity(columns.len());
        for column in columns {
            values.push(if column.iter().all(|&value| value == column[0]) {
                column[0]
            } else {
                varying.push(column);
                self.graph.add_param(block, column.iter().map(|&value| self.ty(value)).collect::<Type>())
            });
        }
        for (index, flow) in flows.into_iter().enumerate() {
            self.flow = Some(flow);
            self.end(Op::Jump, &varying.iter().map(|column| column[index]).collect::<Inputs>(), &[block]);
        }
        self.flow = Some(joined);
        values
    }

    /// Ends the current path with a jump to the bytecode at `target`, in the frame at `depth`.
    pub(super) fn jump_in(&mut self, depth: usize, target: BytecodeOffset, accumulator: NodeId) {
        let Some(flow) = self.flow.take() else { return };
        let frame = &mut self.frames[depth];
        frame.pending.entry(target).or_default().push(Edge { flow, registers: frame.registers.clone(), accumulator });
    }

    pub(super) fn jump(&mut self, target: BytecodeOffset) {
        self.jump_in(self.frames.len() - 1, target, self.accumulator());
    }

    /// Jumps through a table by an int32, or falls through.
    pub(super) fn jump_through(&mut self, table: JumpTableId, case: NodeId) {
        let table = &self.body().unit.code.jump_tables[table.index()];
        let first = self.int(table.first);
        let index = self.emit(Op::Int(IntOp::Sub), &[case, first]);
        let Some(flow) = self.flow.clone() else { return };
        let paths: Vec<_> = (0..=table.targets.len()).map(|_| self.fork(&flow)).collect();
        self.end(Op::Switch, &[index], &paths.iter().map(|path| path.block).collect::<Vec<_>>());
        for (index, path) in paths.into_iter().enumerate() {
            self.flow = Some(path);
            if let Some(&target) = table.targets.get(index) {
                self.jump(target);
            }
        }
    }

    /// Joins the jumps to `offset`, and the path that falls into it.
    pub(super) fn arrive(&mut self, offset: BytecodeOffset) {
        // The walk is in order, but a jump back to the header of a loop that is being peeled waits behind it.
        if !self.frame().pending.contains_key(&offset) {
            return;
        }
        self.jump(offset);
        let mut edges = self.frame_mut().pending.remove(&offset).unwrap_or_default();
        let analysis = self.frame().analysis.clone();
        let live = analysis.liveness.live_in(offset);
        let differs = |index: &usize| edges.iter().any(|edge| edge.registers[*index] != edges[0].registers[*index]);
        let varying: Vec<usize> = live.registers.iter().map(|register| register.index()).filter(differs).collect();
        let column = |&index: &usize| edges.iter().map(|edge| edge.registers[index]).collect();
        let mut columns: Vec<Inputs> = varying.iter().map(column).collect();
        columns.extend(live.accumulator.then(|| edges.iter().map(|edge| edge.accumulator).collect()));
        self.frame_mut().registers = std::mem::take(&mut edges[0].registers);
        let values = self.merge(edges.into_iter().map(|edge| edge.flow).collect(), &columns);
        let accumulator = values.get(varying.len()).copied().unwrap_or(self.undefined());
        let frame = self.frame_mut();
        frame.accumulator = accumulator;
        for (index, value) in varying.into_iter().zip(values) {
            frame.registers[index] = value;
        }
    }
}
