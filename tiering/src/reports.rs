//! What the compilers and the deoptimizer report, and the policy is told. None of it allocates a cell.

use std::time::Duration;

use upshift_vm::events::{Compilation, Event, EventKind};
use upshift_vm::{Code, Deopt, FunctionData, Gc, Tier, Vm};

use crate::policy::{Departure, Effort, Facts};
use crate::{Tiering, budget};

impl Tiering {
    /// Whether anybody would read which functions a compilation has inlined.
    pub fn reads_compilations(&self, vm: &Vm) -> bool {
        vm.events.wants(EventKind::Compile) || self.policy.reads_inlined_functions()
    }

    /// A compiler has produced code, which may be out of date already.
    pub fn after_compilation(&self, vm: &Vm, data: Gc<FunctionData>, compilation: Compilation) {
        let tier = compilation.tier;
        let time: Duration = compilation.phases.iter().map(|&(_, time)| time).sum();
        let profile = &data.profile;
        profile.compilations[tier].update(|count| count.saturating_add(1));
        profile.compile_micros[tier].update(|total| total.saturating_add(time.as_micros() as u32));
        self.efforts[tier].update(|effort| Effort {
            count: effort.count.saturating_add(1),
            time: effort.time + time,
            bytecode_length: effort.bytecode_length + u64::from(compilation.bytecode_length),
        });
        self.policy.on_compile(&self.facts(vm, data, None), &compilation);
        if vm.events.wants(EventKind::Compile) {
            vm.events.emit(Event::Compile { function: data.reference(), compilation });
        }
    }

    pub fn after_install(&self, vm: &Vm, code: &Code) {
        self.policy.on_install(&self.facts(vm, code.function, None), code.tier, code.osr_offset.is_some());
    }

    /// A call goes on in the interpreter, and its code is kept. It looks for code at its next back edge.
    pub fn after_exit(&self, vm: &Vm, code: &Code, details: &dyn Fn() -> Deopt) {
        let data = code.function;
        let departure = || Departure::of(code, details());
        self.policy.on_exit(&Facts { departure: Some(&departure), ..self.facts(vm, data, None) });
        if data.any_code(|code| code.osr_offset.is_some()) {
            budget::look_at_once(&data);
        } else {
            budget::renew(vm, &data, None);
        }
    }

    pub fn after_deopt(&self, vm: &Vm, code: &Code, details: &dyn Fn() -> Deopt) {
        let data = code.function;
        let facts = self.facts(vm, data, None);
        let departure = || Departure::of(code, details());
        self.policy.on_deopt(&Facts { departure: Some(&departure), ..facts }, &|| details().reason);
        if code.tier == Tier::Maglev && facts.tier.is_none() {
            // The tick that is under way was meant for the next tier.
            budget::set(vm, &data, None, self.initial_budget(vm, &facts));
        } else {
            budget::renew(vm, &data, None);
        }
    }

    pub fn finish(&self, vm: &Vm) -> std::io::Result<()> {
        let time = vm.events.elapsed();
        vm.events.uncharged(|| self.policy.on_finish(time));
        self.policy.finish()
    }
}
