//! Choosing the paragraphs of `fuzz-prelude.js` that a program needs. All of them take longer than a short program.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::program::Node;

struct Paragraph {
    /// Without comments.
    code: String,
    declared: Vec<&'static str>,
    used: BTreeSet<&'static str>,
}

static PARAGRAPHS: LazyLock<Vec<Paragraph>> =
    LazyLock::new(|| include_str!("../../js/fuzz-prelude.js").split("\n\n").map(Paragraph::new).collect());

impl Paragraph {
    fn new(text: &'static str) -> Paragraph {
        let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("//")).collect();
        let declared = lines.iter().filter_map(|line| match line.split_once(' ')? {
            ("var" | "let" | "const" | "function" | "class", rest) => words(rest).next(),
            _ => None,
        });
        let used = lines.iter().flat_map(|line| words(line));
        Paragraph { code: lines.join("\n"), declared: declared.collect(), used: used.collect() }
    }

    fn is_needed(&self, used: &BTreeSet<&str>) -> bool {
        self.declared.is_empty() || self.declared.iter().any(|name| used.contains(name))
    }
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn needed_by(code: &str) -> Vec<Node> {
    let mut used: BTreeSet<_> = words(code).collect();
    let mut waiting: Vec<_> = PARAGRAPHS.iter().collect();
    while let Some(index) = waiting.iter().position(|paragraph| paragraph.is_needed(&used)) {
        used.extend(&waiting.remove(index).used);
    }
    PARAGRAPHS.iter().filter(|paragraph| paragraph.is_needed(&used)).map(|needed| Node::text(&needed.code)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_brings_what_its_declaration_uses() {
        let prelude: String = needed_by("o1.x").iter().map(Node::to_string).collect();
        assert!(prelude.contains("class Derived") && prelude.contains("class Base") && !prelude.contains("Point"));
    }
}
