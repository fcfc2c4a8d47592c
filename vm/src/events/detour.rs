//! How the sampler knows that a frame is in a call that has no frame of its own, such as a helper's.
//!
//! While events are recorded, the caller puts a [`Detour`] in one word of the engine, and afterwards puts back what was
//! there. A detour counts only while its *holder* is on top of the chain of frames. So the getter that a helper calls
//! has its own time, and nobody needs to be told when it begins or ends.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Activity;
use super::slow_paths::SlowPathId;

/// From the low bits up: 8 of the activity plus one, 24 of the slow path plus one, and the low 32 of the holder's address.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Detour(pub u64);

impl Detour {
    pub const HOLDER_SHIFT: u32 = 32;
    /// The engine is only keeping its records. This one counts whatever frame is on top.
    pub const RECORDING: Detour = Detour::to(Activity::Recording);
    const PATH_SHIFT: u32 = 8;
    pub(super) const MAX_PATHS: usize = (1 << (Detour::HOLDER_SHIFT - Detour::PATH_SHIFT)) - 1;

    /// It has no holder yet.
    pub const fn to(activity: Activity) -> Detour {
        Detour(activity as u64 + 1)
    }

    pub(super) fn along(self, path: SlowPathId) -> Detour {
        Detour(self.0 | (u64::from(path.0) + 1) << Detour::PATH_SHIFT)
    }

    /// `holder` is the address of a frame, or of the builtin that will own one.
    pub(super) fn held_by(self, holder: usize) -> Detour {
        Detour(self.0 | (holder as u64) << Detour::HOLDER_SHIFT)
    }

    /// What the engine is doing, if the detour counts while that frame, of that owner, is on top.
    pub(super) fn activity_at(self, frame: usize, owner: usize) -> Option<Activity> {
        let activity = Activity::ALL[usize::from((self.0 as u8).checked_sub(1)?)];
        let holder = (self.0 >> Detour::HOLDER_SHIFT) as u32;
        (activity == Activity::Recording || holder == frame as u32 || holder == owner as u32).then_some(activity)
    }

    pub(super) fn path(self) -> Option<SlowPathId> {
        (self.0 as u32 >> Detour::PATH_SHIFT).checked_sub(1).map(SlowPathId)
    }
}

/// Puts the outer detour back when it is dropped.
#[must_use]
pub struct DetourGuard<'a> {
    cell: &'a AtomicU64,
    outer: u64,
}

impl<'a> DetourGuard<'a> {
    /// Begins the detour that `observe` gives, and does not charge the program for finding it.
    pub(super) fn begin(cell: &'a AtomicU64, observe: impl FnOnce() -> Detour) -> DetourGuard<'a> {
        let outer = cell.load(Relaxed);
        cell.store(Detour::RECORDING.0, Relaxed);
        cell.store(observe().0, Relaxed);
        DetourGuard { cell, outer }
    }
}

impl Drop for DetourGuard<'_> {
    fn drop(&mut self) {
        self.cell.store(self.outer, Relaxed);
    }
}
