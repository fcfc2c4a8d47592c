//! The engine's flags.
//!
//! Every flag is one row of the table below. The [`Flags`] struct, setting by name, `--help` and the configuration
//! recorded in the event stream all derive from it, so a new tunable is one new row. A flag that is misspelt, badly
//! valued or not implemented is an error: an experiment must never run with other settings than those asked for.

mod setting;

use std::fmt::{self, Write};

use serde_json::{Map, Value as Json};

use crate::Tier;
pub use setting::Parameters;
use setting::{Bounds, PolicyName, Setting};

/// One row of the table, with its type erased.
struct Row {
    group: &'static str,
    field: &'static str,
    help: &'static str,
    /// What `--help` shows after the `=`; `None` for a switch.
    placeholder: Option<&'static str>,
    set: fn(&mut Flags, &str) -> Result<(), String>,
    get: fn(&Flags) -> Json,
}

impl Row {
    fn name(&self) -> String {
        self.field.trim_start_matches("r#").replace('_', "-")
    }
}

macro_rules! flags {
    ($($group:literal { $(#[doc = $help:literal] $field:ident: $type:ty = $default:expr $(, in $bounds:expr)?;)* })*) => {
        /// The value of every flag.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Flags {
            $($(#[doc = $help] pub $field: $type,)*)*
        }

        impl Default for Flags {
            fn default() -> Flags {
                Flags { $($($field: $default,)*)* }
            }
        }

        const ROWS: &[Row] = &[$($(Row {
            group: $group,
            field: stringify!($field),
            help: $help,
            placeholder: <$type as Setting>::PLACEHOLDER,
            set: |flags, text| {
                let value = <$type as Setting>::parse(text)?;
                $(Bounds::check(&$bounds, &value)?;)?
                flags.$field.assign(value);
                Ok(())
            },
            get: |flags| Json::from(flags.$field.clone()),
        },)*)*];
    };
}

flags! {
    "Host" {
        /// run classic scripts in one global scope, with the shell's globals in place of Node's
        shell: bool = false;
        /// the event loop: node, or browser, which has requestAnimationFrame and no nextTick or setImmediate
        r#loop: String = "node".into(), in ["node", "browser"];
        /// start the REPL, even where standard input is no terminal
        interactive: bool = false;
        /// in the shell, define the global `arguments`
        arguments: bool = true;
        /// in the shell, a rejected promise that has no handler is not an error
        ignore_unhandled_promises: bool = false;
        /// define the global function gc()
        expose_gc: bool = false;
        /// accept calls of %Natives, the test hooks
        allow_natives_syntax: bool = false;
        /// seed of Math.random; 0 takes one from the system
        random_seed: u64 = 0;
        /// compile a text only once that eval, Function or vm is given again and again
        compilation_cache: bool = true;
    }
    "Tiers" {
        /// only interpret, and map no executable memory
        jitless: bool = false;
        /// compile functions to native code at all; unlike --jitless, --no-opt leaves regular expressions alone
        opt: bool = true;
        /// use the quick native tier
        maglev: bool = true;
        /// use the top tier
        turbofan: bool = true;
        /// compile each function with Maglev at its first call
        always_maglev: bool = false;
        /// compile each function with TurboFan at its first call
        always_turbofan: bool = false;
        /// enter native code in the middle of a hot loop
        use_osr: bool = true;
        /// optimize on a compiler thread
        concurrent_recompilation: bool = true;
        /// compile hot regular expressions to native code
        regexp_tier_up: bool = true;
        /// interpreted steps, for each of its instructions, that cost what compiling a regular expression does
        regexp_tier_up_steps: u32 = 4000;
    }
    "Policy" {
        /// ticks, invocations, counter, cost-benefit, stability, or a JavaScript module
        policy: String = "ticks".into(), in PolicyName;
        /// set a parameter of a policy script; --policy.NAME=VALUE is the same
        policy_parameter: Parameters = Parameters::default();
        /// bytes of bytecode that a function runs between two ticks
        interrupt_budget: u32 = 144 * 1024, in 1..=i32::MAX as u32;
        /// ticks with stable feedback before a function is optimized
        ticks_before_optimization: u32 = 2, in 0..=1_000_000;
        /// bytes of bytecode for which a function needs one more tick
        bytecode_size_allowance_per_tick: u32 = 1200, in 1..=u32::MAX;
        /// a function with fewer bytes of bytecode may be optimized early
        max_bytecode_size_for_early_opt: u32 = 90;
        /// bytes of bytecode that a function without native code runs between two ticks, at most
        interrupt_budget_for_maglev: u32 = 32 * 1024, in 1..=i32::MAX as u32;
        /// ticks with stable feedback before a function gets quick code
        ticks_before_maglev: u32 = 0, in 0..=1_000_000;
        /// bytes of bytecode for which a function needs one more tick to get quick code
        bytecode_size_allowance_per_maglev_tick: u32 = 200, in 1..=u32::MAX;
        /// ticks more that a function with quick code needs to be optimized
        ticks_in_maglev: u32 = 60, in 0..=1_000_000;
        /// a function with more bytes of bytecode is never optimized
        max_optimized_bytecode_size: u32 = 256 * 1024;
        /// deoptimizations of one function, not counting new paths, before the optimizer stops speculating on it
        max_deopts: u32 = 8;
        /// compilations that exit at one bytecode before its failed checks lead to the generic operation instead
        max_exits_per_site: u32 = 2, in 1..=255;
        /// with Maglev, exits that code survives: any of quick code, and those of TurboFan's at code that had never run
        exits_before_deopt: u32 = 10;
        /// bytes of bytecode for which code survives one more exit
        bytecode_size_allowance_per_exit: u32 = 20, in 1..=u32::MAX;
        /// after N deoptimizations, a function waits this many ticks more, times N squared
        deopt_backoff_ticks: u32 = 1;
        /// recompilations after which a function that is deoptimized again stays in the interpreter
        max_recompilations: u32 = 20;
        /// bytes of bytecode for which a function is allowed one more recompilation
        bytecode_size_allowance_per_recompilation: u32 = 50, in 1..=u32::MAX;
        /// bytes of bytecode that a function runs between two looks for its native code
        install_poll_budget: u32 = 1024, in 0..=i32::MAX as u32;
        /// major collections without an entry before native code is freed
        code_aging_threshold: u32 = 6, in 1..=255;
        /// policy invocations: calls' worth of bytecode before a function gets quick code
        invocation_count_for_maglev: u32 = 400, in 1..=u32::MAX;
        /// policy invocations: calls' worth of bytecode from then on before it is optimized
        invocation_count_for_turbofan: u32 = 3000;
        /// policy invocations: calls' worth of bytecode between two ticks
        invocation_count_per_tick: u32 = 500, in 1..=u32::MAX;
        /// policy counter: the count at which a small function gets quick code
        counter_threshold_for_maglev: u32 = 1000;
        /// policy counter: the count at which a small function is optimized
        counter_threshold: u32 = 64_000;
        /// policy counter: what a call adds; a back edge adds 1
        counter_entry_weight: u32 = 15;
        /// policy counter: bytes of bytecode from which on a threshold grows with the square root of the size
        counter_small_size: u32 = 200, in 1..=u32::MAX;
        /// policy counter: calls' worth of bytecode between two ticks
        counter_calls_per_tick: u32 = 64, in 1..=u32::MAX;
        /// policy cost-benefit: how many times faster than the interpreter TurboFan's code is taken to be
        expected_speedup: u32 = 8, in 2..=u32::MAX;
        /// policy cost-benefit: bytes of bytecode that could be run in the time that TurboFan takes for one
        compile_cost_per_byte: u32 = 6000;
        /// policy cost-benefit: how many times faster than the interpreter quick code is taken to be
        expected_maglev_speedup: u32 = 4, in 2..=u32::MAX;
        /// policy cost-benefit: bytes of bytecode that could be run in the time that Maglev takes for one
        maglev_compile_cost_per_byte: u32 = 600;
        /// policy cost-benefit: what any compilation costs beyond its function's size, in bytes of bytecode
        compile_cost_base_size: u32 = 40;
        /// policy cost-benefit: how many times closer ticks are on the way to quick code
        tick_density_for_maglev: u32 = 16, in 1..=u32::MAX;
        /// policy stability: bytes of bytecode with stable feedback before a function gets quick code
        stable_bytes_for_maglev: u32 = 32 * 1024;
        /// policy stability: bytes of bytecode with stable feedback before it is optimized
        stable_bytes_for_turbofan: u32 = 8 << 20;
        /// policy stability: bytes of bytecode between two ticks toward quick code, at least
        min_bytes_per_tick: u32 = 2048, in 1..=i32::MAX as u32;
    }
    "Warm starts" {
        /// write to this file, when the program ends, what a later run can start sooner with
        save_profile: Option<String> = None;
        /// start with what this file says
        load_profile: Option<String> = None;
        /// with a profile: read, parse and generate bytecode ahead, on another thread
        profile_parse_ahead: bool = true;
        /// with a profile: restore its feedback
        profile_feedback: bool = true;
        /// with a profile: compile early what it has compiled
        profile_tiers: bool = true;
        /// with a profile: put the first major collection off until the heap is as large as it was
        profile_heap: bool = true;
        /// with a profile: bytes of bytecode with no change in feedback before Maglev compiles what is due
        profile_patience_for_maglev: u32 = 2048;
        /// with a profile: bytes of bytecode with no change in feedback before TurboFan compiles what is due
        profile_patience: u32 = 500_000;
        /// with a profile: nodes from which on quick code is finished on a thread
        profile_min_nodes_for_thread: usize = 600;
    }
    "Repeatability" {
        /// follow a virtual clock, which the work done drives, so that every run is the same
        predictable: bool = false;
        /// compile, parse and collect with no help from other threads
        single_threaded: bool = false;
        /// write to this file which function was chosen for which tier at which tick
        record_schedule: Option<String> = None;
        /// compile what this file says, when it says
        replay_schedule: Option<String> = None;
        /// policy stability: give the functions in this file thresholds of their own
        thresholds: Option<String> = None;
    }
    "The virtual clock's prices, in picoseconds" {
        /// of a simple bytecode
        cost_bytecode: u32 = 470;
        /// of a bytecode that leaves the interpreter's fast handlers
        cost_slow_bytecode: u32 = 6200;
        /// of a call by the interpreter, or into it
        cost_interpreted_call: u32 = 16_000;
        /// of a bytecode that the processor has not predicted
        cost_missed_dispatch: u32 = 5000;
        /// of a line of bytecode that is not in the processor's first cache, with its feedback
        cost_cold_bytecode: u32 = 38_000;
        /// of making a case for an inline cache
        cost_cache_miss: u32 = 330_000;
        /// of a machine operation, in either tier's code
        cost_native_node: u32 = 48;
        /// of a machine operation in Maglev's code, beyond that
        cost_quick_node: u32 = 14;
        /// of a cycle of floating-point arithmetic or of division
        cost_native_arithmetic: u32 = 73;
        /// of a call of a function by native code
        cost_native_call: u32 = 1000;
        /// of a branch or a call that the processor has not predicted
        cost_missed_branch: u32 = 6500;
        /// of a line of native code that is not in the first cache
        cost_near_fetch: u32 = 3400;
        /// of a line of native code that is not in the second cache either
        cost_far_fetch: u32 = 4000;
        /// of a call of a helper by native code
        cost_helper_call: u32 = 5100;
        /// of a step of a helper
        cost_helper_step: u32 = 580;
        /// of a step of arithmetic on BigInts; their number goes by the operands' lengths
        cost_bigint_step: u32 = 970;
        /// of leaving native code for the interpreter
        cost_exit: u32 = 400_000;
        /// of looking for a property with no cache, or adding one
        cost_property_search: u32 = 9500;
        /// of making a shape
        cost_new_shape: u32 = 220_000;
        /// of a cell that the interpreter, a helper or a builtin allocates
        cost_runtime_cell: u32 = 3500;
        /// of filling a byte of such a cell
        cost_runtime_byte: u32 = 32;
        /// of a call of a builtin's quick path by native code
        cost_leaf_call: u32 = 2800;
        /// of a call of a builtin
        cost_builtin_call: u32 = 9200;
        /// of a step of a builtin; their number goes by the size of its input
        cost_builtin_step: u32 = 1100;
        /// of a step of an interpreted regular expression
        cost_regexp_step: u32 = 4200;
        /// of an instruction of a native regular expression
        cost_regexp_node: u32 = 64;
        /// of a call of the operating system
        cost_system_call: u32 = 2_400_000;
        /// of starting the process and its engine
        cost_start: u32 = 750_000_000;
        /// of allocating a byte
        cost_allocated_byte: u32 = 5;
        /// of allocating a byte in the old space, beyond that
        cost_tenured_byte: u32 = 92;
        /// of a byte that the heap takes from the operating system
        cost_fresh_byte: u32 = 48;
        /// of a pause of the collector, with its roots
        cost_collection: u32 = 19_000_000;
        /// of a byte that survives a scavenge
        cost_copied_byte: u32 = 390;
        /// of a byte of the stack or of the remembered set, in a scavenge
        cost_scanned_byte: u32 = 310;
        /// of a byte that marking traces
        cost_marked_byte: u32 = 790;
        /// of a byte of the old spaces, at the end of a marking
        cost_swept_byte: u32 = 46;
        /// of looking whether a cell that owns memory outside the heap has died
        cost_watched_cell: u32 = 31_000;
        /// of taking in a code unit of source text
        cost_source_unit: u32 = 1100;
        /// of parsing a token
        cost_token: u32 = 45_000;
        /// of giving a function its bytecode
        cost_parsed_function: u32 = 3_600_000;
        /// of generating and linking a byte of bytecode
        cost_generated_byte: u32 = 20_000;
        /// of starting and installing a compilation
        cost_compilation: u32 = 33_000_000;
        /// of building a node of the optimizer's graph
        cost_built_node: u32 = 420_000;
        /// of a pass over one node
        cost_pass_node: u32 = 60_000;
        /// of lowering and compiling one of Cranelift's instructions
        cost_cranelift_instruction: u32 = 1_000_000;
        /// of lowering and emitting one of Maglev's machine operations
        cost_maglev_instruction: u32 = 90_000;
    }
    "Optimizer" {
        /// print the name of each pass, and exit
        list_passes: bool = false;
        /// switch these passes off
        disable_pass: Vec<String> = Vec::new();
        /// run only these passes, in this order
        passes: Option<Vec<String>> = None;
        /// bytes of bytecode in the largest function that is inlined
        max_inlined_bytecode_size: u32 = 460;
        /// bytes of bytecode inlined into one function, in all
        max_inlined_bytecode_size_cumulative: u32 = 1200;
        /// bytes of bytecode up to which a function counts as small for inlining
        max_inlined_bytecode_size_small: u32 = 40;
        /// levels of inlining
        max_inlining_depth: u32 = 6, in 0..=64;
        /// in percent, how often a call must run for each call of the function being compiled, to be worth inlining
        min_inlining_frequency: u32 = 15;
        /// bytes of bytecode that a call site must have had a shared helper run, to get a twin of it with its own feedback
        bytes_before_splitting: u32 = 8 << 20;
        /// in percent, the share of a helper's calls from which on a site gets no twin of it
        max_splitting_share: u32 = 75, in 0..=100;
        /// twins of one function
        max_twins: u32 = 24, in 0..=255;
        /// calls of a twin before the top tier relies on its feedback
        calls_before_using_twin: u32 = 8;
        /// shapes that a property access tells apart; with more it is megamorphic
        max_polymorphic_shapes: usize = 8, in 1..=64;
        /// shapes at a property access beyond which its function may be split
        max_shapes_before_splitting: usize = 3;
        /// in percent, the share of a megamorphic site's calls that a function must have to be inlined there
        min_polymorphic_inlining_share: u32 = 12, in 0..=100;
        /// how many times more often a call is taken to run, if inlining it reveals a callback
        inlining_callback_bonus: u32 = 4;
        /// in percent of the cumulative size, what may be inlined with the calls that feedback did not foretell
        max_inlining_overdraft: u32 = 150;
        /// in percent of the cumulative size, up to where builtins that are given a callback are inlined
        max_inlining_overdraft_for_callbacks: u32 = 200;
        /// calls that are ranked by their benefit before a function is compiled
        max_inlining_candidates: usize = 300, in 0..=100_000;
        /// times that a function is inlined into itself
        max_recursive_inlining: usize = 1, in 0..=64;
        /// nodes in a graph from which on nothing is inlined
        max_nodes_for_inlining: usize = 30_000, in 0..=200_000;
        /// bytes of bytecode in the largest loop whose first round is peeled off
        max_peeled_bytecode_size: u32 = 600;
        /// a branch that is taken less than once in so many times is moved out of line
        rare_branch_ratio: u32 = 16, in 2..=1 << 30;
        /// bytes of bytecode in the largest function that Maglev inlines
        max_maglev_inlined_bytecode_size: u32 = 30;
        /// levels of inlining in Maglev
        max_maglev_inlining_depth: u32 = 2, in 0..=64;
        /// Cranelift's opt_level: none, speed or speed_and_size
        cranelift_opt_level: String = "none".into(), in ["none", "speed", "speed_and_size"];
        /// Cranelift's register allocator: backtracking or single_pass
        cranelift_regalloc: String = "backtracking".into(), in ["backtracking", "single_pass"];
    }
    "Memory" {
        /// limit of the old generation, in MB
        max_old_space_size: usize = 4096, in 1..=1 << 20;
        /// limit of each half of the young generation, in MB
        max_semi_space_size: usize = 16, in 1..=1 << 12;
        /// mark the old generation in steps, between which the program runs
        incremental_marking: bool = true;
        /// let native code allocate in the old generation where its objects have been surviving
        allocation_site_pretenuring: bool = true;
        /// limit of the code space, in MB
        max_code_space_size: usize = 256, in 1..=2047;
        /// stack that a program may use, in KB
        stack_size: usize = 3900, in 64..=1 << 20;
    }
    "Stress" {
        /// force every Nth guard to fail; 0 is off
        deopt_every_n_times: u32 = 0;
        /// collect after every N allocations, and poison freed memory; 0 is off
        gc_interval: u32 = 0;
        /// check the heap around each collection
        verify_heap: bool = false;
        /// check the IR after each pass
        turbo_verify: bool = false;
        /// make native code check the type and range that the IR claims for each value, and abort if one is wrong
        assert_types: bool = false;
    }
    "Tracing, to standard error" {
        /// functions marked, compiled and installed
        trace_opt: bool = false;
        /// deoptimizations, with their reasons
        trace_deopt: bool = false;
        /// on-stack replacement
        trace_osr: bool = false;
        /// changes of feedback
        trace_ic: bool = false;
        /// collections
        trace_gc: bool = false;
        /// the phases of the event loop
        trace_loop: bool = false;
    }
    "Printing" {
        /// print the tokens, without running
        print_tokens: bool = false;
        /// print the syntax tree as ESTree JSON, without running
        print_ast: bool = false;
        /// print the scopes and their variables, without running
        print_scopes: bool = false;
        /// print each function's bytecode
        print_bytecode: bool = false;
        /// print the optimizer's IR
        print_ir: bool = false;
        /// print Cranelift's IR
        print_clif: bool = false;
        /// print machine code
        print_opt_code: bool = false;
        /// print only the functions of this name (a final * matches any ending), or around FILE:LINE[:COLUMN]
        filter: Option<String> = None;
    }
    "Recording" {
        /// write the event stream to this file, as JSON Lines
        events: Option<String> = None;
        /// add to the event stream each function's bytecode, IR and machine code; see --filter
        record_listings: bool = false;
        /// add to the event stream each site that calls a helper or a builtin, or misses its inline cache
        record_slow_paths: bool = false;
        /// add to each tick in the event stream what a policy knows of the function
        record_facts: bool = false;
        /// in the event stream's summary, count only the time in which the engine's thread had a processor
        sample_cpu_time: bool = false;
        /// at the end, write to this file the microseconds in which the engine's thread had a processor
        cpu_time: Option<String> = None;
        /// write /tmp/perf-PID.map, with which Linux perf names native code
        perf_basic_prof: bool = false;
        /// write jit-PID.dump, with which perf inject --jit lets perf annotate native code
        perf_prof: bool = false;
        /// the folder for that, instead of the working one
        perf_prof_path: Option<String> = None;
        /// sample the stack, and write a .cpuprofile for Chrome's and Firefox's profilers
        cpu_prof: bool = false;
        /// the name of that file, in which ${pid} is the id of the process
        cpu_prof_name: Option<String> = None;
        /// its folder, instead of the working one
        cpu_prof_dir: Option<String> = None;
        /// microseconds between two samples
        cpu_prof_interval: u32 = 1000, in 1..=u32::MAX;
    }
}

/// What the command line accepts besides flags. A misspelling may be nearest to one of these.
const COMMANDS: [&str; 5] = ["eval", "help", "module", "print", "version"];

/// Why a flag was refused, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlagError(String);

impl fmt::Display for FlagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for FlagError {}

fn find_row(field: &str) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.field.trim_start_matches("r#") == field)
}

/// The candidate that `word` was most likely meant to be.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    // Edit distance alone would prefer any short name to the long one that `word` abbreviates.
    candidates.into_iter().min_by_key(|candidate| {
        let candidate = candidate.as_ref();
        (!candidate.contains(word), strsim::damerau_levenshtein(word, candidate))
    })
}

impl Flags {
    /// Whether the engine may compile, parse or collect with the help of other threads.
    pub fn allows_helper_threads(&self) -> bool {
        !self.single_threaded && !self.predictable
    }

    /// The defaults, changed by arguments such as `--no-use-osr` and `--interrupt-budget=1000`.
    pub fn parse<T: AsRef<str>>(arguments: impl IntoIterator<Item = T>) -> Result<Flags, FlagError> {
        let mut flags = Flags::default();
        for argument in arguments {
            let argument = argument.as_ref().trim_start_matches('-');
            let (name, value) = argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)));
            flags.set(name, value)?;
        }
        flags.check()?;
        Ok(flags)
    }

    /// Sets one flag. `name` has no leading dashes, and `value` is what followed the `=`.
    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), FlagError> {
        if let Some(parameter) = name.strip_prefix("policy.") {
            let value = value.ok_or_else(|| FlagError(format!("--{name} needs a value: --{name}=VALUE")))?;
            return self.set("policy-parameter", Some(&format!("{parameter}={value}")));
        }
        let field = name.replace('-', "_");
        let negated = field.strip_prefix("no_").and_then(find_row);
        let (row, text) = match (find_row(&field), negated, value) {
            (Some(row), _, Some(text)) => (row, text),
            (Some(row), _, None) => match row.placeholder {
                None => (row, "true"),
                Some(placeholder) => return Err(FlagError(format!("--{name} needs a value: --{name}={placeholder}"))),
            },
            (None, Some(row), None) if row.placeholder.is_none() => (row, "false"),
            (None, Some(row), _) => {
                return Err(FlagError(format!(
                    "--{name}: only a switch takes no-, and no value; see --{}",
                    row.name()
                )));
            }
            (None, None, _) => return Err(unknown_flag(&name.replace('_', "-"))),
        };
        (row.set)(self, text).map_err(|why| FlagError(format!("bad value '{text}' for --{}: {why}", row.name())))
    }

    /// Refuses flags that contradict each other.
    pub fn check(&self) -> Result<(), FlagError> {
        if let Some(tier) = self.always().filter(|&tier| !self.allows(tier)) {
            let name = tier.name();
            let switches =
                [(self.jitless, "jitless".into()), (!self.opt, "no-opt".into()), (true, format!("no-{name}"))];
            let culprit: String =
                switches.into_iter().find(|switch| switch.0).map(|switch| switch.1).unwrap_or_default();
            return Err(FlagError(format!("--{culprit} contradicts --always-{name}")));
        }
        if self.replay_schedule.is_some() && (self.top_tier().is_none() || self.always().is_some()) {
            let others = "--jitless, --no-opt, --always-maglev, --always-turbofan, and both tiers being off";
            return Err(FlagError(format!("--replay-schedule contradicts {others}")));
        }
        if self.load_profile.is_some() && (self.record_schedule.is_some() || self.replay_schedule.is_some()) {
            return Err(FlagError("--load-profile contradicts --record-schedule and --replay-schedule".into()));
        }
        if self.record_listings && self.events.is_none() {
            return Err(FlagError("--record-listings needs --events=FILE".into()));
        }
        let has_interval = self.cpu_prof_interval != Flags::default().cpu_prof_interval;
        if !self.cpu_prof && (self.cpu_prof_name.is_some() || self.cpu_prof_dir.is_some() || has_interval) {
            return Err(FlagError("--cpu-prof-name, --cpu-prof-dir and --cpu-prof-interval need --cpu-prof".into()));
        }
        if self.perf_prof_path.is_some() && !self.perf_prof {
            return Err(FlagError("--perf-prof-path needs --perf-prof".into()));
        }
        if self.record_slow_paths && self.events.is_none() {
            return Err(FlagError("--record-slow-paths needs --events=FILE".into()));
        }
        if self.record_facts && self.events.is_none() {
            return Err(FlagError("--record-facts needs --events=FILE".into()));
        }
        Ok(())
    }

    pub fn allows(&self, tier: Tier) -> bool {
        let is_on = match tier {
            Tier::Maglev => self.maglev,
            Tier::TurboFan => self.turbofan,
        };
        is_on && self.opt && !self.jitless
    }

    pub fn top_tier(&self) -> Option<Tier> {
        Tier::ALL.into_iter().rfind(|&tier| self.allows(tier))
    }

    /// The tier that compiles each function at its first call.
    pub fn always(&self) -> Option<Tier> {
        self.always_turbofan.then_some(Tier::TurboFan).or(self.always_maglev.then_some(Tier::Maglev))
    }

    /// Refuses a name in `--passes` or `--disable-pass` that is not among `known`.
    pub fn check_passes(&self, known: &[&str]) -> Result<(), FlagError> {
        let mut named = self.disable_pass.iter().chain(self.passes.iter().flatten());
        let Some(name) = named.find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
        let hint = nearest(name, known).map(|pass| format!("; did you mean '{pass}'?")).unwrap_or_default();
        Err(FlagError(format!("unknown pass '{name}'{hint} (--list-passes names them all)")))
    }

    /// Whether `--passes` and `--disable-pass` let this pass run.
    pub fn pass_enabled(&self, name: &str) -> bool {
        let names = |list: &Vec<String>| list.iter().any(|pass| pass == name);
        !names(&self.disable_pass) && self.passes.as_ref().is_none_or(names)
    }

    /// The name and value of each of the policies' flags, and of each tier's switch, that is not at its default.
    pub fn changed_policy_flags(&self) -> Vec<(String, String)> {
        let defaults = Flags::default();
        let policy_rows = ROWS.iter().filter(|row| row.group == "Policy" || Tier::named(row.field).is_some());
        let changed = policy_rows.filter(|row| (row.get)(self) != (row.get)(&defaults));
        let text = |value: Json| value.as_str().map_or_else(|| value.to_string(), String::from);
        let settings = |row: &Row| match (row.get)(self) {
            Json::Object(parameters) => {
                parameters.into_iter().map(|(name, value)| (format!("policy.{name}"), text(value))).collect()
            }
            value => vec![(row.name(), text(value))],
        };
        changed.flat_map(settings).collect()
    }

    /// Every flag's value, by name.
    pub fn to_json(&self) -> Json {
        ROWS.iter().map(|row| (row.name(), (row.get)(self))).collect::<Map<_, _>>().into()
    }

    /// The flags' part of `--help`.
    pub fn help() -> String {
        let defaults = Flags::default();
        let mut text = String::new();
        for group in ROWS.chunk_by(|a, b| a.group == b.group) {
            _ = writeln!(text, "\n{}:", group[0].group);
            for row in group {
                let usage = row.placeholder.map_or_else(|| row.name(), |value| format!("{}={value}", row.name()));
                let default = match (row.get)(&defaults) {
                    Json::Bool(true) => " (default: on)".into(),
                    Json::Number(number) => format!(" (default: {number})"),
                    Json::String(word) => format!(" (default: {word})"),
                    _ => String::new(),
                };
                _ = writeln!(text, "  --{usage:<39}{}{default}", row.help);
            }
        }
        text
    }
}

fn unknown_flag(name: &str) -> FlagError {
    let negations = ROWS.iter().filter(|row| row.placeholder.is_none()).map(|row| format!("no-{}", row.name()));
    let names = ROWS.iter().map(Row::name).chain(negations).chain(COMMANDS.map(String::from));
    let nearest = nearest(name, names).unwrap_or_default();
    FlagError(format!("unknown flag --{name}; did you mean --{nearest}?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(argument: &str) -> String {
        Flags::parse([argument]).unwrap_err().to_string()
    }

    #[test]
    fn spellings() {
        let flags = Flags::parse(["--no_use-osr", "--interrupt_budget=7", "--jitless", "--trace-gc=false"]).unwrap();
        assert_eq!(flags, Flags { use_osr: false, interrupt_budget: 7, jitless: true, ..Flags::default() });
        assert_eq!(flags.to_json()["interrupt-budget"], 7);
    }

    #[test]
    fn mistakes_name_the_nearest_valid_word() {
        assert_eq!(refusal("--trace-deotp"), "unknown flag --trace-deotp; did you mean --trace-deopt?");
        assert!(refusal("--nouse-osr").ends_with("--no-use-osr?"));
        assert!(refusal("--budget=1").ends_with("--interrupt-budget?"));
        assert!(refusal("--cranelift-opt-level=sped").contains("did you mean 'speed'?"));
        let flags = Flags::parse(["--passes=gvn,inlinign"]).unwrap();
        assert!(flags.check_passes(&["gvn", "inlining"]).unwrap_err().to_string().contains("'inlining'"));
    }

    #[test]
    fn bad_values_are_refused() {
        assert!(refusal("--interrupt-budget=0").contains("from 1 to 2147483647"));
        assert!(refusal("--gc-interval=-1").contains("whole number"));
        assert!(refusal("--gc-interval").contains("needs a value"));
        assert!(refusal("--no-gc-interval").contains("only a switch"));
        assert!(refusal("--jitless=maybe").contains("true or false"));
        assert!(refusal("--policy=conter").contains("did you mean 'counter'?"));
        assert!(Flags::parse(["--jitless", "--always-turbofan"]).is_err());
    }

    #[test]
    fn passes() {
        let flags = Flags::parse(["--passes=a,b,a", "--disable-pass=b"]).unwrap();
        assert_eq!(["a", "b", "c"].map(|name| flags.pass_enabled(name)), [true, false, false]);
        assert!(Flags::default().pass_enabled("c"));
        assert!(!Flags::parse(["--passes="]).unwrap().pass_enabled("a"));
        assert_eq!(Flags::parse(["--disable-pass=a", "--disable-pass=b"]).unwrap().disable_pass, ["a", "b"]);
    }
}
