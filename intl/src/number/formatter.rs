//! Writing a number, from the outside in: a [`Name`], then [`Affixes`], then the notation, then the digits.

use super::affixes::{Affixes, Patterns};
use super::names::Name;
use super::scale::Scaled;
use super::settings::SignDisplay;
use super::{Grouping, Notation, Number, Scale, Settings, Style};
use crate::data::{self, Required};
use crate::locale::Resolved;
use crate::numbering::NumberingSystem;
use crate::options::{Width, Word};
use crate::parts::Parts;
use crate::supplement;
use fixed_decimal::{Sign, UnsignedDecimal};
use icu_decimal::provider::{Baked, DecimalSymbols, DecimalSymbolsV1, GroupingSizes};
use icu_locale::{LanguageIdentifier, langid};
use icu_pattern::PatternItem;
use icu_plurals::{PluralRules, PluralRulesWithRanges};
use std::cell::OnceCell;
use std::ops::RangeInclusive;
use upshift_vm::{JsResult, Vm};

pub struct Formatter {
    pub locale: Resolved,
    pub numbering: NumberingSystem,
    pub settings: Settings,
    pub scale: Scale,
    pub plurals: PluralRulesWithRanges<PluralRules>,
    pub(super) name: Option<Name>,
    pub(super) patterns: Patterns,
    /// By [`Sign`].
    affixes: [OnceCell<Affixes>; 3],
    symbols: &'static DecimalSymbols<'static>,
    grouping_sizes: GroupingSizes,
    decimal_separator: &'static str,
    group_separator: &'static str,
    exponential: OnceCell<&'static str>,
    digits: [char; 10],
}

pub fn load_symbols(
    locale: &LanguageIdentifier,
    numbering: NumberingSystem,
) -> Option<&'static DecimalSymbols<'static>> {
    let load = |locale: &LanguageIdentifier, system| data::load::<DecimalSymbolsV1>(&Baked, locale, system);
    let usual = load(locale, "")?;
    if usual.numsys() == numbering.name {
        return Some(usual);
    }
    // ICU4X lacks the root's symbols for Arabic digits, which are those of these locales.
    let borrowed = || match numbering.name {
        "arab" => load(&langid!("ar-EG"), ""),
        "arabext" => load(&langid!("ps"), ""),
        _ => load(locale, NumberingSystem::LATIN.name),
    };
    load(locale, numbering.name).or_else(borrowed).or(Some(usual))
}

impl Formatter {
    pub fn new(vm: &Vm, locale: Resolved, numbering: NumberingSystem, settings: Settings) -> JsResult<Formatter> {
        Formatter::load(locale, numbering, settings).required(vm, "this format of numbers")
    }

    fn load(locale: Resolved, numbering: NumberingSystem, settings: Settings) -> Option<Formatter> {
        let id = locale.id();
        let symbols = load_symbols(id, numbering)?;
        let plurals = PluralRulesWithRanges::try_new_cardinal(id.into()).ok()?;
        let name = Name::load(id, plurals.rules(), &settings)?;
        let affix_style = if name.is_some() { &Style::Decimal } else { &settings.style };
        let is_money = matches!(settings.style, Style::Currency(..));
        let for_money = |key| is_money.then(|| supplement::text(id, key)).flatten();
        // A currency's symbol goes with short abbreviations only.
        let compact_display = if is_money && name.is_none() { Width::Short } else { settings.compact_display };
        let mut grouping_sizes = symbols.grouping_sizes;
        let own_groups = match affix_style {
            Style::Currency(_, _, sign) => supplement::text(id, &format!("groups/{}", sign.word())),
            Style::Percent | Style::Unit(..) => supplement::text(id, "groups/percent"),
            Style::Decimal => None,
        };
        grouping_sizes.secondary = own_groups.and_then(|size| size.parse().ok()).unwrap_or(grouping_sizes.secondary);
        Some(Formatter {
            scale: Scale::new(id, settings.digits, settings.notation, compact_display),
            plurals,
            patterns: Patterns::load(id, symbols, affix_style)?,
            name,
            affixes: Default::default(),
            grouping_sizes,
            symbols,
            decimal_separator: for_money("currencyDecimal").unwrap_or(symbols.decimal_separator()),
            group_separator: for_money("currencyGroup").unwrap_or(symbols.grouping_separator()),
            exponential: OnceCell::new(),
            digits: numbering.digits(),
            locale,
            numbering,
            settings,
        })
    }

    /// PartitionNumberPattern
    pub fn format(&self, number: Number) -> Parts {
        self.write(&self.prepare(number))
    }

    pub(super) fn prepare(&self, mut number: Number) -> Scaled {
        if let (Number::Finite(decimal), Style::Percent) = (&mut number, &self.settings.style) {
            decimal.multiply_pow10(2);
        }
        self.scale.apply(number)
    }

    pub fn write(&self, scaled: &Scaled) -> Parts {
        self.write_with(self.affixes_of(scaled), scaled)
    }

    pub(super) fn write_with(&self, affixes: &Affixes, scaled: &Scaled) -> Parts {
        let mut parts = Parts::default();
        match &self.name {
            Some(name) => name.write(&mut parts, scaled.category(self.plurals.rules()), |parts| {
                self.write_affixed(parts, affixes, scaled);
            }),
            None => self.write_affixed(&mut parts, affixes, scaled),
        }
        parts
    }

    pub(super) fn write_affixed(&self, parts: &mut Parts, affixes: &Affixes, scaled: &Scaled) {
        affixes.write(parts, matches!(scaled.number, Number::Finite(_)), |parts| self.write_unsigned(parts, scaled));
    }

    pub(super) fn shown_sign(&self, scaled: &Scaled) -> Sign {
        let (sign, is_zero) = match &scaled.number {
            Number::Finite(decimal) => (decimal.sign, decimal.is_zero()),
            Number::Infinite(sign) => (*sign, false),
            Number::NaN => (Sign::None, true),
        };
        match self.settings.sign_display {
            SignDisplay::Never => Sign::None,
            SignDisplay::ExceptZero | SignDisplay::Negative if is_zero => Sign::None,
            SignDisplay::Always | SignDisplay::ExceptZero if sign != Sign::Negative => Sign::Positive,
            _ => sign,
        }
    }

    pub(super) fn affixes_of(&self, scaled: &Scaled) -> &Affixes {
        let sign = self.shown_sign(scaled);
        self.affixes[sign as usize].get_or_init(|| self.patterns.affixes(sign, false))
    }

    pub(super) fn symbol(&self, key: &str) -> &'static str {
        supplement::text(self.locale.id(), key).unwrap_or_default()
    }

    /// PartitionNotationSubPattern
    pub(super) fn write_unsigned(&self, parts: &mut Parts, scaled: &Scaled) {
        let decimal = match &scaled.number {
            Number::Finite(decimal) => &decimal.absolute,
            Number::Infinite(_) => return parts.push("infinity", "∞"),
            Number::NaN => return parts.push("nan", self.symbol("nan")),
        };
        if let Some((forms, _)) = self.scale.abbreviation(decimal.nonzero_magnitude_start() + scaled.exponent) {
            for item in forms.get(decimal.into(), self.plurals.rules()).1.iter() {
                match item {
                    PatternItem::Literal(text) => parts.push_trimmed("compact", text),
                    PatternItem::Placeholder(_) => self.write_decimal(parts, decimal),
                }
            }
            return;
        }
        self.write_decimal(parts, decimal);
        if matches!(self.settings.notation, Notation::Scientific | Notation::Engineering) {
            parts.push("exponentSeparator", self.exponential.get_or_init(|| self.symbol("exponential")));
            if scaled.exponent < 0 {
                parts.push_trimmed("exponentMinusSign", self.symbols.minus_sign_prefix());
            }
            let exponent = UnsignedDecimal::from(scaled.exponent.unsigned_abs());
            self.write_digits(parts, "exponentInteger", &exponent, exponent.magnitude_range());
        }
    }

    fn write_decimal(&self, parts: &mut Parts, decimal: &UnsignedDecimal) {
        let (lowest, highest) = decimal.magnitude_range().into_inner();
        let sizes = self.grouping_sizes;
        let primary = i16::from(sizes.primary);
        let secondary = if sizes.secondary == 0 { primary } else { sizes.secondary.into() };
        let least_in_first_group = match self.settings.grouping {
            Grouping::Never => i16::MAX,
            Grouping::Always => 1,
            Grouping::Auto => sizes.min_grouping.max(1).into(),
            Grouping::Min2 => 2,
        };
        let mut next = highest;
        if primary > 0 && highest + 1 - primary >= least_in_first_group {
            while next >= primary {
                let last = next - (next - primary) % secondary;
                self.write_digits(parts, "integer", decimal, last..=next);
                parts.push("group", self.group_separator);
                next = last - 1;
            }
        }
        self.write_digits(parts, "integer", decimal, 0..=next);
        if lowest < 0 {
            parts.push("decimal", self.decimal_separator);
            self.write_digits(parts, "fraction", decimal, lowest..=-1);
        }
    }

    fn write_digits(
        &self,
        parts: &mut Parts,
        kind: &'static str,
        decimal: &UnsignedDecimal,
        magnitudes: RangeInclusive<i16>,
    ) {
        parts.push_characters(
            kind,
            magnitudes.rev().map(|magnitude| self.digits[usize::from(decimal.digit_at(magnitude))]),
        );
    }
}
