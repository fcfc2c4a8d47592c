//! Random functions through the allocator, beside an interpreter of machine operations.

use std::cell::{Cell, RefCell};

use upshift_codegen::{Options, Target as Processor};
use upshift_gc::CodeBlock;
use upshift_jit::Settings;
use upshift_jit::ir::FloatOp;
use upshift_jit::machine::{
    Address, BinaryOp, Condition, ExitId, Function, Instr, Label, MachineType, Origin, Target, Temp,
};

use super::machine::{DATA_BYTES, DATA_OFFSET, Machine, State, all_registers};
use super::programs::{AREA_WORDS, Helpers, random_function};
use super::samples::Samples;
use super::{Host, model};
use crate::BACK_END;
use crate::emitter::{Emitter, Operand, Reg};

#[derive(Debug, PartialEq)]
enum Outcome {
    Returned(u64),
    /// With the values of the frame state.
    Exited(ExitId, Vec<u64>),
}

/// What an exit leaves behind.
#[derive(Default)]
pub struct Wreck {
    site: Cell<Option<u32>>,
    area: RefCell<Vec<u64>>,
}

/// Stands in for the deoptimizer.
///
/// # Safety
/// The frame's area is as large as the wreck's.
pub unsafe extern "C" fn deoptimize(_engine: usize, wreck: &Wreck, area: *const u64, site: u32) {
    let mut copy = wreck.area.borrow_mut();
    // SAFETY: as required.
    unsafe { area.copy_to(copy.as_mut_ptr(), copy.len()) };
    wreck.site.set(Some(site));
}

fn outcome_of_exit(function: &Function, exit: ExitId, read: impl Fn(Temp) -> u64) -> Outcome {
    let table = &function.exits;
    let value = |temp| if function.ty(temp) == MachineType::Float { model::canonical(read(temp)) } else { read(temp) };
    Outcome::Exited(exit, table.states_of(exit).flat_map(|(_, state)| table.temps_of(state)).map(value).collect())
}

/// Its addresses are indices into `memory`, which holds the data and then the frame's area.
struct Interpreter<'a> {
    function: &'a Function,
    values: Vec<u64>,
    memory: [u8; DATA_BYTES + AREA_WORDS * 8],
}

impl Interpreter<'_> {
    fn read(&self, temp: Temp) -> u64 {
        match self.function.origin(temp) {
            Origin::Computed => self.values[temp.index()],
            Origin::Bits(bits) => bits,
            Origin::Engine => (DATA_OFFSET as u64).wrapping_neg(),
            Origin::Area(offset) => DATA_BYTES as u64 + offset as u64,
        }
    }

    fn at(&mut self, Address { base, index, shift, offset }: Address) -> &mut [u8] {
        let distance = index.map_or(0, |index| self.read(index) << shift) + offset as u64;
        let address = self.read(base).wrapping_add(distance);
        &mut self.memory[address as usize..]
    }

    fn holds(&mut self, Condition { test, left, right, field }: Condition) -> bool {
        let tested = match field {
            Some((width, offset)) => model::load(width, self.at(Address::new(left, offset as usize))),
            None => self.read(left),
        };
        model::holds(test, self.function.ty(right), tested, self.read(right))
    }

    /// Nothing for an overflow.
    fn result_of(&mut self, instr: Instr, parameters: [u64; 6]) -> Option<u64> {
        let function = self.function;
        Some(match instr {
            Instr::Parameter { index, .. } => parameters[usize::from(index)],
            Instr::Binary { op, left, right, .. } => {
                model::binary(op, function.ty(left), self.read(left), self.read(right)).unwrap()
            }
            Instr::Checked { op, left, right, .. } => model::checked(op, self.read(left), self.read(right))?,
            Instr::Float { op, left, right, .. } => model::float(op, self.read(left), self.read(right)),
            Instr::Unary { op, input, .. } => model::unary(op, function.ty(input), self.read(input)),
            Instr::Set { condition, .. } => self.holds(condition).into(),
            Instr::Select { condition, yes, no, .. } => {
                let chosen = if self.holds(condition) { yes } else { no };
                self.read(chosen)
            }
            Instr::Load { width, address, .. } => model::load(width, self.at(address)),
            Instr::Call { arguments, .. } => match *function.list(arguments) {
                [left, right] => model::float(FloatOp::Sub, self.read(left), self.read(right)),
                ref words => words.iter().fold(0, |hash: u64, &word| hash.wrapping_mul(3) ^ self.read(word)),
            },
            _ => unreachable!("{instr:?} has no result"),
        })
    }

    /// Does the instruction, and says where it jumps to.
    fn step(&mut self, instr: Instr, parameters: [u64; 6]) -> Option<Target> {
        let function = self.function;
        match instr {
            _ if let Some(result) = instr.result() => match self.result_of(instr, parameters) {
                Some(bits) => self.values[result.index()] = bits,
                None => return instr.exit().map(Target::Exit),
            },
            Instr::Store { width, value, address } => model::store(width, self.read(value), self.at(address)),
            Instr::Increment { width, amount, address } => model::increment(width, self.read(amount), self.at(address)),
            Instr::JumpIf { condition, target } => return self.holds(condition).then_some(target),
            Instr::Jump { label, arguments } => {
                let values: Vec<_> = function.list(arguments).iter().map(|&argument| self.read(argument)).collect();
                function.params(label).iter().zip(values).for_each(|(param, bits)| self.values[param.index()] = bits);
                return Some(label.into());
            }
            Instr::Switch { index, labels } => {
                let labels = &function.label_lists[labels.range()];
                return Some(labels[(self.read(index) as usize).min(labels.len() - 1)].into());
            }
            _ => {}
        }
        None
    }

    fn run(&mut self, parameters: [u64; 6]) -> Outcome {
        let instrs = &self.function.instrs;
        let mut labels = vec![0; self.function.labels.len()];
        for (at, instr) in instrs.iter().enumerate() {
            if let Instr::Bind(Label(label)) = *instr {
                labels[label as usize] = at;
            }
        }
        let mut at = 0;
        loop {
            if let Instr::Return(result) = instrs[at] {
                return Outcome::Returned(self.read(result));
            }
            at = match self.step(instrs[at], parameters) {
                None => at + 1,
                Some(Target::Label(label)) => labels[label.index()],
                Some(Target::Exit(exit)) => return outcome_of_exit(self.function, exit, |temp| self.read(temp)),
            };
        }
    }
}

/// A C function that changes every register that it may.
fn helper(machine: &Machine, result: Reg, body: impl FnOnce(&mut Host)) -> CodeBlock {
    machine.assemble(0, |emitter| {
        body(emitter);
        let others = all_registers().chain([Host::SPARE]).filter(|&register| register != result);
        others.for_each(|register| emitter.constant(register, 0xBAD0_BAD0_BAD0));
    })
}

fn hash_arguments(emitter: &mut Host) {
    let [hash, rest @ ..] = Host::ARGUMENTS;
    for word in rest {
        emitter.binary(BinaryOp::Mul, MachineType::Word, hash, hash, Operand::Bits(3));
        emitter.binary(BinaryOp::Xor, MachineType::Word, hash, hash, Operand::Reg(word));
    }
    emitter.copy(Host::RESULT, hash);
}

/// Returns how many runs ended at an exit.
fn compare(seeds: std::ops::Range<u64>, padding: usize) -> usize {
    const RUNS: u64 = 6;
    let mut machine = Machine::new();
    let [left, right] = Host::FLOAT_ARGUMENTS;
    let on_words = helper(&machine, Host::RESULT, hash_arguments);
    let on_floats = helper(&machine, Host::FLOAT_RESULT, |e| e.float(FloatOp::Sub, Host::FLOAT_RESULT, left, right));
    let helpers = Helpers { on_words: on_words.address(), on_floats: on_floats.address() };
    machine.set_rare_helper(&on_words);
    let wreck = Wreck::default();
    let target = Processor::host(Options::default()).unwrap();
    let settings = Settings { target, code: (&raw const wreck).expose_provenance(), keeps_text: false };
    let mut exits = 0;
    for seed in seeds {
        let function = random_function(seed, helpers, padding);
        let generated = (BACK_END.generate)(&function, &settings).unwrap();
        let code = machine.install(&generated.code.bytes);
        wreck.area.replace(vec![0; generated.frame_map.bytes as usize / 8]);
        let mut samples = Samples::new(seed);
        for run in 0..RUNS {
            let mut parameters = [(); 6].map(|()| samples.value(MachineType::Word));
            parameters[0] = 0;
            parameters[1] = if run < 2 { u64::MAX } else { samples.rng.u64(..=function.exits.exits.len() as u64) };
            let mut state = State::EMPTY;
            samples.rng.fill(&mut state.data);

            let values = vec![0; function.temps.len()];
            let mut interpreter = Interpreter { function: &function, values, memory: [0; _] };
            interpreter.memory[..DATA_BYTES].copy_from_slice(&state.data);
            let expected = interpreter.run(parameters);

            parameters[0] = machine.data_address();
            Host::ARGUMENTS.into_iter().zip(parameters).for_each(|(register, bits)| state[register] = bits);
            let state = machine.run(&code, &state);
            let actual = wreck.site.take().map_or(Outcome::Returned(state[Host::RESULT]), |site| {
                exits += 1;
                let site = generated.sites[site as usize];
                let mut area = wreck.area.borrow_mut();
                for one in &generated.moves[site.moves.range()] {
                    area[one.to as usize] = area[one.from as usize];
                }
                outcome_of_exit(&function, site.exit, |temp| area[generated.homes[temp.index()] as usize])
            });
            assert_eq!(actual, expected, "seed {seed}, run {run}");
            assert_eq!(state.data, interpreter.memory[..DATA_BYTES], "seed {seed}, run {run}");
        }
    }
    exits
}

#[test]
fn random_functions() {
    assert!(compare(0..400, 0) > 100);
}

/// Further than a conditional branch of aarch64 reaches.
#[test]
fn cold_code_more_than_a_megabyte_away() {
    assert!(compare(0..3, 70_000) > 0);
}
