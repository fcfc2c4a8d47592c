//! The command lines under which a seed's programs run.

use fastrand::Rng;

use super::engine::{CommandLine, Engine};
use crate::cli::Size;

/// Which native tiers a run has.
#[derive(Clone, Copy)]
struct Tiers {
    flag: &'static str,
    /// Compiles each function at its first call.
    always: &'static str,
    /// By these the program optimizes a function, the quickest tier's first.
    natives: &'static str,
}

/// For an engine that has no quick tier.
const ONLY: Tiers = Tiers { flag: "", always: "--always-turbofan", natives: "OptimizeFunctionOnNextCall" };
const TOP: Tiers = Tiers { flag: "--no-maglev", ..ONLY };
const QUICK: Tiers = Tiers { flag: "--no-turbofan", always: "--always-maglev", natives: "OptimizeMaglevOnNextCall" };
const BOTH: Tiers = Tiers { flag: "", natives: "OptimizeMaglevOnNextCall OptimizeFunctionOnNextCall", ..QUICK };

#[derive(Clone, Copy, PartialEq)]
enum Stress {
    /// Only the natives optimize.
    None,
    NoFeedback,
    ForcedExits,
    Collector,
    OtherPasses,
    /// Otherwise only long loops are entered by OSR, and few constructs lie around one. It compiles much.
    ShortLoops,
}

const LONG_STRESSES: [Stress; 5] =
    [Stress::NoFeedback, Stress::ForcedExits, Stress::Collector, Stress::OtherPasses, Stress::ShortLoops];

/// With their weights. The last two compile five times as much as the others.
const BATCH_STRESSES: [(usize, Stress); 6] = [
    (6, Stress::None),
    (3, Stress::ForcedExits),
    (3, Stress::Collector),
    (4, Stress::OtherPasses),
    (1, Stress::NoFeedback),
    (1, Stress::ShortLoops),
];

/// An early run may get one of these. Each is a way in which a study changes what the optimizer emits.
const EXTRAS: [&str; 8] = [
    "--cranelift-opt-level=speed",
    "--max-deopts=1",
    "--no-use-osr",
    "--max-inlined-bytecode-size=2000 --max-inlined-bytecode-size-cumulative=4000",
    "--max-inlined-bytecode-size-cumulative=100",
    "--max-semi-space-size=1",
    "--predictable --concurrent-recompilation",
    "--verify-heap",
];

/// A stressed run gets one of each row that the engine lists. By default, few functions climb from the quick tier to
/// the top, and code survives its first exits.
const CLIMBING: [&[&str]; 4] = [
    &["--ticks-in-maglev=0", "--ticks-in-maglev=1", "--ticks-in-maglev=4"],
    &["", "--exits-before-deopt=0", "--exits-before-deopt=1"],
    &["", "", "--max-exits-per-site=1"],
    &["", "--bytes-before-splitting=0"],
];

/// What every other run must agree with.
pub fn reference(engine: &Engine) -> CommandLine {
    engine.command(["--jitless", "--shell", "-"])
}

/// As users run it, but no program is long enough to wait out the usual stay in quick code. Writes the event stream to
/// the engine's scratch file `events`.
pub fn defaults(engine: &Engine) -> CommandLine {
    let events = format!("--events={}", engine.scratch_file("events").display());
    let short_stay = Some("--ticks-in-maglev=0").filter(|flag| engine.has_flag(flag));
    engine.command(short_stay.into_iter().chain([&events, "--shell", "-"]))
}

/// The runs that repeat exactly, and so shrink best. A batch gets one: new programs find more than new flags do.
pub fn stressed(engine: &Engine, size: Size, seed: u64) -> Vec<CommandLine> {
    let mut rng = Rng::with_seed(!seed);
    let stresses = match size {
        Size::Long if seed.is_multiple_of(3) => LONG_STRESSES.to_vec(),
        Size::Long => LONG_STRESSES.into_iter().filter(|&stress| stress != Stress::ShortLoops).collect(),
        Size::Short => {
            let tickets = BATCH_STRESSES.into_iter().flat_map(|(weight, stress)| std::iter::repeat_n(stress, weight));
            Vec::from_iter(rng.choice(Vec::from_iter(tickets)))
        }
    };
    stresses.into_iter().map(|stress| variant(engine, stress, &mut rng)).collect()
}

fn variant(engine: &Engine, stress: Stress, rng: &mut Rng) -> CommandLine {
    let choices: &[Tiers] = match stress {
        _ if !engine.has_flag("--always-maglev") => &[ONLY],
        Stress::OtherPasses => &[TOP, BOTH],
        _ => &[TOP, QUICK, BOTH],
    };
    let tiers = choices[rng.usize(..choices.len())];
    let stress_flags = match stress {
        Stress::None => String::new(),
        Stress::NoFeedback => tiers.always.into(),
        Stress::ForcedExits => format!("{} --deopt-every-n-times={}", early(rng), rng.u32(13..400)),
        Stress::Collector => collector(rng),
        Stress::OtherPasses => format!("{} {}", early(rng), other_passes(engine, rng)),
        Stress::ShortLoops => "--interrupt-budget=40 --ticks-before-optimization=0".into(),
    };
    let mut flags = vec!["--allow-natives-syntax --no-concurrent-recompilation", tiers.flag, &stress_flags];
    if stress != Stress::None {
        let climbing = CLIMBING.into_iter().filter_map(|row| rng.choice(row));
        flags.extend(climbing.filter(|flag| engine.has_flag(flag)));
    }
    // The assertions keep values alive and so change the code. Some runs must have the code that users get.
    if rng.u8(..4) > 0 {
        flags.push("--turbo-verify");
        flags.extend(Some("--assert-types").filter(|flag| engine.has_flag(flag)));
    }
    // The quick register allocator must be right too, and it saves time.
    if rng.bool() {
        flags.push("--cranelift-regalloc=single_pass");
    }
    flags.extend(["--shell - --", tiers.natives]);
    engine.command(flags.into_iter().flat_map(str::split_whitespace))
}

fn early(rng: &mut Rng) -> String {
    let extra = EXTRAS.get(rng.usize(..3 * EXTRAS.len())).unwrap_or(&"");
    format!("--interrupt-budget={} {extra}", rng.u32(300..20_000))
}

fn collector(rng: &mut Rng) -> String {
    let early = early(rng);
    // Each verification walks the whole heap, so frequent ones would look like a hang.
    let interval = rng.u32(50..550) * if early.contains("--verify-heap") { 20 } else { 1 };
    format!("{early} --gc-interval={interval} --code-aging-threshold=2")
}

/// Leaves some passes out. Half the time it shuffles the rest, and may run some again.
fn other_passes(engine: &Engine, rng: &mut Rng) -> String {
    let mut passes: Vec<_> = engine.passes.iter().map(String::as_str).collect();
    rng.shuffle(&mut passes);
    let (disabled, kept) = passes.split_at(rng.usize(..=passes.len() * 2 / 3));
    if rng.bool() {
        return format!("--disable-pass={}", disabled.join(","));
    }
    let mut order = kept.to_vec();
    while rng.u8(..4) > 0 {
        order.extend(rng.choice(kept));
    }
    rng.shuffle(&mut order);
    format!("--passes={}", order.join(","))
}
