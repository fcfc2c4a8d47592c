//! The only executable memory.
//!
//! A page that holds code is writable, and then not executable, only while code is being installed in it. Blocks share
//! pages, so code must be installed by the one thread that runs it; `Rc` keeps the space on that thread.
//!
//! Pages that have never held code are writable. So to install next to them only moves the border between two of the
//! kernel's mappings, which takes half as long as splitting one and joining it again.

use memmap2::{MmapMut, MmapOptions};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::rc::Rc;

struct Shared {
    mapping: MmapMut,
    /// The start and end of each free range. No two are adjacent.
    free: RefCell<BTreeMap<usize, usize>>,
    bytes_in_use: Cell<usize>,
}

pub struct CodeSpace(Rc<Shared>);

impl CodeSpace {
    /// Blocks start on a cache line, and take whole ones.
    pub const ALIGNMENT: usize = 64;

    /// Reserves `capacity` bytes of addresses. Memory is used only as code is installed.
    pub fn new(capacity: usize) -> io::Result<CodeSpace> {
        let capacity = capacity.max(1).next_multiple_of(Self::ALIGNMENT);
        let mapping = MmapOptions::new().len(capacity).no_reserve_swap().map_anon()?;
        // A system that forbids native code is to say so now.
        let mapping = mapping.make_exec()?.make_mut()?;
        let start = mapping.as_ptr() as usize;
        let free = RefCell::new(BTreeMap::from([(start, start + capacity)]));
        Ok(CodeSpace(Rc::new(Shared { mapping, free, bytes_in_use: Cell::new(0) })))
    }

    /// Takes the lowest free range that fits, or returns `None` if there is none.
    pub fn allocate(&self, size: usize) -> Option<CodeBlock> {
        let length = size.max(1).checked_next_multiple_of(Self::ALIGNMENT)?;
        let mut free = self.0.free.borrow_mut();
        let (&start, &end) = free.iter().find(|&(start, end)| end - start >= length)?;
        free.remove(&start);
        if start + length < end {
            free.insert(start + length, end);
        }
        self.0.bytes_in_use.update(|bytes| bytes + length);
        Some(CodeBlock { space: self.0.clone(), range: start..start + length, size, is_retired: Cell::new(false) })
    }

    pub fn bytes_in_use(&self) -> usize {
        self.0.bytes_in_use.get()
    }

    pub fn capacity(&self) -> usize {
        self.0.mapping.len()
    }

    pub fn contains(&self, address: usize) -> bool {
        self.0.mapping.as_ptr_range().contains(&(address as *const u8))
    }
}

/// A range of the code space, freed on drop. Its owner must keep it while any frame runs its code.
pub struct CodeBlock {
    space: Rc<Shared>,
    range: Range<usize>,
    size: usize,
    is_retired: Cell<bool>,
}

impl CodeBlock {
    pub fn address(&self) -> usize {
        self.range.start
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.range.start as *const u8
    }

    /// The size that was asked for.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the block is always readable, and is written only through `&mut self`.
        unsafe { std::slice::from_raw_parts(self.as_ptr(), self.size) }
    }

    /// No other code will get the block's addresses after it has gone.
    pub fn retire_addresses(&self) {
        self.is_retired.set(true);
    }

    /// Lets `fill` write the block, then makes it executable. `fill` must not run code of this space.
    pub fn write<R>(&mut self, fill: impl FnOnce(&mut [u8]) -> R) -> io::Result<R> {
        self.protect(libc::PROT_WRITE)?;
        // SAFETY: the block is writable, and is this handle's alone.
        let result = fill(unsafe { std::slice::from_raw_parts_mut(self.range.start as *mut u8, self.size) });
        // The block's neighbours may have frames on the stack, so there is no going on without this.
        self.protect(libc::PROT_EXEC).expect("cannot make code executable again");
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: usize, end: usize);
            }
            // SAFETY: the range is mapped.
            unsafe { __clear_cache(self.range.start, self.range.end) };
        }
        Ok(result)
    }

    fn protect(&self, access: libc::c_int) -> io::Result<()> {
        // SAFETY: the pages belong to the code space, and stay readable.
        let status = unsafe {
            let first_page = self.range.start & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
            libc::mprotect(first_page as *mut _, self.range.end - first_page, libc::PROT_READ | access)
        };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

impl Drop for CodeBlock {
    fn drop(&mut self) {
        if self.is_retired.get() {
            return;
        }
        self.space.bytes_in_use.update(|bytes| bytes - self.range.len());
        let mut free = self.space.free.borrow_mut();
        let end = free.remove(&self.range.end).unwrap_or(self.range.end);
        let before = free.range(..self.range.start).next_back().filter(|&(_, &end)| end == self.range.start);
        let start = before.map_or(self.range.start, |(&start, _)| start);
        free.insert(start, end);
    }
}
