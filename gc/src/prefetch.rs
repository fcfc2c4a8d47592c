//! Hiding cache misses, which are most of what a collection costs.

use std::arch::asm;
use std::mem::MaybeUninit;
use std::ops::Range;

const CACHE_LINE: usize = 64;
/// About as many misses as a processor can have under way.
pub(crate) const QUEUE_LENGTH: usize = 16;

#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch has no effect that a program can see, whatever the address.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetcht0 [{}]", in(reg) address, options(nostack, nomem, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, nomem, preserves_flags));
    }
}

/// Fetches as much as most cells have.
#[inline(always)]
pub(crate) fn prefetch_cell(address: usize) {
    prefetch(address);
    prefetch(address + CACHE_LINE);
}

/// Fetches more of a cell of `size` bytes than [`prefetch_cell`] has.
#[inline(always)]
pub(crate) fn prefetch_rest(address: usize, size: usize) {
    if size > CACHE_LINE {
        (2..5).for_each(|line| prefetch(address + (line * CACHE_LINE).min(size - 1)));
    }
}

/// For memory that is about to be filled in order: fetches enough for the processor to see the pattern.
#[inline(always)]
pub(crate) fn prefetch_start(memory: &Range<usize>) {
    memory.clone().step_by(CACHE_LINE).take(QUEUE_LENGTH).for_each(prefetch);
}

/// Goes through a list of scattered cells, and fetches each a little before its turn.
#[inline(always)]
pub(crate) fn prefetching<T>(list: &[T], address_of: impl Fn(&T) -> usize) -> impl Iterator<Item = &T> {
    list.iter().enumerate().map(move |(index, item)| {
        if let Some(ahead) = list.get(index + QUEUE_LENGTH) {
            prefetch_cell(address_of(ahead));
        }
        item
    })
}

/// Where work waits for the memory that was prefetched for it. First in, first out.
pub(crate) struct Queue<'a, T> {
    /// Borrowed, so that the counts can stay in registers.
    items: &'a mut [MaybeUninit<T>; QUEUE_LENGTH],
    entered: usize,
    left: usize,
}

impl<'a, T: Copy> Queue<'a, T> {
    pub const ROOM: [MaybeUninit<T>; QUEUE_LENGTH] = [MaybeUninit::uninit(); QUEUE_LENGTH];

    #[inline(always)]
    pub fn new(items: &'a mut [MaybeUninit<T>; QUEUE_LENGTH]) -> Self {
        Self { items, entered: 0, left: 0 }
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.entered - self.left < QUEUE_LENGTH
    }

    /// There must be room.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.items[self.entered % QUEUE_LENGTH].write(item);
        self.entered += 1;
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        (self.left < self.entered).then(|| {
            self.left += 1;
            // SAFETY: `push` has written it.
            unsafe { self.items[(self.left - 1) % QUEUE_LENGTH].assume_init() }
        })
    }
}

/// Pushes an item for each slot that is `wanted`, with no branch for the processor to guess.
#[inline(always)]
pub(crate) fn push_wanted<S, T: Copy>(list: &mut Vec<T>, slots: &[S], item: impl Fn(&S) -> (MaybeUninit<T>, bool)) {
    list.reserve(slots.len());
    let start = list.as_mut_ptr().cast::<MaybeUninit<T>>();
    let mut length = list.len();
    for slot in slots {
        let (item, is_wanted) = item(slot);
        // SAFETY: there is room for an item from each slot.
        unsafe { start.add(length).write(item) };
        length += usize::from(is_wanted);
    }
    // SAFETY: the items that are wanted are initialized.
    unsafe { list.set_len(length) };
}
