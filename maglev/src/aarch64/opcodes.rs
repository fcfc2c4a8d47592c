//! The instructions' words, with zeros for their operands. Those on integers are in their 32-bit form unless they have
//! no other.

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Opcode(pub u32);

impl Opcode {
    /// With a field, whose lowest bit is bit `at`.
    #[inline]
    pub const fn with(self, field: u32, at: u32) -> Opcode {
        Opcode(self.0 | field << at)
    }

    #[inline]
    pub const fn sized(self, size: Size) -> Opcode {
        self.with(size as u32, 31)
    }
}

/// As the registers are called: `w0` is the low half of `x0`, and writing it clears the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    W = 0,
    X = 1,
}

impl Size {
    pub fn bits(self) -> u32 {
        32 << self as u32
    }
}

/// The instructions that take a register or a 12-bit constant. Those that end in `s` set the flags.
#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add = 0,
    Adds = 1,
    Sub = 2,
    Subs = 3,
}

impl Arithmetic {
    /// What gives the same result, and the same flags, from the negated constant.
    pub fn opposite(self) -> Arithmetic {
        match self {
            Arithmetic::Add => Arithmetic::Sub,
            Arithmetic::Adds => Arithmetic::Subs,
            Arithmetic::Sub => Arithmetic::Add,
            Arithmetic::Subs => Arithmetic::Adds,
        }
    }
}

/// The instructions that take a register or a repeating pattern of bits.
#[derive(Clone, Copy)]
pub enum Logic {
    And = 0,
    Or = 1,
    Xor = 2,
    Ands = 3,
}

/// The four members of each family are told apart at this bit.
pub const MEMBER_AT: u32 = 29;
pub const ARITHMETIC_IMMEDIATE: Opcode = Opcode(0x1100_0000);
pub const ARITHMETIC_REGISTER: Opcode = Opcode(0x0B00_0000);
/// The right operand is a word, shifted left. Unlike in the form above, the left one may be `sp`.
pub const ARITHMETIC_SCALED: Opcode = Opcode(0x8B20_6000);
/// The right operand is an int32, sign-extended.
pub const ARITHMETIC_EXTENDED: Opcode = Opcode(0x8B20_C000);
pub const LOGIC_IMMEDIATE: Opcode = Opcode(0x1200_0000);
pub const LOGIC_REGISTER: Opcode = Opcode(0x0A00_0000);

pub const MOVN: Opcode = Opcode(0x1280_0000);
pub const MOVZ: Opcode = Opcode(0x5280_0000);
pub const MOVK: Opcode = Opcode(0x7280_0000);
pub const SBFM: Opcode = Opcode(0x1300_0000);
pub const UBFM: Opcode = Opcode(0x5300_0000);
pub const MUL: Opcode = Opcode(0x1B00_7C00);
pub const MSUB: Opcode = Opcode(0x1B00_8000);
pub const SMULL: Opcode = Opcode(0x9B20_7C00);
pub const SDIV: Opcode = Opcode(0x1AC0_0C00);
pub const LSLV: Opcode = Opcode(0x1AC0_2000);
pub const LSRV: Opcode = Opcode(0x1AC0_2400);
pub const ASRV: Opcode = Opcode(0x1AC0_2800);
pub const CLZ: Opcode = Opcode(0x5AC0_1000);
pub const REV_W: Opcode = Opcode(0x5AC0_0800);
pub const REV_X: Opcode = Opcode(0xDAC0_0C00);
pub const CSEL: Opcode = Opcode(0x1A80_0000);
pub const CSINC: Opcode = Opcode(0x1A80_0400);

pub const FADD: Opcode = Opcode(0x1E60_2800);
pub const FSUB: Opcode = Opcode(0x1E60_3800);
pub const FMUL: Opcode = Opcode(0x1E60_0800);
pub const FDIV: Opcode = Opcode(0x1E60_1800);
pub const FMAX: Opcode = Opcode(0x1E60_4800);
pub const FMIN: Opcode = Opcode(0x1E60_5800);
pub const FCMP: Opcode = Opcode(0x1E60_2000);
pub const FABS: Opcode = Opcode(0x1E60_C000);
pub const FNEG: Opcode = Opcode(0x1E61_4000);
pub const FSQRT: Opcode = Opcode(0x1E61_C000);
pub const FRINTP: Opcode = Opcode(0x1E64_C000);
pub const FRINTM: Opcode = Opcode(0x1E65_4000);
pub const FRINTZ: Opcode = Opcode(0x1E65_C000);
pub const SCVTF: Opcode = Opcode(0x1E62_0000);
pub const FCVT_TO_SINGLE: Opcode = Opcode(0x1E62_4000);
pub const FCVT_TO_DOUBLE: Opcode = Opcode(0x1E22_C000);
pub const FMOV: Opcode = Opcode(0x1E60_4000);
pub const FMOV_TO_DOUBLE: Opcode = Opcode(0x9E67_0000);
pub const FMOV_FROM_DOUBLE: Opcode = Opcode(0x9E66_0000);
pub const FMOV_FROM_SINGLE: Opcode = Opcode(0x1E26_0000);

/// Each still lacks its width, its bank and its way of addressing.
pub const STORE: Opcode = Opcode(0x3800_0000);
pub const LOAD: Opcode = Opcode(0x3840_0000);
pub const LOAD_SIGNED: Opcode = Opcode(0x38C0_0000);
/// `stp x29, x30, [sp, -16]!`
pub const PUSH_FRAME_RECORD: Opcode = Opcode(0xA9BF_7BFD);
/// `ldp x29, x30, [sp], 16`
pub const POP_FRAME_RECORD: Opcode = Opcode(0xA8C1_7BFD);

pub const ADR: Opcode = Opcode(0x1000_0000);
pub const B: Opcode = Opcode(0x1400_0000);
pub const BL: Opcode = Opcode(0x9400_0000);
pub const B_IF: Opcode = Opcode(0x5400_0000);
pub const CBZ: Opcode = Opcode(0x3400_0000);
pub const CBNZ: Opcode = Opcode(0x3500_0000);
pub const BR: Opcode = Opcode(0xD61F_0000);
pub const BLR: Opcode = Opcode(0xD63F_0000);
pub const RET: Opcode = Opcode(0xD65F_03C0);
pub const UDF: Opcode = Opcode(0);

/// Condition codes. Flipping the low bit gives the opposite.
pub mod cc {
    pub const EQUAL: u32 = 0x0;
    pub const NOT_EQUAL: u32 = 0x1;
    pub const ABOVE_OR_EQUAL: u32 = 0x2;
    pub const BELOW: u32 = 0x3;
    pub const NEGATIVE: u32 = 0x4;
    pub const NOT_NEGATIVE: u32 = 0x5;
    pub const OVERFLOW: u32 = 0x6;
    pub const ABOVE: u32 = 0x8;
    pub const BELOW_OR_EQUAL: u32 = 0x9;
    pub const GREATER_OR_EQUAL: u32 = 0xA;
    pub const LESS: u32 = 0xB;
    pub const GREATER: u32 = 0xC;
    pub const LESS_OR_EQUAL: u32 = 0xD;
}
