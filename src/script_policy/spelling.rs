//! The names that a policy script uses. One that is misspelt must not be ignored: the experiment would be another.

use upshift_vm::flags::nearest;

use crate::{Flags, Orders};

const HOOKS: [&str; 8] =
    ["onTick", "initialBudget", "wantsOsr", "onCompile", "onInstall", "onExit", "onDeopt", "onFinish"];

/// The edits that a slip of the fingers makes, at most.
const MAX_SLIP: usize = 2;

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

/// The hook that an export was meant to be, unless it looks like a helper.
fn meant_hook(name: &str) -> Option<&'static str> {
    let word = plain(name);
    let distance = |hook: &str| strsim::damerau_levenshtein(&word, &plain(hook));
    let is_akin = |hook: &str| {
        let hook = plain(hook);
        word.len() >= 3 && hook.contains(&word)
            || word.contains(&hook)
            || word.ends_with("osr") && hook.ends_with("osr")
    };
    let hook = HOOKS.into_iter().min_by_key(|hook| (!is_akin(hook), distance(hook)))?;
    let is_handler =
        name.strip_prefix("on").is_some_and(|rest| rest.starts_with(|c: char| c.is_uppercase() || c == '_'));
    let has_prefix = is_handler || word.starts_with("want") || word.starts_with("init");
    (has_prefix || is_akin(hook) || distance(hook) <= MAX_SLIP).then_some(hook)
}

/// The hooks among the exported `functions`. `values` are the other exports.
pub fn hooks(mut functions: Vec<String>, values: &[String]) -> Result<Vec<String>, String> {
    let is_hook = |name: &&String| HOOKS.contains(&name.as_str());
    if let Some(name) = values.iter().find(is_hook) {
        return Err(format!("the hook {name} must be a function"));
    }
    for name in functions.iter().filter(|name| !is_hook(name)) {
        if let Some(hook) = meant_hook(name) {
            return Err(format!("{name} is no hook; did you mean {hook}? (the hooks are: {})", HOOKS.join(", ")));
        }
    }
    functions.retain(|name| is_hook(&name));
    if !functions.iter().any(|name| name == "onTick") {
        return Err("a policy must export a function onTick".into());
    }
    Ok(functions)
}

pub fn check_parameters(flags: &Flags, declared: &[String]) -> Result<(), String> {
    let Some(name) = flags.policy_parameter.0.keys().find(|name| !declared.contains(name)) else { return Ok(()) };
    let hint = nearest(name, declared).map_or("it has none".into(), |other| format!("did you mean --policy.{other}?"));
    Err(format!("--policy.{name} is no parameter of it; {hint}"))
}

/// The passes over bytecode have run long before, so only those of the native tiers can be chosen.
pub fn check_passes(orders: &Orders) -> Result<(), String> {
    for name in orders.passes.iter().flatten().chain(&orders.disabled_passes) {
        let known = upshift_turbofan::pass_names();
        if !known.contains(&name.as_str()) {
            let other = nearest(name, known).unwrap_or_default();
            return Err(format!("'{name}', which is no pass of the native tiers; did you mean '{other}'?"));
        }
    }
    Ok(())
}
