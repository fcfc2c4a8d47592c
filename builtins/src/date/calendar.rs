//! 21.4.1 Time values, in the proleptic Gregorian calendar.

use std::ops::{Index, IndexMut};

pub(super) const MS_PER_MINUTE: i64 = 60_000;
pub(super) const MS_PER_DAY: i64 = 86_400_000;
/// The calendar repeats after 400 years, which have this many days.
pub(super) const DAYS_PER_CYCLE: i64 = 146_097;
pub(super) const MAX_TIME: f64 = 8.64e15;

/// From 1 March of the year 0 to 1 January 1970. Years that begin in March have their leap day at the end.
const EPOCH_DAY: i64 = 719_468;

/// In the order of the constructor's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Year,
    /// From 0.
    Month,
    /// From 1.
    Date,
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
}

/// Each [`Part`] of a valid time, and then the day of the week, from 0 for Sunday.
pub(super) type Fields = [i32; 8];
pub(super) const WEEK_DAY: usize = 7;

/// A date and a time of day. Each [`Part`] may be out of its range, or no integer.
#[derive(Clone, Copy)]
pub(super) struct Parts(pub [f64; 7]);

impl Index<Part> for Parts {
    type Output = f64;

    fn index(&self, part: Part) -> &f64 {
        &self.0[part as usize]
    }
}

impl IndexMut<Part> for Parts {
    fn index_mut(&mut self, part: Part) -> &mut f64 {
        &mut self.0[part as usize]
    }
}

/// Years are counted from so many cycles before the year 0, so that all in a date's range are positive.
const CYCLES_BEFORE: i64 = 700;
const FIRST_YEAR: i64 = -400 * CYCLES_BEFORE;
const FIRST_DAY: i64 = -EPOCH_DAY - DAYS_PER_CYCLE * CYCLES_BEFORE;

/// From March on, the lengths of the months repeat after five, which have 153 days.
fn days_before_month(months_since_march: u32) -> u32 {
    (153 * months_since_march + 2) / 5
}

/// The day on which a month starts, given as the months since January of the year 0.
#[inline]
fn first_day_of(months: i64) -> i64 {
    let cycle = (months - 2).div_euclid(4800);
    let in_cycle = (months - 2).rem_euclid(4800) as u32;
    let year = in_cycle / 12;
    cycle * DAYS_PER_CYCLE + i64::from(365 * year + year / 4 - year / 100 + days_before_month(in_cycle % 12))
        - EPOCH_DAY
}

#[inline(always)]
pub(super) fn fields_of(time: i64) -> Fields {
    let elapsed = (time - FIRST_DAY * MS_PER_DAY) as u64;
    let day = (elapsed / MS_PER_DAY as u64) as u32;
    let ms = (elapsed % MS_PER_DAY as u64) as u32;
    // In quarters of a day, all centuries have one length, and so have all the years of a century.
    let century = (4 * day + 3) / DAYS_PER_CYCLE as u32;
    let quarters = ((4 * day + 3) % DAYS_PER_CYCLE as u32) | 3;
    let day_of_year = quarters % 1461 / 4;
    let months = (5 * day_of_year + 2) / 153;
    let year = (100 * century + quarters / 1461 + months / 10).wrapping_add_signed(FIRST_YEAR as i32);
    let date = day_of_year - days_before_month(months) + 1;
    // Each cycle starts on a Wednesday.
    let week_day = (day + 3) % 7;
    [year, (months + 2) % 12, date, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000, week_day]
        .map(u32::cast_signed)
}

impl Parts {
    pub fn start_of(year: f64) -> Parts {
        Parts([year, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0])
    }

    #[inline]
    pub fn of([parts @ .., _]: Fields) -> Parts {
        Parts(parts.map(f64::from))
    }

    /// MakeDate of MakeDay and MakeTime.
    #[inline(always)]
    pub fn to_time(self) -> f64 {
        if self.0.iter().all(|part| part.abs() < 1e6) {
            // SAFETY: each is small.
            let truncated = |part: f64| unsafe { part.to_int_unchecked::<i64>() };
            // No step but the last can round, so integers do.
            let [year, month, date, hours, minutes, seconds, ms] = self.0.map(truncated);
            let time_of_day = hours * 3_600_000 + minutes * 60_000 + seconds * 1000 + ms;
            return ((first_day_of(year * 12 + month) + date - 1) * MS_PER_DAY + time_of_day) as f64;
        }
        self.to_far_time()
    }

    /// Likewise, with the specification's order of floating-point operations.
    #[cold]
    fn to_far_time(self) -> f64 {
        /// Past this, the number of a month's first day would not be exact.
        const MAX_YEAR: f64 = 1e13;
        let [year, month, date, hours, minutes, seconds, ms] = self.0.map(f64::trunc);
        let year = year + (month / 12.0).floor();
        if !year.is_finite() || year.abs() > MAX_YEAR {
            return f64::NAN;
        }
        let first = first_day_of(year as i64 * 12 + month.rem_euclid(12.0) as i64);
        let time_of_day = hours * 3_600_000.0 + minutes * 60_000.0 + seconds * 1000.0 + ms;
        (first as f64 + date - 1.0) * MS_PER_DAY as f64 + time_of_day
    }
}

/// 21.4.1.30 MakeFullYear
pub(super) fn full_year(year: f64) -> f64 {
    if year > -1.0 && year < 100.0 { 1900.0 + year.trunc() } else { year }
}

/// 21.4.1.31 TimeClip. `None` is the time of an invalid date.
pub(super) fn clip(time: f64) -> Option<i64> {
    (time.abs() <= MAX_TIME).then_some(time as i64)
}
