//! `napi_ref`, and finalizers.
//!
//! A reference is a slot outside the heap, which is strong while its count is not zero. Each finalizer lies in one, and is due once
//! the slot is empty. The collector only empties slots: finalizers run later, between tasks, where the program can run.
//!
//! A scavenge visits only the *recent* references, whose values may be young, so it costs nothing for those that have settled.
//! References are reused and never freed. A list may therefore name one that has since become another, and whoever reads the
//! list asks the reference again.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use upshift_vm::{Field, JsResult, Trace, Tracer, Value};

use crate::abi::{Data, Out, required};
use crate::addons::lasting;
use crate::env::{Env, EnvArg, Version};
use crate::handles::Handle;
use crate::mailbox::EngineOnly;
use crate::status::{Outcome, Status};

const CHUNK: usize = 256;

pub type Finalize = extern "C" fn(&Env, data: Data, hint: Data);

#[derive(Clone, Copy)]
pub struct Finalizer {
    env: &'static Env,
    callback: Finalize,
    data: Data,
    hint: Data,
}

impl Finalizer {
    pub fn new(env: &'static Env, callback: Option<Finalize>, data: Data, hint: Data) -> Option<Finalizer> {
        Some(Finalizer { env, callback: callback?, data, hint })
    }

    pub fn run(self) -> JsResult<()> {
        self.env.enter(|| (self.callback)(self.env, self.data, self.hint))
    }
}

/// Orders references by age, and tells one use of a slot from the next. It is zero in a free one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Serial(u64);

#[derive(Default)]
pub struct Reference {
    value: Field<Option<Value>>,
    serial: Cell<Serial>,
    finalizer: Cell<Option<Finalizer>>,
    count: Cell<u32>,
    /// The add-on has no pointer to it, so it is deleted when it has been finalized.
    is_ours: Cell<bool>,
    is_recent: Cell<bool>,
}

impl Reference {
    #[inline]
    pub fn get(&self) -> Option<Value> {
        self.value.get()
    }

    pub fn ticket(&'static self) -> Ticket {
        Ticket(self, self.serial.get())
    }

    fn is_due(&self) -> bool {
        self.get().is_none() && self.finalizer.get().is_some()
    }

    fn visit(&self, tracer: &mut Tracer) {
        if self.count.get() == 0 { tracer.visit_weak(self.value.raw(), 0) } else { self.value.trace(tracer) }
    }
}

/// A reference that may have been deleted since.
#[derive(Clone, Copy)]
pub struct Ticket(&'static Reference, Serial);

impl Ticket {
    fn reference(self) -> Option<&'static Reference> {
        (self.0.serial.get() == self.1).then_some(self.0)
    }
}

/// The finalizers of memory that the engine has let go of.
#[derive(Default)]
struct Returned {
    has_any: AtomicBool,
    tickets: Mutex<Vec<EngineOnly<Ticket>>>,
}

/// Dropping it, on any thread and even in a collection, makes a finalizer due.
pub struct Lender(Arc<Returned>, EngineOnly<Ticket>);

impl Drop for Lender {
    fn drop(&mut self) {
        self.0.tickets.lock().expect("no holder panics").push(self.1);
        self.0.has_any.store(true, SeqCst);
    }
}

#[derive(Default)]
pub struct References {
    chunks: RefCell<Vec<Box<[Reference]>>>,
    free: RefCell<Vec<&'static Reference>>,
    last_serial: Cell<Serial>,
    recent: RefCell<Vec<&'static Reference>>,
    /// Whether there has been a collection, and a major one, since due finalizers were last looked for.
    has_collected: Cell<bool>,
    has_marked: Cell<bool>,
    returned: Arc<Returned>,
    due: RefCell<VecDeque<&'static Reference>>,
    /// Those that have promised to leave the program alone: see [`References::run_basic_finalizers`].
    due_basic: RefCell<VecDeque<&'static Reference>>,
}

impl Trace for References {
    fn trace(&self, tracer: &mut Tracer) {
        self.has_collected.set(true);
        if tracer.is_major() {
            self.has_marked.set(true);
            self.for_each(|reference| reference.visit(tracer));
        } else {
            self.sift_recent();
            self.recent.borrow().iter().for_each(|reference| reference.visit(tracer));
        }
    }
}

impl References {
    fn for_each(&self, mut body: impl FnMut(&'static Reference)) {
        // SAFETY: chunks stay.
        self.chunks.borrow().iter().flatten().for_each(|reference| body(unsafe { lasting(reference) }));
    }

    #[cold]
    fn grow(&self) {
        let chunk: Box<[Reference]> = (0..CHUNK).map(|_| Reference::default()).collect();
        // SAFETY: chunks stay.
        self.free.borrow_mut().extend(chunk.iter().rev().map(|reference| unsafe { lasting(reference) }));
        self.chunks.borrow_mut().push(chunk);
    }

    pub fn add(&self, value: Value, count: u32) -> &'static Reference {
        if self.free.borrow().is_empty() {
            self.grow();
        }
        let reference = self.free.borrow_mut().pop().expect("there is a new chunk");
        self.last_serial.update(|Serial(last)| Serial(last + 1));
        reference.serial.set(self.last_serial.get());
        reference.value.init(Some(value));
        reference.count.set(count);
        reference.is_ours.set(false);
        if value.is_young() && !reference.is_recent.replace(true) {
            self.recent.borrow_mut().push(reference);
        }
        reference
    }

    /// Has `finalizer` run when `target` has died. If the add-on wants the reference, it must delete it too.
    pub fn watch(&self, target: Value, finalizer: Finalizer, result: Out<&Reference>) -> &'static Reference {
        let reference = self.add(target, 0);
        reference.finalizer.set(Some(finalizer));
        reference.is_ours.set(!result.is_wanted());
        result.offer(reference);
        reference
    }

    /// A finalizer that waits for no collection, and so runs at the end at the latest.
    pub fn add_held(&self, finalizer: Finalizer) -> &'static Reference {
        let reference = self.add(Value::UNDEFINED, 1);
        reference.finalizer.set(Some(finalizer));
        reference
    }

    pub fn lender(&self, finalizer: Finalizer) -> Lender {
        let reference = self.add_held(finalizer);
        reference.is_ours.set(true);
        Lender(self.returned.clone(), EngineOnly(reference.ticket()))
    }

    /// Its finalizer will not run.
    pub fn delete(&self, reference: &'static Reference) {
        if reference.serial.take() != Serial::default() {
            reference.value.init(None);
            reference.finalizer.set(None);
            self.free.borrow_mut().push(reference);
        }
    }

    pub fn cancel_finalizer(&self, ticket: Ticket) {
        match ticket.reference() {
            Some(reference) if reference.is_ours.get() => self.delete(reference),
            Some(reference) => reference.finalizer.set(None),
            None => {}
        }
    }

    fn queue_if_due(&self, reference: &'static Reference) {
        if let Some(finalizer) = reference.finalizer.get().filter(|_| reference.get().is_none()) {
            let queue = if finalizer.env.version == Version::EXPERIMENTAL { &self.due_basic } else { &self.due };
            queue.borrow_mut().push_back(reference);
        }
    }

    /// Takes from the recent references those whose values have died or grown old.
    fn sift_recent(&self) {
        self.recent.borrow_mut().retain(|reference| {
            self.queue_if_due(reference);
            reference.is_recent.set(reference.get().is_some_and(Value::is_young));
            reference.is_recent.get()
        });
    }

    #[inline]
    fn find_due(&self) {
        if self.has_collected.get() || self.returned.has_any.load(SeqCst) {
            self.search();
        }
    }

    #[cold]
    fn search(&self) {
        if self.has_marked.take() {
            // All that are due are found again.
            self.due.take();
            self.due_basic.take();
            self.for_each(|reference| self.queue_if_due(reference));
        } else if self.has_collected.get() {
            self.sift_recent();
        }
        self.has_collected.set(false);
        self.returned.has_any.store(false, SeqCst);
        let returned = std::mem::take(&mut *self.returned.tickets.lock().expect("no holder panics"));
        for reference in returned.into_iter().filter_map(|ticket| ticket.0.reference()) {
            reference.value.init(None);
            self.queue_if_due(reference);
        }
    }

    /// The finalizer may delete the reference, so nothing touches that afterwards.
    fn finalize(&self, reference: &'static Reference) -> JsResult<()> {
        let finalizer = reference.finalizer.take();
        reference.value.init(None);
        if reference.is_ours.get() {
            self.delete(reference);
        }
        finalizer.map_or(Ok(()), Finalizer::run)
    }

    fn run_queue(&self, queue: &RefCell<VecDeque<&'static Reference>>) -> JsResult<bool> {
        let has_any = !queue.borrow().is_empty();
        let due = std::iter::from_fn(|| queue.borrow_mut().pop_front()).filter(|reference| reference.is_due());
        for reference in due {
            self.finalize(reference)?;
        }
        Ok(has_any)
    }

    /// Returns whether there were any. It stops at one that throws, and the next call runs the rest.
    pub fn run_due_finalizers(&self) -> JsResult<bool> {
        self.find_due();
        Ok(self.run_queue(&self.due_basic)? | self.run_queue(&self.due)?)
    }

    /// Node runs the finalizers of an experimental add-on inside its collections, so that a long task frees memory too. Here they
    /// run before the next call of such an add-on.
    #[inline(never)]
    pub fn run_basic_finalizers(&self) -> JsResult<()> {
        self.find_due();
        self.run_queue(&self.due_basic).map(drop)
    }

    /// Runs all of an add-on's finalizers, the newest first, and then those that they have added.
    pub fn finalize_all(&self, env: &Env) {
        loop {
            let mut tickets = Vec::new();
            self.for_each(|reference| {
                if reference.finalizer.get().is_some_and(|finalizer| std::ptr::eq(finalizer.env, env)) {
                    tickets.push(reference.ticket());
                }
            });
            if tickets.is_empty() {
                return;
            }
            tickets.sort_unstable_by_key(|ticket| ticket.1);
            for reference in tickets.into_iter().rev().filter_map(Ticket::reference) {
                _ = self.finalize(reference).map_err(|throw| env.vm.catch(throw));
            }
        }
    }
}

fn can_be_weak(value: Value) -> bool {
    value.is_object() || value.as_symbol().is_some()
}

/// A value that cannot be held weakly is let go of when the count reaches zero.
fn set_count(reference: &Reference, count: u32) -> u32 {
    reference.count.set(count);
    reference.value.init(reference.get().filter(|&value| count > 0 || can_be_weak(value)));
    count
}

fn step_count(reference: Option<&Reference>, step: i32, result: Out<u32>) -> Outcome {
    let reference = required(reference)?;
    let count = Status::GenericFailure.if_none(reference.count.get().checked_add_signed(step))?;
    result.offer(reference.get().map_or(0, |_| set_count(reference, count)));
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_reference(env: EnvArg, value: Handle, count: u32, result: Out<&Reference>) -> Status {
    env.call(|env| {
        let value = env.value(value)?;
        result.check()?;
        Status::InvalidArg.unless(env.version >= Version::TEN || can_be_weak(value))?;
        let reference = env.addons.references.add(value, count);
        set_count(reference, count);
        result.put(reference)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_delete_reference(env: EnvArg, reference: Option<&'static Reference>) -> Status {
    env.call(|env| required(reference).map(|reference| env.addons.references.delete(reference)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_reference_ref(env: EnvArg, reference: Option<&Reference>, result: Out<u32>) -> Status {
    env.call(|_| step_count(reference, 1, result))
}

#[unsafe(no_mangle)]
extern "C" fn napi_reference_unref(env: EnvArg, reference: Option<&Reference>, result: Out<u32>) -> Status {
    env.call(|_| step_count(reference, -1, result))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_reference_value(env: EnvArg, reference: Option<&Reference>, result: Out<Handle>) -> Status {
    env.call(|env| result.put(required(reference)?.get().map_or(Handle::NULL, |value| env.handle(value))))
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_finalizer(
    env: EnvArg,
    object: Handle,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<&Reference>,
) -> Status {
    env.call(|env| {
        let object = required(env.value(object)?.as_object())?;
        let finalizer = required(Finalizer::new(env, finalize, data, hint))?;
        env.addons.references.watch(object.into(), finalizer, result);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_post_finalizer(env: EnvArg, finalize: Option<Finalize>, data: Data, hint: Data) -> Status {
    env.call(|env| {
        let references = &env.addons.references;
        let reference = references.add_held(required(Finalizer::new(env, finalize, data, hint))?);
        reference.is_ours.set(true);
        let ticket = reference.ticket();
        env.addons
            .mailbox
            .defer(move |_| ticket.reference().map_or(Ok(()), |reference| references.finalize(reference)));
        Ok(())
    })
}
