//! The variants that some operations come in.

use super::{Output, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Callee,
    This,
    NewTarget,
    /// The address of the arguments, which stay there during the call.
    Arguments,
    ArgumentCount,
    /// For code that is entered at a loop, a register of the interpreter.
    Argument(u32),
}

impl Parameter {
    pub fn output(self) -> Output {
        match self {
            Parameter::Callee => Output::tagged(Type::FUNCTION),
            Parameter::This | Parameter::NewTarget | Parameter::Argument(_) => Output::tagged(Type::ANY),
            Parameter::Arguments => Output::WORD,
            Parameter::ArgumentCount => Output::INT32,
        }
    }
}

/// These wrap around, and shifts take their count modulo 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Sar,
    Shr,
    Min,
    Max,
}

/// These exit unless the result of the JavaScript operator is an int32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Checked {
    Add,
    Sub,
    Mul,
    /// It gives 0 for -0.
    MulIgnoringSign,
    Div,
    Mod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatUnary {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// Halves go up, as in `Math.round`.
    Round,
    Fround,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned.
    Below,
    BelowOrEqual,
}
