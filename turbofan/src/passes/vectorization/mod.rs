//! Runs most iterations of a counted loop over arrays of numbers with vector instructions.
//!
//! The loop stays as it is, with all its checks. Before it comes a [kernel](upshift_jit::ir::kernel), which runs only
//! iterations that would have passed those checks, and tells the loop where to go on:
//!
//! ```text
//!                                                k = 0 + VectorLoop 0, n, x, y
//! for (k = 0; k < n; k++) y[k] += x[k]     ⇒     for (; k < n; k++) y[k] += x[k]
//! ```
//!
//! So the kernel needs no frame state, and whatever is unusual, such as the last few elements, an index out of bounds, an
//! overflow or arrays that overlap, is left to the loop. Each lane computes what its iteration would have, so results are
//! the same to the bit. Only an int32 total is put together in another order, which cannot change it.
//!
//! A loop qualifies if all that it carries are counters, which go up by one or all down by one, and totals.
//!
//! | module | its job |
//! | --- | --- |
//! | `paths` | follows the loop's blocks, and turns its branches into masks |
//! | `values` | gives each node its steps |
//! | `elements` | loads and stores |
//! | `positions` | indices, and the checks of them that become bounds |
//! | `totals` | sums, extremes and their kin |
//! | `lanes` | how narrow the integers may be |

mod elements;
mod lanes;
mod paths;
mod positions;
mod totals;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};
use upshift_jit::ir::kernel::{InputId, Kernel, KernelId, Overflow, Place, Position, Step, StepId, TotalId};
use upshift_jit::ir::{BlockId, Cfg, Checked, Graph, Inputs, IntOp, Node, NodeId, Op, Rep, Type};
use upshift_jit::passes::Counters;

use paths::Edge;
use totals::Reduction;

/// More would not fit the registers.
const MAX_STEPS: usize = 96;
const MAX_BLOCKS: usize = 24;
/// Each takes a check before the loop.
const MAX_CONFLICTS: usize = 16;

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    for &header in cfg.order.iter().filter(|&&block| cfg.is_loop_header(block)) {
        for follows_cold_paths in [true, false] {
            let Some(analysis) = Analysis::of_loop(graph, cfg, header, follows_cold_paths) else { continue };
            let stores = analysis.kernel.steps.iter().any(|step| matches!(step, Step::Store(..)));
            counters.count(match analysis.kernel.totals[..] {
                [] if stores => "maps",
                [] => "searches",
                _ => "reductions",
            });
            analysis.insert(cfg.predecessors(header)[0]);
            break;
        }
    }
}

/// What a node of the loop is to the kernel.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Position(Position),
    Ints(StepId),
    Floats(StepId),
    /// The elements of a plain array, whose type is not known.
    Boxed(StepId),
    /// A total, with what this iteration has added so far. Nothing but the rest of the reduction can use it.
    Total(TotalId, Option<StepId>),
}

struct Analysis<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    header: BlockId,
    /// Otherwise it stops at them, which suits those that call.
    follows_cold_paths: bool,
    inside: FxHashSet<NodeId>,
    /// A node that has none can serve only frame states, which the kernel does without.
    meanings: FxHashMap<NodeId, Meaning>,
    /// The block that is being visited.
    block: BlockId,
    /// The ways into each block that only some iterations reach.
    arrivals: FxHashMap<BlockId, Vec<Edge>>,
    /// The lanes that reach each of those, once a step has needed them.
    masks: FxHashMap<BlockId, StepId>,
    /// For each total, the place of its phi among the header's, and what is done to it.
    reductions: Vec<(usize, Option<Reduction>)>,
    kernel: Kernel,
    inputs: Inputs,
    /// New nodes among the inputs, which must come before the kernel.
    prelude: Vec<NodeId>,
}

impl<'a> Analysis<'a> {
    fn of_loop(graph: &'a mut Graph, cfg: &'a Cfg, header: BlockId, follows_cold_paths: bool) -> Option<Analysis<'a>> {
        let &[entry, latch] = cfg.predecessors(header) else { return None };
        let phis = graph[header].params.clone();
        phis.iter().all(|&phi| graph[phi].ty == Type::INT32).then_some(())?;
        let blocks = Some(cfg.loop_blocks(header)).filter(|blocks| blocks.len() <= MAX_BLOCKS)?;
        let [firsts, nexts] = [entry, latch].map(|block| graph[graph.terminator(block)].inputs.clone());
        let strides: Vec<_> = phis.iter().zip(&nexts).map(|(&phi, &next)| stride(graph, phi, next)).collect();
        let direction = strides.iter().flatten().next().copied()?;
        let nodes = blocks.iter().flat_map(|&block| graph[block].params.iter().chain(&graph[block].nodes));
        let mut analysis = Analysis {
            inside: nodes.copied().collect(),
            graph,
            cfg,
            header,
            follows_cold_paths,
            meanings: FxHashMap::default(),
            block: header,
            arrivals: FxHashMap::default(),
            masks: FxHashMap::default(),
            reductions: Vec::new(),
            kernel: Kernel { inputs: vec![Rep::Int32; phis.len()], descends: direction < 0, ..Kernel::default() },
            inputs: firsts,
            prelude: Vec::new(),
        };
        for (nth, &phi) in phis.iter().enumerate() {
            let meaning = if strides[nth] == Some(direction) {
                Meaning::Position(Position { counter: InputId(nth as u32), base: None, constant: 0 })
            } else {
                analysis.reductions.push((nth, None));
                Meaning::Total(TotalId(analysis.reductions.len() as u32 - 1), None)
            };
            analysis.meanings.insert(phi, meaning);
        }
        analysis.walk(&blocks)?;
        analysis.close_totals(&nexts)?;
        analysis.bound_places()?;
        analysis.choose_lanes();
        analysis.put_stores_last()?;
        analysis.can_pay().then_some(analysis)
    }

    /// Where a step could stop after a store. That is right if nothing is loaded in between.
    fn put_stores_last(&mut self) -> Option<()> {
        let Kernel { steps, totals, .. } = &mut self.kernel;
        let may_stop = |step: &Step| match *step {
            Step::Reduce(total, _) => totals[total.index()].overflow == Overflow::Watched,
            _ => matches!(step, Step::StopIf(_)),
        };
        let first_store = steps.iter().position(|step| matches!(step, Step::Store(..))).unwrap_or(steps.len());
        if !steps[first_store..].iter().any(may_stop) {
            return Some(());
        }
        for index in first_store..steps.len() {
            match steps[index] {
                Step::Load(_) => return None,
                Step::Store(_, value) => {
                    // Steps are known by their places, so one that does nothing takes this one's.
                    let store = std::mem::replace(&mut steps[index], Step::Copy(value));
                    steps.push(store);
                }
                _ => {}
            }
        }
        Some(())
    }

    fn can_pay(&self) -> bool {
        let kernel = &self.kernel;
        let has_effect = |step: &Step| matches!(step, Step::Store(..) | Step::Reduce(..) | Step::StopIf(_));
        // As in `a[k] = a[k - 1]`, where the check would always fail.
        let always_overlap = |&[one, other]: &[Place; 2]| {
            let distance = one.position.constant.abs_diff(other.position.constant);
            let moves_along = Position { constant: other.position.constant, ..one.position } == other.position;
            one.data == other.data && moves_along && distance < kernel.round()
        };
        let conflicts = kernel.conflicts();
        kernel.steps.iter().any(has_effect)
            && kernel.steps.iter().any(|step| step.place().is_some())
            && conflicts.len() <= MAX_CONFLICTS
            && !conflicts.iter().any(always_overlap)
    }

    /// Puts the kernel at the end of `entry`, whose jump then passes on its results.
    fn insert(self, entry: BlockId) {
        let Analysis { graph, kernel, inputs, reductions, mut prelude, .. } = self;
        let jump = graph.terminator(entry);
        let advance = Op::Int(if kernel.descends { IntOp::Sub } else { IntOp::Add });
        let id = KernelId(graph.kernels.len() as u32);
        graph.kernels.push(kernel);
        let mut add = |graph: &mut Graph, op, inputs: &[NodeId]| {
            let node = graph.add(Node::new(op, inputs, graph[jump].position));
            prelude.push(node);
            node
        };
        let iterations = add(graph, Op::VectorLoop(id), &inputs);
        for nth in 0..graph[jump].inputs.len() {
            graph[jump].inputs[nth] = match reductions.iter().position(|&(phi, _)| phi == nth) {
                Some(total) => add(graph, Op::VectorTotal(TotalId(total as u32)), &[iterations]),
                None => add(graph, advance, &[inputs[nth], iterations]),
            };
        }
        let nodes = &mut graph[entry].nodes;
        nodes.insert_many(nodes.len() - 1, prelude);
    }

    fn push(&mut self, step: Step) -> StepId {
        self.kernel.steps.push(step);
        StepId(self.kernel.steps.len() as u32 - 1)
    }

    /// A value from outside the loop.
    fn input(&mut self, node: NodeId, rep: Rep) -> Option<InputId> {
        if self.inside.contains(&node) {
            return None;
        }
        // Each use of a word constant has a node of its own.
        let is_same = |other: NodeId| {
            other == node || self.graph.as_word(node).is_some() && self.graph[other].op == self.graph[node].op
        };
        let known =
            self.inputs.iter().zip(&self.kernel.inputs).position(|(&input, &held)| is_same(input) && held == rep);
        Some(InputId(known.unwrap_or_else(|| {
            self.inputs.push(node);
            self.kernel.inputs.push(rep);
            self.inputs.len() - 1
        }) as u32))
    }
}

/// 1 or -1, if that is what each iteration adds to the phi.
fn stride(graph: &Graph, phi: NodeId, next: NodeId) -> Option<i32> {
    let stride = match (graph[next].op, &graph[next].inputs[..]) {
        (Op::Int(IntOp::Add) | Op::Checked(Checked::Add), &[x, y] | &[y, x]) if x == phi => graph.as_int(y)?,
        (Op::Int(IntOp::Sub) | Op::Checked(Checked::Sub), &[x, y]) if x == phi => graph.as_int(y)?.wrapping_neg(),
        _ => return None,
    };
    matches!(stride, 1 | -1).then_some(stride)
}
