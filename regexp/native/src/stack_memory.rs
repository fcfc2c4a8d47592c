//! The memory of the stack of choices. The code reads its place and its size at each use, so it can be lent a larger one.

use std::cell::Cell;
use std::mem::offset_of;

use upshift_regexp::MAX_STACK_ENTRIES;

/// A tag and two operands.
type Entry = [u32; 3];
pub const ENTRY_BYTES: usize = size_of::<Entry>();

const USUAL_ENTRIES: usize = 1 << 18;
const GROWTH: usize = 8;

pub struct StackMemory {
    start: Cell<*mut Entry>,
    bytes: Cell<usize>,
    _usual: Vec<Entry>,
}

impl StackMemory {
    pub const START_OFFSET: i32 = offset_of!(StackMemory, start) as i32;
    pub const BYTES_OFFSET: i32 = offset_of!(StackMemory, bytes) as i32;

    pub fn new() -> StackMemory {
        let mut usual = Vec::<Entry>::with_capacity(USUAL_ENTRIES);
        StackMemory { start: usual.as_mut_ptr().into(), bytes: (USUAL_ENTRIES * ENTRY_BYTES).into(), _usual: usual }
    }

    /// Runs `search` on a larger stack. `None` if this one is as large as the interpreter's, or there is no memory.
    pub fn with_more_room<T>(&self, search: impl FnOnce() -> T) -> Option<T> {
        let entries = Some(self.bytes.get() / ENTRY_BYTES * GROWTH).filter(|&entries| entries <= MAX_STACK_ENTRIES)?;
        let mut larger = Vec::<Entry>::new();
        larger.try_reserve_exact(entries).ok()?;
        let start = self.start.replace(larger.as_mut_ptr());
        let bytes = self.bytes.replace(entries * ENTRY_BYTES);
        let result = search();
        self.start.set(start);
        self.bytes.set(bytes);
        Some(result)
    }
}
