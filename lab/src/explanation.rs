//! A run in words: its slow paths, and the story of each hot function.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use upshift_tiering::Tier;

use crate::profile::in_millis;
use crate::stream::{FunctionId, Line, Site, display_name, display_place, display_tier, millis};

/// Below this share of the time, a function is explained only if it has ticked.
const HOT_SHARE: f64 = 0.01;
/// Below this share, a slow path is only counted.
const SLOW_SHARE: f64 = 0.005;
const MOST_STEPS: usize = 30;
const MOST_QUOTED: usize = 120;

struct Story<'a> {
    subject: &'a Line,
    times: BTreeMap<String, f64>,
    events: Vec<&'a Line>,
    inlined_into: Vec<&'a str>,
}

impl Story<'_> {
    fn ms(&self) -> f64 {
        self.times.values().sum::<f64>() + 0.0
    }

    fn last(&self, kind: &str) -> Option<&Line> {
        self.events.iter().rev().copied().find(|event| event.event == kind)
    }

    /// The kind of the last event about the code of that tier for the function's entry.
    fn state(&self, tier: Tier) -> Option<&str> {
        let kinds = self.events.iter().filter(|event| !event.osr && event.tier() == tier).map(|event| &*event.event);
        kinds.rev().find(|kind| ["marked", "install", "deopt", "compile-failed"].contains(kind))
    }

    /// It is marked for the tier, but has needed that tier's code only for a loop.
    fn waits_in_loop(&self, tier: Tier) -> bool {
        let is_entry = |event: &&Line| event.event == "osr-entry" && event.tier() == tier;
        self.state(tier) == Some("marked") && self.events.iter().any(is_entry)
    }
}

/// The time of each activity, with as much of `native` under the names of the tiers as is known to be theirs.
pub fn times(line: &Line) -> BTreeMap<String, f64> {
    let mut micros = line.activity_us.clone();
    micros.remove("recording");
    for (tier, &time) in &line.native_us {
        micros.entry("native".into()).and_modify(|native| *native = native.saturating_sub(time));
        micros.insert(tier.clone(), time);
    }
    in_millis(&micros)
}

/// Such as `turbofan 80%, interpreter 20%`.
fn shares(times: &BTreeMap<String, f64>) -> String {
    let total: f64 = times.values().sum();
    let mut parts: Vec<_> = times.iter().filter(|(_, ms)| **ms > total / 200.0).collect();
    parts.sort_by(|a, b| b.1.total_cmp(a.1));
    parts.iter().map(|(what, ms)| format!("{what} {:.0}%", *ms / total * 100.0)).collect::<Vec<_>>().join(", ")
}

fn place(site: &Site) -> String {
    display_place(&site.file, site.line)
}

/// The time of a run, without what the counting of its slow paths took.
pub fn total_ms(summary: &Line) -> f64 {
    summary.ms() - summary.activity_us.get("recording").copied().map_or(0.0, millis)
}

/// Where the time went, and the slow paths that took most of it. `folder` is where the program ran, if not here.
pub fn overview(lines: &[Line], folder: Option<&Path>, top: usize) -> String {
    let summary = &lines[lines.len() - 1];
    let total = total_ms(summary);
    let mut teller = Teller::new(folder);
    _ = writeln!(teller.text, "{total:.1} ms: {}", shares(&times(summary)));
    let mut paths: Vec<_> = summary.slow_paths.iter().collect();
    paths.sort_by(|a, b| b.ms().total_cmp(&a.ms()));
    let shown = paths.iter().take(top).take_while(|path| path.ms() > SLOW_SHARE * total).count();
    for path in &paths[..shown] {
        let reason = Some(path.reason()).filter(|reason| !reason.is_empty()).map(|reason| format!(": {reason}"));
        let share = path.ms() / total * 100.0;
        teller.say(Some(path.ms()), &format!("{share:.0}% in {}{}", path.label(), reason.unwrap_or_default()));
        teller.quote(&path.site);
        teller.say(None, &format!("  {}", path.origins()));
    }
    let rest: f64 = paths[shown..].iter().map(|path| path.ms()).sum();
    if rest > SLOW_SHARE * total {
        teller.say(Some(rest), &format!("{:.0}% in {} other slow paths", rest / total * 100.0, paths.len() - shown));
    }
    teller.text
}

/// The [`overview`], and then the stories.
pub fn explain(lines: &[Line], folder: Option<&Path>, top: usize) -> String {
    let config = &lines[0];
    let summary = &lines[lines.len() - 1];
    let mut stories = BTreeMap::<FunctionId, Story<'_>>::new();
    let inlined = lines.iter().flat_map(|outer| outer.inlined.iter().map(move |inner| (inner, Some(outer))));
    for (line, outer) in lines.iter().chain(&summary.functions).map(|line| (line, None)).chain(inlined) {
        let Some(id) = line.function_id else { continue };
        let blank = || Story { subject: line, times: BTreeMap::new(), events: Vec::new(), inlined_into: Vec::new() };
        let story = stories.entry(id).or_insert_with(blank);
        match outer.map(|outer| display_name(&outer.function)) {
            Some(outer) if !story.inlined_into.contains(&outer) => story.inlined_into.push(outer),
            Some(_) => {}
            None if line.event.is_empty() => story.times = times(line),
            None => story.events.push(line),
        }
    }
    let is_hot = |story: &Story<'_>| {
        let compiling: f64 = ["parser", "compilers"].iter().filter_map(|&name| story.times.get(name)).sum();
        let takes_time = story.ms() - compiling >= HOT_SHARE * total_ms(summary);
        takes_time || story.last("tick").is_some()
    };
    let mut stories: Vec<_> = stories.into_values().filter(is_hot).collect();
    stories.sort_by(|a, b| b.ms().total_cmp(&a.ms()));

    let mut teller = Teller { text: overview(lines, folder, top), ..Teller::new(folder) };
    stories.iter().take(top).for_each(|story| teller.tell(story, total_ms(summary), config));
    if stories.len() > top {
        _ = writeln!(teller.text, "\n{} more functions are hot: see --top", stories.len() - top);
    }
    teller.text
}

struct Teller<'a> {
    text: String,
    folder: &'a Path,
    files: BTreeMap<String, String>,
}

impl<'a> Teller<'a> {
    fn new(folder: Option<&'a Path>) -> Teller<'a> {
        Teller { text: String::new(), folder: folder.unwrap_or(Path::new("")), files: BTreeMap::new() }
    }

    fn say(&mut self, time: Option<f64>, words: &str) {
        _ = writeln!(self.text, "  {:>10}  {words}", time.map(|ms| format!("{ms:.1} ms")).unwrap_or_default());
    }

    fn quote(&mut self, site: &Site) {
        let read = || crate::read(&self.folder.join(&site.file)).unwrap_or_default();
        let text = self.files.entry(site.file.clone()).or_insert_with(read);
        let Some(line) = text.lines().nth((site.line as usize).wrapping_sub(1)) else { return };
        // A minified file is one long line.
        let skipped = if line.len() > MOST_QUOTED { (site.column as usize).saturating_sub(MOST_QUOTED / 2) } else { 0 };
        let shown: String = line.chars().skip(skipped).take(MOST_QUOTED).collect();
        self.say(None, &format!("  {} | {}", site.line, shown.trim()));
    }

    fn tell(&mut self, story: &Story<'_>, total_ms: f64, config: &Line) {
        let Line { function, file, line, .. } = story.subject;
        let name = display_name(function);
        let at = display_place(file, *line);
        let share = story.ms() / total_ms * 100.0;
        _ = writeln!(
            self.text,
            "\n{name} ({at}): {:.1} ms, {share:.0}% of the run; {}",
            story.ms(),
            shares(&story.times)
        );
        if !story.inlined_into.is_empty() {
            self.say(None, &format!("inlined into {}, where that time is counted", story.inlined_into.join(", ")));
        }
        let mut tick = None;
        let mut steps = 0;
        for (index, &event) in story.events.iter().enumerate() {
            tick = Some(event).filter(|event| event.event == "tick").or(tick);
            let words = if event.event == "exit" { exits(&story.events, index) } else { step(event, tick, config) };
            let Some(words) = words else { continue };
            steps += 1;
            if steps <= MOST_STEPS {
                self.say(Some(event.ms()), &words);
                event.site.iter().filter(|_| event.event == "deopt").for_each(|site| self.quote(site));
            }
        }
        if steps > MOST_STEPS {
            self.say(None, &format!("and {} more such steps", steps - MOST_STEPS));
        }
        if let Some(words) = why_not(story, config) {
            self.say(None, &words);
        }
        let saturated = story.events.iter().filter(|event| event.to.contains("megamorphic"));
        for site in saturated.filter_map(|event| event.site.as_ref()).take(3) {
            self.say(None, &format!("too many shapes or targets for a fast path at {}", place(site)));
            self.quote(site);
        }
    }
}

/// A function that is too large is given up before any compiler has seen it, whichever tier was asked for.
fn size_refusal(event: &Line, config: &Line) -> Option<String> {
    let flag = "max-optimized-bytecode-size";
    let limit = config.flags[flag].as_u64().filter(|_| event.reason.ends_with(" bytes of bytecode"))?;
    Some(format!("it stays in the interpreter: {}, and no tier takes more than {limit} (--{flag})", event.reason))
}

fn step(event: &Line, tick: Option<&Line>, config: &Line) -> Option<String> {
    let what = if event.osr { "a loop" } else { "it" };
    let tier = display_tier(event.tier());
    Some(match event.event.as_str() {
        "marked" => {
            let counts = tick.map(|Line { ticks, invocations, back_edges, .. }| {
                format!(", at stable tick {}, after {invocations} calls and {back_edges} back edges", ticks + 1)
            });
            format!("{what} was marked: {}{}, for {tier}", event.reason, counts.unwrap_or_default())
        }
        "compile" => {
            let inlined: Vec<_> = event.inlined.iter().map(|inner| display_name(&inner.function)).collect();
            let inlining =
                if inlined.is_empty() { String::new() } else { format!(", inlining {}", inlined.join(", ")) };
            match event.tier() {
                Tier::Maglev => format!("{what} got quick code, in {:.2} ms{inlining}", event.compile_ms()),
                Tier::TurboFan => format!("{what} was optimized, in {:.1} ms{inlining}", event.compile_ms()),
            }
        }
        "compile-failed" if let Some(words) = size_refusal(event, config) => words,
        "compile-failed" => format!("{tier} could not compile {what}: {}", event.reason),
        "deopt" => {
            let loss = if event.tier() == Tier::Maglev { "lost its quick code" } else { "was deoptimized" };
            let mut words = format!("{what} {loss} ({}): {}", event.kind, event.reason);
            words.extend(event.site.iter().map(|site| format!(" at {}", place(site))));
            words.extend(event.expected.iter().map(|expected| format!("; expected {expected}")));
            words.extend(event.actual.iter().map(|actual| format!("; found {actual}")));
            words
        }
        _ => return None,
    })
}

/// The exit at `index` and all like it until code of its tier comes or goes, unless an earlier one has stood for them.
fn exits(events: &[&Line], index: usize) -> Option<String> {
    let exit = events[index];
    let is_same_code = |event: &&&Line| !matches!(&*event.event, "install" | "deopt") || event.tier() != exit.tier();
    if events[..index].iter().rev().take_while(is_same_code).any(|event| event.is_same_exit(exit)) {
        return None;
    }
    let count = events[index..].iter().take_while(is_same_code).filter(|event| event.is_same_exit(exit)).count();
    let calls = if count == 1 { "a call".into() } else { format!("{count} calls") };
    let at = exit.site.as_ref().map(|site| format!(" at {}", place(site))).unwrap_or_default();
    Some(format!("{calls} left {}'s code, which was kept: {}{at}", display_tier(exit.tier()), exit.reason))
}

/// Why the function is not in TurboFan's code at the end, if it is not.
fn why_not(story: &Story<'_>, config: &Line) -> Option<String> {
    if !story.times.contains_key("interpreter") && story.events.is_empty() {
        return None;
    }
    let has_quick_code = story.state(Tier::Maglev) == Some("install") || story.waits_in_loop(Tier::Maglev);
    let why = match (story.state(Tier::TurboFan), story.last("tick")) {
        (Some("install" | "compile-failed"), _) => return None,
        _ if story.last("compile-failed").is_some_and(|event| size_refusal(event, config).is_some()) => return None,
        _ if config.flags["jitless"] == true => "--jitless is set".into(),
        _ if config.flags["opt"] == false => "--no-opt is set".into(),
        _ if config.flags["turbofan"] == false && has_quick_code => "--no-turbofan is set".into(),
        _ if story.waits_in_loop(Tier::TurboFan) => return None,
        (Some("marked"), _) => "the program ended before its code was ready".into(),
        (_, None) => "it never ran enough bytecode for a tick".into(),
        (_, Some(tick)) => {
            let is_maglev_next = config.flags["maglev"] == true
                && !has_quick_code
                && story.state(Tier::Maglev) != Some("compile-failed");
            ticks_so_far(story, tick, if is_maglev_next { " toward quick code" } else { "" })
        }
    };
    let again = if story.state(Tier::TurboFan) == Some("deopt") { " again" } else { "" };
    Some(format!("{}not optimized{again}: {why}", if has_quick_code { "in quick code, and " } else { "" }))
}

/// How far the function has come toward its next tier. `tick` is its last.
fn ticks_so_far(story: &Story<'_>, tick: &Line, toward: &str) -> String {
    let is_reset = |event: &&&Line| {
        matches!(&*event.event, "feedback" | "deopt") || event.event == "install" && event.tier() == Tier::Maglev
    };
    let since = story.events.iter().rev().take_while(|event| !is_reset(event));
    let ticks = since.filter(|event| event.event == "tick").count();
    let has_waited = tick.decision == "do-not-optimize";
    let mut words = match tick.needed {
        // What that tick needed was for the code that it has brought.
        _ if ticks == 0 && !has_waited => "it has had no tick since".into(),
        Some(needed) if has_waited => format!("{ticks} of {} ticks{toward}", u64::from(needed) + 1),
        _ => format!("after {ticks} ticks, the policy's last word was {}", tick.decision),
    };
    if let Some(Line { site: Some(site), from, to, .. }) = story.last("feedback") {
        _ = write!(words, "; its feedback last changed at {}, from {from} to {to}", place(site));
    }
    words
}
