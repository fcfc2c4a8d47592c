//! The rule of Jikes RVM: assume that a function will run as long again as it has so far, and choose the tier that would
//! save the most time beyond what its compiler takes, if any would. Times are in bytes of bytecode interpreted.

use upshift_vm::flags::Flags;
use upshift_vm::{PerTier, Tier};

use super::{Decision, Facts, Policy};

pub struct CostBenefit {
    budget: u32,
    /// Quick code pays off within a small part of a budget, so on the way to it ticks are closer.
    budget_for_maglev: u32,
    base_size: f64,
    speedups: PerTier<u32>,
    costs_per_byte: PerTier<u32>,
}

/// What going to one tier would cost and save.
struct Offer {
    tier: Tier,
    cost: f64,
    saving_per_tick: f64,
}

impl Offer {
    /// A tier that saves nothing needs more ticks than there are.
    fn needed(&self) -> u32 {
        if self.saving_per_tick > 0.0 { (self.cost / self.saving_per_tick) as u32 } else { u32::MAX }
    }

    fn gain(&self, function: &Facts) -> f64 {
        (f64::from(function.ticks) + 1.0) * self.saving_per_tick - self.cost
    }
}

impl CostBenefit {
    pub fn new(flags: &Flags) -> CostBenefit {
        CostBenefit {
            budget: flags.interrupt_budget,
            budget_for_maglev: flags.interrupt_budget.div_ceil(flags.tick_density_for_maglev),
            base_size: flags.compile_cost_base_size.into(),
            speedups: PerTier([flags.expected_maglev_speedup, flags.expected_speedup]),
            costs_per_byte: PerTier([flags.maglev_compile_cost_per_byte, flags.compile_cost_per_byte]),
        }
    }

    fn offer(&self, function: &Facts, tier: Tier) -> Offer {
        let time_per_byte = |tier: Option<Tier>| tier.map_or(1.0, |tier| 1.0 / f64::from(self.speedups[tier]));
        let now = time_per_byte(function.reached().filter(|&reached| reached < tier));
        Offer {
            tier,
            cost: (self.base_size + f64::from(function.bytecode_length)) * f64::from(self.costs_per_byte[tier]),
            saving_per_tick: f64::from(self.initial_budget(function)) * (now - time_per_byte(Some(tier))),
        }
    }
}

impl Policy for CostBenefit {
    fn initial_budget(&self, function: &Facts) -> u32 {
        if function.next_tier == Some(Tier::Maglev) { self.budget_for_maglev } else { self.budget }
    }

    /// Only the time since the feedback last changed counts, since code from before that would not have lasted.
    fn on_tick(&self, function: &Facts) -> Decision {
        let lowest = function.next_tier.unwrap_or(Tier::TurboFan);
        let tiers = Tier::ALL.into_iter().filter(|&tier| tier >= lowest && Some(tier) <= function.top_tier);
        let offers = tiers.map(|tier| self.offer(function, tier));
        let paying = offers.clone().filter(|offer| function.ticks >= offer.needed());
        let decision = match paying.max_by(|a, b| a.gain(function).total_cmp(&b.gain(function))) {
            Some(best) => Decision::compile(best.tier, "pays-off", self.budget),
            None => Decision::wait(self.initial_budget(function)),
        };
        Decision { needed: offers.map(|offer| offer.needed()).min(), ..decision }
    }
}
