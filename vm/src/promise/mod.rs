//! 27.2 Promise Objects: their state, their reactions, and the queue of microtasks.
//!
//! A reaction is the very cell that later runs as a job, so `then` allocates one promise and one job, and `await` of
//! a promise one job. Resolving functions are made only where a program could see them.

mod capability;
mod hook;
mod job;

pub use capability::Capability;
pub(crate) use job::Microtasks;
pub use job::{Continuation, Settled};

use crate::heap::{Field, Gc, HeapCell, Kind, Space, heap_cell};
use crate::{CommonShape, Intrinsic, JsResult, Layout, Name, Object, Protector, Shape, Value, Vm};
use job::{Action, Job};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Pending,
    Fulfilled,
    Rejected,
}

/// Programs make so many that it has a kind of its own, which the collector scans without a call.
#[repr(C)]
pub struct Promise {
    object: Object,
    /// The result; or, while pending, the newest reaction if there is one.
    value: Field,
    state: Cell<State>,
    handled: Cell<bool>,
}
heap_cell!(Promise);

impl Value {
    /// 27.2.1.6 IsPromise
    #[inline]
    pub fn as_promise(self) -> Option<Gc<Promise>> {
        self.cast()
    }
}

impl Promise {
    pub(crate) const STATE_OFFSET: usize = std::mem::offset_of!(Promise, state);

    /// A pending promise of this realm's `Promise`.
    #[inline]
    pub fn pending(vm: &Vm) -> Gc<Promise> {
        Promise::pending_with_shape(vm, vm.common_shape(CommonShape::Promise))
    }

    pub fn pending_with_prototype(vm: &Vm, prototype: Gc<Object>) -> Gc<Promise> {
        Promise::pending_with_shape(vm, Shape::root(vm, Some(prototype), Layout::of(Kind::Promise)))
    }

    #[inline]
    fn pending_with_shape(vm: &Vm, shape: Gc<Shape>) -> Gc<Promise> {
        let object = Object::blank(vm);
        let promise = Promise { object, value: Field::default(), state: State::Pending.into(), handled: false.into() };
        vm.allocate_shaped(Space::Young, shape, 0, promise)
    }

    #[inline(always)]
    pub fn object(&self) -> Gc<Object> {
        self.object.gc()
    }

    /// What depends on a pending promise that has just one reaction.
    pub(crate) fn only_dependent(&self) -> Option<Value> {
        let job = self.value.get().cast::<Job>().filter(|_| self.state.get() == State::Pending)?;
        job.next.get().is_none().then(|| job.dependent())
    }

    /// 27.2.4.7.1 PromiseResolve, with this realm's `Promise`.
    pub fn resolved(vm: &Vm, value: Value) -> JsResult<Gc<Promise>> {
        if let Some(promise) = value.as_promise()
            && (promise.has_initial_species(vm)
                || value.get(vm, vm.name(Name::constructor))? == vm.intrinsic(Intrinsic::Promise).into())
        {
            return Ok(promise);
        }
        let promise = Promise::pending(vm);
        promise.resolve(vm, value);
        Ok(promise)
    }

    /// Whether its `constructor` and the species of that are surely this realm's `Promise`, with no getter to run.
    #[inline]
    pub fn has_initial_species(&self, vm: &Vm) -> bool {
        self.has_initial_shape(vm) && vm.holds(Protector::PromiseSpecies)
    }

    /// Whether its `then` is surely the builtin of this realm.
    #[inline]
    pub fn has_initial_then(&self, vm: &Vm) -> bool {
        self.has_initial_shape(vm) && vm.holds(Protector::PromiseThen)
    }

    #[inline]
    fn has_initial_shape(&self, vm: &Vm) -> bool {
        self.object().shape_id() == vm.common_shape(CommonShape::Promise).id
    }

    /// `None` while it is pending.
    #[inline]
    pub fn result(&self) -> Option<Settled> {
        match self.state.get() {
            State::Pending => None,
            State::Fulfilled => Some(Ok(self.value.get())),
            State::Rejected => Some(Err(self.value.get())),
        }
    }

    /// \[\[PromiseIsHandled]]
    pub fn is_handled(&self) -> bool {
        self.handled.get()
    }

    /// Keeps a rejection from being reported as unhandled.
    pub fn mark_handled(&self, vm: &Vm) {
        if !self.handled.replace(true) && self.state.get() == State::Rejected {
            vm.host().track_rejection(vm, self.object(), true);
        }
    }

    /// What 27.2.1.3.2 Promise Resolve Functions do. A promise is resolved or rejected only once.
    pub fn resolve(&self, vm: &Vm, resolution: Value) {
        let Some(object) = resolution.as_object() else { return self.fulfill(vm, resolution) };
        let then = if object == self.object() {
            Err(vm.type_error("Chaining cycle detected for promise #<Promise>"))
        } else {
            resolution.get_cached(vm, vm.name(Name::then))
        };
        match then {
            Ok(then) if then.is_callable() => {
                let builtin = resolution.as_promise().is_some_and(|promise| promise.has_initial_then(vm));
                let action = Action::Adopt { promise: self.gc(), then, builtin };
                Job::with_action(vm, action).enqueue(vm, Ok(resolution));
            }
            Ok(_) => self.fulfill(vm, resolution),
            Err(throw) => self.reject(vm, vm.catch(throw)),
        }
    }

    /// 27.2.1.4 FulfillPromise
    #[inline]
    pub fn fulfill(&self, vm: &Vm, value: Value) {
        self.trigger(vm, Ok(value));
    }

    /// 27.2.1.7 RejectPromise
    pub fn reject(&self, vm: &Vm, reason: Value) {
        // What unwinds a terminated script is no error of the program's, which may go on afterwards.
        if vm.is_terminating() {
            return;
        }
        self.trigger(vm, Err(reason));
        if !self.is_handled() {
            vm.host().track_rejection(vm, self.object(), false);
        }
    }

    /// Resolves with a value, or rejects with the pending exception.
    pub fn complete(&self, vm: &Vm, completion: JsResult) {
        match completion {
            Ok(value) => self.resolve(vm, value),
            Err(throw) => self.reject(vm, vm.catch(throw)),
        }
    }

    /// 27.2.1.8 TriggerPromiseReactions, and the change of state.
    fn trigger(&self, vm: &Vm, result: Settled) {
        let state = self.state.replace(if result.is_ok() { State::Fulfilled } else { State::Rejected });
        assert_eq!(state, State::Pending, "a promise settles once");
        let newest = self.value.get().cast();
        self.value.set(self, result.unwrap_or_else(|reason| reason));
        Job::enqueue_in_reverse(vm, newest, result);
    }

    /// 27.2.5.4.1 PerformPromiseThen. A handler that is not callable passes the result on.
    pub fn then(&self, vm: &Vm, on_fulfilled: Value, on_rejected: Value, derived: Option<Capability>) {
        let derived = derived.map(Capability::word);
        self.react(vm, Action::Then { handlers: [on_fulfilled, on_rejected], derived });
    }

    /// Runs `continuation` with `data`, in the current realm, as the job that follows the promise's settling.
    #[inline]
    pub fn when_settled(&self, vm: &Vm, continuation: Continuation, data: Value) {
        self.react(vm, Action::Continue { continuation, data });
    }

    #[inline]
    fn react(&self, vm: &Vm, action: Action) {
        let job = Job::with_action(vm, action);
        match self.result() {
            Some(result) => job.enqueue(vm, result),
            None => {
                job.next.set(&*job, self.value.get().cast());
                self.value.set(self, job.into());
            }
        }
        self.mark_handled(vm);
    }
}

impl Vm {
    /// The first half of 27.7.5.3 Await: `continuation` runs with `data`, such as a generator, once `value` settles.
    /// If this throws, it never does.
    #[inline]
    pub fn await_value(&self, value: Value, continuation: Continuation, data: Value) -> JsResult<()> {
        if value.is_object() {
            Promise::resolved(self, value)?.when_settled(self, continuation, data);
        } else {
            Job::with_action(self, Action::Continue { continuation, data }).enqueue(self, Ok(value));
        }
        Ok(())
    }
}
