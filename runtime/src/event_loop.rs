//! The event loop, with the phases of libuv 1.45. It knows no JavaScript.
//!
//! Timers run once before the first turn. Then, while a referenced handle is active, each turn goes through pending,
//! prepare, poll, check, close and timers. A phase runs only what was queued when it began, so work that queues itself
//! again cannot starve the other phases. What the poll phase puts off gets a few more pending phases right after it.
//!
//! The loop calls nothing: [`EventLoop::next`] returns the [`Token`] of the callback that is to run now. So a callback
//! is free to start and stop handles, and the host drains its own queues between any two callbacks.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mio::event::Source;
use mio::{Interest, Poll, Waker};
use upshift_vm::events::{Activity, Event, EventKind, Events};

const EVENTS_PER_BATCH: usize = 1024;
const BATCHES_PER_POLL: u32 = 48;
const PENDING_PHASES_AFTER_POLL: u32 = 8;
const WAKER: mio::Token = mio::Token(usize::MAX);

/// The host's name for a handle. At most one handle is active under a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token(pub usize);

/// A time on the event stream's clock, in whole milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millis(pub u64);

impl Millis {
    pub fn now(events: &Events) -> Millis {
        Millis(events.elapsed().as_millis() as u64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// I/O callbacks that were put off.
    Pending,
    /// libuv's idle and prepare, which only the host itself uses.
    Prepare,
    Poll,
    /// Immediates.
    Check,
    Close,
    Timers,
}

impl Phase {
    const ALL: [Phase; 6] = [Self::Pending, Self::Prepare, Self::Poll, Self::Check, Self::Close, Self::Timers];

    fn name(self) -> &'static str {
        ["pending", "prepare", "poll", "check", "close", "timers"][self as usize]
    }
}

/// Tells one start of a token from the next.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Serial(u64);

#[derive(Clone, Copy)]
enum Trigger {
    Queue,
    Timer(Millis),
    /// Another thread, by a [`Notifier`].
    Remote {
        once: bool,
    },
    /// Stays active after its callback. It has what is ready, as of the last poll.
    Io(Readiness),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Readiness: u8 {
        const READABLE = 1;
        const WRITABLE = 2;
        /// A read that fills less than its buffer may still have left something unread: the end of the stream, or
        /// what follows TCP's urgent mark.
        const BOUNDARY = 4;
    }
}

/// What other threads have to say to a loop.
struct Inbox {
    notified: Mutex<Queue>,
    waker: Waker,
}

/// Lets any thread have a handle's callback run in the next poll phase.
#[derive(Clone)]
pub struct Notifier(Arc<Inbox>, Token, Serial);

impl Notifier {
    pub fn notify(&self) {
        self.0.notified.lock().expect("no holder panics").push_back((self.1, self.2));
        // It fails only if the loop is gone.
        _ = self.0.waker.wake();
    }
}

struct Handle {
    serial: Serial,
    trigger: Trigger,
    referenced: bool,
}

/// By token. The host uses its tokens again, so they stay small.
#[derive(Default)]
struct Handles(Vec<Option<Handle>>);

impl Handles {
    fn get(&self, token: Token) -> Option<&Handle> {
        self.0.get(token.0)?.as_ref()
    }

    fn get_mut(&mut self, token: Token) -> Option<&mut Handle> {
        self.0.get_mut(token.0)?.as_mut()
    }

    fn remove(&mut self, token: Token) -> Option<Handle> {
        self.0.get_mut(token.0)?.take()
    }

    fn insert(&mut self, token: Token, handle: Handle) {
        if self.0.len() <= token.0 {
            self.0.resize_with(token.0 + 1, || None);
        }
        self.0[token.0] = Some(handle);
    }
}

/// Callbacks in order. Stopping a handle leaves its entry, which is skipped since its serial is stale.
type Queue = VecDeque<(Token, Serial)>;

/// Those that are due together.
#[derive(Default)]
struct Timers {
    queue: Queue,
    active: usize,
}

/// The phase that is under way.
struct Progress {
    phase: Phase,
    start: Duration,
    ready: Queue,
    callbacks: usize,
    ticks: u64,
    microtasks: u64,
    /// How many more batches this phase may poll for.
    batches_left: u32,
}

#[derive(Clone, Copy, Default)]
pub struct PollCounts {
    pub phases: usize,
    pub events: usize,
    /// Those events that a poll found without blocking.
    pub events_waiting: usize,
}

pub struct EventLoop {
    handles: Handles,
    referenced: usize,
    next_serial: u64,
    timers: BTreeMap<Millis, Timers>,
    queues: [Queue; Phase::ALL.len()],
    poll: Poll,
    inbox: Arc<Inbox>,
    batch: mio::Events,
    turn: u64,
    pub polls: PollCounts,
    /// How long it has waited in poll.
    pub idle_time: Duration,
    /// Between poll and check: how many more pending phases may run.
    pending_phases_left: Option<u32>,
    progress: Option<Progress>,
}

impl EventLoop {
    pub fn new() -> io::Result<EventLoop> {
        let poll = Poll::new()?;
        let inbox = Arc::new(Inbox { notified: Mutex::default(), waker: Waker::new(poll.registry(), WAKER)? });
        Ok(EventLoop {
            inbox,
            handles: Handles::default(),
            referenced: 0,
            next_serial: 0,
            timers: BTreeMap::new(),
            queues: Default::default(),
            poll,
            batch: mio::Events::with_capacity(EVENTS_PER_BATCH),
            turn: 0,
            polls: PollCounts::default(),
            idle_time: Duration::ZERO,
            pending_phases_left: None,
            progress: None,
        })
    }

    /// Starts or restarts a timer, which fires once.
    pub fn start_timer(&mut self, token: Token, due: Millis) {
        let serial = self.start(token, Trigger::Timer(due));
        let timers = self.timers.entry(due).or_default();
        timers.active += 1;
        timers.queue.push_back((token, serial));
        if timers.queue.len() > 2 * timers.active {
            timers
                .queue
                .retain(|&(token, serial)| self.handles.get(token).is_some_and(|handle| handle.serial == serial));
        }
    }

    /// Queues a callback for the next time that `phase` begins.
    pub fn queue(&mut self, token: Token, phase: Phase) {
        let serial = self.start(token, Trigger::Queue);
        self.queues[phase as usize].push_back((token, serial));
    }

    /// Runs a callback in the poll phase whenever the source becomes ready, until the token is stopped.
    pub fn watch(&mut self, token: Token, source: &mut impl Source, interest: Interest) -> io::Result<()> {
        self.poll.registry().register(source, mio::Token(token.0), interest)?;
        self.start(token, Trigger::Io(Readiness::empty()));
        Ok(())
    }

    pub fn unwatch(&mut self, source: &mut impl Source) {
        // It may never have been watched.
        _ = self.poll.registry().deregister(source);
    }

    /// Runs a callback in the poll phase when the notifier says so: `once`, or until the token is stopped.
    pub fn expect(&mut self, token: Token, once: bool) -> Notifier {
        Notifier(self.inbox.clone(), token, self.start(token, Trigger::Remote { once }))
    }

    /// What became ready for a token that is still active. It is `None` for one whose only callback is due.
    pub fn readiness(&self, token: Token) -> Option<Readiness> {
        self.handles
            .get(token)
            .map(|handle| if let Trigger::Io(ready) = handle.trigger { ready } else { Readiness::empty() })
    }

    /// Counts what the host ran after a callback toward the phase's event.
    pub fn note_drained(&mut self, ticks: u64, microtasks: u64) {
        if let Some(progress) = &mut self.progress {
            progress.ticks += ticks;
            progress.microtasks += microtasks;
        }
    }

    /// Cancels the token's callback, even one that is already due.
    pub fn stop(&mut self, token: Token) {
        let Some(handle) = self.handles.remove(token) else { return };
        self.referenced -= usize::from(handle.referenced);
        if let Trigger::Timer(due) = handle.trigger
            && let Entry::Occupied(mut timers) = self.timers.entry(due)
        {
            timers.get_mut().active -= 1;
            if timers.get().active == 0 {
                timers.remove();
            }
        }
    }

    /// Sets whether an active handle keeps the loop alive. A handle starts out referenced.
    pub fn set_referenced(&mut self, token: Token, referenced: bool) {
        if let Some(handle) = self.handles.get_mut(token) {
            self.referenced = self.referenced + usize::from(referenced) - usize::from(handle.referenced);
            handle.referenced = referenced;
        }
    }

    /// The handles that keep the loop alive.
    pub fn referenced_tokens(&self) -> Vec<Token> {
        (0..self.handles.0.len())
            .map(Token)
            .filter(|&token| self.handles.get(token).is_some_and(|it| it.referenced))
            .collect()
    }

    pub fn is_alive(&self) -> bool {
        self.referenced > 0
    }

    /// Waits for the next callback. `None` means that nothing is alive; the loop can then be revived and run again.
    pub fn next(&mut self, events: &Events) -> io::Result<Option<Token>> {
        if self.progress.is_none() && self.is_alive() {
            self.progress = Some(self.begin(Phase::Timers, events)?);
        }
        loop {
            if let Some(token) = self.take_ready() {
                return Ok(Some(token));
            }
            let Some(mut progress) = self.progress.take() else { return Ok(None) };
            if progress.batches_left > 0 {
                self.poll_batch(&mut progress, Some(Duration::ZERO), events)?;
                self.progress = Some(progress);
                continue;
            }
            self.report(&progress, events);
            if progress.phase == Phase::Timers {
                if !self.is_alive() {
                    return Ok(None);
                }
                self.turn += 1;
            }
            let phase = self.phase_after(progress.phase);
            self.progress = Some(self.begin(phase, events)?);
        }
    }

    fn phase_after(&mut self, phase: Phase) -> Phase {
        if phase == Phase::Poll {
            self.pending_phases_left = Some(PENDING_PHASES_AFTER_POLL);
        }
        match self.pending_phases_left.take() {
            Some(left) if left > 0 && !self.queues[Phase::Pending as usize].is_empty() => {
                self.pending_phases_left = Some(left - 1);
                Phase::Pending
            }
            Some(_) => Phase::Check,
            None => Phase::ALL[(phase as usize + 1) % Phase::ALL.len()],
        }
    }

    fn start(&mut self, token: Token, trigger: Trigger) -> Serial {
        self.stop(token);
        let serial = Serial(self.next_serial);
        self.next_serial += 1;
        self.handles.insert(token, Handle { serial, trigger, referenced: true });
        self.referenced += 1;
        serial
    }

    fn begin(&mut self, phase: Phase, events: &Events) -> io::Result<Progress> {
        let timeout = (phase == Phase::Poll).then(|| self.poll_timeout(events));
        let ready = std::mem::take(&mut self.queues[phase as usize]);
        let start = if events.wants(EventKind::Loop) { events.elapsed() } else { Duration::ZERO };
        let mut progress = Progress { phase, start, ready, callbacks: 0, ticks: 0, microtasks: 0, batches_left: 0 };
        if let Some(timeout) = timeout {
            self.polls.phases += 1;
            progress.batches_left = BATCHES_PER_POLL;
            let asleep_since = (timeout != Some(Duration::ZERO)).then(|| events.elapsed());
            self.poll_batch(&mut progress, timeout, events)?;
            self.idle_time += asleep_since.map_or(Duration::ZERO, |since| events.elapsed().saturating_sub(since));
        } else if phase == Phase::Timers && !self.timers.is_empty() {
            progress.ready.extend(self.timers.range(..=Millis::now(events)).flat_map(|(_, timers)| &timers.queue));
        }
        Ok(progress)
    }

    fn take_ready(&mut self) -> Option<Token> {
        let progress = self.progress.as_mut()?;
        while let Some((token, serial)) = progress.ready.pop_front() {
            let Some(handle) = self.handles.get(token).filter(|handle| handle.serial == serial) else { continue };
            progress.callbacks += 1;
            if !matches!(handle.trigger, Trigger::Io(_) | Trigger::Remote { once: false }) {
                self.stop(token);
            }
            return Some(token);
        }
        None
    }

    /// How long the poll phase may block; `None` is for ever.
    fn poll_timeout(&self, events: &Events) -> Option<Duration> {
        let is_waiting = |(token, serial): &(Token, Serial)| {
            self.handles.get(*token).is_some_and(|handle| handle.serial == *serial && handle.referenced)
        };
        if !self.is_alive() || self.queues.iter().flatten().any(is_waiting) {
            return Some(Duration::ZERO);
        }
        let (due, _) = self.timers.first_key_value()?;
        Some(Duration::from_millis(due.0).saturating_sub(events.elapsed()))
    }

    fn poll_batch(&mut self, progress: &mut Progress, timeout: Option<Duration>, events: &Events) -> io::Result<()> {
        let _idle = events.enter(Activity::Idle);
        // Virtual time leaps to the next timer. It passes really only where something outside may come first.
        let is_alone = || {
            self.handles.0.iter().flatten().all(|handle| matches!(handle.trigger, Trigger::Queue | Trigger::Timer(_)))
        };
        let real_timeout =
            timeout.map(|time| if events.meter().is_some() && is_alone() { Duration::ZERO } else { time });
        match self.poll.poll(&mut self.batch, real_timeout) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => self.batch.clear(),
            result => result?,
        }
        if let (Some(meter), Some(time), true) = (events.meter(), timeout, self.batch.is_empty()) {
            meter.wait(time);
        }
        for event in &self.batch {
            let token = Token(event.token().0);
            if event.token() == WAKER {
                progress.ready.append(&mut self.inbox.notified.lock().expect("no holder panics"));
            } else if let Some(Handle { serial, trigger: Trigger::Io(ready), .. }) = self.handles.get_mut(token) {
                let has_ended = event.is_read_closed() || event.is_error();
                ready.set(Readiness::READABLE, event.is_readable() || has_ended);
                ready.set(Readiness::WRITABLE, event.is_writable() || event.is_write_closed() || event.is_error());
                ready.set(Readiness::BOUNDARY, has_ended || event.is_priority());
                progress.ready.push_back((token, *serial));
            }
        }
        let count = self.batch.iter().count();
        self.polls.events += count;
        self.polls.events_waiting += if timeout == Some(Duration::ZERO) { count } else { 0 };
        let more_may_wait = count == EVENTS_PER_BATCH;
        progress.batches_left = if more_may_wait { progress.batches_left - 1 } else { 0 };
        Ok(())
    }

    /// Reports a phase that ran a callback or may have waited.
    fn report(&self, progress: &Progress, events: &Events) {
        let &Progress { phase, start, callbacks, ticks, microtasks, .. } = progress;
        if events.wants(EventKind::Loop) && (callbacks > 0 || phase == Phase::Poll) {
            let duration = events.elapsed() - start;
            events.emit(Event::Loop { turn: self.turn, phase: phase.name(), callbacks, ticks, microtasks, duration });
        }
    }
}

#[cfg(test)]
mod tests;
