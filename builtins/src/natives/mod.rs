//! The test hooks of `--allow-natives-syntax`, named as in V8. `docs/tiering.md` lists them.

mod values;

use std::io::Write;
use upshift_ignition::Ignition;
use upshift_tiering::manual;
use upshift_vm::{Args, Collection, FunctionData, Gc, JsArray, JsResult, Member, Tier, TierState, Value, Vm};

pub static NAMED: &[Member] = &[
    // Every function records feedback from its first call, so there is nothing to prepare.
    Member::method("PrepareFunctionForOptimization", 1, |vm, args| with_function(vm, args, |_, _| {})),
    Member::method("OptimizeFunctionOnNextCall", 1, |vm, args| {
        with_function(vm, args, |vm, data| manual::compile_at_next_call(vm, data, Tier::TurboFan))
    }),
    Member::method("OptimizeMaglevOnNextCall", 1, |vm, args| {
        with_function(vm, args, |vm, data| manual::compile_at_next_call(vm, data, Tier::Maglev))
    }),
    Member::method("OptimizeOsr", 0, optimize_osr),
    Member::method("NeverOptimizeFunction", 1, |vm, args| with_function(vm, args, manual::never_optimize)),
    Member::method("DeoptimizeFunction", 1, |vm, args| with_function(vm, args, deoptimize_function)),
    Member::method("DeoptimizeNow", 0, deoptimize_now),
    Member::method("GetOptimizationStatus", 1, get_optimization_status),
    Member::method("HaveSameMap", 2, have_same_map),
    Member::method("HasFastProperties", 1, has_fast_properties),
    Member::method("EnsureFeedbackVectorForFunction", 1, |vm, args| with_function(vm, args, |_, _| {})),
    Member::method("ActiveTierIsIgnition", 1, |vm, args| has_tier(vm, args, None)),
    Member::method("ActiveTierIsSparkplug", 1, |vm, args| args.get(0).expect_function(vm).map(|_| false.into())),
    Member::method("ActiveTierIsMaglev", 1, |vm, args| has_tier(vm, args, Some(Tier::Maglev))),
    Member::method("ActiveTierIsTurbofan", 1, |vm, args| has_tier(vm, args, Some(Tier::TurboFan))),
    Member::method("IsBeingInterpreted", 0, |vm, _| Ok(matches!(script_frames(vm).next(), Some((_, None))).into())),
    Member::method("IsSparkplugEnabled", 0, |_, _| Ok(false.into())),
    Member::method("IsMaglevEnabled", 0, |vm, _| Ok(vm.flags.allows(Tier::Maglev).into())),
    Member::method("IsTurbofanEnabled", 0, |vm, _| Ok(vm.flags.allows(Tier::TurboFan).into())),
    Member::method("WaitForBackgroundOptimization", 0, finalize_optimization),
    Member::method("FinalizeOptimization", 0, finalize_optimization),
    Member::method("CollectGarbage", 1, |vm, _| {
        vm.collect_garbage(Collection::MarkSweep);
        Ok(Value::UNDEFINED)
    }),
    Member::method("IsSmi", 1, |_, args| Ok(args.get(0).is_int().into())),
    Member::method("FlattenString", 1, values::flatten_string),
    Member::method("HasSmiElements", 1, |_, args| values::has_elements(args, values::holds_integers)),
    Member::method("HasDoubleElements", 1, |_, args| values::has_elements(args, values::holds_doubles)),
    Member::method("HasObjectElements", 1, |_, args| values::has_elements(args, values::holds_any)),
    Member::method("HasSmiOrObjectElements", 1, |_, args| {
        values::has_elements(args, |kind| values::holds_integers(kind) || values::holds_any(kind))
    }),
    Member::method("HasHoleyElements", 1, |_, args| values::has_elements(args, values::is_holey)),
    Member::method("HasPackedElements", 1, |_, args| values::has_elements(args, values::is_packed)),
    Member::method("HasDictionaryElements", 1, |_, args| values::has_elements(args, values::is_sparse)),
    Member::method("HasFastElements", 1, |_, args| values::has_elements(args, |kind| !values::is_sparse(kind))),
    Member::method("DebugPrint", 1, debug_print),
];

/// The bits of `%GetOptimizationStatus`.
enum Status {
    Function = 0,
    NeverOptimized = 1,
    Optimized = 3,
    Maglevved = 4,
    TurboFanned = 5,
    Interpreted = 6,
    Marked = 7,
    Executing = 10,
    TopmostFrameIsTurboFanned = 11,
    TopmostFrameIsMaglevved = 18,
}

fn with_function(vm: &Vm, args: &Args, action: fn(&Vm, &FunctionData)) -> JsResult {
    let data = args.get(0).expect_function(vm)?.data();
    if data.as_native().is_some() {
        return Err(vm.type_error(format_args!("{:?} is not written in JavaScript", args.get(0))));
    }
    action(vm, &data);
    Ok(Value::UNDEFINED)
}

/// The functions of scripts that are running, innermost first, each with the tier of its frame.
fn script_frames(vm: &Vm) -> impl Iterator<Item = (Gc<FunctionData>, Option<Tier>)> {
    let frames = vm.frames().flat_map(|frame| {
        let tier = frame.code().map(|code| code.tier);
        vm.functions_in(frame).map(move |inner| (inner.function, tier))
    });
    frames.filter(|(function, _)| function.as_native().is_none())
}

/// Its argument says how many frames above the caller's the loop is.
fn optimize_osr(vm: &Vm, args: &Args) -> JsResult {
    let depth = args.get(0).as_number().unwrap_or(0.0) as usize;
    if let Some((function, running)) = script_frames(vm).nth(depth) {
        manual::optimize_at_next_loop(vm, &function, running);
    }
    Ok(Value::UNDEFINED)
}

fn has_tier(vm: &Vm, args: &Args, tier: Option<Tier>) -> JsResult {
    Ok((args.get(0).expect_function(vm)?.data().tier() == tier).into())
}

/// Waits for the compiler thread, and installs what it has made.
fn finalize_optimization(vm: &Vm, _: &Args) -> JsResult {
    let tiering = &Ignition::of(vm).tiering;
    tiering.compiler().inspect(|compiler| compiler.wait_idle(vm));
    tiering.poll(vm);
    Ok(Value::UNDEFINED)
}

fn deoptimize_function(vm: &Vm, data: &FunctionData) {
    data.codes().iter().for_each(|code| manual::deoptimize(vm, code, "%DeoptimizeFunction"));
}

/// Invalidates the code that the caller runs in, be it inlined there or not.
fn deoptimize_now(vm: &Vm, _: &Args) -> JsResult {
    let caller = vm.frames().find(|frame| frame.function().is_none_or(|data| data.as_native().is_none()));
    if let Some(code) = caller.and_then(|frame| frame.code()) {
        manual::deoptimize(vm, &code, "%DeoptimizeNow");
    }
    Ok(Value::UNDEFINED)
}

fn get_optimization_status(vm: &Vm, args: &Args) -> JsResult {
    let status = args.get(0).as_function().map_or(0, |function| optimization_status(vm, function.data()));
    Ok(status.into())
}

fn optimization_status(vm: &Vm, data: Gc<FunctionData>) -> i32 {
    let profile = &data.profile;
    let tier = data.tier();
    let optimized = tier.is_some();
    let is_marked = matches!(profile.state.get(), TierState::Marked(_));
    let topmost = script_frames(vm).find(|(function, _)| *function == data).map(|(_, tier)| tier);
    let bits = [
        (Status::Function, true),
        (Status::NeverOptimized, !Tier::ALL.into_iter().any(|tier| upshift_tiering::is_open_to(vm, &data, tier))),
        (Status::Optimized, optimized),
        (Status::Maglevved, tier == Some(Tier::Maglev)),
        (Status::TurboFanned, tier == Some(Tier::TurboFan)),
        (Status::Interpreted, !optimized && profile.bytecode_length.get() > 0),
        (Status::Marked, is_marked || profile.optimize_at_call.get().is_some()),
        (Status::Executing, topmost.is_some()),
        (Status::TopmostFrameIsTurboFanned, topmost == Some(Some(Tier::TurboFan))),
        (Status::TopmostFrameIsMaglevved, topmost == Some(Some(Tier::Maglev))),
    ];
    bits.into_iter().map(|(bit, set)| i32::from(set) << bit as u32).sum()
}

fn have_same_map(vm: &Vm, args: &Args) -> JsResult {
    let (Some(first), Some(second)) = (args.get(0).as_object(), args.get(1).as_object()) else {
        return Err(vm.type_error("%HaveSameMap needs two objects"));
    };
    Ok((first.shape(vm) == second.shape(vm)).into())
}

fn has_fast_properties(vm: &Vm, args: &Args) -> JsResult {
    Ok(args.get(0).as_object().is_some_and(|object| !object.shape(vm).is_dictionary()).into())
}

/// Prints how the engine holds a value, and returns it.
fn debug_print(vm: &Vm, args: &Args) -> JsResult {
    let value = args.get(0);
    let mut text = format!("{}: {}\n", value.describe(), value.describe_type());
    if let Some(object) = value.as_object() {
        text += &format!("  shape: {}\n", object.shape(vm).describe());
    }
    if let Some(array) = value.cast::<JsArray>() {
        text += &format!("  elements: {}\n", array.elements_kind().describe());
    }
    if let Some(data) = value.as_function().map(|function| function.data()).filter(|data| data.as_native().is_none()) {
        let profile = &data.profile;
        let tier = data.tier().map_or("interpreted", Tier::name);
        let deopts: u32 = profile.deopts.0.iter().map(|count| count.get()).sum();
        text += &format!("  tier: {tier}\n  bytecode length: {}\n", profile.bytecode_length.get());
        text += &format!("  ticks: {}\n  deoptimizations: {deopts}\n", profile.ticks.get());
    }
    // A closed standard output must not stop the program.
    _ = std::io::stdout().write_all(text.as_bytes());
    Ok(value)
}
