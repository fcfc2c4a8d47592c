//! Intl.Locale

use super::{LocaleSlots, info, parse_keyword_value, tag};
use crate::fields::ToValue;
use crate::options::{CaseFirst, HourCycle, Options};
use icu_locale::extensions::unicode::{self, Key, key};
use icu_locale::subtags::Variants;
use icu_locale::{LanguageIdentifier, Locale, LocaleExpander, TransformResult, langid};
use std::rc::Rc;
use std::str::FromStr;
use upshift_vm::{Args, Base, Instance, Intrinsic, IntrinsicSpec, JsResult, Member, Native, Value, Vm};

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::IntlLocale,
        base: Base::Function(Native::constructor("Locale", 1, construct), Intrinsic::FunctionPrototype),
        members: &[Member::prototype(Intrinsic::IntlLocalePrototype)],
    },
    IntrinsicSpec {
        id: Intrinsic::IntlLocalePrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("constructor", Intrinsic::IntlLocale),
            Member::method("toString", 0, |vm, args| read(vm, args, Locale::to_string)),
            Member::method("maximize", 0, |vm, args| transform(vm, args, maximize)),
            Member::method("minimize", 0, |vm, args| transform(vm, args, minimize)),
            Member::getter("get language", |vm, args| read(vm, args, |it| it.id.language.to_string())),
            Member::getter("get script", |vm, args| read(vm, args, |it| Some(it.id.script?.to_string()))),
            Member::getter("get region", |vm, args| read(vm, args, |it| Some(it.id.region?.to_string()))),
            Member::getter("get variants", |vm, args| read(vm, args, variants)),
            Member::getter("get baseName", |vm, args| read(vm, args, |it| it.id.to_string())),
            Member::getter("get calendar", |vm, args| read(vm, args, |it| keyword(it, key!("ca")))),
            Member::getter("get caseFirst", |vm, args| read(vm, args, |it| keyword(it, key!("kf")))),
            Member::getter("get collation", |vm, args| read(vm, args, |it| keyword(it, key!("co")))),
            Member::getter("get firstDayOfWeek", |vm, args| read(vm, args, |it| keyword(it, key!("fw")))),
            Member::getter("get hourCycle", |vm, args| read(vm, args, |it| keyword(it, key!("hc")))),
            Member::getter("get numeric", |vm, args| read(vm, args, is_numeric)),
            Member::getter("get numberingSystem", |vm, args| read(vm, args, |it| keyword(it, key!("nu")))),
            Member::method("getCalendars", 0, |vm, args| read(vm, args, |it| info::calendars(vm, it))),
            Member::method("getCollations", 0, |vm, args| read(vm, args, |it| info::collations(vm, it))),
            Member::method("getHourCycles", 0, |vm, args| read(vm, args, |it| info::hour_cycles(vm, it))),
            Member::method("getNumberingSystems", 0, |vm, args| read(vm, args, |it| info::numbering_systems(vm, it))),
            Member::method("getTimeZones", 0, |vm, args| read(vm, args, |it| info::zones(vm, it))),
            Member::method("getTextInfo", 0, |vm, args| read(vm, args, |it| info::text(vm, it))),
            Member::method("getWeekInfo", 0, |vm, args| read(vm, args, |it| info::week(vm, it))),
            Member::string_tag("Intl.Locale"),
        ],
    },
];

/// Intl.Locale ( tag \[ , options ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let prototype = args.new_prototype(vm, Intrinsic::IntlLocalePrototype)?;
    let given = args.get(0);
    let text = match given.as_instance::<LocaleSlots>() {
        Some(instance) => instance.locale.to_string(),
        None if given.is_string() || given.is_object() => given.to_js_string(vm)?.to_string(),
        None => return Err(vm.type_error("First argument to Intl.Locale constructor can't be empty or missing")),
    };
    let options = Options::coerce(vm, args.get(1))?;
    let mut locale = tag::parse(&text).ok_or_else(|| vm.range_error("Incorrect locale information provided"))?;
    update_id(&mut locale.id, options)?;
    let calendar = options.keyword("calendar")?;
    let collation = options.keyword("collation")?;
    let first_day = first_day(options)?;
    let hour_cycle = options.word_as_keyword::<HourCycle>("hourCycle")?;
    let case_first = options.word_as_keyword::<CaseFirst>("caseFirst")?;
    let numeric = options.numeric_keyword()?;
    let numbering = options.keyword("numberingSystem")?;
    let keywords = [
        (key!("ca"), calendar),
        (key!("co"), collation),
        (key!("fw"), first_day),
        (key!("hc"), hour_cycle),
        (key!("kf"), case_first),
        (key!("kn"), numeric),
        (key!("nu"), numbering),
    ];
    for (key, value) in keywords {
        if let Some(value) = value {
            locale.extensions.unicode.keywords.set(key, value);
        }
    }
    tag::canonicalize(&mut locale);
    Ok(Instance::new(vm, prototype, LocaleSlots { locale: Rc::new(locale) }).into())
}

/// UpdateLanguageId
fn update_id(id: &mut LanguageIdentifier, options: Options<'_>) -> JsResult<()> {
    id.language = subtag(options, "language")?.unwrap_or(id.language);
    id.script = subtag(options, "script")?.or(id.script);
    id.region = subtag(options, "region")?.or(id.region);
    if let Some(text) = options.string("variants")? {
        id.variants = parse_variants(&text).ok_or_else(|| options.out_of_range("variants", text))?;
    }
    Ok(())
}

fn subtag<T: FromStr>(options: Options<'_>, name: &'static str) -> JsResult<Option<T>> {
    options.string(name)?.map(|text| text.parse().map_err(|_| options.out_of_range(name, &text))).transpose()
}

fn parse_variants(text: &str) -> Option<Variants> {
    let locale = tag::parse_as_written(&format!("und-Latn-US-{text}"))?;
    locale.extensions.is_empty().then_some(locale.id.variants)
}

fn first_day(options: Options<'_>) -> JsResult<Option<unicode::Value>> {
    let Some(text) = options.string("firstDayOfWeek")? else { return Ok(None) };
    let name = match text.as_bytes() {
        &[digit @ b'0'..=b'7'] => info::WEEKDAYS[usize::from(digit - b'0' + 6) % 7],
        _ => &text,
    };
    parse_keyword_value(name).map(Some).ok_or_else(|| options.out_of_range("firstDayOfWeek", name))
}

fn read<T: ToValue>(vm: &Vm, args: &Args<'_>, get: impl FnOnce(&Locale) -> T) -> JsResult {
    let locale = args.this_instance::<LocaleSlots>(vm)?.locale.clone();
    Ok(get(&locale).to_value(vm).unwrap_or(Value::UNDEFINED))
}

pub(super) fn keyword(locale: &Locale, key: Key) -> Option<String> {
    locale.extensions.unicode.keywords.get(&key).map(unicode::Value::to_string)
}

fn variants(locale: &Locale) -> Option<String> {
    (!locale.id.variants.is_empty()).then(|| locale.id.variants.to_string())
}

fn is_numeric(locale: &Locale) -> bool {
    keyword(locale, key!("kn")).is_some_and(|value| value.is_empty())
}

fn transform(vm: &Vm, args: &Args<'_>, change: fn(&mut LanguageIdentifier)) -> JsResult {
    let mut locale = Locale::clone(&args.this_instance::<LocaleSlots>(vm)?.locale);
    change(&mut locale.id);
    let slots = LocaleSlots { locale: Rc::new(locale) };
    Ok(Instance::new(vm, vm.intrinsic(Intrinsic::IntlLocalePrototype), slots).into())
}

/// Add Likely Subtags
pub(super) fn maximize(id: &mut LanguageIdentifier) {
    let expander = LocaleExpander::new_extended();
    // ICU4X leaves out CLDR's last resort for `und`, which is English.
    if expander.maximize(id) == TransformResult::Unmodified && id.language.is_unknown() {
        id.language = langid!("en").language;
        expander.maximize(id);
    }
}

/// Remove Likely Subtags
fn minimize(id: &mut LanguageIdentifier) {
    maximize(id);
    LocaleExpander::new_extended().minimize(id);
}
