//! How often each block of a listed compilation has run.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::Value as Json;

const NOT_COUNTED: u64 = u64::MAX;

/// A word for each block, which its code adds to. They are leaked, since either the code or the recording may go first.
#[derive(Clone, Copy, Default)]
pub struct BlockCounts(&'static [AtomicU64]);

impl BlockCounts {
    pub fn new(blocks: usize) -> BlockCounts {
        BlockCounts(Vec::leak((0..blocks).map(|_| AtomicU64::new(NOT_COUNTED)).collect()))
    }

    /// The address of the count of a block that has code, if blocks are counted.
    pub fn begin(self, block: usize) -> Option<usize> {
        let count = self.0.get(block)?;
        count.store(0, Relaxed);
        Some(count.as_ptr() as usize)
    }

    pub(super) fn to_json(self) -> Json {
        self.0.iter().map(|count| Some(count.load(Relaxed)).filter(|&count| count != NOT_COUNTED)).collect()
    }
}
