//! `--policy=FILE.js`: a policy that asks a script, which runs in an engine and on a thread of its own.

use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};

use serde_json::{Value as Json, json};
use upshift_tiering::policy::{Decision, Facts, Policy};

use upshift_runtime::engine_thread;

use crate::wiring::create_engine;
use crate::{Flags, Tier};

pub struct ScriptPolicy {
    requests: Sender<String>,
    /// It is closed once the script has thrown, and its error has been printed.
    answers: Receiver<String>,
    /// The names of the functions that the script exports.
    hooks: Vec<Json>,
    default_budget: u32,
}

/// The script's `f`.
fn describe(function: &Facts) -> Json {
    let at = function.function();
    json!({
        "name": at.name,
        "id": at.id,
        "file": at.file,
        "line": at.line,
        "tier": function.tier.map(Tier::name),
        "marked": function.marked.map(Tier::name),
        "nextTier": function.next_tier.map(Tier::name),
        "topTier": function.top_tier.map(Tier::name),
        "loopTier": function.loop_tier.map(Tier::name),
        "ticks": function.ticks,
        "bytecodeLength": function.bytecode_length,
        "invocations": function.invocations,
        "backEdges": function.back_edges,
        "deopts": function.deopts,
        "maglevDeopts": function.maglev_deopts,
        "feedbackChanged": function.feedback_changed,
    })
}

impl ScriptPolicy {
    pub fn load(path: &str, flags: &Flags) -> io::Result<ScriptPolicy> {
        let (requests, incoming) = channel::<String>();
        let (outgoing, answers) = channel();
        let predictable = flags.predictable;
        let random_seed = flags.random_seed;
        let own_flags = Flags { jitless: true, predictable, random_seed, ..Flags::default() };
        engine_thread(&own_flags).spawn(move || -> Option<()> {
            let vm = create_engine(own_flags).ok()?;
            upshift_runtime::policy::prepare(&vm);
            incoming.iter().try_for_each(|request| outgoing.send(upshift_runtime::policy::answer(&vm, &request)?).ok())
        })?;
        let mut policy = ScriptPolicy { requests, answers, hooks: Vec::new(), default_budget: flags.interrupt_budget };
        let Some(Json::Array(hooks)) = policy.exchange(json!(["load", path])) else {
            return Err(io::Error::other(format!("cannot load the policy {path}")));
        };
        policy.hooks = hooks;
        Ok(policy)
    }

    fn exchange(&self, request: Json) -> Option<Json> {
        self.requests.send(request.to_string()).ok()?;
        serde_json::from_str(&self.answers.recv().ok()?).ok()
    }

    /// Null if the script has no such hook. If it throws, the run ends.
    fn ask(&self, hook: &str, function: &Facts, detail: &dyn Fn() -> String) -> Json {
        if !self.hooks.iter().any(|known| known == hook) {
            return Json::Null;
        }
        let answer = function.off_the_clock(|| self.exchange(json!([hook, describe(function), detail()])));
        answer.unwrap_or_else(|| {
            upshift_runtime::output::complain(format_args!("the policy's {hook} threw"));
            function.exit(1)
        })
    }

    fn budget(&self, answer: &Json) -> u32 {
        answer.as_u64().map_or(self.default_budget, |budget| budget as u32)
    }
}

impl Policy for ScriptPolicy {
    fn initial_budget(&self, function: &Facts) -> u32 {
        self.budget(&self.ask("initialBudget", function, &String::new))
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let answer = self.ask("onTick", function, &String::new);
        let budget = self.budget(&answer["budget"]);
        let tier = answer["tier"].as_str().and_then(Tier::named);
        tier.map_or(Decision::wait(budget), |tier| Decision::compile(tier, "script", budget))
    }

    fn wants_osr(&self, function: &Facts) -> bool {
        self.ask("wantsOsr", function, &String::new) != false
    }

    fn on_deopt(&self, function: &Facts, reason: &dyn Fn() -> String) {
        self.ask("onDeopt", function, reason);
    }
}
