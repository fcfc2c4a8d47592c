//! What the engine writes for other profilers. No test counts on how many samples a run gives.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use common::{scratch_path, upshift};
use serde_json::Value as Json;

const PROGRAM: &str = "tests/fixtures/profiled.js";

fn folder() -> PathBuf {
    let folder = scratch_path("profiles");
    fs::create_dir(&folder).unwrap();
    folder
}

fn read(path: &Path) -> Json {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The names of the functions on each stack that was sampled, outermost first.
fn stacks(profile: &Json) -> BTreeSet<String> {
    let nodes = profile["nodes"].as_array().unwrap();
    let node = |id: &Json| nodes.iter().find(|node| node["id"] == *id).unwrap();
    let mut stacks = BTreeSet::new();
    let mut work = vec![(&nodes[0], String::new())];
    while let Some((caller, stack)) = work.pop() {
        let stack = format!("{stack}/{}", caller["callFrame"]["functionName"].as_str().unwrap());
        work.extend(caller["children"].as_array().unwrap().iter().map(|id| (node(id), stack.clone())));
        stacks.extend((caller["hitCount"] != 0).then_some(stack));
    }
    stacks
}

#[test]
fn a_cpu_profile_has_the_same_stacks_in_each_tier() {
    for tier in ["--jitless", "--no-turbofan", "--no-maglev", "--always-turbofan"] {
        let folder = folder().join("made");
        let flags = ["--cpu-prof", "--cpu-prof-name=p.cpuprofile", "--cpu-prof-interval", "200", "--cpu-prof-dir"];
        upshift().arg(tier).args(flags).arg(&folder).arg(PROGRAM).assert().success();
        let profile = read(&folder.join("p.cpuprofile"));
        let stacks = stacks(&profile);
        for end in ["/main/outer/inner", "/main/encode/stringify", "/(root)/(idle)"] {
            assert!(stacks.iter().any(|stack| stack.ends_with(end)), "{tier}: {end}: {stacks:#?}");
        }
        assert!(
            !stacks.iter().any(|stack| stack.contains("inner/outer") || stack.contains("inner/inner")),
            "{stacks:#?}"
        );

        let [nodes, samples, deltas] = ["nodes", "samples", "timeDeltas"].map(|name| profile[name].as_array().unwrap());
        let hits: u64 = nodes.iter().map(|node| node["hitCount"].as_u64().unwrap()).sum();
        assert_eq!([hits as usize, deltas.len()], [samples.len(); 2]);
        let sampled: u64 = deltas.iter().map(|delta| delta.as_u64().unwrap()).sum();
        assert!(profile["startTime"].as_u64().unwrap() + sampled <= profile["endTime"].as_u64().unwrap());
        let inner = nodes.iter().map(|node| &node["callFrame"]).find(|frame| frame["functionName"] == "inner").unwrap();
        let url = inner["url"].as_str().unwrap();
        assert!(url.starts_with("file:///") && url.ends_with(PROGRAM), "{url}");
        assert_eq!([&inner["lineNumber"], &inner["columnNumber"]], [1, 0]);
    }
}

#[test]
fn each_thread_writes_a_profile_where_the_program_started() {
    let folder = folder();
    let program = "new (require('worker_threads').Worker)('', { eval: true }).on('exit', () => {
        process.chdir('..');
        process.exit(3);
    })";
    upshift().current_dir(&folder).args(["--cpu-prof", "-e", program]).assert().code(3);
    let paths: BTreeSet<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let endings = paths.iter().map(|path| {
        assert_eq!(read(path)["nodes"][0]["callFrame"]["functionName"], "(root)");
        let name = path.file_name().unwrap().to_str().unwrap().strip_prefix("CPU.").unwrap();
        name.splitn(4, '.').last().unwrap()
    });
    assert_eq!(endings.collect::<BTreeSet<_>>(), ["0.001.cpuprofile", "1.002.cpuprofile"].into());
}

#[test]
fn a_profile_that_cannot_be_written_is_an_error() {
    let refusals = [
        (&["--cpu-prof-name=x"][..], "need --cpu-prof"),
        (&["--cpu-prof", "--cpu-prof-dir=Cargo.toml/x"], "cannot write"),
        (&["--cpu-prof", "--cpu-prof-name=no/such/folder"], "cannot write"),
        (&["--perf-prof", "--perf-prof-path=no/such/folder"], "cannot write"),
    ];
    for (flags, complaint) in refusals {
        let run = upshift().args(flags).args(["-e", "0"]).assert().failure();
        assert!(String::from_utf8_lossy(&run.get_output().stderr).contains(complaint), "{flags:?}");
    }
}

/// Runs the program as `perf record` would, and gives the id of its process.
fn run_for_perf(flags: &[&str]) -> String {
    let mut command = upshift();
    command.env("PERF_BUILDID_DIR", "/nonexistent").arg("--no-concurrent-recompilation").args(flags);
    String::from_utf8(command.arg(PROGRAM).assert().success().get_output().stdout.clone()).unwrap().trim().into()
}

#[test]
fn the_perf_map_names_all_native_code() {
    let path = format!("/tmp/perf-{}.map", run_for_perf(&["--perf-basic-prof", "--always-turbofan", "--no-maglev"]));
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let names: Vec<_> = map.lines().map(|line| line.splitn(3, ' ').last().unwrap()).collect();
    assert!(names.iter().all(|name| name.contains(" [turbofan] ") || name.ends_with(" [regexp]")), "{map}");
    assert!(names.iter().any(|name| name.starts_with("outer [turbofan] ") && name.ends_with("profiled.js:8")), "{map}");
    assert!(names.contains(&"/\\d+,x/ [regexp]"), "{map}");
}

#[test]
fn the_jitdump_has_each_function_after_its_lines() {
    let folder = folder();
    let id = run_for_perf(&["--perf-prof", &format!("--perf-prof-path={}", folder.display()), "--always-maglev"]);
    let dump = fs::read(folder.join(format!("jit-{id}.dump"))).unwrap();
    let u32_at = |at: usize| u32::from_ne_bytes(dump[at..at + 4].try_into().unwrap()) as usize;
    let u64_at = |at: usize| u64::from_ne_bytes(dump[at..at + 8].try_into().unwrap()) as usize;
    let text_at = |at: usize| std::ffi::CStr::from_bytes_until_nul(&dump[at..]).unwrap().to_str().unwrap();
    assert_eq!([u32_at(0), u32_at(20)], [0x4A69_5444, id.parse().unwrap()]);

    let mut lines = Vec::new();
    let mut lines_of_inner = BTreeSet::new();
    let mut record = u32_at(8);
    while record < dump.len() {
        let end = record + u32_at(record + 4);
        if u32_at(record) == 2 {
            let mut entry = record + 32;
            for _ in 0..u64_at(record + 24) {
                lines.push((u64_at(entry), u32_at(entry + 8)));
                entry += 16 + text_at(entry + 16).len() + 1;
            }
            assert_eq!(entry, end);
        } else {
            let name = text_at(record + 56);
            let [start, size] = [32, 40].map(|offset| u64_at(record + offset));
            assert_eq!(record + 56 + name.len() + 1 + size, end);
            assert!(lines.iter().all(|(address, _)| (start..=start + size).contains(address)), "{name}");
            lines_of_inner.extend(lines.drain(..).filter(|_| name.starts_with("inner [maglev]")).map(|line| line.1));
        }
        record = end;
    }
    assert_eq!(record, dump.len());
    assert!(
        lines_of_inner.contains(&4) && lines_of_inner.iter().all(|line| (2..=6).contains(line)),
        "{lines_of_inner:?}"
    );
}

#[test]
fn a_filter_selects_by_name_or_by_place() {
    let program = common::scratch_file(
        "nest.js",
        "function outer() {\n  [1].map(function one() {}); [2].map(function two() {});\n}\nouter();",
    );
    let file = Path::new(&program).file_name().unwrap().to_str().unwrap();
    for (filter, expected) in [
        ("one".into(), "one"),
        ("o*".into(), "outer one"),
        (format!("{file}:1"), "<anonymous> outer"),
        (format!("{program}:2"), "<anonymous> outer one two"),
        (format!("./{file}:2:45"), "<anonymous> outer two"),
        ("est.js:2".into(), ""),
    ] {
        let run =
            upshift().args(["--shell", "--print-bytecode", &format!("--filter={filter}"), &program]).assert().success();
        let text = String::from_utf8_lossy(&run.get_output().stdout);
        let names: Vec<_> =
            text.lines().filter(|line| line.contains(file)).filter_map(|line| line.split(' ').nth(2)).collect();
        assert_eq!(names.join(" "), expected, "{filter}");
    }
}
