//! Random functions that keep more values alive than there are registers.
//!
//! Each takes the address of the data, a *fuse*, and four words. Only the exit that the fuse numbers can be taken. No
//! result depends on an address, or on which NaN an operation gives.

use upshift_ignition::Mode;
use upshift_ignition::bytecode::BytecodeOffset;
use upshift_jit::deopt::{Exit, Form, Source, State, StateId};
use upshift_jit::ir::{PositionId, Reason, Width};
use upshift_jit::machine::MachineType::{self, Float, Int32, Word};
use upshift_jit::machine::{
    Address, Assembler, BinaryOp, Callee, Condition, ExitId, Function, Instr, Label, Origin, Span, Target, Temp, Test,
    UnaryOp,
};

use super::machine::{DATA_BYTES, DATA_OFFSET};
use super::samples::{self, Samples};

const TYPES: [MachineType; 3] = [Int32, Word, Float];
/// In the data: the sum of all the values that the function has looked at.
const TOTAL_OFFSET: usize = DATA_BYTES - 8;
/// The words of the frame's area that the function itself uses.
pub const AREA_WORDS: usize = 4;

/// What the functions call. See `functions.rs`.
#[derive(Clone, Copy)]
pub struct Helpers {
    pub on_words: usize,
    pub on_floats: usize,
}

struct Writer {
    m: Assembler,
    samples: Samples,
    helpers: Helpers,
    data: Temp,
    fuse: Temp,
    /// The temps that are defined on every path to here.
    scope: Vec<Temp>,
    /// Calls empty the registers, so some functions have none.
    has_calls: bool,
}

/// `padding` is how many more instructions lie between the hot code and the cold.
pub fn random_function(seed: u64, helpers: Helpers, padding: usize) -> Function {
    let mut m = Assembler::new(0);
    m.function.area_words = AREA_WORDS as u32;
    let [data, fuse, scope @ ..] = [0, 1, 2, 3, 4, 5].map(|index| m.parameter(index));
    let has_calls = seed.is_multiple_of(2);
    let mut writer = Writer { m, samples: Samples::new(seed), helpers, data, fuse, scope: scope.into(), has_calls };
    for (word, value) in scope.into_iter().enumerate() {
        writer.m.store_word(value, Assembler::AREA, word * 8);
    }
    (0..writer.samples.rng.usize(..80)).for_each(|_| writer.compute());
    (0..3).for_each(|_| writer.statements(2));
    let result = writer.pick(Word);
    writer.observe_since(0);
    for _ in 0..padding {
        let amount = writer.m.word(writer.samples.rng.u64(..));
        writer.add_to_total(amount);
    }
    writer.m.end(Instr::Return(result));
    writer.m.function
}

impl Writer {
    fn one_in(&mut self, count: u32) -> bool {
        self.samples.rng.u32(..count) == 0
    }

    /// Constants join the scope, so that some are used again.
    fn pick(&mut self, ty: MachineType) -> Temp {
        for _ in 0..6 {
            let temp = self.samples.one_of(&self.scope);
            if self.m.function.ty(temp) == ty {
                return temp;
            }
        }
        let bits = self.samples.value(ty);
        let constant = match ty {
            Int32 => self.m.int32(bits as i32),
            Word => self.m.word(bits),
            Float => self.m.float(f64::from_bits(bits)),
        };
        self.scope.push(constant);
        constant
    }

    fn condition(&mut self) -> Condition {
        let ty = self.samples.one_of(&TYPES);
        let test = self.samples.one_of(samples::tests(ty));
        let mut condition = Condition::new(test, self.pick(ty), self.pick(ty));
        if ty != Float && self.one_in(4) {
            let Address { base, offset, .. } = self.plain_address();
            condition.left = base;
            condition.field = Some((if ty == Word { Width::Word } else { Width::I32 }, offset));
        }
        condition.is(self.samples.rng.bool())
    }

    fn plain_address(&mut self) -> Address {
        let offset = self.samples.rng.usize(..16);
        match self.samples.rng.u8(..3) {
            0 => Address::new(self.data, offset),
            1 => Address::new(Assembler::ENGINE, DATA_OFFSET + offset),
            _ => Address::new(self.m.area_address(offset / 2), offset / 2),
        }
    }

    fn address(&mut self, width: Width) -> Address {
        let address = self.plain_address();
        if self.one_in(2) {
            return address;
        }
        let index = self.pick(Int32);
        address.indexed(self.m.with_constant(BinaryOp::And, index, 1), width)
    }

    fn compute(&mut self) {
        let ty = self.samples.one_of(&[Int32, Word]);
        let temp = match self.samples.rng.u8(..10) {
            0..3 => {
                let [left, right] = [ty; 2].map(|ty| self.pick(ty));
                self.m.binary(self.samples.one_of(&samples::BINARY_OPS), left, right)
            }
            3 => {
                let [left, right] = [Int32; 2].map(|ty| self.pick(ty));
                let positive = self.m.with_constant(BinaryOp::Shr, right, 20);
                let divisor = self.m.with_constant(BinaryOp::Or, positive, 1);
                self.m.binary(self.samples.one_of(&samples::DIVISIONS), left, divisor)
            }
            4..6 => {
                let [left, right] = [Float; 2].map(|ty| self.pick(ty));
                self.m.on_floats(self.samples.one_of(&samples::FLOAT_OPS), left, right)
            }
            6 => {
                let (op, from, to) = self.samples.one_of(&samples::UNARY_OPS);
                let input = self.pick(from);
                if from == Float && to != Float { self.as_word(input) } else { self.m.unary(op, input) }
            }
            7 => {
                let condition = self.condition();
                let [yes, no] = [ty; 2].map(|ty| self.pick(ty));
                if self.one_in(3) { self.m.set(condition) } else { self.m.select(condition, yes, no) }
            }
            _ => {
                let (width, _) = self.samples.one_of(&samples::WIDTHS);
                let address = self.address(width);
                self.m.load(width, address)
            }
        };
        self.scope.push(temp);
    }

    fn as_word(&mut self, temp: Temp) -> Temp {
        match self.m.function.ty(temp) {
            Word => temp,
            Int32 => self.m.unary(UnaryOp::ZeroExtend, temp),
            Float => {
                let bits = self.m.unary(UnaryOp::FloatToBits, temp);
                let for_nan = self.m.word(1);
                self.m.select(Condition::new(Test::FloatEqual, temp, temp), bits, for_nan)
            }
        }
    }

    fn add_to_total(&mut self, amount: Temp) {
        self.m.push(Instr::Increment { width: Width::Word, address: Address::new(self.data, TOTAL_OFFSET), amount });
    }

    /// Ends the scope of the newer temps, and makes half of them count. Each has a weight, so that a swap shows.
    fn observe_since(&mut self, start: usize) {
        for temp in self.scope.split_off(start) {
            if self.one_in(2) {
                let word = self.as_word(temp);
                let amount = self.m.with_constant(BinaryOp::Mul, word, i64::from(temp.0) * 2 + 1);
                self.add_to_total(amount);
            }
        }
    }

    fn store(&mut self) {
        let (width, ty) = self.samples.one_of(&samples::WIDTHS);
        if ty != Float {
            let value = self.pick(ty);
            let address = self.address(width);
            self.m.store(width, value, address);
        }
    }

    fn call(&mut self) {
        let (ty, address, count) =
            self.samples.one_of(&[(Word, self.helpers.on_words, 6), (Float, self.helpers.on_floats, 2)]);
        let arguments: Vec<_> = (0..count).map(|_| self.pick(ty)).collect();
        let mut callee = Callee::Address(address);
        if self.one_in(2) {
            let address = self.m.word(address as u64);
            self.m.store_word(address, self.data, TOTAL_OFFSET - 8);
            callee = Callee::Field(self.data, TOTAL_OFFSET as i32 - 8);
        }
        let result = self.m.call(ty, callee, arguments);
        self.scope.push(result);
    }

    /// An exit that needs these temps and some others.
    fn exit(&mut self, needed: &[Temp]) -> ExitId {
        let others: Vec<_> = (0..self.samples.rng.usize(..12)).map(|_| self.samples.one_of(&self.scope)).collect();
        let function = &mut self.m.function;
        let computed = |temp: &&Temp| function.origin(**temp) == Origin::Computed;
        let sources: Vec<_> =
            needed.iter().chain(&others).filter(computed).map(|temp| Source::Home(temp.0, Form::Raw)).collect();
        let table = &mut function.exits;
        let state = StateId(table.states.len() as u32);
        table.states.push(State {
            offset: BytecodeOffset(0),
            mode: Mode::Retry,
            catches: false,
            accumulator: Source::Bits(0),
            registers: Span::default(),
            parts: Span::append(&mut table.parts, sources),
            caller: None,
        });
        let reason = Reason::AfterCall;
        table.exits.push(Exit { position: PositionId(0), reason, state, expected: None, actual: None });
        ExitId(state.0)
    }

    fn check(&mut self) {
        let is_chosen = self.m.test(Test::Equal, self.fuse, self.m.function.exits.exits.len() as i64);
        if self.one_in(2) {
            let exit = self.exit(&[]);
            return self.m.jump_if(is_chosen, Target::Exit(exit));
        }
        let [large, any] = [self.m.int32(i32::MIN), self.pick(Int32)];
        let small = self.m.with_constant(BinaryOp::Sar, any, 17);
        let left = self.m.select(is_chosen, large, small);
        let exit = self.exit(&[left, small]);
        let result = self.m.checked(self.samples.one_of(&samples::CHECKED_OPS), left, small, exit);
        self.scope.push(result);
    }

    fn some_types(&mut self) -> Vec<MachineType> {
        let most = self.samples.one_of(&[0, 3, 10, 60]);
        (0..self.samples.rng.usize(..=most)).map(|_| self.samples.one_of(&TYPES)).collect()
    }

    fn any_label(&mut self) -> Label {
        if self.one_in(2) { self.m.cold_label() } else { self.m.label() }
    }

    /// Statements in a scope of their own, and then a jump that passes some of their values.
    fn arm(&mut self, depth: u32, join: Label, types: &[MachineType]) {
        let start = self.scope.len();
        self.statements(depth);
        let arguments: Vec<_> = types.iter().map(|&ty| self.pick(ty)).collect();
        self.observe_since(start);
        self.m.jump_with(join, &arguments);
    }

    fn bind(&mut self, label: Label) {
        self.m.bind(label);
        self.scope.extend(self.m.function.params(label));
    }

    fn branch(&mut self, depth: u32) {
        let types = self.some_types();
        let join = self.m.join_label(types.iter().copied());
        let arms: Vec<_> = (0..self.samples.rng.usize(1..4)).map(|_| self.any_label()).collect();
        if self.one_in(4) {
            let index = self.pick(Int32);
            let index = self.m.with_constant(BinaryOp::And, index, 3);
            self.m.switch(index, &arms);
        } else {
            // Several jumps reach some labels, with different registers.
            let start = self.scope.len();
            for &arm in arms.iter().chain(&arms[1..]) {
                let condition = self.condition();
                self.m.jump_if(condition, arm);
                self.statements(0);
            }
            self.observe_since(start);
            self.arm(depth, join, &types);
        }
        for arm in arms {
            self.m.bind(arm);
            self.arm(depth, join, &types);
        }
        self.bind(join);
    }

    fn repeat(&mut self, depth: u32) {
        let types = self.some_types();
        let header = self.m.loop_label(types.iter().copied().chain([Int32]));
        let done = self.m.label();
        let mut arguments: Vec<_> = types.iter().map(|&ty| self.pick(ty)).collect();
        arguments.push(self.m.int32(self.samples.rng.i32(0..4)));
        self.m.jump_with(header, &arguments);
        self.bind(header);
        let counter = self.scope[self.scope.len() - 1];
        self.statements(depth);
        let is_over = self.m.test(Test::Equal, counter, 0);
        self.m.jump_if(is_over, done);
        if self.one_in(2) {
            let other = self.any_label();
            let condition = self.condition();
            self.m.jump_if(condition, other);
            self.back_edge(header);
            self.m.bind(other);
        }
        self.back_edge(header);
        self.m.bind(done);
    }

    /// Mostly it shuffles the parameters, which makes cycles of moves.
    fn back_edge(&mut self, header: Label) {
        let start = self.scope.len();
        self.statements(0);
        let mut arguments = self.m.function.params(header).to_vec();
        let counter = arguments.pop().expect("a loop has one");
        for index in 0..arguments.len() {
            let ty = self.m.function.ty(arguments[index]);
            let other = self.samples.rng.usize(..arguments.len());
            if self.one_in(6) {
                arguments[index] = self.pick(ty);
            } else if self.m.function.ty(arguments[other]) == ty {
                arguments.swap(index, other);
            }
        }
        arguments.push(self.m.with_constant(BinaryOp::Sub, counter, 1));
        self.observe_since(start);
        self.m.jump_with(header, &arguments);
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.samples.rng.usize(..10) {
            match self.samples.rng.u8(..16) {
                0..2 if depth > 0 => self.branch(depth - 1),
                2..4 if depth > 0 => self.repeat(depth - 1),
                4 if self.has_calls => self.call(),
                5 => self.m.push(Instr::RareCall { collects: self.samples.rng.bool() }),
                6 => self.check(),
                7 => self.store(),
                _ => self.compute(),
            }
        }
    }
}
