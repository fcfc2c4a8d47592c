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
mod compiler;
pub mod foresight;
mod limits;
pub mod manual;
pub mod policy;
mod reports;
mod requests;
pub mod schedule;
mod tick;

pub use compiler::{Cause, Compiler, Orders, Queued, Request};
pub use limits::{is_open_to, refuse};
pub use policy::Policy;
pub use upshift_vm::Tier;

use std::cell::{Cell, RefCell};

use foresight::Foresight;
use policy::{Effort, Facts};
use rustc_hash::FxHashMap;
use upshift_vm::events::{Activity, Event, EventKind};
use upshift_vm::{Code, Function, FunctionData, FunctionId, Gc, PerTier, StackFrame, Tracer, Vm};

/// One engine's tiering.
pub struct Tiering {
    policy: Box<dyn Policy>,
    compiler: Option<Box<dyn Compiler>>,
    pub foresight: Foresight,
    /// Of all functions.
    ticks: Cell<u32>,
    efforts: PerTier<Cell<Effort>>,
    /// Those that came with the last mark for each tier, unless they were the default.
    orders: RefCell<FxHashMap<(FunctionId, Tier), Orders>>,
}

impl Tiering {
    /// With no compiler, nothing ticks and everything stays in the interpreter.
    pub fn new(policy: Box<dyn Policy>, compiler: Option<Box<dyn Compiler>>) -> Tiering {
        Tiering {
            policy,
            compiler,
            foresight: Foresight::default(),
            ticks: Cell::new(0),
            efforts: PerTier::default(),
            orders: RefCell::default(),
        }
    }

    pub fn compiler(&self) -> Option<&dyn Compiler> {
        self.compiler.as_deref()
    }

    /// The function now has `length` bytes of bytecode.
    pub fn on_bytecode(&self, vm: &Vm, data: Gc<FunctionData>, length: u32) {
        data.profile.bytecode_length.set(length);
        let first =
            if self.compiler.is_some() { self.initial_budget(vm, &self.facts(vm, data, None)) } else { u32::MAX };
        budget::set(vm, &data, None, first);
    }

    fn initial_budget(&self, vm: &Vm, facts: &Facts) -> u32 {
        self.foresight.shorten(vm, facts, self.policy.initial_budget(facts))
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

    /// Frees the code that has not been entered for long. Allocates no cell.
    pub fn after_major_collection(&self, vm: &Vm) {
        aging::age_code(vm);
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
}
