//! The file of `--cpu-prof`: a `Profiler.Profile` of Chrome's DevTools protocol, named as Node names it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde_json::{Value as Json, json};
use upshift_vm::profiler::{CallNode, CallNodeId, CpuProfile, Subject};
use upshift_vm::{Vm, trace_fields};
use url::Url;

/// Engine state. It is settled at the start, since the program may change its working folder.
#[derive(Default)]
struct Destination {
    folder: OnceCell<PathBuf>,
    /// The parts of the usual name that come before and after the thread's id.
    name: OnceCell<(String, u32)>,
}
trace_fields!(Destination {} untraced { folder, name });

fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// Begins to sample the engine, if its flags ask for that.
pub fn start(vm: &Vm) -> io::Result<()> {
    static PROFILES: AtomicU32 = AtomicU32::new(0);
    let Some(profiler) = &vm.profiler else { return Ok(()) };
    let folder = std::path::absolute(vm.flags.cpu_prof_dir.as_deref().unwrap_or("."))?;
    std::fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, error))?;
    let stem = format!("CPU.{}.{}", jiff::ZonedDateTime::now().strftime("%Y%m%d.%H%M%S"), std::process::id());
    let destination = vm.state::<Destination>();
    _ = destination.folder.set(folder);
    _ = destination.name.set((stem, PROFILES.fetch_add(1, Relaxed) + 1));
    profiler.start(vm)
}

/// Writes the profile, if there is one. `thread` is 0 for the main thread.
pub fn finish(vm: &Vm, thread: u32) -> io::Result<()> {
    let Some(profile) = vm.profiler.as_ref().and_then(|profiler| profiler.stop()) else { return Ok(()) };
    let destination = vm.state::<Destination>();
    let (stem, number) = destination.name.get().expect("the profiler was started");
    let name = match &vm.flags.cpu_prof_name {
        // A worker's profile must not take the place of the main thread's.
        Some(name) if thread == 0 => name.replace("${pid}", &std::process::id().to_string()),
        _ => format!("{stem}.{thread}.{number:03}.cpuprofile"),
    };
    let path = destination.folder.get().expect("the profiler was started").join(name);
    write(&profile, &path).map_err(|error| cannot_write(&path, error))
}

/// The protocol counts lines and columns from 0, and has -1 for none.
fn call_frame<'a>(subject: &'a Subject, scripts: &mut HashMap<&'a str, usize>) -> Json {
    let Subject { name, file, line, column } = subject;
    let mut script = 0;
    let mut url = String::new();
    if *line > 0 {
        let next = scripts.len() + 1;
        script = *scripts.entry(file).or_insert(next);
        url = Url::from_file_path(file).map_or_else(|()| file.clone(), String::from);
    }
    json!({
        "functionName": name,
        "scriptId": script.to_string(),
        "url": url,
        "lineNumber": i64::from(*line) - 1,
        "columnNumber": i64::from(*column) - 1,
    })
}

/// A node at a time, since a large program's tree would take a hundred megabytes as one value.
fn write(profile: &CpuProfile, path: &Path) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let number = |node: &CallNodeId| node.0 + 1;
    let mut scripts = HashMap::new();
    let call_frames: Vec<_> =
        profile.subjects.iter().map(|subject| call_frame(subject, &mut scripts).to_string()).collect();
    // From 1970, so that the profiles of several threads line up.
    let end = jiff::Timestamp::now().as_microsecond();
    let start = end - profile.length.as_micros() as i64;
    write!(file, r#"{{"startTime":{start},"endTime":{end},"nodes":["#)?;
    for (index, CallNode { subject, children, hits }) in profile.nodes.iter().enumerate() {
        let comma = if index == 0 { "" } else { "," };
        let id = number(&CallNodeId(index));
        let frame = &call_frames[subject.0];
        let children: Json = children.iter().map(number).collect();
        write!(file, r#"{comma}{{"id":{id},"callFrame":{frame},"hitCount":{hits},"children":{children}}}"#)?;
    }
    let samples: Json = profile.samples.iter().map(|(node, _)| number(node)).collect();
    let times = profile.samples.iter().map(|(_, time)| time.as_micros() as u64);
    let deltas: Json = times.scan(0, |last, time| Some(time - std::mem::replace(last, time))).collect();
    write!(file, r#"],"samples":{samples},"timeDeltas":{deltas}}}"#)?;
    file.flush()
}
