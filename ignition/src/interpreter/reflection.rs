//! The legacy `f.arguments` and `f.caller` of a sloppy function, which describe its innermost running call.
//!
//! An interpreted frame can answer both. An optimized one keeps neither its arguments nor its closure where they could
//! be found, since every call would pay for that. So a function stays in the interpreter if the text of its script
//! seems to ask it, or once a question has needed what only the interpreter keeps. If that first question finds it
//! optimized already, the answer is `null`; but a literal that has only one closure is known in any tier.

use upshift_frontend::Source;
use upshift_tiering::manual;
use upshift_vm::{
    Code, Function, FunctionData, FunctionKind, Gc, Known, List, Name, Origin, PropertyKey, TierState, Value, Vm,
};

use super::stack::Registers;
use crate::bytecode::{Instr, Reg, decode_at};

/// Whether it is the program's, and not strict.
fn is_sloppy(data: &FunctionData) -> bool {
    matches!(&data.origin, Origin::Source { summary: Some(summary), .. } if !summary.is_strict())
}

/// Whether it is a plain `function` that is not strict. Only those have the two properties.
pub fn is_reflectable(data: Gc<FunctionData>) -> bool {
    data.kind == FunctionKind::Normal && is_sloppy(&data)
}

fn reflectable_source(data: Gc<FunctionData>) -> Option<&'static Source> {
    data.borrow().user_script().filter(|_| is_reflectable(data)).map(|(script, _)| &script.source)
}

/// Whether its frames must keep arguments that its own bytecode is done with.
pub(super) fn may_show_arguments(data: Gc<FunctionData>) -> bool {
    let is_interpreted_for_good = data.profile.state.get() == TierState::Never;
    reflectable_source(data).is_some_and(|source| is_interpreted_for_good || source.mentions().reads_arguments)
}

/// The function is about to get its bytecode.
pub(crate) fn keep_interpreted_if_mentioned(vm: &Vm, data: Gc<FunctionData>) {
    let Some((source, (_, span))) = reflectable_source(data).zip(data.user_script()) else { return };
    if source.mentions().concern(data.name().text(vm), span) {
        data.profile.state.set(TierState::Never);
    }
}

/// One running call.
#[derive(Clone, Copy)]
struct Activation {
    data: Gc<FunctionData>,
    /// If it is interpreted.
    registers: Option<Registers>,
    /// If it is optimized, or inlined.
    code: Option<Gc<Code>>,
}

impl Activation {
    fn all(vm: &Vm) -> impl Iterator<Item = Activation> {
        vm.frames().flat_map(|frame| {
            let registers = Registers::of(frame);
            // A twin's frame has the wrong callee, so it tells no more than optimized code does.
            vm.functions_in(frame).map(move |at| match at.function.original() {
                Some(data) => Activation { data, registers: None, code: frame.code() },
                None => Activation { data: at.function, registers, code: frame.code() },
            })
        })
    }

    fn may_be_of(&self, function: Gc<Function>) -> bool {
        self.registers.map_or(self.data == function.data(), |registers| registers.callee() == function)
    }

    /// Top-level code, and the builtins that only pass a call on, are nobody's caller.
    fn is_transparent(&self) -> bool {
        match &self.data.origin {
            Origin::Native(native) => {
                native.known == Some(Known::BoundFunction)
                    || ["apply", "call", "construct", "eval"].contains(&native.name)
            }
            Origin::Source { summary, .. } => summary.is_none(),
            Origin::Builtin(_) => false,
        }
    }

    fn keep_interpreted(&self, vm: &Vm) {
        const REASON: &str = "a program asks for `caller` or `arguments`";
        self.data.profile.state.set(TierState::Never);
        self.data.codes().into_iter().chain(self.code).for_each(|code| manual::deoptimize(vm, &code, REASON));
    }

    fn closure(&self, vm: &Vm) -> Option<Gc<Function>> {
        Function::only_closure(self.data).or_else(|| {
            self.keep_interpreted(vm);
            self.registers.map(Registers::callee)
        })
    }

    fn arguments(&self, vm: &Vm) -> Option<Value> {
        self.keep_interpreted(vm);
        let frame = self.registers?;
        let parameter_count = frame.body().unit.parameter_count as usize;
        let mut values = given_arguments(vm, frame)?;
        // As in V8, an assignment to a parameter shows.
        for index in 0..parameter_count.min(values.len()) {
            values.set(index, frame.all()[Reg::FIRST_PARAMETER.index() + index].get());
        }
        Some(vm.create_arguments(self.data.realm, &values, Some(frame.callee())).into())
    }
}

/// What the frame was called with. One that has come back from optimized code does not know.
fn given_arguments(vm: &Vm, frame: Registers) -> Option<List> {
    use Instr::*;
    let list = |values: &[Value]| List::collect(vm, values.iter().copied());
    if frame.return_pc().is_null() {
        return frame.arguments_from_outside().map(list);
    }
    // SAFETY: a frame with a `return_pc` has one below it.
    let caller = Registers::of(unsafe { &*frame.link().previous })?;
    let body = caller.body();
    Some(match decode_at(&body.unit.code.bytes, body.offset_of(caller.pc())).0 {
        Call0 { .. } | CallMethod0 { .. } => list(&[]),
        Call1 { first, .. } | CallMethod1 { first, .. } => list(&[caller.get(first)]),
        Call2 { first, second, .. } | CallMethod2 { first, second, .. } => {
            list(&[caller.get(first), caller.get(second)])
        }
        Call { arguments, .. } | CallMethod { arguments, .. } | Construct { arguments, .. } => {
            list(caller.list(arguments))
        }
        CallWithArray { array, .. } | ConstructWithArray { array, .. } => list(caller.get(array).as_array()?.values()?),
        _ => unreachable!("only calls push frames"),
    })
}

/// `key` is `arguments` or `caller`.
pub(super) fn reflect(vm: &Vm, function: Gc<Function>, key: PropertyKey) -> Option<Value> {
    let answer = || {
        let mut activations = Activation::all(vm);
        let own = activations.find(|activation| activation.may_be_of(function))?;
        if key == vm.name(Name::arguments) {
            return own.arguments(vm);
        }
        // So that its frames can be told from those of the literal's other closures.
        own.closure(vm);
        let caller = activations.find(|activation| !activation.is_transparent())?;
        is_sloppy(&caller.data).then(|| caller.closure(vm))?.map(Value::from)
    };
    is_reflectable(function.data()).then(|| answer().unwrap_or(Value::NULL))
}
