//! What a pass is, and the one that both tiers run. TurboFan has the others.

pub mod representation;

use crate::ir::{Cfg, Graph};

/// A function from a tidy graph to one that is tidied after it. Each can be left out.
pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Graph, &Cfg, &mut Counters),
}

/// How often a pass did each thing that it does.
#[derive(Default)]
pub struct Counters(pub Vec<(&'static str, u32)>);

impl Counters {
    pub fn count(&mut self, what: &'static str) {
        match self.0.iter_mut().find(|(name, _)| *name == what) {
            Some((_, count)) => *count += 1,
            None => self.0.push((what, 1)),
        }
    }
}
