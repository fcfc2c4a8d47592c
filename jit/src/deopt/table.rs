//! What a compilation leaves for the deoptimizer: a row for each exit, and the frame states that the rows share.

use std::cell::{Cell, RefCell};

use upshift_ignition::Mode;
use upshift_ignition::bytecode::{BytecodeOffset, Reg};
use upshift_vm::{BinaryOp, Kind, Value};

use crate::build::ExpectedShapes;
use crate::helpers::Helper;
use crate::ir::{PositionId, Reason, Type, ids};
use crate::machine::{ExitId, Span, Temp};

ids! {
    StateId
}

#[derive(Default)]
pub struct ExitTable {
    pub exits: Vec<Exit>,
    pub states: Vec<State>,
    pub virtuals: Vec<Virtual>,
    /// The pools of the above.
    pub registers: Vec<(Reg, Source)>,
    pub parts: Vec<Source>,
    pub constant_bits: Vec<u64>,
    /// The back end adds these two. The code leaves with the number of a site.
    pub sites: Vec<Site>,
    pub moves: Vec<Move>,

    pub expected_shapes: ExpectedShapes,
    /// The exits that the code will yet survive.
    pub exits_left: Cell<u32>,
    /// How many bets the function had lost in this tier when the graph was built.
    pub earlier_lost_bets: u32,
    /// The places at which a check has failed.
    pub failures: RefCell<Vec<PositionId>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Exit {
    /// The check's own place. The state's may be earlier.
    pub position: PositionId,
    pub reason: Reason,
    pub state: StateId,
    pub expected: Option<Type>,
    /// The value that failed the check, or the result of the call.
    pub actual: Option<Source>,
}

/// One place in the code that takes an exit, and the moves that bring its homes up to date.
#[derive(Clone, Copy)]
pub struct Site {
    pub exit: ExitId,
    pub moves: Span,
}

/// Between two words of the frame's area.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub from: u32,
    pub to: u32,
}

pub struct State {
    pub offset: BytecodeOffset,
    pub mode: Mode,
    /// Whether this frame has a handler for an exception at `offset`.
    pub catches: bool,
    pub accumulator: Source,
    /// The live ones, the callee's first.
    pub registers: Span,
    /// Those of all its virtual objects.
    pub parts: Span,
    pub caller: Option<StateId>,
}

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// An index into `constant_bits`.
    Bits(u32),
    /// An index into the code's constants.
    Constant(u32),
    /// A temp; and after [`ExitTable::settle`], its word of the frame's area.
    Home(u32, Form),
    /// An index into `virtuals`.
    Virtual(u32),
}

impl Source {
    #[inline]
    fn temp(self) -> Option<Temp> {
        if let Source::Home(temp, _) = self { Some(Temp(temp)) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Raw,
    Int32,
    Bool,
    Double,
    Number,
}

impl Form {
    pub fn boxed(self, bits: u64) -> u64 {
        match self {
            Form::Raw => bits,
            Form::Int32 => Value::int(bits as i32).bits(),
            Form::Bool => Value::boolean(bits as u32 != 0).bits(),
            Form::Double => Value::double(f64::from_bits(bits)).bits(),
            Form::Number => Value::number(f64::from_bits(bits)).bits(),
        }
    }
}

/// An object that is made only if the code exits.
pub struct Virtual {
    pub recipe: Recipe,
    pub identity: u32,
    pub parts: Span,
}

#[derive(Clone, Copy)]
pub enum Recipe {
    /// The parts are the inputs of an `Allocate`.
    Allocate(Kind),
    Arguments(Helper),
    BigInt(BinaryOp),
}

impl ExitTable {
    pub fn bits(&mut self, bits: u64) -> Source {
        const RECENT: usize = 8;
        let first = self.constant_bits.len().saturating_sub(RECENT);
        let known = self.constant_bits[first..].iter().position(|&known| known == bits).map(|nth| first + nth);
        Source::Bits(known.unwrap_or_else(|| {
            self.constant_bits.push(bits);
            self.constant_bits.len() - 1
        }) as u32)
    }

    /// Innermost first.
    #[inline]
    pub fn states_of(&self, exit: ExitId) -> impl Iterator<Item = (StateId, &State)> {
        let innermost = self.exits[exit.index()].state;
        std::iter::successors(Some(innermost), |id| self.states[id.index()].caller)
            .map(|id| (id, &self.states[id.index()]))
    }

    /// Without those of its callers.
    #[inline]
    pub fn temps_of(&self, state: &State) -> impl Iterator<Item = Temp> + use<'_> {
        let registers = self.registers[state.registers.range()].iter().map(|&(_, source)| source);
        let parts = self.parts[state.parts.range()].iter().copied();
        [state.accumulator].into_iter().chain(registers).chain(parts).filter_map(Source::temp)
    }

    #[inline]
    pub fn actual_temp(&self, exit: ExitId) -> Option<Temp> {
        self.exits[exit.index()].actual?.temp()
    }

    /// Puts each temp's home in its place.
    pub fn settle(&mut self, homes: &[u32]) {
        let registers = self.registers.iter_mut().map(|(_, source)| source);
        let accumulators = self.states.iter_mut().map(|state| &mut state.accumulator);
        let actuals = self.exits.iter_mut().filter_map(|exit| exit.actual.as_mut());
        registers.chain(accumulators).chain(actuals).chain(&mut self.parts).for_each(|source| {
            if let Source::Home(place, _) = source {
                *place = homes[*place as usize];
            }
        });
        self.exits.shrink_to_fit();
        self.states.shrink_to_fit();
        self.registers.shrink_to_fit();
        self.sites.shrink_to_fit();
    }

    /// Roughly.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.exits)
            + size_of_val(&*self.states)
            + size_of_val(&*self.registers)
            + size_of_val(&*self.parts)
            + size_of_val(&*self.sites)
    }
}
