//! The operations, and what each does to the world.

use upshift_vm::{Kind, ShapeId};

use super::{Access, Class, Classes, FrameInfoId, Reason, Rep, Type, Width};
use crate::helpers::{Effect, Helper};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Nodes that lie in no block.
    /// The bits of a value that never moves, or a word.
    Constant(u64),
    /// A young cell, by its index in the code's constants.
    MovingConstant(u32),
    /// `(accumulator, registers…, caller's state?)`: how the interpreter goes on.
    FrameState(FrameInfoId),
    /// An `Allocate` that happens only if the code exits. Those with one `identity` are one object.
    Virtual {
        kind: Kind,
        identity: u32,
    },
    /// Likewise for a call of a helper that builds something from the function's arguments.
    VirtualArguments {
        helper: Helper,
        identity: u32,
    },

    Phi,
    Parameter(Parameter),

    // Conversions.
    /// Exits unless its input is an int32.
    CheckInt32,
    /// Its input, with the narrower type that a check has shown it to have.
    Refine,
    /// Its input is known to be an int32.
    AsInt32,
    /// Its input is known to be a number.
    AsFloat64,
    BoolToInt32,
    Uint32ToFloat64,
    /// Extends the sign.
    Int32ToWord,
    /// ToInt32 of a number.
    Truncate,
    /// ToUint8Clamp of a number.
    Clamp,
    BoxDouble,
    /// Boxes a number in whichever way is quickest.
    BoxNumber,

    Int(IntOp),
    Checked(Checked),
    CountLeadingZeros,
    Float(FloatOp),
    FloatUnary(FloatUnary),
    /// The address of a pure C function of doubles.
    FloatCall(usize),

    // Conditions.
    IntCompare(Compare),
    FloatCompare(Compare),
    WordCompare(Compare),
    /// Whether two values have the same bits.
    Same,
    /// The types are what is known of the operands.
    StrictEquals(Type, Type),
    /// Whether a value of the type `given` has the type `test`.
    Is {
        test: Type,
        given: Type,
    },
    /// ToBoolean of a value of the type `given`. What is not `likely` takes a call.
    Truthy {
        given: Type,
        likely: Type,
    },
    Not,
    /// Of a cell. No object ever leaves a `stable` shape.
    HasShape {
        shape: ShapeId,
        stable: bool,
    },

    /// `(base, index?)`
    Load(Access),
    /// `(value, base, index?)`. A tagged store has a write barrier.
    Store(Access),
    /// `(data, byte index)`: a number at any alignment, in big-endian order if it `swaps`.
    LoadBytes {
        width: Width,
        swaps: bool,
    },
    /// `(number, data, byte index)`
    StoreBytes {
        width: Width,
        swaps: bool,
    },
    /// A young cell. [`allocation_field`](super::allocation_field) says what the inputs are.
    Allocate(Kind),
    /// Takes the memory of the next allocations at once.
    Reserve,
    /// `(string, index)`, in bounds.
    CharCodeAt,
    /// `(object, prototype)`. It exits at a proxy.
    InheritsFrom,
    /// `(cell, key)`: the property's value if the megamorphic cache has it, and otherwise the zero word.
    CachedLoad,

    /// `(function data, callee, this, new.target, arguments…)`. It gives the zero word for an exception.
    Call,
    /// `(function data, callee, this, address of arguments, count)`
    CallForwarding,
    Helper(Helper),
    /// `(this, first argument, second argument)`. It gives the zero word if it has done nothing.
    Leaf(&'static upshift_vm::Leaf),
    /// Exits if its input, the result of a call, is an exception, or if the call has invalidated this code.
    CheckCall,
    /// Exits unless its condition is as `expected`.
    Guard {
        expected: bool,
        reason: Reason,
    },

    // The ends of blocks. Only a `Jump` may lead to a block with several predecessors.
    /// Its inputs are the successor's parameters.
    Jump,
    Branch,
    /// Goes to the successor that its input numbers, or else to the last.
    Switch,
    Return,
    Exit(Reason),
    Unreachable,
}

impl Op {
    pub fn is_floating(self) -> bool {
        self.is_constant() || self.is_description()
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Op::Constant(_) | Op::MovingConstant(_))
    }

    /// Whether it only tells an exit what to rebuild.
    pub fn is_description(self) -> bool {
        matches!(self, Op::FrameState(_) | Op::Virtual { .. } | Op::VirtualArguments { .. })
    }

    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Exit(_) | Op::Unreachable)
    }

    pub fn is_condition(self) -> bool {
        use Op::*;
        matches!(self, IntCompare(_) | FloatCompare(_) | WordCompare(_) | Same | StrictEquals(..))
            || matches!(self, Is { .. } | Truthy { .. } | Not | HasShape { .. })
    }

    /// Whether it needs a frame state.
    pub fn can_exit(self) -> bool {
        use Op::*;
        matches!(self, CheckInt32 | Checked(_) | InheritsFrom | CheckCall | Guard { .. } | Exit(_))
    }

    /// Whether it can run JavaScript, throw, or invalidate this code.
    pub fn is_call(self) -> bool {
        match self {
            Op::Helper(helper) => helper.effect() == Effect::Anything,
            _ => matches!(self, Op::Call | Op::CallForwarding),
        }
    }

    pub fn writes(self) -> Classes {
        match self {
            _ if self.is_call() => Classes::MUTABLE,
            Op::Store(access) => Classes::NONE.with(access.class),
            Op::StoreBytes { .. } => Classes::NONE.with(Class::VIEW_ELEMENT),
            Op::Helper(helper) if let Effect::Writes(classes) = helper.effect() => classes.union(Classes::ALLOCATION),
            // A key's identity hash lies with its properties.
            Op::Leaf(leaf) if leaf.mutates => Classes::ALLOCATION.with(Class::PROPERTIES),
            // Reading a rope flattens it.
            Op::Allocate(_) | Op::Reserve | Op::Helper(_) | Op::Leaf(_) | Op::CharCodeAt | Op::StrictEquals(..) => {
                Classes::ALLOCATION
            }
            _ => Classes::NONE,
        }
    }

    pub fn can_collect(self) -> bool {
        self.writes().union(Classes::ALLOCATION) == self.writes()
    }

    /// If the same inputs give the same result while one class of memory stays as it is, that class.
    pub fn reads(self) -> Option<Class> {
        match self {
            Op::Load(access) => Some(access.class),
            Op::LoadBytes { .. } => Some(Class::VIEW_ELEMENT),
            Op::HasShape { .. } | Op::InheritsFrom => Some(Class::SHAPE),
            Op::Helper(helper) => (helper.effect() == Effect::Pure).then_some(Class::IMMUTABLE),
            Op::Phi | Op::Allocate(_) | Op::CachedLoad | Op::Leaf(_) => None,
            _ if self.is_essential() => None,
            _ => Some(Class::IMMUTABLE),
        }
    }

    /// Whether the interpreter must not run it a second time.
    pub fn has_side_effect(self) -> bool {
        match self {
            Op::Helper(helper) => matches!(helper.effect(), Effect::Writes(_) | Effect::Anything),
            Op::Leaf(leaf) => leaf.mutates,
            _ => matches!(self, Op::Store(_) | Op::StoreBytes { .. } | Op::Call | Op::CallForwarding),
        }
    }

    /// Whether it matters beyond its result.
    pub fn is_essential(self) -> bool {
        self.has_side_effect() || self.is_terminator() || matches!(self, Op::CheckCall | Op::Guard { .. } | Op::Reserve)
    }

    /// The representation of its result, and the widest type.
    pub fn result(self) -> (Rep, Type) {
        use Op::*;
        match self {
            _ if self.is_condition() => (Rep::Bool, Type::BOOLEAN),
            InheritsFrom => (Rep::Bool, Type::BOOLEAN),
            CheckInt32
            | AsInt32
            | BoolToInt32
            | Truncate
            | Clamp
            | Int(_)
            | Checked(_)
            | CountLeadingZeros
            | CharCodeAt
            | Parameter(self::Parameter::ArgumentCount) => (Rep::Int32, Type::INT32),
            AsFloat64 | Uint32ToFloat64 | Float(_) | FloatUnary(_) | FloatCall(_) => (Rep::Float64, Type::NUMBER),
            BoxDouble => (Rep::Tagged, Type::DOUBLE),
            BoxNumber => (Rep::Tagged, Type::NUMBER),
            Int32ToWord | Parameter(self::Parameter::Arguments) => (Rep::Tagged, Type::WORD),
            Load(Access { width, .. }) | LoadBytes { width, .. } => match width {
                Width::Tagged => (Rep::Tagged, Type::ANY),
                Width::Word => (Rep::Tagged, Type::WORD),
                Width::F32 | Width::F64 => (Rep::Float64, Type::NUMBER),
                _ => (Rep::Int32, Type::INT32),
            },
            Allocate(kind) => (Rep::Tagged, Type::of_kind(kind)),
            Helper(helper) => (Rep::Tagged, helper.result()),
            Leaf(leaf) => (Rep::Tagged, Type::of_operands(leaf.result)),
            Call | CallForwarding | CachedLoad => (Rep::Tagged, Type::VALUE),
            _ => (Rep::Tagged, Type::ANY),
        }
    }
}
