//! `--turbo-verify`: the rules that every pass must keep. Those for single nodes all come from the table in `op.rs`.

use super::{BlockId, Cfg, Graph, Node, NodeId, Op, Rep, Type, Use};

/// The type of each node at some earlier stage.
#[derive(Default)]
pub struct Claims(Vec<Type>);

impl Graph {
    pub fn claims(&self) -> Claims {
        Claims(self.nodes.iter().map(|node| node.ty).collect())
    }

    /// Says what is wrong with a tidy graph.
    pub fn verify(&self, cfg: &Cfg, earlier: &Claims) -> Result<(), String> {
        let mut walk = Walk { graph: self, cfg, homes: vec![None; self.nodes.len()] };
        for &block in &cfg.order {
            for &id in self[block].params.iter().chain(&self[block].nodes) {
                walk.node(block, id).map_err(|fault| format!("v{} in b{} {fault}", id.0, block.0))?;
                walk.homes[id.index()] = Some(block);
            }
            walk.edges(block)?;
        }
        // Whatever has relied on a node's type is still right only if that has not grown.
        for (index, &claim) in earlier.0.iter().enumerate() {
            let now = &self[self.resolve(NodeId(index as u32))];
            if !claim.contains(now.ty) {
                return Err(format!("v{index} was {claim}, and now is {}", now.ty));
            }
        }
        Ok(())
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    /// The block of each node so far.
    homes: Vec<Option<BlockId>>,
}

impl Walk<'_> {
    fn node(&self, block: BlockId, id: NodeId) -> Result<(), String> {
        let node = &self.graph[id];
        let is_param = self.graph[block].params.contains(&id);
        let is_last = id == self.graph.terminator(block);
        if node.op.is_floating() || node.op.is_terminator() != is_last || (node.op == Op::Phi) != is_param {
            return Err("is out of place".into());
        }
        if node.op.can_exit() != node.state.is_some() {
            return Err("must have a frame state exactly if it can exit".into());
        }
        if node.state.is_some_and(|state| !matches!(self.graph[state].op, Op::FrameState(_))) {
            return Err("has something else for its frame state".into());
        }
        self.row(block, node)
    }

    /// Checks a node against its operation's row, and with it the floating nodes that it uses.
    fn row(&self, block: BlockId, node: &Node) -> Result<(), String> {
        let output = node.op.output();
        if !output.ty.contains(node.ty) {
            return Err(format!("claims to be {}, but {:?} gives {}", node.ty, node.op, output.ty));
        }
        let is_held_rightly = if node.op == Op::Phi { node.rep.can_hold(node.ty) } else { node.rep == output.rep };
        if !is_held_rightly {
            return Err(format!("is held as {:?}", node.rep));
        }
        let operands = node.op.operands();
        if node.inputs.len() < operands.fixed.len() {
            return Err(format!("has too few inputs for {:?}", node.op));
        }
        for (nth, &input) in node.inputs.iter().enumerate() {
            let used = operands.get(nth).ok_or_else(|| format!("has too many inputs for {:?}", node.op))?;
            if !admits(used, &self.graph[input]) {
                return Err(format!("uses v{}, which is {:?}, as {used:?}", input.0, self.graph[input].rep));
            }
        }
        for used in node.uses() {
            if self.graph[used].op.is_floating() {
                self.row(block, &self.graph[used]).map_err(|fault| format!("uses v{}, which {fault}", used.0))?;
            } else if self.homes[used.index()].is_none_or(|home| !self.cfg.dominates(home, block)) {
                return Err(format!("uses v{}, which does not dominate it", used.0));
            }
        }
        Ok(())
    }

    fn edges(&self, block: BlockId) -> Result<(), String> {
        let Walk { graph, cfg, .. } = *self;
        let end = &graph[graph.terminator(block)];
        let count = graph[block].successors.len();
        let has_its_successors = match end.op {
            Op::Jump => count == 1,
            Op::Branch => count == 2,
            Op::Switch => count >= 1,
            _ => count == 0,
        };
        if !has_its_successors {
            return Err(format!("b{} has {count} successors", block.0));
        }
        for &next in &graph[block].successors {
            let params = &graph[next].params;
            let fits = match end.op {
                Op::Jump => {
                    let is_within = |(&phi, &input): (&NodeId, &NodeId)| graph[phi].ty.contains(graph[input].ty);
                    end.inputs.len() == params.len() && params.iter().zip(&end.inputs).all(is_within)
                }
                _ => params.is_empty() && cfg.predecessors(next).len() == 1,
            };
            if !fits || cfg.rank(next) <= cfg.rank(block) && !cfg.dominates(next, block) {
                return Err(format!("the edge from b{} to b{} is malformed", block.0, next.0));
            }
        }
        Ok(())
    }
}

/// Which values a use will meet depends on the checks before it, so only `--assert-types` can tell. This tells values,
/// words and descriptions apart.
fn admits(used: Use, input: &Node) -> bool {
    let is_placed = !input.op.is_description();
    match used {
        Use::Value | Use::Int32 | Use::Number | Use::Boolean | Use::Cell => is_placed && input.rep.is_value(),
        Use::Word => input.rep == Rep::Word,
        Use::Base | Use::Index | Use::Raw => is_placed && input.rep != Rep::None,
        Use::Outcome => input.op.output().may_be_nothing,
        Use::Described => !is_placed || input.rep != Rep::None,
    }
}
