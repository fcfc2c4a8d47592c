//! Schedules: which function goes to which tier at which tick. Recording one and replaying one are each a policy around
//! another, which still sets the budgets and decides on loops.

mod format;

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;
use upshift_vm::events::Compilation;
use upshift_vm::flags::Flags;
use upshift_vm::{FunctionId, Tier};

use crate::policy::{Decision, Facts, Policy};
pub use format::{Entry, Schedule};

/// A function's name and place.
type Key = (String, Option<String>);

/// How a schedule names a place. A file in the working folder is relative, so that the schedule can move with it.
pub fn place(file: &str, line: u32, column: u32, folder: &Path) -> String {
    let file = Path::new(file).strip_prefix(folder).or(Path::new(file).strip_prefix(".")).unwrap_or(Path::new(file));
    format!("{}:{line}:{column}", file.display()).replace(['\n', '\r'], " ").trim_start().into()
}

fn naming(path: &str, verb: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot {verb} {path}: {error}"))
}

enum Role {
    Record { file: File, status: io::Result<()> },
    Replay(Replay),
}

#[derive(Default)]
struct Replay {
    waiting: HashMap<Key, VecDeque<Entry>>,
    /// The lines that were due when their function could not go up to their tier.
    idle: Vec<Entry>,
}

impl Replay {
    /// The function's next line, if it is due.
    fn take(&mut self, key: Key, tick: u32) -> Option<Entry> {
        let keys = [key.clone(), (key.0, None)];
        keys.iter().find_map(|key| self.waiting.get_mut(key)?.pop_front_if(|entry| entry.tick <= tick))
    }

    /// What becomes of the policy's `own` decision at a tick at which that line is due.
    fn overrule(&mut self, function: &Facts, own: Decision, due: Option<Entry>) -> Decision {
        let scheduled = due.as_ref().map(|entry| own.clone().redirected(entry.tier, "scheduled"));
        let step = scheduled.as_ref().and_then(|scheduled| function.step(scheduled));
        self.idle.extend(due.filter(|_| step.is_none()));
        match scheduled {
            // Where the two agree, the events are those of the run that was recorded.
            _ if step == function.step(&own) => own,
            Some(scheduled) if step.is_some() => scheduled,
            _ => own.overruled().because("not-scheduled"),
        }
    }

    fn take_unmatched(&mut self) -> Vec<Entry> {
        let mut unmatched = std::mem::take(&mut self.idle);
        unmatched.extend(self.waiting.drain().flat_map(|(_, entries)| entries));
        unmatched.sort_by_key(|entry| entry.line);
        unmatched
    }
}

pub struct Scheduled {
    inner: Box<dyn Policy>,
    role: RefCell<Role>,
    path: String,
    folder: PathBuf,
    /// The ticks that each function has had with a tier left to climb to, since its last line.
    ticks: RefCell<FxHashMap<FunctionId, u32>>,
}

impl Schedule {
    /// Reads the file, and gives its flags to those of `flags` that are at their defaults.
    pub fn load(path: &str, flags: &mut Flags) -> io::Result<Schedule> {
        let text = std::fs::read_to_string(path).map_err(naming(path, "read"))?;
        let schedule = Schedule::parse(&text).map_err(|problem| io::Error::other(format!("{path}:{problem}")))?;
        for (name, value) in schedule.flags.iter().chain(&flags.changed_policy_flags()) {
            flags.set(name, Some(value)).map_err(|problem| io::Error::other(format!("{path}: {problem}")))?;
        }
        flags.check().map_err(|problem| io::Error::other(format!("{path}: with its flags, {problem}")))?;
        Ok(schedule)
    }
}

impl Scheduled {
    fn new(inner: Box<dyn Policy>, role: Role, path: &str) -> Scheduled {
        let folder = std::env::current_dir().unwrap_or_default();
        Scheduled { inner, role: role.into(), path: path.into(), folder, ticks: RefCell::default() }
    }

    pub fn record(inner: Box<dyn Policy>, path: &str, flags: &Flags) -> io::Result<Scheduled> {
        let head = Schedule { flags: flags.changed_policy_flags(), entries: Vec::new() };
        let file = File::create(path).and_then(|mut file| write!(file, "{head}").map(|()| file));
        Ok(Scheduled::new(inner, Role::Record { file: file.map_err(naming(path, "write"))?, status: Ok(()) }, path))
    }

    pub fn replay(inner: Box<dyn Policy>, path: &str, schedule: Schedule) -> Scheduled {
        let mut replay = Replay::default();
        for entry in schedule.entries {
            replay.waiting.entry((entry.function.clone(), entry.place.clone())).or_default().push_back(entry);
        }
        Scheduled::new(inner, Role::Replay(replay), path)
    }

    fn key(&self, function: &Facts) -> Key {
        let at = function.data.reference();
        (at.name, Some(place(&at.file, at.line, at.column, &self.folder)))
    }
}

impl Policy for Scheduled {
    fn initial_budget(&self, function: &Facts) -> u32 {
        self.inner.initial_budget(function)
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let mut decision = self.inner.on_tick(function);
        if function.next_tier.is_none() {
            return decision;
        }
        let mut ticks = self.ticks.borrow_mut();
        let tick = ticks.entry(function.data.id).or_default();
        let has_line = match &mut *self.role.borrow_mut() {
            Role::Record { file, status } => {
                let step = function.step(&decision);
                if let Some(tier) = step.filter(|_| status.is_ok()) {
                    let (function, place) = self.key(function);
                    let entry = Entry { tick: *tick, tier, function, place, line: 0 };
                    *status = file.write_all(format!("{entry}\n").as_bytes());
                }
                step.is_some()
            }
            Role::Replay(replay) => {
                let due = replay.take(self.key(function), *tick);
                let is_due = due.is_some();
                decision = replay.overrule(function, decision, due);
                is_due
            }
        };
        *tick = if has_line { 0 } else { tick.saturating_add(1) };
        decision
    }

    fn wants_osr(&self, function: &Facts) -> bool {
        self.inner.wants_osr(function)
    }

    fn on_compile(&self, function: &Facts, compilation: &Compilation) {
        self.inner.on_compile(function, compilation);
    }

    fn reads_inlined_functions(&self) -> bool {
        self.inner.reads_inlined_functions()
    }

    fn on_install(&self, function: &Facts, tier: Tier, osr: bool) {
        self.inner.on_install(function, tier, osr);
    }

    fn on_exit(&self, function: &Facts) {
        self.inner.on_exit(function);
    }

    fn on_finish(&self, time: Duration) {
        self.inner.on_finish(time);
    }

    fn on_deopt(&self, function: &Facts, reason: &dyn Fn() -> String) {
        self.inner.on_deopt(function, reason);
    }

    fn finish(&self) -> io::Result<()> {
        match &mut *self.role.borrow_mut() {
            Role::Record { status, .. } => std::mem::replace(status, Ok(())).map_err(naming(&self.path, "write"))?,
            Role::Replay(replay) => {
                for entry in replay.take_unmatched() {
                    _ = writeln!(io::stderr(), "upshift: {}:{} matched nothing: {entry}", self.path, entry.line);
                }
            }
        }
        self.inner.finish()
    }
}
