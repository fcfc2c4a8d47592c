//! Runs a script that calls Rust, under a tiering policy of our own: `cargo run --release --example embedding`.

use upshift::{Decision, Engine, Facts, Flags, Policy, Tier, Value};

const BUDGET: u32 = 10_000;

/// Gives a function quick code once it has been called a hundred times, and optimizes it after five thousand.
struct ByCalls;

impl Policy for ByCalls {
    fn initial_budget(&self, _: &Facts) -> u32 {
        BUDGET
    }

    fn on_tick(&self, facts: &Facts) -> Decision {
        let tier = match facts.next_tier {
            Some(Tier::Maglev) if facts.invocations >= 100 => Tier::Maglev,
            Some(Tier::TurboFan) if facts.invocations >= 5000 => Tier::TurboFan,
            _ => return Decision::wait(BUDGET),
        };
        println!("{} goes to {} after {} calls", facts.function().name, tier.name(), facts.invocations);
        Decision::compile(tier, "by-calls", BUDGET)
    }
}

const SCRIPT: &str = "
    const square = (n) => n * n;
    (count) => {
        let sum = 0;
        for (let i = 0; i < count; i++) sum += square(i);
        return shout(`the sum is ${sum}`);
    }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::with_policy(Flags::parse(["--trace-deopt"])?, ByCalls)?;
    engine.register("shout", |arguments| match arguments {
        [Value::String(text)] => Ok(text.to_uppercase().into()),
        _ => Err("shout takes one string".into()),
    })?;
    let sum_of_squares = engine.evaluate("squares.js", SCRIPT)?;
    println!("{:?}", engine.call(&sum_of_squares, &[10_000.into()])?);
    Ok(())
}
