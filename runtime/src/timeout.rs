//! Stopping a piece of the program, at a time limit or on `SIGINT`.
//!
//! A watchdog thread terminates the engine, as a worker's parent would, and the engine is revived once the piece has
//! unwound. Others may have asked for termination too: an outer limit, or that parent. Each says so before it stores
//! the stack's limit, and reviving looks at them after it has restored the limit, so no request is lost.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst, fence};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use upshift_ignition::Ignition;
use upshift_vm::{JsResult, Vm, trace_fields};

use crate::worker;

/// For each limit that is running, why it has stopped its piece, if it has.
#[derive(Default)]
struct Limits(RefCell<Vec<Arc<OnceLock<Stop>>>>);
trace_fields!(Limits {} untraced { 0 });

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Timeout,
    Interrupt,
}

/// A handler can wake no thread safely, so it sets this, and the watchdog looks this often.
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
const LOOK_INTERVAL: Duration = Duration::from_millis(20);
/// How many pieces of the main thread are catching `SIGINT`. It stops the innermost.
static CATCHERS: AtomicUsize = AtomicUsize::new(0);

/// Catches `SIGINT` while it lives.
struct Catcher {
    depth: usize,
    previous: libc::sighandler_t,
}

impl Catcher {
    fn handler() -> libc::sighandler_t {
        extern "C" fn note(_: libc::c_int) {
            IS_INTERRUPTED.store(true, SeqCst);
        }
        note as extern "C" fn(libc::c_int) as libc::sighandler_t
    }

    fn new() -> Catcher {
        IS_INTERRUPTED.store(false, SeqCst);
        // SAFETY: the handler only stores to an atomic.
        let previous = unsafe { libc::signal(libc::SIGINT, Catcher::handler()) };
        Catcher { depth: CATCHERS.fetch_add(1, SeqCst) + 1, previous }
    }

    fn has_caught(&self) -> bool {
        CATCHERS.load(SeqCst) == self.depth && IS_INTERRUPTED.swap(false, SeqCst)
    }
}

impl Drop for Catcher {
    fn drop(&mut self) {
        CATCHERS.fetch_sub(1, SeqCst);
        // SAFETY: each of the two has been this signal's handler.
        unsafe {
            let current = libc::signal(libc::SIGINT, self.previous);
            // The piece has added or removed a listener of the signal.
            if current != Catcher::handler() {
                libc::signal(libc::SIGINT, current);
            }
        }
    }
}

/// Gives `None` once the sender of `ended` is dropped.
fn await_stop(ended: &Receiver<()>, limit: Duration, catcher: Option<&Catcher>) -> Option<Stop> {
    let start = Instant::now();
    loop {
        let left = limit.saturating_sub(start.elapsed());
        let time = if catcher.is_some() { left.min(LOOK_INTERVAL) } else { left };
        if ended.recv_timeout(time) != Err(RecvTimeoutError::Timeout) {
            return None;
        }
        if time == left {
            return Some(Stop::Timeout);
        }
        if catcher.is_some_and(Catcher::has_caught) {
            return Some(Stop::Interrupt);
        }
    }
}

/// Gives what `body` does, or why it was stopped. No signal reaches a worker.
pub fn run<T>(
    vm: &Vm,
    limit: Duration,
    heeds_sigint: bool,
    body: impl FnOnce() -> JsResult<T>,
) -> JsResult<Result<T, Stop>> {
    let catcher = (heeds_sigint && !worker::is_worker(vm)).then(Catcher::new);
    let catcher = catcher.as_ref();
    // SAFETY: the word is aligned, and outlives the watchdog.
    let stack_limit = unsafe { AtomicUsize::from_ptr(vm.stack_limit.as_ptr()) };
    let usual_limit = stack_limit.load(SeqCst);
    Ignition::of(vm).make_terminable(vm);
    let limits = &vm.state::<Limits>().0;
    let own_stop = Arc::<OnceLock<Stop>>::default();
    let result = thread::scope(|scope| {
        // The watchdog wakes when the sender is dropped.
        let (_running, ended) = channel::<()>();
        let engine = thread::current();
        let stop = own_stop.clone();
        let watch = move || {
            if let Some(reason) = await_stop(&ended, limit, catcher) {
                _ = stop.set(reason);
                stack_limit.store(Vm::TERMINATING, SeqCst);
                engine.unpark();
            }
        };
        let watchdog = thread::Builder::new().name("timeout".into()).spawn_scoped(scope, watch);
        watchdog.map_err(|error| vm.error(format_args!("Cannot start a thread: {error}")))?;
        limits.borrow_mut().push(own_stop.clone());
        let result = body();
        limits.borrow_mut().pop();
        result
    });
    let Some(&reason) = own_stop.get() else { return result.map(Ok) };
    _ = result.map_err(|throw| vm.catch(throw));
    stack_limit.store(usual_limit, SeqCst);
    fence(SeqCst);
    if worker::must_end(vm) || limits.borrow().iter().any(|outer| outer.get().is_some()) {
        stack_limit.store(Vm::TERMINATING, SeqCst);
    }
    vm.check_stack().map(|()| Err(reason))
}
