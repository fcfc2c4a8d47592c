//! What the ranges of a kernel's integers allow: narrower lanes, and a total that need not be watched.

use upshift_jit::ir::kernel::{InputId, Overflow, Step, StepId};
use upshift_jit::ir::{Compare, IntOp, Rep, Width};

use super::Analysis;
use crate::passes::ranges::{Range, wrapping};

/// In bits. A sum that grows faster could overflow after too few iterations.
const MAX_GROWTH: u32 = 16;

impl Analysis<'_> {
    fn range_of_input(&self, input: InputId) -> Range {
        let constant = self.graph.as_int(self.inputs[input.index()]);
        constant.map_or(Range::INT32, |int| Range { min: int.into(), max: int.into() })
    }

    /// Of each step, in every lane: also in those that a mask leaves out.
    pub(super) fn ranges(&self) -> Vec<Range> {
        let mut ranges: Vec<Range> = Vec::new();
        for &step in &self.kernel.steps {
            let range = match step {
                Step::Splat(input) => Some(self.range_of_input(input)),
                Step::Load(place) => Range::of_width(place.width),
                Step::Int(op, x, y) => Some(wrapping(op, ranges[x.index()], ranges[y.index()])),
                Step::Shift(op, x, count) => Some(wrapping(op, ranges[x.index()], self.range_of_input(count))),
                Step::Clamp(_) => Range::of_width(Width::U8),
                Step::Select(_, yes, no) => Some(ranges[yes.index()].union(ranges[no.index()])),
                _ => None,
            };
            ranges.push(range.filter(|range| range.fits()).unwrap_or(Range::INT32));
        }
        ranges
    }

    /// A narrow lane has the low bits of its int32. Most operations need no more, and the others must see the whole value.
    pub(super) fn choose_lanes(&mut self) {
        let ranges = self.ranges();
        let lie_in = |values: &[StepId], width| {
            let all = Range::of_width(width).expect("it is narrow");
            values.iter().all(|value| all.min <= ranges[value.index()].min && ranges[value.index()].max <= all.max)
        };
        let is_near = |count| self.range_of_input(count).min >= 0 && self.range_of_input(count).max < 16;
        let bytes_for = |step: &Step| match *step {
            Step::Load(place) | Step::Store(place, _) => place.width.bytes().min(4) as u32,
            Step::Splat(input) if self.kernel.inputs[input.index()] == Rep::Int32 => 1,
            Step::Int(IntOp::Add | IntOp::Sub | IntOp::And | IntOp::Or | IntOp::Xor, ..) => 1,
            Step::Not(_) | Step::Logic(..) | Step::Select(..) | Step::StopIf(_) => 1,
            Step::Compare(_, x, y) if lie_in(&[x, y], Width::U8) || lie_in(&[x, y], Width::I8) => 1,
            Step::Compare(_, x, y) if lie_in(&[x, y], Width::U16) || lie_in(&[x, y], Width::I16) => 2,
            Step::Reduce(_, x) if lie_in(&[x], Width::U8) => 1,
            Step::Reduce(_, x) | Step::Clamp(x) if lie_in(&[x], Width::I16) => 2,
            // No vector instruction multiplies or shifts bytes on x86-64.
            Step::Int(IntOp::Mul, ..) => 2,
            Step::Int(IntOp::Min | IntOp::Max, x, y) if lie_in(&[x, y], Width::I16) => 2,
            Step::Shift(IntOp::Shl, _, count) if is_near(count) => 2,
            Step::Shift(IntOp::Sar, x, count) if is_near(count) && lie_in(&[x], Width::I16) => 2,
            Step::Shift(IntOp::Sar | IntOp::Shr, x, count) if is_near(count) && lie_in(&[x], Width::U16) => 2,
            _ => 4,
        };
        let bytes = self.kernel.steps.iter().map(bytes_for).max().unwrap_or(4);
        self.kernel.lane_bytes = bytes;

        // Where a value fills its lane, the top bit is no sign.
        let looks_signed =
            |values: &[StepId]| bytes == 4 || lie_in(values, [Width::I8, Width::I16][bytes as usize - 1]);
        for step in &mut self.kernel.steps {
            match step {
                Step::Shift(op @ IntOp::Sar, x, _) if !looks_signed(&[*x]) => *op = IntOp::Shr,
                Step::Compare(compare, x, y) if !looks_signed(&[*x, *y]) => match compare {
                    Compare::Less => *compare = Compare::Below,
                    Compare::LessOrEqual => *compare = Compare::BelowOrEqual,
                    _ => {}
                },
                Step::Reduce(total, addend) => {
                    let size = ranges[addend.index()].max.max(-ranges[addend.index()].min) as u64;
                    let growth = size.next_power_of_two().ilog2();
                    let overflow = &mut self.kernel.totals[total.index()].overflow;
                    if *overflow == Overflow::Watched && growth <= MAX_GROWTH {
                        *overflow = Overflow::Counted(growth);
                    }
                }
                _ => {}
            }
        }
    }
}
