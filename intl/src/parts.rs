//! Formatted text that knows its parts, which serves `format` and `formatToParts` alike.

use crate::fields::{Fields, array};
use upshift_vm::{JsResult, JsString, Value, Vm};

pub const LITERAL: &str = "literal";

/// A third property of a part, and its value: `("unit", "day")`.
pub type Note = (&'static str, &'static str);

#[derive(Clone, Copy, PartialEq)]
pub struct Part<'a> {
    /// Its `type`.
    pub kind: &'static str,
    pub text: &'a str,
    pub note: Option<Note>,
}

#[derive(Clone, PartialEq)]
struct Span {
    kind: &'static str,
    end: usize,
    note: Option<Note>,
}

#[derive(Clone, PartialEq)]
pub struct Parts {
    text: String,
    spans: Vec<Span>,
}

impl Default for Parts {
    fn default() -> Parts {
        Parts { text: String::with_capacity(32), spans: Vec::with_capacity(8) }
    }
}

impl Parts {
    pub fn push(&mut self, kind: &'static str, text: &str) {
        self.push_part(Part { kind, text, note: None });
    }

    /// Empty text makes no part, and neighbouring literals make one.
    pub fn push_part(&mut self, Part { kind, text, note }: Part<'_>) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        let end = self.text.len();
        match self.spans.last_mut() {
            Some(last) if kind == LITERAL && last.kind == LITERAL && last.note == note => last.end = end,
            _ => self.spans.push(Span { kind, end, note }),
        }
    }

    pub fn push_characters(&mut self, kind: &'static str, characters: impl Iterator<Item = char>) {
        self.text.extend(characters);
        self.spans.push(Span { kind, end: self.text.len(), note: None });
    }

    /// Adds text of a pattern. The spaces and marks of direction around it are literals.
    pub fn push_trimmed(&mut self, kind: &'static str, text: &str) {
        let rest = text.trim_start_matches(is_padding);
        let core = rest.trim_end_matches(is_padding);
        self.push(LITERAL, &text[..text.len() - rest.len()]);
        self.push(kind, core);
        self.push(LITERAL, &rest[core.len()..]);
    }

    /// Adds parts, and gives `note` to those that have none.
    pub fn extend<'a>(&mut self, parts: impl IntoIterator<Item = Part<'a>>, note: Option<Note>) {
        parts.into_iter().for_each(|part| self.push_part(Part { note: part.note.or(note), ..part }));
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Part<'_>> {
        self.spans.iter().enumerate().map(|(index, span)| {
            let start = index.checked_sub(1).map_or(0, |previous| self.spans[previous].end);
            Part { kind: span.kind, text: &self.text[start..span.end], note: span.note }
        })
    }

    /// The result of `format`.
    pub fn to_js_string(&self, vm: &Vm) -> JsResult {
        if self.text.len() > JsString::MAX_LENGTH {
            return Err(vm.string_too_long());
        }
        Ok(vm.string(&self.text).into())
    }

    /// The result of `formatToParts`.
    pub fn to_array(&self, vm: &Vm) -> JsResult {
        Ok(array(vm, self.iter().map(|part| part_object(vm, part.kind, vm.string(part.text).into(), part.note))))
    }
}

pub fn is_padding(character: char) -> bool {
    character.is_whitespace() || is_direction_mark(character)
}

pub fn is_direction_mark(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
}

pub fn part_object(vm: &Vm, kind: &'static str, text: Value, note: Option<Note>) -> Value {
    let fields = Fields::new(vm).put("type", Value::from(vm.literal(kind))).put("value", text);
    note.map_or(fields, |(name, value)| fields.put(name, Value::from(vm.literal(value)))).value()
}
