//! Which homes the collector must read at each safepoint.
//!
//! A [lifetime](super::lifetimes) will not do for this. It takes in branches that have no use for the temp, and one of
//! those may be a loop or a call that never ends. So here is true liveness, from one backward walk with a bit for each
//! home. Temps that share a home are never live together, so they can share its bit. In SSA form, what is live at a
//! loop's header is live in all of the loop, which spares a second walk.

use super::{Function, Instr, Label, Lifetimes, MachineType, Point, Target, Temp};

/// For each 64 words of the area in turn, the live ones at each safepoint.
pub fn find(function: &Function, lifetimes: &Lifetimes, homes: &[u32], area_words: u32) -> Vec<u64> {
    let groups = if function.safepoints.is_empty() { 0 } else { area_words.div_ceil(u64::BITS) };
    let walk = |group| Walk {
        function,
        lifetimes,
        homes,
        group,
        labels: vec![0; function.labels.len()],
        states: vec![None; function.exits.states.len()],
    };
    (0..groups).flat_map(|group| walk(group).run()).collect()
}

struct Walk<'a> {
    function: &'a Function,
    lifetimes: &'a Lifetimes,
    homes: &'a [u32],
    group: u32,
    /// What is live at each label, its parameters aside.
    labels: Vec<u64>,
    /// What each frame state names, its callers aside.
    states: Vec<Option<u64>>,
}

impl Walk<'_> {
    #[inline]
    fn bit(&self, temp: Temp) -> u64 {
        let word = self.homes[temp.index()];
        let counts = word != 0 && word / u64::BITS == self.group && self.function.ty(temp) == MachineType::Word;
        u64::from(counts) << (word % u64::BITS)
    }

    fn bits(&self, temps: impl IntoIterator<Item = Temp>) -> u64 {
        temps.into_iter().fold(0, |bits, temp| bits | self.bit(temp))
    }

    fn run(mut self) -> Vec<u64> {
        let Function { instrs, safepoints, .. } = self.function;
        let mut found = vec![0; safepoints.len()];
        let mut unvisited = safepoints.len();
        let mut live = 0;
        for (index, instr) in instrs.iter().enumerate().rev().filter(|(_, instr)| !self.lifetimes.is_dead(instr)) {
            let at = Point(index as u32);
            live &= !self.bits(instr.result());
            if unvisited > 0 && safepoints[unvisited - 1].at == at {
                unvisited -= 1;
                found[unvisited] = live;
            }
            if let Instr::Bind(label) = *instr {
                live &= !self.bits(self.function.params(label).iter().copied());
                self.labels[label.index()] = live;
                if self.function.labels[label.index()].is_loop {
                    let end = self.lifetimes.end_of_loops_from(at);
                    let count = safepoints[unvisited..].partition_point(|safepoint| safepoint.at < end);
                    found[unvisited..][..count].iter_mut().for_each(|inside| *inside |= live);
                }
                // Nothing runs into a label.
                live = 0;
            } else {
                live |= self.needed_by(instr) | self.needed_by_exit(instr);
            }
        }
        found
    }

    fn needed_by(&self, instr: &Instr) -> u64 {
        let at_label = |label: Label| self.labels[label.index()];
        let mut needed = match *instr {
            Instr::Jump { label, arguments } => {
                let pairs = self.function.params(label).iter().zip(self.function.list(arguments));
                let passed = pairs.filter(|&(&param, _)| self.lifetimes[param].is_used());
                return at_label(label) | self.bits(passed.map(|(_, &argument)| argument));
            }
            Instr::JumpIf { target: Target::Label(label), .. } => at_label(label),
            Instr::Switch { labels, .. } => {
                self.function.label_lists[labels.range()].iter().fold(0, |bits, &label| bits | at_label(label))
            }
            _ => 0,
        };
        instr.for_each_input(self.function, |input| needed |= self.bit(input));
        needed
    }

    fn needed_by_exit(&mut self, instr: &Instr) -> u64 {
        let Some(exit) = instr.exit() else { return 0 };
        let exits = &self.function.exits;
        let mut needed = self.bits(exits.actual_temp(exit));
        for (id, state) in exits.states_of(exit) {
            let named = self.states[id.index()].unwrap_or_else(|| self.bits(exits.temps_of(state)));
            needed |= *self.states[id.index()].insert(named);
        }
        needed
    }
}
