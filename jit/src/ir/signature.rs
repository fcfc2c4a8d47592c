//! The columns of the table in [`op`](super::op): what an operation takes, gives and does.

use super::{Class, Classes, Rep, Type};

/// What an operation needs of an input. Lowering converts the input's representation to suit, and trusts that it can:
/// the check that makes that true comes earlier. `--assert-types` tests the trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Any value.
    Value,
    Int32,
    Number,
    Boolean,
    Cell,
    /// A machine word, which is no value.
    Word,
    /// A cell, or a word that is an address.
    Base,
    /// An int32 that is not negative, or a word.
    Index,
    /// The result of an operation that may give nothing.
    Outcome,
    /// A value or a word, as it is.
    Raw,
    /// Anything that an exit can rebuild, other descriptions included.
    Described,
}

#[derive(Clone, Copy)]
pub struct Operands {
    pub fixed: &'static [Use],
    pub rest: Rest,
}

/// What may follow the fixed inputs.
#[derive(Clone, Copy)]
pub enum Rest {
    Nothing,
    Optional(Use),
    Many(Use),
}

impl Use {
    /// What the input is taken to be. If its own type does not say so, a check above the use does.
    pub fn trusted_type(self) -> Type {
        match self {
            Use::Int32 | Use::Index => Type::INT32,
            Use::Number => Type::NUMBER,
            Use::Boolean => Type::BOOLEAN,
            Use::Cell | Use::Base => Type::CELL,
            Use::Value | Use::Word | Use::Outcome | Use::Raw | Use::Described => Type::all(),
        }
    }
}

impl Operands {
    /// What the `nth` input is used as, if there can be one.
    pub fn get(self, nth: usize) -> Option<Use> {
        self.fixed.get(nth).copied().or(match self.rest {
            Rest::Optional(used) if nth == self.fixed.len() => Some(used),
            Rest::Many(used) => Some(used),
            Rest::Optional(_) | Rest::Nothing => None,
        })
    }

    pub const fn then(self, rest: Rest) -> Operands {
        Operands { fixed: self.fixed, rest }
    }
}

pub const fn takes(fixed: &'static [Use]) -> Operands {
    Operands { fixed, rest: Rest::Nothing }
}

/// How a result is held, and the widest type that it can have. A node may claim a narrower one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Output {
    pub rep: Rep,
    pub ty: Type,
    /// It may be the zero word instead: an exception, a miss or a refusal.
    pub may_be_nothing: bool,
}

impl Output {
    pub const NONE: Output = Output::of(Rep::None, Type::empty());
    pub const INT32: Output = Output::of(Rep::Int32, Type::INT32);
    pub const FLOAT64: Output = Output::of(Rep::Float64, Type::NUMBER);
    pub const BOOL: Output = Output::of(Rep::Bool, Type::BOOLEAN);
    pub const WORD: Output = Output::of(Rep::Word, Type::WORD);

    const fn of(rep: Rep, ty: Type) -> Output {
        Output { rep, ty, may_be_nothing: false }
    }

    pub const fn tagged(ty: Type) -> Output {
        Output::of(Rep::Tagged, ty)
    }

    pub const fn or_nothing(self) -> Output {
        Output { may_be_nothing: true, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It lies in no block, and is there wherever it is used.
    Constant,
    /// It lies in no block, and only tells an exit what to rebuild.
    Description,
    /// A block's parameter.
    Phi,
    /// The same inputs give an equal result.
    Pure,
    /// Likewise, but it may allocate on the way, as reading a rope does.
    PureButAllocates,
    /// The same inputs give the same result while this class of memory stays as it is.
    Reads(Class),
    /// It reads memory that has no class, so no two are the same.
    Peeks,
    /// It makes something new. It can be dropped if its result is not used.
    Allocates,
    /// It must stay where it is, though the interpreter may go over it again.
    Pinned,
    /// Likewise, and it takes memory.
    PinnedAllocation,
    /// It changes these classes, so the interpreter must not run it again.
    Writes(Classes),
    /// It can run JavaScript, throw, and invalidate this code.
    Anything,
    /// It ends its block.
    Ends,
}

impl Effect {
    pub fn writes(self) -> Classes {
        use Effect::*;
        match self {
            Constant | Description | Phi | Pure | Reads(_) | Peeks | Pinned | Ends => Classes::NONE,
            PureButAllocates | Allocates | PinnedAllocation => Classes::ALLOCATION,
            Writes(classes) => classes,
            Anything => Classes::MUTABLE,
        }
    }

    /// If the same inputs give the same result while one class of memory stays as it is, that class.
    pub fn reads(self) -> Option<Class> {
        use Effect::*;
        match self {
            Pure | PureButAllocates => Some(Class::IMMUTABLE),
            Reads(class) => Some(class),
            Constant | Description | Phi | Peeks | Allocates | Pinned | PinnedAllocation | Writes(_) | Anything
            | Ends => None,
        }
    }

    /// Whether it matters beyond its result.
    pub fn is_essential(self) -> bool {
        use Effect::*;
        match self {
            Constant | Description | Phi | Pure | PureButAllocates | Reads(_) | Peeks | Allocates => false,
            Pinned | PinnedAllocation | Writes(_) | Anything | Ends => true,
        }
    }
}

/// Whether an operation can leave for the interpreter, and so needs a frame state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exits {
    Never,
    Can,
}
