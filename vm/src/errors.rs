//! Throwing, and the error objects that the engine makes.

use crate::heap::{Field, Gc, Kind};
use crate::{Attributes, FunctionData, Intrinsic, JsString, Layout, Name, Object, Shape, StackFrame, Throw, Value, Vm};
use std::cell::Cell;
use std::fmt::Display;

/// Where the last exception was thrown.
#[derive(Default)]
pub(crate) struct ThrowSite {
    function: Field<Option<Gc<FunctionData>>>,
    bytecode_offset: Cell<u32>,
}

crate::trace_fields!(ThrowSite { function } untraced { bytecode_offset });

macro_rules! throwers {
    ($($method:ident $prototype:ident)*) => {$(
        #[cold]
        pub fn $method(&self, message: impl Display) -> Throw {
            self.throw_new(Intrinsic::$prototype, &message)
        }
    )*};
}

impl Vm {
    throwers! {
        error ErrorPrototype
        eval_error EvalErrorPrototype
        range_error RangeErrorPrototype
        reference_error ReferenceErrorPrototype
        syntax_error SyntaxErrorPrototype
        type_error TypeErrorPrototype
        uri_error UriErrorPrototype
    }

    #[cold]
    pub fn stack_overflow(&self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    #[inline(never)]
    fn throw_new(&self, prototype: Intrinsic, message: &dyn Display) -> Throw {
        /// A message may quote a program's string of any length.
        const MAX_MESSAGE: usize = 1 << 20;
        let message = message.to_string();
        let message = self.string(&message[..message.floor_char_boundary(MAX_MESSAGE)]);
        self.throw(self.create_error(self.intrinsic(prototype), Some(message), None).into())
    }

    /// Makes `exception` pending.
    #[cold]
    pub fn throw(&self, exception: Value) -> Throw {
        let frame = self.stack_frames().find(|frame| frame.function.user_script().is_some());
        self.throw_site.function.init(frame.map(|frame| frame.function));
        self.throw_site.bytecode_offset.set(frame.map_or(0, |frame| frame.bytecode_offset));
        self.rethrow(exception)
    }

    /// Makes a caught exception pending again, and keeps the place where it was first thrown.
    pub fn rethrow(&self, exception: Value) -> Throw {
        self.exception.init(Some(exception));
        Throw
    }

    /// Takes the pending exception.
    pub fn catch(&self, _: Throw) -> Value {
        let exception = self.exception.get().expect("an exception is pending");
        self.exception.init(None);
        exception
    }

    /// The innermost place in the program at which the last exception was thrown.
    pub fn throw_site(&self) -> Option<StackFrame> {
        let bytecode_offset = self.throw_site.bytecode_offset.get();
        self.throw_site.function.get().map(|function| StackFrame { function, bytecode_offset, optimized: false })
    }

    /// An object with \[\[ErrorData]] and a `stack`, which leaves out `hidden` and what it called.
    pub fn create_error(
        &self,
        prototype: Gc<Object>,
        message: Option<Gc<JsString>>,
        hidden: Option<Gc<FunctionData>>,
    ) -> Gc<Object> {
        let layout = Layout { kind: Kind::Error, exotic: None, in_object: 5 };
        let error = Object::with_shape(self, Shape::root(self, Some(prototype), layout), &[]);
        error.init_stack(self, hidden);
        if let Some(message) = message {
            error.put(self, self.name(Name::message), message, Attributes::METHOD);
        }
        error
    }
}
