//! Valid dates as text. The locale is `en-US`.

use super::calendar::{Fields, MS_PER_MINUTE, fields_of};
use super::zone::{Zone, with_local_name};
use upshift_vm::{Vm, number};

pub(super) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEK_DAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

#[derive(Default)]
pub(super) struct Line(smallvec::SmallVec<[u8; 96]>);

impl Line {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline(always)]
    pub fn text(&mut self, text: &str) -> &mut Line {
        self.0.extend(text.bytes());
        self
    }

    /// With zeros before it, up to `width` digits.
    #[inline(always)]
    fn number(&mut self, value: i32, width: usize) -> &mut Line {
        let mut digits = [b'0'; 10];
        let start = number::write_digits(&mut digits, value.unsigned_abs().into(), 10).min(digits.len() - width);
        self.0.extend((value < 0).then_some(b'-'));
        self.0.extend(digits[start..].iter().copied());
        self
    }

    fn clock(&mut self, [_, _, _, hours, minutes, seconds, ..]: Fields) -> &mut Line {
        self.number(hours, 2).text(":").number(minutes, 2).text(":").number(seconds, 2)
    }
}

fn local(vm: &Vm, time: i64) -> Fields {
    fields_of(Zone::Local.wall_clock(vm, time))
}

/// 21.4.4.41.2 DateString
pub(super) fn date(line: &mut Line, vm: &Vm, time: i64) {
    let [year, month, date, .., week_day] = local(vm, time);
    line.text(WEEK_DAYS[week_day as usize]).text(" ").text(MONTHS[month as usize]);
    line.text(" ").number(date, 2).text(" ").number(year, 4);
}

/// 21.4.4.41.1 TimeString and 21.4.4.41.3 TimeZoneString
pub(super) fn time(line: &mut Line, vm: &Vm, time: i64) {
    let local = Zone::Local.wall_clock(vm, time);
    let minutes = ((local - time).abs() / MS_PER_MINUTE) as i32;
    line.clock(fields_of(local)).text(if local < time { " GMT-" } else { " GMT+" });
    line.number(minutes / 60, 2).number(minutes % 60, 2);
    with_local_name(vm, time, |name| _ = line.text(" (").text(name).text(")"));
}

/// 21.4.4.41.4 ToDateString
pub(super) fn date_and_time(line: &mut Line, vm: &Vm, instant: i64) {
    date(line, vm, instant);
    time(line.text(" "), vm, instant);
}

pub(super) fn utc(line: &mut Line, _: &Vm, time: i64) {
    let fields @ [year, month, date, .., week_day] = fields_of(time);
    line.text(WEEK_DAYS[week_day as usize]).text(", ").number(date, 2).text(" ").text(MONTHS[month as usize]);
    line.text(" ").number(year, 4).text(" ").clock(fields).text(" GMT");
}

/// 21.4.1.32 Date Time String Format
pub(super) fn iso(line: &mut Line, _: &Vm, time: i64) {
    let fields @ [year, month, date, .., ms, _] = fields_of(time);
    match year {
        ..0 => line.number(year, 6),
        0..=9999 => line.number(year, 4),
        _ => line.text("+").number(year, 6),
    };
    line.text("-").number(month + 1, 2).text("-").number(date, 2);
    line.text("T").clock(fields).text(".").number(ms, 3).text("Z");
}

pub(super) fn locale_date(line: &mut Line, vm: &Vm, time: i64) {
    let [year, month, date, ..] = local(vm, time);
    // Before the year 1, the year of the era counts backward.
    line.number(month + 1, 1).text("/").number(date, 1).text("/").number(year.max(1 - year), 1);
}

pub(super) fn locale_time(line: &mut Line, vm: &Vm, time: i64) {
    let [_, _, _, hours, minutes, seconds, ..] = local(vm, time);
    line.number((hours + 11) % 12 + 1, 1).text(":").number(minutes, 2).text(":").number(seconds, 2);
    line.text(if hours < 12 { " AM" } else { " PM" });
}

pub(super) fn locale_date_and_time(line: &mut Line, vm: &Vm, time: i64) {
    locale_date(line, vm, time);
    locale_time(line.text(", "), vm, time);
}
