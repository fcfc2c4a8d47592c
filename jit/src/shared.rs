//! What all compilations share. It is set up for the first one, so a short program never pays for it.

use upshift_codegen::{OptLevel, Options, RegisterAllocator, Target};
use upshift_gc::CodeSpace;
use upshift_vm::events::BlockCounts;
use upshift_vm::{Code, Gc, Vm};

use crate::deopt::{self, ExitCountdown};
use crate::ir::Graph;
use crate::lower::{Environment, Metering, Observation};
use crate::pretenuring::Pretenuring;
use crate::profilers;

pub struct Shared {
    pub target: Target,
    pub space: CodeSpace,
}

impl Shared {
    pub fn new(vm: &Vm) -> Result<Shared, String> {
        let flags = &vm.flags;
        let options = Options {
            opt_level: flags.cranelift_opt_level.parse().unwrap_or(OptLevel::None),
            register_allocator: flags.cranelift_regalloc.parse().unwrap_or(RegisterAllocator::Backtracking),
            verify: flags.turbo_verify,
            ..Options::default()
        };
        let target = Target::host(options).map_err(|error| error.to_string())?;
        let space = CodeSpace::new(flags.max_code_space_size << 20).map_err(|error| error.to_string())?;

        vm.state::<ExitCountdown>().0.set(flags.deopt_every_n_times);
        Ok(Shared { target, space })
    }

    pub fn environment(&self, vm: &Vm, code: Gc<Code>, graph: &Graph) -> Environment {
        let is_observed = vm.events.is_recording() && !vm.flags.predictable || vm.flags.record_slow_paths;
        Environment {
            tier: code.tier,
            is_osr: code.osr_offset.is_some(),
            vm: std::ptr::from_ref(vm) as usize,
            code: code.address(),
            budget: code.function.profile.budget.as_ptr() as usize,
            constants: code.constants.get().map_or(0, Gc::address),

            shape_table: vm.shape_table_address(),
            marking_flag: vm.heap.marking_flag_address(),
            allocation_sites: Pretenuring::sites(vm, &code, graph),

            exit_countdown: (vm.flags.deopt_every_n_times > 0).then(|| vm.state::<ExitCountdown>().0.as_ptr() as usize),
            explains_exits: deopt::are_explained(vm),
            observation: is_observed.then(|| Observation {
                detour: vm.events.detour_address(),
                position: vm.flags.record_slow_paths.then(|| vm.events.slow_paths.position_address()),
            }),
            is_terminable: vm.is_terminable.get(),
            has_locations: vm.flags.record_listings || profilers::want_locations(&vm.flags),
            is_sampled: vm.flags.cpu_prof,
            block_counts: BlockCounts::default(),
            metering: vm.events.meter().map(|meter| Metering::new(meter, &code)),
        }
    }
}
