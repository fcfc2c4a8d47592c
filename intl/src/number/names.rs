//! The name of a unit or a currency, around a number.

use super::settings::CurrencyDisplay;
use super::{Notation, Settings, Style};
use crate::options::{Width, Word};
use crate::parts::Parts;
use crate::{data, supplement};
use fixed_decimal::UnsignedDecimal;
use icu_experimental::dimension::provider::currency::extended::CurrencyExtendedDataV1;
use icu_experimental::dimension::provider::currency::patterns::CurrencyPatternsDataV1;
use icu_experimental::dimension::provider::units::categorized_display_names as markers;
use icu_experimental::provider::Baked;
use icu_locale::LanguageIdentifier;
use icu_plurals::{PluralCategory, PluralOperands, PluralRules};

#[rustfmt::skip]
pub const SIMPLE_UNITS: &[&str] = &[
    "acre", "bit", "byte", "celsius", "centimeter", "day", "degree", "fahrenheit", "fluid-ounce", "foot", "gallon",
    "gigabit", "gigabyte", "gram", "hectare", "hour", "inch", "kilobit", "kilobyte", "kilogram", "kilometer", "liter",
    "megabit", "megabyte", "meter", "microsecond", "mile", "mile-scandinavian", "milliliter", "millimeter",
    "millisecond", "minute", "month", "nanosecond", "ounce", "percent", "petabyte", "pound", "second", "stone",
    "terabit", "terabyte", "week", "yard", "year",
];

const NUMBER: &str = "{0}";

/// A pattern such as `{0} hours` for each plural category. Some have no place for the number.
type Patterns = [String; 6];

pub struct Name {
    /// The type of its part.
    kind: &'static str,
    patterns: Patterns,
}

impl Name {
    /// `Some(None)` if such numbers have none, but a symbol at most.
    pub fn load(locale: &LanguageIdentifier, rules: &PluralRules, settings: &Settings) -> Option<Option<Name>> {
        let is_compact = settings.notation == Notation::Compact;
        let unit = |unit, width| {
            let patterns =
                named_unit(locale, rules, unit, width).or_else(|| compound_unit(locale, rules, unit, width))?;
            Some(Name { kind: "unit", patterns })
        };
        Some(Some(match &settings.style {
            Style::Currency(code, CurrencyDisplay::Name, _) => {
                Name { kind: "currency", patterns: currency(locale, rules, code)? }
            }
            Style::Unit(name, width) if name != "percent" || *width == Width::Long || is_compact => unit(name, *width)?,
            Style::Percent if is_compact => unit("percent", Width::Short)?,
            _ => return Some(None),
        }))
    }

    pub fn write(&self, parts: &mut Parts, category: PluralCategory, number: impl FnOnce(&mut Parts)) {
        let pattern = &self.patterns[category as usize];
        let Some((before, after)) = pattern.split_once(NUMBER) else { return parts.push_trimmed(self.kind, pattern) };
        parts.push_trimmed(self.kind, before);
        number(parts);
        parts.push_trimmed(self.kind, after);
    }
}

/// A number of each plural category but `other`, since ICU4X picks a form only by a number.
fn examples(rules: &PluralRules) -> [Option<PluralOperands>; 6] {
    let tenth = PluralOperands::from(&UnsignedDecimal::from(1_u8).multiplied_pow10(-1));
    let mut examples = [None; 6];
    for number in (0..=21_u32).chain([1_000_000]).map(PluralOperands::from).chain([tenth]) {
        examples[rules.category_for(number) as usize] = Some(number);
    }
    examples[PluralCategory::Other as usize] = None;
    examples
}

/// The form in a `PluralElementsPackedCow` for a number, or the one for `other`.
macro_rules! form {
    ($forms:expr, $example:expr, $rules:expr) => {
        $example.map_or($forms.elements.get_default().1, |number| $forms.get(number, $rules))
    };
}

fn currency(locale: &LanguageIdentifier, rules: &PluralRules, code: &str) -> Option<Patterns> {
    let layouts = data::respond::<CurrencyPatternsDataV1>(&Baked, locale, "")?.payload;
    let names = data::respond::<CurrencyExtendedDataV1>(&Baked, locale, code);
    Some(examples(rules).map(|example| {
        let name = names.as_ref().map_or(code, |names| form!(names.payload.get(), example, rules));
        form!(layouts.get(), example, rules).interpolate_to_string([NUMBER, name])
    }))
}

/// A unit that CLDR has patterns for.
fn named_unit(locale: &LanguageIdentifier, rules: &PluralRules, unit: &str, width: Width) -> Option<Patterns> {
    if let Some(forms) = supplement::text_by_width(locale, &format!("unit/{unit}"), width) {
        // Such as `one={0} bit|{0} bits`.
        let form = |category: PluralCategory| {
            let special = forms.split('|').find_map(|form| form.strip_prefix(category.word())?.strip_prefix('='));
            special.or(forms.rsplit('|').next()).unwrap_or_default().to_owned()
        };
        return Some(std::array::from_fn(|index| form(PluralCategory::ALL[index])));
    }
    // ICU4X sorts a unit by how usual it is in each locale, so the nearest locale's may be in any of these.
    let attributes = format!("{}-{unit}", width.word());
    macro_rules! candidates {
        ($($marker:ident)*) => {
            [$(data::respond::<markers::$marker>(&Baked, locale, &attributes).map(|found| {
                let pattern = |example: Option<_>| form!(found.payload.get(), example, rules).interpolate_to_string([NUMBER]);
                (found.metadata.locale, examples(rules).map(pattern))
            })),*]
        };
    }
    let candidates = candidates! {
        UnitsNamesAreaCoreV1 UnitsNamesAreaExtendedV1 UnitsNamesDurationCoreV1 UnitsNamesDurationExtendedV1
        UnitsNamesDurationOutlierV1 UnitsNamesLengthCoreV1 UnitsNamesLengthExtendedV1 UnitsNamesLengthOutlierV1
        UnitsNamesMassCoreV1 UnitsNamesMassExtendedV1 UnitsNamesMassOutlierV1 UnitsNamesVolumeCoreV1
        UnitsNamesVolumeExtendedV1 UnitsNamesVolumeOutlierV1
    };
    let distance = |found| data::lineage(locale).position(|ancestor| Some(ancestor) == found);
    candidates.into_iter().flatten().min_by_key(|&(found, _)| distance(found)).map(|(_, patterns)| patterns)
}

fn compound_unit(locale: &LanguageIdentifier, rules: &PluralRules, unit: &str, width: Width) -> Option<Patterns> {
    let (numerator, denominator) = unit.split_once("-per-")?;
    let per = match supplement::text_by_width(locale, &format!("per/{denominator}"), width) {
        Some(per) => per.to_owned(),
        None => {
            let singular =
                named_unit(locale, rules, denominator, width)?[PluralCategory::One as usize].replace(NUMBER, "");
            supplement::text_by_width(locale, "per", width)?.replace("{1}", singular.trim())
        }
    };
    Some(named_unit(locale, rules, numerator, width)?.map(|pattern| per.replace(NUMBER, &pattern)))
}
