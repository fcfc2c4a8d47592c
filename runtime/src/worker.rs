//! Worker threads: each has an engine and a loop of its own, and is stopped by its stack's limit.

use std::cell::{Cell, OnceCell};
use std::os::fd::RawFd;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::Thread;

use rustc_hash::FxHashSet;
use upshift_builtins::date::LocalZone;
use upshift_vm::{Args, JsResult, Member, Throw, Value, Vm, trace_fields};

use crate::bindings::port::Port;
use crate::bindings::{array, handle, process, state_of, string, strings, text, texts};
use crate::event_loop::Notifier;
use crate::options::{self, Options};
use crate::scheduler::{Scheduler, Task};
use crate::{library, node};

/// The exit status of a worker that was terminated.
const TERMINATED: i32 = 1;

pub static MEMBERS: &[Member] = &[
    Member::method("start", 5, start),
    // `checkOptions(words)` gives what is wrong with them, if anything.
    Member::method("checkOptions", 1, |vm, args| {
        let read = Options::default().read_all(&texts(vm, args.get(0))?);
        read.map_or_else(|problem| string(vm, &problem), |()| Ok(Value::UNDEFINED))
    }),
    Member::method("splitOptions", 1, |vm, args| {
        Ok(strings(vm, options::split(&text(vm, args.get(0))?).map_err(|problem| vm.error(problem))?.iter()))
    }),
    // `switchesOf(names)` gives the options that these environment variables stand for when they are 1.
    Member::method("switchesOf", 1, |vm, args| {
        let names = texts(vm, args.get(0))?;
        let rows = options::SWITCHES_IN_ENVIRONMENT.iter().filter(|row| names.iter().any(|name| name == row.0));
        Ok(strings(vm, rows.map(|row| format!("--{}", row.1)).collect::<Vec<_>>().iter()))
    }),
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
    has_ended: bool,
}

#[derive(Default)]
struct Control {
    state: Mutex<State>,
    ended: Condvar,
}

impl Control {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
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
    is_out_of_memory: Cell<bool>,
    control: OnceCell<Arc<Control>>,
    children: std::cell::RefCell<Vec<std::sync::Weak<Control>>>,
    /// What it has opened with `fs` and not closed.
    files: std::cell::RefCell<FxHashSet<RawFd>>,
}
trace_fields!(Identity {} untraced { id, status, is_out_of_memory, control, children, files });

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

/// Terminates the workers that this engine has started. An add-on must be torn down in each before the process ends.
pub fn end_children(vm: &Vm) {
    let children: Vec<_> = vm.state::<Identity>().children.take().iter().filter_map(std::sync::Weak::upgrade).collect();
    children.iter().for_each(|child| child.terminate());
    for child in children.iter().filter(|_| crate::addons::is_any_loaded()) {
        drop(child.ended.wait_while(child.lock(), |state| !state.has_ended));
    }
}

/// Ends this worker, and not the process.
pub fn exit(vm: &Vm, status: i32) -> Throw {
    _ = vm.state::<Identity>().status.set(status);
    vm.stack_limit.set(Vm::TERMINATING);
    vm.stack_overflow()
}

/// Ends a worker whose heap is full. Gives the bytes that it may still use: a builtin that is under way must finish.
pub fn run_out_of_memory(vm: &Vm) -> usize {
    const GRACE_BYTES: usize = 4 << 30;
    let identity = vm.state::<Identity>();
    if !is_worker(vm) || identity.is_out_of_memory.replace(true) {
        return 0;
    }
    _ = identity.status.set(TERMINATED);
    vm.stack_limit.set(Vm::TERMINATING);
    GRACE_BYTES
}

/// `start(port, onExit, words, inheritsOptions, sharesVariables)` gives `[control, id, token]`. The words go on top of
/// this engine's flags. The worker learns all else from the port. `onExit` gets `[status, isOutOfMemory]`.
fn start(vm: &Vm, args: &Args<'_>) -> JsResult {
    static LAST_ID: AtomicU32 = AtomicU32::new(0);
    let mut options = Options::default();
    options.flags = vm.flags.clone();
    if args.get(3).to_boolean() {
        options.node = vm.state::<node::CommandLine>().node_options.borrow().clone();
    }
    options.read_all(&texts(vm, args.get(2))?).map_err(|problem| vm.error(problem))?;
    let variables = if args.get(4).to_boolean() { process::variables(vm).clone() } else { Arc::default() };
    let port = Port::take(vm, args.get(0))?.ok_or_else(|| vm.type_error("The port is closed"))?;
    let (token, completer) = Scheduler::of(vm).request(vm, args.get(1))?;
    let control = Arc::<Control>::default();
    let id = LAST_ID.fetch_add(1, Relaxed) + 1;
    let own = control.clone();
    let zone = LocalZone::of(vm);
    process::uptime(vm);
    let spawned = crate::spawn_engine(vm, options.flags, move |engine| {
        let status = engine.map(|vm| {
            zone.install(&vm);
            vm.state::<node::CommandLine>().node_options.replace(options.node);
            process::adopt_variables(&vm, variables);
            (run(&vm, id, &own, port), vm.state::<Identity>().is_out_of_memory.get())
        });
        own.lock().has_ended = true;
        own.ended.notify_all();
        completer.complete(Box::new(|vm| {
            let (status, is_out_of_memory) = status.map_err(|error| vm.error(error))?;
            Ok(array(vm, &[Value::int(status), is_out_of_memory.into()]))
        }));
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
    crate::addons::tear_down(vm);
    crate::cpu_profile::finish(vm, id).unwrap_or_else(crate::output::complain);
    end_children(vm);
    for fd in identity.files.take() {
        // SAFETY: the program has opened it in this worker, and asks for it to be closed now.
        unsafe { libc::close(fd) };
    }
    identity.status.get().copied().unwrap_or(if vm.is_terminating() { TERMINATED } else { status })
}
