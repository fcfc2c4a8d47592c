//! A differential fuzzer for the tiers. `docs/fuzzing.md` says how to use it.
//!
//! A seed gives one long program and a batch of short ones, by the rows of `grammar.txt` and `short.txt`. They run
//! under `--jitless` and under some variants; any difference is a bug, and is shrunk by cutting the program's tree.
//!
//! | module | its job |
//! | --- | --- |
//! | `grammar`, `generate`, `prelude`, `program` | from a seed to programs |
//! | `engine`, `batch`, `node` | running them |
//! | `variants`, `compare` | under which flags, and whether the runs agree |
//! | `shrink`, `findings`, `coverage` | what is kept and told |

mod batch;
mod compare;
mod coverage;
mod engine;
mod findings;
mod generate;
mod grammar;
mod node;
mod prelude;
mod program;
mod shrink;
mod variants;

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use compare::{Difference, Judge};
use coverage::Coverage;
use findings::{Findings, Kind, Treatment};
use program::{Node, Program};

use crate::cli::{Fuzz, Size};
use crate::session::Progress;
use crate::{Error, Result, files, print};

const DEFAULT_COUNT: u64 = 100;

struct Campaign<'a> {
    options: &'a Fuzz,
    start: Instant,
    shared: Mutex<Shared>,
}

/// What the jobs change.
struct Shared {
    seeds: Range<u64>,
    progress: Progress,
    /// How many steps of the progress have begun: seeds, or with `--minutes` seconds.
    steps: u64,
    agreed_long: u64,
    agreed_short: u64,
    coverage: Coverage,
    findings: Findings,
}

pub fn run(options: &Fuzz) -> Result<()> {
    let is_unlimited = options.minutes.is_some() && !options.print;
    let count = options.count.unwrap_or(if is_unlimited { u64::MAX } else { DEFAULT_COUNT });
    let seeds = options.seed..options.seed.saturating_add(count);
    if options.print {
        let size = options.only.unwrap_or(Size::Long);
        seeds.flat_map(|seed| programs(size, seed)).for_each(|program| print(program.tree));
        return Ok(());
    }
    let shared = Shared {
        seeds,
        progress: Progress::new(options.minutes.map_or(count, |time| time.as_secs()) as usize),
        steps: 0,
        agreed_long: 0,
        agreed_short: 0,
        coverage: Coverage::default(),
        findings: Findings::default(),
    };
    let campaign = Campaign { options, start: Instant::now(), shared: Mutex::new(shared) };
    std::thread::scope(|scope| {
        let jobs: Vec<_> = (0..options.jobs).map(|_| scope.spawn(|| campaign.work())).collect();
        jobs.into_iter().try_for_each(|job| job.join().expect("no job panics"))
    })?;
    let Shared { progress, agreed_long, agreed_short, coverage, findings, .. } =
        campaign.shared.into_inner().expect("no job panics");
    drop(progress);
    print(format!("{agreed_long} long and {agreed_short} short programs agreed.\n{coverage}{findings}").trim_end());
    match findings.count() {
        0 => Ok(()),
        count => Err(Error::new(format!("{count} programs showed a difference"))),
    }
}

fn programs(size: Size, seed: u64) -> Vec<Program> {
    match size {
        Size::Long => vec![generate::long_program(seed)],
        Size::Short => generate::short_programs(seed),
    }
}

impl Campaign<'_> {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().expect("no job panics")
    }

    fn has_found_enough(&self) -> bool {
        self.options.max_differences.is_some_and(|most| self.lock().findings.count() >= most)
    }

    fn next_seed(&self) -> Option<u64> {
        let elapsed = self.start.elapsed();
        if self.has_found_enough() || self.options.minutes.is_some_and(|time| elapsed >= time) {
            return None;
        }
        let mut shared = self.lock();
        let seed = shared.seeds.next()?;
        let due = if self.options.minutes.is_some() { elapsed.as_secs() } else { shared.steps + 1 };
        while shared.steps < due {
            shared.steps += 1;
            shared.progress.step(format!("seed {seed}"));
        }
        Some(seed)
    }

    fn work(&self) -> Result<()> {
        let mut judge = Judge::new(self.options)?;
        while let Some(seed) = self.next_seed() {
            for size in [Size::Long, Size::Short] {
                if self.options.only.is_none_or(|only| only == size) && !self.has_found_enough() {
                    self.try_seed(&mut judge, size, seed)?;
                }
            }
        }
        Ok(())
    }

    fn try_seed(&self, judge: &mut Judge, size: Size, seed: u64) -> Result<()> {
        let start = Instant::now();
        let programs = programs(size, seed);
        let differences = judge.compare(&programs, size, seed)?;
        self.lock().findings.searching += start.elapsed();
        for (index, difference) in differences.into_iter().enumerate() {
            match (difference, size) {
                (Some(_), _) if self.has_found_enough() => break,
                (Some(difference), _) => {
                    self.report(judge, &programs[difference.first_in_process..=index], difference)?
                }
                (None, Size::Short) => self.lock().agreed_short += 1,
                (None, Size::Long) => {
                    let events = judge.events()?;
                    let mut shared = self.lock();
                    shared.agreed_long += 1;
                    shared.coverage.add(&events);
                }
            }
        }
        Ok(())
    }

    /// The last of `process`, the programs that one process ran, has shown `difference`.
    fn report(&self, judge: &Judge, process: &[Program], mut difference: Difference) -> Result<()> {
        let program = process.last().expect("a program has run");
        let start = Instant::now();
        let mut script = program.tree.clone();
        let mut kind = Kind { symptom: difference.symptom(), theme: program.theme };
        // Forced exits and collections are counted through a batch, and a damaged heap may fail a later program.
        if process.len() > 1 && judge.reproduce(&script.to_string(), &difference, difference.timeout)?.is_none() {
            script = batch::script(process);
            kind.theme = "batch";
        }
        let treatment = self.lock().findings.add(&kind);
        let limit = Duration::from_secs(self.options.shrink_time);
        let time = match treatment {
            Treatment::Count => return Ok(()),
            // No search is waiting.
            _ if self.options.count == Some(1) || self.has_found_enough() => limit,
            Treatment::Shrink(time) => time.min(limit),
            Treatment::Save => Duration::ZERO,
        };
        let path = self.options.out.join(format!("{}.js", program.name));
        print(format_args!("{}: {difference}", path.display()));
        if !time.is_zero() {
            (script, difference) = shrunk(judge, script, difference, time)?;
        }
        let comment: String = difference.to_string().lines().map(|line| format!("// {line}\n")).collect();
        let script = script.to_string();
        std::fs::create_dir_all(&self.options.out)?;
        files::publish(&path, format!("{comment}{script}\n"))?;
        let findings = &mut self.lock().findings;
        findings.shrinking += start.elapsed();
        findings.note_file(kind, path, script.len());
        Ok(())
    }
}

/// The smallest script found in the time given, and its difference.
fn shrunk(judge: &Judge, script: Node, original: Difference, time: Duration) -> Result<(Node, Difference)> {
    let start = Instant::now();
    // Each cut that keeps a hang costs the whole limit, so cuts get a shorter one.
    let timeout = if original.is_hang() { original.timeout / 10 } else { original.timeout };
    let mut latest = original.clone();
    let small = shrink::shrink(script.clone(), |candidate| {
        let again = (start.elapsed() < time).then(|| judge.reproduce(&candidate.to_string(), &original, timeout))?;
        let Some(again) = again.ok()? else { return Some(false) };
        latest = again;
        Some(true)
    });
    let is_only_slow = original.is_hang()
        && small != script
        && judge.reproduce(&small.to_string(), &original, original.timeout)?.is_none();
    Ok(if is_only_slow { (script, original) } else { (small, latest) })
}
