//! The format of `--out`. A field may be added with a default; any other change needs a new [`VERSION`] and a migration.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::inputs::Inputs;
use crate::profile::Profile;
use crate::setting::Setting;
use crate::{Error, Result, files};

const FORMAT: &str = "upshift-results";
const VERSION: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Results {
    format: String,
    version: u64,
    pub engine_version: String,
    /// A digest of the engine's binary, so that the trials of two builds are never pooled.
    pub engine_build: String,
    /// More than one where jobs were merged.
    pub hosts: Vec<Host>,
    pub plan: Plan,
    /// The oracle's best schedule, by program.
    pub schedules: BTreeMap<String, String>,
    /// The programs, policies and all that they have loaded.
    #[serde(default)]
    pub inputs: Inputs,
    #[serde(default)]
    pub setting: Setting,
    pub trials: Vec<Trial>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub os: String,
    pub arch: String,
    pub cpu: String,
    pub cpus: usize,
}

/// What is to be measured.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub study: Study,
    pub clock: Clock,
    pub runs: u32,
    /// In percent.
    pub confidence: u8,
    /// By the wall clock, whether there are no trials that only record a profile.
    #[serde(default)]
    pub skips_profiles: bool,
    /// Whether each engine traces its collector.
    #[serde(default)]
    pub measures_pauses: bool,
    pub programs: Vec<Subject>,
    /// The first is the baseline.
    pub configs: Vec<Config>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Study {
    Bench,
    /// The configurations after the first are the grid, with the last axis changing fastest.
    Sweep {
        axes: Vec<Axis>,
    },
    Ablate,
    Explain {
        top: usize,
    },
    Diff {
        top: usize,
    },
    /// The first configuration replays the schedules.
    Oracle {
        steps: u32,
    },
    /// An event stream that `report` was given.
    Recording,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub flag: String,
    pub values: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Clock {
    Wall,
    Virtual,
}

/// A program, as results remember it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub name: String,
    /// Of its text, its arguments and its number of iterations.
    pub digest: String,
    pub checks_output: bool,
    /// Its time is that of a million calls, and not that of its process.
    #[serde(default)]
    pub is_operation: bool,
    /// It runs for a set time, so its scores tell its speed, and its time does not.
    #[serde(default)]
    pub fixed_time: bool,
    pub size: Option<Size>,
}

/// Of one of several programs that differ only in how much they do.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub family: String,
    pub count: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub name: String,
    /// For another engine, its command line. Otherwise, upshift's flags as they were given.
    pub words: Vec<String>,
    /// The value of every flag of upshift, or `None` for another engine.
    pub flags: Option<Json>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProgramId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConfigId(pub usize);

pub const BASELINE: ConfigId = ConfigId(0);

/// Names one trial of a plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    pub program: ProgramId,
    pub config: ConfigId,
    /// `None` for the trial that only records a profile: recording disturbs the wall clock.
    pub run: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    #[serde(flatten)]
    pub slot: Slot,
    #[serde(flatten)]
    pub sample: Sample,
}

/// What one process did.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sample {
    pub failure: Option<Failure>,
    /// From the start of the process to its end.
    pub ms: f64,
    /// By the wall clock only: its processor time, and the most memory that it had resident.
    pub cpu_ms: Option<f64>,
    pub peak_mb: Option<f64>,
    pub iterations: Vec<Span>,
    /// The program's own, by name. More is better.
    #[serde(default)]
    pub scores: BTreeMap<String, f64>,
    pub pauses: Option<Pauses>,
    pub output_digest: String,
    /// On the virtual clock, how a second run was not the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrepeatable: Option<String>,
    pub profile: Option<Profile>,
}

/// Of the collector, in one process.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pauses {
    pub count: usize,
    pub median_ms: f64,
    pub p99_ms: f64,
    pub longest_ms: f64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    /// `crashed`, `failed`, `hung` or `wrong-output`.
    pub kind: String,
    pub detail: String,
}

/// A stretch of time on the engine's clock.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub start_ms: f64,
    pub ms: f64,
}

impl Host {
    fn this() -> Host {
        let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        Host {
            os: std::env::consts::OS.into(),
            arch: std::env::consts::ARCH.into(),
            cpu: model.map_or("unknown", |(_, name)| name.trim()).into(),
            cpus: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

impl Plan {
    pub fn program_ids(&self) -> impl Iterator<Item = ProgramId> + Clone + use<> {
        (0..self.programs.len()).map(ProgramId)
    }

    pub fn config_ids(&self) -> impl Iterator<Item = ConfigId> + Clone + use<> {
        (0..self.configs.len()).map(ConfigId)
    }

    /// Every trial. A program's configurations follow each other in a shuffled order, so that noise hits them alike.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        let mut shuffler = fastrand::Rng::with_seed(1);
        let profiling = (self.clock == Clock::Wall && !self.skips_profiles).then_some(None);
        // Profiling comes first, since it warms the system's caches.
        for run in profiling.into_iter().chain((0..self.runs).map(Some)) {
            for program in self.program_ids() {
                let can_run = |config: &ConfigId| run.is_some() || self.configs[config.0].flags.is_some();
                let mut configs: Vec<_> = self.config_ids().filter(can_run).collect();
                shuffler.shuffle(&mut configs);
                slots.extend(configs.into_iter().map(|config| Slot { program, config, run }));
            }
        }
        slots
    }
}

impl Results {
    pub fn new(plan: Plan, engine_build: String) -> Results {
        Results {
            format: FORMAT.into(),
            version: VERSION,
            engine_version: env!("CARGO_PKG_VERSION").into(),
            engine_build,
            hosts: vec![Host::this()],
            plan,
            schedules: BTreeMap::new(),
            inputs: Inputs::default(),
            setting: Setting::default(),
            trials: Vec::new(),
        }
    }

    pub fn parse(text: &str, path: &Path) -> Result<Results> {
        let refuse = |problem: String| Error::new(format!("{} {problem}", path.display()));
        let json: Json = serde_json::from_str(text).map_err(|error| refuse(format!("is not JSON: {error}")))?;
        if json["format"] != FORMAT {
            return Err(refuse("does not hold results of upshift lab".into()));
        }
        if json["version"] != VERSION {
            return Err(refuse(format!("has version {}, and this upshift reads {VERSION}", json["version"])));
        }
        let results: Results = serde_json::from_value(json).map_err(|error| refuse(format!("is damaged: {error}")))?;
        let Plan { programs, configs, study, confidence, .. } = &results.plan;
        let is_planned = |trial: &Trial| trial.slot.program.0 < programs.len() && trial.slot.config.0 < configs.len();
        let fills_grid = match study {
            Study::Sweep { axes } => {
                let points = axes.iter().try_fold(1_usize, |points, axis| points.checked_mul(axis.values.len()));
                !axes.is_empty() && configs.len() > 1 && points == Some(configs.len() - 1)
            }
            _ => !configs.is_empty(),
        };
        if !fills_grid || !(50..100).contains(confidence) || !results.trials.iter().all(is_planned) {
            return Err(refuse("is damaged: its trials and its plan do not agree".into()));
        }
        Ok(results)
    }

    /// What the file of `--out` holds, unless that is nothing to lose. It fails if that is not results.
    pub fn already_in(path: &Path) -> Result<Option<Results>> {
        if !files::has_contents(path) {
            return Ok(None);
        }
        let earlier = Results::parse(&crate::read(path)?, path);
        let earlier = earlier.map_err(|error| Error::new(error.0 + "; it is left as it is"))?;
        Ok(Some(earlier).filter(|earlier| !earlier.trials.is_empty() || !earlier.schedules.is_empty()))
    }

    /// Fails unless `earlier`, which is in the file at `path`, has the same plan.
    pub fn check_same_study(&self, earlier: &Results, path: &Path) -> Result<()> {
        let problem = "holds a study of other programs, flags or options; remove it, or choose another --out";
        if earlier.plan == self.plan { Ok(()) } else { Err(Error::new(format!("{} {problem}", path.display()))) }
    }

    /// Writes them unless the file holds anything but results of the same study, of which it keeps a backup.
    pub fn publish(&self, path: &Path) -> Result<()> {
        Results::already_in(path)?.iter().try_for_each(|earlier| self.check_same_study(earlier, path))?;
        files::publish(path, self.text()?)
    }

    pub fn text(&self) -> Result<String> {
        Ok(serde_json::to_string(self)? + "\n")
    }

    /// The trials that are planned and have not run.
    pub fn missing(&self) -> Vec<Slot> {
        let done: std::collections::BTreeSet<_> = self.trials.iter().map(|trial| trial.slot).collect();
        self.plan.slots().into_iter().filter(|slot| !done.contains(slot)).collect()
    }

    /// Whether `other` is a part of the same study, with none of the same trials.
    pub fn is_completed_by(&self, other: &Results) -> bool {
        let is_new = |trial: &Trial| self.trials.iter().all(|known| known.slot != trial.slot);
        self.plan == other.plan && self.engine_version == other.engine_version && other.trials.iter().all(is_new)
    }

    /// What keeps their trials from being pooled, though their plans may be the same.
    pub fn difference<'a>(&'a self, other: &'a Results) -> Option<&'a str> {
        let rebuilt = (self.engine_build != other.engine_build).then_some("upshift");
        rebuilt.or_else(|| self.setting.difference(&other.setting)).or_else(|| self.inputs.conflict(&other.inputs))
    }

    pub fn absorb(&mut self, mut other: Results) {
        other.hosts.retain(|host| !self.hosts.contains(host));
        self.hosts.extend(other.hosts);
        self.inputs.absorb(other.inputs);
        self.trials.extend(other.trials);
    }
}
