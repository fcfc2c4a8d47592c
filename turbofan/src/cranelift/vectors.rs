//! A kernel's steps, on the 128-bit vectors that both architectures have.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32X4, F64, F64X2, I8X16, I16X8, I32, I32X4, I64X2};
use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, MemFlagsData, Type, Value};
use upshift_jit::ir::kernel::Step;
use upshift_jit::ir::{FloatOp, FloatUnary, IntOp, Width};

use super::Translation;
use super::instructions::flags;

/// The values of a group of iterations.
#[derive(Clone, Copy)]
pub enum Lanes {
    Ints(Value),
    Floats([Value; 2]),
}

impl Lanes {
    pub fn ints(self) -> Value {
        let Lanes::Ints(vector) = self else { unreachable!("the step takes int32s") };
        vector
    }

    fn floats(self) -> [Value; 2] {
        let Lanes::Floats(halves) = self else { unreachable!("the step takes doubles") };
        halves
    }
}

impl Translation<'_, '_> {
    /// Of a double, or of an int32 in a vector of `ints`.
    pub(super) fn splat(&mut self, ints: Type, scalar: Value) -> Value {
        if self.cursor.func.dfg.value_type(scalar) == F64 {
            return self.ins().splat(F64X2, scalar);
        }
        let lane = if ints == I32X4 { scalar } else { self.ins().ireduce(ints.lane_type(), scalar) };
        self.ins().splat(ints, lane)
    }

    /// Of what `splat` gave.
    pub(super) fn in_all_lanes(&self, vector: Value) -> Lanes {
        if self.cursor.func.dfg.value_type(vector) == F64X2 { Lanes::Floats([vector; 2]) } else { Lanes::Ints(vector) }
    }

    pub(super) fn consecutive_from(&mut self, first: Value) -> Value {
        let steps = self.constant_vector(I32X4, [0, 1, 2, 3].map(i32::to_le_bytes).as_flattened());
        let first = self.splat(I32X4, first);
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

    fn singles_to_floats(&mut self, singles: Value) -> Lanes {
        Lanes::Floats(self.halves(F32X4, singles).map(|half| self.ins().fvpromote_low(half)))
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
                return self.singles_to_floats(singles);
            }
            Width::F64 => {
                return Lanes::Floats([0, 16].map(|half| self.ins().load(F64X2, flags(), address, offset + half)));
            }
            Width::I32 | Width::Tagged | Width::Word => unreachable!("a lane is too narrow for it"),
        })
    }

    pub(super) fn store_lanes(&mut self, width: Width, lanes: Lanes, address: Value, offset: i32) {
        let packed = match width {
            Width::I8 | Width::U8 | Width::I16 | Width::U16 | Width::I32 => {
                self.pack(lanes.ints(), width.bytes() as u32)
            }
            Width::F32 => {
                let halves = lanes.floats().map(|half| self.ins().fvdemote(half));
                self.gather(F32X4, halves, &[0, 4, 16, 20], 4)
            }
            Width::F64 => {
                self.ins().store(flags(), lanes.floats()[1], address, offset + 16);
                lanes.floats()[0]
            }
            Width::Tagged | Width::Word => unreachable!("a kernel has only numbers"),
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
            Step::Float(op, x, y) => {
                let [x, y] = [x, y].map(|operand| results[operand.index()].floats());
                Lanes::Floats([0, 1].map(|half| self.float_values(op, x[half], y[half])))
            }
            Step::FloatUnary(op, x) => {
                Lanes::Floats(results[x.index()].floats().map(|half| self.unary_floats(op, half)))
            }
            Step::AsFloat64(x) => Lanes::Floats(self.halves(I32X4, results[x.index()].ints()).map(|half| {
                let wide = self.ins().swiden_low(half);
                self.ins().fcvt_from_sint(F64X2, wide)
            })),
            Step::Clamp(x) => Lanes::Ints(self.clamp_lanes(results[x.index()])),
            Step::Splat(_) | Step::Index(_) | Step::Load(_) | Step::Store(..) | Step::Reduce(_) => {
                unreachable!("it depends on the loop")
            }
        }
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

    fn unary_floats(&mut self, op: FloatUnary, x: Value) -> Value {
        match op {
            FloatUnary::Negate => self.ins().fneg(x),
            FloatUnary::Abs => self.ins().fabs(x),
            FloatUnary::Sqrt => self.ins().sqrt(x),
            FloatUnary::Floor => self.ins().floor(x),
            FloatUnary::Ceil => self.ins().ceil(x),
            FloatUnary::Trunc => self.ins().trunc(x),
            FloatUnary::Fround => {
                let singles = self.ins().fvdemote(x);
                self.ins().fvpromote_low(singles)
            }
            FloatUnary::Round => unreachable!("the pass leaves it out"),
        }
    }

    fn clamp_lanes(&mut self, lanes: Lanes) -> Value {
        /// Adding this rounds to a whole number, ties to even, which is then in the sum's low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let Lanes::Floats(halves) = lanes else {
            let ints = self.cursor.func.dfg.value_type(lanes.ints());
            let [least, most] = [0, 255u32].map(|bound| {
                let lane = &bound.to_le_bytes()[..ints.lane_type().bytes() as usize];
                self.constant_vector(ints, &lane.repeat(ints.lane_count() as usize))
            });
            let positive = self.ins().smax(lanes.ints(), least);
            return self.ins().smin(positive, most);
        };
        let [zero, most, rounder] = [0.0, 255.0, ROUNDER].map(|number| self.constant_floats(number));
        let sums = halves.map(|half| {
            // A NaN fails the first test.
            let positive = self.choose_floats([zero, half], half, zero);
            let clamped = self.choose_floats([positive, most], positive, most);
            self.float_values(FloatOp::Add, clamped, rounder)
        });
        self.gather(I32X4, sums, &[0, 8, 16, 24], 4)
    }

    /// In each lane, `left < right ? yes : no`.
    fn choose_floats(&mut self, [left, right]: [Value; 2], yes: Value, no: Value) -> Value {
        let is_less = self.ins().fcmp(FloatCC::LessThan, left, right);
        let mask = self.cast(F64X2, is_less);
        self.ins().bitselect(mask, yes, no)
    }
}
