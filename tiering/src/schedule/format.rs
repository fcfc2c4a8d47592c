//! The text of a schedule.

use std::fmt;

use serde_json::Deserializer;

const VERSION: u32 = 1;
const LEGEND: &str = "\
# An upshift schedule. Each line below is: TICK FUNCTION FILE:LINE:COLUMN
# TICK counts the function's ticks from 0, and from 0 again once it has lost its code. The place may be left out.";

/// One optimization.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub tick: u32,
    pub function: String,
    /// Where the function is defined. Without it, any function of that name matches.
    pub place: Option<String>,
    /// In the schedule's file, from 1; or 0.
    pub line: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// The names and values of the flags that decide how far apart ticks are.
    pub flags: Vec<(String, String)>,
    pub entries: Vec<Entry>,
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl Entry {
    fn parse(tick: &str, rest: &str, line: usize) -> Result<Entry, String> {
        let tick = tick.parse().map_err(|_| format!("expected the number of a tick, not '{tick}'"))?;
        let (function, place) = if rest.starts_with('"') {
            let mut strings = Deserializer::from_str(rest).into_iter::<String>();
            let name = strings.next().and_then(Result::ok).ok_or("the quoted name is not a JSON string")?;
            (name, rest[strings.byte_offset()..].trim_start())
        } else if rest.is_empty() {
            return Err("expected a function's name after the tick".into());
        } else {
            let (name, place) = first_word(rest);
            (name.into(), place)
        };
        Ok(Entry { tick, function, place: (!place.is_empty()).then(|| place.into()), line })
    }
}

impl Schedule {
    /// An error begins with the number of its line.
    pub fn parse(text: &str) -> Result<Schedule, String> {
        let (mut schedule, mut has_version) = (Schedule::default(), false);
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (line, text) in (1..).zip(text.split(['\n', '\r']).map(str::trim)) {
            let read = match first_word(text) {
                _ if text.is_empty() || text.starts_with('#') => continue,
                ("version", version) if version.parse() == Ok(VERSION) => Ok(()),
                ("version", version) => Err(format!("this upshift reads version {VERSION}, not '{version}'")),
                _ if !has_version => Err(format!("a schedule begins with 'version {VERSION}'")),
                ("flag", flag) => (flag.trim_start_matches('-').split_once('='))
                    .map(|(name, value)| schedule.flags.push((name.into(), value.into())))
                    .ok_or_else(|| "expected 'flag --NAME=VALUE'".into()),
                (tick, rest) => Entry::parse(tick, rest, line).map(|entry| schedule.entries.push(entry)),
            };
            read.map_err(|problem| format!("{line}: {problem}"))?;
            has_version = true;
        }
        if has_version { Ok(schedule) } else { Err(format!("1: a schedule begins with 'version {VERSION}'")) }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entry { tick, function, place, .. } = self;
        if function.is_empty() || function.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"') {
            write!(f, "{tick} {}", serde_json::Value::from(function.as_str()))?;
        } else {
            write!(f, "{tick} {function}")?;
        }
        place.iter().try_for_each(|place| write!(f, " {place}"))
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{LEGEND}\nversion {VERSION}")?;
        self.flags.iter().try_for_each(|(name, value)| writeln!(f, "flag --{name}={value}"))?;
        self.entries.iter().try_for_each(|entry| writeln!(f, "{entry}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_names_survive_a_round_trip() {
        let entry = |(line, name): (usize, &str)| Entry {
            tick: 3,
            function: name.into(),
            place: Some("my app.js:1:2".into()),
            line,
        };
        let entries = (5..).zip(["f", "", "get x", "a\"b\n", "#private", "version"]).map(entry).collect();
        let schedule = Schedule { flags: vec![("policy".into(), "my rule.js".into())], entries };
        let text = schedule.to_string();
        assert_eq!(Schedule::parse(&text).as_ref(), Ok(&schedule));
        assert_eq!(Schedule::parse(&format!("\u{feff}{}", text.replace('\n', " \r\n"))), Ok(schedule));
    }

    #[test]
    fn mistakes_name_their_line() {
        let refusal = |text| Schedule::parse(text).unwrap_err();
        assert_eq!(refusal("version 1\n\nsoon f"), "3: expected the number of a tick, not 'soon'");
        assert_eq!(refusal("version 2"), "1: this upshift reads version 1, not '2'");
        assert_eq!(refusal("0 f"), "1: a schedule begins with 'version 1'");
    }
}
