//! Intl.NumberFormat, and `toLocaleString` of numbers.
//!
//! A [`Number`] is exact. A [`Scale`] rounds it and splits off an exponent, which `Intl.PluralRules` needs too, and a
//! [`Formatter`] writes the result.

mod affixes;
mod digits;
mod formatter;
mod names;
mod range;
mod scale;
mod settings;
mod value;

pub use digits::{Digits, RoundingMode};
pub use formatter::{Formatter, load_symbols};
pub use names::SIMPLE_UNITS;
pub use scale::{Notation, Scale};
pub use settings::{Grouping, Settings, Style, currency_code};
pub use value::Number;

use crate::cache::{cached, for_arguments};
use crate::fields::Fields;
use crate::locale::{Resolved, requested_locales};
use crate::numbering::NumberingSystem;
use crate::options::Options;
use crate::parts::Parts;
use crate::service;
use std::rc::Rc;
use upshift_builtins::number::{this_bigint, this_number};
use upshift_vm::events::Cost;
use upshift_vm::{Args, Intrinsic, IntrinsicSpec, JsResult, Member, Native, Value, Vm};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "NumberFormat",
    0,
    construct,
    IntlNumberFormat,
    IntlNumberFormatPrototype,
    [
        Member::method("resolvedOptions", 0, resolved_options),
        Member::method("formatToParts", 1, format_to_parts).costs(COST),
        Member::getter("get format", |vm, args| {
            service::bound_function::<Formatter>(vm, args, unwrap(vm, args)?, &FORMAT)
        }),
        Member::method("formatRange", 2, |vm, args| partition_range(vm, args)?.to_js_string(vm)),
        Member::method("formatRangeToParts", 2, |vm, args| partition_range(vm, args)?.to_array(vm)),
    ]
);

const COST: Cost = Cost::steps(250);

pub static NUMBER_METHODS: &[Member] =
    &[Member::method("toLocaleString", 0, |vm, args| to_locale_string(vm, args, this_number(vm, args)?.into()))
        .costs(COST)];

pub static BIGINT_METHODS: &[Member] =
    &[Member::method("toLocaleString", 0, |vm, args| to_locale_string(vm, args, this_bigint(vm, args)?.into()))
        .costs(COST)];

fn read(vm: &Vm, locales: Value, options: Value) -> JsResult<Rc<Formatter>> {
    let requested = requested_locales(vm, locales)?;
    let options = Options::coerce(vm, options)?;
    options.check_matcher()?;
    let numbering = options.keyword("numberingSystem")?;
    let settings = Settings::read(options)?;
    cached(vm, (settings, numbering, requested), |(settings, numbering, requested)| {
        let mut locale = Resolved::new(requested);
        let numbering = NumberingSystem::resolve(&mut locale, numbering.clone());
        Formatter::new(vm, locale, numbering, settings.clone()).map(Rc::new)
    })
}

/// Intl.NumberFormat ( \[ locales \[ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    let instance = service::construct(vm, args, Intrinsic::IntlNumberFormatPrototype, read)?;
    service::chain_legacy(vm, args, instance)
}

fn unwrap(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::unwrap_legacy::<Formatter>(vm, args, Intrinsic::IntlNumberFormat)
}

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let formatter = service::slots_of::<Formatter>(vm, args, unwrap(vm, args)?)?;
    let fields = Fields::new(vm).put("locale", formatter.locale.tag()).put("numberingSystem", formatter.numbering.name);
    formatter.settings.put(fields).finish()
}

static FORMAT: Native = Native::new("", 1, |vm, args| {
    service::captured::<Formatter>(vm, args)?.format(Number::from_value(vm, args.get(0))?).to_js_string(vm)
})
.costs(COST);

fn format_to_parts(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::this::<Formatter>(vm, args)?.format(Number::from_value(vm, args.get(0))?).to_array(vm)
}

fn partition_range(vm: &Vm, args: &Args<'_>) -> JsResult<Parts> {
    Ok(service::this::<Formatter>(vm, args)?.format_range(Number::range(vm, args)?))
}

fn to_locale_string(vm: &Vm, args: &Args<'_>, value: Value) -> JsResult {
    for_arguments(vm, args.get(0), args.get(1), read)?.format(Number::from_value(vm, value)?).to_js_string(vm)
}
