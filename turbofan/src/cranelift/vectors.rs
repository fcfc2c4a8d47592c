//! A kernel's steps, on the 128-bit vectors that both architectures have.
//!
//! Doubles and masks are made in each form that a later step might want. Cranelift emits nothing for a form that is not used.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F32X4, F64, F64X2, I8X16, I16X8, I32, I32X4, I64X2};
use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, InstructionData, MemFlagsData, Type, Value};
use upshift_jit::ir::kernel::Step;
use upshift_jit::ir::{Compare, FloatOp, FloatUnary, IntOp, Width};

use super::Translation;
use super::instructions::flags;

const DOUBLE_OFFSET: u64 = upshift_vm::Value::DOUBLE_OFFSET;
const INT_TAG: u64 = upshift_vm::Value::INT_TAG;

/// The values of a group of iterations.
#[derive(Clone, Copy)]
pub enum Lanes {
    Ints(Value),
    Floats(Floats),
    /// All of a lane's bits are set, or none. The halves are as wide as doubles.
    Mask {
        ints: Value,
        halves: Option<[Value; 2]>,
    },
}

#[derive(Clone, Copy)]
pub struct Floats {
    halves: [Value; 2],
    /// The same, rounded to single precision.
    singles: Value,
    /// The rounding has changed nothing.
    are_singles: bool,
}

impl Lanes {
    pub fn ints(self) -> Value {
        let (Lanes::Ints(ints) | Lanes::Mask { ints, .. }) = self else { unreachable!("the step takes no doubles") };
        ints
    }

    fn floats(self) -> Floats {
        let Lanes::Floats(floats) = self else { unreachable!("the step takes doubles") };
        floats
    }

    fn mask_halves(self) -> Option<[Value; 2]> {
        if let Lanes::Mask { halves, .. } = self { halves } else { None }
    }
}

impl Translation<'_, '_> {
    /// Of a double, or of an int32 in a vector of `ints`.
    pub(super) fn in_all_lanes(&mut self, ints: Type, scalar: Value) -> Lanes {
        let dfg = &self.cursor.func.dfg;
        if dfg.value_type(scalar) != F64 {
            let lane = if ints == I32X4 { scalar } else { self.ins().ireduce(ints.lane_type(), scalar) };
            return Lanes::Ints(self.ins().splat(ints, lane));
        }
        let are_singles = match dfg.value_def(scalar).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::UnaryIeee64 { imm, .. }) => {
                let constant = f64::from_bits(imm.bits());
                f64::from(constant as f32) == constant
            }
            _ => false,
        };
        let halves = [self.ins().splat(F64X2, scalar); 2];
        let single = self.ins().fdemote(F32, scalar);
        Lanes::Floats(Floats { halves, singles: self.ins().splat(F32X4, single), are_singles })
    }

    pub(super) fn consecutive_from(&mut self, first: Value) -> Value {
        let steps = self.constant_vector(I32X4, [0, 1, 2, 3].map(i32::to_le_bytes).as_flattened());
        let first = self.ins().splat(I32X4, first);
        self.ins().iadd(first, steps)
    }

    fn constant_vector(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let constant = self.cursor.func.dfg.constants.insert(ConstantData::from(bytes));
        self.ins().vconst(ty, constant)
    }

    fn constant_floats(&mut self, number: f64) -> Value {
        self.constant_vector(F64X2, [number.to_le_bytes(); 2].as_flattened())
    }

    fn cast(&mut self, ty: Type, vector: Value) -> Value {
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    /// A vector of parts, each of `size` bytes from one of the `starts` in the two `vectors`. They repeat until it is full.
    fn gather(&mut self, ty: Type, vectors: [Value; 2], starts: &[u8], size: u8) -> Value {
        let bytes: Vec<u8> = starts.iter().flat_map(|&start| start..start + size).cycle().take(16).collect();
        let mask = self.cursor.func.dfg.immediates.push(ConstantData::from(bytes));
        let first = self.cast(I8X16, vectors[0]);
        let second = if vectors[0] == vectors[1] { first } else { self.cast(I8X16, vectors[1]) };
        let gathered = self.ins().shuffle(first, second, mask);
        self.cast(ty, gathered)
    }

    /// A vector of 32-bit lanes, and one whose lower half is its upper half.
    fn halves(&mut self, ty: Type, vector: Value) -> [Value; 2] {
        [vector, self.gather(ty, [vector; 2], &[8, 12], 4)]
    }

    fn singles_to_floats(&mut self, singles: Value) -> Floats {
        let halves = self.halves(F32X4, singles).map(|half| self.ins().fvpromote_low(half));
        Floats { halves, singles, are_singles: true }
    }

    fn halves_to_floats(&mut self, halves: [Value; 2]) -> Floats {
        let rounded = halves.map(|half| self.ins().fvdemote(half));
        Floats { halves, singles: self.gather(F32X4, rounded, &[0, 4, 16, 20], 4), are_singles: false }
    }

    /// The lower 32 bits of each lane.
    fn low_words(&mut self, halves: [Value; 2]) -> Value {
        self.gather(I32X4, halves, &[0, 8, 16, 24], 4)
    }

    pub(super) fn load_lanes(&mut self, ints: Type, width: Width, address: Value, offset: i32) -> Lanes {
        Lanes::Ints(match width {
            _ if !width.is_float() && width.bytes() as u32 == ints.lane_type().bytes() => {
                self.ins().load(ints, flags(), address, offset)
            }
            Width::I8 if ints == I16X8 => self.ins().sload8x8(flags(), address, offset),
            Width::U8 if ints == I16X8 => self.ins().uload8x8(flags(), address, offset),
            Width::I8 | Width::U8 => {
                let word = self.ins().load(I32, flags(), address, offset);
                let vector = self.ins().scalar_to_vector(I32X4, word);
                let bytes = self.cast(I8X16, vector);
                let mut widen = |narrow| {
                    if width == Width::I8 { self.ins().swiden_low(narrow) } else { self.ins().uwiden_low(narrow) }
                };
                let halfway = widen(bytes);
                widen(halfway)
            }
            Width::I16 => self.ins().sload16x4(flags(), address, offset),
            Width::U16 => self.ins().uload16x4(flags(), address, offset),
            Width::F32 => {
                let singles = self.ins().load(F32X4, flags(), address, offset);
                return Lanes::Floats(self.singles_to_floats(singles));
            }
            Width::F64 | Width::Tagged => {
                let halves = [0, 16].map(|half| self.ins().load(F64X2, flags(), address, offset + half));
                return Lanes::Floats(self.halves_to_floats(halves));
            }
            Width::I32 | Width::Word => unreachable!("a lane is too narrow for it"),
        })
    }

    pub(super) fn store_lanes(&mut self, width: Width, lanes: Lanes, address: Value, offset: i32) {
        let packed = match width {
            Width::I8 | Width::U8 | Width::I16 | Width::U16 | Width::I32 => {
                self.pack(lanes.ints(), width.bytes() as u32)
            }
            Width::F32 => lanes.floats().singles,
            Width::F64 | Width::Tagged => {
                self.ins().store(flags(), lanes.floats().halves[1], address, offset + 16);
                lanes.floats().halves[0]
            }
            Width::Word => unreachable!("a kernel has only numbers"),
        };
        self.ins().store(flags(), packed, address, offset);
    }

    /// The low `size` bytes of each lane, one after another.
    fn pack(&mut self, vector: Value, size: u32) -> Value {
        let ints = self.cursor.func.dfg.value_type(vector);
        if ints.lane_type().bytes() == size {
            return vector;
        }
        let starts: Vec<u8> = (0..16).step_by(ints.lane_type().bytes() as usize).collect();
        let ty = if ints.lane_count() * size == 4 { I32X4 } else { I64X2 };
        let packed = self.gather(ty, [vector; 2], &starts, size as u8);
        self.ins().extractlane(packed, 0)
    }

    /// For the steps that need nothing but earlier `results` and the `inputs`.
    pub(super) fn compute_lanes(&mut self, step: Step, results: &[Lanes], inputs: &[Value]) -> Lanes {
        match step {
            Step::Int(op, x, y) => Lanes::Ints(self.combine(op, results[x.index()].ints(), results[y.index()].ints())),
            Step::Shift(op, x, count) => {
                Lanes::Ints(self.combine(op, results[x.index()].ints(), inputs[count.index()]))
            }
            Step::Copy(x) => results[x.index()],
            Step::Box(x) => Lanes::Floats(self.box_lanes(results[x.index()])),
            Step::UnboxDouble(x) => {
                Lanes::Floats(self.add_to_bits(results[x.index()].floats().halves, DOUBLE_OFFSET.wrapping_neg()))
            }
            Step::LowBits(x) => Lanes::Ints(self.low_words(results[x.index()].floats().halves)),
            Step::Float(op, x, y) => {
                Lanes::Floats(self.binary_floats(op, results[x.index()].floats(), results[y.index()].floats()))
            }
            Step::FloatUnary(op, x) => Lanes::Floats(self.unary_floats(op, results[x.index()].floats())),
            Step::AsFloat64(x) => {
                let ints = results[x.index()].ints();
                let halves = self.halves(I32X4, ints).map(|half| {
                    let wide = self.ins().swiden_low(half);
                    self.ins().fcvt_from_sint(F64X2, wide)
                });
                Lanes::Floats(Floats { halves, singles: self.ins().fcvt_from_sint(F32X4, ints), are_singles: false })
            }
            Step::Clamp(x) => Lanes::Ints(self.clamp_lanes(results[x.index()])),
            Step::Truncate(x) => {
                let whole = results[x.index()].floats().halves.map(|half| self.ins().trunc(half));
                Lanes::Ints(self.round_to_ints(whole))
            }
            Step::HighBits(x) => {
                Lanes::Ints(self.gather(I32X4, results[x.index()].floats().halves, &[4, 12, 20, 28], 4))
            }
            Step::Compare(compare, x, y) => self.compare_lanes(compare, results[x.index()], results[y.index()]),
            Step::Not(x) => Lanes::Mask {
                ints: self.ins().bnot(results[x.index()].ints()),
                halves: results[x.index()].mask_halves().map(|halves| halves.map(|half| self.ins().bnot(half))),
            },
            Step::Logic(op, x, y) => {
                let [x, y] = [x, y].map(|mask| results[mask.index()]);
                let both = x.mask_halves().zip(y.mask_halves());
                let halves = both.map(|(x, y)| [0, 1].map(|half| self.combine(op, x[half], y[half])));
                Lanes::Mask { ints: self.combine(op, x.ints(), y.ints()), halves }
            }
            Step::Select(mask, yes, no) => self.select_lanes([mask, yes, no].map(|step| results[step.index()])),
            Step::Splat(_) | Step::Index(_) | Step::Load(_) | Step::Store(..) | Step::Reduce(..) | Step::StopIf(_) => {
                unreachable!("it depends on the loop")
            }
        }
    }

    fn add_to_bits(&mut self, halves: [Value; 2], addend: u64) -> Floats {
        let addend = self.constant_vector(I64X2, &addend.to_le_bytes().repeat(2));
        let halves = halves.map(|half| {
            let bits = self.cast(I64X2, half);
            let sum = self.ins().iadd(bits, addend);
            self.cast(F64X2, sum)
        });
        self.halves_to_floats(halves)
    }

    fn box_lanes(&mut self, lanes: Lanes) -> Floats {
        let Lanes::Floats(floats) = lanes else {
            let halves = [self.ins().uwiden_low(lanes.ints()), self.ins().uwiden_high(lanes.ints())];
            return self.add_to_bits(halves, INT_TAG);
        };
        // A NaN from a typed array may have bits that would read as another value.
        let nan = self.constant_floats(f64::NAN);
        let halves = floats.halves.map(|half| {
            let is_nan = self.ins().fcmp(FloatCC::Unordered, half, half);
            self.select_floats(is_nan, nan, half)
        });
        self.add_to_bits(halves, DOUBLE_OFFSET)
    }

    fn compare_lanes(&mut self, compare: Compare, x: Lanes, y: Lanes) -> Lanes {
        let (on_ints, on_floats) = match compare {
            Compare::Equal => (IntCC::Equal, FloatCC::Equal),
            Compare::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Compare::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Compare::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Compare::BelowOrEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        let (Lanes::Floats(x), Lanes::Floats(y)) = (x, y) else {
            return Lanes::Mask { ints: self.ins().icmp(on_ints, x.ints(), y.ints()), halves: None };
        };
        if x.are_singles && y.are_singles {
            return Lanes::Mask { ints: self.ins().fcmp(on_floats, x.singles, y.singles), halves: None };
        }
        let halves = [0, 1].map(|half| self.ins().fcmp(on_floats, x.halves[half], y.halves[half]));
        Lanes::Mask { ints: self.low_words(halves), halves: Some(halves) }
    }

    fn select_lanes(&mut self, [mask, yes, no]: [Lanes; 3]) -> Lanes {
        let (Lanes::Floats(yes), Lanes::Floats(no)) = (yes, no) else {
            return Lanes::Ints(self.ins().bitselect(mask.ints(), yes.ints(), no.ints()));
        };
        let singles = self.select_floats(mask.ints(), yes.singles, no.singles);
        if yes.are_singles && no.are_singles {
            return Lanes::Floats(self.singles_to_floats(singles));
        }
        let masks = mask.mask_halves().unwrap_or_else(|| {
            [[0, 0, 4, 4], [8, 8, 12, 12]].map(|starts| self.gather(I64X2, [mask.ints(); 2], &starts, 4))
        });
        let halves = [0, 1].map(|half| self.select_floats(masks[half], yes.halves[half], no.halves[half]));
        Lanes::Floats(Floats { halves, singles, are_singles: false })
    }

    fn select_floats(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        let mask = self.cast(self.cursor.func.dfg.value_type(yes), mask);
        self.ins().bitselect(mask, yes, no)
    }

    /// Combines neighbours until there are four lanes. Bytes are unsigned, and 16-bit lanes signed.
    pub(super) fn in_four_lanes(&mut self, op: IntOp, vector: Value) -> Value {
        let [low, high] = match self.cursor.func.dfg.value_type(vector) {
            I8X16 => [self.ins().uwiden_low(vector), self.ins().uwiden_high(vector)],
            I16X8 => [self.ins().swiden_low(vector), self.ins().swiden_high(vector)],
            _ => return vector,
        };
        let fewer = if op == IntOp::Add { self.ins().iadd_pairwise(low, high) } else { self.combine(op, low, high) };
        self.in_four_lanes(op, fewer)
    }

    /// Is zero in just the lanes from `-limit` up to `limit`, which is a power of two.
    pub(super) fn beyond(&mut self, ints: Value, limit: i32) -> Value {
        let [shift, high_bits] =
            [limit, -2 * limit].map(|int| self.constant_vector(I32X4, &int.to_le_bytes().repeat(4)));
        let shifted = self.ins().iadd(ints, shift);
        self.ins().band(shifted, high_bits)
    }

    /// Of vectors or of scalars. A shift's count is a scalar.
    pub(super) fn combine(&mut self, op: IntOp, x: Value, y: Value) -> Value {
        match op {
            IntOp::Add => self.ins().iadd(x, y),
            IntOp::Sub => self.ins().isub(x, y),
            IntOp::Mul => self.ins().imul(x, y),
            IntOp::And => self.ins().band(x, y),
            IntOp::Or => self.ins().bor(x, y),
            IntOp::Xor => self.ins().bxor(x, y),
            IntOp::Shl => self.ins().ishl(x, y),
            IntOp::Sar => self.ins().sshr(x, y),
            IntOp::Shr => self.ins().ushr(x, y),
            IntOp::Min => self.ins().smin(x, y),
            IntOp::Max => self.ins().smax(x, y),
        }
    }

    fn binary_floats(&mut self, op: FloatOp, x: Floats, y: Floats) -> Floats {
        let halves = [0, 1].map(|half| self.float_values(op, x.halves[half], y.halves[half]));
        if !x.are_singles || !y.are_singles {
            return self.halves_to_floats(halves);
        }
        // A double has over twice the bits, so to round by way of one gives the same single.
        let singles = self.float_values(op, x.singles, y.singles);
        Floats { halves, singles, are_singles: matches!(op, FloatOp::Min | FloatOp::Max) }
    }

    fn unary_floats(&mut self, op: FloatUnary, x: Floats) -> Floats {
        if op == FloatUnary::Fround {
            return self.singles_to_floats(x.singles);
        }
        let mut apply = |vector| match op {
            FloatUnary::Negate => self.ins().fneg(vector),
            FloatUnary::Abs => self.ins().fabs(vector),
            FloatUnary::Sqrt => self.ins().sqrt(vector),
            FloatUnary::Floor => self.ins().floor(vector),
            FloatUnary::Ceil => self.ins().ceil(vector),
            FloatUnary::Trunc => self.ins().trunc(vector),
            FloatUnary::Round | FloatUnary::Fround => unreachable!("it is made of other steps"),
        };
        let halves = x.halves.map(&mut apply);
        if !x.are_singles {
            return self.halves_to_floats(halves);
        }
        Floats { halves, singles: apply(x.singles), are_singles: op != FloatUnary::Sqrt }
    }

    /// To the nearest, and ties to even. It gives the low 32 bits, of doubles whose size is below 2^51.
    fn round_to_ints(&mut self, halves: [Value; 2]) -> Value {
        /// A sum with this has no bits left for a fraction.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let rounder = self.constant_floats(ROUNDER);
        let sums = halves.map(|half| self.float_values(FloatOp::Add, half, rounder));
        self.low_words(sums)
    }

    fn clamp_lanes(&mut self, lanes: Lanes) -> Value {
        let Lanes::Floats(Floats { halves, .. }) = lanes else {
            let ints = self.cursor.func.dfg.value_type(lanes.ints());
            let [least, most] = [0, 255u32].map(|bound| {
                let lane = &bound.to_le_bytes()[..ints.lane_type().bytes() as usize];
                self.constant_vector(ints, &lane.repeat(ints.lane_count() as usize))
            });
            let positive = self.ins().smax(lanes.ints(), least);
            return self.ins().smin(positive, most);
        };
        let [zero, most] = [0.0, 255.0].map(|number| self.constant_floats(number));
        let clamped = halves.map(|half| {
            // A NaN fails the first test.
            let positive = self.choose_floats([zero, half], half, zero);
            self.choose_floats([positive, most], positive, most)
        });
        self.round_to_ints(clamped)
    }

    /// In each lane, `left < right ? yes : no`.
    fn choose_floats(&mut self, [left, right]: [Value; 2], yes: Value, no: Value) -> Value {
        let is_less = self.ins().fcmp(FloatCC::LessThan, left, right);
        self.select_floats(is_less, yes, no)
    }
}
