//! Random patterns.

use fastrand::Rng;

pub const CHARS: &[&str] = &["a", "a", "a", "b", "b", "A", "1", " ", "\n", "é", "ж", "Ж", "😀"];
const SETS: &[&str] = &[
    ".",
    r"\w",
    r"\S",
    r"\d",
    "[ab]",
    "[^a]",
    "[^]",
    "[b-ж]",
    "[1😀]",
    "[😀😂😄]",
    "([ab])",
    r"(.|\n)",
    "(?:(?!a).)",
    r"(?:[^a\n]|ab|\n\b)",
    "(?:aa|b)",
];
const ASSERTIONS: &[&str] = &["^", "$", r"\b", r"\B"];
const GROUPS: &[&str] = &["(", "(", "(?:", "(?:", "(?i:", "(?-i:"];
const LOOKS: &[&str] = &["(?=", "(?!", "(?<=", "(?<!"];
const QUANTIFIERS: &[&str] = &["", "", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,3}?"];

pub fn pick(rng: &mut Rng, options: &[&'static str]) -> &'static str {
    options[rng.usize(..options.len())]
}

fn term(rng: &mut Rng, depth: u32) -> String {
    let atom = match rng.u32(..if depth == 0 { 8 } else { 12 }) {
        0..4 => pick(rng, CHARS).into(),
        4..7 => pick(rng, SETS).into(),
        7 => return pick(rng, ASSERTIONS).into(),
        8 => return format!("{}{})", pick(rng, LOOKS), disjunction(rng, depth - 1)),
        9 => return format!("{}{})", pick(rng, GROUPS), disjunction(rng, depth - 1)),
        // The oracle does not finish on some loops whose body can be empty, so a repeated group ends in a character.
        _ => format!("(?:{}{}){})", pick(rng, GROUPS), disjunction(rng, depth - 1), pick(rng, CHARS)),
    };
    atom + pick(rng, QUANTIFIERS)
}

pub fn disjunction(rng: &mut Rng, depth: u32) -> String {
    let alternatives = (0..rng.u32(1..=3)).map(|_| (0..rng.u32(1..=3)).map(|_| term(rng, depth)).collect());
    alternatives.collect::<Vec<String>>().join("|")
}

/// An alternation that is long enough for a trie, in which many words begin with others.
pub fn words(rng: &mut Rng) -> String {
    let shortest = rng.usize(..3);
    let word = |_| (0..rng.usize(shortest..5)).map(|_| pick(rng, CHARS)).collect();
    let words = (0..40).map(word).collect::<Vec<String>>().join("|");
    format!("{}({words}){}", pick(rng, &["", r"\b", "a?"]), pick(rng, &["", "b", r"\b", "$", "{2}"]))
}
