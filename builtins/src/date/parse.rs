//! 21.4.3.2 Date.parse: the specification's format, and failing that the informal ones that other engines accept.

use super::calendar::{MS_PER_MINUTE, Part, Parts};
use super::format::MONTHS;
use super::zone::Zone;
use smallvec::SmallVec;
use upshift_vm::{Text, Vm, number};

pub(super) fn parse(vm: &Vm, text: Text<'_>) -> Option<i64> {
    // Any other character can only be part of a word.
    let simplify = |unit| if number::is_whitespace(unit) { b' ' } else { u8::try_from(unit).unwrap_or(u8::MAX) };
    let bytes: SmallVec<[u8; 64]> = text.units().map(simplify).collect();
    let Reading { parts, offset } = iso(Cursor(&bytes)).or_else(|| informal(Cursor(&bytes)))?;
    let [year, month, date, hours, minutes, seconds, ms] = parts.0;
    let in_day = hours < 24.0 && minutes < 60.0 && seconds < 60.0 || hours == 24.0 && minutes + seconds + ms == 0.0;
    if !(in_day && (0.0..12.0).contains(&month) && (1.0..=31.0).contains(&date) && year.is_finite()) {
        return None;
    }
    match offset {
        Some(minutes) => Zone::Utc.instant(vm, parts.to_time() - minutes * MS_PER_MINUTE as f64),
        None => Zone::Local.instant(vm, parts.to_time()),
    }
}

struct Reading {
    parts: Parts,
    /// In minutes east of Greenwich. `None` is local time.
    offset: Option<f64>,
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn peek(&self) -> Option<u8> {
        self.0.first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek().is_some_and(|next| next.eq_ignore_ascii_case(&byte));
        if found {
            self.0 = &self.0[1..];
        }
        found
    }

    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| test(byte)).count());
        taken
    }

    fn digits(&mut self) -> Option<&'a [u8]> {
        Some(self.take_while(u8::is_ascii_digit)).filter(|digits| !digits.is_empty())
    }

    /// A number of exactly `width` digits.
    fn fixed(&mut self, width: usize) -> Option<f64> {
        self.digits().filter(|digits| digits.len() == width).map(value)
    }

    fn sign(&mut self) -> Option<f64> {
        if self.eat(b'+') { Some(1.0) } else { self.eat(b'-').then_some(-1.0) }
    }

    /// What follows the hours and their colon. `number` reads the minutes and the seconds.
    fn rest_of_time(&mut self, parts: &mut Parts, number: fn(&mut Cursor<'_>) -> Option<f64>) -> Option<()> {
        parts[Part::Minutes] = number(self)?;
        if self.eat(b':') {
            parts[Part::Seconds] = number(self)?;
            if self.eat(b'.') {
                let digits = self.digits()?;
                parts[Part::Milliseconds] = value(&[0, 1, 2].map(|index| *digits.get(index).unwrap_or(&b'0')));
            }
        }
        Some(())
    }

    /// What follows the sign of an offset: `h`, `hh`, `hmm`, `hhmm` or `hh:mm`. Gives minutes.
    fn offset(&mut self) -> Option<f64> {
        let digits = self.digits()?;
        let (hours, minutes) = match digits.len() {
            1 | 2 if self.eat(b':') => (digits, self.digits()?),
            1 | 2 => (digits, &[][..]),
            3 | 4 => digits.split_at(digits.len() - 2),
            _ => return None,
        };
        (value(hours) < 24.0 && value(minutes) < 60.0).then(|| value(hours) * 60.0 + value(minutes))
    }

    /// Skips text in parentheses, which may nest, once the first is taken.
    fn skip_comment(&mut self) {
        let mut depth = 1;
        while depth > 0
            && let Some(&byte) = self.0.split_off_first()
        {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
        }
    }
}

fn value(digits: &[u8]) -> f64 {
    digits.iter().fold(0.0, |value, digit| value * 10.0 + f64::from(digit - b'0'))
}

/// 21.4.1.32 Date Time String Format
fn iso(mut text: Cursor<'_>) -> Option<Reading> {
    let year = match text.sign() {
        Some(sign) => sign * text.fixed(6)?,
        None => text.fixed(4)?,
    };
    let mut parts = Parts::start_of(if year == 0.0 && year.is_sign_negative() { f64::NAN } else { year });
    if text.eat(b'-') {
        parts[Part::Month] = text.fixed(2)? - 1.0;
        if text.eat(b'-') {
            parts[Part::Date] = text.fixed(2)?;
        }
    }
    let mut offset = Some(0.0);
    if text.eat(b'T') {
        parts[Part::Hours] = text.fixed(2).filter(|_| text.eat(b':'))?;
        text.rest_of_time(&mut parts, |text| text.fixed(2))?;
        offset = match text.sign() {
            Some(sign) => Some(sign * text.offset().filter(|_| text.0.is_empty())?),
            None => text.eat(b'Z').then_some(0.0),
        };
    } else {
        text.eat(b'Z');
    }
    text.0.is_empty().then_some(Reading { parts, offset })
}

/// Each with its offset in hours.
const ZONES: [(&str, i8); 12] = [
    ("Z", 0),
    ("UT", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("CST", -6),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

/// Such as `Tue, 1 Mar 2022 10:00 GMT+0100 (CET)`, `March 1, 2022 9:30 pm`, `3/1/2022` and `2022-03-01 10:00`.
fn informal(mut text: Cursor<'_>) -> Option<Reading> {
    let mut reading = Reading { parts: Parts::start_of(0.0), offset: None };
    let mut numbers = SmallVec::<[_; 4]>::new();
    let mut month = None;
    let mut has_time = false;
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    while let Some(next) = text.peek() {
        if let Some(digits) = text.digits() {
            if text.eat(b':') {
                (!has_time).then_some(())?;
                (reading.parts[Part::Hours], has_time) = (value(digits), true);
                text.rest_of_time(&mut reading.parts, |text| text.digits().map(value))?;
            } else {
                numbers.push(DateNumber { value: value(digits), is_long: digits.len() > 2 });
                text.eat(b'-');
            }
        } else if is_letter(&next) {
            let word = text.take_while(is_letter);
            let is = |word: &[u8], name: &str| word.eq_ignore_ascii_case(name.as_bytes());
            if let Some(index) = MONTHS.iter().position(|name| word.get(..3).is_some_and(|start| is(start, name))) {
                month = Some(index as f64);
                text.eat(b'-');
            } else if has_time && (is(word, "AM") || is(word, "PM")) {
                let hours = Some(reading.parts[Part::Hours]).filter(|&hours| hours <= 12.0)?;
                reading.parts[Part::Hours] = hours % 12.0 + if is(word, "PM") { 12.0 } else { 0.0 };
            } else if let Some(&(_, hours)) = ZONES.iter().find(|zone| is(word, zone.0)) {
                reading.offset = Some(f64::from(hours) * 60.0);
            } else if has_time || !numbers.is_empty() || text.peek().is_some_and(|next| next.is_ascii_digit()) {
                // Only a word at the start, such as the day of the week, is passed over.
                return None;
            }
        } else if let Some(sign) = text.sign() {
            if has_time || reading.offset.is_some() {
                reading.offset = Some(sign * text.offset()?);
            } else {
                // `toString` writes a year before the year 0 in this way.
                let digits = text.digits().filter(|digits| digits.len() >= 4 && month.is_some())?;
                numbers.push(DateNumber { value: sign * value(digits), is_long: true });
            }
        } else if text.eat(b'(') {
            text.skip_comment();
        } else {
            text.eat(next);
        }
    }
    reading.parts.0[..3].copy_from_slice(&year_month_and_date(&numbers, month)?);
    Some(reading)
}

#[derive(Clone, Copy)]
struct DateNumber {
    value: f64,
    /// Written with more than two digits.
    is_long: bool,
}

impl DateNumber {
    fn is_year(self) -> bool {
        self.is_long || !(1.0..=31.0).contains(&self.value)
    }

    fn as_year(self) -> f64 {
        match self.value {
            year if self.is_long => year,
            year if year < 50.0 => 2000.0 + year,
            year => 1900.0 + year,
        }
    }
}

/// The year comes last, unless the first number can be nothing else; the month comes before the date.
fn year_month_and_date(numbers: &[DateNumber], month: Option<f64>) -> Option<[f64; 3]> {
    /// What V8 takes for a missing year.
    const DEFAULT_YEAR: f64 = 2001.0;
    let (year, rest) = match *numbers {
        [] => return None,
        [year, ref rest @ ..] if year.is_year() => (year.as_year(), rest),
        [ref rest @ .., year] if rest.len() == 2 - usize::from(month.is_some()) => (year.as_year(), rest),
        _ => (DEFAULT_YEAR, numbers),
    };
    match (month, rest) {
        (_, []) => Some([year, month.unwrap_or(0.0), 1.0]),
        (Some(month), [date]) => Some([year, month, date.value]),
        (None, [month]) => Some([year, month.value - 1.0, 1.0]),
        (None, [month, date]) => Some([year, month.value - 1.0, date.value]),
        _ => None,
    }
}
