//! Moves invariant arithmetic, an array's own fields, and the checks of both out of loops: the outer and large ones too,
//! which are not peeled.
//!
//! Only operations that are safe on any input move, so none needs the checks that it leaves behind. A check that moves
//! exits to the state of the loop's `LoopEntry`, and may fail for a loop that would never have reached it. The builder
//! then gives that function no `LoopEntry` again, so the bet costs one deoptimization at most.

use rustc_hash::{FxHashMap, FxHashSet};
use upshift_jit::ir::{Access, BlockId, Cfg, Checked, Classes, Graph, Node, NodeId, Op};
use upshift_jit::passes::Counters;

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let arrays = Arrays::of(graph, cfg);
    // Inner loops first: what leaves one may leave the next too.
    for &header in cfg.order.iter().rev().filter(|&&block| cfg.is_loop_header(block)) {
        let &[before] = cfg.entries(header) else { continue };
        let Some(index) = graph[before].nodes.iter().rposition(|&id| graph[id].op == Op::LoopEntry) else { continue };
        let entry = graph[before].nodes.remove(index);
        // The state must describe all that has happened.
        if graph[before].nodes[index..].iter().any(|&id| graph[id].op.has_side_effect()) {
            continue;
        }
        for id in take_invariants(graph, cfg, &arrays, header) {
            let is_check = graph[id].op.can_exit();
            if is_check {
                graph[id].state = graph[entry].state;
                graph[id].position = graph[entry].position;
                graph.hoisted_checks.insert(id);
            }
            counters.count(if is_check { "checks" } else { "values" });
            let end = graph[before].nodes.len() - 1;
            graph[before].nodes.insert(end, id);
        }
    }
}

fn take_invariants(graph: &mut Graph, cfg: &Cfg, arrays: &Arrays, header: BlockId) -> Vec<NodeId> {
    let mut blocks = cfg.loop_blocks(header);
    blocks.sort_unstable_by_key(|&block| cfg.rank(block));
    let defined = |&block: &BlockId| graph[block].params.iter().chain(&graph[block].nodes).copied();
    let mut varying: FxHashSet<NodeId> = blocks.iter().flat_map(defined).collect();
    let written = varying.iter().fold(Classes::NONE, |written, &id| written.union(graph[id].op.writes()));
    // A branch on an invariant is most likely what keeps the checks below it from failing.
    let mut shielded: Vec<BlockId> = Vec::new();
    let mut taken = Vec::new();
    for block in blocks {
        if graph[block].cold || shielded.iter().any(|&shield| cfg.dominates(shield, block)) {
            continue;
        }
        let has_invariant_inputs =
            |node: &Node, varying: &FxHashSet<_>| !node.inputs.iter().any(|id| varying.contains(id));
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&mut id| {
            let node = &graph[id];
            let can_move = is_safe_anywhere(graph, node) || arrays.is_steady_field(graph, cfg, node, header, written);
            let moves = can_move && has_invariant_inputs(node, &varying);
            if moves {
                varying.remove(&id);
                taken.push(id);
            }
            !moves
        });
        graph[block].nodes = nodes;
        let end = &graph[graph.terminator(block)];
        let is_invariant = |test: NodeId| {
            !varying.contains(&test) || graph[test].op != Op::Phi && has_invariant_inputs(&graph[test], &varying)
        };
        if end.op == Op::Branch && is_invariant(end.inputs[0]) {
            shielded.extend(graph[block].successors.iter().copied());
        }
    }
    taken
}

fn is_safe_anywhere(graph: &Graph, node: &Node) -> bool {
    use Op::*;
    let is_total = match node.op {
        Int(_) | Word(_) | Float(_) | FloatUnary(_) | IntCompare(_) | FloatCompare(_) | WordCompare(_) | Same | Not => {
            true
        }
        CheckInt32 | AsFloat64 | Uint32ToFloat64 | Int32ToWord | Truncate | Guard { .. } => true,
        Checked(op) => !matches!(op, self::Checked::Div | self::Checked::Mod),
        _ => false,
    };
    // Any other claim about a type may rest on a check that stays in the loop.
    let mut uses = node.inputs.iter().zip(node.op.operands().fixed);
    is_total && node.ty == node.op.output().ty && uses.all(|(&input, used)| graph[input].ty.is(used.trusted_type()))
}

/// The blocks that have read a field of an array from each node, and so show that it is one. Every array has these fields.
/// Peeling leaves them in a loop whose first iteration may change the array's kind, as the first store of a double does.
struct Arrays(FxHashMap<NodeId, Vec<BlockId>>);

impl Arrays {
    fn of(graph: &Graph, cfg: &Cfg) -> Arrays {
        let mut readers: FxHashMap<NodeId, Vec<BlockId>> = FxHashMap::default();
        for &block in cfg.order.iter().filter(|_| graph.has_loops) {
            for &id in &graph[block].nodes {
                if matches!(graph[id].op, Op::Load(Access::ARRAY_LENGTH | Access::ELEMENTS_KIND)) {
                    readers.entry(graph.unrefined(graph[id].inputs[0])).or_default().push(block);
                }
            }
        }
        Arrays(readers)
    }

    fn is_steady_field(&self, graph: &Graph, cfg: &Cfg, node: &Node, header: BlockId, written: Classes) -> bool {
        if node.op == Op::Load(Access::CAPACITY) {
            return graph[node.inputs[0]].op == Op::Load(Access::ELEMENTS);
        }
        let Op::Load(access @ (Access::ARRAY_LENGTH | Access::ELEMENTS | Access::ELEMENTS_KIND)) = node.op else {
            return false;
        };
        let comes_before = |&block: &BlockId| block != header && cfg.dominates(block, header);
        let readers = self.0.get(&graph.unrefined(node.inputs[0]));
        !written.has(access.class) && readers.is_some_and(|blocks| blocks.iter().any(comes_before))
    }
}
