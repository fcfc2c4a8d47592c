//! From the graph to Cranelift's IR. Cranelift selects instructions and allocates registers; it is not asked to
//! optimize, so what is emitted here is what runs.

mod allocation;
mod arithmetic;
mod bytes;
mod call;
mod condition;
mod convert;
mod exit;
mod frame;
mod memory;
mod metering;

use std::sync::Arc;

use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, JumpTableData, MemFlagsData, StackSlot, Value};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;
use upshift_codegen::{Target, word_signature};

use self::exit::Exits;
pub use self::metering::Metering;
use crate::deopt::ExitTable;
use crate::helpers::Helper;
use crate::ir::{Access, BlockId, Cfg, Graph, NodeId, Op, Rep};

/// The addresses that the code embeds. None of these moves.
pub struct Environment {
    pub target: Target,
    pub vm: usize,
    pub code: usize,
    /// The `ValueArray` of the code's constants.
    pub constants: usize,
    pub megamorphic_loads: usize,
    /// Holds the address of the array of shapes by id.
    pub shape_table: usize,
    /// Of the byte that says whether the collector is marking.
    pub marking_flag: usize,
    /// By position, whether cells are allocated old.
    pub tenured: Vec<bool>,
    /// By a cell's size in words, as `Heap::old_bump_pointer` gives them.
    pub old_bump_pointers: Arc<[(usize, usize)]>,
    /// For the rare helpers.
    pub trampolines: Arc<FxHashMap<Helper, usize>>,
    /// For `--deopt-every-n-times`: the checks that are left until the next forced exit.
    pub exit_countdown: Option<usize>,
    /// Whether a failed check passes on the value that it saw, for the event.
    pub explains_exits: bool,
    /// Whether the code always has a frame, by which the sampler knows it.
    pub is_sampled: bool,
    /// Whether loops look for a request to terminate.
    pub is_terminable: bool,
    /// Whether each instruction has its position for a source location.
    pub has_locations: bool,
    pub metering: Option<Metering>,
}

struct Lowering<'a> {
    b: FunctionBuilder<'a>,
    graph: &'a Graph,
    env: &'a Environment,
    values: Vec<Option<Value>>,
    blocks: Vec<Option<clif::Block>>,
    /// The conditions that are needed as values. The others are computed by the branches that use them.
    is_value: Vec<bool>,
    is_cold: bool,
    /// Only a typed array can bring in a NaN whose bits would read as another value.
    has_impure_floats: bool,
    /// The link in the chain of frames, which a function that calls nothing does without.
    link: Option<StackSlot>,
    /// For the arguments of a call, the result of a trampoline, or the values of an exit.
    scratch: StackSlot,
    incoming: [Value; 5],
    exits: Exits,
    /// The allocations whose memory is taken already.
    reserved: FxHashMap<NodeId, Value>,
    signatures: FxHashMap<clif::Signature, clif::SigRef>,
}

pub struct Lowered {
    pub function: clif::Function,
    pub exits: ExitTable,
    /// Without those that count for the virtual clock.
    pub instructions: usize,
}

pub fn lower(graph: &Graph, cfg: &Cfg, env: &Environment) -> Lowered {
    let signature = word_signature(env.target.c_call_conv(), 6, 1);
    let mut function = clif::Function::with_name_signature(clif::UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let nodes = || cfg.order.iter().flat_map(|&block| &graph[block].nodes).map(|&node| &graph[node]);
    let mut lowering = Lowering {
        incoming: std::array::from_fn(|index| b.block_params(entry)[index + 1]),
        scratch: b.create_sized_stack_slot(clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 8, 3)),
        b,
        graph,
        env,
        values: vec![None; graph.nodes.len()],
        blocks: vec![None; graph.blocks.len()],
        is_value: condition::used_as_values(graph, cfg),
        is_cold: false,
        has_impure_floats: nodes().any(
            |node| matches!(node.op, Op::Load(Access { width, .. }) | Op::LoadBytes { width, .. } if width.is_float()),
        ),
        link: None,
        exits: Exits::default(),
        reserved: FxHashMap::default(),
        signatures: FxHashMap::default(),
    };
    lowering.prologue(cfg);
    let mut metering_instructions = 0;
    for &block in &cfg.order {
        let target = lowering.block(block);
        lowering.b.switch_to_block(target);
        lowering.is_cold = graph[block].cold && block != Graph::ENTRY;
        metering_instructions += lowering.meter(block);
        (0..graph[block].nodes.len()).for_each(|index| lowering.node(block, index));
    }
    lowering.b.set_srcloc(clif::SourceLoc::default());
    let exits = lowering.finish_exits();
    lowering.b.seal_all_blocks();
    lowering.b.finalize(env.target.frontend_config());
    Lowered { instructions: function.dfg.num_insts() - metering_instructions, function, exits }
}

fn flags() -> MemFlagsData {
    MemFlagsData::trusted()
}

impl<'a> Lowering<'a> {
    fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.b.ins()
    }

    fn word(&mut self, word: u64) -> Value {
        self.ins().iconst(I64, word as i64)
    }

    fn address(&mut self, address: usize) -> Value {
        self.word(address as u64)
    }

    fn int32(&mut self, value: i32) -> Value {
        self.ins().iconst(I32, i64::from(value as u32))
    }

    fn load_word(&mut self, base: Value, offset: usize) -> Value {
        self.ins().load(I64, flags(), base, offset as i32)
    }

    fn new_block(&mut self) -> clif::Block {
        if self.is_cold { self.cold_block() } else { self.b.create_block() }
    }

    fn cold_block(&mut self) -> clif::Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    /// A block at which ways meet, and the value that they pass.
    fn join_block(&mut self, ty: clif::Type) -> (clif::Block, Value) {
        let block = self.new_block();
        (block, self.b.append_block_param(block, ty))
    }

    fn jump_with(&mut self, block: clif::Block, value: Value) {
        self.ins().jump(block, &[value.into()]);
    }

    fn jump_with_all(&mut self, block: clif::Block, values: Vec<Value>) {
        self.ins().jump(block, &values.into_iter().map(BlockArg::from).collect::<Vec<_>>());
    }

    /// Goes to `target` if `condition` is not zero, and on if it is.
    fn leave_if(&mut self, condition: Value, target: clif::Block) {
        let next = self.new_block();
        self.ins().brif(condition, target, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    fn leave_unless(&mut self, condition: Value, target: clif::Block) {
        let next = self.new_block();
        self.ins().brif(condition, next, &[], target, &[]);
        self.b.switch_to_block(next);
    }

    /// `condition ? usual() : other()`, with the second out of line if it is rare.
    fn either(
        &mut self,
        (condition, is_rare): (Value, bool),
        ty: clif::Type,
        usual: impl FnOnce(&mut Self) -> Value,
        other: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let ((join, result), was_cold) = (self.join_block(ty), self.is_cold);
        let second = if is_rare { self.cold_block() } else { self.new_block() };
        self.leave_unless(condition, second);
        let value = usual(self);
        self.jump_with(join, value);
        self.b.switch_to_block(second);
        self.is_cold |= is_rare;
        let value = other(self);
        self.jump_with(join, value);
        self.is_cold = was_cold;
        self.b.switch_to_block(join);
        result
    }

    fn block(&mut self, id: BlockId) -> clif::Block {
        if let Some(block) = self.blocks[id.index()] {
            return block;
        }
        let block = if self.graph[id].cold && id != Graph::ENTRY { self.cold_block() } else { self.b.create_block() };
        for &phi in &self.graph[id].params {
            let ty = match self.graph[phi].rep {
                Rep::Tagged => I64,
                Rep::Int32 => I32,
                Rep::Float64 => F64,
                Rep::Bool => I8,
            };
            self.values[phi.index()] = Some(self.b.append_block_param(block, ty));
        }
        *self.blocks[id.index()].insert(block)
    }

    fn node(&mut self, block: BlockId, index: usize) {
        let (id, following) = (self.graph[block].nodes[index], &self.graph[block].nodes[index + 1..]);
        let node = &self.graph[id];
        if self.env.has_locations {
            self.b.set_srcloc(clif::SourceLoc::new(node.position.0));
        }
        if node.op.is_terminator() {
            return self.terminator(block, id);
        }
        if node.op.can_exit() && node.op != Op::CheckCall {
            self.force_exit(id);
        }
        self.values[id.index()] = match node.op {
            op if op.is_condition() => self.is_value[id.index()].then(|| self.condition_value(id)),
            Op::Parameter(_) => return,
            Op::Guard { expected, reason } => return self.guard(id, expected, reason),
            Op::CheckCall => return self.check_call(id),
            Op::Store(access) => return self.store(access, &node.inputs),
            Op::Load(access) => Some(self.load(access, &node.inputs)),
            Op::StoreBytes { width, swaps } => return self.store_bytes(width, swaps, &node.inputs),
            Op::LoadBytes { width, swaps } => Some(self.load_bytes(width, swaps, &node.inputs)),
            Op::Reserve => return self.reserve(following),
            Op::Allocate(_) => Some(self.allocate(id)),
            Op::CharCodeAt => Some(self.char_code_at(node.inputs[0], node.inputs[1])),
            Op::InheritsFrom => Some(self.inherits_from(id)),
            Op::CachedLoad => Some(self.cached_load(node.inputs[0], node.inputs[1])),
            Op::Call | Op::CallForwarding => Some(self.call(id)),
            Op::Helper(helper) => Some(self.helper(id, helper)),
            Op::Leaf(leaf) => {
                let (arguments, callee) =
                    ([0, 1, 2].map(|nth| self.tagged(node.inputs[nth])), self.address(leaf.call as usize));
                Some(self.call_c(callee, &arguments))
            }
            Op::Int(_)
            | Op::Checked(_)
            | Op::CountLeadingZeros
            | Op::Float(_)
            | Op::FloatUnary(_)
            | Op::FloatCall(_) => Some(self.arithmetic(id)),
            _ => Some(self.conversion(id)),
        };
    }

    fn terminator(&mut self, block: BlockId, id: NodeId) {
        let (node, successors) = (&self.graph[id], &self.graph[block].successors);
        let targets: Vec<_> = successors.iter().map(|&successor| self.block(successor)).collect();
        match node.op {
            Op::Jump => {
                // Only a back edge leads to a block that is lowered already, or is being.
                if self.env.is_terminable
                    && (successors[0] == block || self.b.func.layout.is_block_inserted(targets[0]))
                {
                    self.check_termination();
                }
                let params = self.graph[successors[0]].params.iter().zip(&node.inputs);
                let arguments = params.map(|(&phi, &input)| self.as_rep(input, self.graph[phi].rep)).collect();
                self.jump_with_all(targets[0], arguments);
            }
            Op::Branch => self.branch_on(node.inputs[0], targets[0], targets[1]),
            Op::Switch => {
                let index = self.int(node.inputs[0]);
                let mut calls: Vec<_> = targets.iter().map(|&target| self.b.func.dfg.block_call(target, &[])).collect();
                let default = calls.pop().expect("a switch has a default");
                let table = self.b.create_jump_table(JumpTableData::new(default, &calls));
                self.ins().br_table(index, table);
            }
            Op::Return => {
                let result = self.tagged(node.inputs[0]);
                self.unlink();
                self.ins().return_(&[result]);
            }
            Op::Exit(reason) => {
                let exit = self.exit(id, reason, None);
                self.ins().jump(exit, &[]);
            }
            _ => _ = self.ins().trap(clif::TrapCode::unwrap_user(1)),
        }
    }
}
