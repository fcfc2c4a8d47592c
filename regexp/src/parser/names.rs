//! Group names, and the backreferences that are resolved once all groups are known.

use std::collections::HashMap;

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::{Parser, Result, ascii};
use crate::Error::Syntax;
use crate::text::Text;
use crate::tree::{GroupName, Node, NodeId, ReferenceId};

#[derive(Default)]
pub(super) struct Names {
    groups: Vec<GroupName>,
    indices: HashMap<Vec<u16>, usize>,
    references: HashMap<Target, ReferenceId>,
    census: Option<Census>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Target {
    Number(u64),
    Name(Vec<u16>),
}

/// What Annex B needs to know of the whole pattern to read `\1` and `\k`.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    pub groups: u64,
    pub has_names: bool,
}

impl Names {
    /// The names, and the captures that each reference means.
    pub(super) fn resolve(&mut self, capture_count: usize) -> Result<(Vec<GroupName>, Vec<Vec<usize>>)> {
        let mut references: Vec<_> = self.references.iter().collect();
        references.sort_by_key(|(_, id)| id.index());
        let captures = references.into_iter().map(|(target, _)| match target {
            &Target::Number(number) if number < capture_count as u64 => Ok(vec![number as usize]),
            Target::Number(_) => Err(Syntax("Invalid escape")),
            Target::Name(name) => match self.indices.get(name) {
                Some(&index) => Ok(self.groups[index].captures.clone()),
                None => Err(Syntax("Invalid named capture referenced")),
            },
        });
        let captures = captures.collect::<Result<_>>()?;
        Ok((std::mem::take(&mut self.groups), captures))
    }
}

impl Parser<'_> {
    pub(super) fn backreference_node(&mut self, target: Target) -> Result<NodeId> {
        let fresh = ReferenceId::new(self.names.references.len());
        let reference = *self.names.references.entry(target).or_insert(fresh);
        self.add(Node::Backreference { reference, case: self.case_rule() })
    }

    /// Reads `name>` and gives the name to the capture that is about to open.
    pub(super) fn declare_name(&mut self) -> Result<()> {
        let name = self.group_name()?;
        let Some(&index) = self.names.indices.get(&name) else {
            self.names.indices.insert(name.clone(), self.names.groups.len());
            self.names.groups.push(GroupName { name, captures: vec![self.next_capture] });
            return Ok(());
        };
        // The earlier namesakes exclude each other, so a group that excludes the latest excludes them all.
        let captures = &mut self.names.groups[index].captures;
        let latest = captures[captures.len() - 1];
        let shared = self.enclosing.iter().chain([&self.group]).rfind(|group| group.first_capture <= latest);
        if shared.is_some_and(|group| group.first_capture_of_alternative <= latest) {
            return Err(Syntax("Duplicate capture group name"));
        }
        captures.push(self.next_capture);
        Ok(())
    }

    /// Reads `name>`. Names are made of code points in every mode.
    pub(super) fn group_name(&mut self) -> Result<Vec<u16>> {
        let invalid = Syntax("Invalid capture group name");
        let mut name = Vec::new();
        while name.is_empty() || !self.eat(">") {
            let c = if self.eat("\\u") {
                self.unicode_escape(true).ok_or(Syntax("Invalid Unicode escape"))?
            } else {
                let (c, after) = Text::<u16, true>(self.source).char_after(self.position).ok_or(invalid)?;
                self.position = after;
                c
            };
            let c = char::from_u32(c).filter(|&c| is_identifier_char(c, name.is_empty())).ok_or(invalid)?;
            name.extend_from_slice(c.encode_utf16(&mut [0; 2]));
        }
        Ok(name)
    }

    /// Only for patterns without `u` or `v`, where classes do not nest.
    pub(super) fn census(&mut self) -> Census {
        *self.names.census.get_or_insert_with(|| {
            let source: Vec<u8> = self.source.iter().map(|&unit| ascii(unit.into())).collect();
            let mut census = Census::default();
            let mut in_class = false;
            let mut rest = &source[..];
            while !rest.is_empty() {
                match rest {
                    [b'\\', _, ..] => rest = &rest[1..],
                    [b'[', ..] => in_class = true,
                    [b']', ..] => in_class = false,
                    _ if in_class => {}
                    [b'(', b'?', b'<', b'=' | b'!', ..] => {}
                    [b'(', b'?', b'<', ..] => census = Census { groups: census.groups + 1, has_names: true },
                    [b'(', b'?', ..] => {}
                    [b'(', ..] => census.groups += 1,
                    _ => {}
                }
                rest = &rest[1..];
            }
            census
        })
    }
}

fn is_identifier_char(c: char, is_first: bool) -> bool {
    match c {
        '$' | '_' => true,
        _ if is_first => CodePointSetData::new::<IdStart>().contains(c),
        '\u{200C}' | '\u{200D}' => true,
        _ => CodePointSetData::new::<IdContinue>().contains(c),
    }
}
