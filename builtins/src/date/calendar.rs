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

#[inline]
fn days_before_year(year: i64) -> i64 {
    365 * year + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400)
}

/// From March on, the lengths of the months repeat after five, which have 153 days.
fn days_before_month(months_since_march: i64) -> i64 {
    (153 * months_since_march + 2) / 5
}

impl Parts {
    pub fn start_of(year: f64) -> Parts {
        Parts([year, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0])
    }

    #[inline(always)]
    pub fn of(time: i64) -> Parts {
        let day = time.div_euclid(MS_PER_DAY) + EPOCH_DAY;
        let ms = time.rem_euclid(MS_PER_DAY);
        // Dividing by the mean length of a year is at most one short.
        let estimate = (400 * day).div_euclid(DAYS_PER_CYCLE);
        let year = estimate + i64::from(days_before_year(estimate + 1) <= day);
        let day_of_year = day - days_before_year(year);
        let months = (5 * day_of_year + 2) / 153;
        let year = year + months / 10;
        let month = (months + 2) % 12;
        let date = day_of_year - days_before_month(months) + 1;
        Parts([year, month, date, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000].map(|part| part as f64))
    }

    /// MakeDate of MakeDay and MakeTime, with their order of floating-point operations.
    pub fn to_time(self) -> f64 {
        /// Past this, the number of a month's first day would not be exact.
        const MAX_YEAR: f64 = 1e13;
        let [year, month, date, hours, minutes, seconds, ms] = self.0.map(f64::trunc);
        let year = year + (month / 12.0).floor();
        if !year.is_finite() || year.abs() > MAX_YEAR {
            return f64::NAN;
        }
        let months = year as i64 * 12 + month.rem_euclid(12.0) as i64 - 2;
        let first = days_before_year(months.div_euclid(12)) + days_before_month(months.rem_euclid(12)) - EPOCH_DAY;
        let time_of_day = hours * 3_600_000.0 + minutes * 60_000.0 + seconds * 1000.0 + ms;
        (first as f64 + date - 1.0) * MS_PER_DAY as f64 + time_of_day
    }
}

/// From 0, for Sunday.
pub(super) fn week_day(time: i64) -> i64 {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7)
}

/// 21.4.1.30 MakeFullYear
pub(super) fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

/// 21.4.1.31 TimeClip. `None` is the time of an invalid date.
pub(super) fn clip(time: f64) -> Option<i64> {
    (time.abs() <= MAX_TIME).then_some(time as i64)
}
