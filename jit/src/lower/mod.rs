//! From the graph to [machine operations](crate::machine), for both tiers. This is where each node's meaning is written:
//! how values are boxed, where fields lie, how a call is made. No back end optimizes, so what is emitted here is what runs.
//!
//! Nodes are lowered in order, each to a temp in its own representation. Two things wait for their use: a conversion to
//! another representation, and a condition that only branches need, which then never becomes a value.

mod allocation;
mod arithmetic;
mod assertions;
mod bigint;
mod bytes;
mod cache;
mod call;
mod condition;
mod convert;
mod detour;
mod exit;
mod frame;
mod lookup;
mod memory;
mod metering;
mod needs;
mod stretches;
mod string;
mod type_tests;

use smallvec::SmallVec;
use upshift_vm::events::BlockCounts;
use upshift_vm::{Tier, Vm};

pub use self::detour::Observation;
pub use self::metering::Metering;
use self::needs::{Need, Needs};
use crate::deopt::StateId;
use crate::ir::{Access, BlockId, Class, Graph, NodeId, Op, PositionId, Rep, Width};
use crate::machine::{Address, Assembler, Condition, Function, Instr, Label, MachineType, Target, Temp};

/// What the code is for, and the addresses that it embeds. None of these moves.
pub struct Environment {
    pub tier: Tier,
    pub is_osr: bool,
    pub vm: usize,
    pub code: usize,
    /// The function's budget of bytecode.
    pub budget: usize,
    /// The `ValueArray` of the code's constants.
    pub constants: usize,

    /// Holds the address of the array of shapes by id.
    pub shape_table: usize,
    /// Of the byte that says whether the collector is marking.
    pub marking_flag: usize,
    /// The address of the `AllocationSite` of each position that has one, in order.
    pub allocation_sites: Vec<(PositionId, usize)>,
    /// For `--deopt-every-n-times`: the checks that are left until the next forced exit.
    pub exit_countdown: Option<usize>,
    /// Whether a failed check passes on the value that it saw, for the event.
    pub explains_exits: bool,
    /// Observed code always has a frame, by which the sampler knows it.
    pub observation: Option<Observation>,
    /// Whether loops look for a request to terminate.
    pub is_terminable: bool,
    /// Whether each instruction has its position for a source location.
    pub has_locations: bool,
    /// Code that the profiler samples always has a frame, by which it is known while it calls a leaf.
    pub is_sampled: bool,
    /// Empty, unless the code is listed on the virtual clock.
    pub block_counts: BlockCounts,

    /// On the virtual clock.
    pub metering: Option<Metering>,
}

struct Lowering<'a> {
    m: Assembler,
    graph: &'a Graph,
    env: &'a Environment,
    needs: Needs,
    temps: Vec<Option<Temp>>,
    labels: Vec<Option<Label>>,
    states: Vec<Option<StateId>>,
    /// The node that is being lowered.
    current: NodeId,
    /// Whether the code is in the chain of frames, which a function that calls nothing does without.
    is_linked: bool,
    /// Where the code leaves for want of stack.
    overflow: Label,
    /// On the virtual clock, the work of each call that the instructions do not show, in order.
    charges: Vec<metering::Charge>,
}

/// `order` has the reachable blocks, each after its predecessors, back edges aside.
pub fn lower(graph: &Graph, order: &[BlockId], env: &Environment) -> Function {
    let mut m = Assembler::new(graph.nodes.len() * 3 / 2 + 32);
    let needs = Needs::new(graph, order);
    let mut lowering = Lowering {
        overflow: m.cold_label(),
        m,
        graph,
        env,
        // The collector keeps running code alive through its frame.
        is_linked: env.observation.is_some() || env.is_sampled || needs.can_collect,
        needs,
        temps: vec![None; graph.nodes.len()],
        labels: vec![None; graph.blocks.len()],
        states: vec![None; graph.nodes.len()],
        current: graph.terminator(Graph::ENTRY),
        charges: Vec::new(),
    };
    lowering.prologue();
    let order: Vec<_> = order.iter().copied().filter(|&block| lowering.passes_on_to(block).is_none()).collect();
    for (nth, &block) in order.iter().enumerate() {
        lowering.block(block, &order[nth + 1..]);
    }
    lowering.throw_overflow();
    match &env.metering {
        Some(metering) => stretches::cut(lowering.m.function, &lowering.charges, metering, env),
        None => lowering.m.function,
    }
}

fn machine_type(rep: Rep) -> MachineType {
    match rep {
        Rep::Tagged | Rep::Word | Rep::None => MachineType::Word,
        Rep::Int32 | Rep::Bool => MachineType::Int32,
        Rep::Float64 => MachineType::Float,
    }
}

impl Lowering<'_> {
    /// What lies in the engine is reached from its register.
    fn absolute(&mut self, address: usize) -> Address {
        match address.checked_sub(self.env.vm).filter(|&offset| offset < size_of::<Vm>()) {
            Some(offset) => Address::new(Assembler::ENGINE, offset),
            None => Address::new(self.m.word(address as u64), 0),
        }
    }

    /// `condition ? usual() : other()`
    fn either(
        &mut self,
        condition: Condition,
        ty: MachineType,
        usual: impl FnOnce(&mut Self) -> Temp,
        other: impl FnOnce(&mut Self) -> Temp,
    ) -> Temp {
        let second = self.m.label();
        self.either_at(second, condition, ty, usual, other)
    }

    /// Likewise, with the second out of line.
    fn usually(
        &mut self,
        condition: Condition,
        ty: MachineType,
        usual: impl FnOnce(&mut Self) -> Temp,
        rare: impl FnOnce(&mut Self) -> Temp,
    ) -> Temp {
        let second = self.m.cold_label();
        self.either_at(second, condition, ty, usual, rare)
    }

    fn either_at(
        &mut self,
        second: Label,
        condition: Condition,
        ty: MachineType,
        usual: impl FnOnce(&mut Self) -> Temp,
        other: impl FnOnce(&mut Self) -> Temp,
    ) -> Temp {
        let join = self.m.join_label([ty]);
        self.m.jump_if(!condition, second);
        let value = usual(self);
        self.m.jump_with(join, &[value]);
        self.m.bind(second);
        let value = other(self);
        self.m.jump_with(join, &[value]);
        self.m.bind_join(join)
    }

    /// Runs `rare` out of line if `condition` holds.
    fn rarely(&mut self, condition: Condition, rare: impl FnOnce(&mut Self, Label)) {
        let start = self.m.cold_label();
        let done = self.m.label();
        self.m.jump_if(condition, start);
        self.m.jump(done);
        self.m.bind(start);
        rare(self, done);
        self.m.bind(done);
    }

    /// A block that only leads to another need not exist. Each branch makes two of them.
    fn passes_on_to(&self, block: BlockId) -> Option<BlockId> {
        let this = &self.graph[block];
        let (&[end], &[next]) = (&this.nodes[..], &this.successors[..]) else { return None };
        let is_empty = self.graph[end].op == Op::Jump && this.params.is_empty() && self.graph[next].params.is_empty();
        let is_plain = !self.needs.is_pinned(block) && !self.needs.is_loop_header(next) && self.env.metering.is_none();
        (is_empty && is_plain).then_some(next)
    }

    fn destination(&self, mut block: BlockId) -> BlockId {
        while let Some(next) = self.passes_on_to(block) {
            block = next;
        }
        block
    }

    fn label(&mut self, block: BlockId) -> Label {
        if let Some(label) = self.labels[block.index()] {
            return label;
        }
        let this = &self.graph[block];
        let types = this.params.iter().map(|&phi| machine_type(self.graph[phi].rep));
        let label = self.m.label_with(this.cold && block != Graph::ENTRY, self.needs.is_loop_header(block), types);
        for (phi, &temp) in this.params.iter().zip(self.m.function.params(label)) {
            self.temps[phi.index()] = Some(temp);
        }
        *self.labels[block.index()].insert(label)
    }

    /// A branch to a block that only exits goes to the exit itself.
    fn target(&mut self, block: BlockId) -> Target {
        let this = &self.graph[block];
        let first = this.nodes.iter().find(|&&id| self.needs.of(id) != Need::Nothing);
        match first.map(|&id| (id, self.graph[id].op)) {
            Some((id, Op::Exit(reason))) if this.params.is_empty() => Target::Exit(self.exit(id, reason, None)),
            _ => self.label(block).into(),
        }
    }

    fn block(&mut self, block: BlockId, later: &[BlockId]) {
        let label = self.label(block);
        self.m.bind(label);
        if !self.m.is_reachable() {
            return;
        }
        if let Some(count) = self.env.block_counts.begin(block.index()) {
            let start = self.m.here();
            let address = self.absolute(count);
            let amount = self.m.word(1);
            self.m.push(Instr::Increment { width: Width::Word, address, amount });
            self.leave_unpriced(start);
        }
        let graph = self.graph;
        graph[block].params.iter().for_each(|&phi| self.assert_claim(phi));
        for (index, &id) in graph[block].nodes.iter().enumerate() {
            if matches!(self.needs.of(id), Need::Nothing | Need::Test) {
                continue;
            }
            self.current = id;
            if self.env.has_locations {
                self.m.push(Instr::Position(graph[id].position));
            }
            if index + 1 == graph[block].nodes.len() {
                return self.terminator(block, id, later.first().copied());
            }
            self.force_exit(id);
            self.assert_uses(id);
            if let Some(temp) = self.node(id, &graph[block].nodes[index + 1..]) {
                self.temps[id.index()] = Some(temp);
            }
            self.assert_claim(id);
        }
    }

    fn node(&mut self, id: NodeId, following: &[NodeId]) -> Option<Temp> {
        use Op::*;
        let node = &self.graph[id];
        let inputs = &node.inputs[..];
        match node.op {
            CheckInt32 | Refine | AsInt32 | AsFloat64 | BoolToInt32 | Uint32ToFloat64 | Int32ToWord | Truncate
            | Clamp | BoxDouble | BoxNumber => return Some(self.conversion(id)),
            Int(_) | Checked(_) | CountLeadingZeros | Float(_) | FloatUnary(_) | FloatCall(_) => {
                return Some(self.arithmetic(id));
            }
            Word(_) | WordDivide { .. } | WordToInt32 | WordToFloat64 | Float64ToWord | BigIntSummary(_) => {
                return Some(self.on_words(id));
            }
            BigIntFits(_)
            | IntCompare(_)
            | FloatCompare(_)
            | WordCompare(_)
            | Same
            | StrictEquals(..)
            | Is { .. }
            | IsNothing
            | IsShortText { .. }
            | HasShortText { .. }
            | Truthy { .. }
            | Not
            | HasShape { .. }
            | HasShapeAmong { .. } => return Some(self.condition_value(id)),
            Load(access) => return Some(self.load(access, inputs)),
            LoadBytes { width, swaps } => return Some(self.load_bytes(width, swaps, inputs)),
            VectorLoop(kernel) => return Some(self.vector_loop(kernel, inputs)),
            VectorTotal(total) => {
                let vector_loop = self.as_rep(inputs[0], Rep::Int32);
                return Some(self.m.vector_total(vector_loop, total));
            }
            Allocate(kind) => return Some(self.allocate(id, kind)),
            CharCodeAt => return Some(self.char_code_at(inputs[0], inputs[1])),
            CharString { may_be_pair } => return Some(self.char_string(inputs[0], inputs[1], may_be_pair)),
            FirstCharacters => return Some(self.first_characters(inputs[0])),
            InheritsFrom => return Some(self.inherits_from(id)),
            PrototypeOf => return Some(self.prototype_of(inputs[0])),
            LoadFromShape(access) => return Some(self.load_from_shape(access, inputs[0])),
            LoadAnyField(first) => {
                return Some(self.load(Access::new(first.offset(), Width::Tagged, Class::ENGINE), inputs));
            }
            Peek(width) => return Some(self.load(Access::new(0, width, Class::ENGINE), inputs)),
            AsKey => return Some(self.as_key(inputs)),
            CachedLoad => return Some(self.cached_load(inputs)),
            CachedPresence => return Some(self.cached_presence(inputs)),
            CachedStore => return Some(self.cached_store(inputs)),
            Spend => return Some(self.spend(inputs[0])),
            Call | CallInMemory | CallForwarding { .. } => return Some(self.call(id)),
            BigInt(op) => return Some(self.helper(id, crate::helpers::Helper::on_bigints(op))),
            Helper(helper) => return Some(self.helper(id, helper)),
            Leaf(leaf) => return Some(self.leaf(leaf, inputs)),

            // The prologue has loaded it.
            Parameter(_) => {}
            Store(access) => self.store(access, inputs),
            StoreBytes { width, swaps } => self.store_bytes(width, swaps, inputs),
            Reserve(count) => self.reserve(count, following),
            Count => self.count(inputs[0]),
            CheckCall => self.check_call(id),
            Guard { expected, reason } => self.guard(id, expected, reason),
            KnownRange { .. } | LoopEntry => {}
            AssertRange { min, max } => self.assert_range(inputs[0], min, max),

            Constant(_)
            | MovingConstant(_)
            | WordConstant(_)
            | FrameState(_)
            | Virtual { .. }
            | VirtualArguments { .. }
            | VirtualBigInt { .. }
            | Phi
            | Jump
            | Branch
            | Switch
            | Return
            | SpendAndReturn
            | Exit(_)
            | Unreachable => {
                unreachable!("{:?} is not in the middle of a block", node.op)
            }
        }
        None
    }

    fn terminator(&mut self, block: BlockId, id: NodeId, next: Option<BlockId>) {
        let node = &self.graph[id];
        let successors = &self.graph[block].successors;
        self.assert_uses(id);
        match node.op {
            Op::Jump => self.jump(self.destination(successors[0]), &node.inputs, next),
            Op::Branch => {
                let [yes, no] = [0, 1].map(|nth| self.destination(successors[nth]));
                let [is_yes_cold, is_no_cold] = [yes, no].map(|block| self.graph[block].cold);
                let leaves_if = if is_yes_cold == is_no_cold { next != Some(yes) } else { is_yes_cold };
                let target = self.target(if leaves_if { yes } else { no });
                self.jump_on(node.inputs[0], leaves_if, target);
                self.jump(if leaves_if { no } else { yes }, &[], next);
            }
            Op::Switch => {
                let index = self.int(node.inputs[0]);
                let labels: Vec<_> = successors.iter().map(|&successor| self.label(successor)).collect();
                self.m.switch(index, &labels);
            }
            Op::Return => {
                let result = self.tagged(node.inputs[0]);
                self.unlink();
                self.m.end(Instr::Return(result));
            }
            Op::SpendAndReturn => self.spend_and_return(node.inputs[0], node.inputs[1], node.inputs[2]),
            Op::Exit(reason) => {
                let exit = self.exit(id, reason, None);
                self.m.end(Instr::Exit(exit));
            }
            _ => self.m.end(Instr::Trap),
        }
    }

    fn jump(&mut self, target: BlockId, inputs: &[NodeId], next: Option<BlockId>) {
        if next == Some(target) && inputs.is_empty() {
            return;
        }
        let label = self.label(target);
        if self.env.is_terminable && self.m.is_bound(label) {
            self.check_termination();
        }
        let params = self.graph[target].params.iter().zip(inputs);
        let arguments: SmallVec<[Temp; 8]> =
            params.map(|(&phi, &input)| self.as_rep(input, self.graph[phi].rep)).collect();
        self.m.jump_with(label, &arguments);
    }
}
