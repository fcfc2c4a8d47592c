//! When a temp is written to its home.
//!
//! Cranelift does not say where it keeps a value, so exits and the collector read our own copies. If each of them stored
//! all that it needs, code would grow as the product of calls and live values. So most temps that are needed in memory
//! more than a few times are stored once, where they are defined. After a call they are loaded from there too, which
//! spares Cranelift a second copy, and its allocator a long life. The others are stored *on demand*, out of line: that is
//! for the temps of a loop without calls, which should stay in registers.
//!
//! The collector pins what it finds in a home, so Cranelift's own copy of a pointer stays good across a safepoint.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use upshift_jit::machine::{Function, Instr, Label, Lifetimes, MachineType, Origin, Point, Temp};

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
    /// A loop without calls uses it, and would load it in each round.
    keeps_register: bool,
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
    /// What was defined before this may have been through a call.
    last_call: Point,
    /// Since the last call or label.
    reloaded: Vec<(Temp, Value)>,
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
        for (instr, start) in function.instrs.iter().zip(loop_starts).filter(|(_, start)| start.is_some()) {
            instr.for_each_input(function, |input| {
                plans[input.index()].keeps_register |= Some(lifetimes[input].start) < start
            });
        }
        Residence {
            plans,
            roots: Vec::new(),
            roots_at: vec![None; function.labels.len()],
            last_call: Point(0),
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

    pub fn enter(&mut self, label: Label, lifetimes: &Lifetimes, at: Point) {
        self.roots = self.roots_at[label.index()].take().unwrap_or_default();
        self.reloaded.clear();
        if lifetimes.loop_at(at).is_some_and(|this| this.has_calls) {
            self.last_call = at;
        }
    }

    pub fn clobber(&mut self, at: Point) {
        self.last_call = at;
        self.reloaded.clear();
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
            self.residence.reloaded.push((temp, value));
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
        let plan = self.residence.plans[temp.index()];
        let start = self.lifetimes[temp].start;
        let is_param = matches!(self.function.instrs[start.index()], Instr::Jump { .. });
        let was_clobbered = start.0 + u32::from(is_param) < self.residence.last_call.0;
        if !plan.is_stored_at_once || plan.keeps_register || !was_clobbered {
            return self.values[temp.index()].expect("its definition dominates");
        }
        const RECENT: usize = 16;
        if let Some(&(_, value)) = self.residence.reloaded.iter().rev().take(RECENT).find(|known| known.0 == temp) {
            return value;
        }
        let offset = self.homes.offset(temp);
        let value = self.cursor.ins().stack_load(I64, clif_type(self.function.ty(temp)), self.area, offset);
        self.residence.reloaded.push((temp, value));
        value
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
