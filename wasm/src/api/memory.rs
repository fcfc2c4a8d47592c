//! `WebAssembly.Memory`, which belongs to no store.

use super::idl::{Address, Dictionary, attribute, operation};
use crate::engine::engine;
use crate::errors::allocated;
use crate::mapping::{self, Mapping, PAGE_BYTES};
use crate::store::Store;
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;
use upshift_vm::typed_array::{ArrayBuffer, Block, Keeper, SharedMemory};
use upshift_vm::{
    Args, Collection, Field, Gc, Instance, Integrity, Intrinsic, IntrinsicSpec, JsResult, Object, Portable, Portables,
    Value, Vm, trace_fields,
};
use wasmtime::{Engine, Extern, MemoryType};

pub static INTRINSICS: &[IntrinsicSpec] = interface!(
    "Memory",
    1,
    construct,
    WasmMemory[],
    WasmMemoryPrototype[
        operation("grow", 1, grow),
        attribute("get buffer", |vm, args| Ok(Memory::buffer(args.this_instance(vm)?, vm)?.into())),
        operation("toFixedLengthBuffer", 0, |vm, args| change_buffer(vm, args, false)),
        operation("toResizableBuffer", 0, |vm, args| change_buffer(vm, args, true)),
    ]
);

/// What a mapping counts for with the collector, beside its size: the system has room for only some thousands.
pub const MAPPING_WEIGHT: usize = 128 << 10;

type Buffer = Gc<Instance<ArrayBuffer>>;

pub struct Memory {
    backing: Backing,
    /// It is made when it is asked for.
    buffer: Field<Option<Buffer>>,
}
trace_fields!(Memory { buffer } untraced { backing });

enum Backing {
    Private(Arc<Mapping>),
    Shared(Arc<Shared>),
}

pub struct Shared {
    native: wasmtime::SharedMemory,
    /// An empty block, whose waiters all its buffers share.
    waiters: Arc<SharedMemory>,
}

impl Portable for Shared {
    fn revive(self: Arc<Self>, vm: &Vm) -> JsResult {
        Ok(Memory::create(vm, vm.intrinsic(Intrinsic::WasmMemoryPrototype), Backing::Shared(self)).into())
    }
}

impl Backing {
    fn allocate(engine: &Engine, ty: MemoryType) -> Option<Backing> {
        if ty.is_shared() {
            wasmtime::SharedMemory::new(engine, ty).ok().map(Backing::shared)
        } else {
            Mapping::new(engine, ty).map(Backing::Private)
        }
    }

    fn shared(native: wasmtime::SharedMemory) -> Backing {
        Backing::Shared(Arc::new(Shared { native, waiters: SharedMemory::over(Block::EMPTY, None) }))
    }

    fn size(&self) -> usize {
        match self {
            Backing::Private(mapping) => mapping.size(),
            Backing::Shared(shared) => shared.native.data().len(),
        }
    }

    fn ty(&self) -> MemoryType {
        match self {
            Backing::Private(mapping) => mapping.ty.clone(),
            Backing::Shared(shared) => shared.native.ty(),
        }
    }

    /// Gives the pages that it had.
    fn grow(&self, pages: u64) -> Option<u64> {
        match self {
            Backing::Private(mapping) => {
                let before = mapping.size();
                let after = (pages as usize).checked_mul(PAGE_BYTES)?.checked_add(before)?;
                mapping.grow_to(after).then_some((before / PAGE_BYTES) as u64)
            }
            Backing::Shared(shared) => shared.native.grow(pages).ok(),
        }
    }
}

/// Tells the collector by how much memories have grown.
pub fn count_growth(vm: &Vm) {
    thread_local!(static COUNTED: Cell<usize> = const { Cell::new(0) });
    vm.heap.add_external_bytes(mapping::growth().wrapping_sub(COUNTED.replace(mapping::growth())));
}

impl Memory {
    fn create(vm: &Vm, prototype: Gc<Object>, backing: Backing) -> Gc<Instance<Memory>> {
        Portables::recognize_with(vm, super::portable);
        Instance::new(vm, prototype, Memory { backing, buffer: Field::default() })
    }

    pub fn exported(vm: &Vm, store: &Store, mapping: Arc<Mapping>, view: wasmtime::Memory) -> Value {
        let memory = Memory::create(vm, vm.intrinsic(Intrinsic::WasmMemoryPrototype), Backing::Private(mapping));
        store.add_memory(vm, memory, view);
        memory.into()
    }

    pub fn exported_shared(vm: &Vm, native: wasmtime::SharedMemory) -> Value {
        Memory::create(vm, vm.intrinsic(Intrinsic::WasmMemoryPrototype), Backing::shared(native)).into()
    }

    pub fn shared(&self) -> Option<Arc<Shared>> {
        if let Backing::Shared(shared) = &self.backing { Some(shared.clone()) } else { None }
    }

    /// What the instances of `store` import for it.
    pub fn bring(memory: Gc<Instance<Memory>>, vm: &Vm, store: &Store) -> JsResult<Extern> {
        Ok(match (&memory.backing, store.find_view(memory)) {
            (Backing::Shared(shared), _) => shared.native.clone().into(),
            (Backing::Private(_), Some(view)) => view.into(),
            (Backing::Private(mapping), None) => {
                let view = allocated(vm, mapping.view(store.native()))?;
                store.add_memory(vm, memory, view);
                view.into()
            }
        })
    }

    /// Some memory has grown. If it was this one, its buffer and a store's view follow.
    pub fn catch_up(&self, vm: &Vm, store: &Store, view: wasmtime::Memory) -> JsResult<()> {
        let Backing::Private(mapping) = &self.backing else { return Ok(()) };
        allocated(vm, mapping.catch_up(store.native(), view))?;
        let is_behind = self.buffer.get().is_some_and(|buffer| buffer.length(vm) != mapping.size());
        if is_behind { self.refresh(vm) } else { Ok(()) }
    }

    /// The specification's "refresh the Memory buffer".
    fn refresh(&self, vm: &Vm) -> JsResult<()> {
        match self.buffer.get() {
            Some(buffer) if buffer.max_length().is_some() => return buffer.resize(vm, self.backing.size()),
            _ => self.abandon_buffer(vm),
        }
        Ok(())
    }

    fn abandon_buffer(&self, vm: &Vm) {
        if let Some(buffer) = self.buffer.get().filter(|buffer| buffer.shared().is_none()) {
            buffer.detach_with_key(vm);
        }
        self.buffer.init(None);
    }

    /// Any thread may have grown a shared memory, so its length is looked at each time.
    pub fn buffer(memory: Gc<Instance<Memory>>, vm: &Vm) -> JsResult<Buffer> {
        let current = memory.buffer.get().filter(|buffer| buffer.length(vm) == memory.backing.size());
        current.map_or_else(|| Memory::make_buffer(memory, vm, false), Ok)
    }

    fn make_buffer(memory: Gc<Instance<Memory>>, vm: &Vm, is_resizable: bool) -> JsResult<Buffer> {
        let buffer = match &memory.backing {
            Backing::Private(mapping) => private_buffer(vm, mapping.clone(), is_resizable),
            Backing::Shared(shared) => shared_buffer(vm, shared)?,
        };
        memory.abandon_buffer(vm);
        memory.buffer.set(&*memory, Some(buffer));
        Ok(buffer)
    }
}

fn private_buffer(vm: &Vm, mapping: Arc<Mapping>, is_resizable: bool) -> Buffer {
    let length = mapping.size();
    let block = mapping.lend(if is_resizable { mapping.limit() } else { length });
    let pages = Arc::downgrade(&mapping);
    let resize = move |length: usize| {
        let grow = |mapping: Arc<Mapping>| length >= mapping.size() && mapping.grow_to(length);
        length.is_multiple_of(PAGE_BYTES) && pages.upgrade().is_some_and(grow)
    };
    ArrayBuffer::kept(vm, block, length, is_resizable, Keeper { resize: Box::new(resize) })
}

fn shared_buffer(vm: &Vm, shared: &Arc<Shared>) -> JsResult<Buffer> {
    let bytes = shared.native.data();
    // SAFETY: a shared memory neither moves nor shrinks, and the block keeps it.
    let block = unsafe { Block::lent(NonNull::from(bytes).cast(), bytes.len(), Box::new(shared.clone())) };
    let prototype = vm.intrinsic(Intrinsic::SharedArrayBufferPrototype);
    let buffer = ArrayBuffer::from_shared(vm, prototype, SharedMemory::over(block, Some(&shared.waiters)));
    buffer.object().set_integrity(vm, Integrity::Frozen)?;
    Ok(buffer)
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let descriptor = Dictionary::new(vm, args.get(0))?;
    let limits = descriptor.limits(vm)?;
    let is_shared = descriptor.flag(vm, "shared")?;
    if is_shared && limits.maximum.is_none() {
        return Err(vm.type_error("WebAssembly.Memory(): If shared is true, maximum property should be defined."));
    }
    let prototype = args.new_prototype(vm, Intrinsic::WasmMemoryPrototype)?;
    let is_64 = limits.address == Address::I64;
    let most_pages = if is_64 { (1 << 37) - 1 } else { 1 << 16 };
    if limits.maximum.unwrap_or(limits.initial) > most_pages {
        return Err(vm.range_error(format_args!("WebAssembly.Memory(): A memory has at most {most_pages} pages")));
    }
    let ty = MemoryType::builder().memory64(is_64).shared(is_shared).min(limits.initial).max(limits.maximum).build();
    let ty = allocated(vm, ty)?;
    let engine = engine(vm)?;
    let backing = Backing::allocate(engine, ty.clone()).or_else(|| {
        vm.collect_garbage(Collection::MarkSweep);
        Backing::allocate(engine, ty)
    });
    let backing = backing.ok_or_else(|| vm.range_error("WebAssembly.Memory(): could not allocate memory"))?;
    vm.heap.add_external_bytes(MAPPING_WEIGHT + backing.size());
    Ok(Memory::create(vm, prototype, backing).into())
}

fn grow(vm: &Vm, args: &Args<'_>) -> JsResult {
    let memory = args.this_instance::<Memory>(vm)?;
    let address = Address::of(memory.backing.ty().is_64());
    let before = memory.backing.grow(address.read(vm, args.get(0))?);
    let before = before.ok_or_else(|| vm.range_error("WebAssembly.Memory.grow(): Maximum memory size exceeded"))?;
    count_growth(vm);
    memory.refresh(vm)?;
    Ok(address.value(vm, before))
}

/// `toFixedLengthBuffer` and `toResizableBuffer`
fn change_buffer(vm: &Vm, args: &Args<'_>, is_resizable: bool) -> JsResult {
    let memory = args.this_instance::<Memory>(vm)?;
    let ty = memory.backing.ty();
    if is_resizable && ty.maximum().is_none() {
        return Err(vm.type_error("WebAssembly.Memory.toResizableBuffer(): Memory must have a maximum"));
    }
    if is_resizable && ty.is_shared() {
        return Err(vm.type_error("WebAssembly.Memory.toResizableBuffer() is not implemented for a shared memory"));
    }
    let current = Memory::buffer(memory, vm)?;
    if current.max_length().is_some() == is_resizable {
        return Ok(current.into());
    }
    Ok(Memory::make_buffer(memory, vm, is_resizable)?.into())
}
