//! `Atomics.wait`, `waitAsync` and `notify`.
//!
//! A waiter may be notified from any thread, but its promise belongs to one. So notifying only marks the waiter,
//! and the host of its engine calls [`settle_async_waits`] between tasks.

use super::atomics::{Access, Operation};
use super::{Typed, validate};
use std::cell::RefCell;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;
use upshift_vm::typed_array::{ElementType, SharedMemory, Waiter};
use upshift_vm::{Args, Attributes, Field, Gc, JsResult, List, Name, Object, Promise, Value, Vm, trace_fields};

struct Wait {
    memory: Arc<SharedMemory>,
    waiter: Arc<Waiter>,
    /// On the engine's clock.
    deadline: Option<Duration>,
}

impl Wait {
    fn time_left(&self, vm: &Vm) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_sub(vm.events.elapsed()))
    }

    /// `None` while it goes on.
    fn outcome(&self, vm: &Vm) -> Option<&'static str> {
        let over = self.waiter.is_notified() || self.time_left(vm) == Some(Duration::ZERO);
        over.then(|| if self.memory.remove_waiter(&self.waiter) { "ok" } else { "timed-out" })
    }
}

/// A waiter that nobody waits for must not use up a notification.
impl Drop for Wait {
    fn drop(&mut self) {
        self.memory.remove_waiter(&self.waiter);
    }
}

struct AsyncWait {
    wait: Wait,
    promise: Field<Gc<Promise>>,
}
trace_fields!(AsyncWait { promise } untraced { wait });

/// Engine state.
#[derive(Default)]
struct AsyncWaits {
    pending: RefCell<Vec<AsyncWait>>,
}
trace_fields!(AsyncWaits { pending });

/// The state of an engine's `Atomics.waitAsync` calls.
pub enum AsyncWaiting {
    Nothing,
    /// Some have just ended, so there may be promise jobs to run.
    Settled,
    /// Until the first of them times out.
    For(Duration),
    Forever,
}

/// Resolves the promises of the `Atomics.waitAsync` calls that have ended.
pub fn settle_async_waits(vm: &Vm) -> AsyncWaiting {
    let pending = &vm.state::<AsyncWaits>().pending;
    if pending.borrow().is_empty() {
        return AsyncWaiting::Nothing;
    }
    let outcomes: Vec<_> = pending.borrow().iter().map(|pending| pending.wait.outcome(vm)).collect();
    let mut ended = List::new(vm);
    for (pending, _) in pending.borrow().iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_some()) {
        ended.push(vm, pending.promise.get());
    }
    let mut outcome = outcomes.iter();
    pending.borrow_mut().retain(|_| outcome.next() == Some(&None));
    for (promise, outcome) in ended.iter().zip(outcomes.into_iter().flatten()) {
        promise.fulfill(vm, vm.intern(outcome).into());
    }
    if !ended.is_empty() {
        return AsyncWaiting::Settled;
    }
    let soonest = pending.borrow().iter().filter_map(|pending| pending.wait.time_left(vm)).min();
    soonest.map_or(AsyncWaiting::Forever, AsyncWaiting::For)
}

/// 25.4.3.1 ValidateIntegerTypedArray, for waiting.
fn waitable(vm: &Vm, value: Value) -> JsResult<(Typed, Option<Arc<SharedMemory>>)> {
    let array = validate(vm, value)?;
    if !matches!(array.element_type, ElementType::Int32 | ElementType::BigInt64) {
        return Err(vm.type_error(format_args!("{value:?} is not an Int32Array or a BigInt64Array")));
    }
    Ok((array, array.existing_buffer().and_then(|buffer| buffer.shared().cloned())))
}

/// 25.4.3.14 DoWait, up to the waiting. The inner error is the outcome of a wait that does not begin.
fn begin(vm: &Vm, args: &Args<'_>, waker: Waker) -> JsResult<Result<Wait, &'static str>> {
    let (array, memory) = waitable(vm, args.get(0))?;
    let memory = memory.ok_or_else(|| vm.type_error(format_args!("{:?} is not a shared typed array", args.get(0))))?;
    let access = Access::new(vm, array, args.get(1))?;
    let expected = array.element_type.encode(vm, args.get(2))?;
    let milliseconds = args.get(3).to_number(vm)?;
    let timeout = Duration::try_from_secs_f64(milliseconds.clamp(0.0, f64::INFINITY) / 1000.0).ok();

    let mut equal = false;
    let waiter = memory.add_waiter(access.byte_index(), waker, || {
        equal = (access.perform(Operation::Load) ^ expected) << (64 - 8 * array.element_type.size()) == 0;
        equal && (milliseconds > 0.0 || milliseconds.is_nan())
    });
    let deadline = timeout.and_then(|timeout| vm.events.elapsed().checked_add(timeout));
    Ok(waiter.map(|waiter| Wait { memory, waiter, deadline }).ok_or(if equal { "timed-out" } else { "not-equal" }))
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// 25.4.13 Atomics.wait ( typedArray, index, value, timeout )
pub(super) fn wait(vm: &Vm, args: &Args<'_>) -> JsResult {
    let block = |wait: Wait| loop {
        match (wait.outcome(vm), wait.time_left(vm)) {
            (Some(outcome), _) => break outcome,
            _ if vm.is_terminating() => break "timed-out",
            (None, Some(left)) => {
                // Another thread may notify, so even virtual time has to pass really.
                thread::park_timeout(left);
                vm.events.meter().filter(|_| !wait.waiter.is_notified()).inspect(|meter| meter.wait(left));
            }
            (None, None) => thread::park(),
        }
    };
    let outcome = begin(vm, args, Arc::new(Unpark(thread::current())).into())?.map_or_else(|outcome| outcome, block);
    vm.check_stack()?;
    Ok(vm.intern(outcome).into())
}

/// 25.4.14 Atomics.waitAsync ( typedArray, index, value, timeout )
pub(super) fn wait_async(vm: &Vm, args: &Args<'_>) -> JsResult {
    let state = vm.state::<AsyncWaits>();
    let value: Value = match begin(vm, args, Waker::noop().clone())? {
        Ok(wait) => {
            let promise = Promise::pending(vm);
            state.pending.borrow_mut().push(AsyncWait { wait, promise: Field::new(promise) });
            promise.into()
        }
        Err(outcome) => vm.intern(outcome).into(),
    };
    let result = Object::new(vm);
    result.put(vm, vm.key("async"), value.is_object(), Attributes::DEFAULT);
    result.put(vm, vm.name(Name::value), value, Attributes::DEFAULT);
    Ok(result.into())
}

/// 25.4.15 Atomics.notify ( typedArray, index, count )
pub(super) fn notify(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, memory) = waitable(vm, args.get(0))?;
    let access = Access::new(vm, array, args.get(1))?;
    let count = args.get(2).defined().map_or(Ok(f64::INFINITY), |count| count.to_integer(vm))?;
    let woken = memory.map_or(0, |memory| memory.notify(access.byte_index(), count as usize));
    if woken > 0 {
        settle_async_waits(vm);
    }
    Ok(woken.into())
}
