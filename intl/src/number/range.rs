//! Ranges of numbers, such as `3–5 km`.
//!
//! ECMA-402 leaves open what the two ends share. As in ICU, they share a name always, and affixes that are equal and
//! longer than one character. If anything is repeated, spaces set off the dash.

use super::{Formatter, Notation, Number, Style};
use crate::parts::{LITERAL, Note, Parts, is_padding};

const SHARED: Option<Note> = Some(("source", "shared"));

impl Formatter {
    /// PartitionNumberRangePattern
    pub fn format_range(&self, range: [Number; 2]) -> Parts {
        let [start, end] = range.map(|number| self.prepare(number));
        let mut parts = Parts::default();
        if self.write(&start) == self.write(&end) {
            let affixes = self.patterns.affixes(self.shown_sign(&start), true);
            parts.extend(self.write_with(&affixes, &start).iter(), SHARED);
            return parts;
        }

        let affixes = self.affixes_of(&start);
        let length = affixes.before.text().chars().chain(affixes.after.text().chars()).count();
        // A currency's symbol counts as a part of an abbreviation.
        let is_abbreviated_money = self.settings.notation == Notation::Compact
            && matches!(self.settings.style, Style::Currency(..))
            && (start.exponent != 0 || end.exponent != 0);
        let shares_affixes = affixes == self.affixes_of(&end) && length > 1 && !is_abbreviated_money;
        let has_suffix =
            start.exponent != 0 || matches!(self.settings.notation, Notation::Scientific | Notation::Engineering);
        let is_spaced = has_suffix || !shares_affixes && length > 0;
        let write_end = |parts: &mut Parts, scaled, source| {
            let mut own = Parts::default();
            match shares_affixes {
                true => self.write_unsigned(&mut own, scaled),
                false => self.write_affixed(&mut own, self.affixes_of(scaled), scaled),
            }
            parts.extend(own.iter(), Some(("source", source)));
        };
        let write_ends = |parts: &mut Parts| {
            let pattern = self.symbol("range");
            let (before, rest) = pattern.split_once("{0}").unwrap_or_default();
            let (dash, after) = rest.split_once("{1}").unwrap_or_default();
            let space = |is_there: bool| if is_spaced && !is_there { " " } else { "" };
            parts.push(LITERAL, before);
            write_end(parts, &start, "startRange");
            parts.push(
                LITERAL,
                &[space(dash.starts_with(is_padding)), dash, space(dash.ends_with(is_padding))].concat(),
            );
            write_end(parts, &end, "endRange");
            parts.push(LITERAL, after);
        };
        let write_affixed = |parts: &mut Parts| match shares_affixes {
            true => affixes.write(parts, matches!(start.number, Number::Finite(_)), write_ends),
            false => write_ends(parts),
        };

        let mut whole = Parts::default();
        match &self.name {
            Some(name) => {
                let [first, second] = [&start, &end].map(|scaled| scaled.category(self.plurals.rules()));
                name.write(&mut whole, self.plurals.resolve_range(first, second), write_affixed);
            }
            None => write_affixed(&mut whole),
        }
        parts.extend(whole.iter(), SHARED);
        parts
    }
}
