//! The iterator protocol, spelled out in ordinary bytecodes so that the optimizing compiler can inline it.
//!
//! A plain array needs no iterator: its `next` register holds the hole, and `ArrayNext` steps through it.

use upshift_frontend::Span;

use super::Generator;
use super::builder::Argument::{Accumulator, Register};
use super::builder::NO_FEEDBACK;
use super::control::Control;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{Label, PropertyAccess, Reg, RegList, RuntimeFunction, SiteName};

/// An iterator record. Its first three registers are consecutive: they are the arguments for closing it.
#[derive(Clone, Copy)]
pub(super) struct Iteration {
    pub iterator: Reg,
    pub next: Reg,
    index: Reg,
    is_async: bool,
    /// Holds `true` once the iterator has finished or failed, where code that may have to close it runs after that.
    pub done: Option<Reg>,
}

impl<'a> Generator<'a> {
    /// A record with the accumulator for its iterator.
    fn new_iteration(&mut self, is_async: bool) -> Iteration {
        let iterator = self.save();
        let next = self.new_register();
        let index = self.save_new(LdaInt { value: 0 });
        self.load(iterator);
        Iteration { iterator, next, index, is_async, done: None }
    }

    /// GetIterator on the accumulator, whose text is `subject`.
    pub(super) fn open_iterator(&mut self, subject: Span) -> Iteration {
        let iteration = self.new_iteration(false);
        self.call_iterator_method(iteration, subject);
        iteration
    }

    /// The same, except that a plain array stands for its own iterator.
    pub(super) fn open_iterator_or_array(&mut self, subject: Span) -> Iteration {
        let iteration = self.new_iteration(false);
        self.emit(LdaHole {});
        self.store(iteration.next);
        self.load(iteration.iterator);
        self.unless(
            |target| JumpIfPlainArray { target, feedback: NO_FEEDBACK },
            |g| g.call_iterator_method(iteration, subject),
        );
        iteration
    }

    fn call_iterator_method(&mut self, Iteration { iterator, next, .. }: Iteration, subject: Span) {
        let not_iterable = self.label();
        let opened = self.label();
        self.emit(JumpIfNullish { target: not_iterable });
        let site = self.property_site(Some(SiteName::Iterator), PropertyAccess::Get);
        self.emit(GetNamed { object: iterator, site });
        self.emit(JumpIfNullish { target: not_iterable });
        self.store(next);
        self.call_method_without_arguments(next, iterator);
        self.emit(JumpIfObject { target: opened });
        self.bind(not_iterable);
        self.throw_type_error(format!("{} is not iterable", self.quote(subject, "The value")));
        self.bind(opened);
        self.store(iterator);
        self.get_named(iterator, Word::Static("next"));
        self.store(next);
    }

    pub(super) fn open_async_iterator(&mut self) -> Iteration {
        self.call_runtime(RuntimeFunction::GetAsyncIterator, &[Accumulator]);
        let iteration = self.new_iteration(true);
        self.get_named(iteration.iterator, Word::Static("next"));
        self.store(iteration.next);
        iteration
    }

    /// Awaits what an async iterator has returned, and checks that the result is an object.
    pub(super) fn settle_iterator_result(&mut self, iteration: Iteration) {
        if iteration.is_async {
            self.await_accumulator();
        }
        self.unless(
            |target| JumpIfObject { target },
            |g| g.throw_through(RuntimeFunction::ThrowIteratorResultNotObject, Accumulator),
        );
    }

    /// Loads the next value, or jumps to `finished`.
    pub(super) fn next_value(&mut self, iteration: Iteration, finished: Label) {
        self.step(iteration, finished, true);
    }

    /// Steps past a value without reading it from the result, or jumps to `finished`.
    pub(super) fn skip_value(&mut self, iteration: Iteration, finished: Label) {
        self.step(iteration, finished, false);
    }

    fn step(&mut self, iteration: Iteration, finished: Label, reads_value: bool) {
        if iteration.is_async {
            return self.step_iterator(iteration, finished, reads_value);
        }
        self.for_iterator_or_array(
            iteration,
            |g| g.step_iterator(iteration, finished, reads_value),
            |g| {
                let site = g.keyed_site(PropertyAccess::Get);
                g.emit(ArrayNext { array: iteration.iterator, index: iteration.index, site });
                g.emit(JumpIfHole { target: finished });
            },
        );
    }

    fn for_iterator_or_array(
        &mut self,
        iteration: Iteration,
        with_iterator: impl FnOnce(&mut Self),
        with_array: impl FnOnce(&mut Self),
    ) {
        let in_array = self.label();
        let end = self.label();
        self.load(iteration.next);
        self.emit(JumpIfHole { target: in_array });
        with_iterator(self);
        self.jump(end);
        self.bind(in_array);
        with_array(self);
        self.bind(end);
    }

    fn step_iterator(&mut self, iteration: Iteration, finished: Label, reads_value: bool) {
        self.call_method_without_arguments(iteration.next, iteration.iterator);
        self.settle_iterator_result(iteration);
        self.with_temporaries(|g| {
            let result = g.save();
            g.get_named(result, Word::Static("done"));
            g.jump_if(true, finished);
            if reads_value {
                g.get_named(result, Word::Static("value"));
            }
        });
    }

    /// Appends all the values that are left.
    pub(super) fn drain_into(&mut self, array: Reg, iteration: Iteration) {
        let arguments = [Register(array), Register(iteration.iterator), Register(iteration.index)];
        self.for_iterator_or_array(
            iteration,
            |g| g.drain_iterator_into(array, iteration),
            |g| g.call_runtime(RuntimeFunction::AppendArray, &arguments),
        );
    }

    /// Likewise, where no array stands for the iterator.
    pub(super) fn drain_iterator_into(&mut self, array: Reg, iteration: Iteration) {
        let header = self.loop_header();
        let finished = self.label();
        self.step_iterator(iteration, finished, true);
        self.emit(AppendElement { array });
        self.emit(JumpLoop { target: header });
        self.bind(finished);
    }

    /// Emits `body` so that a jump out of it closes the iterator. Returns a handler for `close_and_rethrow`.
    pub(super) fn with_open_iterator(&mut self, iteration: Iteration, body: impl FnOnce(&mut Self)) -> Label {
        let control = Control::Iterator { iteration, handler: self.handler };
        self.protected(|g| g.with_control(control, body))
    }

    /// Emits `close`, to run unless the iterator is done.
    fn unless_done(&mut self, iteration: Iteration, close: impl FnOnce(&mut Self)) {
        let Some(done) = iteration.done else { return close(self) };
        self.load(done);
        self.unless(|target| JumpIfTrue { target, feedback: NO_FEEDBACK }, close);
    }

    /// IteratorClose or AsyncIteratorClose, for anything but an exception.
    pub(super) fn close_iterator(&mut self, iteration: Iteration) {
        if !iteration.is_async {
            return self.close_in_runtime(RuntimeFunction::CloseIterator, iteration);
        }
        self.get_named(iteration.iterator, Word::Static("return"));
        self.unless(
            |target| JumpIfNullish { target },
            |g| {
                let method = g.with_temporaries(Self::save);
                g.call_method_without_arguments(method, iteration.iterator);
                g.settle_iterator_result(iteration);
            },
        );
    }

    fn close_in_runtime(&mut self, function: RuntimeFunction, iteration: Iteration) {
        let arguments = RegList { first: iteration.iterator, count: 3 };
        self.unless_done(iteration, |g| g.emit(CallRuntime { function, arguments }));
    }

    pub(super) fn close_and_rethrow(&mut self, handler: Label, iteration: Iteration) {
        self.bind(handler);
        self.preserving_accumulator(|g, _| match iteration.is_async {
            true => g.try_catch(|g| g.close_iterator(iteration), |_| {}),
            false => g.close_in_runtime(RuntimeFunction::CloseIteratorAfterThrow, iteration),
        });
        self.emit(Throw {});
    }
}
