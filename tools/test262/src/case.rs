//! One test262 file, run as the suite's INTERPRETING.md asks.

use std::path::Path;
use std::time::Instant;

use assert_cmd::Command;
use yaml_rust2::{Yaml, YamlLoader};

use crate::options::Options;

const OUT_OF_SCOPE: &str = include_str!("../out-of-scope.txt");

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Passed,
    OutOfScope,
    /// With the first line of the error.
    Failed(String),
    /// The engine panicked, died of a signal or hung.
    Crashed(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    AsWritten,
    Strict,
    Module,
}

/// The YAML between `/*---` and `---*/`.
struct Metadata(Yaml);

impl Metadata {
    fn parse(source: &str) -> Option<Metadata> {
        let yaml = source.split_once("/*---")?.1.split_once("---*/")?.0;
        YamlLoader::load_from_str(yaml).ok()?.pop().map(Metadata)
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0[key].as_vec().into_iter().flatten().filter_map(Yaml::as_str)
    }

    fn has_flag(&self, name: &str) -> bool {
        self.list("flags").any(|flag| flag == name)
    }

    fn is_in_scope(&self) -> bool {
        // The shell's agent can block.
        !self.has_flag("CanBlockIsFalse")
            && !self.list("features").any(|feature| OUT_OF_SCOPE.lines().any(|line| line == feature))
    }

    fn modes(&self) -> &'static [Mode] {
        if self.has_flag("module") {
            &[Mode::Module]
        } else if self.has_flag("onlyStrict") {
            &[Mode::Strict]
        } else if self.has_flag("noStrict") || self.has_flag("raw") {
            &[Mode::AsWritten]
        } else {
            &[Mode::AsWritten, Mode::Strict]
        }
    }

    fn harness_files(&self) -> Vec<&str> {
        if self.has_flag("raw") {
            return Vec::new();
        }
        let for_async = self.has_flag("async").then_some("doneprintHandle.js");
        ["assert.js", "sta.js"].into_iter().chain(for_async).chain(self.list("includes")).collect()
    }

    /// Judges a run that ended by itself. The phase of an expected error needs no check: a test that must not be
    /// evaluated begins by throwing something else.
    fn judge(&self, status: Option<i32>, stdout: &str, stderr: &str) -> Outcome {
        let error = error_line(stderr);
        match (status, self.0["negative"]["type"].as_str()) {
            (Some(0), Some(expected)) => Outcome::Failed(format!("expected {expected}, but nothing was thrown")),
            (Some(0), None) if self.has_flag("async") => judge_async(stdout),
            (Some(0), None) => Outcome::Passed,
            (Some(1), Some(expected)) if error.split(':').next() == Some(expected) => Outcome::Passed,
            (Some(1), _) => Outcome::Failed(error.into()),
            _ => Outcome::Crashed(stderr.trim().lines().take(2).collect::<Vec<_>>().join(" ")),
        }
    }
}

fn judge_async(stdout: &str) -> Outcome {
    match stdout.lines().find_map(|line| line.strip_prefix("Test262:AsyncTestFailure:")) {
        Some(error) => Outcome::Failed(error.into()),
        None if stdout.lines().any(|line| line == "Test262:AsyncTestComplete") => Outcome::Passed,
        None => Outcome::Failed("$DONE was never called".into()),
    }
}

/// The line that names an uncaught error, which follows the quoted source line if there is one.
fn error_line(stderr: &str) -> &str {
    let report = stderr.split_once("^\n\n").map_or(stderr, |(_, report)| report);
    let line = report.lines().next().unwrap_or_default();
    line.strip_prefix("Uncaught ").unwrap_or(line)
}

fn run_in_mode(options: &Options, path: &Path, source: &str, metadata: &Metadata, mode: Mode) -> Outcome {
    let mut command = Command::new(&options.engine);
    command.args(["--shell", "--no-arguments", "--ignore-unhandled-promises"]).args(&options.engine_flags);
    command.args(metadata.harness_files().iter().map(|file| options.checkout.join("harness").join(file)));
    // From the test's own folder, a script on standard input finds the files that it imports.
    command.current_dir(path.parent().expect("a test is in a folder")).timeout(options.timeout);
    match mode {
        Mode::AsWritten => command.arg(path),
        Mode::Strict => command.arg("-").write_stdin(format!("\"use strict\";\n{source}")),
        Mode::Module => command.arg("--module").arg(path),
    };
    let start = Instant::now();
    let output = match command.output() {
        Ok(output) => output,
        Err(error) => return Outcome::Crashed(format!("cannot run the engine: {error}")),
    };
    if output.status.code().is_none() && start.elapsed() >= options.timeout {
        return Outcome::Crashed(format!("no answer in {} s", options.timeout.as_secs()));
    }
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    match metadata.judge(output.status.code(), &stdout, &stderr) {
        Outcome::Failed(why) if mode == Mode::Strict => Outcome::Failed(format!("{why} (strict mode)")),
        Outcome::Crashed(why) => Outcome::Crashed(format!("{why} ({})", output.status)),
        outcome => outcome,
    }
}

/// Runs the file in every mode that it asks for, until one fails.
pub fn run(options: &Options, path: &Path) -> Outcome {
    let source = match std::fs::read_to_string(path) {
        Ok(source) => source,
        Err(error) => return Outcome::Failed(format!("cannot read the test: {error}")),
    };
    let Some(metadata) = Metadata::parse(&source) else { return Outcome::Failed("unreadable metadata".into()) };
    if !metadata.is_in_scope() {
        return Outcome::OutOfScope;
    }
    let mut outcomes = metadata.modes().iter().map(|&mode| run_in_mode(options, path, &source, &metadata, mode));
    outcomes.find(|outcome| *outcome != Outcome::Passed).unwrap_or(Outcome::Passed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn metadata(yaml: &str) -> Metadata {
        Metadata::parse(&format!("// text\n/*---\n{yaml}\n---*/")).unwrap()
    }

    #[test]
    fn metadata_chooses_modes_and_harness() {
        let test = metadata("flags: [async, onlyStrict]\nincludes:\n  - a.js\nfeatures: [Symbol]");
        assert_eq!(test.modes(), [Mode::Strict]);
        assert_eq!(test.harness_files(), ["assert.js", "sta.js", "doneprintHandle.js", "a.js"]);
        assert!(test.is_in_scope() && !metadata("features: [decorators]").is_in_scope());
    }

    #[test]
    fn a_negative_test_needs_the_right_error() {
        let test = metadata("negative:\n  phase: parse\n  type: SyntaxError");
        assert_eq!(test.judge(Some(1), "", "a.js:1:1\n)\n^\n\nSyntaxError: no\n"), Outcome::Passed);
        let quoting = "a.js:1:1\nSyntaxError: x\n^\n\nTypeError: no\n";
        assert_eq!(test.judge(Some(1), "", quoting), Outcome::Failed("TypeError: no".into()));
        assert!(matches!(test.judge(Some(0), "", ""), Outcome::Failed(_)));
        assert!(matches!(test.judge(None, "", "SyntaxError: no"), Outcome::Crashed(_)));
    }

    #[test]
    fn an_async_test_must_report() {
        let test = metadata("flags: [async]");
        assert_eq!(test.judge(Some(0), "Test262:AsyncTestComplete\n", ""), Outcome::Passed);
        assert!(matches!(test.judge(Some(0), "", ""), Outcome::Failed(_)));
    }
}
