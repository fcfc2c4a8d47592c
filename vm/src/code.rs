//! Native code, as far as the engine has to know it: installing, invalidating, and finding its frames' functions.

use crate::events::{DeoptKind, Event, EventKind, FunctionRef, Site};
use crate::heap::{Field, Gc, Header, HeapCell, Kind, Space, Trace, Tracer, ValueArray, blank_header, heap_cell};
use crate::watch::Owner;
use crate::{Convention, Frame, FrameMap, FunctionData, Realm, Start, Tier, TierState, Vm, Watch};
use std::any::Any;
use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::mem::offset_of;
use upshift_gc::{CodeBlock, Survivors};

/// A place in optimized code: a bytecode of a function, and the call that the function was inlined at.
#[derive(Clone, Copy)]
pub struct InlinedPosition {
    /// One of the code's constants.
    pub function: Gc<FunctionData>,
    pub offset: u32,
    /// An index into the same table.
    pub caller: Option<u32>,
}

/// One compilation. It exists from the moment that its graph is built, so that no change slips by meanwhile, and
/// lives while it is valid or has a frame.
#[repr(C)]
pub struct Code {
    header: Header,
    /// First, as in every owner of a frame.
    pub realm: Gc<Realm>,
    is_discarded: Cell<bool>,
    pub tier: Tier,
    pub idle: Idle,
    pub function: Gc<FunctionData>,
    /// The loop header at which the code is entered, if not at the start.
    pub osr_offset: Option<u32>,
    /// Depends on everything that the code assumes.
    pub watch: Watch,
    /// The values that the code uses. The array is old, so that the code can load those that still move.
    pub constants: Field<Option<Gc<ValueArray>>>,
    pub positions: OnceCell<Vec<InlinedPosition>>,
    pub frame_map: OnceCell<FrameMap>,
    /// The compiler's own tables.
    pub metadata: OnceCell<Box<dyn Any>>,
    /// On the virtual clock. The machine code holds their addresses.
    pub stretches: OnceCell<Box<[crate::events::Stretch]>>,
    block: OnceCell<CodeBlock>,
    start: Cell<Option<Start>>,
}
heap_cell!(Code);

/// For how long code has not been entered. The code clears both fields itself, with one store.
#[derive(Default)]
#[repr(C, align(2))]
pub struct Idle {
    /// In major collections.
    pub age: Cell<u8>,
    since_marking_began: Cell<bool>,
}

impl Trace for Code {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_old(self.function.cell());
        self.constants.trace(tracer);
    }
}

/// Why code was left or thrown away.
#[derive(Clone)]
pub struct Deopt {
    pub kind: DeoptKind,
    pub reason: String,
    pub site: Option<Site>,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

impl Deopt {
    pub fn new(kind: DeoptKind, reason: impl Into<String>) -> Deopt {
        Deopt { kind, reason: reason.into(), site: None, expected: None, actual: None }
    }

    fn emit(&self, vm: &Vm, code: &Code) {
        let Deopt { kind, reason, site, expected, actual } = self.clone();
        let function = code.function.reference();
        let osr = code.osr_offset.is_some();
        vm.events.emit(Event::Deopt { function, tier: code.tier, kind, osr, reason, site, expected, actual });
    }
}

impl Code {
    pub const IDLE_OFFSET: usize = offset_of!(Code, idle);

    /// Starts a compilation. The function has no valid code of that tier for `osr_offset`.
    pub fn new(vm: &Vm, function: Gc<FunctionData>, tier: Tier, osr_offset: Option<u32>) -> Gc<Code> {
        let code = Code {
            header: blank_header(),
            realm: function.realm,
            is_discarded: Cell::new(false),
            tier,
            idle: Idle::default(),
            function,
            osr_offset,
            watch: Watch::new(),
            constants: Field::default(),
            positions: OnceCell::new(),
            frame_map: OnceCell::new(),
            metadata: OnceCell::new(),
            stretches: OnceCell::new(),
            block: OnceCell::new(),
            start: Cell::new(None),
        };
        let code = vm.allocate(Space::Old, Kind::Code, 0, 0, code);
        code.watch.set_owner(Owner::Code(code));
        function.account().inspect(|account| vm.events.assign(code.address(), account, Some(tier)));
        function.codes.borrow_mut().push(code);
        code
    }

    pub fn is_valid(&self) -> bool {
        !self.is_discarded.get()
    }

    pub fn is_installed(&self) -> bool {
        self.block.get().is_some()
    }

    /// The start of the machine code, once it is installed.
    pub fn start(&self) -> Option<Start> {
        self.start.get()
    }

    /// Makes valid code reachable.
    ///
    /// # Safety
    /// `block` holds this compilation's machine code, which follows `convention`.
    pub unsafe fn install(&self, vm: &Vm, block: CodeBlock, convention: Convention) {
        // SAFETY: the caller's promise.
        self.start.set(Some(unsafe { Start::new(convention, block.address()) }));
        let reference = vm.events.wants(EventKind::CodeFreed).then(|| self.function.reference());
        vm.codes.installed.borrow_mut().push(Installed { code: self.gc(), bytes: block.size(), reference });
        assert!(self.is_valid() && self.block.set(block).is_ok());
        if self.osr_offset.is_none() {
            self.choose_entry(vm);
        }
        if self.tier == Tier::Maglev {
            // The way to the next tier starts here.
            self.function.profile.ticks.set(0);
        }
        if vm.events.wants(EventKind::Install) {
            let function = self.function.reference();
            vm.events.emit(Event::Install { function, tier: self.tier, osr: self.osr_offset.is_some() });
        }
    }

    /// This code has come or gone, so its function is no longer waiting for it.
    fn choose_entry(&self, vm: &Vm) {
        self.function.choose_entry(vm);
        let state = &self.function.profile.state;
        if matches!(state.get(), TierState::Marked(tier) if tier <= self.tier) {
            state.set(TierState::Unmarked);
        }
    }

    /// Nothing enters the code again, and its frames leave it when their callees return. Allocates no cell.
    pub fn discard(&self, vm: &Vm) {
        if self.is_discarded.replace(true) {
            return;
        }
        vm.poison_frames(self.gc());
        self.function.codes.borrow_mut().retain(|&code| code != self.gc());
        self.function.profile.ticks.set(0);
        if self.osr_offset.is_none() {
            self.choose_entry(vm);
        }
    }

    /// Discards valid code, says why, and counts it toward the function's back-off unless it merely aged.
    pub fn deoptimize(&self, vm: &Vm, kind: DeoptKind, details: impl FnOnce() -> Deopt) {
        if !self.is_valid() {
            return;
        }
        self.discard(vm);
        if kind != DeoptKind::Aged {
            let profile = &self.function.profile;
            profile.deopts[self.tier].update(|count| count + 1);
            profile.lost_at[self.tier].set(profile.work());
        }
        if self.is_installed() {
            let details = LazyCell::new(details);
            if vm.events.wants(EventKind::Deopt) {
                details.emit(vm, self);
            }
            vm.interpreter().after_deopt(vm, self, &|| Deopt::clone(&details));
        }
    }

    /// For discarded code that no frame will run again, but that something still keeps alive.
    pub fn release_constants(&self, vm: &Vm) {
        if vm.heap.is_marking() {
            vm.codes.released.borrow_mut().extend(self.constants.get());
        }
        self.constants.set(self, None);
    }

    pub(crate) fn assumption_failed(&self, vm: &Vm, why: &dyn Fn() -> String) {
        self.deoptimize(vm, DeoptKind::Lazy, || Deopt::new(DeoptKind::Lazy, why()));
    }
}

struct Installed {
    code: Gc<Code>,
    bytes: usize,
    /// Kept for the event, since the function may die with its code.
    reference: Option<FunctionRef>,
}

/// A weak list of the installed code.
#[derive(Default)]
pub(crate) struct Codes {
    installed: RefCell<Vec<Installed>>,
    marking_has_begun: Cell<bool>,
    /// The constants that code has let go of during this marking, and may have stored before that.
    released: RefCell<Vec<Gc<ValueArray>>>,
}

impl Codes {
    /// Native code stores its constants and shapes with no barrier. So a marking in steps keeps the code that has run
    /// meanwhile, and through it whatever that may have stored. To keep more would raise the limit of the next
    /// collection, by which still more would be kept.
    pub fn trace(&self, vm: &Vm, tracer: &mut Tracer) {
        if tracer.is_major() && vm.heap.is_marking() {
            let installed = self.installed.borrow();
            if !self.marking_has_begun.replace(true) {
                installed.iter().for_each(|entry| entry.code.idle.since_marking_began.set(true));
            }
            let entered = installed.iter().map(|entry| entry.code).filter(|code| !code.idle.since_marking_began.get());
            entered.chain(vm.frames().filter_map(Frame::code)).for_each(|code| tracer.visit_old(code.cell()));
            self.released.borrow().iter().for_each(|constants| tracer.visit_old(constants.cell()));
        }
    }

    pub fn sweep(&self, vm: &Vm, survivors: &Survivors) {
        for dead in self.installed.borrow_mut().extract_if(.., |entry| survivors.find(entry.code.cell()).is_none()) {
            if let Some(function) = dead.reference {
                vm.events.emit(Event::CodeFreed { function, code_bytes: dead.bytes });
            }
        }
        self.marking_has_begun.set(false);
        self.released.borrow_mut().clear();
    }
}

impl Vm {
    /// All installed code that is still valid. Nothing may allocate a cell while the list is in use.
    pub fn installed_code(&self) -> Vec<Gc<Code>> {
        self.codes.installed.borrow().iter().map(|entry| entry.code).filter(|code| code.is_valid()).collect()
    }
}
