//! The few functions of libuv that add-ons use beside Node-API: waking the loop, work on the pool, and `threads`.
//!
//! An add-on allocates libuv's structures itself. These are the starts of them, in libuv 1's layout, with our own fields where
//! libuv has private ones.

mod threads;

use std::cell::{Cell, OnceCell};
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use upshift_vm::{JsResult, Vm, trace_fields};

use crate::abi::{Data, Out};
use crate::addons::{Addons, lasting};
use crate::env::EnvArg;
use crate::mailbox::{Address, EngineOnly, Mailbox};
use crate::status::Status;
use crate::work;

/// In `uv_handle_type`.
const ASYNC_HANDLE: c_int = 1;
/// In `uv_req_type`.
const WORK_REQUEST: c_int = 7;

/// `uv_loop_t`. Engine state.
#[derive(Default)]
#[repr(C)]
struct Loop {
    data: Cell<Data>,
    vm: OnceCell<&'static Vm>,
}
trace_fields!(Loop {} untraced { data, vm });

impl Loop {
    fn vm(&self) -> &'static Vm {
        self.vm.get().expect("no add-on has the loop before that is set")
    }

    fn mailbox(&self) -> &'static Mailbox {
        &Addons::of(self.vm()).mailbox
    }
}

thread_local! {
    static DEFAULT_LOOP: Cell<Option<&'static Loop>> = const { Cell::new(None) };
}

/// Makes the engine's loop the default one of this thread.
pub fn adopt_thread(vm: &Vm) {
    // SAFETY: they are the engine and its state.
    let (vm, event_loop) = unsafe { (lasting(vm), lasting(vm.state::<Loop>())) };
    _ = event_loop.vm.set(vm);
    DEFAULT_LOOP.set(Some(event_loop));
}

/// Runs a callback that has no environment. What it leaves pending in any is uncaught.
fn run_callback(vm: &Vm, callback: impl FnOnce()) -> JsResult<()> {
    let addons = Addons::of(vm);
    addons.handles.in_scope(|| addons.callback_scopes.run_outside(callback));
    addons.envs.borrow().iter().try_for_each(|env| env.throw_pending())
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_uv_event_loop(env: EnvArg, result: Out<&Loop>) -> Status {
    env.call(|env| result.put(env.vm.state()))
}

#[unsafe(no_mangle)]
extern "C" fn uv_default_loop() -> Option<&'static Loop> {
    DEFAULT_LOOP.get()
}

type HandleCallback = extern "C" fn(*mut AsyncHandle);

/// What a letter needs of a handle. The handle itself may have been closed and freed before the letter arrives.
struct Signal {
    address: Address,
    is_sent: AtomicBool,
    is_closing: AtomicBool,
}

/// `uv_async_t`, which is the only kind of handle here.
#[repr(C)]
struct AsyncHandle {
    data: Data,
    event_loop: &'static Loop,
    kind: c_int,
    callback: Option<HandleCallback>,
    holds_loop: Cell<bool>,
    is_closing: AtomicBool,
    /// It has a count until the handle is closed.
    signal: *const Signal,
}

/// It leaves `data` as it is.
#[unsafe(no_mangle)]
unsafe extern "C" fn uv_async_init(
    event_loop: &'static Loop,
    handle: *mut AsyncHandle,
    callback: Option<HandleCallback>,
) -> c_int {
    let signal = Signal { address: event_loop.mailbox().address(), is_sent: false.into(), is_closing: false.into() };
    let signal = Arc::into_raw(Arc::new(signal));
    let (holds_loop, is_closing) = Default::default();
    // SAFETY: libuv's structure is larger.
    unsafe {
        let data = (&raw const (*handle).data).read_volatile();
        handle.write(AsyncHandle { data, event_loop, kind: ASYNC_HANDLE, callback, holds_loop, is_closing, signal });
        uv_ref(&*handle);
    }
    0
}

/// Calls that come before the callback has begun lead to one.
#[unsafe(no_mangle)]
unsafe extern "C" fn uv_async_send(pointer: *mut AsyncHandle) -> c_int {
    // SAFETY: the add-on keeps a handle until it is closed.
    let handle = unsafe { &*pointer };
    let Some(callback) = handle.callback.filter(|_| !handle.is_closing.load(SeqCst)) else { return 0 };
    // SAFETY: the handle has its count.
    let signal = Arc::clone(&ManuallyDrop::new(unsafe { Arc::from_raw(handle.signal) }));
    if !signal.is_sent.swap(true, SeqCst) {
        let pointer = EngineOnly(pointer);
        signal.clone().address.post(move |vm| {
            signal.is_sent.store(false, SeqCst);
            if signal.is_closing.load(SeqCst) { Ok(()) } else { run_callback(vm, || callback(pointer.take())) }
        });
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn uv_close(pointer: *mut AsyncHandle, callback: Option<HandleCallback>) {
    // SAFETY: the add-on keeps a handle until the callback runs.
    let handle = unsafe { &*pointer };
    if handle.is_closing.swap(true, SeqCst) {
        return;
    }
    uv_unref(handle);
    let signal = handle.signal;
    // SAFETY: the handle has its count.
    unsafe { &*signal }.is_closing.store(true, SeqCst);
    handle.event_loop.mailbox().defer(move |vm| {
        // SAFETY: this is that count.
        drop(unsafe { Arc::from_raw(signal) });
        run_callback(vm, || callback.into_iter().for_each(|callback| callback(pointer)))
    });
}

#[unsafe(no_mangle)]
extern "C" fn uv_ref(handle: &AsyncHandle) {
    handle.event_loop.mailbox().hold(&handle.holds_loop, !handle.is_closing.load(SeqCst));
}

#[unsafe(no_mangle)]
extern "C" fn uv_unref(handle: &AsyncHandle) {
    handle.event_loop.mailbox().hold(&handle.holds_loop, false);
}

#[unsafe(no_mangle)]
extern "C" fn uv_is_closing(handle: &AsyncHandle) -> c_int {
    handle.is_closing.load(SeqCst).into()
}

/// `uv_work_t`
#[repr(C)]
struct WorkRequest {
    data: Data,
    kind: c_int,
    reserved: [usize; 6],
    event_loop: *const Loop,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn uv_queue_work(
    event_loop: &Loop,
    request: *mut WorkRequest,
    execute: Option<extern "C" fn(*mut WorkRequest)>,
    complete: Option<extern "C" fn(*mut WorkRequest, c_int)>,
) -> c_int {
    let Some(execute) = execute else { return -libc::EINVAL };
    // SAFETY: libuv's structure is larger.
    unsafe {
        (&raw mut (*request).kind).write(WORK_REQUEST);
        (&raw mut (*request).event_loop).write(event_loop);
    }
    let vm = event_loop.vm();
    let carried = EngineOnly(request);
    let execute = move || execute(carried.take());
    let complete = move |vm: &Vm| run_callback(vm, || complete.into_iter().for_each(|complete| complete(request, 0)));
    work::submit(vm, execute, complete).map_err(|throw| vm.catch(throw)).map_or(-libc::EAGAIN, |_| 0)
}
