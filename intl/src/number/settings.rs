//! The options of `Intl.NumberFormat` that do not depend on the locale.

use super::{Digits, Notation, SIMPLE_UNITS, Scale};
use crate::fields::Fields;
use crate::options::{Options, Width, Word};
use crate::words;
use icu_experimental::provider::Baked;
use upshift_vm::JsResult;

words! {
    enum StyleName { Decimal = "decimal", Percent = "percent", Currency = "currency", Unit = "unit" }
    pub enum CurrencyDisplay { Code = "code", Symbol = "symbol", NarrowSymbol = "narrowSymbol", Name = "name" }
    pub enum CurrencySign { Standard = "standard", Accounting = "accounting" }
    pub enum SignDisplay {
        Auto = "auto", Never = "never", Always = "always", ExceptZero = "exceptZero", Negative = "negative",
    }
    pub enum Grouping { Min2 = "min2", Auto = "auto", Always = "always", Never = "false" }
}

#[derive(Clone, PartialEq)]
pub enum Style {
    Decimal,
    Percent,
    Currency(String, CurrencyDisplay, CurrencySign),
    Unit(String, Width),
}

#[derive(Clone, PartialEq)]
pub struct Settings {
    pub style: Style,
    pub notation: Notation,
    pub digits: Digits,
    pub compact_display: Width,
    pub grouping: Grouping,
    pub sign_display: SignDisplay,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            style: Style::Decimal,
            notation: Notation::Standard,
            digits: Digits::default(),
            compact_display: Width::Short,
            grouping: Grouping::Auto,
            sign_display: SignDisplay::Auto,
        }
    }
}

/// IsWellFormedCurrencyCode, and its canonical form.
pub fn currency_code(text: &str) -> Option<String> {
    (text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic())).then(|| text.to_ascii_uppercase())
}

/// CurrencyDigits
fn currency_digits(code: &str) -> u32 {
    let table = Baked::SINGLETON_CURRENCY_FRACTIONS_V1;
    table
        .fractions
        .get_copied_by(|known| known.try_into_tinystr().as_deref().unwrap_or_default().cmp(code))
        .unwrap_or(table.default)
        .digits
        .into()
}

/// IsWellFormedUnitIdentifier
fn is_unit(name: &str) -> bool {
    name.splitn(2, "-per-").all(|simple| SIMPLE_UNITS.contains(&simple))
}

impl Style {
    /// SetNumberFormatUnitOptions
    fn read(options: Options<'_>) -> JsResult<Style> {
        let vm = options.vm;
        let name = options.word("style")?.unwrap_or(StyleName::Decimal);
        let currency = match options.string("currency")? {
            Some(text) => {
                currency_code(&text).ok_or_else(|| vm.range_error(format_args!("Invalid currency code : {text}")))?
            }
            None if name == StyleName::Currency => {
                return Err(vm.type_error("Currency code is required with currency style."));
            }
            None => String::new(),
        };
        let currency_display = options.word("currencyDisplay")?.unwrap_or(CurrencyDisplay::Symbol);
        let currency_sign = options.word("currencySign")?.unwrap_or(CurrencySign::Standard);
        let unit = match options.string("unit")? {
            Some(unit) if is_unit(&unit) => unit,
            Some(text) => return Err(vm.range_error(format_args!("Invalid unit argument '{text}'"))),
            None if name == StyleName::Unit => return Err(vm.type_error("Unit is required with unit style.")),
            None => String::new(),
        };
        let unit_display = options.word("unitDisplay")?.unwrap_or(Width::Short);
        Ok(match name {
            StyleName::Decimal => Style::Decimal,
            StyleName::Percent => Style::Percent,
            StyleName::Currency => Style::Currency(currency, currency_display, currency_sign),
            StyleName::Unit => Style::Unit(unit, unit_display),
        })
    }

    fn put<'a>(&self, fields: Fields<'a>) -> Fields<'a> {
        match self {
            Style::Decimal => fields.put("style", StyleName::Decimal),
            Style::Percent => fields.put("style", StyleName::Percent),
            Style::Currency(code, display, sign) => fields
                .put("style", StyleName::Currency)
                .put("currency", code.as_str())
                .put("currencyDisplay", *display)
                .put("currencySign", *sign),
            Style::Unit(unit, width) => {
                fields.put("style", StyleName::Unit).put("unit", unit.as_str()).put("unitDisplay", *width)
            }
        }
    }
}

impl Grouping {
    /// `None` asks for the default, as the strings "true" and "false" do for the sake of old programs.
    fn read(options: Options<'_>) -> JsResult<Option<Grouping>> {
        let Some(value) = options.get("useGrouping")? else { return Ok(None) };
        if value.as_boolean().is_some() || !value.to_boolean() {
            return Ok(Some(if value.to_boolean() { Grouping::Always } else { Grouping::Never }));
        }
        match value.to_js_string(options.vm)?.to_string().as_str() {
            "true" | "false" => Ok(None),
            word => Grouping::from_word(word).map(Some).ok_or_else(|| options.out_of_range("useGrouping", word)),
        }
    }
}

impl Settings {
    pub fn read(options: Options<'_>) -> JsResult<Settings> {
        let style = Style::read(options)?;
        let notation = options.word("notation")?.unwrap_or(Notation::Standard);
        let usual_fraction = match &style {
            Style::Currency(code, ..) if notation == Notation::Standard => {
                let count = currency_digits(code);
                count..=count
            }
            Style::Percent => 0..=0,
            _ => 0..=3,
        };
        let usual_grouping = if notation == Notation::Compact { Grouping::Min2 } else { Grouping::Auto };
        Ok(Settings {
            style,
            notation,
            digits: Digits::read(options, usual_fraction, notation)?,
            compact_display: Scale::read_compact_display(options)?,
            grouping: Grouping::read(options)?.unwrap_or(usual_grouping),
            sign_display: options.word("signDisplay")?.unwrap_or(SignDisplay::Auto),
        })
    }

    /// For `resolvedOptions`.
    pub fn put<'a>(&self, fields: Fields<'a>) -> Fields<'a> {
        let fields = self.digits.put_counts(self.style.put(fields));
        let fields = match self.grouping {
            Grouping::Never => fields.put("useGrouping", false),
            grouping => fields.put("useGrouping", grouping),
        };
        let fields = fields
            .put("notation", self.notation)
            .put("compactDisplay", (self.notation == Notation::Compact).then_some(self.compact_display))
            .put("signDisplay", self.sign_display);
        self.digits.put_rounding(fields)
    }
}
