//! The kinds of operand, and how each is encoded, printed and seen by analyses.

use std::fmt;

use super::runtime_function::RuntimeFunction;

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    )*};
}

indices! {
    /// A register of the frame. As a kind of operand, one that the bytecode reads.
    Reg "r";
    /// Where a bytecode starts, its prefix included.
    BytecodeOffset "@";
    /// A place in code that has not been encoded yet.
    Label "L";
    ConstantId "constant ";
    GlobalSiteId "global ";
    PropertySiteId "property ";
    CallSiteId "call ";
    JumpTableId "table ";
    /// One of the functions written directly inside this one.
    FunctionIndex "function ";
    LiteralId "literal ";
}

impl Reg {
    pub const CALLEE: Reg = Reg(0);
    pub const CONTEXT: Reg = Reg(1);
    pub const NEW_TARGET: Reg = Reg(2);
    pub const THIS: Reg = Reg(3);
    pub const FIRST_PARAMETER: Reg = Reg(4);
}

/// Consecutive registers, all of which the bytecode reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegList {
    pub first: Reg,
    pub count: u32,
}

impl RegList {
    pub const EMPTY: RegList = RegList { first: Reg(0), count: 0 };

    pub fn get(self, index: usize) -> Reg {
        debug_assert!(index < self.count as usize);
        Reg(self.first.0 + index as u32)
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = Reg> {
        (self.first.0..self.first.0 + self.count).map(Reg)
    }
}

/// A register that the bytecode writes. Decodes to a [`Reg`].
pub struct OutReg;
/// A register that the bytecode reads and then writes. Decodes to a [`Reg`].
pub struct InOutReg;
/// A signed integer. Decodes to an `i32`.
pub struct Imm;
/// An unsigned integer. Decodes to a `u32`.
pub struct Count;
/// A later bytecode, encoded as its distance from this one's opcode.
pub struct Target;
/// An earlier bytecode, encoded as its distance from this one's opcode.
pub struct LoopTarget;

/// One byte at every width. It is emitted as 0, and the interpreter updates it in place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Feedback(pub u8);

/// An answer of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum TypeTag {
    Undefined,
    Object,
    Boolean,
    Number,
    BigInt,
    String,
    Symbol,
    Function,
}

impl TypeTag {
    pub const ALL: &[TypeTag] = {
        use TypeTag::*;
        &[Undefined, Object, Boolean, Number, BigInt, String, Symbol, Function]
    };

    pub fn name(self) -> &'static str {
        ["undefined", "object", "boolean", "number", "bigint", "string", "symbol", "function"][self as usize]
    }
}

/// How a bytecode uses a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    Update,
}

/// An operand that names registers, open to change.
pub enum RegOperand<'a> {
    Single(&'a mut Reg, Use),
    List(&'a mut RegList),
}

/// A kind of operand. Widths are 1, 2 or 4 bytes, and numbers are little-endian.
pub trait Operand {
    /// What an [`Instr`](super::Instr) holds, where `T` is the type of its jump target.
    type Value<T>;
    /// What the dispatch loop gets.
    type Raw: Copy;
    /// How many of its numbers grow with the width.
    const SCALED: usize = 1;
    /// How many further bytes it has at any width.
    const FIXED: usize = 0;
    const IS_TARGET: bool = false;

    /// # Safety
    /// `at` points to an operand of this kind that was encoded at width `W`.
    unsafe fn load<const W: usize>(at: *const u8) -> Self::Raw;
    /// `bytes` starts at the operand; `opcode` is the offset of its bytecode's opcode.
    fn decode(bytes: &[u8], width: usize, opcode: u32) -> Self::Value<BytecodeOffset>;
    /// `distance` is that of the jump, if the bytecode is one.
    fn encode<T>(value: &Self::Value<T>, width: usize, distance: u32, out: &mut Vec<u8>);
    /// A number that fits, unsigned, in exactly the widths that the operand fits in. Jump distances do not count.
    fn magnitude<T>(_: &Self::Value<T>) -> u32 {
        0
    }
    fn print<T: fmt::Display>(value: &Self::Value<T>, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    fn registers<T>(_: &mut Self::Value<T>) -> Option<RegOperand<'_>> {
        None
    }
    fn target<T>(_: &mut Self::Value<T>) -> Option<&mut T> {
        None
    }
}

/// # Safety
/// `at` points to `W` readable bytes.
#[inline(always)]
unsafe fn load_unsigned<const W: usize>(at: *const u8) -> u32 {
    // SAFETY: each arm reads exactly `W` bytes.
    unsafe {
        match W {
            1 => u32::from(*at),
            2 => u32::from(u16::from_le(at.cast::<u16>().read_unaligned())),
            _ => u32::from_le(at.cast::<u32>().read_unaligned()),
        }
    }
}

#[inline]
fn decode_unsigned(bytes: &[u8], width: usize) -> u32 {
    match width {
        1 => bytes[0].into(),
        _ => bytes[..width].iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)),
    }
}

#[inline(always)]
fn encode_unsigned(number: u32, width: usize, out: &mut Vec<u8>) {
    match width {
        1 => out.push(number as u8),
        2 => out.extend_from_slice(&(number as u16).to_le_bytes()),
        _ => out.extend_from_slice(&number.to_le_bytes()),
    }
}

#[inline(always)]
fn sign_extend(number: u32, width: usize) -> i32 {
    let unused = 32 - 8 * width;
    (number << unused) as i32 >> unused
}

/// The narrowest width that holds `magnitude`.
pub(super) fn width_of(magnitude: u32) -> usize {
    match magnitude {
        0..=0xff => 1,
        0x100..=0xffff => 2,
        _ => 4,
    }
}

macro_rules! unsigned_operands {
    ($($kind:ty => $value:ident $(, $use:ident)?;)*) => {$(
        impl Operand for $kind {
            type Value<T> = $value;
            type Raw = $value;

            #[inline(always)]
            unsafe fn load<const W: usize>(at: *const u8) -> $value {
                // SAFETY: the operand is `W` bytes long.
                $value(unsafe { load_unsigned::<W>(at) })
            }
            #[inline]
            fn decode(bytes: &[u8], width: usize, _: u32) -> $value {
                $value(decode_unsigned(bytes, width))
            }
            #[inline]
            fn encode<T>(value: &$value, width: usize, _: u32, out: &mut Vec<u8>) {
                encode_unsigned(value.0, width, out);
            }
            fn magnitude<T>(value: &$value) -> u32 {
                value.0
            }
            fn print<T>(value: &$value, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{value}")
            }
            $(fn registers<T>(value: &mut Reg) -> Option<RegOperand<'_>> {
                Some(RegOperand::Single(value, Use::$use))
            })?
        }
    )*};
}

unsigned_operands! {
    Reg => Reg, Read;
    OutReg => Reg, Write;
    InOutReg => Reg, Update;
    ConstantId => ConstantId;
    GlobalSiteId => GlobalSiteId;
    PropertySiteId => PropertySiteId;
    CallSiteId => CallSiteId;
    JumpTableId => JumpTableId;
    FunctionIndex => FunctionIndex;
    LiteralId => LiteralId;
}

impl Operand for Count {
    type Value<T> = u32;
    type Raw = u32;

    #[inline(always)]
    unsafe fn load<const W: usize>(at: *const u8) -> u32 {
        // SAFETY: the operand is `W` bytes long.
        unsafe { load_unsigned::<W>(at) }
    }
    #[inline]
    fn decode(bytes: &[u8], width: usize, _: u32) -> u32 {
        decode_unsigned(bytes, width)
    }
    #[inline]
    fn encode<T>(value: &u32, width: usize, _: u32, out: &mut Vec<u8>) {
        encode_unsigned(*value, width, out);
    }
    fn magnitude<T>(value: &u32) -> u32 {
        *value
    }
    fn print<T>(value: &u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{value}")
    }
}

impl Operand for Imm {
    type Value<T> = i32;
    type Raw = i32;

    #[inline(always)]
    unsafe fn load<const W: usize>(at: *const u8) -> i32 {
        // SAFETY: the operand is `W` bytes long.
        sign_extend(unsafe { load_unsigned::<W>(at) }, W)
    }
    #[inline]
    fn decode(bytes: &[u8], width: usize, _: u32) -> i32 {
        sign_extend(decode_unsigned(bytes, width), width)
    }
    #[inline(always)]
    fn encode<T>(value: &i32, width: usize, _: u32, out: &mut Vec<u8>) {
        encode_unsigned(*value as u32, width, out);
    }
    fn magnitude<T>(value: &i32) -> u32 {
        ((value ^ (value >> 31)) as u32) << 1
    }
    fn print<T>(value: &i32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{value}")
    }
}

impl Operand for RegList {
    type Value<T> = RegList;
    type Raw = RegList;
    const SCALED: usize = 2;

    #[inline(always)]
    unsafe fn load<const W: usize>(at: *const u8) -> RegList {
        // SAFETY: the operand is two numbers of `W` bytes each.
        unsafe { RegList { first: Reg(load_unsigned::<W>(at)), count: load_unsigned::<W>(at.add(W)) } }
    }
    #[inline]
    fn decode(bytes: &[u8], width: usize, _: u32) -> RegList {
        RegList { first: Reg(decode_unsigned(bytes, width)), count: decode_unsigned(&bytes[width..], width) }
    }
    #[inline]
    fn encode<T>(list: &RegList, width: usize, _: u32, out: &mut Vec<u8>) {
        encode_unsigned(list.first.0, width, out);
        encode_unsigned(list.count, width, out);
    }
    fn magnitude<T>(list: &RegList) -> u32 {
        list.first.0 | list.count
    }
    fn print<T>(list: &RegList, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match list.count {
            0 => write!(f, "()"),
            1 => write!(f, "({})", list.first),
            count => write!(f, "({}-{})", list.first, list.get(count as usize - 1)),
        }
    }
    fn registers<T>(list: &mut RegList) -> Option<RegOperand<'_>> {
        Some(RegOperand::List(list))
    }
}

macro_rules! jump_operands {
    ($($kind:ty: $step:ident, $sign:tt;)*) => {$(
        impl Operand for $kind {
            type Value<T> = T;
            /// The address to go on at.
            type Raw = *const u8;

            #[inline(always)]
            unsafe fn load<const W: usize>(at: *const u8) -> *const u8 {
                // SAFETY: a target is always the first operand, so the opcode is the byte before it, and the
                // encoder measured the distance to a bytecode of the same array.
                unsafe { at.sub(1).$step(load_unsigned::<W>(at) as usize) }
            }
            #[inline]
            fn decode(bytes: &[u8], width: usize, opcode: u32) -> BytecodeOffset {
                BytecodeOffset(opcode $sign decode_unsigned(bytes, width))
            }
            #[inline]
            fn encode<T>(_: &T, width: usize, distance: u32, out: &mut Vec<u8>) {
                encode_unsigned(distance, width, out);
            }
            fn print<T: fmt::Display>(target: &T, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{target}")
            }
            const IS_TARGET: bool = true;
            fn target<T>(target: &mut T) -> Option<&mut T> {
                Some(target)
            }
        }
    )*};
}

jump_operands! {
    Target: add, +;
    LoopTarget: sub, -;
}

impl Operand for Feedback {
    type Value<T> = Feedback;
    /// The byte's address.
    type Raw = *mut u8;
    const SCALED: usize = 0;
    const FIXED: usize = 1;

    #[inline(always)]
    unsafe fn load<const W: usize>(at: *const u8) -> *mut u8 {
        at.cast_mut()
    }
    #[inline]
    fn decode(bytes: &[u8], _: usize, _: u32) -> Feedback {
        Feedback(bytes[0])
    }
    #[inline]
    fn encode<T>(feedback: &Feedback, _: usize, _: u32, out: &mut Vec<u8>) {
        out.push(feedback.0);
    }
    fn print<T>(feedback: &Feedback, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:#x}]", feedback.0)
    }
}

macro_rules! enum_operands {
    ($($kind:ident)*) => {$(
        impl Operand for $kind {
            type Value<T> = $kind;
            type Raw = $kind;
            const SCALED: usize = 0;
            const FIXED: usize = 1;

            #[inline(always)]
            unsafe fn load<const W: usize>(at: *const u8) -> $kind {
                // SAFETY: the enum is `repr(u8)`, and the encoder wrote one of its variants here.
                unsafe { *at.cast() }
            }
            #[inline]
            fn decode(bytes: &[u8], _: usize, _: u32) -> $kind {
                $kind::ALL[usize::from(bytes[0])]
            }
            #[inline]
            fn encode<T>(value: &$kind, _: usize, _: u32, out: &mut Vec<u8>) {
                out.push(*value as u8);
            }
            fn print<T>(value: &$kind, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(value.name())
            }
        }
    )*};
}

enum_operands!(TypeTag RuntimeFunction);
