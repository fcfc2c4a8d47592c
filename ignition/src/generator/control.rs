//! Leaving statements early: `break`, `continue`, `return` and exceptions.
//!
//! The generator keeps a stack of the statements that it is inside. An exit walks down that stack and closes the
//! iterators that it passes. At a `finally` it stops: it records in a token register where it was going, and a jump
//! table after the finalizer takes it further.

use upshift_frontend::Name;

use super::Generator;
use super::iteration::Iteration;
use crate::bytecode::Instr::*;
use crate::bytecode::{Label, Reg};

pub(super) enum Control {
    /// A labelled statement, or without a name a loop or a `switch`.
    Break {
        name: Option<Name>,
        target: Label,
    },
    Continue {
        target: Label,
    },
    /// An open iterator, and the handler around whatever opened it.
    Iterator {
        iteration: Iteration,
        handler: Option<Label>,
    },
    Finally(Finally),
}

pub(super) struct Finally {
    entry: Label,
    token: Reg,
    /// What is being returned or thrown.
    value: Reg,
    /// Indexed by token.
    exits: Vec<Exit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To a label of the control at this index.
    Jump(usize, Label),
    /// With the accumulator.
    Return,
    /// With the accumulator.
    Rethrow,
}

/// The token for reaching the end of a `try` block.
const FALL_THROUGH: i32 = -1;

impl Generator<'_> {
    pub(super) fn with_control(&mut self, control: Control, body: impl FnOnce(&mut Self)) {
        self.controls.push(control);
        body(self);
        self.controls.pop();
    }

    /// Emits `body`, which gets the label that a `break` goes to.
    pub(super) fn breakable(&mut self, name: Option<Name>, body: impl FnOnce(&mut Self, Label)) {
        let target = self.label();
        self.with_control(Control::Break { name, target }, |g| body(g, target));
        self.bind(target);
    }

    /// Emits the body of a loop, which a `continue` goes to the end of.
    pub(super) fn continuable(&mut self, body: impl FnOnce(&mut Self)) {
        let target = self.label();
        self.with_control(Control::Continue { target }, body);
        self.bind(target);
    }

    fn find_break(&self, wanted: Option<Name>) -> (usize, Label) {
        let found = self.controls.iter().enumerate().rev().find_map(|(index, control)| match *control {
            Control::Break { name, target } if name == wanted => Some((index, target)),
            _ => None,
        });
        found.expect("a jump without a target is an early error")
    }

    pub(super) fn break_statement(&mut self, name: Option<Name>) {
        let (index, target) = self.find_break(name);
        self.exit(Exit::Jump(index, target));
    }

    pub(super) fn continue_statement(&mut self, name: Option<Name>) {
        let mut loops = self.controls.iter().enumerate().filter_map(|(index, control)| match *control {
            Control::Continue { target } => Some((index, target)),
            _ => None,
        });
        let found = match name.map(|_| self.find_break(name)) {
            Some((labelled, _)) => loops.find(|&(index, _)| index > labelled),
            None => loops.next_back(),
        };
        let (index, target) = found.expect("a jump without a target is an early error");
        self.exit(Exit::Jump(index, target));
    }

    pub(super) fn exit(&mut self, exit: Exit) {
        let outermost = match exit {
            Exit::Jump(index, _) => index + 1,
            Exit::Return => 0,
            Exit::Rethrow => return self.emit(Throw {}),
        };
        let inner_handler = self.handler;
        'unwind: {
            for index in (outermost..self.controls.len()).rev() {
                match self.controls[index] {
                    Control::Break { .. } | Control::Continue { .. } => {}
                    Control::Iterator { iteration, handler } => {
                        self.handler = handler;
                        match exit {
                            Exit::Return => self.preserving_accumulator(|g, _| g.close_iterator(iteration)),
                            _ => self.close_iterator(iteration),
                        }
                    }
                    Control::Finally(_) => break 'unwind self.enter_finalizer(index, Some(exit)),
                }
            }
            self.handler = None;
            match exit {
                Exit::Jump(_, target) => self.jump(target),
                _ => self.leave_function(),
            }
        }
        self.handler = inner_handler;
    }

    fn enter_finalizer(&mut self, index: usize, exit: Option<Exit>) {
        let Control::Finally(Finally { entry, token, value, ref mut exits }) = self.controls[index] else {
            unreachable!("the caller found a `finally` there")
        };
        let number = exit.map_or(FALL_THROUGH, |exit| {
            let known = exits.iter().position(|&other| other == exit);
            known.map_or_else(|| super::tables::append(exits, exit) as i32, |number| number as i32)
        });
        // Writing the value on every way in keeps it from seeming live all through the `try` block.
        if !matches!(exit, Some(Exit::Return | Exit::Rethrow)) {
            self.emit(LdaUndefined {});
        }
        self.store(value);
        self.emit(LdaInt { value: number });
        self.store(token);
        self.jump(entry);
    }

    /// Emits `body` with a new handler, and returns that for the caller to bind.
    pub(super) fn protected(&mut self, body: impl FnOnce(&mut Self)) -> Label {
        let handler = self.label();
        let outer = self.handler.replace(handler);
        body(self);
        self.handler = outer;
        handler
    }

    /// `catch` finds the exception in the accumulator.
    pub(super) fn try_catch(&mut self, body: impl FnOnce(&mut Self), catch: impl FnOnce(&mut Self)) {
        let end = self.label();
        let handler = self.protected(body);
        self.jump(end);
        self.bind(handler);
        catch(self);
        self.bind(end);
    }

    pub(super) fn try_finally(&mut self, body: impl FnOnce(&mut Self), finalizer: impl FnOnce(&mut Self)) {
        let entry = self.label();
        let token = self.new_register();
        let value = self.new_register();
        let index = self.controls.len();
        self.controls.push(Control::Finally(Finally { entry, token, value, exits: Vec::new() }));
        let handler = self.protected(body);
        self.enter_finalizer(index, None);
        self.bind(handler);
        self.enter_finalizer(index, Some(Exit::Rethrow));
        let Some(Control::Finally(Finally { exits, .. })) = self.controls.pop() else { unreachable!("pushed above") };

        self.bind(entry);
        finalizer(self);
        let end = self.label();
        let targets: Vec<Label> = exits.iter().map(|_| self.label()).collect();
        self.load(token);
        self.jump_through_table(0, targets.clone());
        self.jump(end);
        for (exit, target) in exits.into_iter().zip(targets) {
            self.bind(target);
            self.load(value);
            self.exit(exit);
        }
        self.bind(end);
    }
}
