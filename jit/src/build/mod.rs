//! From bytecode and feedback to a graph, for both tiers. This is the only part of a compilation that reads the heap,
//! so it runs on the engine's thread.
//!
//! The builder interprets the bytecode in order, with a node in each register. Where feedback says what to expect, it
//! emits a check and the fast operation. For `o.x + 1`, where `o` has had one shape and `x` has held int32s:
//!
//! ```text
//! v1 = Is[cell] o      Guard v1   else @0{…}      the state at bytecode 0 serves all three checks
//! v2 = HasShape[44] o  Guard v2   else @0{…}
//! v3 = Load.Tagged+24 o
//! v4 = Checked(Add) v3, 1         else @0{…}
//! ```
//!
//! Its files are in three layers, each of which uses only those above it.
//!
//! | layer | files | what it adds to [`Builder`] |
//! | --- | --- | --- |
//! | the graph | `emit`, `flow`, `known`, `frame`, `constants` | nodes, branches and joins, frame states |
//! | the checks | `stance`, `speculation`, `guards/` | `require_…`, and where a failed requirement leads |
//! | the bytecodes | `loops`, `branches`,  `bytecodes`, `inline`, `benefit`,  `returns`, `ticks`, `lift/` | what each one becomes |
//!
//! Three rules keep it right.
//!
//! - **Feedback is a guess until a guard has made it true.** An action that relies on it takes a proof, which only the
//!   guard can make: see `guards/`.
//! - **A constant is read only as the kind of cell that it is.** Code after a guard that will always fail is still built,
//!   and there a constant may be anything. So the builder has no `unsafe`: every read is a checked cast.
//! - **Requirements come before a bytecode's side effects**, since a failed one runs the bytecode again.

#![forbid(unsafe_code)]

mod benefit;
mod branches;
mod bytecodes;
mod constants;
mod emit;
mod flow;
mod frame;
mod guards;
mod inline;
mod known;
mod lift;
mod loops;
mod returns;
mod speculation;
mod stance;
mod ticks;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use upshift_ignition::bytecode::analysis::Analysis;
use upshift_ignition::bytecode::{BytecodeOffset, Reg};
use upshift_tiering::Request;
use upshift_vm::events::PassReport;
use upshift_vm::{FunctionData, FunctionId, Gc, InlinedPosition, Kind, List, ShapeId, Vm, Watch};

use self::constants::Constants;
use self::flow::{Arm, Flow};
use self::frame::Frame;
use self::inline::Inlining;
use self::lift::{Actuals, ForInKey, KnownBigInt};
use self::returns::Return;
use self::speculation::OnFailure;
use self::stance::Stance;
use crate::ir::{BlockId, Graph, Inputs, NodeId, Op, Parameter, PositionId, Type};

/// The shapes that code has a fast path for, to explain a deoptimization with.
pub type ExpectedShapes = FxHashMap<PositionId, SmallVec<[ShapeId; 4]>>;

/// A graph, and what ties it to the heap. It must stay on the native stack, where the collector finds `constants`.
pub struct Built {
    pub graph: Graph,
    /// The blocks in the order in which they were ended, which is that of the bytecode.
    pub order: Vec<BlockId>,
    /// All that the code embeds, and so must keep alive.
    pub constants: List,
    pub positions: Vec<InlinedPosition>,
    /// The facts that the code takes for granted.
    pub assumptions: Vec<Watch>,
    pub inlined: Vec<Gc<FunctionData>>,
    pub expected_shapes: ExpectedShapes,
    /// What each of [`SWITCHES`] did.
    pub switches: Vec<PassReport>,
    /// The builder has stopped halfway, at [`MAX_LISTED_VALUES`], and the graph is of no use.
    pub is_too_large: bool,
}

/// Each frame state lists the live registers, so together they grow as the product of a function's calls and values.
const MAX_LISTED_VALUES: usize = 10_000_000;

/// The optimizations that happen while the graph is built. Each has a switch, like a pass.
pub const SWITCHES: [&str; 8] = [
    "inlining",
    "inlining-by-benefit",
    "polymorphic-inlining",
    "branch-counts",
    "steady-variables",
    "splitting",
    "loop-peeling",
    "known-facts",
];

struct Builder<'a> {
    vm: &'a Vm,
    stance: Stance,

    // Where the builder is.
    /// The function being compiled, and then those being inlined.
    frames: Vec<Frame<'a>>,
    /// The path that is being built. With `None` nothing can get here, and nodes that are emitted are dropped.
    flow: Option<Flow>,
    on_failure: OnFailure,

    // What it has made.
    graph: Graph,
    order: Vec<BlockId>,
    constants: Constants,
    assumptions: Vec<Watch>,
    positions: Vec<InlinedPosition>,
    expected_shapes: ExpectedShapes,

    // What it remembers.
    analyses: FxHashMap<FunctionId, Rc<Analysis>>,
    inlining: Inlining,
    /// Those that wait to be joined.
    returns: Vec<Return>,
    /// The `arguments` objects and rest arrays that nothing can have changed yet.
    pristine_arguments: FxHashMap<NodeId, Actuals>,
    for_in_keys: FxHashMap<NodeId, ForInKey>,
    /// The arrays that a spread or `push` has added to, whose length is no longer worth a bet.
    lengthened_arrays: FxHashSet<NodeId>,

    /// The BigInts that the code computes.
    bigints: FxHashMap<NodeId, KnownBigInt>,
    /// The functions that a phi chooses between.
    choices: FxHashMap<NodeId, Vec<Arm>>,
    /// The kind of typed array that each of these iterators goes through.
    iterated_kinds: FxHashMap<NodeId, Kind>,
    /// The operand of each `typeof`, by its result.
    type_ofs: FxHashMap<NodeId, NodeId>,
    /// By all frame states so far.
    listed_values: usize,
    peeled_loops: u32,
    rare_branches: u32,
    steady_variables: u32,
    twins: u32,

    reused_nodes: u32,
}

/// `flags` choose the passes.
pub fn build(vm: &Vm, request: Request, flags: &upshift_vm::flags::Flags) -> Built {
    let length = request.function.data().profile.bytecode_length.get() as usize;
    let mut graph = Graph::with_capacity(length);
    graph.asserts = vm.flags.assert_types;
    let mut builder = Builder {
        vm,
        stance: Stance::new(vm, request, flags),
        frames: Vec::new(),
        flow: Some(Flow::start(graph.new_block(false))),
        on_failure: OnFailure::Exit,
        constants: Constants::new(vm, &mut graph),
        graph,
        order: Vec::new(),
        assumptions: Vec::new(),
        positions: Vec::new(),
        expected_shapes: ExpectedShapes::default(),
        analyses: FxHashMap::default(),
        inlining: Inlining::default(),
        returns: Vec::new(),
        pristine_arguments: FxHashMap::default(),
        for_in_keys: FxHashMap::default(),
        lengthened_arrays: FxHashSet::default(),
        choices: FxHashMap::default(),
        bigints: FxHashMap::default(),
        type_ofs: FxHashMap::default(),
        iterated_kinds: FxHashMap::default(),
        listed_values: 0,
        peeled_loops: 0,
        rare_branches: 0,
        steady_variables: 0,
        twins: 0,

        reused_nodes: 0,
    };
    builder.build_function(request);
    let switches = builder.reports();
    let is_too_large = builder.is_too_large();
    let Builder { graph, order, constants, positions, assumptions, inlining, expected_shapes, .. } = builder;
    let inlined = inlining.functions;
    let constants = constants.values;
    Built { graph, order, constants, positions, assumptions, inlined, expected_shapes, switches, is_too_large }
}

impl Builder<'_> {
    fn build_function(&mut self, request: Request) {
        let data = request.function.data();
        self.push_frame(data, None, 1.0);
        if self.stance.weighs_calls {
            self.inlining.bar = benefit::bar(&self.vm.flags, data);
        }

        let callee = match data.single_closure() {
            Some(single) => {
                self.assume(single);
                self.constant(request.function)
            }
            None => self.emit(Op::Parameter(Parameter::Callee), &[]),
        };
        match request.osr_offset {
            Some(header) => self.enter_at_loop(callee, BytecodeOffset(header)),
            None => self.enter_at_start(callee),
        }
        self.walk_function();
        self.finish_returns();
    }

    fn is_too_large(&self) -> bool {
        self.listed_values > MAX_LISTED_VALUES
    }

    fn parameter(&mut self, parameter: Parameter, ty: Type) -> NodeId {
        self.emit_typed(Op::Parameter(parameter), &[], ty)
    }

    fn enter_at_start(&mut self, callee: NodeId) {
        let count = self.body().unit.parameter_count;
        let arguments: Inputs =
            (0..count).map(|index| self.parameter(Parameter::Argument(index), Type::VALUE)).collect();
        let this = self.parameter(Parameter::This, Type::VALUE | Type::HOLE);
        // A generator that is resumed comes in place of `new.target`.
        let new_target = self.parameter(Parameter::NewTarget, Type::VALUE | Type::INTERNAL);
        self.receive(callee, this, &arguments, new_target);
        self.gather_passed_arguments();
        self.count_invocation();
    }

    /// The interpreter's registers come in place of the arguments.
    fn enter_at_loop(&mut self, callee: NodeId, header: BytecodeOffset) {
        let analysis = self.frame().analysis.clone();
        for register in analysis.liveness.live_in(header).registers.iter().filter(|&r| r > Reg::CONTEXT) {
            let value = self.parameter(Parameter::Argument(register.0), Type::ANY);
            self.set(register, value);
        }
        self.set_callee(callee);
        self.jump(header);
    }

    fn reports(&self) -> Vec<PassReport> {
        let counters = [
            (self.stance.inlines, ("calls inlined", self.inlining.calls)),
            (self.stance.weighs_calls, ("calls passed over", self.inlining.passed_over.get())),
            (self.stance.inlines_polymorphic, ("targets inlined", self.inlining.likely_targets)),
            (self.stance.weighs_branches, ("rare branches", self.rare_branches)),
            (self.stance.folds_variables, ("loads folded", self.steady_variables)),
            (self.stance.splits, (if self.stance.ticks { "sites that may split" } else { "twins called" }, self.twins)),
            (self.stance.peels_loops, ("loops peeled", self.peeled_loops)),
            (self.stance.keeps_facts, ("nodes reused", self.reused_nodes)),
        ];
        let enabled = SWITCHES.into_iter().zip(counters).filter(|&(_, (is_on, _))| is_on);
        enabled
            .map(|(name, (_, counter))| PassReport { name, counters: vec![counter], ..PassReport::default() })
            .collect()
    }
}
