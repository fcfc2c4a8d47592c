//! WebAssembly's JavaScript API, on wasmtime. `docs/webassembly.md` has the design.
//!
//! | module | its job |
//! | --- | --- |
//! | `api` | the namespace and its classes, as the specification orders them |
//! | `binary` | reading a module, and rewriting it into one that wasmtime takes |
//! | `compile`, `engine` | from bytes to code; wasmtime's settings |
//! | `store` | a wasmtime store as a cell of the heap: **read that page first** |
//! | `link` | choosing an instance's store, and bringing its imports there |
//! | `call`, `values`, `errors` | calls, values and exceptions, in both directions |
//! | `mapping` | the pages of a linear memory |
//! | `interrupt` | stopping a loop when its engine is terminated |
//! | `atomics`, `strings` | functions that the engine gives to modules |

mod api;
mod atomics;
mod binary;
mod call;
mod compile;
mod engine;
mod errors;
mod interrupt;
mod link;
mod mapping;
mod store;
mod strings;
mod values;

use upshift_vm::{Extension, Intrinsic, Member};

pub static EXTENSION: Extension = Extension {
    families: api::FAMILIES,
    additions: &[(Intrinsic::Global, &[Member::intrinsic("WebAssembly", Intrinsic::WebAssembly)])],
    is_enabled: |flags| !flags.jitless,
};
