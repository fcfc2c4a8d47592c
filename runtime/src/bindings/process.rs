//! The process: its clocks, its environment, its standard streams and its end.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use rustix::process as os;
use upshift_builtins::date::LocalZone;
use upshift_vm::events::{Cost, Event, EventKind, Size};
use upshift_vm::typed_array::Block;
use upshift_vm::{Args, Attributes, BigInt, JsResult, Member, MemberValue, Value, Vm, trace_fields};

use super::bytes::encoded;
use super::error::OrThrow;
use super::{array, descriptors, record, string, strings, text};
use crate::codec::Encoding;
use crate::options::{self, Setting};
use crate::output::Stream;
use crate::{library, node, worker};

pub static MEMBERS: &[Member] = &[
    Member::method("now", 0, now),
    Member::method("hrtime", 0, |vm, _| {
        let time = monotonic(vm);
        Ok(array(vm, &[Value::number(time.as_secs() as f64), time.subsec_nanos().into()]))
    }),
    Member::method("nanoseconds", 0, |vm, _| Ok(BigInt::from_i128(vm, monotonic(vm).as_nanos() as i128).into())),
    Member::method("uptime", 0, |vm, _| Ok(Value::number(uptime(vm).as_secs_f64()))),
    Member::method("defineExecArgv", 1, define_exec_argv),
    Member::method("describe", 0, describe),
    Member::method("option", 1, option),
    Member::method("hasOptions", 0, |vm, _| {
        Ok((!vm.state::<node::CommandLine>().node_options.borrow().is_empty()).into())
    }),
    Member::method("optionNames", 0, |vm, _| Ok(strings(vm, options::names()))),
    Member::method("parseEnv", 1, |vm, args| {
        let variables = options::env_file::parse(&text(vm, args.get(0))?);
        Ok(strings(vm, variables.iter().flat_map(|(name, value)| [name, value])))
    }),
    Member::method("abort", 0, |vm, _| crate::abort(vm)),
    Member::method("isLoaded", 1, |vm, args| Ok(library::is_loaded(vm, &text(vm, args.get(0))?).into())),
    Member::method("print", 2, print).costs(Cost::system_calls(1).per(Size::Argument(1), 0.3)),
    // SAFETY: it takes any number.
    Member::method("isTerminal", 1, |vm, args| Ok((unsafe { libc::isatty(args.get(0).to_int32(vm)?) } == 1).into()))
        .costs(Cost::system_calls(1)),
    Member::method("getEnv", 1, |vm, args| {
        variable(vm, &text(vm, args.get(0))?).map_or(Ok(Value::UNDEFINED), |value| string(vm, &value))
    }),
    Member::method("setEnv", 2, set_variable),
    Member::method("envNames", 0, |vm, _| {
        let names: Vec<String> = environment(vm).keys().cloned().collect();
        Ok(strings(vm, names.iter()))
    }),
    Member::method("cwd", 0, |vm, _| string(vm, &std::env::current_dir().or_throw(vm, "uv_cwd")?.to_string_lossy()))
        .costs(Cost::system_calls(1)),
    Member::method("chdir", 1, |vm, args| {
        let path = text(vm, args.get(0))?;
        std::env::set_current_dir(&path).or_throw_at(vm, "chdir", &path).map(|()| Value::UNDEFINED)
    }),
    Member::method("parentId", 0, |_, _| Ok(std::os::unix::process::parent_id().into())),
    Member::method("umask", 1, umask),
    Member::method("memoryUsage", 0, memory_usage).costs(Cost::system_calls(1)),
    Member::method("resourceUsage", 1, resource_usage),
    Member::method("exit", 1, |vm, args| {
        let status = args.get(0).to_int32(vm)?;
        if worker::is_worker(vm) { Err(worker::exit(vm, status)) } else { crate::exit(vm, status) }
    }),
    Member::method("isMeasuring", 0, |vm, _| Ok(vm.events.wants(EventKind::Measure).into())),
    Member::method("measure", 2, |vm, args| {
        let duration = Duration::try_from_secs_f64(args.get(1).to_number(vm)? / 1000.0).unwrap_or_default();
        let name = text(vm, args.get(0))?;
        if vm.events.wants(EventKind::Measure) {
            vm.events.emit(Event::Measure { name, duration });
        }
        Ok(Value::UNDEFINED)
    }),
];

/// Milliseconds since the engine started.
pub fn now(vm: &Vm, _: &Args<'_>) -> JsResult {
    Ok(Value::number(vm.events.elapsed().as_nanos() as u64 as f64 / 1e6))
}

/// The system's clock, which threads and processes share. Under `--predictable` it is the engine's own.
fn monotonic(vm: &Vm) -> Duration {
    if vm.events.meter().is_some() {
        return vm.events.elapsed();
    }
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call fills the struct.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32).saturating_sub(vm.events.uncharged_time())
}

/// The time since the start of the first engine that has asked. So an engine asks before it starts a worker.
pub fn uptime(vm: &Vm) -> Duration {
    static START: OnceLock<Duration> = OnceLock::new();
    if vm.events.meter().is_some() {
        return vm.events.elapsed();
    }
    let now = monotonic(vm);
    now.saturating_sub(*START.get_or_init(|| now.saturating_sub(vm.events.elapsed())))
}

pub type Variables = Arc<Mutex<BTreeMap<String, String>>>;

/// An engine's copy of the environment, since changing the real one is not safe beside other threads.
#[derive(Default)]
struct Environment(OnceCell<Variables>);
trace_fields!(Environment {} untraced { 0 });

pub fn variables(vm: &Vm) -> &Variables {
    vm.state::<Environment>().0.get_or_init(|| {
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        Arc::new(Mutex::new(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect()))
    })
}

/// For a worker that has not run yet.
pub fn adopt_variables(vm: &Vm, variables: Variables) {
    _ = vm.state::<Environment>().0.set(variables);
}

fn environment(vm: &Vm) -> MutexGuard<'_, BTreeMap<String, String>> {
    variables(vm).lock().expect("no holder panics")
}

pub fn variable(vm: &Vm, name: &str) -> Option<String> {
    environment(vm).get(name).cloned()
}

fn set_variable(vm: &Vm, args: &Args<'_>) -> JsResult {
    let value = args.get(1).defined().map(|value| text(vm, value)).transpose()?;
    assign_variable(vm, text(vm, args.get(0))?, value);
    Ok(Value::UNDEFINED)
}

fn assign_variable(vm: &Vm, name: String, value: Option<String>) {
    // As in Node, a worker's variables are only its own, and its zone is the one that it was started in.
    if name == "TZ" && !worker::is_worker(vm) {
        LocalZone::from_variable(value.as_deref()).install(vm);
    }
    match value {
        Some(value) => environment(vm).insert(name, value),
        None => environment(vm).remove(&name),
    };
}

/// Sets those of the variables that are not set. Of two with one name, the later counts.
pub fn add_variables(vm: &Vm, variables: &[(String, String)]) {
    for (name, value) in variables.iter().rev() {
        if variable(vm, name).is_none() {
            assign_variable(vm, name.clone(), Some(value.clone()));
        }
    }
}

/// `option(name)` gives one of Node's options: a boolean, a string or `undefined`, or an array.
fn option(vm: &Vm, args: &Args<'_>) -> JsResult {
    let name = text(vm, args.get(0))?;
    match vm.state::<node::CommandLine>().node_options.borrow().get(&name) {
        Some(Setting::Switch(is_on)) => Ok(is_on.into()),
        Some(Setting::Text(value)) => value.map_or(Ok(Value::UNDEFINED), |value| string(vm, value)),
        Some(Setting::List(values)) => Ok(strings(vm, values.iter())),
        None => Err(vm.error(format_args!("There is no option --{name}"))),
    }
}

/// It is made when it is first read. Otherwise the name of the file of `--events` would move the virtual clock, and a
/// replayed schedule would not have the times of the run that was recorded.
fn define_exec_argv(vm: &Vm, args: &Args<'_>) -> JsResult {
    fn options(vm: &Vm) -> Value {
        strings(vm, vm.state::<node::CommandLine>().options.borrow().iter())
    }
    static LAZY: &[Member] = &[Member::new("execArgv", MemberValue::Computed(options)).attributes(Attributes::DEFAULT)];
    args.get(0).to_object(vm)?.define_members(vm, LAZY);
    Ok(Value::UNDEFINED)
}

fn describe(vm: &Vm, _: &Args<'_>) -> JsResult {
    let command = vm.state::<node::CommandLine>();
    let path = std::env::current_exe().or_throw(vm, "uv_exepath")?;
    let platform = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
    let arch = if cfg!(target_arch = "x86_64") { "x64" } else { "arm64" };
    Ok(record(
        vm,
        [
            ("execPath", string(vm, &path.to_string_lossy())?),
            ("argv0", string(vm, &std::env::args_os().next().unwrap_or_default().to_string_lossy())?),
            ("argv", strings(vm, command.arguments.borrow().iter())),
            ("pid", std::process::id().into()),
            ("isBrowser", (vm.flags.r#loop == "browser").into()),
            ("hasAddons", crate::Runtime::of(vm).load_addon.is_some().into()),
            ("uid", os::getuid().as_raw().into()),
            ("euid", os::geteuid().as_raw().into()),
            ("gid", os::getgid().as_raw().into()),
            ("egid", os::getegid().as_raw().into()),
            ("platform", string(vm, platform)?),
            ("arch", string(vm, arch)?),
            ("version", string(vm, env!("CARGO_PKG_VERSION"))?),
        ],
    ))
}

/// `print(fd, text or bytes)` gives 0 or a negative `errno`.
fn print(vm: &Vm, args: &Args<'_>) -> JsResult {
    let stream = if args.get(0) == Value::int(2) { Stream::Err } else { Stream::Out };
    Ok(descriptors::done(stream.write(&encoded(vm, args.get(1), Encoding::Utf8)?)))
}

fn umask(vm: &Vm, args: &Args<'_>) -> JsResult {
    let old = os::umask(rustix::fs::Mode::from_bits_truncate(args.get(0).to_uint32(vm)? as _));
    if args.get(0).is_undefined() {
        os::umask(old);
    }
    Ok(Value::number(old.bits().into()))
}

fn memory_usage(vm: &Vm, _: &Args<'_>) -> JsResult {
    let statistics = std::fs::read_to_string("/proc/self/statm").or_throw(vm, "uv_resident_set_memory")?;
    let pages: usize = statistics.split(' ').nth(1).and_then(|field| field.parse().ok()).unwrap_or(0);
    let usage = vm.heap.usage();
    let used = usage.total();
    Ok(record(
        vm,
        [
            ("rss", (pages * rustix::param::page_size()).into()),
            ("heapTotal", usage.committed.max(used).into()),
            ("heapUsed", used.into()),
            ("external", Block::total_size().into()),
            ("arrayBuffers", Block::total_size().into()),
        ],
    ))
}

/// `resourceUsage(ofThread)` gives the fields of `getrusage` in order, with the times in microseconds.
fn resource_usage(vm: &Vm, args: &Args<'_>) -> JsResult {
    let whose = if args.get(0).to_boolean() { libc::RUSAGE_THREAD } else { libc::RUSAGE_SELF };
    // SAFETY: the struct is plain numbers, and the call fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(whose, &mut usage);
        usage
    };
    let micros = |time: libc::timeval| time.tv_sec * 1_000_000 + time.tv_usec;
    #[rustfmt::skip]
    let fields = [
        micros(usage.ru_utime), micros(usage.ru_stime), usage.ru_maxrss, usage.ru_ixrss, usage.ru_idrss, usage.ru_isrss,
        usage.ru_minflt, usage.ru_majflt, usage.ru_nswap, usage.ru_inblock, usage.ru_oublock, usage.ru_msgsnd,
        usage.ru_msgrcv, usage.ru_nsignals, usage.ru_nvcsw, usage.ru_nivcsw,
    ];
    Ok(array(vm, &fields.map(|field| Value::number(field as f64))))
}
