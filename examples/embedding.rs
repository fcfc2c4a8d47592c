//! Runs a script that calls Rust, under a tiering policy of our own: `cargo run --release --example embedding`.

use upshift::{Decision, Engine, Facts, Flags, Policy, Value};

const BUDGET: u32 = 10_000;

/// Optimizes a function once it has been called a thousand times.
struct ThousandCalls;

impl Policy for ThousandCalls {
    fn initial_budget(&self, _: &Facts) -> u32 {
        BUDGET
    }

    fn on_tick(&self, facts: &Facts) -> Decision {
        if !facts.is_candidate || facts.invocations < 1000 {
            return Decision::wait(BUDGET);
        }
        println!("optimizing {} after {} calls", facts.function().name, facts.invocations);
        Decision::optimize("thousand-calls", BUDGET)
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
    let engine = Engine::with_policy(Flags::parse(["--trace-deopt"])?, ThousandCalls)?;
    engine.register("shout", |arguments| match arguments {
        [Value::String(text)] => Ok(text.to_uppercase().into()),
        _ => Err("shout takes one string".into()),
    })?;
    let sum_of_squares = engine.evaluate("squares.js", SCRIPT)?;
    println!("{:?}", engine.call(&sum_of_squares, &[10_000.into()])?);
    Ok(())
}
