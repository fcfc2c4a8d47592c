//! upshift as a library.
//!
//! An [`Engine`] evaluates scripts, calls their functions and lets them call Rust. It takes the command line's [`Flags`],
//! and a tiering [`Policy`] of yours. [`run`] runs a whole program instead, with Node's library and event loop.
//!
//! ```
//! use upshift::{Engine, Flags, Value};
//!
//! let engine = Engine::new(Flags::default())?;
//! engine.register("half", |arguments| Ok(Value::Number(arguments[0].as_number().unwrap_or(0.0) / 2.0)))?;
//! let function = engine.evaluate("answer.js", "(n) => half(n) * 7")?;
//! assert_eq!(engine.call(&function, &[12.into()])?, 42.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod engine;
mod guarded_policy;
mod library;
mod script_policy;
mod value;
mod wiring;

use std::io;

pub use engine::{Engine, Exception};
pub use upshift_runtime::{Input, Program};
pub use upshift_tiering::policy::{Caller, Decision, Departure, Effort, Facts, Policy};
pub use upshift_tiering::{Orders, Queued};
pub use upshift_vm::events::{Compilation, DeoptKind, FunctionRef, Site};
pub use upshift_vm::flags::{FlagError, Flags};
pub use upshift_vm::{Sites, Survey, Tier};
pub use value::{Handle, Value};

/// Runs a program and its event loop in a new engine, and returns its exit status. A program that calls `process.exit`
/// or `quit`, or that fills the heap, ends the process instead.
pub fn run(flags: Flags, program: &Program) -> io::Result<i32> {
    on_engine_thread(flags, |flags| Ok(upshift_runtime::run(&*wiring::create_engine(flags)?, program)))?
}

/// Like [`run`], but ends the process, which spares it the time to free the heap. It returns only if no engine starts.
pub fn run_and_exit(flags: Flags, program: &Program) -> io::Result<std::convert::Infallible> {
    upshift_runtime::prepare_process();
    on_engine_thread(flags, |flags| std::process::exit(upshift_runtime::run(&*wiring::create_engine(flags)?, program)))?
}

/// Runs `body` on a thread whose stack has room for `--stack-size`. On a smaller stack, scripts overflow it sooner.
pub fn on_engine_thread<T: Send>(flags: Flags, body: impl FnOnce(Flags) -> T + Send) -> io::Result<T> {
    let thread = upshift_runtime::engine_thread(&flags);
    std::thread::scope(|scope| {
        let engine = thread.spawn_scoped(scope, || body(flags)).map_err(|error| {
            io::Error::new(error.kind(), format!("the system refuses a thread, or memory for its stack: {error}"))
        })?;
        Ok(engine.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// The name of every optimization pass, in the order in which they run.
pub fn pass_names() -> Vec<&'static str> {
    upshift_ignition::optimizer::PASSES.iter().map(|pass| pass.name).chain(upshift_turbofan::pass_names()).collect()
}
