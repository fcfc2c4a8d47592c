//! A table of facts, each of which holds in the blocks that its own block dominates.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use upshift_jit::ir::{BlockId, Cfg};

pub struct Scoped<'a, K, V> {
    cfg: &'a Cfg,
    /// Each entry's block dominates the next one's.
    chains: FxHashMap<K, SmallVec<[(BlockId, V); 1]>>,
}

impl<'a, K: Eq + Hash, V: Copy> Scoped<'a, K, V> {
    pub fn new(cfg: &'a Cfg) -> Self {
        Scoped { cfg, chains: FxHashMap::default() }
    }

    /// The latest fact that holds in `block`.
    pub fn get(&self, block: BlockId, key: &K) -> Option<V> {
        let chain = self.chains.get(key)?;
        chain.iter().rev().find(|(home, _)| self.cfg.dominates(*home, block)).map(|&(_, value)| value)
    }

    pub fn insert(&mut self, block: BlockId, key: K, value: V) {
        let chain = self.chains.entry(key).or_default();
        while chain.last().is_some_and(|&(home, _)| home == block || !self.cfg.dominates(home, block)) {
            chain.pop();
        }
        chain.push((block, value));
    }
}
