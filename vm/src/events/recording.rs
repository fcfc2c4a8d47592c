//! The file of `--events`, from its `config` line to its `summary`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use serde_json::{Map, Value as Json, json};

use super::activity::{ActivityCell, Sampler, Times};
use super::ledger::Ledger;
use super::{Activity, BlockCounts, CpuClock, Event, EventKind, Meter, SCHEMA, SlowPaths, Work, json};
use crate::Tier;
use crate::flags::Flags;

pub(super) struct Recording {
    file: BufWriter<File>,
    /// The first failure, kept for `finish` since `add` has nobody to tell.
    status: io::Result<()>,
    counts: [u64; EventKind::ALL.len()],
    /// By pass, how often it did each thing that it does.
    passes: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
    sampler: Option<Sampler>,
    pub ledger: Ledger,
    /// For each listing of native code.
    pub block_counts: Vec<BlockCounts>,
}

fn by_activity(times: Times) -> Map<String, Json> {
    Activity::ALL.iter().zip(times).map(|(what, time)| (what.name().into(), json::micros(time))).collect()
}

fn by_tier(time: impl Fn(Tier) -> Duration) -> Map<String, Json> {
    Tier::ALL.into_iter().map(|tier| (tier.name().into(), json::micros(time(tier)))).collect()
}

impl Recording {
    pub fn start(path: &str, flags: &Flags) -> io::Result<Recording> {
        let mut recording = Recording {
            file: BufWriter::new(File::create(path)?),
            status: Ok(()),
            counts: Default::default(),
            passes: BTreeMap::new(),
            sampler: None,
            ledger: Ledger::default(),
            block_counts: Vec::new(),
        };
        let config = json!({
            "schema": SCHEMA,
            "version": env!("CARGO_PKG_VERSION"),
            // Two recordings of one run should not differ by the names of their files.
            "flags": Flags { events: None, ..flags.clone() }.to_json(),
            "host": {
                "os": std::env::consts::OS,
                "arch": std::env::consts::ARCH,
                "cpus": std::thread::available_parallelism().ok(),
            },
        });
        recording.write("config", Duration::ZERO, config);
        Ok(recording)
    }

    /// # Safety
    /// As for [`Sampler::start`].
    pub unsafe fn start_sampling(
        &mut self,
        activity: ActivityCell,
        top_frame: usize,
        detour: usize,
        cpu_clock: Option<CpuClock>,
    ) {
        // SAFETY: the caller's promise.
        match unsafe { Sampler::start(activity, top_frame, detour, cpu_clock, self.ledger.samples.clone()) } {
            Ok(sampler) => self.sampler = Some(sampler),
            Err(error) => self.status = Err(error),
        }
    }

    pub fn stop_sampling(&mut self) -> Times {
        self.sampler.take().map(Sampler::stop).unwrap_or_default()
    }

    pub fn add(&mut self, event: &Event, time: Duration) {
        self.counts[event.kind() as usize] += 1;
        if let Event::Compile { compilation, .. } = event {
            for pass in &compilation.passes {
                pass.counters.iter().for_each(|&(what, count)| self.count_pass(pass.name, what, count));
            }
        }
        self.write(event.kind().name(), time, json::fields(event));
    }

    pub fn count_pass(&mut self, pass: &'static str, what: &'static str, count: u32) {
        *self.passes.entry(pass).or_default().entry(what).or_default() += u64::from(count);
    }

    fn write(&mut self, name: &str, time: Duration, fields: Json) {
        if self.status.is_ok() {
            let line = json::merge(json!({ "event": name, "time_us": json::micros(time) }), fields);
            self.status = writeln!(self.file, "{line}");
        }
    }

    pub fn finish(
        mut self,
        time: Duration,
        meter: Option<&Meter>,
        slow_paths: &SlowPaths,
        peak_heap_bytes: usize,
    ) -> io::Result<()> {
        let counts: Map<_, _> =
            EventKind::ALL.iter().zip(self.counts).map(|(kind, count)| (kind.name().into(), count.into())).collect();
        let mut times =
            meter.map_or_else(|| self.stop_sampling(), |meter| Activity::ALL.map(|what| meter.time_of(what)));
        let work = meter.map(|meter| Map::from_iter(Work::ALL.map(|work| (work.name(), meter.count(work).into()))));
        let activities = || Map::from_iter(Work::ALL.map(|work| (work.name(), work.activity().name().into())));
        let accounts = self.ledger.close();
        let called_back = self.ledger.called_back.get().min(times[Activity::Builtins as usize]);
        times[Activity::Builtins as usize] -= called_back;
        times[Activity::Native as usize] += called_back;
        let slow_paths = slow_paths.summary(&self.ledger.samples.lock().expect("no holder panics").paths);
        let functions = accounts.iter().map(|account| {
            let mut times = by_activity(account.times());
            times.retain(|_, time| *time != 0);
            let mut native = by_tier(|tier| account.native_time(tier));
            native.retain(|_, time| *time != 0);
            json::merge(json::function(&account.function), json!({ "activity_us": times, "native_us": native }))
        });
        let summary = json!({
            "counts": counts,
            "activity_us": by_activity(times),
            "native_us": by_tier(|tier| accounts.iter().map(|account| account.native_time(tier)).sum()),
            "peak_heap_bytes": peak_heap_bytes,
            "passes": self.passes,
            "work": work,
            "work_activities": meter.map(|_| activities()),
            "functions": functions.collect::<Json>(),
            "slow_paths": slow_paths,
            "block_counts": self.block_counts.iter().map(|counts| counts.to_json()).collect::<Json>(),
        });
        self.write("summary", time, summary);
        self.status.and(self.file.flush())
    }
}
