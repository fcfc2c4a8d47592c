//! The data of CLDR that ECMA-402 needs and ICU4X does not compile in. `tools/cldr-supplement.js` extracts it.
//!
//! It is one sorted text, which is searched where it lies and so costs nothing at start-up. A line has a group, a key
//! and a value, between tabs. A group is a table about the world, such as `hours`, or a locale, which holds only what
//! differs from its parent. A value by width has a column for each, and an empty or missing one repeats the one before.

use crate::data::lineage;
use crate::options::Width;
use icu_locale::LanguageIdentifier;
use std::cmp::Ordering;

static ROWS: &str = include_str!("../data/supplement.tsv");

pub fn row(group: &str, key: &str) -> Option<&'static str> {
    let mut rows = ROWS;
    while !rows.is_empty() {
        let newline_before = rows.as_bytes()[..rows.len() / 2].iter().rposition(|&byte| byte == b'\n');
        let (earlier, rest) = rows.split_at(newline_before.map_or(0, |newline| newline + 1));
        let (line, later) = rest.split_once('\n')?;
        let mut columns = line.splitn(3, '\t');
        match (group, key).cmp(&(columns.next()?, columns.next()?)) {
            Ordering::Less => rows = earlier,
            Ordering::Equal => return columns.next(),
            Ordering::Greater => rows = later,
        }
    }
    None
}

/// The value in a locale, or in its nearest parent that has one.
pub fn text(locale: &LanguageIdentifier, key: &str) -> Option<&'static str> {
    lineage(locale).find_map(|ancestor| row(&ancestor.to_string(), key))
}

pub fn text_by_width(locale: &LanguageIdentifier, key: &str, width: Width) -> Option<&'static str> {
    let columns = text(locale, key)?.split('\t').take(width as usize + 1);
    columns.filter(|column| !column.is_empty()).last().filter(|&column| column != "-")
}

/// Whether a code is its own symbol or short name in a locale. ICU4X would give that of a parent.
pub fn is_bare(locale: &LanguageIdentifier, list: &str, code: &str) -> bool {
    text(locale, &format!("bare/{list}")).is_some_and(|codes| codes.split(' ').any(|bare| bare == code))
}
