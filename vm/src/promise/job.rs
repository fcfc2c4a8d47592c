//! 27.2.2 Promise Jobs, and the queue that runs them.

use super::{Capability, Promise};
use crate::events::Work;
use crate::heap::{Field, Gc, HeapCell, Record, Trace, Tracer};
use crate::{JsResult, Realm, Value, Vm};
use std::cell::Cell;

/// A promise's value, or the reason for which it was rejected.
pub type Settled = Result<Value, Value>;

/// A reaction in Rust: `(vm, data, result)`. What it throws is an uncaught error.
pub type Continuation = fn(&Vm, Value, Settled) -> JsResult<()>;

pub(super) enum Action {
    /// 27.2.2.1 NewPromiseReactionJob. The handlers are for fulfillment and for rejection.
    Then {
        handlers: [Field; 2],
        derived: Field<Option<Value>>,
    },
    /// 27.2.2.2 NewPromiseResolveThenableJob, whose argument is the thenable.
    Adopt {
        promise: Field<Gc<Promise>>,
        then: Field,
        /// `then` is this realm's `Promise.prototype.then`.
        builtin: bool,
    },
    Continue {
        continuation: Continuation,
        data: Field,
    },
}

pub(super) struct JobData {
    /// The reaction that was added before this one; or, in the queue, the job after it.
    pub next: Field<Option<Gc<Job>>>,
    realm: Gc<Realm>,
    action: Action,
    argument: Field,
    async_context: Field,
    rejected: Cell<bool>,
}

pub(super) type Job = Record<JobData>;

impl Trace for JobData {
    fn trace(&self, tracer: &mut Tracer) {
        self.next.trace(tracer);
        self.argument.trace(tracer);
        self.async_context.trace(tracer);
        tracer.visit_old(self.realm.cell());
        match &self.action {
            Action::Then { handlers, derived } => {
                handlers.trace(tracer);
                derived.trace(tracer);
            }
            Action::Adopt { promise, then, .. } => {
                promise.trace(tracer);
                then.trace(tracer);
            }
            Action::Continue { data, .. } => data.trace(tracer),
        }
    }
}

/// The jobs are linked through the heap, so that a scavenge does not visit those that are old.
#[derive(Default)]
pub(crate) struct Microtasks {
    first: Field<Option<Gc<Job>>>,
    last: Field<Option<Gc<Job>>>,
    /// For stack traces: the [`Job::dependent`] of the job that is running.
    pub subject: Field,
    /// How many have run.
    count: Cell<u64>,
    /// In the engine's queue: some realm has one of its own.
    has_rivals: Cell<bool>,
}
crate::trace_fields!(Microtasks { first, last, subject } untraced { count, has_rivals });

impl Microtasks {
    #[inline(always)]
    fn append(&self, job: Gc<Job>) {
        match self.last.get() {
            Some(before) => before.next.set(&*before, Some(job)),
            None => self.first.init(Some(job)),
        }
        self.last.init(Some(job));
    }

    fn is_empty(&self) -> bool {
        self.first.get().is_none()
    }

    #[inline(always)]
    fn take(&self) -> Option<Gc<Job>> {
        let job = self.first.get()?;
        self.first.init(job.next.get());
        if job.next.get().is_none() {
            self.last.init(None);
        }
        // A dead job in old space would otherwise keep all the later ones alive.
        job.next.init(None);
        Some(job)
    }
}

impl Job {
    #[inline]
    pub(super) fn with_action(vm: &Vm, action: Action) -> Gc<Job> {
        let (next, argument) = Default::default();
        Record::new(
            vm,
            JobData {
                next,
                realm: vm.realm(),
                action,
                argument,
                async_context: Field::new(vm.context_for_callback("job", Value::UNDEFINED)),
                rejected: false.into(),
            },
        )
    }

    #[inline]
    fn set_argument(&self, result: Settled) {
        self.rejected.set(result.is_err());
        self.argument.set(self, result.unwrap_or_else(|reason| reason));
    }

    #[inline]
    pub(super) fn enqueue(&self, vm: &Vm, result: Settled) {
        self.set_argument(result);
        self.join_queue(vm);
    }

    #[inline(always)]
    fn join_queue(&self, vm: &Vm) {
        if vm.microtasks.has_rivals.get() { self.join_queue_of_realm(vm) } else { vm.microtasks.append(self.gc()) }
    }

    /// That is the realm of the function that the job calls, or else of the one that made the job.
    #[cold]
    fn join_queue_of_realm(&self, vm: &Vm) {
        let function = match &self.action {
            Action::Then { handlers, .. } => handlers[usize::from(self.rejected.get())].get(),
            Action::Adopt { then, .. } => then.get(),
            Action::Continue { data, .. } => data.get(),
        };
        let realm = function.as_function().map_or(self.realm, |function| function.data().realm);
        realm.microtasks.get().unwrap_or(&vm.microtasks).append(self.gc());
        realm.remember();
    }

    /// Queues a promise's reactions, oldest first.
    pub(super) fn enqueue_in_reverse(vm: &Vm, newest: Option<Gc<Job>>, result: Settled) {
        let mut older = newest;
        let mut reversed = None;
        while let Some(job) = older {
            older = job.next.get();
            job.next.set(&*job, reversed.replace(job));
            job.set_argument(result);
        }
        while let Some(job) = reversed {
            reversed = job.next.get();
            job.next.init(None);
            job.join_queue(vm);
        }
    }

    /// What goes on once this job has run: a continuation's data, or a promise.
    pub(super) fn dependent(&self) -> Value {
        match &self.action {
            Action::Continue { data, .. } => data.get(),
            Action::Then { derived, .. } => derived.get().unwrap_or_default(),
            Action::Adopt { promise, .. } => promise.get().into(),
        }
    }

    fn run(&self, vm: &Vm) -> JsResult<()> {
        let argument = self.argument.get();
        let rejected = self.rejected.get();
        let result = if rejected { Err(argument) } else { Ok(argument) };
        match &self.action {
            Action::Continue { continuation, data } => continuation(vm, data.get(), result),
            Action::Then { handlers, derived } => {
                let handler = handlers[usize::from(rejected)].get().as_function();
                let completion = handler.map(|handler| handler.call(vm, Value::UNDEFINED, &[argument]));
                let Some(derived) = derived.get().map(Capability::from_word) else {
                    return completion.transpose().map(drop);
                };
                match completion.map_or(result, |completion| completion.map_err(|throw| vm.catch(throw))) {
                    Ok(value) => derived.resolve(vm, value),
                    Err(reason) => derived.reject(vm, reason),
                }
            }
            Action::Adopt { promise, then, builtin } => {
                let promise = promise.get();
                if let Some(source) = argument.as_promise().filter(|source| *builtin && source.has_initial_species(vm))
                {
                    source.then(vm, Value::UNDEFINED, Value::UNDEFINED, Some(Capability::Direct(promise)));
                    return Ok(());
                }
                let [resolve, reject] = promise.resolving_functions(vm);
                let called = vm.call(then.get(), argument, &[resolve, reject]);
                called.or_else(|throw| vm.call(reject, Value::UNDEFINED, &[vm.catch(throw)])).map(drop)
            }
        }
    }
}

impl Vm {
    /// Queues a call of `callback` with no arguments, as `queueMicrotask` does.
    pub fn enqueue_microtask(&self, callback: Value) {
        self.enqueue_continuation(|vm, callback, _| vm.call(callback, Value::UNDEFINED, &[]).map(drop), callback);
    }

    /// Queues `continuation`, which runs in the current realm with `data` and a result of `undefined`.
    pub fn enqueue_continuation(&self, continuation: Continuation, data: Value) {
        let action = Action::Continue { continuation, data: Field::new(data) };
        Job::with_action(self, action).enqueue(self, Ok(Value::UNDEFINED));
    }

    pub fn microtasks_run(&self) -> u64 {
        self.microtasks.count.get()
    }

    /// Runs jobs until there is none. It stops at one that throws; another call runs the rest.
    pub fn run_microtasks(&self) -> JsResult<()> {
        /// A job that lasts is likely to be one of the first after a task, and should find no stale words beneath it.
        const EARLY_JOBS: usize = 4;
        let mut count = 0;
        while !self.microtasks.is_empty() {
            if count < EARLY_JOBS || self.stack_needs_clearing.get() {
                self.clear_stack_for_callback();
            }
            count += 1;
            self.run_first_job(&self.microtasks)?;
        }
        Ok(())
    }

    /// From now on, the jobs of `realm` wait for [`Vm::run_microtasks_of`].
    pub fn separate_microtasks_of(&self, realm: Gc<Realm>) {
        realm.microtasks.get_or_init(Microtasks::default);
        self.microtasks.has_rivals.set(true);
    }

    /// Like [`Vm::run_microtasks`], for the jobs that wait in `realm`. If the engine is terminated, the rest are lost.
    pub fn run_microtasks_of(&self, realm: Gc<Realm>) -> JsResult<()> {
        let Some(queue) = realm.microtasks.get() else { return Ok(()) };
        let context = self.async_context.get();
        let mut result = Ok(());
        while !queue.is_empty() && result.is_ok() {
            // Taking a job stores the next one in the realm.
            realm.remember();
            result = self.check_stack().and_then(|()| self.run_first_job(queue));
        }
        self.async_context.init(context);
        while self.is_terminating() && queue.take().is_some() {}
        result
    }

    /// It has its own frame, so that the loop's keeps nothing of any job.
    #[inline(never)]
    fn run_first_job(&self, queue: &Microtasks) -> JsResult<()> {
        let Some(job) = queue.take() else { return Ok(()) };
        self.microtasks.count.update(|count| count + 1);
        self.charge(Work::BuiltinStep, 12);
        self.microtasks.subject.init(job.dependent());
        let result = self.run_callback(job.async_context.get(), || self.in_realm(job.realm, || job.run(self)));
        self.microtasks.subject.init(Value::UNDEFINED);
        result
    }
}
