//! The root crate's API.

use std::cell::RefCell;
use std::rc::Rc;

use upshift::{Decision, Engine, Facts, Flags, Policy, Tier, Value};

fn engine(flags: &[&str]) -> Engine {
    Engine::new(Flags::parse(flags).unwrap()).unwrap()
}

#[test]
fn values_go_in_and_out_while_the_collector_moves_them() {
    let engine = engine(&["--gc-interval=3"]);
    let pack = engine.evaluate("pack.js", "(...values) => ({ ...values })").unwrap();
    let values = [Value::Undefined, Value::Null, true.into(), (-0.5).into(), "한글".into(), pack.clone()];
    let packed = engine.call(&pack, &values).unwrap();
    for (index, value) in values.iter().enumerate() {
        assert_eq!(&engine.get(&packed, &index.to_string()).unwrap(), value);
    }
    assert_ne!(packed, pack);
    let is_nan = engine.evaluate("nan.js", "Number.isNaN").unwrap();
    assert_eq!(engine.call(&is_nan, &[f64::from_bits(u64::MAX).into()]).unwrap(), true.into());
}

#[test]
fn errors_cross_in_both_directions() {
    let engine = engine(&[]);
    engine.register("refuse", |_| Err("no".into())).unwrap();
    assert_eq!(engine.evaluate("a.js", "try { refuse() } catch (e) { e.message }").unwrap(), "no".into());
    let thrown = engine.evaluate("b.js", "\nnull.x").unwrap_err();
    assert!(thrown.message.starts_with("TypeError") && thrown.message.contains("b.js:2"), "{thrown}");
    assert_eq!(engine.evaluate("c.js", "Promise.reject(7), 0").unwrap_err().value, 7.into());
    assert!(engine.evaluate("d.js", "(function f() { f() })()").unwrap_err().message.starts_with("RangeError"));
    assert!(engine.evaluate("e.js", "(").unwrap_err().message.contains("SyntaxError"));
}

#[test]
fn a_registered_function_calls_back_and_microtasks_wait_for_the_outermost_call() {
    let engine = Rc::new(engine(&[]));
    let weak = Rc::downgrade(&engine);
    let apply = move |arguments: &[Value]| {
        weak.upgrade().unwrap().call(&arguments[0], &arguments[1..]).map_err(|error| error.message)
    };
    engine.register("apply", apply).unwrap();
    let script = "var log = []; Promise.resolve().then(() => log.push('job')); log.push(apply((n) => n + 1, 2));";
    engine.evaluate("a.js", script).unwrap();
    assert_eq!(engine.evaluate("b.js", "log.join()").unwrap(), "3,job".into());
}

#[test]
fn a_handle_serves_only_its_own_engine_and_may_outlive_it() {
    let first = engine(&[]);
    let second = engine(&[]);
    let object = first.evaluate("a.js", "({ x: 1 })").unwrap();
    drop(first);
    assert!(second.get(&object, "x").unwrap_err().message.contains("another engine"));
}

#[test]
fn a_policy_in_rust_chooses_what_is_optimized() {
    struct OnlyChosen(Rc<RefCell<Vec<String>>>);
    impl Policy for OnlyChosen {
        fn initial_budget(&self, _: &Facts) -> u32 {
            100
        }
        fn on_tick(&self, facts: &Facts) -> Decision {
            if facts.function().name == "chosen" { Decision::optimize("chosen", 100) } else { Decision::wait(100) }
        }
        fn on_deopt(&self, facts: &Facts, _: &dyn Fn() -> String) {
            self.0.borrow_mut().push(facts.function().name);
        }
    }
    let deoptimized = Rc::new(RefCell::new(Vec::new()));
    let flags = Flags::parse(["--no-concurrent-recompilation"]).unwrap();
    let engine = Engine::with_policy(flags, OnlyChosen(deoptimized.clone())).unwrap();
    let script = "const chosen = (a) => a + 1, other = (a) => a + 1;
        for (let i = 0; i < 1000; i++) chosen(i), other(i);
        chosen('a') + other('b')";
    assert_eq!(engine.evaluate("a.js", script).unwrap(), "a1b1".into());
    assert_eq!(*deoptimized.borrow(), ["chosen"]);
}

#[test]
fn a_policy_in_rust_chooses_the_tier() {
    struct StepByStep(Rc<RefCell<Vec<Option<Tier>>>>);
    impl Policy for StepByStep {
        fn initial_budget(&self, _: &Facts) -> u32 {
            100
        }
        fn on_tick(&self, facts: &Facts) -> Decision {
            let Some(tier) = facts.next_tier.filter(|_| facts.function().name == "chosen") else {
                return Decision::wait(100);
            };
            self.0.borrow_mut().push(facts.tier);
            Decision::compile(tier, "next", 100)
        }
    }
    let tiers = Rc::new(RefCell::new(Vec::new()));
    let flags = Flags::parse(["--no-concurrent-recompilation"]).unwrap();
    let engine = Engine::with_policy(flags, StepByStep(tiers.clone())).unwrap();
    engine.evaluate("a.js", "const chosen = (a) => a + 1; for (let i = 0; i < 1000; i++) chosen(i);").unwrap();
    assert_eq!(*tiers.borrow(), [None, Some(Tier::Maglev)]);
}

#[test]
fn a_policy_cannot_enter_its_engine() {
    #[derive(Clone, Default)]
    struct Intruder {
        engine: Rc<RefCell<std::rc::Weak<Engine>>>,
        refusals: Rc<RefCell<Vec<String>>>,
    }
    impl Intruder {
        fn enter(&self, hook: &str) {
            let refusal = self.engine.borrow().upgrade().unwrap().evaluate("hook.js", "[{}]").unwrap_err();
            self.refusals.borrow_mut().push(format!("{hook}: {refusal}"));
        }
    }
    impl Policy for Intruder {
        fn initial_budget(&self, _: &Facts) -> u32 {
            100
        }
        fn on_tick(&self, _: &Facts) -> Decision {
            self.enter("tick");
            Decision::optimize("always", 100)
        }
        fn on_deopt(&self, _: &Facts, reason: &dyn Fn() -> String) {
            self.enter(&reason());
        }
    }
    let policy = Intruder::default();
    let flags = Flags::parse(["--no-concurrent-recompilation", "--code-aging-threshold=1"]).unwrap();
    let engine = Rc::new(Engine::with_policy(flags, policy.clone()).unwrap());
    policy.engine.replace(Rc::downgrade(&engine));
    // The buffers bring on the collections in which the code of `next` ages.
    let script = "var next = (a) => a + 1; for (let i = 0; i < 1000; i++) [i].map(next);";
    engine.evaluate("warm.js", script).unwrap();
    engine.evaluate("age.js", "for (let i = 0; i < 12; i++) new ArrayBuffer(1e8)").unwrap();
    for hook in ["tick", "not entered for 1 major collections"] {
        let refusal = format!("{hook}: The engine cannot be entered from a hook of its policy");
        assert!(policy.refusals.borrow().contains(&refusal), "{:?}", policy.refusals);
    }
    assert_eq!(engine.evaluate("after.js", "next(1)").unwrap(), 2.into());
}

#[test]
fn each_method_is_a_task_for_weak_references() {
    let engine = engine(&[]);
    let script = "var heard, registry = new FinalizationRegistry((held) => { heard = held; });
        var ref = new WeakRef({}); registry.register(ref.deref(), 'dead')";
    engine.evaluate("make.js", script).unwrap();
    // Large buffers bring on major collections.
    engine.evaluate("collect.js", "for (let i = 0; i < 12; i++) new ArrayBuffer(1e8)").unwrap();
    assert_eq!(engine.evaluate("look.js", "`${ref.deref()} ${heard}`").unwrap(), "undefined dead".into());
}

/// An embedder's build unwinds, unlike ours. Its handlers must still jump to each other, and not call.
#[test]
fn a_long_interpreted_loop_takes_no_stack() {
    let script = "let sum = 0; const o = { f: (n) => n & 1 }; for (let i = 0; i < 1e6; i++) sum += o.f([i][0]); sum";
    assert_eq!(engine(&["--jitless"]).evaluate("loop.js", script).unwrap(), 500_000.into());
}
