//! From bytecode and feedback to a graph. This is the only part of the optimizer that reads the heap, so it runs on
//! the engine's thread.
//!
//! The builder interprets the bytecode in order, with a node in each register. Where feedback says what to expect,
//! it emits a check and the fast operation; the passes remove the checks that are redundant.

mod arguments;
mod arithmetic;
mod bytecodes;
mod call;
mod compare;
mod constants;
mod construct;
mod create;
mod data_view;
mod element;
mod exception;
mod flow;
mod frame;
mod generator;
mod inline;
mod intrinsics;
mod iteration;
mod loops;
mod property;
mod speculation;
mod store_element;
mod variable;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upshift_ignition::bytecode::analysis::Analysis;
use upshift_ignition::bytecode::{BytecodeOffset, Reg};
use upshift_tiering::Request;
use upshift_vm::events::PassReport;
use upshift_vm::{FunctionData, FunctionId, Gc, InlinedPosition, List, ShapeId, Value, Vm, Watch};

use self::arguments::Actuals;
use self::constants::Constants;
use self::flow::Flow;
use self::frame::Frame;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Graph, Node, NodeId, Op, Parameter, PositionId, Type, Width};
use crate::passes::fold;

/// A graph, and what ties it to the heap. It must stay on the native stack, where the collector finds `constants`.
pub struct Built {
    pub graph: Graph,
    /// All that the code embeds, and so must keep alive.
    pub constants: List,
    pub positions: Vec<InlinedPosition>,
    /// The facts that the code takes for granted.
    pub assumptions: Vec<Watch>,
    pub inlined: Vec<Gc<FunctionData>>,
    /// The shapes that the code has a fast path for, to explain a deoptimization with.
    pub expected_shapes: FxHashMap<PositionId, Vec<ShapeId>>,
    /// What each of [`SWITCHES`] did.
    pub switches: Vec<PassReport>,
}

/// The optimizations that happen while the graph is built. Each has a switch, like a pass.
pub const SWITCHES: [&str; 2] = ["inlining", "loop-peeling"];

struct Builder<'a> {
    vm: &'a Vm,
    graph: Graph,
    constants: Constants,
    assumptions: Vec<Watch>,
    positions: Vec<InlinedPosition>,
    expected_shapes: FxHashMap<PositionId, Vec<ShapeId>>,
    analyses: FxHashMap<FunctionId, Rc<Analysis>>,
    /// The function being compiled, and then those being inlined.
    frames: Vec<Frame<'a>>,
    /// `None` where nothing can get to. Nodes that are emitted there are dropped.
    flow: Option<Flow>,
    /// Where failed requirements go, if not back to the interpreter.
    fallback: Option<Vec<Flow>>,
    /// The `arguments` objects that nothing can have changed yet.
    pristine_arguments: FxHashMap<NodeId, Actuals>,
    /// Those that a spread or `push` has added to, whose length is no longer worth a bet.
    lengthened_arrays: rustc_hash::FxHashSet<NodeId>,
    /// The constants that a phi chooses between.
    choices: FxHashMap<NodeId, Vec<NodeId>>,
    inlined: Vec<Gc<FunctionData>>,
    inlined_bytes: u32,
    inlined_calls: u32,
    peeled_loops: u32,
}

pub fn build(vm: &Vm, request: Request) -> Built {
    let mut graph = Graph::default();
    let flow = Some(Flow::start(graph.new_block(false)));
    let mut builder = Builder {
        vm,
        graph,
        constants: Constants::new(vm),
        assumptions: Vec::new(),
        positions: Vec::new(),
        expected_shapes: FxHashMap::default(),
        analyses: FxHashMap::default(),
        frames: Vec::new(),
        flow,
        fallback: None,
        pristine_arguments: FxHashMap::default(),
        lengthened_arrays: Default::default(),
        choices: FxHashMap::default(),
        inlined: Vec::new(),
        inlined_bytes: 0,
        inlined_calls: 0,
        peeled_loops: 0,
    };
    builder.build_function(request);
    let counters = [("calls inlined", builder.inlined_calls), ("loops peeled", builder.peeled_loops)];
    let report = |(name, counter)| PassReport { name, counters: vec![counter], ..PassReport::default() };
    let switches =
        SWITCHES.into_iter().zip(counters).filter(|(name, _)| vm.flags.pass_enabled(name)).map(report).collect();
    let Builder { graph, constants, positions, assumptions, inlined, expected_shapes, .. } = builder;
    Built { graph, constants: constants.values, positions, assumptions, inlined, expected_shapes, switches }
}

impl Builder<'_> {
    fn build_function(&mut self, request: Request) {
        let data = request.function.data();
        self.push_frame(data, None, 1.0);
        let callee = match data.single_closure() {
            Some(single) => {
                self.assume(single);
                self.constant(request.function)
            }
            None => self.emit_typed(Op::Parameter(Parameter::Callee), &[], Type::FUNCTION),
        };
        let argument = |b: &mut Self, index, ty| b.emit_typed(Op::Parameter(Parameter::Argument(index)), &[], ty);
        if let Some(header) = request.osr_offset.map(BytecodeOffset) {
            let analysis = self.frame().analysis.clone();
            for register in analysis.liveness.live_in(header).registers.iter().filter(|&r| r > Reg::CONTEXT) {
                let value = argument(self, register.0, Type::ANY);
                self.set(register, value);
            }
            self.set_callee(callee);
            self.jump(header);
        } else {
            let count = self.body().unit.parameter_count;
            let arguments: Vec<_> = (0..count).map(|index| argument(self, index, Type::VALUE)).collect();
            let this = self.emit_typed(Op::Parameter(Parameter::This), &[], Type::VALUE | Type::HOLE);
            let new_target = self.emit_typed(Op::Parameter(Parameter::NewTarget), &[], Type::VALUE);
            self.receive(callee, this, &arguments, new_target);
            self.gather_passed_arguments();
        }
        self.walk_function();
    }

    /// Makes the code invalid once `fact` is.
    fn assume(&mut self, fact: Watch) {
        self.assumptions.push(fact);
    }

    fn ty(&self, node: NodeId) -> Type {
        self.graph[node].ty
    }

    fn emit(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.emit_typed(op, inputs, op.result().1)
    }

    /// Adds an operation whose result is known to be of the type `ty`, unless it folds away.
    fn emit_typed(&mut self, op: Op, inputs: &[NodeId], ty: Type) -> NodeId {
        if self.flow.is_none() {
            return self.undefined();
        }
        let mut node = Node { ty, ..Node::new(op, inputs, self.position()) };
        if let Some(folded) = fold::simplify(&mut self.graph, &mut node, &|graph, input| graph[input].ty) {
            return folded;
        }
        if node.op.can_exit() {
            node.state = Some(self.checkpoint());
        }
        self.append(node)
    }

    fn append(&mut self, node: Node) -> NodeId {
        let Some(flow) = &mut self.flow else { return self.undefined() };
        flow.pass(&self.graph, &node);
        if !self.pristine_arguments.is_empty() {
            node.inputs.iter().for_each(|input| _ = self.pristine_arguments.remove(input));
        }
        let id = self.graph.add(node);
        self.graph[flow.block].nodes.push(id);
        id
    }

    fn load(&mut self, access: Access, base: NodeId, ty: Type) -> NodeId {
        if let (Some(cell), Class::IMMUTABLE, Width::Tagged) = (self.known_cell(base), access.class, access.width) {
            // SAFETY: the code would read the same field of the same cell.
            let value = unsafe { *((cell.bits() as usize + access.offset as usize) as *const Value) };
            return self.constant(value);
        }
        self.emit_typed(Op::Load(access), &[base], ty)
    }

    fn load_int(&mut self, access: Access, base: NodeId) -> NodeId {
        self.emit(Op::Load(access), &[base])
    }

    fn store(&mut self, access: Access, base: NodeId, value: NodeId) {
        self.emit(Op::Store(access), &[value, base]);
    }

    /// Calls a helper. One that can throw must complete the bytecode.
    fn helper(&mut self, helper: Helper, inputs: &[NodeId]) -> NodeId {
        let result = self.emit(Op::Helper(helper), inputs);
        if Op::Helper(helper).is_call() { self.finish_call(result) } else { result }
    }
}
