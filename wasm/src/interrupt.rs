//! Stops WebAssembly when its engine is terminated, at no cost to the code.
//!
//! A worker's parent or a time limit only stores the engine's stack limit, at which WebAssembly never looks. So once
//! such an engine has run WebAssembly, a thread watches that limit, and signals the engine's thread while it says
//! "terminating". If the signal finds a function of WebAssembly running, the handler sends it on to one that only
//! traps, and wasmtime unwinds as for any trap. Anywhere else it does nothing, and the next signal tries again.

use crate::engine::engine;
use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;
use upshift_vm::{JsResult, Vm, trace_fields};
use wasmtime::Module;

const SIGNAL: c_int = libc::SIGVTALRM;
const LOOK_INTERVAL: Duration = Duration::from_millis(20);
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

/// For the start of each module's functions, their end. Trampolines are left out: they change wasmtime's own state.
static CODE: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
/// For the address of each watched stack limit, its thread.
static WATCHED: Mutex<BTreeMap<usize, libc::pthread_t>> = Mutex::new(BTreeMap::new());
static TRAP_ADDRESS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The address of this thread's watched stack limit, or 0.
    static OWN_LIMIT: Cell<usize> = const { Cell::new(0) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it lasts, a module's functions can be interrupted.
pub struct Interruptible(Option<usize>);

impl Interruptible {
    pub fn new(module: &Module) -> Interruptible {
        let text = module.text().as_ptr().addr();
        let start = module.functions().map(|function| text + function.offset).min();
        let end = module.functions().map(|function| text + function.offset + function.len).max();
        lock(&CODE).extend(start.zip(end));
        Interruptible(start)
    }
}

impl Drop for Interruptible {
    fn drop(&mut self) {
        self.0.and_then(|start| lock(&CODE).remove(&start));
    }
}

/// Engine state.
#[derive(Default)]
struct Watched(OnceCell<usize>);
trace_fields!(Watched {} untraced { 0 });

impl Drop for Watched {
    fn drop(&mut self) {
        self.0.get().and_then(|limit| lock(&WATCHED).remove(limit));
        OWN_LIMIT.set(0);
    }
}

/// Before WebAssembly runs in an engine that can be terminated.
#[inline]
pub fn watch(vm: &Vm) -> JsResult<()> {
    if OWN_LIMIT.get() == vm.stack_limit.as_ptr().addr() { Ok(()) } else { begin_watching(vm) }
}

#[cold]
fn begin_watching(vm: &Vm) -> JsResult<()> {
    static STARTED: OnceLock<wasmtime::Result<Module>> = OnceLock::new();
    let engine = engine(vm)?;
    let started = STARTED.get_or_init(|| start(engine)).as_ref();
    started.map_err(|error| vm.error(format_args!("Cannot watch over WebAssembly: {error}")))?;
    let limit = *vm.state::<Watched>().0.get_or_init(|| vm.stack_limit.as_ptr().expose_provenance());
    OWN_LIMIT.set(limit);
    // SAFETY: it has no conditions.
    lock(&WATCHED).insert(limit, unsafe { libc::pthread_self() });
    Ok(())
}

/// Gives the module with the function that traps. That needs no arguments, so it can be jumped to from anywhere.
fn start(engine: &wasmtime::Engine) -> wasmtime::Result<Module> {
    let mut types = wasm_encoder::TypeSection::new();
    types.ty().function([], []);
    let mut functions = wasm_encoder::FunctionSection::new();
    functions.function(0);
    let mut body = wasm_encoder::Function::new([]);
    body.instructions().unreachable().end();
    let mut code = wasm_encoder::CodeSection::new();
    code.function(&body);
    let mut binary = wasm_encoder::Module::new();
    binary.section(&types).section(&functions).section(&code);
    let module = Module::from_binary(engine, binary.as_slice())?;
    let offset = module.functions().next().expect("it has one").offset;
    TRAP_ADDRESS.store(module.text().as_ptr().addr() + offset, SeqCst);

    // SAFETY: zeros are an action with no flags and an empty mask, and the handler is safe at any moment.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(SIGNAL, &action, std::ptr::null_mut());
    }
    std::thread::Builder::new().name("wasm-watch".into()).spawn(|| {
        loop {
            std::thread::sleep(if signal_terminated() { RETRY_INTERVAL } else { LOOK_INTERVAL });
        }
    })?;
    Ok(module)
}

/// # Safety
/// `limit` is the address of a living engine's stack limit.
unsafe fn is_terminating(limit: usize) -> bool {
    // SAFETY: the function's contract. Other threads store the word atomically.
    unsafe { AtomicUsize::from_ptr(std::ptr::with_exposed_provenance_mut(limit)) }.load(SeqCst) == Vm::TERMINATING
}

/// Says whether there were any.
fn signal_terminated() -> bool {
    let mut any = false;
    for (&limit, &thread) in lock(&WATCHED).iter() {
        // SAFETY: an engine takes itself off the list, under this lock, before it or its thread goes.
        any |= unsafe { is_terminating(limit) && libc::pthread_kill(thread, SIGNAL) == 0 };
    }
    any
}

extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the engine clears it before it goes.
    if OWN_LIMIT.get() == 0 || !unsafe { is_terminating(OWN_LIMIT.get()) } {
        return;
    }
    // SAFETY: with `SA_SIGINFO`, the third argument is the interrupted context.
    let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext };
    #[cfg(target_arch = "x86_64")]
    let counter = &mut registers.gregs[libc::REG_RIP as usize];
    #[cfg(target_arch = "aarch64")]
    let counter = &mut registers.pc;
    let address = *counter as usize;
    // This very thread may hold the lock.
    let Ok(code) = CODE.try_lock() else { return };
    if code.range(..=address).next_back().is_some_and(|(_, &end)| address < end) {
        *counter = TRAP_ADDRESS.load(SeqCst) as _;
    }
}
