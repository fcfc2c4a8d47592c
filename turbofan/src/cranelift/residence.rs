//! When a temp is written to its home.
//!
//! Cranelift does not say where it keeps a value, so exits and the collector read our own copies. If each of them stored
//! all that it needs, code would grow as the product of calls and live values. So most temps that are needed in memory
//! more than a few times are stored once, where they are defined. So are those that are [evicted](super::pressure) from
//! their registers, and loaded from there. The others are stored *on demand*, out of line: that is for the temps of a loop
//! without calls, which should stay in registers.
//!
//! The collector pins what it finds in a home, so Cranelift's own copy of a pointer stays good across a safepoint.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use upshift_jit::machine::{Function, Label, Lifetimes, MachineType, Origin, Point, Temp};

use super::pressure::{self, Evictions};
use super::{Translation, clif_type};

/// A temp that this many exits and safepoints need is stored at its definition.
const MANY_DEMANDS: usize = 8;
/// The same, for one that is defined in a loop without calls.
const TOO_MANY_DEMANDS: usize = 64;

#[derive(Clone, Copy, Default)]
struct Plan {
    is_stored_at_once: bool,
    /// It is a word that lives across a safepoint.
    is_root: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Root {
    temp: Temp,
    is_stored: bool,
}

pub struct Residence {
    plans: Vec<Plan>,
    /// The roots that are stored on demand, and are defined on every path to here.
    roots: Vec<Root>,
    /// The same for each label, over the edges so far.
    roots_at: Vec<Option<Vec<Root>>>,
    evictions: Evictions,
    /// Since the last call or label.
    reloaded: Vec<(Temp, Value)>,
    /// Likewise, the last constant that an address was based on.
    constant_base: Option<(u64, Value)>,
    /// What the last loop has taken back, and where that loop ends.
    taken_back: (Point, Vec<(Temp, Value)>),
}

impl Residence {
    pub fn new(function: &Function, lifetimes: &Lifetimes) -> Residence {
        let loop_starts = starts_of_loops_without_calls(function, lifetimes);
        let safepoints: Vec<Point> = function.safepoints.iter().map(|safepoint| safepoint.at).collect();
        let mut plans = vec![Plan::default(); function.temps.len()];
        for (temp, plan) in (0..).map(Temp).zip(&mut plans) {
            let lifetime = lifetimes[temp];
            if function.origin(temp) != Origin::Computed || !lifetime.is_used() {
                continue;
            }
            let crossed = |points: &[Point]| {
                points
                    .partition_point(|&at| at < lifetime.end)
                    .saturating_sub(points.partition_point(|&at| at <= lifetime.start))
            };
            let safepoints = if function.ty(temp) == MachineType::Word { crossed(&safepoints) } else { 0 };
            let demands = safepoints + lifetime.states as usize;
            // A loop's parameter starts at the jump just before it.
            let is_in_tight_loop = loop_starts[lifetime.start.index() + 1].is_some();
            plan.is_root = safepoints > 0;
            // One store before a loop is cheaper than the register that its exits would take from it.
            let next_loop =
                lifetimes.loops.get(lifetimes.loops.partition_point(|this| this.start.0 <= lifetime.start.0 + 1));
            plan.is_stored_at_once = if next_loop.is_some_and(|this| this.start < this.end && this.end <= lifetime.end)
            {
                demands > 0
            } else if is_in_tight_loop {
                demands >= TOO_MANY_DEMANDS
            } else {
                demands >= MANY_DEMANDS || demands > 0 && crossed(&lifetimes.hot_calls) > 0
            };
        }
        let evictions = pressure::plan(function, lifetimes, |temp| plans[temp.index()].is_stored_at_once);
        for (temp, plan) in (0..).map(Temp).zip(&mut plans) {
            plan.is_stored_at_once |= evictions.is_ever_evicted(temp);
        }
        Residence {
            plans,
            roots: Vec::new(),
            roots_at: vec![None; function.labels.len()],
            evictions,
            constant_base: None,
            taken_back: Default::default(),
            reloaded: Vec::new(),
        }
    }

    pub fn is_stored_at_once(&self, temp: Temp) -> bool {
        self.plans[temp.index()].is_stored_at_once
    }

    pub fn note_edge(&mut self, label: Label, lifetimes: &Lifetimes, at: Point) {
        self.roots.retain(|root| lifetimes[root.temp].end > at);
        let Some(common) = &mut self.roots_at[label.index()] else {
            self.roots_at[label.index()] = Some(self.roots.clone());
            return;
        };
        common.retain_mut(|theirs| {
            let ours = self.roots.iter().find(|ours| ours.temp == theirs.temp);
            theirs.is_stored &= ours.is_some_and(|ours| ours.is_stored);
            ours.is_some()
        });
    }

    pub fn enter(&mut self, label: Label) {
        self.roots = self.roots_at[label.index()].take().unwrap_or_default();
        self.forget_loads();
    }

    pub fn forget_loads(&mut self) {
        self.reloaded.clear();
        self.constant_base = None;
    }
}

/// For each instruction, and one past the last: the start of the outermost such loop around it.
fn starts_of_loops_without_calls(function: &Function, lifetimes: &Lifetimes) -> Vec<Option<Point>> {
    let mut starts = vec![None; function.instrs.len() + 1];
    for this in lifetimes.loops.iter().filter(|this| !this.has_calls && !function.labels[this.header.index()].is_cold) {
        if starts[this.start.index()].is_none() {
            starts[this.start.index()..=this.end.index()].fill(Some(this.start));
        }
    }
    starts
}

impl Translation<'_, '_> {
    pub(super) fn define(&mut self, temp: Temp, value: Value) {
        self.values[temp.index()] = Some(value);
        let plan = self.residence.plans[temp.index()];
        if plan.is_stored_at_once {
            self.store_at_home(temp);
        } else if plan.is_root {
            self.residence.roots.push(Root { temp, is_stored: false });
        }
    }

    pub(super) fn store_at_home(&mut self, temp: Temp) {
        let value = self.values[temp.index()].expect("its definition dominates");
        let offset = self.homes.offset(temp);
        self.cursor.ins().stack_store(I64, value, self.area, offset);
    }

    pub(super) fn fetch(&mut self, temp: Temp) -> Value {
        let Residence { evictions, reloaded, taken_back: (loop_end, taken_back), .. } = &self.residence;
        if !evictions.is_evicted(temp, self.at) {
            return self.values[temp.index()].expect("its definition dominates");
        }
        let ty = self.function.ty(temp);
        let recent = reloaded.iter().rev().take(1 + evictions.spare_registers(ty, self.at));
        let mut known = recent.chain(taken_back.iter().filter(|_| self.at <= *loop_end));
        if let Some(&(_, value)) = known.find(|known| known.0 == temp) {
            return value;
        }
        let value = self.load_from_home(temp);
        self.residence.reloaded.push((temp, value));
        value
    }

    /// The temp, as the base of an address. Accesses to one constant buffer share a register, where there is one to spare.
    pub(super) fn base(&mut self, temp: Temp) -> Value {
        let Origin::Bits(bits) = self.function.origin(temp) else { return self.value(temp) };
        let has_room = self.residence.evictions.spare_registers(MachineType::Word, self.at) > 0;
        let known = self.residence.constant_base.filter(|&(known, _)| known == bits && has_room);
        let value = known.map_or_else(|| self.value(temp), |(_, value)| value);
        self.residence.constant_base = Some((bits, value));
        value
    }

    fn load_from_home(&mut self, temp: Temp) -> Value {
        let offset = self.homes.offset(temp);
        self.cursor.ins().stack_load(I64, clif_type(self.function.ty(temp)), self.area, offset)
    }

    /// Before a jump, which may enter a loop.
    pub(super) fn take_back_registers(&mut self) {
        let Some((end, temps)) = self.residence.evictions.taken_back.remove(&self.at) else { return };
        let values = temps.into_iter().map(|temp| (temp, self.load_from_home(temp))).collect();
        self.residence.taken_back = (end, values);
    }

    /// Before a safepoint.
    pub(super) fn bring_words_home(&mut self) {
        for index in 0..self.residence.roots.len() {
            let Root { temp, is_stored } = self.residence.roots[index];
            if !is_stored && self.lifetimes[temp].end > self.at {
                self.store_at_home(temp);
                self.residence.roots[index].is_stored = true;
            }
        }
    }
}
