//! Node-API, for native add-ons.
//!
//! | module | its job |
//! | --- | --- |
//! | `load` | opening a `.node` file, and saying why one cannot be used |
//! | `abi`, `status` | the types that C passes; what each function returns |
//! | `addons`, `env` | the state of an engine, and of each add-on in it; crossing between C and the engine |
//! | `handles`, `references` | **what keeps a value alive for C**, and when finalizers run |
//! | `values`, `strings`, `bigints`, `errors`, `buffers` | making and reading values |
//! | `objects`, `names`, `keys`, `functions`, `marks` | properties; functions and classes; wrapped pointers and type tags |
//! | `mailbox`, `context` | what other threads have for the engine's; async contexts and callback scopes |
//! | `work`, `threadsafe`, `cleanup` | work on the pool; calls from any thread; the end of a program or a worker |
//! | `uv` | the few functions of libuv that add-ons use beside Node-API |
//!
//! Each `extern "C"` function here is private to Rust, and the root's `build.rs` exports it from the binary. Its parameters
//! have the types of `abi`, which only C makes, so the contract of Node-API's manual is all that makes them safe to use.
//! The order of a function's checks decides its status, and is Node's.

mod abi;
mod addons;
mod bigints;
mod buffers;
mod cleanup;
mod context;
mod env;
mod errors;
mod functions;
mod handles;
mod keys;
mod load;
mod mailbox;
mod marks;
mod names;
mod objects;
mod references;
mod status;
mod strings;
mod threadsafe;
mod uv;
mod values;
mod work;

pub use load::load;
