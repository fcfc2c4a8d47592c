//! The event loop, module loading and the host's globals.
//!
//! | module | its job |
//! | --- | --- |
//! | `program`, `script` | what to run; turning text into functions |
//! | `options` | Node's options, and V8's names for the engine's flags |
//! | `modules` | finding and reading ES modules |
//! | `shell`, `node` | the two hosts: their globals, and how each starts a program |
//! | `event_loop` | libuv's phases, with no knowledge of JavaScript |
//! | `scheduler`, `rejections` | the callbacks behind the loop's tokens, and the queues drained after each |
//! | `pool`, `worker`, `timeout` | the thread pool; worker threads; stopping a script that runs too long |
//! | `library`, `bindings` | Node's modules, in `runtime/js`, and the thin layer of Rust under them |
//! | `addons` | the seam for the crate that loads native add-ons |
//! | `codec` | between strings and bytes |
//! | `policy`, `embedded` | the engine in which a policy script runs; one that another program drives |
//! | `inherited` | limits, signal dispositions, and what must be put back for the parent process |
//! | `output`, `report` | the standard streams; uncaught errors |
//! | `allocator` | what becomes of the process when the system refuses Rust memory |
//!
//! Nothing is built before a program touches it: a global such as `console` is a getter that compiles its module and
//! then becomes a plain property.

pub mod addons;
mod allocator;
mod bindings;
mod codec;
pub mod cpu_profile;
pub mod embedded;
pub mod event_loop;
mod inherited;
mod library;
mod modules;
mod node;
pub mod options;
pub mod output;
pub mod policy;
mod pool;
mod program;
mod queue;
mod rejections;
pub mod report;
mod scheduler;
mod script;
mod shell;
mod timeout;
mod typescript;
mod waits;
mod worker;

use std::any::Any;
use std::io;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use upshift_vm::events::CpuClock;
use upshift_vm::flags::Flags;
use upshift_vm::{
    BackgroundJob, Collection, Gc, Host, JsResult, ModuleRequest, ModuleSource, Object, Script, Shortage, Value, Vm,
};

pub use allocator::{Allocator, make_allocation_traceless};
pub use inherited::prepare_process;
use output::complain;
pub use program::{Input, Program};

/// The stack beyond `--stack-size`, for the collector and for the builtins that run when JavaScript has used up its own.
/// Add-ons check no limit, and count on the 8 MB of a main thread in all.
const STACK_MARGIN: usize = 5 << 20;
/// As when Node aborts for the same reason.
const OUT_OF_MEMORY: i32 = 134;
/// The date at which the virtual clock starts: 2020-01-01T00:00:00Z.
const VIRTUAL_EPOCH: Duration = Duration::from_secs(1_577_836_800);

/// The host of an engine that [`run`] is given. Its state lies in the engine.
pub struct Runtime {
    /// For the engines of other threads.
    pub create_engine: fn(Flags) -> io::Result<Box<Vm>>,
    /// `None` in a build without Node-API.
    pub load_addon: Option<addons::Loader>,
}

impl Runtime {
    fn of(vm: &Vm) -> &Runtime {
        (vm.host() as &dyn Any).downcast_ref().expect("it is the host")
    }
}

/// A thread with the stack that an engine needs.
pub fn engine_thread(flags: &Flags) -> std::thread::Builder {
    std::thread::Builder::new().name("engine".into()).stack_size((flags.stack_size << 10) + STACK_MARGIN)
}

/// Runs `body` in a new engine, on a new thread. It records nothing, whatever its flags.
fn spawn_engine(vm: &Vm, flags: Flags, body: impl FnOnce(io::Result<Box<Vm>>) + Send + 'static) -> JsResult<()> {
    let create = Runtime::of(vm).create_engine;
    let flags = Flags {
        events: None,
        cpu_time: None,
        record_listings: false,
        record_facts: false,
        record_slow_paths: false,
        record_schedule: None,
        replay_schedule: None,
        save_profile: None,
        load_profile: None,
        ..flags
    };
    let spawned = engine_thread(&flags).spawn(move || body(create(flags)));
    spawned.map(drop).map_err(|error| vm.error(format_args!("Cannot start a thread: {error}")))
}

impl Host for Runtime {
    fn now(&self, vm: &Vm) -> f64 {
        let time = match vm.events.meter() {
            Some(_) => VIRTUAL_EPOCH + vm.events.elapsed(),
            None => (SystemTime::now() - vm.events.uncharged_time()).duration_since(UNIX_EPOCH).unwrap_or_default(),
        };
        time.as_millis() as f64
    }

    fn track_rejection(&self, vm: &Vm, promise: Gc<Object>, handled: bool) {
        rejections::track(vm, promise.into(), handled);
    }

    fn out_of_memory(&self, vm: &Vm, shortage: Shortage) -> ! {
        let limit = vm.flags.max_old_space_size;
        match shortage {
            Shortage::Limit => {
                complain(format_args!("JavaScript heap out of memory: the limit is {limit} MB (--max-old-space-size)"));
            }
            Shortage::CellSize => complain("JavaScript heap out of memory: an array is longer than any can be"),
            Shortage::System => allocator::report_refusal(),
        }
        exit(vm, OUT_OF_MEMORY)
    }

    fn grace_bytes(&self, vm: &Vm) -> usize {
        worker::run_out_of_memory(vm)
    }

    fn collected(&self, vm: &Vm, kind: Collection, pause: Duration) {
        bindings::heap::note_collection(vm, kind, pause);
    }

    fn run_in_background(&self, vm: &Vm, name: &'static str, job: BackgroundJob, callback: Value) -> JsResult<()> {
        pool::perform(vm, callback, (name, Vec::new()), || Ok(pool::Data::Later(job()))).map(drop)
    }

    fn script_url(&self, vm: &Vm, name: &str) -> Option<String> {
        modules::url_of_module(vm, name)
    }

    fn import_dynamically(&self, vm: &Vm, script: &Script, request: &ModuleRequest) -> JsResult<Option<Value>> {
        modules::import_dynamically(vm, script, request)
    }

    fn exit(&self, vm: &Vm, status: i32) -> ! {
        exit(vm, status)
    }

    fn resolve_module(&self, vm: &Vm, request: &ModuleRequest, referrer: Option<&str>) -> JsResult<String> {
        modules::resolve(vm, request, referrer)
    }

    fn load_module(&self, vm: &Vm, name: &str, r#type: Option<&str>) -> JsResult<ModuleSource> {
        modules::load(vm, name, r#type)
    }

    fn fill_import_meta(&self, vm: &Vm, name: &str, meta: Gc<Object>) {
        modules::fill_import_meta(vm, name, meta);
    }
}

/// Runs a program until its event loop is dry or an error is not caught. Returns the exit status.
pub fn run(vm: &Vm, program: &Program) -> i32 {
    // The next frames last as long as the program does.
    vm.clear_dead_stack();
    let status = if vm.flags.shell { shell::run(vm, program) } else { node::run(vm, program) };
    worker::end_children(vm);
    finish(vm, status)
}

/// Ends the process at once, with the event stream complete.
pub fn exit(vm: &Vm, status: i32) -> ! {
    worker::end_children(vm);
    std::process::exit(finish(vm, status))
}

/// Likewise, but by `SIGABRT`.
fn abort(vm: &Vm) -> ! {
    finish(vm, OUT_OF_MEMORY);
    std::process::abort()
}

/// Closes the profile, the schedule and the event stream. A run that lost a part of any has failed.
pub fn finish(vm: &Vm, status: i32) -> i32 {
    inherited::restore();
    let profile = cpu_profile::finish(vm, worker::id(vm)).inspect_err(|error| complain(error));
    let schedule = vm.interpreter().finish(vm).inspect_err(|error| complain(error));
    let events = vm.events.finish(vm.heap.usage().peak).inspect_err(|error| {
        complain(format_args!("cannot write {}: {error}", vm.flags.events.as_deref().unwrap_or_default()))
    });
    let cpu_time = vm.flags.cpu_time.iter().try_for_each(|path| {
        let text = format!("{}\n", CpuClock::of_this_thread().elapsed().as_micros());
        std::fs::write(path, text).inspect_err(|error| complain(format_args!("cannot write {path}: {error}")))
    });
    if status == 0 && (profile.is_err() || schedule.is_err() || events.is_err() || cpu_time.is_err()) {
        1
    } else {
        status
    }
}
