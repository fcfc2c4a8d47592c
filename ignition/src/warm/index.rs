//! Finding a function in a loaded profile.

use std::collections::HashMap;

use upshift_frontend::{Source, Span};

use super::format::{SavedFunction, SavedProfile};

/// What a profile knows a text by. Two texts may have the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SourceKey {
    pub length: u32,
    pub crc32: u32,
}

impl SourceKey {
    pub fn of(source: &Source) -> SourceKey {
        SourceKey { length: source.len() as u32, crc32: source.checksum() }
    }
}

/// A function's place in the order of first calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub usize);

pub struct Index {
    pub profile: SavedProfile,
    ranks: HashMap<(SourceKey, Span), Rank, hashbrown::DefaultHashBuilder>,
}

impl Index {
    pub fn new(profile: SavedProfile) -> Index {
        // Backward, so that the first of two lines for one place counts.
        let ranks = profile.functions.iter().enumerate().rev().map(|(rank, function)| {
            let script = &profile.scripts[function.script as usize];
            let [start, end] = function.span;
            ((SourceKey { length: script.length, crc32: script.crc32 }, Span::new(start, end)), Rank(rank))
        });
        Index { ranks: ranks.collect(), profile }
    }

    pub fn find(&self, source: &Source, span: Span) -> Option<Rank> {
        self.ranks.get(&(SourceKey::of(source), span)).copied()
    }

    pub fn function(&self, rank: Rank) -> &SavedFunction {
        &self.profile.functions[rank.0]
    }
}
