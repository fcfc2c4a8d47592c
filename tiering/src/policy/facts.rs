//! What a policy is told.

use std::time::Duration;

use upshift_vm::events::{DeoptKind, FunctionRef, Site};
use upshift_vm::{Code, Deopt, FunctionData, Gc, Origin, Survey, Tier, Vm};

use super::Decision;
use crate::requests::marked;
use crate::{Queued, Tiering, is_open_to};

/// Where a frame has ticked.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// Of the loop, if not at a return.
    pub header: Option<u32>,
    pub running: Option<Tier>,
}

/// A function on the stack, and the call that it is waiting in.
#[derive(Clone, Debug)]
pub struct Caller {
    pub function: FunctionRef,
    /// Of its frame.
    pub tier: Option<Tier>,
    pub site: Site,
}

/// The work of one compiler so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub count: u32,
    /// On any thread.
    pub time: Duration,
    /// Of the functions that it compiled, without what it inlined.
    pub bytecode_length: u64,
}

/// Why native code was left or thrown away.
#[derive(Clone, Debug)]
pub struct Departure {
    pub tier: Tier,
    pub osr: bool,
    pub kind: DeoptKind,
    pub reason: String,
    /// Of the guard that failed, which may lie in an inlined function.
    pub site: Option<Site>,
}

impl Departure {
    pub(crate) fn of(code: &Code, Deopt { kind, reason, site, .. }: Deopt) -> Departure {
        Departure { tier: code.tier, osr: code.osr_offset.is_some(), kind, reason, site }
    }
}

/// What a policy knows of a function. It gives no way into the engine, and what takes time to find out is a method.
/// It lasts no longer than the hook's call:
///
/// ```compile_fail
/// # use upshift_tiering::policy::Facts;
/// fn keep(facts: &Facts<'_>) -> impl Sized + 'static + use<> {
///     *facts
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub(crate) vm: &'a Vm,
    pub(crate) tiering: &'a Tiering,
    pub(crate) moment: Option<Moment>,
    pub(crate) departure: Option<&'a dyn Fn() -> Departure>,
    pub(crate) data: Gc<FunctionData>,
    /// The best tier that it runs in, at its entry or in the frame that has ticked.
    pub tier: Option<Tier>,
    /// The tier that it has been chosen for, and has no code of yet.
    pub marked: Option<Tier>,
    /// The ticks before this one, since its feedback last changed, it got quick code, or code was thrown away.
    pub ticks: u32,
    pub bytecode_length: u32,
    /// Calls and back edges count only in the interpreter and in quick code.
    pub invocations: u32,
    pub back_edges: u32,
    /// Of TurboFan's code.
    pub deopts: u32,
    pub maglev_deopts: u32,
    /// The feedback of any function has changed since the last tick of any function.
    pub feedback_changed: bool,
    /// The lowest tier that could compile it, above the one that it has reached. With none, no decision matters.
    pub next_tier: Option<Tier>,
    /// The highest tier that is switched on and has not given it up.
    pub top_tier: Option<Tier>,
    /// In [`Policy::wants_osr`](super::Policy::wants_osr), the tier that would compile the loop.
    pub loop_tier: Option<Tier>,
    /// Whether [`Decision::optimize`] would mark it.
    pub is_candidate: bool,
}

impl Facts<'_> {
    /// Its name, its id and where it is defined.
    pub fn function(&self) -> FunctionRef {
        self.data.reference()
    }

    /// Names the function alike in every run, wherever its file lies, for as long as that file's text stays the same.
    pub fn key(&self) -> String {
        let FunctionRef { name, file, line, column, .. } = self.function();
        let Origin::Source { script, .. } = &self.data.origin else { return format!("{name}@{file}") };
        let file = file.rsplit('/').next().unwrap_or_default();
        format!("{name}@{file}:{line}:{column}#{:08x}", script.source.checksum())
    }

    /// On the program's clock.
    pub fn time(&self) -> Duration {
        self.vm.events.elapsed()
    }

    /// The bytes of bytecode that it has run in the interpreter and in quick code. It wraps around.
    pub fn bytes_run(&self) -> u32 {
        self.data.profile.work()
    }

    /// Those since its own feedback last changed, or it was last deoptimized.
    pub fn stable_bytes(&self) -> u32 {
        let profile = &self.data.profile;
        let upsets = profile.lost_at.0.iter().chain([&profile.changed_at]);
        upsets.map(|at| profile.work().wrapping_sub(at.get())).min().unwrap_or_default()
    }

    /// How often its own feedback has changed.
    pub fn feedback_changes(&self) -> u32 {
        self.data.profile.feedback_changes.get()
    }

    /// Its loops, and the state of its sites.
    pub fn survey(&self) -> Survey {
        self.vm.interpreter().survey(self.data)
    }

    /// How deep the loop lies at whose back edge it has ticked, from 1. Anywhere else it is 0.
    pub fn loop_depth(&self) -> usize {
        self.moment.and_then(|moment| moment.header).map_or(0, |header| self.survey().loop_depth(header))
    }

    /// At a tick, the nearest `most` functions below it on the stack, inlined ones and builtins included.
    pub fn callers(&self, most: usize) -> Vec<Caller> {
        let Some(Moment { header, running }) = self.moment else { return Vec::new() };
        // Quick code has unlinked its frame when it ticks at a return.
        let own_frames = if running.is_some() && header.is_none() { 0 } else { 1 };
        let activations = self.vm.frames().skip(own_frames).flat_map(|frame| {
            let tier = frame.code().map(|code| code.tier);
            self.vm.functions_in(frame).map(move |activation| (activation, tier))
        });
        let callers = activations.take(most).map(|(activation, tier)| Caller {
            function: activation.function.reference(),
            tier,
            site: activation.site(self.vm),
        });
        callers.collect()
    }

    /// The compilations of all functions that wait for a thread or run on one, the most urgent first.
    pub fn queue(&self) -> Vec<Queued> {
        self.tiering.compiler().map(|compiler| compiler.queue()).unwrap_or_default()
    }

    pub fn queue_length(&self) -> usize {
        self.tiering.compiler().map_or(0, |compiler| compiler.queue_length())
    }

    /// What that tier has spent on this function.
    pub fn compilations(&self, tier: Tier) -> Effort {
        let profile = &self.data.profile;
        let count = profile.compilations[tier].get().into();
        let time = Duration::from_micros(profile.compile_micros[tier].get().into());
        Effort { count, time, bytecode_length: u64::from(count) * u64::from(self.bytecode_length) }
    }

    /// What it has spent on all functions.
    pub fn all_compilations(&self, tier: Tier) -> Effort {
        self.tiering.efforts[tier].get()
    }

    /// In [`Policy::on_exit`](super::Policy::on_exit) and [`Policy::on_deopt`](super::Policy::on_deopt).
    pub fn departure(&self) -> Option<Departure> {
        self.departure.map(|describe| describe())
    }

    /// The best tier that it runs in or is marked for.
    pub fn reached(&self) -> Option<Tier> {
        self.tier.max(self.marked)
    }

    /// How often its code of that tier has been thrown away.
    pub fn deopts_in(&self, tier: Tier) -> u32 {
        self.data.profile.deopts[tier].get()
    }

    /// Runs `body` with the engine's clocks stopped, so that the program is not charged for a slow policy.
    pub fn off_the_clock<T>(&self, body: impl FnOnce() -> T) -> T {
        self.vm.events.uncharged(body)
    }

    /// Ends the process, with the event stream complete.
    pub fn exit(&self, status: i32) -> ! {
        self.vm.host().exit(self.vm, status)
    }

    /// The tier that a decision comes to, if that could compile the function. Without TurboFan, what a policy would
    /// optimize gets quick code.
    pub(crate) fn grant(&self, decision: &Decision) -> Option<Tier> {
        decision.tier.min(self.vm.flags.top_tier()).filter(|&tier| is_open_to(self.vm, &self.data, tier))
    }

    /// The tier that a decision would mark the function for.
    pub(crate) fn step(&self, decision: &Decision) -> Option<Tier> {
        self.grant(decision).filter(|&tier| Some(tier) > self.reached())
    }
}

impl Tiering {
    pub(crate) fn facts<'a>(&'a self, vm: &'a Vm, data: Gc<FunctionData>, running: Option<Tier>) -> Facts<'a> {
        let profile = &data.profile;
        let tier = data.tier().max(running);
        let marked = marked(&data);
        let open_tiers = || Tier::ALL.into_iter().filter(|&tier| is_open_to(vm, &data, tier));
        let next_tier = open_tiers().find(|&next| Some(next) > tier.max(marked));
        let top_tier = open_tiers().next_back();
        Facts {
            vm,
            tiering: self,
            moment: None,
            departure: None,
            data,
            tier,
            marked,
            ticks: profile.ticks.get(),
            bytecode_length: profile.bytecode_length.get(),
            invocations: profile.invocations.get(),
            back_edges: profile.back_edges.get(),
            deopts: profile.deopts[Tier::TurboFan].get(),
            maglev_deopts: profile.deopts[Tier::Maglev].get(),
            feedback_changed: vm.feedback_changed.get(),
            next_tier,
            top_tier,
            loop_tier: None,
            is_candidate: next_tier.is_some() && top_tier == vm.flags.top_tier(),
        }
    }
}
