//! 22.2 RegExp Objects
//!
//! The methods in `protocol` follow the specification's steps, each of which a program can intercept. While it
//! cannot, because the object and `RegExp.prototype` are as they began, `unmodified` gives the same results straight
//! from the matcher, with no match objects in between. `leaves` offers those paths to optimized code.

mod construct;
mod exec;
mod found;
mod leaves;
mod legacy;
mod match_all;
mod pattern;
mod pieces;
mod protocol;
mod source;
mod tiers;
mod unmodified;

pub use construct::create;
pub(crate) use construct::{create_from, is_regexp};
pub(crate) use leaves::{MATCH, REPLACE, REPLACE_ALL, SEARCH, SPLIT};
pub(crate) use protocol::split_limit;
pub(crate) use unmodified::Unmodified;
pub use upshift_vm::RegExp;

use legacy::{LastMatch, legacy};
use pattern::{Pattern, PatternCache};
use std::cell::RefCell;
use upshift_regexp::{Flags, Scratch};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Base, CommonShape, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Member, MemberValue, Name, Native,
    Object, Record, Space, Throw, Vm, leaf, trace_fields,
};

type RegExpObject = Gc<Instance<RegExp>>;

#[inline(always)]
fn pattern_of(regexp: RegExpObject) -> Gc<Record<Pattern>> {
    // SAFETY: the slot holds nothing else.
    unsafe { leaves::cell(regexp.pattern.get()) }
}

/// What the regular expressions of one realm share. It is old.
#[derive(Default)]
struct State {
    /// It is never borrowed while the program runs.
    scratch: RefCell<Scratch>,
    last_match: LastMatch,
    patterns: RefCell<PatternCache>,
}
trace_fields!(State { last_match, patterns } untraced { scratch });

impl State {
    #[inline(always)]
    fn of(vm: &Vm) -> Gc<Record<State>> {
        let state = vm.realm().regexp_state.get();
        // SAFETY: only `create` sets the field.
        if state.is_undefined() { State::create(vm) } else { unsafe { leaves::cell(state) } }
    }

    #[cold]
    fn create(vm: &Vm) -> Gc<Record<State>> {
        // Making this shape can widen the type of a field, which a leaf must not do.
        vm.common_shape(CommonShape::RegExpResult);
        let state = Record::new_in(vm, Space::Old, State::default());
        let engine = std::ptr::from_ref(vm);
        // SAFETY: the scratch lies in the engine's heap, and an engine never moves.
        state.scratch.borrow_mut().stop_when(move || unsafe { &*engine }.is_terminating());
        vm.realm().regexp_state.set(&*vm.realm(), state.into());
        state
    }
}

macro_rules! flag {
    ($name:literal, $flag:ident) => {
        Member::known_getter(
            $name,
            |vm, args| source::has_flag(vm, args, Flags::$flag),
            leaf!(BOOLEAN, |_, this, _, _| Some(pattern_of(this.as_instance()?).flags.contains(Flags::$flag).into())),
        )
    };
}

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::RegExp,
        base: Base::Function(
            Native::constructor("RegExp", 2, construct::regexp).costs(Cost::steps(40)),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::RegExpPrototype),
            Member::method("escape", 1, source::escape),
            Member::species(),
            legacy!("input", Input, set),
            legacy!("$_", Input, set),
            legacy!("lastMatch", Capture(0)),
            legacy!("$&", Capture(0)),
            legacy!("lastParen", LastParen),
            legacy!("$+", LastParen),
            legacy!("leftContext", LeftContext),
            legacy!("$`", LeftContext),
            legacy!("rightContext", RightContext),
            legacy!("$'", RightContext),
            legacy!("$1", Capture(1)),
            legacy!("$2", Capture(2)),
            legacy!("$3", Capture(3)),
            legacy!("$4", Capture(4)),
            legacy!("$5", Capture(5)),
            legacy!("$6", Capture(6)),
            legacy!("$7", Capture(7)),
            legacy!("$8", Capture(8)),
            legacy!("$9", Capture(9)),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::RegExpPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("constructor", Intrinsic::RegExp),
            Member::known("exec", 1, exec::exec, leaves::EXEC),
            flag!("get dotAll", DOT_ALL),
            Member::getter("get flags", source::flags),
            flag!("get global", GLOBAL),
            flag!("get hasIndices", HAS_INDICES),
            flag!("get ignoreCase", IGNORE_CASE),
            Member::method("[Symbol.match]", 1, protocol::r#match).symbol(Name::SymbolMatch),
            Member::method("[Symbol.matchAll]", 1, match_all::match_all).symbol(Name::SymbolMatchAll),
            flag!("get multiline", MULTILINE),
            Member::method("[Symbol.replace]", 2, protocol::replace).symbol(Name::SymbolReplace),
            Member::method("[Symbol.search]", 1, protocol::search).symbol(Name::SymbolSearch),
            Member::known_getter("get source", source::source, source::SOURCE),
            Member::method("[Symbol.split]", 2, protocol::split)
                .costs(Cost::steps(20).per(Size::Result, 6.0))
                .symbol(Name::SymbolSplit),
            flag!("get sticky", STICKY),
            Member::known("test", 1, protocol::test, leaves::TEST),
            Member::method("toString", 0, source::to_string),
            flag!("get unicode", UNICODE),
            flag!("get unicodeSets", UNICODE_SETS),
            Member::method("compile", 2, construct::compile),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::RegExpStringIteratorPrototype,
        base: Base::Object(Some(Intrinsic::IteratorPrototype)),
        members: &[
            Member::known("next", 0, match_all::next, match_all::NEXT),
            Member::string_tag("RegExp String Iterator"),
        ],
    },
];

#[cold]
fn incompatible_this(vm: &Vm, args: &Args<'_>) -> Throw {
    let name = args.callee.data().name().to_string();
    let name = name.trim_start_matches("get ");
    vm.type_error(format_args!("Method RegExp.prototype.{name} called on incompatible receiver {:?}", args.this))
}

#[inline]
fn this_object(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Object>> {
    args.this.as_object().ok_or_else(|| incompatible_this(vm, args))
}

#[inline]
fn this_regexp(vm: &Vm, args: &Args<'_>) -> JsResult<RegExpObject> {
    args.this.as_instance().ok_or_else(|| incompatible_this(vm, args))
}
