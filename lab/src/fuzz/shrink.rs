//! Making a program smaller while it still shows something.

use super::generate::simplest;
use super::program::{Node, Part};

/// How many items of a list go in one cut. A batch would take too long one by one.
const RUN_LENGTHS: [usize; 3] = [32, 8, 1];

/// Cuts `program` for as long as a cut leaves it `interesting`, or until that answers `None`.
pub fn shrink(mut program: Node, mut interesting: impl FnMut(&Node) -> Option<bool>) -> Node {
    loop {
        let before = program.clone();
        if visit(&mut program, &mut Vec::new(), &mut interesting).is_none() || program == before {
            return program;
        }
    }
}

fn node_at<'a>(program: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(program, |node, &index| node.children_mut().nth(index).expect("the path leads to a node"))
}

/// Shrinks the node at `path`, and then its children: the large cuts come first.
fn visit(program: &mut Node, path: &mut Vec<usize>, interesting: &mut impl FnMut(&Node) -> Option<bool>) -> Option<()> {
    let mut attempt = |program: &mut Node, candidate: Node| {
        let original = std::mem::replace(node_at(program, path), candidate);
        let kept = interesting(program);
        if kept != Some(true) {
            *node_at(program, path) = original;
        }
        kept
    };
    let mut candidates = replacements(node_at(program, path)).into_iter();
    while let Some(candidate) = candidates.next() {
        if attempt(program, candidate)? {
            candidates = replacements(node_at(program, path)).into_iter();
        }
    }
    for part in 0..node_at(program, path).parts.len() {
        for run in RUN_LENGTHS {
            let Part::Many(items) = &node_at(program, path).parts[part] else { break };
            // From the end, since an item is needed mostly by later ones.
            for first in (0..items.len() / run).rev().map(|index| index * run) {
                let mut candidate = node_at(program, path).clone();
                if let Part::Many(items) = &mut candidate.parts[part] {
                    items.drain(first..first + run);
                }
                attempt(program, candidate)?;
            }
        }
    }
    for child in (0..node_at(program, path).children().count()).rev() {
        path.push(child);
        visit(program, path, interesting)?;
        path.pop();
    }
    Some(())
}

/// The shorter nodes that may stand where `node` does.
fn replacements(node: &Node) -> Vec<Node> {
    let mut found = Vec::from_iter(simplest(node.sort));
    let mut pending: Vec<_> = node.children().collect();
    while let Some(next) = pending.pop() {
        if next.sort == node.sort && !node.sort.is_empty() {
            found.push(next.clone());
        } else {
            pending.extend(next.children());
        }
    }
    let length = node.to_string().len();
    found.retain(|candidate| candidate.to_string().len() < length);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_needed_stays() {
        let has_call = |program: &Node| program.to_string().contains("Math.abs(");
        let program = (0..).map(|seed| super::super::generate::long_program(seed).tree).find(has_call).unwrap();
        let small = shrink(program, |candidate| Some(has_call(candidate)));
        assert!(has_call(&small) && small.to_string().len() < 300, "{small}");
    }
}
