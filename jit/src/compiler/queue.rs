//! The compilations that wait for a thread or run on one, as a policy sees them, ranks them and cancels them.

use std::cmp::Reverse;
use std::time::Duration;

use upshift_codegen::Ticket;
use upshift_tiering::{Orders, Queued};
use upshift_vm::{FunctionId, Vm};

use super::{Failure, Jit, Pending, fail};

pub const CANCELLED: Failure = Failure::Passing("the policy cancelled it");

/// Of a job that was given to a thread.
#[derive(Default)]
pub struct Place {
    /// The greatest goes first.
    pub rank: u64,
    priority: f32,
    since: Duration,
    /// On a real thread.
    pub ticket: Option<Ticket>,
    pub is_cancelled: bool,
}

impl Place {
    /// The policy's priority comes first. Among equals, the gain is the function's share of all ticks and the cost its
    /// size, and the best ratio goes first.
    pub fn new(vm: &Vm, pending: &Pending, orders: &Orders) -> Place {
        const SIGN: u32 = 1 << 31;
        let priority = orders.priority + 0.0;
        // These bits are in the order of the numbers.
        let high = if priority.is_sign_negative() { !priority.to_bits() } else { priority.to_bits() | SIGN };
        let low = u32::MAX - (pending.nodes as u32).saturating_mul(pending.code.function.profile.tick_gap.get());
        let rank = u64::from(high) << u32::BITS | u64::from(low);
        Place { rank, priority, since: vm.events.elapsed(), ..Place::default() }
    }
}

impl Jit {
    /// The keys of the jobs whose code is still wanted, the most urgent first.
    fn wanted(&self) -> Vec<usize> {
        let all = self.pending.borrow();
        let mut wanted: Vec<_> = all.iter().filter(|(_, pending)| pending.code.is_valid()).collect();
        wanted.sort_by_key(|(_, Pending { place, code, .. })| {
            (Reverse(place.rank), place.since, code.function.id.0, code.osr_offset)
        });
        wanted.into_iter().map(|(&key, _)| key).collect()
    }

    pub(super) fn list_queue(&self) -> Vec<Queued> {
        let all = self.pending.borrow();
        let describe = |Pending { code, nodes, place, .. }: &Pending| Queued {
            function: code.function.reference(),
            tier: code.tier,
            osr: code.osr_offset.is_some(),
            nodes: *nodes,
            priority: place.priority,
            since: place.since,
        };
        self.wanted().iter().map(|key| describe(&all[key])).collect()
    }

    /// A job that has started runs to its end, and then finds its code discarded.
    pub(super) fn cancel_jobs_of(&self, vm: &Vm, function: FunctionId) {
        for key in self.wanted() {
            let mut all = self.pending.borrow_mut();
            let Some(pending) = all.get_mut(&key).filter(|pending| pending.code.function.id == function) else {
                continue;
            };
            let code = pending.code;
            pending.place.is_cancelled = true;
            let is_withdrawn = match self.threads[code.tier].get().zip(pending.place.ticket) {
                Some((thread, ticket)) => thread.withdraw(ticket),
                None => self.virtual_thread.borrow_mut().withdraw(vm.events.elapsed(), |result| result.0 == key),
            };
            code.discard(vm);
            if is_withdrawn {
                all.remove(&key);
                fail(vm, &code.function, code.tier, code.osr_offset, CANCELLED);
            }
        }
    }
}
