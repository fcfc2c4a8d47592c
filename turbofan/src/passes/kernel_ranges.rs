//! What the ranges of a kernel's integers allow: narrower lanes, and a total that needs no check for overflow.

use upshift_jit::ir::kernel::{InputId, Kernel, Step, StepId};
use upshift_jit::ir::{Graph, IntOp, NodeId, Rep, Width};

use super::ranges::{Range, wrapping};

pub struct KernelRanges {
    inputs: Vec<Range>,
    steps: Vec<Range>,
}

impl KernelRanges {
    pub fn new(graph: &Graph, kernel: &Kernel, inputs: &[NodeId]) -> KernelRanges {
        let of_input =
            |&input| graph.as_int(input).map_or(Range::INT32, |int| Range { min: int.into(), max: int.into() });
        let mut ranges = KernelRanges { inputs: inputs.iter().map(of_input).collect(), steps: Vec::new() };
        for &step in &kernel.steps {
            let range = match step {
                Step::Splat(input) => Some(ranges.inputs[input.index()]),
                Step::Load(place) => Range::of_width(place.width),
                Step::Int(op, x, y) => Some(wrapping(op, ranges.steps[x.index()], ranges.steps[y.index()])),
                Step::Shift(op, x, count) => Some(wrapping(op, ranges.steps[x.index()], ranges.inputs[count.index()])),
                Step::Clamp(_) => Range::of_width(Width::U8),
                _ => None,
            };
            ranges.steps.push(range.filter(|range| range.fits()).unwrap_or(Range::INT32));
        }
        ranges
    }

    /// An iteration changes a sum by at most two to this power.
    pub fn growth(&self, kernel: &Kernel) -> u32 {
        let size_of = |step: &Step| match step {
            Step::Reduce(value) => self.steps[value.index()].max.max(-self.steps[value.index()].min) as u64,
            _ => 0,
        };
        kernel.steps.iter().map(size_of).sum::<u64>().next_power_of_two().ilog2()
    }

    /// A narrow lane has the low bits of its int32. Most operations need no more, and the others must see the whole value.
    pub fn narrow_lanes(&self, kernel: &mut Kernel) {
        let lies_in = |value: StepId, width| {
            let range = self.steps[value.index()];
            Range::of_width(width).is_some_and(|all| all.min <= range.min && range.max <= all.max)
        };
        let is_near = |count: InputId| self.inputs[count.index()].min >= 0 && self.inputs[count.index()].max < 16;
        let mut bytes = 1;
        for step in &mut kernel.steps {
            if let Step::Shift(op @ IntOp::Sar, x, _) = step
                && lies_in(*x, Width::U16)
            {
                *op = IntOp::Shr;
            }
            bytes = bytes.max(match *step {
                Step::Load(place) | Step::Store(place, _) => place.width.bytes().min(4) as u32,
                Step::Splat(input) if kernel.inputs[input.index()] == Rep::Int32 => 1,
                Step::Int(IntOp::Add | IntOp::Sub | IntOp::And | IntOp::Or | IntOp::Xor, ..) => 1,
                // No vector instruction multiplies or shifts bytes on x86-64.
                Step::Int(IntOp::Mul, ..) => 2,
                Step::Int(IntOp::Min | IntOp::Max, x, y) if lies_in(x, Width::I16) && lies_in(y, Width::I16) => 2,
                Step::Clamp(x) if lies_in(x, Width::I16) => 2,
                Step::Shift(IntOp::Shl, _, count) if is_near(count) => 2,
                Step::Shift(IntOp::Sar, x, count) if is_near(count) && lies_in(x, Width::I16) => 2,
                Step::Shift(IntOp::Shr, x, count) if is_near(count) && lies_in(x, Width::U16) => 2,
                _ => 4,
            });
        }
        kernel.lane_bytes = bytes;
    }
}
