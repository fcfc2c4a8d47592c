//! The intermediate representation: SSA values in basic blocks, with block parameters for phis.
//!
//! Each value has a [`Type`], which says what it can be, and a [`Rep`], which says how the machine holds it. A use
//! converts its input to the representation that it needs, and trusts that it can: only checks are nodes.
//!
//! **A node's type never grows.** Tests are folded, and checks are dropped, by what the graph has claimed. So the one way
//! to put a node in another's place is [`Graph::replace`], which converts a value that does not lie within the claim.
//!
//! Constants, frame states and virtual objects lie in no block. The graph points into the heap only by plain
//! numbers, so it can go to the compiler thread.

mod bigint;
mod cfg;
pub mod fold;
mod graph;
pub mod kernel;
mod memory;
mod op;
mod operators;
mod print;
mod reason;
mod signature;
mod tidy;
mod types;
mod verify;

pub use bigint::BigIntForm;
pub use cfg::Cfg;
pub(crate) use graph::ids;
pub use graph::{BlockId, FrameInfo, FrameInfoId, Graph, Inputs, Node, NodeId, PositionId, Replaced, ShapeSetId};
pub use memory::{Access, Class, Classes, Width, allocation_field, allocation_input, allocation_size};
pub use op::Op;
pub use operators::{Checked, Compare, FloatOp, FloatUnary, IntOp, Parameter};
pub use reason::Reason;
pub use signature::{Effect, Operands, Output, Rest, Use, takes};
pub use types::{Rep, Type};
pub use verify::Claims;
