//! Removes needless `Ldar`, `Star` and `Mov`, and closes the gaps in the frame.
//!
//! A forward sweep numbers the values between two labels. It drops transfers whose destination holds the value
//! already, and makes operands name the lowest register that holds theirs. That leaves copies that nobody reads,
//! which a backward sweep removes.

use crate::bytecode::{Instr, Label, Line, Listing, Op, Reg, RegOperand, Use};

pub(super) fn run(listing: &mut Listing) {
    let has_loops = forward_copies(listing);
    remove_dead_transfers(listing, has_loops);
    compact_frame(listing);
}

/// Value numbers. Those below `first_valid` are from before the last label, and mean nothing now.
struct Values {
    in_register: Vec<usize>,
    in_accumulator: usize,
    /// For each value, the lowest register that it was stored in, which may have been overwritten since.
    homes: Vec<Option<Reg>>,
    first_valid: usize,
}

impl Values {
    fn fresh(&mut self) -> usize {
        self.homes.push(None);
        self.homes.len() - 1
    }

    fn forget_all(&mut self) {
        self.in_accumulator = self.fresh();
        self.first_valid = self.in_accumulator;
    }

    fn value_in(&mut self, register: Reg) -> usize {
        if self.in_register[register.index()] < self.first_valid {
            let value = self.fresh();
            self.store(value, register);
        }
        self.in_register[register.index()]
    }

    fn home(&self, value: usize) -> Option<Reg> {
        self.homes[value].filter(|home| self.in_register[home.index()] == value)
    }

    /// Returns whether that changes anything.
    fn store(&mut self, value: usize, register: Reg) -> bool {
        self.homes[value] = Some(self.home(value).map_or(register, |home| home.min(register)));
        std::mem::replace(&mut self.in_register[register.index()], value) != value
    }

    fn canonicalize(&self, register: &mut Reg) {
        let value = self.in_register[register.index()];
        if value >= self.first_valid {
            *register = self.home(value).unwrap_or(*register);
        }
    }
}

/// Returns whether the function has loops.
fn forward_copies(listing: &mut Listing) -> bool {
    let in_register = vec![0; listing.register_count as usize];
    let mut homes = Vec::with_capacity(listing.lines.len());
    homes.push(None);
    let mut values = Values { in_register, in_accumulator: 0, homes, first_valid: 0 };
    values.forget_all();
    let mut has_loops = false;
    for line in &mut listing.lines {
        let instr = match line {
            Line::Op(op) => &mut op.instr,
            Line::Label(_) => {
                values.forget_all();
                continue;
            }
            Line::Blank => continue,
        };
        let mut written = None;
        instr.visit_registers(|operand| match operand {
            RegOperand::Single(register, Use::Read) => values.canonicalize(register),
            RegOperand::Single(register, _) => written = Some(*register),
            RegOperand::List(list) if list.count == 1 => values.canonicalize(&mut list.first),
            RegOperand::List(_) => {}
        });
        let needed = match *instr {
            Instr::Ldar { src } => {
                let value = values.value_in(src);
                std::mem::replace(&mut values.in_accumulator, value) != value
            }
            Instr::Star { dst } => values.store(values.in_accumulator, dst),
            Instr::Mov { src, dst } => {
                let value = values.value_in(src);
                values.store(value, dst)
            }
            _ => {
                has_loops |= matches!(instr, Instr::JumpLoop { .. });
                if let Some(register) = written {
                    values.in_register[register.index()] = 0;
                }
                if instr.opcode().writes_accumulator() {
                    values.in_accumulator = values.fresh();
                }
                true
            }
        };
        if !needed {
            *line = Line::Blank;
        }
    }
    has_loops
}

/// A set of the accumulator and the frame's highest registers, where the temporaries are. The others count as live.
type LiveSet = u128;
const ACCUMULATOR: LiveSet = 1 << TRACKED_REGISTERS;
const TRACKED_REGISTERS: u32 = LiveSet::BITS - 1;

struct Sweep {
    first_tracked: u32,
    at_labels: Vec<LiveSet>,
}

impl Sweep {
    fn bit(&self, register: Reg) -> LiveSet {
        register.0.checked_sub(self.first_tracked).map_or(0, |index| 1 << index)
    }

    fn live_before(&self, listing: &Listing, op: &Op, after: LiveSet) -> LiveSet {
        let opcode = op.instr.opcode();
        let mut live = if opcode.falls_through() { after } else { 0 };
        op.targets(&listing.jump_tables).for_each(|label| live |= self.at_labels[label.index()]);
        let mut read = 0;
        let written = op.instr.register_effects(|register| read |= self.bit(register));
        live = live & !written.map_or(0, |register| self.bit(register)) | read;
        if opcode.reads_accumulator() {
            live |= ACCUMULATOR;
        } else if opcode.writes_accumulator() {
            live &= !ACCUMULATOR;
        }
        live | op.handler.map_or(0, |handler| self.at_labels[handler.index()] & !ACCUMULATOR)
    }

    /// Finds what each loop's header needs without going round a loop, and adds what the headers around it need:
    /// all that a back edge can make live is among those.
    fn estimate_loop_headers(&mut self, listing: &Listing) {
        let mut live = 0;
        let mut open: Vec<Label> = Vec::new();
        let mut nesting = Vec::new();
        for line in listing.lines.iter().rev() {
            match line {
                Line::Op(op) => {
                    live = self.live_before(listing, op, live);
                    if let Instr::JumpLoop { target } = op.instr {
                        nesting.extend(open.last().map(|&outer| (outer, target)));
                        open.push(target);
                    }
                }
                Line::Label(label) => {
                    self.at_labels[label.index()] = live;
                    open.pop_if(|header| header == label);
                }
                Line::Blank => {}
            }
        }
        for (outer, inner) in nesting {
            self.at_labels[inner.index()] |= self.at_labels[outer.index()];
        }
    }

    fn is_dead(&self, op: &Op, live: LiveSet) -> bool {
        use Instr::*;
        match op.instr {
            Star { dst } | Mov { dst, .. } => !op.assigns_variable && self.bit(dst) & !live != 0,
            Ldar { .. } | LdaUndefined {} | LdaNull {} | LdaTrue {} | LdaFalse {} | LdaHole {} => live < ACCUMULATOR,
            LdaInt { .. } | LdaConstant { .. } => live < ACCUMULATOR,
            LdaContextSlot { .. } | LdaImmutableContextSlot { .. } => live < ACCUMULATOR,
            _ => false,
        }
    }
}

fn remove_dead_transfers(listing: &mut Listing, has_loops: bool) {
    let first_tracked = listing.register_count.saturating_sub(TRACKED_REGISTERS);
    let mut sweep = Sweep { first_tracked, at_labels: vec![0; listing.label_count as usize] };
    if has_loops {
        sweep.estimate_loop_headers(listing);
    }
    let mut live = 0;
    for index in (0..listing.lines.len()).rev() {
        match listing.lines[index] {
            Line::Op(op) if sweep.is_dead(&op, live) => listing.lines[index] = Line::Blank,
            Line::Op(mut op) => {
                // A load that only feeds a store is a move, after which the load is dead.
                if let (Instr::Star { dst }, ..ACCUMULATOR) = (op.instr, live)
                    && let Some(Line::Op(Op { instr: Instr::Ldar { src }, .. })) =
                        listing.lines[..index].iter().rfind(|line| !matches!(line, Line::Blank))
                {
                    op.instr = Instr::Mov { src: *src, dst };
                    listing.lines[index] = Line::Op(op);
                }
                live = sweep.live_before(listing, &op, live);
            }
            Line::Label(label) => sweep.at_labels[label.index()] = live,
            Line::Blank => {}
        }
    }
}

/// Renumbers the registers in order, which keeps lists consecutive, and leaves out those that no bytecode names.
fn compact_frame(listing: &mut Listing) {
    fn visit_all(lines: &mut [Line], mut visit: impl FnMut(&mut Reg, u32)) {
        for line in lines {
            let Line::Op(op) = line else { continue };
            op.instr.visit_registers(|operand| match operand {
                RegOperand::Single(register, _) => visit(register, 1),
                RegOperand::List(list) => visit(&mut list.first, list.count),
            });
        }
    }

    let mut numbers = vec![0; listing.register_count as usize];
    numbers[..listing.first_local.index()].fill(1);
    visit_all(&mut listing.lines, |first, count| numbers[first.index()..][..count as usize].fill(1));
    let mut count = 0;
    let mut moved = false;
    for (old, number) in (0..).zip(&mut numbers) {
        let used = std::mem::replace(number, count);
        moved |= used == 1 && old != count;
        count += used;
    }
    listing.register_count = count;
    if moved {
        visit_all(&mut listing.lines, |first, _| *first = Reg(numbers[first.index()]));
    }
}
