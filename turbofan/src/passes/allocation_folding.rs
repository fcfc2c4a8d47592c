//! Lets neighbouring allocations share one look at the limit of the new space.

use smallvec::SmallVec;
use upshift_jit::ir::{Cfg, Graph, Node, NodeId, Op, allocation_size};
use upshift_jit::passes::Counters;

/// Far less than a run of the new space, so that little of one is wasted.
const MAX_BYTES: usize = 512;
/// Each takes a register until it is filled.
const MAX_CELLS: usize = 4;

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    for &block in &cfg.order {
        let old = std::mem::take(&mut graph[block].nodes);
        let mut new = SmallVec::new();
        let mut last_folded = None;
        for (index, &node) in old.iter().enumerate() {
            if last_folded.is_none() && matches!(graph[node].op, Op::Allocate(_)) {
                let group = group(graph, &old[index..]);
                if group.len() > 1 {
                    new.push(graph.add(Node::new(Op::Reserve(group.len() as u8), &[], graph[node].position)));
                    group.iter().for_each(|_| counters.count("allocations"));
                    last_folded = group.last().copied();
                }
            }
            last_folded.take_if(|last| *last == node);
            new.push(node);
        }
        graph[block].nodes = new;
    }
}

/// The first allocations among `nodes` that can be made at once. Until the last is filled, the collector must not see
/// them, so nothing between them may collect or exit.
fn group(graph: &Graph, nodes: &[NodeId]) -> Vec<NodeId> {
    let mut group = Vec::new();
    let mut bytes = 0;
    for &id in nodes {
        match graph[id].op {
            Op::Allocate(kind) => {
                bytes += allocation_size(kind, graph[id].inputs.len());
                if bytes > MAX_BYTES || group.len() == MAX_CELLS {
                    break;
                }
                group.push(id);
            }
            op if op.can_collect() || op.can_exit() => break,
            _ => {}
        }
    }
    group
}
