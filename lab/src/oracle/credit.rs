//! Dividing the difference between two runs among the functions whose thresholds differed.
//!
//! The virtual clock keeps an exact account for each function, so one run can try a change on thousands of them. Two things
//! blur the accounts. The time of an inlined function moves to its *hosts*, who would seem to have lost by being compiled.
//! And some savings are in no function's account, such as the collector's. So:
//!
//! 1. A function pays for its own compilations, and for the time in its own code of the tier.
//! 2. Of the time that it saves outside that code, it keeps what that code can explain. Its hosts get the rest.
//! 3. What is still unexplained goes to all, by how much their time in the tier has changed.
//!
//! The gains then add up to the difference between the runs. They are estimates, and the search checks them by a run.

use std::collections::{BTreeMap, BTreeSet};

use upshift_tiering::Tier;

use crate::stream::{Line, millis};

/// Names a function alike in each run of one program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub function: String,
}

impl Name {
    pub fn of(line: &Line) -> Name {
        Name { file: line.file.clone(), line: line.line, column: line.column, function: line.function.clone() }
    }
}

/// A function's story in one tier.
#[derive(Clone, Default)]
pub struct InTier {
    /// When it was first marked.
    pub marked_ms: Option<f64>,
    pub compilations: usize,
    /// In its code, with a share of the helpers and the builtins that the function called.
    ms: f64,
    hosts: BTreeSet<Name>,
}

#[derive(Clone, Default)]
pub struct Account {
    ms: f64,
    /// On the engine's thread, which is all that a compilation costs the program.
    compiling_ms: f64,
    pub tiers: [InTier; Tier::ALL.len()],
}

pub struct Accounts {
    pub ms: f64,
    pub functions: BTreeMap<Name, Account>,
}

impl Account {
    /// `line` is one of the summary's functions.
    fn add(&mut self, line: &Line) {
        let time_of = |activity: &str| line.activity_us.get(activity).copied().map_or(0.0, millis);
        let native_ms = time_of("native");
        let called_ms = time_of("helpers") + time_of("builtins");
        self.ms += line.activity_us.values().copied().map(millis).sum::<f64>();
        self.compiling_ms += time_of("compilers");
        for tier in Tier::ALL {
            if let Some(ms) = line.native_us.get(tier.name()).copied().map(millis).filter(|_| native_ms > 0.0) {
                self.tiers[tier as usize].ms += ms + called_ms * ms / (native_ms + time_of("interpreter"));
            }
        }
    }
}

impl Accounts {
    pub fn of(lines: &[Line]) -> Accounts {
        let summary = lines.last().expect("a stream has its config");
        let mut functions = BTreeMap::<Name, Account>::new();
        for line in lines.iter().filter(|line| line.event == "marked" || line.event == "compile") {
            let tier = line.tier() as usize;
            let own = &mut functions.entry(Name::of(line)).or_default().tiers[tier];
            own.marked_ms.get_or_insert(line.ms());
            if line.event == "compile" {
                own.compilations += 1;
            }
            for inlined in &line.inlined {
                functions.entry(Name::of(inlined)).or_default().tiers[tier].hosts.insert(Name::of(line));
            }
        }
        for line in &summary.functions {
            functions.entry(Name::of(line)).or_default().add(line);
        }
        Accounts { ms: summary.ms(), functions }
    }
}

/// How a function fares in the second of two runs.
struct Change<'a> {
    /// Whether the tier took it up in either.
    was_marked: bool,
    more_compiling: f64,
    more_in_tier: f64,
    less_elsewhere: f64,
    hosts: Vec<&'a Name>,
}

impl<'a> Change<'a> {
    fn new(name: &Name, before: &'a Account, after: &'a Account, tier: Tier) -> Change<'a> {
        let [old, new] = [before, after].map(|account| &account.tiers[tier as usize]);
        let more_compiling = after.compiling_ms - before.compiling_ms;
        let more_in_tier = new.ms - old.ms;
        Change {
            was_marked: old.marked_ms.or(new.marked_ms).is_some(),
            more_compiling,
            more_in_tier,
            less_elsewhere: before.ms - after.ms + more_compiling + more_in_tier,
            hosts: old.hosts.union(&new.hosts).filter(|&host| host != name).collect(),
        }
    }
}

pub type Gains = BTreeMap<Name, f64>;

/// The milliseconds that each function has saved the program, by having in `after` another threshold for `tier`.
pub fn gains(before: &Accounts, after: &Accounts, tier: Tier) -> Gains {
    let absent = Account::default();
    let names: BTreeSet<_> = before.functions.keys().chain(after.functions.keys()).collect();
    let change = |name| {
        let [before, after] = [before, after].map(|run| run.functions.get(name).unwrap_or(&absent));
        (name, Change::new(name, before, after, tier))
    };
    let changes: BTreeMap<&Name, Change<'_>> = names.into_iter().map(change).collect();
    let weight = |name: &Name| changes.get(name).filter(|it| it.was_marked).map_or(0.0, |it| it.more_in_tier.abs());

    let never_inlined = || changes.values().filter(|change| change.was_marked && change.hosts.is_empty());
    let moved_in: f64 = never_inlined().map(|change| change.more_in_tier.abs()).sum();
    let moved_out: f64 = never_inlined().map(|change| change.less_elsewhere.abs()).sum();
    let speedup = if moved_in > 0.0 { moved_out / moved_in } else { 1.0 };

    let marked = changes.iter().filter(|(_, change)| change.was_marked);
    let mut gains: Gains = marked.map(|(&name, it)| (name.clone(), -it.more_compiling - it.more_in_tier)).collect();
    let credit = |gains: &mut Gains, name: &Name, ms: f64| gains.get_mut(name).into_iter().for_each(|gain| *gain += ms);
    for (&name, change) in &changes {
        let saved = change.less_elsewhere;
        let of_hosts: f64 = change.hosts.iter().map(|host| weight(host)).sum();
        if of_hosts == 0.0 {
            credit(&mut gains, name, saved);
            continue;
        }
        let kept = (change.more_in_tier * speedup).clamp(saved.min(0.0), saved.max(0.0));
        credit(&mut gains, name, kept);
        for host in &change.hosts {
            credit(&mut gains, host, (saved - kept) * weight(host) / of_hosts);
        }
    }

    let unexplained = before.ms - after.ms - gains.values().sum::<f64>();
    let of_all: f64 = gains.keys().map(weight).sum();
    if of_all > 0.0 {
        gains.iter_mut().for_each(|(name, gain)| *gain += unexplained * weight(name) / of_all);
    }
    gains
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    /// Each function is its name, and its milliseconds in quick code, in optimized code and in the compilers.
    fn run(functions: &[(&str, [u64; 3])], compilations: &[Json], unowned_ms: u64) -> Accounts {
        let line = |&(name, times): &(&str, [u64; 3])| {
            let [maglev, turbofan, compilers] = times.map(|ms| ms * 1000);
            let activity = json!({ "native": maglev + turbofan, "compilers": compilers });
            json!({ "function": name, "activity_us": activity, "native_us": { "maglev": maglev, "turbofan": turbofan } })
        };
        let ms = unowned_ms + functions.iter().flat_map(|(_, times)| times).sum::<u64>();
        let summary = json!({ "time_us": ms * 1000, "functions": functions.iter().map(line).collect::<Json>() });
        let lines = compilations.iter().cloned().chain([summary]).map(|line| serde_json::from_value(line).unwrap());
        Accounts::of(&lines.collect::<Vec<_>>())
    }

    #[test]
    fn a_host_is_credited_with_what_it_inlines_and_the_gains_add_up() {
        let before = run(&[("host", [10, 0, 0]), ("inlined", [40, 0, 0]), ("brief", [2, 0, 0])], &[], 121);
        let compilations = [
            json!({ "event": "compile", "tier": "turbofan", "function": "host", "inlined": [{ "function": "inlined" }] }),
            json!({ "event": "compile", "tier": "turbofan", "function": "brief" }),
        ];
        let after = run(&[("host", [0, 20, 3]), ("brief", [0, 1, 5])], &compilations, 100);
        let gains = gains(&before, &after, Tier::TurboFan);
        let gains: Vec<_> = gains.iter().map(|(name, &gain)| (&*name.function, gain)).collect();
        assert_eq!(gains, [("brief", -4.0 + 1.0), ("host", 27.0 + 20.0)]);
    }
}
