//! Where a text seems to read the legacy `arguments` or `caller` of a function.
//!
//! This is a search for words, which covers functions that are not parsed yet. It may be wrong either way.

use std::collections::HashMap;

use crate::{Span, Text};

pub struct Mentions {
    /// The places of `WORD.arguments` and `WORD.caller`, by their word.
    places: HashMap<Box<[u8]>, Vec<u32>>,
    /// The text has `.arguments`, after a word or not.
    pub reads_arguments: bool,
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl Mentions {
    pub(crate) fn search(text: &[u8]) -> Mentions {
        let find = |member: &'static str| {
            let is_whole = move |at: &usize| !text.get(at + member.len()).is_some_and(is_in_word);
            memchr::memmem::find_iter(text, member).filter(is_whole)
        };
        let mut places = HashMap::<_, Vec<_>>::new();
        let mut of_arguments = find(".arguments").peekable();
        let reads_arguments = of_arguments.peek().is_some();
        for at in of_arguments.chain(find(".caller")) {
            let length = text[..at].iter().rev().take_while(|byte| is_in_word(byte)).count();
            places.entry(text[at - length..at].into()).or_default().push(at as u32);
        }
        places.values_mut().for_each(|places| places.sort_unstable());
        Mentions { places, reads_arguments }
    }

    /// Whether the function at `span` is asked by its name, or asks itself through `arguments.callee`.
    pub fn concern(&self, name: Text<'_>, span: Span) -> bool {
        if self.places.is_empty() {
            return false;
        }
        let word: Box<[u8]> = name.units().map(|unit| unit.min(0xFF) as u8).collect();
        let of_callee = self.places.get(&b"callee"[..]).map_or(&[][..], Vec::as_slice);
        let next = of_callee.get(of_callee.partition_point(|&at| at < span.start));
        !word.is_empty() && self.places.contains_key(&word) || next.is_some_and(|&at| at < span.end)
    }
}
