//! `inspect`: one run, with the listings of one function.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use upshift_tiering::Tier;

use crate::cli::Workload;
use crate::output::Match;
use crate::profile::{Function, in_millis};
use crate::results::Clock;
use crate::stream::{Line, display_name, display_place, display_tier};
use crate::trial::Runner;
use crate::{Error, Result, files, output, print};

const MOST_SUGGESTIONS: usize = 8;

/// `FILE:LINE`, or `FILE:LINE:COLUMN`.
struct Place<'a> {
    file: &'a str,
    line: u32,
    has_column: bool,
}

impl Place<'_> {
    fn parse(text: &str) -> Option<Place<'_>> {
        let (rest, last) = text.rsplit_once(':')?;
        let last = last.parse().ok()?;
        Some(match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
            Some((file, line)) => Place { file, line, has_column: true },
            None => Place { file: rest, line: last, has_column: false },
        })
    }

    /// Of the functions `around` it: those that begin in its line, and the innermost of the others, unless one of the
    /// first has a name. A line with a callback is as much a line of the function that passes it.
    fn meant<'a>(&self, around: &[&'a Line]) -> Vec<&'a Line> {
        let begins_here = |function: &Line| function.line == self.line && !self.has_column;
        // Top-level code, which has no name, begins where a function at the very start of its file does.
        let start = |function: &Line| (function.line, function.column, !function.function.is_empty());
        let hides = |inner: &Line, outer: &Line| {
            let is_callback = begins_here(inner) && inner.function.is_empty();
            !is_callback && inner.file == outer.file && start(inner) > start(outer)
        };
        let is_meant = |function: &&Line| begins_here(function) || !around.iter().any(|inner| hides(inner, function));
        around.iter().copied().filter(is_meant).collect()
    }
}

/// The engine compares the ends of paths, so one that climbs out of the working folder must be made whole.
fn filter(function: &str) -> String {
    let climbs = |file: &&str| Path::new(file).components().any(|part| part == Component::ParentDir);
    let whole = Place::parse(function).map(|place| place.file).filter(climbs).and_then(|file| {
        Some(format!("{}{}", Path::new(file).canonicalize().ok()?.display(), &function[file.len()..]))
    });
    whole.unwrap_or_else(|| function.into())
}

/// The hottest first.
fn matches<'a>(function: &str, lines: &'a [Line]) -> Vec<Match<'a>> {
    let listings = lines.iter().filter(|line| line.event == "listing" && !line.is_compilation());
    let listings: BTreeMap<_, _> = listings.map(|listing| (listing.function_id, listing)).collect();
    let mut listings: Vec<_> = listings.into_values().collect();
    if let Some(place) = Place::parse(function).filter(|_| listings.iter().all(|listing| listing.function != function))
    {
        listings = place.meant(&listings);
    }
    let times = lines.last().into_iter().flat_map(|summary| &summary.functions);
    let times: BTreeMap<_, _> = times.map(|function| (function.function_id, &function.activity_us)).collect();
    let ms = |listing: &Line| {
        let times = times.get(&listing.function_id).map(|times| in_millis(times)).unwrap_or_default();
        times.values().sum::<f64>() + 0.0
    };
    let mut matches: Vec<_> = listings.into_iter().map(|listing| Match { listing, ms: ms(listing) }).collect();
    // Of two that are as hot, the program's own comes before the engine's.
    matches.sort_by(|a, b| b.ms.total_cmp(&a.ms).then(a.listing.sources.is_empty().cmp(&b.listing.sources.is_empty())));
    matches
}

fn describe(Match { listing, ms }: &Match<'_>, lines: &[Line]) -> String {
    let compilations = lines.iter().filter(|line| line.is_compilation() && line.function_id == listing.function_id);
    let counts = Tier::ALL.map(|tier| {
        format!("{} by {}", compilations.clone().filter(|line| line.tier() == tier).count(), display_tier(tier))
    });
    let place = display_place(&listing.file, listing.line);
    format!("  {} ({place}), {ms:.1} ms: {}", display_name(&listing.function), counts.join(", "))
}

pub fn run(function: &str, out: &Path, workload: &Workload) -> Result<()> {
    let runner = Runner::new(workload, Clock::Virtual)?;
    let [program] = &runner.programs(workload, false)?[..] else {
        return Err(Error::usage("inspect takes one program: a file, or --only NAME"));
    };
    let config = runner.config("upshift", Vec::new())?;
    let flags = ["--record-listings".into(), format!("--filter={}", filter(function))];
    let (sample, lines) = runner.run((program, &config, runner.clock), true, &flags)?;
    if let Some(failure) = sample.failure {
        return Err(Error::new(format!("{} {}: {}", program.subject.name, failure.kind, failure.detail)));
    }
    let matches = matches(function, &lines);
    if matches.is_empty() {
        let functions =
            sample.profile.iter().flat_map(|profile| &profile.functions).filter(|function| function.line > 0);
        let hottest: Vec<_> = functions.map(Function::label).take(MOST_SUGGESTIONS).collect();
        let which = if Place::parse(function).is_some() { "at" } else { "named" };
        return Err(Error::new(format!(
            "no function {which} '{function}' ran; the hottest were:\n  {}",
            hottest.join("\n  ")
        )));
    }
    let (page, shown) = output::inspection(function, &matches, &lines);
    files::refuse_inputs(out, runner.watch().inputs.paths())?;
    if files::has_contents(out) && !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
        return Err(Error::usage(format!("{} is no .html file; it is left as it is", out.display())));
    }
    files::publish(out, page)?;
    print(format_args!("Wrote {}, with the compilations of:", out.display()));
    matches[..shown].iter().for_each(|each| print(describe(each, &lines)));
    if matches.len() > shown {
        print(format_args!("{} colder functions match too. Ask for one by FILE:LINE.", matches.len() - shown));
    }
    Ok(())
}
