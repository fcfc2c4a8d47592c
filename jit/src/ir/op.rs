//! The operations. Each is one row: `name => inputs, output, effect, exits;`.
//!
//! No column has a default, and all that the passes, the lowering and the verifier ask about an operation comes from its
//! row. So a new operation cannot be pure by accident. [`signature`](super::signature) explains the columns.

use upshift_vm::{BinaryOp, Kind, ShapeId, Slot};

use super::kernel::{KernelId, TotalId};
use super::signature::{Effect, Exits, Operands, Output, Rest, Use, takes};
use super::{
    Access, BigIntForm, Checked, Class, Classes, Compare, FloatOp, FloatUnary, FrameInfoId, IntOp, Parameter, Reason,
    ShapeSetId, Type, Width,
};
use crate::helpers::Helper;

macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])*
        $name:ident $(($($part:ident: $part_type:ty),*))? $({ $($field:ident: $field_type:ty),* })?
            => $operands:expr, $output:expr, $effect:expr, $exits:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[doc = $doc])* $name $(($($part_type),*))? $({ $($field: $field_type),* })?,)*
        }

        #[allow(unused_variables, reason = "a column may ignore what another needs")]
        impl Op {
            pub fn operands(self) -> Operands {
                use {Rest::*, Use::*};
                match self {
                    $(Op::$name $(($($part),*))? $({ $($field),* })? => $operands,)*
                }
            }

            #[inline]
            pub fn output(self) -> Output {
                match self {
                    $(Op::$name $(($($part),*))? $({ $($field),* })? => $output,)*
                }
            }

            #[inline]
            pub fn effect(self) -> Effect {
                use Effect::*;
                match self {
                    $(Op::$name $(($($part),*))? $({ $($field),* })? => $effect,)*
                }
            }

            /// Whether it needs a frame state.
            #[inline]
            pub fn can_exit(self) -> bool {
                use Exits::*;
                Can == match self {
                    $(Op::$name $(($($part),*))? $({ $($field),* })? => $exits,)*
                }
            }
        }
    };
}

const NONE: Output = Output::NONE;
const INT32: Output = Output::INT32;
const FLOAT64: Output = Output::FLOAT64;
const BOOL: Output = Output::BOOL;
const WORD: Output = Output::WORD;
const ANY: Output = Output::tagged(Type::ANY);
const OUTCOME: Output = Output::tagged(Type::VALUE).or_nothing();
const LEAF_WRITES: Classes =
    Classes::ALLOCATION.with(Class::PROPERTIES).with(Class::COLLECTION).with(Class::ENGINE).with(Class::VIEW_ELEMENT);

operations! {
    /// The bits of a value that never moves.
    Constant(bits: u64) => takes(&[]), ANY, Constant, Never;
    /// A young cell, by its index in the code's constants.
    MovingConstant(index: u32) => takes(&[]), Output::tagged(Type::CELL), Constant, Never;
    WordConstant(word: usize) => takes(&[]), WORD, Constant, Never;
    /// `(accumulator, registers…, caller's state?)`: how the interpreter goes on.
    FrameState(info: FrameInfoId) => takes(&[Described]).then(Many(Described)), NONE, Description, Never;
    /// An `Allocate` that happens only if the code exits. Those with one `identity` are one object.
    Virtual { kind: Kind, identity: u32 } =>
        takes(&[Int32]).then(Many(Described)), Output::tagged(Type::of_kind(kind)), Description, Never;
    /// Likewise for a call of a helper that builds something from the function's arguments.
    VirtualArguments { helper: Helper, identity: u32 } => helper.operands(), helper.output(), Description, Never;
    /// Likewise for a `BigInt` that cannot fail.
    VirtualBigInt { op: BinaryOp, identity: u32 } =>
        takes(&[Described, Described]), Output::tagged(Type::BIGINT), Description, Never;

    /// The `representation` pass may hold it in another way. A word's is made as such.
    Phi => takes(&[]), Output::tagged(Type::all()), Phi, Never;
    Parameter(parameter: Parameter) => takes(&[]), parameter.output(), Pure, Never;

    /// Exits unless its input is an int32.
    CheckInt32 => takes(&[Value]), INT32, Pure, Can;
    /// Its input, with the narrower type that a check has shown it to have.
    Refine => takes(&[Value]), ANY, Pure, Never;
    AsInt32 => takes(&[Int32]), INT32, Pure, Never;
    AsFloat64 => takes(&[Number]), FLOAT64, Pure, Never;
    BoolToInt32 => takes(&[Boolean]), INT32, Pure, Never;
    Uint32ToFloat64 => takes(&[Int32]), FLOAT64, Pure, Never;
    /// Extends the sign.
    Int32ToWord => takes(&[Int32]), WORD, Pure, Never;
    /// ToInt32.
    Truncate => takes(&[Number]), INT32, Pure, Never;
    /// ToUint8Clamp.
    Clamp => takes(&[Number]), INT32, Pure, Never;
    BoxDouble => takes(&[Number]), Output::tagged(Type::DOUBLE), Pure, Never;
    /// Boxes a number in whichever way is quickest.
    BoxNumber => takes(&[Number]), Output::tagged(Type::NUMBER), Pure, Never;

    Int(op: IntOp) => takes(&[Int32, Int32]), INT32, Pure, Never;
    Checked(op: Checked) => takes(&[Int32, Int32]), INT32, Pure, Can;
    CountLeadingZeros => takes(&[Int32]), INT32, Pure, Never;
    Float(op: FloatOp) => takes(&[Number, Number]), FLOAT64, Pure, Never;
    FloatUnary(op: FloatUnary) => takes(&[Number]), FLOAT64, Pure, Never;
    /// The address of a pure C function of doubles.
    FloatCall(address: usize) => takes(&[Number]).then(Optional(Number)), FLOAT64, Pure, Never;

    /// Like `Int`, on 64 bits.
    Word(op: IntOp) => takes(&[Word, Word]), WORD, Pure, Never;
    /// Signed, by a divisor that is neither 0 nor -1.
    WordDivide { gives_remainder: bool } => takes(&[Word, Word]), WORD, Pure, Never;
    WordToInt32 => takes(&[Word]), INT32, Pure, Never;
    /// From a signed word.
    WordToFloat64 => takes(&[Word]), FLOAT64, Pure, Never;
    /// The nearest integer to a number whose size is below 2^51.
    Float64ToWord => takes(&[Number]), WORD, Pure, Never;
    /// An operator on two BigInts in the heap. It gives nothing where the operator throws.
    BigInt(op: BinaryOp) => takes(&[Cell, Cell]), Output::tagged(Type::BIGINT).or_nothing(), PureButAllocates, Never;
    BigIntFits(form: BigIntForm) => takes(&[Cell]), BOOL, Pure, Never;
    /// The summary of the BigInt that has this form and these low bits.
    BigIntSummary(form: BigIntForm) => takes(&[Word]), WORD, Pure, Never;

    IntCompare(compare: Compare) => takes(&[Int32, Int32]), BOOL, Pure, Never;
    FloatCompare(compare: Compare) => takes(&[Number, Number]), BOOL, Pure, Never;
    WordCompare(compare: Compare) => takes(&[Word, Word]), BOOL, Pure, Never;
    /// Whether two values have the same bits.
    Same => takes(&[Value, Value]), BOOL, Pure, Never;
    /// The types are what is known of the operands.
    StrictEquals(left: Type, right: Type) => takes(&[Value, Value]), BOOL, PureButAllocates, Never;
    /// Whether a value of the type `given` has the type `test`.
    Is { test: Type, given: Type } => takes(&[Value]), BOOL, Pure, Never;
    IsNothing => takes(&[Outcome]), BOOL, Pure, Never;
    /// ToBoolean of a value of the type `given`. What is not `likely` takes a call.
    Truthy { given: Type, likely: Type } => takes(&[Value]), BOOL, Pure, Never;
    Not => takes(&[Boolean]), BOOL, Pure, Never;
    /// No object ever leaves a `stable` shape.
    HasShape { shape: ShapeId, stable: bool } => takes(&[Cell]), BOOL, Reads(Class::SHAPE), Never;
    /// Likewise for any of several.
    HasShapeAmong { shapes: ShapeSetId, stable: bool } => takes(&[Cell]), BOOL, Reads(Class::SHAPE), Never;

    /// `(base, index?)`
    Load(access: Access) => takes(&[Base]).then(Optional(Index)), access.width.output(), Reads(access.class), Never;
    /// `(value, base, index?)`. A tagged store has a write barrier.
    Store(access: Access) =>
        takes(access.width.store_operands()).then(Optional(Index)), NONE, Writes(Classes::NONE.with(access.class)), Never;
    /// `(data, byte index)`: a number at any alignment, in big-endian order if it `swaps`.
    LoadBytes { width: Width, swaps: bool } => takes(&[Word, Index]), width.output(), Reads(Class::VIEW_ELEMENT), Never;
    /// `(number, data, byte index)`
    StoreBytes { width: Width, swaps: bool } =>
        takes(if width == Width::Word { &[Word, Word, Index] } else { &[Number, Word, Index] }),
        NONE,
        Writes(Classes::NONE.with(Class::VIEW_ELEMENT)),
        Never;
    /// It takes the kernel's inputs, and gives the number of iterations that it has run.
    VectorLoop(kernel: KernelId) =>
        takes(&[Int32]).then(Many(Raw)), INT32, Writes(Classes::NONE.with(Class::VIEW_ELEMENT).with(Class::ELEMENT)), Never;
    /// A further result of the `VectorLoop` that is its input.
    VectorTotal(total: TotalId) => takes(&[Int32]), INT32, Pinned, Never;
    /// A young cell. [`allocation_field`](super::allocation_field) says what the inputs are.
    Allocate(kind: Kind) => takes(&[Int32]).then(Many(Raw)), Output::tagged(Type::of_kind(kind)), Allocates, Never;
    /// Takes the memory of the next `count` allocations at once.
    Reserve(count: u8) => takes(&[]), NONE, PinnedAllocation, Never;
    /// `(string, index)`, in bounds.
    CharCodeAt => takes(&[Cell, Int32]), INT32, PureButAllocates, Never;
    /// `(table of characters, code)`: the string of a code unit, or of any code point if it `may_be_pair`.
    CharString { may_be_pair: bool } => takes(&[Cell, Int32]), Output::tagged(Type::STRING), PureButAllocates, Never;
    /// `(value, word, word)`: whether the value is the string of a `ShortText`.
    IsShortText { length: u8 } => takes(&[Value, Word, Word]), BOOL, Pure, Never;
    /// `(string, index, word, word)`: whether a `ShortText` lies there. It would be in bounds.
    HasShortText { length: u8 } => takes(&[Cell, Int32, Word, Word]), BOOL, PureButAllocates, Never;
    /// The first word of a flat Latin-1 string, with the first character highest.
    FirstCharacters => takes(&[Cell]), WORD, Pure, Never;
    /// `(object, prototype)`. It exits at a proxy.
    InheritsFrom => takes(&[Cell, Cell]), BOOL, Reads(Class::SHAPE), Can;
    /// The prototype in an object's shape, or `null`.
    PrototypeOf => takes(&[Cell]), Output::tagged(Type::OBJECT | Type::NULL), Reads(Class::SHAPE), Never;
    /// An integer in an object's shape.
    LoadFromShape(access: Access) => takes(&[Cell]), INT32, Reads(Class::SHAPE), Never;
    /// `(holder, index?)`: a field whose name is not known, counted from the slot `first`.
    LoadAnyField(first: Slot) => takes(&[Cell]).then(Optional(Index)), ANY, Peeks, Never;
    /// `(table, value)`: the key that the key cache has for the value, or else the value.
    AsKey => takes(&[Word, Value]), Output::tagged(Type::VALUE), Peeks, Never;
    /// `(table, cell, key)`: the property's value, if the megamorphic cache has it.
    CachedLoad => takes(&[Word, Cell, Value]), OUTCOME, Peeks, Never;
    /// Likewise its `Presence`, or else -1.
    CachedPresence => takes(&[Word, Cell, Value]), INT32, Peeks, Never;
    /// `(table, cell, key, value)`: whether it has stored the value.
    CachedStore => takes(&[Word, Cell, Value, Value]), BOOL, Writes(Classes::MUTABLE), Never;
    /// Adds one to the counter at an address.
    Count => takes(&[Word]), NONE, Pinned, Never;
        /// Reads feedback at an address.
    Peek(width: Width) => takes(&[Word]), width.output(), Peeks, Never;
    /// Takes bytes from the function's budget, and gives what is left.
    Spend => takes(&[Int32]), INT32, Pinned, Never;

        /// `(callee, this, new.target, the callee's data, arguments…)`
    Call => takes(&[Cell, Value, Value, Cell]).then(Many(Value)), OUTCOME, Anything, Never;
    /// Likewise, for a callee that is known to take its arguments in memory, however few they are.
    CallInMemory => takes(&[Cell, Value, Value, Cell]).then(Many(Value)), OUTCOME, Anything, Never;
    /// `(callee, this, new.target, data, address of arguments, count)`. The count begins after those that are `skipped`.
    CallForwarding { skipped: u32 } => takes(&[Cell, Value, Value, Cell, Word, Int32]), OUTCOME, Anything, Never;
    Helper(helper: Helper) => helper.operands(), helper.output(), helper.effect(), Never;
    /// `(this, first argument, second argument)`. An iterator's gives the hole at its end. A key's identity hash lies
    /// with its properties, so a leaf that mutates may write those.
    Leaf(leaf: &'static upshift_vm::Leaf) =>
        takes(&[Value, Value, Value]),
        Output::tagged(Type::of_operands(leaf.result) | Type::HOLE).or_nothing(),
        if leaf.mutates { Writes(LEAF_WRITES) } else { Allocates },
        Never;
    /// Exits if a call has thrown, or has invalidated this code.
    CheckCall => takes(&[Value]), NONE, Pinned, Can;
    /// Exits unless its condition is as `expected`.
    Guard { expected: bool, reason: Reason } => takes(&[Boolean]), NONE, Pinned, Can;
    /// Has the state in which a loop is entered, for `code-motion`. It is no instruction.
    LoopEntry => takes(&[]), NONE, Pinned, Can;
    /// Tells `range-analysis` what a check of something else has shown. It is no instruction.
    KnownRange { min: i32, max: i32 } => takes(&[Int32]), NONE, Pinned, Never;
    /// For `--assert-types`: what `range-analysis` has concluded.
    AssertRange { min: i32, max: i32 } => takes(&[Int32]), NONE, Pinned, Never;

    /// Its inputs are the successor's parameters. No other end may lead to a block with several predecessors.
    Jump => takes(&[]).then(Many(Raw)), NONE, Ends, Never;
    Branch => takes(&[Boolean]), NONE, Ends, Never;
    /// Goes to the successor that its input numbers, or else to the last.
    Switch => takes(&[Int32]), NONE, Ends, Never;
    Return => takes(&[Value]), NONE, Ends, Never;
    /// `(result, callee, bytes)`: a return that takes bytes from the function's budget, and ticks if that is used up.
    SpendAndReturn => takes(&[Value, Cell, Int32]), NONE, Ends, Never;
    Exit(reason: Reason) => takes(&[]), NONE, Ends, Can;
    Unreachable => takes(&[]), NONE, Ends, Never;
}

impl Op {
    #[inline]
    pub fn is_floating(self) -> bool {
        self.is_constant() || self.is_description()
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.effect(), Effect::Constant)
    }

    #[inline]
    pub fn is_description(self) -> bool {
        matches!(self.effect(), Effect::Description)
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self.effect(), Effect::Ends)
    }

    /// Whether it is a boolean that a branch can compute for itself.
    #[inline]
    pub fn is_condition(self) -> bool {
        self.output() == BOOL && !self.can_exit() && !self.is_essential()
    }

    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self.effect(), Effect::Anything)
    }

    #[inline]
    pub fn writes(self) -> Classes {
        self.effect().writes()
    }

    #[inline]
    pub fn can_collect(self) -> bool {
        self.writes().contains(Classes::ALLOCATION)
    }

    /// Whether the interpreter must not run it a second time.
    #[inline]
    pub fn has_side_effect(self) -> bool {
        matches!(self.effect(), Effect::Writes(_) | Effect::Anything)
    }

    #[inline]
    pub fn is_essential(self) -> bool {
        self.effect().is_essential()
    }
}
