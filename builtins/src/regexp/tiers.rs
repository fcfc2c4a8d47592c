//! When an expression becomes machine code: once interpreting it has cost about what compiling it will.

use super::{Pattern, State};
use std::cell::{Cell, OnceCell};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use upshift_codegen::{CompilerThread, perf};
use upshift_regexp::{Flags, Input, Regex};
use upshift_regexp_native::{Compiled, Compiler, Matcher, Outcome, Width};
use upshift_vm::events::{Activity, Work};
use upshift_vm::{Gc, JsResult, JsString, Text, Vm, trace_fields};

/// Compiling even the smallest expression costs as much as this many instructions add.
const BASE_INSTRUCTIONS: u64 = 8;
/// What the interpreter loses to native code beside its steps, as so many steps: at each search, and in its scans.
const STEPS_PER_SEARCH: u64 = 3;
const UNITS_PER_STEP: u64 = 16;
/// Compiling on another thread costs this one so much less, and begins so much sooner.
const CONCURRENT_GAIN: u64 = 6;
/// So many characters of its source name an expression for `perf`.
const MAX_NAMED_SOURCE: usize = 200;

/// Engine state.
#[derive(Default)]
struct Backend {
    /// It holds `None` if the system gives no executable memory.
    compiler: OnceCell<Option<Compiler>>,
    thread: CompilerThread<()>,
    /// On the virtual clock, when the thread will have finished its jobs.
    idle_at: Cell<Duration>,
}
trace_fields!(Backend {} untraced { compiler, thread, idle_at });

/// A pattern's code for one [`Width`].
#[derive(Default)]
pub(super) struct Tier {
    native: OnceCell<Matcher>,
    /// The work that the interpreter has done.
    steps: Cell<u64>,
    progress: Cell<Progress>,
}

#[derive(Default)]
enum Progress {
    #[default]
    Counting,
    /// The compiler thread leaves the code here.
    Compiling(Arc<Mutex<Option<Compiled>>>),
    /// On the virtual clock, the thread will have finished this code at that time.
    Due(Box<Compiled>, Duration),
    /// It has its code, or is to stay in the interpreter.
    Settled,
}

type Captures<'a> = Option<&'a [Cell<u32>]>;

impl Pattern {
    /// The captures of the first match from `start` on, which lies in the subject.
    #[inline(always)]
    pub fn search(&self, vm: &Vm, subject: Gc<JsString>, start: usize) -> JsResult<Captures<'_>> {
        let outcome = match subject.text(vm) {
            Text::Latin1(units) => self.run_native(Input::Latin1(units), start),
            Text::Utf16(units) => self.run_native(Input::Utf16(units), start),
        };
        Ok(match outcome {
            Some(Outcome::Failed) => None,
            Some(Outcome::Matched(captures)) => Some(captures),
            Some(Outcome::GaveUpAt(start)) => self.interpret(vm, subject, start)?,
            None => self.search_cold(vm, subject, start)?,
        })
    }

    #[inline(always)]
    fn run_native(&self, input: Input, start: usize) -> Option<Outcome<'_>> {
        Some(self.tiers[Width::of(input) as usize].native.get()?.exec(input, start))
    }

    #[cold]
    #[inline(never)]
    fn search_cold(&self, vm: &Vm, subject: Gc<JsString>, start: usize) -> JsResult<Captures<'_>> {
        let input = input_of(vm, subject);
        let width = Width::of(input);
        let tier = &self.tiers[width as usize];
        let regex = &self.parsed(vm)?.regex;
        let is_anchored = self.flags.contains(Flags::STICKY) || regex.search().anchored_start;
        tier.advance(vm, regex, width, if is_anchored { 0 } else { input.length() - start });
        let Some(native) = tier.native.get() else { return self.interpret(vm, subject, start) };
        if vm.flags.perf_basic_prof || vm.flags.perf_prof {
            let source: String = self.source.to_string().chars().take(MAX_NAMED_SOURCE).collect();
            perf::record(native.block(), &format!("/{source}/ [regexp]"), &[]);
        }
        self.search(vm, subject, start)
    }

    #[cold]
    #[inline(never)]
    fn interpret(&self, vm: &Vm, subject: Gc<JsString>, start: usize) -> JsResult<Captures<'_>> {
        let parsed = self.parsed(vm)?;
        let input = input_of(vm, subject);
        let sticky = self.flags.contains(Flags::STICKY);
        let mut scratch = State::of(vm).borrow().scratch.borrow_mut();
        let before = scratch.steps();
        let result = parsed.regex.exec(input, start, sticky, &mut scratch);
        let steps = scratch.steps() - before;
        vm.charge(Work::RegExpStep, steps + STEPS_PER_SEARCH);
        let has_matched = result.map_err(|error| vm.range_error(error))?;
        let end = match has_matched {
            true => scratch.captures()[1] as usize,
            false if sticky || parsed.regex.search().anchored_start => start,
            false => input.length(),
        };
        let work = steps + STEPS_PER_SEARCH + end.saturating_sub(start) as u64 / UNITS_PER_STEP;
        vm.charge(Work::RegExpStep, end.saturating_sub(start) as u64 / UNITS_PER_STEP);
        self.tiers[Width::of(input) as usize].steps.update(|total| total + work);
        Ok(has_matched.then(|| {
            parsed.captures.iter().zip(scratch.captures()).for_each(|(to, &from)| to.set(from));
            &parsed.captures[..]
        }))
    }
}

fn input_of<'a>(vm: &Vm, subject: Gc<JsString>) -> Input<'a> {
    match subject.text(vm) {
        Text::Latin1(units) => Input::Latin1(units),
        Text::Utf16(units) => Input::Utf16(units),
    }
}

impl Tier {
    /// Takes the next step toward native code, if its time has come. A search of `units` lies ahead.
    #[inline]
    fn advance(&self, vm: &Vm, regex: &Arc<Regex>, width: Width, units: usize) {
        let size = BASE_INSTRUCTIONS + regex.program().code.len() as u64;
        let cost = size * u64::from(vm.flags.regexp_tier_up_steps);
        let is_concurrent = vm.flags.concurrent_recompilation && !vm.flags.single_threaded;
        let progress = match self.progress.take() {
            // A search does not change tier on its way, so a long one waits for its code.
            Progress::Counting if units as u64 >= cost => self.compile(vm, regex, width, false),
            Progress::Counting if self.steps.get() >= if is_concurrent { cost / CONCURRENT_GAIN } else { cost } => {
                self.compile(vm, regex, width, is_concurrent)
            }
            Progress::Compiling(place)
                if let Some(compiled) = place.try_lock().ok().and_then(|mut code| code.take()) =>
            {
                self.install(vm, compiled)
            }
            Progress::Due(compiled, time) if time <= vm.events.elapsed() => self.install(vm, *compiled),
            unchanged => unchanged,
        };
        self.progress.set(progress);
    }

    #[cold]
    fn compile(&self, vm: &Vm, regex: &Arc<Regex>, width: Width, is_concurrent: bool) -> Progress {
        if vm.flags.jitless || !vm.flags.regexp_tier_up {
            return Progress::Settled;
        }
        let _activity = vm.events.enter(Activity::Compilers);
        let Some(job) = Backend::compiler(vm).and_then(|compiler| compiler.job(regex, width)) else {
            return Progress::Settled;
        };
        if let Some(meter) = vm.events.meter() {
            // SAFETY: the engine owns both the meter and the code.
            let compiled = unsafe { job.counting_at(meter.count_address(Work::RegExpNode)) }.run(regex);
            vm.erase_traces();
            let instructions = compiled.instructions as u64;
            if !is_concurrent {
                meter.add(Work::CraneliftInstruction, instructions);
                return self.install(vm, compiled);
            }
            let idle_at = &vm.state::<Backend>().idle_at;
            idle_at.set(idle_at.get().max(vm.events.elapsed()) + meter.price(Work::CraneliftInstruction, instructions));
            return Progress::Due(Box::new(compiled), idle_at.get());
        }
        if !is_concurrent {
            return self.install(vm, job.run(regex));
        }
        let place = Arc::new(Mutex::new(None));
        let answer = Arc::downgrade(&place);
        let regex = regex.clone();
        let run = move || {
            // The pattern may have died while the job waited.
            if let Some(place) = answer.upgrade() {
                let compiled = job.run(&regex);
                *place.lock().expect("nothing panics under the lock") = Some(compiled);
            }
        };
        let thread = &vm.state::<Backend>().thread;
        thread.take_finished();
        thread.submit(0, Box::new(run));
        Progress::Compiling(place)
    }

    #[cold]
    fn install(&self, vm: &Vm, compiled: Compiled) -> Progress {
        let _activity = vm.events.enter(Activity::Compilers);
        if let Some(native) = Backend::compiler(vm).and_then(|compiler| compiler.install(compiled)) {
            let native = self.native.get_or_init(|| native);
            vm.heap.add_external_bytes(native.size_in_bytes());
            vm.events.meter().inspect(|meter| meter.add(Work::Compilation, 1));
        }
        Progress::Settled
    }
}

impl Backend {
    fn compiler(vm: &Vm) -> Option<&Compiler> {
        vm.state::<Backend>().compiler.get_or_init(|| Compiler::new(vm.flags.max_code_space_size << 20).ok()).as_ref()
    }
}
