//! Views of a parsed script or module, for `--print-tokens`, `--print-ast` and `--print-scopes`.
//!
//! The last two parse each inner function in turn, as its first call would. They fail only for lack of stack, whose
//! limit is as in [`crate::Options`].

mod estree;
mod json;
mod scopes;
mod tokens;

pub use estree::estree;
pub use scopes::scopes;
pub use tokens::tokens;
