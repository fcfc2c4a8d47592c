//! Which temps give up their registers, and from where on.
//!
//! Cranelift's allocator spills badly in code with many exits: it stores an unchanged value again in each round of a loop,
//! and moves it back and forth. So it is never given more live values than there are registers. One forward walk counts
//! them, and *evicts* a temp where they are too many, or at a call. An evicted temp is stored where it is defined, and
//! each later use loads it. Then each innermost loop that has registers to spare takes back the temps that it uses most.
//!
//! These are only choices of speed: a temp that is stored at its definition can be loaded anywhere.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use upshift_jit::machine::{Function, Instr, Lifetimes, Loop, MachineType, Origin, Point, Target, Temp};

/// For integers and for floats. The rest are reserved, or left for constants, loads and operands that are overwritten.
const REGISTERS: [usize; 2] = if cfg!(target_arch = "x86_64") { [11, 14] } else { [22, 28] };
const NEVER: Point = Point(u32::MAX);

#[derive(Clone, Default)]
struct Life {
    /// For a parameter, its label.
    definition: Point,
    /// The instructions outside cold code that read it.
    hot_uses: SmallVec<[Point; 4]>,
    last_use: Point,
}

pub struct Evictions {
    /// By temp. It is `NEVER` for one that keeps its register.
    points: Vec<Point>,
    /// By instruction, for each class of register.
    in_use: Vec<[i32; 2]>,
    /// By the jump that enters a loop: where the loop ends, and the temps that it takes back.
    pub taken_back: FxHashMap<Point, (Point, Vec<Temp>)>,
}

impl Evictions {
    pub fn is_ever_evicted(&self, temp: Temp) -> bool {
        self.points[temp.index()] != NEVER
    }

    pub fn is_evicted(&self, temp: Temp, at: Point) -> bool {
        self.points[temp.index()] < at
    }

    pub fn spare_registers(&self, ty: MachineType, at: Point) -> usize {
        REGISTERS[class_of(ty)].saturating_sub(self.in_use[at.index()][class_of(ty)] as usize)
    }
}

fn class_of(ty: MachineType) -> usize {
    usize::from(ty == MachineType::Float)
}

struct Walk<'a, S> {
    function: &'a Function,
    lifetimes: &'a Lifetimes,
    /// Whether a temp is stored at its definition in any case, so that no exit needs its register.
    is_stored: S,
    lives: Vec<Life>,
    /// By label, the first instruction that leads there.
    first_jumps: Vec<Point>,
    points: Vec<Point>,
}

pub fn plan(function: &Function, lifetimes: &Lifetimes, is_stored: impl Fn(Temp) -> bool) -> Evictions {
    let mut walk = Walk {
        function,
        lifetimes,
        is_stored,
        lives: vec![Life::default(); function.temps.len()],
        first_jumps: vec![NEVER; function.labels.len()],
        points: vec![NEVER; function.temps.len()],
    };
    walk.find_uses();
    walk.evict();
    let mut evictions =
        Evictions { in_use: walk.count_registers(), points: Vec::new(), taken_back: Default::default() };
    for &this in &lifetimes.loops {
        walk.take_back(this, &mut evictions);
    }
    Evictions { points: walk.points, ..evictions }
}

impl<'a, S: Fn(Temp) -> bool> Walk<'a, S> {
    fn instrs(&self) -> impl Iterator<Item = (Point, &'a Instr)> + use<'a, S> {
        let lifetimes = self.lifetimes;
        (0..).map(Point).zip(&self.function.instrs).filter(|(_, instr)| !lifetimes.is_dead(instr))
    }

    fn defined_by(&self, instr: &Instr) -> impl Iterator<Item = Temp> + use<'a, S> {
        let params = if let Instr::Bind(label) = *instr { self.function.params(label) } else { &[] };
        let lifetimes = self.lifetimes;
        params.iter().copied().chain(instr.result()).filter(|&temp| lifetimes[temp].is_used())
    }

    fn find_uses(&mut self) {
        let function = self.function;
        let mut is_cold = false;
        for (at, instr) in self.instrs() {
            let labels = match instr {
                Instr::Jump { label, .. } | Instr::JumpIf { target: Target::Label(label), .. } => {
                    std::slice::from_ref(label)
                }
                Instr::Switch { labels, .. } => &function.label_lists[labels.range()],
                _ => &[],
            };
            for label in labels {
                self.first_jumps[label.index()] = at.min(self.first_jumps[label.index()]);
            }
            if let Instr::Bind(label) = instr {
                is_cold = function.labels[label.index()].is_cold;
            }
            self.defined_by(instr).for_each(|temp| self.lives[temp.index()].definition = at);
            instr.for_each_input(function, |input| {
                let life = &mut self.lives[input.index()];
                life.last_use = at;
                if !is_cold && function.origin(input) == Origin::Computed {
                    life.hot_uses.push(at);
                }
            });
        }
    }

    /// The outermost loop around `at` that the temp is older than.
    fn loop_entered_by(&self, temp: Temp, at: Point) -> Option<&'a Loop> {
        let loops = &self.lifetimes.loops;
        let first = loops.partition_point(|this| this.start <= self.lives[temp.index()].definition);
        loops[first..].iter().take_while(|this| this.start <= at).find(|this| this.end >= at)
    }

    /// Until where the temp has a register, unless it is evicted.
    fn end_of(&self, temp: Temp) -> Point {
        let lifetime = self.lifetimes[temp];
        if lifetime.states > 0 && !(self.is_stored)(temp) {
            return lifetime.end;
        }
        let last_use = self.lives[temp.index()].last_use;
        self.loop_entered_by(temp, last_use).map_or(last_use, |this| this.end)
    }

    fn uses_between(&self, temp: Temp, start: Point, end: Point) -> &[Point] {
        let uses = &self.lives[temp.index()].hot_uses;
        &uses[uses.partition_point(|&at| at <= start)..uses.partition_point(|&at| at <= end.max(start))]
    }

    fn evict(&mut self) {
        let mut residents: [Vec<(Temp, Point)>; 2] = Default::default();
        let mut open_loops: Vec<Loop> = Vec::new();
        let mut is_cold = false;
        for (at, instr) in self.instrs() {
            if let Instr::Bind(label) = instr {
                is_cold = self.function.labels[label.index()].is_cold;
                open_loops.retain(|this| this.end > at);
                open_loops.extend(self.lifetimes.loop_at(at).filter(|this| this.end > at));
            }
            if matches!(instr, Instr::Call { .. }) && !is_cold {
                for residents in &mut residents {
                    residents.retain(|&(_, end)| end > at);
                    let stored: Vec<_> = residents.extract_if(.., |&mut (temp, _)| (self.is_stored)(temp)).collect();
                    stored.into_iter().for_each(|(temp, _)| self.evict_at(temp, at));
                }
            }
            for temp in self.defined_by(instr) {
                let class = class_of(self.function.ty(temp));
                let residents = &mut residents[class];
                residents.retain(|&(_, end)| end > at);
                residents.push((temp, self.end_of(temp)));
                while residents.len() > REGISTERS[class] && !is_cold {
                    let cost = |&index: &usize| self.cost_of_eviction(residents[index].0, at, open_loops.last());
                    let cheapest = (0..residents.len()).min_by_key(cost).expect("there are too many");
                    self.evict_at(residents.swap_remove(cheapest).0, at);
                }
            }
        }
    }

    /// First go the temps that the loop does not read, then those that it does not compute, and then those that wait longest.
    fn cost_of_eviction(&self, temp: Temp, at: Point, around: Option<&Loop>) -> (usize, Reverse<Point>) {
        let end = around.map_or(NEVER, |this| this.end);
        let next_use = Reverse(self.uses_between(temp, at, NEVER).first().copied().unwrap_or(NEVER));
        match around {
            Some(this) if self.lives[temp.index()].definition < this.start => {
                (2 * self.uses_between(temp, this.start, end).len(), next_use)
            }
            _ if self.uses_between(temp, at, end).is_empty() => (usize::from(!(self.is_stored)(temp)), next_use),
            _ => (usize::MAX, next_use),
        }
    }

    /// A temp that any part of a loop reads from its register has that register all round the loop.
    fn evict_at(&mut self, temp: Temp, at: Point) {
        self.points[temp.index()] = self.loop_entered_by(temp, at).map_or(at, |this| this.start);
    }

    fn count_registers(&self) -> Vec<[i32; 2]> {
        let mut counts = vec![[0; 2]; self.function.instrs.len()];
        for (at, instr) in self.instrs() {
            for temp in self.defined_by(instr) {
                let class = class_of(self.function.ty(temp));
                counts[at.index()][class] += 1;
                counts[self.end_of(temp).min(self.points[temp.index()]).max(at).index()][class] -= 1;
            }
        }
        for index in 1..counts.len() {
            counts[index] = [0, 1].map(|class| counts[index][class] + counts[index - 1][class]);
        }
        counts
    }

    fn take_back(&self, this: Loop, evictions: &mut Evictions) {
        let entry = Point(this.start.0 - 1);
        let Some(body) = self.function.instrs.get(this.start.index()..=this.end.index()) else { return };
        // What is loaded before the entry must dominate all the body.
        let is_plain = |instr: &Instr| match *instr {
            Instr::Bind(label) if label == this.header => self.first_jumps[label.index()] == entry,
            Instr::Bind(label) => {
                self.first_jumps[label.index()] >= this.start && !self.function.labels[label.index()].is_loop
            }
            _ => true,
        };
        if this.has_calls || !body.iter().all(is_plain) {
            return;
        }
        let mut wanted = Vec::new();
        for instr in body.iter().filter(|instr| !self.lifetimes.is_dead(instr)) {
            instr.for_each_input(self.function, |input| wanted.push(input));
        }
        let uses = |temp: Temp| self.uses_between(temp, this.start, this.end).len();
        wanted.retain(|&temp| {
            self.points[temp.index()] <= this.start
                && self.lives[temp.index()].definition < this.start
                && uses(temp) > 0
        });
        wanted.sort_unstable_by_key(|&temp| (Reverse(uses(temp)), temp));
        wanted.dedup();
        let in_use = &mut evictions.in_use[this.start.index()..=this.end.index()];
        wanted.retain(|&temp| {
            let class = class_of(self.function.ty(temp));
            let fits = in_use.iter().all(|counts| (counts[class] as usize) < REGISTERS[class]);
            in_use.iter_mut().filter(|_| fits).for_each(|counts| counts[class] += 1);
            fits
        });
        evictions.taken_back.insert(entry, (this.end, wanted));
    }
}
