//! A kernel's loop, and the checks before it.
//!
//! ```text
//! count = the iterations that the bounds allow, rounded down to whole rounds
//! if count > 0, and no store overlaps another place:
//!     for (done = 0; done < count; done += round) the steps, once for each group of a round
//! ```
//!
//! Positions are worked out in 64 bits, where they cannot overflow. A group's lanes are always in the order of memory, so
//! in a kernel that descends, its first iteration is its last lane.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16X8, I32, I32X4, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Type, Value};
use upshift_jit::ir::kernel::{Bound, Kernel, Overflow, Place, Position, Side, Step, Total};
use upshift_jit::ir::{Access, IntOp, Width};
use upshift_vm::typed_array::SharedMemory;

use super::Translation;
use super::instructions::flags;
use super::vectors::Lanes;

/// Four lanes of this size add up to an int32.
const LANE_LIMIT: i32 = 1 << 29;

/// What stays the same while a kernel is translated.
struct Setting<'a> {
    kernel: &'a Kernel,
    inputs: &'a [Value],
    ints: Type,
    /// 1 or -1.
    stride: i64,
}

impl Translation<'_, '_> {
    /// Returns the number of iterations, and the totals.
    pub(super) fn vector_loop(&mut self, kernel: &Kernel, inputs: &[Value]) -> (Value, Vec<Value>) {
        let ints = [I8X16, I16X8, I32X4][kernel.lane_bytes.ilog2() as usize];
        let setting = Setting { kernel, inputs, ints, stride: if kernel.descends { -1 } else { 1 } };
        let done = self.block_with(I32, I32, kernel.totals.len());
        let mut unchanged = vec![self.ins().iconst(I32, 0)];
        unchanged.extend(kernel.totals.iter().map(|total| inputs[total.first.index()]));

        let (ahead, behind): (Vec<Bound>, Vec<Bound>) =
            kernel.bounds.iter().partition(|bound| (bound.side == Side::Above) == kernel.descends);
        let count = self.allowed_iterations(&setting, &ahead);
        let has_rounds = self.ins().icmp_imm_u(IntCC::SignedGreaterThan, count, 0);
        self.go_on_if(has_rounds, done, &unchanged);
        for bound in behind {
            let [lower, upper] = self.ends_of(bound, inputs);
            let is_within = self.ins().icmp(IntCC::SignedLessThan, lower, upper);
            self.go_on_if(is_within, done, &unchanged);
        }
        for pair in kernel.conflicts() {
            let can_group = self.are_same_or_apart(&setting, pair, count);
            self.go_on_if(can_group, done, &unchanged);
        }
        for total in kernel.totals.iter().filter(|total| total.overflow == Overflow::Watched) {
            let first = self.widened(inputs[total.first.index()]);
            let size = self.ins().iabs(first);
            let is_small = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, size, i64::from(LANE_LIMIT));
            self.go_on_if(is_small, done, &unchanged);
        }
        if kernel.rewrites {
            let flag = self.ins().iconst(I64, SharedMemory::flag_address() as i64);
            let flag = self.ins().load(I8, flags(), flag, 0);
            let is_alone = self.ins().icmp_imm_u(IntCC::Equal, flag, 0);
            self.go_on_if(is_alone, done, &unchanged);
        }

        let results = self.run_rounds(&setting, count);
        self.ins().jump(done, &arguments(&results));
        self.switch_to(done);
        let results = self.cursor.func.dfg.block_params(done);
        (results[0], results[1..].to_vec())
    }

    /// Its parameters are a count, and the totals.
    fn block_with(&mut self, count: Type, total: Type, totals: usize) -> Block {
        let block = self.new_block(self.is_cold);
        for ty in std::iter::once(count).chain(std::iter::repeat_n(total, totals)) {
            self.cursor.func.dfg.append_block_param(block, ty);
        }
        block
    }

    fn go_on_if(&mut self, condition: Value, otherwise: Block, values: &[Value]) {
        let onward = self.new_block(self.is_cold);
        self.ins().brif(condition, onward, &[], otherwise, &arguments(values));
        self.switch_to(onward);
    }

    fn widened(&mut self, value: Value) -> Value {
        if self.cursor.func.dfg.value_type(value) == I32 { self.ins().sextend(I64, value) } else { value }
    }

    fn plus(&mut self, word: Value, constant: i64) -> Value {
        if constant == 0 {
            return word;
        }
        let constant = self.ins().iconst(I64, constant);
        self.ins().iadd(word, constant)
    }

    /// In the first iteration.
    fn first_position(&mut self, position: Position, inputs: &[Value]) -> Value {
        let mut first = self.widened(inputs[position.counter.index()]);
        if let Some(base) = position.base {
            let base = self.widened(inputs[base.index()]);
            first = self.ins().iadd(first, base);
        }
        self.plus(first, position.constant.into())
    }

    /// Of the first group's first lane.
    fn first_lane(&mut self, setting: &Setting<'_>, position: Position) -> Value {
        let first = self.first_position(position, setting.inputs);
        self.plus(first, if setting.kernel.descends { 1 - i64::from(setting.kernel.lanes()) } else { 0 })
    }

    fn advanced(&mut self, address: Value, elements: Value, place: Place) -> Value {
        let bytes = self.ins().ishl_imm_u(elements, i64::from(place.width.bytes().ilog2()));
        self.ins().iadd(address, bytes)
    }

    fn element_address(&mut self, setting: &Setting<'_>, place: Place, index: Value) -> Value {
        let header = if place.width == Width::Tagged { Access::ELEMENT.offset } else { 0 };
        let data = self.plus(setting.inputs[place.data.index()], header.into());
        self.advanced(data, index, place)
    }

    /// The first position and the limit, the one that must be lower first.
    fn ends_of(&mut self, bound: Bound, inputs: &[Value]) -> [Value; 2] {
        /// A limit may be a BigInt's word. One that is beyond every position is as good as another, and cannot wrap.
        const FAR: i64 = 1 << 48;
        let first = self.first_position(bound.position, inputs);
        let limit = match bound.limit.map(|limit| inputs[limit.index()]) {
            None => self.ins().iconst(I64, 0),
            Some(word) if self.cursor.func.dfg.value_type(word) == I64 => {
                let [least, most] = [-FAR, FAR].map(|end| self.ins().iconst(I64, end));
                let raised = self.ins().smax(word, least);
                self.ins().smin(raised, most)
            }
            Some(int) => self.widened(int),
        };
        let limit = self.plus(limit, bound.constant);
        if bound.side == Side::Below { [first, limit] } else { [limit, first] }
    }

    /// `ahead` are the bounds that the positions move toward. It is not positive if there is no whole round.
    fn allowed_iterations(&mut self, setting: &Setting<'_>, ahead: &[Bound]) -> Value {
        let most = self.ins().iconst(I64, i64::from(i32::MAX));
        let mut count = most;
        for &bound in ahead {
            let [lower, upper] = self.ends_of(bound, setting.inputs);
            let room = self.ins().isub(upper, lower);
            count = self.ins().smin(count, room);
        }
        for total in &setting.kernel.totals {
            let Overflow::Counted(growth) = total.overflow else { continue };
            let first = self.widened(setting.inputs[total.first.index()]);
            let size = self.ins().iabs(first);
            let room = self.ins().isub(most, size);
            let safe = self.ins().sshr_imm_u(room, i64::from(growth));
            count = self.ins().smin(count, safe);
        }
        let mask = self.ins().iconst(I64, -i64::from(setting.kernel.round()));
        self.ins().band(count, mask)
    }

    fn are_same_or_apart(&mut self, setting: &Setting<'_>, places: [Place; 2], count: Value) -> Value {
        let starts = places.map(|place| {
            let mut lowest = self.first_position(place.position, setting.inputs);
            if setting.kernel.descends {
                let above = self.plus(lowest, 1);
                lowest = self.ins().isub(above, count);
            }
            self.element_address(setting, place, lowest)
        });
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

    /// What a step needs that is the same in every round: its lanes, its first indices, or its first address.
    fn prepare(&mut self, setting: &Setting<'_>, step: Step) -> Option<Lanes> {
        Some(match step {
            Step::Splat(input) => self.in_all_lanes(setting.ints, setting.inputs[input.index()]),
            Step::Load(place) | Step::Store(place, _) => {
                let first = self.first_lane(setting, place.position);
                Lanes::Ints(self.element_address(setting, place, first))
            }
            Step::Index(position) => {
                let first = self.first_lane(setting, position);
                let first = self.ins().ireduce(I32, first);
                Lanes::Ints(self.consecutive_from(first))
            }
            _ => return None,
        })
    }

    /// Returns the number of iterations, and then the totals.
    fn run_rounds(&mut self, setting: &Setting<'_>, count: Value) -> Vec<Value> {
        let kernel = setting.kernel;
        let prepared: Vec<_> = kernel.steps.iter().map(|&step| self.prepare(setting, step)).collect();
        // The state is how far the counters have moved, and then the lanes of each total.
        let mut state = vec![self.ins().iconst(I64, 0)];
        for total in &kernel.totals {
            let first = setting.inputs[total.first.index()];
            // The first value may count once for each lane, unless it is summed.
            state.push(match total.op {
                IntOp::Add | IntOp::Xor => self.ins().scalar_to_vector(I32X4, first),
                _ => self.ins().splat(I32X4, first),
            });
        }
        let end = if kernel.descends { self.ins().ineg(count) } else { count };
        let [round, after] = [(); 2].map(|()| self.block_with(I64, I32X4, kernel.totals.len()));
        self.ins().jump(round, &arguments(&state));

        self.switch_to(round);
        let mut state = self.cursor.func.dfg.block_params(round).to_vec();
        let mut stops = Vec::new();
        for skipped in (0..kernel.round()).step_by(kernel.lanes() as usize) {
            let skipped = i64::from(skipped) * setting.stride;
            let before = state.clone();
            let stop = self.run_group(setting, &prepared, skipped, &mut state);
            stops.extend(stop.map(|stop| (stop, skipped, before)));
        }
        state[0] = self.plus(state[0], i64::from(kernel.round()) * setting.stride);
        let goes_on = self.ins().icmp(IntCC::NotEqual, state[0], end);
        self.ins().brif(goes_on, round, &arguments(&state), after, &arguments(&state));
        for (stop, skipped, mut before) in stops {
            self.switch_to(stop);
            before[0] = self.plus(before[0], skipped);
            self.ins().jump(after, &arguments(&before));
        }

        self.switch_to(after);
        let state = self.cursor.func.dfg.block_params(after).to_vec();
        let iterations = if kernel.descends { self.ins().ineg(state[0]) } else { state[0] };
        let mut results = vec![self.ins().ireduce(I32, iterations)];
        for (total, &lanes) in kernel.totals.iter().zip(&state[1..]) {
            let parts = [0, 1, 2, 3].map(|lane| self.ins().extractlane(lanes, lane));
            results.extend(parts.into_iter().reduce(|all, part| self.combine(total.op, all, part)));
        }
        results
    }

    /// The group that lies `skipped` positions into its round. Returns the block that it goes to if it stops.
    fn run_group(
        &mut self,
        setting: &Setting<'_>,
        prepared: &[Option<Lanes>],
        skipped: i64,
        state: &mut [Value],
    ) -> Option<Block> {
        let moved = state[0];
        let mut stop = None;
        let mut stop_if_any = |this: &mut Self, mask: Value| {
            let stop = *stop.get_or_insert_with(|| this.new_block(true));
            let stops = this.ins().vany_true(mask);
            let onward = this.new_block(this.is_cold);
            this.ins().brif(stops, stop, &[], onward, &[]);
            this.switch_to(onward);
        };
        let mut results: Vec<Lanes> = Vec::with_capacity(prepared.len());
        for (&step, prepared) in setting.kernel.steps.iter().zip(prepared) {
            let result = match (step, *prepared) {
                (Step::Splat(_), Some(lanes)) => lanes,
                (Step::Index(_), Some(first)) => {
                    let passed = self.plus(moved, skipped);
                    let passed = self.ins().ireduce(I32, passed);
                    let passed = self.ins().splat(I32X4, passed);
                    Lanes::Ints(self.ins().iadd(first.ints(), passed))
                }
                (Step::Load(place), Some(first)) => {
                    let address = self.advanced(first.ints(), moved, place);
                    self.load_lanes(setting.ints, place.width, address, skipped as i32 * place.width.bytes())
                }
                (Step::Store(place, value), Some(first)) => {
                    let address = self.advanced(first.ints(), moved, place);
                    self.store_lanes(
                        place.width,
                        results[value.index()],
                        address,
                        skipped as i32 * place.width.bytes(),
                    );
                    results[value.index()]
                }
                (Step::StopIf(mask), _) => {
                    stop_if_any(self, results[mask.index()].ints());
                    results[mask.index()]
                }
                (Step::Reduce(total, addend), _) => {
                    let Total { op, overflow, .. } = setting.kernel.totals[total.index()];
                    let addend = self.in_four_lanes(op, results[addend.index()].ints());
                    let lanes = self.combine(op, state[1 + total.index()], addend);
                    if overflow == Overflow::Watched {
                        let excess = self.beyond(lanes, LANE_LIMIT);
                        stop_if_any(self, excess);
                    }
                    state[1 + total.index()] = lanes;
                    Lanes::Ints(lanes)
                }
                _ => self.compute_lanes(step, &results, setting.inputs),
            };
            results.push(result);
        }
        stop
    }
}

fn arguments(values: &[Value]) -> Vec<BlockArg> {
    values.iter().copied().map(BlockArg::from).collect()
}
