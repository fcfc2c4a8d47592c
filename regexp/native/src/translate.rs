//! From a program to Cranelift's IR, one instruction at a time. Each has the meaning that `program` documents.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, Function, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use upshift_codegen::{Target, word_signature};
use upshift_regexp::program::{
    Assertion, CharSet, END_SLOT, FOLDS_TO_ASCII, Guard, Instruction, Pc, Program, Register, Run, UNBOUNDED, UNSET,
    WIDE_SLOT,
};

use crate::Width;
use crate::emit::Emitter;
use crate::sets::{Allowed, Tables};

pub fn translate(target: &Target, program: &Program, width: Width) -> (Function, Tables) {
    let mut function = Function::with_name_signature(Default::default(), word_signature(target.c_call_conv(), 5, 1));
    let mut context = FunctionBuilderContext::new();
    let mut e = Emitter::new(FunctionBuilder::new(&mut function, &mut context), width, program.unicode);
    let starts: Vec<Block> = program.code.iter().map(|_| e.b.create_block()).collect();
    e.jump(starts[0]);
    let mut translator = Translator { e, program, starts };
    for (index, &instruction) in program.code.iter().enumerate() {
        translator.e.b.switch_to_block(translator.starts[index]);
        translator.instruction(instruction, Pc::new(index + 1));
    }
    let mut e = translator.e;
    e.emit_backtracking();
    e.b.seal_all_blocks();
    e.b.finalize(target.frontend_config());
    let tables = e.tables;
    (function, tables)
}

/// How many simple instructions make as much code as this one.
pub fn size(program: &Program, instruction: Instruction) -> usize {
    match instruction {
        Instruction::Literal(span) | Instruction::LiteralBackward(span) => program.literal(span).len().div_ceil(4),
        Instruction::Clear { from, to } => to.index() - from.index(),
        Instruction::Backreference { reference, .. } => program.references[reference.index()].len(),
        _ => 1,
    }
}

struct Translator<'a> {
    e: Emitter<'a>,
    program: &'a Program,
    /// The first block of each instruction.
    starts: Vec<Block>,
}

impl<'a> Translator<'a> {
    fn start_of(&self, pc: Pc) -> Block {
        self.starts[pc.index()]
    }

    fn class_of(&self, run: Run) -> &'a CharSet {
        &self.program.classes[run.class.index()].set
    }

    /// An arm that does not return goes on to `next`.
    fn instruction(&mut self, instruction: Instruction, next: Pc) {
        let program = self.program;
        let fail = self.e.fail;
        match instruction {
            Instruction::Unit(unit) => self.literal(&[unit]),
            Instruction::Literal(span) => self.literal(program.literal(span)),
            Instruction::Class(class) => {
                self.peek(&program.classes[class.index()].set, false, fail);
                self.e.advance(1);
            }
            Instruction::LiteralBackward(span) => {
                let literal = program.literal(span);
                let position = self.e.position();
                self.e.jump_if_constant(position, IntCC::UnsignedLessThan, literal.len() as i64, fail);
                self.e.advance(-(literal.len() as i64));
                self.compare(literal);
            }
            Instruction::ClassBackward(class) => {
                self.peek(&program.classes[class.index()].set, true, fail);
                self.e.advance(-1);
            }
            Instruction::Possessive(run) => _ = self.consume(run),
            Instruction::Greedy { run, follow } => return self.greedy(run, &program.guards[follow.index()], next),
            Instruction::Lazy { run, follow } => return self.lazy(run, &program.guards[follow.index()], next),
            Instruction::Backreference { reference, case: None, backward: false } => {
                program.references[reference.index()].iter().for_each(|&capture| self.repeat_capture(capture));
            }
            Instruction::Backreference { .. } => return self.e.jump(self.e.give_up),
            Instruction::Assert(assertion) => return self.assertion(assertion, self.start_of(next)),
            Instruction::Peek { class, look } => {
                let (found, missing) =
                    if look.negated { (fail, self.start_of(next)) } else { (self.start_of(next), fail) };
                self.peek(&program.classes[class.index()].set, look.behind, missing);
                return self.e.jump(found);
            }
            Instruction::LookStart { state, negated, exit } => {
                let position = self.e.position();
                self.e.set_register(state, position);
                self.e.save_height(height_of(state));
                if negated {
                    return self.choose(next, exit);
                }
            }
            Instruction::LookAccept { state } => {
                let position = self.e.register(state);
                self.e.set_position(position);
                self.e.commit(height_of(state));
            }
            Instruction::LookReject { state } => return self.e.unwind_and_fail(height_of(state)),
            Instruction::Jump(target) => return self.e.jump(self.start_of(target)),
            Instruction::Fork { guard, first, second } => {
                return self.fork(&program.guards[guard.index()], first, second);
            }
            Instruction::Switch(table) => return self.switch(&program.switches[table.index()]),
            Instruction::Save(register) => {
                let position = self.e.position();
                self.e.set_register(register, position);
            }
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
                self.e.jump_if_constant(count, IntCC::UnsignedLessThan, bound.into(), self.start_of(target));
            }
            Instruction::RequireProgress(mark) => {
                let mark = self.e.register(mark);
                self.e.jump_if_at(mark, fail);
            }
            Instruction::Fail => return self.e.jump(fail),
            Instruction::Match => {
                let end = self.e.position();
                self.e.b.ins().return_(&[end]);
                return;
            }
        }
        self.e.jump(self.start_of(next));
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
        let mut offset = 0;
        while offset < bytes.len() {
            let size = 1 << (bytes.len() - offset).ilog2().min(2);
            let address = e.address_of(position);
            let flags = MemFlagsData::new().with_notrap();
            let actual = match size {
                1 => e.b.ins().uload8(I64, flags, address, offset as i32),
                2 => e.b.ins().uload16(I64, flags, address, offset as i32),
                _ => e.b.ins().uload32(flags, address, offset as i32),
            };
            let wanted = bytes[offset..offset + size].iter().rfold(0, |word, &byte| word << 8 | i64::from(byte));
            e.jump_if_constant(actual, IntCC::NotEqual, wanted, e.fail);
            offset += size;
        }
    }

    /// Goes on here if the character on one side of the position is in `class`.
    fn peek(&mut self, class: &CharSet, behind: bool, otherwise: Block) {
        let unit = self.e.unit_beside(behind, otherwise);
        self.e.require_class(class, unit, otherwise);
    }

    /// Where `count` units from the position end, or the input does.
    fn bound_after(&mut self, count: u32) -> Value {
        if count == UNBOUNDED {
            return self.e.length;
        }
        let position = self.e.position();
        let bound = self.e.add(position, count.into());
        self.e.b.ins().umin(bound, self.e.length)
    }

    /// Takes the longest match of `run`, and returns where the shortest ends.
    fn consume(&mut self, run: Run) -> Value {
        let class = self.class_of(run);
        let start = self.e.position();
        let bound = self.bound_after(run.max);
        let e = &mut self.e;
        if e.has_every_unit(class) && !e.pairs {
            e.set_position(bound);
        } else {
            let [head, done] = e.blocks();
            e.jump_if_at(bound, done);
            e.fall_into(head);
            let unit = e.unit(0);
            e.require_class(class, unit, done);
            e.advance(1);
            let position = e.position();
            e.jump_if(position, IntCC::NotEqual, bound, head);
            e.fall_into(done);
        }
        let shortest = e.add(start, run.min.into());
        let longest = e.position();
        if run.min > 0 {
            e.jump_if(longest, IntCC::UnsignedLessThan, shortest, e.fail);
        }
        shortest
    }

    fn greedy(&mut self, run: Run, follow: &Guard, next: Pc) {
        let shortest = self.consume(run);
        self.move_toward(shortest, follow, next, |e| e.advance(-1));
    }

    fn lazy(&mut self, run: Run, follow: &Guard, next: Pc) {
        let class = self.class_of(run);
        let longest = self.bound_after(run.max);
        if run.min > 0 {
            self.consume(Run { max: run.min, ..run });
        }
        self.move_toward(longest, follow, next, |e| {
            let unit = e.unit(0);
            e.require_class(class, unit, e.fail);
            e.advance(1);
        });
    }

    /// Goes on to `next` from each place up to `bound` that `follow` allows, with `step` moving from one to another.
    fn move_toward(&mut self, bound: Value, follow: &Guard, next: Pc, step: impl FnOnce(&mut Emitter)) {
        let next = self.start_of(next);
        let e = &mut self.e;
        let last = e.b.declare_var(I64);
        let [head, refused, resume] = e.blocks();
        let tag = e.tag_for(resume);
        e.b.def_var(last, bound);
        e.fall_into(head);
        e.require_allowed(&Allowed::by(follow, Guard::FIRST), refused);
        let operands = [e.position(), e.b.use_var(last)];
        e.jump_if_at(operands[1], next);
        e.push(tag, &operands);
        e.jump(next);

        e.b.switch_to_block(resume);
        let position = e.popped(0);
        let bound = e.popped(1);
        e.set_position(position);
        e.b.def_var(last, bound);
        e.fall_into(refused);
        let bound = e.b.use_var(last);
        e.jump_if_at(bound, e.fail);
        step(e);
        e.jump(head);
    }

    /// Matches a capture again. One that is unset matches nothing, as one that is empty does.
    fn repeat_capture(&mut self, capture: usize) {
        let e = &mut self.e;
        let [start, end] = [0, 1].map(|side| e.register(Register::new(2 * capture + side)));
        let cursor = e.b.declare_var(I64);
        let [head, done] = e.blocks();
        e.jump_if(end, IntCC::UnsignedGreaterThan, e.length, done);
        e.b.def_var(cursor, start);
        e.fall_into(head);
        let original = e.b.use_var(cursor);
        e.jump_if(original, IntCC::UnsignedGreaterThanOrEqual, end, done);
        e.jump_if_at(e.length, e.fail);
        let wanted = e.unit_at(original, 0);
        let actual = e.unit(0);
        let next = e.add(original, 1);
        e.jump_if(actual, IntCC::NotEqual, wanted, e.fail);
        e.b.def_var(cursor, next);
        e.advance(1);
        e.jump(head);
        e.b.switch_to_block(done);
    }

    fn assertion(&mut self, assertion: Assertion, holds: Block) {
        let fail = self.e.fail;
        match assertion {
            Assertion::InputStart => self.e.jump_if_at_start(holds),
            Assertion::InputEnd => self.e.jump_if_at(self.e.length, holds),
            Assertion::LineStart | Assertion::LineEnd => {
                let behind = assertion == Assertion::LineStart;
                self.neighbour(&CharSet::line_terminators().complement(), behind, holds);
            }
            Assertion::WordBoundary { negated, folded } => {
                let folding = FOLDS_TO_ASCII.iter().filter(|_| folded).map(|entry| CharSet::single(entry.0));
                let word = CharSet::union(folding.chain([CharSet::word()]));
                let [after_other] = self.e.blocks();
                let (same, different) = if negated { (holds, fail) } else { (fail, holds) };
                self.neighbour(&word, true, after_other);
                self.neighbour(&word, false, different);
                self.e.jump(same);
                self.e.b.switch_to_block(after_other);
                self.neighbour(&word, false, same);
                return self.e.jump(different);
            }
        }
        self.e.jump(fail);
    }

    /// Goes on here if there is a unit of `set` on one side of the position.
    fn neighbour(&mut self, set: &CharSet, behind: bool, otherwise: Block) {
        let unit = self.e.unit_beside(behind, otherwise);
        self.e.require_in(set, unit, otherwise);
    }

    /// Goes to `first`, and leaves `second` as a choice.
    fn choose(&mut self, first: Pc, second: Pc) {
        let first = self.start_of(first);
        let second = self.start_of(second);
        let e = &mut self.e;
        let [resume] = e.blocks();
        let position = e.position();
        let tag = e.tag_for(resume);
        e.push(tag, &[position]);
        e.jump(first);
        e.b.switch_to_block(resume);
        let position = e.popped(0);
        e.set_position(position);
        e.jump(second);
    }

    /// Where the guard allows neither path, the second finds that out for itself.
    fn fork(&mut self, guard: &Guard, first: Pc, second: Pc) {
        self.e.require_allowed(&Allowed::by(guard, Guard::FIRST), self.start_of(second));
        if !guard.0.contains(&(Guard::FIRST | Guard::SECOND)) {
            return self.e.jump(self.start_of(first));
        }
        if guard.0.contains(&Guard::FIRST) {
            self.e.require_allowed(&Allowed::by(guard, Guard::SECOND), self.start_of(first));
        }
        self.choose(first, second);
    }

    /// Cranelift pays for every entry of a jump table, so a table of bytes first maps slots to the distinct targets.
    fn switch(&mut self, targets: &[Pc]) {
        let mut distinct = Vec::new();
        let mut number = |&target: &Pc| {
            let block = self.starts[target.index()];
            distinct.iter().position(|&known| known == block).unwrap_or_else(|| {
                distinct.push(block);
                distinct.len() - 1
            })
        };
        let numbers: Vec<u8> = targets[..WIDE_SLOT].iter().map(|target| number(target) as u8).collect();
        self.e.jump_if_at(self.e.length, self.start_of(targets[END_SLOT]));
        let unit = self.e.unit(0);
        if self.e.width == Width::Utf16 {
            let wide = self.start_of(targets[WIDE_SLOT]);
            self.e.jump_if_constant(unit, IntCC::UnsignedGreaterThanOrEqual, WIDE_SLOT as i64, wide);
        }
        let number = self.e.look_up(&numbers, unit);
        let number = self.e.b.ins().ireduce(I32, number);
        self.e.jump_by_table(number, &distinct);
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

/// The register in which a lookaround notes the stack's height.
fn height_of(state: Register) -> Register {
    Register::new(state.index() + 1)
}
