//! Finding the next place that passes one or two [`Probe`]s, sixteen bytes at a time.
//!
//! A scan tests its first few places one by one, since a vector's answer is slow to arrive. It then loads a vector for
//! each probe, at that probe's offset. The last vector overlaps the one before, so nothing outside the input is read. A
//! vector is tested against a few ranges that cover the probe's set; where they cover more, a hit is tested again by itself.
//!
//! What is rare is only a guess. In a text of few letters, such as DNA, two probes pass often, so a vector that has a hit is
//! put to the *reserve* of other probes before the scan leaves it.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I16X8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use upshift_regexp::Probe;
use upshift_regexp::program::{CharSet, commonness};

use crate::Width;
use crate::emit::Emitter;

const VECTOR_BYTES: usize = 16;
const MAX_RANGES: usize = 4;

// These are shares of all places, as `commonness` guesses them.
/// A probe that passes more than this is not worth its test.
const USELESS: f32 = 0.9;
/// Nor, as the second, is one that passes more than this.
const WEAK: f32 = 0.5;
/// Places this common are found sooner one by one.
const DENSE: f32 = 0.3;
/// A run that ends this seldom is likely to be long.
const SPARSE: f32 = 0.06;
/// Places this rare are unlikely to be among the first few.
const RARE: f32 = 0.02;

impl Emitter<'_> {
    fn share(&self, units: &CharSet) -> f32 {
        let inside: u32 = units.clip(0, self.max_unit()).map(commonness).sum();
        let outside: u32 = units.complement().clip(0, self.max_unit()).map(commonness).sum();
        inside as f32 / (inside + outside) as f32
    }

    /// The one or two that say most, rarest first, and the reserve. Of two equals, the one that is farther from the first
    /// says more.
    pub fn best_probes(&self, mut probes: Vec<Probe>) -> (Vec<Probe>, Vec<Probe>) {
        let mut best: Vec<Probe> = Vec::new();
        for limit in [USELESS, WEAK] {
            let distance = |probe: &Probe| best.first().map_or(0, |first| first.offset.abs_diff(probe.offset));
            let rank = |probe: &Probe| self.share(&probe.units) - distance(probe) as f32 * 1e-5;
            let rarest = (0..probes.len()).min_by(|&a, &b| rank(&probes[a]).total_cmp(&rank(&probes[b])));
            best.extend(rarest.map(|index| probes.remove(index)).filter(|probe| self.share(&probe.units) <= limit));
        }
        probes.retain(|probe| probe.offset >= 0 && self.share(&self.cover(&probe.units)) <= DENSE);
        (best, probes)
    }

    /// If `stops` are rare, moves to the first of them or else to `bound`. Says whether they are.
    pub fn try_skip_to(&mut self, stops: CharSet, bound: Value) -> bool {
        let is_sparse = self.share(&self.cover(&stops)) <= SPARSE;
        if is_sparse {
            let [done] = self.blocks();
            self.jump_if_at(bound, done);
            self.scan_after(4, &[Probe { offset: 0, units: stops }], &[], bound, done);
            self.b.switch_to_block(done);
        }
        is_sparse
    }

    /// Moves to the first place that passes the probes, or else to `end`, and goes to `done`. The position is below `end`,
    /// and the probes of each place from there to `end` lie inside the input.
    pub fn scan(&mut self, probes: &[Probe], reserve: &[Probe], end: Value, done: Block) {
        let share: f32 = probes.iter().map(|probe| self.share(&self.cover(&probe.units))).product();
        if share < DENSE && probes.iter().all(|probe| !self.has_every_unit(&self.cover(&probe.units))) {
            return self.scan_after(if share < RARE { 1 } else { 8 }, probes, reserve, end, done);
        }
        let [head] = self.blocks();
        self.fall_into(head);
        self.test_one(probes, done);
        let position = self.position();
        self.jump_if(position, IntCC::NotEqual, end, head);
        self.jump(done);
    }

    /// Goes to `found` if the position passes, and otherwise goes on here from the next.
    fn test_one(&mut self, probes: &[Probe], found: Block) {
        let [refused] = self.blocks();
        for probe in probes {
            let unit = self.unit(probe.offset);
            self.require_in(&probe.units, unit, refused);
        }
        self.jump(found);
        self.b.switch_to_block(refused);
        self.advance(1);
    }

    /// A scan that turns to vectors after `patience` places.
    fn scan_after(&mut self, patience: i64, probes: &[Probe], reserve: &[Probe], end: Value, done: Block) {
        let lanes = (VECTOR_BYTES / self.unit_bytes()) as i64;
        let lowest = if probes.iter().any(|probe| probe.offset < 0) { 1 } else { 0 };
        let is_exact = probes
            .iter()
            .all(|probe| probe.units.clip(0, self.max_unit()).eq(self.cover(&probe.units).clip(0, self.max_unit())));
        let [stop, base] = [(); 2].map(|()| self.b.declare_var(I64));
        let [again, one, vector, hit, missed, exhausted] = self.blocks();

        self.fall_into(again);
        let position = self.position();
        let soon = self.add(position, patience);
        let soon = if patience == 1 { soon } else { self.b.ins().umin(soon, end) };
        self.b.def_var(stop, soon);
        self.fall_into(one);
        self.test_one(probes, done);
        let position = self.position();
        let limit = self.b.use_var(stop);
        self.jump_if(position, IntCC::NotEqual, limit, one);
        self.jump_if(position, IntCC::Equal, end, done);
        let last_base = self.add(end, -lanes);
        self.b.def_var(stop, end);
        self.jump_if_constant(last_base, IntCC::SignedLessThan, lowest, one);
        let first_base = self.b.ins().umin(position, last_base);
        self.b.def_var(base, first_base);

        self.fall_into(vector);
        let here = self.b.use_var(base);
        let mut mask = self.test_all(here, probes);
        if !reserve.is_empty() {
            self.jump_if_constant(mask, IntCC::Equal, 0, missed);
            let confirmed = self.test_all(here, reserve);
            mask = self.b.ins().band(mask, confirmed);
        }
        self.jump_if_constant(mask, IntCC::NotEqual, 0, hit);
        self.fall_into(missed);
        let next = self.add(here, lanes);
        self.b.def_var(base, next);
        self.jump_if(next, IntCC::UnsignedLessThanOrEqual, last_base, vector);
        self.b.def_var(base, last_base);
        self.jump_if(next, IntCC::NotEqual, end, vector);
        self.fall_into(exhausted);
        self.set_position(end);
        self.jump(done);

        // The last vector may begin before the position.
        self.b.switch_to_block(hit);
        let from = self.b.ins().umax(position, here);
        let passed = self.b.ins().isub(from, here);
        let mask = self.b.ins().ushr(mask, passed);
        self.jump_if_constant(mask, IntCC::Equal, 0, exhausted);
        let distance = self.b.ins().ctz(mask);
        let found = self.b.ins().iadd(from, distance);
        self.set_position(found);
        self.jump(if is_exact { done } else { again });
    }

    /// A set of at most [`MAX_RANGES`] ranges that holds `units`, and as little else as it can.
    fn cover(&self, units: &CharSet) -> CharSet {
        let ranges: Vec<_> = units.clip(0, self.max_unit()).collect();
        let mut gaps: Vec<_> = ranges.windows(2).map(|pair| (pair[0].1 + 1, pair[1].0 - 1)).collect();
        gaps.sort_by_cached_key(|&gap| (commonness(gap), gap.1 - gap.0));
        gaps.truncate(ranges.len().saturating_sub(MAX_RANGES));
        CharSet::new(ranges.into_iter().chain(gaps))
    }

    /// A bit for each of a vector's places from `base` on, which is set if it passes the covers of all the probes.
    fn test_all(&mut self, base: Value, probes: &[Probe]) -> Value {
        let tests: Vec<Value> =
            probes.iter().map(|probe| self.test_many(base, probe.offset, &self.cover(&probe.units))).collect();
        let passes = tests.into_iter().reduce(|a, b| self.b.ins().band(a, b)).expect("there is a probe");
        let mask = self.b.ins().vhigh_bits(I32, passes);
        self.b.ins().uextend(I64, mask)
    }

    /// Sets each lane whose unit, at `offset` from its place, lies in `cover`.
    fn test_many(&mut self, base: Value, offset: i32, cover: &CharSet) -> Value {
        let ty = if self.width == Width::Latin1 { I8X16 } else { I16X8 };
        let address = self.address_of(base);
        let displacement = offset * self.unit_bytes() as i32;
        let units = self.b.ins().load(ty, MemFlagsData::new().with_notrap(), address, displacement);
        let splat = |e: &mut Self, unit: u32| {
            let bytes = unit.to_le_bytes()[..e.unit_bytes()].repeat(ty.lane_count() as usize);
            let constant = e.b.func.dfg.constants.insert(bytes.into());
            e.b.ins().vconst(ty, constant)
        };
        // x86-64 compares only signed lanes, so each range is first moved to the lowest of those.
        let sign = self.max_unit().div_ceil(2);
        let mut passes = None;
        for &(first, last) in cover.ranges() {
            let test = if first == last {
                let wanted = splat(self, first);
                self.b.ins().icmp(IntCC::Equal, units, wanted)
            } else {
                let shift = splat(self, sign.wrapping_sub(first));
                let moved = self.b.ins().iadd(units, shift);
                let limit = splat(self, sign + (last - first) + 1);
                self.b.ins().icmp(IntCC::SignedLessThan, moved, limit)
            };
            passes = Some(passes.map_or(test, |others| self.b.ins().bor(others, test)));
        }
        passes.unwrap_or_else(|| splat(self, 0))
    }
}
