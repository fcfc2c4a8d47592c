//! A program, as the tree of the rows that it was made from.

use super::grammar::Sort;
use std::fmt;

pub struct Program {
    /// Its seed, and for a short one its place in the batch.
    pub name: String,
    /// What kind of code it is.
    pub theme: &'static str,
    pub tree: Node,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Another node of the same sort may take this one's place. Empty if there are no others.
    pub sort: Sort,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    One(Node),
    /// Any of these may be left out.
    Many(Vec<Node>),
    /// Written as a string literal.
    Quoted(Node),
}

impl Node {
    pub fn text(text: impl Into<String>) -> Node {
        Node::of(vec![Part::Text(text.into())])
    }

    /// A node that no other can stand for.
    pub fn of(parts: Vec<Part>) -> Node {
        Node { sort: "", parts }
    }

    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.parts.iter().flat_map(|part| match part {
            Part::Text(_) => &[],
            Part::One(node) | Part::Quoted(node) => std::slice::from_ref(node),
            Part::Many(nodes) => nodes,
        })
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.parts.iter_mut().flat_map(|part| match part {
            Part::Text(_) => &mut [],
            Part::One(node) | Part::Quoted(node) => std::slice::from_mut(node),
            Part::Many(nodes) => nodes,
        })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        for part in &self.parts {
            match part {
                Part::Text(text) => f.write_str(text)?,
                Part::One(node) => node.write(f, indent)?,
                Part::Quoted(node) => write!(f, "{}", serde_json::Value::from(node.to_string()))?,
                Part::Many(nodes) => {
                    for node in nodes {
                        write!(f, "\n{:indent$}", "")?;
                        node.write(f, indent + 2)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}
