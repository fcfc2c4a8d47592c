//! wasmtime's engine. There is one for the process, so that threads can share modules and memories.

use crate::mapping::Mappings;
use std::sync::{Arc, OnceLock};
use upshift_vm::{JsResult, Vm};
use wasmparser::WasmFeatures;
use wasmtime::{Collector, Config, Engine, Module, OptLevel};

/// What programs may use. The legacy exception instructions never reach wasmtime.
pub const FEATURES: WasmFeatures = WasmFeatures::WASM3.union(WasmFeatures::LEGACY_EXCEPTIONS);

/// Both halves of the copying collector's heap. Each collection copies all that lives, so they should be rare.
const INITIAL_GC_HEAP_BYTES: u64 = 64 << 20;

/// The first engine of JavaScript to need it decides the settings that depend on flags.
pub fn engine(vm: &Vm) -> JsResult<&'static Engine> {
    static ENGINE: OnceLock<wasmtime::Result<Engine>> = OnceLock::new();
    let engine = ENGINE.get_or_init(|| Engine::new(&config(vm)));
    engine.as_ref().map_err(|error| vm.error(format_args!("WebAssembly cannot run on this machine: {error}")))
}

fn config(vm: &Vm) -> Config {
    let stack_bytes = (vm.flags.stack_size << 10) / 3;
    let mut config = Config::new();
    config
        .wasm_features(WasmFeatures::WASM3, true)
        .shared_memory(true)
        .collector(Collector::Copying)
        .gc_heap_initial_size(INITIAL_GC_HEAP_BYTES)
        .gc_heap_may_move(false)
        .with_host_memory(Arc::new(Mappings))
        .memory_init_cow(false)
        .max_wasm_stack(stack_bytes)
        .async_stack_size(stack_bytes)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false)
        .parallel_compilation(vm.flags.allows_helper_threads());
    // Browsers mitigate Spectre for code from strangers. A program here has the whole machine anyway.
    for setting in ["enable_heap_access_spectre_mitigation", "enable_table_access_spectre_mitigation"] {
        // SAFETY: the bounds are still checked.
        unsafe { config.cranelift_flag_set(setting, "false") };
    }
    config
}

/// Compiles for `engine` without Cranelift's optimizer, which is a setting of a whole engine.
pub fn compile_unoptimized(engine: &Engine, binary: &[u8]) -> wasmtime::Result<Module> {
    let compiler = Engine::new(engine.config().clone().cranelift_opt_level(OptLevel::None))?;
    // SAFETY: wasmtime has just made it, with the same settings but one that does not matter to running it.
    unsafe { Module::deserialize(engine, compiler.precompile_module(binary)?) }
}
