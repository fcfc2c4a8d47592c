//! Moves a branch on a phi into the blocks that compute the phi, where it is often on a constant.
//!
//! That is what `if (f(x))` looks like once a predicate with several returns has been inlined.

use super::dead_code::live_nodes;
use upshift_jit::ir::{Cfg, Graph, Node, Op};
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
        let (&[phi], &[branch]) = (&graph[block].params[..], &graph[block].nodes[..]) else { continue };
        if graph[branch].op != Op::Branch
            || graph[branch].inputs[0] != phi
            || uses[phi.index()] > 1
            || cfg.is_loop_header(block)
        {
            continue;
        }
        let targets = graph[block].successors.clone();
        for &from in cfg.predecessors(block) {
            let end = graph.terminator(from);
            graph[end].op = Op::Branch;
            graph[from].successors.clear();
            for &target in &targets {
                let edge = graph.new_block(graph[from].cold);
                let jump = graph.add(Node::new(Op::Jump, &[], graph[end].position));
                graph[edge].nodes.push(jump);
                graph[edge].successors.push(target);
                graph[from].successors.push(edge);
            }
        }
        counters.count("branches");
    }
}
