//! What all compilations share. It is set up for the first one, so a short program never pays for it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use upshift_codegen::{OptLevel, Options, PerfMap, RegisterAllocator, Target, install, preserve_all_trampoline};
use upshift_gc::{CodeBlock, CodeSpace};
use upshift_vm::events::{EventKind, Work};
use upshift_vm::{Code, Gc, Vm};

use crate::deopt::ExitCountdown;
use crate::helpers::Helper;
use crate::lower::{Environment, Metering};
use crate::pretenuring::Pretenuring;

pub const CODE_SPACE_IS_FULL: &str = "the code space is full";

const MAX_TENURED_WORDS: usize = 128;

pub struct Backend {
    pub target: Target,
    pub space: CodeSpace,
    pub perf_map: Option<PerfMap>,
    trampolines: Arc<FxHashMap<Helper, usize>>,
    old_bump_pointers: Arc<[(usize, usize)]>,
    /// The trampolines' code.
    _blocks: Vec<CodeBlock>,
}

impl Backend {
    pub fn new(vm: &Vm) -> Result<Backend, String> {
        let flags = &vm.flags;
        let options = Options {
            opt_level: flags.cranelift_opt_level.parse().unwrap_or(OptLevel::None),
            register_allocator: flags.cranelift_regalloc.parse().unwrap_or(RegisterAllocator::Backtracking),
            verify: flags.turbo_verify,
            ..Options::default()
        };
        let target = Target::host(options).map_err(|error| error.to_string())?;
        let space = CodeSpace::new(flags.max_code_space_size << 20).map_err(|error| error.to_string())?;
        let perf_map = flags.perf_basic_prof.then(PerfMap::open).transpose().map_err(|error| error.to_string())?;
        let (mut trampolines, mut blocks) = (FxHashMap::default(), Vec::new());
        for &helper in Helper::ALL.iter().filter(|helper| helper.is_rare()) {
            let code = preserve_all_trampoline(&target, helper.address(), 1 + helper.signature().0);
            let block = install(&target, &space, &code).ok_or(CODE_SPACE_IS_FULL)?;
            perf_map
                .iter()
                .for_each(|map| _ = map.record(block.address(), block.size(), &format!("trampoline {helper:?}")));
            trampolines.insert(helper, block.address());
            blocks.push(block);
        }
        vm.state::<ExitCountdown>().0.set(flags.deopt_every_n_times);
        let old_bump_pointers = (0..MAX_TENURED_WORDS).map(|words| vm.heap.old_bump_pointer(words * 8)).collect();
        Ok(Backend { target, space, perf_map, trampolines: Arc::new(trampolines), old_bump_pointers, _blocks: blocks })
    }

    pub fn environment(&self, vm: &Vm, code: Gc<Code>) -> Environment {
        Environment {
            target: self.target.clone(),
            vm: std::ptr::from_ref(vm) as usize,
            code: code.address(),
            constants: code.constants.get().map_or(0, Gc::address),
            megamorphic_loads: vm.megamorphic.loads().as_ptr() as usize,
            shape_table: vm.shape_table_address(),
            marking_flag: vm.heap.marking_flag_address(),
            tenured: Pretenuring::plan(vm, code.function.id, code.positions.get().expect("the graph is built")),
            old_bump_pointers: self.old_bump_pointers.clone(),
            trampolines: self.trampolines.clone(),
            exit_countdown: (vm.flags.deopt_every_n_times > 0).then(|| vm.state::<ExitCountdown>().0.as_ptr() as usize),
            // Recording must not change the virtual time that compiling takes.
            explains_exits: vm.events.wants(EventKind::Deopt) || vm.flags.predictable,
            is_sampled: vm.events.is_recording() && !vm.flags.predictable,
            is_terminable: vm.is_terminable.get(),
            has_locations: vm.flags.record_listings,
            metering: vm.events.meter().map(|meter| Metering {
                count: meter.count_address(Work::NativeNode),
                picoseconds: meter.picoseconds(Work::NativeNode),
                account: code.function.account().map(|account| account.native_address()),
            }),
        }
    }
}
