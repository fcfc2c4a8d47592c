//! Locales: their tags, the choice among those that a program asks for, and `Intl.Locale`.

mod info;
mod object;
mod resolve;
mod tag;

pub(crate) use info::time_zones;
pub(crate) use object::INTRINSICS;
pub use resolve::{Resolved, default_locale, supported_locales_of};
pub use tag::{canonical_keyword_value, parse_keyword_value, parse_language_id};

use crate::cache::cached;
use crate::fields::array;
use icu_locale::Locale;
use std::rc::Rc;
use upshift_vm::{Args, JsResult, Value, Vm, trace_fields};

/// Duplicates are found by search, and an array-like object may claim any length.
const MAX_REQUESTED: u64 = 4096;

/// The internal slots of an `Intl.Locale`.
struct LocaleSlots {
    locale: Rc<Locale>,
}
trace_fields!(LocaleSlots {} untraced { locale });

/// CanonicalizeLocaleList
pub fn requested_locales(vm: &Vm, locales: Value) -> JsResult<Vec<Rc<Locale>>> {
    if locales.is_undefined() {
        return Ok(Vec::new());
    }
    if locales.is_string() || locales.as_instance::<LocaleSlots>().is_some() {
        return Ok(vec![to_locale(vm, locales)?]);
    }
    let list = locales.to_object(vm)?;
    let length = list.length(vm)?;
    if length > MAX_REQUESTED {
        return Err(vm.range_error(format_args!("A list of locales may have at most {MAX_REQUESTED} elements")));
    }
    let mut requested = Vec::new();
    for index in 0..length {
        if list.has_property(vm, vm.index_key(index))? {
            let locale = to_locale(vm, list.get_index(vm, index)?)?;
            if !requested.contains(&locale) {
                requested.push(locale);
            }
        }
    }
    Ok(requested)
}

/// The canonical form of a tag or an `Intl.Locale`.
fn to_locale(vm: &Vm, value: Value) -> JsResult<Rc<Locale>> {
    if let Some(instance) = value.as_instance::<LocaleSlots>() {
        return Ok(instance.locale.clone());
    }
    if !value.is_string() && !value.is_object() {
        return Err(vm.type_error("Language ID should be string or object."));
    }
    let string = value.to_js_string(vm)?;
    let parse = || {
        let refuse = || vm.range_error(format_args!("Invalid language tag: {string}"));
        tag::parse(&string.to_string()).map(Rc::new).ok_or_else(refuse)
    };
    string.as_short().map_or_else(parse, |key| cached(vm, key, |_| parse()))
}

/// Intl.getCanonicalLocales ( locales )
pub fn get_canonical_locales(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(array(vm, requested_locales(vm, args.get(0))?.iter().map(|locale| locale.to_string())))
}
