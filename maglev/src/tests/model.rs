//! The machine operations in plain Rust, on the bits that a register would hold.

use upshift_jit::ir::{FloatOp, Width};
use upshift_jit::machine::{BinaryOp, MachineType, Test, UnaryOp};

pub fn truncated(ty: MachineType, bits: u64) -> u64 {
    if ty == MachineType::Int32 { u64::from(bits as u32) } else { bits }
}

fn signed(ty: MachineType, bits: u64) -> i64 {
    if ty == MachineType::Int32 { i64::from(bits as i32) } else { bits as i64 }
}

/// Which NaN an operation gives is left open.
pub fn canonical(bits: u64) -> u64 {
    if f64::from_bits(bits).is_nan() { f64::NAN.to_bits() } else { bits }
}

/// Nothing for a division that may trap.
pub fn binary(op: BinaryOp, ty: MachineType, left: u64, right: u64) -> Option<u64> {
    let count = right % if ty == MachineType::Int32 { 32 } else { 64 };
    let bits = match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Shl => left << count,
        BinaryOp::Shr => left >> count,
        BinaryOp::Sar => (signed(ty, left) >> count) as u64,
        BinaryOp::Div | BinaryOp::Rem if ty == MachineType::Int32 && (left as i32, right as i32) == (i32::MIN, -1) => {
            return None;
        }
        BinaryOp::Div => signed(ty, left).checked_div(signed(ty, right))? as u64,
        BinaryOp::Rem => signed(ty, left).checked_rem(signed(ty, right))? as u64,
    };
    Some(truncated(ty, bits))
}

pub fn checked(op: BinaryOp, left: u64, right: u64) -> Option<u64> {
    let operation = match op {
        BinaryOp::Add => i32::checked_add,
        BinaryOp::Sub => i32::checked_sub,
        _ => i32::checked_mul,
    };
    operation(left as i32, right as i32).map(|result| u64::from(result as u32))
}

pub fn float(op: FloatOp, left: u64, right: u64) -> u64 {
    let [x, y] = [left, right].map(f64::from_bits);
    let result = match op {
        FloatOp::Add => x + y,
        FloatOp::Sub => x - y,
        FloatOp::Mul => x * y,
        FloatOp::Div => x / y,
        _ if x.is_nan() || y.is_nan() => f64::NAN,
        FloatOp::Min => std::cmp::min_by(x, y, f64::total_cmp),
        FloatOp::Max => std::cmp::max_by(x, y, f64::total_cmp),
    };
    result.to_bits()
}

/// `ty` is the input's.
pub fn unary(op: UnaryOp, ty: MachineType, bits: u64) -> u64 {
    let x = f64::from_bits(bits);
    match op {
        UnaryOp::ZeroExtend | UnaryOp::FloatToBits | UnaryOp::BitsToFloat => bits,
        UnaryOp::SignExtend => signed(ty, bits) as u64,
        UnaryOp::Narrow => truncated(MachineType::Int32, bits),
        UnaryOp::CountLeadingZeros => (bits as u32).leading_zeros().into(),
        UnaryOp::SwapBytes if ty == MachineType::Int32 => (bits as u32).swap_bytes().into(),
        UnaryOp::SwapBytes => bits.swap_bytes(),
        UnaryOp::IntToFloat => (signed(ty, bits) as f64).to_bits(),
        UnaryOp::FloatToSingleBits => (x as f32).to_bits().into(),
        UnaryOp::SingleBitsToFloat => f64::from(f32::from_bits(bits as u32)).to_bits(),
        UnaryOp::Negate => (-x).to_bits(),
        UnaryOp::Abs => x.abs().to_bits(),
        UnaryOp::Sqrt => x.sqrt().to_bits(),
        UnaryOp::Floor => x.floor().to_bits(),
        UnaryOp::Ceil => x.ceil().to_bits(),
        UnaryOp::Trunc => x.trunc().to_bits(),
    }
}

pub fn holds(test: Test, ty: MachineType, left: u64, right: u64) -> bool {
    let [x, y] = [left, right].map(f64::from_bits);
    match test {
        Test::Equal => left == right,
        Test::Less => signed(ty, left) < signed(ty, right),
        Test::Greater => signed(ty, left) > signed(ty, right),
        Test::Below => left < right,
        Test::Above => left > right,
        Test::AnyBits => left & right != 0,
        Test::FloatEqual => x == y,
        Test::FloatLess => x < y,
        Test::FloatLessOrEqual => x <= y,
        _ => !holds(test.opposite(), ty, left, right),
    }
}

/// From the start of `memory`.
pub fn load(width: Width, memory: &[u8]) -> u64 {
    let length = width.bytes() as usize;
    let mut bytes = [0; 8];
    bytes[..length].copy_from_slice(&memory[..length]);
    let bits = u64::from_le_bytes(bytes);
    match width {
        Width::I8 => u64::from(bits as i8 as u32),
        Width::I16 => u64::from(bits as i16 as u32),
        Width::F32 => unary(UnaryOp::SingleBitsToFloat, MachineType::Int32, bits),
        _ => bits,
    }
}

pub fn store(width: Width, bits: u64, memory: &mut [u8]) {
    let length = width.bytes() as usize;
    let bits = if width == Width::F32 { unary(UnaryOp::FloatToSingleBits, MachineType::Float, bits) } else { bits };
    memory[..length].copy_from_slice(&bits.to_le_bytes()[..length]);
}

pub fn increment(width: Width, amount: u64, memory: &mut [u8]) {
    store(width, load(width, memory).wrapping_add(amount), memory);
}
