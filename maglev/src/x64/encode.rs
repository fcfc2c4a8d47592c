//! The form that most instructions of x86-64 share: prefix, REX, opcode, ModRM, SIB and displacement.

use super::X64;
use crate::emitter::{Memory, Reg};

/// The operand that ModRM can have in memory.
#[derive(Clone, Copy)]
pub enum Rm {
    Reg(Reg),
    Memory(Memory),
}

impl From<Reg> for Rm {
    fn from(register: Reg) -> Rm {
        Rm::Reg(register)
    }
}

impl From<Memory> for Rm {
    fn from(memory: Memory) -> Rm {
        Rm::Memory(memory)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// The low byte of `rsi` or `rdi` can be named only with a REX prefix.
    Byte,
    Dword,
    Qword,
}

/// One byte, or `0x0F..` for two, or `0x0F3A..` for three; with a prefix, such as `0xF2`, in the top byte.
#[derive(Clone, Copy)]
pub struct Opcode(pub u32);

/// An instruction's bytes, gathered in a register so that the buffer grows once.
#[derive(Default)]
struct Bytes {
    bits: u128,
    length: usize,
}

impl Bytes {
    #[inline(always)]
    fn push(&mut self, bits: u32, length: usize) {
        self.bits |= u128::from(bits) << (8 * self.length);
        self.length += length;
    }

    #[inline(always)]
    fn byte(&mut self, byte: u8) {
        self.push(byte.into(), 1);
    }
}

impl X64 {
    #[inline]
    pub(super) fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.buffer.bytes().extend_from_slice(&bytes);
    }

    /// `reg` is a register's number, or the digit that extends the opcode.
    #[inline]
    pub(super) fn op(&mut self, size: Size, opcode: Opcode, reg: u8, rm: impl Into<Rm>) {
        self.encode(size, opcode, reg, rm.into());
    }

    fn encode(&mut self, size: Size, Opcode(opcode): Opcode, reg: u8, rm: Rm) {
        const NO_INDEX: u8 = 4;
        let (base, index) = match rm {
            Rm::Reg(register) => (register.number(), NO_INDEX),
            Rm::Memory(memory) => (memory.base.number(), memory.index.map_or(NO_INDEX, Reg::number)),
        };
        let mut bytes = Bytes::default();
        let [prefix, first, second, last] = opcode.to_be_bytes();
        if prefix != 0 {
            bytes.byte(prefix);
        }
        let rex = u8::from(size == Size::Qword) << 3 | reg >> 3 << 2 | index >> 3 << 1 | base >> 3;
        if rex != 0 || size == Size::Byte && reg >= 4 {
            bytes.byte(0x40 | rex);
        }
        [first, second].into_iter().filter(|&escape| escape != 0).for_each(|escape| bytes.byte(escape));
        bytes.byte(last);
        let reg = (reg & 7) << 3;
        match rm {
            Rm::Reg(_) => bytes.byte(0xC0 | reg | base & 7),
            Rm::Memory(Memory { offset, shift, .. }) => {
                // With no displacement, the number of `rbp` and `r13` means something else.
                let (mode, length) = match offset {
                    0 if base & 7 != 5 => (0x00, 0),
                    -128..128 => (0x40, 1),
                    _ => (0x80, 4),
                };
                // So does that of `rsp` and `r12`, without a SIB.
                if index != NO_INDEX || base & 7 == 4 {
                    bytes.byte(mode | reg | 4);
                    bytes.byte(shift << 6 | (index & 7) << 3 | base & 7);
                } else {
                    bytes.byte(mode | reg | base & 7);
                }
                bytes.push(offset as u32, length);
            }
        }
        let code = self.buffer.bytes();
        let end = code.len() + bytes.length;
        code.extend_from_slice(&bytes.bits.to_le_bytes());
        code.truncate(end);
    }

    /// An instruction that has a short form for an immediate that fits in a byte.
    pub(super) fn op_with(&mut self, size: Size, [short, long]: [u32; 2], reg: u8, rm: impl Into<Rm>, immediate: i32) {
        match i8::try_from(immediate) {
            Ok(byte) => {
                self.op(size, Opcode(short), reg, rm);
                self.put(byte.to_le_bytes());
            }
            Err(_) => {
                self.op(size, Opcode(long), reg, rm);
                self.put(immediate.to_le_bytes());
            }
        }
    }

    /// An instruction that has its register in the opcode's last byte.
    pub(super) fn op_plus<const N: usize>(&mut self, size: Size, mut opcode: [u8; N], register: Reg) {
        let rex = u8::from(size == Size::Qword) << 3 | register.number() >> 3;
        if rex != 0 {
            self.put([0x40 | rex]);
        }
        opcode[N - 1] += register.number() & 7;
        self.put(opcode);
    }

    /// A short jump, by its opcode, over what `skipped` emits.
    pub(super) fn skip(&mut self, jump: u8, skipped: impl FnOnce(&mut X64)) {
        self.put([jump, 0]);
        let start = self.buffer.bytes().len();
        skipped(self);
        let code = self.buffer.bytes();
        code[start - 1] = (code.len() - start) as u8;
    }
}
