//! Parsing language tags, and their canonical form.

use crate::supplement;
use icu_locale::extensions::transform;
use icu_locale::extensions::unicode::{Key, Value};
use icu_locale::{LanguageIdentifier, Locale, LocaleCanonicalizer};
use std::fmt::Display;
use std::str::FromStr;

/// ICU4X takes quadratic time over a tag's subtags.
const MAX_TAG_LENGTH: usize = 1024;

/// IsStructurallyValidLanguageTag, then CanonicalizeUnicodeLocaleId.
pub fn parse(text: &str) -> Option<Locale> {
    let mut locale = parse_as_written(text)?;
    canonicalize(&mut locale);
    Some(locale)
}

pub fn parse_as_written(text: &str) -> Option<Locale> {
    (text.len() <= MAX_TAG_LENGTH).then(|| Locale::try_from_str(text).ok())?
}

/// CanonicalizeUnicodeLocaleId
pub fn canonicalize(locale: &mut Locale) {
    LocaleCanonicalizer::new_extended().canonicalize(locale);
    let keywords = &mut locale.extensions.unicode.keywords;
    *keywords = keywords.iter().map(|(&key, value)| (key, canonical_keyword_value(key, value.clone()))).collect();
    let fields = &mut locale.extensions.transform.fields;
    for key in [transform::key!("d0"), transform::key!("m0")] {
        if let Some(value) = fields.get(&key).and_then(|value| preferred_name(key.as_str(), value)) {
            fields.set(key, value);
        }
    }
}

/// CanonicalizeUValue
pub fn canonical_keyword_value(key: Key, value: Value) -> Value {
    preferred_name(key.as_str(), &value).unwrap_or(value)
}

/// Of the old names of values, ICU4X knows only those of regions.
fn preferred_name<V: Display + FromStr>(key: &str, value: &V) -> Option<V> {
    supplement::row("alias", &format!("{key}-{value}"))?.parse().ok()
}

/// The nonterminal `type`: subtags of three to eight letters or digits.
pub fn parse_keyword_value(text: &str) -> Option<Value> {
    let is_type = text.len() <= MAX_TAG_LENGTH && text.split('-').all(|subtag| subtag.len() >= 3);
    is_type.then(|| text.parse().ok())?
}

/// A tag without extensions, in its canonical form.
pub fn parse_language_id(text: &str) -> Option<LanguageIdentifier> {
    parse(text).filter(|locale| locale.extensions.is_empty()).map(|locale| locale.id)
}
