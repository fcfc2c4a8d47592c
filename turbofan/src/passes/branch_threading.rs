//! Moves a branch on a phi, or on a test of a phi, into the blocks that compute the phi. There it is often on a constant.
//!
//! That is what `if (f(x))` looks like once a function with several returns has been inlined.

use super::dead_code::live_nodes;
use upshift_jit::ir::{BlockId, Cfg, Graph, Node, NodeId, Op};
use upshift_jit::passes::Counters;

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let live = live_nodes(graph, cfg);
    let mut uses = vec![0u32; graph.nodes.len()];
    // A dead node counts until it has been removed.
    let states = graph.nodes.iter().zip(live).filter(|(node, is_live)| *is_live && node.op.is_description());
    let placed = cfg.order.iter().flat_map(|&block| &graph[block].nodes).map(|&node| &graph[node]);
    for node in states.map(|(node, _)| node).chain(placed) {
        node.uses().for_each(|used| uses[used.index()] += 1);
    }
    // Backward, so that a predecessor that has just been given the branch can pass it on.
    for &block in cfg.order.iter().rev() {
        if !cfg.is_loop_header(block) && only_tests_its_phi(graph, cfg, block, &uses) {
            cfg.predecessors(block).iter().for_each(|&from| copy_branch(graph, block, from));
            uses.resize(graph.nodes.len(), 1);
            counters.count("branches");
        }
    }
}

/// Whether the block is a chain of tests from its phi to a branch, and nothing else uses any link of it.
fn only_tests_its_phi(graph: &Graph, cfg: &Cfg, block: BlockId, uses: &[u32]) -> bool {
    let &[phi] = &graph[block].params[..] else { return false };
    let mut link = phi;
    for &id in &graph[block].nodes {
        let node = &graph[id];
        let is_test = matches!(node.op, Op::Truthy { .. } | Op::Is { .. } | Op::Same | Op::Not | Op::Branch);
        if !is_test || node.inputs[0] != link || uses[link.index()] > 1 {
            return false;
        }
        link = id;
    }
    // A copy of a test pays only where it folds.
    let folds = |input: NodeId| graph[input].op.is_constant() || graph[input].op.is_condition();
    graph[block].nodes.len() == 1 || graph.phi_inputs(cfg, block, 0).any(folds)
}

fn copy_branch(graph: &mut Graph, block: BlockId, from: BlockId) {
    let jump = graph[from].nodes.pop().expect("the block is complete");
    let mut link = graph[jump].inputs[0];
    for id in graph[block].nodes.clone() {
        let mut copy = graph[id].clone();
        copy.inputs[0] = link;
        link = graph.add(copy);
        graph[from].nodes.push(link);
    }
    graph[from].successors.clear();
    for target in graph[block].successors.clone() {
        let edge = graph.new_block(graph[from].cold || graph[target].cold);
        let jump = graph.add(Node::new(Op::Jump, &[], graph[jump].position));
        graph[edge].nodes.push(jump);
        graph[edge].successors.push(target);
        graph[from].successors.push(edge);
    }
}
