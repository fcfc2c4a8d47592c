//! From machine operations to Cranelift's IR, nearly one for one. Cranelift selects instructions and allocates registers;
//! it is not asked to optimize.

mod exits;
mod instructions;
mod pressure;
mod residence;
mod vector_loop;
mod vectors;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{
    self as clif, Block, BlockArg, InstBuilder, JumpTableData, MemFlagsData, StackSlot, Value,
};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;
use upshift_codegen::word_signature;
use upshift_jit::machine::{
    Callee, Function, Homes, Instr, Label, Lifetimes, MachineType, Origin, Point, Target, Temp,
};
use upshift_jit::{Generated, Settings};
use upshift_vm::Vm;

use self::exits::Exits;
use self::residence::Residence;

struct Translation<'a, 'c> {
    cursor: FuncCursor<'c>,
    function: &'a Function,
    lifetimes: &'a Lifetimes,
    call_conv: CallConv,
    homes: Homes<'a>,
    residence: Residence,
    /// What defined each temp.
    values: Vec<Option<Value>>,
    blocks: Vec<Option<Block>>,
    area: StackSlot,
    exits: Exits,
    signatures: FxHashMap<clif::Signature, clif::SigRef>,
    /// By the result of each `VectorLoop`.
    vector_totals: FxHashMap<Temp, Vec<Value>>,
    at: Point,
    is_cold: bool,
    /// The instructions that only count for the virtual clock.
    metering: usize,
}

pub fn generate(function: &Function, settings: &Settings) -> Result<Generated, String> {
    let call_conv = settings.target.c_call_conv();
    let mut clif = clif::Function::with_name_signature(clif::UserFuncName::default(), word_signature(call_conv, 6, 1));
    let area = clif.create_sized_stack_slot(clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 0, 3));
    let lifetimes = Lifetimes::new(function);
    let mut translation = Translation {
        cursor: FuncCursor::new(&mut clif),
        function,
        lifetimes: &lifetimes,
        call_conv,
        homes: Homes::new(function, &lifetimes),
        residence: Residence::new(function, &lifetimes),
        values: vec![None; function.temps.len()],
        blocks: vec![None; function.labels.len()],
        area,
        exits: Exits::new(function),
        signatures: FxHashMap::default(),
        vector_totals: FxHashMap::default(),
        at: Point(0),
        is_cold: false,
        metering: 0,
    };
    translation.translate();
    let sites = translation.finish_exits(settings.code);
    let Translation { homes, metering, .. } = translation;
    clif.sized_stack_slots[area].size = homes.area_words() * 8;
    let instructions = clif.dfg.num_insts() - metering;
    let code = settings.target.compile(clif, settings.keeps_text).map_err(|error| error.to_string())?;
    // The area is the only slot and no call passes arguments on the stack, so it lies at the bottom of the frame. Above
    // it are Cranelift's own spills, and above those the registers that it saves.
    let (homes, frame_map) = homes.finish(code.frame_bytes - code.saved_bytes);
    Ok(Generated { code, homes, frame_map, sites, moves: Vec::new(), instructions })
}

fn clif_type(ty: MachineType) -> clif::Type {
    match ty {
        MachineType::Int32 => I32,
        MachineType::Word => I64,
        MachineType::Float => F64,
    }
}

impl Translation<'_, '_> {
    fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    fn translate(&mut self) {
        let entry = self.new_block(false);
        self.cursor.insert_block(entry);
        let parameters = [(); 6].map(|()| self.cursor.func.dfg.append_block_param(entry, I64));
        for (index, instr) in self.function.instrs.iter().enumerate() {
            self.at = Point(index as u32);
            match *instr {
                _ if self.lifetimes.is_dead(instr) => {}
                Instr::Parameter { result, index } => self.define(result, parameters[usize::from(index)]),
                _ if self.function.is_unpriced(self.at) => {
                    let before = self.cursor.func.dfg.num_insts();
                    self.instr(instr);
                    self.metering += self.cursor.func.dfg.num_insts() - before;
                }
                _ => self.instr(instr),
            }
        }
        self.cursor.set_srcloc(clif::SourceLoc::default());
    }

    fn instr(&mut self, instr: &Instr) {
        match *instr {
            Instr::Call { result, callee, arguments } => self.call(result, callee, self.function.list(arguments)),
            Instr::VectorLoop { result, kernel, arguments } => {
                let inputs: Vec<_> = self.function.list(arguments).iter().map(|&input| self.value(input)).collect();
                let (iterations, totals) = self.vector_loop(&self.function.kernels[kernel.index()], &inputs);
                self.vector_totals.insert(result, totals);
                self.define(result, iterations);
            }
            Instr::VectorTotal { result, vector_loop, total } => {
                self.define(result, self.vector_totals[&vector_loop][total.index()]);
            }
            Instr::RareCall { collects } => self.rare_call(collects),
            Instr::Position(position) => self.cursor.set_srcloc(clif::SourceLoc::new(position.0)),
            Instr::Bind(label) => self.bind(label),
            Instr::JumpIf { condition, target } => {
                let (value, expected) = self.condition(condition);
                self.jump_if(value, expected, target);
            }
            Instr::Jump { label, arguments } => {
                let pairs = self.function.params(label).iter().zip(self.function.list(arguments));
                let used = pairs.filter(|&(&param, _)| self.lifetimes[param].is_used());
                let arguments: Vec<_> = used.map(|(_, &argument)| BlockArg::from(self.value(argument))).collect();
                self.take_back_registers();
                let block = self.edge_to(label);
                self.ins().jump(block, &arguments);
            }
            Instr::Switch { index, labels } => self.switch(index, &self.function.label_lists[labels.range()]),
            Instr::Exit(exit) => {
                let block = self.exit_block(exit);
                self.ins().jump(block, &[]);
            }
            Instr::Return(result) => {
                let result = self.value(result);
                self.ins().return_(&[result]);
            }
            Instr::Trap => _ = self.ins().trap(clif::TrapCode::unwrap_user(1)),
            _ => self.straight(instr),
        }
    }

    /// The temp, for a use here.
    fn value(&mut self, temp: Temp) -> Value {
        match (self.function.origin(temp), self.function.ty(temp)) {
            (Origin::Computed, _) => self.fetch(temp),
            (Origin::Bits(bits), MachineType::Float) => self.ins().f64const(f64::from_bits(bits)),
            (Origin::Bits(bits), ty) => self.ins().iconst(clif_type(ty), bits as i64),
            (Origin::Engine, _) => self.ins().get_pinned_reg(I64),
            (Origin::Area(offset), _) => {
                let area = self.area;
                self.ins().stack_addr(I64, area, offset)
            }
        }
    }

    fn new_block(&mut self, is_cold: bool) -> Block {
        let block = self.cursor.func.dfg.make_block();
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    fn switch_to(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
    }

    /// The label's block, which control is about to go to from here.
    fn edge_to(&mut self, label: Label) -> Block {
        self.residence.note_edge(label, self.lifetimes, self.at);
        let block =
            self.blocks[label.index()].unwrap_or_else(|| self.new_block(self.function.labels[label.index()].is_cold));
        *self.blocks[label.index()].insert(block)
    }

    fn bind(&mut self, label: Label) {
        let block = self.blocks[label.index()].expect("something jumps to it");
        self.switch_to(block);
        self.is_cold = self.function.labels[label.index()].is_cold;
        self.residence.enter(label);
        for &param in self.function.params(label).iter().filter(|&&param| self.lifetimes[param].is_used()) {
            let value = self.cursor.func.dfg.append_block_param(block, clif_type(self.function.ty(param)));
            self.define(param, value);
        }
    }

    /// Cranelift lays a branch's second block out first.
    fn jump_if(&mut self, condition: Value, expected: bool, target: Target) {
        let target = match target {
            Target::Label(label) => self.edge_to(label),
            Target::Exit(exit) => self.exit_block(exit),
        };
        let next = self.new_block(self.is_cold);
        let [yes, no] = if expected { [target, next] } else { [next, target] };
        self.ins().brif(condition, yes, &[], no, &[]);
        self.switch_to(next);
    }

    fn switch(&mut self, index: Temp, labels: &[Label]) {
        let index = self.value(index);
        let blocks: Vec<_> = labels.iter().map(|&label| self.edge_to(label)).collect();
        let mut calls: Vec<_> = blocks.into_iter().map(|block| self.cursor.func.dfg.block_call(block, &[])).collect();
        let default = calls.pop().expect("a switch has a default");
        let table = self.cursor.func.create_jump_table(JumpTableData::new(default, &calls));
        self.ins().br_table(index, table);
    }

    fn call_with(&mut self, signature: clif::Signature, callee: Value, arguments: &[Value]) -> Option<Value> {
        let func = &mut *self.cursor.func;
        let signature = *self.signatures.entry(signature).or_insert_with_key(|new| func.import_signature(new.clone()));
        let call = self.ins().call_indirect(signature, callee, arguments);
        self.cursor.func.dfg.inst_results(call).first().copied()
    }

    fn call(&mut self, result: Temp, callee: Callee, arguments: &[Temp]) {
        let ty = self.function.ty(result);
        // Only a function of doubles is sure not to collect.
        if ty == MachineType::Word {
            self.bring_words_home();
        }
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.value(argument)).collect();
        let callee = match callee {
            Callee::Address(address) => self.ins().iconst(I64, address as i64),
            Callee::Field(base, offset) => {
                let base = self.value(base);
                self.ins().load(I64, MemFlagsData::trusted(), base, offset)
            }
        };
        let param = clif::AbiParam::new(clif_type(ty));
        let signature =
            clif::Signature { params: vec![param; arguments.len()], returns: vec![param], call_conv: self.call_conv };
        let value = self.call_with(signature, callee, &arguments).expect("it has a result");
        if !self.is_cold {
            self.residence.forget_loads();
        }
        self.define(result, value);
    }

    fn rare_call(&mut self, collects: bool) {
        if collects {
            self.bring_words_home();
        }
        let engine = self.ins().get_pinned_reg(I64);
        let trampoline = self.ins().load(I64, MemFlagsData::trusted(), engine, Vm::TRAMPOLINE_OFFSET as i32);
        self.call_with(word_signature(CallConv::PreserveAll, 0, 0), trampoline, &[]);
    }
}
