//! When to collect. Decisions depend on byte counts alone, never on the clock.

use crate::embedder::{Collection, Config};
use crate::pages::PAGE_SIZE;

const INITIAL_SEMI_BYTES: usize = 1 << 20;
/// The semispace doubles when a scavenge copies and scans more than this fraction of it.
const GROW_DIVISOR: usize = 32;
/// It halves, to fit the caches again, after a series of scavenges that each do less than this fraction.
const SHRINK_DIVISOR: usize = 512;
const SHRINK_AFTER: u32 = 32;
/// It is kept so small that a scavenge copies about this much at most, which bounds the pause.
const MAX_COPIED_BYTES: usize = 5 << 20;

/// Where nearly all that survives one scavenge survives the next, the second copy is wasted. This many scavenges then
/// promote at once, before that is measured again.
const EARLY_PROMOTIONS: u32 = 6;
/// Fewer survivors than this are cheap to copy twice.
const MIN_EARLY_BYTES: usize = 512 << 10;

/// A step of marking traces this much, after the program has allocated `STEP_DISTANCE`.
const STEP_BYTES: usize = 1 << 20;
const STEP_DISTANCE: u64 = 128 << 10;
const STRESS_STEP_BYTES: usize = 16 << 10;

/// The least that the old spaces grow by between two mark-sweeps, unless the maximum is near.
const MIN_HEADROOM: usize = 24 << 20;
/// A small heap may triple between mark-sweeps; what it has beyond this size adds only half of itself.
const SMALL_HEAP: usize = 128 << 20;
/// A marking that frees little was wasted, so the next is put off by the heap's size again, up to this.
const MAX_EXTRA_HEADROOM: usize = 48 << 20;
/// Where most of what is allocated comes to be old, marking is most of the collector's work. It is then put off by
/// twice the heap's size, up to this.
const MAX_CHURN_HEADROOM: usize = 96 << 20;
/// Bytes outside the heap that bring on a scavenge, and a mark-sweep.
pub(crate) const EXTERNAL_SCAVENGE_BYTES: usize = 16 << 20;
const EXTERNAL_MARK_SWEEP_BYTES: usize = 64 << 20;
/// Under `gc_interval`, one forced collection in this many is a mark-sweep. Steps come before every other one.
const STRESS_MARK_SWEEP_PERIOD: u64 = 16;

/// A scavenge takes as long for this many remembered cells as for `MAX_COPIED_BYTES`.
const MAX_REMEMBERED_CELLS: usize = 100_000;
/// A program that tenures nearly all its cells has a scavenge after this much, while those that it has remembered are
/// in the cache. The young cells are too few for it to matter that they have had no time to die.
const TENURED_SCAVENGE_BYTES: usize = 2 << 20;
const TENURED_PER_YOUNG: usize = 8;

/// A *round* of marking starts from the roots, and ends when it has no work left. The program is slower than the marker,
/// so each round is shorter than the last. One that ends with its first step has seen the heap as it is, and leaves the
/// last pause little to find. A longer one may have missed any amount that the program moved meanwhile. So that
/// marking ends however busy the program is, each round after the second may take one step more and still be the last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marking {
    Idle,
    /// The next step is `due` when the bytes ever allocated reach that.
    Round {
        steps: u32,
        due: u64,
    },
    Done,
}

/// The bytes that a scavenge has dealt with.
#[derive(Clone, Copy)]
pub(crate) struct ScavengeWork {
    pub promoted: usize,
    pub kept_young: usize,
    /// Of remembered cells and of the stack.
    pub scanned: usize,
}

pub(crate) struct Policy {
    config: Config,
    /// The bytes allocated between two scavenges.
    semi_bytes: usize,
    idle_scavenges: u32,
    /// By the last scavenge.
    kept_young: usize,
    early_promotions_left: u32,
    /// What the last marking found.
    live: usize,
    /// The size of the old spaces that brings on a mark-sweep.
    old_limit: usize,
    marking: Marking,
    /// Those that this marking has ended.
    rounds: u32,
    /// The bytes ever allocated, as of the last marking.
    allocated_when_marked: u64,
    young_allocated: usize,
    tenured: usize,
    external_allocated: usize,
    allocations: u64,
    remembered_limit: usize,
}

impl Policy {
    pub fn new(mut config: Config) -> Self {
        config.max_semi_bytes = config.max_semi_bytes.max(PAGE_SIZE);
        Self {
            config,
            semi_bytes: INITIAL_SEMI_BYTES.min(config.max_semi_bytes),
            idle_scavenges: 0,
            kept_young: 0,
            early_promotions_left: 0,
            live: 0,
            old_limit: MIN_HEADROOM.min(config.max_old_bytes),
            marking: Marking::Idle,
            rounds: 0,
            allocated_when_marked: 0,
            young_allocated: 0,
            tenured: 0,
            external_allocated: 0,
            allocations: 0,
            remembered_limit: MAX_REMEMBERED_CELLS,
        }
    }

    pub fn count_young(&mut self, bytes: usize) {
        self.young_allocated = self.young_allocated.saturating_add(bytes);
    }

    pub fn count_tenured(&mut self, bytes: usize) {
        self.tenured += bytes;
    }

    pub fn count_external(&mut self, bytes: usize) {
        self.external_allocated = self.external_allocated.saturating_add(bytes);
    }

    pub fn raise_maximum(&mut self, bytes: usize) {
        self.config.max_old_bytes += bytes;
    }

    pub fn exceeds_maximum(&self, old_bytes: usize) -> bool {
        old_bytes > self.config.max_old_bytes
    }

    pub fn needs_scavenge(&self) -> bool {
        self.young_allocated >= self.semi_bytes
    }

    pub fn expect(&mut self, old_bytes: usize) {
        self.old_limit = self.old_limit.max(old_bytes.min(self.config.max_old_bytes / 2));
    }

    /// Whether the next step starts a round.
    pub fn is_between_rounds(&self) -> bool {
        !matches!(self.marking, Marking::Round { .. })
    }

    pub fn remembers_too_much(&self, cells: usize) -> bool {
        let is_mostly_tenured = self.tenured >= TENURED_SCAVENGE_BYTES.max(self.young_allocated * TENURED_PER_YOUNG);
        cells > self.remembered_limit || is_mostly_tenured
    }

    /// Cells that point at a pinned one stay remembered, and another scavenge would not change that.
    pub fn still_remembers(&mut self, cells: usize) {
        self.remembered_limit = MAX_REMEMBERED_CELLS + 2 * cells;
    }

    /// What is due toward the next mark-sweep.
    pub fn major_work(&self, old_bytes: usize, allocated: u64) -> Option<Collection> {
        let is_over =
            |limit: usize| old_bytes > limit || self.external_allocated > EXTERNAL_MARK_SWEEP_BYTES.max(limit);
        match self.marking {
            _ if !is_over(self.old_limit) => None,
            // The program outruns the marker, or the heap is nearly full.
            _ if is_over(self.old_limit + self.old_limit / 2) || self.exceeds_maximum(old_bytes) => {
                Some(Collection::MarkSweep)
            }
            Marking::Idle if self.config.incremental_marking => Some(Collection::MarkStep),
            Marking::Round { due, .. } => (allocated >= due).then_some(Collection::MarkStep),

            Marking::Idle | Marking::Done => Some(Collection::MarkSweep),
        }
    }

    pub fn step_bytes(&self) -> usize {
        if self.config.gc_interval == 0 { STEP_BYTES } else { STRESS_STEP_BYTES }
    }

    pub fn stepped(&mut self, is_done: bool, allocated: u64) {
        let steps = if let Marking::Round { steps, .. } = self.marking { steps + 1 } else { 1 };
        self.marking = match is_done {
            false => Marking::Round { steps, due: allocated + STEP_DISTANCE },
            true if steps <= self.rounds.max(1) => Marking::Done,
            true => Marking::Idle,
        };
        if is_done {
            self.rounds += 1;
        }
    }

    /// Counts an allocation, and returns the collection that `gc_interval` forces before it.
    pub fn forced_collection(&mut self) -> Option<Collection> {
        let interval = u64::from(self.config.gc_interval);
        self.allocations += 1;
        (interval != 0 && self.allocations.is_multiple_of(interval)).then(|| {
            match self.allocations / interval % (2 * STRESS_MARK_SWEEP_PERIOD) {
                count if count.is_multiple_of(STRESS_MARK_SWEEP_PERIOD) => Collection::MarkSweep,
                count if count > STRESS_MARK_SWEEP_PERIOD && count % 2 == 1 && self.config.incremental_marking => {
                    Collection::MarkStep
                }
                _ => Collection::Scavenge,
            }
        })
    }

    /// Whether the next scavenge promotes cells on their first survival.
    pub fn promotes_early(&self) -> bool {
        self.early_promotions_left > 0
    }

    pub fn scavenged(&mut self, work: ScavengeWork) {
        // The size must also suit the scavenges that copy each survivor twice.
        let first_copies = if self.promotes_early() { work.promoted.saturating_sub(self.kept_young) } else { 0 };
        let copied = work.promoted + work.kept_young + first_copies;
        self.judge_survivors(work);
        // A scavenge that came early says little about the right size.
        if self.needs_scavenge() {
            self.resize_semispace(copied, copied + work.scanned);
        }
        self.young_allocated = 0;
        self.tenured = 0;
    }

    fn judge_survivors(&mut self, work: ScavengeWork) {
        let candidates = std::mem::replace(&mut self.kept_young, work.kept_young);
        let had_time_to_die = self.young_allocated >= self.semi_bytes / 4;
        if self.promotes_early() {
            self.early_promotions_left -= 1;
        } else if had_time_to_die && candidates >= MIN_EARLY_BYTES && is_most_of(work.promoted, candidates) {
            self.early_promotions_left = EARLY_PROMOTIONS;
        }
    }

    fn resize_semispace(&mut self, copied: usize, work: usize) {
        self.idle_scavenges = if work < self.semi_bytes / SHRINK_DIVISOR { self.idle_scavenges + 1 } else { 0 };
        if work > self.semi_bytes / GROW_DIVISOR && 2 * copied <= MAX_COPIED_BYTES {
            self.semi_bytes *= 2;
        } else if self.idle_scavenges == SHRINK_AFTER || copied > MAX_COPIED_BYTES {
            self.idle_scavenges = 0;
            self.semi_bytes = (self.semi_bytes / 2).max(INITIAL_SEMI_BYTES);
        }
        self.semi_bytes = self.semi_bytes.min(self.config.max_semi_bytes);
    }

    /// Returns the free bytes worth keeping: those that will be needed before the next mark-sweep.
    pub fn marked(&mut self, live: usize, allocated: u64) -> usize {
        let maximum = self.config.max_old_bytes;
        let mut wanted = (live.min(SMALL_HEAP) * 2 + live.saturating_sub(SMALL_HEAP) / 2).max(MIN_HEADROOM);
        let last_headroom = self.old_limit.saturating_sub(self.live);
        let allocated = allocated - std::mem::replace(&mut self.allocated_when_marked, allocated);
        if is_most_of(live.saturating_sub(self.live), last_headroom) {
            wanted += live.min(MAX_EXTRA_HEADROOM);
        } else if (last_headroom..last_headroom + last_headroom / 2).contains(&(allocated as usize)) {
            wanted += (2 * live).min(MAX_CHURN_HEADROOM);
        }
        self.live = live;
        // Garbage may overshoot the maximum a little. Otherwise a nearly full heap would collect without end.
        let headroom = wanted.min(maximum.saturating_sub(live).max(maximum / 8));
        self.old_limit = live + headroom;
        self.marking = Marking::Idle;
        self.rounds = 0;
        self.external_allocated = 0;
        headroom + 2 * self.semi_bytes
    }
}

fn is_most_of(part: usize, whole: usize) -> bool {
    part >= whole - whole / 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_that_a_scavenge_left_remembered_do_not_ask_for_another() {
        let mut policy = Policy::new(Config::default());
        let cells = MAX_REMEMBERED_CELLS + 1;
        assert!(policy.remembers_too_much(cells));
        policy.still_remembers(cells);
        assert!(!policy.remembers_too_much(cells + 1) && policy.remembers_too_much(4 * cells));
    }

    fn scavenge(policy: &mut Policy, promoted: usize, kept_young: usize) {
        policy.count_young(policy.semi_bytes);
        policy.scavenged(ScavengeWork { promoted, kept_young, scanned: 0 });
    }

    #[test]
    fn promotion_is_early_for_a_while_after_survivors_have_survived_again() {
        let mut policy = Policy::new(Config::default());
        scavenge(&mut policy, 0, MIN_EARLY_BYTES);
        scavenge(&mut policy, MIN_EARLY_BYTES / 2, MIN_EARLY_BYTES);
        assert!(!policy.promotes_early());
        scavenge(&mut policy, MIN_EARLY_BYTES, MIN_EARLY_BYTES);
        for _ in 0..EARLY_PROMOTIONS {
            assert!(policy.promotes_early());
            scavenge(&mut policy, MIN_EARLY_BYTES, 0);
        }
        assert!(!policy.promotes_early());
    }

    #[test]
    fn only_a_heap_that_grows_or_churns_gets_extra_headroom() {
        let mut policy = Policy::new(Config::default());
        policy.marked(MIN_HEADROOM, 1 << 30);
        assert_eq!(policy.old_limit, 4 * MIN_HEADROOM);
        policy.marked(MIN_HEADROOM, 2 << 30);
        assert_eq!(policy.old_limit, 3 * MIN_HEADROOM);
        policy.marked(MIN_HEADROOM, (2 << 30) + 2 * MIN_HEADROOM as u64);
        assert_eq!(policy.old_limit, 5 * MIN_HEADROOM);
    }

    #[test]
    fn a_marking_ends_after_a_round_of_one_step_or_after_many_rounds() {
        let rounds_until_done = |steps: u32| {
            let mut policy = Policy::new(Config::default());
            while policy.marking != Marking::Done {
                (1..=steps).for_each(|step| policy.stepped(step == steps, 0));
            }
            policy.rounds
        };
        assert_eq!([1, 2, 4].map(rounds_until_done), [1, 3, 5]);
    }
}
