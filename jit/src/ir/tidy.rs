//! What follows every pass: the graph is put in a normal form, and its phis get their types.

use super::{BlockId, Cfg, Graph, NodeId, Op, Type};

impl Graph {
    /// Removes needless phis and jumps, and applies the replacements.
    pub fn tidy(&mut self) -> Cfg {
        let cfg = Cfg::new(self);
        while cfg.order.iter().fold(false, |changed, &block| self.remove_trivial_phis(&cfg, block) | changed) {}
        for &block in &cfg.order {
            self.absorb_successors(&cfg, block);
        }
        (0..self.nodes.len() as u32).for_each(|node| self.resolve_inputs(NodeId(node)));
        let cfg = Cfg::new(self);
        self.type_phis(&cfg);
        cfg
    }

    /// What each predecessor passes for the `nth` parameter of `block`.
    pub fn phi_inputs(&self, cfg: &Cfg, block: BlockId, nth: usize) -> impl Iterator<Item = NodeId> {
        cfg.predecessors(block).iter().map(move |&from| self.resolve(self[self.terminator(from)].inputs[nth]))
    }

    /// Drops the parameters for which `keep`, which has a flag for each, is false.
    pub fn retain_params(&mut self, cfg: &Cfg, block: BlockId, keep: &[bool]) {
        let mut flags = keep.iter();
        self[block].params.retain(|_| flags.next() == Some(&true));
        for &from in cfg.predecessors(block) {
            let jump = self.terminator(from);
            let mut flags = keep.iter();
            self[jump].inputs.retain(|_| flags.next() == Some(&true));
        }
    }

    fn remove_trivial_phis(&mut self, cfg: &Cfg, block: BlockId) -> bool {
        let mut keep = vec![true; self[block].params.len()];
        for (nth, keep) in keep.iter_mut().enumerate() {
            let phi = self[block].params[nth];
            let mut others = self.phi_inputs(cfg, block, nth).filter(|&input| input != phi);
            let only = others.next().filter(|&first| others.all(|input| input == first));
            drop(others);
            if let Some(only) = only {
                self.replace_phi(phi, only);
                *keep = false;
            }
        }
        let changed = keep.contains(&false);
        if changed {
            self.retain_params(cfg, block, &keep);
        }
        changed
    }

    fn absorb_successors(&mut self, cfg: &Cfg, block: BlockId) {
        while let [next] = self[block].successors[..]
            && self[self.terminator(block)].op == Op::Jump
            && cfg.predecessors(next).len() == 1
        {
            let next = std::mem::take(&mut self[next]);
            let block = &mut self[block];
            block.cold &= next.cold;
            block.nodes.pop();
            block.nodes.extend(next.nodes);
            block.successors = next.successors;
        }
    }

    /// Starts from "no value at all", so that a loop's counter can turn out to be an int32.
    pub fn type_phis(&mut self, cfg: &Cfg) {
        for &block in &cfg.order {
            for nth in 0..self[block].params.len() {
                let phi = self[block].params[nth];
                self[phi].ty = Type::empty();
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order {
                for nth in 0..self[block].params.len() {
                    let ty = self.phi_inputs(cfg, block, nth).map(|input| self[input].ty).collect();
                    let phi = self[block].params[nth];
                    changed |= std::mem::replace(&mut self[phi].ty, ty) != ty;
                }
            }
        }
    }
}
