//! When an expression becomes machine code: once interpreting it has cost about what compiling it will.

use std::cell::{Cell, OnceCell};
use upshift_regexp::{Error, Input, Regex, Scratch};
use upshift_regexp_native::{Compiler, Matcher, Width};
use upshift_vm::events::{Activity, Work};
use upshift_vm::{Vm, trace_fields};

/// Compiling even the smallest expression costs as much as this many instructions add.
const BASE_INSTRUCTIONS: u64 = 8;

/// Engine state. It holds `None` if the system gives no executable memory.
#[derive(Default)]
struct Backend(OnceCell<Option<Compiler>>);
trace_fields!(Backend {} untraced { 0 });

pub(super) struct Tiered {
    pub regex: Regex,
    /// One for each [`Width`].
    tiers: [Tier; 2],
}

#[derive(Default)]
struct Tier {
    /// The instructions that the interpreter has run.
    steps: Cell<u64>,
    /// It holds `None` if the expression is to stay in the interpreter.
    native: OnceCell<Option<Matcher>>,
}

impl Tiered {
    pub fn new(regex: Regex) -> Tiered {
        Tiered { regex, tiers: Default::default() }
    }

    #[inline(always)]
    pub fn exec(
        &self,
        vm: &Vm,
        input: Input,
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
    ) -> Result<bool, Error> {
        match self.tiers[Width::of(input) as usize].native.get() {
            Some(Some(native)) => native.exec(&self.regex, input, start, sticky, scratch),
            _ => self.exec_cold(vm, input, start, sticky, scratch),
        }
    }

    #[inline(never)]
    fn exec_cold(
        &self,
        vm: &Vm,
        input: Input,
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
    ) -> Result<bool, Error> {
        let width = Width::of(input);
        let size = BASE_INSTRUCTIONS + self.regex.program().code.len() as u64;
        let Tier { steps, native } = &self.tiers[width as usize];
        if steps.get() >= size * u64::from(vm.flags.regexp_tier_up_steps)
            && let Some(native) = native.get_or_init(|| self.compile(vm, width))
        {
            return native.exec(&self.regex, input, start, sticky, scratch);
        }
        let before = scratch.steps();
        let result = self.regex.exec(input, start, sticky, scratch);
        steps.set(steps.get() + (scratch.steps() - before));
        vm.events.meter().inspect(|meter| meter.add(Work::RegExpStep, scratch.steps() - before));
        result
    }

    #[cold]
    fn compile(&self, vm: &Vm, width: Width) -> Option<Matcher> {
        if vm.flags.jitless || !vm.flags.regexp_tier_up {
            return None;
        }
        let _activity = vm.events.enter(Activity::Compilers);
        let compiler = vm.state::<Backend>().0.get_or_init(|| Compiler::new(vm.flags.max_code_space_size << 20).ok());
        let native = compiler.as_ref()?.compile(&self.regex, width)?;
        vm.heap.add_external_bytes(native.size_in_bytes());
        // It comes to about one of Cranelift's instructions for each four bytes.
        vm.events.meter().inspect(|meter| meter.add(Work::CraneliftInstruction, native.size_in_bytes() as u64 / 4));
        Some(native)
    }
}
