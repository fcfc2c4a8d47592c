//! Removes the nodes and phis that nothing needs.

use upshift_jit::ir::{BlockId, Cfg, Graph, NodeId, Op};
use upshift_jit::passes::Counters;

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let live = live_nodes(graph, cfg);
    for &block in &cfg.order {
        graph[block].nodes.retain(|node| {
            if !live[node.index()] {
                counters.count("nodes");
            }
            live[node.index()]
        });
        let keep: Vec<_> = graph[block].params.iter().map(|phi| live[phi.index()]).collect();
        if keep.contains(&false) {
            graph.retain_params(cfg, block, &keep);
        }
    }
}

/// A flag for each node. A check stays even if its result is not used, since other nodes may rely on its passing.
pub fn live_nodes(graph: &Graph, cfg: &Cfg) -> Vec<bool> {
    let mut homes = vec![(BlockId(0), 0); graph.nodes.len()];
    let mut work: Vec<NodeId> = Vec::new();
    for &block in &cfg.order {
        graph[block].params.iter().enumerate().for_each(|(nth, phi)| homes[phi.index()] = (block, nth));
        work.extend(
            graph[block].nodes.iter().filter(|&&node| graph[node].op.is_essential() || graph[node].op.can_exit()),
        );
    }
    let mut live = vec![false; graph.nodes.len()];
    while let Some(node) = work.pop() {
        match graph[node].op {
            _ if std::mem::replace(&mut live[node.index()], true) => {}
            Op::Jump => {}
            Op::Phi => work.extend(graph.phi_inputs(cfg, homes[node.index()].0, homes[node.index()].1)),
            _ => work.extend(graph[node].uses()),
        }
    }
    live
}
