//! One engine instance, and the seams through which it calls the crates that are built on it.

use crate::code::Codes;
use crate::events::{Event, EventKind, Events, GcKind, SpaceUsage};
use crate::flags::Flags;
use crate::function::{RareCall, SavedRegisters};
use crate::heap::{Collection, Field, Gc, Roots, Space, Trace, Tracer, ValueArray};
use crate::ic::MegamorphicCache;
use crate::names::Names;
use crate::object::Shapes;
use crate::profiler::Profiler;
use crate::promise::Microtasks;
use crate::string::Strings;
use crate::{Entry, Frame, FunctionData, FunctionId, JsResult, LazyWatch, Library, Object, PropertyKey, Realm, Value};
use std::any::{Any, TypeId};
use std::cell::{Cell, OnceCell, RefCell};
use std::hash::BuildHasher;
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use upshift_gc::{Config, Heap, Report, Shortage, Usage};

/// What `ignition` provides.
pub trait Interpreter: Any {
    /// The entry of every function in JavaScript that has no optimized code. It compiles on first use.
    fn entry(&self) -> Entry;
    /// Where an interpreted frame is.
    fn bytecode_offset(&self, frame: &Frame) -> u32;
    fn source_position(&self, function: Gc<FunctionData>, bytecode_offset: u32) -> u32;
    /// What an interpreted frame still knows of its call.
    fn activation(&self, frame: &Frame) -> crate::Activation;
    fn call_kind(&self, at: crate::StackFrame) -> crate::CallKind;
    /// If the data of a promise's reaction is an async function's activation, that function.
    fn waiter(&self, data: Value) -> Option<crate::Waiter>;
    /// The `caller` or `arguments` of a plain sloppy function, and nothing for any other.
    fn reflect(&self, vm: &Vm, function: Gc<crate::Function>, key: PropertyKey) -> Option<Value>;
    /// Traces its frames, and whatever else it holds.
    fn trace(&self, vm: &Vm, tracer: &mut Tracer);
    /// A major collection has ended. It must not allocate a cell.
    fn after_major_collection(&self, vm: &Vm);
    /// Installed code was thrown away. It must not allocate a cell.
    fn after_deopt(&self, vm: &Vm, code: &crate::Code, details: &dyn Fn() -> crate::Deopt);
    /// Goes through all of the function's bytecode and feedback. It allocates no cell.
    fn survey(&self, function: Gc<FunctionData>) -> crate::Survey;
    /// The program has ended.
    fn finish(&self, vm: &Vm) -> std::io::Result<()>;
}

/// What the embedder provides.
pub trait Host: Any {
    /// Milliseconds since 1970.
    fn now(&self, vm: &Vm) -> f64;
    /// 27.2.1.9 HostPromiseRejectionTracker: `handled` is false for "reject" and true for "handle".
    fn track_rejection(&self, vm: &Vm, promise: Gc<Object>, handled: bool);
    /// The heap cannot grow. Says why, and ends the process.
    fn out_of_memory(&self, vm: &Vm, shortage: Shortage) -> !;

    /// The heap is at its limit. A host that has stopped the program gives the bytes more that it may use to unwind.
    fn grace_bytes(&self, _: &Vm) -> usize {
        0
    }

    /// A collection has ended. It must not allocate a cell.
    fn collected(&self, _: &Vm, _kind: Collection, _pause: std::time::Duration) {}

    /// What stack traces call a script, if not by its name.
    fn script_url(&self, _: &Vm, _name: &str) -> Option<String> {
        None
    }

    /// What `import()` in this script resolves with, if the host answers it without a module's name.
    fn import_dynamically(&self, _: &Vm, _: &crate::Script, _: &ModuleRequest) -> JsResult<Option<Value>> {
        Ok(None)
    }

    /// Ends the process.
    fn exit(&self, _: &Vm, status: i32) -> ! {
        std::process::exit(status)
    }

    /// The one name of the module that `request` means in the script or module named `referrer`.
    fn resolve_module(&self, _: &Vm, request: &ModuleRequest, _referrer: Option<&str>) -> JsResult<String> {
        Ok(request.specifier.clone())
    }

    /// The module of that name, imported with this `type` attribute. A realm asks again only after a failure.
    fn load_module(&self, vm: &Vm, name: &str, _type: Option<&str>) -> JsResult<ModuleSource> {
        Err(vm.type_error(format_args!("Cannot import '{name}': this host has no modules")))
    }

    /// 13.3.12.1.1 HostGetImportMetaProperties
    fn fill_import_meta(&self, _: &Vm, _name: &str, _meta: Gc<Object>) {}

    /// Has `job` run on some thread, and then calls `callback(error, value)` in a task. The program lasts until then.
    fn run_in_background(&self, vm: &Vm, _name: &'static str, _job: BackgroundJob, _callback: Value) -> JsResult<()> {
        Err(vm.type_error("This host runs nothing in the background"))
    }
}

/// Work that needs no engine. It gives the rest of the work, which does.
pub type BackgroundJob = Box<dyn FnOnce() -> Box<dyn FnOnce(&Vm) -> JsResult + Send> + Send>;

/// 16.2.1.3 ModuleRequest Records
pub struct ModuleRequest {
    pub specifier: String,
    pub attributes: Vec<(String, String)>,
}

/// What a host makes of a module's name.
pub enum ModuleSource {
    Text(upshift_frontend::Source),
    /// A module without code, such as JSON, whose exports are the values of this object's enumerable properties.
    Exports(Gc<Object>),
}

trait State: Trace + Any {}
impl<T: Trace + Any> State for T {}

/// An engine. It is boxed and stays on its thread, since native code and heap pages hold its address. Everything in
/// it is reached through `&Vm`.
#[repr(C)]
pub struct Vm {
    pub top_frame: Cell<*const Frame>,
    /// JavaScript may use the native stack down to this address.
    pub stack_limit: Cell<usize>,
    /// [`Vm::WIDE_CONSTANTS`].
    wide_constants: [u64; 3],
    pub rare_call: RareCall,
    pub(crate) exception: Field<Option<Value>>,
    empty_array: Field<Option<Gc<ValueArray>>>,
    /// Some function's feedback has changed since the last tick of any function.
    pub feedback_changed: Cell<bool>,
    /// The `lastIndex` of the regular expression that is running: see [`RegExpMethod`](crate::RegExpMethod).
    pub last_index: Cell<i32>,
    /// Asks the innermost loop of the engine to call [`Vm::clear_dead_stack`], as each collection does. Otherwise a
    /// word that was written once could show through a gap in every frame that the loop lays over it.
    pub stack_needs_clearing: Cell<bool>,
    /// Another thread may stop this one, so its native loops must look. Only code that is compiled later does.
    pub is_terminable: Cell<bool>,
    /// It begins as the flag `--allow-natives-syntax`, and a program may change it.
    pub allows_natives: Cell<bool>,
    /// What the host carries from where a callback is queued to where it runs.
    pub async_context: Field,
    /// See [`Vm::context_for_callback`].
    pub async_hook: Field<Option<Value>>,
    interpreter: Box<dyn Interpreter>,
    saved_registers: SavedRegisters,
    pub heap: Heap,
    pub(crate) names: Names,
    pub(crate) shapes: Shapes,
    pub(crate) strings: Strings,
    pub megamorphic: MegamorphicCache,
    pub captured: crate::CapturedVariables,

    pub keys: crate::ic::KeyCache,
    pub(crate) long_shifts: crate::sample::Sample,
    pub(crate) codes: Codes,
    pub(crate) roots: Rc<Roots>,
    /// Holds while no builtin prototype is given an element.
    pub(crate) bare_builtin_prototypes: LazyWatch,
    pub(crate) throw_site: crate::errors::ThrowSite,
    pub(crate) microtasks: Microtasks,
    pub(crate) realm_count: Cell<u32>,
    base_frame: OnceCell<Frame>,
    identity_hashes: Cell<u32>,
    function_ids: Cell<u32>,
    states: RefCell<Vec<(TypeId, Box<dyn State>)>>,
    /// Some of them, by the hash of their type.
    recent_states: [Cell<Option<(TypeId, *const ())>>; 128],
    pub(crate) fresh_views: crate::typed_array::FreshViews,
    pub zone_version: crate::date::ZoneVersion,
    pub library: &'static Library,
    host: Box<dyn Host>,
    pub flags: Flags,
    pub events: Events,
    /// Under `--cpu-prof`.
    pub profiler: Option<Profiler>,
}

impl Vm {
    pub const TOP_FRAME_OFFSET: usize = offset_of!(Vm, top_frame);
    pub const STACK_LIMIT_OFFSET: usize = offset_of!(Vm, stack_limit);
    pub const RARE_CALL_OFFSET: usize = offset_of!(Vm, rare_call);
    pub const TRAMPOLINE_OFFSET: usize = offset_of!(Vm, rare_call.trampoline);
    pub(crate) const SAVED_REGISTERS_OFFSET: usize = offset_of!(Vm, saved_registers);
    /// Boxing needs these all the time, and they fit in no instruction of x86-64. So the engine holds a copy.
    pub const WIDE_CONSTANTS: [u64; 3] = [Value::INT_TAG, Value::DOUBLE_OFFSET, upshift_gc::NOT_POINTER_MASK];
    pub const WIDE_CONSTANTS_OFFSET: usize = offset_of!(Vm, wide_constants);
    pub const HEAP_OFFSET: usize = offset_of!(Vm, heap);
    /// The stack that is left to builtins and error handling when JavaScript has run out.
    pub const STACK_RESERVE: usize = 512 << 10;
    /// As the stack's limit, it makes every call and every loop throw, and nothing catches that.
    pub const TERMINATING: usize = usize::MAX;
    /// The most steps along a prototype chain that proxies make endless.
    pub const MAX_PROTOTYPE_STEPS: usize = 1 << 20;

    /// An engine with one realm, on a thread whose stack has room for `flags.stack_size` and a megabyte more.
    pub fn new(
        flags: Flags,
        events: Events,
        library: &'static Library,
        interpreter: Box<dyn Interpreter>,
        host: Box<dyn Host>,
    ) -> Box<Vm> {
        let config = Config {
            max_old_bytes: flags.max_old_space_size << 20,
            max_semi_bytes: flags.max_semi_space_size << 20,
            incremental_marking: flags.incremental_marking,
            helper_thread: flags.allows_helper_threads(),
            fixed_addresses: flags.predictable,
            reports_cells: flags.predictable,
            gc_interval: flags.gc_interval,
            verify: flags.verify_heap,
        };
        let stack = upshift_gc::stack_bounds();
        let stack_limit = stack.end.saturating_sub(flags.stack_size << 10).max(stack.start + Vm::STACK_RESERVE);
        let vm = Box::new(Vm {
            top_frame: Cell::new(std::ptr::null()),
            stack_limit: Cell::new(stack_limit),
            wide_constants: Vm::WIDE_CONSTANTS,
            rare_call: RareCall::default(),
            saved_registers: SavedRegisters::default(),
            exception: Field::default(),
            empty_array: Field::default(),
            feedback_changed: Cell::new(false),
            last_index: Cell::new(0),
            stack_needs_clearing: Cell::new(false),
            is_terminable: Cell::new(false),
            allows_natives: Cell::new(flags.allow_natives_syntax),
            async_context: Field::default(),
            async_hook: Field::default(),
            interpreter,
            heap: Heap::new(config),
            names: std::array::from_fn(|_| Field::new(PropertyKey::index(0))),
            shapes: Shapes::new(),
            strings: Strings::new(flags.predictable),
            megamorphic: MegamorphicCache::default(),
            captured: Default::default(),

            keys: Default::default(),
            long_shifts: Default::default(),
            codes: Codes::default(),
            roots: Rc::default(),
            bare_builtin_prototypes: LazyWatch::default(),
            throw_site: Default::default(),
            microtasks: Microtasks::default(),
            realm_count: Cell::new(0),
            base_frame: OnceCell::new(),
            identity_hashes: Cell::new(0),
            function_ids: Cell::new(0),
            states: RefCell::default(),
            recent_states: [const { Cell::new(None) }; _],
            fresh_views: Default::default(),
            zone_version: Default::default(),
            library,
            host,
            profiler: flags.cpu_prof.then(|| Profiler::new(events.activity_cell())),
            flags,
            events,
        });
        vm.empty_array.init(Some(ValueArray::new_in(&vm, Space::Old, &[], 0, Value::HOLE)));
        vm.strings.populate(&vm);
        vm.populate_names();
        let owner = Realm::new(&vm).cell();
        vm.top_frame.set(vm.base_frame.get_or_init(|| Frame {
            previous: std::ptr::null(),
            owner,
            position: Cell::new(0),
        }));
        vm.events.attach(&vm);
        vm
    }

    #[inline(always)]
    pub fn interpreter(&self) -> &dyn Interpreter {
        &*self.interpreter
    }

    #[inline]
    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    /// The array of no values, which all empty objects share. It is old.
    #[inline(always)]
    pub fn empty_array(&self) -> Gc<ValueArray> {
        // SAFETY: it is the first thing that an engine allocates.
        unsafe { self.empty_array.get().unwrap_unchecked() }
    }

    /// This engine's `T`, made on first use. It is a root, so its fields need no barrier.
    #[inline]
    pub fn state<T: Trace + Default + 'static>(&self) -> &T {
        let hash = rustc_hash::FxBuildHasher.hash_one(TypeId::of::<T>());
        let recent = &self.recent_states[hash as usize % self.recent_states.len()];
        if let Some((_, state)) = recent.get().filter(|recent| recent.0 == TypeId::of::<T>()) {
            // SAFETY: it is what `find_state` gave for this type.
            return unsafe { &*state.cast() };
        }
        let state = self.find_state::<T>();
        recent.set(Some((TypeId::of::<T>(), std::ptr::from_ref(state).cast())));
        state
    }

    #[cold]
    fn find_state<T: Trace + Default + 'static>(&self) -> &T {
        let find = || {
            let states = self.states.borrow();
            states.iter().find(|state| state.0 == TypeId::of::<T>()).map(|state| (&raw const *state.1).cast::<T>())
        };
        let state = find().unwrap_or_else(|| {
            let state = Box::new(T::default());
            self.states.borrow_mut().push((TypeId::of::<T>(), state));
            find().expect("it was just added")
        });
        // SAFETY: states are boxed, and stay until the engine is dropped.
        unsafe { &*state }
    }

    /// Throws a RangeError if the native stack is nearly used up. Every recursion that a program can drive calls it.
    #[inline(always)]
    pub fn check_stack(&self) -> JsResult<()> {
        let marker = std::mem::MaybeUninit::<u8>::uninit();
        if (marker.as_ptr() as usize) < self.stack_limit.get() { Err(self.stack_overflow()) } else { Ok(()) }
    }

    #[inline]
    pub fn is_terminating(&self) -> bool {
        // SAFETY: the word is aligned. Another thread stores it atomically.
        unsafe { AtomicUsize::from_ptr(self.stack_limit.as_ptr()) }.load(Relaxed) == Vm::TERMINATING
    }

    pub(crate) fn next_identity_hash(&self) -> u32 {
        self.identity_hashes.set(self.identity_hashes.get().wrapping_add(1));
        (self.identity_hashes.get() & i32::MAX as u32).max(1)
    }

    pub(crate) fn next_function_id(&self) -> FunctionId {
        FunctionId(self.function_ids.replace(self.function_ids.get().wrapping_add(1)))
    }

    /// 22.2.3.1 RegExpCreate, for a literal.
    pub fn create_regexp(&self, literal: Gc<ValueArray>) -> JsResult {
        (self.library.create_regexp)(self, literal)
    }

    pub(crate) fn report_collection(&self, report: &Report) {
        let major = matches!(report.kind, Collection::MarkSweep);
        let tenured = self.heap.total_tenured();
        let pause = self.events.meter().map_or(report.pause, |meter| meter.charge_collection(report, tenured));
        if self.events.wants(EventKind::Gc) {
            let space = |name, bytes: fn(&Usage) -> usize| SpaceUsage {
                name,
                bytes_before: bytes(&report.before),
                bytes_after: bytes(&report.after),
            };
            let spaces = vec![
                space("new", |usage| usage.young),
                space("old-pointer", |usage| usage.old_pointer),
                space("old-data", |usage| usage.old_data),
                space("large-object", |usage| usage.large),
            ];
            let kind = match report.kind {
                Collection::Scavenge => GcKind::Scavenge,
                Collection::MarkStep => GcKind::MarkStep,
                Collection::MarkSweep => GcKind::MarkSweep,
            };
            self.events.emit(Event::Gc { kind, pause, spaces });
        }
        if major {
            self.interpreter.after_major_collection(self);
        }
        self.erase_traces();
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        self.events.detach();
        self.profiler.iter().for_each(|profiler| _ = profiler.stop());
    }
}

impl Trace for Vm {
    fn trace(&self, tracer: &mut Tracer) {
        self.exception.trace(tracer);
        self.async_context.trace(tracer);
        self.async_hook.trace(tracer);
        self.empty_array.trace(tracer);
        self.names.trace(tracer);
        self.strings.trace(tracer);
        self.roots.trace(tracer);
        self.codes.trace(self, tracer);
        self.throw_site.trace(tracer);
        self.microtasks.trace(tracer);
        self.base_frame.get().into_iter().for_each(|frame| tracer.visit_old(frame.owner));
        self.states.borrow().iter().for_each(|state| state.1.trace(tracer));
        self.interpreter.trace(self, tracer);
    }
}
