//! What an `Intl.Locale` tells of its customs.

use super::object::{keyword, maximize};
use crate::fields::{Fields, array};
use crate::numbering::NumberingSystem;
use crate::supported::CALENDARS;
use crate::{collator, supplement};
use icu_calendar::week::WeekInformation;
use icu_locale::extensions::unicode::{Key, key};
use icu_locale::subtags::{Region, region};
use icu_locale::{Direction, LanguageIdentifier, Locale, LocaleDirectionality};
use icu_time::zone::iana::IanaParserExtended;
use upshift_vm::{Value, Vm};

/// The values of the key `fw`, from Monday on.
pub const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

const WORLD: Region = region!("001");

/// RegionPreference: the region whose customs count.
fn preferred_region(locale: &Locale) -> Region {
    let of_subdivision = |key: Key| {
        let code = keyword(locale, key)?;
        let length = if code.starts_with(|first: char| first.is_ascii_digit()) { 3 } else { 2 };
        code.get(..length)?.parse().ok()
    };
    let likely = || {
        let mut id = locale.id.clone();
        maximize(&mut id);
        id.region
    };
    let stated = of_subdivision(key!("rg")).or(locale.id.region).or_else(|| of_subdivision(key!("sd")));
    stated.or_else(likely).unwrap_or(WORLD)
}

/// A row of a table by region, which may have rows for a language in a region too.
fn custom(table: &str, locale: &Locale) -> &'static str {
    let region = preferred_region(locale);
    let keys = [format!("{}-{region}", locale.id.language), region.to_string(), WORLD.to_string()];
    keys.iter().find_map(|key| supplement::row(table, key)).unwrap_or_default()
}

/// The locale's own keyword, or else the usual values.
fn stated_or<'a>(vm: &Vm, locale: &Locale, key: Key, usual: impl IntoIterator<Item = &'a str>) -> Value {
    keyword(locale, key).map_or_else(|| array(vm, usual), |stated| array(vm, [stated]))
}

pub fn calendars(vm: &Vm, locale: &Locale) -> Value {
    let usual = custom("calendars", locale).split(' ').filter(|name| CALENDARS.contains(name));
    stated_or(vm, locale, key!("ca"), usual)
}

pub fn collations(vm: &Vm, locale: &Locale) -> Value {
    let usual = collator::COLLATIONS.iter().copied().filter(|name| collator::has_collation(&locale.id, name));
    stated_or(vm, locale, key!("co"), usual)
}

pub fn hour_cycles(vm: &Vm, locale: &Locale) -> Value {
    stated_or(vm, locale, key!("hc"), [custom("hours", locale)])
}

pub fn numbering_systems(vm: &Vm, locale: &Locale) -> Value {
    stated_or(vm, locale, key!("nu"), [NumberingSystem::default_of(&locale.id).name])
}

pub fn zones(vm: &Vm, locale: &Locale) -> Option<Value> {
    Some(array(vm, time_zones(Some(locale.id.region?))))
}

/// The sorted primary names of the zones of a region, or of all zones.
pub fn time_zones(region: Option<Region>) -> Vec<&'static str> {
    // A zone's short id begins with its region, unless CLDR says otherwise.
    let lies_in = |id: &str, region: Region| {
        let own = supplement::row("zone-region", id).or(id.get(..2));
        own.is_some_and(|own| own.eq_ignore_ascii_case(region.as_str()))
    };
    // To Temporal, a name without an area, such as `EST5EDT`, is an alias.
    let zones =
        IanaParserExtended::new().iter().filter(|zone| !zone.time_zone.is_unknown() && zone.canonical.contains('/'));
    let mut names: Vec<&str> = zones
        .filter(|zone| {
            region.is_none_or(|region| !zone.canonical.starts_with("Etc/") && lies_in(zone.time_zone.as_str(), region))
        })
        .map(|zone| if matches!(zone.canonical, "Etc/UTC" | "Etc/GMT") { "UTC" } else { zone.canonical })
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

pub fn text(vm: &Vm, locale: &Locale) -> Value {
    let direction = match LocaleDirectionality::new_extended().get(&locale.id) {
        Some(Direction::RightToLeft) => "rtl".into(),
        Some(_) => "ltr".into(),
        None => None,
    };
    Fields::new(vm).put("direction", direction.map_or(Value::UNDEFINED, |word| vm.literal(word).into())).value()
}

pub fn week(vm: &Vm, locale: &Locale) -> Option<Value> {
    let place = LanguageIdentifier { region: Some(preferred_region(locale)), ..LanguageIdentifier::UNKNOWN };
    let week = WeekInformation::try_new((&place).into()).ok()?;
    let stated = keyword(locale, key!("fw")).and_then(|name| WEEKDAYS.iter().position(|&day| day == name));
    let first_day = stated.map_or(week.first_weekday as i32, |index| index as i32 + 1);
    let mut weekend: Vec<i32> = week.weekend().map(|day| day as i32).collect();
    weekend.sort_unstable();
    Some(Fields::new(vm).put("firstDay", first_day).put("weekend", array(vm, weekend)).value())
}
