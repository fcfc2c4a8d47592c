//! The instructions that leave a choice.
//!
//! Most paths fail within their first few instructions, and pushing a choice only to pop it costs more than those do. So a
//! choice is pushed *late*. The plain instructions that open the path are emitted first, and their failure goes straight
//! to the other path. If they lead all the way to the match, nothing is pushed at all.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upshift_regexp::program::{CharSet, Guard, Instruction, Pc, Run, Words};

use crate::Width;
use crate::emit::Emitter;
use crate::sets::Allowed;
use crate::translate::Translator;

/// How many instructions may be copied ahead of a push.
const MAX_OPENING: usize = 10;

impl Translator<'_, '_> {
    /// Runs the path from `pc`. If it fails early it goes to `refused`, and otherwise it makes its choice by `push`.
    fn try_path(&mut self, mut pc: Pc, refused: Block, push: impl FnOnce(&mut Self)) {
        let fail = std::mem::replace(&mut self.e.fail, refused);
        // Their undo records must lie above the choice.
        let mut saves = Vec::new();
        for _ in 0..MAX_OPENING {
            pc = match self.program.code[pc.index()] {
                Instruction::Jump(target) => target,
                Instruction::SaveUndoable(register) if self.program.references.is_empty() => {
                    saves.push((register, self.e.position()));
                    pc.next()
                }
                _ if let Some(after) = self.try_plain(pc) => after,
                _ => break,
            };
        }
        self.e.fail = fail;
        if let Instruction::Match = self.program.code[pc.index()] {
            saves.into_iter().for_each(|(register, position)| self.e.set_register(register, position));
            return self.e.jump(self.matched);
        }
        push(self);
        saves.into_iter().for_each(|(register, position)| self.e.set_undoably(register, position));
        self.go_to(pc);
    }

    /// Leaves the choice of going on at `target`, from `origin`.
    pub fn push_choice(&mut self, origin: Value, target: Pc) {
        let target = self.start_of(target);
        self.e.push_resumable(&[origin], |e| {
            let position = e.popped(0);
            e.set_position(position);
            e.jump(target);
        });
    }

    /// Where the guard allows neither path, the second finds that out for itself.
    pub fn fork(&mut self, guard: &Guard, first: Pc, second: Pc) {
        let origin = self.e.position();
        let other = self.start_of(second);
        let may_need_both = guard.0.contains(&(Guard::FIRST | Guard::SECOND));
        if !may_need_both || !self.begins_with_character(first) {
            self.e.require_allowed(&Allowed::by(guard, Guard::FIRST), origin, other);
        }
        if !may_need_both {
            return self.go_to(first);
        }
        let [refused] = self.e.blocks();
        self.try_path(first, refused, |t| {
            let [pushed] = t.e.blocks();
            if guard.0.contains(&Guard::FIRST) {
                t.e.require_allowed(&Allowed::by(guard, Guard::SECOND), origin, pushed);
            }
            t.push_choice(origin, second);
            t.e.fall_into(pushed);
        });
        self.e.b.switch_to_block(refused);
        self.e.set_position(origin);
        self.e.jump(other);
    }

    /// Whether the path at `pc` tests the next character anyway.
    fn begins_with_character(&self, pc: Pc) -> bool {
        matches!(self.program.code[pc.index()], Instruction::Unit(_) | Instruction::Literal(_) | Instruction::Class(_))
    }

    pub fn greedy(&mut self, run: Run, follow: &Guard, next: Pc) {
        let class = self.class(run.class);
        let shortest = self.e.consume(class, run);
        self.move_toward(shortest, follow, next, |e, _| e.step_back(class));
    }

    pub fn lazy(&mut self, run: Run, follow: &Guard, next: Pc) {
        let class = self.class(run.class);
        if run.min > 0 {
            self.e.consume(class, Run { max: run.min, ..run });
        }
        let longest = self.e.limit_of_run(class, run);
        self.move_toward(longest, follow, next, |e, bound| {
            e.step_within(class, false, e.fail);
            let stops = CharSet::union([class.complement(), Allowed::by(follow, Guard::FIRST).units]);
            if e.has_pairs_alike(class) {
                e.try_skip_to(stops, bound);
            }
        });
    }

    /// Goes on to `next` from each place up to `bound` that `follow` allows, with `step` moving from one to another.
    fn move_toward(&mut self, bound: Value, follow: &Guard, next: Pc, step: impl FnOnce(&mut Emitter, Value)) {
        let last = self.e.b.declare_var(I64);
        let [head, refused, move_on] = self.e.blocks();
        self.e.b.def_var(last, bound);
        self.e.fall_into(head);
        let origin = self.e.position();
        let bound = self.e.b.use_var(last);
        if !self.begins_with_character(next) {
            self.e.require_allowed(&Allowed::by(follow, Guard::FIRST), origin, move_on);
        }
        self.try_path(next, refused, |t| {
            let [pushed] = t.e.blocks();
            t.e.jump_if(origin, IntCC::Equal, bound, pushed);
            t.e.push_resumable(&[origin, bound], |e| {
                let position = e.popped(0);
                let bound = e.popped(1);
                e.set_position(position);
                e.b.def_var(last, bound);
                e.jump(move_on);
            });
            t.e.fall_into(pushed);
        });

        let e = &mut self.e;
        e.b.switch_to_block(refused);
        e.set_position(origin);
        e.fall_into(move_on);
        let bound = e.b.use_var(last);
        e.jump_if_at(bound, e.fail);
        step(e, bound);
        e.jump(head);
    }

    pub fn words(&mut self, words: &Words, next: Pc) {
        let next = self.start_of(next);
        let e = &mut self.e;
        let [start, ending] = [(); 2].map(|()| e.b.declare_var(I64));
        let [take] = e.blocks();
        let position = e.position();
        e.b.def_var(start, position);
        let first = e.walk(words);
        e.b.def_var(ending, first);
        e.fall_into(take);

        let origin = e.b.use_var(start);
        let index = e.b.use_var(ending);
        let length = e.look_up_word(&words.endings, index);
        e.jump_if_constant(length, IntCC::Equal, Words::NO_MORE.into(), e.fail);
        let end = e.b.ins().iadd(origin, length);
        e.set_position(end);
        let index = e.add(index, 1);
        let other = e.look_up_word(&words.endings, index);
        e.jump_if_constant(other, IntCC::Equal, Words::NO_MORE.into(), next);
        e.push_resumable(&[origin, index], |e| {
            for (operand, variable) in [(0, start), (1, ending)] {
                let value = e.popped(operand);
                e.b.def_var(variable, value);
            }
            e.jump(take);
        });
        e.jump(next);
    }
}

impl Emitter<'_> {
    /// Walks the trie as far as the input allows, and returns the index of the endings there.
    fn walk(&mut self, words: &Words) -> Value {
        let state = self.b.declare_var(I64);
        let [head, low_byte, done] = self.blocks();
        let follow = |e: &mut Self, byte: Value, first_symbol: u32| {
            let symbol = e.add(byte, first_symbol.into());
            let row = e.b.use_var(state);
            let index = e.b.ins().iadd(row, symbol);
            let cell = e.look_up_word(&words.cells, index);
            let owner = e.b.ins().band_imm_u(cell, i64::from(Words::SYMBOL_MASK));
            e.jump_if(owner, IntCC::NotEqual, symbol, done);
            let next = e.b.ins().ushr_imm_u(cell, i64::from(Words::SYMBOL_BITS));
            e.b.def_var(state, next);
        };
        let root = self.constant(Words::ROOT.into());
        self.b.def_var(state, root);
        self.fall_into(head);
        self.jump_if_at(self.length, done);
        let mut unit = self.unit(0);
        if self.width == Width::Utf16 {
            let high = self.b.ins().ushr_imm_u(unit, 8);
            unit = self.b.ins().band_imm_u(unit, 0xFF);
            self.jump_if_constant(high, IntCC::Equal, 0, low_byte);
            follow(self, high, Words::HIGH_BYTES);
        }
        self.fall_into(low_byte);
        follow(self, unit, Words::LOW_BYTES);
        self.advance(1);
        self.jump(head);

        self.b.switch_to_block(done);
        let row = self.b.use_var(state);
        let cell = self.look_up_word(&words.cells, row);
        self.b.ins().ushr_imm_u(cell, i64::from(Words::SYMBOL_BITS))
    }
}
