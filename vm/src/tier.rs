//! The native tiers.

use std::ops::Index;

/// In the order in which a function climbs. Where an `Option` has none, that is the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Maglev,
    TurboFan,
}

impl Tier {
    pub const ALL: [Tier; 2] = [Tier::Maglev, Tier::TurboFan];

    /// How events, schedules and policies call it.
    pub fn name(self) -> &'static str {
        ["maglev", "turbofan"][self as usize]
    }

    pub fn named(name: &str) -> Option<Tier> {
        Tier::ALL.into_iter().find(|tier| tier.name() == name)
    }
}

#[derive(Default)]
pub struct PerTier<T>(pub [T; Tier::ALL.len()]);

impl<T> Index<Tier> for PerTier<T> {
    type Output = T;

    fn index(&self, tier: Tier) -> &T {
        &self.0[tier as usize]
    }
}
