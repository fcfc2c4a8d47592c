//! Runs code with every register of the allocator's set beforehand and read afterwards.

use std::mem::offset_of;
use std::ops::{Index, IndexMut};

use upshift_gc::{CodeBlock, CodeSpace};
use upshift_jit::ir::Width;
use upshift_vm::{RareCall, Vm};

use super::Host;
use crate::buffer::Buffer;
use crate::emitter::{Emitter, Memory, Operand, Reg};

pub const DATA_BYTES: usize = 64;
/// From the pinned register.
pub const DATA_OFFSET: usize = offset_of!(Engine, state.data);

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    registers: [u64; 64],
    pub data: [u8; DATA_BYTES],
}

impl State {
    pub const EMPTY: State = State { registers: [0; _], data: [0; _] };
}

impl Index<Reg> for State {
    type Output = u64;

    fn index(&self, register: Reg) -> &u64 {
        &self.registers[usize::from(register.0)]
    }
}

impl IndexMut<Reg> for State {
    fn index_mut(&mut self, register: Reg) -> &mut u64 {
        &mut self.registers[usize::from(register.0)]
    }
}

/// What the pinned register points to. It starts like a `Vm`.
#[repr(C, align(16))]
struct Engine {
    words: [u64; Vm::HEAP_OFFSET / 8],
    state: State,
    callee: usize,
}

pub struct Machine {
    space: CodeSpace,
    engine: Box<Engine>,
    entry: CodeBlock,
}

pub fn all_registers() -> impl Iterator<Item = Reg> {
    Host::GENERAL.iter().chain(Host::FLOATS.iter())
}

/// The body has to return.
fn function(frame_bytes: u32, body: impl FnOnce(&mut Host)) -> Vec<u8> {
    let mut emitter = Host::new(Buffer::default()).unwrap();
    emitter.prologue();
    body(&mut emitter);
    emitter.finish(frame_bytes).unwrap()
}

fn install(space: &CodeSpace, bytes: &[u8]) -> CodeBlock {
    let mut block = space.allocate(bytes.len()).unwrap();
    block.write(|destination| destination.copy_from_slice(bytes)).unwrap();
    block
}

/// A C function of the engine's address.
fn entry(emitter: &mut Host) {
    let field = |offset: usize| Memory::at(Host::ENGINE, offset as i32);
    let place = |register: Reg| field(offset_of!(Engine, state.registers) + usize::from(register.0) * 8);
    emitter.store(Width::Word, Operand::Reg(Host::ENGINE), Memory::at(Host::STACK, 0));
    emitter.copy(Host::ENGINE, Host::ARGUMENTS[0]);
    all_registers().for_each(|register| emitter.load(Width::Word, register, place(register)));
    emitter.call_through(field(offset_of!(Engine, callee)));
    all_registers().for_each(|register| emitter.store(Width::Word, Operand::Reg(register), place(register)));
    emitter.load(Width::Word, Host::ENGINE, Memory::at(Host::STACK, 0));
    emitter.ret();
}

impl Machine {
    pub fn new() -> Machine {
        let space = CodeSpace::new(16 << 20).unwrap();
        let entry = install(&space, &function(16, entry));
        let mut engine = Box::new(Engine { words: [0; _], state: State::EMPTY, callee: 0 });
        engine.words[Vm::WIDE_CONSTANTS_OFFSET / 8..][..Vm::WIDE_CONSTANTS.len()].copy_from_slice(&Vm::WIDE_CONSTANTS);
        engine.words[Vm::TRAMPOLINE_OFFSET / 8] = RareCall::default().trampoline as usize as u64;
        Machine { space, engine, entry }
    }

    /// What the engine's own trampoline will call.
    pub fn set_rare_helper(&mut self, helper: &CodeBlock) {
        self.engine.words[(Vm::RARE_CALL_OFFSET + offset_of!(RareCall, helper)) / 8] = helper.address() as u64;
    }

    pub fn data_address(&self) -> u64 {
        self.engine.state.data.as_ptr() as u64
    }

    pub fn install(&self, bytes: &[u8]) -> CodeBlock {
        install(&self.space, bytes)
    }

    /// A function that returns after its body.
    pub fn assemble(&self, frame_bytes: u32, body: impl FnOnce(&mut Host)) -> CodeBlock {
        self.install(&function(frame_bytes, |emitter| {
            body(emitter);
            emitter.ret();
        }))
    }

    pub fn run(&mut self, code: &CodeBlock, state: &State) -> State {
        self.engine.state = state.clone();
        self.engine.callee = code.address();
        // SAFETY: `entry` keeps the C convention, and the tests emit only code that stays within its frame and the engine.
        let entry: extern "C" fn(&mut Engine) = unsafe { std::mem::transmute(self.entry.as_ptr()) };
        entry(&mut self.engine);
        self.engine.state.clone()
    }
}
