//! Between interpreted frames and optimized code: on-stack replacement, and the interpreter's half of deoptimization.

use std::cell::Cell;

use upshift_vm::events::Activity;
use upshift_vm::{Function, Gc, JsResult, Start, Throw, Value, Vm};

use super::Ignition;
use super::dispatch::{self, Continuation, Machine, Step};
use super::stack::Registers;
use crate::body_of;
use crate::bytecode::{BytecodeOffset, decode_at};

/// How a frame goes on at its bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It runs the bytecode again.
    Retry,
    /// The bytecode has completed. Its result is the accumulator, or in an outer frame what the callee returns.
    After,
    /// Likewise, but the accumulator stays whatever the callee returns, as after a setter.
    AfterKeepingAccumulator,
    /// The bytecode throws the pending exception.
    Throw,
}

/// An activation that optimized code hands back.
#[derive(Clone, Copy)]
pub struct ResumedFrame<'a> {
    /// It has been compiled.
    pub function: Gc<Function>,
    /// From `r0` on, with any value for a dead one. The callee and its context are taken from `function`.
    pub registers: &'a [Value],
    pub accumulator: Value,
    pub offset: u32,
    pub mode: Mode,
}

/// Runs the frames to their end, and returns the result of the first. Each but the last is waiting for the next one.
///
/// The optimized code has left the chain of frames. The values need not be rooted: all are copied before anything
/// is allocated.
pub fn resume(vm: &Vm, frames: &[ResumedFrame<'_>]) -> JsResult {
    let _activity = vm.events.enter(Activity::Interpreter);
    let stack = &Ignition::of(vm).stack;
    let function = frames[0].function;
    let body = body_of(function.data()).expect("the function was compiled").borrow();
    stack.ensure_reserve(vm, body)?;
    let frame = stack.push_from_outside(vm, body, function, None);
    let at = match rebuild(vm, frame, frames) {
        Ok((pc, accumulator)) => Continuation::at(pc, accumulator),
        Err(Throw) => dispatch::unwind(vm),
    };
    dispatch::run(vm, at)
}

/// Like [`resume`], for code that was entered at a loop, which must return the result at once.
///
/// The first frame does not run here. It goes back into the frame that the code was entered from, and the interpreter
/// goes on with it once the code has returned. So going back and forth does not grow the native stack.
pub fn resume_osr(vm: &Vm, frames: &[ResumedFrame<'_>]) -> JsResult {
    let osr = &Ignition::of(vm).osr;
    let frame = osr.frame.get().expect("the code was entered at a loop");
    let top = vm.top_frame.replace(frame.link());
    let state = rebuild(vm, frame, frames);
    vm.top_frame.set(top);
    osr.exit.set(Some(state.map(|(pc, _)| pc)));
    state.map(|(_, accumulator)| accumulator)
}

/// Fills `frame`, which is on top, from the first of `frames`, and runs the others. Returns where it goes on.
fn rebuild(vm: &Vm, frame: Registers, frames: &[ResumedFrame<'_>]) -> JsResult<(*const u8, Value)> {
    let ResumedFrame { registers, mut accumulator, offset, mode, .. } = frames[0];
    let inner = &frames[1..];
    let body = frame.body();
    let offset = BytecodeOffset(offset);
    frame.restore(registers);
    frame.set_pc(body.address_of(offset));
    if !inner.is_empty() {
        // The accumulator must be on the native stack during the call, and not be read from `frames` after it.
        let kept = std::hint::black_box(accumulator);
        let result = resume(vm, inner)?;
        accumulator = if mode == Mode::AfterKeepingAccumulator { kept } else { result };
    }
    match mode {
        Mode::Retry if inner.is_empty() => Ok((body.address_of(offset), accumulator)),
        Mode::Throw if inner.is_empty() => Err(Throw),
        _ => Ok((body.address_of(decode_at(&body.unit.code.bytes, offset).1), accumulator)),
    }
}

/// What the interpreter and [`resume_osr`] tell each other.
#[derive(Default)]
pub(super) struct Osr {
    /// The innermost frame for which optimized code is standing in.
    frame: Cell<Option<Registers>>,
    /// Where it goes on, while deoptimized code returns the accumulator. No result could say so: a suspension
    /// returns even the hole.
    exit: Cell<Option<JsResult<*const u8>>>,
}

impl Osr {
    /// Lets `code` stand in for `frame`. It must read the registers before it allocates: they are not traced meanwhile.
    #[inline(never)]
    fn enter(&self, vm: &Vm, frame: Registers, code: Start) -> JsResult {
        let _activity = vm.events.enter(Activity::Native);
        let outer = self.frame.replace(Some(frame));
        let callee = frame.callee();
        let registers = frame.all();
        vm.top_frame.set(frame.link().previous);
        frame.set_pc(std::ptr::null());
        // SAFETY: code for a loop takes the registers in place of the arguments.
        let result = unsafe {
            let registers = std::slice::from_raw_parts(registers.as_ptr().cast(), registers.len());
            code.call(vm, callee, Value::UNDEFINED, registers, Value::UNDEFINED)
        };
        vm.top_frame.set(frame.link());
        self.frame.set(outer);
        result
    }
}

impl<const FAST: bool> Machine<'_, FAST> {
    /// The budget has run out on the way back to the header of a loop, which is the next bytecode.
    #[inline(always)]
    pub fn interrupt_loop(&mut self) -> Step {
        let Ignition { tiering, osr, .. } = Ignition::running(self.vm);
        // It is dead at a header, and would stay in this native frame for as long as the loop runs.
        self.accumulator = Value::UNDEFINED;
        let code = tiering.on_back_edge(self.vm, self.frame.callee(), self.body.offset_of(self.next).0);
        self.vm.erase_traces();
        let Some(code) = code.and_then(|code| code.start()) else { return Ok(()) };
        self.vm.clear_dead_stack();
        let result = osr.enter(self.vm, self.frame, code);
        let Some(pc) = osr.exit.take() else { return self.leave(result) };
        (self.next, self.accumulator) = (pc?, result?);
        Ok(())
    }
}
