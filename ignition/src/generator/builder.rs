//! Emitting bytecodes, and allocating labels and registers.

use super::Generator;
use super::tables::Word;
use crate::bytecode::Instr::{self, *};
use crate::bytecode::{Feedback, JumpTable, JumpTableId, Label, Line, Op, Reg, RegList, RuntimeFunction};

/// What every feedback operand starts as.
pub(super) const NO_FEEDBACK: Feedback = Feedback(0);

/// A value that a later bytecode will take as a register operand.
///
/// The value of a local variable stays in the variable's register, unless the code in between assigns to it, as in
/// `x + (x = 1)`. That is known only later, so a blank line and a register are set aside for a copy.
#[derive(Clone, Copy)]
pub(super) struct Held {
    register: Reg,
    copy: Option<(u32, Reg)>,
}

impl From<Reg> for Held {
    fn from(register: Reg) -> Held {
        Held { register, copy: None }
    }
}

/// An argument of a runtime function.
#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Accumulator,
    Register(Reg),
    Boolean(bool),
    String(Word<'a>),
}

impl<'a> Generator<'a> {
    fn op(&self, instr: Instr<Label>) -> Op {
        let handler = self.handler.filter(|_| instr.opcode().can_throw());
        Op { instr, position: self.position, handler, assigns_variable: false }
    }

    pub(super) fn emit(&mut self, instr: Instr<Label>) {
        self.listing.lines.push(Line::Op(self.op(instr)));
    }

    pub(super) fn emit_at(&mut self, position: u32, instr: Instr<Label>) {
        self.position = position;
        self.emit(instr);
    }

    /// Stores the accumulator in the register of a variable.
    pub(super) fn emit_assignment(&mut self, dst: Reg) {
        self.listing.lines.push(Line::Op(Op { assigns_variable: true, ..self.op(Star { dst }) }));
        self.last_assignments[dst.index()] = self.listing.lines.len() as u32;
    }

    pub(super) fn label(&mut self) -> Label {
        self.listing.new_label()
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.listing.lines.push(Line::Label(label));
    }

    pub(super) fn loop_header(&mut self) -> Label {
        let header = self.label();
        self.bind(header);
        header
    }

    pub(super) fn jump(&mut self, target: Label) {
        self.emit(Jump { target });
    }

    /// Jumps if the accumulator's truthiness is `when`.
    pub(super) fn jump_if(&mut self, when: bool, target: Label) {
        let feedback = NO_FEEDBACK;
        self.emit(if when { JumpIfTrue { target, feedback } } else { JumpIfFalse { target, feedback } });
    }

    /// Emits `body`, and before it the jump that `jump` makes to its end.
    pub(super) fn unless(&mut self, jump: fn(Label) -> Instr<Label>, body: impl FnOnce(&mut Self)) {
        let end = self.label();
        self.emit(jump(end));
        body(self);
        self.bind(end);
    }

    pub(super) fn jump_through_table(&mut self, first: i32, targets: impl Into<Box<[Label]>>) {
        let table = JumpTableId(self.listing.jump_tables.len() as u32);
        self.listing.jump_tables.push(JumpTable { first, targets: targets.into() });
        self.emit(Switch { table, feedback: NO_FEEDBACK });
    }

    pub(super) fn new_register(&mut self) -> Reg {
        let register = self.next_register;
        self.next_register.0 += 1;
        if register.0 == self.listing.register_count {
            self.listing.register_count += 1;
            self.last_assignments.push(0);
        }
        register
    }

    /// Gives back the registers that `body` allocates.
    #[inline]
    pub(super) fn with_temporaries<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.next_register;
        let result = body(self);
        self.next_register = mark;
        result
    }

    /// Copies the accumulator to a new register.
    pub(super) fn save(&mut self) -> Reg {
        let dst = self.new_register();
        self.emit(Star { dst });
        dst
    }

    /// Emits `load`, and copies what it loads to a new register.
    pub(super) fn save_new(&mut self, load: Instr<Label>) -> Reg {
        self.emit(load);
        self.save()
    }

    pub(super) fn load(&mut self, src: Reg) {
        self.emit(Ldar { src });
    }

    pub(super) fn store(&mut self, dst: Reg) {
        self.emit(Star { dst });
    }

    /// Emits `body`, and then gives the accumulator its value back.
    pub(super) fn preserving_accumulator(&mut self, body: impl FnOnce(&mut Self, Reg)) {
        self.with_temporaries(|g| {
            let value = g.save();
            body(g, value);
            g.load(value);
        });
    }

    /// The registers allocated since `first` was the next.
    pub(super) fn registers_since(&self, first: Reg) -> RegList {
        match self.next_register.0 - first.0 {
            0 => RegList::EMPTY,
            count => RegList { first, count },
        }
    }

    /// Holds the value that a variable's register has now.
    pub(super) fn hold(&mut self, register: Reg) -> Held {
        let line = self.listing.lines.len() as u32;
        self.listing.lines.push(Line::Blank);
        Held { register, copy: Some((line, self.new_register())) }
    }

    /// Where a held value is, for a bytecode that is emitted before any further expression.
    pub(super) fn held(&mut self, held: Held) -> Reg {
        match held.copy {
            Some((line, dst)) if self.last_assignments[held.register.index()] > line => {
                self.listing.lines[line as usize] = Line::Op(self.op(Mov { src: held.register, dst }));
                dst
            }
            _ => held.register,
        }
    }

    pub(super) fn load_boolean(&mut self, value: bool) {
        self.emit(if value { LdaTrue {} } else { LdaFalse {} });
    }

    pub(super) fn load_string(&mut self, word: Word<'a>) {
        let constant = self.string_constant(word);
        self.emit(LdaConstant { constant });
    }

    pub(super) fn call_runtime(&mut self, function: RuntimeFunction, arguments: &[Argument<'a>]) {
        debug_assert_eq!(arguments.len(), function.arity(), "{function:?}");
        let first = self.next_register;
        for argument in arguments {
            let dst = self.new_register();
            if let Argument::Accumulator = argument {
                self.store(dst);
            }
        }
        let list = self.registers_since(first);
        for (&argument, dst) in arguments.iter().zip(list.iter()) {
            match argument {
                Argument::Accumulator => continue,
                Argument::Register(src) => self.load(src),
                Argument::Boolean(value) => self.load_boolean(value),
                Argument::String(word) => self.load_string(word),
            }
            self.store(dst);
        }
        self.emit(CallRuntime { function, arguments: list });
        self.next_register = first;
    }

    /// Calls a runtime function that always throws. The `Throw` after it only shows that control ends here.
    pub(super) fn throw_through(&mut self, function: RuntimeFunction, argument: Argument<'a>) {
        self.call_runtime(function, &[argument]);
        self.emit(Throw {});
    }

    pub(super) fn throw_type_error(&mut self, message: String) {
        let constant = self.message_constant(&message);
        self.emit(LdaConstant { constant });
        self.throw_through(RuntimeFunction::ThrowTypeError, Argument::Accumulator);
    }

    pub(super) fn throw_reference_error(&mut self, message: &'static str) {
        self.throw_through(RuntimeFunction::ThrowReferenceError, Argument::String(Word::Static(message)));
    }
}
