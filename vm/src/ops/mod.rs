//! The specification's abstract operations on values.

mod arithmetic;
mod compare;
mod convert;
mod iterate;
mod list;

pub use arithmetic::{BinaryOp, UnaryOp};
pub use compare::{Comparison, TypeOf};
pub use convert::Hint;
pub use iterate::IteratorRecord;
