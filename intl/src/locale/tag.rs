//! Parsing language tags, and their canonical form.

use icu_locale::extensions::transform;
use icu_locale::extensions::unicode::{Key, Value};
use icu_locale::{Locale, LocaleCanonicalizer};

/// ICU4X takes quadratic time over a tag's subtags.
const MAX_TAG_LENGTH: usize = 1024;

/// The old names of keywords' values, of which ICU4X knows only those of regions: key, old name, new name.
const VALUE_ALIASES: &[(&str, &str, &str)] = &[
    ("ca", "ethiopic-amete-alem", "ethioaa"),
    ("ca", "islamicc", "islamic-civil"),
    ("kb", "yes", "true"),
    ("kc", "yes", "true"),
    ("kh", "yes", "true"),
    ("kk", "yes", "true"),
    ("kn", "yes", "true"),
    ("ks", "primary", "level1"),
    ("ks", "tertiary", "level3"),
    ("ms", "imperial", "uksystem"),
];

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
    let mechanism = transform::key!("m0");
    if fields.get(&mechanism).is_some_and(|value| value.to_string() == "names")
        && let Ok(value) = "prprname".parse()
    {
        fields.set(mechanism, value);
    }
}

/// CanonicalizeUValue
pub fn canonical_keyword_value(key: Key, value: Value) -> Value {
    let alias = VALUE_ALIASES.iter().find(|&&(known, old, _)| key.as_str() == known && value == old);
    alias.and_then(|(_, _, new)| new.parse().ok()).unwrap_or(value)
}

/// The nonterminal `type`: subtags of three to eight letters or digits.
pub fn parse_keyword_value(text: &str) -> Option<Value> {
    let is_type = text.len() <= MAX_TAG_LENGTH && text.split('-').all(|subtag| subtag.len() >= 3);
    is_type.then(|| text.parse().ok())?
}
