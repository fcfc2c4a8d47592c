//! One forward walk over the machine operations, which gives each its registers and emits it.
//!
//! Each instruction takes its inputs into registers, frees those that it was the last to need, and then takes one for its result.
//! Nothing is revisited: [`Lifetimes`] tells how long each temp is needed, and every jump but a back edge comes before its
//! label. No register survives a call, so only a rare call leaves the allocator's state as it was.

use std::ops::Range;

use upshift_codegen::MachineCode;
use upshift_jit::machine::{
    Address, Callee, Condition, Function, Homes, Instr, Lifetimes, MachineType, Origin, Point, Target, Temp,
};
use upshift_jit::{Generated, Settings};
use upshift_vm::Vm;

use crate::buffer::Buffer;
use crate::edges::{LabelState, WaitingJump};
use crate::emitter::{Comparison, Emitter, Memory, Operand, Reg};
use crate::exits::Exits;
use crate::moves::{Location, Move, Moves};
use crate::registers::{Holding, Registers};

pub struct Walk<'a, E> {
    pub emitter: E,
    pub function: &'a Function,
    pub lifetimes: &'a Lifetimes,
    pub homes: Homes<'a>,
    /// The instruction at hand.
    pub at: Point,
    pub registers: Registers,
    pub labels: Vec<LabelState>,
    /// The pool of what labels and waiting jumps remember.
    pub holdings: Vec<Holding>,
    pub waiting: Vec<WaitingJump>,
    pub exits: Exits,
}

pub fn generate<E: Emitter>(function: &Function, settings: &Settings) -> Result<Generated, String> {
    const BYTES_PER_INSTRUCTION: usize = 10;
    let lifetimes = Lifetimes::new(function);
    let mut emitter = E::new(Buffer::with_capacity(function.instrs.len() * BYTES_PER_INSTRUCTION))?;
    let mut walk = Walk {
        labels: function.labels.iter().map(|_| LabelState::new(emitter.buffer().new_mark())).collect(),
        emitter,
        function,
        lifetimes: &lifetimes,
        homes: Homes::new(function, &lifetimes),
        at: Point(0),
        registers: Registers::new(function.temps.len()),
        holdings: Vec::with_capacity(function.labels.len() * 3),
        waiting: Vec::new(),
        exits: Exits::default(),
    };
    let locations = walk.all_instructions();
    let frame_bytes = (walk.finish_exits(settings.code) * 8).next_multiple_of(16);
    let Walk { emitter, homes, exits, .. } = walk;
    let code = MachineCode::plain(emitter.finish(frame_bytes)?, frame_bytes, locations);
    let (homes, frame_map) = homes.finish(frame_bytes);
    Ok(Generated { code, homes, frame_map, sites: exits.sites, moves: exits.moves, instructions: function.size() })
}

impl<E: Emitter> Walk<'_, E> {
    /// Returns the bytes that came from each position, if the function names those.
    fn all_instructions(&mut self) -> Vec<(Range<u32>, u32)> {
        let mut position = None;
        let mut located = Vec::new();
        self.emitter.prologue();
        for (index, instr) in self.function.instrs.iter().enumerate() {
            self.at = Point(index as u32);
            if let Instr::Position(at) = *instr {
                position = Some(at.0);
            } else if let Some(position) = position.filter(|_| !matches!(instr, Instr::Bind(_))) {
                let (is_cold, start) = self.emitter.buffer().position();
                self.instr(instr);
                located.push((is_cold, start..self.emitter.buffer().position().1, position));
            } else {
                self.instr(instr);
            }
        }
        let cold_start = self.emitter.buffer().hot_length();
        let absolute = |(is_cold, range, position): (bool, Range<u32>, u32)| {
            let base = if is_cold { cold_start } else { 0 };
            (base + range.start..base + range.end, position)
        };
        let mut locations: Vec<_> = located.into_iter().filter(|one| !one.1.is_empty()).map(absolute).collect();
        locations.sort_by_key(|(range, _)| range.start);
        locations
    }

    fn instr(&mut self, instr: &Instr) {
        if self.lifetimes.is_dead(instr) {
            return;
        }
        match *instr {
            Instr::Parameter { result, index } => self.define(result, E::ARGUMENTS[usize::from(index)]),
            Instr::Binary { op, result, left, right } => {
                let left = self.input(left);
                let right = self.operand(right);
                let register = self.result(result, left);
                self.emitter.binary(op, self.function.ty(result), register, left, right);
            }
            Instr::Checked { op, result, left, right, exit } => {
                let left = self.input(left);
                let right = self.operand(right);
                // The result must not overwrite what the exit needs.
                self.release_inputs(Self::is_needed_by_exits);
                let register = self.output(result, left);
                let overflow = self.exit_stub(exit);
                self.emitter.checked(op, register, left, right, overflow);
                self.release_inputs(|_, _| false);
                self.define(result, register);
            }
            Instr::Float { op, result, left, right } => {
                let [left, right] = [left, right].map(|temp| self.input(temp));
                let register = self.result(result, left);
                self.emitter.float(op, register, left, right);
            }
            Instr::Unary { op, result, input } => {
                let source = self.input(input);
                let register = self.result(result, source);
                self.emitter.unary(op, self.function.ty(input), register, source);
            }
            Instr::Set { result, condition } => {
                let comparison = self.comparison(condition);
                let register = self.result(result, comparison.left);
                self.emitter.set(register, comparison);
            }
            Instr::Select { result, condition, yes, no } => {
                let comparison = self.comparison(condition);
                let [yes, no] = [yes, no].map(|temp| self.input(temp));
                let register = self.result(result, no);
                self.emitter.select(register, comparison, yes, no);
            }
            Instr::Load { width, result, address } => {
                let memory = self.memory(address);
                let register = self.result(result, memory.base);
                self.emitter.load(width, register, memory);
            }
            Instr::Store { width, value, address } => {
                let memory = self.memory(address);
                let is_float = self.function.ty(value) == MachineType::Float;
                let value = if is_float { Operand::Reg(self.input(value)) } else { self.operand(value) };
                self.emitter.store(width, value, memory);
                self.release_inputs(|_, _| false);
            }
            Instr::VectorLoop { .. } | Instr::VectorTotal { .. } => unreachable!("no pass of this tier makes one"),
            Instr::Increment { width, address, amount } => {
                let memory = self.memory(address);
                let amount = self.operand(amount);
                self.emitter.increment(width, memory, amount);
                self.release_inputs(|_, _| false);
            }
            _ => self.control(instr),
        }
        self.registers.unlock();
    }

    fn control(&mut self, instr: &Instr) {
        match *instr {
            Instr::Call { result, callee, arguments } => self.call(result, callee, self.function.list(arguments)),
            Instr::RareCall { collects } => {
                self.clean_all(|ty| collects && ty == MachineType::Word);
                self.emitter.call_through(Memory::at(E::ENGINE, Vm::TRAMPOLINE_OFFSET as i32));
            }
            Instr::Bind(label) => self.bind(label),
            Instr::JumpIf { condition, target } => {
                let comparison = self.comparison(condition);
                let mark = match target {
                    Target::Label(label) => self.branch_target(label),
                    Target::Exit(exit) => self.exit_stub(exit),
                };
                self.emitter.jump_if(comparison, mark);
                self.release_inputs(|_, _| false);
            }
            Instr::Jump { label, arguments } => self.jump(label, arguments),
            Instr::Switch { index, labels } => {
                let index = self.input(index);
                let labels = &self.function.label_lists[labels.range()];
                let marks: Vec<_> = labels.iter().map(|&label| self.branch_target(label)).collect();
                self.emitter.switch(index, &marks);
            }
            Instr::Exit(exit) => {
                let stub = self.exit_stub(exit);
                self.emitter.jump(stub);
            }
            Instr::Return(result) => {
                let from = self.location(result);
                self.transfer(Location::Reg(E::RESULT), from);
                self.emitter.ret();
            }
            Instr::Trap => self.emitter.trap(),
            _ => unreachable!("{instr:?} transfers no control"),
        }
    }

    /// The register of a result whose instruction is about to be emitted, and has its inputs.
    #[inline]
    fn result(&mut self, temp: Temp, liked: Reg) -> Reg {
        self.release_inputs(|_, _| false);
        let register = self.output(temp, liked);
        self.define(temp, register);
        register
    }

    /// The register that a temp can be reached from, and how far it is from there.
    #[inline]
    fn base(&mut self, temp: Temp) -> (Reg, i32) {
        match self.function.origin(temp) {
            Origin::Area(offset) => (E::STACK, offset),
            _ => (self.input(temp), 0),
        }
    }

    #[inline]
    fn memory(&mut self, address: Address) -> Memory {
        let (base, offset) = self.base(address.base);
        let index = address.index.map(|index| self.input(index));
        Memory { base, index, shift: address.shift, offset: offset + address.offset }
    }

    #[inline]
    fn comparison(&mut self, Condition { test, left, right, field }: Condition) -> Comparison {
        let ty = self.function.ty(right);
        let (left, distance) = if field.is_some() { self.base(left) } else { (self.input(left), 0) };
        let right = if ty == MachineType::Float { Operand::Reg(self.input(right)) } else { self.operand(right) };
        Comparison { test, ty, left, field: field.map(|(width, offset)| (width, offset + distance)), right }
    }

    fn call(&mut self, result: Temp, callee: Callee, arguments: &[Temp]) {
        let is_float = self.function.ty(result) == MachineType::Float;
        let registers: &[Reg] = if is_float { &E::FLOAT_ARGUMENTS } else { &E::ARGUMENTS };
        self.clean_all(|_| true);
        let mut moves = Moves::new();
        for (&register, &argument) in registers.iter().zip(arguments) {
            moves.push(Move { to: Location::Reg(register), from: self.location(argument) });
        }
        if let Callee::Field(base, _) = callee {
            moves.push(Move { to: Location::Reg(E::CALLEE), from: self.location(base) });
        }
        self.move_all(&mut moves);
        match callee {
            Callee::Address(address) => self.emitter.call(address),
            Callee::Field(_, offset) => self.emitter.call_through(Memory::at(E::CALLEE, offset)),
        }
        self.registers.clear();
        self.define(result, if is_float { E::FLOAT_RESULT } else { E::RESULT });
    }
}
