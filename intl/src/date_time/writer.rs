//! A pattern with the names that its fields need, ready to write moments.

use std::cell::OnceCell;

use icu_calendar::types::{LeapStatus, MonthInfo, RataDie};
use icu_calendar::{AnyCalendar, Date, Gregorian, Ref};
use icu_datetime::fieldsets;
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_datetime::provider::Baked;
use icu_datetime::provider::fields::{FieldLength, FieldNumericOverrides, FieldSymbol, Year};
use icu_datetime::provider::names::{DayPeriodNamesV1, MonthNames, WeekdayNames, WeekdayNamesV1, YearNames};
use icu_datetime::provider::pattern::{PatternItem, runtime};
use icu_pattern::SinglePlaceholderPattern;
use writeable::TryWriteable;

use super::formatter::Context;
use super::matcher::DECIMAL_SEPARATOR;
use super::pattern::{Field, Item, Pattern, Unit};
use super::zone::Namer;
use super::{calendar, range};
use crate::data::load;
use crate::parts::{LITERAL, Note, Part, Parts};

const MS_PER_DAY: i64 = 86_400_000;

/// CLDR has it before `PM`. As in Node, an ordinary space is written for it, since programs parse these strings.
const NARROW_SPACE: char = '\u{202f}';

/// A time on the wall, in a calendar.
pub struct Moment<'a> {
    /// The instant, in milliseconds since 1970.
    time: i64,
    wall: i64,
    calendar: &'a AnyCalendar,
    date: OnceCell<Date<Ref<'a, AnyCalendar>>>,
}

impl<'a> Moment<'a> {
    /// `offset` is in seconds.
    pub fn new(time: i64, offset: i32, calendar: &'a AnyCalendar) -> Moment<'a> {
        Moment { time, wall: time + 1000 * i64::from(offset), calendar, date: OnceCell::new() }
    }

    fn date(&self) -> &Date<Ref<'a, AnyCalendar>> {
        const EPOCH: RataDie = RataDie::new(719_163);
        self.date.get_or_init(|| Date::from_rata_die(EPOCH + self.wall.div_euclid(MS_PER_DAY), Ref(self.calendar)))
    }

    /// The number of a unit. It only tells moments apart for a unit that has names alone.
    fn number(&self, unit: Unit) -> i32 {
        let of_day = self.wall.rem_euclid(MS_PER_DAY) as i32;
        match unit {
            Unit::Era => self.date().year().era().and_then(|year| year.era_index).map_or(0, i32::from),
            Unit::Year => self.date().year().era_year_or_related_iso(),
            Unit::Month => self.date().month().ordinal.into(),
            Unit::Day | Unit::Weekday => self.date().day_of_month().0.into(),
            Unit::DayPeriod => of_day / 43_200_000,
            Unit::Hour => of_day / 3_600_000,
            Unit::Minute => of_day / 60_000 % 60,
            Unit::Second => of_day / 1000 % 60,
            Unit::Fraction | Unit::Zone => of_day % 1000,
        }
    }

    /// The largest unit in which two moments differ, where `digits` of the fraction of a second count.
    pub fn difference(&self, other: &Moment<'_>, digits: u8) -> Option<Unit> {
        use Unit::*;
        let differs = |unit: &Unit| self.number(*unit) != other.number(*unit);
        let largest = [Era, Year, Month, Day, DayPeriod, Hour, Minute, Second].into_iter().find(differs);
        largest.or((self.fraction(digits) != other.fraction(digits)).then_some(Fraction))
    }

    fn fraction(&self, digits: u8) -> i32 {
        self.number(Unit::Fraction) / 10_i32.pow(3 - u32::from(digits))
    }
}

/// Where the text of a field comes from.
enum Source {
    Number,
    Years(&'static YearNames<'static>),
    Months(&'static MonthNames<'static>),
    Weekdays(&'static WeekdayNames<'static>),
    /// The hours at which periods of the day begin, with their names; and the name of noon, which may be empty.
    Periods(Vec<(i32, &'static str)>, &'static str),
    Zones(Box<Namer>),
}

impl Source {
    fn of(context: &Context, field: Field) -> Option<Source> {
        let locale = &context.catalog.locale;
        let data = calendar::data(&context.catalog.calendar);
        // ICU4X's attributes for a width.
        let stands_alone = matches!(field.symbol, 'L' | 'c');
        let width = match (field.width, stands_alone) {
            (4, false) => "5",
            (4, true) => "5s",
            (5, false) => "4",
            (5, true) => "4s",
            (_, false) => "3",
            (_, true) => "3s",
        };
        Some(match field.unit {
            Unit::Month if field.is_numeric() => (data.months)(locale, "1").map_or(Source::Number, Source::Months),
            _ if field.is_numeric() => Source::Number,
            Unit::Era | Unit::Year => Source::Years((data.years)(locale, width)?),
            Unit::Month => Source::Months((data.months)(locale, width)?),
            Unit::Weekday => Source::Weekdays(load::<WeekdayNamesV1>(&Baked, locale, width)?),
            Unit::DayPeriod => Source::flexible_periods(context, field).or_else(|| {
                let names = &load::<DayPeriodNamesV1>(&Baked, locale, width)?.names;
                Some(Source::Periods(vec![(0, names.get(0)?), (12, names.get(1)?)], ""))
            })?,
            _ => Source::Zones(Box::new(Namer::new(&context.locale_with_digits(), field)?)),
        })
    }

    /// Such as "in the evening", if the field asks for those and the locale has them.
    fn flexible_periods(context: &Context, field: Field) -> Option<Source> {
        let key = "B".repeat(if field.width < 4 { 1 } else { field.width.into() });
        let entry = |what| context.catalog.entry(&format!("{what}-{key}"));
        let start =
            |period: &'static str| period.split_once(' ').and_then(|(hour, name)| Some((hour.parse().ok()?, name)));
        let starts = entry("periods").split('|').map(start).collect::<Option<_>>().filter(|_| field.symbol == 'B')?;
        Some(Source::Periods(starts, entry("noon")))
    }
}

enum Step {
    Literal(char),
    Field(Field, Source),
}

pub struct Writer {
    pub pattern: Pattern,
    /// One for each item of the pattern.
    steps: Vec<Step>,
}

impl Writer {
    /// `None` if ICU4X lacks names that the pattern needs.
    pub fn new(context: &Context, pattern: Pattern) -> Option<Writer> {
        let step = |item: &Item| match *item {
            Item::Literal(DECIMAL_SEPARATOR) => Some(Step::Literal(context.decimal_separator())),
            Item::Literal(character) => Some(Step::Literal(character)),
            Item::Field(field) => Some(Step::Field(field, Source::of(context, field)?)),
        };
        Some(Writer { steps: pattern.0.iter().map(step).collect::<Option<_>>()?, pattern })
    }

    pub fn text(&self, context: &Context, moment: &Moment<'_>) -> String {
        let mut text = String::with_capacity(64);
        self.steps.iter().for_each(|step| self.write(context, step, moment, &mut text));
        text
    }

    /// `at` gives the moment and the note for each item of the pattern.
    fn parts_with<'a>(&self, context: &Context, at: impl Fn(usize) -> (&'a Moment<'a>, Option<Note>)) -> Parts {
        let mut parts = Parts::default();
        let mut text = String::new();
        for (index, step) in self.steps.iter().enumerate() {
            let (moment, note) = at(index);
            text.clear();
            self.write(context, step, moment, &mut text);
            let kind = if let Step::Field(field, _) = step { field.kind() } else { LITERAL };
            parts.push_part(Part { kind, text: &text, note });
        }
        parts
    }

    pub fn parts<'a>(&self, context: &Context, moment: &'a Moment<'a>) -> Parts {
        self.parts_with(context, |_| (moment, None))
    }

    /// With a pattern that repeats no field, all is shared.
    pub fn range_parts<'a>(&self, context: &Context, start: &'a Moment<'a>, end: &'a Moment<'a>) -> Parts {
        let spans = range::spans(&self.pattern);
        self.parts_with(context, |index| {
            let (moment, source) = match &spans {
                Some([first, _]) if first.contains(&index) => (start, "startRange"),
                Some([_, second]) if second.contains(&index) => (end, "endRange"),
                Some([_, second]) if index > *second.end() => (end, "shared"),
                _ => (start, "shared"),
            };
            (moment, Some(("source", source)))
        })
    }

    fn write(&self, context: &Context, step: &Step, moment: &Moment<'_>, text: &mut String) {
        let (field, source) = match step {
            Step::Literal(NARROW_SPACE) => return text.push(' '),
            Step::Literal(character) => return text.push(*character),
            Step::Field(field, source) => (*field, source),
        };
        let name = match source {
            Source::Number => return write_number(context, field, field_number(field, moment), text),
            Source::Months(names) => return write_month(context, field, names, moment.date().month(), text),
            Source::Zones(namer) => return text.push_str(&namer.name(&context.zone, moment.time)),
            Source::Weekdays(names) => names.get(moment.date().weekday()),
            Source::Years(YearNames::FixedEras(eras)) => eras.get(moment.number(Unit::Era) as usize),
            Source::Years(YearNames::Cyclic(years)) => {
                let year = moment.date().year().cyclic().filter(|_| field.unit == Unit::Year);
                year.and_then(|year| years.get(usize::from(year.year) - 1))
            }
            Source::Periods(_, noon) if !noon.is_empty() && self.shows_noon(moment) => Some(*noon),
            Source::Periods(starts, _) => {
                let begun = starts.iter().rfind(|(hour, _)| *hour <= moment.number(Unit::Hour));
                begun.or(starts.last()).map(|(_, name)| *name)
            }
        };
        text.extend(
            name.unwrap_or_default().chars().map(|character| if character == NARROW_SPACE { ' ' } else { character }),
        );
    }

    /// Whether the time is twelve, as far as the pattern shows it.
    fn shows_noon(&self, moment: &Moment<'_>) -> bool {
        let is_past =
            |field: Field| matches!(field.unit, Unit::Minute | Unit::Second) && moment.number(field.unit) != 0;
        moment.number(Unit::Hour) == 12 && !self.pattern.fields().any(is_past)
    }
}

fn field_number(field: Field, moment: &Moment<'_>) -> i32 {
    let number = moment.number(field.unit);
    match field.symbol {
        'M' | 'L' => moment.date().month().number().into(),
        'y' | 'Y' if field.width == 2 => number % 100,
        // Hebrew letters leave out the present millennium.
        'y' if field.numerals == Some(FieldNumericOverrides::Hebr) && (5001..6000).contains(&number) => number - 5000,
        'h' => (number + 11) % 12 + 1,
        'K' => number % 12,
        'k' => (number + 23) % 24 + 1,
        'S' => moment.fraction(field.width),
        _ => number,
    }
}

fn write_number(context: &Context, field: Field, number: i32, text: &mut String) {
    if let Some(numerals) = field.numerals.and_then(|numerals| in_numerals(numerals, number)) {
        return text.push_str(&numerals);
    }
    if number < 0 {
        text.push('-');
    }
    let number = number.unsigned_abs();
    let length = number.checked_ilog10().map_or(1, |power| power + 1).max(field.width.into());
    text.extend((0..length).rev().map(|place| context.digits[(number / 10_u32.pow(place) % 10) as usize]));
}

/// ICU4X writes such numerals only as a field of a date, so the number is given to it as a year.
fn in_numerals(numerals: FieldNumericOverrides, number: i32) -> Option<String> {
    let field = PatternItem::from((FieldSymbol::Year(Year::Calendar), FieldLength::NumericOverride(numerals)));
    let pattern = DateTimePattern::from(runtime::Pattern::from(vec![field]));
    let names =
        FixedCalendarDateTimeNames::<Gregorian, fieldsets::Y>::new_without_number_formatting(Default::default());
    let date = Date::try_new_gregorian(number, 1, 1).ok().filter(|_| number > 0)?;
    Some(names.with_pattern_unchecked(&pattern).format(&date).try_write_to_string().ok()?.into_owned())
}

fn write_month(context: &Context, field: Field, names: &MonthNames<'_>, month: MonthInfo, text: &mut String) {
    let index = usize::from(month.number()) - 1;
    // Where the names have patterns, the first is for a leap month and the second for the month that it doubles.
    let leap_place = match month.leap_status() {
        LeapStatus::Leap => Some(0),
        LeapStatus::Base => Some(1),
        _ => None,
    };
    let number = |shift: i8| {
        let mut digits = String::new();
        write_number(context, field, i32::from(month.number()) + i32::from(shift), &mut digits);
        digits
    };
    let leap_name = leap_place.and_then(|place| match names {
        MonthNames::LeapNumeric(pattern) if place == 0 => Some(pattern.interpolate_to_string([number(0)])),
        MonthNames::LeapNumericWithBase(patterns) => {
            patterns.get(place).map(|pattern| pattern.variable.interpolate_to_string([number(pattern.sized)]))
        }
        MonthNames::LeapPattern(names) => {
            let pattern = SinglePlaceholderPattern::from_ref_store(names.get(names.len() - 2 + place)?).ok()?;
            Some(pattern.interpolate_to_string([names.get(index)?]))
        }
        _ => None,
    });
    match (leap_name, names) {
        (Some(name), _) => text.push_str(&name),
        (None, MonthNames::Linear(names) | MonthNames::LeapPattern(names)) => {
            text.push_str(names.get(index).unwrap_or_default())
        }
        (None, _) => write_number(context, field, month.number().into(), text),
    }
}
