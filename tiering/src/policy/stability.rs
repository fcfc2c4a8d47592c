//! A function goes to a tier once it has run so many bytes of bytecode with no change in its own feedback. Each function
//! may have thresholds of its own, which is how the oracle tries schedules.
//!
//! The budgets depend on neither the thresholds nor the decisions. So a schedule that was recorded with `--thresholds` is
//! replayed without that file.

use std::io;

use upshift_vm::flags::Flags;
use upshift_vm::{PerTier, Tier};

use super::thresholds::{NEVER, Thresholds};
use super::{Decision, Facts, Policy};

pub struct Stability {
    usual: PerTier<u32>,
    own: Option<Thresholds>,
    least_budget: u32,
    most_budget: u32,
    /// What the first deoptimization adds to a threshold.
    backoff: PerTier<u32>,
}

impl Stability {
    pub fn new(flags: &Flags) -> io::Result<Stability> {
        let budgets = [flags.interrupt_budget_for_maglev, flags.interrupt_budget];
        Ok(Stability {
            usual: PerTier([flags.stable_bytes_for_maglev, flags.stable_bytes_for_turbofan]),
            own: flags.thresholds.as_deref().map(Thresholds::load).transpose()?,
            least_budget: flags.min_bytes_per_tick.min(flags.interrupt_budget),
            most_budget: flags.interrupt_budget,
            backoff: PerTier(budgets.map(|budget| budget.saturating_mul(flags.deopt_backoff_ticks))),
        })
    }

    fn backoff(&self, function: &Facts, tier: Tier) -> u32 {
        function.deopts_in(tier).saturating_pow(2).saturating_mul(self.backoff[tier])
    }

    fn is_due(&self, function: &Facts, tier: Tier) -> bool {
        let own = self.own.as_ref().and_then(|own| own.0[tier].get(&function.key()));
        let threshold = *own.unwrap_or(&self.usual[tier]);
        threshold != NEVER && function.stable_bytes() >= threshold.saturating_add(self.backoff(function, tier))
    }
}

impl Policy for Stability {
    /// On the way to Maglev, each tick finds the function stable for twice as long as the one before did.
    fn initial_budget(&self, function: &Facts) -> u32 {
        match function.next_tier {
            Some(Tier::Maglev) => function.stable_bytes().clamp(self.least_budget, self.most_budget),
            _ => self.most_budget,
        }
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let budget = self.initial_budget(function);
        let is_ahead = |tier| function.next_tier.is_some_and(|next| tier >= next) && Some(tier) <= function.top_tier;
        let due = Tier::ALL.into_iter().rfind(|&tier| is_ahead(tier) && self.is_due(function, tier));
        due.map_or(Decision::wait(budget), |tier| Decision::compile(tier, "stable", budget))
    }

    fn wants_osr(&self, function: &Facts) -> bool {
        function.loop_tier.is_some_and(|tier| function.stable_bytes() >= self.backoff(function, tier))
    }
}
