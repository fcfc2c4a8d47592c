//! Noting the calls that lead to an error.
//!
//! A call pays nothing for this, so each frame tells what it happens to have. An interpreted one has its closure and its
//! `this`. An optimized one has neither, but its caller's bytecode shows whether it was reached by `new` or by a plain
//! call. After the frames come the async functions that wait for the running job: each is the only reaction of the
//! promise of the one before.

use crate::events::Work;
use crate::heap::{Gc, List, ValueArray};
use crate::{Function, FunctionData, FunctionKind, Intrinsic, Name, Origin, Promise, StackFrame, Value, Vm};

/// What a frame knows of its call.
#[derive(Clone, Copy, Default)]
pub struct Activation {
    pub closure: Option<Gc<Function>>,
    /// Also `undefined` where it is not known. Likewise the next.
    pub this: Value,
    pub new_target: Value,
}

/// How the bytecode at which a function waits has called another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    /// With no receiver.
    Plain,
    Construct,
    Other,
}

/// Something that waits for one promise, and then settles another.
pub struct Waiter {
    pub function: Gc<Function>,
    /// A bytecode's offset; or, for `Promise.all` and its kin, the index of the promise.
    pub position: u32,
    pub this: Value,
    pub promise: Option<Gc<Promise>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It surely has no receiver.
    Plain,
    Call,
    Construct,
    Waiting,
}

/// One line of a stack trace.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub frame: StackFrame,
    pub closure: Option<Gc<Function>>,
    pub this: Value,
    pub role: Role,
}

const ROLES: [Role; 4] = [Role::Plain, Role::Call, Role::Construct, Role::Waiting];
const ROLE_BITS: u32 = ROLES.len().ilog2();

impl Call {
    pub const WORDS: usize = 3;

    pub fn pack(self) -> [Value; Call::WORDS] {
        let function = self.closure.map_or(self.frame.function.into(), Value::from);
        [function, (self.frame.bytecode_offset << ROLE_BITS | self.role as u32).into(), self.this]
    }

    pub fn unpack(calls: Gc<ValueArray>, index: usize) -> Call {
        let [function, bits, this] = std::array::from_fn(|word| calls.get(index * Call::WORDS + word));
        let closure = function.as_function();
        let function = closure.map(|closure| closure.data()).or(function.cast());
        let (function, bits) = function.zip(bits.as_index()).expect("`pack` made the words");
        let frame = StackFrame { function, bytecode_offset: bits >> ROLE_BITS, optimized: false };
        Call { frame, closure, this, role: ROLES[bits as usize % ROLES.len()] }
    }

    pub fn all(calls: Gc<ValueArray>) -> impl Iterator<Item = Call> {
        (0..calls.len() / Call::WORDS).map(move |index| Call::unpack(calls, index))
    }
}

fn role_of(vm: &Vm, function: Gc<FunctionData>, activation: &Activation, caller: Option<StackFrame>) -> Role {
    let call_kind = || caller.map_or(CallKind::Other, |caller| vm.interpreter().call_kind(caller));
    match function.kind {
        FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => Role::Construct,
        FunctionKind::Normal if activation.new_target.is_object() => Role::Construct,
        _ if !activation.this.is_undefined() => Role::Call,
        kind => match call_kind() {
            CallKind::Construct if kind.is_constructor() => Role::Construct,
            CallKind::Plain => Role::Plain,
            _ => Role::Call,
        },
    }
}

/// Whether it is a function of the standard library that neither makes the error nor only passes a call on.
fn is_shown_builtin(vm: &Vm, function: &FunctionData) -> bool {
    let name = match function.origin {
        Origin::Native(native) => native.name,
        Origin::Builtin(builtin) => builtin.name,
        Origin::Source { .. } => return false,
    };
    let is_hidden =
        name.ends_with("Error") || matches!(name, "apply" | "call" | "captureStackTrace" | "construct" | "eval");
    !is_hidden && vm.library.holder_of(&function.origin).is_some()
}

/// The calls below `hidden`, as many as `Error.stackTraceLimit` allows. A builtin is among them if the program called it.
pub(super) fn capture(vm: &Vm, hidden: Option<Gc<FunctionData>>) -> Value {
    const USUAL_LIMIT: usize = 10;
    let limit = vm.intrinsic(Intrinsic::Error).peek(vm, vm.name(Name::stackTraceLimit)).and_then(Value::as_number);
    let Some(limit) = limit.map(|limit| limit as usize) else { return Value::UNDEFINED };
    let skipped = hidden.and_then(|hidden| {
        vm.stack_frames().position(|frame| frame.function.original().unwrap_or(frame.function) == hidden)
    });
    let frames = vm.frames().flat_map(|link| vm.functions_in(link).map(move |frame| (link, frame)));
    let mut frames = frames.skip(skipped.map_or(0, |index| index + 1)).peekable();
    let mut words = List::<Value>::with_capacity(vm, limit.min(USUAL_LIMIT) * Call::WORDS);
    let mut room = limit;
    while room > 0
        && let Some((link, frame)) = frames.next()
    {
        let caller = frames.peek().map(|&(_, caller)| caller);
        let activation = match frame.function.user_script() {
            Some(_) if !frame.optimized => vm.interpreter().activation(link),
            Some(_) => Activation::default(),
            None if caller.is_some_and(|caller| caller.function.user_script().is_some())
                && is_shown_builtin(vm, &frame.function) =>
            {
                Activation::default()
            }
            None => continue,
        };
        let role = role_of(vm, frame.function, &activation, caller);
        // A twin's frame has the closure of the function that it stands in for.
        let closure = activation.closure.filter(|closure| closure.data() == frame.function);
        let this = if activation.this.is_hole() { Value::UNDEFINED } else { activation.this };
        words.extend(vm, Call { frame, closure, this, role }.pack());
        room -= 1;
    }
    for Waiter { function, position, this, .. } in waiters(vm).take(room) {
        let frame = StackFrame { function: function.data(), bytecode_offset: position, optimized: false };
        words.extend(vm, Call { frame, closure: Some(function), this, role: Role::Waiting }.pack());
    }
    vm.charge(Work::BuiltinStep, 20 + 6 * words.len() as u64);
    ValueArray::from_slice(vm, &words).into()
}

/// Those that wait for the running job, nearest first.
fn waiters(vm: &Vm) -> impl Iterator<Item = Waiter> {
    /// Promises that wait for each other make a circle.
    const MAX_STEPS: usize = 1000;
    let waiter_of = |value| vm.interpreter().waiter(value).or_else(|| (vm.library.combinator_waiter)(vm, value));
    let subject = vm.microtasks.subject.get();
    let mut promise = subject.as_promise().or_else(|| waiter_of(subject)?.promise);
    let steps = std::iter::from_fn(move || {
        let next = promise?.only_dependent()?;
        let waiter = waiter_of(next);
        promise = waiter.as_ref().map_or(next.as_promise(), |waiter| waiter.promise);
        Some(waiter)
    });
    let is_shown = |data: Gc<FunctionData>| data.user_script().is_some() || data.as_native().is_some();
    steps.take(MAX_STEPS).flatten().filter(move |waiter| is_shown(waiter.function.data()))
}
