//! From a tree and its facts to a [`Program`].
//!
//! Each node expands to a list of [`Step`]s, which go on a work stack in place of recursion. A node is told which
//! slots can follow it; from those come the guards that spare the matcher most of its choices. Until [`Compiler::link`],
//! every `Pc` in an instruction is the number of a label.

mod repetition;

use std::collections::HashMap;

use crate::analysis::{Facts, SLOT_COUNT, Slots};
use crate::program::{Class, Guard, GuardId, Instruction, Pc, Program, Register, Span, SwitchId, Words, WordsId};
use crate::text::units_of;
use crate::tree::{Look, Node, NodeId, Tree};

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
