//! The text of a schedule.
//!
//! Version 1 knew one native tier. Its lines name none, and it is read as a schedule for TurboFan with Maglev switched off.

use std::fmt;

use serde_json::Deserializer;
use upshift_vm::Tier;

const VERSION: u32 = 2;
const LEGEND: &str = "\
# An upshift schedule. Each line below is: TICK TIER FUNCTION FILE:LINE:COLUMN
# TICK counts the function's ticks from 0, and from 0 again after each of its lines. The place may be left out.";

/// One step up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub tick: u32,
    pub tier: Tier,
    pub function: String,
    /// Where the function is defined. Without it, any function of that name matches.
    pub place: Option<String>,
    /// In the schedule's file, from 1; or 0.
    pub line: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// The names and values of the flags that decide which tiers there are and how far apart ticks are.
    pub flags: Vec<(String, String)>,
    pub entries: Vec<Entry>,
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl Entry {
    fn parse(tick: &str, rest: &str, line: usize, version: u32) -> Result<Entry, String> {
        let tick = tick.parse().map_err(|_| format!("expected the number of a tick, not '{tick}'"))?;
        let (tier, rest) = if version == 1 { (Tier::TurboFan.name(), rest) } else { first_word(rest) };
        let tier = Tier::named(tier).ok_or_else(|| format!("expected maglev or turbofan, not '{tier}'"))?;
        let (function, place) = if rest.starts_with('"') {
            let mut strings = Deserializer::from_str(rest).into_iter::<String>();
            let name = strings.next().and_then(Result::ok).ok_or("the quoted name is not a JSON string")?;
            (name, rest[strings.byte_offset()..].trim_start())
        } else if rest.is_empty() {
            return Err("expected a function's name".into());
        } else {
            let (name, place) = first_word(rest);
            (name.into(), place)
        };
        Ok(Entry { tick, tier, function, place: (!place.is_empty()).then(|| place.into()), line })
    }
}

impl Schedule {
    /// An error begins with the number of its line.
    pub fn parse(text: &str) -> Result<Schedule, String> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
        let mut lines = lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'));
        let (line, head) = lines.next().unwrap_or((1, ""));
        let version = parse_version(head).map_err(|problem| format!("{line}: {problem}"))?;
        let mut schedule = Schedule::default();
        if version == 1 {
            schedule.flags.push((Tier::Maglev.name().into(), "false".into()));
        }
        for (line, text) in lines {
            schedule.add(text, line, version).map_err(|problem| format!("{line}: {problem}"))?;
        }
        Ok(schedule)
    }

    fn add(&mut self, text: &str, line: usize, version: u32) -> Result<(), String> {
        match first_word(text) {
            // Schedules may be joined end to end.
            ("version", _) if parse_version(text)? == version => {}
            ("version", _) => return Err(format!("the lines before are of version {version}")),
            ("flag", flag) => {
                let (name, value) =
                    flag.trim_start_matches('-').split_once('=').ok_or("expected 'flag --NAME=VALUE'")?;
                self.flags.push((name.into(), value.into()));
            }
            (tick, rest) => self.entries.push(Entry::parse(tick, rest, line, version)?),
        }
        Ok(())
    }
}

fn parse_version(text: &str) -> Result<u32, String> {
    let ("version", number) = first_word(text) else {
        return Err(format!("a schedule begins with 'version {VERSION}'"));
    };
    let version = number.parse().ok().filter(|version| (1..=VERSION).contains(version));
    version.ok_or_else(|| format!("this upshift reads versions 1 to {VERSION}, not '{number}'"))
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entry { tick, tier, function, place, .. } = self;
        write!(f, "{tick} {} ", tier.name())?;
        if function.is_empty() || function.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"') {
            write!(f, "{}", serde_json::Value::from(function.as_str()))?;
        } else {
            write!(f, "{function}")?;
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
            tier: Tier::ALL[line % 2],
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
        assert_eq!(refusal("version 2\n0 f"), "2: expected maglev or turbofan, not 'f'");
        assert_eq!(refusal("version 2\n0 maglev"), "2: expected a function's name");
        assert_eq!(refusal("version 3"), "1: this upshift reads versions 1 to 2, not '3'");
        assert_eq!(refusal("version 1\nversion 2"), "2: the lines before are of version 1");
        assert_eq!(refusal("0 f"), "1: a schedule begins with 'version 2'");
    }

    #[test]
    fn version_1_is_turbofan_alone() {
        let first = Schedule::parse("version 1\n\n4 maglev a.js:1:2").unwrap();
        assert_eq!(Ok(first), Schedule::parse("version 2\nflag --maglev=false\n4 turbofan maglev a.js:1:2"));
    }
}
