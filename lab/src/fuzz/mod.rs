//! A differential fuzzer for the tiers. `docs/fuzzing.md` says how to use it.
//!
//! A seed gives a program, by the rows of `grammar.txt`. The program runs under `--jitless` and under each variant;
//! any difference is a bug, and is shrunk by cutting the program's tree.

mod coverage;
mod generate;
mod grammar;
mod node;
mod program;
mod run;
mod shrink;

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use coverage::Coverage;
use generate::generate;
use program::Node;
use run::{Difference, Engines};

use crate::cli::Fuzz;
use crate::session::Progress;
use crate::{Error, Result, print, write};

/// What the jobs share.
struct Campaign {
    seeds: Range<u64>,
    progress: Progress,
    coverage: Coverage,
    differences: u64,
}

pub fn run(options: &Fuzz) -> Result<()> {
    let seeds = options.seed..options.seed.saturating_add(options.count);
    if options.print {
        seeds.for_each(|seed| print(generate(seed)));
        return Ok(());
    }
    let progress = Progress::new(options.count as usize);
    let campaign = Mutex::new(Campaign { seeds, progress, coverage: Coverage::default(), differences: 0 });
    std::thread::scope(|scope| {
        let jobs: Vec<_> = (0..options.jobs).map(|_| scope.spawn(|| work(options, &campaign))).collect();
        jobs.into_iter().try_for_each(|job| job.join().expect("no job panics"))
    })?;
    let Campaign { progress, coverage, differences, .. } = campaign.into_inner().expect("no job panics");
    drop(progress);
    print(coverage);
    if differences > 0 { Err(Error::new(format!("{differences} programs showed a difference"))) } else { Ok(()) }
}

fn work(options: &Fuzz, campaign: &Mutex<Campaign>) -> Result<()> {
    let lock = || -> MutexGuard<Campaign> { campaign.lock().expect("no job panics") };
    let mut engines = Engines::new(options)?;
    let next_seed = || {
        let mut campaign = lock();
        let seed = campaign.seeds.next().filter(|_| campaign.differences < options.max_differences)?;
        campaign.progress.step(format!("seed {seed}"));
        Some(seed)
    };
    while let Some(seed) = next_seed() {
        let program = generate(seed);
        let Some(difference) = engines.compare(&program.to_string(), seed)? else {
            let events = engines.events()?;
            lock().coverage.add(&events);
            continue;
        };
        lock().differences += 1;
        let path = options.out.join(format!("{seed}.js"));
        print(format_args!("{}: {difference}", path.display()));
        std::fs::create_dir_all(&options.out)?;
        write(&path, shrunk(&engines, program, difference, Duration::from_secs(options.shrink_time)))?;
    }
    Ok(())
}

/// The smallest program found in the time given, with its difference in a comment.
fn shrunk(engines: &Engines, program: Node, mut difference: Difference, time: Duration) -> String {
    let start = Instant::now();
    let program = shrink::shrink(program, |candidate| {
        let again = (start.elapsed() < time).then(|| engines.reproduce(&candidate.to_string(), &difference));
        let Some(Ok(Some(again))) = again else { return false };
        difference = again;
        true
    });
    let comment: String = difference.to_string().lines().map(|line| format!("// {line}\n")).collect();
    format!("{comment}{program}\n")
}
