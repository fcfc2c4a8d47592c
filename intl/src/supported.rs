//! Intl.supportedValuesOf

use crate::fields::array;
use crate::{collator, display_names, locale, number, numbering};
use icu_locale::langid;
use upshift_vm::{Args, JsResult, Vm};

#[rustfmt::skip]
pub const CALENDARS: &[&str] = &[
    "buddhist", "chinese", "coptic", "dangi", "ethioaa", "ethiopic", "gregory", "hebrew", "indian", "islamic-civil",
    "islamic-tbla", "islamic-umalqura", "iso8601", "japanese", "persian", "roc",
];

/// Those that have a name. ICU4X's data cannot be listed, so each code is looked up.
fn currencies() -> impl Iterator<Item = String> {
    let letter = |number: u32| char::from(b'A' + (number % 26) as u8);
    let codes =
        (0..26 * 26 * 26).map(move |number| [number / (26 * 26), number / 26, number].map(letter).iter().collect());
    codes.filter(|code: &String| display_names::currency_name(&langid!("en"), code).is_some())
}

pub fn supported_values_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(match args.get(0).to_js_string(vm)?.to_string().as_str() {
        "calendar" => array(vm, CALENDARS.iter().copied()),
        "collation" => array(vm, collator::COLLATIONS.iter().copied()),
        "currency" => array(vm, currencies()),
        "numberingSystem" => array(vm, numbering::ALL.iter().map(|system| system.name)),
        "timeZone" => array(vm, locale::time_zones(None)),
        "unit" => array(vm, number::SIMPLE_UNITS.iter().copied()),
        other => return Err(vm.range_error(format_args!("Invalid key : {other}"))),
    })
}
