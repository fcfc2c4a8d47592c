//! Runs test262 on upshift, with one engine process for each run of a test, so that a crash or a hang costs only it.

#![forbid(unsafe_code)]

mod case;
mod options;
mod report;

use std::process::ExitCode;
use std::sync::Mutex;

use indicatif::ProgressBar;
use walkdir::WalkDir;

use options::Options;
use report::Results;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The paths under `test/` of the tests that were asked for.
fn find_tests(options: &Options) -> Result<Vec<String>> {
    let root = options.checkout.join("test");
    let mut names = Vec::new();
    for entry in WalkDir::new(&root) {
        let name = entry?.path().strip_prefix(&root)?.to_string_lossy().into_owned();
        let is_test = name.ends_with(".js") && !name.contains("_FIXTURE");
        if is_test && options.prefixes.iter().any(|prefix| name.starts_with(prefix)) {
            names.push(name);
        }
    }
    match options.prefixes.iter().find(|&prefix| !names.iter().any(|name| name.starts_with(prefix))) {
        Some(prefix) => Err(format!("no test's path starts with {prefix}").into()),
        None => Ok(names),
    }
}

fn run_tests(options: &Options, names: Vec<String>) -> Results {
    let progress = ProgressBar::new(names.len() as u64);
    let queue = Mutex::new(names);
    let next = || queue.lock().expect("no worker panics").pop();
    let work = || {
        let results = std::iter::from_fn(next).map(|name| {
            let outcome = case::run(options, &options.checkout.join("test").join(&name));
            progress.inc(1);
            (name, outcome)
        });
        results.collect::<Vec<_>>()
    };
    let results = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..options.jobs.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no worker panics")).collect()
    });
    progress.finish_and_clear();
    results
}

fn run() -> Result<()> {
    let options = Options::from_command_line()?;
    let results = run_tests(&options, find_tests(&options)?);
    let differences = report::compare(&results, &options)?;
    report::print_summary(&results, options.depth);
    if differences > 0 {
        return Err(format!("{differences} results differ from the expected failures; --update accepts them").into());
    }
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
