//! What each register holds at one place in the code.
//!
//! A temp that is needed is in one register, in its home, or in both. A register is *dirty* while the home is out of
//! date. Temps never change, so a store happens at most once on a path, and only if something forces it: a call, a
//! safepoint, or the want of a register. A constant is never dirty, since it can be made again.

use upshift_jit::ir::Width;
use upshift_jit::machine::{MachineType, Origin, Point, Temp};

use crate::emitter::{Emitter, Memory, Operand, Reg, RegSet};
use crate::moves::Location;
use crate::walk::Walk;

#[derive(Clone, Copy)]
pub struct Holding {
    pub register: Reg,
    pub temp: Temp,
    pub is_dirty: bool,
}

pub struct Registers {
    occupied: RegSet,
    dirty: RegSet,
    /// The inputs of the instruction at hand.
    locked: RegSet,
    temps: [Temp; 64],
    last_use: [Point; 64],
    /// By temp.
    locations: Vec<Option<Reg>>,
}

impl Registers {
    pub fn new(temps: usize) -> Registers {
        Registers {
            occupied: RegSet::default(),
            dirty: RegSet::default(),
            locked: RegSet::default(),
            temps: [Temp(0); 64],
            last_use: [Point(0); 64],
            locations: vec![None; temps],
        }
    }

    #[inline]
    pub fn of(&self, temp: Temp) -> Option<Reg> {
        self.locations[temp.index()]
    }

    #[inline]
    pub fn holding(&self, register: Reg) -> Holding {
        Holding { register, temp: self.temps[usize::from(register.0)], is_dirty: self.dirty.contains(register) }
    }

    #[inline]
    pub fn all(&self) -> impl Iterator<Item = Holding> {
        self.occupied.iter().map(|register| self.holding(register))
    }

    #[inline]
    pub fn dirty(&self) -> RegSet {
        self.dirty
    }

    /// The register is free.
    #[inline]
    pub fn put(&mut self, Holding { register, temp, is_dirty }: Holding) {
        self.occupied.set(register, true);
        self.dirty.set(register, is_dirty);
        self.temps[usize::from(register.0)] = temp;
        self.locations[temp.index()] = Some(register);
    }

    #[inline]
    pub fn free(&mut self, register: Reg) {
        self.occupied.set(register, false);
        self.dirty.set(register, false);
        self.locations[self.temps[usize::from(register.0)].index()] = None;
    }

    pub fn clear(&mut self) {
        self.occupied.iter().for_each(|register| self.free(register));
    }

    #[inline]
    pub fn unlock(&mut self) {
        self.locked = RegSet::default();
    }
}

impl<E: Emitter> Walk<'_, E> {
    #[inline]
    pub fn bank(&self, temp: Temp) -> RegSet {
        if self.function.ty(temp) == MachineType::Float { E::FLOATS } else { E::GENERAL }
    }

    #[inline]
    pub fn home(&mut self, temp: Temp) -> Memory {
        Memory::at(E::STACK, self.homes.offset(temp))
    }

    /// Where the temp can be had from now.
    #[inline]
    pub fn location(&mut self, temp: Temp) -> Location {
        match (self.registers.of(temp), self.function.origin(temp)) {
            (Some(register), _) => Location::Reg(register),
            (None, Origin::Computed) => Location::Home(self.homes.offset(temp)),
            (None, Origin::Bits(bits)) => Location::Bits(bits),
            (None, Origin::Engine) => Location::Reg(E::ENGINE),
            (None, Origin::Area(offset)) => Location::Area(offset),
        }
    }

    /// Brings the home up to date.
    pub fn clean(&mut self, register: Reg) {
        let home = self.home(self.registers.holding(register).temp);
        self.emitter.store(Width::Word, Operand::Reg(register), home);
        self.registers.dirty.set(register, false);
    }

    /// For the temps that are needed after this instruction, and that `wants` picks.
    pub fn clean_all(&mut self, wants: impl Fn(MachineType) -> bool) {
        for register in self.registers.dirty.iter() {
            let temp = self.registers.holding(register).temp;
            if self.lifetimes[temp].end > self.at && wants(self.function.ty(temp)) {
                self.clean(register);
            }
        }
    }

    #[inline]
    fn free_register(&mut self, bank: RegSet) -> Reg {
        bank.without(self.registers.occupied).iter().next().unwrap_or_else(|| self.make_room(bank))
    }

    /// Gives up a temp that is no longer needed, or else the one that was used longest ago.
    fn make_room(&mut self, bank: RegSet) -> Reg {
        let registers = &self.registers;
        let is_needed = |register| self.lifetimes[registers.holding(register).temp].end >= self.at;
        let cost = |&register: &Reg| (is_needed(register), registers.last_use[usize::from(register.0)]);
        let victim = bank.without(registers.locked).iter().min_by_key(cost).expect("no instruction has so many inputs");
        if is_needed(victim) && registers.dirty.contains(victim) {
            self.clean(victim);
        }
        self.registers.free(victim);
        victim
    }

    /// The temp in a register, which it keeps during this instruction.
    #[inline]
    pub fn input(&mut self, temp: Temp) -> Reg {
        let register = self.registers.of(temp).unwrap_or_else(|| self.fetch(temp));
        self.registers.locked.set(register, true);
        self.registers.last_use[usize::from(register.0)] = self.at;
        register
    }

    fn fetch(&mut self, temp: Temp) -> Reg {
        let source = self.location(temp);
        if let Location::Reg(pinned) = source {
            return pinned;
        }
        let register = self.free_register(self.bank(temp));
        self.transfer(Location::Reg(register), source);
        self.registers.put(Holding { register, temp, is_dirty: false });
        register
    }

    /// A constant needs a register only if it is wide, and will be used again.
    #[inline]
    pub fn operand(&mut self, temp: Temp) -> Operand {
        match self.function.origin(temp) {
            Origin::Bits(bits) if self.registers.of(temp).is_none() => {
                let is_reused = bits > u32::MAX.into() && self.lifetimes[temp].end > self.at;
                if is_reused { Operand::Reg(self.input(temp)) } else { Operand::Bits(bits) }
            }
            _ => Operand::Reg(self.input(temp)),
        }
    }

    /// Frees the registers of this instruction's inputs that have no later use, but for those that `stays` picks.
    #[inline]
    pub fn release_inputs(&mut self, stays: impl Fn(&Self, Holding) -> bool) {
        for register in self.registers.locked.iter() {
            let holding = self.registers.holding(register);
            let is_held = self.registers.occupied.contains(register);
            if is_held && self.lifetimes[holding.temp].end <= self.at && !stays(self, holding) {
                self.registers.free(register);
            }
        }
    }

    /// A register for a result, to [`define`](Self::define) once it is there. It is `liked` if that is free.
    #[inline]
    pub fn output(&mut self, temp: Temp, liked: Reg) -> Reg {
        let bank = self.bank(temp);
        if bank.without(self.registers.occupied).contains(liked) { liked } else { self.free_register(bank) }
    }

    #[inline]
    pub fn define(&mut self, temp: Temp, register: Reg) {
        if self.lifetimes[temp].is_used() {
            self.registers.put(Holding { register, temp, is_dirty: true });
            self.registers.last_use[usize::from(register.0)] = self.at;
        }
    }
}
