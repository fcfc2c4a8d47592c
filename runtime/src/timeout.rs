//! A time limit on a piece of the program.
//!
//! A watchdog thread terminates the engine, as a worker's parent would, and the engine is revived once the piece has
//! unwound. Others may have asked for termination too: an outer limit, or that parent. Each says so before it stores
//! the stack's limit, and reviving looks at them after it has restored the limit, so no request is lost.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use upshift_ignition::Ignition;
use upshift_vm::{JsResult, Vm, trace_fields};

use crate::worker;

/// For each limit that is running, whether it has expired.
#[derive(Default)]
struct Limits(RefCell<Vec<Arc<AtomicBool>>>);
trace_fields!(Limits {} untraced { 0 });

/// Gives `None` if `body` was stopped because it took longer than `limit`.
pub fn run<T>(vm: &Vm, limit: Duration, body: impl FnOnce() -> JsResult<T>) -> JsResult<Option<T>> {
    // SAFETY: the word is aligned, and outlives the watchdog.
    let stack_limit = unsafe { AtomicUsize::from_ptr(vm.stack_limit.as_ptr()) };
    let usual_limit = stack_limit.load(SeqCst);
    Ignition::of(vm).make_terminable(vm);
    let limits = &vm.state::<Limits>().0;
    let has_expired = Arc::<AtomicBool>::default();
    let result = thread::scope(|scope| {
        // The watchdog wakes when the sender is dropped.
        let (_running, ended) = channel::<()>();
        let engine = thread::current();
        let expired = has_expired.clone();
        let watch = move || {
            if ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                expired.store(true, SeqCst);
                stack_limit.store(Vm::TERMINATING, SeqCst);
                engine.unpark();
            }
        };
        let watchdog = thread::Builder::new().name("timeout".into()).spawn_scoped(scope, watch);
        watchdog.map_err(|error| vm.error(format_args!("Cannot start a thread: {error}")))?;
        limits.borrow_mut().push(has_expired.clone());
        let result = body();
        limits.borrow_mut().pop();
        result
    });
    if !has_expired.load(SeqCst) {
        return result.map(Some);
    }
    _ = result.map_err(|throw| vm.catch(throw));
    stack_limit.store(usual_limit, SeqCst);
    if worker::must_end(vm) || limits.borrow().iter().any(|outer| outer.load(SeqCst)) {
        stack_limit.store(Vm::TERMINATING, SeqCst);
    }
    vm.check_stack().map(|()| None)
}
