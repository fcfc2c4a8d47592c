//! What all the closures of one function literal share: its code, its counters, and where it came from.

use super::{Entry, Native, ScriptBuiltin};
use super::{RegisterEntry, Start};
use crate::events::{Account, Event, EventKind, Excerpt, FunctionRef, Work};
use crate::heap::{Field, Gc, Header, Kind, Space, Trace, Tracer, blank_header, heap_cell};
use crate::{Code, CommonShape, JsString, Known, LazyWatch, PerTier, Realm, Shape, Tier, Value, Vm, Watch};
use std::cell::{Cell, OnceCell, RefCell};
use std::mem::offset_of;
use std::rc::Rc;
use upshift_frontend::{FunctionSummary, LineColumn, Source, Span};

/// A source text, and the name under which errors and events show it.
pub struct Script {
    pub name: String,
    pub source: Source,
    /// The engine's own JavaScript, which stack traces and `toString` do not show.
    pub internal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// Can be called, and used with `new`.
    Normal,
    BaseConstructor,
    DerivedConstructor,
    /// Allocates its own result.
    NativeConstructor,
    /// Any other function that is not resumable: an arrow, a method, an accessor, a builtin, top-level code.
    Method,
    Generator,
    Async,
    AsyncGenerator,
}

impl FunctionKind {
    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.needs_this() || matches!(self, FunctionKind::DerivedConstructor | FunctionKind::NativeConstructor)
    }

    /// Whether `new` allocates `this` before it enters the function.
    #[inline(always)]
    pub fn needs_this(self) -> bool {
        matches!(self, FunctionKind::Normal | FunctionKind::BaseConstructor)
    }
}

#[derive(Clone)]
pub enum Origin {
    Native(&'static Native),
    /// A builtin in JavaScript, parsed at its first call.
    Builtin(&'static ScriptBuiltin),
    /// `span` is what `toString` shows. Top-level code has no summary.
    Source {
        script: Rc<Script>,
        span: Span,
        summary: Option<FunctionSummary>,
    },
}

/// A text in its script that helps traces to name a function.
#[derive(Clone, Copy, Debug)]
pub enum NameHint {
    /// What a nameless function is assigned to.
    AssignedTo(Span),
    /// The name of the class that defines it.
    MethodOf(Span),
}

/// The facts from which the data of a function in a script is made.
pub struct SourceFunction {
    pub origin: Origin,
    pub kind: FunctionKind,
    pub name: Gc<JsString>,
    pub length: u32,
    pub size_hint: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TierState {
    #[default]
    Unmarked,
    /// Chosen for a tier, and perhaps being compiled.
    Marked(Tier),
    /// It stays in the interpreter.
    Never,
}

/// The counters that tiering policies read.
#[derive(Default)]
pub struct Profile {
    /// Bytes of bytecode left to run. Below zero, the interpreter calls a hook of `tiering`.
    pub budget: Cell<i32>,
    /// The rest of the way to the next tick, held back from `budget` so that a hook is called sooner.
    pub withheld: Cell<i32>,
    /// The sum of all its budgets so far, for [`Profile::work`].
    pub granted: Cell<u32>,
    /// Its work when its feedback last changed, and when it last lost code of each tier.
    pub changed_at: Cell<u32>,
    pub lost_at: PerTier<Cell<u32>>,
    pub feedback_changes: Cell<u32>,
    /// How often each tier has compiled it, and how long that has taken in all.
    pub compilations: PerTier<Cell<u16>>,
    pub compile_micros: PerTier<Cell<u32>>,
    /// A loaded profile says when to compile it.
    pub is_foreseen: Cell<bool>,
    pub ticks: Cell<u32>,
    /// How many ticks the whole engine had counted at the function's last, and how many since the one before.
    pub last_tick: Cell<u32>,
    pub tick_gap: Cell<u32>,
    /// Calls that the interpreter or quick code ran.
    pub invocations: Cell<u32>,
    pub invocations_at_last_tick: Cell<u32>,
    /// Back edges that those took.
    pub back_edges: Cell<u32>,
    /// Zero until the function is compiled.
    pub bytecode_length: Cell<u32>,
    pub deopts: PerTier<Cell<u32>>,
    /// Those of `deopts` that say nothing against speculating, such as those for a new path.
    pub excused_deopts: PerTier<Cell<u32>>,
    /// A check that was moved out of a loop has failed.
    pub has_hoisted_in_vain: Cell<bool>,
    /// The tier has given the function up.
    pub is_refused: PerTier<Cell<bool>>,
    pub state: Cell<TierState>,
    /// The function is to be optimized at once: at its next call, or at its next back edge.
    pub optimize_at_call: Cell<Option<Tier>>,
    pub optimize_at_loop: Cell<bool>,
}

impl Profile {
    /// The deoptimizations that count toward `--max-deopts`.
    pub fn lost_bets(&self, tier: Tier) -> u32 {
        self.deopts[tier].get().saturating_sub(self.excused_deopts[tier].get())
    }

    /// The bytes of bytecode that the interpreter and quick code have run. It wraps around.
    pub fn work(&self) -> u32 {
        self.granted.get().wrapping_sub_signed(self.budget.get()).wrapping_sub_signed(self.withheld.get())
    }

    /// Counts a call. Returns whether `tiering` wants to see it.
    #[inline(always)]
    pub fn enter(&self) -> bool {
        self.invocations.set(self.invocations.get().wrapping_add(1));
        self.budget.get() < 0
    }

    /// Counts bytes of bytecode that were run. Returns whether the budget is used up.
    #[inline(always)]
    pub fn spend(&self, bytes: u32) -> bool {
        self.budget.set(self.budget.get().wrapping_sub(bytes as i32));
        self.budget.get() < 0
    }
}

#[repr(C)]
pub struct FunctionData {
    header: Header,
    /// First, as in every owner of a frame.
    pub realm: Gc<Realm>,
    /// These two always lead to the same code.
    entry: Cell<Entry>,
    register_entry: Cell<RegisterEntry>,
    /// The interpreter's cell with bytecode and feedback, once the function is compiled.
    pub body: Field<Option<Value>>,
    pub profile: Profile,
    pub kind: FunctionKind,
    closures: Cell<u8>,
    /// How many twins it has. For a twin, which of them it is.
    twins: Cell<u8>,
    /// How many properties the function seems to give `this`.
    pub size_hint: u16,
    pub length: u32,
    pub id: FunctionId,
    name: Field<Gc<JsString>>,
    pub origin: Origin,
    /// Its valid optimized code: for its entry, for loops, and still being compiled.
    pub(crate) codes: RefCell<Vec<Gc<Code>>>,
    single_closure: LazyWatch,
    /// Weak. It is old, so storing it needs no barrier.
    pub(super) first_closure: Field<Option<Gc<super::Function>>>,
    pub name_hint: Cell<Option<NameHint>>,
    /// Only while events are recorded.
    account: OnceCell<Rc<Account>>,
    /// For a twin, the function that it stands in for.
    original: Cell<Option<Gc<FunctionData>>>,
}
heap_cell!(FunctionData);

impl Trace for FunctionData {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_old(self.realm.cell());
        self.body.trace(tracer);
        self.name.trace(tracer);
        self.original.get().into_iter().for_each(|original| tracer.visit_old(original.cell()));
        tracer.visit_weak(self.first_closure.raw(), 0);
        self.codes.borrow().iter().for_each(|code| tracer.visit_old(code.cell()));
    }
}

impl FunctionData {
    pub const ENTRY_OFFSET: usize = offset_of!(FunctionData, entry);
    pub const REGISTER_ENTRY_OFFSET: usize = offset_of!(FunctionData, register_entry);

    /// The data of a function that the interpreter compiles at its first call.
    pub fn interpreted(vm: &Vm, function: SourceFunction) -> Gc<FunctionData> {
        FunctionData::new(vm, function, vm.interpreter().entry())
    }

    pub(crate) fn native(vm: &Vm, native: &'static Native) -> Gc<FunctionData> {
        let kind = if native.is_constructor { FunctionKind::NativeConstructor } else { FunctionKind::Method };
        let origin = Origin::Native(native);
        let name = vm.intern(native.name);
        let function = SourceFunction { origin, kind, name, length: native.length.into(), size_hint: 0 };
        let entry = match native.known {
            _ if vm.events.meter().is_some() || vm.flags.record_slow_paths => super::native::metered_entry,
            Some(Known::BoundFunction) => super::bound::entry,
            _ => super::native::entry,
        };
        let data = FunctionData::new(vm, function, entry);
        data.open_account(vm);
        if vm.flags.record_slow_paths {
            vm.events.slow_paths.name_leaf(native);
        }
        vm.events.meter().inspect(|meter| meter.note_leaf(native));
        data
    }

    fn new(vm: &Vm, function: SourceFunction, entry: Entry) -> Gc<FunctionData> {
        let (entry, register_entry) = Start::Memory(entry).entries();
        let data = FunctionData {
            header: blank_header(),
            realm: vm.realm(),
            entry: Cell::new(entry),
            register_entry: Cell::new(register_entry),
            body: Field::default(),
            profile: Profile::default(),
            kind: function.kind,
            closures: Cell::new(0),
            twins: Cell::new(0),
            original: Cell::new(None),
            size_hint: function.size_hint,
            length: function.length,
            id: vm.next_function_id(),
            name: Field::new(function.name),
            origin: function.origin,
            codes: RefCell::default(),
            single_closure: LazyWatch::default(),
            first_closure: Field::default(),
            name_hint: Cell::new(None),
            account: OnceCell::new(),
        };
        vm.allocate(Space::Old, Kind::FunctionData, 0, 0, data)
    }

    /// A function from the same source, with no bytecode and no feedback yet.
    pub(super) fn twin(vm: &Vm, original: Gc<FunctionData>) -> Gc<FunctionData> {
        let FunctionData { kind, length, size_hint, .. } = *original;
        let source = SourceFunction { origin: original.origin.clone(), kind, name: original.name(), length, size_hint };
        let twin = vm.in_realm(original.realm, || FunctionData::interpreted(vm, source));
        original.twins.update(|twins| twins.saturating_add(1));
        twin.twins.set(original.twins.get());
        twin.original.set(Some(original));
        twin.name_hint.set(original.name_hint.get());
        twin
    }

    pub fn twins(&self) -> u8 {
        self.twins.get()
    }

    pub fn original(&self) -> Option<Gc<FunctionData>> {
        self.original.get()
    }

    #[inline(always)]
    pub fn entry(&self) -> Entry {
        self.entry.get()
    }

    pub fn name(&self) -> Gc<JsString> {
        self.name.get()
    }

    #[inline]
    pub fn as_native(&self) -> Option<&'static Native> {
        if let Origin::Native(native) = self.origin { Some(native) } else { None }
    }

    /// Which builtin this is, if the optimizer or a cache has a fast path for it.
    #[inline]
    pub fn known(&self) -> Option<Known> {
        self.as_native()?.known
    }

    /// The script, unless this is one of the engine's own functions.
    pub fn user_script(&self) -> Option<(&Rc<Script>, Span)> {
        match &self.origin {
            Origin::Source { script, span, .. } if !script.internal => Some((script, *span)),
            _ => None,
        }
    }

    #[inline]
    pub fn closure_shape(&self, vm: &Vm) -> Gc<Shape> {
        let which = match self.kind {
            FunctionKind::Generator => CommonShape::GeneratorFunction,
            FunctionKind::Async => CommonShape::AsyncFunction,
            FunctionKind::AsyncGenerator => CommonShape::AsyncGeneratorFunction,
            _ => CommonShape::Function,
        };
        self.realm.common_shape(vm, which)
    }

    /// Returns whether the closure is the first.
    #[inline]
    pub(super) fn count_closure(&self, vm: &Vm) -> bool {
        let before = self.closures.get();
        if before < 2 {
            self.closures.set(before + 1);
            self.single_closure.fire(vm, &|| format!("`{}` has a second closure", self.name()));
        }
        before == 0
    }

    /// Holds while the literal has one closure, so that code can be specialized to it.
    pub fn single_closure(&self) -> Option<Watch> {
        (self.closures.get() == 1).then(|| self.single_closure.get())
    }

    /// Whether more closures can be made without telling anybody.
    pub fn has_many_closures(&self) -> bool {
        self.closures.get() > 1
    }

    /// The valid code of a tier, installed or not, for the loop at `osr_offset` or else for the entry.
    pub fn code(&self, tier: Tier, osr_offset: Option<u32>) -> Option<Gc<Code>> {
        self.codes.borrow().iter().copied().find(|code| code.tier == tier && code.osr_offset == osr_offset)
    }

    /// The installed code of the highest tier.
    pub fn best_code(&self, osr_offset: Option<u32>) -> Option<Gc<Code>> {
        let codes = self.codes.borrow();
        codes
            .iter()
            .copied()
            .filter(|code| code.osr_offset == osr_offset && code.is_installed())
            .max_by_key(|code| code.tier)
    }

    /// All its valid code.
    pub fn codes(&self) -> Vec<Gc<Code>> {
        self.codes.borrow().clone()
    }

    pub fn any_code(&self, test: impl Fn(&Code) -> bool) -> bool {
        self.codes.borrow().iter().any(|code| test(code))
    }

    /// Leads calls to the best code that there is. Only the interpreter's entry looks for a wish to be compiled.
    pub fn choose_entry(&self, vm: &Vm) {
        let best = self.best_code(None).filter(|_| self.profile.optimize_at_call.get().is_none());
        let start = best.and_then(|code| code.start()).unwrap_or_else(|| Start::Memory(vm.interpreter().entry()));
        let (entry, register_entry) = start.entries();
        self.entry.set(entry);
        self.register_entry.set(register_entry);
    }

    /// The tier in which a call of it runs.
    pub fn tier(&self) -> Option<Tier> {
        self.best_code(None).map(|code| code.tier)
    }

    /// The function is no longer stable. `change` gives the old and the new state of the site that is running.
    #[cold]
    pub fn feedback_changed(&self, vm: &Vm, change: impl FnOnce() -> (String, String)) {
        self.profile.ticks.set(0);
        self.profile.changed_at.set(self.profile.work());
        self.profile.feedback_changes.update(|count| count.saturating_add(1));
        vm.feedback_changed.set(true);
        if vm.events.wants(EventKind::Feedback) {
            let _activity = vm.events.enter(crate::events::Activity::Recording);
            let (from, to) = change();
            let site = vm.stack_frames().next().map(|frame| frame.site(vm)).unwrap_or_default();
            vm.events.emit(Event::Feedback { function: self.reference(), site, from, to });
        }
        vm.erase_traces();
    }

    /// What traces call it: its name, or else what it is assigned to.
    pub fn label(&self) -> String {
        match (&self.origin, self.name_hint.get()) {
            (Origin::Source { script, .. }, Some(NameHint::AssignedTo(span))) if span.range().len() <= 100 => {
                script.source.slice(span).to_string()
            }
            _ => self.name().to_string(),
        }
    }

    /// Has the summary of the event stream show the function's time, and the profiler know its frames.
    pub fn open_account(&self, vm: &Vm) {
        vm.profiler.iter().for_each(|profiler| profiler.add_function(self));
        if let Some(account) = vm.events.open_account(|| self.reference()) {
            vm.events.assign(std::ptr::from_ref(self).addr(), self.account.get_or_init(|| account), None);
        }
    }

    pub fn account(&self) -> Option<&Rc<Account>> {
        self.account.get()
    }

    /// Moves the virtual clock, if there is one, by work that was done for this function.
    #[inline]
    pub fn charge(&self, vm: &Vm, work: Work, count: u64) {
        vm.events.meter().inspect(|meter| meter.add_for(self, work, count));
    }

    /// Its source text, unless it is one of the engine's own.
    pub fn excerpt(&self) -> Option<Excerpt> {
        let (script, span) = self.user_script()?;
        let function = self.reference();
        let start = script.source.offset(LineColumn { line: function.line, column: 1 })?;
        Some(Excerpt { text: script.source.slice(Span::new(start, span.end)).to_string(), function })
    }

    /// How events name this function.
    pub fn reference(&self) -> FunctionRef {
        let name = if self.original().is_some() { format!("{}#{}", self.label(), self.twins()) } else { self.label() };
        let id = self.id.0;
        let Origin::Source { script, span, .. } = &self.origin else {
            return FunctionRef { name, id, file: "<builtin>".into(), line: 0, column: 0 };
        };
        let at = script.source.line_column(span.start);
        FunctionRef { name, id, file: script.name.clone(), line: at.line, column: at.column }
    }
}
