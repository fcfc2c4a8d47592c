//! `napi_threadsafe_function`: a queue of calls that any thread fills, and the engine's thread makes.
//!
//! It *closes* when a thread aborts it, when no thread holds it and its queue is empty, or when the engine ends. The engine's
//! thread then finalizes it. The add-on's pointer stays valid until that has happened and every thread has let go, so a thread may
//! outlive the engine and still be told that the function is closing.
//!
//! At most one letter is under way for it, however many calls are queued.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use upshift_runtime::addons::{Scheduler, call_library};
use upshift_vm::{JsResult, Value};

use crate::abi::{Data, Out, required};
use crate::cleanup::{Hook, HookId};
use crate::context::AsyncContext;
use crate::env::{Env, EnvArg, Version};
use crate::handles::Handle;
use crate::mailbox::{Address, EngineOnly};
use crate::references::{Finalize, Finalizer, Reference};
use crate::status::{Outcome, Status};

/// After so many calls, the rest of the loop has its turn.
const CALLS_PER_TASK: usize = 1000;
const NONBLOCKING: c_int = 0;
const ABORT: c_int = 1;

type CallJs = extern "C" fn(Option<&Env>, function: Handle, context: Data, data: Data);

#[derive(Default)]
struct Queue {
    calls: VecDeque<Data>,
    threads: usize,
    /// Of those, how many wait for room.
    waiting: usize,
    is_closing: bool,
    has_letter: bool,
    is_finalized: bool,
    /// The count that stands for the add-on's pointer.
    pointer: Option<Arc<Threadsafe>>,
}

impl Queue {
    /// The caller has a count of its own, so this frees nothing under the lock.
    fn drop_pointer_if_done(&mut self) {
        self.pointer.take_if(|_| self.is_finalized && self.threads == 0);
    }
}

struct Callee {
    env: &'static Env,
    function: Option<&'static Reference>,
    async_context: AsyncContext,
    call_js: Option<CallJs>,
    finalizer: Option<Finalizer>,
    holds_loop: Cell<bool>,
    /// It is taken when finalization begins.
    hook: Cell<Option<HookId>>,
}

pub struct Threadsafe {
    queue: Mutex<Queue>,
    has_room: Condvar,
    /// Zero for no limit.
    capacity: usize,
    context: Data,
    address: Address,
    callee: EngineOnly<Callee>,
}

enum Next {
    Call(Data),
    Rest,
    Finalize,
}

impl Threadsafe {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect("no holder panics")
    }

    fn wake_engine(self: &Arc<Self>, mut queue: MutexGuard<'_, Queue>) {
        if !std::mem::replace(&mut queue.has_letter, true) {
            drop(queue);
            self.post();
        }
    }

    fn post(self: &Arc<Self>) {
        let this = self.clone();
        self.address.post(move |_| this.dispatch());
    }

    fn push(self: &Arc<Self>, data: Data, may_block: bool) -> Outcome {
        let mut queue = self.lock();
        while self.capacity != 0 && queue.calls.len() >= self.capacity && !queue.is_closing {
            Status::QueueFull.unless(may_block)?;
            queue.waiting += 1;
            queue = self.has_room.wait(queue).expect("no holder panics");
            queue.waiting -= 1;
        }
        if queue.is_closing {
            // Being told so counts as the thread's release.
            queue.threads = required(queue.threads.checked_sub(1))?;
            queue.drop_pointer_if_done();
            return Err(Status::Closing.into());
        }
        queue.calls.push_back(data);
        self.wake_engine(queue);
        Ok(())
    }

    fn release(self: &Arc<Self>, aborts: bool) -> Outcome {
        let mut queue = self.lock();
        queue.threads = required(queue.threads.checked_sub(1))?;
        queue.drop_pointer_if_done();
        if !queue.is_closing && (aborts || queue.threads == 0) {
            queue.is_closing = aborts;
            self.has_room.notify_all();
            self.wake_engine(queue);
        }
        Ok(())
    }

    fn next(&self) -> Next {
        let mut queue = self.lock();
        if queue.is_closing {
            return Next::Finalize;
        }
        match queue.calls.pop_front() {
            Some(data) => {
                if queue.waiting > 0 {
                    self.has_room.notify_one();
                }
                Next::Call(data)
            }
            None if queue.threads == 0 => {
                queue.is_closing = true;
                Next::Finalize
            }
            None => {
                queue.has_letter = false;
                Next::Rest
            }
        }
    }

    fn dispatch(self: &Arc<Self>) -> JsResult<()> {
        for _ in 0..CALLS_PER_TASK {
            match self.next() {
                Next::Call(data) => self.call(data).inspect_err(|_| self.post())?,
                Next::Rest => return Ok(()),
                Next::Finalize => return self.finalize(),
            }
        }
        self.post();
        Ok(())
    }

    /// Each call is a callback of its own, after which the queues of ticks and microtasks are drained.
    fn call(&self, data: Data) -> JsResult<()> {
        let Callee { env, function, call_js, .. } = self.callee.0;
        let function = function.and_then(Reference::get);
        self.run_callback(|| match (call_js, function) {
            (Some(call_js), _) => env.enter(|| {
                call_js(Some(env), function.map_or(Handle::NULL, |function| env.handle(function)), self.context, data);
            }),
            (None, Some(function)) if env.can_run_js() => env.vm.call(function, Value::UNDEFINED, &[]).map(drop),
            (None, _) => Ok(()),
        })?;
        if env.can_run_js() { Scheduler::of(env.vm).drain(env.vm) } else { Ok(()) }
    }

    fn run_callback(&self, callback: impl FnOnce() -> JsResult<()>) -> JsResult<()> {
        let Callee { env, async_context, .. } = self.callee.0;
        async_context.run(env.vm, || match callback() {
            Err(throw) if env.version < Version::TEN && env.can_run_js() => {
                call_library(env.vm, "throwFromOldCallback", &[env.vm.catch(throw)]).map(drop)
            }
            result => result,
        })
    }

    /// Closes it, if it is not closed yet. Calls that will not be made are given to the add-on, so that it can free their data.
    pub fn finalize(&self) -> JsResult<()> {
        let callee = &self.callee.0;
        let addons = callee.env.addons;
        let Some(hook) = callee.hook.take() else { return Ok(()) };
        addons.cleanup.remove(hook);
        addons.mailbox.hold(&callee.holds_loop, false);
        let abandoned = {
            let mut queue = self.lock();
            queue.is_closing = true;
            std::mem::take(&mut queue.calls)
        };
        self.has_room.notify_all();
        if let Some(call_js) = callee.call_js {
            abandoned.into_iter().for_each(|data| call_js(None, Handle::NULL, self.context, data));
        }
        let finalized = callee.finalizer.map_or(Ok(()), |finalizer| self.run_callback(|| finalizer.run()));
        let exception = finalized.map_err(|throw| callee.env.vm.catch(throw));
        callee.function.inspect(|function| addons.references.delete(function));
        callee.async_context.destroy(callee.env);
        let mut queue = self.lock();
        queue.is_finalized = true;
        queue.drop_pointer_if_done();
        exception.map_err(|exception| callee.env.vm.rethrow(exception))
    }
}

/// The add-on's pointer.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Pointer(*const Threadsafe);

impl Pointer {
    /// A count for the length of a call, which may give up the pointer's own.
    fn get(self) -> Outcome<Arc<Threadsafe>> {
        Status::InvalidArg.unless(!self.0.is_null())?;
        // SAFETY: it came from an `Arc`, and the queue keeps a count while the add-on may use it.
        Ok(Arc::clone(&ManuallyDrop::new(unsafe { Arc::from_raw(self.0) })))
    }

    fn hold_loop(self, wanted: bool) -> Outcome {
        let this = self.get()?;
        let callee = &this.callee.0;
        callee.env.addons.mailbox.hold(&callee.holds_loop, wanted && callee.hook.get().is_some());
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_threadsafe_function(
    env: EnvArg,
    function: Handle,
    resource: Handle,
    name: Handle,
    capacity: usize,
    threads: usize,
    finalize_data: Data,
    finalize: Option<Finalize>,
    context: Data,
    call_js: Option<CallJs>,
    result: Out<Pointer>,
) -> Status {
    env.call(|env| {
        let function = env.optional(function);
        result.check()?;
        Status::InvalidArg.unless(threads > 0 && function.map_or(call_js.is_some(), Value::is_callable))?;
        let callee = Callee {
            env,
            async_context: AsyncContext::new(env, resource, name)?,
            function: function.map(|function| env.addons.references.add(function, 1)),
            call_js,
            finalizer: Finalizer::new(env, finalize, finalize_data, context),
            holds_loop: Cell::new(false),
            hook: Cell::new(None),
        };
        let this = Arc::new(Threadsafe {
            queue: Mutex::new(Queue { threads, ..Queue::default() }),
            has_room: Condvar::new(),
            capacity,
            context,
            address: env.addons.mailbox.address(),
            callee: EngineOnly(callee),
        });
        this.lock().pointer = Some(this.clone());
        this.callee.0.hook.set(Some(env.addons.cleanup.add(Hook::Threadsafe(this.clone()))));
        let pointer = Pointer(Arc::as_ptr(&this));
        pointer.hold_loop(true)?;
        result.put(pointer)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_threadsafe_function_context(function: Pointer, result: Out<Data>) -> Status {
    Status::of(|| result.put(function.get()?.context))
}

#[unsafe(no_mangle)]
extern "C" fn napi_call_threadsafe_function(function: Pointer, data: Data, mode: c_int) -> Status {
    Status::of(|| function.get()?.push(data, mode != NONBLOCKING))
}

#[unsafe(no_mangle)]
extern "C" fn napi_acquire_threadsafe_function(function: Pointer) -> Status {
    Status::of(|| {
        let this = function.get()?;
        let mut queue = this.lock();
        Status::Closing.unless(!queue.is_closing)?;
        queue.threads += 1;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_release_threadsafe_function(function: Pointer, mode: c_int) -> Status {
    Status::of(|| function.get()?.release(mode == ABORT))
}

#[unsafe(no_mangle)]
extern "C" fn napi_ref_threadsafe_function(_: EnvArg, function: Pointer) -> Status {
    Status::of(|| function.hold_loop(true))
}

#[unsafe(no_mangle)]
extern "C" fn napi_unref_threadsafe_function(_: EnvArg, function: Pointer) -> Status {
    Status::of(|| function.hold_loop(false))
}
