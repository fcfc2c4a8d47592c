//! The generational collector and the executable code space.
//!
//! # Spaces
//!
//! | space | allocation | collection |
//! | --- | --- | --- |
//! | new | a bump pointer, which native code may move itself | copied by a scavenge; promoted on second survival |
//! | old pointer, old data | bump pointers, through the gaps between live cells | marked in place; swept as the allocator passes |
//! | large | one mapping each, recycled | never moved, but young at first, so that a scavenge can free it |
//!
//! # Invariants
//!
//! - A *valid* cell is one that no collection has yet found dead. Every traced word of a valid cell, reachable or
//!   not, is a non-pointer or points at a valid cell. That is why a stale stack word may revive any valid cell.
//! - The native stack and the registers are scanned conservatively. A word that points into a valid cell, or just
//!   past the end of an array, keeps it alive and in place. Everything else is traced precisely by the [`Embedder`].
//! - The collector's own frames are not scanned, and it leaves no pointer in the stack that they used.
//! - An old cell that points at a young one is remembered: whole if it is small, by card if it is large.
//! - A mark-sweep begins with a scavenge that promotes all that it can. The only young cells that marking meets
//!   are therefore pinned ones, which are roots, and marking never has to move a cell or update a slot.
//! - A collection happens only inside [`Heap::allocate`], [`Heap::allocate_tenured`] and [`Heap::collect`].

mod barrier;
mod bits;
mod cell;
mod code_space;
mod embedder;
mod extents;
mod fault_in;
mod heap;
mod large;
mod mapping;
mod mark;
mod old;
mod pages;
mod policy;
mod prefetch;
mod scavenge;
mod stack;
mod tenure;
mod tracer;
mod verify;
mod weak;
mod young;
mod young_filter;

pub use barrier::{remember, write_barrier, write_barrier_range};
pub use bits::set_bits;
pub use cell::{CellPtr, Header, MAX_YOUNG_SIZE, MIN_CELL_SIZE, NOT_POINTER_MASK, POISON};
pub use code_space::{CodeBlock, CodeSpace};
pub use embedder::{Collection, Config, Effort, Embedder, Report, Shortage, Space, Usage};
pub use heap::Heap;
pub use prefetch::prefetch;
pub use stack::{KnownFrames, clear_dead_stack, keep_alive, stack_bounds};
pub use tracer::Tracer;
pub use weak::Survivors;
