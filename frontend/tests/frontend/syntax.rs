//! What is accepted and what is not. Each line of a table is a script, or a module after `module: `; `⏎` ends a line.

use crate::parse_all;
use upshift_frontend::*;

const VALID: &str = include_str!("inputs/valid.txt");
const INVALID: &str = include_str!("inputs/invalid.txt");

fn parse_row(row: &str) -> (Source, Result<(), Error>) {
    let text = row.trim_start_matches("module: ").replace('⏎', "\n");
    (Source::from(&*text), parse_all(&text, row.starts_with("module: "), &Options::default()))
}

#[test]
fn valid_programs_parse() {
    for row in VALID.lines() {
        assert_eq!(parse_row(row).1, Ok(()), "{row}");
    }
}

#[test]
fn early_errors() {
    let describe = |row| {
        let (source, result) = parse_row(row);
        let error = result.expect_err(row);
        assert_eq!(error.kind, ErrorKind::Syntax);
        let LineColumn { line, column } = source.line_column(error.span.start);
        format!("{row}\n    {line}:{column} {error}\n")
    };
    insta::assert_snapshot!(INVALID.lines().map(describe).collect::<String>());
}

#[test]
fn damaged_programs_never_panic() {
    let rows: Vec<Vec<char>> = VALID.lines().chain(INVALID.lines()).map(|row| row.chars().collect()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10_000 {
        let first = &rows[random.usize(..rows.len())];
        let second = &rows[random.usize(..rows.len())];
        let row: String =
            first[..random.usize(..=first.len())].iter().chain(&second[random.usize(..=second.len())..]).collect();
        if let (source, Err(error)) = parse_row(&row) {
            assert!(error.span.start <= error.span.end && error.span.end as usize <= source.len(), "{row}");
        }
    }
}
