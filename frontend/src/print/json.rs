//! Streams indented JSON. A JSON library would not do: these strings hold lone surrogates, and the values nest too
//! deeply to be built or dropped by recursion.

use crate::Text;

/// Deeper levels are not indented further, which keeps the output linear in the input.
const MAX_INDENT: usize = 40;

#[derive(Default)]
pub(super) struct Json {
    out: String,
    closers: Vec<char>,
    /// The innermost open object or array has an entry.
    has_entry: bool,
    after_key: bool,
}

impl Json {
    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.closers.len().min(MAX_INDENT)));
    }

    /// A value that is JSON already.
    pub fn plain(&mut self, text: &str) {
        if !std::mem::take(&mut self.after_key) && !self.closers.is_empty() {
            self.out.extend(self.has_entry.then_some(','));
            self.new_line();
        }
        self.has_entry = true;
        self.out.push_str(text);
    }

    pub fn key(&mut self, key: &str) -> &mut Json {
        self.word(key);
        self.out.push_str(": ");
        self.after_key = true;
        self
    }

    pub fn open_object(&mut self) {
        self.plain("{");
        self.closers.push('}');
        self.has_entry = false;
    }

    pub fn open_array(&mut self) {
        self.plain("[");
        self.closers.push(']');
        self.has_entry = false;
    }

    pub fn close(&mut self) {
        let closer = self.closers.pop();
        if std::mem::replace(&mut self.has_entry, true) {
            self.new_line();
        }
        self.out.extend(closer);
    }

    pub fn null(&mut self) {
        self.plain("null");
    }

    pub fn boolean(&mut self, value: bool) {
        self.plain(if value { "true" } else { "false" });
    }

    pub fn word(&mut self, ascii: &str) {
        self.text(Text::Latin1(ascii.as_bytes()));
    }

    pub fn text(&mut self, text: Text<'_>) {
        self.plain("\"");
        for c in char::decode_utf16(text.units()) {
            match c {
                Ok(c @ ('"' | '\\')) => self.out.extend(['\\', c]),
                Ok('\n') => self.out.push_str("\\n"),
                Ok(c @ ..' ') => self.out.push_str(&format!("\\u{:04x}", u32::from(c))),
                Ok(c) => self.out.push(c),
                Err(lone) => self.out.push_str(&format!("\\u{:04x}", lone.unpaired_surrogate())),
            }
        }
        self.out.push('"');
    }

    pub fn finish(self) -> String {
        self.out + "\n"
    }
}
