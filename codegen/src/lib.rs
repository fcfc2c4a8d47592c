//! Cranelift for the host: from its IR to installed code.
//!
//! [`Target::compile`] turns a function into [`MachineCode`], which is position-independent bytes that belong to no
//! heap, so it may run on the [`CompilerThread`]. [`install`] copies them into a code space, and must run on the
//! thread that runs that space's code, because it makes the neighbouring code briefly non-executable.
//!
//! Compiled code calls Rust, and other compiled code, through `iconst` and `call_indirect`. The only relocations
//! are the library calls that Cranelift itself introduces. Those are absolute, so they are filled in at once.

mod compiler_thread;
mod disassemble;
mod install;
mod libcalls;
pub mod perf;
mod target;

pub use compiler_thread::{CompilerThread, Ticket};
pub use disassemble::{disassemble, instructions};
pub use install::install;
pub use target::{Error, MachineCode, OptLevel, Options, RegisterAllocator, Target, word_signature};
