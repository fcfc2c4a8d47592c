//! Events as text: the `--trace-*` flags.

use std::fmt;
use std::time::Duration;

use super::{Compilation, Event, EventKind, FunctionRef, Site};
use crate::Tier;
use crate::flags::Flags;

/// Which events the flags show, as sets of [`EventKind::bit`].
pub(super) struct Views {
    always: u32,
    /// Shown only where they are about on-stack replacement.
    for_osr: u32,
}

impl Views {
    pub(super) fn new(flags: &Flags) -> Views {
        use EventKind::*;
        let view = |on: bool, kinds: &[EventKind]| kinds.iter().filter(|_| on).fold(0, |set, kind| set | kind.bit());
        let compiling = [Marked, Compile, CompileFailed, Install];
        Views {
            always: view(flags.trace_opt, &compiling)
                | view(flags.trace_opt, &[WasmCompile])
                | view(flags.trace_deopt, &[Exit, Deopt, CodeFreed])
                | view(flags.trace_osr, &[OsrEntry])
                | view(flags.trace_ic, &[Feedback])
                | view(flags.trace_gc, &[Gc])
                | view(flags.trace_loop, &[Loop, Pool]),
            for_osr: view(flags.trace_osr, &compiling),
        }
    }

    pub(super) fn kinds(&self) -> u32 {
        self.always | self.for_osr
    }

    pub(super) fn shows(&self, event: &Event) -> bool {
        let osr = match event {
            Event::Marked { osr, .. } | Event::CompileFailed { osr, .. } | Event::Install { osr, .. } => *osr,
            Event::Compile { compilation, .. } => compilation.osr,
            _ => false,
        };
        event.kind().bit() & if osr { self.kinds() } else { self.always } != 0
    }
}

impl FunctionRef {
    fn display_name(&self) -> &str {
        if self.name.is_empty() { "<anonymous>" } else { &self.name }
    }
}

impl fmt::Display for FunctionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}:{}:{})", self.display_name(), self.file, self.line, self.column)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// Which of a function's codes is meant.
fn which(tier: Tier, osr: bool) -> String {
    format!("{} [{}]", if osr { " for OSR" } else { "" }, tier.name())
}

fn compiled(function: &FunctionRef, compilation: &Compilation) -> String {
    let Compilation { tier, osr, code_bytes, phases, inlined, .. } = compilation;
    let time = millis(phases.iter().map(|&(_, time)| time).sum());
    let mut text = format!("compiled {function}{}: {code_bytes} bytes in {time:.2} ms", which(*tier, *osr));
    if !inlined.is_empty() {
        text += ", inlining ";
        text += &inlined.iter().map(FunctionRef::display_name).collect::<Vec<_>>().join(", ");
    }
    text
}

pub(super) fn line(event: &Event, time: Duration) -> String {
    let text = match event {
        Event::Tick { function, ticks, decision, .. } => format!("tick {ticks} of {function}: {decision}"),
        Event::Feedback { function, site, from, to } => {
            format!("feedback of {} at {site}: {from} -> {to}", function.display_name())
        }
        Event::Marked { function, tier, reason, osr } => format!("marked {function}{}: {reason}", which(*tier, *osr)),
        Event::Compile { function, compilation } => compiled(function, compilation),
        Event::CompileFailed { function, tier, osr, reason } => {
            format!("could not compile {function}{}: {reason}", which(*tier, *osr))
        }
        Event::Install { function, tier, osr } => format!("installed {function}{}", which(*tier, *osr)),
        Event::OsrEntry { function, tier, site } => {
            format!("entered {function}{} at the loop at {site}", which(*tier, false))
        }
        Event::Exit { function, tier, osr, reason, site } => {
            format!("left {function}{}: {reason} at {site}", which(*tier, *osr))
        }
        Event::Deopt { function, tier, kind, osr, reason, site, expected, actual } => {
            let mut text = format!("deoptimized {function}{}, {}: {reason}", which(*tier, *osr), kind.name());
            text.extend(site.iter().map(|site| format!(" at {site}")));
            text.extend(expected.iter().map(|expected| format!("; expected {expected}")));
            text.extend(actual.iter().map(|actual| format!("; found {actual}")));
            text
        }
        Event::CodeFreed { function, code_bytes } => format!("freed {code_bytes} bytes of code of {function}"),
        Event::Gc { kind, pause, spaces } => {
            let spaces = spaces.iter().map(|space| {
                format!("{} {} -> {} KB", space.name, space.bytes_before / 1024, space.bytes_after / 1024)
            });
            format!("{} in {:.2} ms: {}", kind.name(), millis(*pause), spaces.collect::<Vec<_>>().join(", "))
        }
        Event::Measure { .. } | Event::Listing { .. } => unreachable!("no flag traces it"),
        Event::Loop { turn, phase, callbacks, ticks, microtasks, duration } => {
            let drained = format!("then {ticks} ticks and {microtasks} microtasks");
            format!("loop turn {turn}, {phase}: {callbacks} callbacks, {drained}, in {:.2} ms", millis(*duration))
        }
        Event::WasmCompile { functions, code_bytes, duration, .. } => {
            format!("compiled {functions} WebAssembly functions: {code_bytes} bytes in {:.2} ms", millis(*duration))
        }
        Event::Pool { job, queued, duration } => {
            format!("pool job {job}: queued for {:.2} ms, ran for {:.2} ms", millis(*queued), millis(*duration))
        }
    };
    format!("[{:9.2} ms] {text}\n", millis(time))
}
