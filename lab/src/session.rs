//! Running a plan's trials, with progress, and so that an interrupted run can go on.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::analysis::Analysis;
use crate::cli::Options;
use crate::ledger::Ledger;
use crate::program::{Program, digest};
use crate::results::{BASELINE, Clock, Config, Plan, Results, Slot, Study, Trial};
use crate::setting::Setting;
use crate::trial::{Family, Runner};
use crate::{Error, Result, explanation, files, print, tables, tell, write};

/// A large file is saved less often, so that saving takes at most one part in this many of the time.
const SAVING_SHARE: u32 = 20;
/// Where standard error is a log, progress is a line this often.
const LOG_PERIOD: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    logged: Option<Instant>,
}

impl Progress {
    pub fn new(length: usize) -> Progress {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}").expect("it is valid");
        Progress { bar: ProgressBar::new(length as u64).with_style(style), logged: None }
    }

    /// A step begins.
    pub fn step(&mut self, what: String) {
        self.bar.inc(1);
        if !std::io::stderr().is_terminal() && self.logged.is_none_or(|time| time.elapsed() > LOG_PERIOD) {
            tell(format_args!("{}/{}  {what}", self.bar.position(), self.bar.length().unwrap_or_default()));
            self.logged = Some(Instant::now());
        }
        self.bar.set_message(what);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub struct Session<'a> {
    pub runner: Runner,
    pub programs: Vec<Program>,
    pub results: Results,
    options: &'a Options,
    out: Option<PathBuf>,
    next_save: Instant,
}

impl<'a> Session<'a> {
    pub fn new(mut runner: Runner, options: &'a Options, study: Study, configs: Vec<Config>) -> Result<Session<'a>> {
        if let Some(twice) =
            configs.iter().find(|one| configs.iter().filter(|other| other.name == one.name).count() > 1)
        {
            return Err(Error::usage(format!("two configurations are named '{}'", twice.name)));
        }
        let has_trace = |config: &Config| matches!(Family::of(config), Family::Upshift | Family::Node);
        if options.pauses && (runner.clock == Clock::Virtual || !configs.iter().all(has_trace)) {
            return Err(Error::usage(
                "--pauses needs the wall clock, and knows only the traces of upshift and of Node",
            ));
        }
        if options.no_profile && study != Study::Bench {
            return Err(Error::usage("only bench can do without profiles"));
        }
        runner.measures_pauses = options.pauses;
        let programs = runner.programs(&options.workload, !options.no_check_output)?;
        if let Some(program) = programs.iter().find(|program| program.subject.fixed_time)
            && matches!(study, Study::Oracle { .. })
        {
            let problem = "runs for a set time, which no schedule can shorten; leave it out with --skip";
            return Err(Error::usage(format!("{} {problem}", program.subject.name)));
        }
        let runs = options.runs.unwrap_or(match (runner.clock, &study) {
            (Clock::Virtual, _) | (_, Study::Explain { .. }) => 1,
            (_, Study::Bench) => 30,
            _ => 5,
        });
        let subjects = programs.iter().map(|program| program.subject.clone()).collect();
        let plan = Plan {
            study,
            clock: runner.clock,
            runs,
            confidence: options.confidence,
            skips_profiles: options.no_profile,
            measures_pauses: options.pauses,
            programs: subjects,
            configs,
        };
        let mut results = Results::new(plan, digest(std::fs::read(&runner.engine)?));
        results.setting = Setting::here(&programs, &results.plan.configs, &runner.scratch(""))?;
        let out = match options.job {
            Some(job) => {
                Some(options.out.clone().unwrap_or("results.json".into()).with_extension(format!("{job}.json")))
            }
            None => options.out.clone(),
        };
        let mut session = Session { runner, programs, results, options, out, next_save: Instant::now() };
        if !options.emit_jobs {
            session.resume()?;
            session.save()?;
        }
        Ok(session)
    }

    /// Unfinished results of this study are taken up, and finished ones are kept in a backup. Anything else is refused.
    fn resume(&mut self) -> Result<()> {
        let Some(path) = &self.out else { return Ok(()) };
        files::refuse_inputs(path, self.programs.iter().flat_map(|program| &program.inputs))?;
        let Some(earlier) = Results::already_in(path)? else { return Ok(()) };
        if self.options.job.is_some() || earlier.missing().is_empty() {
            self.results.check_same_study(&earlier, path)?;
            return files::back_up(path);
        }
        // The settings of two studies differ anyway, and that would be the wrong thing to say.
        let difference = earlier.difference(&self.results);
        let is_telling = earlier.plan == self.results.plan || earlier.engine_build != self.results.engine_build;
        if let Some(what) = earlier.inputs.edited().or(difference.filter(|_| is_telling)) {
            let advice = "remove that, or choose another --out";
            return Err(Error::new(format!(
                "{what} has changed since the unfinished run in {}; {advice}",
                path.display()
            )));
        }
        self.results.check_same_study(&earlier, path)?;
        tell(format_args!("Resuming {} after its {} finished trials.", path.display(), earlier.trials.len()));
        self.runner.watch().inputs.clone_from(&earlier.inputs);
        self.results.schedules.clone_from(&earlier.schedules);
        self.results.absorb(earlier);
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        let start = Instant::now();
        self.results.inputs.clone_from(&self.runner.watch().inputs);
        if let Some(path) = &self.out {
            files::replace(path, self.results.text()?.as_bytes())?;
        }
        self.next_save = start + start.elapsed() * SAVING_SHARE;
        Ok(())
    }

    /// Runs what is left and shows the results. `words` is the command line, from `lab` on.
    pub fn finish(mut self, words: &[String]) -> Result<()> {
        let mut slots = self.results.missing();
        if self.options.emit_jobs {
            return self.emit_jobs(words, slots.len());
        }
        if let Some(job) = self.options.job {
            let slot = slots.get(job).ok_or_else(|| Error::usage(format!("there are only {} jobs", slots.len())))?;
            slots = vec![*slot];
        }
        let mut progress = Progress::new(slots.len());
        for slot in slots {
            let plan = &self.results.plan;
            progress.step(format!("{}, {}", plan.programs[slot.program.0].name, plan.configs[slot.config.0].name));
            match self.trial(slot) {
                Ok(trial) => self.results.trials.push(trial),
                Err(error) => return self.save().and(Err(error)),
            }
            if Instant::now() >= self.next_save {
                self.save()?;
            }
        }
        drop(progress);
        self.save()?;
        let analysis = Analysis::new(&self.results);
        if self.options.job.is_none() {
            print(tables::text(&analysis));
        }
        match analysis.failures().count() {
            0 => Ok(()),
            count => Err(Error::new(format!("{count} of {} trials did not succeed", self.results.trials.len()))),
        }
    }

    fn emit_jobs(&self, words: &[String], count: usize) -> Result<()> {
        let folder = std::env::current_dir()?;
        let engine = self.runner.engine.to_string_lossy();
        let mut command: Vec<_> = [&*engine].into_iter().chain(words.iter().map(String::as_str)).collect();
        command.remove(command.iter().position(|&word| word == "--emit-jobs").expect("it was given"));
        command.insert(3, "--job");
        for job in (0..count).map(|job| job.to_string()) {
            let line = shell_words::join([&command[..4], &[&job], &command[4..]].concat());
            print(format_args!("cd {} && {line}", shell_words::quote(&folder.to_string_lossy())));
        }
        Ok(())
    }

    fn trial(&self, slot: Slot) -> Result<Trial> {
        let Plan { study, clock, configs, .. } = &self.results.plan;
        let program = &self.programs[slot.program.0];
        let mut flags = Vec::new();
        if let Some(schedule) = self.results.schedules.get(&program.subject.name).filter(|_| slot.config == BASELINE) {
            let path = self.runner.scratch("schedule");
            write(&path, schedule)?;
            flags.push(format!("--replay-schedule={}", path.display()));
        }
        let recorded = slot.run.is_none() || *clock == Clock::Virtual && slot.run == Some(0);
        let config = &configs[slot.config.0];
        let census = ["--record-slow-paths".to_owned()];
        if recorded && matches!(study, Study::Diff { .. }) {
            let (mut sample, lines) = self.runner.run((program, config, *clock), true, &[])?;
            let Some(profile) = &mut sample.profile else { return Ok(Trial { slot, sample }) };
            // Counting slow paths changes the code, so they have a run of their own.
            let (counted, counted_lines) = self.runner.run((program, config, *clock), true, &census)?;
            profile.ledger = Some(Ledger::of(&lines, &counted_lines));
            return Ok(Trial { slot, sample: if counted.failure.is_some() { counted } else { sample } });
        }
        let &Study::Explain { top } = study else {
            let (mut sample, _) = self.runner.run((program, config, *clock), recorded, &flags)?;
            if *clock == Clock::Virtual && slot.config == BASELINE && recorded && sample.failure.is_none() {
                sample.unrepeatable = self.runner.repeat(program, config, &flags)?;
            }
            return Ok(Trial { slot, sample });
        };
        // The virtual clock has only estimates for each helper and builtin, so it ranks slow paths only if the user asks for it.
        let ranks_apart = self.options.workload.clock.is_none();
        let flags = if recorded && !ranks_apart { &census[..] } else { &[] };
        let (mut sample, lines) = self.runner.run((program, config, *clock), recorded, flags)?;
        let Some(profile) = &mut sample.profile else { return Ok(Trial { slot, sample }) };
        let folder = program.folder.as_deref();
        profile.explanation = explanation::explain(&lines, folder, top);
        if ranks_apart {
            let (by_wall, lines) = self.runner.run((program, config, Clock::Wall), true, &census)?;
            if by_wall.failure.is_some() {
                return Ok(Trial { slot, sample: by_wall });
            }
            let overview = explanation::overview(&lines, folder, top);
            profile.explanation =
                format!("by the wall clock, {overview}\nOn the virtual clock, {}", profile.explanation);
        }
        Ok(Trial { slot, sample })
    }
}
