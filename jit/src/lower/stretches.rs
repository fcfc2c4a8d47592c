//! Cuts a lowered function into the [`Stretch`]es of the virtual clock, and has each append itself to the trail.
//!
//! A stretch begins at a label, after a branch and after a call of a function. So that checks and barriers do not multiply
//! them, a branch to an exit or out to cold code ends none, and the label at which that code comes back begins none:
//!
//! ```text
//!         store; jump-if slow; jump done       stretch 1
//! slow:   call; jump done                      stretch 2, which is cold
//! done:   load; jump-if next                   still stretch 1
//!         add; jump next                       stretch 3
//! ```
//!
//! The whole of a stretch is charged as it begins, so a frame that exits has paid for a few operations too many.

use std::mem::offset_of;

use upshift_vm::events::{Choice, Stretch, Trail, Work, follow_trail};
use upshift_vm::{RareCall, Tier, Vm};

use super::Environment;
use super::metering::{Charge, Metering};
use crate::ir::{FloatOp, Width};
use crate::machine::{
    Address, Assembler, BinaryOp, Callee, Function, Instr, Label, Lifetimes, Point, Target, Test, UnaryOp,
};

/// The machine code of an operation, in the mean.
const BYTES_PER_NODE: u32 = 6;

/// What is known of the ways to a label.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    /// Those from code that is not cold.
    hot: u32,
    /// The stretch that ends with the last plain jump among them.
    jumper: Option<usize>,
    /// The first branch that leads here.
    branch: Option<u32>,
}

/// Where a stretch joins the trail.
struct Start {
    before: Point,
    /// Code could otherwise run without end, or return without end, and never have the trail followed.
    makes_room: bool,
}

struct Cutter<'a> {
    function: &'a Function,
    metering: &'a Metering,
    tier: Tier,
    stretches: Vec<Stretch>,
    starts: Vec<Start>,
    current: usize,
    is_cold: bool,
    arrivals: Vec<Arrivals>,
}

/// The cycles for which an operation keeps a unit of slow arithmetic busy.
fn arithmetic_cycles(instr: &Instr) -> u32 {
    match *instr {
        Instr::Unary { op: UnaryOp::Sqrt, .. } => 16,
        Instr::Binary { op: BinaryOp::Div | BinaryOp::Rem, .. } | Instr::Float { op: FloatOp::Div, .. } => 11,
        Instr::Binary { op: BinaryOp::Mul, .. } | Instr::Checked { op: BinaryOp::Mul, .. } => 1,
        Instr::Unary { op: UnaryOp::Narrow | UnaryOp::ZeroExtend | UnaryOp::SignExtend, .. } => 0,
        Instr::Float { .. } | Instr::Unary { .. } => 1,
        _ => 0,
    }
}

impl Cutter<'_> {
    /// A number for the stretch of this index, and for the branch that ends it.
    fn id(&self, index: usize) -> u32 {
        self.metering.serial.wrapping_mul(0x9e37_79b1).wrapping_add(index as u32)
    }

    fn begin(&mut self, before: Point, choice: Choice, makes_room: bool) {
        self.current = self.stretches.len();
        // SAFETY: the code keeps its function, and that its account.
        self.stretches.push(unsafe { Stretch::new(self.id(self.current), choice, self.tier, self.metering.account) });
        self.starts.push(Start { before, makes_room });
    }

    fn add(&mut self, work: Work, count: u32) {
        self.stretches[self.current].add(work, count);
    }

    fn price(&mut self, instr: &Instr) {
        let is_free = match *instr {
            Instr::Parameter { .. } | Instr::Position(_) | Instr::Bind(_) => true,
            // Most jumps lead to what comes next, and are never emitted. But even an empty loop takes time.
            Instr::Jump { label, .. } => !self.function.labels[label.index()].is_loop,
            _ => false,
        };
        if is_free {
            return;
        }
        self.add(Work::NativeNode, 1);
        self.add(Work::QuickNode, (self.tier == Tier::Maglev).into());
        self.add(Work::NativeArithmetic, arithmetic_cycles(instr));
        self.stretches[self.current].bytes += BYTES_PER_NODE;
    }

    fn note_branch(&mut self, label: Label, branch: u32) {
        let arrivals = &mut self.arrivals[label.index()];
        arrivals.hot += u32::from(!self.is_cold);
        arrivals.branch.get_or_insert(branch);
    }

    /// `next` is the place after `instr`.
    fn follow(&mut self, instr: &Instr, next: Point) {
        let branch = self.id(self.current);
        match *instr {
            Instr::Bind(label) => {
                let info = self.function.labels[label.index()];
                let arrivals = self.arrivals[label.index()];
                self.is_cold = info.is_cold;
                match arrivals.jumper.filter(|_| arrivals.hot == 1 && !info.is_loop && !info.is_cold) {
                    Some(stretch) => self.current = stretch,
                    None => self.begin(next, arrivals.branch.map_or(Choice::None, Choice::Branch), info.is_loop),
                }
            }
            Instr::Jump { label, .. } if !self.is_cold => {
                self.arrivals[label.index()].hot += 1;
                self.arrivals[label.index()].jumper = Some(self.current);
            }
            Instr::JumpIf { target: Target::Label(label), .. }
                if self.is_cold || !self.function.labels[label.index()].is_cold =>
            {
                self.note_branch(label, branch);
                self.begin(next, Choice::Branch(branch), false);
            }
            Instr::Switch { labels, .. } => {
                self.function.label_lists[labels.range()].iter().for_each(|&label| self.note_branch(label, branch));
            }
            Instr::Call { callee: Callee::Field(..), .. } => {
                self.add(Work::NativeCall, 1);
                self.begin(next, Choice::None, false);
            }
            Instr::Return(_) => self.starts[self.current].makes_room = true,
            _ => {}
        }
    }
}

pub(super) fn cut(function: Function, charges: &[Charge], metering: &Metering, env: &Environment) -> Function {
    let mut cutter = Cutter {
        function: &function,
        metering,
        tier: env.tier,
        stretches: Vec::new(),
        starts: Vec::new(),
        current: 0,
        is_cold: false,
        arrivals: vec![Arrivals::default(); function.labels.len()],
    };
    let parameters = function.instrs.iter().take_while(|instr| matches!(instr, Instr::Parameter { .. })).count();
    cutter.begin(Point(parameters as u32), Choice::Call, true);
    let lifetimes = Lifetimes::new(&function);
    let mut charges = charges.iter().peekable();
    for (index, instr) in function.instrs.iter().enumerate() {
        let at = Point(index as u32);
        while let Some(charge) = charges.next_if(|charge| charge.at == at) {
            cutter.add(charge.work, charge.count);
        }
        if !function.is_unpriced(at) && !lifetimes.is_dead(instr) {
            cutter.price(instr);
        }
        cutter.follow(instr, Point(at.0 + 1));
    }
    let Cutter { stretches, starts, .. } = cutter;
    add_trail(function, stretches.into(), &starts, metering, env.vm)
}

fn add_trail(
    function: Function,
    stretches: Box<[Stretch]>,
    starts: &[Start],
    metering: &Metering,
    vm: usize,
) -> Function {
    let (mut m, instrs) = Assembler::reopen(function);
    let mut unpriced = Vec::new();
    let mut moved = Vec::with_capacity(instrs.len());
    let mut starts = starts.iter().zip(&stretches).peekable();
    for (index, instr) in instrs.into_iter().enumerate() {
        let at = Point(index as u32);
        if let Some((start, stretch)) = starts.next_if(|(start, _)| start.before == at) {
            let first = m.here();
            append_to_trail(&mut m, stretch, start.makes_room, metering, vm);
            unpriced.push(first..m.here());
        }
        let place = m.here();
        moved.push(place);
        m.repeat(instr);
        unpriced.extend(m.function.is_unpriced(at).then(|| place..m.here()));
    }
    let mut function = m.function;
    function.safepoints.iter_mut().for_each(|safepoint| safepoint.at = moved[safepoint.at.index()]);
    Function { unpriced, stretches, ..function }
}

fn append_to_trail(m: &mut Assembler, stretch: &Stretch, makes_room: bool, metering: &Metering, vm: usize) {
    let length_address = Address::new(Assembler::ENGINE, metering.trail_length - vm);
    let length = m.load(Width::Word, length_address);
    let index = m.with_constant(BinaryOp::And, length, Trail::CAPACITY as i64 - 1);
    let entries = m.word(metering.trail_entries as u64);
    let entry = m.word(std::ptr::from_ref(stretch) as u64);
    m.store(Width::Word, entry, Address::new(entries, 0).indexed(index, Width::Word));
    let longer = m.with_constant(BinaryOp::Add, length, 1);
    m.store(Width::Word, longer, length_address);
    if !makes_room {
        return;
    }
    let follow = m.cold_label();
    let done = m.label();
    let is_long = m.test(Test::Above, longer, Trail::LONG as i64);
    m.jump_if(is_long, follow);
    m.jump(done);
    m.bind(follow);
    let helper = m.word(follow_trail as *const () as u64);
    m.store_word(helper, Assembler::ENGINE, Vm::RARE_CALL_OFFSET + offset_of!(RareCall, helper));
    m.push(Instr::RareCall { collects: false });
    m.bind(done);
}
