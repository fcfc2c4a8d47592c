//! What stands right beside a number: its sign, a currency's symbol, the percent sign.

use super::Style;
use super::settings::{CurrencyDisplay, CurrencySign};
use crate::parts::{LITERAL, Parts, is_direction_mark};
use crate::{data, supplement};
use fixed_decimal::Sign;
use icu_decimal::provider::DecimalSymbols;
use icu_experimental::dimension::provider::currency::essentials::{CurrencyEssentials, CurrencyEssentialsV1};
use icu_experimental::dimension::provider::currency::symbols::CurrencySymbolsV1;
use icu_experimental::dimension::provider::percent::{PercentEssentials, PercentEssentialsV1};
use icu_experimental::provider::Baked;
use icu_locale::LanguageIdentifier;
use icu_pattern::{DoublePlaceholderKey, PatternItem};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

const CURRENCY: &str = "currency";
const MINUS_SIGNS: [char; 2] = ['-', '\u{2212}'];

/// `width` is `s` for the usual symbol, or `n` for the narrow one.
fn currency_symbol(locale: &LanguageIdentifier, code: &str, width: &str) -> Option<String> {
    if supplement::is_bare(locale, width, code) {
        return Some(code.to_owned());
    }
    let symbol = data::respond::<CurrencySymbolsV1>(&Baked, locale, &format!("{width}/{code}"))?;
    Some(symbol.payload.get().as_str().to_owned())
}

/// The patterns of one style in one locale.
pub struct Patterns {
    symbols: &'static DecimalSymbols<'static>,
    percent: &'static PercentEssentials<'static>,
    layout: Layout,
}

enum Layout {
    Plain,
    /// With the type of the percent sign's part.
    Percent(&'static str),
    Currency {
        patterns: &'static CurrencyEssentials<'static>,
        symbol: String,
        sign: CurrencySign,
    },
}

#[derive(Default, PartialEq)]
pub struct Affixes {
    pub before: Parts,
    pub after: Parts,
    /// While it is being built.
    is_past_number: bool,
}

impl Patterns {
    pub fn load(
        locale: &LanguageIdentifier,
        symbols: &'static DecimalSymbols<'static>,
        style: &Style,
    ) -> Option<Patterns> {
        let layout = match style {
            Style::Percent => Layout::Percent("percentSign"),
            Style::Unit(..) => Layout::Percent("unit"),
            Style::Currency(code, display, sign) => {
                let symbol = match display {
                    CurrencyDisplay::Symbol => currency_symbol(locale, code, "s"),
                    CurrencyDisplay::NarrowSymbol => {
                        currency_symbol(locale, code, "n").or_else(|| currency_symbol(locale, code, "s"))
                    }
                    CurrencyDisplay::Code | CurrencyDisplay::Name => None,
                };
                let patterns = data::load::<CurrencyEssentialsV1>(&Baked, locale, symbols.numsys())
                    .or_else(|| data::load::<CurrencyEssentialsV1>(&Baked, locale, ""))?;
                Layout::Currency { patterns, symbol: symbol.unwrap_or_else(|| code.clone()), sign: *sign }
            }
            Style::Decimal => Layout::Plain,
        };
        Some(Patterns { symbols, percent: data::load::<PercentEssentialsV1>(&Baked, locale, "")?, layout })
    }

    /// The sign's text before and after a number, and the type of its part.
    fn sign(&self, sign: Sign) -> (&'static str, &'static str, &'static str) {
        let symbols = self.symbols;
        match sign {
            Sign::None => ("", "", LITERAL),
            Sign::Negative => (symbols.minus_sign_prefix(), symbols.minus_sign_suffix(), "minusSign"),
            Sign::Positive => (symbols.plus_sign_prefix(), symbols.plus_sign_suffix(), "plusSign"),
        }
    }

    /// ICU4X's patterns have the percent sign that goes with Latin digits.
    fn write_percent(&self, parts: &mut Parts, kind: &'static str, text: &str) {
        let sign = match self.symbols.numsys() {
            "arab" => "\u{66a}\u{61c}",
            "arabext" => "\u{66a}",
            _ => return parts.push_trimmed(kind, text),
        };
        parts.push_trimmed(kind, &text.trim_matches(is_direction_mark).replace('%', sign));
    }

    /// The sign for "approximately" goes where a minus would.
    pub fn affixes(&self, sign: Sign, is_approximate: bool) -> Affixes {
        let (sign_before, sign_after, sign_kind) = self.sign(sign);
        let write_sign = |parts: &mut Parts, text: &str| {
            if is_approximate {
                parts.push_trimmed("approximatelySign", &self.percent.approximately_sign);
            }
            parts.push_trimmed(sign_kind, text);
        };
        let mut affixes = Affixes::default();
        match &self.layout {
            Layout::Plain => {
                write_sign(&mut affixes.before, sign_before);
                affixes.after.push_trimmed(sign_kind, sign_after);
            }
            Layout::Percent(kind) if sign == Sign::None && !is_approximate => {
                for item in self.percent.unsigned_pattern.iter() {
                    match item {
                        PatternItem::Literal(text) => self.write_percent(affixes.side(), kind, text),
                        PatternItem::Placeholder(_) => affixes.is_past_number = true,
                    }
                }
            }
            Layout::Percent(kind) => {
                for item in self.percent.signed_pattern.iter() {
                    match item {
                        PatternItem::Literal(text) => self.write_percent(affixes.side(), kind, text),
                        PatternItem::Placeholder(DoublePlaceholderKey::Place0) => affixes.is_past_number = true,
                        PatternItem::Placeholder(DoublePlaceholderKey::Place1) => {
                            write_sign(affixes.side(), sign_before)
                        }
                    }
                }
            }
            Layout::Currency { patterns, symbol, sign: currency_sign } => {
                let (positive, negative) = match currency_sign {
                    CurrencySign::Standard => {
                        (patterns.get_positive(false, false), patterns.get_negative(false, false))
                    }
                    CurrencySign::Accounting => {
                        (patterns.get_positive_accounting(false, false), patterns.get_negative_accounting(false, false))
                    }
                };
                let has_sign = sign != Sign::None || is_approximate;
                // Parentheses can stand only for a minus.
                let signed = negative.filter(|negative| {
                    sign == Sign::Negative || has_sign && negative.interpolate_to_string(["", ""]).contains(MINUS_SIGNS)
                });
                if signed.is_none() {
                    write_sign(&mut affixes.before, sign_before);
                }
                for item in signed.unwrap_or(positive).iter() {
                    match item {
                        PatternItem::Literal(text) => match text.split_once(MINUS_SIGNS) {
                            Some((before, after)) => {
                                affixes.side().push(LITERAL, before);
                                write_sign(affixes.side(), sign_before.trim_matches(is_direction_mark));
                                affixes.side().push(LITERAL, after);
                            }
                            None => affixes.side().push(LITERAL, text),
                        },
                        PatternItem::Placeholder(DoublePlaceholderKey::Place0) => affixes.is_past_number = true,
                        PatternItem::Placeholder(DoublePlaceholderKey::Place1) => {
                            affixes.side().push_trimmed(CURRENCY, symbol)
                        }
                    }
                }
            }
        }
        affixes
    }
}

/// Whether a currency's symbol that has this character next to a digit is set off by a space, as `USD` is and `$` is not.
fn needs_space(character: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    !GeneralCategoryGroup::Symbol.union(GeneralCategoryGroup::Separator).contains(category)
}

impl Affixes {
    fn side(&mut self) -> &mut Parts {
        if self.is_past_number { &mut self.after } else { &mut self.before }
    }

    pub fn write(&self, parts: &mut Parts, starts_with_digit: bool, number: impl FnOnce(&mut Parts)) {
        parts.extend(self.before.iter(), None);
        let last = self.before.iter().next_back();
        if starts_with_digit && last.is_some_and(|last| last.kind == CURRENCY && last.text.ends_with(needs_space)) {
            parts.push(LITERAL, "\u{a0}");
        }
        number(parts);
        let next = self.after.iter().next();
        if next.is_some_and(|next| next.kind == CURRENCY && next.text.starts_with(needs_space))
            && parts.text().ends_with(char::is_numeric)
        {
            parts.push(LITERAL, "\u{a0}");
        }
        parts.extend(self.after.iter(), None);
    }
}
