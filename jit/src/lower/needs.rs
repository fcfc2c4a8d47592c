//! What the lowering must know ahead, from one backward walk over the graph.

use crate::ir::{Access, BlockId, Graph, NodeId, Op};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    /// It is a condition that only branches use, each of which computes it.
    Test,
    Value,
}

#[derive(Clone, Copy, Default)]
struct BlockNeeds {
    is_seen: bool,
    is_loop_header: bool,
    is_pinned: bool,
}

pub struct Needs {
    nodes: Vec<Need>,
    blocks: Vec<BlockNeeds>,
    pub can_collect: bool,
    /// Only a typed array can bring in a NaN whose bits would read as another value.
    pub has_impure_floats: bool,
}

impl Needs {
    pub fn new(graph: &Graph, order: &[BlockId]) -> Needs {
        let mut needs = Needs {
            nodes: vec![Need::Nothing; graph.nodes.len()],
            blocks: vec![BlockNeeds::default(); graph.blocks.len()],
            can_collect: false,
            has_impure_floats: false,
        };
        needs.blocks[Graph::ENTRY.index()].is_pinned = true;
        for &block in order.iter().rev() {
            let is_switch = graph[graph.terminator(block)].op == Op::Switch;
            for successor in &graph[block].successors {
                let successor = &mut needs.blocks[successor.index()];
                successor.is_loop_header |= !successor.is_seen;
                successor.is_pinned |= is_switch;
            }
            needs.blocks[block.index()].is_seen = true;
            let nodes = &graph[block].nodes;
            for (index, &id) in nodes.iter().enumerate().rev() {
                needs.visit(graph, id, nodes[..index].iter().copied().rfind(|&before| graph[before].op != Op::Count));
            }
        }
        needs
    }

    fn visit(&mut self, graph: &Graph, id: NodeId, previous: Option<NodeId>) {
        let node = &graph[id];
        if node.state.is_some() || node.op.is_essential() {
            self.nodes[id.index()] = Need::Value;
        }
        let need = self.of(id);
        if need == Need::Nothing {
            return;
        }
        self.can_collect |= node.op.can_collect();
        match node.op {
            Op::Branch | Op::Guard { .. } | Op::Not if node.op != Op::Not || need == Need::Test => {
                let input = node.inputs[0];
                let condition = graph[input].op;
                // One that allocates stays in its place, where the passes have seen it.
                let can_wait = !condition.can_collect() || previous == Some(input) && node.op != Op::Not;
                self.require(graph, input, if condition.is_condition() && can_wait { Need::Test } else { Need::Value });
            }
            _ => node.inputs.iter().for_each(|&input| self.require(graph, input, Need::Value)),
        }
        if let Op::Load(Access { width, .. }) | Op::LoadBytes { width, .. } = node.op {
            self.has_impure_floats |= width.is_float();
        }
        if let Some(state) = node.state {
            self.require(graph, state, Need::Value);
        }
    }

    #[inline]
    fn require(&mut self, graph: &Graph, id: NodeId, need: Need) {
        if self.of(id) < need {
            self.nodes[id.index()] = need;
            if graph[id].op.is_description() {
                self.require_parts(graph, id);
            }
        }
    }

    fn require_parts(&mut self, graph: &Graph, description: NodeId) {
        graph[description].inputs.iter().for_each(|&part| self.require(graph, part, Need::Value));
    }

    #[inline]
    pub fn of(&self, id: NodeId) -> Need {
        self.nodes[id.index()]
    }

    pub fn is_loop_header(&self, block: BlockId) -> bool {
        self.blocks[block.index()].is_loop_header
    }

    /// Whether the block needs a label of its own, even if it is empty.
    pub fn is_pinned(&self, block: BlockId) -> bool {
        self.blocks[block.index()].is_pinned || self.is_loop_header(block)
    }
}
