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
//! Quick code counts in the same way, and calls [`Tiering::on_return`] and [`Tiering::on_quick_back_edge`].
//!
//! The hooks in the middle may compile, and so collect garbage. They neither throw nor run JavaScript.

#![forbid(unsafe_code)]

mod aging;
mod budget;
mod limits;
pub mod manual;
pub mod policy;
pub mod schedule;

pub use limits::{is_open_to, refuse};
pub use policy::Policy;

use limits::{is_too_large, may_compile};
use policy::{Decision, Facts};
use upshift_vm::events::{Activity, Event, EventKind};

use upshift_vm::{Code, Function, FunctionData, Gc, StackFrame, Tier, TierState, Tracer, Vm};

/// A function to compile. It has bytecode, and no valid code of that tier for `osr_offset`.
#[derive(Clone, Copy)]
pub struct Request {
    pub function: Gc<Function>,
    pub tier: Tier,
    /// The header of the loop at which the code is entered, if not at the start.
    pub osr_offset: Option<u32>,
    pub cause: Cause,
}

/// Who has asked for a compilation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Policy,
    /// A `%` native.
    Manual,
    /// `--always-maglev` or `--always-turbofan`, so there is no feedback yet.
    Always,
}

/// The compilers of the native tiers.
pub trait Compiler {
    /// Creates the [`Code`] at once, and installs it at once too unless a policy has asked and the flags let it wait
    /// for a thread. If the tier can never compile the function, it says so in the function's profile.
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
        let first =
            if self.compiler.is_some() { self.policy.initial_budget(&Facts::of(vm, data, None)) } else { u32::MAX };
        budget::set(vm, &data, None, first);
    }

    /// A call is about to be interpreted. Returns installed code, if the call should go to its entry instead.
    #[cold]
    pub fn on_entry(&self, vm: &Vm, function: Gc<Function>) -> Option<Gc<Code>> {
        let data = function.data();
        if let Some(tier) = vm.flags.always() {
            self.compile_now(vm, Request { function, tier, osr_offset: None, cause: Cause::Always });
        }
        if let Some(tier) = data.profile.optimize_at_call.take() {
            self.compile_now(vm, Request { function, tier, osr_offset: None, cause: Cause::Manual });
        }
        data.choose_entry(vm);
        budget::renew(vm, &data, data.tier());
        data.best_code(None)
    }

    /// The budget ran out at a return, in the interpreter or in the code of a tier.
    #[cold]
    pub fn on_return(&self, vm: &Vm, function: Gc<Function>, running: Option<Tier>) {
        self.interrupt(vm, function, None, running);
    }

    /// The budget ran out at the back edge of the loop whose header is at `header`. Returns installed code, if the
    /// frame should go on in it.
    #[cold]
    pub fn on_back_edge(&self, vm: &Vm, function: Gc<Function>, header: u32) -> Option<Gc<Code>> {
        let data = function.data();
        if let Some(tier) = vm.flags.top_tier().filter(|_| data.profile.optimize_at_loop.take()) {
            self.compile_now(vm, Request { function, tier, osr_offset: Some(header), cause: Cause::Manual });
        }
        self.interrupt(vm, function, Some(header), None);
        let code = data.best_code(Some(header))?;
        code.idle.age.set(0);
        budget::renew(vm, &data, Some(code.tier));
        if vm.events.wants(EventKind::OsrEntry) {
            let site = StackFrame { function: data, bytecode_offset: header, optimized: false }.site(vm);
            vm.events.emit(Event::OsrEntry { function: data.reference(), tier: code.tier, site });
        }
        Some(code)
    }

    /// Likewise in quick code. Says whether the frame should go back to the interpreter, which will then find better
    /// code at the same back edge.
    #[cold]
    pub fn on_quick_back_edge(&self, vm: &Vm, function: Gc<Function>, header: u32) -> bool {
        let data = function.data();
        self.interrupt(vm, function, Some(header), Some(Tier::Maglev));
        let has_better = data.best_code(Some(header)).is_some_and(|code| code.tier > Tier::Maglev);
        has_better || data.profile.optimize_at_loop.get()
    }

    /// A call goes on in the interpreter, and its code is kept. It looks for code at its next back edge.
    pub fn after_exit(&self, vm: &Vm, data: &FunctionData) {
        if data.any_code(|code| code.osr_offset.is_some()) {
            budget::look_at_once(data);
        } else {
            budget::renew(vm, data, None);
        }
    }

    /// Frees the code that has not been entered for long. Allocates no cell.
    pub fn after_major_collection(&self, vm: &Vm) {
        aging::age_code(vm);
    }

    /// Allocates no cell.
    pub fn after_deopt(&self, vm: &Vm, code: &Code, reason: &dyn Fn() -> String) {
        let data = code.function;
        let facts = Facts::of(vm, data, None);
        self.policy.on_deopt(&facts, reason);
        if code.tier == Tier::Maglev && facts.tier.is_none() {
            // The tick that is under way was meant for the next tier.
            budget::set(vm, &data, None, self.policy.initial_budget(&facts));
        } else {
            budget::renew(vm, &data, None);
        }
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

    fn interrupt(&self, vm: &Vm, function: Gc<Function>, header: Option<u32>, running: Option<Tier>) {
        let data = function.data();
        if self.compiler.is_none() {
            return budget::set(vm, &data, running, u32::MAX);
        }
        self.poll(vm);
        if budget::tick_is_due(&data) {
            self.tick(vm, function, header, running);
        }
        // A function that is still in its first call may never have a second, so only its loops are compiled.
        let may_be_called_again = header.is_none() || data.profile.invocations.get() > 1;
        if let Some(tier) = marked(&data).filter(|&tier| may_be_called_again && data.code(tier, None).is_none()) {
            self.compile(vm, Request { function, tier, osr_offset: None, cause: Cause::Policy });
        }
        budget::renew(vm, &data, running);
    }

    fn tick(&self, vm: &Vm, function: Gc<Function>, header: Option<u32>, running: Option<Tier>) {
        let data = function.data();
        let profile = &data.profile;
        let facts = Facts::of(vm, data, running);
        let decision = self.decide(vm, &facts);
        budget::set(vm, &data, running, decision.budget);
        profile.ticks.set(facts.ticks.saturating_add(1));
        vm.feedback_changed.set(false);
        let same_call = profile.invocations_at_last_tick.replace(facts.invocations) == facts.invocations;

        if let Some(tier) = decision.tier.filter(|&tier| Some(tier) > marked(&data).max(data.tier())) {
            if !may_compile(vm, &data, tier) {
                return;
            }
            mark(vm, &data, tier, decision.word, None);
            // Quick code is not worth waiting another tick for.
            if tier == Tier::TurboFan {
                return;
            }
        }
        let Some(tier) = marked(&data).max(data.tier()).filter(|&tier| Some(tier) > running) else { return };
        if header.is_none() || !vm.flags.use_osr || data.code(tier, header).is_some() {
            return;
        }
        // A marked function that is called again and again will soon enter its code at the start.
        let is_stuck = data.tier() == Some(tier) || same_call || facts.invocations == 1;
        let is_busy = data.any_code(|code| code.tier == tier && code.osr_offset.is_some() && !code.is_installed());
        if is_stuck && !is_busy && self.policy.wants_osr(&facts) && may_compile(vm, &data, tier) {
            mark(vm, &data, tier, "long-loop", header);
            self.compile(vm, Request { function, tier, osr_offset: header, cause: Cause::Policy });
        }
    }

    /// Asks the policy, and holds its answer to what is possible.
    fn decide(&self, vm: &Vm, facts: &Facts) -> Decision {
        let data = facts.data;
        // So that the events say why it waits for ever.
        if let Some(tier) = vm.flags.top_tier().filter(|_| is_too_large(vm, &data)) {
            may_compile(vm, &data, tier);
        }
        let mut decision = self.policy.on_tick(facts);
        // Without TurboFan, what a policy would optimize gets the best that there is.
        decision.tier = decision.tier.min(vm.flags.top_tier());
        let is_possible = |tier| is_open_to(vm, &data, tier);
        if !decision.tier.map_or_else(|| Tier::ALL.into_iter().any(is_possible), is_possible) {
            decision = Decision::wait(decision.budget);
        }
        if vm.events.wants(EventKind::Tick) {
            let Facts { tier, ticks, bytecode_length, invocations, back_edges, .. } = *facts;
            let Decision { word: decision, needed, .. } = decision;
            let function = data.reference();
            vm.events.emit(Event::Tick {
                function,
                tier,
                ticks,
                bytecode_length,
                decision,
                needed,
                invocations,
                back_edges,
            });
        }
        decision
    }

    /// Has the code installed on return, if it can be compiled at all.
    fn compile_now(&self, vm: &Vm, request: Request) {
        let Some(compiler) = self.compiler() else { return };
        let Request { tier, osr_offset, .. } = request;
        let data = request.function.data();
        if data.code(tier, osr_offset).is_some_and(|code| !code.is_installed()) {
            compiler.wait_idle(vm);
            self.poll(vm);
        }
        if data.code(tier, osr_offset).is_none() && may_compile(vm, &data, tier) {
            let reason = match (request.cause, tier) {
                (Cause::Always, Tier::Maglev) => "always-maglev",
                (Cause::Always, Tier::TurboFan) => "always-turbofan",
                (Cause::Manual | Cause::Policy, _) => "manual",
            };
            mark(vm, &data, tier, reason, osr_offset);
            self.compile(vm, request);
        }
    }

    fn compile(&self, vm: &Vm, request: Request) {
        let Some(compiler) = self.compiler() else { return };
        let Request { tier, osr_offset, .. } = request;
        let data = request.function.data();
        let _activity = vm.events.enter(Activity::Compilers);
        compiler.compile(vm, request);
        // After a passing failure the function has to become hot again.
        if data.code(tier, osr_offset).is_none() {
            data.profile.ticks.set(0);
            if marked(&data) == Some(tier) && data.code(tier, None).is_none() {
                data.profile.state.set(TierState::Unmarked);
            }
        }
    }
}

fn marked(data: &FunctionData) -> Option<Tier> {
    if let TierState::Marked(tier) = data.profile.state.get() { Some(tier) } else { None }
}

fn mark(vm: &Vm, data: &FunctionData, tier: Tier, reason: &'static str, osr_offset: Option<u32>) {
    if osr_offset.is_none() {
        data.profile.state.set(TierState::Marked(tier));
    }
    if vm.events.wants(EventKind::Marked) {
        vm.events.emit(Event::Marked { function: data.reference(), tier, reason, osr: osr_offset.is_some() });
    }
}
