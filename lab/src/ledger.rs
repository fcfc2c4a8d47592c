//! Where all of a run's time went, under names that are the same in another run. `diff` subtracts one from another.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use upshift_tiering::Tier;

use crate::explanation::{times, total_ms};
use crate::stream::{Line, display_file, display_function, display_name, display_tier, millis};

const MOST_NAMED: usize = 2;
/// A function or a slow path with a smaller share of the run is not kept: a large program has tens of thousands.
const LEAST_SHARE: f64 = 2e-5;

/// Each map is one way to cut the same time.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// Without the counting of slow paths.
    pub ms: f64,
    /// With the native tiers apart.
    pub activities: BTreeMap<String, Account>,
    pub files: BTreeMap<String, Account>,
    pub functions: BTreeMap<String, Account>,
    pub slow_paths: BTreeMap<String, Account>,
    /// By the kind of pause.
    pub collections: BTreeMap<String, Account>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    pub ms: f64,
    /// Of a function or a file, its time by activity.
    pub parts: BTreeMap<String, f64>,
    /// What became of it, in a few words.
    pub story: String,
}

impl Ledger {
    /// The slow paths come from `counted`, which may be another run's events.
    pub fn of(lines: &[Line], counted: &[Line]) -> Ledger {
        let summary = lines.last().expect("a stream has its config");
        let plain = |(name, ms)| (name, Account { ms, ..Account::default() });
        let ms = total_ms(summary);
        let large = |mut accounts: BTreeMap<String, Account>| {
            accounts.retain(|_, account| account.ms >= LEAST_SHARE * ms);
            accounts
        };
        Ledger {
            ms,
            activities: times(summary).into_iter().map(plain).collect(),
            files: large(grouped(summary, |line| display_file(&line.file))),
            functions: large(functions(lines, summary)),
            slow_paths: large(counted.last().map(slow_paths).unwrap_or_default()),
            collections: collections(lines),
        }
    }
}

/// Twins, such as `helper#1`, share their original's account, since two runs may split differently.
fn owner(line: &Line) -> String {
    let twin = line.function.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok());
    let name = twin.map_or(&*line.function, |(original, _)| original);
    display_function(name, &line.file, line.line)
}

/// The functions' times, summed by a key.
fn grouped(summary: &Line, key: fn(&Line) -> String) -> BTreeMap<String, Account> {
    let mut accounts = BTreeMap::<String, Account>::new();
    for line in &summary.functions {
        let account = accounts.entry(key(line)).or_default();
        for (activity, ms) in times(line) {
            account.ms += ms;
            *account.parts.entry(activity).or_default() += ms;
        }
    }
    accounts
}

fn functions(lines: &[Line], summary: &Line) -> BTreeMap<String, Account> {
    let mut events = BTreeMap::<String, Vec<&Line>>::new();
    let mut hosts = BTreeMap::<String, BTreeSet<&str>>::new();
    for line in lines.iter().filter(|line| ["compile", "install", "deopt", "exit"].contains(&&*line.event)) {
        events.entry(owner(line)).or_default().push(line);
        for inlined in &line.inlined {
            hosts.entry(owner(inlined)).or_default().insert(display_name(&line.function));
        }
    }
    let mut accounts = grouped(summary, owner);
    for (label, account) in &mut accounts {
        account.story = story(events.get(label).map_or(&[], Vec::as_slice), hosts.get(label));
    }
    accounts
}

/// Such as `Maglev at 3.1 ms, TurboFan at 9.0 ms, 2 × deopt (wrong shape), inlined into main`.
fn story(events: &[&Line], hosts: Option<&BTreeSet<&str>>) -> String {
    let of_kind = |kind: &'static str| events.iter().filter(move |line| line.event == kind);
    let mut parts = Vec::new();
    for tier in Tier::ALL {
        let first = of_kind("install").find(|line| line.tier() == tier);
        parts.extend(first.map(|line| format!("{} at {:.1} ms", display_tier(tier), line.ms())));
    }
    for kind in ["deopt", "exit"] {
        let last = of_kind(kind).next_back();
        parts.extend(last.map(|line| format!("{} × {kind} ({})", of_kind(kind).count(), line.reason)));
    }
    if let Some(hosts) = hosts {
        let named: Vec<_> = hosts.iter().take(MOST_NAMED).copied().collect();
        let rest = if hosts.len() > MOST_NAMED { " and others" } else { "" };
        parts.push(format!("inlined into {}{rest}", named.join(" and ")));
    }
    parts.join(", ")
}

fn slow_paths(summary: &Line) -> BTreeMap<String, Account> {
    let mut by_label = BTreeMap::<String, Vec<_>>::new();
    for path in &summary.slow_paths {
        by_label.entry(path.label()).or_default().push(path);
    }
    let mut accounts = BTreeMap::new();
    for (label, paths) in by_label {
        let calls: u64 = paths.iter().map(|path| path.count()).sum();
        let story = format!("{calls} × {}", paths[0].reason()).trim_end().to_owned();
        accounts.insert(label, Account { ms: paths.iter().map(|path| path.ms()).sum(), story, ..Account::default() });
    }
    accounts
}

fn collections(lines: &[Line]) -> BTreeMap<String, Account> {
    let mut pauses = BTreeMap::<String, Vec<f64>>::new();
    for line in lines.iter().filter(|line| line.event == "gc") {
        pauses.entry(line.kind.clone()).or_default().push(millis(line.pause_us));
    }
    let account =
        |times: Vec<f64>| Account {
            ms: times.iter().sum(), story: format!("{} ×", times.len()), ..Account::default()
        };
    pauses.into_iter().map(|(kind, times)| (kind, account(times))).collect()
}
