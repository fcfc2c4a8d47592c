//! Interned names.
//!
//! A script has one table. Its first parse sees all of the text and so interns every name; later parses of its
//! functions share the table and only read it. A [`Name`] therefore means the same in every unit of a script.
//!
//! A word after a dot is not entered: it is no variable, and most are in functions that never run. Its name may be just its
//! place in the source. So compare such a name only with the constants, or by its text.

use crate::lexer::scan::{BLOCK, word_end};
use crate::lexer::{RESERVED_WORDS, T};
use crate::{Source, Text};
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;
use std::sync::LazyLock;

/// An index into a script's [`Names`]. The constants are the same in every table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);

/// A name from here on is a place in the source.
const IN_SOURCE: u32 = 1 << 31;

macro_rules! well_known {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum WellKnown { $($constant),* }
        impl Name { $(pub const $constant: Name = Name(WellKnown::$constant as u32);)* }
        const WELL_KNOWN: &[&str] = &[$($text),*];
    };
}

well_known! {
    // Words that are identifiers only in some places; those up to `YIELD` are reserved in strict code.
    IMPLEMENTS "implements" INTERFACE "interface" LET "let" PACKAGE "package" PRIVATE "private" PROTECTED "protected"
    PUBLIC "public" STATIC "static" YIELD "yield" AWAIT "await" ARGUMENTS "arguments" EVAL "eval"

    AS "as" ASYNC "async" FROM "from" GET "get" META "meta" OF "of" SET "set" TARGET "target" USING "using"
    ANONYMOUS "anonymous" CONSTRUCTOR "constructor" PRIVATE_CONSTRUCTOR "#constructor" LENGTH "length"
    PROTO "__proto__" PROTOTYPE "prototype" UNDEFINED "undefined" EMPTY ""

    // Synthetic variables, which no identifier can spell.
    THIS ".this" NEW_TARGET ".new.target" ACTIVE_FUNCTION ".function" HOME ".home" STATIC_HOME ".static_home"
    INITIALIZER ".initializer" BRAND ".brand" STATIC_BRAND ".static_brand" WITH_OBJECT ".with" EVAL_OBJECT ".eval_vars"
    DEFAULT_EXPORT "*default*"

    // Never variables: a use of the home object, whichever it is, and a direct eval.
    SUPER ".super" DIRECT_EVAL ".eval"
}

impl Name {
    pub const DEFAULT: Name = Name(WELL_KNOWN.len() as u32 + T::Default as u32);

    /// Dense from 0 for the names of variables, for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The reserved words follow the well-known names in every table.
    #[inline]
    pub(crate) fn reserved_word(self) -> Option<T> {
        RESERVED_WORDS.get(self.index().wrapping_sub(WELL_KNOWN.len())).map(|&(_, token)| token)
    }

    /// Whether some context forbids it as an identifier.
    pub(crate) fn is_restricted(self) -> bool {
        self <= Name::EVAL
    }

    pub(crate) fn is_reserved_in_strict_code(self) -> bool {
        self <= Name::YIELD
    }

    pub(crate) fn is_eval_or_arguments(self) -> bool {
        self == Name::EVAL || self == Name::ARGUMENTS
    }

    /// Whether it is the same in every table.
    pub(crate) fn is_well_known(self) -> bool {
        self.index() < WELL_KNOWN.len()
    }
}

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    len: u32,
    wide: bool,
}

#[derive(Clone, Default)]
struct Texts {
    entries: Vec<Entry>,
    narrow: Vec<u8>,
    wide: Vec<u16>,
}

impl Texts {
    #[inline]
    fn get(&self, name: Name) -> Text<'_> {
        let entry = self.entries[name.index()];
        let range = entry.start as usize..(entry.start + entry.len) as usize;
        if entry.wide { Text::Utf16(&self.wide[range]) } else { Text::Latin1(&self.narrow[range]) }
    }
}

/// Up to fifteen Latin-1 units, with their count in the last byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShortText([u8; BLOCK]);

impl ShortText {
    /// The first `len` units of `window`.
    #[inline(always)]
    pub fn new(window: [u8; BLOCK], len: usize) -> Option<ShortText> {
        static MASKS: [u128; BLOCK] = {
            let mut masks = [0; BLOCK];
            let mut len = 0;
            while len < BLOCK {
                masks[len] = (1 << (len * 8)) - 1;
                len += 1;
            }
            masks
        };
        Some(ShortText((u128::from_le_bytes(window) & MASKS.get(len)? | (len as u128) << 120).to_le_bytes()))
    }

    #[inline]
    fn of(text: Text<'_>) -> Option<ShortText> {
        let Text::Latin1(units) = text else { return None };
        let mut window = [0; BLOCK];
        window.get_mut(..units.len())?.copy_from_slice(units);
        ShortText::new(window, units.len())
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        u128::from_le_bytes(self.0)
    }
}

/// The names of one script.
#[derive(Clone)]
pub struct Names {
    source: Source,
    texts: Texts,
    /// Most names are here, where a lookup need not read their text.
    short: HashTable<(ShortText, Name)>,
    long: HashTable<Name>,
    hasher: DefaultHashBuilder,
}

#[inline]
fn hash(hasher: &DefaultHashBuilder, text: Text<'_>) -> u64 {
    match text {
        Text::Latin1(units) => hasher.hash_one(units),
        Text::Utf16(units) => hasher.hash_one(units),
    }
}

impl Names {
    pub(crate) fn new(source: &Source) -> Names {
        static SEEDED: LazyLock<Names> = LazyLock::new(|| {
            let mut names = Names {
                source: Source::from(""),
                texts: Texts::default(),
                short: HashTable::new(),
                long: HashTable::new(),
                hasher: Default::default(),
            };
            for text in WELL_KNOWN.iter().chain(RESERVED_WORDS.iter().map(|(text, _)| text)) {
                names.add(Text::Latin1(text.as_bytes()));
            }
            names
        });
        Names { source: source.clone(), ..SEEDED.clone() }
    }

    /// The text of `name`. That of a private name begins with `#`.
    #[inline]
    pub fn text(&self, name: Name) -> Text<'_> {
        let Some(start) = name.index().checked_sub(IN_SOURCE as usize) else { return self.texts.get(name) };
        let bytes = self.source.bytes();
        Text::Latin1(&bytes[start..word_end(bytes, start)])
    }

    /// The name of the ASCII `word` that stands after a dot, at `start`.
    #[inline]
    pub(crate) fn member(&self, start: u32, word: &[u8]) -> Name {
        let window = self.source.bytes()[start as usize..].first_chunk();
        let known = match window.and_then(|&window| ShortText::new(window, word.len())) {
            Some(short) => self.find_short(short),
            None if word.len() < BLOCK => self.find(Text::Latin1(word)),
            // No well-known name is so long.
            None => None,
        };
        known.unwrap_or(Name(IN_SOURCE + start))
    }

    #[inline]
    pub(crate) fn find(&self, text: Text<'_>) -> Option<Name> {
        match ShortText::of(text) {
            Some(short) => self.find_short(short),
            None => self.long.find(hash(&self.hasher, text), |&name| self.texts.get(name) == text).copied(),
        }
    }

    #[inline(always)]
    pub(crate) fn find_short(&self, text: ShortText) -> Option<Name> {
        self.short.find(self.hasher.hash_one(text.bits()), |entry| entry.0.bits() == text.bits()).map(|entry| entry.1)
    }

    /// Adds a text that [`Names::find`] did not find.
    pub(crate) fn add(&mut self, text: Text<'_>) -> Name {
        let Names { texts, short, long, hasher, .. } = self;
        let name = Name(texts.entries.len() as u32);
        let (start, wide) = match text {
            Text::Latin1(_) => (texts.narrow.len(), false),
            Text::Utf16(_) => (texts.wide.len(), true),
        };
        match text {
            Text::Latin1(units) => texts.narrow.extend_from_slice(units),
            Text::Utf16(units) => texts.wide.extend_from_slice(units),
        }
        texts.entries.push(Entry { start: start as u32, len: text.len() as u32, wide });
        match ShortText::of(text) {
            Some(key) => {
                _ = short
                    .insert_unique(hasher.hash_one(key.bits()), (key, name), |entry| hasher.hash_one(entry.0.bits()))
            }
            None => _ = long.insert_unique(hash(hasher, text), name, |&name| hash(hasher, texts.get(name))),
        }
        name
    }
}
