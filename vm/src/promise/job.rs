//! 27.2.2 Promise Jobs, and the queue that runs them.

use super::{Capability, Promise};
use crate::events::Work;
use crate::heap::{Field, Gc, Header, HeapCell, Kind, Space, Word, blank_header, heap_cell};
use crate::{JsResult, Realm, Value, Vm};
use std::cell::Cell;
use std::mem::transmute;

/// A promise's value, or the reason for which it was rejected.
pub type Settled = Result<Value, Value>;

/// A reaction in Rust: `(vm, data, result)`. What it throws is an uncaught error.
pub type Continuation = fn(&Vm, Value, Settled) -> JsResult<()>;

#[derive(Clone, Copy)]
pub(super) enum Action {
    /// 27.2.2.1 NewPromiseReactionJob. The handlers are for fulfillment and for rejection.
    Then {
        handlers: [Value; 2],
        derived: Option<Value>,
    },
    /// 27.2.2.2 NewPromiseResolveThenableJob, whose argument is the thenable.
    Adopt {
        promise: Gc<Promise>,
        then: Value,
        /// `then` is this realm's `Promise.prototype.then`.
        builtin: bool,
    },
    Continue {
        continuation: Continuation,
        data: Value,
    },
}

/// The bits of the word in a job's header.
const THEN: u32 = 1;
const ADOPT: u32 = 1 << 1;
const BUILTIN: u32 = 1 << 2;
const REJECTED: u32 = 1 << 3;
/// With this bit, the address of a continuation is no pointer to the collector.
const DISGUISE: u64 = 1 << 63;

impl Action {
    #[inline(always)]
    fn pack(self) -> (u32, [u64; 3]) {
        match self {
            Action::Then { handlers, derived } => (THEN, [derived.to_word(), handlers[0].bits(), handlers[1].bits()]),
            Action::Adopt { promise, then, builtin } => {
                (if builtin { ADOPT | BUILTIN } else { ADOPT }, [promise.to_word(), then.bits(), 0])
            }
            Action::Continue { continuation, data } => (0, [data.bits(), continuation as usize as u64 | DISGUISE, 0]),
        }
    }

    /// # Safety
    /// The arguments are from `pack`, but for `REJECTED` and for cells that have moved.
    #[inline(always)]
    unsafe fn unpack(bits: u32, [first, second, third]: [u64; 3]) -> Action {
        // SAFETY: each word is read as the type that it was written as.
        unsafe {
            if bits & THEN != 0 {
                let handlers = [Value::from_bits(second), Value::from_bits(third)];
                Action::Then { handlers, derived: transmute::<u64, Option<Value>>(first) }
            } else if bits & ADOPT != 0 {
                let promise = transmute::<u64, Gc<Promise>>(first);
                Action::Adopt { promise, then: Value::from_bits(second), builtin: bits & BUILTIN != 0 }
            } else {
                let continuation = transmute::<*const (), Continuation>((second & !DISGUISE) as *const ());
                Action::Continue { continuation, data: Value::from_bits(first) }
            }
        }
    }
}

/// One line of the cache, all of whose words are traced: the collector scans it without a call.
#[repr(C)]
pub(super) struct Job {
    header: Header,
    /// The reaction that was added before this one; or, in the queue, the job after it.
    pub next: Field<Option<Gc<Job>>>,
    realm: Field<Gc<Realm>>,
    action: [Cell<u64>; 3],
    argument: Field,
    async_context: Field,
}
heap_cell!(Job);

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
        match job.next.get() {
            Some(next) => next.prefetch_for_run(),
            None => self.last.init(None),
        }
        // A dead job in old space would otherwise keep all the later ones alive.
        job.next.init(None);
        Some(job)
    }
}

impl Job {
    #[inline(always)]
    pub(super) fn with_action(vm: &Vm, action: Action) -> Gc<Job> {
        let async_context = Field::new(vm.context_for_callback("job", Value::UNDEFINED));
        let (bits, words) = action.pack();
        let job = Job {
            header: blank_header(),
            next: Field::default(),
            realm: Field::new(vm.realm()),
            action: words.map(Cell::new),
            argument: Field::default(),
            async_context,
        };
        vm.allocate(Space::Young, Kind::Job, bits, 0, job)
    }

    #[inline(always)]
    fn action(&self) -> Action {
        // SAFETY: `with_action` packed them.
        unsafe { Action::unpack(self.header.word.get(), self.action.each_ref().map(Cell::get)) }
    }

    #[inline(always)]
    fn is_rejected(&self) -> bool {
        self.header.word.get() & REJECTED != 0
    }

    /// The jobs of a long queue, and their handlers and promises, have left the cache.
    #[inline(always)]
    fn prefetch_for_run(&self) {
        for word in [self.next.raw(), &self.action[0], &self.action[1]] {
            upshift_gc::prefetch(word.get() as usize);
        }
    }

    /// A job gets one argument in its life.
    #[inline]
    fn set_argument(&self, result: Settled) {
        if result.is_err() {
            self.header.word.update(|bits| bits | REJECTED);
        }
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
        let function = match self.action() {
            Action::Then { handlers, .. } => handlers[usize::from(self.is_rejected())],
            Action::Adopt { then, .. } => then,
            Action::Continue { data, .. } => data,
        };
        let realm = function.as_function().map_or(self.realm.get(), |function| function.data().realm);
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
        match self.action() {
            Action::Continue { data, .. } => data,
            Action::Then { derived, .. } => derived.unwrap_or_default(),
            Action::Adopt { promise, .. } => promise.into(),
        }
    }

    fn run(&self, vm: &Vm) -> JsResult<()> {
        let argument = self.argument.get();
        let rejected = self.is_rejected();
        let result = if rejected { Err(argument) } else { Ok(argument) };
        match self.action() {
            Action::Continue { continuation, data } => continuation(vm, data, result),
            Action::Then { handlers, derived } => {
                let handler = handlers[usize::from(rejected)].as_function();
                let completion = handler.map(|handler| handler.call(vm, Value::UNDEFINED, &[argument]));
                let Some(derived) = derived.map(Capability::from_word) else {
                    return completion.transpose().map(drop);
                };
                match completion.map_or(result, |completion| completion.map_err(|throw| vm.catch(throw))) {
                    Ok(value) => derived.resolve(vm, value),
                    Err(reason) => derived.reject(vm, reason),
                }
            }
            Action::Adopt { promise, then, builtin } => {
                if let Some(source) = argument.as_promise().filter(|source| builtin && source.has_initial_species(vm)) {
                    source.then(vm, Value::UNDEFINED, Value::UNDEFINED, Some(Capability::Direct(promise)));
                    return Ok(());
                }
                let [resolve, reject] = promise.resolving_functions(vm);
                let called = vm.call(then, argument, &[resolve, reject]);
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
        let action = Action::Continue { continuation, data };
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
        let result = self.run_callback(job.async_context.get(), || self.in_realm(job.realm.get(), || job.run(self)));
        self.microtasks.subject.init(Value::UNDEFINED);
        result
    }
}
