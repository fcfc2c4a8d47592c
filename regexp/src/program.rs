//! The instructions of the backtracking machine.
//!
//! The machine has a position in the input, 32-bit registers, and a stack. The stack holds *choices* (where to go
//! on if the present path fails) and *undo records* (a register's earlier value). To *fail* is to pop entries,
//! applying the undo records, until a choice comes up. Capture `n` is the registers `2n` and `2n + 1`.
//!
//! One program serves every input width. Its control flow is explicit, its operands are constants, and every place
//! that a choice can resume at is named by the instruction that pushes it. So `upshift-regexp-native` translates it
//! one instruction at a time, with a jump table for resuming.

use crate::analysis::Slots;
pub use crate::analysis::{END_SLOT, SLOT_COUNT, WIDE_SLOT};
pub use crate::case::CaseRule;
pub use crate::charset::{CharSet, MAX_CODE_POINT, commonness};
use crate::tree::id;
pub use crate::tree::{Assertion, ClassId, Look, ReferenceId, UNBOUNDED};
pub use crate::words::Words;

id!(
    /// An index into [`Program::code`].
    Pc
);
id!(Register);
id!(GuardId);
id!(SwitchId);
id!(WordsId);

impl Pc {
    #[inline(always)]
    pub fn next(self) -> Pc {
        Pc(self.0 + 1)
    }
}

/// The value of a capture register whose group has not matched.
pub const UNSET: u32 = u32::MAX;

#[derive(Debug)]
pub struct Program {
    pub code: Vec<Instruction>,
    pub literals: Vec<u16>,
    pub classes: Vec<Class>,
    pub guards: Vec<Guard>,
    pub switches: Vec<[Pc; SLOT_COUNT]>,
    pub words: Vec<Words>,
    pub references: Vec<Vec<usize>>,
    pub capture_count: usize,
    pub register_count: usize,
    pub unicode: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Instruction {
    /// Consumes this code unit.
    Unit(u16),
    Literal(Span),
    /// Consumes one character of the class.
    Class(ClassId),
    /// Consumes the first of the words that the input has here, and leaves the others that it has as a choice.
    Words(WordsId),
    LiteralBackward(Span),
    ClassBackward(ClassId),
    /// Consumes as many characters as it can, and leaves no choice.
    Possessive(Run),
    /// Consumes as many as it can, and leaves one choice, which gives them back one at a time. It stops only
    /// where `follow` says that the next instruction can match.
    Greedy {
        run: Run,
        follow: GuardId,
    },
    /// The same, but from the fewest characters upward.
    Lazy {
        run: Run,
        follow: GuardId,
    },
    Backreference {
        reference: ReferenceId,
        case: Option<CaseRule>,
        backward: bool,
    },

    Assert(Assertion),
    /// A lookaround whose body is one character.
    Peek {
        class: ClassId,
        look: Look,
    },
    /// Starts a lookaround: notes the position in `state`, and the stack's height in the register after it. A
    /// negated one also pushes a choice of `exit`, the instruction after its end.
    LookStart {
        state: Register,
        negated: bool,
        exit: Pc,
    },
    /// Drops the choices made since `LookStart`, and returns to its position.
    LookAccept {
        state: Register,
    },
    /// Unwinds the stack to its height at `LookStart`, then fails.
    LookReject {
        state: Register,
    },

    Jump(Pc),
    /// Goes to whichever target the guard allows. If it allows both, `second` becomes a choice.
    Fork {
        guard: GuardId,
        first: Pc,
        second: Pc,
    },
    /// Goes to the table's entry for the next slot.
    Switch(SwitchId),

    /// Stores the position with no undo record, since every path to a match stores it again.
    Save(Register),
    SaveUndoable(Register),
    /// Unsets the registers from `from` up to, but not including, `to`.
    Clear {
        from: Register,
        to: Register,
    },
    ResetCounter(Register),
    Increment(Register),
    /// Goes to `target` if the counter is below `bound`.
    JumpIfBelow {
        counter: Register,
        bound: u32,
        target: Pc,
    },
    /// Fails if the position equals the register: an optional iteration must not be empty.
    RequireProgress(Register),

    Fail,
    Match,
}

/// From `min` to `max` characters of a class.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub class: ClassId,
    pub min: u32,
    pub max: u32,
}

/// A part of [`Program::literals`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Program {
    #[inline(always)]
    pub fn literal(&self, span: Span) -> &[u16] {
        &self.literals[span.start as usize..span.end as usize]
    }
}

/// For each slot, which of two paths can match there.
#[derive(Debug)]
pub struct Guard(pub [u8; SLOT_COUNT]);

impl Guard {
    pub const FIRST: u8 = 1;
    pub const SECOND: u8 = 2;

    pub(crate) fn new(first: Slots, second: Slots) -> Guard {
        let mut paths = [0; SLOT_COUNT];
        first.iter().for_each(|slot| paths[slot] |= Guard::FIRST);
        second.iter().for_each(|slot| paths[slot] |= Guard::SECOND);
        Guard(paths)
    }
}

/// A set in the form that is quickest to test.
#[derive(Debug)]
pub struct Class {
    latin1: [bool; WIDE_SLOT],
    has_all_wide: bool,
    pub set: CharSet,
    pub stop: Stop,
}

/// What ends a run of a class in Latin-1 input.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Never,
    AtEither(u8, u8),
    AtMany,
}

impl Class {
    pub fn new(set: &CharSet) -> Class {
        let mut latin1 = [false; WIDE_SLOT];
        for &(first, last) in set.ranges().iter().take_while(|range| range.0 <= 0xFF) {
            latin1[first as usize..=last.min(0xFF) as usize].fill(true);
        }
        let mut outside = (0..=u8::MAX).filter(|&unit| !latin1[usize::from(unit)]);
        let stop = match (outside.next(), outside.next(), outside.next()) {
            (None, ..) => Stop::Never,
            (Some(a), b, None) => Stop::AtEither(a, b.unwrap_or(a)),
            _ => Stop::AtMany,
        };
        Class { latin1, has_all_wide: !set.complement().has_any_above(0xFF), set: set.clone(), stop }
    }

    #[inline(always)]
    pub fn contains(&self, c: u32) -> bool {
        match self.latin1.get(c as usize) {
            Some(&is_member) => is_member,
            None => self.has_all_wide || self.set.contains(c),
        }
    }
}
