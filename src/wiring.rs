//! Wires the crates into an engine.

use std::io;

use upshift_ignition::{Ignition, Profiles};
use upshift_jit::Jit;
use upshift_runtime::Runtime;
use upshift_tiering::schedule::{Schedule, Scheduled};
use upshift_tiering::{Compiler, Policy, Tiering, policy};

use upshift_vm::events::Events;
use upshift_vm::{PerTier, Vm};

use crate::Flags;
use crate::library::LIBRARY;
use crate::script_policy::ScriptPolicy;

const LOAD_ADDON: Option<upshift_runtime::addons::Loader> = cfg_select! {
    feature = "napi" => Some(upshift_napi::load),
    _ => None,
};

/// The policy `given`, or else the one that the flags ask for. A schedule that is replayed may change them.
fn create_policy(flags: &mut Flags, given: Option<Box<dyn Policy>>) -> io::Result<Box<dyn Policy>> {
    let replayed = flags
        .replay_schedule
        .clone()
        .map(|path| Schedule::load(&path, flags).map(|schedule| (path, schedule)))
        .transpose()?;
    let known = if given.is_some() { given } else { policy::built_in(flags)? };
    let mut policy = match known {
        Some(policy) => policy,
        None => Box::new(ScriptPolicy::load(&flags.policy, flags)?),
    };
    if let Some((path, schedule)) = replayed {
        policy = Box::new(Scheduled::replay(policy, &path, schedule));
    }
    if let Some(path) = &flags.record_schedule {
        policy = Box::new(Scheduled::record(policy, path, flags)?);
    }
    Ok(policy)
}

/// An engine with the standard library and none of a host's globals yet. It opens the file of `--events`.
pub fn create_engine(flags: Flags) -> io::Result<Box<Vm>> {
    create_engine_with(flags, None)
}

pub fn create_engine_with(mut flags: Flags, policy: Option<Box<dyn Policy>>) -> io::Result<Box<Vm>> {
    flags.check().and_then(|()| flags.check_passes(&crate::pass_names())).map_err(io::Error::other)?;
    upshift_jit::open_perf_files(&flags)?;
    if flags.predictable {
        upshift_runtime::make_allocation_traceless();
    }
    let profiles = Profiles::open(&flags)?;
    let policy = create_policy(&mut flags, policy)?;
    let events = Events::new(&flags).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", flags.events.as_deref().unwrap_or_default()))
    })?;
    let compiler = flags.top_tier().map(|_| {
        Box::new(Jit::new(PerTier([upshift_maglev::BACK_END, upshift_turbofan::BACK_END]))) as Box<dyn Compiler>
    });
    let interpreter = Box::new(Ignition::new(Tiering::new(policy, compiler), profiles));
    let vm = Vm::new(flags, events, &LIBRARY, interpreter, Box::new(Runtime { create_engine, load_addon: LOAD_ADDON }));
    #[cfg(feature = "intl")]
    upshift_builtins::date::LocalZone::set_namer(&vm, upshift_intl::local_zone_name);
    upshift_runtime::cpu_profile::start(&vm)?;
    Profiles::of(&vm).begin(&vm);
    Ok(vm)
}
