//! Removes the bytecodes that nothing reaches, and the labels that nothing refers to.
//!
//! One forward sweep is enough: the only backward jump goes to the header of its own loop, and was reached through it.

use crate::bytecode::{Instr, Line, Listing};

pub(super) fn run(listing: &mut Listing) {
    let Listing { lines, jump_tables, label_count, .. } = listing;
    let mut is_target = vec![false; *label_count as usize];
    let mut live_tables = Vec::new();
    let mut reachable = true;
    for line in lines.iter_mut() {
        match line {
            Line::Label(label) => reachable |= is_target[label.index()],
            Line::Op(op) if reachable => {
                op.targets(jump_tables).chain(op.handler).for_each(|label| is_target[label.index()] = true);
                if let Instr::Switch { table, .. } = &mut op.instr {
                    live_tables.push(jump_tables[table.index()].clone());
                    table.0 = live_tables.len() as u32 - 1;
                }
                reachable = op.instr.opcode().falls_through();
            }
            Line::Op(_) | Line::Blank => *line = Line::Blank,
        }
    }
    *jump_tables = live_tables;
    lines.retain(|line| match line {
        Line::Op(_) => true,
        Line::Label(label) => is_target[label.index()],
        Line::Blank => false,
    });
}
