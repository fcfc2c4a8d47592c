//! Quantifiers. A run of one class leaves at most one choice however long it is, so as many loops as can be become runs.

use super::{Compiler, Context};
use crate::analysis::Slots;
use crate::program::{Instruction, Pc, Register, Run};
use crate::tree::{ClassId, Node, NodeId, Repeat, UNBOUNDED};

impl Compiler<'_> {
    pub(super) fn repeat(&mut self, repeat: &Repeat, context: Context) {
        let &Repeat { body, min, max, greedy, .. } = repeat;
        let facts = self.facts[body.index()];
        if max == 0 || facts.max_length == 0 {
            // Optional iterations would be empty, so they fail; required ones would all be alike.
            if min > 0 {
                self.visit(body, context);
            }
        } else if let (&Node::Class(class), false) = (&self.tree.nodes[body.index()], context.backward) {
            self.class_run(Run { class, min, max }, greedy, context);
        } else if let &Node::Capture { body: inner, .. } = &self.tree.nodes[body.index()]
            && let Node::Class(class) = self.tree.nodes[inner.index()]
            && !context.backward
        {
            self.captured_run(class, repeat, context);
        } else if let Some((class, others)) = self.split_off_class(repeat, context) {
            self.loop_of_runs(class, &others, min, context);
        } else {
            self.general_loop(repeat, context);
        }
    }

    fn class_run(&mut self, run: Run, greedy: bool, context: Context) {
        if context.is_sure && !greedy {
            return self.emit(Instruction::Possessive(Run { max: run.min, ..run }));
        }
        if context.is_sure || run.min == run.max || self.slots_of(run.class) & context.follow == Slots::NONE {
            return self.emit(Instruction::Possessive(run));
        }
        let follow = self.guard(context.follow, Slots::NONE);
        self.emit(if greedy { Instruction::Greedy { run, follow } } else { Instruction::Lazy { run, follow } });
    }

    /// `(c)+` as `c*(c)`, since only the last capture counts.
    fn captured_run(&mut self, class: ClassId, repeat: &Repeat, context: Context) {
        let &Repeat { body, min, max, greedy, .. } = repeat;
        let members = self.slots_of(class);
        let [top, exit] = [(); 2].map(|()| self.label());
        if min == 0 {
            let fork = self.loop_fork(greedy, (members, top), (context.follow, exit));
            self.emit(fork);
        }
        self.bind(top);
        if max > 1 {
            let run = Run { class, min: min.saturating_sub(1), max: if max == UNBOUNDED { max } else { max - 1 } };
            self.class_run(run, greedy, Context { follow: members, is_sure: false, ..context });
        }
        self.visit(body, Context { needs_undo: true, ..context });
        self.bind(exit);
    }

    /// The choice between another iteration and the exit, each with the slots at which it can start.
    fn loop_fork(&mut self, greedy: bool, iteration: (Slots, Pc), exit: (Slots, Pc)) -> Instruction {
        let (first, second) = if greedy { (iteration, exit) } else { (exit, iteration) };
        Instruction::Fork { guard: self.guard(first.0, second.0), first: first.1, second: second.1 }
    }

    /// For a loop such as `(?:[^"\\]|\\.)*`: the alternative that is a class, and the others, which never start as it does.
    fn split_off_class(&self, repeat: &Repeat, context: Context) -> Option<(ClassId, Vec<NodeId>)> {
        let Node::Alternatives(options) = &self.tree.nodes[repeat.body.index()] else { return None };
        let is_plain = repeat.greedy && repeat.min <= 1 && repeat.max == UNBOUNDED && repeat.captures.is_empty();
        if !is_plain || context.backward || self.facts[repeat.body.index()].min_length == 0 {
            return None;
        }
        let (index, class) =
            options.iter().enumerate().find_map(|(index, option)| match self.tree.nodes[option.index()] {
                Node::Class(class) => Some((index, class)),
                _ => None,
            })?;
        let others = [&options[..index], &options[index + 1..]].concat();
        (self.consumed_by(&others) & self.slots_of(class) == Slots::NONE).then_some((class, others))
    }

    /// `(?:c|x)*` as `c*(?:xc*)*`, which has the same paths in the same order, and one choice for each run of `c`.
    fn loop_of_runs(&mut self, class: ClassId, others: &[NodeId], min: u32, context: Context) {
        let members = self.slots_of(class);
        let enter = self.consumed_by(others);
        let [single, head, top, exit] = [(); 4].map(|()| self.label());
        if min == 1 {
            let guard = self.guard(members, enter);
            self.emit(Instruction::Fork { guard, first: single, second: top });
            self.bind(single);
            self.emit(Instruction::Class(class));
        }
        self.bind(head);
        self.class_run(
            Run { class, min: 0, max: UNBOUNDED },
            true,
            Context { follow: context.follow | enter, ..context },
        );
        let fork = self.loop_fork(true, (enter, top), (context.follow, exit));
        self.emit(fork);
        self.bind(top);
        self.alternatives(others, Context { follow: context.follow | enter | members, ..context });
        self.emit(Instruction::Jump(head));
        self.bind(exit);
    }

    /// The specification's RepeatMatcher, less the parts that this loop cannot need.
    fn general_loop(&mut self, repeat: &Repeat, context: Context) {
        let &Repeat { body, min, max, greedy, .. } = repeat;
        let facts = self.facts[body.index()];
        let enter = if context.backward { Slots::ALL } else { facts.consumes };
        let [head, top, exit] = [(); 3].map(|()| self.label());
        let fork = self.loop_fork(greedy, (enter, top), (context.follow, exit));
        let mark = (facts.min_length == 0).then(|| self.registers(1));
        let is_counted = min > 1 || (max > 1 && max != UNBOUNDED) || (min == 1 && mark.is_some());
        let counter = is_counted.then(|| self.registers(1));

        if let Some(counter) = counter {
            let optional = self.label();
            self.emit(Instruction::ResetCounter(counter));
            self.bind(head);
            self.jump_if_below(counter, min, top);
            self.jump_if_below(counter, max, optional);
            self.emit(Instruction::Jump(exit));
            self.bind(optional);
            self.emit(fork);
        } else if min == 0 {
            self.emit(fork);
        }
        self.bind(top);
        if let Some(mark) = mark {
            self.emit(Instruction::SaveUndoable(mark));
        }
        let mut follow = context.follow;
        if max > 1 {
            self.clear_captures(repeat);
            follow = follow | enter;
        }
        let is_sure = context.is_sure && min <= 1 && mark.is_none();
        self.visit(body, Context { follow, is_sure, needs_undo: true, ..context });
        if let Some(mark) = mark {
            let checked = self.label();
            if let Some(counter) = counter {
                self.jump_if_below(counter, min, checked);
            }
            self.emit(Instruction::RequireProgress(mark));
            self.bind(checked);
        }
        if let Some(counter) = counter {
            self.emit(Instruction::Increment(counter));
            self.emit(Instruction::Jump(head));
        } else if max > 1 {
            self.emit(fork);
        }
        self.bind(exit);
    }

    fn jump_if_below(&mut self, counter: Register, bound: u32, target: Pc) {
        if bound > 0 {
            self.emit(Instruction::JumpIfBelow { counter, bound, target });
        }
    }

    fn clear_captures(&mut self, repeat: &Repeat) {
        let mut captures = repeat.captures.clone();
        // A group around the whole body is written again anyway; only a backreference could tell.
        if matches!(self.tree.nodes[repeat.body.index()], Node::Capture { .. }) && self.tree.references.is_empty() {
            captures.start += 1;
        }
        if !captures.is_empty() {
            self.emit(Instruction::Clear {
                from: Register::new(2 * captures.start),
                to: Register::new(2 * captures.end),
            });
        }
    }

    fn slots_of(&self, class: ClassId) -> Slots {
        Slots::of_ranges(self.tree.classes[class.index()].ranges())
    }

    fn consumed_by(&self, nodes: &[NodeId]) -> Slots {
        nodes.iter().fold(Slots::NONE, |slots, node| slots | self.facts[node.index()].consumes)
    }
}
