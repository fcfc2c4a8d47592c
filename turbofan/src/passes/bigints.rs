//! The first step of escape analysis: it removes the uses that would make the box of a 64-bit BigInt escape for nothing.
//!
//! - A call whose result only frame states name, since its low bits were enough for the code, is left to the exits.
//! - A phi of boxes becomes a phi of words, and one box behind it.

use rustc_hash::FxHashMap;
use upshift_jit::ir::{BigIntForm, BlockId, Cfg, Graph, Node, NodeId, Op, Rep, Type};
use upshift_jit::passes::Counters;
use upshift_vm::Kind;

use super::dead_code;

/// Each exit lists all the operations that it is left with.
const MAX_DEFERRED_DEPTH: u8 = 6;

pub fn expose_boxes(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    if graph.nodes.iter().any(|node| node.op == Op::Allocate(Kind::BigInt) || matches!(node.op, Op::BigInt(_))) {
        dead_code::run(graph, cfg, counters);
        defer_calls(graph, cfg, counters);
        unbox_phis(graph, cfg, counters);
    }
}

/// A call that can fail has a use in its check, so it stays.
fn defer_calls(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    // For each node, the most deferred calls that use it one after another; or more than the limit if code uses it.
    let mut depths = vec![0u8; graph.nodes.len()];
    for &block in &cfg.order {
        graph[graph.terminator(block)].inputs.iter().for_each(|input| depths[input.index()] = u8::MAX);
    }
    for &block in cfg.order.iter().rev() {
        for id in graph[block].nodes.clone().into_iter().rev() {
            let mut depth = u8::MAX;
            if let Op::BigInt(op) = graph[id].op
                && depths[id.index()] < MAX_DEFERRED_DEPTH
            {
                graph[id].op = Op::VirtualBigInt { op, identity: id.0 };
                depth = depths[id.index()] + 1;
                counters.count("bigint-calls");
            }
            graph[id].inputs.iter().for_each(|input| depths[input.index()] = depths[input.index()].max(depth));
        }
        let nodes = graph[block].nodes.iter().copied().filter(|&id| !graph[id].op.is_description());
        graph[block].nodes = nodes.collect();
    }
}

/// The phis that a word can stand for, each with its block, its place there and its form.
fn phis_of_boxes(graph: &mut Graph, cfg: &Cfg) -> Vec<(BlockId, usize, BigIntForm)> {
    let places = cfg.order.iter().flat_map(|&block| (0..graph[block].params.len()).map(move |nth| (block, nth)));
    let places: Vec<_> = places.filter(|&(block, nth)| graph[graph[block].params[nth]].ty == Type::BIGINT).collect();
    // Forms only widen from here.
    let mut forms: FxHashMap<NodeId, BigIntForm> =
        places.iter().map(|&(block, nth)| (graph[block].params[nth], BigIntForm::Uint63)).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(block, nth) in &places {
            let mut form = BigIntForm::Uint63;
            for input in graph.phi_inputs(cfg, block, nth).collect::<Vec<_>>() {
                let of_input = forms.get(&input).copied().or_else(|| Some(graph.unboxed_bigint(input)?.0));
                form = form.union(of_input.unwrap_or(BigIntForm::Moderate));
            }
            changed |= forms.insert(graph[block].params[nth], form) != Some(form);
        }
    }
    let with_forms = places.into_iter().map(|(block, nth)| (block, nth, forms[&graph[block].params[nth]]));
    with_forms.filter(|&(.., form)| form != BigIntForm::Moderate).collect()
}

fn unbox_phis(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let phis = phis_of_boxes(graph, cfg);
    for &(block, nth, form) in &phis {
        let phi = graph[block].params[nth];
        let position = graph[graph.terminator(block)].position;
        let word = graph.add(Node { ty: Type::WORD, rep: Rep::Word, ..graph[phi].clone() });
        let summary = graph.add(Node::new(Op::BigIntSummary(form), &[word], position));
        let fields = graph.bigint_fields(form, summary, word);
        graph[phi] = Node::new(Op::Allocate(Kind::BigInt), &fields, position);
        graph[block].params[nth] = word;
        graph[block].nodes.insert_from_slice(0, &[summary, phi]);
        counters.count("bigint-phis");
    }
    for (block, nth, _) in phis {
        for &from in cfg.predecessors(block) {
            let jump = graph.terminator(from);
            let (_, word) = graph.unboxed_bigint(graph[jump].inputs[nth]).expect("each input is a box by now");
            graph[jump].inputs[nth] = word;
        }
    }
}
