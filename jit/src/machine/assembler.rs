//! Writes a [`Function`] as one writes assembly: straight on, with labels and jumps.
//!
//! What nothing can reach is dropped, and so is a label that control only falls into.

use super::{
    Address, BinaryOp, Callee, Condition, ExitId, Function, Instr, Label, LabelInfo, MachineType, Origin, Point, Span,
    Target, Temp, TempInfo, Test, UnaryOp,
};
use crate::ir::kernel::{Kernel, KernelId, TotalId};
use crate::ir::{FloatOp, Width};

pub struct Assembler {
    pub function: Function,
    is_reachable: bool,
    is_cold: bool,
}

impl Assembler {
    pub const ENGINE: Temp = Temp(0);
    pub const AREA: Temp = Temp(1);

    /// With room for about so many instructions.
    pub fn new(capacity: usize) -> Assembler {
        let function = Function {
            instrs: Vec::with_capacity(capacity),
            temps: Vec::with_capacity(capacity * 3 / 2),
            labels: Vec::with_capacity(capacity / 4),
            temp_lists: Vec::with_capacity(capacity / 2),
            ..Function::default()
        };
        let mut assembler = Assembler { function, is_reachable: true, is_cold: false };
        assembler.temp(MachineType::Word, Origin::Engine);
        assembler.temp(MachineType::Word, Origin::Area(0));
        assembler
    }

    /// Empties a finished function, whose instructions are returned, so that they can be [repeated](Self::repeat) with others
    /// between them.
    pub fn reopen(mut function: Function) -> (Assembler, Vec<Instr>) {
        let instrs = std::mem::take(&mut function.instrs);
        (Assembler { function, is_reachable: true, is_cold: false }, instrs)
    }

    pub fn repeat(&mut self, instr: Instr) {
        if let Instr::Bind(label) = instr {
            self.is_cold = self.function.labels[label.index()].is_cold;
        }
        self.function.instrs.push(instr);
    }

    /// The place of the next instruction.
    pub fn here(&self) -> Point {
        Point(self.function.instrs.len() as u32)
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    #[inline]
    pub fn push(&mut self, instr: Instr) {
        if self.is_reachable {
            self.function.instrs.push(instr);
        }
    }

    /// Pushes an instruction after which control does not go on.
    pub fn end(&mut self, instr: Instr) {
        self.push(instr);
        self.is_reachable = false;
    }

    #[inline]
    fn temp(&mut self, ty: MachineType, origin: Origin) -> Temp {
        self.function.temps.push(TempInfo { ty, origin });
        Temp(self.function.temps.len() as u32 - 1)
    }

    #[inline]
    fn define(&mut self, ty: MachineType, instr: impl FnOnce(Temp) -> Instr) -> Temp {
        let result = self.temp(ty, Origin::Computed);
        self.push(instr(result));
        result
    }

    pub fn word(&mut self, word: u64) -> Temp {
        self.temp(MachineType::Word, Origin::Bits(word))
    }

    pub fn int32(&mut self, value: i32) -> Temp {
        self.temp(MachineType::Int32, Origin::Bits(u64::from(value as u32)))
    }

    pub fn float(&mut self, value: f64) -> Temp {
        self.temp(MachineType::Float, Origin::Bits(value.to_bits()))
    }

    /// A constant of the same type as `other`.
    fn like(&mut self, other: Temp, constant: i64) -> Temp {
        match self.function.ty(other) {
            MachineType::Int32 => self.int32(constant as i32),
            MachineType::Word => self.word(constant as u64),
            MachineType::Float => self.float(constant as f64),
        }
    }

    pub fn area_address(&mut self, offset: usize) -> Temp {
        self.temp(MachineType::Word, Origin::Area(offset as i32))
    }

    pub fn parameter(&mut self, index: u8) -> Temp {
        self.define(MachineType::Word, |result| Instr::Parameter { result, index })
    }

    pub fn binary(&mut self, op: BinaryOp, left: Temp, right: Temp) -> Temp {
        self.define(self.function.ty(left), |result| Instr::Binary { op, result, left, right })
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: Temp, right: i64) -> Temp {
        let right = self.like(left, right);
        self.binary(op, left, right)
    }

    pub fn checked(&mut self, op: BinaryOp, left: Temp, right: Temp, exit: ExitId) -> Temp {
        self.define(MachineType::Int32, |result| Instr::Checked { op, result, left, right, exit })
    }

    pub fn on_floats(&mut self, op: FloatOp, left: Temp, right: Temp) -> Temp {
        self.define(MachineType::Float, |result| Instr::Float { op, result, left, right })
    }

    pub fn unary(&mut self, op: UnaryOp, input: Temp) -> Temp {
        use UnaryOp::*;
        let ty = match op {
            ZeroExtend | SignExtend | FloatToBits => MachineType::Word,
            Narrow | CountLeadingZeros | FloatToSingleBits => MachineType::Int32,
            SwapBytes => self.function.ty(input),
            IntToFloat | BitsToFloat | SingleBitsToFloat | Negate | Abs | Sqrt | Floor | Ceil | Trunc => {
                MachineType::Float
            }
        };
        self.define(ty, |result| Instr::Unary { op, result, input })
    }

    /// Compares with a constant.
    pub fn test(&mut self, test: Test, left: Temp, right: i64) -> Condition {
        Condition::new(test, left, self.like(left, right))
    }

    /// Compares a field with a constant.
    pub fn test_field(&mut self, test: Test, width: Width, base: Temp, offset: usize, right: i64) -> Condition {
        let right = if width.bytes() == 8 { self.word(right as u64) } else { self.int32(right as i32) };
        Condition { test, left: base, right, field: Some((width, offset as i32)) }
    }

    pub fn set(&mut self, condition: Condition) -> Temp {
        self.define(MachineType::Int32, |result| Instr::Set { result, condition })
    }

    pub fn select(&mut self, condition: Condition, yes: Temp, no: Temp) -> Temp {
        self.define(self.function.ty(yes), |result| Instr::Select { result, condition, yes, no })
    }

    pub fn load(&mut self, width: Width, address: Address) -> Temp {
        let ty = match width {
            Width::Tagged | Width::Word => MachineType::Word,
            Width::F32 | Width::F64 => MachineType::Float,
            Width::I8 | Width::U8 | Width::I16 | Width::U16 | Width::I32 => MachineType::Int32,
        };
        self.define(ty, |result| Instr::Load { width, result, address })
    }

    pub fn load_word(&mut self, base: Temp, offset: usize) -> Temp {
        self.load(Width::Word, Address::new(base, offset))
    }

    pub fn store(&mut self, width: Width, value: Temp, address: Address) {
        self.push(Instr::Store { width, value, address });
    }

    pub fn store_word(&mut self, value: Temp, base: Temp, offset: usize) {
        self.store(Width::Word, value, Address::new(base, offset));
    }

    pub fn call(&mut self, ty: MachineType, callee: Callee, arguments: impl IntoIterator<Item = Temp>) -> Temp {
        let arguments = Span::append(&mut self.function.temp_lists, arguments);
        self.define(ty, |result| Instr::Call { result, callee, arguments })
    }

    pub fn vector_loop(&mut self, kernel: Kernel, arguments: &[Temp]) -> Temp {
        let id = KernelId(self.function.kernels.len() as u32);
        self.function.kernels.push(kernel);
        let arguments = Span::append(&mut self.function.temp_lists, arguments.iter().copied());
        self.define(MachineType::Int32, |result| Instr::VectorLoop { result, kernel: id, arguments })
    }

    pub fn vector_total(&mut self, vector_loop: Temp, total: TotalId) -> Temp {
        self.define(MachineType::Int32, |result| Instr::VectorTotal { result, vector_loop, total })
    }

    pub fn label_with(&mut self, is_cold: bool, is_loop: bool, params: impl IntoIterator<Item = MachineType>) -> Label {
        let Function { temps, temp_lists, labels, .. } = &mut self.function;
        let params = params.into_iter().map(|ty| {
            temps.push(TempInfo { ty, origin: Origin::Computed });
            Temp(temps.len() as u32 - 1)
        });
        let params = Span::append(temp_lists, params);
        labels.push(LabelInfo { params, is_cold, is_loop, is_used: false, is_bound: false });
        Label(labels.len() as u32 - 1)
    }

    /// As cold as the code here.
    pub fn label(&mut self) -> Label {
        self.label_with(self.is_cold, false, [])
    }

    pub fn cold_label(&mut self) -> Label {
        self.label_with(true, false, [])
    }

    pub fn join_label(&mut self, params: impl IntoIterator<Item = MachineType>) -> Label {
        self.label_with(self.is_cold, false, params)
    }

    pub fn loop_label(&mut self, params: impl IntoIterator<Item = MachineType>) -> Label {
        self.label_with(self.is_cold, true, params)
    }

    pub fn is_bound(&self, label: Label) -> bool {
        self.function.labels[label.index()].is_bound
    }

    fn mark_used(&mut self, label: Label) {
        self.function.labels[label.index()].is_used |= self.is_reachable;
    }

    /// Control that gets here goes on at the label too, if that has no parameters.
    pub fn bind(&mut self, label: Label) {
        let info = self.function.labels[label.index()];
        self.function.labels[label.index()].is_bound = true;
        if self.is_reachable && !info.is_used && !info.is_loop && info.is_cold == self.is_cold {
            return;
        }
        self.jump(label);
        self.is_reachable = self.function.labels[label.index()].is_used;
        self.is_cold = info.is_cold;
        self.push(Instr::Bind(label));
    }

    /// Binds a label that has one parameter, and returns that.
    pub fn bind_join(&mut self, label: Label) -> Temp {
        self.bind(label);
        self.function.params(label)[0]
    }

    pub fn jump_with(&mut self, label: Label, arguments: &[Temp]) {
        if self.is_reachable {
            debug_assert_eq!(arguments.len(), self.function.params(label).len());
            self.mark_used(label);
            let arguments = Span::append(&mut self.function.temp_lists, arguments.iter().copied());
            self.end(Instr::Jump { label, arguments });
        }
    }

    pub fn jump(&mut self, target: impl Into<Target>) {
        match target.into() {
            Target::Label(label) => self.jump_with(label, &[]),
            Target::Exit(exit) => self.end(Instr::Exit(exit)),
        }
    }

    pub fn jump_if(&mut self, condition: Condition, target: impl Into<Target>) {
        let target = target.into();
        if let Target::Label(label) = target {
            self.mark_used(label);
        }
        self.push(Instr::JumpIf { condition, target });
    }

    pub fn switch(&mut self, index: Temp, labels: &[Label]) {
        labels.iter().for_each(|&label| self.mark_used(label));
        let labels = Span::append(&mut self.function.label_lists, labels.iter().copied());
        self.end(Instr::Switch { index, labels });
    }
}
