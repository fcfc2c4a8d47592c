//! Making tree nodes, each in the simplest form that has the same meaning.

use std::cmp::Reverse;

use super::{Parser, Result};
use crate::charset::{CharSet, ClassSet};
use crate::tree::{ClassId, Look, Node, NodeId, Repeat};
use crate::{Error, MAX_SIZE};

impl Parser<'_> {
    pub(super) fn charge(&mut self, size: usize) -> Result<()> {
        self.size += size;
        if self.size > MAX_SIZE { Err(Error::TooLarge) } else { Ok(()) }
    }

    pub(super) fn add(&mut self, node: Node) -> Result<NodeId> {
        self.charge(1)?;
        self.nodes.push(node);
        Ok(NodeId::new(self.nodes.len() - 1))
    }

    pub(super) fn close_over_case(&self, set: CharSet) -> CharSet {
        match self.case_rule() {
            Some(rule) => rule.close(&set),
            None => set,
        }
    }

    pub(super) fn char_node(&mut self, c: u32) -> Result<NodeId> {
        if self.case_rule().is_none() && self.is_literal(c) {
            return self.add(Node::Char(c));
        }
        self.set_node(self.close_over_case(CharSet::single(c)))
    }

    fn is_literal(&self, c: u32) -> bool {
        !self.unicode || char::from_u32(c).is_some()
    }

    /// `set` is already closed over case.
    pub(super) fn set_node(&mut self, set: CharSet) -> Result<NodeId> {
        match *set.ranges() {
            [(first, last)] if first == last && self.is_literal(first) => self.add(Node::Char(first)),
            _ => self.class_node(set),
        }
    }

    fn class_node(&mut self, set: CharSet) -> Result<NodeId> {
        let mut id = ClassId::new(self.classes.len());
        if let Some(&known) = self.class_ids.get(&set) {
            id = known;
        } else {
            self.charge(set.ranges().len())?;
            self.classes.push(set.clone());
            self.class_ids.insert(set, id);
        }
        self.add(Node::Class(id))
    }

    /// Longer members are tried first.
    pub(super) fn class_set_node(&mut self, set: ClassSet) -> Result<NodeId> {
        let mut strings: Vec<_> = set.strings.into_iter().collect();
        strings.sort_by_key(|string| Reverse(string.len()));
        let mut alternatives = Vec::new();
        for string in &strings {
            let chars = string.iter().map(|&c| self.char_node(c)).collect::<Result<_>>()?;
            alternatives.push(self.sequence_node(chars)?);
        }
        let chars = self.set_node(set.chars)?;
        alternatives.insert(strings.partition_point(|string| !string.is_empty()), chars);
        self.alternatives_node(alternatives)
    }

    /// `(?![ab]).` is one class.
    pub(super) fn sequence_node(&mut self, written: Vec<NodeId>) -> Result<NodeId> {
        let mut terms: Vec<NodeId> = Vec::with_capacity(written.len());
        for mut term in written {
            if let Node::Class(class) = self.nodes[term.index()]
                && let Some(previous) = terms.last()
                && let Node::Look { look: Look { behind: false, negated: true }, body } = self.nodes[previous.index()]
                && let Node::Class(refused) = self.nodes[body.index()]
            {
                terms.pop();
                let allowed = self.classes[refused.index()].complement();
                term = self.class_node(self.classes[class.index()].intersection(&allowed))?;
            }
            terms.push(term);
        }
        if let [only] = *terms { Ok(only) } else { self.add(Node::Sequence(terms)) }
    }

    /// Alternatives of one character each become a class, which needs no backtracking.
    pub(super) fn alternatives_node(&mut self, alternatives: Vec<NodeId>) -> Result<NodeId> {
        if let [only] = *alternatives {
            return Ok(only);
        }
        let mut ranges = Vec::new();
        for alternative in &alternatives {
            match self.nodes[alternative.index()] {
                Node::Char(c) => ranges.push((c, c)),
                Node::Class(class) if ranges.len() < MAX_MERGED_RANGES => {
                    ranges.extend(self.classes[class.index()].ranges())
                }
                _ => return self.add(Node::Alternatives(alternatives)),
            }
        }
        self.set_node(CharSet::new(ranges))
    }

    pub(super) fn repeat_node(&mut self, repeat: Repeat) -> Result<NodeId> {
        if (repeat.min, repeat.max) == (1, 1) {
            return Ok(repeat.body);
        }
        let body = self.prefer_class(repeat.body)?;
        self.add(Node::Repeat(Repeat { body, ..repeat }))
    }

    pub(super) fn look_node(&mut self, look: Look, body: NodeId) -> Result<NodeId> {
        let body = self.prefer_class(body)?;
        self.add(Node::Look { look, body })
    }

    /// The instructions that repeat or peek at one character take a class.
    fn prefer_class(&mut self, node: NodeId) -> Result<NodeId> {
        match self.nodes[node.index()] {
            Node::Char(c) => self.class_node(CharSet::single(c)),
            _ => Ok(node),
        }
    }
}

/// Bounds the copying when a large class is an alternative many times over.
const MAX_MERGED_RANGES: usize = 4096;
