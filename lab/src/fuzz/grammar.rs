//! Reading `grammar.txt`, whose first lines describe its format, and `short.txt`, which goes on from it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The name of a sort.
pub type Sort = &'static str;

/// The name under which sorts have other rows.
pub type Role = &'static str;

const FILES: [&str; 2] = [include_str!("grammar.txt"), include_str!("short.txt")];

pub enum Piece {
    Text(&'static str),
    Word(Vec<&'static str>),
    One(Sort),
    Many(Sort),
    Line(Sort),
    Id,
    Callee,
    Rounds,
}

pub struct Row {
    pub weight: u32,
    /// How often its parts may run.
    pub repeats: u32,
    /// The role that its parts are in.
    pub role: Option<Role>,
    pub pieces: Vec<Piece>,
    /// The fewest levels of rows that finish it, lists and lines aside.
    pub height: u32,
}

pub static GRAMMAR: LazyLock<BTreeMap<Sort, Vec<Row>>> = LazyLock::new(|| {
    let mut sorts = BTreeMap::<Sort, Vec<Row>>::new();
    let mut current = "";
    for line in FILES.into_iter().flat_map(str::lines).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix("  ") {
            Some(row) => sorts.entry(current).or_default().push(parse_row(row)),
            None => current = line.trim_end_matches(':'),
        }
    }
    while lower_heights(&mut sorts) {}
    sorts
});

/// The sort that stands for `sort` in the last of `roles` that has rows for it.
pub fn resolve(sort: Sort, roles: &[Role]) -> Sort {
    let in_role = |role| GRAMMAR.get_key_value(format!("{sort} as {role}").as_str());
    roles.iter().rev().find_map(in_role).map_or(sort, |(&name, _)| name)
}

fn parse_row(line: &'static str) -> Row {
    let (weight, rest) = line.split_once(' ').expect("a row has a weight and a template");
    let rest = rest.trim_start();
    let repeated = rest.split_once(' ').and_then(|(word, rest)| Some((word.strip_prefix('x')?.parse().ok()?, rest)));
    let (repeats, template) = repeated.unwrap_or((1, rest));
    let cast = template.strip_prefix("as ").and_then(|rest| rest.split_once(": "));
    let (role, template) = cast.map_or((None, template), |(role, template)| (Some(role), template));
    let mut chunks = template.split('@');
    let mut pieces = Vec::from_iter(chunks.next().map(Piece::Text));
    for chunk in chunks {
        let (piece, text) = parse_placeholder(chunk);
        pieces.extend([piece, Piece::Text(text)]);
    }
    Row { weight: weight.parse().expect("a weight is a number"), repeats, role, pieces, height: u32::MAX }
}

/// Splits what follows an `@` into the placeholder and the text after it.
fn parse_placeholder(chunk: &'static str) -> (Piece, &'static str) {
    if let Some((words, text)) = chunk.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        return (Piece::Word(words.split(' ').collect()), text);
    }
    let (name, text) = chunk.split_at(chunk.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(chunk.len()));
    match (name, text.split_at_checked(1)) {
        ("id", _) => (Piece::Id, text),
        ("callee", _) => (Piece::Callee, text),
        ("rounds", _) => (Piece::Rounds, text),
        (_, Some(("*", text))) => (Piece::Many(name), text),
        (_, Some(("~", text))) => (Piece::Line(name), text),
        _ => (Piece::One(name), text),
    }
}

/// One step toward the fixed point. Returns whether anything changed.
fn lower_heights(sorts: &mut BTreeMap<Sort, Vec<Row>>) -> bool {
    // A sort counts as high as it is in any role, so that every expansion ends.
    let mut lowest = BTreeMap::<Sort, Option<u32>>::new();
    for (name, rows) in sorts.iter() {
        let sort = name.split_once(" as ").map_or(*name, |(sort, _)| sort);
        let height = lowest.entry(sort).or_default();
        *height = rows.iter().map(|row| row.height).min().max(*height);
    }
    let mut changed = false;
    for row in sorts.values_mut().flatten() {
        let parts = row.pieces.iter().filter_map(|piece| match piece {
            Piece::One(sort) => *lowest.get(sort).unwrap_or_else(|| panic!("no sort {sort}")),
            _ => None,
        });
        let height = parts.max().map_or(0, |height| height.saturating_add(1));
        changed |= std::mem::replace(&mut row.height, height) != height;
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A misspelt heading would leave its rows unused, and nothing else would show it.
    #[test]
    fn each_heading_of_a_role_names_a_sort_and_a_role_that_exist() {
        let roles: Vec<_> = GRAMMAR.values().flatten().filter_map(|row| row.role).collect();
        for (sort, role) in GRAMMAR.keys().filter_map(|name| name.split_once(" as ")) {
            assert!(GRAMMAR.contains_key(sort) && roles.contains(&role), "{sort} as {role}");
        }
    }

    #[test]
    fn the_innermost_role_with_rows_wins() {
        assert_eq!(resolve("thing", &["array", "string", "late-constant"]), "thing as string");
        assert_eq!(resolve("thing", &["late-constant"]), "thing");
    }
}
