//! What an event can say.

use std::borrow::Cow;
use std::time::Duration;

use crate::Tier;

/// A function literal. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionRef {
    pub name: String,
    pub id: u32,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// One operation in the source. After inlining, it may lie in another function than the event's own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub bytecode_offset: u32,
}

/// One run of a compiler.
#[derive(Clone, Debug)]
pub struct Compilation {
    pub tier: Tier,
    pub osr: bool,
    /// The wait for the compiler thread.
    pub queued: Duration,
    pub phases: Vec<(&'static str, Duration)>,
    pub code_bytes: usize,
    /// The function's own, without what was inlined.
    pub bytecode_length: u32,
    /// The size of the graph as it was built, and of what the back end was given.
    pub nodes: usize,
    pub instructions: usize,
    pub inlined: Vec<FunctionRef>,
    pub passes: Vec<PassReport>,
}

/// The whole lines of source text that a function lies in.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub function: FunctionRef,
    pub text: String,
}

/// A function at one stage of its compilation: lines of text, each with the operation that it stems from.
#[derive(Clone, Debug)]
pub struct Stage {
    pub name: &'static str,
    pub lines: Vec<(String, Option<Site>)>,
}

/// What one run of a pass did.
#[derive(Clone, Debug, Default)]
pub struct PassReport {
    pub name: &'static str,
    /// The size of the graph that it was given.
    pub nodes: usize,
    pub time: Duration,
    pub counters: Vec<(&'static str, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub struct SpaceUsage {
    pub name: &'static str,
    pub bytes_before: usize,
    pub bytes_after: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeoptKind {
    Eager,
    Lazy,
    Aged,
}

impl DeoptKind {
    pub fn name(self) -> &'static str {
        ["eager", "lazy", "aged"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GcKind {
    Scavenge,
    MarkStep,
    MarkSweep,
}

impl GcKind {
    pub fn name(self) -> &'static str {
        ["scavenge", "mark-step", "mark-sweep"][self as usize]
    }
}

macro_rules! events {
    ($(#[doc = $doc:literal] $variant:ident = $name:literal { $($field:ident: $type:ty),* $(,)? })*) => {
        #[derive(Clone, Debug)]
        pub enum Event {
            $(#[doc = $doc] $variant { $($field: $type),* },)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum EventKind {
            $($variant,)*
        }

        impl Event {
            pub fn kind(&self) -> EventKind {
                match self {
                    $(Event::$variant { .. } => EventKind::$variant,)*
                }
            }
        }

        impl EventKind {
            pub const ALL: [EventKind; [$($name),*].len()] = [$(EventKind::$variant),*];

            /// The value of the `event` field.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

events! {
    /// A function used up its interrupt budget, and the policy was asked.
    Tick = "tick" {
        function: FunctionRef,
        tier: Option<Tier>,
        ticks: u32,
        bytecode_length: u32,
        decision: Cow<'static, str>,
        needed: Option<u32>,
        invocations: u32,
        back_edges: u32,
        facts: Option<serde_json::Value>,
    }
    /// An inline cache or another feedback slot changed its state.
    Feedback = "feedback" { function: FunctionRef, site: Site, from: String, to: String }
    /// A function was chosen for a tier.
    Marked = "marked" { function: FunctionRef, tier: Tier, reason: Cow<'static, str>, osr: bool }
    /// A compiler produced code.
    Compile = "compile" { function: FunctionRef, compilation: Compilation }
    /// A compiler gave up, or its code was out of date before it could be installed.
    CompileFailed = "compile-failed" { function: FunctionRef, tier: Tier, osr: bool, reason: String }
    /// Native code became reachable.
    Install = "install" { function: FunctionRef, tier: Tier, osr: bool }
    /// An interpreted frame went on in native code, at the loop `site`.
    OsrEntry = "osr-entry" { function: FunctionRef, tier: Tier, site: Site }
    /// One call went on in the interpreter, and its code was kept.
    Exit = "exit" { function: FunctionRef, tier: Tier, osr: bool, reason: &'static str, site: Site }
    /// Native code was thrown away.
    Deopt = "deopt" {
        function: FunctionRef,
        tier: Tier,
        kind: DeoptKind,
        osr: bool,
        reason: String,
        site: Option<Site>,
        expected: Option<String>,
        actual: Option<String>,
    }
    /// Dead native code went back to the code space.
    CodeFreed = "code-freed" { function: FunctionRef, code_bytes: usize }
    /// A collection ended.
    Gc = "gc" { kind: GcKind, pause: Duration, spaces: Vec<SpaceUsage> }
    /// A phase of the event loop ended.
    Loop = "loop" { turn: u64, phase: &'static str, callbacks: usize, ticks: u64, microtasks: u64, duration: Duration }
    /// The result of a job of the thread pool was delivered.
    Pool = "pool" { job: &'static str, queued: Duration, duration: Duration }
    /// The program, or the library on its behalf, timed something that has just ended.
    Measure = "measure" { name: String, duration: Duration }
    /// What a compiler made of a function.
    Listing = "listing" { function: FunctionRef, tier: Option<Tier>, osr: bool, sources: Vec<Excerpt>, stages: Vec<Stage> }
    /// A WebAssembly module was compiled.
    WasmCompile = "wasm-compile" {
        name: String,
        module_bytes: usize,
        functions: usize,
        code_bytes: usize,
        background: bool,
        duration: Duration,
    }
}

impl EventKind {
    #[inline]
    pub(super) fn bit(self) -> u32 {
        1 << self as u32
    }
}
