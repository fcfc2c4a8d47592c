//! Stepping over the characters of a class.
//!
//! Where a surrogate pair is one character, no position lies inside one. A class that has no surrogate and nothing beyond
//! the BMP can still go by units, since it stops at the first half of a pair. So can a run of a class that has them all.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upshift_regexp::program::{CharSet, MAX_CODE_POINT, Run, UNBOUNDED};

use crate::emit::Emitter;

const LEADS: i64 = 0xD800;
const TRAILS: i64 = 0xDC00;
const FIRST_ASTRAL: u32 = 0x1_0000;

/// A run that cannot be longer than this is not worth a vector scan.
const SHORT_RUN: u32 = 32;

fn has_surrogate_or_astral(set: &CharSet) -> bool {
    set.clip(0xD800, 0xDFFF).next().is_some() || set.has_any_above(FIRST_ASTRAL - 1)
}

/// If all the members are pairs with the same first half: that, and their second halves.
fn halves_of(class: &CharSet) -> Option<(i64, CharSet)> {
    let page = class.ranges().first()?.0.checked_sub(FIRST_ASTRAL)? >> 10;
    let first = FIRST_ASTRAL + (page << 10);
    let trail = |c: u32| TRAILS as u32 + (c - first);
    let trails = || CharSet::new(class.ranges().iter().map(|range| (trail(range.0), trail(range.1))));
    (!class.has_any_above(first + 0x3FF)).then(|| (LEADS + i64::from(page), trails()))
}

impl Emitter<'_> {
    /// Whether each member of the class is one unit, which is never half of another character.
    fn goes_by_units(&self, class: &CharSet) -> bool {
        !self.pairs || !has_surrogate_or_astral(class)
    }

    /// Whether a run of the class ends at the first unit that is not in it.
    pub fn has_pairs_alike(&self, class: &CharSet) -> bool {
        self.goes_by_units(class) || !has_surrogate_or_astral(&class.complement())
    }

    /// Goes on here if `unit` is one of the `halves`.
    fn require_half(&mut self, unit: Value, halves: i64, otherwise: Block) {
        let kind = self.b.ins().band_imm_u(unit, 0xFC00);
        self.jump_if_constant(kind, IntCC::NotEqual, halves, otherwise);
    }

    pub fn jump_if_inside_pair(&mut self, target: Block) {
        if self.pairs {
            let [outside] = self.blocks();
            for (behind, halves) in [(false, TRAILS), (true, LEADS)] {
                let unit = self.unit_beside(behind, outside);
                self.require_half(unit, halves, outside);
            }
            self.jump(target);
            self.b.switch_to_block(outside);
        }
    }

    /// Moves from inside a pair to its start.
    pub fn leave_pair(&mut self) {
        if self.pairs {
            let [inside, done] = self.blocks();
            self.jump_if_inside_pair(inside);
            self.jump(done);
            self.b.switch_to_block(inside);
            self.advance(-1);
            self.fall_into(done);
        }
    }

    /// Moves back over a character that is known to be in `class`.
    pub fn step_back(&mut self, class: &CharSet) {
        self.advance(-1);
        if !self.goes_by_units(class) {
            self.leave_pair();
        }
    }

    /// Goes on here if there is a unit of `set` on one side of the position.
    pub fn neighbour(&mut self, set: &CharSet, behind: bool, otherwise: Block) {
        let unit = self.unit_beside(behind, otherwise);
        self.require_in(set, unit, otherwise);
    }

    /// Moves over one character of `class`, or stays and goes to `otherwise`.
    pub fn step(&mut self, class: &CharSet, backward: bool, otherwise: Block) {
        self.jump_if_at_edge(backward, otherwise);
        self.step_within(class, backward, otherwise);
    }

    /// The same, where the input is known not to end.
    pub fn step_within(&mut self, class: &CharSet, backward: bool, otherwise: Block) {
        let (direction, near, far) = if backward { (-1, -1, -2) } else { (1, 0, 1) };
        let unit = self.unit(near);
        if self.goes_by_units(class) {
            self.require_in(class, unit, otherwise);
            return self.advance(direction);
        }
        if let Some((lead, trails)) = halves_of(class).filter(|_| !backward) {
            let position = self.position();
            let middle = self.add(position, 1);
            self.jump_if_constant(unit, IntCC::NotEqual, lead, otherwise);
            self.jump_if(middle, IntCC::Equal, self.length, otherwise);
            let trail = self.unit(1);
            self.require_in(&trails, trail, otherwise);
            return self.advance(2);
        }
        let [single, done] = self.blocks();
        self.require_half(unit, if backward { TRAILS } else { LEADS }, single);
        let position = self.position();
        let middle = self.add(position, direction);
        let edge = self.edge(backward);
        self.jump_if(middle, IntCC::Equal, edge, single);
        let other = self.unit(far);
        self.require_half(other, if backward { LEADS } else { TRAILS }, single);
        let (lead, trail) = if backward { (other, unit) } else { (unit, other) };
        let high = self.b.ins().ishl_imm_u(lead, 10);
        let sum = self.b.ins().iadd(high, trail);
        let c = self.add(sum, i64::from(FIRST_ASTRAL) - (LEADS << 10) - TRAILS);
        self.require_within(class, c, (FIRST_ASTRAL, MAX_CODE_POINT), otherwise);
        self.advance(2 * direction);
        self.jump(done);

        self.b.switch_to_block(single);
        self.require_in(class, unit, otherwise);
        self.advance(direction);
        self.fall_into(done);
    }

    /// Takes the longest match of `run`, and returns where the shortest ends.
    pub fn consume(&mut self, class: &CharSet, run: Run) -> Value {
        if self.goes_by_units(class) && run.min != 1 {
            let start = self.position();
            self.skip(class, run.max);
            let shortest = self.add(start, run.min.into());
            if run.min > 0 {
                let longest = self.position();
                self.jump_if(longest, IntCC::UnsignedLessThan, shortest, self.fail);
            }
            return shortest;
        }
        self.repeat_step(class, run.min, self.fail);
        let shortest = self.position();
        self.skip(class, optional_count(run));
        shortest
    }

    /// A place that the optional part of `run`, from here, cannot pass.
    pub fn limit_of_run(&mut self, class: &CharSet, run: Run) -> Value {
        let count = optional_count(run);
        if count == UNBOUNDED || self.goes_by_units(class) {
            return self.bound_after(count);
        }
        let origin = self.position();
        self.skip(class, count);
        let limit = self.position();
        self.set_position(origin);
        limit
    }

    /// Where `count` units from the position end, or the input does.
    fn bound_after(&mut self, count: u32) -> Value {
        if count == UNBOUNDED {
            return self.length;
        }
        let position = self.position();
        let bound = self.add(position, count.into());
        self.b.ins().umin(bound, self.length)
    }

    /// Moves over `count` characters of `class`, or over all that there are and goes to `otherwise`.
    fn repeat_step(&mut self, class: &CharSet, count: u32, otherwise: Block) {
        if count <= 1 {
            return (0..count).for_each(|_| self.step(class, false, otherwise));
        }
        let left = self.b.declare_var(I64);
        let [head] = self.blocks();
        let initial = self.constant(count.into());
        self.b.def_var(left, initial);
        self.fall_into(head);
        self.step(class, false, otherwise);
        let before = self.b.use_var(left);
        let after = self.add(before, -1);
        self.b.def_var(left, after);
        self.jump_if_constant(after, IntCC::NotEqual, 0, head);
    }

    /// Moves over as many characters of `class` as there are, up to `max`.
    fn skip(&mut self, class: &CharSet, max: u32) {
        let goes_by_units = self.goes_by_units(class) || (max == UNBOUNDED && self.has_pairs_alike(class));
        let [done] = self.blocks();
        if max <= 1 || !goes_by_units {
            self.repeat_step(class, max, done);
            return self.fall_into(done);
        }
        let bound = self.bound_after(max);
        if self.has_every_unit(class) {
            self.set_position(bound);
        } else if max <= SHORT_RUN || !self.try_skip_to(class.complement(), bound) {
            let [head] = self.blocks();
            self.jump_if_at(bound, done);
            self.fall_into(head);
            let unit = self.unit(0);
            self.require_in(class, unit, done);
            self.advance(1);
            let position = self.position();
            self.jump_if(position, IntCC::NotEqual, bound, head);
        }
        self.fall_into(done);
    }
}

fn optional_count(run: Run) -> u32 {
    if run.max == UNBOUNDED { UNBOUNDED } else { run.max - run.min }
}
