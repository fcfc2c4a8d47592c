//! Moves that must all seem to happen at once, as those of a jump or a call.

use smallvec::SmallVec;
use upshift_jit::ir::Width;

use crate::emitter::{Emitter, Memory, Operand, Reg};
use crate::walk::Walk;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Reg(Reg),
    /// At this offset in the frame's area.
    Home(i32),
    /// These two are only moved from.
    Bits(u64),
    Area(i32),
}

#[derive(Clone, Copy)]
pub struct Move {
    pub to: Location,
    pub from: Location,
}

/// No two have one destination.
pub type Moves = SmallVec<[Move; 12]>;

impl<E: Emitter> Walk<'_, E> {
    #[inline]
    pub fn transfer(&mut self, to: Location, from: Location) {
        let memory = |offset| Memory::at(E::STACK, offset);
        match (to, from) {
            (Location::Reg(to), Location::Reg(from)) => self.emitter.copy(to, from),
            (Location::Reg(to), Location::Home(from)) => self.emitter.load(Width::Word, to, memory(from)),
            (Location::Reg(to), Location::Bits(bits)) => self.emitter.constant(to, bits),
            (Location::Reg(to), Location::Area(offset)) => self.emitter.address_of(to, E::STACK, offset),
            (Location::Home(to), Location::Reg(from)) => {
                self.emitter.store(Width::Word, Operand::Reg(from), memory(to))
            }
            (Location::Home(to), Location::Bits(bits)) => {
                self.emitter.store(Width::Word, Operand::Bits(bits), memory(to))
            }
            (Location::Home(_), Location::Home(_) | Location::Area(_)) => self.transfer_through_scratch(to, from),
            (Location::Bits(_) | Location::Area(_), _) => unreachable!("a constant is no destination"),
        }
    }

    fn transfer_through_scratch(&mut self, to: Location, from: Location) {
        self.transfer(Location::Reg(E::SCRATCH), from);
        self.transfer(to, Location::Reg(E::SCRATCH));
    }

    /// A move is safe once no other reads its destination. If none is, the rest are cycles, and one is cut open.
    pub fn move_all(&mut self, moves: &mut Moves) {
        moves.retain(|one| one.to != one.from);
        while !moves.is_empty() {
            let before = moves.len();
            let mut index = 0;
            while let Some(&Move { to, from }) = moves.get(index) {
                if moves.iter().any(|other| other.from == to) {
                    index += 1;
                } else {
                    self.transfer(to, from);
                    moves.swap_remove(index);
                }
            }
            if moves.len() == before {
                let blocked = moves[0].to;
                // The scratch register is nearer, but a move between two homes would overwrite it.
                let is_general = |one: &Move| matches!(one.to, Location::Reg(register) if !register.is_float());
                let spare = Location::Reg(if moves.iter().all(is_general) { E::SCRATCH } else { E::SPARE });
                self.transfer(spare, blocked);
                moves.iter_mut().filter(|one| one.from == blocked).for_each(|one| one.from = spare);
            }
        }
    }
}
