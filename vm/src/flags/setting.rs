//! The types that a flag can have.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::Value as Json;

pub(super) trait Setting: Sized {
    const PLACEHOLDER: Option<&'static str>;

    fn parse(text: &str) -> Result<Self, String>;

    /// Takes the value of one more occurrence of the flag.
    fn assign(&mut self, value: Self) {
        *self = value;
    }
}

impl Setting for bool {
    const PLACEHOLDER: Option<&'static str> = None;

    fn parse(text: &str) -> Result<bool, String> {
        text.parse().map_err(|_| "expected true or false".into())
    }
}

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            const PLACEHOLDER: Option<&'static str> = Some("N");

            fn parse(text: &str) -> Result<$type, String> {
                text.parse().map_err(|error| format!("expected a whole number ({error})"))
            }
        }
    )*};
}

whole_numbers!(u32, u64, usize);

impl Setting for String {
    const PLACEHOLDER: Option<&'static str> = Some("NAME");

    fn parse(text: &str) -> Result<String, String> {
        if text.is_empty() { Err("expected a name".into()) } else { Ok(text.into()) }
    }
}

impl Setting for Vec<String> {
    const PLACEHOLDER: Option<&'static str> = Some("A,B");

    fn parse(text: &str) -> Result<Vec<String>, String> {
        Ok(text.split_terminator(',').map(String::from).collect())
    }

    fn assign(&mut self, value: Vec<String>) {
        self.extend(value);
    }
}

impl<T: Setting> Setting for Option<T> {
    const PLACEHOLDER: Option<&'static str> = T::PLACEHOLDER;

    fn parse(text: &str) -> Result<Option<T>, String> {
        T::parse(text).map(Some)
    }
}

/// The values given to a policy script, by name. As in a flag's name, `_` is written `-`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameters(pub BTreeMap<String, String>);

impl Setting for Parameters {
    const PLACEHOLDER: Option<&'static str> = Some("NAME=VALUE");

    fn parse(text: &str) -> Result<Parameters, String> {
        let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
        // A schedule keeps it on one line.
        if text.contains(['\n', '\r']) {
            return Err("expected one line".into());
        }
        Ok(Parameters([(name.replace('_', "-"), value.into())].into()))
    }

    fn assign(&mut self, value: Parameters) {
        self.0.extend(value.0);
    }
}

impl From<Parameters> for Json {
    fn from(parameters: Parameters) -> Json {
        parameters.0.into_iter().collect()
    }
}

/// What follows `in` in a row of the table.
pub(super) trait Bounds<T> {
    fn check(&self, value: &T) -> Result<(), String>;
}

impl<T: PartialOrd + Display> Bounds<T> for RangeInclusive<T> {
    fn check(&self, value: &T) -> Result<(), String> {
        if self.contains(value) {
            return Ok(());
        }
        Err(format!("expected a number from {} to {}", self.start(), self.end()))
    }
}

impl<const N: usize> Bounds<String> for [&str; N] {
    fn check(&self, value: &String) -> Result<(), String> {
        match super::nearest(value, self) {
            Some(nearest) if nearest != value => {
                Err(format!("did you mean '{nearest}'? (the choices are: {})", self.join(", ")))
            }
            _ => Ok(()),
        }
    }
}

/// A built-in policy, or the path of a module.
pub(super) struct PolicyName;

impl Bounds<String> for PolicyName {
    fn check(&self, value: &String) -> Result<(), String> {
        let path = Path::new(value);
        let is_path = value.contains(['.', '/']) || path.is_file();
        if !is_path {
            return ["ticks", "invocations", "counter", "cost-benefit", "stability"].check(value);
        }
        path.metadata().map_err(|error| error.to_string())?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["ts", "mts", "cts"].iter().any(|typed| extension == *typed) {
            return Err("TypeScript does not run; compile it to JavaScript first".into());
        }
        Ok(())
    }
}
