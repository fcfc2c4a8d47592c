//! `yield`, `yield*` and `await`.
//!
//! What a `Suspend` returns goes to whoever resumed the function. For a generator that is the whole iterator result,
//! so that `yield*` can pass one on untouched; for an async generator it is the yielded value.

use upshift_frontend::ast::Expr;

use super::Generator;
use super::builder::Argument::{Accumulator, Register};
use super::builder::NO_FEEDBACK;
use super::control::Exit;
use super::iteration::Iteration;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{Label, Reg, ResumeMode, RuntimeFunction, Str};

impl<'a> Generator<'a> {
    fn activation(&self) -> Reg {
        self.activation.expect("only a resumable function suspends")
    }

    /// Suspends with the accumulator. Returns new registers with the value sent in, and the mode.
    fn suspend(&mut self) -> (Reg, Reg) {
        let mode = self.new_register();
        (self.save_new(Suspend { generator: self.activation(), mode }), mode)
    }

    /// Falls through if the function was resumed by a throw.
    fn dispatch_on_mode(&mut self, mode: Reg, on_next: Label, on_return: Label) {
        const _: () = assert!(ResumeMode::Return as i32 == ResumeMode::Next as i32 + 1);
        self.load(mode);
        self.jump_through_table(ResumeMode::Next as i32, [on_next, on_return]);
    }

    /// Creates the generator object, returns it from the call, and emits the `body` that it runs.
    pub(super) fn start_generator(&mut self, body: impl FnOnce(&mut Self)) {
        self.call_runtime(RuntimeFunction::CreateGenerator, &[Register(Reg::CALLEE)]);
        self.store(self.activation());
        let run = |g: &mut Self| {
            g.load(g.activation());
            g.with_temporaries(Self::yield_accumulator);
            body(g);
        };
        if self.is_async_generator() {
            return run(self);
        }
        // The body never ends but by leaving, so only the handler gets to the `Throw`.
        self.try_catch(run, |g| g.preserving_accumulator(|g, _| g.finish_generator()));
        self.emit(Throw {});
    }

    pub(super) fn finish_generator(&mut self) {
        self.call_runtime(RuntimeFunction::FinishGenerator, &[Register(self.activation()), Accumulator]);
    }

    pub(super) fn await_accumulator(&mut self) {
        const _: () = assert!(ResumeMode::Next as i32 == 0);
        self.call_runtime(RuntimeFunction::Await, &[Register(self.activation()), Accumulator]);
        self.with_temporaries(|g| {
            let (value, mode) = g.suspend();
            g.load(mode);
            g.unless(
                |target| JumpIfFalse { target, feedback: NO_FEEDBACK },
                |g| {
                    g.load(value);
                    g.emit(Throw {});
                },
            );
            g.load(value);
        });
    }

    pub(super) fn yield_expr(&mut self, operand: Option<&'a Expr<'a>>, position: u32) {
        match operand {
            Some(operand) => self.expr(operand),
            None => self.emit(LdaUndefined {}),
        }
        self.position = position;
        if self.is_async_generator() {
            self.await_accumulator();
        } else {
            self.with_temporaries(|g| {
                let first = g.save();
                g.save_new(LdaFalse {});
                g.create_object(g.registers_since(first), [Str::Static("value"), Str::Static("done")].into(), 0);
            });
        }
        self.yield_accumulator();
    }

    fn yield_accumulator(&mut self) {
        let on_next = self.label();
        let on_return = self.label();
        let (value, mode) = self.suspend();
        self.dispatch_on_mode(mode, on_next, on_return);
        self.load(value);
        self.emit(Throw {});
        self.bind(on_return);
        self.return_as_asked(value);
        self.bind(on_next);
        self.load(value);
    }

    fn return_as_asked(&mut self, value: Reg) {
        self.load(value);
        if self.is_async_generator() {
            self.await_accumulator();
        }
        self.exit(Exit::Return);
    }

    pub(super) fn yield_star(&mut self, operand: &'a Expr<'a>, position: u32) {
        self.expr(operand);
        self.position = position;
        let is_async = self.is_async_generator();
        let iteration = if is_async { self.open_async_iterator() } else { self.open_iterator(operand.span) };
        let received = self.save_new(LdaUndefined {});
        let mode = self.save_new(LdaInt { value: ResumeMode::Next as i32 });

        let header = self.loop_header();
        let finished = self.label();
        self.forward_resumption(iteration, received, mode);
        self.settle_iterator_result(iteration);
        let result = self.save();
        self.get_named(result, Word::Static("done"));
        self.jump_if(true, finished);
        match is_async {
            true => self.get_named(result, Word::Static("value")),
            false => self.load(result),
        }
        self.emit(Suspend { generator: self.activation(), mode });
        self.store(received);
        if is_async {
            self.if_returning(mode, |g| g.await_returned_value(received, mode));
        }
        self.emit(JumpLoop { target: header });

        self.bind(finished);
        self.get_named(result, Word::Static("value"));
        self.store(received);
        self.if_returning(mode, |g| {
            g.load(received);
            g.exit(Exit::Return);
        });
        self.load(received);
    }

    fn if_returning(&mut self, mode: Reg, body: impl FnOnce(&mut Self)) {
        self.emit(LdaInt { value: ResumeMode::Return as i32 });
        self.emit(TestStrictEqual { lhs: mode, feedback: NO_FEEDBACK });
        self.unless(|target| JumpIfFalse { target, feedback: NO_FEEDBACK }, body);
    }

    /// AsyncGeneratorUnwrapYieldResumption: a value to return that is rejected becomes one to throw.
    fn await_returned_value(&mut self, received: Reg, mode: Reg) {
        self.load(received);
        self.try_catch(Self::await_accumulator, |g| {
            g.preserving_accumulator(|g, _| {
                g.emit(LdaInt { value: ResumeMode::Throw as i32 });
                g.store(mode);
            });
        });
        self.store(received);
    }

    /// Calls the inner iterator's `next`, `return` or `throw`, as `mode` says.
    fn forward_resumption(&mut self, iteration: Iteration, received: Reg, mode: Reg) {
        let on_next = self.label();
        let on_return = self.label();
        let found = self.label();
        self.dispatch_on_mode(mode, on_next, on_return);
        self.get_named(iteration.iterator, Word::Static("throw"));
        self.emit(JumpIfNotNullish { target: found });
        self.close_iterator(iteration);
        self.throw_type_error("The iterator does not provide a 'throw' method".into());

        self.bind(on_return);
        self.get_named(iteration.iterator, Word::Static("return"));
        self.emit(JumpIfNotNullish { target: found });
        self.return_as_asked(received);

        self.bind(on_next);
        self.load(iteration.next);
        self.bind(found);
        let callee = self.save();
        let site = self.implicit_call_site();
        self.emit(CallMethod1 { callee, receiver: iteration.iterator, first: received, site });
    }
}
