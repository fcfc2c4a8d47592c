//! Reading `grammar.txt`, whose first lines describe its format.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The name of a sort.
pub type Sort = &'static str;

pub enum Piece {
    Text(&'static str),
    Word(Vec<&'static str>),
    One(Sort),
    Many(Sort),
    Id,
    Callee,
    Rounds,
}

pub struct Row {
    pub weight: u32,
    /// How often its parts may run.
    pub repeats: u32,
    pub pieces: Vec<Piece>,
    /// The fewest levels of rows that finish it, lists aside.
    pub height: u32,
}

pub static GRAMMAR: LazyLock<BTreeMap<Sort, Vec<Row>>> = LazyLock::new(|| {
    let mut sorts = BTreeMap::<Sort, Vec<Row>>::new();
    let mut current = "";
    for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix("  ") {
            Some(row) => sorts.entry(current).or_default().push(parse_row(row)),
            None => current = line.trim_end_matches(':'),
        }
    }
    while lower_heights(&mut sorts) {}
    sorts
});

fn parse_row(line: &'static str) -> Row {
    let (weight, rest) = line.split_once(' ').expect("a row has a weight and a template");
    let rest = rest.trim_start();
    let repeated = rest.split_once(' ').and_then(|(word, rest)| Some((word.strip_prefix('x')?.parse().ok()?, rest)));
    let (repeats, template) = repeated.unwrap_or((1, rest));
    let mut chunks = template.split('@');
    let mut pieces = Vec::from_iter(chunks.next().map(Piece::Text));
    for chunk in chunks {
        let (piece, text) = parse_placeholder(chunk);
        pieces.extend([piece, Piece::Text(text)]);
    }
    Row { weight: weight.parse().expect("a weight is a number"), repeats, pieces, height: u32::MAX }
}

/// Splits what follows an `@` into the placeholder and the text after it.
fn parse_placeholder(chunk: &'static str) -> (Piece, &'static str) {
    if let Some((words, text)) = chunk.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        return (Piece::Word(words.split(' ').collect()), text);
    }
    let (name, text) = chunk.split_at(chunk.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(chunk.len()));
    match (name, text.strip_prefix('*')) {
        ("id", _) => (Piece::Id, text),
        ("callee", _) => (Piece::Callee, text),
        ("rounds", _) => (Piece::Rounds, text),
        (_, Some(text)) => (Piece::Many(name), text),
        (_, None) => (Piece::One(name), text),
    }
}

/// One step toward the fixed point. Returns whether anything changed.
fn lower_heights(sorts: &mut BTreeMap<Sort, Vec<Row>>) -> bool {
    let lowest: BTreeMap<_, _> =
        sorts.iter().map(|(&sort, rows)| (sort, rows.iter().map(|row| row.height).min())).collect();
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
