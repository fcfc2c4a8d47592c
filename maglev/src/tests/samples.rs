//! The operations, and the values at which their encodings or their results change.

use fastrand::Rng;
use upshift_jit::ir::{FloatOp, Width};
use upshift_jit::machine::MachineType::{self, Float, Int32, Word};
use upshift_jit::machine::{BinaryOp, Test, UnaryOp};
use upshift_vm::Vm;

use super::model::truncated;

/// For int32s and words. Only int32s are divided.
pub const BINARY_OPS: [BinaryOp; 9] = {
    use BinaryOp::*;
    [Add, Sub, Mul, And, Or, Xor, Shl, Sar, Shr]
};
pub const DIVISIONS: [BinaryOp; 2] = [BinaryOp::Div, BinaryOp::Rem];
pub const CHECKED_OPS: [BinaryOp; 3] = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul];
pub const FLOAT_OPS: [FloatOp; 6] = {
    use FloatOp::*;
    [Add, Sub, Mul, Div, Min, Max]
};

/// With the types of the input and the result.
pub const UNARY_OPS: [(UnaryOp, MachineType, MachineType); 18] = [
    (UnaryOp::ZeroExtend, Int32, Word),
    (UnaryOp::SignExtend, Int32, Word),
    (UnaryOp::Narrow, Word, Int32),
    (UnaryOp::CountLeadingZeros, Int32, Int32),
    (UnaryOp::SwapBytes, Int32, Int32),
    (UnaryOp::SwapBytes, Word, Word),
    (UnaryOp::IntToFloat, Int32, Float),
    (UnaryOp::IntToFloat, Word, Float),
    (UnaryOp::FloatToBits, Float, Word),
    (UnaryOp::BitsToFloat, Word, Float),
    (UnaryOp::FloatToSingleBits, Float, Int32),
    (UnaryOp::SingleBitsToFloat, Int32, Float),
    (UnaryOp::Negate, Float, Float),
    (UnaryOp::Abs, Float, Float),
    (UnaryOp::Sqrt, Float, Float),
    (UnaryOp::Floor, Float, Float),
    (UnaryOp::Ceil, Float, Float),
    (UnaryOp::Trunc, Float, Float),
];

/// With the type of what is loaded or stored.
pub const WIDTHS: [(Width, MachineType); 9] = [
    (Width::I8, Int32),
    (Width::U8, Int32),
    (Width::I16, Int32),
    (Width::U16, Int32),
    (Width::I32, Int32),
    (Width::Word, Word),
    (Width::Tagged, Word),
    (Width::F32, Float),
    (Width::F64, Float),
];

pub const UNSIGNED_TESTS: [Test; 4] = [Test::Equal, Test::Below, Test::Above, Test::AnyBits];

/// One of each pair of opposites.
pub fn tests(ty: MachineType) -> &'static [Test] {
    match ty {
        Float => &[Test::FloatEqual, Test::FloatLess, Test::FloatLessOrEqual],
        _ => &[Test::Equal, Test::Less, Test::Greater, Test::Below, Test::Above, Test::AnyBits],
    }
}

/// Around the powers of two at which a field of some instruction is full, with both signs.
pub fn edges(ty: MachineType) -> Vec<u64> {
    if ty == Float {
        let magnitudes = [0.0, 0.5, 1.0, 1.5, 2.5, 0.1, 5e-324, 1e-40, 1e40, 2e9, 4.6e15, f64::MAX, f64::INFINITY];
        return magnitudes.into_iter().chain([f64::NAN]).flat_map(|x| [x, -x]).map(f64::to_bits).collect();
    }
    let powers = [0, 5, 6, 7, 8, 12, 15, 16, 24, 31, 32, 63].map(|exponent| 1u64 << exponent);
    let near = powers.into_iter().flat_map(|power| [power - 1, power, power + 1]);
    let all = near.chain([0xFFF000]).chain(Vm::WIDE_CONSTANTS).flat_map(|bits| [bits, bits.wrapping_neg()]);
    let mut edges: Vec<_> = all.map(|bits| truncated(ty, bits)).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Every run of ones, at every rotation, repeated with every period: the constants of aarch64's logical instructions.
pub fn patterns() -> impl Iterator<Item = u64> {
    [2u32, 4, 8, 16, 32, 64].into_iter().flat_map(|period| {
        let every_period = u64::MAX / (u64::MAX >> (64 - period));
        (1..period).flat_map(move |ones| (0..period).map(move |by| (((1 << ones) - 1) * every_period).rotate_left(by)))
    })
}

pub struct Samples {
    pub rng: Rng,
    /// By type.
    edges: [Vec<u64>; 3],
}

impl Samples {
    pub fn new(seed: u64) -> Samples {
        Samples { rng: Rng::with_seed(seed), edges: [Int32, Word, Float].map(edges) }
    }

    pub fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    pub fn value(&mut self, ty: MachineType) -> u64 {
        let edges = &self.edges[ty as usize];
        match self.rng.u8(..4) {
            0 if ty == Float => (self.rng.f64() * 200.0 - 100.0).to_bits(),
            0 => truncated(ty, self.rng.u64(..)),
            _ => edges[self.rng.usize(..edges.len())],
        }
    }
}
