//! The commonest tokens, found with few branches: a word or a punctuator of one character, after at most one space.
//!
//! Whatever is in doubt here, such as the last tokens of a unit, is left to [`Lexer::scan`], which knows every token.

use super::scan::{BLOCK, word_end, word_length};
use super::{Lexer, T};
use crate::Name;
use crate::names::ShortText;

/// What a byte starts.
#[derive(Clone, Copy)]
struct Start {
    /// `T::Identifier` for any word.
    kind: T,
    /// The classes of a next byte after which the token may not be that punctuator.
    doubts: u8,
    /// The byte's own classes.
    classes: u8,
}

const ANY: u8 = 1;
const AFTER_DOT: u8 = 2;
const AFTER_OPERATOR: u8 = 4;

static STARTS: [Start; 256] = {
    let mut table = [Start { kind: T::Error, doubts: ANY, classes: ANY }; 256];
    let mut byte = 0u8;
    while byte < 128 {
        let (kind, doubts) = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => (T::Identifier, ANY),
            b'(' => (T::LParen, 0),
            b')' => (T::RParen, 0),
            b'[' => (T::LBracket, 0),
            b']' => (T::RBracket, 0),
            b'{' => (T::LBrace, 0),
            b'}' => (T::RBrace, 0),
            b';' => (T::Semicolon, 0),
            b',' => (T::Comma, 0),
            b':' => (T::Colon, 0),
            b'.' => (T::Dot, AFTER_DOT),
            b'=' => (T::Assign, AFTER_OPERATOR),
            b'!' => (T::Not, AFTER_OPERATOR),
            b'+' => (T::Plus, AFTER_OPERATOR),
            b'?' => (T::Question, AFTER_OPERATOR),
            _ => (T::Error, ANY),
        };
        let classes = match byte {
            b'.' => ANY | AFTER_DOT | AFTER_OPERATOR,
            b'0'..=b'9' => ANY | AFTER_DOT,
            b'=' | b'>' | b'+' | b'?' => ANY | AFTER_OPERATOR,
            _ => ANY,
        };
        table[byte as usize] = Start { kind, doubts, classes };
        byte += 1;
    }
    table
};

/// Whether a word whose ASCII part ends at this byte may go on.
#[inline(always)]
pub(super) fn may_continue_word(byte: u8) -> bool {
    matches!(byte, b'\\' | 0x80..)
}

impl Lexer<'_> {
    #[inline(never)]
    pub fn advance(&mut self) {
        let Some(window) = self.bytes.get(self.token.end as usize..).and_then(<[u8]>::first_chunk::<{ BLOCK + 1 }>)
        else {
            return self.scan();
        };
        let spaces = usize::from(window[0] == b' ');
        let start = self.token.end + spaces as u32;
        let block: &[u8; BLOCK] = window[spaces..].first_chunk().expect("the window has a byte to spare");
        let Start { kind, doubts, .. } = STARTS[usize::from(block[0])];
        if doubts & STARTS[usize::from(block[1])].classes == 0 {
            return self.accept(kind, start, 1);
        }
        if kind == T::Identifier {
            return self.short_word(start, block);
        }
        self.scan();
    }

    #[inline(never)]
    fn short_word(&mut self, start: u32, block: &[u8; BLOCK]) {
        let length = word_length(block);
        let text = ShortText::new(*block, length).filter(|_| !may_continue_word(block[length % BLOCK]));
        let Some(name) = text.and_then(|text| self.names.find_short(text)) else { return self.scan() };
        self.token.name = name;
        self.accept(name.reserved_word().unwrap_or(T::Identifier), start, length as u32);
    }

    /// Steps over a dot. A word after it is not interned, and is an identifier even if it is reserved. `wants_name` is
    /// false where nobody will ask which word it is.
    #[inline]
    pub fn advance_to_member(&mut self, wants_name: bool) {
        let start = self.token.end;
        let end = word_end(self.bytes, start as usize);
        let starts_word = STARTS[usize::from(self.byte(start as usize))].kind == T::Identifier;
        if !starts_word || may_continue_word(self.byte(end)) {
            return self.advance();
        }
        self.token.name =
            if wants_name { self.names.member(start, &self.bytes[start as usize..end]) } else { Name::EMPTY };
        self.accept(T::Identifier, start, end as u32 - start);
    }

    #[inline(always)]
    fn accept(&mut self, kind: T, start: u32, length: u32) {
        self.tokens.0 += 1;
        self.previous_end = self.token.end;
        self.token.kind = kind;
        self.token.newline_before = false;
        self.token.escaped = false;
        self.token.start = start;
        self.token.end = start + length;
    }
}
