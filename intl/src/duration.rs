//! Intl.DurationFormat

use crate::cache::for_arguments;
use crate::data::{self, Required};
use crate::fields::Fields;
use crate::list::{self, Joiner, Piece};
use crate::locale::Resolved;
use crate::number::{Digits, Formatter, Grouping, Number, RoundingMode, Settings, Style};
use crate::numbering::NumberingSystem;
use crate::options::{Options, Width, Word};
use crate::parts::{LITERAL, Parts};
use crate::{service, words};
use fixed_decimal::{Decimal, Sign};
use icu_experimental::duration::provider::DigitalDurationDataV1;
use icu_experimental::provider::Baked;
use std::cell::OnceCell;
use std::rc::Rc;
use temporal_rs::Duration;
use upshift_temporal::Class;
use upshift_vm::{Args, Intrinsic, IntrinsicSpec, JsResult, Member, Value, Vm};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "DurationFormat",
    0,
    construct,
    IntlDurationFormat,
    IntlDurationFormatPrototype,
    [
        Member::method("resolvedOptions", 0, resolved_options),
        Member::method("format", 1, |vm, args| partition(vm, args)?.to_js_string(vm)),
        Member::method("formatToParts", 1, |vm, args| partition(vm, args)?.to_array(vm)),
    ]
);

pub static TEMPORAL_METHODS: &[Member] = &[Member::method("toLocaleString", 0, to_locale_string)];

words! {
    enum BaseStyle { Long = "long", Short = "short", Narrow = "narrow", Digital = "digital" }
    /// A unit below a second that is `Numeric` is a fraction of the one before it.
    enum UnitStyle { Long = "long", Short = "short", Narrow = "narrow", Numeric = "numeric", TwoDigit = "2-digit" }
    enum Display { Auto = "auto", Always = "always" }
}

struct Unit {
    singular: &'static str,
    style_option: &'static str,
    display_option: &'static str,
}

macro_rules! units {
    ($($name:literal)*) => {
        [$(Unit { singular: $name, style_option: concat!($name, "s"), display_option: concat!($name, "sDisplay") }),*]
    };
}

const UNITS: [Unit; 10] =
    units!("year" "month" "week" "day" "hour" "minute" "second" "millisecond" "microsecond" "nanosecond");
const HOURS: usize = 4;
const MINUTES: usize = 5;
const SECONDS: usize = 6;

/// The options of one of [`UNITS`].
struct Column {
    style: UnitStyle,
    display: Display,
    formatter: OnceCell<Formatter>,
}

struct DurationFormat {
    locale: Resolved,
    numbering: NumberingSystem,
    style: BaseStyle,
    columns: Vec<Column>,
    fractional_digits: Option<u32>,
    /// Between hours, minutes and seconds.
    separator: &'static str,
    joiner: Joiner,
}

impl UnitStyle {
    /// `None` for a bare number.
    fn width(self) -> Option<Width> {
        Width::from_word(self.word())
    }
}

/// GetDurationUnitOptions
fn read_column(options: Options<'_>, index: usize, base: BaseStyle, follows_number: bool) -> JsResult<Column> {
    let unit = &UNITS[index];
    let allowed = match index {
        ..HOURS => &UnitStyle::ALL[..3],
        HOURS..=SECONDS => UnitStyle::ALL,
        _ => &UnitStyle::ALL[..4],
    };
    let given = options.word_among(unit.style_option, allowed)?;
    let is_digital = base == BaseStyle::Digital && index >= HOURS;
    let mut style = given.unwrap_or(match is_digital || follows_number {
        true => UnitStyle::Numeric,
        false => UnitStyle::from_word(base.word()).unwrap_or(UnitStyle::Short),
    });
    let is_fraction = style == UnitStyle::Numeric && index > SECONDS;
    let is_shown = !is_fraction && (given.is_some() || style == UnitStyle::Numeric);
    let display = options.word(unit.display_option)?.unwrap_or(if is_shown { Display::Always } else { Display::Auto });
    if is_fraction && display == Display::Always {
        return Err(options.out_of_range(unit.display_option, display.word()));
    }
    if follows_number && style.width().is_some() {
        return Err(options.out_of_range(unit.style_option, style.word()));
    }
    if follows_number && index <= SECONDS {
        style = UnitStyle::TwoDigit;
    }
    Ok(Column { style, display, formatter: OnceCell::new() })
}

fn read(vm: &Vm, locales: Value, options: Value) -> JsResult<DurationFormat> {
    let (mut locale, options) = Resolved::with_options(vm, locales, options, Options::strict)?;
    let numbering = NumberingSystem::resolve(&mut locale, options.keyword("numberingSystem")?);
    let style = options.word("style")?.unwrap_or(BaseStyle::Short);
    let mut columns: Vec<Column> = Vec::with_capacity(UNITS.len());
    for index in 0..UNITS.len() {
        let follows_number = columns.last().is_some_and(|previous| previous.style.width().is_none());
        columns.push(read_column(options, index, style, follows_number)?);
    }
    let fractional_digits = options.number("fractionalDigits", 0..=9)?;
    let digital = data::load::<DigitalDurationDataV1>(&Baked, locale.id(), "").required(vm, "these durations")?;
    let joiner =
        Joiner::new(vm, locale.id(), list::Type::Unit, Width::from_word(style.word()).unwrap_or(Width::Short))?;
    Ok(DurationFormat { locale, numbering, style, columns, fractional_digits, separator: &digital.separator, joiner })
}

/// Intl.DurationFormat ( \[ locales \[ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::construct_new(vm, args, Intrinsic::IntlDurationFormatPrototype, read)
}

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let format = service::this::<DurationFormat>(vm, args)?;
    let fields = Fields::new(vm)
        .put("locale", format.locale.tag())
        .put("numberingSystem", format.numbering.name)
        .put("style", format.style);
    for (unit, column) in UNITS.iter().zip(&format.columns) {
        fields.put(unit.style_option, column.style).put(unit.display_option, column.display);
    }
    fields.put("fractionalDigits", format.fractional_digits).finish()
}

fn partition(vm: &Vm, args: &Args<'_>) -> JsResult<Parts> {
    let format = service::this::<DurationFormat>(vm, args)?;
    format.partition(vm, &Duration::convert(vm, args.get(0))?)
}

/// Temporal.Duration.prototype.toLocaleString ( \[ locales \[ , options ] ] )
fn to_locale_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let duration = Duration::this(vm, args)?;
    let format =
        for_arguments(vm, args.get(0), args.get(1), |vm, locales, options| read(vm, locales, options).map(Rc::new))?;
    format.partition(vm, &duration)?.to_js_string(vm)
}

/// For each of [`UNITS`].
fn amounts(it: &Duration) -> [i128; 10] {
    let date = [it.years(), it.months(), it.weeks(), it.days()].map(i128::from);
    let time = [it.hours(), it.minutes(), it.seconds(), it.milliseconds()].map(i128::from);
    let mut amounts = date.into_iter().chain(time).chain([it.microseconds(), it.nanoseconds()]);
    std::array::from_fn(|_| amounts.next().unwrap_or_default())
}

impl DurationFormat {
    /// The last unit that is a number of its own. The smaller ones are its fraction.
    fn last_unit(&self) -> usize {
        (SECONDS..UNITS.len() - 1)
            .find(|&index| self.columns[index + 1].style == UnitStyle::Numeric)
            .unwrap_or(UNITS.len() - 1)
    }

    fn formatter(&self, vm: &Vm, index: usize) -> JsResult<&Formatter> {
        let column = &self.columns[index];
        if let Some(formatter) = column.formatter.get() {
            return Ok(formatter);
        }
        let digits = Digits {
            min_integer: if column.style == UnitStyle::TwoDigit { 2 } else { 1 },
            fraction: Some(match self.fractional_digits {
                Some(count) if index == self.last_unit() && index + 1 < UNITS.len() => [count; 2],
                _ => [0, 9],
            }),
            mode: RoundingMode::Trunc,
            ..Digits::default()
        };
        let settings = match column.style.width() {
            Some(width) => {
                Settings { digits, style: Style::Unit(UNITS[index].singular.into(), width), ..Settings::default() }
            }
            None => Settings { digits, grouping: Grouping::Never, ..Settings::default() },
        };
        let formatter = Formatter::new(vm, self.locale.clone(), self.numbering, settings)?;
        Ok(column.formatter.get_or_init(|| formatter))
    }

    /// PartitionDurationFormatPattern
    fn partition(&self, vm: &Vm, duration: &Duration) -> JsResult<Parts> {
        let mut amounts = amounts(duration);
        let is_negative = amounts.iter().any(|&amount| amount < 0);
        let last = self.last_unit();
        // A valid duration has fewer than 2⁵³ seconds, so this fits.
        amounts[last] = amounts[last..].iter().fold(0, |sum, amount| sum * 1000 + amount);
        let is_wanted = |index: usize| amounts[index] != 0 || self.columns[index].display == Display::Always;
        let is_number = |index: usize| self.columns[index].style.width().is_none();
        let has_clock_gap = is_number(HOURS) && is_wanted(HOURS) && is_wanted(SECONDS);

        let mut elements: Vec<Parts> = Vec::new();
        let mut is_in_clock = false;
        for index in (0..=last).filter(|&index| is_wanted(index) || index == MINUTES && has_clock_gap) {
            let mut amount = Decimal::from(amounts[index]);
            if index == last {
                amount.multiply_pow10(-3 * (UNITS.len() - 1 - last) as i16);
            }
            // Only the first number has the sign, even if it is zero.
            amount.sign = if is_negative && elements.is_empty() { Sign::Negative } else { Sign::None };
            let number = self.formatter(vm, index)?.format(Number::Finite(amount));
            let mut element = elements.pop_if(|_| is_in_clock).unwrap_or_default();
            if is_in_clock {
                element.push(LITERAL, self.separator);
            }
            element.extend(number.iter(), Some(("unit", UNITS[index].singular)));
            elements.push(element);
            is_in_clock = is_number(index);
        }

        let mut parts = Parts::default();
        for piece in self.joiner.pieces(elements.iter().map(Parts::text)) {
            match piece {
                Piece::Literal(text) => parts.push(LITERAL, &text),
                Piece::Element(index) => parts.extend(elements[index].iter(), None),
            }
        }
        Ok(parts)
    }
}
