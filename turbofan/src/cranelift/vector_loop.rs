//! A kernel's loop, and the checks before it.
//!
//! ```text
//! count = the iterations that the bounds allow, rounded down to whole rounds
//! if count > 0, and no store overlaps another place:
//!     for (done = 0; done < count; done += round) the steps, once for each group of a round
//! ```
//!
//! Positions are worked out in 64 bits, where they cannot overflow.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I16X8, I32, I32X4, I64};
use cranelift_codegen::ir::{BlockArg, InstBuilder, Type, Value};
use upshift_jit::ir::IntOp;
use upshift_jit::ir::kernel::{Bound, Kernel, Place, Position, Step};

use super::Translation;
use super::vectors::Lanes;

impl Translation<'_, '_> {
    pub(super) fn vector_loop(&mut self, kernel: &Kernel, inputs: &[Value]) -> Value {
        let start = inputs[Kernel::START.index()];
        let total = inputs[Kernel::TOTAL.index()];
        let done = self.new_block(self.is_cold);
        let [next, new_total] = [I32, I32].map(|ty| self.cursor.func.dfg.append_block_param(done, ty));
        let go_on_if = |this: &mut Self, condition: Value| {
            let onward = this.new_block(this.is_cold);
            this.ins().brif(condition, onward, &[], done, &[start, total].map(BlockArg::from));
            this.switch_to(onward);
        };

        let count = self.allowed_iterations(kernel, inputs);
        let has_rounds = self.ins().icmp_imm_u(IntCC::SignedGreaterThan, count, 0);
        go_on_if(self, has_rounds);
        for &bound in &kernel.bounds {
            let Bound::AtLeast(position, least) = bound else { continue };
            let first = self.first_position(position, inputs);
            let least = self.ins().iconst(I64, i64::from(least));
            let is_within = self.ins().icmp(IntCC::SignedGreaterThanOrEqual, first, least);
            go_on_if(self, is_within);
        }
        for pair in kernel.conflicts() {
            let can_group = self.are_same_or_apart(pair, count, inputs);
            go_on_if(self, can_group);
        }

        let total = self.run_rounds(kernel, count, inputs);
        let count = self.ins().ireduce(I32, count);
        let end = self.ins().iadd(start, count);
        self.ins().jump(done, &[end, total].map(BlockArg::from));

        self.switch_to(done);
        let [low, high] = [next, new_total].map(|half| self.ins().uextend(I64, half));
        let high = self.ins().ishl_imm_u(high, 32);
        self.ins().bor(low, high)
    }

    fn widened(&mut self, value: Value) -> Value {
        if self.cursor.func.dfg.value_type(value) == I32 { self.ins().sextend(I64, value) } else { value }
    }

    fn plus(&mut self, word: Value, constant: i64) -> Value {
        let constant = self.ins().iconst(I64, constant);
        self.ins().iadd(word, constant)
    }

    /// In the first iteration.
    fn first_position(&mut self, position: Position, inputs: &[Value]) -> Value {
        let mut first = self.widened(inputs[Kernel::START.index()]);
        if let Some(base) = position.base {
            let base = self.widened(inputs[base.index()]);
            first = self.ins().iadd(first, base);
        }
        self.plus(first, position.constant.into())
    }

    fn first_address(&mut self, place: Place, inputs: &[Value]) -> Value {
        let first = self.first_position(place.position, inputs);
        self.advanced(inputs[place.data.index()], first, place)
    }

    fn advanced(&mut self, address: Value, elements: Value, place: Place) -> Value {
        let bytes = self.ins().ishl_imm_u(elements, i64::from(place.width.bytes().ilog2()));
        self.ins().iadd(address, bytes)
    }

    /// It is not positive if there is no whole round.
    fn allowed_iterations(&mut self, kernel: &Kernel, inputs: &[Value]) -> Value {
        let mut count = self.ins().iconst(I64, i64::from(i32::MAX));
        for &bound in &kernel.bounds {
            let (position, end) = match bound {
                Bound::AtLeast(..) => continue,
                Bound::TotalIsInt32(growth) => {
                    let total = self.widened(inputs[Kernel::TOTAL.index()]);
                    let size = self.ins().iabs(total);
                    let most = self.ins().iconst(I64, i64::from(i32::MAX));
                    let room = self.ins().isub(most, size);
                    let safe = self.ins().sshr_imm_u(room, i64::from(growth));
                    count = self.ins().smin(count, safe);
                    continue;
                }
                Bound::Below(position, limit) => (position, self.widened(inputs[limit.index()])),
                Bound::AtMost(position, limit) => {
                    let limit = self.widened(inputs[limit.index()]);
                    (position, self.plus(limit, 1))
                }
                Bound::IsInt32(position) => (position, self.ins().iconst(I64, 1 << 31)),
            };
            let first = self.first_position(position, inputs);
            // A limit may be a BigInt's word, so far below that the difference would wrap.
            let end = self.ins().smax(end, first);
            let room = self.ins().isub(end, first);
            count = self.ins().smin(count, room);
        }
        let mask = self.ins().iconst(I64, -i64::from(kernel.round()));
        self.ins().band(count, mask)
    }

    fn are_same_or_apart(&mut self, places: [Place; 2], count: Value, inputs: &[Value]) -> Value {
        let starts = places.map(|place| self.first_address(place, inputs));
        let [first_is_below, second_is_below] = [0, 1].map(|nth| {
            let end = self.advanced(starts[nth], count, places[nth]);
            self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, starts[1 - nth])
        });
        let are_apart = self.ins().bor(first_is_below, second_is_below);
        if places[0].width.bytes() != places[1].width.bytes() {
            return are_apart;
        }
        let are_same = self.ins().icmp(IntCC::Equal, starts[0], starts[1]);
        self.ins().bor(are_apart, are_same)
    }

    /// What a step needs that is the same in every round: its lanes, its first address or its first indices.
    fn prepare(&mut self, ints: Type, step: Step, inputs: &[Value]) -> Option<Value> {
        Some(match step {
            Step::Splat(input) => self.splat(ints, inputs[input.index()]),
            Step::Load(place) | Step::Store(place, _) => self.first_address(place, inputs),
            Step::Index(position) => {
                let first = self.first_position(position, inputs);
                let first = self.ins().ireduce(I32, first);
                self.consecutive_from(first)
            }
            _ => return None,
        })
    }

    /// Returns the new total.
    fn run_rounds(&mut self, kernel: &Kernel, count: Value, inputs: &[Value]) -> Value {
        let ints = [I8X16, I16X8, I32X4][kernel.lane_bytes.ilog2() as usize];
        let prepared: Vec<_> = kernel.steps.iter().map(|&step| self.prepare(ints, step, inputs)).collect();
        let total = inputs[Kernel::TOTAL.index()];
        let reduction = kernel.reduction.unwrap_or(IntOp::Add);
        // The total may count once for each lane, unless it is summed.
        let totals = match reduction {
            IntOp::Add | IntOp::Xor => self.ins().scalar_to_vector(I32X4, total),
            _ => self.splat(I32X4, total),
        };
        let zero = self.ins().iconst(I64, 0);
        let round = self.new_block(self.is_cold);
        self.ins().jump(round, &[zero, totals].map(BlockArg::from));

        self.switch_to(round);
        let [done, mut totals] = [I64, I32X4].map(|ty| self.cursor.func.dfg.append_block_param(round, ty));
        for skipped in (0..kernel.round() as i32).step_by(kernel.lanes() as usize) {
            let mut results: Vec<Lanes> = Vec::with_capacity(kernel.steps.len());
            for (&step, prepared) in kernel.steps.iter().zip(&prepared) {
                let result = match (step, *prepared) {
                    (Step::Splat(_), Some(vector)) => self.in_all_lanes(vector),
                    (Step::Index(_), Some(first)) => {
                        let passed = self.plus(done, skipped.into());
                        let passed = self.ins().ireduce(I32, passed);
                        let passed = self.splat(I32X4, passed);
                        Lanes::Ints(self.ins().iadd(first, passed))
                    }
                    (Step::Load(place), Some(first)) => {
                        let address = self.advanced(first, done, place);
                        self.load_lanes(ints, place.width, address, skipped * place.width.bytes())
                    }
                    (Step::Store(place, value), Some(first)) => {
                        let address = self.advanced(first, done, place);
                        self.store_lanes(place.width, results[value.index()], address, skipped * place.width.bytes());
                        results[value.index()]
                    }
                    (Step::Reduce(value), _) => {
                        totals = self.combine(reduction, totals, results[value.index()].ints());
                        Lanes::Ints(totals)
                    }
                    _ => self.compute_lanes(step, &results, inputs),
                };
                results.push(result);
            }
        }
        let done = self.plus(done, kernel.round().into());
        let goes_on = self.ins().icmp(IntCC::SignedLessThan, done, count);
        let after = self.new_block(self.is_cold);
        self.ins().brif(goes_on, round, &[done, totals].map(BlockArg::from), after, &[]);

        self.switch_to(after);
        let mut total = self.ins().extractlane(totals, 0);
        for lane in 1..I32X4.lane_count() as u8 {
            let part = self.ins().extractlane(totals, lane);
            total = self.combine(reduction, total, part);
        }
        total
    }
}
