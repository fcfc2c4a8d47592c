//! A compilation from request to installed code.
//!
//! The graph is built here, on the engine's thread, and its `Code` is made at once so that the watches it relies on can
//! invalidate it. The [`Job`] then runs here too if its tier is quick, and otherwise on the compiler thread. Its output is
//! installed only if the `Code` is still valid.

mod queue;

use std::cell::{OnceCell, RefCell};
use std::io::Write;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use upshift_codegen::{CompilerThread, disassemble, install};
use upshift_ignition::Ignition;
use upshift_tiering::{Cause, Compiler, Orders, Queued, Request, refuse};
use upshift_vm::events::{Compilation, Event, EventKind, FunctionRef, PassReport, Work};
use upshift_vm::flags::Flags;
use upshift_vm::{Code, FunctionData, FunctionId, Gc, PerTier, Space, Tier, Tracer, Value, ValueArray, Vm, Watch};

use crate::back_end::{BackEnd, Settings};
use crate::build::{Built, ExpectedShapes, build};
use crate::job::{Compiled, Job, Output, Stages};
use crate::shared::Shared;
use crate::virtual_thread::{Timed, VirtualThread};
use crate::{deopt, listing, profilers};

/// Liveness takes a bit for each register at each bytecode.
const MAX_REGISTERS: u32 = 1 << 14;

/// One engine's compilers.
pub struct Jit {
    back_ends: PerTier<BackEnd>,
    /// One for each tier, so that quick code does not wait behind a slow compilation.
    threads: PerTier<OnceCell<CompilerThread<(usize, Output)>>>,
    virtual_thread: RefCell<VirtualThread<(usize, Output)>>,
    shared: OnceCell<Result<Shared, String>>,
    /// By the address of the code.
    pending: RefCell<FxHashMap<usize, Pending>>,
}

/// What waits on the engine's thread for a [`Job`].
struct Pending {
    code: Gc<Code>,
    building: Duration,
    nodes: usize,
    /// What the builder's own optimizations did.
    switches: Vec<PassReport>,
    inlined: Vec<FunctionRef>,
    expected_shapes: ExpectedShapes,
    tolerance: u32,
    earlier_lost_bets: u32,
    place: queue::Place,
}

enum Failure {
    /// The tier will not try this function again.
    Lasting(String),
    Passing(&'static str),
}

impl Jit {
    pub fn new(back_ends: PerTier<BackEnd>) -> Jit {
        Jit {
            back_ends,
            threads: PerTier::default(),
            virtual_thread: RefCell::default(),
            shared: OnceCell::new(),
            pending: RefCell::default(),
        }
    }

    /// Builds the graph, and makes the `Code`, so that no change slips by from here on.
    fn prepare(&self, vm: &Vm, shared: &Shared, request: Request, flags: &Flags) -> Result<(Pending, Job), Failure> {
        let start = Instant::now();
        let data = request.function.data();
        if upshift_ignition::body_of(data).is_some_and(|body| body.unit.code.register_count > MAX_REGISTERS) {
            return Err(Failure::Lasting("it has too many registers".into()));
        }
        // Looking at an object can prepare it for being watched, and so break an earlier assumption. That happens
        // once for each object.
        let built =
            (0..3).map(|_| build(vm, request, flags)).find(|built| built.assumptions.iter().all(Watch::is_valid));
        let Built { graph, order, constants, positions, assumptions, inlined, expected_shapes, switches, is_too_large } =
            built.ok_or(Failure::Passing("its assumptions did not hold"))?;
        if is_too_large {
            return Err(Failure::Lasting("its frame states list too many values".into()));
        }
        vm.erase_traces();
        let constants = ValueArray::new_in(vm, Space::Old, &constants, constants.len(), Value::UNDEFINED);
        let code = Code::new(vm, data, request.tier, request.osr_offset);
        code.constants.set(&*code, Some(constants));
        _ = code.positions.set(positions);
        code.watch.adopt_all(assumptions);

        let is_shown = |is_wanted: bool| (is_wanted || flags.record_listings) && data.passes_filter(vm);
        let back_end = self.back_ends[request.tier];
        let nodes = graph.nodes.len();
        data.charge(vm, Work::Compilation, 1);
        data.charge(vm, Work::BuiltNode, nodes as u64);
        let job = Job {
            back_end,
            environment: shared.environment(vm, code, &graph),
            graph,
            order,
            settings: Settings {
                target: shared.target.clone(),
                code: code.address(),
                keeps_text: is_shown(flags.print_clif),
            },
            stages: Stages::new((back_end.passes)(flags), flags.turbo_verify, is_shown(flags.print_ir)),
            submitted: Instant::now(),
        };
        let pending = Pending {
            code,
            building: vm.events.meter().map_or(job.submitted - start, |meter| {
                meter.price(Work::Compilation, 1) + meter.price(Work::BuiltNode, nodes as u64)
            }),
            nodes,
            switches,
            inlined: inlined
                .iter()
                .filter(|_| Ignition::of(vm).tiering.reads_compilations(vm))
                .map(|data| data.reference())
                .collect(),
            expected_shapes,
            tolerance: deopt::tolerance(vm, request),
            earlier_lost_bets: request.function.data().profile.lost_bets(request.tier),
            place: queue::Place::default(),
        };
        Ok((pending, job))
    }

    /// Those that have been started.
    fn threads(&self) -> impl Iterator<Item = &CompilerThread<(usize, Output)>> {
        self.threads.0.iter().filter_map(OnceCell::get)
    }

    fn submit(&self, vm: &Vm, mut pending: Pending, job: Job, orders: &Orders) {
        let key = pending.code.address();
        pending.place = queue::Place::new(vm, &pending, orders);
        let priority = pending.place.rank;
        let mut all = self.pending.borrow_mut();
        let pending = all.entry(key).or_insert(pending);
        let Some(meter) = vm.events.meter() else {
            let thread = self.threads[pending.code.tier].get_or_init(CompilerThread::new);
            pending.place.ticket = Some(thread.submit(priority, Box::new(move || (key, job.run()))));
            return;
        };
        let work = job.back_end.work;
        let mut output = job.run();
        let takes = output.apply_prices(meter, work);
        let timed = Timed { priority, submitted: vm.events.elapsed(), takes, result: (key, output) };
        self.virtual_thread.borrow_mut().submit(timed);
    }

    #[inline(never)]
    fn start(&self, vm: &Vm, request: Request, orders: &Orders) {
        let data = request.function.data();
        let report = |failure| fail(vm, &data, request.tier, request.osr_offset, failure);
        let shared = match self.shared.get_or_init(|| Shared::new(vm)) {
            Ok(shared) => shared,
            Err(reason) => return report(Failure::Lasting(reason.clone())),
        };
        let (pending, job) = match self.prepare(vm, shared, request, &orders.apply_to(&vm.flags)) {
            Ok(prepared) => prepared,
            Err(failure) => return report(failure),
        };
        let is_concurrent = vm.flags.concurrent_recompilation && !vm.flags.single_threaded;
        let can_wait = request.cause == Cause::Policy && is_concurrent && !vm.flags.always_turbofan;
        // What a profile has foreseen is asked for before it is needed.
        let is_early = data.profile.is_foreseen.get() && request.osr_offset.is_none() && !vm.flags.predictable;
        if can_wait && (job.back_end.is_slow || is_early && pending.nodes >= vm.flags.profile_min_nodes_for_thread) {
            return self.submit(vm, pending, job, orders);
        }
        let work = job.back_end.work;
        let mut output = job.run();
        if let Some(meter) = vm.events.meter() {
            output.apply_prices(meter, work);
            data.charge(vm, Work::PassNode, output.passes.iter().map(|pass| pass.nodes as u64).sum());
            data.charge(vm, work, output.instructions as u64);
        }
        finish(vm, shared, pending, output);
    }
}

impl Compiler for Jit {
    fn compile(&self, vm: &Vm, request: Request, orders: &Orders) {
        self.start(vm, request, orders);
        vm.erase_traces();
    }

    fn install_finished(&self, vm: &Vm) {
        let Some(Ok(shared)) = self.shared.get() else { return };
        let virtually_finished = std::iter::from_fn(|| {
            let ((key, output), queued) = self.virtual_thread.borrow_mut().take_finished(vm.events.elapsed())?;
            Some((key, Output { queued, ..output }))
        });
        let really_finished = self.threads().flat_map(CompilerThread::take_finished);
        for (key, output) in really_finished.chain(virtually_finished) {
            let pending = self.pending.borrow_mut().remove(&key).expect("the job was submitted");
            finish(vm, shared, pending, output);
            vm.erase_traces();
        }
    }

    fn has_finished(&self, vm: &Vm) -> bool {
        self.threads().any(CompilerThread::has_finished)
            || self.virtual_thread.borrow().has_finished(|| vm.events.elapsed())
    }

    fn wait_idle(&self, vm: &Vm) {
        self.threads().for_each(CompilerThread::wait_idle);
        let left = self.virtual_thread.borrow().idle_at().saturating_sub(vm.events.elapsed());
        vm.events.meter().inspect(|meter| meter.wait(left));
    }

    fn queue(&self) -> Vec<Queued> {
        self.list_queue()
    }

    fn queue_length(&self) -> usize {
        self.pending.borrow().values().filter(|pending| pending.code.is_valid()).count()
    }

    fn cancel(&self, vm: &Vm, function: FunctionId) {
        self.cancel_jobs_of(vm, function);
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.pending.borrow().values().for_each(|pending| tracer.visit_old(pending.code.cell()));
    }
}

fn finish(vm: &Vm, shared: &Shared, pending: Pending, output: Output) {
    let code = pending.code;
    if let Err(failure) = report_and_install(vm, shared, pending, output) {
        code.discard(vm);
        fail(vm, &code.function, code.tier, code.osr_offset, failure);
    }
}

fn print(what: &str, code: &Code, text: &str) {
    // A closed pipe is no reason to stop the program.
    _ = write!(std::io::stdout(), "== {what} of {}\n{text}", listing::title(code));
}

fn report_and_install(vm: &Vm, shared: &Shared, pending: Pending, output: Output) -> Result<(), Failure> {
    let Pending { code, building, nodes, switches, inlined, expected_shapes, tolerance, earlier_lost_bets, place } =
        pending;
    let flags = &vm.flags;
    let data = code.function;
    let is_listed = !output.snapshots.is_empty();
    if is_listed && flags.print_ir {
        print("IR", &code, &listing::text(&output.snapshots));
    }
    let Compiled { code: machine_code, mut exits, frame_map, convention, stretches } =
        output.compiled.map_err(Failure::Lasting)?;
    // The stack is checked only once the frame is on it.
    if machine_code.frame_bytes as usize > Vm::STACK_RESERVE / 2 {
        return Err(Failure::Lasting("its frame is too large".into()));
    }
    if let Some(clif) = machine_code.clif.as_ref().filter(|_| flags.print_clif) {
        print("Cranelift IR", &code, clif);
    }
    let tiering = &Ignition::of(vm).tiering;
    let compilation = Compilation {
        tier: code.tier,
        osr: code.osr_offset.is_some(),
        queued: output.queued,
        phases: [("build", building)].into_iter().chain(output.phases).collect(),
        code_bytes: machine_code.bytes.len(),
        bytecode_length: data.profile.bytecode_length.get(),
        nodes,
        instructions: output.instructions,
        inlined,
        passes: switches.into_iter().chain(output.passes).collect(),
    };
    tiering.after_compilation(vm, data, compilation);
    if is_listed && vm.events.wants(EventKind::Listing) {
        listing::emit(vm, &code, output.snapshots, &machine_code);
        vm.events.report_blocks(output.block_counts);
    }
    if place.is_cancelled {
        return Err(queue::CANCELLED);
    }
    if !code.is_valid() {
        return Err(Failure::Passing("an assumption changed while it was being compiled"));
    }
    let block = install(&shared.space, &machine_code).ok_or(Failure::Passing("the code space is full"))?;
    if flags.print_opt_code && data.passes_filter(vm) {
        print("Code", &code, &disassemble(&machine_code.bytes, block.address()));
    }
    exits.expected_shapes = expected_shapes;
    exits.exits_left.set(tolerance);
    exits.earlier_lost_bets = earlier_lost_bets;
    vm.heap.add_external_bytes(block.size() + exits.size_in_bytes() + frame_map.size_in_bytes());
    _ = code.metadata.set(Box::new(exits));
    _ = code.frame_map.set(frame_map);
    _ = code.stretches.set(stretches);
    profilers::announce(vm, code, &block, &machine_code);
    // SAFETY: the block holds this code, which `lower` has given that convention.
    unsafe { code.install(vm, block, convention) };
    tiering.after_install(vm, &code);
    Ok(())
}

fn fail(vm: &Vm, data: &FunctionData, tier: Tier, osr_offset: Option<u32>, failure: Failure) {
    let reason = match failure {
        Failure::Passing(reason) => reason.into(),
        Failure::Lasting(reason) => {
            refuse(vm, data, tier);
            reason
        }
    };
    if vm.events.wants(EventKind::CompileFailed) {
        vm.events.emit(Event::CompileFailed { function: data.reference(), tier, osr: osr_offset.is_some(), reason });
    }
}
