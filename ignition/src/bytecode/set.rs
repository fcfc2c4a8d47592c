//! The bytecode set: one row for each bytecode.
//!
//! Ignition is a register machine with an accumulator. A frame's registers begin with `r0` the callee, `r1` its
//! context, `r2` `new.target` and `r3` `this`; the parameters follow, then locals and temporaries, which start as
//! `undefined`. Contexts are ordinary register values, so jumps, handlers and generators have none to restore.
//! A function that needs an `arguments` object or a rest array names a register for it, which the entry sequence
//! fills: no bytecode reads the caller's argument list, and so no frame state has to keep it.
//!
//! After its operands, a row says what the bytecode does with the accumulator.

use super::declare::bytecodes;
use super::operand::*;
use super::runtime_function::RuntimeFunction;

bytecodes! {
    // Prefixes: the next bytecode's operands are two or four bytes wide.
    Wide {} none;
    ExtraWide {} none;

    LdaUndefined {} write;
    LdaNull {} write;
    LdaTrue {} write;
    LdaFalse {} write;
    /// The hole marks a binding in its temporal dead zone, a missing element or a finished iteration.
    LdaHole {} write;
    LdaInt { value: Imm } write;
    LdaConstant { constant: ConstantId } write;
    Ldar { src: Reg } write;
    Star { dst: OutReg } read;
    Mov { src: Reg, dst: OutReg } none;

    LdaGlobal { site: GlobalSiteId } write;
    StaGlobal { site: GlobalSiteId } read;
    LdaContextSlot { context: Reg, depth: Count, slot: Count } write;
    /// Reads a variable that never changes once it holds something other than `undefined` or the hole.
    LdaImmutableContextSlot { context: Reg, depth: Count, slot: Count } write;
        /// Gives such a variable its value.
    StaContextSlot { context: Reg, depth: Count, slot: Count } read;
    /// Writes a variable that may change again, and tells the code that has taken it for a constant.
    AssignContextSlot { context: Reg, depth: Count, slot: Count, feedback: Feedback } read;

    /// Its slots start as `undefined`.
    CreateContext { parent: Reg, slots: Count } write;
    CloneContext { context: Reg, slots: Count } write;
    ThrowIfHole { name: ConstantId } read;

    GetNamed { object: Reg, site: PropertySiteId } write;
    /// `super.name`: the search starts at the accumulator.
    GetNamedFrom { receiver: Reg, site: PropertySiteId } update;
    /// Assigns or defines, as the site says.
    SetNamed { object: Reg, site: PropertySiteId } read;
    /// The key, which may be a private name, is in the accumulator.
    GetKeyed { object: Reg, site: PropertySiteId } update;
    SetKeyed { object: Reg, key: Reg, site: PropertySiteId } read;
    /// The prototype of a home object or class constructor, neither of which can be a proxy.
    GetPrototype { site: CallSiteId } update;

    // `acc = lhs OP acc`
    Add { lhs: Reg, feedback: Feedback } update;
    Sub { lhs: Reg, feedback: Feedback } update;
    Mul { lhs: Reg, feedback: Feedback } update;
    Div { lhs: Reg, feedback: Feedback } update;
    Mod { lhs: Reg, feedback: Feedback } update;
    Exp { lhs: Reg, feedback: Feedback } update;
    BitOr { lhs: Reg, feedback: Feedback } update;
    BitXor { lhs: Reg, feedback: Feedback } update;
    BitAnd { lhs: Reg, feedback: Feedback } update;
    Shl { lhs: Reg, feedback: Feedback } update;
    Sar { lhs: Reg, feedback: Feedback } update;
    Shr { lhs: Reg, feedback: Feedback } update;
    // `acc = acc OP rhs`
    AddInt { rhs: Imm, feedback: Feedback } update;
    SubInt { rhs: Imm, feedback: Feedback } update;
    MulInt { rhs: Imm, feedback: Feedback } update;
    BitOrInt { rhs: Imm, feedback: Feedback } update;
    BitAndInt { rhs: Imm, feedback: Feedback } update;
    ShlInt { rhs: Imm, feedback: Feedback } update;
    SarInt { rhs: Imm, feedback: Feedback } update;
    ShrInt { rhs: Imm, feedback: Feedback } update;

    Inc { feedback: Feedback } update;
    Dec { feedback: Feedback } update;
    Negate { feedback: Feedback } update;
    BitNot { feedback: Feedback } update;
    LogicalNot { feedback: Feedback } update;
    ToNumber { feedback: Feedback } update;
    ToNumeric { feedback: Feedback } update;
    ToString { feedback: Feedback } update;
    /// Leaves numbers, strings and symbols as they are, since converting those later cannot be observed.
    ToPropertyKey { feedback: Feedback } update;
    /// A sloppy function's `this`: the global object for `undefined` and `null`, a wrapper for other primitives.
    ConvertThis { feedback: Feedback } update;
    TypeOf {} update;

    // `acc = lhs OP acc`
    TestEqual { lhs: Reg, feedback: Feedback } update;
    TestStrictEqual { lhs: Reg, feedback: Feedback } update;
    TestLess { lhs: Reg, feedback: Feedback } update;
    TestGreater { lhs: Reg, feedback: Feedback } update;
    TestLessOrEqual { lhs: Reg, feedback: Feedback } update;
    TestGreaterOrEqual { lhs: Reg, feedback: Feedback } update;
    TestInstanceOf { lhs: Reg, site: CallSiteId } update;
    TestIn { key: Reg, site: PropertySiteId } update;
    TestUndefined {} update;
    TestNull {} update;
    TestNullish {} update;
    TestTypeOf { tag: TypeTag } update;

    Jump { target: Target } none;
    /// The only backward jump, and the only one to its loop's header from inside: it spends the interrupt budget.
    JumpLoop { target: LoopTarget } none;
    /// Like the next one, it tests any value's truthiness, and leaves the accumulator as it is.
    JumpIfTrue { target: Target, feedback: Feedback } read;
    JumpIfFalse { target: Target, feedback: Feedback } read;
    JumpIfUndefined { target: Target } read;
    JumpIfNotUndefined { target: Target } read;
    JumpIfNullish { target: Target } read;
    JumpIfNotNullish { target: Target } read;
    JumpIfHole { target: Target } read;
    JumpIfNotHole { target: Target } read;
    JumpIfObject { target: Target } read;
    /// Jumps for an array whose iteration nobody has redefined, so that `ArrayNext` can stand in for its iterator.
    JumpIfPlainArray { target: Target, feedback: Feedback } read;
    /// Jumps forward through a table if the accumulator is a number equal to one of its cases.
    Switch { table: JumpTableId, feedback: Feedback } read;

    Call { callee: Reg, arguments: RegList, site: CallSiteId } write;
    Call0 { callee: Reg, site: CallSiteId } write;
    Call1 { callee: Reg, first: Reg, site: CallSiteId } write;
    Call2 { callee: Reg, first: Reg, second: Reg, site: CallSiteId } write;
    CallMethod { callee: Reg, receiver: Reg, arguments: RegList, site: CallSiteId } write;
    CallMethod0 { callee: Reg, receiver: Reg, site: CallSiteId } write;
    CallMethod1 { callee: Reg, receiver: Reg, first: Reg, site: CallSiteId } write;
    CallMethod2 { callee: Reg, receiver: Reg, first: Reg, second: Reg, site: CallSiteId } write;
    /// The arguments are the elements of a packed array.
    CallWithArray { callee: Reg, receiver: Reg, array: Reg, site: CallSiteId } write;
    /// `new.target` is in the accumulator. The caller allocates `this` for a base constructor; a derived one gets
    /// the hole. Either way the callee's own bytecode sees to it that an object comes back.
    Construct { callee: Reg, arguments: RegList, site: CallSiteId } update;
    ConstructWithArray { callee: Reg, array: Reg, site: CallSiteId } update;
    CallRuntime { function: RuntimeFunction, arguments: RegList } write;

    CreateClosure { context: Reg, function: FunctionIndex } write;
    /// An object with the literal's keys, which are distinct and no indices, and these values.
    CreateObject { values: RegList, literal: LiteralId } write;
    /// An object literal that begins with a spread of the accumulator.
    CloneObject { site: PropertySiteId } update;
    CreateArray { values: RegList, feedback: Feedback } write;
    /// A copy of an array of primitives.
    CloneArray { constant: ConstantId } write;
    /// Adds the accumulator, which may be the hole, to an array literal under construction.
    AppendElement { array: Reg } read;

    /// The element at `index`, which it advances, or the hole at the end.
    ArrayNext { array: Reg, index: InOutReg, site: PropertySiteId } write;
    /// The keys for a `for…in` over the object in the accumulator.
    ForInPrepare { site: PropertySiteId } update;
    /// The next key that `object` still has, or the hole at the end.
    ForInNext { object: Reg, keys: Reg, index: InOutReg } write;

    /// The first bytecode of a resumable function. A resumption is a call with the generator as `new.target`:
    /// this restores its registers, and goes on after the `Suspend` that it left at.
    EnterGenerator {} none;
    /// Saves the registers and returns the accumulator. To every analysis it is an ordinary bytecode that yields
    /// the value sent in, and the way in which the generator was resumed.
    Suspend { generator: Reg, mode: OutReg } update;

    Throw {} read;
    Return {} read;
    /// `Return`, but with `this` in place of a primitive where the function was called by `new`. Reads `r2` and `r3`.
    ReturnOrThis {} read;
}
