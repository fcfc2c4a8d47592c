//! Intl.Collator, and `localeCompare`.

use crate::cache::{PlainArguments, cached, for_arguments, peek};
use crate::data::{self, Required};
use crate::fields::Fields;
use crate::locale::{Resolved, default_locale, requested_locales};
use crate::options::{CaseFirst, Options, Word};
use crate::{service, words};
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu_collator::provider::{Baked, CollationMetadataV1};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale::LanguageIdentifier;
use icu_locale::extensions::unicode::{self, key};
use std::rc::Rc;
use std::sync::LazyLock;
use upshift_builtins::string::{collate, this_string};
use upshift_vm::events::Cost;
use upshift_vm::{Args, Gc, Intrinsic, IntrinsicSpec, JsResult, JsString, Known, Member, Native, Value, Vm, leaf};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "Collator",
    0,
    construct,
    IntlCollator,
    IntlCollatorPrototype,
    [
        Member::method("resolvedOptions", 0, resolved_options),
        Member::getter("get compare", |vm, args| service::bound_function::<Collator>(vm, args, args.this, &COMPARE)),
    ]
);

pub static STRING_METHODS: &[Member] =
    &[Member::known("localeCompare", 1, locale_compare, LOCALE_COMPARE).costs(Cost::steps(40))];

/// Those that some locale has, beside its standard one.
pub const COLLATIONS: &[&str] =
    &["compat", "dict", "emoji", "eor", "phonebk", "pinyin", "stroke", "trad", "unihan", "zhuyin"];

words! {
    enum Usage { Sort = "sort", Search = "search" }
    enum Sensitivity { Base = "base", Accent = "accent", Case = "case", Variant = "variant" }
}

/// The arguments as they were given. All that depends on the locale's data is left to [`Collator::new`].
#[derive(PartialEq)]
struct Request {
    locales: Vec<Rc<icu_locale::Locale>>,
    usage: Usage,
    collation: Option<unicode::Value>,
    numeric: Option<unicode::Value>,
    case_first: Option<unicode::Value>,
    sensitivity: Sensitivity,
    ignore_punctuation: Option<bool>,
}

struct Collator {
    locale: Resolved,
    usage: Usage,
    sensitivity: Sensitivity,
    collation: Option<&'static str>,
    icu: CollatorBorrowed<'static>,
    /// It orders as the root does without options, for which `builtins` has a quicker way.
    is_plain: bool,
}

pub fn has_collation(locale: &LanguageIdentifier, name: &str) -> bool {
    data::respond::<CollationMetadataV1>(&Baked, locale, name).is_some()
}

fn collates_as_root(locale: &LanguageIdentifier) -> bool {
    let response = data::respond::<CollationMetadataV1>(&Baked, locale, "");
    response.and_then(|response| response.metadata.locale).is_some_and(|found| found.is_unknown())
}

/// InitializeCollator
fn read(vm: &Vm, locales: Value, options: Value) -> JsResult<Rc<Collator>> {
    let locales = requested_locales(vm, locales)?;
    let options = Options::coerce(vm, options)?;
    let usage = options.word("usage")?.unwrap_or(Usage::Sort);
    options.check_matcher()?;
    let request = Request {
        locales,
        usage,
        collation: options.keyword("collation")?,
        numeric: options.numeric_keyword()?,
        case_first: options.word_as_keyword::<CaseFirst>("caseFirst")?,
        sensitivity: options.word("sensitivity")?.unwrap_or(Sensitivity::Variant),
        ignore_punctuation: options.boolean("ignorePunctuation")?,
    };
    cached(vm, request, |request| Collator::new(request).map(Rc::new).required(vm, "this collation"))
}

impl Collator {
    fn new(request: &Request) -> Option<Collator> {
        let mut locale = Resolved::new(&request.locales);
        let id = locale.id().clone();
        let collation = locale.keyword(key!("co"), request.collation.clone(), |name| {
            let known = COLLATIONS.iter().copied().find(|&known| known == name);
            known.filter(|_| request.usage == Usage::Sort && has_collation(&id, name))
        });
        let mut preferences = CollatorPreferences::from(&id);
        preferences.collation_type = match request.usage {
            Usage::Sort => {
                collation.and_then(|name| CollationType::try_from(&name.parse::<unicode::Value>().ok()?).ok())
            }
            // ICU4X has no collations for searching. That of German takes `ä` for `ae`, as its phone books do.
            Usage::Search => (id.language.as_str() == "de").then_some(CollationType::Phonebk),
        };
        preferences.numeric_ordering = locale.keyword(key!("kn"), request.numeric.clone(), |value| match value {
            "" => Some(CollationNumericOrdering::True),
            "false" => Some(CollationNumericOrdering::False),
            _ => None,
        });
        let case_first = locale.keyword(key!("kf"), request.case_first.clone(), CaseFirst::from_word);
        preferences.case_first = case_first.map(|first| match first {
            CaseFirst::Upper => CollationCaseFirst::Upper,
            CaseFirst::Lower => CollationCaseFirst::Lower,
            CaseFirst::False => CollationCaseFirst::False,
        });

        let mut options = CollatorOptions::default();
        options.strength = Some(match request.sensitivity {
            Sensitivity::Base | Sensitivity::Case => Strength::Primary,
            Sensitivity::Accent => Strength::Secondary,
            Sensitivity::Variant => Strength::Tertiary,
        });
        options.case_level = (request.sensitivity == Sensitivity::Case).then_some(CaseLevel::On);
        let handling = |ignore| if ignore { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable };
        options.alternate_handling = request.ignore_punctuation.map(handling);

        let is_plain = collates_as_root(&id)
            && preferences == CollatorPreferences::from(&id)
            && request.sensitivity == Sensitivity::Variant
            && request.ignore_punctuation != Some(true);
        let icu = CollatorBorrowed::try_new(preferences, options).ok()?;
        Some(Collator { locale, usage: request.usage, sensitivity: request.sensitivity, collation, icu, is_plain })
    }

    /// CompareStrings
    fn compare(&self, vm: &Vm, left: Gc<JsString>, right: Gc<JsString>) -> Value {
        if self.is_plain {
            return collate::compare_plainly(left.text(vm), right.text(vm));
        }
        collate::compare(&self.icu, left.text(vm), right.text(vm))
    }
}

/// Intl.Collator ( \[ locales \[ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::construct(vm, args, Intrinsic::IntlCollatorPrototype, read)
}

static COMPARE: Native = Native::new("", 2, |vm, args| {
    let left = args.get(0).to_js_string(vm)?;
    let right = args.get(1).to_js_string(vm)?;
    Ok(service::captured::<Collator>(vm, args)?.compare(vm, left, right))
})
.costs(Cost::steps(40));

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let collator = service::this::<Collator>(vm, args)?;
    let resolved = collator.icu.resolved_options();
    Fields::new(vm)
        .put("locale", collator.locale.tag())
        .put("usage", collator.usage)
        .put("sensitivity", collator.sensitivity)
        .put("ignorePunctuation", resolved.alternate_handling == AlternateHandling::Shifted)
        .put("collation", collator.collation.unwrap_or("default"))
        .put("numeric", resolved.numeric == CollationNumericOrdering::True)
        .put("caseFirst", resolved.case_first.as_str())
        .finish()
}

const LOCALE_COMPARE: Known = leaf!(INT32, |vm, this, that, locales| {
    static IS_PLAIN: LazyLock<bool> = LazyLock::new(|| collates_as_root(&default_locale().id));
    if locales.is_undefined() && *IS_PLAIN {
        return collate::try_compare_plainly(vm, this, that);
    }
    let collator: Rc<Collator> = peek(vm, &PlainArguments::of(locales, Value::UNDEFINED)?)?;
    Some(collator.compare(vm, this.as_string()?, that.as_string()?))
});

/// String.prototype.localeCompare ( that \[ , locales \[ , options ] ] )
fn locale_compare(vm: &Vm, args: &Args<'_>) -> JsResult {
    let left = this_string(vm, args)?;
    let right = args.get(0).to_js_string(vm)?;
    Ok(for_arguments(vm, args.get(1), args.get(2), read)?.compare(vm, left, right))
}
