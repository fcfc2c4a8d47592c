//! `--turbo-verify`: the rules that every pass must keep.

use super::{BlockId, Cfg, Graph, NodeId, Op};

impl Graph {
    /// Says what is wrong with a tidy graph.
    pub fn verify(&self, cfg: &Cfg) -> Result<(), String> {
        let mut homes = vec![None; self.nodes.len()];
        for &block in &cfg.order {
            self[block].params.iter().for_each(|phi| homes[phi.index()] = Some(block));
            for &id in &self[block].nodes {
                let (node, fail) = (&self[id], |what: &str| Err(format!("v{} in b{} {what}", id.0, block.0)));
                if node.op.is_terminator() != (id == self.terminator(block)) {
                    return fail("is out of place");
                }
                if node.op.can_exit() != node.state.is_some() {
                    return fail("must have a frame state exactly if it can exit");
                }
                if let Some(used) = node.uses().find_map(|used| self.undefined_use(cfg, &homes, block, used)) {
                    return fail(&format!("uses v{}, which does not dominate it", used.0));
                }
                homes[id.index()] = Some(block);
            }
            let end = &self[self.terminator(block)];
            for &next in &self[block].successors {
                let fits = match end.op {
                    Op::Jump => end.inputs.len() == self[next].params.len(),
                    _ => self[next].params.is_empty() && cfg.predecessors(next).len() == 1,
                };
                if !fits || cfg.rank(next) <= cfg.rank(block) && !cfg.dominates(next, block) {
                    return Err(format!("the edge from b{} to b{} is malformed", block.0, next.0));
                }
            }
        }
        Ok(())
    }

    fn undefined_use(&self, cfg: &Cfg, homes: &[Option<BlockId>], block: BlockId, used: NodeId) -> Option<NodeId> {
        if self[used].op.is_floating() {
            return self[used].uses().find_map(|inner| self.undefined_use(cfg, homes, block, inner));
        }
        homes[used.index()].is_none_or(|home| !cfg.dominates(home, block)).then_some(used)
    }
}
