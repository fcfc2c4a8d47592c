//! The best schedule in hindsight, on the virtual clock, and what can be learned from it.
//!
//! | module | its job |
//! | --- | --- |
//! | `search` | the runs, each of which tries a new threshold on every function at once |
//! | `credit` | dividing the difference between two runs among the functions |
//! | `decisions` | what was chosen for each function, with its features, as CSV |
//! | `learn` | from that CSV to a policy |

mod credit;
pub mod decisions;
pub mod learn;
pub mod search;

use upshift_tiering::Tier;
use upshift_tiering::policy::thresholds::NEVER;

/// The thresholds of the policy `stability` that are tried for every function. The first is what the others are
/// measured against.
fn ladder(tier: Tier) -> [u32; 5] {
    match tier {
        Tier::Maglev => [32 << 10, 2 << 10, 128 << 10, 8 << 10, 512 << 10],
        Tier::TurboFan => [NEVER, 2 << 20, 512 << 10, 8 << 20, 32 << 20],
    }
}

fn lowest_rung(tier: Tier) -> u32 {
    ladder(tier).into_iter().min().expect("a ladder has rungs")
}
