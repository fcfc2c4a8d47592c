//! Tiering decisions that are carried from one run to the next.
//!
//! A policy waits until a function has run for long with no change in its feedback, since it cannot know whether the function
//! will go on. An earlier run knows. So each compilation is noted as its *wait*: the bytes of bytecode that the function ran,
//! from its start or from the loss of that tier's code, until its feedback changed for the last time. A later run compiles
//! soon after that point, and leaves the rest to the policy.
//!
//! ```text
//!                ├── wait ──┤
//! first run      ·x··xx····x··································▶ compiled      x: feedback changes
//! later run      ·x··xx····x··▶ compiled
//! ```

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use upshift_vm::{FunctionData, FunctionId, PerTier, Tier, Vm};

use crate::policy::{Decision, Facts};

/// For each tier, the wait before its first compilation, its second, and so on.
pub type Waits = PerTier<Vec<u32>>;

#[derive(Default)]
pub struct Foresight {
    expected: RefCell<FxHashMap<FunctionId, Waits>>,
    noted: RefCell<FxHashMap<FunctionId, Waits>>,
}

impl Foresight {
    /// The function is about to get its bytecode, and an earlier run compiled it after these waits.
    pub fn expect(&self, data: &FunctionData, waits: Waits) {
        data.profile.is_foreseen.set(true);
        self.expected.borrow_mut().insert(data.id, waits);
    }

    /// The waits of this run are wanted for that function.
    pub fn watch(&self, function: FunctionId) {
        self.noted.borrow_mut().insert(function, Waits::default());
    }

    pub fn take_noted(&self, function: FunctionId) -> Waits {
        self.noted.borrow_mut().remove(&function).unwrap_or_default()
    }

    /// The function has been marked for `tier`.
    pub(crate) fn note(&self, data: &FunctionData, tier: Tier) {
        let profile = &data.profile;
        let mut noted = self.noted.borrow_mut();
        let Some(waits) = noted.get_mut(&data.id).map(|waits| &mut waits.0[tier as usize]) else { return };
        // Code that has aged or failed is compiled again without a deoptimization.
        if waits.len() <= profile.deopts[tier].get() as usize {
            waits.push(distance(profile.lost_at[tier].get(), profile.changed_at.get()));
        }
    }

    /// The bytes of bytecode until the function is due for its next tier, if that is foreseen.
    fn way_left(&self, vm: &Vm, facts: &Facts) -> Option<(Tier, u32)> {
        let profile = &facts.data.profile;
        let tier = facts.next_tier.filter(|_| profile.is_foreseen.get())?;
        let wait = *self.expected.borrow().get(&facts.data.id)?[tier].get(facts.deopts_in(tier) as usize)?;
        let patience = match tier {
            Tier::Maglev => vm.flags.profile_patience_for_maglev,
            Tier::TurboFan => vm.flags.profile_patience,
        };
        let since_loss = distance(profile.lost_at[tier].get(), profile.work());
        let since_change = distance(profile.changed_at.get(), profile.work());
        let left = wait.saturating_add(patience).saturating_sub(since_loss);
        Some((tier, left.max(patience.saturating_sub(since_change))))
    }

    /// Brings a tick forward to where the function will be due.
    pub(crate) fn shorten(&self, vm: &Vm, facts: &Facts, budget: u32) -> u32 {
        self.way_left(vm, facts).map_or(budget, |(_, left)| left.min(budget))
    }

    /// What becomes of the policy's `own` decision.
    pub(crate) fn overrule(&self, vm: &Vm, facts: &Facts, own: Decision) -> Decision {
        // A policy expects quick code at once, and would take a function that still waits for it for one that has none.
        if facts.data.profile.is_foreseen.get() && facts.marked == Some(Tier::Maglev) && facts.tier.is_none() {
            return own.overruled();
        }
        match self.way_left(vm, facts) {
            Some((tier, 0)) if own.tier <= Some(tier) => own.redirected(tier, "profile"),
            Some((_, left)) if facts.step(&own).is_none() => Decision { budget: left.min(own.budget), ..own },
            _ => own,
        }
    }
}

/// How far one reading of [`Profile::work`](upshift_vm::Profile::work) lies after another, or 0.
fn distance(from: u32, to: u32) -> u32 {
    to.wrapping_sub(from).cast_signed().max(0).cast_unsigned()
}
