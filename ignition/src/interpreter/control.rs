//! Jumps, returns and suspensions, which spend the interrupt budget.

use upshift_vm::ic::{Iterables, Operands};
use upshift_vm::{CommonShape, JsResult, Value};

use super::Ignition;
use super::dispatch::{Machine, Step, Stop};
use super::stack::Registers;
use crate::bytecode::{BytecodeOffset, Instr, JumpTableId, Reg, decode_at};
use crate::runtime::Generator;

impl<const FAST: bool> Machine<'_, FAST> {
    #[inline(always)]
    pub fn jump_if(&mut self, condition: bool, target: *const u8) {
        if condition {
            // Keeps this a branch. With a conditional move, fetching the next bytecode would wait for the condition.
            // SAFETY: it is no instruction at all.
            unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) };
            self.next = target;
        }
    }

    /// Ends a test.
    #[inline(always)]
    pub fn answer(&mut self, answer: bool) {
        self.accumulator = Value::boolean(answer);
    }

    #[inline(always)]
    pub fn jump_if_plain_array(&mut self, target: *const u8, feedback: *mut u8) -> Step {
        self.slow_path()?;
        let array = self.accumulator.as_plainly_iterable(self.vm);
        let is_plain = array.is_some();
        let seen = match array.map(|array| array.object().shape_id()) {
            Some(shape) if shape == self.vm.common_shape(CommonShape::Array).id => Iterables::INITIAL_ARRAYS,
            Some(_) => Iterables::OTHER_ARRAYS,
            None => Iterables::ITERATORS,
        };
        self.note_bits(feedback, seen.bits(), |state| Iterables::from_bits_retain(state).describe())?;
        self.jump_if(is_plain, target);
        Ok(())
    }

    #[inline(always)]
    pub fn switch(&mut self, table: JumpTableId, feedback: *mut u8) -> Step {
        let value = self.accumulator;
        let case = if let Some(int) = value.as_int() {
            self.note(feedback, Operands::INT32)?;
            Some(int)
        } else {
            self.slow_path()?;
            self.note(feedback, Operands::of(value))?;
            value.as_number().filter(|&number| f64::from(number as i32) == number).map(|number| number as i32)
        };
        // SAFETY: operands are in range.
        let table = unsafe { self.body.unit.code.jump_tables.get_unchecked(table.index()) };
        if let Some(target) = case.and_then(|case| table.target(case)) {
            self.next = self.body.address_of(target);
        }
        Ok(())
    }

    /// Counts the bytecode from `start` to here as run. Returns whether the budget is used up.
    #[inline(always)]
    fn spend_since(&self, start: *const u8) -> Step<bool> {
        let profile = &self.body.owner.profile;
        let bytes = (self.next as usize - start as usize) as u32;
        if profile.budget.get() < bytes as i32 || self.has_piled_up() {
            self.slow_path()?;
            return Ok(profile.spend(bytes));
        }
        profile.spend(bytes);
        Ok(false)
    }

    #[inline(always)]
    pub fn jump_loop(&mut self, header: *const u8) -> Step {
        if !FAST && self.vm.is_terminating() {
            self.slow_path()?;
            self.vm.check_stack()?;
        }
        if !FAST && self.body.owner.profile.budget.get() < (self.next as usize - header as usize) as i32 {
            self.start_on_clear_stack()?;
        }
        let exhausted = self.spend_since(header)?;
        self.body.owner.profile.back_edges.update(|count| count.wrapping_add(1));
        self.next = header;
        if exhausted { self.interrupt_loop() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn throw(&self) -> Step {
        self.slow_path()?;
        Err(self.vm.throw(self.accumulator).into())
    }

    #[inline(always)]
    pub fn return_value(&mut self, value: Value) -> Step {
        if self.spend_since(self.body.start())? {
            Ignition::running(self.vm).tiering.on_return(self.vm, self.frame.callee(), None);
            self.vm.erase_traces();
        }
        self.leave(Ok(value))
    }

    /// Ends the frame, and hands `result` to its caller.
    #[inline(always)]
    pub fn leave(&mut self, result: JsResult) -> Step {
        self.next = self.frame.return_pc();
        Ignition::running(self.vm).stack.pop(self.vm, self.frame);
        if self.next.is_null() {
            return Err(Stop::Exit(result));
        }
        // SAFETY: a frame with a `return_pc` was called by an interpreted one.
        self.frame = unsafe { Registers::current(self.vm) };
        self.body = self.frame.body();
        self.accumulator = result?;
        Ok(())
    }

    #[inline(always)]
    pub fn enter_generator(&mut self) -> Step {
        let Some(generator) = self.get(Reg::NEW_TARGET).defined() else { return Ok(()) };
        self.slow_path()?;
        let generator = Generator::of(generator);
        let (offset, sent) = generator.enter(|registers| self.frame.restore(registers));
        let (Instr::Suspend { mode, .. }, next) = decode_at(&self.body.unit.code.bytes, BytecodeOffset(offset)) else {
            unreachable!("a generator leaves only at a Suspend")
        };
        self.frame.set(mode, Value::int(generator.mode.get() as i32));
        (self.accumulator, self.next) = (sent, self.body.address_of(next));
        Ok(())
    }

    #[inline(always)]
    pub fn suspend(&mut self, generator: Value, mode: Reg) -> Step {
        self.slow_path()?;
        let offset = self.body.offset_of(self.pc).0;
        let is_live = self.frame.live_after();
        // The resumption writes `mode`. Until then it holds whatever it was last used for.
        let is_saved = |register| register != mode && is_live(register);
        Generator::suspend(self.vm, Generator::of(generator), self.frame.all(), is_saved, offset);
        self.return_value(self.accumulator)
    }
}
