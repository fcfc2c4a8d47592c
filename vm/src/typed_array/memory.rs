//! The memory of buffers, which lies outside the heap.

use crate::heap::Shortage;
use crate::{Collection, JsResult, Vm};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

static BYTES_IN_BLOCKS: AtomicUsize = AtomicUsize::new(0);

/// Whether any engine of the process has ever had a SharedArrayBuffer.
pub(super) static IS_ANY_SHARED: AtomicBool = AtomicBool::new(false);

/// 6.2.9 Data Blocks. It never moves, and is aligned for any element unless it is lent.
pub struct Block {
    start: NonNull<u64>,
    size: usize,
    /// What keeps the memory of a lent block, which is not ours to free.
    lender: Option<Box<dyn Send + Sync>>,
}

// SAFETY: a block or its lender owns the memory, and gives out only a raw pointer to it.
unsafe impl Send for Block {}
// SAFETY: likewise.
unsafe impl Sync for Block {}

impl Block {
    pub const MAX_SIZE: usize = 1 << 40;
    pub const EMPTY: Block = Block { start: NonNull::dangling(), size: 0, lender: None };

    /// CreateByteDataBlock. The system zeroes a large block's pages only when they are first touched.
    #[inline]
    pub fn zeroed(vm: &Vm, size: u64) -> JsResult<Block> {
        let size = Block::check_size(vm, size)?;
        let block = Block::allocate(size).or_else(|| {
            vm.collect_garbage(Collection::MarkSweep);
            Block::allocate(size)
        });
        let block = block.ok_or_else(|| vm.range_error("Array buffer allocation failed"))?;
        vm.heap.add_external_bytes(size);
        Ok(block)
    }

    /// A block of memory that another owns. `lender` is dropped with the block, on any thread and perhaps in a collection.
    ///
    /// # Safety
    /// The bytes can be read and written until then.
    pub unsafe fn lent(start: NonNull<u8>, size: usize, lender: Box<dyn Send + Sync>) -> Block {
        Block { start: start.cast(), size, lender: Some(lender) }
    }

    /// Of so few bytes that a failure is the engine's, as that of any small allocation is.
    pub(super) fn small_copy(vm: &Vm, bytes: &[Cell<u8>]) -> Block {
        let block = Block::allocate(bytes.len()).unwrap_or_else(|| vm.host().out_of_memory(vm, Shortage::System));
        vm.heap.add_external_bytes(bytes.len());
        // SAFETY: the block is new, and has that size.
        unsafe { block.start().copy_from_nonoverlapping(bytes.as_ptr().cast(), bytes.len()) };
        block
    }

    pub(super) fn check_size(vm: &Vm, size: u64) -> JsResult<usize> {
        Some(size as usize)
            .filter(|&size| size <= Block::MAX_SIZE)
            .ok_or_else(|| vm.range_error("Array buffer allocation failed"))
    }

    #[inline]
    fn allocate(size: usize) -> Option<Block> {
        if size == 0 {
            return Some(Block::EMPTY);
        }
        // Not the global allocator, which may end the process where this is to throw.
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { System.alloc_zeroed(Block::layout(size)) })?;
        BYTES_IN_BLOCKS.fetch_add(size, Relaxed);
        Some(Block { start: start.cast(), size, lender: None })
    }

    /// The size of all blocks in the process: they pass between engines.
    pub fn total_size() -> usize {
        BYTES_IN_BLOCKS.load(Relaxed)
    }

    #[inline]
    fn layout(size: usize) -> Layout {
        Layout::from_size_align(size, align_of::<u64>()).expect("the size was checked")
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr().cast()
    }

    pub(super) fn is_lent(&self) -> bool {
        self.lender.is_some()
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Default for Block {
    fn default() -> Block {
        Block::EMPTY
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        if self.size != 0 && self.lender.is_none() {
            BYTES_IN_BLOCKS.fetch_sub(self.size, Relaxed);
            // SAFETY: it was allocated with this layout.
            unsafe { System.dealloc(self.start(), Block::layout(self.size)) }
        }
    }
}

/// A Shared Data Block, which engines on several threads may hold.
pub struct SharedMemory {
    /// A growable one has its greatest size from the start.
    pub(super) block: Block,
    pub(super) length: AtomicUsize,
    pub(super) growable: bool,
    waiters: Arc<Mutex<Vec<Arc<Waiter>>>>,
}

/// 25.4.1 Waiter Record
pub struct Waiter {
    byte_index: usize,
    notified: AtomicBool,
    waker: Waker,
}

impl Waiter {
    pub fn is_notified(&self) -> bool {
        self.notified.load(SeqCst)
    }
}

impl SharedMemory {
    /// CreateSharedByteDataBlock. `length` is at most `max_length`.
    pub fn new(vm: &Vm, length: u64, max_length: Option<u64>) -> JsResult<Arc<SharedMemory>> {
        let block = Block::zeroed(vm, max_length.unwrap_or(length))?;
        let length = AtomicUsize::new(block.size().min(length as usize));
        let growable = max_length.is_some();
        Ok(Arc::new(SharedMemory { block, length, growable, waiters: Arc::default() }))
    }

    /// All of `block`, at a fixed length. If `earlier` begins at the same byte, they have the same waiters.
    pub fn over(block: Block, earlier: Option<&SharedMemory>) -> Arc<SharedMemory> {
        let waiters = earlier.map_or_else(Arc::default, |earlier| earlier.waiters.clone());
        Arc::new(SharedMemory { length: block.size().into(), block, growable: false, waiters })
    }

    /// The address of a byte that is zero as long as no buffer of this engine is shared.
    pub fn flag_address() -> usize {
        IS_ANY_SHARED.as_ptr() as usize
    }

    fn critical_section(&self) -> MutexGuard<'_, Vec<Arc<Waiter>>> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// AddWaiter, if `must_wait` holds inside the critical section.
    pub fn add_waiter(&self, byte_index: usize, waker: Waker, must_wait: impl FnOnce() -> bool) -> Option<Arc<Waiter>> {
        let mut waiters = self.critical_section();
        let waiter = must_wait().then(|| Arc::new(Waiter { byte_index, notified: false.into(), waker }))?;
        waiters.push(waiter.clone());
        Some(waiter)
    }

    /// RemoveWaiter. Returns whether it had been notified.
    pub fn remove_waiter(&self, waiter: &Arc<Waiter>) -> bool {
        if !waiter.is_notified() {
            self.critical_section().retain(|other| !Arc::ptr_eq(other, waiter));
        }
        waiter.is_notified()
    }

    /// Wakes the first `count` waiters on `byte_index`, and says how many there were.
    pub fn notify(&self, byte_index: usize, count: usize) -> usize {
        let mut waiters = self.critical_section();
        let chosen = waiters.extract_if(.., |waiter| waiter.byte_index == byte_index).take(count);
        chosen.fold(0, |woken, waiter| {
            waiter.notified.store(true, SeqCst);
            waiter.waker.wake_by_ref();
            woken + 1
        })
    }
}
