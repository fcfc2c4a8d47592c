//! Fitting operands into instructions of 32 bits. A constant or an offset that does not fit goes through a scratch
//! register.

use upshift_jit::ir::Width;

use super::opcodes::*;
use super::{ADDRESS, Aarch64, SP, VALUE, ZERO};
use crate::emitter::{Memory, Operand, Reg};

/// The low `length` bits of a number, if it can be read back from them as signed.
pub fn signed_field(number: i32, length: u32) -> Option<u32> {
    let half = 1 << (length - 1);
    (-half..half).contains(&number).then_some(number as u32 & ((1 << length) - 1))
}

/// Twelve bits, and above them one that shifts them left by twelve.
fn arithmetic_field(value: i64) -> Option<u32> {
    match value {
        0..0x1000 => Some(value as u32),
        0x1000..0x100_0000 if value % 0x1000 == 0 => Some(1 << 12 | value as u32 >> 12),
        _ => None,
    }
}

/// A logical instruction's constant is one run of ones, rotated within 2, 4, … or 64 bits, and repeated.
fn pattern_field(size: Size, bits: u64) -> Option<u32> {
    let bits = if size == Size::W { bits << 32 | bits } else { bits };
    let run_starts = bits & !bits.rotate_left(1);
    let runs = run_starts.count_ones();
    if !runs.is_power_of_two() {
        return None;
    }
    let period = 64 / runs;
    if bits.rotate_left(period) != bits {
        return None;
    }
    let ones = bits.count_ones() / runs;
    let rotation = (period - run_starts.trailing_zeros()) % period;
    // The period is told by the ones above the run's length, and 64 by a bit of its own.
    let length = !(2 * period - 1) & 0x3F | (ones - 1);
    Some(u32::from(period == 64) << 12 | rotation << 6 | length)
}

/// The bits of a load or a store that hold its offset: twelve that count in its own width, or nine signed ones.
fn offset_bits(offset: i32, scale: u32) -> Option<u32> {
    let units = offset >> scale;
    if (0..0x1000).contains(&units) && units << scale == offset {
        return Some(1 << 24 | (units as u32) << 10);
    }
    signed_field(offset, 9).map(|field| field << 12)
}

/// The same for an index, which may count in its width.
fn index_bits(index: Reg, is_scaled: bool) -> u32 {
    const BY_WORD_REGISTER: u32 = 0x0020_6800;
    BY_WORD_REGISTER | u32::from(index.number()) << 16 | u32::from(is_scaled) << 12
}

/// A load's or a store's bits, all but its direction and the register that it moves.
#[derive(Clone, Copy)]
pub struct Access(u32);

impl<const IS_FAR: bool> Aarch64<IS_FAR> {
    #[inline]
    pub(super) fn put(&mut self, Opcode(word): Opcode) {
        self.buffer.bytes().extend_from_slice(&word.to_le_bytes());
    }

    #[inline]
    pub(super) fn op2(&mut self, opcode: Opcode, result: Reg, input: Reg) {
        self.put(opcode.with(input.number().into(), 5).with(result.number().into(), 0));
    }

    #[inline]
    pub(super) fn op3(&mut self, opcode: Opcode, result: Reg, left: Reg, right: Reg) {
        self.op2(opcode.with(right.number().into(), 16), result, left);
    }

    /// Sixteen bits at a time, starting from all zeros or all ones, whichever leaves less to do.
    pub(super) fn move_constant(&mut self, result: Reg, bits: u64) {
        let size = if bits >> 32 == 0 { Size::W } else { Size::X };
        let part = |nth: u32| u32::from((bits >> (16 * nth)) as u16);
        let parts_unlike = |blank: u32| (0..size.bits() / 16).filter(move |&nth| part(nth) != blank);
        let (start, blank) =
            if parts_unlike(0xFFFF).count() < parts_unlike(0).count() { (MOVN, 0xFFFF) } else { (MOVZ, 0) };
        if parts_unlike(blank).count() > 1 && pattern_field(size, bits).is_some() {
            return self.logic(Logic::Or, size, result, ZERO, Operand::Bits(bits));
        }
        let mut move_part = |opcode: Opcode, nth: u32, part: u32| {
            self.put(opcode.sized(size).with(nth, 21).with(part, 5).with(result.number().into(), 0));
        };
        let mut parts = parts_unlike(blank);
        let first = parts.next().unwrap_or(0);
        move_part(start, first, part(first) ^ blank);
        parts.for_each(|nth| move_part(MOVK, nth, part(nth)));
    }

    /// For a place where register 31 reads as zero.
    pub(super) fn in_register(&mut self, operand: Operand, scratch: Reg) -> Reg {
        match operand {
            Operand::Reg(register) => register,
            Operand::Bits(0) => ZERO,
            Operand::Bits(bits) => {
                self.move_constant(scratch, bits);
                scratch
            }
        }
    }

    /// `left` may be `sp`. So may `result` if the constant is small, unless flags are set: then it stands for none.
    pub(super) fn arithmetic(&mut self, op: Arithmetic, size: Size, result: Reg, left: Reg, right: Operand) {
        if let Operand::Bits(bits) = right {
            let value = if size == Size::W { (bits as i32).into() } else { bits as i64 };
            if let Some(field) = arithmetic_field(value.wrapping_abs()) {
                let op = if value < 0 { op.opposite() } else { op };
                let opcode = ARITHMETIC_IMMEDIATE.with(op as u32, MEMBER_AT).with(field, 10);
                return self.op2(opcode.sized(size), result, left);
            }
        }
        let right = self.in_register(right, VALUE);
        let form = if left == SP { ARITHMETIC_SCALED } else { ARITHMETIC_REGISTER };
        self.op3(form.with(op as u32, MEMBER_AT).sized(size), result, left, right);
    }

    /// `result = base + (index << shift)`
    pub(super) fn add_scaled(&mut self, result: Reg, base: Reg, index: Reg, shift: u8) {
        self.op3(ARITHMETIC_SCALED.with(shift.into(), 10), result, base, index);
    }

    pub(super) fn logic(&mut self, op: Logic, size: Size, result: Reg, left: Reg, right: Operand) {
        if let Operand::Bits(bits) = right
            && let Some(field) = pattern_field(size, bits)
        {
            return self.op2(LOGIC_IMMEDIATE.with(op as u32, MEMBER_AT).with(field, 10).sized(size), result, left);
        }
        let right = self.in_register(right, VALUE);
        self.op3(LOGIC_REGISTER.with(op as u32, MEMBER_AT).sized(size), result, left, right);
    }

    /// Takes the bits up to `top`, rotates them right, and extends them as `UBFM` or `SBFM` does.
    pub(super) fn bit_field(&mut self, opcode: Opcode, size: Size, result: Reg, input: Reg, rotation: u32, top: u32) {
        self.op2(opcode.sized(size).with(size as u32, 22).with(rotation, 16).with(top, 10), result, input);
    }

    /// The access may rest on `ADDRESS`, and no other register is changed.
    pub(super) fn access(&mut self, width: Width, Memory { base, index, shift, offset }: Memory) -> Access {
        let scale = width.bytes().ilog2();
        let (base, rest) = match (index, offset_bits(offset, scale)) {
            (None, Some(bits)) => (base, bits),
            (Some(index), _) if offset == 0 && [0, scale].contains(&shift.into()) => {
                (base, index_bits(index, shift > 0))
            }
            (Some(index), Some(bits)) => {
                self.add_scaled(ADDRESS, base, index, shift);
                (ADDRESS, bits)
            }
            (_, None) => {
                self.move_constant(ADDRESS, i64::from(offset) as u64);
                if let Some(index) = index {
                    self.add_scaled(ADDRESS, ADDRESS, index, shift);
                }
                (base, index_bits(ADDRESS, false))
            }
        };
        Access(scale << 30 | rest | u32::from(base.number()) << 5)
    }

    /// `direction` is `STORE`, `LOAD` or `LOAD_SIGNED`.
    pub(super) fn transfer(&mut self, direction: Opcode, register: Reg, Access(bits): Access) {
        self.put(direction.with(register.is_float().into(), 26).with(bits, 0).with(register.number().into(), 0));
    }
}
