//! Notations: a number as rounded digits and an exponent.

use super::{Digits, Number};
use crate::data;
use crate::options::{Options, Width};
use crate::words;
use fixed_decimal::Decimal;
use icu_decimal::provider::{Baked, CompactPatterns, DecimalCompactLongV1, DecimalCompactShortV1};
use icu_locale::LanguageIdentifier;
use icu_pattern::{SinglePlaceholder, SinglePlaceholderPattern};
use icu_plurals::provider::PluralElementsPackedULE;
use icu_plurals::{PluralCategory, PluralOperands, PluralRules};
use upshift_vm::JsResult;

words! {
    pub enum Notation { Standard = "standard", Scientific = "scientific", Engineering = "engineering", Compact = "compact" }
}

/// Such as `{0} million`, by plural category.
type Abbreviation = PluralElementsPackedULE<SinglePlaceholderPattern>;

pub struct Scale {
    pub digits: Digits,
    pub notation: Notation,
    compact: Option<&'static CompactPatterns<'static, SinglePlaceholder>>,
}

/// `number` × 10^`exponent`
#[derive(PartialEq)]
pub struct Scaled {
    pub number: Number,
    pub exponent: i16,
}

impl Scale {
    pub fn read_compact_display(options: Options<'_>) -> JsResult<Width> {
        Ok(options.word_among("compactDisplay", &[Width::Short, Width::Long])?.unwrap_or(Width::Short))
    }

    pub fn new(locale: &LanguageIdentifier, digits: Digits, notation: Notation, compact_display: Width) -> Scale {
        let compact = match (notation, compact_display) {
            (Notation::Compact, Width::Long) => data::load::<DecimalCompactLongV1>(&Baked, locale, ""),
            (Notation::Compact, _) => data::load::<DecimalCompactShortV1>(&Baked, locale, ""),
            _ => None,
        };
        Scale { digits, notation, compact }
    }

    /// The compact form for numbers of this magnitude, and the exponent that it stands for.
    pub fn abbreviation(&self, magnitude: i16) -> Option<(&'static Abbreviation, i16)> {
        let row = self.compact?.0.iter().take_while(|row| i16::from(row.sized) <= magnitude).last()?;
        let (further_digits, _) = row.variable.get_default();
        Some((&row.variable, i16::from(row.sized - further_digits.get())))
    }

    /// ComputeExponentForMagnitude
    fn exponent(&self, magnitude: i16) -> i16 {
        match self.notation {
            Notation::Standard => 0,
            Notation::Scientific => magnitude,
            Notation::Engineering => magnitude.div_euclid(3) * 3,
            Notation::Compact => self.abbreviation(magnitude).map_or(0, |(_, exponent)| exponent),
        }
    }

    /// ComputeExponent, and the rounding.
    pub fn apply(&self, number: Number) -> Scaled {
        let Number::Finite(decimal) = number else { return Scaled { number, exponent: 0 } };
        if self.notation == Notation::Standard {
            return Scaled { number: Number::Finite(self.digits.round(decimal)), exponent: 0 };
        }
        let scaled = |exponent: i16| {
            self.digits.round(Decimal::new(decimal.sign, decimal.absolute.clone().multiplied_pow10(-exponent)))
        };
        let magnitude = decimal.nonzero_magnitude_start();
        let mut exponent = self.exponent(magnitude);
        let mut rounded = scaled(exponent);
        // Rounding may reach the next magnitude, as 999,999 does.
        if !rounded.is_zero() && rounded.nonzero_magnitude_start() != magnitude - exponent {
            exponent = self.exponent(magnitude + 1);
            rounded = scaled(exponent);
        }
        Scaled { number: Number::Finite(rounded), exponent }
    }
}

impl Scaled {
    /// What plural rules see of a finite number.
    pub fn operands(&self) -> Option<PluralOperands> {
        let Number::Finite(decimal) = &self.number else { return None };
        Some(match u8::try_from(self.exponent) {
            Ok(exponent) => PluralOperands::from_significand_and_exponent(decimal, exponent),
            Err(_) => (&decimal.absolute.clone().multiplied_pow10(self.exponent)).into(),
        })
    }

    pub fn category(&self, rules: &PluralRules) -> PluralCategory {
        self.operands().map_or(PluralCategory::Other, |operands| rules.category_for(operands))
    }
}
