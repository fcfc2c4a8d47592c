//! 22.1 String Objects

mod case;
pub mod collate;
mod construct;
mod find;
mod html;
mod iterator;
mod pattern;
mod scan;
mod search;
mod slice;
mod substitution;
mod template;
mod text;
mod unicode;

pub use case::Case;
pub(crate) use scan::{BLOCK, Lanes, first_where, position_of};
pub(crate) use substitution::{Match, Replacement, Replacer, push_part};
pub(crate) use text::{TextOps, Unit, is_lead_surrogate, is_trail_surrogate, with_units};
pub use unicode::convert_stretches;

use crate::number::wrong_this;
use crate::regexp;
use html::html;
use slice::Side;
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Base, Gc, Intrinsic, IntrinsicSpec, JsResult, JsString, Known, Member, MemberValue, Name, Native, Throw,
    Value, Vm, Wrapper,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::String,
        base: Base::Function(
            Native::constructor("String", 1, construct::string).known(Known::String),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::StringPrototype),
            Member::known("fromCharCode", 1, construct::from_char_code, Known::StringFromCharCode)
                .costs(Cost::steps(0).per(Size::ArgumentCount, 3.0)),
            Member::known("fromCodePoint", 1, construct::from_code_point, Known::StringFromCodePoint)
                .costs(Cost::steps(0).per(Size::ArgumentCount, 3.0)),
            Member::method("raw", 1, construct::raw),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::StringPrototype,
        base: Base::Custom(|vm| Wrapper::wrap(vm, vm.intrinsic(Intrinsic::ObjectPrototype), vm.empty_string().into())),
        members: &[
            Member::known("at", 1, slice::at, Known::StringAt),
            Member::known("charAt", 1, slice::char_at, Known::StringCharAt),
            Member::known("charCodeAt", 1, slice::char_code_at, Known::StringCharCodeAt),
            Member::known("codePointAt", 1, slice::code_point_at, Known::StringCodePointAt),
            Member::known("concat", 1, construct::concat, Known::StringConcat),
            Member::intrinsic("constructor", Intrinsic::String),
            Member::known("endsWith", 1, search::ends_with, Known::StringEndsWith(search::ENDS_WITH.leaf()))
                .costs(Cost::steps(0).per(Size::Argument(0), Cost::BULK)),
            Member::known("includes", 1, search::includes, search::INCLUDES)
                .costs(Cost::steps(0).per(Size::Searched, 0.06)),
            Member::known("indexOf", 1, search::index_of, search::INDEX_OF)
                .costs(Cost::steps(0).per(Size::Searched, 0.06)),
            Member::method("isWellFormed", 0, unicode::is_well_formed).costs(Cost::steps(10).per(Size::This, 0.5)),
            Member::known("lastIndexOf", 1, search::last_index_of, search::LAST_INDEX_OF)
                .costs(Cost::steps(0).per(Size::SearchedBack, 0.06)),
            Member::known("localeCompare", 1, collate::locale_compare, collate::LOCALE_COMPARE).costs(Cost::steps(40)),
            Member::known("match", 1, pattern::r#match, regexp::MATCH).costs(Cost::steps(12)),
            Member::method("matchAll", 1, pattern::match_all).costs(Cost::steps(12)),
            Member::method("normalize", 0, unicode::normalize).costs(Cost::steps(10).per(Size::This, 0.5)),
            Member::known("padEnd", 1, |vm, args| construct::pad(vm, args, Side::End), construct::PAD_END)
                .costs(Cost::steps(12).per(Size::Result, Cost::BULK)),
            Member::known("padStart", 1, |vm, args| construct::pad(vm, args, Side::Start), construct::PAD_START)
                .costs(Cost::steps(12).per(Size::Result, Cost::BULK)),
            Member::known("repeat", 1, construct::repeat, construct::REPEAT)
                .costs(Cost::steps(12).per(Size::Result, Cost::BULK)),
            Member::known("replace", 2, pattern::replace, regexp::REPLACE).costs(Cost::steps(15).per(Size::This, 0.1)),
            Member::known("replaceAll", 2, pattern::replace_all, regexp::REPLACE_ALL)
                .costs(Cost::steps(15).per(Size::This, 0.1)),
            Member::known("search", 1, pattern::search, regexp::SEARCH).costs(Cost::steps(12)),
            Member::known("slice", 2, slice::slice, Known::StringSlice(slice::SLICE.leaf())),
            Member::known("split", 2, pattern::split, regexp::SPLIT).costs(Cost::steps(15).per(Size::Result, 6.0)),
            Member::known("startsWith", 1, search::starts_with, Known::StringStartsWith(search::STARTS_WITH.leaf()))
                .costs(Cost::steps(0).per(Size::Argument(0), Cost::BULK)),
            Member::known("substring", 2, slice::substring, Known::StringSubstring(slice::SUBSTRING.leaf())),
            Member::method("toLocaleLowerCase", 0, |vm, args| case::to_locale_case(vm, args, Case::Lower))
                .costs(Cost::steps(4).per(Size::This, 0.2)),
            Member::method("toLocaleUpperCase", 0, |vm, args| case::to_locale_case(vm, args, Case::Upper))
                .costs(Cost::steps(4).per(Size::This, 0.2)),
            Member::known("toLowerCase", 0, case::to_lower_case, case::TO_LOWER_CASE)
                .costs(Cost::steps(4).per(Size::This, 0.2)),
            Member::known("toString", 0, this_string_value, Known::StringValueOf),
            Member::known("toUpperCase", 0, case::to_upper_case, case::TO_UPPER_CASE)
                .costs(Cost::steps(4).per(Size::This, 0.2)),
            Member::method("toWellFormed", 0, unicode::to_well_formed).costs(Cost::steps(10).per(Size::This, 0.5)),
            Member::known("trim", 0, |vm, args| slice::trim(vm, args, &[Side::Start, Side::End]), slice::TRIM)
                .costs(Cost::steps(5)),
            Member::known("trimEnd", 0, |vm, args| slice::trim(vm, args, &[Side::End]), slice::TRIM_END)
                .costs(Cost::steps(5)),
            Member::known("trimStart", 0, |vm, args| slice::trim(vm, args, &[Side::Start]), slice::TRIM_START)
                .costs(Cost::steps(5)),
            Member::known("valueOf", 0, this_string_value, Known::StringValueOf),
            Member::known("[Symbol.iterator]", 0, iterator::create, Known::StringIterator).symbol(Name::SymbolIterator),
            // B.2.2 Additional Properties of the String.prototype Object
            Member::known("substr", 2, slice::substr, Known::StringSubstr(slice::SUBSTR.leaf())),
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
        members: &[
            Member::known("next", 0, iterator::next, Known::StringIteratorNext),
            Member::string_tag("String Iterator"),
        ],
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
pub fn this_string(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<JsString>> {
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

/// ToIntegerOrInfinity within the int32s, or `default` for `undefined`. `None` for any other value that is no number.
#[inline(always)]
fn whole_or(value: Value, default: i32) -> Option<i32> {
    match value.as_int() {
        None if value.is_undefined() => Some(default),
        None => Some(value.as_number()? as i32),
        int => int,
    }
}

/// An index, or −1.
#[inline]
pub(crate) fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or(Value::int(-1), Value::from)
}
