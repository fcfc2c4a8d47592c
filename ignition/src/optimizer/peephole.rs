//! Rewrites each jump by what it lands on and what follows it.
//!
//! The sweep runs backward, so whatever a forward jump lands on is already in its final form, and a chain of jumps
//! collapses in one step for each link.

use crate::bytecode::{Instr, Label, Line, Listing};

/// The first bytecode at or after some point, by the index of its line. `None` if a loop starts first: going
/// straight to where that bytecode leads would enter the loop by a side door.
type Landing = Option<usize>;

pub(super) fn run(listing: &mut Listing) {
    let lines = &mut listing.lines;
    let mut landings: Vec<Landing> = vec![None; listing.label_count as usize];
    let mut is_header = vec![false; listing.label_count as usize];
    let (mut next, mut after_next): (Landing, Landing) = (None, None);
    let mut next_is_labelled = false;
    for index in (0..lines.len()).rev() {
        let mut op = match lines[index] {
            Line::Op(op) => op,
            Line::Label(label) => {
                next = next.filter(|_| !is_header[label.index()]);
                landings[label.index()] = next;
                next_is_labelled = true;
                continue;
            }
            Line::Blank => continue,
        };
        if let Instr::JumpLoop { target } = op.instr {
            is_header[target.index()] = true;
        } else if let Some(target) = op.instr.target() {
            let landing = landings[target.index()];
            if landing.is_some() && landing == next {
                lines[index] = Line::Blank;
                continue;
            }
            if let (Some(line), Some(Instr::Jump { target: beyond })) = (next, instr_at(lines, next))
                && (landing.is_some() && landing == after_next && !next_is_labelled)
                && let Some(inverse) = inverse(op.instr, beyond)
            {
                op.instr = inverse;
                lines[line] = Line::Blank;
                next = after_next;
            } else if let Some(there) = instr_at(lines, landing) {
                op.instr = shortcut(op.instr, there);
            }
            lines[index] = Line::Op(op);
        }
        (next, after_next, next_is_labelled) = (Some(index), next, false);
    }
}

fn instr_at(lines: &[Line], landing: Landing) -> Option<Instr<Label>> {
    match lines[landing?] {
        Line::Op(op) => Some(op.instr),
        Line::Label(_) | Line::Blank => None,
    }
}

/// What `jump` can become, given that it lands on `there`.
fn shortcut(mut jump: Instr<Label>, there: Instr<Label>) -> Instr<Label> {
    if let (Instr::Jump { .. }, Instr::Return {} | Instr::ReturnOrThis {}) = (jump, there) {
        return there;
    }
    // Jumps leave the accumulator alone, so a second test of the same kind has the same outcome.
    let always_jumps = matches!(there, Instr::Jump { .. }) || there.opcode() == jump.opcode();
    if always_jumps && let (Some(target), Some(beyond)) = (jump.target_mut(), there.target()) {
        *target = beyond;
    }
    jump
}

/// The jump to `target` that is taken exactly when `jump` is not.
fn inverse(jump: Instr<Label>, target: Label) -> Option<Instr<Label>> {
    use Instr::*;
    Some(match jump {
        JumpIfTrue { feedback, .. } => JumpIfFalse { target, feedback },
        JumpIfFalse { feedback, .. } => JumpIfTrue { target, feedback },
        JumpIfUndefined { .. } => JumpIfNotUndefined { target },
        JumpIfNotUndefined { .. } => JumpIfUndefined { target },
        JumpIfNullish { .. } => JumpIfNotNullish { target },
        JumpIfNotNullish { .. } => JumpIfNullish { target },
        JumpIfHole { .. } => JumpIfNotHole { target },
        JumpIfNotHole { .. } => JumpIfHole { target },
        _ => return None,
    })
}
