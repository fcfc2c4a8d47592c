//! Intl.RelativeTimeFormat

use crate::data::{self, Required};
use crate::fields::Fields;
use crate::locale::Resolved;
use crate::number::{Formatter, Number, Settings};
use crate::numbering::NumberingSystem;
use crate::options::{Options, Width, Word};
use crate::parts::{LITERAL, Parts};
use crate::{service, words};
use icu_experimental::provider::Baked;
use icu_experimental::relativetime::provider::{self as markers, RelativeTimePatternData};
use icu_locale::LanguageIdentifier;
use icu_pattern::PatternItem;
use upshift_vm::{Args, Intrinsic, IntrinsicSpec, JsResult, Vm};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "RelativeTimeFormat",
    0,
    construct,
    IntlRelativeTimeFormat,
    IntlRelativeTimeFormatPrototype,
    [
        Member::method("resolvedOptions", 0, resolved_options),
        Member::method("format", 2, |vm, args| partition(vm, args)?.to_js_string(vm)),
        Member::method("formatToParts", 2, |vm, args| partition(vm, args)?.to_array(vm)),
    ]
);

words! {
    enum Numeric { Always = "always", Auto = "auto" }
    enum Unit {
        Second = "second", Minute = "minute", Hour = "hour", Day = "day", Week = "week", Month = "month",
        Quarter = "quarter", Year = "year",
    }
}

struct RelativeTimeFormat {
    style: Width,
    numeric: Numeric,
    numbers: Formatter,
}

fn patterns(
    locale: &LanguageIdentifier,
    unit: Unit,
    width: Width,
) -> Option<&'static RelativeTimePatternData<'static>> {
    macro_rules! choose {
        ($($unit:ident: $long:ident $short:ident $narrow:ident;)*) => {
            match (unit, width) {$(
                (Unit::$unit, Width::Long) => data::load::<markers::$long>(&Baked, locale, ""),
                (Unit::$unit, Width::Short) => data::load::<markers::$short>(&Baked, locale, ""),
                (Unit::$unit, Width::Narrow) => data::load::<markers::$narrow>(&Baked, locale, ""),
            )*}
        };
    }
    choose! {
        Second: LongSecondRelativeV1 ShortSecondRelativeV1 NarrowSecondRelativeV1;
        Minute: LongMinuteRelativeV1 ShortMinuteRelativeV1 NarrowMinuteRelativeV1;
        Hour: LongHourRelativeV1 ShortHourRelativeV1 NarrowHourRelativeV1;
        Day: LongDayRelativeV1 ShortDayRelativeV1 NarrowDayRelativeV1;
        Week: LongWeekRelativeV1 ShortWeekRelativeV1 NarrowWeekRelativeV1;
        Month: LongMonthRelativeV1 ShortMonthRelativeV1 NarrowMonthRelativeV1;
        Quarter: LongQuarterRelativeV1 ShortQuarterRelativeV1 NarrowQuarterRelativeV1;
        Year: LongYearRelativeV1 ShortYearRelativeV1 NarrowYearRelativeV1;
    }
}

/// Intl.RelativeTimeFormat ( \[ locales \[ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::construct_new(vm, args, Intrinsic::IntlRelativeTimeFormatPrototype, |vm, locales, options| {
        let (mut locale, options) = Resolved::with_options(vm, locales, options, Options::coerce)?;
        let numbering = NumberingSystem::resolve(&mut locale, options.keyword("numberingSystem")?);
        Ok(RelativeTimeFormat {
            style: options.word("style")?.unwrap_or(Width::Long),
            numeric: options.word("numeric")?.unwrap_or(Numeric::Always),
            numbers: Formatter::new(vm, locale, numbering, Settings::default())?,
        })
    })
}

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let format = service::this::<RelativeTimeFormat>(vm, args)?;
    Fields::new(vm)
        .put("locale", format.numbers.locale.tag())
        .put("style", format.style)
        .put("numeric", format.numeric)
        .put("numberingSystem", format.numbers.numbering.name)
        .finish()
}

/// PartitionRelativeTimePattern
fn partition(vm: &Vm, args: &Args<'_>) -> JsResult<Parts> {
    let format = service::this::<RelativeTimeFormat>(vm, args)?;
    let value = args.get(0).to_number(vm)?;
    let name = args.get(1).to_js_string(vm)?.to_string();
    if !value.is_finite() {
        return Err(vm.range_error("Value need to be finite number for Intl.RelativeTimeFormat.prototype.format()"));
    }
    let unit = Unit::from_word(name.strip_suffix('s').unwrap_or(&name));
    let unit = unit.ok_or_else(|| vm.range_error(format_args!("Invalid unit argument for format() '{name}'")))?;
    let patterns = patterns(format.numbers.locale.id(), unit, format.style).required(vm, "this relative time")?;

    let mut parts = Parts::default();
    if format.numeric == Numeric::Auto
        && f64::from(value as i8) == value
        && let Some(phrase) = patterns.relatives.get(&(value as i8))
    {
        parts.push(LITERAL, phrase);
        return Ok(parts);
    }
    let amount = format.numbers.scale.apply(Number::from_f64(value.abs()));
    let tense = if value.is_sign_negative() { &patterns.past } else { &patterns.future };
    for item in tense.get(amount.operands().unwrap_or_default(), format.numbers.plurals.rules()).iter() {
        match item {
            PatternItem::Literal(text) => parts.push(LITERAL, text),
            PatternItem::Placeholder(_) => {
                parts.extend(format.numbers.write(&amount).iter(), Some(("unit", unit.word())))
            }
        }
    }
    Ok(parts)
}
