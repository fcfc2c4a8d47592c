//! 22.1 String Objects

mod collate;
mod construct;
mod html;
mod iterator;
mod pattern;
mod search;
mod slice;
mod substitution;
mod text;
mod unicode;

pub(crate) use substitution::{Match, Replacement, Replacer};
pub(crate) use text::{TextOps, Unit, is_lead_surrogate, is_trail_surrogate, position_of, with_units};

use crate::number::wrong_this;
use html::html;
use slice::Side;
use upshift_vm::{
    Args, Base, Gc, Intrinsic, IntrinsicSpec, JsResult, JsString, Known, Member, MemberValue, Name, Native, Throw,
    Value, Vm, Wrapper,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::String,
        base: Base::Function(Native::constructor("String", 1, construct::string), Intrinsic::FunctionPrototype),
        members: &[
            Member::prototype(Intrinsic::StringPrototype),
            Member::known("fromCharCode", 1, construct::from_char_code, Known::StringFromCharCode),
            Member::method("fromCodePoint", 1, construct::from_code_point),
            Member::method("raw", 1, construct::raw),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::StringPrototype,
        base: Base::Custom(|vm| Wrapper::wrap(vm, vm.intrinsic(Intrinsic::ObjectPrototype), vm.empty_string().into())),
        members: &[
            Member::method("at", 1, slice::at),
            Member::known("charAt", 1, slice::char_at, Known::StringCharAt),
            Member::known("charCodeAt", 1, slice::char_code_at, Known::StringCharCodeAt),
            Member::known("codePointAt", 1, slice::code_point_at, Known::StringCodePointAt),
            Member::method("concat", 1, construct::concat),
            Member::intrinsic("constructor", Intrinsic::String),
            Member::known("endsWith", 1, search::ends_with, search::ENDS_WITH),
            Member::known("includes", 1, search::includes, search::INCLUDES),
            Member::known("indexOf", 1, search::index_of, search::INDEX_OF),
            Member::method("isWellFormed", 0, unicode::is_well_formed),
            Member::method("lastIndexOf", 1, search::last_index_of),
            Member::method("localeCompare", 1, collate::locale_compare),
            Member::method("match", 1, pattern::r#match),
            Member::method("matchAll", 1, pattern::match_all),
            Member::method("normalize", 0, unicode::normalize),
            Member::method("padEnd", 1, |vm, args| construct::pad(vm, args, Side::End)),
            Member::method("padStart", 1, |vm, args| construct::pad(vm, args, Side::Start)),
            Member::method("repeat", 1, construct::repeat),
            Member::method("replace", 2, pattern::replace),
            Member::method("replaceAll", 2, pattern::replace_all),
            Member::method("search", 1, pattern::search),
            Member::known("slice", 2, slice::slice, slice::SLICE),
            Member::method("split", 2, pattern::split),
            Member::known("startsWith", 1, search::starts_with, search::STARTS_WITH),
            Member::known("substring", 2, slice::substring, slice::SUBSTRING),
            Member::method("toLocaleLowerCase", 0, unicode::to_lower_case),
            Member::method("toLocaleUpperCase", 0, unicode::to_upper_case),
            Member::method("toLowerCase", 0, unicode::to_lower_case),
            Member::method("toString", 0, this_string_value),
            Member::method("toUpperCase", 0, unicode::to_upper_case),
            Member::method("toWellFormed", 0, unicode::to_well_formed),
            Member::method("trim", 0, |vm, args| slice::trim(vm, args, &[Side::Start, Side::End])),
            Member::method("trimEnd", 0, |vm, args| slice::trim(vm, args, &[Side::End])),
            Member::method("trimStart", 0, |vm, args| slice::trim(vm, args, &[Side::Start])),
            Member::method("valueOf", 0, this_string_value),
            Member::method("[Symbol.iterator]", 0, iterator::create).symbol(Name::SymbolIterator),
            // B.2.2 Additional Properties of the String.prototype Object
            Member::method("substr", 2, slice::substr),
            html!("anchor", "a", "name"),
            html!("big", "big"),
            html!("blink", "blink"),
            html!("bold", "b"),
            html!("fixed", "tt"),
            html!("fontcolor", "font", "color"),
            html!("fontsize", "font", "size"),
            html!("italics", "i"),
            html!("link", "a", "href"),
            html!("small", "small"),
            html!("strike", "strike"),
            html!("sub", "sub"),
            html!("sup", "sup"),
            Member::new("trimLeft", MemberValue::Alias(Intrinsic::StringPrototype, "trimStart")),
            Member::new("trimRight", MemberValue::Alias(Intrinsic::StringPrototype, "trimEnd")),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::StringIteratorPrototype,
        base: Base::Object(Some(Intrinsic::IteratorPrototype)),
        members: &[Member::known("next", 0, iterator::next, iterator::NEXT), Member::string_tag("String Iterator")],
    },
];

/// RequireObjectCoercible, of `this`.
#[inline(always)]
fn coercible_this(vm: &Vm, args: &Args<'_>) -> JsResult {
    #[cold]
    fn error(vm: &Vm, args: &Args<'_>) -> Throw {
        vm.type_error(format_args!("String.prototype.{} called on null or undefined", args.callee.data().name()))
    }
    if args.this.is_nullish() { Err(error(vm, args)) } else { Ok(args.this) }
}

/// The first steps of most methods: `this`, converted to a string.
#[inline(always)]
fn this_string(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<JsString>> {
    args.this.as_string().map_or_else(|| coercible_this(vm, args)?.to_js_string(vm), Ok)
}

/// 22.1.3.35.1 ThisStringValue
fn this_string_value(vm: &Vm, args: &Args<'_>) -> JsResult {
    Some(args.this.unwrapped()).filter(|value| value.is_string()).ok_or_else(|| wrong_this(vm, args, "String"))
}

/// A position clamped to `0..=length`, and `default` if it is undefined.
#[inline(always)]
fn clamped(vm: &Vm, position: Value, length: usize, default: usize) -> JsResult<usize> {
    match position.as_int() {
        Some(int) => Ok((int.max(0) as usize).min(length)),
        None if position.is_undefined() => Ok(default),
        None => Ok((position.to_integer(vm)? as usize).min(length)),
    }
}

/// An index, or −1.
#[inline]
pub(crate) fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or(Value::int(-1), Value::from)
}
