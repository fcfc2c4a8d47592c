//! What a policy answers at a tick.

use std::borrow::Cow;

use upshift_vm::Tier;

use crate::Orders;

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// What is to compile the function, if anything.
    pub tier: Option<Tier>,
    /// How events name the decision.
    pub word: Cow<'static, str>,
    /// The way to the next tick.
    pub budget: u32,
    /// The `ticks` at which the function would go to its next tier, if the policy can tell.
    pub needed: Option<u32>,
    /// They count only if the decision marks the function.
    pub orders: Orders,
    /// The ids of the functions, this one or others, that are to wait for code no longer.
    pub cancelled: Vec<u32>,
}

impl Decision {
    pub fn compile(tier: Tier, reason: &'static str, budget: u32) -> Decision {
        Decision::wait(budget).redirected(tier, reason)
    }

    /// Chooses the top tier.
    pub fn optimize(reason: &'static str, budget: u32) -> Decision {
        Decision::compile(Tier::TurboFan, reason, budget)
    }

    pub fn wait(budget: u32) -> Decision {
        let word = "do-not-optimize".into();
        Decision { tier: None, word, budget, needed: None, orders: Orders::default(), cancelled: Vec::new() }
    }

    pub fn needing(self, ticks: u32) -> Decision {
        Decision { needed: Some(ticks), ..self }
    }

    pub fn because(self, reason: impl Into<Cow<'static, str>>) -> Decision {
        Decision { word: reason.into(), ..self }
    }

    /// Waits instead. The budget and the cancellations stand.
    pub(crate) fn overruled(self) -> Decision {
        Decision { cancelled: self.cancelled, ..Decision::wait(self.budget) }
    }

    pub(crate) fn redirected(self, tier: Tier, reason: &'static str) -> Decision {
        Decision { tier: Some(tier), needed: None, ..self.because(reason) }
    }
}
