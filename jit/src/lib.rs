//! What the native tiers share. `docs/jit.md` is its manual.
//!
//! ```text
//! bytecode, feedback ─▶ build ─▶ ir ─┬─▶ turbofan's passes ─▶ lower ─▶ machine ─▶ Cranelift          TurboFan
//!                                    └──────────────────────▶ lower ─▶ machine ─▶ a direct emitter   Maglev
//! ```
//!
//! | module | its job |
//! | --- | --- |
//! | `compiler`, `job`, `shared` | the course of a compilation, on the engine's thread and the compiler's |
//! | `back_end` | what a tier adds to that |
//! | `virtual_thread`, `listing` | the compiler thread of `--predictable`; a compilation as text |
//! | `profilers` | what `perf` and `--cpu-prof` are told of new code |
//! | `build` | from bytecode and feedback to a graph, with inlining |
//! | `ir`, `passes` | that graph, and what a pass over it is |
//! | `lower` | the meaning of each node, in machine operations |
//! | `machine` | those operations, and where their values live |
//! | `helpers`, `deopt`, `pretenuring` | what the code calls at run time |

mod back_end;
mod build;
mod compiler;
pub mod deopt;
pub mod helpers;
pub mod ir;
mod job;
mod listing;
mod lower;
pub mod machine;
pub mod passes;
mod pretenuring;
mod profilers;
mod shared;
mod splitting;
mod virtual_thread;

pub use back_end::{BackEnd, Generated, Settings};
pub use build::SWITCHES;
pub use compiler::Jit;
pub use job::Stages;
pub use profilers::open_perf_files;
