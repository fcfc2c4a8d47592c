//! Each encoding by itself: in every register, with every way in which its registers can coincide, and with constants
//! and offsets at the edges. It must give the model's result, and change nothing else.

use std::fmt::Debug;

use upshift_jit::ir::Width;
use upshift_jit::machine::MachineType::{self, Float, Int32, Word};
use upshift_jit::machine::{BinaryOp, Test};

use super::machine::{Machine, State, all_registers};
use super::samples::{self, Samples, edges};
use super::{Host, model};
use crate::emitter::{Comparison, Emitter, Memory, Operand, Reg};

/// The states that each piece of code is run on.
const ROUNDS: usize = 6;

struct Bench {
    machine: Machine,
    samples: Samples,
    /// Noise in every register and byte.
    background: State,
    frame_bytes: u32,
}

/// One run, from the side of the model.
struct Round<'a> {
    samples: &'a mut Samples,
    state: State,
    /// The state that the code will get, once the model has begun to change it.
    before: Option<State>,
    data_address: u64,
}

impl Round<'_> {
    /// Gives the registers values of their types. A register that has two must suit both.
    fn fill(&mut self, inputs: &[(Operand, MachineType)]) {
        let mut last = None;
        for &(input, ty) in inputs.iter().rev() {
            let repeated = last.filter(|_| self.samples.rng.u8(..4) == 0);
            if let Operand::Reg(register) = input {
                self.state[register] = repeated.unwrap_or_else(|| self.samples.value(ty));
            }
            last = Some(self.read(input));
        }
        for &(input, ty) in inputs {
            if let Operand::Reg(register) = input {
                self.state[register] = model::truncated(ty, self.state[register]);
            }
        }
    }

    fn read(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Reg(register) => self.state[register],
            Operand::Bits(bits) => bits,
        }
    }

    /// Makes the registers of `memory` lead into the data, at any alignment, and says how far.
    fn aim(&mut self, Memory { base, index, shift, offset }: Memory) -> usize {
        let target = (self.data_address + self.samples.rng.u64(16..48)).wrapping_sub(offset as u64);
        if let Some(index) = index {
            self.state[index] = if index == base { target / (1 + (1 << shift)) } else { self.samples.value(Int32) };
        }
        let scaled = index.map_or(0, |index| self.state[index] << shift);
        if index != Some(base) {
            self.state[base] = target.wrapping_sub(scaled);
        }
        (self.state[base].wrapping_add(scaled).wrapping_add(offset as u64) - self.data_address) as usize
    }

    /// Ends the preparations. What is done to this state is expected of the code.
    fn expected(&mut self) -> &mut State {
        self.before.get_or_insert_with(|| self.state.clone());
        &mut self.state
    }
}

fn bank(ty: MachineType) -> Vec<Reg> {
    (if ty == Float { Host::FLOATS } else { Host::GENERAL }).iter().collect()
}

fn offsets() -> Vec<i32> {
    let last_scaled = [2, 4, 8].into_iter().flat_map(|bytes| [4095 * bytes, 4096 * bytes]);
    edges(Int32).into_iter().map(|bits| bits as i32).chain(last_scaled).collect()
}

impl Bench {
    fn new() -> Bench {
        let mut samples = Samples::new(1);
        let mut background = State::EMPTY;
        all_registers().for_each(|register| background[register] = samples.rng.u64(..));
        samples.rng.fill(&mut background.data);
        Bench { machine: Machine::new(), samples, background, frame_bytes: 0 }
    }

    /// A round in which `model` expects nothing is not run.
    fn check(&mut self, case: impl Debug, emit: impl FnOnce(&mut Host), model: impl Fn(&mut Round)) {
        let code = self.machine.assemble(self.frame_bytes, emit);
        let data_address = self.machine.data_address();
        for _ in 0..ROUNDS {
            let state = self.background.clone();
            let mut round = Round { samples: &mut self.samples, state, before: None, data_address };
            model(&mut round);
            let Round { before: Some(before), state: mut expected, .. } = round else { continue };
            let mut actual = self.machine.run(&code, &before);
            if actual != expected {
                for state in [&mut actual, &mut expected] {
                    Host::FLOATS.iter().for_each(|register| state[register] = model::canonical(state[register]));
                }
                assert_eq!(actual, expected, "{case:x?} on {before:?}");
            }
        }
    }

    fn registers<const N: usize>(&mut self, types: [MachineType; N]) -> [Reg; N] {
        types.map(|ty| self.samples.one_of(&bank(ty)))
    }

    /// Each register in each set of places that its bank allows. The other places are filled at random.
    fn assignments<const N: usize>(&mut self, types: [MachineType; N]) -> Vec<[Reg; N]> {
        let mut assignments = Vec::new();
        for register in all_registers() {
            for set in 1..1 << N {
                let places = (0..N).filter(|place| set >> place & 1 != 0);
                if places.clone().all(|place| (types[place] == Float) == register.is_float()) {
                    let mut registers = self.registers(types);
                    places.for_each(|place| registers[place] = register);
                    assignments.push(registers);
                }
            }
        }
        assignments
    }

    /// A result, a left input and a right one, for an operation on integers.
    fn operands(&mut self, ty: MachineType) -> Vec<(Reg, Reg, Operand)> {
        let assignments = self.assignments([ty; 3]).into_iter();
        let mut all: Vec<_> = assignments.map(|[result, left, right]| (result, left, Operand::Reg(right))).collect();
        for bits in edges(ty) {
            let [result, left] = self.registers([ty; 2]);
            all.extend([result, left].map(|result| (result, left, Operand::Bits(bits))));
        }
        all
    }

    /// Addresses of every form, each with a register of that type to load or to store.
    fn accesses(&mut self, ty: MachineType) -> Vec<(Reg, Memory)> {
        let mut all = Vec::new();
        for [value, base, index] in self.assignments([ty, Word, Word]) {
            let offset = self.samples.one_of(&[0, 0, 8, -3, 1 << 20]);
            all.push((value, Memory::at(base, offset)));
            all.push((value, Memory { base, index: Some(index), shift: self.samples.rng.u8(..4), offset }));
        }
        for offset in offsets() {
            let [value, base, index] = self.registers([ty, Word, Word]);
            all.push((value, Memory::at(base, offset)));
            all.push((value, Memory { base, index: Some(index), shift: self.samples.rng.u8(..4), offset }));
        }
        all
    }

    /// The same, and then each constant with one of those addresses.
    fn writes(&mut self, ty: MachineType) -> Vec<(Operand, Memory)> {
        let accesses = self.accesses(ty);
        let mut all: Vec<_> = accesses.iter().map(|&(value, memory)| (Operand::Reg(value), memory)).collect();
        if ty != Float {
            all.extend(edges(ty).into_iter().map(|bits| (Operand::Bits(bits), self.samples.one_of(&accesses).1)));
        }
        all
    }

    fn check_binary(&mut self, op: BinaryOp, ty: MachineType, (result, left, right): (Reg, Reg, Operand)) {
        self.check(
            (op, ty, result, left, right),
            |emitter| emitter.binary(op, ty, result, left, right),
            |round| {
                round.fill(&[(Operand::Reg(left), ty), (right, ty)]);
                if let Some(bits) = model::binary(op, ty, round.state[left], round.read(right)) {
                    round.expected()[result] = bits;
                }
            },
        );
    }

    fn check_constant(&mut self, result: Reg, bits: u64) {
        self.check((result, bits), |emitter| emitter.constant(result, bits), |round| round.expected()[result] = bits);
    }

    /// As a value, a choice or a jump, and as it is or as its opposite.
    fn check_comparison(&mut self, result: Reg, mut comparison: Comparison) {
        if self.samples.rng.bool() {
            comparison.test = comparison.test.opposite();
        }
        let usage = self.samples.one_of(&["set", "select", "jump"]);
        let [yes, no] = self.registers([Word; 2]);
        self.check(
            (usage, result, comparison, yes, no),
            |emitter| match usage {
                "set" => emitter.set(result, comparison),
                "select" => emitter.select(result, comparison, yes, no),
                _ => {
                    let target = emitter.buffer().new_mark();
                    emitter.jump_if(comparison, target);
                    emitter.constant(result, 0);
                    emitter.ret();
                    emitter.buffer().bind(target);
                    emitter.constant(result, 1);
                }
            },
            |round| {
                let holds = prepare(round, comparison);
                let state = round.expected();
                state[result] = if usage == "select" { state[if holds { yes } else { no }] } else { holds.into() };
            },
        );
    }
}

/// Gives the comparison its inputs, and says whether it holds.
fn prepare(round: &mut Round, Comparison { test, ty, left, field, right }: Comparison) -> bool {
    round.fill(&[(Operand::Reg(left), ty), (right, ty)]);
    let mut tested = round.state[left];
    if let Some((width, offset)) = field {
        let at = round.aim(Memory::at(left, offset));
        model::store(width, tested, &mut round.state.data[at..]);
        tested = model::load(width, &round.state.data[at..]);
    }
    model::holds(test, ty, tested, round.read(right))
}

#[test]
fn constants_and_copies() {
    let mut bench = Bench::new();
    for result in all_registers() {
        edges(Word).into_iter().for_each(|bits| bench.check_constant(result, bits));
        for input in all_registers() {
            let model = |round: &mut Round| round.expected()[result] = round.state[input];
            bench.check((result, input), |emitter| emitter.copy(result, input), model);
        }
    }
    for _ in 0..500 {
        let [result] = bench.registers([Word]);
        let parts = [(); 4].map(|()| bench.samples.one_of(&[0, 0xFFFF, 0x1234, 0x8001]));
        bench.check_constant(result, parts.into_iter().fold(0, |bits, part| bits << 16 | part));
    }
}

#[test]
fn patterns_of_bits() {
    let mut bench = Bench::new();
    for pattern in samples::patterns() {
        let ty = if pattern.rotate_left(32) == pattern && bench.samples.rng.bool() { Int32 } else { Word };
        let [result, left] = bench.registers([ty; 2]);
        bench.check_binary(BinaryOp::Xor, ty, (result, left, Operand::Bits(model::truncated(ty, pattern))));
    }
}

#[test]
fn binary_operations() {
    let mut bench = Bench::new();
    let ops = samples::BINARY_OPS.into_iter().chain(samples::DIVISIONS);
    for (op, ty) in ops.flat_map(|op| [(op, Int32), (op, Word)]) {
        bench.operands(ty).into_iter().for_each(|operands| bench.check_binary(op, ty, operands));
    }
}

#[test]
fn checked_operations() {
    const OVERFLOWED: u64 = u64::MAX;
    let mut bench = Bench::new();
    for op in samples::CHECKED_OPS {
        for (result, left, right) in bench.operands(Int32) {
            let emit = |emitter: &mut Host| {
                let overflow = emitter.buffer().new_mark();
                emitter.checked(op, result, left, right, overflow);
                emitter.ret();
                emitter.buffer().bind(overflow);
                emitter.constant(result, OVERFLOWED);
            };
            bench.check((op, result, left, right), emit, |round| {
                round.fill(&[(Operand::Reg(left), Int32), (right, Int32)]);
                let bits = model::checked(op, round.state[left], round.read(right));
                round.expected()[result] = bits.unwrap_or(OVERFLOWED);
            });
        }
    }
}

#[test]
fn float_operations() {
    let mut bench = Bench::new();
    for op in samples::FLOAT_OPS {
        for [result, left, right] in bench.assignments([Float; 3]) {
            let emit = |emitter: &mut Host| emitter.float(op, result, left, right);
            bench.check((op, result, left, right), emit, |round| {
                round.fill(&[left, right].map(|input| (Operand::Reg(input), Float)));
                if round.samples.rng.u8(..8) == 0 {
                    round.state[left] = round.samples.one_of(&[0.0, -0.0f64]).to_bits();
                    round.state[right] = round.samples.one_of(&[0.0, -0.0f64]).to_bits();
                }
                round.expected()[result] = model::float(op, round.state[left], round.state[right]);
            });
        }
    }
}

#[test]
fn unary_operations() {
    let mut bench = Bench::new();
    for (op, ty, result_type) in samples::UNARY_OPS {
        for [result, input] in bench.assignments([result_type, ty]) {
            let emit = |emitter: &mut Host| emitter.unary(op, ty, result, input);
            bench.check((op, ty, result, input), emit, |round| {
                round.fill(&[(Operand::Reg(input), ty)]);
                round.expected()[result] = model::unary(op, ty, round.state[input]);
            });
        }
    }
}

#[test]
fn comparisons() {
    let mut bench = Bench::new();
    let offsets = offsets();
    for (ty, width) in [(Int32, Width::I32), (Word, Width::Word)] {
        for &test in samples::tests(ty) {
            for (result, left, right) in bench.operands(ty) {
                bench.check_comparison(result, Comparison { test, ty, left, field: None, right });
                // An address is no int32.
                if ty == Word || !matches!(right, Operand::Reg(right) if right == left) {
                    let field = Some((width, bench.samples.one_of(&offsets)));
                    bench.check_comparison(result, Comparison { test, ty, left, field, right });
                }
            }
            // Zero has encodings of its own.
            for [result, left] in bench.assignments([ty; 2]) {
                let field = bench.samples.one_of(&[None, Some((width, 8))]);
                bench.check_comparison(result, Comparison { test, ty, left, field, right: Operand::Bits(0) });
            }
        }
    }
    for test in samples::UNSIGNED_TESTS {
        for [result, left] in bench.assignments([Word; 2]) {
            let field = Some((Width::U8, bench.samples.one_of(&offsets)));
            let right = Operand::Bits(bench.samples.one_of(&[0, 1, 5, 127, 128, 255]));
            bench.check_comparison(result, Comparison { test, ty: Int32, left, field, right });
        }
    }
    for &test in samples::tests(Float) {
        for [result, left, right] in bench.assignments([Word, Float, Float]) {
            let right = Operand::Reg(right);
            bench.check_comparison(result, Comparison { test, ty: Float, left, field: None, right });
        }
    }
}

#[test]
fn choices() {
    let mut bench = Bench::new();
    for registers @ [result, left, yes, no] in bench.assignments([Word; 4]) {
        let comparison = Comparison { test: Test::AnyBits, ty: Word, left, field: None, right: Operand::Bits(1) };
        let emit = |emitter: &mut Host| emitter.select(result, comparison, yes, no);
        bench.check(registers, emit, |round| {
            let chosen = if prepare(round, comparison) { yes } else { no };
            round.expected()[result] = round.state[chosen];
        });
    }
}

#[test]
fn loads() {
    let mut bench = Bench::new();
    for (width, ty) in samples::WIDTHS.into_iter().chain([(Width::Word, Float)]) {
        for (result, memory) in bench.accesses(ty) {
            let emit = |emitter: &mut Host| emitter.load(width, result, memory);
            bench.check((width, result, memory), emit, |round| {
                let at = round.aim(memory);
                round.expected()[result] = model::load(width, &round.state.data[at..]);
            });
        }
    }
}

#[test]
fn stores_and_increments() {
    let mut bench = Bench::new();
    let stores = samples::WIDTHS.into_iter().chain([(Width::Word, Float)]).map(|(width, ty)| (width, ty, false));
    for (width, ty, adds) in stores.chain([(Width::I32, Int32, true), (Width::Word, Word, true)]) {
        for (value, memory) in bench.writes(ty) {
            let emit = |emitter: &mut Host| {
                if adds { emitter.increment(width, memory, value) } else { emitter.store(width, value, memory) }
            };
            bench.check((width, adds, value, memory), emit, |round| {
                round.fill(&[(value, ty)]);
                let at = round.aim(memory);
                let model = if adds { model::increment } else { model::store };
                model(width, round.read(value), &mut round.expected().data[at..]);
            });
        }
    }
}

/// Through both scratch registers, as a cycle of moves between homes goes.
#[test]
fn frames_of_every_size() {
    let mut bench = Bench::new();
    for frame_bytes in [16, 128, 256, 4080, 4096, 4112, 32768, 32784, 65552, 256 << 10] {
        bench.frame_bytes = frame_bytes;
        let empty = bench.machine.assemble(16, |_| {});
        let [low, high] = [0, frame_bytes as i32 - 8].map(|offset| Memory::at(Host::STACK, offset));
        for [result, input] in bench.assignments([Word; 2]) {
            let emit = |emitter: &mut Host| {
                emitter.store(Width::Word, Operand::Reg(input), high);
                emitter.load(Width::Word, Host::SPARE, high);
                emitter.store(Width::Word, Operand::Bits(0x1234_5678_9ABC), high);
                emitter.store(Width::Word, Operand::Reg(Host::SPARE), low);
                emitter.load(Width::Word, Host::SCRATCH, low);
                emitter.store(Width::Word, Operand::Reg(Host::SCRATCH), high);
                emitter.call(empty.address());
                emitter.address_of(result, Host::STACK, high.offset);
                emitter.load(Width::Word, result, Memory::at(result, 0));
            };
            bench.check((frame_bytes, result, input), emit, |round| round.expected()[result] = round.state[input]);
        }
    }
}

#[test]
fn switches() {
    let mut bench = Bench::new();
    for index in bank(Int32) {
        for cases in [0, 1, 3, 130] {
            let emit = |emitter: &mut Host| {
                let marks: Vec<_> = (0..=cases).map(|_| emitter.buffer().new_mark()).collect();
                emitter.switch(index, &marks);
                for (&mark, number) in marks.iter().zip(0..) {
                    emitter.buffer().bind(mark);
                    emitter.constant(Host::RESULT, number);
                    emitter.ret();
                }
            };
            bench.check((index, cases), emit, |round| {
                round.state[index] = round.samples.one_of(&[0, cases / 2, cases.saturating_sub(1), cases, 0xFFFF_FFFF]);
                round.expected()[Host::RESULT] = round.state[index].min(cases);
            });
        }
    }
}

#[test]
fn exit_stubs_know_their_numbers() {
    let mut bench = Bench::new();
    for result in bank(Word) {
        for (taken, count) in [(0, 1), (0, 3), (1, 3), (2, 3), (7, 2000), (1999, 2000)] {
            let emit = |emitter: &mut Host| {
                let marks: Vec<_> = (0..count).map(|_| emitter.buffer().new_mark()).collect();
                emitter.jump(marks[taken]);
                emitter.buffer().switch_to(true);
                emitter.exit_stubs(&marks);
                emitter.exit_number(result);
            };
            bench.check((result, taken, count), emit, |round| round.expected()[result] = taken as u64);
        }
    }
}
