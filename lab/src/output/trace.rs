//! Profiles in Chrome's trace format, which Perfetto opens: a process for each, and a track for each function.

use serde_json::{Value as Json, json};

use crate::analysis::Analysis;
use crate::profile::Episode;

#[derive(Default)]
struct Trace {
    events: Vec<Json>,
    process: usize,
    tracks: usize,
}

impl Trace {
    fn name(&mut self, what: &str, name: &str) {
        self.events.push(
            json!({ "ph": "M", "pid": self.process, "tid": self.tracks, "name": what, "args": { "name": name } }),
        );
    }

    /// Slices on one track must nest, so those that overlap get a further track.
    fn track<'a>(&mut self, name: &str, episodes: impl IntoIterator<Item = &'a Episode>) {
        let mut episodes: Vec<_> = episodes.into_iter().collect();
        episodes.sort_by(|a, b| a.span.start_ms.total_cmp(&b.span.start_ms));
        // Each track, and when it is free again.
        let mut lanes: Vec<(usize, i64)> = Vec::new();
        for Episode { name: slice, span } in episodes {
            let [start, end] = [span.start_ms, span.start_ms + span.ms].map(|ms| (ms * 1000.0).round() as i64);
            let lane = lanes.iter().position(|lane| lane.1 <= start).unwrap_or_else(|| {
                self.tracks += 1;
                self.name("thread_name", name);
                lanes.push((self.tracks, 0));
                lanes.len() - 1
            });
            lanes[lane].1 = end;
            let pid = self.process;
            let tid = lanes[lane].0;
            self.events.push(match end.saturating_sub(start) {
                0 => json!({ "ph": "i", "s": "t", "pid": pid, "tid": tid, "name": slice, "ts": start }),
                length => json!({ "ph": "X", "pid": pid, "tid": tid, "name": slice, "ts": start, "dur": length }),
            });
        }
    }
}

pub fn trace(analyses: &[Analysis<'_>]) -> String {
    let mut trace = Trace::default();
    for analysis in analyses {
        let plan = analysis.plan;
        for (program, config) in
            plan.program_ids().flat_map(|program| plan.config_ids().map(move |config| (program, config)))
        {
            let Some((sample, profile)) = analysis.recorded(program, config) else { continue };
            trace.tracks += 1;
            trace.process = trace.tracks;
            trace.name("process_name", &format!("{}, {}", plan.programs[program.0].name, plan.configs[config.0].name));
            let iterations: Vec<_> =
                sample.iterations.iter().map(|&span| Episode { name: "iteration".into(), span }).collect();
            trace.track("iterations", &iterations);
            trace.track("measures", &profile.measures);
            trace.track("collections", &profile.collections);
            for function in &profile.functions {
                let titled = |title, moment: &Episode| Episode { name: format!("{title}: {}", moment.name), ..*moment };
                let deopts = function.deopts.iter().map(|deopt| titled("deoptimized", deopt));
                let moments: Vec<_> = deopts.chain(function.exits.iter().map(|exit| titled("exit", exit))).collect();
                trace.track(&function.label(), function.episodes.iter().chain(&moments));
            }
        }
    }
    json!({ "traceEvents": trace.events, "displayTimeUnit": "ms" }).to_string()
}
