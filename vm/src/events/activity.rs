//! Where the engine thread's time goes.
//!
//! Reading a clock at each call of a builtin would cost more than most builtins do, and so falsify the answer. The
//! engine only stores one byte that says what it is doing; while events are recorded, another thread samples it.

use std::io;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::ledger::SharedSamples;
use super::{CpuClock, Detour};
use crate::Frame;

const SAMPLING_PERIOD: Duration = Duration::from_micros(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Activity {
    Interpreter,
    Native,
    /// The generic paths that native code calls.
    Helpers,
    /// Builtins, and the host: whatever Rust does on the program's behalf.
    Builtins,
    /// The parser and the bytecode generator.
    Parser,
    /// The work on the engine's thread of the native tiers, and of the compiler of regular expressions.
    Compilers,
    Collector,
    Idle,
    /// A policy script, while the clock stands still.
    Policy,
    /// Writing events, and counting slow paths.
    Recording,
}

impl Activity {
    pub const ALL: [Activity; 10] = [
        Self::Interpreter,
        Self::Native,
        Self::Helpers,
        Self::Builtins,
        Self::Parser,
        Self::Compilers,
        Self::Collector,
        Self::Idle,
        Self::Policy,
        Self::Recording,
    ];

    pub fn name(self) -> &'static str {
        [
            "interpreter",
            "native",
            "helpers",
            "builtins",
            "parser",
            "compilers",
            "collector",
            "idle",
            "policy",
            "recording",
        ][self as usize]
    }

    /// Whether it is the program's own work, from which a [`Detour`] can lead.
    fn is_execution(self) -> bool {
        matches!(self, Self::Interpreter | Self::Native | Self::Builtins)
    }
}

/// The byte that holds the current activity. It is leaked, so that a guard needs neither a borrow of the engine nor
/// a reference count.
#[derive(Clone, Copy)]
pub(crate) struct ActivityCell(&'static AtomicU8);

impl ActivityCell {
    pub(super) fn new() -> ActivityCell {
        ActivityCell(Box::leak(Box::new(AtomicU8::new(Activity::Builtins as u8))))
    }

    #[inline]
    pub(super) fn enter(self, activity: Activity) -> ActivityGuard {
        // Only the engine thread writes, so this needs no locked exchange.
        let previous = self.0.load(Relaxed);
        self.set(activity);
        ActivityGuard { cell: self, previous }
    }

    pub(crate) fn get(self) -> Activity {
        Activity::ALL[usize::from(self.0.load(Relaxed))]
    }

    #[inline]
    pub(super) fn set(self, activity: Activity) {
        self.0.store(activity as u8, Relaxed);
    }
}

/// Restores the previous activity when it is dropped.
#[must_use]
pub struct ActivityGuard {
    cell: ActivityCell,
    previous: u8,
}

impl Drop for ActivityGuard {
    #[inline]
    fn drop(&mut self) {
        self.cell.0.store(self.previous, Relaxed);
    }
}

pub(super) type Times = [Duration; Activity::ALL.len()];

pub(super) struct Sampler {
    /// Dropped to end the thread.
    running: mpsc::Sender<()>,
    thread: JoinHandle<Times>,
}

impl Sampler {
    /// # Safety
    /// `top_frame` and `detour` are the addresses of those words of an engine, which outlives the sampler.
    pub(super) unsafe fn start(
        cell: ActivityCell,
        top_frame: usize,
        detour: usize,
        cpu_clock: Option<CpuClock>,
        samples: SharedSamples,
    ) -> io::Result<Sampler> {
        let (running, stopped) = mpsc::channel();
        let start = Instant::now();
        let read_clock = move || cpu_clock.map_or_else(|| start.elapsed(), CpuClock::elapsed);
        let mut last = read_clock();
        let thread = thread::Builder::new().name("sampler".into()).spawn(move || {
            let mut times = Times::default();
            loop {
                let wake = stopped.recv_timeout(SAMPLING_PERIOD);
                // A sample weighs as much as the time since the one before, so the sum is right on a busy machine too.
                let now = read_clock();
                let stated = cell.get();
                let weight = now.saturating_sub(std::mem::replace(&mut last, now));
                // SAFETY: frames lie in stacks that stay mapped. A frame that has just ended gives a word that owns nothing.
                let word_at = |address: usize| unsafe { AtomicUsize::from_ptr(address as *mut usize) }.load(Relaxed);
                let detour = Detour(word_at(detour) as u64);
                let frame = word_at(top_frame);
                let owner = word_at(frame + std::mem::offset_of!(Frame, owner));
                let taken = detour.activity_at(frame, owner).filter(|_| stated.is_execution());
                times[taken.unwrap_or(stated) as usize] += weight;
                let mut samples = samples.lock().expect("no holder panics");
                let of_owner = samples.owners.entry(owner).or_default();
                match taken {
                    Some(activity) => of_owner.on_detours[activity as usize] += weight,
                    None => of_owner.stated[stated as usize] += weight,
                }
                if let Some(path) = taken.and(detour.path()) {
                    *samples.paths.entry(path).or_default() += weight;
                }
                if wake != Err(RecvTimeoutError::Timeout) {
                    return times;
                }
            }
        })?;
        Ok(Sampler { running, thread })
    }

    pub(super) fn stop(self) -> Times {
        drop(self.running);
        self.thread.join().expect("the sampler does not panic")
    }
}
