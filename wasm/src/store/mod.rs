//! A store of wasmtime, as a cell of JavaScript's heap.
//!
//! wasmtime frees an instance only with its whole store, and lets no object pass between stores. So there are many
//! small stores, each of which dies when nothing in JavaScript reaches it, and `link` brings imports to where they are
//! needed: a function as a bridge, a memory as a view, a tag as a twin, a table or a global as a mirror.
//!
//! - wasmtime never holds a JavaScript value, only the number of a [`Slot`] that the store traces. So a cycle through
//!   an import or an `externref` is collected like any other.
//! - The cell is old, so it never moves. It is on the native stack whenever its code runs.
//! - Every passage into its code calls [`Store::enter`], and every passage out calls [`Store::leave`]. Only one store
//!   runs at a time, so views, buffers and mirrors that are brought up to date there are never seen to be behind.
//! - wasmtime's collector moves objects. A raw reference is good only until the next allocation in that heap, which
//!   `enter`, `leave` and any conversion of a reference may cause. A `Rooted` is good until its [`Store::scope`] ends.

mod functions;
mod mirror;
mod slots;
mod wrappers;

pub use functions::Origin;
pub use mirror::Stateful;
pub use slots::Slot;

use crate::api::{Memory, Tag};
use crate::engine::engine;
use crate::mapping;
use functions::Functions;
use mirror::Mirror;
use slots::Slots;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::rc::Rc;
use upshift_vm::{Field, Gc, HeapCell, Instance, JsResult, Record, Space, Trace, Tracer, Value, Vm};
use wasmtime::{ResourceLimiter, RootScope};
use wrappers::Wrappers;

pub const MAX_TABLE_LENGTH: usize = 10_000_000;

pub type StoreCell = Gc<Record<Store>>;

pub struct Store {
    native: UnsafeCell<wasmtime::Store<Limits>>,
    slots: Rc<Slots>,
    wrappers: Wrappers,
    functions: RefCell<Functions>,
    /// The unshared memories that JavaScript can see.
    memories: RefCell<Vec<(Slot, wasmtime::Memory)>>,
    tags: RefCell<Vec<(Slot, wasmtime::Tag)>>,
    mirrors: RefCell<Vec<Mirror>>,
    has_mirrors: Cell<bool>,
    /// [`mapping::growth`] when it last looked.
    seen_growth: Cell<usize>,
    /// The bytes of stack that wasmtime lets it use.
    stack_bytes: usize,
    pub instance_count: Cell<usize>,
    /// Whether any of its code has a handler. If not, an exception of JavaScript need not be converted.
    pub catches: Cell<bool>,
    pub has_gc_types: Cell<bool>,
    /// Whether any of its code can look into an `externref`.
    pub converts_externs: Cell<bool>,
    /// Keeps the last exception that an import threw, for which `wrappers` has only a weak entry.
    last_thrown: Field,
}

impl Trace for Store {
    fn trace(&self, tracer: &mut Tracer) {
        self.slots.trace(tracer);
        self.wrappers.trace(tracer);
        self.last_thrown.trace(tracer);
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.slots.close();
    }
}

impl Store {
    pub fn create(vm: &Vm) -> JsResult<StoreCell> {
        /// It may reserve addresses for a heap, of which the system allows only so many.
        const WEIGHT: usize = 32 << 10;
        let engine = engine(vm)?;
        let mut native = wasmtime::Store::new(engine, Limits);
        native.limiter(|limits| limits);
        vm.heap.add_external_bytes(WEIGHT);
        let store = Store {
            native: native.into(),
            slots: Rc::default(),
            wrappers: Wrappers::default(),
            functions: RefCell::default(),
            memories: RefCell::default(),
            tags: RefCell::default(),
            mirrors: RefCell::default(),
            has_mirrors: Cell::new(false),
            seen_growth: Cell::new(mapping::growth()),
            stack_bytes: engine.get_max_wasm_stack(),
            instance_count: Cell::new(0),
            catches: Cell::new(false),
            has_gc_types: Cell::new(false),
            converts_externs: Cell::new(false),
            last_thrown: Field::default(),
        };
        Ok(Record::new_in(vm, Space::Old, store))
    }

    #[inline]
    pub fn cell(&self) -> StoreCell {
        // SAFETY: only `create` makes a store.
        unsafe { Record::around(self) }.gc()
    }

    /// For one call of wasmtime. Only code that it runs may ask again meanwhile.
    #[inline]
    #[expect(clippy::mut_from_ref, reason = "JavaScript enters a store again from within its imports")]
    pub fn native(&self) -> &mut wasmtime::Store<Limits> {
        // SAFETY: it stays on one thread, and wasmtime expects an import to use the store that called it.
        unsafe { &mut *self.native.get() }
    }

    /// Runs `body`, and then lets go of the references that it has rooted.
    #[inline]
    pub fn scope<T>(&self, body: impl FnOnce() -> T) -> T {
        let _scope = RootScope::new(self.native());
        body()
    }

    /// Throws unless all that wasmtime may use lies within the engine's stack.
    #[inline]
    pub fn check_stack(&self, vm: &Vm) -> JsResult<()> {
        let marker = std::mem::MaybeUninit::<u8>::uninit();
        let lowest = marker.as_ptr().addr().saturating_sub(self.stack_bytes);
        if lowest < vm.stack_limit.get() { Err(vm.stack_overflow()) } else { Ok(()) }
    }

    #[inline]
    pub fn enter(&self, vm: &Vm) -> JsResult<()> {
        self.follow_memories(vm)?;
        if self.has_mirrors.get() { self.fill_mirrors(vm) } else { Ok(()) }
    }

    #[inline]
    pub fn leave(&self, vm: &Vm) -> JsResult<()> {
        self.follow_memories(vm)?;
        if self.has_mirrors.get() { self.write_mirrors_back(vm) } else { Ok(()) }
    }

    #[inline]
    fn follow_memories(&self, vm: &Vm) -> JsResult<()> {
        if self.seen_growth.get() == mapping::growth() { Ok(()) } else { self.catch_up(vm) }
    }

    #[cold]
    fn catch_up(&self, vm: &Vm) -> JsResult<()> {
        self.seen_growth.set(mapping::growth());
        crate::api::count_growth(vm);
        for &(slot, view) in self.memories.borrow().iter() {
            let memory = self.instance_at::<Memory>(slot);
            memory.catch_up(vm, self, view)?;
        }
        Ok(())
    }

    fn instance_at<T: 'static>(&self, slot: Slot) -> Gc<Instance<T>> {
        self.value(slot).as_instance().expect("the slot was filled with one")
    }

    pub fn add_memory(&self, vm: &Vm, memory: Gc<Instance<Memory>>, view: wasmtime::Memory) {
        let slot = self.keep(vm, memory.into());
        self.memories.borrow_mut().push((slot, view));
    }

    pub fn find_view(&self, memory: Gc<Instance<Memory>>) -> Option<wasmtime::Memory> {
        self.memories.borrow().iter().find(|entry| self.value(entry.0) == memory.into()).map(|entry| entry.1)
    }

    /// This store's twin of a tag.
    pub fn native_tag(&self, vm: &Vm, tag: Gc<Instance<Tag>>) -> JsResult<wasmtime::Tag> {
        if let Some(&(_, twin)) = self.tags.borrow().iter().find(|entry| self.value(entry.0) == tag.into()) {
            return Ok(twin);
        }
        let twin = crate::errors::allocated(vm, wasmtime::Tag::new(self.native(), &tag.ty))?;
        self.add_tag(vm, tag, twin);
        Ok(twin)
    }

    pub fn tag_object(&self, vm: &Vm, twin: wasmtime::Tag) -> Gc<Instance<Tag>> {
        let is_same = |entry: &&(Slot, wasmtime::Tag)| wasmtime::Tag::eq(&entry.1, &twin, self.native());
        if let Some(&(slot, _)) = self.tags.borrow().iter().find(is_same) {
            return self.instance_at(slot);
        }
        let tag = Tag::create(vm, twin.ty(self.native()));
        self.add_tag(vm, tag, twin);
        tag
    }

    fn add_tag(&self, vm: &Vm, tag: Gc<Instance<Tag>>, twin: wasmtime::Tag) {
        let slot = self.keep(vm, tag.into());
        self.tags.borrow_mut().push((slot, twin));
    }

    pub fn note_thrown(&self, exception: Value) {
        self.last_thrown.set(&*self.cell(), exception);
    }
}

/// Gives wasmtime, which asks for `Send` and `Sync`, what belongs to one thread.
pub struct OnOneThread<T>(T);

// SAFETY: it lies in a store, which never leaves its engine's thread.
unsafe impl<T> Send for OnOneThread<T> {}
// SAFETY: likewise.
unsafe impl<T> Sync for OnOneThread<T> {}

impl<T> OnOneThread<T> {
    /// # Safety
    /// The result goes into a [`Store`], and nowhere else.
    pub unsafe fn new(contents: T) -> OnOneThread<T> {
        OnOneThread(contents)
    }

    #[inline]
    pub fn get(&self) -> &T {
        &self.0
    }
}

pub struct Limits;

impl ResourceLimiter for Limits {
    /// A mapping has its own limit.
    fn memory_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, length: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if length > MAX_TABLE_LENGTH {
            mapping::note_refusal();
        }
        Ok(length <= MAX_TABLE_LENGTH)
    }

    fn instances(&self) -> usize {
        usize::MAX
    }

    fn tables(&self) -> usize {
        usize::MAX
    }

    fn memories(&self) -> usize {
        usize::MAX
    }
}
