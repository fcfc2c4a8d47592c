//! Running many short programs in one process, with an outcome for each.
//!
//! The process marks the end of each program's output. If it dies or hangs, the first program without a mark is to
//! blame, and a new process takes the rest.

use std::time::Duration;

use super::engine::{Engine, Outcome};
use super::program::{Node, Part, Program};
use crate::Result;

const END_MARK: &str = "\x0c\n";

/// One script that runs all of `programs`.
pub fn script(programs: &[Program]) -> Node {
    let entry = |program: &Program| {
        Node::of(vec![Part::Text("batch.push(".into()), Part::Quoted(program.tree.clone()), Part::Text(");".into())])
    };
    let driver = Part::Text(include_str!("../../js/fuzz-batch.js").into());
    Node::of(vec![driver, Part::Many(programs.iter().map(entry).collect())])
}

/// The outcome of each program, with the index of the first program of its process.
pub fn run(
    engine: &Engine,
    command: &[String],
    programs: &[Program],
    timeout: Duration,
) -> Result<Vec<(Outcome, usize)>> {
    let mut outcomes = Vec::new();
    while outcomes.len() < programs.len() {
        let first = outcomes.len();
        let whole = engine.run(command, &script(&programs[first..]).to_string(), timeout)?;
        outcomes.extend(divide(&whole, programs.len() - first).into_iter().map(|outcome| (outcome, first)));
    }
    Ok(outcomes)
}

/// An outcome for each program that began, and at least one. The last gets the process's failure.
fn divide(whole: &Outcome, programs: usize) -> Vec<Outcome> {
    let success = |stdout: &str| Outcome { failure: None, stdout: stdout.into(), stderr: String::new() };
    let mut outcomes: Vec<_> = whole.stdout.split(END_MARK).take(programs).map(success).collect();
    let last = outcomes.last_mut().expect("a split gives at least one piece");
    last.failure = whole.failure.clone();
    last.stderr = whole.stderr.clone();
    outcomes
}
