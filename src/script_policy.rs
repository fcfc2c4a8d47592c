//! `--policy=FILE.js`: a policy that asks a script, which runs in an engine and on a thread of its own.

mod spelling;

use std::cell::Cell;
use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use serde_json::{Value as Json, json};
use upshift_runtime::engine_thread;
use upshift_runtime::output::complain;
use upshift_runtime::policy::{Reply, serve};
use upshift_tiering::policy::json::{self, LOOKED_UP};

use crate::wiring::create_engine;
use crate::{Compilation, Decision, Facts, Flags, Orders, Policy, Tier};

pub struct ScriptPolicy {
    path: String,
    requests: Sender<String>,
    replies: Receiver<Reply>,
    /// Those that the script exports.
    hooks: Vec<String>,
    default_budget: u32,
    /// The run is ending, and the script is asked nothing more.
    is_over: Cell<bool>,
    threw_at_finish: Cell<bool>,
}

fn strings(list: &Json) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str).map(String::from).collect()
}

impl ScriptPolicy {
    pub fn load(path: &str, flags: &Flags) -> io::Result<ScriptPolicy> {
        let (requests, incoming) = channel();
        let (outgoing, replies) = channel();
        let predictable = flags.predictable;
        let random_seed = flags.random_seed;
        let own_flags = Flags { jitless: true, predictable, random_seed, ..Flags::default() };
        engine_thread(&own_flags).spawn(move || create_engine(own_flags).map(|vm| serve(&vm, incoming, outgoing)))?;
        let mut policy = ScriptPolicy {
            path: path.into(),
            requests,
            replies,
            hooks: Vec::new(),
            default_budget: flags.interrupt_budget,
            is_over: Cell::new(false),
            threw_at_finish: Cell::new(false),
        };
        let setup = json!({ "path": path, "parameters": flags.policy_parameter.0, "lookedUp": LOOKED_UP });
        let loaded = policy.exchange(json!(["load", 0, setup]), None);
        let loaded = loaded.ok_or_else(|| io::Error::other(format!("cannot load the policy {path}")))?;
        let refuse = |problem| io::Error::other(format!("{path}: {problem}"));
        policy.hooks = spelling::hooks(strings(&loaded["functions"]), &strings(&loaded["values"])).map_err(refuse)?;
        spelling::check_parameters(flags, &strings(&loaded["parameters"])).map_err(refuse)?;
        Ok(policy)
    }

    /// Until the script has its answer, it may ask about `function`.
    fn exchange(&self, request: Json, function: Option<&Facts>) -> Option<Json> {
        self.requests.send(request.to_string()).ok()?;
        loop {
            match self.replies.recv().ok()? {
                Reply::Answer(text) => return serde_json::from_str(&text).ok(),
                Reply::Threw => return None,
                Reply::Question(property) => {
                    let value = function.map(|function| function.look_up(&property));
                    self.requests.send(value.unwrap_or_default().to_string()).ok()?;
                }
            }
        }
    }

    fn has(&self, hook: &str) -> bool {
        !self.is_over.get() && self.hooks.iter().any(|known| known == hook)
    }

    /// Null if the script has no such hook. If it throws, the run ends.
    fn ask(&self, hook: &str, function: &Facts, detail: &dyn Fn() -> Json) -> Json {
        if !self.has(hook) {
            return Json::Null;
        }
        let time = function.time();
        let request = || json!([hook, json::millis(time), function.to_json(time), detail()]);
        let answer = function.off_the_clock(|| self.exchange(request(), Some(function)));
        answer.unwrap_or_else(|| self.stop(function, &format!("the policy's {hook} threw")))
    }

    fn stop(&self, function: &Facts, problem: &str) -> ! {
        self.is_over.set(true);
        complain(problem);
        function.exit(1)
    }

    fn budget(&self, answer: &Json) -> u32 {
        answer.as_u64().map_or(self.default_budget, |budget| budget as u32)
    }

    fn orders(&self, function: &Facts, answer: &Json) -> Orders {
        let orders = Orders {
            priority: answer["priority"].as_f64().unwrap_or_default() as f32,
            passes: answer.get("passes").map(strings),
            disabled_passes: strings(&answer["disablePasses"]),
        };
        if let Err(problem) = spelling::check_passes(&orders) {
            self.stop(function, &format!("{}: onTick returned {problem}", self.path));
        }
        orders
    }
}

fn nothing() -> Json {
    Json::Null
}

fn departure(function: &Facts) -> Json {
    function.departure().map(json::departure).into()
}

impl Policy for ScriptPolicy {
    fn initial_budget(&self, function: &Facts) -> u32 {
        self.budget(&self.ask("initialBudget", function, &nothing))
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let answer = self.ask("onTick", function, &nothing);
        let budget = self.budget(&answer["budget"]);
        let tier = answer["tier"].as_str().and_then(Tier::named);
        let mut decision = tier.map_or(Decision::wait(budget), |tier| Decision::compile(tier, "script", budget));
        if let Some(reason) = answer["reason"].as_str() {
            decision = decision.because(reason.to_owned());
        }
        let cancelled = answer["cancel"].as_array().into_iter().flatten().filter_map(Json::as_u64);
        Decision {
            orders: self.orders(function, &answer),
            cancelled: cancelled.map(|id| id as u32).collect(),
            ..decision
        }
    }

    fn wants_osr(&self, function: &Facts) -> bool {
        self.ask("wantsOsr", function, &nothing) != false
    }

    fn on_compile(&self, function: &Facts, compilation: &Compilation) {
        self.ask("onCompile", function, &|| json::compilation(compilation));
    }

    fn reads_inlined_functions(&self) -> bool {
        self.has("onCompile")
    }

    fn on_install(&self, function: &Facts, tier: Tier, osr: bool) {
        self.ask("onInstall", function, &|| json!({ "tier": tier.name(), "osr": osr }));
    }

    fn on_exit(&self, function: &Facts) {
        self.ask("onExit", function, &|| departure(function));
    }

    fn on_deopt(&self, function: &Facts, _: &dyn Fn() -> String) {
        self.ask("onDeopt", function, &|| departure(function));
    }

    fn on_finish(&self, time: Duration) {
        if self.has("onFinish") {
            self.threw_at_finish.set(self.exchange(json!(["onFinish", json::millis(time)]), None).is_none());
            self.is_over.set(true);
        }
    }

    fn finish(&self) -> io::Result<()> {
        if self.threw_at_finish.take() { Err(io::Error::other("the policy's onFinish threw")) } else { Ok(()) }
    }
}
