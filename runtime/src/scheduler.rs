//! The callbacks behind the event loop's tokens, and the queues that are drained after each of them.

use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use upshift_builtins::collections::{clean_up_registries, clear_kept_objects};
use upshift_vm::{Field, Gc, JsResult, Space, Value, ValueArray, Vm, trace_fields};

use crate::event_loop::{EventLoop, Notifier, Token};
use crate::queue::Queue;
use crate::{addons, rejections};

/// A call that is to be made later: an async context, a function, its `this`, and its arguments.
#[derive(Clone, Copy)]
pub struct Task(Gc<ValueArray>);

impl Task {
    pub fn new(vm: &Vm, function: Value, this: Value, arguments: &[Value]) -> Task {
        Task::of_kind(vm, "task", function, this, arguments)
    }

    /// `kind` is for `async_hooks`.
    pub fn of_kind(vm: &Vm, kind: &'static str, function: Value, this: Value, arguments: &[Value]) -> Task {
        Task::in_context(vm, vm.context_for_callback(kind, this), function, this, arguments)
    }

    /// `async_hooks` does not hear of it.
    #[inline]
    pub fn in_context(vm: &Vm, context: Value, function: Value, this: Value, arguments: &[Value]) -> Task {
        let head = [context, function, this];
        let parts = ValueArray::new_in(vm, Space::Young, &head, head.len() + arguments.len(), Value::UNDEFINED);
        for (index, &argument) in arguments.iter().enumerate() {
            parts.set(head.len() + index, argument);
        }
        Task(parts)
    }

    fn from_word(word: Value) -> Option<Task> {
        word.cast().map(Task)
    }

    fn run(self, vm: &Vm) -> JsResult<()> {
        self.run_with(vm, &self.0.values()[3..])
    }

    fn run_with(self, vm: &Vm, arguments: &[Value]) -> JsResult<()> {
        vm.run_callback(self.0.get(0), || vm.call(self.0.get(1), self.0.get(2), arguments).map(drop))
    }
}

/// Makes the result of another thread's work into a value.
pub type Outcome = Box<dyn FnOnce(&Vm) -> JsResult + Send>;

/// With it, any thread ends a request that the loop is waiting for.
pub struct Completer {
    outcome: Arc<Mutex<Option<Outcome>>>,
    notifier: Notifier,
}

impl Completer {
    pub fn complete(self, outcome: Outcome) {
        *self.outcome.lock().expect("no holder panics") = Some(outcome);
        self.notifier.notify();
    }
}

#[derive(Default)]
pub struct Scheduler {
    /// Made for the first handle.
    event_loop: OnceCell<RefCell<EventLoop>>,
    /// The task of each token. They lie in the heap, so that a scavenge does not visit those that are old.
    tasks: Field<Option<Gc<ValueArray>>>,
    free_tokens: RefCell<Vec<Token>>,
    ticks: Queue,
    /// When the main script, and what it had queued, were done.
    pub loop_start: OnceCell<std::time::Duration>,
    requests: RefCell<FxHashMap<Token, Arc<Mutex<Option<Outcome>>>>>,
}
trace_fields!(Scheduler { tasks, ticks } untraced { event_loop, free_tokens, requests, loop_start });

impl Scheduler {
    pub fn of(vm: &Vm) -> &Scheduler {
        vm.state()
    }

    pub fn next_tick(&self, vm: &Vm, task: Task) {
        self.ticks.push(vm, task.0.into());
    }

    /// Gives `task` a token, for which `start` starts a handle. The token is free again when the handle ends.
    pub fn schedule(&self, vm: &Vm, task: Task, start: impl FnOnce(&mut EventLoop, Token)) -> JsResult<Token> {
        if self.event_loop.get().is_none() {
            let created = EventLoop::new().map_err(|error| vm.error(format_args!("Cannot start the loop: {error}")))?;
            _ = self.event_loop.set(created.into());
        }
        if self.free_tokens.borrow().is_empty() {
            self.grow(vm);
        }
        let token = self.free_tokens.borrow_mut().pop().expect("the table has grown");
        self.tasks.get().expect("the table has grown").set(token.0, task.0.into());
        self.with_loop(|event_loop| start(event_loop, token));
        Ok(token)
    }

    /// A handle that other threads notify.
    pub fn expect(&self, vm: &Vm, task: Task, once: bool) -> JsResult<(Token, Notifier)> {
        let mut notifier = None;
        let token = self.schedule(vm, task, |event_loop, token| notifier = Some(event_loop.expect(token, once)))?;
        Ok((token, notifier.expect("the handle has started")))
    }

    /// Keeps the loop alive until another thread has a result. Then it calls `callback(error, result)`.
    pub fn request(&self, vm: &Vm, callback: Value) -> JsResult<(Token, Completer)> {
        let (token, notifier) = self.expect(vm, Task::new(vm, callback, Value::UNDEFINED, &[]), true)?;
        let outcome = self.requests.borrow_mut().entry(token).or_default().clone();
        Ok((token, Completer { outcome, notifier }))
    }

    fn grow(&self, vm: &Vm) {
        let old = self.tasks.get().unwrap_or(vm.empty_array());
        let new = ValueArray::new(vm, (2 * old.len()).max(16), Value::UNDEFINED);
        new.copy_in(0, old.fields());
        self.tasks.init(Some(new));
        self.free_tokens.borrow_mut().extend((old.len()..new.len()).rev().map(Token));
    }

    /// The async context and the `this` of a token's task.
    pub fn context_and_owner(&self, token: Token) -> Option<[Value; 2]> {
        let task = Task::from_word(*self.tasks.get()?.values().get(token.0)?)?;
        Some([task.0.get(0), task.0.get(2)])
    }

    pub fn cancel(&self, token: Token) {
        self.with_loop(|event_loop| event_loop.stop(token));
        self.requests.borrow_mut().remove(&token);
        self.release(token);
    }

    fn release(&self, token: Token) -> Option<Task> {
        let tasks = self.tasks.get()?;
        let task = Task::from_word(*tasks.values().get(token.0)?)?;
        tasks.set(token.0, Value::UNDEFINED);
        self.free_tokens.borrow_mut().push(token);
        Some(task)
    }

    /// `None` if there has never been a handle.
    pub fn with_loop<T>(&self, body: impl FnOnce(&mut EventLoop) -> T) -> Option<T> {
        self.event_loop.get().map(|event_loop| body(&mut event_loop.borrow_mut()))
    }

    pub fn is_alive(&self) -> bool {
        self.with_loop(|event_loop| event_loop.is_alive()).unwrap_or(false)
    }

    #[inline(never)]
    fn run_first_tick(&self, vm: &Vm) -> JsResult<()> {
        self.ticks.pop().and_then(Task::from_word).expect("there is a tick").run(vm)
    }

    /// Runs the ticks and then the microtasks until both queues are empty, and then reports unhandled rejections.
    #[inline(never)]
    pub fn drain(&self, vm: &Vm) -> JsResult<()> {
        let mut ticks = 0;
        let microtasks = vm.microtasks_run();
        loop {
            while !self.ticks.is_empty() {
                if ticks == 0 || vm.stack_needs_clearing.get() {
                    vm.clear_stack_for_callback();
                }
                ticks += 1;
                self.run_first_tick(vm)?;
            }
            vm.run_microtasks()?;
            if self.ticks.is_empty() && !rejections::report_all(vm)? {
                break;
            }
        }
        vm.async_context.init(Value::UNDEFINED);
        clear_kept_objects(vm);
        self.with_loop(|event_loop| event_loop.note_drained(ticks, vm.microtasks_run() - microtasks));
        Ok(())
    }

    /// Drains the queues. Then, as a task of their own, it runs the callbacks for targets that have been collected.
    pub fn end_task(&self, vm: &Vm) -> JsResult<()> {
        self.drain(vm)?;
        if clean_up_registries(vm)? | addons::after_task(vm)? { self.drain(vm) } else { Ok(()) }
    }

    /// Like `drain`, it has its own frame, so that the loop's keeps nothing of any task.
    #[inline(never)]
    fn dispatch(&self, vm: &Vm, token: Token) -> JsResult<()> {
        if let Some(ready) = self.with_loop(|event_loop| event_loop.readiness(token)).flatten() {
            let task = self.tasks.get().and_then(|tasks| Task::from_word(tasks.get(token.0)));
            return task.expect("an active token has a task").run_with(vm, &[Value::int(ready.bits().into())]);
        }
        let task = self.release(token).expect("an active token has a task");
        let request = self.requests.borrow_mut().remove(&token);
        match request.and_then(|outcome| outcome.lock().expect("no holder panics").take()).map(|outcome| outcome(vm)) {
            None => task.run(vm),
            Some(Ok(result)) => task.run_with(vm, &[Value::NULL, result]),
            Some(Err(throw)) => task.run_with(vm, &[vm.catch(throw)]),
        }
    }

    /// Runs the loop until it is dry. After an uncaught error, another call goes on from there.
    pub fn run(&self, vm: &Vm) -> JsResult<()> {
        loop {
            self.end_task(vm)?;
            // An add-on may have swallowed what was to end this worker.
            if vm.is_terminating() {
                return Err(vm.stack_overflow());
            }
            if crate::waits::settle(vm)? {
                continue;
            }
            self.loop_start.get_or_init(|| vm.events.elapsed());
            let next = self.with_loop(|event_loop| event_loop.next(&vm.events)).unwrap_or(Ok(None));
            let Some(token) = next.map_err(|error| vm.error(format_args!("Cannot poll: {error}")))? else {
                return Ok(());
            };
            vm.clear_stack_for_callback();
            self.dispatch(vm, token)?;
        }
    }
}
