//! Source text, and positions in it. A position is an offset in UTF-16 code units.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::mentions::Mentions;

/// A half-open range of code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    pub const fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Borrowed JavaScript text. Names and literals are `Utf16` only if some unit is above 0xFF.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Text<'a> {
    pub const EMPTY: Text<'static> = Text::Latin1(&[]);

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Text::Latin1(units) => units.len(),
            Text::Utf16(units) => units.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn units(self) -> impl Iterator<Item = u16> + 'a {
        let (narrow, wide): (&[u8], &[u16]) = match self {
            Text::Latin1(units) => (units, &[]),
            Text::Utf16(units) => (&[], units),
        };
        narrow.iter().map(|&unit| u16::from(unit)).chain(wide.iter().copied())
    }

    pub fn to_utf16(self) -> Vec<u16> {
        self.units().collect()
    }

    /// Whether this is the text `other`.
    pub fn is(self, other: &str) -> bool {
        self.units().eq(other.encode_utf16())
    }
}

/// Lone surrogates show as U+FFFD.
impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf16_lossy(&self.to_utf16()))
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}

/// Both count from 1; columns count code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

/// The text of a script. Clones share it.
#[derive(Clone)]
pub struct Source(Arc<Units>);

struct Units {
    /// One byte for each code unit, which is all that the lexer's fast paths read. Units above 0xFF are 0xFF here.
    bytes: Box<[u8]>,
    /// The real units, if any is above 0xFF.
    wide: Option<Box<[u16]>>,
    line_starts: OnceLock<Vec<u32>>,
    mentions: OnceLock<Mentions>,
    checksum: OnceLock<u32>,
    has_tagged_template: AtomicBool,
    shift: Shift,
}

/// What is added to the places in a text that is a part of a larger one. A place that would be below 0 is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shift {
    pub lines: i32,
    /// Only on the first line.
    pub columns: i32,
}

impl Source {
    pub fn from_latin1(units: impl Into<Box<[u8]>>) -> Source {
        Source::new(units.into(), None, Shift::default())
    }

    pub fn from_utf16(units: impl Into<Box<[u16]>>) -> Source {
        let units: Box<[u16]> = units.into();
        let bytes = units.iter().map(|&unit| unit.min(0xFF) as u8).collect();
        let wide = units.iter().any(|&unit| unit > 0xFF).then_some(units);
        Source::new(bytes, wide, Shift::default())
    }

    fn new(bytes: Box<[u8]>, wide: Option<Box<[u16]>>, shift: Shift) -> Source {
        Source(Arc::new(Units {
            bytes,
            wide,
            line_starts: OnceLock::new(),
            mentions: OnceLock::new(),
            checksum: OnceLock::new(),
            has_tagged_template: AtomicBool::new(false),
            shift,
        }))
    }

    /// A copy whose lines and columns count from elsewhere.
    pub fn shifted(&self, shift: Shift) -> Source {
        Source::new(self.0.bytes.clone(), self.0.wide.clone(), shift)
    }

    /// The first call searches the text.
    pub fn mentions(&self) -> &Mentions {
        self.0.mentions.get_or_init(|| Mentions::search(self.bytes()))
    }

    /// It is known once the text has been parsed, and covers the inner functions too.
    pub fn has_tagged_template(&self) -> bool {
        self.0.has_tagged_template.load(Ordering::Relaxed)
    }

    pub(crate) fn note_tagged_template(&self) {
        self.0.has_tagged_template.store(true, Ordering::Relaxed);
    }

    /// The CRC-32 of the text, with 0xFF for each unit above that. The first call computes it.
    pub fn checksum(&self) -> u32 {
        *self.0.checksum.get_or_init(|| crc32fast::hash(self.bytes()))
    }

    pub fn len(&self) -> usize {
        self.0.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.bytes.is_empty()
    }

    pub fn text(&self) -> Text<'_> {
        self.0.wide.as_deref().map_or(Text::Latin1(&self.0.bytes), Text::Utf16)
    }

    /// The text of `span`, in the width of the whole source.
    pub fn slice(&self, span: Span) -> Text<'_> {
        match self.text() {
            Text::Latin1(units) => Text::Latin1(&units[span.range()]),
            Text::Utf16(units) => Text::Utf16(&units[span.range()]),
        }
    }

    /// The first call indexes the lines; later ones are a binary search.
    pub fn line_column(&self, offset: u32) -> LineColumn {
        let line = self.line_index(offset);
        let column = offset - self.line_starts()[line] + 1;
        LineColumn {
            line: (line as u32 + 1).saturating_add_signed(self.0.shift.lines),
            column: column.saturating_add_signed(self.column_shift(line)),
        }
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    fn column_shift(&self, line_index: usize) -> i32 {
        if line_index == 0 { self.0.shift.columns } else { 0 }
    }

    /// The inverse of [`Source::line_column`], if there is such a place.
    pub fn offset(&self, at: LineColumn) -> Option<u32> {
        let line = at.line.checked_sub_signed(self.0.shift.lines)?.checked_sub(1)? as usize;
        let column = at.column.checked_sub_signed(self.column_shift(line))?.checked_sub(1)?;
        self.line_starts().get(line)?.checked_add(column).filter(|&offset| offset as usize <= self.len())
    }

    /// The line that holds `offset`, without its terminator.
    pub fn line_span(&self, offset: u32) -> Span {
        let start = self.line_starts()[self.line_index(offset)];
        let rest = self.slice(Span::new(start, self.len() as u32));
        Span::new(start, start + rest.units().take_while(|&unit| !is_line_terminator(unit.into())).count() as u32)
    }

    fn line_starts(&self) -> &[u32] {
        self.0.line_starts.get_or_init(|| {
            let bytes = self.bytes();
            let ends = memchr::memchr3_iter(b'\n', b'\r', 0xFF, bytes)
                .filter(|&at| is_line_terminator(self.unit(at).into()) && !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub(crate) fn unit(&self, at: usize) -> u16 {
        self.0.wide.as_ref().map_or_else(|| self.0.bytes[at].into(), |units| units[at])
    }
}

impl From<&str> for Source {
    fn from(text: &str) -> Source {
        if text.is_ascii() {
            Source::from_latin1(text.as_bytes())
        } else {
            Source::from_utf16(text.encode_utf16().collect::<Vec<_>>())
        }
    }
}

impl From<Text<'_>> for Source {
    fn from(text: Text<'_>) -> Source {
        match text {
            Text::Latin1(units) => Source::from_latin1(units),
            Text::Utf16(units) => Source::from_utf16(units),
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({} units)", self.len())
    }
}

pub(crate) fn is_line_terminator(code_point: u32) -> bool {
    matches!(code_point, 0x0A | 0x0D | 0x2028 | 0x2029)
}
