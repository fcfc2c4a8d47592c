//! `toLocaleLowerCase` and `toLocaleUpperCase`.

use crate::locale::{default_locale, requested_locales};
use icu_casemap::CaseMapper;
use icu_locale::Locale;
use std::rc::Rc;
use upshift_builtins::string::{Case, convert_stretches, this_string};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{Args, JsResult, Known, Member, Text, Value, Vm, leaf};

const COST: Cost = Cost::steps(4).per(Size::This, 0.2);

/// In Greek, ICU4X takes quadratic time over the marks on one letter.
const MAX_GREEK_MARKS: usize = 1000;

pub static STRING_METHODS: &[Member] = &[
    Member::known("toLocaleLowerCase", 0, |vm, args| transform(vm, args, Case::Lower), TO_LOWER_CASE).costs(COST),
    Member::known("toLocaleUpperCase", 0, |vm, args| transform(vm, args, Case::Upper), TO_UPPER_CASE).costs(COST),
];

const TO_LOWER_CASE: Known = leaf!(STRING, |vm, this, locales, _| try_transform(vm, this, locales, Case::Lower));
const TO_UPPER_CASE: Known = leaf!(STRING, |vm, this, locales, _| try_transform(vm, this, locales, Case::Upper));

fn has_own_rules(locale: &Locale) -> bool {
    matches!(locale.id.language.as_str(), "az" | "el" | "lt" | "tr")
}

fn try_transform(vm: &Vm, this: Value, locales: Value, case: Case) -> Option<Value> {
    (locales.is_undefined() && !has_own_rules(default_locale())).then(|| case.try_apply(vm, this))?
}

fn has_too_many_marks(text: Text<'_>) -> bool {
    let Text::Utf16(units) = text else { return false };
    units.split(|unit| !(0x300..0x370).contains(unit)).any(|marks| marks.len() > MAX_GREEK_MARKS)
}

/// TransformCase
fn transform(vm: &Vm, args: &Args<'_>, case: Case) -> JsResult {
    let string = this_string(vm, args)?;
    let requested = requested_locales(vm, args.get(0))?;
    let locale = requested.first().map_or(default_locale(), Rc::as_ref);
    if !has_own_rules(locale) {
        return case.apply(vm, string);
    }
    if matches!(case, Case::Upper) && locale.id.language.as_str() == "el" && has_too_many_marks(string.text(vm)) {
        return Err(
            vm.range_error(format_args!("In Greek, a letter may have at most {MAX_GREEK_MARKS} combining marks"))
        );
    }
    convert_stretches(vm, string.text(vm), |stretch| match case {
        Case::Lower => CaseMapper::new().lowercase_to_string(stretch, &locale.id),
        Case::Upper => CaseMapper::new().uppercase_to_string(stretch, &locale.id),
    })
}
