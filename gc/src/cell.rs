//! The header that every cell starts with.

use crate::embedder::Embedder;
use crate::large::LargeCell;
use std::cell::Cell;
use std::mem::offset_of;
use std::ops::{Deref, Range};
use std::ptr::NonNull;

/// A cell: 8-aligned, and at least [`MIN_CELL_SIZE`] bytes.
pub type CellPtr = NonNull<Header>;

/// A traced word is a pointer if it is not zero and has none of these bits.
pub const NOT_POINTER_MASK: u64 = 0xfffe_0000_0000_0002;
/// Larger cells go to the large-object space.
pub const MAX_YOUNG_SIZE: usize = 32_000;
/// Room for a header and a forwarding address.
pub const MIN_CELL_SIZE: usize = 16;
/// Fills dead memory under `gc_interval`. As a pointer it faults; as a header it has kind 0.
pub const POISON: u64 = 0x0000_8000_dead_bee8;

pub(crate) const WORD: usize = 8;

/// The first word of a cell.
#[repr(C, align(8))]
pub struct Header {
    /// The embedder's.
    pub word: Cell<u32>,
    /// The embedder's, from 1 up.
    pub kind: Cell<u8>,
    flags: Cell<u8>,
    /// Zero in a large cell.
    size_words: Cell<u16>,
}

impl Header {
    pub const KIND_OFFSET: usize = offset_of!(Header, kind);
    pub const FLAGS_OFFSET: usize = offset_of!(Header, flags);

    /// Set on old pointer cells that are not yet remembered, and always on old large ones.
    pub const NEEDS_BARRIER: u8 = 1;
    /// The cell never moves again, and only a mark-sweep frees it.
    pub const OLD: u8 = 1 << 1;
    pub(crate) const DATA: u8 = 1 << 2;
    pub(crate) const LARGE: u8 = 1 << 3;
    /// The cell has been copied; its second word is the new address.
    pub(crate) const FORWARDED: u8 = 1 << 4;
    /// Scavenges stamp their young survivors with these two bits in turn. So one test tells a cell that this
    /// scavenge has dealt with from one that survived the last, and no pass has to clear anything.
    pub(crate) const EVEN_STAMP: u8 = 1 << 5;
    pub(crate) const ODD_STAMP: u8 = 1 << 6;
    pub(crate) const STAMPS: u8 = Self::EVEN_STAMP | Self::ODD_STAMP;
    /// An ephemeron waits for this cell, its key, to be reached.
    pub(crate) const AWAITED: u8 = 1 << 7;

    /// The whole header of a fresh young pointer cell, for inline allocation.
    pub const fn young_bits(word: u32, kind: u8, size_bytes: usize) -> u64 {
        Self::bits(word, kind, 0, cell_size(size_bytes))
    }

    /// The same for a fresh young data cell.
    pub const fn young_data_bits(word: u32, kind: u8, size_bytes: usize) -> u64 {
        Self::bits(word, kind, Self::DATA, cell_size(size_bytes))
    }

    #[inline]
    pub(crate) const fn bits(word: u32, kind: u8, flags: u8, size: usize) -> u64 {
        word as u64 | (kind as u64) << 32 | (flags as u64) << 40 | ((size / WORD) as u64) << 48
    }

    /// Bytes, header included: the size requested, rounded up to 8.
    #[inline]
    pub fn size(&self) -> usize {
        match self.size_words.get() {
            0 => LargeCell::of(RawCell(NonNull::from(self))).size(),
            words => usize::from(words) * WORD,
        }
    }

    /// Whether the cell has been promoted. It then never moves again.
    #[inline]
    pub fn is_old(&self) -> bool {
        self.has(Self::OLD)
    }

    #[inline]
    pub fn needs_barrier(&self) -> bool {
        self.has(Self::NEEDS_BARRIER)
    }

    #[inline]
    pub(crate) fn small_size(&self) -> usize {
        usize::from(self.size_words.get()) * WORD
    }

    #[inline]
    pub(crate) fn flags(&self) -> u8 {
        self.flags.get()
    }

    #[inline]
    pub(crate) fn has(&self, any_of: u8) -> bool {
        self.flags.get() & any_of != 0
    }

    #[inline]
    pub(crate) fn set_flags(&self, flags: u8) {
        self.flags.set(flags);
    }

    #[inline]
    pub(crate) fn change_flags(&self, clear: u8, set: u8) {
        self.flags.set(self.flags.get() & !clear | set);
    }
}

const _: () = assert!(cfg!(target_endian = "little") && size_of::<Header>() == WORD && size_of::<usize>() == WORD);

/// The bytes that a request takes.
#[inline]
pub(crate) const fn cell_size(requested: usize) -> usize {
    if requested < MIN_CELL_SIZE { MIN_CELL_SIZE } else { requested.saturating_add(WORD - 1) & !(WORD - 1) }
}

/// The collector's view of a cell. It is made only from addresses that the allocators hand out and from words
/// that the embedder traces, and is not kept past the collection that frees the cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub(crate) struct RawCell(pub CellPtr);

impl RawCell {
    #[inline]
    pub fn at(address: usize) -> Self {
        debug_assert!(address != 0);
        // SAFETY: cells lie in mappings, and no mapping is at address zero.
        Self(unsafe { NonNull::new_unchecked(address as *mut Header) })
    }

    /// The cell that a traced word points at, if it is a pointer.
    #[inline]
    pub fn from_word(word: u64) -> Option<Self> {
        if word & NOT_POINTER_MASK == 0 { NonNull::new(word as *mut Header).map(Self) } else { None }
    }

    /// # Safety
    /// `address` must be that of fresh memory from one of the spaces.
    #[inline]
    pub unsafe fn create(address: usize, header: u64) -> Self {
        // SAFETY: the caller owns the memory.
        unsafe { (address as *mut u64).write(header) };
        Self::at(address)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline]
    pub fn to_word(self) -> u64 {
        self.address() as u64
    }

    /// All the traced words of a small pointer cell, unless the embedder must trace it.
    #[inline(always)]
    pub fn plain_slots<'a, E: Embedder>(self) -> Option<&'a [Cell<u64>]> {
        let words = E::plain_words(self.kind.get())?;
        let end = words.end.min(self.size_words.get().into());
        // SAFETY: the words lie in the cell, and the embedder says that they are traced ones.
        Some(unsafe { std::slice::from_raw_parts(self.0.add(words.start).as_ptr().cast(), end - words.start) })
    }

    #[inline]
    pub fn forwarding_address(self) -> Self {
        // SAFETY: every cell has a second word, and `forward_to` has written it.
        Self::at(unsafe { self.0.cast::<usize>().add(1).read() })
    }

    #[inline]
    pub fn forward_to(self, copy: Self) {
        self.set_flags(Header::FORWARDED);
        // SAFETY: every cell has a second word, and this one's contents now live in the copy.
        unsafe { self.0.cast::<usize>().add(1).write(copy.address()) };
    }
}

impl Deref for RawCell {
    type Target = Header;

    #[inline]
    fn deref(&self) -> &Header {
        // SAFETY: see the type.
        unsafe { self.0.as_ref() }
    }
}

/// # Safety
/// The range must be heap memory that holds no valid cell.
pub(crate) unsafe fn poison(range: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(range.start as *mut u64, range.len() / WORD) }.fill(POISON);
}

/// The small cells that a stretch of memory is packed with. The last may reach beyond it.
#[inline(always)]
pub(crate) fn cells_of(run: &Range<usize>) -> impl Iterator<Item = RawCell> + use<> {
    let mut rest = run.clone();
    std::iter::from_fn(move || {
        let cell = (!rest.is_empty()).then(|| RawCell::at(rest.start))?;
        assert!(cell.small_size() > 0, "the header of the cell at {:#x} is corrupt", { rest.start });
        rest.start += cell.small_size();
        Some(cell)
    })
}

/// Like `RawCell::from_word(word).is_some()`, with no branch.
#[inline(always)]
pub(crate) fn is_pointer(word: u64) -> bool {
    (word & NOT_POINTER_MASK == 0) & (word != 0)
}
