//! The pages of a linear memory.
//!
//! A memory of wasmtime belongs to one store. So that a `WebAssembly.Memory` need not, wasmtime gets only a *view* of
//! a [`Mapping`]. Several stores may have one, and an `ArrayBuffer` keeps the pages without keeping any store. A view
//! has a length of its own, which its store brings up to date before it runs: see [`growth`].
//!
//! A mapping never moves, and the addresses past its size fault, which is all the bounds check of a 32-bit memory.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use upshift_vm::typed_array::Block;
use wasmtime::{AsContextMut, Engine, LinearMemory, MemoryCreator, MemoryType};

pub const PAGE_BYTES: usize = 1 << 16;
/// The most that a 64-bit memory can grow to, unless it is shared.
const MAX_BYTES: usize = 16 << 30;

thread_local! {
    static GROWTH: Cell<usize> = const { Cell::new(0) };
    /// What the next memory that wasmtime asks for is to be a view of.
    static TO_VIEW: RefCell<Option<Arc<Mapping>>> = const { RefCell::new(None) };
    /// While [`record`] runs.
    static RECORD: RefCell<Option<Record>> = const { RefCell::new(None) };
}

/// The bytes by which this thread has ever grown mappings. While it stays the same, no view or buffer falls behind.
#[inline]
pub fn growth() -> usize {
    GROWTH.get()
}

/// What wasmtime asked for.
#[derive(Default)]
pub struct Record {
    pub made: Vec<Arc<Mapping>>,
    pub was_refused: bool,
}

/// Runs `body`, which runs no program.
pub fn record<T>(body: impl FnOnce() -> T) -> (T, Record) {
    RECORD.set(Some(Record::default()));
    let result = body();
    (result, RECORD.take().unwrap_or_default())
}

/// Notes that a memory or a table was too large.
pub fn note_refusal() {
    RECORD.with_borrow_mut(|record| record.iter_mut().for_each(|record| record.was_refused = true));
}

pub struct Mapping {
    start: NonNull<u8>,
    /// With the guard.
    reserved: usize,
    size: AtomicUsize,
    limit: usize,
    pub ty: MemoryType,
}

// SAFETY: it owns the pages, and gives out only a raw pointer to them.
unsafe impl Send for Mapping {}
// SAFETY: likewise.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// `None` if it is too large, or the system has no addresses left.
    pub fn new(engine: &Engine, ty: MemoryType) -> Option<Arc<Mapping>> {
        Mapping::reserve(ty, engine.get_memory_reservation() as usize, engine.get_memory_guard_size() as usize)
    }

    fn reserve(ty: MemoryType, reservation: usize, guard: usize) -> Option<Arc<Mapping>> {
        let bytes = |pages: u64| (pages as usize).saturating_mul(PAGE_BYTES);
        let most = if ty.is_64() && !ty.is_shared() { MAX_BYTES } else { 1 << 32 };
        let limit = ty.maximum().map_or(most, bytes).min(most);
        let reserved = reservation.max(limit) + guard;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: it asks for new addresses.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), reserved, libc::PROT_NONE, flags, -1, 0) };
        let start = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED)?;
        let mapping = Mapping { start, reserved, size: AtomicUsize::new(0), limit, ty };
        mapping.open(bytes(mapping.ty.minimum())).then(|| Arc::new(mapping))
    }

    fn open(&self, size: usize) -> bool {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the limit lies within the reservation.
        let is_open = size <= self.limit && unsafe { libc::mprotect(self.start().cast(), size, access) } == 0;
        if is_open {
            self.size.store(size, Relaxed);
        }
        is_open
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn size(&self) -> usize {
        self.size.load(Relaxed)
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Says whether it now has at least `size` bytes, which are whole pages.
    pub fn grow_to(&self, size: usize) -> bool {
        let added = size.saturating_sub(self.size());
        let has_room = added == 0 || self.open(size);
        if has_room {
            GROWTH.set(GROWTH.get().wrapping_add(added));
        }
        has_room
    }

    /// The first `size` bytes, of which a buffer must use only those that the mapping has grown to.
    pub fn lend(self: &Arc<Mapping>, size: usize) -> Block {
        // SAFETY: the block keeps the mapping.
        unsafe { Block::lent(self.start, size, Box::new(self.clone())) }
    }

    /// A new view in `store`. wasmtime lets its embedder supply only the memories that modules define.
    pub fn view(self: &Arc<Mapping>, mut store: impl AsContextMut) -> wasmtime::Result<wasmtime::Memory> {
        let module = module_with_memory(store.as_context().engine(), &self.ty)?;
        TO_VIEW.set(Some(self.clone()));
        let instance = wasmtime::Instance::new(&mut store, &module, &[]);
        TO_VIEW.take();
        let view = instance?.get_memory(&mut store, "").expect("the module exports it");
        self.catch_up(&mut store, view)?;
        Ok(view)
    }

    pub fn catch_up(&self, mut store: impl AsContextMut, view: wasmtime::Memory) -> wasmtime::Result<()> {
        let missing = (self.size() - view.data_size(&store)) / PAGE_BYTES;
        view.grow(&mut store, missing as u64).map(drop)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: all that could reach the pages kept the mapping.
        unsafe { libc::munmap(self.start().cast(), self.reserved) };
    }
}

/// A module that only exports an empty memory, which can grow as far as one of `ty`.
fn module_with_memory(engine: &Engine, ty: &MemoryType) -> wasmtime::Result<wasmtime::Module> {
    const MOST_KEPT: usize = 64;
    static MODULES: Mutex<BTreeMap<(bool, Option<u64>), wasmtime::Module>> = Mutex::new(BTreeMap::new());
    let memory64 = ty.is_64();
    let maximum = ty.maximum();
    let mut modules = MODULES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(module) = modules.get(&(memory64, maximum)) {
        return Ok(module.clone());
    }
    let mut memories = wasm_encoder::MemorySection::new();
    memories.memory(wasm_encoder::MemoryType { minimum: 0, maximum, memory64, shared: false, page_size_log2: None });
    let mut exports = wasm_encoder::ExportSection::new();
    exports.export("", wasm_encoder::ExportKind::Memory, 0);
    let mut binary = wasm_encoder::Module::new();
    binary.section(&memories).section(&exports);
    let module = wasmtime::Module::from_binary(engine, binary.as_slice())?;
    if modules.len() == MOST_KEPT {
        modules.pop_first();
    }
    modules.insert((memory64, maximum), module.clone());
    Ok(module)
}

struct View {
    mapping: Arc<Mapping>,
    size: usize,
}

// SAFETY: a mapping is zeroed, never moves, and has the reservation and the guard that wasmtime asked for.
unsafe impl LinearMemory for View {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.mapping.limit
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        wasmtime::ensure!(self.mapping.grow_to(size), "out of memory");
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.mapping.start()
    }
}

/// Supplies the memories that modules define, and the heaps of stores.
pub struct Mappings;

// SAFETY: see `View`.
unsafe impl MemoryCreator for Mappings {
    fn new_memory(
        &self,
        ty: MemoryType,
        size: usize,
        _maximum: Option<usize>,
        reservation: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let Some(mapping) = TO_VIEW.take().or_else(|| Mapping::reserve(ty, reservation.unwrap_or(0), guard)) else {
            note_refusal();
            return Err("out of memory".into());
        };
        RECORD.with_borrow_mut(|record| record.iter_mut().for_each(|record| record.made.push(mapping.clone())));
        Ok(Box::new(View { mapping, size }))
    }
}
