//! The engine's clock: the wall's, or under `--predictable` a virtual one, which prices the work done.
//!
//! | file | its job |
//! | --- | --- |
//! | `work` | the kinds of work, each with its price |
//! | `meter` | the counts, and the time that they come to |
//! | `charge` | how the engine's Rust adds to them |
//! | `cost` | what a builtin's row says of its work |
//! | `stretch`, `processor` | native code's way through a model of caches and branch prediction |
//!
//! No count may depend on an address, on the wall clock, or on when the time was last asked for.

mod charge;
mod cost;
mod meter;
mod processor;
mod stretch;
mod work;

use std::cell::Cell;
use std::time::{Duration, Instant};

pub use charge::{Parsing, call_metered_leaf};
pub use cost::{Cost, Size};
pub use meter::Meter;
pub use stretch::{Choice, Stretch, Trail, follow_trail};
pub use work::Work;

use crate::flags::Flags;

#[expect(clippy::large_enum_variant, reason = "native code reaches the meter from the engine's register")]
pub(super) enum Clock {
    Wall {
        start: Instant,
        /// The time that a policy script took.
        excluded: Cell<Duration>,
    },
    Virtual(Meter),
}

impl Clock {
    pub fn new(flags: &Flags) -> Clock {
        match flags.predictable {
            true => Clock::Virtual(Meter::new(flags)),
            false => Clock::Wall { start: Instant::now(), excluded: Cell::default() },
        }
    }

    pub fn elapsed(&self) -> Duration {
        match self {
            Clock::Wall { start, excluded } => start.elapsed().saturating_sub(excluded.get()),
            Clock::Virtual(meter) => meter.elapsed(),
        }
    }
}

/// The processor time of one thread, which stands still while other programs have the machine.
#[derive(Clone, Copy)]
pub struct CpuClock(libc::clockid_t);

impl CpuClock {
    /// Other threads may read it for as long as this one lives.
    pub fn of_this_thread() -> CpuClock {
        let mut id = 0;
        // SAFETY: the thread exists, and the call fills the id.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut id) };
        CpuClock(id)
    }

    pub fn elapsed(self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call fills the struct.
        unsafe { libc::clock_gettime(self.0, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
}
