//! From a program to Cranelift's IR, one instruction at a time. Each has the meaning that `program` documents.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};
use upshift_regexp::program::{
    Assertion, CharSet, ClassId, END_SLOT, Instruction, Pc, Program, Register, UNSET, WIDE_SLOT,
};

use crate::Width;
use crate::emit::Emitter;

/// A longer lookaround uses the stack, so that it is not copied along with each choice before it.
const MAX_PLAIN_LOOKAROUND: usize = 6;

/// How many simple instructions make as much code as this one.
pub fn size(program: &Program, instruction: Instruction) -> usize {
    match instruction {
        Instruction::Literal(span) | Instruction::LiteralBackward(span) => program.literal(span).len().div_ceil(4),
        Instruction::Clear { from, to } => to.index() - from.index(),
        Instruction::Backreference { reference, .. } => program.references[reference.index()].len(),
        _ => 1,
    }
}

pub struct Translator<'a, 'b> {
    pub e: &'a mut Emitter<'b>,
    pub program: &'a Program,
    pub matched: Block,
    /// The first block of each instruction that something jumps to.
    starts: Vec<Option<Block>>,
    /// Those that are still empty.
    pending: Vec<Pc>,
}

impl<'a, 'b> Translator<'a, 'b> {
    /// Ends the present block by running the program, which goes to `matched` or fails.
    pub fn translate(e: &'a mut Emitter<'b>, program: &'a Program, matched: Block) {
        let starts = vec![None; program.code.len()];
        let mut translator = Translator { e, program, matched, starts, pending: Vec::new() };
        translator.go_to(Pc::new(0));
        while let Some(pc) = translator.pending.pop() {
            let start = translator.start_of(pc);
            translator.e.b.switch_to_block(start);
            translator.instruction(pc);
        }
    }

    pub fn start_of(&mut self, pc: Pc) -> Block {
        *self.starts[pc.index()].get_or_insert_with(|| {
            self.pending.push(pc);
            self.e.b.create_block()
        })
    }

    pub fn go_to(&mut self, pc: Pc) {
        let start = self.start_of(pc);
        self.e.jump(start);
    }

    pub fn class(&self, class: ClassId) -> &'a CharSet {
        &self.program.classes[class.index()].set
    }

    /// An arm that does not return goes on to the next instruction.
    fn instruction(&mut self, pc: Pc) {
        if let Some(after) = self.try_plain(pc) {
            return self.go_to(after);
        }
        let program = self.program;
        let next = pc.next();
        match program.code[pc.index()] {
            Instruction::Greedy { run, follow } => return self.greedy(run, &program.guards[follow.index()], next),
            Instruction::Lazy { run, follow } => return self.lazy(run, &program.guards[follow.index()], next),
            Instruction::Words(words) => return self.words(&program.words[words.index()], next),
            Instruction::LookStart { state, negated, exit } => {
                let position = self.e.position();
                self.e.set_register(state, position);
                self.e.save_height(height_of(state));
                if negated {
                    self.push_choice(position, exit);
                }
            }
            Instruction::LookAccept { state } => {
                let position = self.e.register(state);
                self.e.set_position(position);
                self.e.commit(height_of(state));
            }
            Instruction::LookReject { state } => return self.e.unwind_and_fail(height_of(state)),
            Instruction::Jump(target) => return self.go_to(target),
            Instruction::Fork { guard, first, second } => {
                return self.fork(&program.guards[guard.index()], first, second);
            }
            Instruction::Switch(table) => return self.switch(&program.switches[table.index()]),
            Instruction::SaveUndoable(register) => {
                let position = self.e.position();
                self.e.set_undoably(register, position);
            }
            Instruction::Clear { from, to } => (from.index()..to.index()).for_each(|at| self.clear(Register::new(at))),
            Instruction::ResetCounter(counter) => {
                let zero = self.e.constant(0);
                self.e.set_undoably(counter, zero);
            }
            Instruction::Increment(counter) => {
                let count = self.e.register(counter);
                let count = self.e.add(count, 1);
                self.e.set_undoably(counter, count);
            }
            Instruction::JumpIfBelow { counter, bound, target } => {
                let count = self.e.register(counter);
                let target = self.start_of(target);
                self.e.jump_if_constant(count, IntCC::UnsignedLessThan, bound.into(), target);
            }
            Instruction::RequireProgress(mark) => {
                let mark = self.e.register(mark);
                self.e.jump_if_at(mark, self.e.fail);
            }
            Instruction::Fail => return self.e.jump(self.e.fail),
            Instruction::Match => return self.e.jump(self.matched),
            plain => unreachable!("{plain:?} is plain"),
        }
        self.go_to(next);
    }

    /// Emits the instruction at `pc` if it is *plain*: it fails or goes on here, and leaves the stack alone. Returns the
    /// instruction that comes next.
    pub fn try_plain(&mut self, pc: Pc) -> Option<Pc> {
        match self.program.code[pc.index()] {
            Instruction::LookStart { negated, exit, .. } => {
                let body = &self.program.code[pc.index() + 1..exit.index() - 1];
                let is_plain = body.len() <= MAX_PLAIN_LOOKAROUND && body.iter().all(|&inner| only_reads(inner));
                is_plain.then(|| self.look_around(negated, |t| body.iter().for_each(|&inner| t.read(inner))))?;
                return Some(exit);
            }
            Instruction::Save(register) => {
                let position = self.e.position();
                self.e.set_register(register, position);
            }
            instruction => only_reads(instruction).then(|| self.read(instruction))?,
        }
        Some(pc.next())
    }

    /// An instruction for which [`only_reads`] holds.
    fn read(&mut self, instruction: Instruction) {
        let program = self.program;
        let fail = self.e.fail;
        match instruction {
            Instruction::Unit(unit) => self.literal(&[unit]),
            Instruction::Literal(span) => self.literal(program.literal(span)),
            Instruction::Class(class) => self.e.step(self.class(class), false, fail),
            Instruction::LiteralBackward(span) => {
                let literal = program.literal(span);
                let position = self.e.position();
                self.e.jump_if_constant(position, IntCC::UnsignedLessThan, literal.len() as i64, fail);
                self.e.advance(-(literal.len() as i64));
                self.compare(literal);
            }
            Instruction::ClassBackward(class) => self.e.step(self.class(class), true, fail),
            Instruction::Possessive(run) => _ = self.e.consume(self.class(run.class), run),
            Instruction::Backreference { reference, case, backward } => {
                for &capture in &program.references[reference.index()] {
                    self.e.backreference(capture, case, backward);
                }
            }
            Instruction::Assert(assertion) => self.assertion(assertion),
            Instruction::Peek { class, look } => {
                self.look_around(look.negated, |t| t.e.step(t.class(class), look.behind, t.e.fail));
            }
            other => unreachable!("{other:?} does more than read"),
        }
    }

    fn look_around(&mut self, negated: bool, body: impl FnOnce(&mut Self)) {
        let origin = self.e.position();
        if negated {
            let [absent] = self.e.blocks();
            let fail = std::mem::replace(&mut self.e.fail, absent);
            body(self);
            self.e.fail = fail;
            self.e.jump(fail);
            self.e.b.switch_to_block(absent);
        } else {
            body(self);
        }
        self.e.set_position(origin);
    }

    fn literal(&mut self, units: &[u16]) {
        let position = self.e.position();
        let end = self.e.add(position, units.len() as i64);
        self.e.jump_if(end, IntCC::UnsignedGreaterThan, self.e.length, self.e.fail);
        self.compare(units);
        self.e.set_position(end);
    }

    /// Fails unless the input has `units`, for which there is room, at the position. It compares several at a time.
    fn compare(&mut self, units: &[u16]) {
        let e = &mut self.e;
        let bytes: Option<Vec<u8>> = match e.width {
            Width::Latin1 => units.iter().map(|&unit| u8::try_from(unit).ok()).collect(),
            Width::Utf16 => Some(units.iter().flat_map(|unit| unit.to_le_bytes()).collect()),
        };
        let position = e.position();
        let Some(bytes) = bytes else { return e.jump_if(position, IntCC::Equal, position, e.fail) };
        let size = 1 << bytes.len().ilog2().min(3);
        for offset in (0..bytes.len()).step_by(size) {
            // The last piece overlaps the one before.
            let offset = offset.min(bytes.len() - size);
            let address = e.address_of(position);
            let flags = MemFlagsData::new().with_notrap();
            let actual = match size {
                1 => e.b.ins().uload8(I64, flags, address, offset as i32),
                2 => e.b.ins().uload16(I64, flags, address, offset as i32),
                4 => e.b.ins().uload32(flags, address, offset as i32),
                _ => e.b.ins().load(I64, flags, address, offset as i32),
            };
            let wanted = bytes[offset..offset + size].iter().rfold(0, |word, &byte| word << 8 | i64::from(byte));
            e.jump_if_constant(actual, IntCC::NotEqual, wanted, e.fail);
        }
    }

    fn assertion(&mut self, assertion: Assertion) {
        let e = &mut self.e;
        let fail = e.fail;
        let [holds] = e.blocks();
        let otherwise = match assertion {
            Assertion::InputStart => {
                e.jump_if_at_start(holds);
                fail
            }
            Assertion::InputEnd => {
                e.jump_if_at(e.length, holds);
                fail
            }
            Assertion::LineStart | Assertion::LineEnd => {
                e.neighbour(&CharSet::line_terminators().complement(), assertion == Assertion::LineStart, holds);
                fail
            }
            Assertion::WordBoundary { negated, folded } => {
                let word = CharSet::boundary_word(folded);
                let [after_other] = e.blocks();
                let (same, different) = if negated { (holds, fail) } else { (fail, holds) };
                e.neighbour(&word, true, after_other);
                e.neighbour(&word, false, different);
                e.jump(same);
                e.b.switch_to_block(after_other);
                e.neighbour(&word, false, same);
                different
            }
        };
        e.jump(otherwise);
        e.b.switch_to_block(holds);
    }

    /// Cranelift pays for every entry of a jump table, so a table of bytes first maps slots to the distinct targets.
    fn switch(&mut self, targets: &[Pc]) {
        let mut distinct = Vec::new();
        let mut number = |target: &Pc| {
            distinct.iter().position(|known| known == target).unwrap_or_else(|| {
                distinct.push(*target);
                distinct.len() - 1
            })
        };
        let numbers: Vec<u8> = targets[..WIDE_SLOT].iter().map(|target| number(target) as u8).collect();
        let blocks: Vec<Block> = distinct.into_iter().map(|target| self.start_of(target)).collect();
        let at_end = self.start_of(targets[END_SLOT]);
        self.e.jump_if_at(self.e.length, at_end);
        let unit = self.e.unit(0);
        if self.e.width == Width::Utf16 {
            let wide = self.start_of(targets[WIDE_SLOT]);
            self.e.jump_if_constant(unit, IntCC::UnsignedGreaterThanOrEqual, WIDE_SLOT as i64, wide);
        }
        let number = self.e.look_up(&numbers, unit);
        // Most switches refuse most units, and a branch is easier to predict than a jump through a table.
        if let Some(refused) =
            targets[..WIDE_SLOT].iter().position(|pc| matches!(self.program.code[pc.index()], Instruction::Fail))
        {
            self.e.jump_if_constant(number, IntCC::Equal, numbers[refused].into(), self.e.fail);
        }
        let number = self.e.b.ins().ireduce(I32, number);
        self.e.jump_by_table(number, &blocks);
    }

    fn clear(&mut self, register: Register) {
        let e = &mut self.e;
        let [done] = e.blocks();
        let value = e.register(register);
        let unset = e.constant(UNSET.into());
        e.jump_if(value, IntCC::Equal, unset, done);
        e.set_undoably(register, unset);
        e.fall_into(done);
    }
}

/// Whether an instruction changes nothing but the position.
fn only_reads(instruction: Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        Unit(_)
            | Literal(_)
            | Class(_)
            | LiteralBackward(_)
            | ClassBackward(_)
            | Possessive(_)
            | Backreference { .. }
            | Assert(_)
            | Peek { .. }
    )
}

/// The register in which a lookaround notes the stack's height.
fn height_of(state: Register) -> Register {
    Register::new(state.index() + 1)
}
