//! Patterns and skeletons, as in part 4 of Unicode's UTS 35.
//!
//! A *pattern*, such as `MMM d, y`, is text with fields in it. A *skeleton*, such as `yMMMd`, only says which fields
//! there are, and how wide.

use std::ops::Index;

use icu_datetime::provider::fields::{FieldLength, FieldNumericOverrides};
use icu_datetime::provider::pattern::{PatternItem, runtime};

/// What a field tells, from the largest unit of time to the smallest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Era,
    Year,
    Month,
    Weekday,
    Day,
    DayPeriod,
    Hour,
    Minute,
    Second,
    Fraction,
    Zone,
}

impl Unit {
    pub const COUNT: usize = Unit::Zone as usize + 1;

    fn of(symbol: char) -> Option<Unit> {
        Some(match symbol {
            'G' => Unit::Era,
            'y' | 'Y' | 'u' | 'U' | 'r' => Unit::Year,
            'M' | 'L' => Unit::Month,
            'E' | 'c' | 'e' => Unit::Weekday,
            'd' => Unit::Day,
            'a' | 'b' | 'B' => Unit::DayPeriod,
            'h' | 'H' | 'k' | 'K' => Unit::Hour,
            'm' => Unit::Minute,
            's' => Unit::Second,
            'S' => Unit::Fraction,
            'z' | 'O' | 'v' => Unit::Zone,
            _ => return None,
        })
    }

    /// Its usual symbol.
    pub fn symbol(self) -> char {
        b"GyMEdaHmsSv"[self as usize].into()
    }

    pub fn is_of_date(self) -> bool {
        self <= Unit::Day
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub unit: Unit,
    pub symbol: char,
    /// How often the symbol is repeated.
    pub width: u8,
    /// Numerals that are not digits, such as Hebrew letters.
    pub numerals: Option<FieldNumericOverrides>,
}

impl Field {
    pub fn new(symbol: char, width: u8) -> Option<Field> {
        Some(Field { unit: Unit::of(symbol)?, symbol, width, numerals: None })
    }

    pub fn is_numeric(self) -> bool {
        match self.unit {
            Unit::Month => self.width < 3,
            Unit::Year => self.symbol != 'U',
            Unit::Era | Unit::Weekday | Unit::DayPeriod | Unit::Zone => false,
            Unit::Day | Unit::Hour | Unit::Minute | Unit::Second | Unit::Fraction => true,
        }
    }

    /// The `type` of its part.
    pub fn kind(self) -> &'static str {
        match self.unit {
            Unit::Era => "era",
            Unit::Year if self.symbol == 'U' => "yearName",
            Unit::Year if self.symbol == 'r' => "relatedYear",
            Unit::Year => "year",
            Unit::Month => "month",
            Unit::Weekday => "weekday",
            Unit::Day => "day",
            Unit::DayPeriod => "dayPeriod",
            Unit::Hour => "hour",
            Unit::Minute => "minute",
            Unit::Second => "second",
            Unit::Fraction => "fractionalSecond",
            Unit::Zone => "timeZoneName",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Literal(char),
    Field(Field),
}

#[derive(Clone, Default, PartialEq)]
pub struct Pattern(pub Vec<Item>);

impl Pattern {
    pub fn parse(text: &str) -> Pattern {
        let mut items = Vec::with_capacity(text.len());
        let mut is_quoted = false;
        let mut rest = text.chars().peekable();
        while let Some(character) = rest.next() {
            if character == '\'' && rest.next_if_eq(&'\'').is_none() {
                is_quoted = !is_quoted;
            } else if let Some(mut field) = Field::new(character, 1).filter(|_| !is_quoted) {
                while rest.next_if_eq(&character).is_some() {
                    field.width += 1;
                }
                items.push(Item::Field(field));
            } else {
                items.push(Item::Literal(character));
            }
        }
        Pattern(items)
    }

    /// Fills the places `{0}` and `{1}` of `template`.
    pub fn join(template: &str, pieces: [&Pattern; 2]) -> Pattern {
        let template = Pattern::parse(template);
        let mut items = Vec::new();
        let mut rest = &template.0[..];
        while let [first, others @ ..] = rest {
            if let [Item::Literal('{'), Item::Literal(place), Item::Literal('}'), after @ ..] = rest {
                items.extend(&pieces[usize::from(*place == '1')].0);
                rest = after;
            } else {
                items.push(*first);
                rest = others;
            }
        }
        Pattern(items)
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.0.iter().filter_map(|item| if let Item::Field(field) = item { Some(*field) } else { None })
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.0.iter_mut().filter_map(|item| if let Item::Field(field) = item { Some(field) } else { None })
    }

    pub fn skeleton(&self) -> Skeleton {
        self.fields().collect()
    }
}

impl From<&runtime::Pattern<'_>> for Pattern {
    fn from(pattern: &runtime::Pattern<'_>) -> Pattern {
        let convert = |item| match item {
            PatternItem::Literal(character) => Some(Item::Literal(character)),
            PatternItem::Field(field) => {
                let (width, numerals) = match field.length {
                    FieldLength::One => (1, None),
                    FieldLength::Two => (2, None),
                    FieldLength::Three => (3, None),
                    FieldLength::Four => (4, None),
                    FieldLength::Five => (5, None),
                    FieldLength::Six => (6, None),
                    FieldLength::NumericOverride(numerals) => (1, Some(numerals)),
                };
                Some(Item::Field(Field { numerals, ..Field::new(field.symbol.into(), width)? }))
            }
        };
        Pattern(pattern.items.iter().filter_map(convert).collect())
    }
}

/// At most one field for each unit.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Skeleton([Option<Field>; Unit::COUNT]);

impl Skeleton {
    pub fn parse(text: &str) -> Skeleton {
        Pattern::parse(text).skeleton()
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = Field> {
        self.0.iter().flatten().copied()
    }

    pub fn has(&self, unit: Unit) -> bool {
        self[unit].is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.fields().next().is_none()
    }

    pub fn only(&self, keeps: impl Fn(Unit) -> bool) -> Skeleton {
        self.fields().filter(|field| keeps(field.unit)).collect()
    }

    /// With the field `symbol`, unless it has one of that unit.
    pub fn or(&self, symbol: char) -> Skeleton {
        Field::new(symbol, 1).into_iter().chain(self.fields()).collect()
    }

    /// With the numbers of some units in as few digits as they need.
    pub fn without_padding(&self, applies: impl Fn(Unit) -> bool) -> Skeleton {
        let narrow =
            |field: Field| if field.is_numeric() && applies(field.unit) { Field { width: 1, ..field } } else { field };
        self.fields().map(narrow).collect()
    }

    /// Its units, with the highest bit for the largest.
    pub fn units(&self) -> u16 {
        self.fields().map(|field| 0x8000 >> field.unit as u16).sum()
    }
}

impl Index<Unit> for Skeleton {
    type Output = Option<Field>;

    fn index(&self, unit: Unit) -> &Option<Field> {
        &self.0[unit as usize]
    }
}

/// Of two fields of a unit, the later counts.
impl FromIterator<Field> for Skeleton {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Skeleton {
        let mut skeleton = Skeleton::default();
        fields.into_iter().for_each(|field| skeleton.0[field.unit as usize] = Some(field));
        skeleton
    }
}
