//! Which calls deserve the inlining budget.
//!
//! The builder meets calls in the order of the bytecode, and cannot take one back. So before it starts, this spends the
//! budget on paper: it walks the tree of call sites' feedback, always taking the call with the most *benefit*, which is
//! calls saved for each byte inlined. The benefit at which the budget runs out is the bar that the builder holds calls to.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use upshift_ignition::{Body, body_of};
use upshift_vm::flags::Flags;
use upshift_vm::ic::{CallSite, CallTarget};
use upshift_vm::{FunctionData, Gc};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Benefit(f32);

impl Benefit {
    pub fn of(frequency: f32, bytes: u32) -> Benefit {
        Benefit(frequency / bytes.max(1) as f32)
    }
}

struct Candidate {
    callee: Gc<FunctionData>,
    frequency: f32,
    depth: u32,
    benefit: Benefit,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Candidate) -> Ordering {
        self.benefit.0.total_cmp(&other.benefit.0)
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Candidate) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Candidate) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

/// How often the site runs for each call of its function.
pub fn calls_per_invocation(body: &Body, site: &CallSite) -> f32 {
    site.count() as f32 / body.owner.profile.invocations.get().max(1) as f32
}

/// What a call must exceed.
pub fn bar(flags: &Flags, root: Gc<FunctionData>) -> Benefit {
    let mut candidates = BinaryHeap::new();
    let mut bytes = 0;
    add_callees(flags, &mut candidates, root, 1.0, 1);
    // Small functions cost no budget, so something else must end the walk.
    for _ in 0..flags.max_inlining_candidates {
        let Some(Candidate { callee, frequency, depth, benefit }) = candidates.pop() else { break };
        let size = callee.profile.bytecode_length.get();
        bytes += if size > flags.max_inlined_bytecode_size_small { size } else { 0 };
        if bytes > flags.max_inlined_bytecode_size_cumulative {
            return benefit;
        }
        if depth < flags.max_inlining_depth && callee != root {
            add_callees(flags, &mut candidates, callee, frequency, depth + 1);
        }
    }
    Benefit::default()
}

fn add_callees(flags: &Flags, all: &mut BinaryHeap<Candidate>, caller: Gc<FunctionData>, frequency: f32, depth: u32) {
    let Some(body) = body_of(caller) else { return };
    for site in &body.call_sites {
        let mut callees = site.shares();
        match site.target() {
            CallTarget::Closure(function) => callees.push((site.twin().unwrap_or(function).data(), 1.0)),
            CallTarget::Literal(data) => callees.push((data, 1.0)),
            CallTarget::None | CallTarget::Many => {}
        }
        for (callee, share) in callees {
            let frequency = frequency * share * calls_per_invocation(&body, site);
            let size = callee.profile.bytecode_length.get();
            let is_frequent = frequency * 100.0 >= flags.min_inlining_frequency as f32;
            if is_frequent && (1..=flags.max_inlined_bytecode_size).contains(&size) {
                all.push(Candidate { callee, frequency, depth, benefit: Benefit::of(frequency, size) });
            }
        }
    }
}
