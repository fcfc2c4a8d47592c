//! What `calibrate` measures, and its saved form.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Calibrate;
use crate::program::Program;
use crate::results::{Clock, Config, Sample};
use crate::session::Progress;
use crate::statistics::median;
use crate::stream::{Line, millis};
use crate::trial::{Runner, split};
use crate::{Error, Result, files, read};

const FORMAT: &str = "upshift-calibration";
const VERSION: u32 = 1;

const USUAL_CONFIGS: [(&str, &str); 9] = [
    ("default", ""),
    ("no-maglev", "--no-maglev"),
    ("no-turbofan", "--no-turbofan"),
    ("no-opt", "--no-opt"),
    ("sync", "--no-concurrent-recompilation"),
    ("counter", "--policy=counter"),
    ("cost-benefit", "--policy=cost-benefit"),
    ("early", "--interrupt-budget-for-maglev=2048 --interrupt-budget=16384"),
    ("late", "--interrupt-budget-for-maglev=1000000 --interrupt-budget=1000000"),
];

#[derive(Serialize, Deserialize)]
pub struct Measurements {
    format: String,
    version: u32,
    pub is_cpu_time: bool,
    /// Those of the virtual runs.
    pub prices: Vec<Price>,
    pub programs: Vec<Measured>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Price {
    /// Its flag's.
    pub name: String,
    pub activity: String,
    pub picoseconds: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub name: String,
    pub cells: Vec<Cell>,
}

/// One program in one configuration.
#[derive(Default, Serialize, Deserialize)]
pub struct Cell {
    pub config: String,
    /// By the name of its price.
    pub work: BTreeMap<String, u64>,
    /// Virtual time that no work fills. It is zero beside processor time, which leaves out waiting too.
    pub idle_ms: f64,
    /// Those of one index, in one program, were run next to each other.
    pub real_ms: Vec<f64>,
    /// What the sampler saw in one more real run. Only a fit needs it.
    pub activity_ms: BTreeMap<String, f64>,
}

impl Cell {
    pub fn priced_ms(&self, price: &Price) -> f64 {
        self.work.get(&price.name).map_or(0.0, |&count| count as f64 * price.picoseconds / 1e9)
    }

    pub fn virtual_ms(&self, prices: &[Price]) -> f64 {
        self.idle_ms + prices.iter().map(|price| self.priced_ms(price)).sum::<f64>()
    }

    pub fn typical_ms(&self) -> f64 {
        median(self.real_ms.iter().copied()).expect("a cell has a run")
    }
}

struct Bench<'a> {
    options: &'a Calibrate,
    runner: Runner,
    configs: Vec<Config>,
}

impl Bench<'_> {
    fn run(&self, trial: (&Program, &Config, Clock), recorded: bool, flags: &[String]) -> Result<(Sample, Vec<Line>)> {
        let (program, config, _) = trial;
        let (sample, lines) = self.runner.run(trial, recorded, flags)?;
        match &sample.failure {
            Some(failure) => {
                let name = &program.subject.name;
                Err(Error::new(format!("{name}, {}: {}: {}", config.name, failure.kind, failure.detail)))
            }
            None => Ok((sample, lines)),
        }
    }

    fn summary(&self, trial: (&Program, &Config, Clock), flags: &[String]) -> Result<Line> {
        Ok(self.run(trial, true, flags)?.1.pop().expect("a stream has its config"))
    }

    fn real_ms(&self, program: &Program, config: &Config) -> Result<f64> {
        if !self.options.cpu_time {
            return Ok(self.run((program, config, Clock::Wall), false, &[])?.0.ms);
        }
        let path = self.runner.scratch("cpu-time");
        self.run((program, config, Clock::Wall), false, &[format!("--cpu-time={}", path.display())])?;
        Ok(millis(read(&path)?.trim().parse()?))
    }

    /// Also gives the activity of each price.
    fn measure(&self, program: &Program, progress: &mut Progress) -> Result<(Measured, BTreeMap<String, String>)> {
        let name = program.subject.name.clone();
        let mut activities = BTreeMap::new();
        let mut cells = Vec::new();
        for config in &self.configs {
            progress.step(format!("{name}, {}", config.name));
            let summary = self.summary((program, config, Clock::Virtual), &[])?;
            let idle = summary.activity_us.get("idle").filter(|_| !self.options.cpu_time);
            let mut cell = Cell {
                config: config.name.clone(),
                work: summary.work.unwrap_or_default(),
                idle_ms: idle.copied().map_or(0.0, millis),
                ..Cell::default()
            };
            activities = summary.work_activities.unwrap_or_default();
            if self.options.fit {
                let sampled = self.summary((program, config, Clock::Wall), &["--sample-cpu-time".into()])?;
                cell.activity_ms = crate::profile::in_millis(&sampled.activity_us);
            }
            cells.push(cell);
        }
        for _ in 0..self.options.runs {
            for (config, cell) in self.configs.iter().zip(&mut cells) {
                progress.step(format!("{name}, {}", config.name));
                cell.real_ms.push(self.real_ms(program, config)?);
            }
        }
        Ok((Measured { name, cells }, activities))
    }

    fn prices(&self, activities: BTreeMap<String, String>) -> Result<Vec<Price>> {
        let price = |(name, activity): (String, String)| {
            let mut values = self.configs.iter().map(|config| config.flags.as_ref()?[&name].as_f64());
            let first = values.next().flatten().filter(|&first| values.all(|value| value == Some(first)));
            let differ = || Error::usage(format!("the configurations differ in --{name}; give prices with --flags"));
            Ok(Price { picoseconds: first.ok_or_else(differ)?, name, activity })
        };
        activities.into_iter().map(price).collect()
    }
}

impl Measurements {
    pub fn take(options: &Calibrate) -> Result<Measurements> {
        if let Some(path) = options.out.as_ref().filter(|path| files::has_contents(path)) {
            return Err(Error::usage(format!(
                "{} exists; read it with --from, or choose another --out",
                path.display()
            )));
        }
        let runner = Runner::new(&options.workload, Clock::Wall)?;
        let mut named: Vec<_> = options.configs.iter().map(|(name, flags)| (name.as_str(), flags.as_str())).collect();
        if named.is_empty() {
            named.extend(USUAL_CONFIGS);
        }
        let configs =
            named.iter().map(|(name, flags)| runner.config(name, split(flags)?)).collect::<Result<Vec<_>>>()?;
        if configs.iter().filter_map(|config| config.flags.as_ref()).any(|flags| flags["predictable"] == true) {
            return Err(Error::usage("calibrate runs on both clocks, so it takes no --predictable"));
        }
        let programs = runner.programs(&options.workload, false)?;
        if let Some(program) = programs.iter().find(|program| program.subject.is_operation) {
            let name = &program.subject.name;
            return Err(Error::usage(format!(
                "{name} runs for a fixed time, and calibrate needs a fixed amount of work"
            )));
        }
        options.check_names(&programs.iter().map(|program| program.subject.name.as_str()).collect::<Vec<_>>())?;

        let mut progress = Progress::new(programs.len() * configs.len() * (1 + options.runs as usize));
        let bench = Bench { options, runner, configs };
        let mut all = Measurements {
            format: FORMAT.into(),
            version: VERSION,
            is_cpu_time: options.cpu_time,
            prices: Vec::new(),
            programs: Vec::new(),
        };
        for program in &programs {
            let (measured, activities) = bench.measure(program, &mut progress)?;
            all.prices = bench.prices(activities)?;
            all.programs.push(measured);
            options.out.iter().try_for_each(|path| files::replace(path, &serde_json::to_vec(&all)?))?;
        }
        Ok(all)
    }

    pub fn load(path: &Path) -> Result<Measurements> {
        let refuse = |why: &dyn std::fmt::Display| {
            Error::new(format!("{} holds no measurements of calibrate: {why}", path.display()))
        };
        let all: Measurements = serde_json::from_str(&read(path)?).map_err(|error| refuse(&error))?;
        if all.format != FORMAT || all.version != VERSION {
            return Err(refuse(&format_args!("it is version {} of {}", all.version, all.format)));
        }
        let is_whole = |cell: &Cell| {
            !cell.real_ms.is_empty() && cell.real_ms.iter().all(|&ms| ms > 0.0) && cell.virtual_ms(&all.prices) > 0.0
        };
        let is_measured = |program: &Measured| !program.cells.is_empty() && program.cells.iter().all(is_whole);
        if all.programs.is_empty() || !all.programs.iter().all(is_measured) {
            return Err(refuse(&"a time is missing"));
        }
        Ok(all)
    }
}
