//! Running a program as Node does.

use std::cell::RefCell;
use std::path::Path;

use upshift_vm::{Attributes, JsResult, JsString, Member, Throw, Value, Vm, trace_fields};

use crate::bindings::{self, string};
use crate::library::{self, lazy_global};
use crate::options::NodeOptions;
use crate::output::complain;
use crate::report::Uncaught;
use crate::scheduler::Scheduler;
use crate::{Input, Program, addons, modules, worker};

/// The exit status when a listener for uncaught errors throws.
const HANDLER_FAILED: i32 = 7;

static GLOBALS: &[Member] = &[
    lazy_global!("console", "console"),
    lazy_global!("process", "process"),
    lazy_global!("setTimeout" from "timers"),
    lazy_global!("setInterval" from "timers"),
    lazy_global!("clearTimeout" from "timers"),
    lazy_global!("clearInterval" from "timers"),
    Member::method("queueMicrotask", 1, bindings::tasks::queue_microtask),
    lazy_global!("Buffer" from "buffer"),
    lazy_global!("atob" from "buffer"),
    lazy_global!("btoa" from "buffer"),
    lazy_global!("performance" from "perf_hooks"),
    lazy_global!("Performance" from "perf_hooks"),
    lazy_global!("PerformanceEntry" from "perf_hooks"),
    lazy_global!("PerformanceMark" from "perf_hooks"),
    lazy_global!("PerformanceMeasure" from "perf_hooks"),
    lazy_global!("PerformanceObserver" from "perf_hooks"),
    lazy_global!("PerformanceObserverEntryList" from "perf_hooks"),
    lazy_global!("PerformanceResourceTiming" from "perf_hooks"),
    lazy_global!("URL" from "internal/url"),
    lazy_global!("URLSearchParams" from "internal/url"),
    lazy_global!("TextEncoder" from "internal/encoding"),
    lazy_global!("TextDecoder" from "internal/encoding"),
    lazy_global!("Event" from "internal/event-target"),
    lazy_global!("CustomEvent" from "internal/event-target"),
    lazy_global!("EventTarget" from "internal/event-target"),
    lazy_global!("AbortController" from "internal/abort"),
    lazy_global!("AbortSignal" from "internal/abort"),
    lazy_global!("DOMException" from "internal/dom-exception"),
    lazy_global!("structuredClone" from "internal/clone"),
    lazy_global!("BroadcastChannel" from "internal/broadcast"),
    lazy_global!("MessageChannel" from "internal/port"),
    lazy_global!("MessagePort" from "internal/port"),
    lazy_global!("MessageEvent" from "internal/port"),
    lazy_global!("CloseEvent" from "internal/web/socket/events"),
    lazy_global!("ErrorEvent" from "internal/web/socket/events"),
    lazy_global!("WebSocket" from "internal/web/socket/client"),
    lazy_global!("Navigator" from "internal/web/navigator"),
    lazy_global!("navigator" from "internal/web/navigator"),
    lazy_global!("Blob" from "internal/web/blob"),
    lazy_global!("File" from "internal/web/blob"),
    lazy_global!("fetch" from "internal/web/fetch/fetch"),
    lazy_global!("FormData" from "internal/web/fetch/form-data"),
    lazy_global!("Headers" from "internal/web/fetch/headers"),
    lazy_global!("Request" from "internal/web/fetch/request"),
    lazy_global!("Response" from "internal/web/fetch/response"),
    lazy_global!("ReadableStream" from "stream/web"),
    lazy_global!("ReadableStreamDefaultReader" from "stream/web"),
    lazy_global!("ReadableStreamBYOBReader" from "stream/web"),
    lazy_global!("ReadableStreamBYOBRequest" from "stream/web"),
    lazy_global!("ReadableByteStreamController" from "stream/web"),
    lazy_global!("ReadableStreamDefaultController" from "stream/web"),
    lazy_global!("TransformStream" from "stream/web"),
    lazy_global!("TransformStreamDefaultController" from "stream/web"),
    lazy_global!("WritableStream" from "stream/web"),
    lazy_global!("WritableStreamDefaultWriter" from "stream/web"),
    lazy_global!("WritableStreamDefaultController" from "stream/web"),
    lazy_global!("ByteLengthQueuingStrategy" from "stream/web"),
    lazy_global!("CountQueuingStrategy" from "stream/web"),
    lazy_global!("TextEncoderStream" from "stream/web"),
    lazy_global!("TextDecoderStream" from "stream/web"),
    lazy_global!("CompressionStream" from "stream/web"),
    lazy_global!("DecompressionStream" from "stream/web"),
    lazy_global!("crypto", |vm| library::export(vm, "internal/webcrypto/crypto", "webcrypto")),
    lazy_global!("Crypto" from "internal/webcrypto/crypto"),
    lazy_global!("CryptoKey" from "internal/webcrypto/key"),
    lazy_global!("SubtleCrypto" from "internal/webcrypto/subtle"),
    lazy_global!("QuotaExceededError" from "internal/dom-exception"),
];

static NODE_LOOP: &[Member] =
    &[lazy_global!("setImmediate" from "timers"), lazy_global!("clearImmediate" from "timers")];

static BROWSER_LOOP: &[Member] = &[
    lazy_global!("requestAnimationFrame" from "internal/frames"),
    lazy_global!("cancelAnimationFrame" from "internal/frames"),
    lazy_global!("window", |vm| Ok(vm.global().into())),
    lazy_global!("self", |vm| Ok(vm.global().into())),
];

/// `process.execArgv`, and `process.argv` after the engine's path.
#[derive(Default)]
pub struct CommandLine {
    pub options: RefCell<Vec<String>>,
    pub arguments: RefCell<Vec<String>>,
    pub node_options: RefCell<NodeOptions>,
}
trace_fields!(CommandLine {} untraced { options, arguments, node_options });

pub fn define_globals(vm: &Vm) {
    vm.global().define_members(vm, GLOBALS);
    vm.global().define_members(vm, if vm.flags.r#loop == "browser" { BROWSER_LOOP } else { NODE_LOOP });
    vm.global().put(vm, vm.key("global"), vm.global(), Attributes::DEFAULT);
    bindings::expose_gc(vm);
}

/// Returns the exit status.
#[inline(never)]
pub fn run(vm: &Vm, program: &Program) -> i32 {
    define_globals(vm);
    start(vm, program).map(|result| run_after(vm, result)).inspect_err(|problem| complain(problem)).unwrap_or(1)
}

/// Runs the loop of a program whose main script has ended with `result`.
pub fn run_after(vm: &Vm, mut result: JsResult<()>) -> i32 {
    loop {
        match result.and_then(|()| run_to_exit(vm)) {
            Ok(status) => {
                addons::tear_down(vm);
                return status;
            }
            Err(_) if vm.is_terminating() => return 1,
            Err(throw) if let Some(status) = handle_uncaught(vm, throw) => return status,
            Err(_) => result = Ok(()),
        }
    }
}

/// It has a frame of its own: the padding of its copies can look like pointers, and must not stay on the stack.
#[inline(never)]
fn note_command_line(vm: &Vm, program: &Program) {
    let command = vm.state::<CommandLine>();
    command.options.replace(program.options.clone());
    command.arguments.replace(program.arguments.clone());
    command.node_options.replace(program.node_options.clone());
    // The child of a watcher reads the files afresh, and would take inherited values for the ones that count.
    if !program.node_options.watches() {
        bindings::process::add_variables(vm, &program.node_options.variables);
    }
}

/// The outer error says why the program cannot be read.
fn start(vm: &Vm, program: &Program) -> std::io::Result<JsResult<()>> {
    note_command_line(vm, program);
    let command = vm.state::<CommandLine>();
    let watches = program.node_options.watches();
    if watches || program.node_options.is_on("test") {
        command.arguments.borrow_mut().splice(..0, program.inputs.iter().map(Input::name));
        let runner = if watches { "internal/watch-mode" } else { "internal/test/command" };
        return Ok(library::call(vm, runner, "start", &[]).map(drop));
    }
    let Some(input) = program.inputs.first() else {
        return Ok(library::call(vm, "internal/main", "runRepl", &[]).map(drop));
    };
    let (Input::File(path) | Input::Module(path)) = input else {
        let code = JsString::new(vm, input.read()?.text()).into();
        let arguments = [code, vm.string(&input.name()).into(), program.print_result.into()];
        let entry = if vm.flags.interactive { "runCodeAndRepl" } else { "runCode" };
        return Ok(library::call(vm, "internal/main", entry, &arguments).map(drop));
    };
    let absolute = absolute(path)?;
    command.arguments.borrow_mut().insert(0, absolute.clone());
    let started = string(vm, &absolute).and_then(|path| match input {
        Input::Module(_) => library::call(vm, "internal/main", "runModule", &[path]),
        _ => library::call(vm, "internal/main", "runFile", &[path]),
    });
    if started.is_ok_and(|found| found == false.into()) {
        input.read()?;
    }
    Ok(started.map(drop))
}

/// Without `.` and `..`, but with its links.
fn absolute(path: &Path) -> std::io::Result<String> {
    let mut whole = std::path::PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == std::path::Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    Ok(whole.to_string_lossy().into_owned())
}

/// A program that has not touched `process` has no listeners on it, and ends without loading it.
fn has_process(vm: &Vm) -> bool {
    library::is_loaded(vm, "process")
}

fn run_to_exit(vm: &Vm) -> JsResult<i32> {
    let scheduler = Scheduler::of(vm);
    loop {
        scheduler.run(vm)?;
        if !has_process(vm) {
            return Ok(modules::final_status(vm));
        }
        lifecycle(vm, "beforeExit", &[])?;
        scheduler.drain(vm)?;
        if !scheduler.is_alive() {
            return lifecycle(vm, "exit", &[modules::final_status(vm).into()])?.to_int32(vm);
        }
    }
}

/// Returns the exit status, unless a listener takes the error and the program goes on.
pub fn handle_uncaught(vm: &Vm, throw: Throw) -> Option<i32> {
    let uncaught = Uncaught::catch(vm, throw);
    let mut status = 1;
    if has_process(vm) {
        match lifecycle(vm, "uncaught", &[uncaught.error, uncaught.is_rejection.into()]) {
            Ok(handled) if handled.to_boolean() => return None,
            Ok(_) => {
                let chosen = lifecycle(vm, "exit", &[status.into()]).map_err(|throw| vm.catch(throw));
                status = chosen.ok().and_then(Value::as_int).unwrap_or(status);
            }
            Err(throw) => {
                show(vm, Uncaught::catch(vm, throw));
                return Some(if worker::is_worker(vm) { status } else { HANDLER_FAILED });
            }
        }
    }
    show(vm, uncaught);
    if vm.state::<CommandLine>().node_options.borrow().is_on("abort-on-uncaught-exception") && !worker::is_worker(vm) {
        crate::abort(vm);
    }
    Some(status)
}

/// A worker's error goes to its parent.
fn show(vm: &Vm, uncaught: Uncaught) {
    let forward = || library::call(vm, "internal/worker", "fail", &[uncaught.error]).map_err(|throw| vm.catch(throw));
    if !(worker::is_worker(vm) && forward().is_ok() || vm.is_terminating()) {
        uncaught.print(vm);
    }
}

/// Calls one of the functions through which `process` learns what happens to it.
pub fn lifecycle(vm: &Vm, name: &str, arguments: &[Value]) -> JsResult {
    library::call(vm, "internal/lifecycle", name, arguments)
}
