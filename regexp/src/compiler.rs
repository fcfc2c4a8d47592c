//! From a tree and its facts to a [`Program`].
//!
//! Each node expands to a list of [`Step`]s, which go on a work stack in place of recursion. A node is told which
//! slots can follow it; from those come the guards that spare the matcher most of its choices. Until [`Compiler::link`],
//! every `Pc` in an instruction is the number of a label.

use std::collections::HashMap;

use crate::analysis::{Facts, SLOT_COUNT, Slots};
use crate::program::{Class, Guard, GuardId, Instruction, Pc, Program, Register, Run, Span, SwitchId, Words, WordsId};
use crate::text::units_of;
use crate::tree::{ClassId, Look, Node, NodeId, Repeat, Tree, UNBOUNDED};

/// With fewer alternatives, a chain of forks is as quick as a table.
const MIN_SWITCH_ALTERNATIVES: usize = 3;
/// A table takes a kilobyte, so a huge pattern does not get one for each group.
const MAX_SWITCHES: usize = 1024;
/// Fewer words than this are told apart more quickly by a switch and comparisons than by a trie.
const MIN_TRIE_WORDS: usize = 24;

pub fn compile(tree: &Tree, facts: &[Facts]) -> Program {
    let program = Program {
        code: Vec::new(),
        literals: Vec::new(),
        classes: tree.classes.iter().map(Class::new).collect(),
        guards: Vec::new(),
        switches: Vec::new(),
        words: Vec::new(),
        references: tree.references.clone(),
        capture_count: tree.capture_count,
        register_count: 2 * tree.capture_count,
        unicode: tree.unicode,
    };
    let mut compiler = Compiler { tree, facts, program, steps: Vec::new(), labels: Vec::new(), guards: HashMap::new() };
    compiler.run();
    compiler.link()
}

struct Compiler<'a> {
    tree: &'a Tree,
    facts: &'a [Facts],
    program: Program,
    steps: Vec<Step>,
    labels: Vec<Pc>,
    guards: HashMap<(Slots, Slots), GuardId>,
}

enum Step {
    Expand(NodeId, Context),
    Emit(Instruction),
    Bind(Pc),
}

#[derive(Clone, Copy)]
struct Context {
    /// The slots at which the rest of the match can start.
    follow: Slots,
    /// Whether the rest cannot fail, so that no choice made before it is ever resumed.
    is_sure: bool,
    backward: bool,
    /// Whether a capture here could be seen after its path has failed.
    needs_undo: bool,
}

/// One alternative, or several that are words.
struct Branch {
    step: Step,
    /// The slots at which it, and then the rest of the match, can start.
    first: Slots,
}

impl Compiler<'_> {
    fn run(&mut self) {
        let needs_undo = !self.tree.references.is_empty();
        let context = Context { follow: Slots::ALL, is_sure: true, backward: false, needs_undo };
        self.emit(Instruction::Match);
        self.visit(self.tree.root, context);
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Emit(instruction) => self.program.code.push(instruction),
                Step::Bind(label) => self.labels[label.index()] = Pc::new(self.program.code.len()),
                Step::Expand(node, context) => {
                    let height = self.steps.len();
                    self.expand(node, context);
                    self.steps[height..].reverse();
                }
            }
        }
    }

    fn expand(&mut self, node: NodeId, context: Context) {
        let backward = context.backward;
        match &self.tree.nodes[node.index()] {
            Node::Char(_) => self.literal(&[node], backward),
            &Node::Class(class) if backward => self.emit(Instruction::ClassBackward(class)),
            &Node::Class(class) => self.emit(Instruction::Class(class)),
            Node::Sequence(terms) => self.sequence(terms, context),
            Node::Alternatives(options) => self.alternatives(options, context),
            &Node::Capture { index, body } => {
                let save = if context.needs_undo { Instruction::SaveUndoable } else { Instruction::Save };
                self.emit(save(Register::new(2 * index + usize::from(backward))));
                self.visit(body, context);
                self.emit(save(Register::new(2 * index + usize::from(!backward))));
            }
            Node::Repeat(repeat) => self.repeat(repeat, context),
            &Node::Look { look, body } => self.look(look, body, context),
            &Node::Assert(assertion) => self.emit(Instruction::Assert(assertion)),
            &Node::Backreference { reference, case } => {
                self.emit(Instruction::Backreference { reference, case, backward })
            }
        }
    }

    fn literal(&mut self, chars: &[NodeId], backward: bool) {
        let pool = &mut self.program.literals;
        let start = pool.len();
        for node in chars {
            let Node::Char(c) = self.tree.nodes[node.index()] else { unreachable!("a literal is made of characters") };
            pool.extend(units_of(c));
        }
        let span = Span { start: start as u32, end: pool.len() as u32 };
        let instruction = match pool[start..] {
            _ if backward => Instruction::LiteralBackward(span),
            [unit] => Instruction::Unit(unit),
            _ => Instruction::Literal(span),
        };
        self.emit(instruction);
    }

    /// Goes from right to left, which is both the order of a lookbehind and the way that follow sets flow.
    fn sequence(&mut self, terms: &[NodeId], mut context: Context) {
        let tree = self.tree;
        let is_char = |node: &NodeId| matches!(tree.nodes[node.index()], Node::Char(_));
        let height = self.steps.len();
        for chunk in terms.chunk_by(|a, b| is_char(a) && is_char(b)).rev() {
            match *chunk {
                [term] => self.visit(term, context),
                _ => self.literal(chunk, context.backward),
            }
            context.follow = self.first(chunk[0], context);
            context.is_sure &= self.facts[chunk[0].index()].is_sure;
        }
        if !context.backward {
            self.steps[height..].reverse();
        }
    }

    fn branches(&mut self, options: &[NodeId], context: Context) -> Vec<Branch> {
        let tree = self.tree;
        let may_have_trie = options.len() >= MIN_TRIE_WORDS && !context.backward;
        let mut branches = Vec::new();
        for alike in options.chunk_by(|&a, &b| may_have_trie && Words::is_word(tree, a) && Words::is_word(tree, b)) {
            let singles = alike.iter().map(|&option| Branch {
                step: Step::Expand(option, Context { needs_undo: true, ..context }),
                first: self.first(option, context),
            });
            if alike.len() >= MIN_TRIE_WORDS
                && let Some(words) = Words::new(tree, alike)
            {
                let first = singles.fold(Slots::NONE, |slots, single| slots | single.first);
                let step = Step::Emit(Instruction::Words(WordsId::new(self.program.words.len())));
                self.program.words.push(words);
                branches.push(Branch { step, first });
            } else {
                branches.extend(singles);
            }
        }
        branches
    }

    fn alternatives(&mut self, options: &[NodeId], context: Context) {
        let options = self.branches(options, context);
        let firsts: Vec<Slots> = options.iter().map(|option| option.first).collect();
        let mut later = vec![Slots::NONE; options.len()];
        for index in (1..options.len()).rev() {
            later[index - 1] = later[index] | firsts[index];
        }
        let forks: Vec<Pc> = options.iter().map(|_| self.label()).collect();
        let bodies: Vec<Pc> = options.iter().map(|_| self.label()).collect();
        let end = self.label();

        if options.len() >= MIN_SWITCH_ALTERNATIVES && !context.backward && self.program.switches.len() < MAX_SWITCHES {
            let fail = self.label();
            let mut targets = [fail; SLOT_COUNT];
            for index in (0..options.len()).rev() {
                for slot in firsts[index].iter() {
                    targets[slot] = if later[index].contains(slot) { forks[index] } else { bodies[index] };
                }
            }
            self.emit(Instruction::Switch(SwitchId::new(self.program.switches.len())));
            self.program.switches.push(targets);
            self.bind(fail);
            self.emit(Instruction::Fail);
        }
        for (index, option) in options.into_iter().enumerate() {
            let next = forks.get(index + 1);
            self.bind(forks[index]);
            if let Some(&second) = next {
                let guard = self.guard(firsts[index], later[index]);
                self.emit(Instruction::Fork { guard, first: bodies[index], second });
            }
            self.bind(bodies[index]);
            self.steps.push(option.step);
            if next.is_some() {
                self.emit(Instruction::Jump(end));
            }
        }
        self.bind(end);
    }

    fn repeat(&mut self, repeat: &Repeat, context: Context) {
        let &Repeat { body, min, max, greedy, .. } = repeat;
        let facts = self.facts[body.index()];
        if max == 0 || facts.max_length == 0 {
            // Optional iterations would be empty, so they fail; required ones would all be alike.
            if min > 0 {
                self.visit(body, context);
            }
        } else if let (&Node::Class(class), false) = (&self.tree.nodes[body.index()], context.backward) {
            self.class_run(Run { class, min, max }, greedy, context);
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
        let guard = self.guard(enter, context.follow);
        self.emit(Instruction::Fork { guard, first: top, second: exit });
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
        let fork = match greedy {
            true => Instruction::Fork { guard: self.guard(enter, context.follow), first: top, second: exit },
            false => Instruction::Fork { guard: self.guard(context.follow, enter), first: exit, second: top },
        };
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

    fn look(&mut self, look: Look, body: NodeId, context: Context) {
        if let Node::Class(class) = self.tree.nodes[body.index()] {
            return self.emit(Instruction::Peek { class, look });
        }
        let Look { behind, negated } = look;
        let state = self.registers(2);
        let exit = self.label();
        self.emit(Instruction::LookStart { state, negated, exit });
        let needs_undo = context.needs_undo || negated;
        self.visit(body, Context { follow: Slots::ALL, is_sure: !behind, backward: behind, needs_undo });
        self.emit(if negated { Instruction::LookReject { state } } else { Instruction::LookAccept { state } });
        self.bind(exit);
    }

    /// The slots at which `node`, and then the rest of the match, can start.
    fn first(&self, node: NodeId, context: Context) -> Slots {
        if context.backward { Slots::ALL } else { self.facts[node.index()].first(context.follow) }
    }

    fn slots_of(&self, class: ClassId) -> Slots {
        Slots::of_ranges(self.tree.classes[class.index()].ranges())
    }

    fn consumed_by(&self, nodes: &[NodeId]) -> Slots {
        nodes.iter().fold(Slots::NONE, |slots, node| slots | self.facts[node.index()].consumes)
    }

    fn guard(&mut self, first: Slots, second: Slots) -> GuardId {
        *self.guards.entry((first, second)).or_insert_with(|| {
            self.program.guards.push(Guard::new(first, second));
            GuardId::new(self.program.guards.len() - 1)
        })
    }

    fn registers(&mut self, count: usize) -> Register {
        self.program.register_count += count;
        Register::new(self.program.register_count - count)
    }

    fn label(&mut self) -> Pc {
        self.labels.push(Pc::new(0));
        Pc::new(self.labels.len() - 1)
    }

    fn bind(&mut self, label: Pc) {
        self.steps.push(Step::Bind(label));
    }

    fn emit(&mut self, instruction: Instruction) {
        self.steps.push(Step::Emit(instruction));
    }

    fn visit(&mut self, node: NodeId, context: Context) {
        self.steps.push(Step::Expand(node, context));
    }

    /// Turns labels into addresses, and replaces a jump to another transfer of control with a copy of that.
    fn link(self) -> Program {
        let Compiler { mut program, labels, .. } = self;
        let resolve = |target: &mut Pc| *target = labels[target.index()];
        program.switches.iter_mut().flatten().for_each(resolve);
        let code = &mut program.code;
        for instruction in code.iter_mut() {
            match instruction {
                Instruction::Jump(target)
                | Instruction::JumpIfBelow { target, .. }
                | Instruction::LookStart { exit: target, .. } => resolve(target),
                Instruction::Fork { first, second, .. } => [first, second].into_iter().for_each(resolve),
                _ => {}
            }
        }
        for index in (0..code.len()).rev() {
            if let Instruction::Jump(target) = code[index]
                && let next @ (Instruction::Jump(_) | Instruction::Fork { .. } | Instruction::Match) =
                    code[target.index()]
            {
                code[index] = next;
            }
        }
        program
    }
}
