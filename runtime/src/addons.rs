//! The seam for native add-ons. The crate that loads them is built on this one, and uses of it only what is here.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use upshift_vm::{
    Args, Attributes, Field, Gc, JsResult, Member, Object, PropertyKey, Symbol, Throw, Value, Vm, trace_fields,
};

pub use crate::bindings::bytes::prototype as buffer_prototype;
use crate::bindings::text;
pub use crate::codec::Encoding;
pub use crate::pool::{Pool, Times};
pub use crate::scheduler::{Scheduler, Task};
use crate::{Runtime, library, node, script, worker};

/// Loads the file with these flags of `dlopen`, and has it fill in the `exports` of `module`.
pub type Loader = fn(&Vm, module: Value, filename: &str, flags: i32) -> JsResult<()>;

pub(crate) static MEMBERS: &[Member] = &[
    Member::method("load", 3, load),
    Member::method("isBorrowed", 1, |vm, args| {
        let marked = args.get(0).as_object().zip(vm.state::<Attached>().borrowed_key.get());
        Ok(marked.is_some_and(|(object, key)| object.ordinary_get_own_property(vm, key.get()).is_some()).into())
    }),
    // `addressOf(external)`
    Member::method("addressOf", 1, |vm, args| {
        let address = args.get(0).as_instance::<External>().map_or(0, |external| external.data.address);
        Ok(vm.string(&format!("{address:x}")).into())
    }),
];

/// The slot of an object that stands for an add-on's pointer.
pub struct External {
    pub address: usize,
}
trace_fields!(External {} untraced { address });

/// What the loader wants to hear, once it has loaded something.
pub struct Hooks {
    /// A task and its microtasks have ended. It returns whether it may have queued more.
    pub after_task: fn(&Vm) -> JsResult<bool>,
    /// The program has come to its end, or the worker. It is not called for a process that is cut short.
    pub tear_down: fn(&Vm),
}

#[derive(Default)]
struct Attached {
    hooks: OnceCell<&'static Hooks>,
    /// The private name that marks a borrowed buffer.
    borrowed_key: OnceCell<Field<PropertyKey>>,
}
trace_fields!(Attached { borrowed_key } untraced { hooks });

static IS_ANY_LOADED: AtomicBool = AtomicBool::new(false);

pub fn attach(vm: &Vm, hooks: &'static Hooks) {
    IS_ANY_LOADED.store(true, SeqCst);
    _ = vm.state::<Attached>().hooks.set(hooks);
}

/// By any engine of the process.
pub(crate) fn is_any_loaded() -> bool {
    IS_ANY_LOADED.load(SeqCst)
}

pub(crate) fn after_task(vm: &Vm) -> JsResult<bool> {
    vm.state::<Attached>().hooks.get().map_or(Ok(false), |hooks| (hooks.after_task)(vm))
}

pub(crate) fn tear_down(vm: &Vm) {
    vm.state::<Attached>().hooks.get().inspect(|hooks| (hooks.tear_down)(vm));
}

/// `load(module, filename, flags)`
fn load(vm: &Vm, args: &Args<'_>) -> JsResult {
    let filename = text(vm, args.get(1))?;
    let Some(loader) = Runtime::of(vm).load_addon else {
        return Err(vm.error(format_args!("Cannot load {filename}: this build lacks the Cargo feature `napi`")));
    };
    loader(vm, args.get(0), &filename, args.get(2).to_int32(vm)?).map(|()| Value::UNDEFINED)
}

/// Says that an ArrayBuffer lies in an add-on's memory, so that no message takes it away.
pub fn mark_borrowed(vm: &Vm, buffer: Gc<Object>) {
    let key = vm
        .state::<Attached>()
        .borrowed_key
        .get_or_init(|| Field::new(Symbol::private(vm, vm.intern("borrowed")).into()));
    buffer.put(vm, key.get(), true, Attributes::WRITABLE);
}

/// Calls one of the functions of `internal/addons`.
pub fn call_library(vm: &Vm, name: &str, arguments: &[Value]) -> JsResult {
    library::call(vm, "internal/addons", name, arguments)
}

/// Runs a classic script, and returns its completion value.
pub fn run_script(vm: &Vm, code: Value) -> JsResult {
    script::run(vm, "<add-on>", script::source_of(vm, code)?)
}

/// Treats the pending exception as uncaught, here and now. Unless a listener takes it, the process or the worker ends.
pub fn report_uncaught(vm: &Vm, throw: Throw) -> JsResult<()> {
    match node::handle_uncaught(vm, throw) {
        None => Ok(()),
        Some(status) if worker::is_worker(vm) => Err(worker::exit(vm, status)),
        Some(status) => crate::exit(vm, status),
    }
}
