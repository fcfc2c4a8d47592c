//! The instructions. Each is a few real ones at most, on any processor.

use super::{ExitId, Function, Label, Span, Temp};
use crate::ir::kernel::{KernelId, TotalId};
use crate::ir::{FloatOp, PositionId, Width};

/// On two int32s or two words. They wrap around, and shifts take their count modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Sar,
    Shr,
    /// Signed, with a divisor that cannot trap.
    Div,
    Rem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// From an int32 to a word.
    ZeroExtend,
    SignExtend,
    /// From a word to an int32.
    Narrow,
    /// Of an int32.
    CountLeadingZeros,
    /// Reverses the bytes of an int32 or a word.
    SwapBytes,
    /// From a signed int32 or word.
    IntToFloat,
    /// Between a double and the word of its bits.
    FloatToBits,
    BitsToFloat,
    /// Between a double and the int32 of the nearest single's bits.
    FloatToSingleBits,
    SingleBitsToFloat,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
}

/// In pairs of opposites.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    Greater,
    LessOrEqual,
    /// Unsigned, like the next three.
    Below,
    AboveOrEqual,
    Above,
    BelowOrEqual,
    /// Whether the two have a bit in common.
    AnyBits,
    NoBits,
    /// With a NaN, each of these is false and its opposite true.
    FloatEqual,
    FloatNotEqual,
    FloatLess,
    FloatNotLess,
    FloatLessOrEqual,
    FloatNotLessOrEqual,
}

impl Test {
    pub fn opposite(self) -> Test {
        use Test::*;
        const ALL: [Test; 18] = [
            Equal,
            NotEqual,
            Less,
            GreaterOrEqual,
            Greater,
            LessOrEqual,
            Below,
            AboveOrEqual,
            Above,
            BelowOrEqual,
            AnyBits,
            NoBits,
            FloatEqual,
            FloatNotEqual,
            FloatLess,
            FloatNotLess,
            FloatLessOrEqual,
            FloatNotLessOrEqual,
        ];
        ALL[self as usize ^ 1]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub test: Test,
    pub left: Temp,
    pub right: Temp,
    /// What is tested is not `left`, but the byte, int32 or word at this offset from it. A byte is compared unsigned, and
    /// only with a constant.
    pub field: Option<(Width, i32)>,
}

impl Condition {
    pub fn new(test: Test, left: Temp, right: Temp) -> Condition {
        Condition { test, left, right, field: None }
    }

    /// The condition itself if it is `expected`, and otherwise its opposite.
    pub fn is(self, expected: bool) -> Condition {
        if expected { self } else { Condition { test: self.test.opposite(), ..self } }
    }
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        self.is(false)
    }
}

/// `base + (index << shift) + offset`. An index that is an int32 is not negative, and the shift is at most 3.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Temp,
    pub index: Option<Temp>,
    pub shift: u8,
    pub offset: i32,
}

impl Address {
    pub fn new(base: Temp, offset: usize) -> Address {
        Address { base, index: None, shift: 0, offset: offset as i32 }
    }

    pub fn indexed(self, index: Temp, width: Width) -> Address {
        Address { index: Some(index), shift: width.bytes().ilog2() as u8, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// It has no parameters.
    Label(Label),
    Exit(ExitId),
}

impl From<Label> for Target {
    fn from(label: Label) -> Target {
        Target::Label(label)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A C function.
    Address(usize),
    /// The same, found at an offset from a pointer.
    Field(Temp, i32),
}

#[derive(Clone, Copy, Debug)]
pub enum Instr {
    /// An argument of the function's `Entry`, counted from the engine's. These come first.
    Parameter {
        result: Temp,
        index: u8,
    },
    Binary {
        op: BinaryOp,
        result: Temp,
        left: Temp,
        right: Temp,
    },
    /// `Add`, `Sub` or `Mul` of int32s, which exits if it overflows.
    Checked {
        op: BinaryOp,
        result: Temp,
        left: Temp,
        right: Temp,
        exit: ExitId,
    },
    /// `Min` and `Max` give NaN for a NaN, and put -0 below 0.
    Float {
        op: FloatOp,
        result: Temp,
        left: Temp,
        right: Temp,
    },
    Unary {
        op: UnaryOp,
        result: Temp,
        input: Temp,
    },
    /// 1 or 0.
    Set {
        result: Temp,
        condition: Condition,
    },
    /// Of int32s or words.
    Select {
        result: Temp,
        condition: Condition,
        yes: Temp,
        no: Temp,
    },
    /// At any alignment. What is narrower than an int32 or a double is widened to one.
    Load {
        width: Width,
        result: Temp,
        address: Address,
    },
    Store {
        width: Width,
        value: Temp,
        address: Address,
    },
    /// Adds to the int32 or the word in memory.
    Increment {
        width: Width,
        address: Address,
        amount: Temp,
    },
    /// The arguments are at most six words, or two doubles.
    Call {
        result: Temp,
        callee: Callee,
        arguments: Span,
    },
    /// As in the graph, like the next. Only the top tier's back end has these two.
    VectorLoop {
        result: Temp,
        kernel: KernelId,
        arguments: Span,
    },
    VectorTotal {
        result: Temp,
        vector_loop: Temp,
        total: TotalId,
    },
    /// Calls through the engine's `RareCall`, which changes no register.
    RareCall {
        collects: bool,
    },
    /// The instructions from here on come from this place, for listings.
    Position(PositionId),

    /// Control never falls into a label.
    Bind(Label),
    JumpIf {
        condition: Condition,
        target: Target,
    },
    Jump {
        label: Label,
        arguments: Span,
    },
    /// Goes to the label that an int32 numbers, or else to the last. None has parameters or another use.
    Switch {
        index: Temp,
        labels: Span,
    },
    Exit(ExitId),
    Return(Temp),
    Trap,
}

impl Instr {
    #[inline]
    pub fn result(&self) -> Option<Temp> {
        use Instr::*;
        match *self {
            Parameter { result, .. }
            | Binary { result, .. }
            | Checked { result, .. }
            | Float { result, .. }
            | Unary { result, .. }
            | Set { result, .. }
            | Select { result, .. }
            | Load { result, .. }
            | VectorLoop { result, .. }
            | VectorTotal { result, .. }
            | Call { result, .. } => Some(result),
            Store { .. }
            | Increment { .. }
            | RareCall { .. }
            | Position(_)
            | Bind(_)
            | JumpIf { .. }
            | Jump { .. }
            | Switch { .. }
            | Exit(_)
            | Return(_)
            | Trap => None,
        }
    }

    /// Its result, if it does nothing but give that.
    #[inline]
    pub fn pure_result(&self) -> Option<Temp> {
        self.result().filter(|_| !matches!(self, Instr::Checked { .. } | Instr::Call { .. } | Instr::VectorLoop { .. }))
    }

    #[inline]
    pub fn exit(&self) -> Option<ExitId> {
        match *self {
            Instr::Checked { exit, .. } | Instr::JumpIf { target: Target::Exit(exit), .. } | Instr::Exit(exit) => {
                Some(exit)
            }
            _ => None,
        }
    }

    /// The temps that it reads, but for those of its exit.
    #[inline(always)]
    pub fn for_each_input(&self, function: &Function, mut visit: impl FnMut(Temp)) {
        use Instr::*;
        match *self {
            Binary { left, right, .. }
            | Checked { left, right, .. }
            | Float { left, right, .. }
            | Set { condition: Condition { left, right, .. }, .. }
            | JumpIf { condition: Condition { left, right, .. }, .. } => {
                visit(left);
                visit(right);
            }
            Select { condition, yes, no, .. } => [condition.left, condition.right, yes, no].into_iter().for_each(visit),
            Unary { input, .. }
            | Switch { index: input, .. }
            | Return(input)
            | VectorTotal { vector_loop: input, .. } => visit(input),
            Load { address, .. } => {
                visit(address.base);
                address.index.into_iter().for_each(visit);
            }
            Store { value, address, .. } | Increment { amount: value, address, .. } => {
                visit(value);
                visit(address.base);
                address.index.into_iter().for_each(visit);
            }
            Call { callee, arguments, .. } => {
                if let Callee::Field(base, _) = callee {
                    visit(base);
                }
                function.list(arguments).iter().copied().for_each(visit);
            }
            Jump { arguments, .. } | VectorLoop { arguments, .. } => {
                function.list(arguments).iter().copied().for_each(visit)
            }
            Parameter { .. } | RareCall { .. } | Position(_) | Bind(_) | Exit(_) | Trap => {}
        }
    }
}
