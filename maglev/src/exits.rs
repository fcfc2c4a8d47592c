//! An exit costs a jump and a stub of one instruction.
//!
//! What the interpreter needs is in its home already, or else in a dirty register. The site's row lists those registers.
//! All stubs lead to one piece of code, which stores every register that any row names, and calls the deoptimizer; that
//! moves them to their homes.

#[cfg(not(test))]
use upshift_jit::deopt::deoptimize;
use upshift_jit::deopt::{Move, Site};
use upshift_jit::ir::Width;
use upshift_jit::machine::{ExitId, Span};

use crate::buffer::Mark;
use crate::emitter::{Emitter, Memory, Operand, Reg, RegSet};
use crate::registers::Holding;
#[cfg(test)]
use crate::tests::deoptimize;
use crate::walk::Walk;

#[derive(Default)]
pub struct Exits {
    pub sites: Vec<Site>,
    /// Until the end, each is from a register.
    pub moves: Vec<Move>,
    stubs: Vec<Mark>,
    saved: RegSet,
}

impl<E: Emitter> Walk<'_, E> {
    /// Whether an exit here may have to find the temp in this register.
    #[inline]
    pub fn is_needed_by_exits(&self, holding: Holding) -> bool {
        let lifetime = self.lifetimes[holding.temp];
        holding.is_dirty && lifetime.states > 0 && lifetime.end >= self.at
    }

    pub fn exit_stub(&mut self, exit: ExitId) -> Mark {
        let start = self.exits.moves.len();
        for register in self.registers.dirty().iter() {
            let holding = self.registers.holding(register);
            if self.is_needed_by_exits(holding) {
                self.exits.moves.push(Move { from: register.0.into(), to: self.homes.word(holding.temp) });
                self.exits.saved.set(register, true);
            }
        }
        let Exits { sites, moves: pool, stubs, .. } = &mut self.exits;
        let mut moves = Span::since(start, pool);
        if let Some(last) = sites.last().filter(|last| pool[last.moves.range()] == pool[start..]) {
            pool.truncate(start);
            moves = last.moves;
            if last.exit == exit {
                return stubs[sites.len() - 1];
            }
        }
        sites.push(Site { exit, moves });
        stubs.push(self.emitter.buffer().new_mark());
        stubs[sites.len() - 1]
    }

    /// Returns the size of the frame's area, in words.
    pub fn finish_exits(&mut self, code: usize) -> u32 {
        let first_word = self.homes.area_words();
        let saved = self.exits.saved;
        if self.exits.stubs.is_empty() {
            return first_word;
        }
        self.emitter.buffer().switch_to(true);
        self.emitter.exit_stubs(&self.exits.stubs);
        let mut words = [0; 64];
        for (register, word) in saved.iter().zip(first_word..) {
            self.emitter.store(Width::Word, Operand::Reg(register), Memory::at(E::STACK, word as i32 * 8));
            words[usize::from(register.0)] = word;
        }
        self.exits.moves.iter_mut().for_each(|one| one.from = words[one.from as usize]);
        let [engine, code_argument, area, site, ..]: [Reg; 6] = E::ARGUMENTS;
        self.emitter.exit_number(site);
        self.emitter.copy(engine, E::ENGINE);
        self.emitter.constant(code_argument, code as u64);
        self.emitter.address_of(area, E::STACK, 0);
        self.emitter.call(deoptimize as *const () as usize);
        self.emitter.ret();
        first_word + saved.count() as u32
    }
}
