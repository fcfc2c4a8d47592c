//! The interpreter. `docs/interpreter.md` has the overview.
//!
//! | file | its job |
//! | --- | --- |
//! | `stack` | frames, as slices of one stack of values |
//! | `dispatch` | the machine's registers, and how one bytecode leads to the next |
//! | `handlers` | one row for each bytecode |
//! | `arithmetic`, `access`, `control`, `calls` | the rows that need more than a line |
//! | `metered` | what each bytecode costs on the virtual clock |
//! | `retention` | which registers keep their values alive |
//! | `reflection` | `f.arguments` and `f.caller` |
//! | `tracing` | what stack traces ask |
//! | `resume` | into optimized code at a loop, and back from it anywhere |
//!
//! Bytecode is trusted. It comes only from the generator, whose operands are in range and whose registers hold what
//! each bytecode expects of them, so none of that is checked again here.

mod access;
mod arithmetic;
mod calls;
mod control;
mod dispatch;
mod handlers;
mod metered;
mod reflection;
mod resume;
mod retention;
mod stack;
mod tracing;

pub use reflection::is_reflectable;
pub(crate) use reflection::keep_interpreted_if_mentioned;
pub use resume::{Mode, ResumedFrame, resume, resume_osr};
pub(crate) use retention::Retention;

use std::any::Any;
use std::cell::Cell;

use upshift_tiering::{Tiering, manual};
use upshift_vm::events::Activity;
use upshift_vm::{
    Code, Entry, Frame, Function, FunctionData, Gc, Interpreter, JsResult, PropertyKey, Tracer, Value, Vm,
};

use crate::bytecode::BytecodeOffset;
use crate::{Profiles, body_of, ensure_compiled};
use dispatch::Continuation;

/// One engine's interpreter.
pub struct Ignition {
    stack: stack::Stack,
    osr: resume::Osr,
    /// The bytecode that has asked to start again on a cleared native stack.
    restarting: Cell<*const u8>,
    pub tiering: Tiering,
    pub(crate) profiles: Profiles,
}

impl Ignition {
    pub fn new(tiering: Tiering, profiles: Profiles) -> Ignition {
        Ignition {
            stack: stack::Stack::default(),
            osr: resume::Osr::default(),
            restarting: Cell::default(),
            tiering,
            profiles,
        }
    }

    pub fn of(vm: &Vm) -> &Ignition {
        (vm.interpreter() as &dyn Any).downcast_ref().expect("the engine's interpreter is Ignition")
    }

    /// Makes every loop notice from now on when the engine is terminating. Code that would not is thrown away.
    pub fn make_terminable(&self, vm: &Vm) {
        if vm.is_terminable.replace(true) {
            return;
        }
        self.tiering.compiler().inspect(|compiler| compiler.wait_idle(vm));
        self.tiering.poll(vm);
        vm.installed_code().iter().for_each(|code| manual::deoptimize(vm, code, "its loops cannot be interrupted"));
    }

    #[inline(always)]
    fn on_entry(&self, vm: &Vm, callee: Gc<Function>) -> Option<Gc<Code>> {
        let code = self.tiering.on_entry(vm, callee);
        vm.erase_traces();
        code
    }

    /// Like `of`, for code that is only reached through this interpreter.
    #[inline(always)]
    fn running(vm: &Vm) -> &Ignition {
        // SAFETY: an engine has one interpreter.
        unsafe { &*std::ptr::from_ref(vm.interpreter()).cast() }
    }
}

/// How Rust and optimized code call a function that is interpreted.
#[inline(never)]
unsafe extern "C" fn entry(
    vm: &Vm,
    callee: Gc<Function>,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Value,
) -> JsResult {
    vm.check_stack()?;
    let ignition = Ignition::running(vm);
    let data = callee.data();
    let body = ensure_compiled(vm, data)?.borrow();
    // SAFETY: the calling convention.
    let arguments = unsafe { std::slice::from_raw_parts(arguments, count) };
    if data.profile.enter()
        && let Some(optimized) = ignition.on_entry(vm, callee).and_then(|code| code.start())
    {
        // SAFETY: the calling convention.
        return unsafe { optimized.call(vm, callee, this, arguments, new_target) };
    }

    let _activity = vm.events.enter(Activity::Interpreter);
    ignition.stack.ensure_room(vm, body)?;
    let frame = ignition.stack.push_from_outside(vm, body, callee, Some(&arguments));
    frame.receive(body, this, arguments, new_target);
    frame.gather_arguments(vm, arguments);
    dispatch::run(vm, Continuation::at(body.start(), Value::UNDEFINED))
}

impl Interpreter for Ignition {
    fn entry(&self) -> Entry {
        entry
    }

    fn bytecode_offset(&self, frame: &Frame) -> u32 {
        let body = frame.function().and_then(body_of);
        body.map_or(0, |body| body.offset_of(frame.position.get() as *const u8).0)
    }

    fn source_position(&self, function: Gc<FunctionData>, offset: u32) -> u32 {
        body_of(function).map_or(0, |body| body.unit.code.position_at(BytecodeOffset(offset)))
    }

    fn activation(&self, frame: &Frame) -> upshift_vm::Activation {
        tracing::activation(frame)
    }

    fn call_kind(&self, at: upshift_vm::StackFrame) -> upshift_vm::CallKind {
        tracing::call_kind(at)
    }

    fn waiter(&self, data: Value) -> Option<upshift_vm::Waiter> {
        tracing::waiter(data)
    }

    fn reflect(&self, vm: &Vm, function: Gc<Function>, key: PropertyKey) -> Option<Value> {
        reflection::reflect(vm, function, key)
    }

    fn trace(&self, _: &Vm, tracer: &mut Tracer) {
        self.stack.trace(tracer);
        self.tiering.trace(tracer);
        self.profiles.trace(tracer);
    }

    fn after_major_collection(&self, vm: &Vm) {
        self.tiering.after_major_collection(vm);
    }

    fn after_deopt(&self, vm: &Vm, code: &Code, details: &dyn Fn() -> upshift_vm::Deopt) {
        self.tiering.after_deopt(vm, code, details);
    }

    fn survey(&self, function: Gc<FunctionData>) -> upshift_vm::Survey {
        body_of(function).map(|body| body.survey()).unwrap_or_default()
    }

    fn finish(&self, vm: &Vm) -> std::io::Result<()> {
        self.tiering.finish(vm).and(self.profiles.finish(vm))
    }
}
