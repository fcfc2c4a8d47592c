//! What the virtual clock counts. A row has the flag with its price, which says what one unit is, and its activity.

use crate::events::Activity;
use crate::flags::Flags;

macro_rules! works {
    ($($variant:ident: $flag:ident, $activity:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Work {
            $(#[doc = concat!("See [`Flags::", stringify!($flag), "`].")] $variant,)*
        }

        impl Work {
            pub const ALL: [Work; [$(Work::$variant),*].len()] = [$(Work::$variant),*];

            /// The name of the flag that has its price.
            pub fn name(self) -> String {
                [$(stringify!($flag)),*][self as usize].replace('_', "-")
            }

            #[inline]
            pub fn activity(self) -> Activity {
                static ACTIVITIES: &[Activity] = &[$(Activity::$activity),*];
                ACTIVITIES[self as usize]
            }

            pub(super) fn picoseconds(self, flags: &Flags) -> u64 {
                [$(flags.$flag),*][self as usize].into()
            }
        }
    };
}

works! {
    Bytecode: cost_bytecode, Interpreter;
    SlowBytecode: cost_slow_bytecode, Interpreter;
    InterpretedCall: cost_interpreted_call, Interpreter;
    MissedDispatch: cost_missed_dispatch, Interpreter;
    ColdBytecode: cost_cold_bytecode, Interpreter;
    CacheMiss: cost_cache_miss, Interpreter;

    NativeNode: cost_native_node, Native;
    QuickNode: cost_quick_node, Native;
    NativeArithmetic: cost_native_arithmetic, Native;
    NativeCall: cost_native_call, Native;
    MissedBranch: cost_missed_branch, Native;
    NearFetch: cost_near_fetch, Native;
    FarFetch: cost_far_fetch, Native;

    HelperCall: cost_helper_call, Helpers;
    HelperStep: cost_helper_step, Helpers;
    BigIntStep: cost_bigint_step, Helpers;
    Exit: cost_exit, Helpers;
    PropertySearch: cost_property_search, Helpers;
    NewShape: cost_new_shape, Helpers;
    RuntimeCell: cost_runtime_cell, Helpers;
    RuntimeByte: cost_runtime_byte, Helpers;

    LeafCall: cost_leaf_call, Builtins;
    BuiltinCall: cost_builtin_call, Builtins;
    BuiltinStep: cost_builtin_step, Builtins;
    RegExpStep: cost_regexp_step, Builtins;
    RegExpNode: cost_regexp_node, Builtins;
    SystemCall: cost_system_call, Builtins;
    Start: cost_start, Builtins;

    AllocatedByte: cost_allocated_byte, Collector;
    TenuredByte: cost_tenured_byte, Collector;
    FreshByte: cost_fresh_byte, Collector;
    Collection: cost_collection, Collector;
    CopiedByte: cost_copied_byte, Collector;
    ScannedByte: cost_scanned_byte, Collector;
    MarkedByte: cost_marked_byte, Collector;
    SweptByte: cost_swept_byte, Collector;
    WatchedCell: cost_watched_cell, Collector;

    SourceUnit: cost_source_unit, Parser;
    Token: cost_token, Parser;
    ParsedFunction: cost_parsed_function, Parser;
    GeneratedByte: cost_generated_byte, Parser;

    Compilation: cost_compilation, Compilers;
    BuiltNode: cost_built_node, Compilers;
    PassNode: cost_pass_node, Compilers;
    CraneliftInstruction: cost_cranelift_instruction, Compilers;
    MaglevInstruction: cost_maglev_instruction, Compilers;
}
