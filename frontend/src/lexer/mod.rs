//! The lexer.
//!
//! It reads one byte for each code unit, whatever the width of the source, and looks at the real unit only for a byte
//! above 0x7F. It finds where a literal ends; [`literal`] computes a value if the parser asks for one.
//!
//! It keeps no context. `/` is always a division and `}` always a brace, until the parser has them scanned again as a
//! regular expression or the rest of a template.

pub(crate) mod literal;
mod quick;
pub(crate) mod scan;
mod token;

pub(crate) use token::{RESERVED_WORDS, T, Token};

use quick::may_continue_word;
use scan::{ASCII_WORD_PART, indentation_end, next_of, word_end};

use crate::names::ShortText;
use crate::source::is_line_terminator;
use crate::{Error, Name, Names, Source, Span, Text};
use std::cell::Cell;
use std::sync::Arc;

const INVALID_TOKEN: &str = "Invalid or unexpected token";

fn is_word_start(code_point: u32) -> bool {
    char::from_u32(code_point).is_some_and(|c| c == '$' || c == '_' || unicode_id_start::is_id_start(c))
}

fn is_word_part(code_point: u32) -> bool {
    char::from_u32(code_point)
        .is_some_and(|c| matches!(c, '$' | '\u{200C}' | '\u{200D}') || unicode_id_start::is_id_continue(c))
}

fn is_wide_space(unit: u16) -> bool {
    matches!(unit, 0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

thread_local! {
    static TOKENS: Cell<u64> = const { Cell::new(0) };
}

/// How many tokens this thread has read since the last call, which is the measure of a parse's work.
pub fn take_token_count() -> u64 {
    TOKENS.take()
}

/// Those of one lexer.
struct TokenCount(u64);

impl Drop for TokenCount {
    fn drop(&mut self) {
        TOKENS.set(TOKENS.get() + self.0);
    }
}

pub(crate) struct Lexer<'s> {
    pub source: &'s Source,
    /// Up to the end of the unit.
    bytes: &'s [u8],
    pub names: Arc<Names>,
    html_comments: bool,
    pub token: Token,
    /// Where the token before this one ended.
    pub previous_end: u32,
    /// Why the token is `T::Error`.
    pub error: Option<Error>,
    /// The value of the last word or literal that had escapes.
    buffer: Vec<u16>,
    tokens: TokenCount,
}

impl<'s> Lexer<'s> {
    /// There is no token until [`Lexer::seek`].
    pub fn new(source: &'s Source, end: u32, names: Arc<Names>, html_comments: bool) -> Lexer<'s> {
        let token = Token { kind: T::End, newline_before: false, escaped: false, name: Name::EMPTY, start: 0, end: 0 };
        let bytes = &source.bytes()[..end as usize];
        Lexer {
            source,
            bytes,
            names,
            html_comments,
            token,
            previous_end: 0,
            error: None,
            buffer: Vec::new(),
            tokens: TokenCount(0),
        }
    }

    /// Goes on as if a token had ended at `position`.
    pub fn seek(&mut self, position: u32) {
        self.token.end = position;
        self.advance();
    }

    /// The token after the one that ends at `position`.
    pub fn token_after(&mut self, position: u32) -> Token {
        let saved = (self.token, self.previous_end, self.error.take());
        self.seek(position);
        let token = self.token;
        (self.token, self.previous_end, self.error) = saved;
        token
    }

    pub fn intern(&mut self, text: Text<'_>) -> Name {
        self.names.find(text).unwrap_or_else(|| Arc::make_mut(&mut self.names).add(text))
    }

    pub fn intern_units(&mut self, units: &[u16]) -> Name {
        match units.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<u8>, _>>() {
            Ok(narrow) => self.intern(Text::Latin1(&narrow)),
            Err(_) => self.intern(Text::Utf16(units)),
        }
    }

    /// Zero past the end.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// The code point at `at`, which is in bounds, and how many units it takes.
    fn code_point(&self, at: usize) -> (u32, usize) {
        let units = (at..self.bytes.len()).map(|at| self.source.unit(at));
        match char::decode_utf16(units).next() {
            Some(Ok(c)) => (c.into(), c.len_utf16()),
            _ => (self.source.unit(at).into(), 1),
        }
    }

    fn ends_line(&self, at: usize) -> bool {
        is_line_terminator(self.source.unit(at).into())
    }

    #[cold]
    fn fail(&mut self, start: usize, end: usize, message: &str) -> (T, usize) {
        let end = end.min(self.bytes.len());
        self.error = Some(Error::syntax(Span::new(start.min(end) as u32, end as u32), message));
        (T::Error, end)
    }

    /// Finds the next token, whatever it is. [`Lexer::advance`] tries the commonest first.
    #[inline(never)]
    fn scan(&mut self) {
        self.tokens.0 += 1;
        self.previous_end = self.token.end;
        self.token.escaped = false;
        let mut at = self.token.end as usize;
        let mut newline = false;
        let (kind, end) = loop {
            let Some(&byte) = self.bytes.get(at) else { break (T::End, at) };
            match byte {
                b' ' | b'\t' | 0x0B | 0x0C => at += 1,
                b'\n' | b'\r' => {
                    newline = true;
                    at = indentation_end(self.bytes, at + 1);
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => break self.word(at),
                b'(' => break (T::LParen, at + 1),
                b')' => break (T::RParen, at + 1),
                b'[' => break (T::LBracket, at + 1),
                b']' => break (T::RBracket, at + 1),
                b'{' => break (T::LBrace, at + 1),
                b'}' => break (T::RBrace, at + 1),
                b';' => break (T::Semicolon, at + 1),
                b',' => break (T::Comma, at + 1),
                b':' => break (T::Colon, at + 1),
                b'.' => match self.byte(at + 1) {
                    b'0'..=b'9' => break self.number(at),
                    b'.' if self.byte(at + 2) == b'.' => break (T::Ellipsis, at + 3),
                    _ => break (T::Dot, at + 1),
                },
                b'0'..=b'9' => break self.integer(at),
                b'"' | b'\'' => break self.string(at, byte),
                b'`' => break self.template(at),
                b'/' if self.byte(at + 1) == b'/' => at = self.line_end(at),
                b'/' if self.byte(at + 1) == b'*' => match self.block_comment(at, &mut newline) {
                    Some(end) => at = end,
                    None => break self.fail(at, self.bytes.len(), INVALID_TOKEN),
                },
                b'<' if self.html_comments && self.bytes[at..].starts_with(b"<!--") => at = self.line_end(at),
                b'-' if (newline || self.previous_end == 0)
                    && self.html_comments
                    && self.bytes[at..].starts_with(b"-->") =>
                {
                    at = self.line_end(at);
                }
                b'#' if at == 0 && self.byte(1) == b'!' => at = self.line_end(at),
                b'#' => break self.unusual_word(at, true),
                b'\\' => break self.unusual_word(at, false),
                0x80.. if is_wide_space(self.source.unit(at)) => at += 1,
                0x80.. if self.ends_line(at) => (newline, at) = (true, at + 1),
                0x80.. => break self.unusual_word(at, false),
                _ => break self.operator(at, byte),
            }
        };
        self.token.kind = kind;
        self.token.newline_before = newline;
        self.token.start = at as u32;
        self.token.end = end as u32;
    }

    #[inline]
    fn operator(&mut self, at: usize, first: u8) -> (T, usize) {
        let (kind, len) = match (first, self.byte(at + 1), self.byte(at + 2)) {
            (b'=', b'=', b'=') => (T::StrictEq, 3),
            (b'=', b'=', _) => (T::Eq, 2),
            (b'=', b'>', _) => (T::Arrow, 2),
            (b'=', ..) => (T::Assign, 1),
            (b'!', b'=', b'=') => (T::StrictNotEq, 3),
            (b'!', b'=', _) => (T::NotEq, 2),
            (b'!', ..) => (T::Not, 1),
            (b'+', b'+', _) => (T::Increment, 2),
            (b'+', b'=', _) => (T::PlusAssign, 2),
            (b'+', ..) => (T::Plus, 1),
            (b'-', b'-', _) => (T::Decrement, 2),
            (b'-', b'=', _) => (T::MinusAssign, 2),
            (b'-', ..) => (T::Minus, 1),
            (b'*', b'*', b'=') => (T::StarStarAssign, 3),
            (b'*', b'*', _) => (T::StarStar, 2),
            (b'*', b'=', _) => (T::StarAssign, 2),
            (b'*', ..) => (T::Star, 1),
            (b'/', b'=', _) => (T::SlashAssign, 2),
            (b'/', ..) => (T::Slash, 1),
            (b'%', b'=', _) => (T::PercentAssign, 2),
            (b'%', ..) => (T::Percent, 1),
            (b'<', b'<', b'=') => (T::ShlAssign, 3),
            (b'<', b'<', _) => (T::Shl, 2),
            (b'<', b'=', _) => (T::LtEq, 2),
            (b'<', ..) => (T::Lt, 1),
            (b'>', b'>', b'>') if self.byte(at + 3) == b'=' => (T::ShrAssign, 4),
            (b'>', b'>', b'>') => (T::Shr, 3),
            (b'>', b'>', b'=') => (T::SarAssign, 3),
            (b'>', b'>', _) => (T::Sar, 2),
            (b'>', b'=', _) => (T::GtEq, 2),
            (b'>', ..) => (T::Gt, 1),
            (b'&', b'&', b'=') => (T::AndAssign, 3),
            (b'&', b'&', _) => (T::And, 2),
            (b'&', b'=', _) => (T::BitAndAssign, 2),
            (b'&', ..) => (T::BitAnd, 1),
            (b'|', b'|', b'=') => (T::OrAssign, 3),
            (b'|', b'|', _) => (T::Or, 2),
            (b'|', b'=', _) => (T::BitOrAssign, 2),
            (b'|', ..) => (T::BitOr, 1),
            (b'^', b'=', _) => (T::BitXorAssign, 2),
            (b'^', ..) => (T::BitXor, 1),
            (b'~', ..) => (T::Tilde, 1),
            (b'?', b'?', b'=') => (T::CoalesceAssign, 3),
            (b'?', b'?', _) => (T::Coalesce, 2),
            (b'?', b'.', third) if !third.is_ascii_digit() => (T::QuestionDot, 2),
            (b'?', ..) => (T::Question, 1),
            _ => return self.fail(at, at + 1, INVALID_TOKEN),
        };
        (kind, at + len)
    }

    /// The first line terminator in `from..to`.
    fn find_line_end(&self, from: usize, to: usize) -> Option<usize> {
        memchr::memchr3_iter(b'\n', b'\r', 0xFF, &self.bytes[from..to])
            .map(|at| from + at)
            .find(|&at| self.ends_line(at))
    }

    fn line_end(&self, from: usize) -> usize {
        self.find_line_end(from, self.bytes.len()).unwrap_or(self.bytes.len())
    }

    fn block_comment(&self, start: usize, newline: &mut bool) -> Option<usize> {
        let from = start + 3;
        let slashes = memchr::memchr_iter(b'/', self.bytes.get(from..)?);
        let last = slashes.map(|at| from + at).find(|&at| self.bytes[at - 1] == b'*')?;
        *newline = *newline || self.find_line_end(start, last).is_some();
        Some(last + 1)
    }

    #[inline]
    fn word(&mut self, start: usize) -> (T, usize) {
        let bytes = self.bytes;
        let end = word_end(bytes, start);
        if may_continue_word(self.byte(end)) {
            return self.unusual_word(start, false);
        }
        let short = bytes[start..].first_chunk().and_then(|&window| ShortText::new(window, end - start));
        let known = short.and_then(|short| self.names.find_short(short));
        let name = known.unwrap_or_else(|| self.intern(Text::Latin1(&bytes[start..end])));
        self.token.name = name;
        (name.reserved_word().unwrap_or(T::Identifier), end)
    }

    /// A private name, or a word with escapes or characters beyond ASCII.
    fn unusual_word(&mut self, start: usize, private: bool) -> (T, usize) {
        let first = start + usize::from(private);
        let mut units = std::mem::take(&mut self.buffer);
        units.clear();
        units.extend(private.then_some(u16::from(b'#')));
        let mut at = first;
        while at < self.bytes.len() {
            let fits = if at == first { is_word_start } else { is_word_part };
            let (code_point, end) = if self.bytes[at] == b'\\' {
                self.token.escaped = true;
                let escape = if self.byte(at + 1) == b'u' { self.unicode_escape(at + 2).ok() } else { None };
                match escape {
                    Some((code_point, end)) if fits(code_point) => (code_point, end),
                    _ => return self.fail(at, at + 2, "Invalid Unicode escape sequence"),
                }
            } else {
                match self.code_point(at) {
                    (code_point, len) if fits(code_point) => (code_point, at + len),
                    _ => break,
                }
            };
            literal::push_code_point(&mut units, code_point);
            at = end;
        }
        if at == first {
            return self.fail(start, start + 1, INVALID_TOKEN);
        }
        self.token.name = self.intern_units(&units);
        self.buffer = units;
        let kind = match self.token.name.reserved_word() {
            _ if private => T::PrivateName,
            None => T::Identifier,
            Some(_) if self.token.escaped => T::EscapedWord,
            Some(word) => word,
        };
        (kind, at)
    }

    /// The end of a run of digits, in which each separator must stand between two digits.
    #[inline]
    fn digits(&self, start: usize, radix: u32) -> usize {
        let is_digit = |at| char::from(self.byte(at)).is_digit(radix);
        let mut at = start;
        while is_digit(at) || (self.byte(at) == b'_' && at > start && is_digit(at + 1)) {
            at += 1;
        }
        at
    }

    /// The fast path for plain integers.
    #[inline]
    fn integer(&mut self, start: usize) -> (T, usize) {
        let end = start + self.bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let next = self.byte(end);
        let goes_on = ASCII_WORD_PART[next as usize] || matches!(next, b'.' | b'\\' | 0x80..);
        if goes_on { self.number(start) } else { (T::Number, end) }
    }

    fn number(&mut self, start: usize) -> (T, usize) {
        let leading_zero = self.bytes[start] == b'0';
        let mut can_be_bigint = true;
        let mut at;
        if leading_zero && let Some(radix) = literal::radix_of_prefix(self.byte(start + 1)) {
            at = self.digits(start + 2, radix);
            if at == start + 2 {
                return self.fail(start, at, INVALID_TOKEN);
            }
        } else {
            at = self.digits(start, 10);
            let mut legacy_octal = false;
            if leading_zero && at > start + 1 {
                let digits = &self.bytes[start..at];
                if digits.contains(&b'_') {
                    return self.fail(start, at, "Numeric separator can not be used after leading 0");
                }
                legacy_octal = digits.iter().all(|&digit| digit < b'8');
                can_be_bigint = false;
            }
            if !legacy_octal && self.byte(at) == b'.' {
                at = self.digits(at + 1, 10);
                can_be_bigint = false;
            }
            if !legacy_octal && matches!(self.byte(at), b'e' | b'E') {
                let exponent = at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-'));
                at = self.digits(exponent, 10);
                if at == exponent {
                    return self.fail(start, at, INVALID_TOKEN);
                }
                can_be_bigint = false;
            }
        }
        let (kind, end) = if can_be_bigint && self.byte(at) == b'n' { (T::BigInt, at + 1) } else { (T::Number, at) };
        let next = self.byte(end);
        if ASCII_WORD_PART[next as usize] || next == b'\\' || (next >= 0x80 && is_word_start(self.code_point(end).0)) {
            return self.fail(start, end + 1, INVALID_TOKEN);
        }
        (kind, end)
    }

    fn string(&mut self, start: usize, quote: u8) -> (T, usize) {
        let mut at = start + 1;
        loop {
            at = next_of(self.bytes, at, [quote, b'\\', b'\n', b'\r']);
            match self.bytes.get(at) {
                Some(&byte) if byte == quote => return (T::String, at + 1),
                Some(b'\\') => {
                    self.token.escaped = true;
                    at += if self.byte(at + 1) == b'\r' && self.byte(at + 2) == b'\n' { 3 } else { 2 };
                }
                _ => return self.fail(start, at, INVALID_TOKEN),
            }
        }
    }

    /// `start` is at the backquote or the closing brace.
    fn template(&mut self, start: usize) -> (T, usize) {
        let mut at = start + 1;
        loop {
            at = next_of(self.bytes, at, *b"`$\\\r");
            match self.bytes.get(at) {
                Some(b'`') => return (T::TemplateEnd, at + 1),
                Some(b'$') if self.byte(at + 1) == b'{' => return (T::TemplatePart, at + 2),
                Some(b'\\') => (self.token.escaped, at) = (true, at + 2),
                Some(b'\r') => (self.token.escaped, at) = (true, at + 1),
                Some(_) => at += 1,
                None => return self.fail(start, at, "Unterminated template literal"),
            }
        }
    }

    /// Takes the current `}` as the start of the next part of a template.
    pub fn rescan_template(&mut self) {
        let (kind, end) = self.template(self.token.start as usize);
        (self.token.kind, self.token.end) = (kind, end as u32);
    }

    /// Takes the current `/` or `/=` as the start of a regular expression. Returns where the flags begin.
    pub fn rescan_regexp(&mut self) -> Result<u32, Error> {
        let start = self.token.start;
        let mut at = start as usize + 1;
        let mut in_class = false;
        let mut escaped = false;
        loop {
            if at >= self.bytes.len() || self.ends_line(at) {
                return Err(Error::syntax(Span::new(start, at as u32), "Invalid regular expression: missing /"));
            }
            at += 1;
            match self.bytes[at - 1] {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => break,
                _ => {}
            }
        }
        let flags = at as u32;
        while at < self.bytes.len() {
            match self.code_point(at) {
                (code_point, len) if is_word_part(code_point) => at += len,
                _ => break,
            }
        }
        (self.token.kind, self.token.end) = (T::RegExp, at as u32);
        Ok(flags)
    }
}
