//! The optimizing compiler. `docs/turbofan.md` is its manual.
//!
//! | module | its job |
//! | --- | --- |
//! | `compiler`, `job`, `backend` | the course of a compilation, on the engine's thread and the compiler's |
//! | `virtual_thread`, `listing` | the compiler thread of `--predictable`; a compilation as text |
//! | `build` | from bytecode and feedback to a graph, with inlining |
//! | `ir` | that graph |
//! | `passes` | what improves it |
//! | `lower` | from the graph to Cranelift's IR |
//! | `helpers`, `deopt`, `pretenuring` | what the code calls at run time |

mod backend;
mod build;
mod compiler;
mod deopt;
mod helpers;
mod ir;
mod job;
mod listing;
mod lower;
mod passes;
mod pretenuring;
mod virtual_thread;

pub use compiler::TurboFan;

/// The names of the optimizations that can be switched off, in the order in which they first run.
pub fn pass_names() -> Vec<&'static str> {
    let mut names = build::SWITCHES.to_vec();
    for pass in passes::PIPELINE {
        if !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    names
}
