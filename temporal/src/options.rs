//! Objects of options. Each function reads its properties in alphabetical order, and checks each as it is read.

use std::str::FromStr;

use temporal_rs::options::{
    DifferenceSettings, DisplayCalendar, Overflow, RoundingIncrement, RoundingMode, RoundingOptions,
    ToStringRoundingOptions, Unit,
};
use temporal_rs::parsers::Precision;
use upshift_vm::{JsResult, PropertyKey, Throw, Value, Vm};

use crate::OrThrow;
use crate::convert::{self, with_str};

/// An object whose properties are read one by one.
#[derive(Clone, Copy)]
pub struct Options<'vm> {
    vm: &'vm Vm,
    /// An object or `undefined`; or else the value of the one option `shorthand`.
    source: Value,
    shorthand: Option<&'static str>,
}

impl<'vm> Options<'vm> {
    /// GetOptionsObject
    pub fn new(vm: &'vm Vm, source: Value) -> JsResult<Options<'vm>> {
        if !source.is_object() && !source.is_undefined() {
            return Err(vm.type_error(format_args!("The options must be an object, not {source:?}")));
        }
        Ok(Options { vm, source, shorthand: None })
    }

    /// Options that cannot be left out. A string in their place is the option `name`.
    pub fn or_shorthand(vm: &'vm Vm, source: Value, name: &'static str) -> JsResult<Options<'vm>> {
        if source.is_undefined() {
            return Err(vm.type_error(format_args!("The {name} is required")));
        }
        if source.is_string() { Ok(Options { vm, source, shorthand: Some(name) }) } else { Options::new(vm, source) }
    }

    /// Converts a property unless it is `undefined`.
    #[inline]
    pub fn get<T>(self, name: &'static str, convert: impl FnOnce(&Vm, Value) -> JsResult<T>) -> JsResult<Option<T>> {
        convert::optional(self.vm, self.value(name)?, convert)
    }

    fn value(self, name: &'static str) -> JsResult {
        match self.shorthand {
            Some(only) if only == name => Ok(self.source),
            None if self.source.is_object() => {
                self.source.get_cached(self.vm, PropertyKey::from_string(self.vm, self.vm.literal(name)))
            }
            _ => Ok(Value::UNDEFINED),
        }
    }

    /// An option that is one of several words.
    pub fn word<T: FromStr>(self, name: &'static str) -> JsResult<Option<T>> {
        self.get(name, |vm, value| {
            let word = value.to_js_string(vm)?;
            with_str(vm, word, str::parse).map_err(|_| out_of_range(vm, name, word.into()))
        })
    }

    pub fn required_word<T: FromStr>(self, name: &'static str) -> JsResult<T> {
        self.word(name)?.ok_or_else(|| self.vm.range_error(format_args!("The {name} is required")))
    }

    /// GetTemporalShowCalendarNameOption
    pub fn calendar_name(self) -> JsResult<DisplayCalendar> {
        Ok(self.word("calendarName")?.unwrap_or_default())
    }

    /// GetRoundingIncrementOption
    fn increment(self) -> JsResult<Option<RoundingIncrement>> {
        self.get("roundingIncrement", |vm, value| {
            RoundingIncrement::try_from(convert::integer(vm, value)?).or_throw(vm)
        })
    }

    /// The increment, the mode and the smallest unit.
    pub fn rounding(self, largest_unit: Option<Unit>) -> JsResult<RoundingOptions> {
        let mut options = RoundingOptions::default();
        options.largest_unit = largest_unit;
        options.increment = self.increment()?;
        options.rounding_mode = self.word::<RoundingMode>("roundingMode")?;
        options.smallest_unit = self.word("smallestUnit")?;
        Ok(options)
    }

    /// GetTemporalFractionalSecondDigitsOption
    pub fn precision(self) -> JsResult<Precision> {
        const NAME: &str = "fractionalSecondDigits";
        let precision = self.get(NAME, |vm, value| match value.as_number() {
            Some(digits) if (0.0..10.0).contains(&digits) => Ok(Precision::Digit(digits as u8)),
            None if value.to_js_string(vm)?.text(vm).is("auto") => Ok(Precision::Auto),
            _ => Err(out_of_range(vm, NAME, value)),
        });
        Ok(precision?.unwrap_or_default())
    }

    /// The mode and the smallest unit of a `toString`, which may read other options after the precision.
    pub fn printing_with(self, precision: Precision) -> JsResult<ToStringRoundingOptions> {
        let rounding_mode = self.word("roundingMode")?;
        Ok(ToStringRoundingOptions { precision, rounding_mode, smallest_unit: self.word("smallestUnit")? })
    }

    pub fn printing(self) -> JsResult<ToStringRoundingOptions> {
        self.printing_with(self.precision()?)
    }
}

fn out_of_range(vm: &Vm, name: &str, value: Value) -> Throw {
    vm.range_error(format_args!("Value {value:?} is out of range for the option {name}"))
}

/// GetTemporalOverflowOption, where it is the only option.
#[inline]
pub fn overflow(vm: &Vm, options: Value) -> JsResult<Overflow> {
    Ok(Options::new(vm, options)?.word("overflow")?.unwrap_or_default())
}

/// The options of `round`, except for a duration's.
pub fn round_to(vm: &Vm, options: Value) -> JsResult<RoundingOptions> {
    Options::or_shorthand(vm, options, "smallestUnit")?.rounding(None)
}

/// What GetDifferenceSettings reads.
pub fn difference(vm: &Vm, options: Value) -> JsResult<DifferenceSettings> {
    let options = Options::new(vm, options)?;
    let rounding = options.rounding(options.word("largestUnit")?)?;
    let mut settings = DifferenceSettings::default();
    settings.largest_unit = rounding.largest_unit;
    settings.increment = rounding.increment;
    settings.rounding_mode = rounding.rounding_mode;
    settings.smallest_unit = rounding.smallest_unit;
    Ok(settings)
}
