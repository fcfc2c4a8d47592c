//! A background thread that runs the most urgent job first.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;

/// Passes over large graphs recurse. Only the pages that they touch cost memory.
const STACK_SIZE: usize = 256 << 20;
const NOT_POISONED: &str = "jobs run outside the lock";

type Job<R> = Box<dyn FnOnce() -> R + Send>;

/// A job's place in the queue: by priority, then by age. The greatest is the next to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64, Reverse<u64>);

struct Queue<R> {
    waiting: BTreeMap<Ticket, Job<R>>,
    submitted: u64,
    /// Jobs that are waiting or running.
    unfinished: usize,
    finished: Vec<thread::Result<R>>,
    closed: bool,
}

struct Shared<R> {
    queue: Mutex<Queue<R>>,
    changed: Condvar,
    has_finished: AtomicBool,
}

/// The thread starts with the first job. Dropping this discards the waiting jobs, and does not wait for the one
/// that is running, so a job must own all that it reads.
pub struct CompilerThread<R> {
    shared: Arc<Shared<R>>,
    started: Cell<bool>,
}

impl<R: Send + 'static> Default for CompilerThread<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Send + 'static> CompilerThread<R> {
    pub fn new() -> Self {
        let queue = Queue { waiting: BTreeMap::new(), submitted: 0, unfinished: 0, finished: vec![], closed: false };
        let shared = Shared { queue: Mutex::new(queue), changed: Condvar::new(), has_finished: AtomicBool::new(false) };
        Self { shared: Arc::new(shared), started: Cell::new(false) }
    }

    /// The highest priority runs first; equal ones run in order. If no thread can be started, the job runs now.
    pub fn submit(&self, priority: u64, job: Job<R>) -> Ticket {
        if !self.started.get() {
            let shared = self.shared.clone();
            let builder = thread::Builder::new().name("compiler".into()).stack_size(STACK_SIZE);
            self.started.set(builder.spawn(move || while shared.run_next() {}).is_ok());
        }
        let mut queue = self.shared.lock();
        queue.submitted += 1;
        queue.unfinished += 1;
        let ticket = Ticket(priority, Reverse(queue.submitted));
        queue.waiting.insert(ticket, job);
        drop(queue);
        self.shared.changed.notify_all();
        if !self.started.get() {
            self.shared.run_next();
        }
        ticket
    }

    /// Drops a job that has not started, and says whether that was so.
    pub fn withdraw(&self, ticket: Ticket) -> bool {
        let mut queue = self.shared.lock();
        if queue.waiting.remove(&ticket).is_none() {
            return false;
        }
        queue.unfinished -= 1;
        true
    }

    /// Whether `take_finished` has something to return. One atomic load.
    #[inline]
    pub fn has_finished(&self) -> bool {
        self.shared.has_finished.load(Ordering::Relaxed)
    }

    /// The results so far, in the order in which they were made. A job's panic continues here.
    pub fn take_finished(&self) -> Vec<R> {
        let finished = {
            let mut queue = self.shared.lock();
            self.shared.has_finished.store(false, Ordering::Relaxed);
            std::mem::take(&mut queue.finished)
        };
        finished.into_iter().map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))).collect()
    }

    /// Blocks until every job has finished.
    pub fn wait_idle(&self) {
        drop(self.shared.wait_while(|queue| queue.unfinished > 0));
    }
}

impl<R> Shared<R> {
    fn lock(&self) -> MutexGuard<'_, Queue<R>> {
        self.queue.lock().expect(NOT_POISONED)
    }

    fn wait_while(&self, condition: fn(&mut Queue<R>) -> bool) -> MutexGuard<'_, Queue<R>> {
        self.changed.wait_while(self.lock(), condition).expect(NOT_POISONED)
    }

    /// Waits for a job and runs it. Returns false once the queue is closed.
    fn run_next(&self) -> bool {
        let next = self.wait_while(|queue| queue.waiting.is_empty() && !queue.closed).waiting.pop_last();
        let Some((_, job)) = next else { return false };
        let result = catch_unwind(AssertUnwindSafe(job));
        let mut queue = self.lock();
        queue.finished.push(result);
        queue.unfinished -= 1;
        self.has_finished.store(true, Ordering::Relaxed);
        self.changed.notify_all();
        true
    }
}

impl<R> Drop for CompilerThread<R> {
    fn drop(&mut self) {
        let mut queue = self.shared.lock();
        queue.closed = true;
        queue.waiting.clear();
        self.shared.changed.notify_all();
    }
}
