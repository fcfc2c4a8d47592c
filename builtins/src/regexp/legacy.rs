//! The legacy static properties, such as `RegExp.$1`. As in V8, the matches of subclasses count too.

use super::exec::Matcher;
use super::{Pattern, State};
use std::cell::Cell;
use upshift_vm::{Args, Field, Gc, Intrinsic, JsResult, JsString, Record, Value, Vm, trace_fields};

/// The realm's last successful match. Few programs ask for its captures, so those are found by matching again.
#[derive(Default)]
pub(super) struct LastMatch {
    pattern: Field<Option<Gc<Record<Pattern>>>>,
    subject: Field<Option<Gc<JsString>>>,
    start: Cell<usize>,
    /// What the program has assigned to `RegExp.input` since.
    input: Field<Option<Gc<JsString>>>,
}
trace_fields!(LastMatch { pattern, subject, input } untraced { start });

impl LastMatch {
    #[inline(always)]
    pub fn record(vm: &Vm, pattern: Gc<Record<Pattern>>, subject: Gc<JsString>, start: usize) {
        let state = State::of(vm);
        let last = &state.last_match;
        last.pattern.init(Some(pattern));
        last.subject.set(&*state, Some(subject));
        last.start.set(start);
        last.input.init(None);
    }
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Input,
    Capture(usize),
    LastParen,
    LeftContext,
    RightContext,
}

/// The row of one property.
macro_rules! legacy {
    ($name:literal, $part:ident $(($index:literal))?) => {
        legacy!(@row $name, legacy::Part::$part $(($index))?, None)
    };
    ($name:literal, $part:ident, set) => {
        legacy!(@row $name, legacy::Part::$part, Some(Native::new(concat!("set ", $name), 1, legacy::set_input)))
    };
    (@row $name:literal, $part:expr, $setter:expr) => {
        Member::new(
            $name,
            MemberValue::Accessor(Some(Native::new(concat!("get ", $name), 0, |vm, args| legacy::get(vm, args, $part))), $setter),
        )
    };
}
pub(super) use legacy;

fn check_this(vm: &Vm, args: &Args<'_>) -> JsResult<()> {
    if args.this == vm.intrinsic(Intrinsic::RegExp).into() {
        return Ok(());
    }
    Err(vm.type_error("The legacy static properties of RegExp can be used only on RegExp itself"))
}

pub(super) fn get(vm: &Vm, args: &Args<'_>, part: Part) -> JsResult {
    check_this(vm, args)?;
    let last = &State::of(vm).borrow().last_match;
    if let Part::Input = part {
        return Ok(last.input.get().or(last.subject.get()).unwrap_or(vm.empty_string()).into());
    }
    let Some((pattern, subject)) = last.pattern.get().zip(last.subject.get()) else {
        return Ok(vm.empty_string().into());
    };
    let found = Matcher { pattern, subject }.peek(vm, last.start.get())?.expect("it has matched there before");
    let range = match part {
        Part::Input => None,
        Part::Capture(index) => found.get(index),
        Part::LastParen => found.get(found.count() - 1).filter(|_| found.count() > 1),
        Part::LeftContext => Some(0..found.start()),
        Part::RightContext => Some(found.end()..subject.len()),
    };
    Ok(subject.substring(vm, range.unwrap_or_default()).into())
}

pub(super) fn set_input(vm: &Vm, args: &Args<'_>) -> JsResult {
    check_this(vm, args)?;
    let input = args.get(0).to_js_string(vm)?;
    let state = State::of(vm);
    state.last_match.input.set(&*state, Some(input));
    Ok(Value::UNDEFINED)
}
