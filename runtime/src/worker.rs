//! Worker threads: each has an engine and a loop of its own, and is stopped by its stack's limit.

use std::cell::{Cell, OnceCell};
use std::os::fd::RawFd;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::Thread;

use rustc_hash::FxHashSet;
use upshift_builtins::date::LocalZone;
use upshift_vm::{Args, JsResult, Member, Throw, Value, Vm, trace_fields};

use crate::bindings::port::Port;
use crate::bindings::{array, handle, process, state_of};
use crate::event_loop::Notifier;
use crate::scheduler::{Scheduler, Task};
use crate::{library, node};

/// The exit status of a worker that was terminated.
const TERMINATED: i32 = 1;

pub static MEMBERS: &[Member] = &[
    Member::method("start", 2, start),
    Member::method("terminate", 1, |vm, args| {
        state_of::<Arc<Control>>(vm, args.get(0))?.0.terminate();
        Ok(Value::UNDEFINED)
    }),
    Member::method("setTracked", 2, |vm, args| {
        let fd = args.get(0).to_int32(vm)?;
        let mut files = vm.state::<Identity>().files.borrow_mut();
        Ok(if args.get(1).to_boolean() { files.insert(fd) } else { files.remove(&fd) }.into())
    }),
    Member::method("threadId", 0, |vm, _| Ok(vm.state::<Identity>().id.get().into())),
];

/// The parts of a running engine that another thread may touch.
struct Reach {
    stack_limit: usize,
    thread: Thread,
    event_loop: Notifier,
}

#[derive(Default)]
struct State {
    reach: Option<Reach>,
    is_terminated: bool,
}

#[derive(Default)]
struct Control(Mutex<State>);

impl Control {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }

    fn terminate(&self) {
        let mut state = self.lock();
        state.is_terminated = true;
        let Some(Reach { stack_limit, thread, event_loop }) = &state.reach else { return };
        // SAFETY: the worker takes its reach away, under this lock, before its engine goes.
        unsafe { AtomicUsize::from_ptr(*stack_limit as *mut usize) }.store(Vm::TERMINATING, Relaxed);
        thread.unpark();
        event_loop.notify();
    }
}

/// Engine state.
#[derive(Default)]
struct Identity {
    /// 0 on the main thread.
    id: Cell<u32>,
    /// What it gave `process.exit`.
    status: OnceCell<i32>,
    control: OnceCell<Arc<Control>>,
    children: std::cell::RefCell<Vec<std::sync::Weak<Control>>>,
    /// What it has opened with `fs` and not closed.
    files: std::cell::RefCell<FxHashSet<RawFd>>,
}
trace_fields!(Identity {} untraced { id, status, control, children, files });

pub fn is_worker(vm: &Vm) -> bool {
    vm.state::<Identity>().id.get() != 0
}

/// 0 on the main thread.
pub fn id(vm: &Vm) -> u32 {
    vm.state::<Identity>().id.get()
}

/// Whether another thread may hold one of this engine's buffers.
pub fn has_peers(vm: &Vm) -> bool {
    is_worker(vm) || !vm.state::<Identity>().children.borrow().is_empty()
}

/// Whether this is a worker that has exited, or that its parent has terminated.
pub fn must_end(vm: &Vm) -> bool {
    let identity = vm.state::<Identity>();
    identity.status.get().is_some() || identity.control.get().is_some_and(|control| control.lock().is_terminated)
}

/// Ends this worker, and not the process.
pub fn exit(vm: &Vm, status: i32) -> Throw {
    _ = vm.state::<Identity>().status.set(status);
    vm.stack_limit.set(Vm::TERMINATING);
    vm.stack_overflow()
}

/// `start(port, onExit)` gives `[control, id, token]`. The worker learns all else from the port.
fn start(vm: &Vm, args: &Args<'_>) -> JsResult {
    static LAST_ID: AtomicU32 = AtomicU32::new(0);
    let port = Port::take(vm, args.get(0))?.ok_or_else(|| vm.type_error("The port is closed"))?;
    let (token, completer) = Scheduler::of(vm).request(vm, args.get(1))?;
    let control = Arc::<Control>::default();
    let id = LAST_ID.fetch_add(1, Relaxed) + 1;
    let own = control.clone();
    let zone = LocalZone::of(vm);
    let node_options = vm.state::<node::CommandLine>().node_options.borrow().clone();
    process::uptime(vm);
    let spawned = crate::spawn_engine(vm, move |engine| {
        let status = engine.map(|vm| {
            zone.install(&vm);
            vm.state::<node::CommandLine>().node_options.replace(node_options);
            run(&vm, id, &own, port)
        });
        completer.complete(Box::new(|vm| status.map(Value::int).map_err(|error| vm.error(error))));
    });
    spawned.inspect_err(|_| Scheduler::of(vm).cancel(token))?;
    let mut children = vm.state::<Identity>().children.borrow_mut();
    children.retain(|child| child.strong_count() > 0);
    children.push(Arc::downgrade(&control));
    Ok(array(vm, &[handle(vm, control), id.into(), token.0.into()]))
}

fn run(vm: &Vm, id: u32, control: &Arc<Control>, port: Port) -> i32 {
    let identity = vm.state::<Identity>();
    let scheduler = Scheduler::of(vm);
    identity.id.set(id);
    _ = identity.control.set(control.clone());
    vm.is_terminable.set(true);
    node::define_globals(vm);
    let started = (|| {
        // It only wakes the loop: by then, any call throws.
        let wake = Task::new(vm, vm.intrinsic(upshift_vm::Intrinsic::FunctionPrototype).into(), Value::UNDEFINED, &[]);
        let (token, event_loop) = scheduler.expect(vm, wake, true)?;
        scheduler.with_loop(|event_loop| event_loop.set_referenced(token, false));
        let mut state = control.lock();
        if state.is_terminated {
            return Err(exit(vm, TERMINATED));
        }
        state.reach =
            Some(Reach { stack_limit: vm.stack_limit.as_ptr() as usize, thread: std::thread::current(), event_loop });
        drop(state);
        library::call(vm, "internal/worker", "main", &[port.into_value(vm)]).map(drop)
    })();
    let status = node::run_after(vm, started);
    control.lock().reach = None;
    crate::cpu_profile::finish(vm, id).unwrap_or_else(crate::output::complain);
    identity.children.take().iter().filter_map(std::sync::Weak::upgrade).for_each(|child| child.terminate());
    for fd in identity.files.take() {
        // SAFETY: the program has opened it in this worker, and asks for it to be closed now.
        unsafe { libc::close(fd) };
    }
    identity.status.get().copied().unwrap_or(if vm.is_terminating() { TERMINATED } else { status })
}
