//! The activation of a resumable function, and 27.5.3 Generator Abstract Operations.
//!
//! Generators, async generators and async functions are all run by a [`Generator`]. A resumption is an ordinary call
//! of its function, with no arguments and the generator as `new.target`, so it enters whichever tier has the function.
//! Both tiers do the same two things with it:
//!
//! - `Suspend` copies the frame's live registers into `registers`, and notes in `resume_offset` where it is.
//! - `EnterGenerator` moves them back, sets `resume_offset` to [`Generator::RUNNING`], and goes on after the
//!   `Suspend`, with `sent` in the accumulator and `mode` in that bytecode's register.
//!
//! So a call that comes back while `resume_offset` still says "running" has finished the function. A synchronous
//! generator does not leave that to its caller, but runs `FinishGenerator`: so `next` is no more than the call.

use std::cell::Cell;
use std::mem::offset_of;

use upshift_vm::{
    Field, Function, FunctionKind, Gc, Instance, Intrinsic, JsResult, Kind, Layout, Name, Settled, Shape, Value,
    ValueArray, Vm, trace_fields,
};

use crate::body_of;
use crate::bytecode::{Reg, ResumeMode};

#[repr(C)]
pub struct Generator {
    /// Indexed by register number. It is empty until the first `Suspend`, and once the function has finished.
    pub registers: Field<Gc<ValueArray>>,
    pub sent: Field,
    /// The offset of the `Suspend` that the function left at, or one of the two states below.
    pub resume_offset: Cell<u32>,
    pub mode: Cell<ResumeMode>,
    pub function: Field<Gc<Function>>,
    /// Who waits for it: an async function's promise, or the last of an async generator's requests.
    pub(super) waiting: Field,
    pub kind: FunctionKind,
    /// An async generator is serving its requests.
    pub(super) busy: Cell<bool>,
}
trace_fields!(Generator { registers, sent, function, waiting } untraced { resume_offset, mode, kind, busy });

/// How a resumption ended, if it did not throw.
pub(super) enum Outcome {
    Suspended(Value),
    Returned(Value),
}

impl Generator {
    const DATA_OFFSET: usize = Instance::<Generator>::DATA_OFFSET;
    /// Like the next three, from the start of the cell.
    pub const REGISTERS_OFFSET: usize = Generator::DATA_OFFSET + offset_of!(Generator, registers);
    pub const SENT_OFFSET: usize = Generator::DATA_OFFSET + offset_of!(Generator, sent);
    /// 32 bits.
    pub const RESUME_OFFSET_OFFSET: usize = Generator::DATA_OFFSET + offset_of!(Generator, resume_offset);
    /// 32 bits.
    pub const MODE_OFFSET: usize = Generator::DATA_OFFSET + offset_of!(Generator, mode);

    pub const FUNCTION_OFFSET: usize = Generator::DATA_OFFSET + offset_of!(Generator, function);

    pub const RUNNING: u32 = u32::MAX;
    pub const FINISHED: u32 = u32::MAX - 1;

    /// The generator in a register that the bytecode has put one in.
    #[inline(always)]
    pub fn of(value: Value) -> Gc<Instance<Generator>> {
        value.as_instance().expect("the value is a generator")
    }

    /// The array for a frame of `count` registers.
    #[inline]
    pub fn reserve(vm: &Vm, generator: Gc<Instance<Generator>>, count: usize) -> Gc<ValueArray> {
        if generator.registers.get().len() < count {
            generator.registers.set(&*generator, ValueArray::new(vm, count, Value::UNDEFINED));
        }
        generator.registers.get()
    }

    /// What `Suspend` does, at `offset`. It may collect garbage before it reads `registers`.
    #[inline]
    pub fn suspend(
        vm: &Vm,
        generator: Gc<Instance<Generator>>,
        registers: &[Field],
        is_live: impl Fn(Reg) -> bool,
        offset: u32,
    ) {
        let saved = Generator::reserve(vm, generator, registers.len());
        for (index, register) in registers.iter().enumerate().skip(Reg::NEW_TARGET.index()) {
            if is_live(Reg(index as u32)) {
                saved.set(index, register.get());
            }
        }
        generator.resume_offset.set(offset);
    }

    /// What `EnterGenerator` does first: hands over the saved registers, and returns the offset of the `Suspend` and
    /// the value that was sent. It keeps none of them, since the function may now run for long.
    #[inline(always)]
    pub fn enter(&self, restore: impl FnOnce(&[Value])) -> (u32, Value) {
        let saved = self.registers.get();
        restore(saved.values());
        saved.fields().iter().for_each(|register| register.init(Value::UNDEFINED));
        let sent = self.sent.get();
        self.sent.init(Value::UNDEFINED);
        (self.resume_offset.replace(Generator::RUNNING), sent)
    }

    #[inline]
    pub(super) fn with_shape(vm: &Vm, shape: Gc<Shape>, function: Gc<Function>, waiting: Value) -> Value {
        let generator = Generator {
            registers: Field::new(vm.empty_array()),
            sent: Field::default(),
            resume_offset: Cell::new(Generator::RUNNING),
            mode: Cell::new(ResumeMode::Next),
            function: Field::new(function),
            waiting: Field::new(waiting),
            kind: function.data().kind,
            busy: Cell::new(false),
        };
        Instance::with_shape(vm, shape, generator).into()
    }

    /// An async function's.
    pub fn promise(&self) -> Option<Gc<upshift_vm::Promise>> {
        self.waiting.get().as_promise()
    }

    #[inline]
    pub fn is_finished(&self) -> bool {
        self.resume_offset.get() == Generator::FINISHED
    }

    /// Runs a suspended generator until it suspends again or finishes.
    #[inline(always)]
    fn call(vm: &Vm, generator: Gc<Instance<Generator>>, mode: ResumeMode, sent: Value) -> JsResult {
        generator.mode.set(mode);
        generator.sent.set(&*generator, sent);
        generator.function.get().enter(vm, Value::UNDEFINED, &[], generator.into())
    }

    /// Likewise, for an asynchronous one.
    #[inline(always)]
    pub(super) fn run(vm: &Vm, generator: Gc<Instance<Generator>>, mode: ResumeMode, sent: Value) -> JsResult<Outcome> {
        let result = Generator::call(vm, generator, mode, sent);
        if result.is_ok() && generator.resume_offset.get() != Generator::RUNNING {
            return result.map(Outcome::Suspended);
        }
        generator.finish(vm);
        result.map(Outcome::Returned)
    }

    #[inline]
    pub(super) fn finish(&self, vm: &Vm) {
        self.resume_offset.set(Generator::FINISHED);
        self.registers.init(vm.empty_array());
        self.sent.init(Value::UNDEFINED);
    }

    /// Runs a generator that was waiting at an `await`.
    #[inline(always)]
    pub(super) fn run_after_await(vm: &Vm, generator: Gc<Instance<Generator>>, result: Settled) -> JsResult<Outcome> {
        let (mode, sent) = result.map_or_else(|reason| (ResumeMode::Throw, reason), |value| (ResumeMode::Next, value));
        Generator::run(vm, generator, mode, sent)
    }

    /// 27.5.3.3 GeneratorResume and 27.5.3.4 GeneratorResumeAbrupt, for a synchronous generator.
    #[inline(always)]
    pub fn resume(vm: &Vm, generator: Gc<Instance<Generator>>, mode: ResumeMode, sent: Value) -> JsResult {
        match (generator.resume_offset.get(), mode) {
            (Generator::RUNNING, _) => Err(vm.type_error("Generator is already running")),
            (Generator::FINISHED, ResumeMode::Next) => Ok(vm.iterator_result(Value::UNDEFINED, true)),
            (Generator::FINISHED, ResumeMode::Return) => Ok(vm.iterator_result(sent, true)),
            (Generator::FINISHED, ResumeMode::Throw) => Err(vm.throw(sent)),
            _ => Generator::call(vm, generator, mode, sent),
        }
    }
}

pub fn create_generator(vm: &Vm, callee: Value) -> JsResult {
    let function = callee.expect_function(vm)?;
    let (kind, default) = match function.data().kind {
        FunctionKind::AsyncGenerator => (Kind::Instance, Intrinsic::AsyncGeneratorPrototype),
        _ => (Kind::Generator, Intrinsic::GeneratorPrototype),
    };
    let prototype = callee.get_cached(vm, vm.name(Name::prototype))?.as_object();
    let shape = Shape::root(vm, prototype.or_else(|| Some(vm.intrinsic(default))), Layout::of(kind));
    let generator = Generator::with_shape(vm, shape, function, Value::UNDEFINED);
    // It is about to suspend.
    let count = body_of(function.data()).map_or(0, |body| body.unit.code.register_count);
    Generator::reserve(vm, Generator::of(generator), count as usize);
    Ok(generator)
}

pub fn finish_generator(vm: &Vm, generator: Value, value: Value) -> JsResult {
    Generator::of(generator).finish(vm);
    Ok(vm.iterator_result(value, true))
}
