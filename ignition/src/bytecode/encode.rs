//! From a listing to bytes.
//!
//! A jump's width depends on its distance, which depends on the widths of the jumps in between. Every jump starts
//! wide enough for any distance in the function and can only shrink, so the layout is valid after each round, and
//! stopping after a fixed number of rounds keeps the time linear at the price of a rare needless prefix.

use super::operand::width_of;
use super::{Bytecode, BytecodeOffset, Handler, JumpTable, Label, Line, Listing, Op, Opcode};

const RELAXATION_ROUNDS: usize = 4;

fn encoded_size(opcode: Opcode, width: usize) -> u32 {
    (opcode.size(width) + usize::from(width > 1)) as u32
}

/// A jump or a label. What lies between two of them has a size that never changes.
struct Mark {
    fixed_bytes_before: u32,
    kind: MarkKind,
}

enum MarkKind {
    Label(Label),
    Jump { opcode: Opcode, target: Label, width: usize, offset: u32 },
}

struct Layout {
    marks: Vec<Mark>,
    labels: Vec<BytecodeOffset>,
    /// Of the bytecodes that are no jumps.
    widths: Vec<u8>,
    fixed_bytes: u32,
}

impl Layout {
    fn new(listing: &Listing) -> Layout {
        let mut marks = Vec::with_capacity(2 * listing.label_count as usize);
        let mut fixed_bytes = 0;
        let mut widths = Vec::with_capacity(listing.lines.len());
        for line in &listing.lines {
            let kind = match *line {
                Line::Blank => continue,
                Line::Label(label) => MarkKind::Label(label),
                Line::Op(Op { instr, .. }) => match instr.target() {
                    Some(target) => MarkKind::Jump { opcode: instr.opcode(), target, width: 4, offset: 0 },
                    None => {
                        let width = instr.width();
                        widths.push(width as u8);
                        fixed_bytes += encoded_size(instr.opcode(), width);
                        continue;
                    }
                },
            };
            marks.push(Mark { fixed_bytes_before: fixed_bytes, kind });
        }
        let labels = vec![BytecodeOffset(0); listing.label_count as usize];
        let mut layout = Layout { marks, labels, widths, fixed_bytes };
        layout.place();
        for _ in 0..RELAXATION_ROUNDS {
            if !layout.shrink() {
                break;
            }
            layout.place();
        }
        layout
    }

    fn place(&mut self) {
        let mut jump_bytes = 0;
        for mark in &mut self.marks {
            let here = mark.fixed_bytes_before + jump_bytes;
            match &mut mark.kind {
                MarkKind::Label(label) => self.labels[label.index()] = BytecodeOffset(here),
                MarkKind::Jump { opcode, width, offset, .. } => {
                    *offset = here;
                    jump_bytes += encoded_size(*opcode, *width);
                }
            }
        }
    }

    fn shrink(&mut self) -> bool {
        let mut changed = false;
        for mark in &mut self.marks {
            if let MarkKind::Jump { target, width: width @ 2.., offset, .. } = &mut mark.kind {
                // The opcode is behind the prefix.
                let needed = width_of(self.labels[target.index()].0.abs_diff(*offset + 1));
                changed |= needed < *width;
                *width = needed.min(*width);
            }
        }
        changed
    }

    fn jump_widths(&self) -> impl Iterator<Item = usize> {
        self.marks.iter().filter_map(|mark| match mark.kind {
            MarkKind::Jump { width, .. } => Some(width),
            MarkKind::Label(_) => None,
        })
    }
}

pub fn encode(listing: &Listing) -> Bytecode {
    let layout = Layout::new(listing);
    let offset_of = |label: Label| layout.labels[label.index()];
    let mut jump_widths = layout.jump_widths();
    let mut other_widths = layout.widths.iter().map(|&width| usize::from(width));
    let mut bytes = Vec::with_capacity(layout.fixed_bytes as usize + 3 * layout.marks.len());
    let mut positions: Vec<(BytecodeOffset, u32)> = Vec::with_capacity(listing.lines.len());
    let mut handlers: Vec<Handler> = Vec::new();
    let mut open_handler = None;
    for line in &listing.lines {
        let Line::Op(Op { instr, position, handler, .. }) = *line else { continue };
        let start = BytecodeOffset(bytes.len() as u32);
        let opcode = instr.opcode();
        let target = instr.target();
        let width = if target.is_some() { jump_widths.next() } else { other_widths.next() };
        let width = width.expect("the layout has each bytecode");
        match width {
            1 => {}
            2 => bytes.push(Opcode::Wide as u8),
            _ => bytes.push(Opcode::ExtraWide as u8),
        }
        debug_assert!(target.is_none_or(|label| (offset_of(label) <= start) == (opcode == Opcode::JumpLoop)));
        let distance = target.map_or(0, |label| offset_of(label).0.abs_diff(bytes.len() as u32));
        bytes.push(opcode as u8);
        instr.encode_operands(width, distance, &mut bytes);

        if positions.last().is_none_or(|&(_, last)| last != position) {
            positions.push((start, position));
        }
        if opcode.can_throw() {
            let end = BytecodeOffset(bytes.len() as u32);
            match (handler, handlers.last_mut()) {
                (Some(_), Some(last)) if handler == open_handler => last.end = end,
                (Some(label), _) => handlers.push(Handler { start, end, target: offset_of(label) }),
                (None, _) => {}
            }
            open_handler = handler;
        }
    }
    let resolve = |table: &JumpTable<Label>| JumpTable {
        first: table.first,
        targets: table.targets.iter().copied().map(offset_of).collect(),
    };
    Bytecode {
        // Copies, since shrinking in place would leave small holes between tables that last.
        bytes: bytes.as_slice().into(),
        register_count: listing.register_count,
        jump_tables: listing.jump_tables.iter().map(resolve).collect(),
        handlers: handlers.into(),
        positions: positions.as_slice().into(),
    }
}
