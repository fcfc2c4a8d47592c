//! Valid dates as text. The locale is `en-US`.

use super::calendar::{MS_PER_MINUTE, Parts, week_day};
use super::zone::{Zone, local_name};
use upshift_vm::Vm;

pub(super) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEK_DAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

fn integers(wall_clock: i64) -> [i32; 7] {
    Parts::of(wall_clock).0.map(|part| part as i32)
}

/// The day of the week, the month, the date and the year.
fn words(wall_clock: i64) -> (&'static str, &'static str, String, String) {
    let [year, month, date, ..] = integers(wall_clock);
    let year = format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs());
    (WEEK_DAYS[week_day(wall_clock) as usize], MONTHS[month as usize], format!("{date:02}"), year)
}

/// 21.4.4.41.1 TimeString
fn time_of_day(wall_clock: i64) -> String {
    let [.., hours, minutes, seconds, _] = integers(wall_clock);
    format!("{hours:02}:{minutes:02}:{seconds:02} GMT")
}

/// 21.4.4.41.2 DateString
pub(super) fn date(vm: &Vm, time: i64) -> String {
    let (week_day, month, date, year) = words(Zone::Local.wall_clock(vm, time));
    format!("{week_day} {month} {date} {year}")
}

/// TimeString and 21.4.4.41.3 TimeZoneString
pub(super) fn time(vm: &Vm, time: i64) -> String {
    let local = Zone::Local.wall_clock(vm, time);
    let sign = if local < time { '-' } else { '+' };
    let minutes = (local - time).abs() / MS_PER_MINUTE;
    format!("{}{sign}{:02}{:02} ({})", time_of_day(local), minutes / 60, minutes % 60, local_name(vm, time))
}

/// 21.4.4.41.4 ToDateString
pub(super) fn date_and_time(vm: &Vm, instant: i64) -> String {
    format!("{} {}", date(vm, instant), time(vm, instant))
}

pub(super) fn utc(_: &Vm, time: i64) -> String {
    let (week_day, month, date, year) = words(time);
    format!("{week_day}, {date} {month} {year} {}", time_of_day(time))
}

/// 21.4.1.32 Date Time String Format
pub(super) fn iso(time: i64) -> String {
    let [year, month, date, hours, minutes, seconds, ms] = integers(time);
    let year = if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{date:02}T{hours:02}:{minutes:02}:{seconds:02}.{ms:03}Z", month + 1)
}

pub(super) fn locale_date(vm: &Vm, time: i64) -> String {
    let [year, month, date, ..] = integers(Zone::Local.wall_clock(vm, time));
    // Before the year 1, the year of the era counts backward.
    format!("{}/{date}/{}", month + 1, year.max(1 - year))
}

pub(super) fn locale_time(vm: &Vm, time: i64) -> String {
    let [.., hours, minutes, seconds, _] = integers(Zone::Local.wall_clock(vm, time));
    format!("{}:{minutes:02}:{seconds:02} {}", (hours + 11) % 12 + 1, if hours < 12 { "AM" } else { "PM" })
}

pub(super) fn locale_date_and_time(vm: &Vm, time: i64) -> String {
    format!("{}, {}", locale_date(vm, time), locale_time(vm, time))
}
