//! Control flow: branches, joins, and jumps to later bytecodes.

use smallvec::SmallVec;
use upshift_ignition::bytecode::{BytecodeOffset, JumpTableId, Reg};
use upshift_vm::ShapeId;

use super::Builder;
use crate::ir::{Access, BlockId, Graph, Inputs, IntOp, Node, NodeId, Op, Type};

/// The open end of a block, and what holds there.
#[derive(Clone)]
pub struct Flow {
    pub block: BlockId,
    /// A frame state since which nothing has had a side effect.
    pub checkpoint: Option<NodeId>,
    /// The latest shapes to be established. They pick one case of a polymorphic site, before its others are built.
    pub shapes: SmallVec<[KnownShape; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KnownShape {
    pub object: NodeId,
    pub shape: ShapeId,
    pub stable: bool,
}

/// One way through a bytecode or an inlined function, with its result.
pub struct Arm {
    flow: Flow,
    value: NodeId,
}

/// A jump to a bytecode.
pub struct Edge {
    pub flow: Flow,
    pub registers: Vec<NodeId>,
    pub accumulator: NodeId,
}

impl Flow {
    pub fn start(block: BlockId) -> Flow {
        Flow { block, checkpoint: None, shapes: SmallVec::new() }
    }

    /// Forgets what `node` makes untrue.
    pub fn pass(&mut self, graph: &Graph, node: &Node) {
        // If the interpreter goes back to the checkpoint, it never sees an object that was made since.
        let is_fresh = |object: NodeId| matches!(graph[object].op, Op::Allocate(_)) && Some(object) > self.checkpoint;
        if node.op.has_side_effect() && !(matches!(node.op, Op::Store(_)) && is_fresh(node.inputs[1])) {
            self.checkpoint = None;
        }
        if node.op.is_call() {
            self.shapes.retain(|known| known.stable);
        } else if node.op == Op::Store(Access::SHAPE) {
            let before = self.shape_of(node.inputs[1]);
            self.shapes.retain(|known| known.stable || before.is_some_and(|before| before != known.shape));
        }
    }

    pub fn shape_of(&self, object: NodeId) -> Option<ShapeId> {
        self.shapes.iter().find(|known| known.object == object).map(|known| known.shape)
    }

    pub fn learn(&mut self, known: KnownShape) {
        const LIMIT: usize = 8;
        self.shapes.retain(|old| old.object != known.object);
        self.shapes.truncate(LIMIT - 1);
        self.shapes.insert(0, known);
    }
}

impl Builder<'_> {
    /// Ends the current block.
    pub(super) fn end(&mut self, op: Op, inputs: &[NodeId], successors: &[BlockId]) {
        self.emit(op, inputs);
        if let Some(flow) = self.flow.take() {
            self.graph[flow.block].successors = successors.into();
        }
    }

    /// Marks the current block as rarely run.
    pub(super) fn cool(&mut self) {
        self.flow.iter().for_each(|flow| self.graph[flow.block].cold = true);
    }

    fn fork(&mut self, flow: &Flow) -> Flow {
        Flow { block: self.graph.new_block(self.graph[flow.block].cold), ..flow.clone() }
    }

    /// Goes on where `condition` is as `expected`, and returns the other way.
    pub(super) fn branch(&mut self, condition: NodeId, expected: bool) -> Option<Flow> {
        if let Some(known) = self.graph.as_boolean(condition) {
            return self.flow.take_if(|_| known != expected);
        }
        let flow = self.flow.clone()?;
        let (yes, no) = (self.fork(&flow), self.fork(&flow));
        self.end(Op::Branch, &[condition], &[yes.block, no.block]);
        let (this, other) = if expected { (yes, no) } else { (no, yes) };
        self.flow = Some(this);
        Some(other)
    }

    /// Leaves the current way with a result, to be joined later.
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

    /// Builds the rest of the current way, if there is one.
    pub(super) fn build_arm(&mut self, build: impl FnOnce(&mut Self) -> NodeId) -> Option<Arm> {
        self.flow.as_ref()?;
        let value = build(self);
        self.arm(value)
    }

    /// Goes on where the arms meet, and returns their result.
    pub(super) fn join(&mut self, arms: Vec<Arm>) -> NodeId {
        let (flows, values): (_, Inputs) = arms.into_iter().map(|arm| (arm.flow, arm.value)).unzip();
        let joined = self.merge(flows, std::slice::from_ref(&values));
        let Some(&value) = joined.first() else { return self.undefined() };
        if !values.contains(&value) && values.iter().all(|&value| self.graph[value].op.is_constant()) {
            self.choices.insert(value, values.into_vec());
        }
        value
    }

    /// Goes on where the flows meet. Each column has a value for each flow, and the result one for each column.
    pub(super) fn merge(&mut self, mut flows: Vec<Flow>, columns: &[Inputs]) -> Vec<NodeId> {
        if flows.len() <= 1 {
            self.flow = flows.pop();
            return columns.iter().filter_map(|column| column.first().copied()).collect();
        }
        let block = self.graph.new_block(flows.iter().all(|flow| self.graph[flow.block].cold));
        let mut joined = Flow { block, ..flows[0].clone() };
        joined.checkpoint.take_if(|state| flows.iter().any(|flow| flow.checkpoint != Some(*state)));
        joined.shapes.retain(|known| flows.iter().all(|flow| flow.shapes.contains(known)));
        let mut varying = Vec::new();
        let mut values = Vec::with_capacity(columns.len());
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

    /// Ends the current way with a jump to the bytecode at `target`, in the frame at `depth`.
    pub(super) fn jump_in(&mut self, depth: usize, target: BytecodeOffset, accumulator: NodeId) {
        let (Some(flow), frame) = (self.flow.take(), &mut self.frames[depth]) else { return };
        frame.pending.entry(target).or_default().push(Edge { flow, registers: frame.registers.clone(), accumulator });
    }

    pub(super) fn jump(&mut self, target: BytecodeOffset) {
        self.jump_in(self.frames.len() - 1, target, self.accumulator());
    }

    pub(super) fn jump_if(&mut self, condition: NodeId, expected: bool, target: BytecodeOffset) {
        let onward = self.branch(condition, expected);
        self.jump(target);
        self.flow = onward;
    }

    /// Jumps through a table by an int32, or falls through.
    pub(super) fn jump_through(&mut self, table: JumpTableId, case: NodeId) {
        let table = &self.body().unit.code.jump_tables[table.index()];
        let first = self.int(table.first);
        let index = self.emit(Op::Int(IntOp::Sub), &[case, first]);
        let Some(flow) = self.flow.clone() else { return };
        let ways: Vec<_> = (0..=table.targets.len()).map(|_| self.fork(&flow)).collect();
        self.end(Op::Switch, &[index], &ways.iter().map(|way| way.block).collect::<Vec<_>>());
        for (index, way) in ways.into_iter().enumerate() {
            self.flow = Some(way);
            table.targets.get(index).into_iter().for_each(|&target| self.jump(target));
        }
    }

    /// Joins the jumps to `offset`, and the way that falls into it.
    pub(super) fn arrive(&mut self, offset: BytecodeOffset) {
        if !self.frame().pending.contains_key(&offset) {
            return;
        }
        self.jump(offset);
        let mut edges = self.frame_mut().pending.remove(&offset).unwrap_or_default();
        let analysis = self.frame().analysis.clone();
        let live = analysis.liveness.live_in(offset);
        let registers: Vec<Reg> = live.registers.iter().collect();
        let column = |register: &Reg| edges.iter().map(|edge| edge.registers[register.index()]).collect();
        let mut columns: Vec<Inputs> = registers.iter().map(column).collect();
        columns.extend(live.accumulator.then(|| edges.iter().map(|edge| edge.accumulator).collect()));
        self.frame_mut().registers = std::mem::take(&mut edges[0].registers);
        let values = self.merge(edges.into_iter().map(|edge| edge.flow).collect(), &columns);
        registers.iter().zip(&values).for_each(|(&register, &value)| self.set(register, value));
        self.frame_mut().accumulator = values.get(registers.len()).copied().unwrap_or_else(|| self.undefined());
    }
}
