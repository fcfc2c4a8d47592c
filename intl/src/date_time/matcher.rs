//! The best pattern for a skeleton, by the steps of UTS 35, "Matching Skeletons": take the nearest offer, give its
//! fields the widths that were asked for, and append the fields that it lacks.

use super::catalog::{Catalog, Offer};
use super::pattern::{Field, Item, Pattern, Skeleton, Unit};
use super::request::Style;
use crate::options::HourCycle;

/// Stands in a pattern for the locale's decimal separator, which depends on the numbering system.
pub const DECIMAL_SEPARATOR: char = '\0';

const HOUR_SYMBOLS: [(HourCycle, char); 4] =
    [(HourCycle::H11, 'K'), (HourCycle::H12, 'h'), (HourCycle::H23, 'H'), (HourCycle::H24, 'k')];

impl HourCycle {
    pub(super) fn of_symbol(symbol: char) -> Option<HourCycle> {
        HOUR_SYMBOLS.iter().find(|(_, known)| *known == symbol).map(|(cycle, _)| *cycle)
    }

    pub(super) fn symbol(self) -> char {
        HOUR_SYMBOLS[self as usize].1
    }

    pub(super) fn has_twelve(self) -> bool {
        self <= HourCycle::H12
    }
}

impl Field {
    fn has_twelve_hours(self) -> bool {
        matches!(self.symbol, 'h' | 'K')
    }

    /// A place on a line, on which fields of a unit that look alike lie close.
    fn place(self) -> i32 {
        let variant = match self.symbol {
            'L' | 'O' | 'K' => 1,
            'c' | 'v' | 'r' => 2,
            'B' => 3,
            'H' | 'k' => 10,
            _ => 0,
        };
        let size = match self.width {
            _ if self.is_numeric() => return 256 + 16 * variant + i32::from(self.width),
            5 => 1,
            6 => 2,
            4 => 4,
            _ => 3,
        };
        -(256 + 16 * variant + size)
    }
}

impl Skeleton {
    /// A clock of twelve hours has a period of the day and the other has none. A fraction of a second after the minute
    /// needs the second.
    pub fn with_implied(&self) -> Skeleton {
        let skeleton = match self[Unit::Hour] {
            Some(hour) if hour.has_twelve_hours() => self.or('a'),
            Some(_) => self.only(|unit| unit != Unit::DayPeriod),
            None => *self,
        };
        if self.has(Unit::Minute) && self.has(Unit::Fraction) { skeleton.or('s') } else { skeleton }
    }

    /// A field too many is worse than any number of missing ones, and one that is missing worse than other widths.
    pub fn distance(&self, offered: &Skeleton) -> u32 {
        let extra = (offered.units() & !self.units()).count_ones();
        let of_field =
            |wanted: Field| offered[wanted.unit].map_or(1 << 12, |field| field.place().abs_diff(wanted.place()));
        (extra << 16) + self.fields().map(of_field).sum::<u32>()
    }
}

impl Pattern {
    pub fn with_hour_cycle(mut self, cycle: HourCycle) -> Pattern {
        self.fields_mut().filter(|field| field.unit == Unit::Hour).for_each(|hour| hour.symbol = cycle.symbol());
        self
    }
}

impl Offer {
    /// Where the offer answers the very width that is wanted, the locale has the last word.
    fn adjusted(&self, wanted: &Skeleton) -> Pattern {
        let mut pattern = self.pattern.clone();
        for field in pattern.fields_mut() {
            let Some(asked) = wanted[field.unit] else { continue };
            let is_answered =
                |offered: Field| offered.width == asked.width || offered.is_numeric() != field.is_numeric();
            let keeps_width = match field.unit {
                Unit::Minute | Unit::Second => true,
                Unit::Year if field.symbol != 'y' => true,
                Unit::Era | Unit::Weekday | Unit::DayPeriod | Unit::Zone => false,
                _ => self.skeleton[field.unit].is_some_and(is_answered),
            };
            if !keeps_width {
                field.width = asked.width;
            }
            if matches!(field.unit, Unit::DayPeriod | Unit::Zone) {
                field.symbol = asked.symbol;
            }
        }
        pattern
    }
}

impl Catalog {
    pub fn nearest(&self, wanted: &Skeleton) -> &Offer {
        // In a tie, the offer that lacks only the smaller units.
        let rank = |offer: &&Offer| (wanted.distance(&offer.skeleton), wanted.units() & !offer.skeleton.units());
        self.offers.iter().min_by_key(rank).expect("each single field is on offer")
    }

    pub fn best_pattern(&self, wanted: &Skeleton) -> Pattern {
        let wanted = wanted.with_implied();
        let whole = self.nearest(&wanted);
        if whole.skeleton.units() == wanted.units() {
            return whole.adjusted(&wanted);
        }
        let date = self.assemble(wanted.only(Unit::is_of_date));
        let time = self.assemble(wanted.only(|unit| !unit.is_of_date()));
        let style = match wanted[Unit::Month].map(|month| month.width) {
            _ if date.0.is_empty() => return time,
            _ if time.0.is_empty() => return date,
            Some(4) if wanted.has(Unit::Weekday) => Style::Full,
            Some(4) => Style::Long,
            Some(3) => Style::Medium,
            _ => Style::Short,
        };
        self.join(style, &date, &time)
    }

    /// From as many offers as it takes. Each round covers a field, since each single one is on offer.
    fn assemble(&self, mut missing: Skeleton) -> Pattern {
        let mut pattern = Pattern::default();
        while !missing.is_empty() {
            let second =
                pattern.0.iter().position(|item| matches!(item, Item::Field(field) if field.unit == Unit::Second));
            if let Some((second, fraction)) = second.zip(missing[Unit::Fraction]) {
                pattern.0.splice(second + 1..second + 1, [Item::Literal(DECIMAL_SEPARATOR), Item::Field(fraction)]);
                missing = missing.only(|unit| unit != Unit::Fraction);
                continue;
            }
            let offer = self.nearest(&missing);
            let piece = offer.adjusted(&missing);
            pattern = match offer.skeleton.fields().next_back().filter(|_| !pattern.0.is_empty()) {
                Some(smallest) => {
                    let template = self.entry(&format!("append-{}", smallest.unit.symbol()));
                    Pattern::join(if template.is_empty() { "{0} {1}" } else { template }, [&pattern, &piece])
                }
                None => piece,
            };
            missing = missing.only(|unit| !offer.skeleton.has(unit));
        }
        pattern
    }

    /// DateTimeStyleFormat
    pub fn style_pattern(&self, date: Option<Style>, time: Option<Style>, cycle: HourCycle) -> Pattern {
        let pattern = match (date, time) {
            (Some(date), Some(time)) => self.join(date, &self.date_style(date), &self.time_style(time)),
            (Some(date), None) => self.date_style(date),
            (None, time) => time.map(|time| self.time_style(time)).unwrap_or_default(),
        };
        let skeleton = pattern.skeleton();
        match skeleton[Unit::Hour] {
            Some(hour) if hour.symbol != cycle.symbol() => {
                let hour = Field { symbol: if cycle.has_twelve() { 'h' } else { 'H' }, ..hour };
                self.best_pattern(&skeleton.only(|unit| unit != Unit::DayPeriod).fields().chain([hour]).collect())
            }
            _ => pattern,
        }
    }
}
