//! The bytecode set, its generator and its interpreter.
//!
//! | module | its job |
//! | --- | --- |
//! | [`bytecode`] | the table of bytecodes, with its codecs and analyses |
//! | [`generator`], [`optimizer`] | from a syntax tree to bytecode |
//! | [`compile`] | from source text to functions, each with a [`Body`] |
//! | `warm` | saved [`Profiles`], for warm starts |
//! | [`module`] | loading, linking and evaluating ES modules |
//! | `interpreter` | frames, the dispatch loop, and the way back from optimized code |
//! | [`operations`], [`runtime`] | what bytecodes do out of line, for both tiers |

mod body;
mod branches;
pub mod bytecode;
pub mod compile;
pub mod generator;
mod interpreter;
pub mod module;
pub mod operations;
pub mod optimizer;
pub mod runtime;
mod survey;
mod warm;

pub use body::{Body, body_of};
pub use branches::{BranchCount, BranchCounts};
pub use compile::ensure_compiled;
pub use interpreter::{Ignition, Mode, ResumedFrame, is_reflectable, resume, resume_osr};
pub use operations::*;
pub use warm::Profiles;
