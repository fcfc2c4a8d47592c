//! Where paths meet, they must agree on what the registers hold.
//!
//! The first jump to a label decides, and so costs nothing. Each later one moves, stores and loads until it agrees. But
//! cold code must not decide for hot code, or a rare call would have the usual path spill everything. So its jump waits
//! until the label is bound, and is completed out of line. So is a conditional jump that needs moves.
//!
//! A loop's header is chosen with the loop in view: its parameters get registers first, and then, unless a call would take
//! them away again, the outer temps that it reads.

use smallvec::SmallVec;
use upshift_jit::machine::{Label, Loop, Origin, Span, Temp};

use crate::buffer::Mark;
use crate::emitter::{Emitter, Reg, RegSet};
use crate::moves::{Location, Move, Moves};
use crate::registers::Holding;
use crate::walk::Walk;

/// The registers of each bank that a label leaves free for the code after it.
const HEADROOM: usize = 3;

type Holdings = SmallVec<[Holding; 16]>;

#[derive(Clone, Copy)]
pub struct LabelState {
    pub mark: Mark,
    /// What the registers hold there, once that is decided.
    holdings: Option<Span>,
    /// The last of the jumps that wait for it.
    waiting: Option<u32>,
}

impl LabelState {
    pub fn new(mark: Mark) -> LabelState {
        LabelState { mark, holdings: None, waiting: None }
    }
}

#[derive(Clone, Copy)]
pub struct WaitingJump {
    /// Where its moves are to go.
    mark: Mark,
    holdings: Span,
    arguments: Span,
    previous: Option<u32>,
}

impl<E: Emitter> Walk<'_, E> {
    pub fn jump(&mut self, label: Label, arguments: Span) {
        if self.must_wait(label) {
            let mark = self.wait_for(label, arguments);
            return self.emitter.jump(mark);
        }
        let mut moves = self.moves_to(label, arguments);

        self.move_all(&mut moves);
        self.emitter.jump(self.labels[label.index()].mark);
    }

    /// What a conditional jump to the label should go to. It emits nothing.
    pub fn branch_target(&mut self, label: Label) -> Mark {
        if self.must_wait(label) || !self.moves_to(label, Span::default()).is_empty() {
            return self.wait_for(label, Span::default());
        }
        self.labels[label.index()].mark
    }

    fn must_wait(&mut self, label: Label) -> bool {
        let is_undecided = self.labels[label.index()].holdings.is_none();
        is_undecided && self.emitter.buffer().is_cold() && !self.function.labels[label.index()].is_cold
    }

    fn wait_for(&mut self, label: Label, arguments: Span) -> Mark {
        let mark = self.emitter.buffer().new_mark();
        let holdings = Span::append(&mut self.holdings, self.registers.all());
        let previous = self.labels[label.index()].waiting.replace(self.waiting.len() as u32);
        self.waiting.push(WaitingJump { mark, holdings, arguments, previous });
        mark
    }

    pub fn bind(&mut self, label: Label) {
        let LabelState { mark, mut waiting, .. } = self.labels[label.index()];
        while let Some(jump) = waiting.map(|index| self.waiting[index as usize]) {
            self.emitter.buffer().switch_to(true);
            self.emitter.buffer().bind(jump.mark);
            self.restore(jump.holdings);
            let mut moves = self.moves_to(label, jump.arguments);
            self.move_all(&mut moves);
            self.emitter.jump(mark);
            waiting = jump.previous;
        }
        self.emitter.buffer().switch_to(self.function.labels[label.index()].is_cold);
        self.emitter.buffer().bind(mark);
        self.restore(self.labels[label.index()].holdings.expect("something jumps to it"));
    }

    fn restore(&mut self, holdings: Span) {
        self.registers.clear();
        self.holdings[holdings.range()].iter().for_each(|&holding| self.registers.put(holding));
    }

    /// Whether a temp comes into the label with the value that it has here.
    #[inline]
    fn passes_into(&self, temp: Temp, label: Label) -> bool {
        self.lifetimes[temp].spans(self.lifetimes.point_of(label))
            && self.function.origin(temp) == Origin::Computed
            && !self.function.is_param(temp, label)
    }

    /// What it takes to get from the registers as they are to the label's, which are decided now if they are not yet.
    fn moves_to(&mut self, label: Label, arguments: Span) -> Moves {
        let function = self.function;
        let params = function.params(label);
        let arguments = function.list(arguments);
        let mut moves = Moves::new();
        let wanted = match self.labels[label.index()].holdings {
            Some(wanted) => wanted,
            None if params.is_empty() && !function.labels[label.index()].is_loop => {
                let kept: Holdings = self.registers.all().filter(|held| self.passes_into(held.temp, label)).collect();
                self.labels[label.index()].holdings = Some(Span::append(&mut self.holdings, kept));
                return moves;
            }
            None => {
                let chosen = self.choose_holdings(label, arguments);
                *self.labels[label.index()].holdings.insert(Span::append(&mut self.holdings, chosen))
            }
        };
        for register in self.registers.dirty().iter() {
            let temp = self.registers.holding(register).temp;
            let stays_dirty = self.holdings[wanted.range()].iter().any(|held| held.temp == temp && held.is_dirty);
            if !stays_dirty && self.passes_into(temp, label) {
                moves.push(Move { to: Location::Home(self.homes.offset(temp)), from: Location::Reg(register) });
            }
        }
        for index in wanted.range() {
            let Holding { register, temp, .. } = self.holdings[index];
            if self.registers.of(temp) != Some(register) && !function.is_param(temp, label) {
                moves.push(Move { to: Location::Reg(register), from: self.location(temp) });
            }
        }
        for (&param, &argument) in params.iter().zip(arguments).filter(|&(&param, _)| self.lifetimes[param].is_used()) {
            let held = self.holdings[wanted.range()].iter().find(|held| held.temp == param).map(|held| held.register);
            let to = held.map_or_else(|| Location::Home(self.homes.offset(param)), Location::Reg);
            moves.push(Move { to, from: self.location(argument) });
        }
        moves
    }

    fn choose_holdings(&self, label: Label, arguments: &[Temp]) -> Holdings {
        let this_loop = self.lifetimes.loop_at(self.lifetimes.point_of(label));
        let mut choice = Choice::default();
        if this_loop.is_none() {
            self.registers.all().filter(|held| self.passes_into(held.temp, label)).for_each(|held| choice.take(held));
        }
        let headroom = if this_loop.is_some() { HEADROOM } else { 0 };
        for (&param, &argument) in self.function.params(label).iter().zip(arguments) {
            if self.lifetimes[param].is_used() {
                choice.place(param, true, self.bank(param), self.registers.of(argument), headroom);
            }
        }
        if let Some(this) = this_loop.filter(|this| !this.has_calls) {
            self.place_invariants(this, &mut choice);
        }
        choice.holdings
    }

    fn place_invariants(&self, this: Loop, choice: &mut Choice) {
        /// So that nested loops are not read again and again.
        const MAX_LOOKAHEAD: usize = 400;
        let body = &self.function.instrs[this.start.index()..this.end.index()];
        for instr in body.iter().take(MAX_LOOKAHEAD) {
            instr.for_each_input(self.function, |temp| {
                if self.passes_into(temp, this.header) && !choice.holdings.iter().any(|held| held.temp == temp) {
                    choice.place(temp, false, self.bank(temp), self.registers.of(temp), HEADROOM);
                }
            });
        }
    }
}

#[derive(Default)]
struct Choice {
    holdings: Holdings,
    taken: RegSet,
}

impl Choice {
    fn take(&mut self, holding: Holding) {
        self.taken.set(holding.register, true);
        self.holdings.push(holding);
    }

    /// Gives the temp a register, unless that would leave fewer than `headroom`.
    fn place(&mut self, temp: Temp, is_dirty: bool, bank: RegSet, liked: Option<Reg>, headroom: usize) {
        let free = bank.without(self.taken);
        let register = liked.filter(|&liked| free.contains(liked)).or_else(|| free.iter().last());
        if let Some(register) = register.filter(|_| free.count() > headroom) {
            self.take(Holding { register, temp, is_dirty });
        }
    }
}
