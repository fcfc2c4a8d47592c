//! Choosing a locale among those that a program asks for.
//!
//! ICU4X stores nothing for a locale that is like its parent, so it has no list of available locales. Here a locale is
//! available, with any script and region, if CLDR has data for its language.

use super::{requested_locales, tag};
use crate::data;
use crate::fields::array;
use crate::options::Options;
use icu_experimental::displaynames::provider::RegionDisplayNamesV1;
use icu_experimental::provider::Baked;
use icu_locale::extensions::unicode::{Key, Value};
use icu_locale::subtags::Variants;
use icu_locale::{LanguageIdentifier, Locale, locale};
use std::rc::Rc;
use std::sync::LazyLock;
use upshift_vm::{Args, JsResult, Vm};

/// DefaultLocale: that of the environment's messages, as in Node.
pub fn default_locale() -> &'static Locale {
    static DEFAULT: LazyLock<Locale> = LazyLock::new(|| {
        let read = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let name = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(read).unwrap_or_default();
        // A name such as `de_DE.UTF-8@euro`.
        let locale = name.split(['.', '@']).next().and_then(|name| tag::parse(&name.replace('_', "-")));
        locale.as_ref().and_then(best_available).map_or(locale!("en-US"), Locale::from)
    });
    &DEFAULT
}

/// BestAvailableLocale
fn best_available(locale: &Locale) -> Option<LanguageIdentifier> {
    // Every language names some region, and the root names none.
    let has_data = |id: &LanguageIdentifier| {
        !id.language.is_unknown() && data::load::<RegionDisplayNamesV1>(&Baked, id, "").is_some()
    };
    let whole = LanguageIdentifier { variants: Variants::new(), ..locale.id };
    [whole, locale.id.language.into()].into_iter().find(has_data)
}

/// ResolveLocale. [`Resolved::keyword`] is called once for each relevant extension key.
#[derive(Clone, PartialEq)]
pub struct Resolved {
    /// What `resolvedOptions` gives: with the keywords of the request that are in force.
    pub locale: Locale,
    request: Option<Rc<Locale>>,
}

impl Resolved {
    pub fn new(requested: &[Rc<Locale>]) -> Resolved {
        let resolve = |request: &Rc<Locale>| {
            Some(Resolved { locale: best_available(request)?.into(), request: Some(request.clone()) })
        };
        requested
            .iter()
            .find_map(resolve)
            .unwrap_or_else(|| Resolved { locale: default_locale().clone(), request: None })
    }

    /// The first steps of a constructor that has no relevant keys, or whose options for them come next. `open` is
    /// [`Options::coerce`] or [`Options::strict`].
    pub fn with_options<'a>(
        vm: &'a Vm,
        locales: upshift_vm::Value,
        options: upshift_vm::Value,
        open: fn(&'a Vm, upshift_vm::Value) -> JsResult<Options<'a>>,
    ) -> JsResult<(Resolved, Options<'a>)> {
        let requested = requested_locales(vm, locales)?;
        let options = open(vm, options)?;
        options.check_matcher()?;
        Ok((Resolved::new(&requested), options))
    }

    /// What data is looked up by.
    pub fn id(&self) -> &LanguageIdentifier {
        &self.locale.id
    }

    pub fn tag(&self) -> String {
        self.locale.to_string()
    }

    /// The value for a key: from the option, or else from the tag. `support` gives `None` for a value that this locale
    /// does not have, and sees `true` as the empty string.
    pub fn keyword<T>(&mut self, key: Key, option: Option<Value>, support: impl Fn(&str) -> Option<T>) -> Option<T> {
        let supported = |value: Value| Some((support(&value.to_string())?, value));
        let in_tag = self.request.as_ref().and_then(|request| request.extensions.unicode.keywords.get(&key));
        let from_option = option.map(|value| tag::canonical_keyword_value(key, value)).and_then(supported);
        let (chosen, value) = from_option.or_else(|| supported(in_tag?.clone()))?;
        if in_tag == Some(&value) {
            self.locale.extensions.unicode.keywords.set(key, value);
        }
        Some(chosen)
    }
}

/// The function `supportedLocalesOf` of every service.
pub fn supported_locales_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let requested = requested_locales(vm, args.get(0))?;
    Options::coerce(vm, args.get(1))?.check_matcher()?;
    Ok(array(vm, requested.iter().filter(|locale| best_available(locale).is_some()).map(|locale| locale.to_string())))
}
