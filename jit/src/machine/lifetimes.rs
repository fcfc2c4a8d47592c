//! For how long each temp is needed, as one stretch of the list of instructions.
//!
//! One backward walk finds each temp's last use, and the instructions whose results have none. A temp from before a loop
//! that is last used inside it is needed by the next round too, so its stretch is extended to the back edge. A stretch may
//! take in branches that have no use for the temp, which is good enough for registers and homes.

use super::{Function, Instr, Label, Origin, Point, Temp};

#[derive(Clone, Copy, Default)]
pub struct Lifetime {
    /// Its definition. For a label's parameter, the first jump that gives it a value.
    pub start: Point,
    /// Zero if nothing needs it.
    pub end: Point,
    /// How many frame states name it.
    pub states: u32,
}

impl Lifetime {
    #[inline]
    pub fn is_used(self) -> bool {
        self.end != Point(0)
    }

    #[inline]
    pub fn spans(self, at: Point) -> bool {
        self.start < at && at < self.end
    }
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub header: Label,
    pub start: Point,
    /// Its last back edge.
    pub end: Point,
    /// Those in cold code aside.
    pub has_calls: bool,
}

pub struct Lifetimes {
    temps: Vec<Lifetime>,
    labels: Vec<Point>,
    /// In the order of their headers.
    pub loops: Vec<Loop>,
    /// The calls outside cold code, in order.
    pub hot_calls: Vec<Point>,
}

impl Lifetimes {
    pub fn new(function: &Function) -> Lifetimes {
        let temps = vec![Lifetime::default(); function.temps.len()];
        let mut lifetimes = Lifetimes {
            temps,
            labels: vec![Point(0); function.labels.len()],
            loops: Vec::new(),
            hot_calls: Vec::new(),
        };
        lifetimes.walk(function);
        if !lifetimes.loops.is_empty() {
            lifetimes.extend_through_loops(function);
        }
        lifetimes
    }

    #[inline]
    pub fn point_of(&self, label: Label) -> Point {
        self.labels[label.index()]
    }

    /// The loop whose header is bound here.
    pub fn loop_at(&self, at: Point) -> Option<Loop> {
        self.loops.binary_search_by_key(&at, |this| this.start).ok().map(|index| self.loops[index])
    }

    /// Where the loop whose header is bound at `start` has ended, and so have all that begin inside it.
    pub fn end_of_loops_from(&self, start: Point) -> Point {
        let mut end = start;
        for this in &self.loops[self.loops.partition_point(|this| this.start < start)..] {
            if this.start > end {
                break;
            }
            end = end.max(this.end);
        }
        end
    }

    /// Whether the instruction can be left out.
    #[inline]
    pub fn is_dead(&self, instr: &Instr) -> bool {
        instr.pure_result().is_some_and(|result| !self[result].is_used())
    }

    #[inline]
    fn note_use(&mut self, temp: Temp, at: Point) {
        let lifetime = &mut self.temps[temp.index()];
        lifetime.end = lifetime.end.max(at);
    }

    fn walk(&mut self, function: &Function) {
        let exits = &function.exits;
        let mut is_state_seen = vec![false; exits.states.len()];
        // The calls up to here are sorted into hot and cold.
        let mut sorted_calls = 0;
        for (index, instr) in function.instrs.iter().enumerate().rev() {
            let at = Point(index as u32);
            if self.is_dead(instr) {
                continue;
            }
            if let Some(result) = instr.result() {
                self.temps[result.index()].start = at;
            }
            match *instr {
                Instr::Call { .. } => self.hot_calls.push(at),
                Instr::Jump { label, arguments } => {
                    self.note_jump(function, label, function.list(arguments), at);
                    continue;
                }
                Instr::Bind(label) => {
                    self.labels[label.index()] = at;
                    if function.labels[label.index()].is_cold {
                        self.hot_calls.truncate(sorted_calls);
                    }
                    sorted_calls = self.hot_calls.len();
                    if function.labels[label.index()].is_loop
                        && let Some(this) = self.loops.iter_mut().rfind(|open| open.header == label)
                    {
                        this.start = at;
                        this.has_calls = self.hot_calls.last().is_some_and(|&call| call < this.end);
                    }
                }
                _ => {}
            }
            instr.for_each_input(function, |input| self.note_use(input, at));
            let Some(exit) = instr.exit() else { continue };
            let actual = exits.actual_temp(exit);
            let states =
                exits.states_of(exit).take_while(|&(id, _)| !std::mem::replace(&mut is_state_seen[id.index()], true));
            for temp in states.flat_map(|(_, state)| exits.temps_of(state)).chain(actual) {
                self.note_use(temp, at);
                self.temps[temp.index()].states += 1;
            }
        }
        self.hot_calls.reverse();
        self.loops.sort_unstable_by_key(|this| this.start);
    }

    fn note_jump(&mut self, function: &Function, label: Label, arguments: &[Temp], at: Point) {
        let is_loop = function.labels[label.index()].is_loop;
        if is_loop && !self.loops.iter().rev().any(|known| known.header == label) {
            // If this is no back edge, nothing is: the loop ends before it starts.
            self.loops.push(Loop { header: label, start: at, end: at, has_calls: false });
        }
        for (&param, &argument) in function.params(label).iter().zip(arguments) {
            // A back edge is seen before the uses of its parameters.
            if is_loop || self[param].is_used() {
                self.temps[param.index()].start = at;
                self.note_use(param, at);
                self.note_use(argument, at);
            }
        }
    }

    fn extend_through_loops(&mut self, function: &Function) {
        let loops = &self.loops;
        for (lifetime, info) in self.temps.iter_mut().zip(&function.temps) {
            if info.origin != Origin::Computed {
                continue;
            }
            let first = loops.partition_point(|this| this.start <= lifetime.start);
            for this in &loops[first..] {
                if this.start > lifetime.end {
                    break;
                }
                lifetime.end = lifetime.end.max(this.end);
            }
        }
    }
}

impl std::ops::Index<Temp> for Lifetimes {
    type Output = Lifetime;

    #[inline]
    fn index(&self, temp: Temp) -> &Lifetime {
        &self.temps[temp.index()]
    }
}
