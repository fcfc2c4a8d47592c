//! Intl.DisplayNames

use crate::fields::{Fields, ToValue};
use crate::locale::{Resolved, canonical_keyword_value, parse_keyword_value, parse_language_id};
use crate::number::currency_code;
use crate::options::{Options, Width};
use crate::{data, service, supplement, words};
use icu_experimental::dimension::provider::currency::displayname::CurrencyDisplaynameV1;
use icu_experimental::displaynames::provider::{
    LanguageDisplayNamesV1, LocaleDisplayNamesV1, RegionDisplayNamesV1, ScriptDisplayNamesV1, VariantDisplayNamesV1,
};
use icu_experimental::provider::Baked;
use icu_locale::LanguageIdentifier;
use icu_locale::extensions::unicode::key;
use icu_locale::subtags::{Language, Region, Script, Variant};
use upshift_vm::{Args, Intrinsic, IntrinsicSpec, JsResult, Value, Vm};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "DisplayNames",
    2,
    construct,
    IntlDisplayNames,
    IntlDisplayNamesPrototype,
    [Member::method("resolvedOptions", 0, resolved_options), Member::method("of", 1, of),]
);

words! {
    enum Type {
        Language = "language", Region = "region", Script = "script", Currency = "currency", Calendar = "calendar",
        DateTimeField = "dateTimeField",
    }
    enum Fallback { Code = "code", None = "none" }
    enum LanguageDisplay { Dialect = "dialect", Standard = "standard" }
}

struct DisplayNames {
    locale: Resolved,
    style: Width,
    kind: Type,
    fallback: Fallback,
    language_display: LanguageDisplay,
}

/// Intl.DisplayNames ( locales, options )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::construct_new(vm, args, Intrinsic::IntlDisplayNamesPrototype, |vm, locales, options| {
        let (locale, options) = Resolved::with_options(vm, locales, options, Options::strict)?;
        Ok(DisplayNames {
            locale,
            style: options.word("style")?.unwrap_or(Width::Long),
            kind: options.word("type")?.ok_or_else(|| vm.type_error("Intl.DisplayNames needs the option type"))?,
            fallback: options.word("fallback")?.unwrap_or(Fallback::Code),
            language_display: options.word("languageDisplay")?.unwrap_or(LanguageDisplay::Dialect),
        })
    })
}

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let names = service::this::<DisplayNames>(vm, args)?;
    Fields::new(vm)
        .put("locale", names.locale.tag())
        .put("style", names.style)
        .put("type", names.kind)
        .put("fallback", names.fallback)
        .put("languageDisplay", (names.kind == Type::Language).then_some(names.language_display))
        .finish()
}

/// Intl.DisplayNames.prototype.of ( code )
fn of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let names = service::this::<DisplayNames>(vm, args)?;
    let code = args.get(0).to_js_string(vm)?.to_string();
    let name = names.look_up(&code).ok_or_else(|| vm.range_error(format_args!("Invalid code: {code}")))?;
    Ok(name.to_value(vm).unwrap_or(Value::UNDEFINED))
}

pub fn currency_name(locale: &LanguageIdentifier, code: &str) -> Option<String> {
    Some(data::respond::<CurrencyDisplaynameV1>(&Baked, locale, code)?.payload.get().to_string())
}

/// The name under `$key` in a table that has short names too.
macro_rules! name_in {
    ($names:expr, $marker:ty, $key:expr) => {
        data::load::<$marker>(&Baked, $names.locale.id(), "").and_then(|table| {
            table.short_names.get($key).filter(|_| $names.style != Width::Long).or_else(|| table.names.get($key))
        })
    };
}

impl DisplayNames {
    /// `None` for a malformed code, and `Some(None)` for one that has no name.
    fn look_up(&self, code: &str) -> Option<Option<String>> {
        let locale = self.locale.id();
        Some(match self.kind {
            Type::Language => self.language_id(&parse_language_id(code)?),
            Type::Region => self.region(code.parse().ok()?),
            Type::Script => self.script(code.parse().ok()?),
            Type::Currency => {
                let code = currency_code(code)?;
                self.or_code(currency_name(locale, &code).as_deref(), &code)
            }
            Type::Calendar => {
                let calendar = canonical_keyword_value(key!("ca"), parse_keyword_value(code)?);
                self.or_code(supplement::text(locale, &format!("calendar/{calendar}")), &code.to_ascii_lowercase())
            }
            Type::DateTimeField => {
                Some(supplement::text_by_width(locale, &format!("field/{code}"), self.style)?.into())
            }
        })
    }

    fn or_code(&self, name: Option<&str>, code: &str) -> Option<String> {
        name.or((self.fallback == Fallback::Code).then_some(code)).map(String::from)
    }

    fn region(&self, region: Region) -> Option<String> {
        if self.style != Width::Long && supplement::is_bare(self.locale.id(), "region", region.as_str()) {
            return Some(region.to_string());
        }
        self.or_code(name_in!(self, RegionDisplayNamesV1, &region.to_tinystr().to_unvalidated()), region.as_str())
    }

    fn script(&self, script: Script) -> Option<String> {
        self.or_code(name_in!(self, ScriptDisplayNamesV1, &script.to_tinystr().to_unvalidated()), script.as_str())
    }

    fn language(&self, language: Language) -> Option<String> {
        self.or_code(name_in!(self, LanguageDisplayNamesV1, &language.to_tinystr().to_unvalidated()), language.as_str())
    }

    fn variant(&self, variant: Variant) -> Option<String> {
        let table = data::load::<VariantDisplayNamesV1>(&Baked, self.locale.id(), "");
        let name = table.and_then(|table| table.names.get(&variant.to_tinystr().to_unvalidated()));
        self.or_code(name, &variant.as_str().to_ascii_uppercase())
    }

    /// A name such as "British English", and the part of `id` that it stands for.
    fn dialect(&self, id: &LanguageIdentifier) -> Option<(String, LanguageIdentifier)> {
        let subtags = [(id.script, id.region), (id.script, None), (None, id.region)];
        subtags.into_iter().filter(|_| self.language_display == LanguageDisplay::Dialect).find_map(
            |(script, region)| {
                let named = LanguageIdentifier::from((id.language, script, region));
                let tag = named.to_string();
                Some((name_in!(self, LocaleDisplayNamesV1, tag.as_str().into())?.into(), named))
            },
        )
    }

    /// The language's name, with the other subtags' names in parentheses.
    fn language_id(&self, id: &LanguageIdentifier) -> Option<String> {
        let (name, named) = self.dialect(id).or_else(|| Some((self.language(id.language)?, id.language.into())))?;
        let script = id.script.filter(|_| named.script.is_none()).map(|script| self.script(script));
        let region = id.region.filter(|_| named.region.is_none()).map(|region| self.region(region));
        let variants = id.variants.iter().map(|&variant| self.variant(variant));
        let qualifiers: Vec<String> = script.into_iter().chain(region).chain(variants).collect::<Option<_>>()?;

        let join = |key, first: &str, second: &str| {
            supplement::text(self.locale.id(), key).unwrap_or_default().replace("{0}", first).replace("{1}", second)
        };
        let Some(list) = qualifiers.into_iter().reduce(|list, next| join("qualifiers", &list, &next)) else {
            return Some(name);
        };
        let bracketed = list.replace('(', "[").replace(')', "]").replace('（', "［").replace('）', "］");
        Some(join("qualified", &name, &bracketed))
    }
}
