//! Tests that run what is emitted on this processor, and compare with plain Rust. All of them are seeded.
//!
//! | module | its job |
//! | --- | --- |
//! | `machine` | running code on given registers, without an engine |
//! | `model`, `samples` | what each operation should give; values to try it on |
//! | `operations` | each encoding by itself |
//! | `programs`, `functions` | random functions; those through the allocator, beside an interpreter |

mod functions;
mod machine;
mod model;
mod operations;
mod programs;
mod samples;

pub use functions::deoptimize;

#[cfg(target_arch = "aarch64")]
type Host = crate::aarch64::Aarch64;
#[cfg(target_arch = "x86_64")]
type Host = crate::x64::X64;
