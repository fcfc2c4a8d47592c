//! The event stream: what the engine did, and when. `docs/events.md` describes the format.
//!
//! `--events` records every [`Event`] as a line of JSON, and each `--trace-*` flag shows some of the same events as
//! text, so the two cannot disagree. An event owns its strings: ask [`Events::wants`] before building one.

mod activity;
mod block_counts;
mod clock;
mod detour;
mod event;
mod json;
mod ledger;
mod recording;
mod slow_paths;
mod trace;

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use crate::flags::Flags;
use crate::{Tier, Vm};
pub(crate) use activity::ActivityCell;
pub use activity::{Activity, ActivityGuard};
pub use block_counts::BlockCounts;
use clock::Clock;
pub use clock::{Choice, Cost, CpuClock, Meter, Parsing, Size, Stretch, Trail, Work, call_metered_leaf, follow_trail};
pub use detour::{Detour, DetourGuard};
pub use event::*;
pub use ledger::Account;
use recording::Recording;
pub use slow_paths::{Fall, SlowPaths};

/// The `schema` of the `config` line. It goes up when a field is removed or changes its meaning.
pub const SCHEMA: u32 = 1;

/// One engine's event stream, and its clock.
pub struct Events {
    /// One bit for each [`EventKind`] that is recorded or traced.
    wanted: u32,
    traces: trace::Views,
    clock: Clock,
    activity: ActivityCell,
    /// Holds a [`Detour`].
    detour: AtomicU64,
    pub slow_paths: SlowPaths,
    recording: RefCell<Option<Recording>>,
}

impl Events {
    /// Opens the file of `--events`, if there is one, and writes the `config` line.
    pub fn new(flags: &Flags) -> io::Result<Events> {
        let clock = Clock::new(flags);
        let activity = ActivityCell::new();
        let traces = trace::Views::new(flags);
        let recording = flags.events.as_deref().map(|path| Recording::start(path, flags)).transpose()?;
        let unwanted = if flags.record_listings { 0 } else { EventKind::Listing.bit() };
        let wanted = if recording.is_some() { !unwanted } else { traces.kinds() };
        Ok(Events {
            wanted,
            traces,
            clock,
            activity,
            detour: AtomicU64::default(),
            slow_paths: SlowPaths::default(),
            recording: RefCell::new(recording),
        })
    }

    /// Begins to watch the engine that owns these events, which has its base frame and will not move.
    pub(crate) fn attach(&self, vm: &Vm) {
        let heap = &raw const vm.heap;
        let top_frame = vm.top_frame.as_ptr() as usize;
        match (self.meter(), &mut *self.recording.borrow_mut()) {
            // SAFETY: the engine owns the meter.
            (Some(meter), _) => _ = meter.allocated.set(Box::new(move || unsafe { (*heap).usage().total_allocated })),
            // SAFETY: the engine calls `detach` before it goes.
            (None, Some(recording)) => unsafe {
                let cpu_clock = vm.flags.sample_cpu_time.then(CpuClock::of_this_thread);
                recording.start_sampling(self.activity, top_frame, self.detour_address(), cpu_clock)
            },
            (None, None) => {}
        }
    }

    pub(crate) fn detach(&self) {
        self.recording.borrow_mut().iter_mut().for_each(|recording| _ = recording.stop_sampling());
    }

    pub(crate) fn activity_cell(&self) -> ActivityCell {
        self.activity
    }

    /// Where native code puts a [`Detour`].
    pub fn detour_address(&self) -> usize {
        self.detour.as_ptr() as usize
    }

    /// Whether anything would come of emitting an event of this kind.
    #[inline]
    pub fn wants(&self, kind: EventKind) -> bool {
        self.wanted & kind.bit() != 0
    }

    #[cold]
    pub fn emit(&self, event: Event) {
        let _activity = self.enter(Activity::Recording);
        let time = self.elapsed();
        if self.traces.shows(&event) {
            // A closed standard error must not stop the program that is being traced.
            _ = io::stderr().write_all(trace::line(&event, time).as_bytes());
        }
        self.recording.borrow_mut().iter_mut().for_each(|recording| recording.add(&event, time));
    }

    /// The time since the engine started: the clock of `time_us`, of timers and of `performance.now`.
    pub fn elapsed(&self) -> Duration {
        self.clock.elapsed()
    }

    /// The virtual clock, under `--predictable`.
    #[inline]
    pub fn meter(&self) -> Option<&Meter> {
        if let Clock::Virtual(meter) = &self.clock { Some(meter) } else { None }
    }

    /// Runs a policy's `body` while the clock stands still.
    pub fn uncharged<T>(&self, body: impl FnOnce() -> T) -> T {
        let _activity = self.enter(Activity::Policy);
        let start = Instant::now();
        let result = body();
        if let Clock::Wall { excluded, .. } = &self.clock {
            excluded.update(|total| total + start.elapsed());
        }
        result
    }

    /// How long the wall clock has stood still.
    pub fn uncharged_time(&self) -> Duration {
        if let Clock::Wall { excluded, .. } = &self.clock { excluded.get() } else { Duration::ZERO }
    }

    pub fn is_recording(&self) -> bool {
        self.recording.borrow().is_some()
    }

    /// An account for the summary, if there is to be one.
    pub(crate) fn open_account(&self, function: impl FnOnce() -> FunctionRef) -> Option<Rc<Account>> {
        Some(self.recording.borrow().as_ref()?.ledger.open(function()))
    }

    /// Charges to `account` the frames of the cell at `owner`, which may be the code of a tier.
    pub(crate) fn assign(&self, owner: usize, account: &Rc<Account>, tier: Option<Tier>) {
        self.recording.borrow().iter().for_each(|recording| recording.ledger.assign(owner, account, tier));
    }

    /// Has the summary say how often each block ran, in the code that has just been listed.
    pub fn report_blocks(&self, counts: BlockCounts) {
        self.recording.borrow_mut().iter_mut().for_each(|recording| recording.block_counts.push(counts));
    }

    /// Adds to the summary what a pass has done outside of any `compile` event.
    pub fn count_pass(&self, pass: &'static str, what: &'static str, count: u32) {
        self.recording.borrow_mut().iter_mut().for_each(|recording| recording.count_pass(pass, what, count));
    }

    /// Charges the engine thread's time to `activity` until the guard, which borrows nothing, is dropped.
    #[inline]
    pub fn enter(&self, activity: Activity) -> ActivityGuard {
        self.activity.enter(activity)
    }

    /// Writes the `summary` line and closes the file. Fails if any line was lost. A second call does nothing.
    pub fn finish(&self, peak_heap_bytes: usize) -> io::Result<()> {
        self.recording.take().map_or(Ok(()), |recording| {
            recording.finish(self.elapsed(), self.meter(), &self.slow_paths, peak_heap_bytes)
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    #[test]
    fn a_trace_flag_wants_only_its_events() {
        let events = Events::new(&Flags { trace_gc: true, ..Flags::default() }).unwrap();
        let wanted: Vec<_> = EventKind::ALL.into_iter().filter(|&kind| events.wants(kind)).collect();
        assert_eq!(wanted, [EventKind::Gc]);
    }

    #[test]
    fn a_recording_runs_from_config_to_summary() {
        let path = std::env::temp_dir().join(format!("upshift-events-{}.jsonl", std::process::id()));
        let events = Events::new(&Flags { events: path.to_str().map(String::from), ..Flags::default() }).unwrap();
        let function = FunctionRef { name: "a\"b".into(), id: 7, file: "x.js".into(), line: 1, column: 2 };
        events.emit(Event::Tick {
            function,
            tier: None,
            ticks: 0,
            bytecode_length: 12,
            decision: "small-function".into(),
            needed: None,
            invocations: 1,
            back_edges: 0,
            facts: None,
        });
        events.finish(99).unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(&path).unwrap();

        let lines: Vec<Json> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let [config, tick, summary] = &lines[..] else { panic!("{text}") };
        assert_eq!((&config["event"], &config["flags"]["max-deopts"]), (&json!("config"), &json!(8)));
        assert_eq!((&tick["function"], &tick["function_id"]), (&json!("a\"b"), &json!(7)));
        assert_eq!((&summary["counts"]["tick"], &summary["peak_heap_bytes"]), (&json!(1), &json!(99)));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_reported() {
        let events = Events::new(&Flags { events: Some("/dev/full".into()), ..Flags::default() }).unwrap();
        assert_eq!(events.finish(0).unwrap_err().kind(), io::ErrorKind::StorageFull);
    }
}
