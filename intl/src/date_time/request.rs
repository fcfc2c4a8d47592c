//! What a program asks of a formatter: the steps of CreateDateTimeFormat that read its arguments.

use icu_locale::Locale;
use icu_locale::extensions::unicode::{self, key};
use temporal_rs::{Calendar, TimeZone};
use upshift_vm::{JsResult, Value, Vm};

use super::calendar;
use super::pattern::{Field, Skeleton, Unit};
use super::zone::Choice;
use crate::locale::Resolved;
use crate::numbering::NumberingSystem;
use crate::options::{HourCycle, Options, Word};
use crate::words;

words! {
    pub enum Style { Full = "full", Long = "long", Medium = "medium", Short = "short" }
    pub enum Form {
        Numeric = "numeric", TwoDigit = "2-digit", Short = "short", Long = "long", Narrow = "narrow",
        ShortOffset = "shortOffset", LongOffset = "longOffset", ShortGeneric = "shortGeneric", LongGeneric = "longGeneric",
    }
    enum FormatMatcher { Basic = "basic", BestFit = "best fit" }
}

/// An option that asks for a field, with the symbol and the width for each form that it may have.
pub struct Component {
    pub name: &'static str,
    pub unit: Unit,
    forms: &'static [(Form, char, u8)],
}

macro_rules! components {
    ($($name:literal $unit:ident: $($form:ident $symbol:literal $width:literal),*;)*) => {
        /// In the order in which they are read, and in which `resolvedOptions` gives them.
        pub const COMPONENTS: &[Component] =
            &[$(Component { name: $name, unit: Unit::$unit, forms: &[$((Form::$form, $symbol, $width)),*] }),*];
    };
}

components! {
    "weekday" Weekday: Short 'E' 3, Long 'E' 4, Narrow 'E' 5;
    "era" Era: Short 'G' 1, Long 'G' 4, Narrow 'G' 5;
    "year" Year: Numeric 'y' 1, TwoDigit 'y' 2;
    "month" Month: Numeric 'M' 1, TwoDigit 'M' 2, Short 'M' 3, Long 'M' 4, Narrow 'M' 5;
    "day" Day: Numeric 'd' 1, TwoDigit 'd' 2;
    "dayPeriod" DayPeriod: Short 'B' 1, Long 'B' 4, Narrow 'B' 5;
    "hour" Hour: Numeric 'H' 1, TwoDigit 'H' 2;
    "minute" Minute: Numeric 'm' 1, TwoDigit 'm' 2;
    "second" Second: Numeric 's' 1, TwoDigit 's' 2;
    "fractionalSecondDigits" Fraction: ;
    "timeZoneName" Zone: Short 'z' 1, Long 'z' 4, ShortOffset 'O' 1, LongOffset 'O' 4, ShortGeneric 'v' 1, LongGeneric 'v' 4;
}

impl Component {
    fn read(&self, options: Options<'_>) -> JsResult<Option<Field>> {
        if self.unit == Unit::Fraction {
            return Ok(options.number(self.name, 1..=3)?.and_then(|digits| Field::new('S', digits as u8)));
        }
        let Some(form) = options.word::<Form>(self.name)? else { return Ok(None) };
        let found = self.forms.iter().find(|(known, ..)| *known == form);
        let &(_, symbol, width) = found.ok_or_else(|| options.out_of_range(self.name, form.word()))?;
        Ok(Field::new(symbol, width))
    }

    /// The form that a field of a pattern has. `AM` and `PM` come with the hour, and are no option.
    pub fn form_of(&self, field: Field) -> Option<Form> {
        let symbol_counts = matches!(self.unit, Unit::DayPeriod | Unit::Zone);
        let mut forms = self.forms.iter().filter(|(_, symbol, _)| !symbol_counts || *symbol == field.symbol);
        forms.clone().find(|(.., width)| *width == field.width).or(forms.next()).map(|(form, ..)| *form)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    OfLocale,
    /// Whichever of the two with twelve hours the locale prefers.
    Twelve,
    Given(HourCycle),
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub locale: Locale,
    /// `None` for the locale's own. Likewise the numbering system.
    pub calendar: Option<Calendar>,
    pub numbering: Option<NumberingSystem>,
    pub clock: Clock,
    pub zone: Choice,
    pub fields: Skeleton,
    pub date_style: Option<Style>,
    pub time_style: Option<Style>,
}

impl Request {
    /// `own_zone` is that of a `ZonedDateTime`, which no option may replace.
    pub fn read(vm: &Vm, locales: Value, options: Value, own_zone: Option<TimeZone>) -> JsResult<Request> {
        let (mut locale, options) = Resolved::with_options(vm, locales, options, Options::coerce)?;
        let calendar = locale.keyword(key!("ca"), options.keyword("calendar")?, calendar::named);
        let numbering = locale.keyword(key!("nu"), options.keyword("numberingSystem")?, NumberingSystem::named);
        let clock = read_clock(&mut locale, options)?;
        let zone = read_zone(options, own_zone)?;
        let fields = COMPONENTS.iter().filter_map(|component| component.read(options).transpose());
        let fields = fields.collect::<JsResult<Skeleton>>()?;
        options.word::<FormatMatcher>("formatMatcher")?;
        let date_style = options.word("dateStyle")?;
        let time_style = options.word("timeStyle")?;
        let style = date_style.map(|_| "dateStyle").or(time_style.map(|_| "timeStyle"));
        if let Some((style, component)) = style.zip(COMPONENTS.iter().find(|component| fields.has(component.unit))) {
            return Err(vm.type_error(format_args!("Can't set option {} when {style} is used", component.name)));
        }
        Ok(Request { locale: locale.locale, calendar, numbering, clock, zone, fields, date_style, time_style })
    }
}

fn read_clock(locale: &mut Resolved, options: Options<'_>) -> JsResult<Clock> {
    let has_twelve = options.boolean("hour12")?;
    let cycle = options.word::<HourCycle>("hourCycle")?;
    Ok(match has_twelve {
        Some(true) => Clock::Twelve,
        Some(false) => Clock::Given(HourCycle::H23),
        None => {
            let option = cycle.and_then(|cycle| unicode::Value::try_from_str(cycle.word()).ok());
            locale.keyword(key!("hc"), option, HourCycle::from_word).map_or(Clock::OfLocale, Clock::Given)
        }
    })
}

fn read_zone(options: Options<'_>, own_zone: Option<TimeZone>) -> JsResult<Choice> {
    let vm = options.vm;
    let Some(name) = options.get("timeZone")? else {
        return Ok(own_zone.map_or(Choice::local(vm), Choice::Given));
    };
    if own_zone.is_some() {
        return Err(vm.type_error("A ZonedDateTime has its own time zone, so the option timeZone cannot be used"));
    }
    let name = name.to_js_string(vm)?.to_string();
    let zone = TimeZone::try_from_identifier_str(&name);
    zone.map(Choice::Given).map_err(|_| vm.range_error(format_args!("Invalid time zone specified: {name}")))
}
