//! Bytecode before encoding: what the generator emits and the optimizers rewrite.

use super::{Instr, JumpTable, Label, Reg};

/// A function's bytecodes in order, with labels for jump targets.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub lines: Vec<Line>,
    pub jump_tables: Vec<JumpTable<Label>>,
    pub label_count: u32,
    pub register_count: u32,
    /// The entry sequence fills the registers below this one.
    pub first_local: Reg,
}

#[derive(Clone, Copy, Debug)]
pub enum Line {
    Op(Op),
    Label(Label),
    /// Stands where a line was removed, or where one may yet be needed.
    Blank,
}

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub instr: Instr<Label>,
    /// Its place in the source.
    pub position: u32,
    /// Where an exception goes. Only a bytecode that can throw has a handler.
    pub handler: Option<Label>,
    /// It assigns to a variable. That stays even if nothing reads it, since it may be how a program lets an object go.
    pub assigns_variable: bool,
}

impl Listing {
    pub fn instruction_count(&self) -> usize {
        self.lines.iter().filter(|line| matches!(line, Line::Op(_))).count()
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// Puts a bytecode between the headers of any two loops that would start at the same offset.
    pub fn separate_loop_headers(&mut self) {
        let mut is_header = vec![false; self.label_count as usize];
        let mut inner_header = None;
        let mut crowded = Vec::new();
        for (index, line) in self.lines.iter().enumerate().rev() {
            match *line {
                Line::Op(op) => {
                    inner_header = None;
                    if let Instr::JumpLoop { target } = op.instr {
                        is_header[target.index()] = true;
                    }
                }
                Line::Label(label) if is_header[label.index()] => crowded.extend(inner_header.replace(index)),
                Line::Label(_) | Line::Blank => {}
            }
        }
        if crowded.is_empty() {
            return;
        }
        let mut position = 0;
        for (index, line) in std::mem::take(&mut self.lines).into_iter().enumerate() {
            if let Line::Op(op) = line {
                position = op.position;
            } else if crowded.pop_if(|next| *next == index).is_some() {
                // The accumulator is never live at a header.
                let instr = Instr::LdaUndefined {};
                self.lines.push(Line::Op(Op { instr, position, handler: None, assigns_variable: false }));
            }
            self.lines.push(line);
        }
    }
}

impl Op {
    /// Everywhere that it may jump to, exceptions aside.
    #[inline(always)]
    pub fn targets<'a>(&self, tables: &'a [JumpTable<Label>]) -> impl Iterator<Item = Label> + use<'a> {
        let table: &[Label] = match self.instr {
            Instr::Switch { table, .. } => &tables[table.index()].targets,
            _ => &[],
        };
        self.instr.target().into_iter().chain(table.iter().copied())
    }
}
