//! From the oracle's CSV to a policy: for each tier, a decision tree that gives a function its threshold.
//!
//! The oracle knows how long each function will live, and a policy does not. So the tree is not taught to copy its choices.
//! A leaf takes the threshold with which its functions have gained most in all, each as a part of its program's time. A
//! split must pay in most programs, which keeps the tree from learning one of them by heart.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use upshift_tiering::Tier;
use upshift_tiering::policy::thresholds::NEVER;

use super::decisions::{FEATURE, GAIN, VERSION};
use super::lowest_rung;
use crate::{Error, Result, read};

/// A feature is cut at so many quantiles.
const CUTS: usize = 16;
/// The part of the time that a split must save, on average over the programs.
const LEAST_GAIN: f64 = 0.0005;
/// The part of the programs in which it must pay, among those that it changes.
const LEAST_AGREEMENT: f64 = 0.75;

/// One function, on its way to one tier.
struct Example {
    program: String,
    tier: Tier,
    features: BTreeMap<String, f64>,
    /// By threshold, as a part of the program's time.
    gains: BTreeMap<u32, f64>,
}

/// It goes into the script as it is.
fn is_feature(column: &str) -> bool {
    let is_name = |name: &str| name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric());
    column.strip_prefix(FEATURE).is_some_and(|path| path.split('.').all(is_name))
}

impl Example {
    fn parse(row: &BTreeMap<String, String>) -> std::result::Result<Example, String> {
        let cell = |column: &str| row.get(column).ok_or_else(|| format!("there is no column {column}"));
        let number = |column: &str| {
            let text = cell(column)?;
            let value = text.parse().ok().filter(|value: &f64| value.is_finite());
            value.ok_or_else(|| format!("expected a number for {column}, not '{text}'"))
        };
        if cell("version")? != VERSION {
            return Err(format!("this upshift reads version {VERSION}, not '{}'", cell("version")?));
        }
        let program_ms = Some(number("program_ms")?).filter(|&ms| ms > 0.0).ok_or("program_ms must be above 0")?;
        let tier = Tier::named(cell("tier")?).ok_or("the tier must be maglev or turbofan")?;
        let mut example =
            Example { program: cell("program")?.clone(), tier, features: BTreeMap::new(), gains: BTreeMap::new() };
        for (column, text) in row {
            if is_feature(column) {
                example.features.insert(column.clone(), number(column)?);
            } else if let Some(rung) = column.strip_prefix(GAIN).filter(|_| !text.is_empty()) {
                let rung = if rung == "never" { Ok(NEVER) } else { rung.parse() };
                example
                    .gains
                    .insert(rung.map_err(|_| format!("{column} names no threshold"))?, number(column)? / program_ms);
            }
        }
        Ok(example)
    }
}

fn read_examples(path: &Path) -> Result<Vec<Example>> {
    let text = read(path)?;
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
    let rows = (2..).zip(reader.deserialize());
    let examples = rows.map(|(line, row)| {
        let example = row.map_err(|error| error.to_string()).and_then(|row| Example::parse(&row));
        example.map_err(|problem| Error::new(format!("{}:{line}: {problem}", path.display())))
    });
    examples.collect()
}

enum Tree {
    Leaf(u32),
    Split { feature: String, cut: f64, below: Box<Tree>, rest: Box<Tree> },
}

/// What all of one tier's examples have.
struct Learner<'a> {
    features: Vec<&'a str>,
    rungs: Vec<u32>,
    programs: usize,
}

/// The keys of a field that every example has.
fn shared<'a, K: Ord, V: 'a>(examples: &[&'a Example], field: fn(&Example) -> &BTreeMap<K, V>) -> Vec<&'a K> {
    let is_shared = |key: &&K| examples.iter().all(|example| field(example).contains_key(key));
    examples.first().into_iter().flat_map(|first| field(first).keys()).filter(is_shared).collect()
}

fn divide<'a>(examples: &[&'a Example], feature: &str, cut: f64) -> (Vec<&'a Example>, Vec<&'a Example>) {
    examples.iter().partition(|example| example.features[feature] < cut)
}

impl Learner<'_> {
    /// Among equals, the one that compiles least.
    fn best_rung(&self, examples: &[&Example]) -> u32 {
        let total = |rung: &u32| examples.iter().map(|example| example.gains[rung]).sum::<f64>() + 0.0;
        self.rungs.iter().copied().max_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(NEVER)
    }

    /// What the examples gain if each side has a threshold of its own, unless that is too little to trust.
    fn worth(&self, examples: &[&Example], whole: u32, feature: &str, cut: f64) -> Option<f64> {
        let mut by_program = BTreeMap::<&str, f64>::new();
        for side in <[_; 2]>::from(divide(examples, feature, cut)) {
            let rung = self.best_rung(&side);
            for example in side {
                *by_program.entry(&example.program).or_default() += example.gains[&rung] - example.gains[&whole];
            }
        }
        let gain: f64 = by_program.values().sum();
        let winners = by_program.values().filter(|&&gain| gain > 0.0).count();
        let changed = by_program.values().filter(|&&gain| gain != 0.0).count();
        let is_agreed = winners as f64 >= changed as f64 * LEAST_AGREEMENT && winners * 2 > self.programs;
        (is_agreed && gain >= LEAST_GAIN * self.programs as f64).then_some(gain)
    }

    fn grow(&self, examples: &[&Example], depth: u32) -> Tree {
        let whole = self.best_rung(examples);
        let mut splits = Vec::new();
        for &feature in self.features.iter().filter(|_| depth > 0) {
            let mut values: Vec<_> = examples.iter().map(|example| example.features[feature]).collect();
            values.sort_by(f64::total_cmp);
            let mut cuts: Vec<_> = (1..CUTS).map(|nth| values[nth * values.len() / CUTS]).collect();
            cuts.dedup();
            splits.extend(
                cuts.into_iter().filter_map(|cut| Some((self.worth(examples, whole, feature, cut)?, feature, cut))),
            );
        }
        let Some((_, feature, cut)) = splits.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Tree::Leaf(whole);
        };
        let [below, rest] =
            <[_; 2]>::from(divide(examples, feature, cut)).map(|side| self.grow(&side, depth - 1).into());
        Tree::Split { feature: feature.into(), cut, below, rest }
    }
}

/// A tier for which there is no example is never chosen.
fn learn(all: &[Example], tier: Tier, depth: u32) -> Result<Tree> {
    let examples: Vec<_> = all.iter().filter(|example| example.tier == tier && !example.gains.is_empty()).collect();
    if examples.is_empty() {
        return Ok(Tree::Leaf(NEVER));
    }
    let learner = Learner {
        features: shared(&examples, |example| &example.features).into_iter().map(String::as_str).collect(),
        // A function may run for ever, so never to compile it could cost without bound.
        rungs: shared(&examples, |example| &example.gains).into_iter().copied().filter(|&rung| rung != NEVER).collect(),
        programs: examples.iter().map(|example| &example.program).collect::<BTreeSet<_>>().len(),
    };
    if learner.rungs.len() < 2 {
        return Err(Error::new(format!(
            "no two thresholds were tried for {}; give the oracle more --steps",
            tier.name()
        )));
    }
    Ok(learner.grow(&examples, depth))
}

impl Tree {
    fn write(&self, script: &mut String, indent: &str) {
        match self {
            Tree::Leaf(NEVER) => _ = writeln!(script, "{indent}return Infinity;"),
            Tree::Leaf(threshold) => _ = writeln!(script, "{indent}return {threshold};"),
            Tree::Split { feature, cut, below, rest } => {
                _ = writeln!(script, "{indent}if ({feature} < {cut}) {{");
                below.write(script, &format!("{indent}  "));
                _ = writeln!(script, "{indent}}}");
                rest.write(script, indent);
            }
        }
    }
}

/// The text of the policy that the files teach.
pub fn script(files: &[PathBuf], depth: u32) -> Result<String> {
    let mut examples = Vec::new();
    for file in files {
        examples.extend(read_examples(file)?);
    }
    if examples.iter().all(|example| example.gains.is_empty()) {
        return Err(Error::new("the files hold no gains of any function; `lab oracle --decisions` writes them"));
    }
    let programs: BTreeSet<_> = examples.iter().map(|example| example.program.escape_default().to_string()).collect();
    let mut script =
        format!("// Made by `upshift lab learn` from the oracle's runs of: {}.\n", Vec::from_iter(programs).join(", "));
    for tier in Tier::ALL {
        _ = writeln!(script, "\nfunction {}Threshold(f) {{", tier.name());
        learn(&examples, tier, depth)?.write(&mut script, "  ");
        script += "}\n";
    }
    let rule = |tier: Tier| format!("{0}: {{ choose: {0}Threshold, at: {1} }}", tier.name(), lowest_rung(tier));
    _ = writeln!(script, "\nconst RULES = {{ {} }};\n", Tier::ALL.map(rule).join(", "));
    Ok(script + include_str!("../../js/learned-policy.js"))
}
