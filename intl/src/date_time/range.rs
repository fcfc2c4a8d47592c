//! The patterns of ranges, by the steps of UTS 35, "Interval Formats".
//!
//! A range has one pattern, such as `MMM d – d, y`. Its fields are those of the start until one is repeated, and those of
//! the end from there on.

use std::ops::RangeInclusive;

use super::catalog::Catalog;
use super::pattern::{Field, Item, Pattern, Skeleton, Unit};

impl Catalog {
    /// For ends that differ in `difference` and no larger unit. `None` if the fields are too coarse to show that.
    pub fn range_pattern(&self, fields: &Skeleton, difference: Unit) -> Option<Pattern> {
        let level = |unit| if unit == Unit::Weekday { Unit::Day } else { unit };
        if !fields.fields().any(|field| field.unit != Unit::Zone && level(field.unit) >= difference) {
            return None;
        }
        let date = fields.only(Unit::is_of_date);
        let time = fields.only(|unit| !unit.is_of_date());
        if !difference.is_of_date() {
            let (times, date) = match self.offered_range(&time, difference) {
                Some(times) => (times, date),
                None => (self.both_ends(&time), without_padding(&date)),
            };
            let on_date = || Pattern::join(self.entry("same-day"), [&times, &self.best_pattern(&date)]);
            return Some(if date.is_empty() { times } else { on_date() });
        }
        // The ends must show the unit in which they differ, and those between it and their own.
        let smallest = if time.is_empty() { date.fields().next_back()?.unit } else { Unit::Day };
        let largest = if date.is_empty() { difference.min(Unit::Year) } else { difference };
        let needed = [Unit::Era, Unit::Year, Unit::Month, Unit::Day].into_iter();
        let extended =
            needed.filter(|unit| (largest..=smallest).contains(unit)).fold(*fields, |all, unit| all.or(unit.symbol()));
        if !time.is_empty() {
            return Some(self.both_ends(&extended));
        }
        // The patterns for ranges are Gregorian. They serve another calendar where it writes the same fields.
        let written = self.best_pattern(&extended).skeleton();
        let is_cyclic = written[Unit::Year].is_some_and(|year| year.symbol != 'y');
        if is_cyclic {
            return Some(self.both_ends(&extended));
        }
        let extended = if written.has(Unit::Era) { extended.or('G') } else { extended };
        Some(self.offered_range(&extended, difference).unwrap_or_else(|| self.both_ends(&date)))
    }

    fn both_ends(&self, fields: &Skeleton) -> Pattern {
        let mut end = self.best_pattern(fields);
        if let Some(usual) =
            self.nearest(&fields.only(|unit| !unit.is_of_date()).with_implied()).pattern.skeleton()[Unit::Hour]
        {
            end.fields_mut().filter(|field| field.unit == Unit::Hour).for_each(|hour| hour.width = usual.width);
        }
        Pattern::join(self.entry("range"), [&end, &end])
    }

    fn offered_range(&self, fields: &Skeleton, difference: Unit) -> Option<Pattern> {
        let wanted = without_padding(fields).with_implied();
        let offers = self.ranges().filter_map(|(offered, symbol, pattern)| {
            let offered = Skeleton::parse(offered).with_implied();
            let unit = Skeleton::parse(symbol).fields().next()?.unit;
            // A clock of twenty-four hours has no halves.
            let fits = unit == difference || (unit == Unit::Hour && difference == Unit::DayPeriod);
            (fits && offered.units() == wanted.units()).then_some((offered, unit, pattern))
        });
        let (offered, _, pattern) = offers.min_by_key(|(offered, unit, _)| (wanted.distance(offered), *unit))?;
        let mut pattern = Pattern::parse(pattern);
        for field in pattern.fields_mut() {
            let Some((asked, offered)) = wanted[field.unit].zip(offered[field.unit]) else { continue };
            if field.unit == Unit::Zone {
                *field = asked;
            } else if field.width == offered.width && field.unit != Unit::Minute {
                field.width = field.width.max(asked.width);
            }
        }
        Some(pattern)
    }
}

/// As in Node, the options choose the digits of a range's years, and the locale those of its months, days and hours.
fn without_padding(fields: &Skeleton) -> Skeleton {
    fields.without_padding(|unit| unit != Unit::Year && unit <= Unit::Hour)
}

/// Which items of a range's pattern belong to one end alone: for each end, from its first repeated field to its last.
pub fn spans(pattern: &Pattern) -> Option<[RangeInclusive<usize>; 2]> {
    let kind = |item: &Item| if let Item::Field(field) = item { Some(Field::kind(*field)) } else { None };
    let pairs = pattern.0.iter().enumerate().filter_map(|(second, item)| {
        let repeated = kind(item)?;
        Some([pattern.0[..second].iter().position(|earlier| kind(earlier) == Some(repeated))?, second])
    });
    let pairs: Vec<_> = pairs.collect();
    let span = |end: usize| Some(pairs.iter().map(|pair| pair[end]).min()?..=pairs.iter().map(|pair| pair[end]).max()?);
    Some([span(0)?, span(1)?])
}
