//! Where only the low 32 bits of a sum are used, as in `(a + b) | 0`, it needs neither a check nor a double.
//!
//! A backward walk finds the sums all of whose uses are truncations, or other such sums. A frame state or a phi counts as
//! a use of the whole value, since the interpreter would see a wrapped one.

use rustc_hash::FxHashSet;

use super::dead_code::live_nodes;
use upshift_jit::ir::fold;
use upshift_jit::ir::{Cfg, Checked, Class, FloatOp, Graph, IntOp, Node, NodeId, Op, Replaced, Type, Width};
use upshift_jit::passes::Counters;

/// A sum this deep of 32-bit numbers is still exact as a double, so wrapping each step gives the same low bits.
const MAX_DEPTH: u8 = 20;

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    if !graph.relies_on_checks {
        drop_overflow_checks(graph, cfg, counters);
    }
    narrow_unsigned_phis(graph, cfg, counters);
    drop_doubles(graph, cfg, counters);
    // An `Int` that `range-analysis` has made of a `Checked` does show the sign of a zero.
    if !graph.relies_on_checks {
        drop_minus_zero_checks(graph, cfg, counters);
    }
}

/// For the products whose sum was a double, until `drop_doubles` gave it a twin.
fn drop_minus_zero_checks(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    (0..graph.nodes.len() as u32).for_each(|node| graph.resolve_inputs(NodeId(node)));
    let mut shows_sign = vec![false; graph.nodes.len()];
    for (node, is_live) in graph.nodes.iter().zip(live_nodes(graph, cfg)) {
        if is_live && !matches!(node.op, Op::Int(IntOp::Add | IntOp::Sub)) {
            node.inputs.iter().for_each(|input| shows_sign[input.index()] = true);
        }
    }
    for id in cfg.order.iter().flat_map(|&block| graph[block].nodes.clone()).collect::<Vec<_>>() {
        if graph[id].op == Op::Checked(Checked::Mul) && !shows_sign[id.index()] {
            graph[id].op = Op::Checked(Checked::MulIgnoringSign);
            counters.count("minus-zero-checks");
        }
    }
}

fn drop_overflow_checks(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    // For each node, the most wrapping sums between it and a truncation; or more than the limit if it is used whole.
    let mut depths = vec![0u8; graph.nodes.len()];
    for (node, is_live) in graph.nodes.iter().zip(live_nodes(graph, cfg)) {
        if is_live && (node.op.is_description() || node.op == Op::Jump) {
            node.inputs.iter().for_each(|input| depths[input.index()] = u8::MAX);
        }
    }
    for &block in cfg.order.iter().rev() {
        for id in graph[block].nodes.clone().into_iter().rev() {
            let node = &mut graph[id];
            let depth = depths[id.index()];
            let depth_of_inputs = match node.op {
                Op::Checked(op @ (Checked::Add | Checked::Sub)) if depth < MAX_DEPTH => {
                    node.op = Op::Int(if op == Checked::Add { IntOp::Add } else { IntOp::Sub });
                    node.state = None;
                    counters.count("overflow-checks");
                    depth + 1
                }
                Op::Checked(Checked::Mul) if depth < MAX_DEPTH => {
                    node.op = Op::Checked(Checked::MulIgnoringSign);
                    counters.count("minus-zero-checks");
                    u8::MAX
                }
                Op::Int(IntOp::And | IntOp::Or | IntOp::Xor | IntOp::Shl | IntOp::Sar | IntOp::Shr | IntOp::Mul) => 0,
                _ => u8::MAX,
            };
            let truncates_value = matches!(node.op, Op::Store(to) if to.class == Class::VIEW_ELEMENT && !matches!(to.width, Width::F32 | Width::F64));
            for input in &node.inputs[usize::from(truncates_value)..] {
                depths[input.index()] = depths[input.index()].max(depth_of_inputs);
            }
        }
    }
}

/// A phi of uint32s, as `hash = (hash * 31 + unit) >>> 0` makes, is a double that each iteration converts to and fro. It
/// becomes a phi of their bits, and a conversion that truncations can skip.
fn narrow_unsigned_phis(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let is_wide = |ty: Type| ty.is(Type::NUMBER) && ty != Type::INT32;
    let all = cfg.order.iter().flat_map(|&block| (0..graph[block].params.len()).map(move |nth| (block, nth)));
    let mut phis: Vec<_> = all.filter(|&(block, nth)| is_wide(graph[graph[block].params[nth]].ty)).collect();
    let mut unsigned: FxHashSet<NodeId> = phis.iter().map(|&(block, nth)| graph[block].params[nth]).collect();
    let mut count = usize::MAX;
    while std::mem::replace(&mut count, phis.len()) > phis.len() {
        phis.retain(|&(block, nth)| {
            let is_unsigned = |input| {
                let source = fold::unconverted(graph, graph.resolve(input));
                // An array's store minds how a number is boxed, and the phi would box a small whole double as an int32.
                let is_constant = |number: f64| {
                    f64::from(number as u32) == number
                        && (graph[input].ty == Type::INT32 || number > f64::from(i32::MAX))
                };
                graph[input].op != Op::BoxDouble
                    && (graph[source].op == Op::Uint32ToFloat64
                        || graph.as_number(source).is_some_and(is_constant)
                        || unsigned.contains(&source))
            };
            graph.phi_inputs(cfg, block, nth).all(is_unsigned) || !unsigned.remove(&graph[block].params[nth])
        });
    }
    for &(block, nth) in &phis {
        let phi = graph[block].params[nth];
        let Node { ty, position, .. } = graph[phi];
        let bits = graph.add(Node { ty: Type::INT32, ..Node::new(Op::Phi, &[], position) });
        graph[phi] = Node { ty, ..Node::new(Op::Uint32ToFloat64, &[bits], position) };
        graph[block].params[nth] = bits;
        graph[block].nodes.insert(0, phi);
        counters.count("unsigned-phis");
    }
    for (block, nth) in phis {
        for &predecessor in cfg.predecessors(block) {
            let jump = graph.terminator(predecessor);
            let source = fold::unconverted(graph, graph.resolve(graph[jump].inputs[nth]));
            graph[jump].inputs[nth] = match graph.as_number(source) {
                Some(number) => graph.int(number as u32 as i32),
                None => graph[source].inputs[0],
            };
        }
    }
}

/// Gives each sum or small multiple of whole doubles an int32 twin, which its truncations use. Whichever is not needed dies.
fn drop_doubles(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let mut twins: Vec<Option<(NodeId, u8)>> = vec![None; graph.nodes.len()];
    for &block in &cfg.order {
        for id in std::mem::take(&mut graph[block].nodes) {
            graph.resolve_inputs(id);
            let Node { op, inputs, position, .. } = graph[id].clone();
            let constant = inputs.iter().find_map(|&input| graph.as_number(input));
            let mut low_bits = |operand: NodeId| {
                let operand = fold::unconverted(graph, operand);
                match graph.as_number(operand) {
                    Some(number) => (f64::from(number as u32) == number || f64::from(number as i32) == number)
                        .then(|| (graph.int(number as i64 as i32), 0)),
                    None if graph[operand].op == Op::Uint32ToFloat64 => Some((graph[operand].inputs[0], 0)),
                    None => {
                        fold::as_int32(graph, operand).map(|int| (int, 0)).or_else(|| *twins.get(operand.index())?)
                    }
                }
            };
            match op {
                Op::Float(op @ (FloatOp::Add | FloatOp::Sub))
                    if let (Some(left), Some(right)) = (low_bits(inputs[0]), low_bits(inputs[1]))
                        && left.1.max(right.1) < MAX_DEPTH =>
                {
                    let op = Op::Int(if op == FloatOp::Add { IntOp::Add } else { IntOp::Sub });
                    let twin = graph.add(Node::new(op, &[left.0, right.0], position));
                    graph[block].nodes.push(twin);
                    twins[id.index()] = Some((twin, left.1.max(right.1) + 1));
                }
                // As in `hash * 31`. Each bit of the constant counts as a sum.
                Op::Float(FloatOp::Mul)
                    if let (Some(left), Some(right)) = (low_bits(inputs[0]), low_bits(inputs[1]))
                        && let Some(factor) = constant
                        && let depth =
                            left.1.max(right.1) + (u32::BITS - (factor.abs() as u32).leading_zeros()) as u8
                        && depth <= MAX_DEPTH =>
                {
                    let twin = graph.add(Node::new(Op::Int(IntOp::Mul), &[left.0, right.0], position));
                    graph[block].nodes.push(twin);
                    twins[id.index()] = Some((twin, depth));
                }
                Op::Truncate if let Some((twin, _)) = low_bits(inputs[0]) => {
                    counters.count("doubles");
                    if graph.replace(id, twin) == Replaced::Gone {
                        continue;
                    }
                }
                _ => {}
            }
            graph[block].nodes.push(id);
        }
    }
}
