//! When code changes tier. `docs/tiering.md` has the rules and their flags.
//!
//! A [`Policy`] decides, a [`Compiler`] compiles, and [`Tiering`] joins them to the interpreter, which does this:
//!
//! | when | it counts | and if that returns true, calls |
//! | --- | --- | --- |
//! | a function got its bytecode | | [`Tiering::on_bytecode`] |
//! | it is about to run a call, the first included | `profile.enter()` | [`Tiering::on_entry`] |
//! | a function returns or suspends | `profile.spend(offset)` | [`Tiering::on_return`] |
//! | a loop jumps back | `profile.spend(distance)` | [`Tiering::on_back_edge`] |
//! | a major collection has ended | | [`Tiering::after_major_collection`] |
//!
//! The three hooks in the middle may compile, and so collect garbage. They neither throw nor run JavaScript.

#![forbid(unsafe_code)]

mod aging;
mod budget;
pub mod manual;
pub mod policy;
pub mod schedule;

pub use policy::Policy;

use policy::{Decision, Facts};
use upshift_vm::events::{Activity, Event, EventKind};

use upshift_vm::{Code, Function, FunctionData, Gc, StackFrame, TierState, Tracer, Vm};

/// A function to optimize. It has bytecode, and no valid code for `osr_offset`.
#[derive(Clone, Copy)]
pub struct Request {
    pub function: Gc<Function>,
    /// The header of the loop at which the code is entered, if not at the start.
    pub osr_offset: Option<u32>,
    pub concurrent: bool,
}

/// An optimizing compiler.
pub trait Compiler {
    /// Creates the [`Code`] at once, and installs it at once too unless the request is concurrent. If the function
    /// can never be compiled, sets its state to [`TierState::Never`].
    fn compile(&self, vm: &Vm, request: Request);
    /// Installs what has been compiled concurrently and is still valid, and discards the code of what failed.
    fn install_finished(&self, vm: &Vm);
    /// Whether `install_finished` has work. It is asked often.
    fn has_finished(&self, vm: &Vm) -> bool;
    /// Returns when every request has finished.
    fn wait_idle(&self, vm: &Vm);
    fn trace(&self, tracer: &mut Tracer);
}

/// One engine's tiering.
pub struct Tiering {
    policy: Box<dyn Policy>,
    compiler: Option<Box<dyn Compiler>>,
}

impl Tiering {
    /// With no compiler, nothing ticks and everything stays in the interpreter.
    pub fn new(policy: Box<dyn Policy>, compiler: Option<Box<dyn Compiler>>) -> Tiering {
        Tiering { policy, compiler }
    }

    pub fn compiler(&self) -> Option<&dyn Compiler> {
        self.compiler.as_deref()
    }

    /// The function now has `length` bytes of bytecode.
    pub fn on_bytecode(&self, vm: &Vm, data: Gc<FunctionData>, length: u32) {
        data.profile.bytecode_length.set(length);
        let first = if self.compiler.is_some() { self.policy.initial_budget(&Facts::of(vm, data)) } else { u32::MAX };
        budget::set(vm, &data, first);
    }

    /// A call is about to be interpreted. Returns installed code, if the call should go to its entry instead.
    #[cold]
    pub fn on_entry(&self, vm: &Vm, function: Gc<Function>) -> Option<Gc<Code>> {
        let data = function.data();
        if data.profile.optimize_at_call.take() || vm.flags.always_turbofan {
            self.optimize_now(vm, function, None);
        }
        budget::renew(vm, &data);
        installed(&data, None)
    }

    /// The budget ran out at a return.
    #[cold]
    pub fn on_return(&self, vm: &Vm, function: Gc<Function>) {
        self.interrupt(vm, function, None);
    }

    /// The budget ran out at the back edge of the loop whose header is at `header`. Returns installed code, if the
    /// frame should go on in it.
    #[cold]
    pub fn on_back_edge(&self, vm: &Vm, function: Gc<Function>, header: u32) -> Option<Gc<Code>> {
        let data = function.data();
        if data.profile.optimize_at_loop.take() {
            self.optimize_now(vm, function, Some(header));
        }
        self.interrupt(vm, function, Some(header));
        let code = installed(&data, Some(header))?;
        code.idle.age.set(0);
        if vm.events.wants(EventKind::OsrEntry) {
            let site = StackFrame { function: data, bytecode_offset: header, optimized: false }.site(vm);
            vm.events.emit(Event::OsrEntry { function: data.reference(), site });
        }
        Some(code)
    }

    /// Frees the code that has not been entered for long. Allocates no cell.
    pub fn after_major_collection(&self, vm: &Vm) {
        aging::age_code(vm);
    }

    /// Allocates no cell.
    pub fn after_deopt(&self, vm: &Vm, data: Gc<FunctionData>, reason: &dyn Fn() -> String) {
        self.policy.on_deopt(&Facts::of(vm, data), reason);
    }

    pub fn finish(&self) -> std::io::Result<()> {
        self.policy.finish()
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        if let Some(compiler) = &self.compiler {
            compiler.trace(tracer);
        }
    }

    /// Installs whatever the compiler has finished.
    pub fn poll(&self, vm: &Vm) {
        if let Some(compiler) = self.compiler().filter(|compiler| compiler.has_finished(vm)) {
            let _activity = vm.events.enter(Activity::Compilers);
            compiler.install_finished(vm);
        }
    }

    fn interrupt(&self, vm: &Vm, function: Gc<Function>, header: Option<u32>) {
        let data = function.data();
        if self.compiler.is_none() {
            return budget::set(vm, &data, u32::MAX);
        }
        self.poll(vm);
        if budget::tick_is_due(&data) {
            self.tick(vm, function, header);
        }
        // A function that is still in its first call may never have a second, so only its loops are compiled.
        let may_be_called_again = header.is_none() || data.profile.invocations.get() > 1;
        if data.profile.state.get() == TierState::Marked && may_be_called_again && data.code(None).is_none() {
            self.compile(vm, Request { function, osr_offset: None, concurrent: is_concurrent(vm) });
        }
        budget::renew(vm, &data);
    }

    fn tick(&self, vm: &Vm, function: Gc<Function>, header: Option<u32>) {
        let data = function.data();
        let profile = &data.profile;
        // So that the events say why it waits for ever.
        if is_too_large(vm, &data) {
            may_optimize(vm, &data);
        }
        let facts = Facts::of(vm, data);
        let mut decision = self.policy.on_tick(&facts);
        if profile.state.get() == TierState::Never {
            decision = Decision::wait(decision.budget);
        }
        if vm.events.wants(EventKind::Tick) {
            let Facts { ticks, bytecode_length, invocations, back_edges, .. } = facts;
            let (function, Decision { word: decision, needed, .. }) = (data.reference(), decision);
            vm.events.emit(Event::Tick { function, ticks, bytecode_length, decision, needed, invocations, back_edges });
        }
        budget::set(vm, &data, decision.budget);
        profile.ticks.set(facts.ticks.saturating_add(1));
        vm.feedback_changed.set(false);
        let same_call = profile.invocations_at_last_tick.replace(facts.invocations) == facts.invocations;

        let (marked, optimized) = (profile.state.get() == TierState::Marked, data.is_optimized());
        if !marked && !optimized {
            if decision.optimize && may_optimize(vm, &data) {
                mark(vm, &data, decision.word, None);
            }
        } else if header.is_some() && vm.flags.use_osr && data.code(header).is_none() {
            // A marked function that is called again and again will soon enter its code at the start.
            let stuck = optimized || same_call;
            let busy = data.any_code(|code| code.osr_offset.is_some() && !code.is_installed());
            if stuck && !busy && self.policy.wants_osr(&facts) && may_optimize(vm, &data) {
                mark(vm, &data, "long-loop", header);
                self.compile(vm, Request { function, osr_offset: header, concurrent: is_concurrent(vm) });
            }
        }
    }

    /// Has the code installed on return, if it can be compiled at all.
    fn optimize_now(&self, vm: &Vm, function: Gc<Function>, osr_offset: Option<u32>) {
        let (Some(compiler), data) = (self.compiler(), function.data()) else { return };
        if data.code(osr_offset).is_some_and(|code| !code.is_installed()) {
            compiler.wait_idle(vm);
            self.poll(vm);
        }
        if data.code(osr_offset).is_none() && may_optimize(vm, &data) {
            mark(vm, &data, if vm.flags.always_turbofan { "always-turbofan" } else { "manual" }, osr_offset);
            self.compile(vm, Request { function, osr_offset, concurrent: false });
        }
    }

    fn compile(&self, vm: &Vm, request: Request) {
        let (Some(compiler), data) = (self.compiler(), request.function.data()) else { return };
        let _activity = vm.events.enter(Activity::Compilers);
        compiler.compile(vm, request);
        // After a passing failure the function has to become hot again.
        if data.code(request.osr_offset).is_none() {
            data.profile.ticks.set(0);
            if data.profile.state.get() == TierState::Marked && data.code(None).is_none() {
                data.profile.state.set(TierState::Unmarked);
            }
        }
    }
}

fn installed(data: &FunctionData, osr_offset: Option<u32>) -> Option<Gc<Code>> {
    data.code(osr_offset).filter(|code| code.is_installed())
}

fn is_concurrent(vm: &Vm) -> bool {
    vm.flags.concurrent_recompilation && !vm.flags.always_turbofan
}

fn is_too_large(vm: &Vm, data: &FunctionData) -> bool {
    data.profile.bytecode_length.get() > vm.flags.max_optimized_bytecode_size
}

fn mark(vm: &Vm, data: &FunctionData, reason: &'static str, osr_offset: Option<u32>) {
    if osr_offset.is_none() {
        data.profile.state.set(TierState::Marked);
    }
    if vm.events.wants(EventKind::Marked) {
        vm.events.emit(Event::Marked { function: data.reference(), reason, osr: osr_offset.is_some() });
    }
}

/// Applies the limits that hold whatever the policy says. A function that is past one is given up for good.
fn may_optimize(vm: &Vm, data: &FunctionData) -> bool {
    let profile = &data.profile;
    // A large function meets its paths one after another, and each new one costs a deoptimization.
    let allowance = profile.bytecode_length.get() / vm.flags.bytecode_size_allowance_per_recompilation;
    let reason = if profile.state.get() == TierState::Never {
        return false;
    } else if is_too_large(vm, data) {
        format!("it has {} bytes of bytecode", profile.bytecode_length.get())
    } else if profile.deopts.get() > vm.flags.max_recompilations.saturating_add(allowance) {
        format!("it was deoptimized {} times", profile.deopts.get())
    } else {
        return true;
    };
    profile.state.set(TierState::Never);
    if vm.events.wants(EventKind::CompileFailed) {
        vm.events.emit(Event::CompileFailed { function: data.reference(), osr: false, reason });
    }
    false
}
