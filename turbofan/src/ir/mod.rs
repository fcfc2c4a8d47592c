//! The intermediate representation: SSA values in basic blocks, with block parameters for phis.
//!
//! Each value has a [`Type`], which says what it can be, and a [`Rep`], which says how the machine holds it. A use
//! converts its input to the representation that it needs, and trusts that it can: only checks are nodes.
//!
//! Constants, frame states and virtual objects lie in no block. The graph points into the heap only by plain
//! numbers, so it can go to the compiler thread.

mod cfg;
mod graph;
mod memory;
mod op;
mod print;
mod reason;
mod tidy;
mod types;
mod verify;

pub use cfg::Cfg;
pub use graph::{BlockId, FrameInfo, FrameInfoId, Graph, Inputs, Node, NodeId, PositionId};
pub use memory::{Access, Class, Classes, Width, allocation_field, allocation_input, allocation_size};
pub use op::{Checked, Compare, FloatOp, FloatUnary, IntOp, Op, Parameter};
pub use reason::Reason;
pub use types::{Rep, Type};
