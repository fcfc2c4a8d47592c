//! What a run found: the summary by folder, and the differences from the list of expected failures.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::Result;
use crate::case::Outcome;
use crate::options::Options;

/// Outcomes by path under `test/`.
pub type Results = BTreeMap<String, Outcome>;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    crashed: usize,
    out_of_scope: usize,
}

impl Tally {
    fn add(&mut self, outcome: &Outcome) {
        *match outcome {
            Outcome::Passed => &mut self.passed,
            Outcome::Failed(_) => &mut self.failed,
            Outcome::Crashed(_) => &mut self.crashed,
            Outcome::OutOfScope => &mut self.out_of_scope,
        } += 1;
    }

    fn in_scope(&self) -> usize {
        self.passed + self.failed + self.crashed
    }

    fn percent_of(&self, total: usize) -> f64 {
        100.0 * self.passed as f64 / total.max(1) as f64
    }
}

pub fn print_summary(results: &Results, depth: usize) {
    let mut folders = BTreeMap::<String, Tally>::new();
    let mut standards = BTreeMap::<&str, Tally>::new();
    for (name, outcome) in results {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        folders.entry(folder.split('/').take(depth).collect::<Vec<_>>().join("/")).or_default().add(outcome);
        let standard = if name.starts_with("intl402/") { "ECMA-402" } else { "ECMA-262" };
        standards.entry(standard).or_default().add(outcome);
    }
    println!();
    for (folder, tally) in folders.iter().filter(|(_, tally)| tally.in_scope() > 0) {
        println!("{:6} of {:6} {:6.1}%  {folder}", tally.passed, tally.in_scope(), tally.percent_of(tally.in_scope()));
    }
    for (standard, total) in standards {
        let Tally { passed, failed, crashed, out_of_scope } = total;
        println!(
            "\n{standard}: {passed} passed, {failed} failed, {crashed} crashed or hung, {out_of_scope} out of scope"
        );
        let files = total.in_scope() + out_of_scope;
        let in_scope = total.percent_of(total.in_scope());
        println!("{in_scope:.2}% of the files in scope, {:.2}% of all {files} files", total.percent_of(files));
    }
}

/// Prints the differences from the expected failures and returns their number; `--update` settles them.
pub fn compare(results: &Results, options: &Options) -> Result<usize> {
    let list = fs::read_to_string(&options.expected).map_err(|e| format!("{}: {e}", options.expected.display()))?;
    let (comments, names): (Vec<_>, Vec<_>) = list.lines().partition(|line| line.starts_with('#'));
    let mut expected = BTreeSet::from_iter(names);
    let mut differences = 0;
    for (name, outcome) in results {
        let (label, why) = match outcome {
            Outcome::Failed(why) => ("FAIL", why),
            Outcome::Crashed(why) => ("CRASH", why),
            Outcome::Passed | Outcome::OutOfScope => {
                if expected.remove(name.as_str()) {
                    differences += 1;
                    println!("NO LONGER FAILS {name}");
                }
                continue;
            }
        };
        if expected.insert(name) {
            differences += 1;
            println!("{label} {name}: {why:.300}");
        } else if options.all_failures {
            println!("{label} (expected) {name}: {why:.300}");
        }
    }
    if options.update {
        let lines = comments.into_iter().chain(expected).flat_map(|line| [line, "\n"]);
        fs::write(&options.expected, lines.collect::<String>())?;
        return Ok(0);
    }
    Ok(differences)
}
