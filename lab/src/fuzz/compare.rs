//! Running a seed's programs in each configuration, and comparing what comes out.

use std::fmt;
use std::time::Duration;

use serde_json::Value as Json;

use super::engine::{CommandLine, Engine, Failure, Outcome};
use super::node::NodeServer;
use super::program::Program;
use super::{batch, variants};
use crate::cli::{Fuzz, Size};
use crate::{Result, read};

/// What programs are run on.
pub struct Judge {
    engine: Engine,
    node: Option<(String, NodeServer)>,
    timeout: Duration,
}

/// A run that failed, or printed something else than the interpreter.
#[derive(Clone)]
pub struct Difference {
    command: CommandLine,
    outcome: Outcome,
    /// None if it is the interpreter that failed.
    expected: Option<String>,
    /// After which a run of this program counts as hung.
    pub timeout: Duration,
    /// The index of the first program of its process.
    pub first_in_process: usize,
}

impl Difference {
    pub fn symptom(&self) -> String {
        self.outcome.failure.as_ref().map_or("wrong result".into(), Failure::to_string)
    }

    pub fn is_hang(&self) -> bool {
        self.outcome.failure == Some(Failure::Hang)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.command.join(" "))?;
        match &self.outcome.failure {
            Some(failure) => write!(f, "{failure}\n{}", self.outcome.stderr),
            None => {
                writeln!(f, "expected: {}", self.expected.as_deref().unwrap_or_default().trim_end())?;
                writeln!(f, "     got: {}", self.outcome.stdout.trim_end())
            }
        }
    }
}

impl Judge {
    pub fn new(options: &Fuzz) -> Result<Judge> {
        let node = options.node.as_ref().map(|node| NodeServer::start(node).map(|server| (node.clone(), server)));
        Ok(Judge {
            engine: Engine::new(options)?,
            node: node.transpose()?,
            timeout: Duration::from_secs(options.timeout),
        })
    }

    /// The compilations and deoptimizations of the last run without stress.
    pub fn events(&self) -> Result<Vec<Json>> {
        let text = read(&self.engine.scratch_file("events"))?;
        let lines = text.lines().filter(|line| line.contains("\"compile\"") || line.contains("\"deopt\""));
        Ok(lines.map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
    }

    /// The first difference of each program, if it has one. `seed` chooses the flags.
    pub fn compare(&mut self, programs: &[Program], size: Size, seed: u64) -> Result<Vec<Option<Difference>>> {
        let mut commands = vec![variants::reference(&self.engine)];
        commands.extend(variants::stressed(&self.engine, size, seed));
        if size == Size::Long {
            commands.push(variants::defaults(&self.engine));
        }
        let timeout = if size == Size::Long { self.timeout } else { self.timeout / 10 };
        let mut differences = vec![None; programs.len()];
        // What each program printed in the first run, which is the interpreter's.
        let mut answers: Vec<Option<String>> = vec![None; programs.len()];
        for command in commands {
            if differences.iter().all(Option::is_some) {
                break;
            }
            let outcomes = match size {
                Size::Long => vec![(self.engine.run(&command, &programs[0].tree.to_string(), timeout)?, 0)],
                Size::Short => batch::run(&self.engine, &command, programs, timeout)?,
            };
            for (index, (outcome, first_in_process)) in outcomes.into_iter().enumerate() {
                let expected = answers[index].clone();
                let answer = answers[index].get_or_insert_with(|| outcome.stdout.clone());
                if outcome.failure.is_some() || outcome.stdout != *answer {
                    let difference =
                        Difference { command: command.clone(), outcome, expected, timeout, first_in_process };
                    differences[index].get_or_insert(difference);
                }
            }
        }
        for (index, answer) in answers.into_iter().enumerate() {
            if let (None, Some(answer)) = (&differences[index], answer) {
                differences[index] = self.compare_with_node(&programs[index], index, answer)?;
            }
        }
        Ok(differences)
    }

    fn compare_with_node(&mut self, program: &Program, index: usize, expected: String) -> Result<Option<Difference>> {
        let Some((node, server)) = &mut self.node else { return Ok(None) };
        let source = program.tree.to_string();
        if server.run(&source)? == expected {
            return Ok(None);
        }
        // Node runs in a process of its own only to show a difference.
        let command = vec![node.clone(), "-".into()];
        let outcome = self.engine.run(&command, &source, self.timeout)?;
        let differs = outcome.failure.is_some() || outcome.stdout != expected;
        let expected = Some(expected);
        Ok(differs.then_some(Difference { command, outcome, expected, timeout: self.timeout, first_in_process: index }))
    }

    /// The same difference, if another script shows it too within `timeout`.
    pub fn reproduce(&self, source: &str, original: &Difference, timeout: Duration) -> Result<Option<Difference>> {
        let outcome = self.engine.run(&original.command, source, timeout)?;
        if outcome.failure != original.outcome.failure {
            return Ok(None);
        }
        let mut expected = None;
        if original.expected.is_some() {
            let reference = self.engine.run(&variants::reference(&self.engine), source, timeout)?;
            if reference.failure.is_some() || outcome.failure.is_none() && outcome.stdout == reference.stdout {
                return Ok(None);
            }
            expected = Some(reference.stdout);
        }
        Ok(Some(Difference { outcome, expected, ..original.clone() }))
    }
}
