//! A compilation from request to installed code.

use std::cell::{OnceCell, RefCell};
use std::io::Write;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use upshift_codegen::{CompilerThread, disassemble, install};
use upshift_tiering::{Compiler, Request};
use upshift_vm::events::{Compilation, Event, EventKind, FunctionRef, PassReport, Work};
use upshift_vm::{Code, FunctionData, Gc, ShapeId, Space, TierState, Tracer, Value, ValueArray, Vm, Watch};

use crate::backend::{Backend, CODE_SPACE_IS_FULL};
use crate::build::{Built, build};
use crate::ir::PositionId;
use crate::job::{Job, Output};
use crate::virtual_thread::{Timed, VirtualThread};
use crate::{listing, passes};

/// Liveness takes a bit for each register at each bytecode.
const MAX_REGISTERS: u32 = 1 << 14;

/// One engine's optimizing compiler.
#[derive(Default)]
pub struct TurboFan {
    thread: OnceCell<CompilerThread<(usize, Output)>>,
    virtual_thread: RefCell<VirtualThread<(usize, Output)>>,
    backend: OnceCell<Result<Backend, String>>,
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
    expected_shapes: FxHashMap<PositionId, Vec<ShapeId>>,
}

impl Compiler for TurboFan {
    fn compile(&self, vm: &Vm, request: Request) {
        let (data, start) = (request.function.data(), Instant::now());
        let backend = match self.backend.get_or_init(|| Backend::new(vm)) {
            Ok(backend) => backend,
            Err(reason) => return fail(vm, &data, request.osr_offset, reason, true),
        };
        if upshift_ignition::body_of(data).is_some_and(|body| body.unit.code.register_count > MAX_REGISTERS) {
            return fail(vm, &data, request.osr_offset, "it has too many registers", true);
        }
        // Looking at an object can prepare it for being watched, and so break an earlier assumption. That happens
        // once for each object.
        let Some(built) =
            (0..3).map(|_| build(vm, request)).find(|built| built.assumptions.iter().all(Watch::is_valid))
        else {
            return fail(vm, &data, request.osr_offset, "its assumptions did not hold", false);
        };
        let Built { graph, constants, positions, assumptions, inlined, expected_shapes, switches } = built;
        let constants = ValueArray::new_in(vm, Space::Old, &constants, constants.len(), Value::UNDEFINED);
        let code = Code::new(vm, data, request.osr_offset);
        code.constants.set(&*code, Some(constants));
        _ = code.positions.set(positions);
        assumptions.iter().for_each(|fact| code.watch.adopt(fact));

        let (flags, prints) = (&vm.flags, vm.flags.filter_matches(&data.label()));
        let inlined =
            inlined.iter().filter(|_| vm.events.wants(EventKind::Compile)).map(|data| data.reference()).collect();
        let (nodes, meter, lists) = (graph.nodes.len(), vm.events.meter(), prints && flags.record_listings);
        data.charge(vm, Work::BuiltNode, nodes as u64);
        let building = meter.map_or_else(|| start.elapsed(), |meter| meter.price(Work::BuiltNode, nodes as u64));
        let pending = Pending { code, building, nodes, switches, inlined, expected_shapes };
        let job = Job {
            graph,
            environment: backend.environment(vm, code),
            passes: passes::chosen(flags),
            verifies: flags.turbo_verify,
            prints_ir: lists || prints && flags.print_ir,
            prints_clif: lists || prints && flags.print_clif,
            submitted: Instant::now(),
        };
        if !request.concurrent {
            let mut output = job.run();
            if let Some(meter) = meter {
                output.apply_prices(meter);
                data.charge(vm, Work::PassNode, output.passes.iter().map(|pass| pass.nodes as u64).sum());
                data.charge(vm, Work::CraneliftInstruction, output.cranelift_instructions as u64);
            }
            return finish(vm, backend, pending, output);
        }
        // Small functions first: they are the quickest to pay off.
        let (key, priority) = (code.address(), u64::MAX - nodes as u64);
        self.pending.borrow_mut().insert(key, pending);
        let Some(meter) = meter else {
            return self.thread.get_or_init(CompilerThread::new).submit(priority, Box::new(move || (key, job.run())));
        };
        let mut output = job.run();
        let (submitted, takes) = (vm.events.elapsed(), output.apply_prices(meter));
        self.virtual_thread.borrow_mut().submit(Timed { priority, submitted, takes, result: (key, output) });
    }

    fn install_finished(&self, vm: &Vm) {
        let Some(Ok(backend)) = self.backend.get() else { return };
        let virtually_finished = std::iter::from_fn(|| {
            let ((key, output), queued) = self.virtual_thread.borrow_mut().take_finished(vm.events.elapsed())?;
            Some((key, Output { queued, ..output }))
        });
        for (key, output) in
            self.thread.get().into_iter().flat_map(CompilerThread::take_finished).chain(virtually_finished)
        {
            let pending = self.pending.borrow_mut().remove(&key).expect("the job was submitted");
            finish(vm, backend, pending, output);
        }
    }

    fn has_finished(&self, vm: &Vm) -> bool {
        self.thread.get().is_some_and(CompilerThread::has_finished)
            || self.virtual_thread.borrow().has_finished(|| vm.events.elapsed())
    }

    fn wait_idle(&self, vm: &Vm) {
        self.thread.get().into_iter().for_each(CompilerThread::wait_idle);
        let left = self.virtual_thread.borrow().idle_at().saturating_sub(vm.events.elapsed());
        vm.events.meter().inspect(|meter| meter.wait(left));
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.pending.borrow().values().for_each(|pending| tracer.visit_old(pending.code.cell()));
    }
}

fn finish(vm: &Vm, backend: &Backend, pending: Pending, output: Output) {
    let (Pending { code, building, nodes, switches, inlined, expected_shapes }, flags) = (pending, &vm.flags);
    let (data, osr_offset) = (code.function, code.osr_offset);
    let title = || format!("{}{}", data.label(), osr_offset.map(|at| format!(" (OSR at {at})")).unwrap_or_default());
    // A closed pipe is no reason to stop the program.
    let print = |what: &str, text: &str| _ = write!(std::io::stdout(), "== {what} of {}\n{text}", title());
    let is_listed = !output.snapshots.is_empty();
    if is_listed && flags.print_ir {
        print("IR", &listing::text(&output.snapshots));
    }
    let give_up = |reason: &str, for_good| {
        code.discard(vm);
        fail(vm, &data, osr_offset, reason, for_good);
    };
    let (machine_code, mut exits) = match output.code {
        // The stack is checked only once the frame is on it.
        Ok((code, _)) if code.frame_bytes as usize > Vm::STACK_RESERVE / 2 => {
            return give_up("its frame is too large", true);
        }
        Ok(compiled) => compiled,
        Err(reason) => return give_up(&reason, true),
    };
    machine_code.clif.iter().filter(|_| flags.print_clif).for_each(|clif| print("Cranelift IR", clif));
    if vm.events.wants(EventKind::Compile) {
        let phases = [("build", building)].into_iter().chain(output.phases).collect();
        let (osr, code_bytes) = (osr_offset.is_some(), machine_code.bytes.len());
        let compilation = Compilation {
            osr,
            queued: output.queued,
            phases,
            code_bytes,
            nodes,
            cranelift_instructions: output.cranelift_instructions,
            inlined,
            passes: switches.into_iter().chain(output.passes).collect(),
        };
        vm.events.emit(Event::Compile { function: data.reference(), compilation });
    }
    if is_listed && vm.events.wants(EventKind::Listing) {
        listing::emit(vm, &code, output.snapshots, &machine_code);
    }
    if !code.is_valid() {
        return give_up("an assumption changed while it was being compiled", false);
    }
    let Some(block) = install(&backend.target, &backend.space, &machine_code) else {
        return give_up(CODE_SPACE_IS_FULL, false);
    };
    if flags.print_opt_code && flags.filter_matches(&data.label()) {
        print("Code", &disassemble(&machine_code.bytes, block.address()));
    }
    backend.perf_map.iter().for_each(|map| _ = map.record(block.address(), block.size(), &title()));
    exits.expected_shapes = expected_shapes;
    vm.heap.add_external_bytes(block.size() + exits.size_in_bytes());
    _ = code.metadata.set(Box::new(exits));
    // SAFETY: the block holds this code, which `lower` has given the signature of an entry.
    unsafe { code.install(vm, block) };
}

fn fail(vm: &Vm, data: &FunctionData, osr_offset: Option<u32>, reason: &str, for_good: bool) {
    if for_good {
        data.profile.state.set(TierState::Never);
    }
    if vm.events.wants(EventKind::CompileFailed) {
        vm.events.emit(Event::CompileFailed {
            function: data.reference(),
            osr: osr_offset.is_some(),
            reason: reason.into(),
        });
    }
}
