//! Native add-ons. Each script of `tests/fixtures/addon` prints what Node 26 does with the same add-on.

#![cfg(feature = "napi")]

mod common;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use common::{root, scratch_path, upshift};

const EXPERIMENTAL: &str = "-DVERSION=2147483647";

static ADDON: LazyLock<PathBuf> = LazyLock::new(|| build("addon.c", &["-DVERSION=10"]));

fn fixture(name: &str) -> PathBuf {
    root().join("tests/fixtures/addon").join(name)
}

/// With the linker that cargo uses, where the tests are built for another machine.
fn build(source: &str, options: &[&str]) -> PathBuf {
    let variable = format!("CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_LINKER", std::env::consts::ARCH.to_uppercase());
    let mut compiler = assert_cmd::Command::new(std::env::var(variable).unwrap_or("cc".into()));
    let addon = scratch_path("addon.node");
    compiler
        .args(["-shared", "-fPIC", "-O1"])
        .args(options)
        .arg(fixture(source))
        .arg("-o")
        .arg(&addon)
        .assert()
        .success();
    addon
}

fn prints_what_node_does(name: &str) {
    let expected = std::fs::read_to_string(fixture(&format!("{name}.out"))).unwrap();
    for flag in ["--expose-gc", "--always-turbofan", "--gc-interval=23"] {
        let mut command = upshift();
        command.env("ADDON", &*ADDON).args(["--expose-gc", flag]).arg(fixture(&format!("{name}.js")));
        command.assert().success().stdout(expected.clone()).stderr("");
    }
}

#[test]
fn values() {
    prints_what_node_does("values");
}

#[test]
fn objects() {
    prints_what_node_does("objects");
}

#[test]
fn lifetimes() {
    prints_what_node_does("lifetimes");
}

#[test]
fn threads() {
    prints_what_node_does("threads");
}

/// What `code` prints on both streams. It finds the add-on's path in `file`, and must end well.
fn output_of(addon: &Path, flags: &[&str], code: &str) -> String {
    let code = format!("const file = process.env.ADDON; {code}");
    let output = upshift().env("ADDON", addon).args(flags).args(["-e", &code]).assert().success().get_output().clone();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn refusal_of(addon: &Path, flags: &[&str]) -> String {
    output_of(addon, flags, "try { require(file) } catch (error) { console.log(error.code, error.message) }")
}

#[test]
fn an_addon_that_registers_from_a_constructor_loads_again_in_a_worker() {
    let code = "console.log(require(file)); new worker_threads.Worker('console.log(require(process.env.ADDON))', { eval: true })";
    assert_eq!(output_of(&build("small.c", &[]), &[], code), "registered by a constructor\n".repeat(2));
}

#[test]
fn an_addon_can_be_imported() {
    let code = "import(file).then((namespace) => console.log(Object.keys(namespace).join(), namespace.default))";
    assert_eq!(output_of(&build("small.c", &[]), &[], code), "default,module.exports registered by a constructor\n");
}

#[test]
fn each_dlopen_has_its_own_environment() {
    let code = "const [first, second] = [{ exports: {} }, { exports: {} }];
        process.dlopen(first, file);
        process.dlopen(second, file, os.constants.dlopen.RTLD_NOW);
        first.exports.invoke('napi_set_instance_data', 'i00', 8);
        console.log(...[first, second].map((each) => each.exports.invoke('napi_get_instance_data', 'L').at(-1)));";
    assert_eq!(output_of(&ADDON, &[], code), "8 0\n");
}

#[test]
fn an_addon_that_needs_more_is_refused_when_it_is_loaded() {
    for (symbol, reason) in [
        ("_ZN2v87Isolate10GetCurrentEv", "the C++ API of V8"),
        ("node_module_register", "the C++ API of V8"),
        ("uv_timer_start", "libuv that is not implemented"),
        ("napi_of_the_future", "does not export"),
    ] {
        let refusal = refusal_of(&build("small.c", &[&format!("-DNEEDS={symbol}")]), &[]);
        assert!(
            refusal.starts_with("ERR_DLOPEN_FAILED") && refusal.contains(symbol) && refusal.contains(reason),
            "{refusal}"
        );
    }
    assert!(refusal_of(&build("addon.c", &["-DVERSION=11"]), &[]).contains("requires Node-API version 11"));
    assert!(refusal_of(&ADDON, &["--no-addons"]).starts_with("ERR_DLOPEN_DISABLED"));
}

#[test]
fn a_file_that_is_no_addon_is_refused() {
    let whole = std::fs::read(&*ADDON).unwrap();
    let path = scratch_path("broken.node");
    for (contents, reason) in
        [(&whole[..whole.len() / 3], "too short"), (&[], "too short"), (&[b'x'; 200], "ELF header")]
    {
        std::fs::write(&path, contents).unwrap();
        let refusal = refusal_of(&path, &[]);
        assert!(refusal.starts_with("ERR_DLOPEN_FAILED") && refusal.contains(reason), "{refusal}");
    }
    let unregistered = build("addon.c", &["-DVERSION=10", "-Dnapi_register_module_v1=other"]);
    assert!(refusal_of(&unregistered, &[]).contains("did not self-register"));
}

#[test]
fn an_older_addon_gets_the_older_behaviour() {
    let addon = build("addon.c", &["-DVERSION=8"]);
    let code = "const addon = require(file);
        console.log(addon.invoke('napi_create_reference', 'viP', 'text', 1)[1]);
        process.on('uncaughtException', (error) => console.log('uncaught', error));
        addon.stream((n) => { throw n }, () => {}, 1, 0);";
    let output = output_of(&addon, &[], code);
    assert!(
        output.starts_with("Invalid argument\n") && output.contains("DEP0168") && !output.contains("uncaught 1"),
        "{output}"
    );
    assert_eq!(
        output_of(&addon, &["--force-node-api-uncaught-exceptions-policy"], code),
        "Invalid argument\nuncaught 1\n"
    );
}

#[test]
fn an_experimental_addon_is_finalized_within_a_task() {
    let code = "const addon = require(file);
        for (let i = 0; i < 100; i++) new addon.Counter(1);
        gc();
        console.log(addon.finalized(1) > 90);";
    assert_eq!(output_of(&build("addon.c", &[EXPERIMENTAL]), &["--expose-gc"], code), "true\n");
}

#[test]
fn callbacks_keep_the_stores_of_async_local_storage() {
    let code = "const addon = require(file);
        const storage = new async_hooks.AsyncLocalStorage();
        const show = () => console.log(storage.getStore());
        storage.run('work', addon.squareLater, 1, show).then(() => storage.run('stream', addon.stream, show, () => {}, 1, 0));";
    assert_eq!(output_of(&ADDON, &[], code), "work\nstream\n");
}

#[test]
fn external_memory_is_neither_misaligned_nor_zeroed() {
    let code = "const addon = require(file);
        const memory = new Uint8Array(new ArrayBuffer(1024)).fill(9);
        const lend = (start) => addon.invoke('napi_create_external_arraybuffer', 'bi00V', memory.subarray(start), 64).at(-1);
        try { new Float64Array(lend(4)) } catch (error) { console.log(error.name) }
        console.log(new Int32Array(lend(4)).length, lend(0).transfer(32).byteLength, memory[63]);";
    assert_eq!(output_of(&ADDON, &[], code), "RangeError\n16 32 9\n");
}

#[test]
fn a_worker_can_exit_in_a_callback_of_an_addon() {
    let code = "const body = 'require(process.env.ADDON).stream(() => process.exit(3), () => {}, 1, 0); setInterval(() => {}, 1e6)';
        new worker_threads.Worker(body, { eval: true }).on('exit', console.log);";
    assert_eq!(output_of(&ADDON, &[], code), "3\n");
}

#[test]
fn a_worker_that_outlasts_the_program_is_torn_down() {
    for end in ["worker.unref()", "process.exit()"] {
        let code = format!(
            "const body = 'require(process.env.ADDON).sayFarewell(globalThis); setInterval(() => {{}}, 1e6); require(`node:worker_threads`).parentPort.postMessage(0)';
            const worker = new worker_threads.Worker(body, {{ eval: true }}).once('message', () => {end});"
        );
        assert!(output_of(&ADDON, &[], &code).contains("hook 1"), "{end}");
    }
}
