//! How many digits a number keeps, and how it is rounded.

use super::Notation;
use crate::fields::Fields;
use crate::options::Options;
use crate::words;
use fixed_decimal::{Decimal, RoundingIncrement, SignedRoundingMode, UnsignedRoundingMode};
use std::ops::RangeInclusive;
use upshift_vm::{JsResult, Value};

words! {
    pub enum RoundingMode {
        Ceil = "ceil", Floor = "floor", Expand = "expand", Trunc = "trunc", HalfCeil = "halfCeil",
        HalfFloor = "halfFloor", HalfExpand = "halfExpand", HalfTrunc = "halfTrunc", HalfEven = "halfEven",
    }
    pub enum Priority { Auto = "auto", MorePrecision = "morePrecision", LessPrecision = "lessPrecision" }
    pub enum TrailingZeros { Auto = "auto", StripIfInteger = "stripIfInteger" }
}

const INCREMENTS: [u32; 15] = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

/// The least and the most digits.
type Counts = [u32; 2];

#[derive(Clone, Copy, PartialEq)]
pub struct Digits {
    pub min_integer: u32,
    /// It has these or the next, or both, between which `priority` then decides.
    pub fraction: Option<Counts>,
    pub significant: Option<Counts>,
    pub increment: u32,
    pub mode: RoundingMode,
    pub priority: Priority,
    pub trailing_zeros: TrailingZeros,
}

impl Default for Digits {
    fn default() -> Digits {
        Digits {
            min_integer: 1,
            fraction: Some([0, 3]),
            significant: None,
            increment: 1,
            mode: RoundingMode::HalfExpand,
            priority: Priority::Auto,
            trailing_zeros: TrailingZeros::Auto,
        }
    }
}

impl Digits {
    /// SetNumberFormatDigitOptions. `usual` is the default for the fraction.
    pub fn read(options: Options<'_>, usual: RangeInclusive<u32>, notation: Notation) -> JsResult<Digits> {
        let min_integer = options.number("minimumIntegerDigits", 1..=21)?.unwrap_or(1);
        let fraction = [options.get("minimumFractionDigits")?, options.get("maximumFractionDigits")?];
        let significant = [options.get("minimumSignificantDigits")?, options.get("maximumSignificantDigits")?];
        let increment = options.number("roundingIncrement", 1..=5000)?.unwrap_or(1);
        if !INCREMENTS.contains(&increment) {
            return Err(options.out_of_range("roundingIncrement", increment));
        }
        let mut digits = Digits {
            min_integer,
            fraction: None,
            significant: None,
            increment,
            mode: options.word("roundingMode")?.unwrap_or(RoundingMode::HalfExpand),
            priority: options.word("roundingPriority")?.unwrap_or(Priority::Auto),
            trailing_zeros: options.word("trailingZeroDisplay")?.unwrap_or(TrailingZeros::Auto),
        };

        let has_both = digits.priority != Priority::Auto;
        if has_both || significant != [None; 2] {
            let least = options.to_number("minimumSignificantDigits", significant[0], 1..=21)?.unwrap_or(1);
            let most = options.to_number("maximumSignificantDigits", significant[1], least..=21)?.unwrap_or(21);
            digits.significant = Some([least, most]);
        }
        if digits.significant.is_none() && fraction == [None; 2] && notation == Notation::Compact {
            digits.fraction = Some([0, 0]);
            digits.significant = Some([1, 2]);
            digits.priority = Priority::MorePrecision;
        } else if has_both || digits.significant.is_none() {
            let usual_most = if increment == 1 { *usual.end() } else { *usual.start() };
            digits.fraction = Some(fraction_counts(options, fraction, [*usual.start(), usual_most])?);
        }

        if increment != 1 && digits.significant.is_some() {
            return Err(options.vm.type_error("roundingIncrement cannot be used with significant digits"));
        }
        if increment != 1 && digits.fraction.is_some_and(|[least, most]| least != most) {
            return Err(options.vm.range_error("roundingIncrement needs a fixed number of fraction digits"));
        }
        Ok(digits)
    }

    pub fn put_counts<'a>(&self, fields: Fields<'a>) -> Fields<'a> {
        fields
            .put("minimumIntegerDigits", self.min_integer)
            .put("minimumFractionDigits", self.fraction.map(|[least, _]| least))
            .put("maximumFractionDigits", self.fraction.map(|[_, most]| most))
            .put("minimumSignificantDigits", self.significant.map(|[least, _]| least))
            .put("maximumSignificantDigits", self.significant.map(|[_, most]| most))
    }

    pub fn put_rounding<'a>(&self, fields: Fields<'a>) -> Fields<'a> {
        fields
            .put("roundingIncrement", self.increment)
            .put("roundingMode", self.mode)
            .put("roundingPriority", self.priority)
            .put("trailingZeroDisplay", self.trailing_zeros)
    }

    /// FormatNumericToString
    pub fn round(&self, number: Decimal) -> Decimal {
        let mut rounded = self.round_significant(&number).unwrap_or_else(|| self.round_fraction(number));
        if self.trailing_zeros == TrailingZeros::StripIfInteger {
            rounded.trim_end_if_integer();
        }
        rounded.trim_start();
        rounded.pad_start(self.min_integer as i16);
        rounded
    }

    /// ToRawPrecision. `None` if the digits of the fraction decide.
    fn round_significant(&self, number: &Decimal) -> Option<Decimal> {
        let [least, most] = self.significant?;
        let last_kept = |number: &Decimal, count: u32| number.nonzero_magnitude_start() + 1 - count as i16;
        let mut rounded = number.clone().rounded_with_mode(last_kept(number, most), self.mode.into());
        if let Some([_, most_in_fraction]) = self.fraction {
            let is_more_precise = last_kept(&rounded, most) <= -(most_in_fraction as i16);
            if is_more_precise != (self.priority == Priority::MorePrecision) {
                return None;
            }
        }
        let end = last_kept(&rounded, least).min(0);
        rounded.trim_end();
        rounded.pad_end(end);
        Some(rounded)
    }

    /// ToRawFixed
    fn round_fraction(&self, mut number: Decimal) -> Decimal {
        let [least, most] = self.fraction.unwrap_or_default();
        let mut position = -(most as i16);
        let mut increment = self.increment;
        while increment.is_multiple_of(10) {
            increment /= 10;
            position += 1;
        }
        let increment = match increment {
            2 => RoundingIncrement::MultiplesOf2,
            5 => RoundingIncrement::MultiplesOf5,
            25 => RoundingIncrement::MultiplesOf25,
            _ => RoundingIncrement::MultiplesOf1,
        };
        number.round_with_mode_and_increment(position, self.mode.into(), increment);
        number.trim_end();
        number.pad_end(-(least as i16));
        number
    }
}

fn fraction_counts(options: Options<'_>, given: [Option<Value>; 2], usual: Counts) -> JsResult<Counts> {
    let least = options.to_number("minimumFractionDigits", given[0], 0..=100)?;
    let most = options.to_number("maximumFractionDigits", given[1], 0..=100)?;
    match (least, most) {
        (None, None) => Ok(usual),
        (None, Some(most)) => Ok([usual[0].min(most), most]),
        (Some(least), None) => Ok([least, usual[1].max(least)]),
        (Some(least), Some(most)) if least <= most => Ok([least, most]),
        _ => Err(options.vm.range_error("maximumFractionDigits value is out of range.")),
    }
}

impl From<RoundingMode> for SignedRoundingMode {
    fn from(mode: RoundingMode) -> SignedRoundingMode {
        match mode {
            RoundingMode::Ceil => SignedRoundingMode::Ceil,
            RoundingMode::Floor => SignedRoundingMode::Floor,
            RoundingMode::HalfCeil => SignedRoundingMode::HalfCeil,
            RoundingMode::HalfFloor => SignedRoundingMode::HalfFloor,
            RoundingMode::Expand => SignedRoundingMode::Unsigned(UnsignedRoundingMode::Expand),
            RoundingMode::Trunc => SignedRoundingMode::Unsigned(UnsignedRoundingMode::Trunc),
            RoundingMode::HalfExpand => SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand),
            RoundingMode::HalfTrunc => SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfTrunc),
            RoundingMode::HalfEven => SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfEven),
        }
    }
}
