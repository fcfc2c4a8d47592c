//! Making a program smaller while it still shows something.

use super::generate::simplest;
use super::program::{Node, Part};

/// Cuts `program` for as long as a cut leaves it `interesting`.
pub fn shrink(mut program: Node, mut interesting: impl FnMut(&Node) -> bool) -> Node {
    loop {
        let before = program.clone();
        visit(&mut program, &mut Vec::new(), &mut interesting);
        if program == before {
            return program;
        }
    }
}

fn node_at<'a>(program: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(program, |node, &index| node.children_mut().nth(index).expect("the path leads to a node"))
}

/// Shrinks the node at `path`, and then its children: the large cuts come first.
fn visit(program: &mut Node, path: &mut Vec<usize>, interesting: &mut impl FnMut(&Node) -> bool) {
    let mut attempt = |program: &mut Node, candidate: Node| {
        let original = std::mem::replace(node_at(program, path), candidate);
        let kept = interesting(program);
        if !kept {
            *node_at(program, path) = original;
        }
        kept
    };
    while replacements(node_at(program, path)).into_iter().any(|candidate| attempt(program, candidate)) {}
    for part in 0..node_at(program, path).parts.len() {
        let Part::Many(items) = &node_at(program, path).parts[part] else { continue };
        // From the end, since an item is needed mostly by later ones.
        for item in (0..items.len()).rev() {
            let mut candidate = node_at(program, path).clone();
            if let Part::Many(items) = &mut candidate.parts[part] {
                items.remove(item);
            }
            attempt(program, candidate);
        }
    }
    for child in (0..node_at(program, path).children().count()).rev() {
        path.push(child);
        visit(program, path, interesting);
        path.pop();
    }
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
        let program = (0..).map(super::super::generate::generate).find(has_call).unwrap();
        let small = shrink(program, has_call);
        assert!(has_call(&small) && small.to_string().len() < 300, "{small}");
    }
}
