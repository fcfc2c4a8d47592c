//! The internal slots of 25.1 ArrayBuffer Objects and 25.2 SharedArrayBuffer Objects.

use super::views::Views;
use super::{Block, SharedMemory};
use crate::{Gc, Instance, Intrinsic, JsResult, LazyWatch, Loan, Object, Value, Vm, Watch, trace_fields};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

#[derive(Default)]
pub struct ArrayBuffer {
    /// Its bytes past `length` are zero. It is empty in a shared buffer.
    block: RefCell<Block>,
    shared: Option<Arc<SharedMemory>>,
    /// Of a shared buffer, what this engine last saw.
    length: Cell<usize>,
    max_length: Option<usize>,
    detached: Cell<bool>,
    pub(super) views: OnceCell<Rc<Views>>,
    /// Fires when the memory or the length changes.
    watch: LazyWatch,
    has_changed: Cell<bool>,
    keeper: Option<Box<Keeper>>,
}
trace_fields!(ArrayBuffer {} untraced {
    block, shared, length, max_length, detached, views, watch, has_changed, keeper
});

/// The owner of a buffer that programs cannot detach: what the specification calls a detach key.
pub struct Keeper {
    /// HostResizeArrayBuffer: makes so many bytes of the block usable, or refuses.
    pub resize: Box<dyn Fn(usize) -> bool>,
}

impl Value {
    /// An ArrayBuffer or a SharedArrayBuffer.
    #[inline]
    pub fn as_array_buffer(self) -> Option<Gc<Instance<ArrayBuffer>>> {
        self.as_instance()
    }
}

impl ArrayBuffer {
    /// 25.1.3.1 AllocateArrayBuffer. `length` is at most `max_length`.
    pub fn allocate(
        vm: &Vm,
        prototype: Gc<Object>,
        length: u64,
        max_length: Option<u64>,
    ) -> JsResult<Gc<Instance<ArrayBuffer>>> {
        let max_length = max_length.map(|max| Block::check_size(vm, max)).transpose()?;
        Ok(ArrayBuffer::from_block(vm, prototype, Block::zeroed(vm, length)?, max_length))
    }

    /// A buffer of fixed length with a copy of `bytes`.
    pub fn from_bytes(vm: &Vm, bytes: &[u8]) -> JsResult<Gc<Instance<ArrayBuffer>>> {
        let buffer =
            ArrayBuffer::allocate(vm, vm.intrinsic(Intrinsic::ArrayBufferPrototype), bytes.len() as u64, None)?;
        buffer.bytes(vm).iter().zip(bytes).for_each(|(to, &from)| to.set(from));
        Ok(buffer)
    }

    pub fn from_block(
        vm: &Vm,
        prototype: Gc<Object>,
        block: Block,
        max_length: Option<usize>,
    ) -> Gc<Instance<ArrayBuffer>> {
        let length = block.size().into();
        Instance::new(vm, prototype, ArrayBuffer { block: block.into(), length, max_length, ..Default::default() })
    }

    /// A buffer of the first `length` bytes of `block`. A resizable one may reach all of it, if `keeper` agrees.
    pub fn kept(vm: &Vm, block: Block, length: usize, is_resizable: bool, keeper: Keeper) -> Gc<Instance<ArrayBuffer>> {
        let max_length = is_resizable.then(|| block.size());
        let keeper = Some(Box::new(keeper));
        let slots =
            ArrayBuffer { block: block.into(), length: length.into(), max_length, keeper, ..Default::default() };
        Instance::new(vm, vm.intrinsic(Intrinsic::ArrayBufferPrototype), slots)
    }

    /// A SharedArrayBuffer of `memory`, which may come from another thread.
    pub fn from_shared(vm: &Vm, prototype: Gc<Object>, memory: Arc<SharedMemory>) -> Gc<Instance<ArrayBuffer>> {
        super::memory::IS_ANY_SHARED.store(true, SeqCst);
        let length = memory.length.load(SeqCst).into();
        let max_length = memory.growable.then(|| memory.block.size());
        Instance::new(vm, prototype, ArrayBuffer { shared: Some(memory), length, max_length, ..Default::default() })
    }

    /// The fact that its views keep their memory and their length. `None` once they have not.
    pub fn stability(&self) -> Option<Watch> {
        (!self.has_changed.get()).then(|| self.watch.get())
    }

    #[inline]
    pub fn shared(&self) -> Option<&Arc<SharedMemory>> {
        self.shared.as_ref()
    }

    #[inline]
    pub fn is_detached(&self) -> bool {
        self.detached.get()
    }

    /// `None` if the length is fixed.
    #[inline]
    pub fn max_length(&self) -> Option<usize> {
        self.max_length
    }

    /// 25.1.3.2 ArrayBufferByteLength. If another thread has grown the buffer, the views learn of it here.
    #[inline]
    pub fn length(&self, vm: &Vm) -> usize {
        let latest = self.shared.as_ref().map(|memory| memory.length.load(SeqCst));
        if let Some(length) = latest.filter(|&length| length != self.length.get()) {
            self.set_length(vm, length, "grown");
        }
        self.length.get()
    }

    #[inline]
    pub(super) fn start(&self) -> *mut u8 {
        self.shared.as_ref().map_or_else(|| self.block.borrow().start(), |memory| memory.block.start())
    }

    /// Whether elements of `size` bytes can begin at `offset`. Memory that an add-on lends may begin anywhere.
    #[inline]
    pub fn is_aligned(&self, offset: usize, size: usize) -> bool {
        (self.start().addr() | offset) & (size - 1) == 0
    }

    /// The bytes, until the program runs again.
    #[inline]
    pub fn bytes(&self, vm: &Vm) -> Loan<[Cell<u8>]> {
        // SAFETY: the block is at least as long as the buffer.
        unsafe { Loan::new(self, std::slice::from_raw_parts(self.start().cast(), self.length(vm))) }
    }

    /// Whether a [`Keeper`] owns it.
    pub fn is_kept(&self) -> bool {
        self.keeper.is_some()
    }

    fn check_detachable(&self, vm: &Vm) -> JsResult<()> {
        if self.shared.is_some() {
            return Err(vm.type_error("A SharedArrayBuffer cannot be detached"));
        }
        if self.is_kept() {
            return Err(vm.type_error("The ArrayBuffer of a WebAssembly.Memory cannot be detached"));
        }
        Ok(())
    }

    /// 25.1.3.5 DetachArrayBuffer
    pub fn detach(&self, vm: &Vm) -> JsResult<()> {
        self.check_detachable(vm)?;
        self.detach_with_key(vm);
        Ok(())
    }

    /// Likewise, for the keeper of a buffer that is not shared.
    pub fn detach_with_key(&self, vm: &Vm) {
        self.block.take();
        self.detached.set(true);
        self.set_length(vm, 0, "detached");
    }

    /// Gives a buffer that is neither shared nor detached any length. Bytes that are added are zero.
    pub fn resize(&self, vm: &Vm, length: usize) -> JsResult<()> {
        match &self.keeper {
            None => self.fit_block(vm, length, self.max_length.unwrap_or(length))?,
            Some(keeper) if length <= self.block.borrow().size() && (keeper.resize)(length) => {}
            Some(_) => return Err(vm.range_error(format_args!("Invalid length for a WebAssembly.Memory: {length}"))),
        }
        self.set_length(vm, length, "resized");
        Ok(())
    }

    /// Makes the block right for `length`. A new one has room to grow, up to `limit`.
    fn fit_block(&self, vm: &Vm, length: usize, limit: usize) -> JsResult<()> {
        let capacity = self.block.borrow().size();
        let kept = length.min(self.length.get());
        if (capacity / 4..=capacity).contains(&length) && !self.block.borrow().is_lent() {
            self.bytes(vm)[kept..].iter().for_each(|byte| byte.set(0));
            return Ok(());
        }
        let size = if length > capacity { (2 * capacity).min(limit).max(length) } else { length };
        let block = Block::zeroed(vm, size as u64)?;
        // SAFETY: both blocks have `kept` bytes.
        unsafe { block.start().copy_from_nonoverlapping(self.start(), kept) };
        self.block.replace(block);
        Ok(())
    }

    /// The end of 25.1.3.3 ArrayBufferCopyAndDetach. The memory moves, and is copied only if its size is wrong.
    pub fn transfer(&self, vm: &Vm, length: u64, max_length: Option<usize>) -> JsResult<Gc<Instance<ArrayBuffer>>> {
        let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
        self.check_detachable(vm)?;
        let length = Block::check_size(vm, length)?;
        let target = ArrayBuffer::from_block(vm, prototype, Block::EMPTY, max_length);
        self.fit_block(vm, length, length)?;
        target.block.swap(&self.block);
        target.length.set(length);
        self.detach(vm)?;
        Ok(target)
    }

    /// Lengthens a growable shared buffer. Returns false if `length` is below its length or above its greatest.
    pub fn grow(&self, vm: &Vm, length: usize) -> bool {
        let memory = self.shared.as_ref().filter(|memory| length <= memory.block.size());
        let grown = memory.is_some_and(|memory| memory.length.fetch_max(length, SeqCst) <= length);
        self.length(vm);
        grown
    }

    #[inline(never)]
    fn set_length(&self, vm: &Vm, length: usize, what: &str) {
        self.length.set(length);
        let start = self.start();
        vm.fresh_views.enroll_all(vm);
        if let Some(views) = self.views.get() {
            views.for_each(|view| view.fit(start, (!self.is_detached()).then_some(length)));
            self.has_changed.set(true);
            self.watch.fire(vm, &|| format!("a typed array's buffer was {what}"));
        }
    }
}
