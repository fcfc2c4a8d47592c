//! How native code is charged for.
//!
//! The compiler cuts a function into [`Stretch`]es, and adds up the work of each. The code only appends each stretch that
//! it enters to the [`Trail`]. The meter follows that later, through its model of the processor.
//!
//! The model takes ten times as long as a tight loop does. So the trail is divided into *periods*, and after one in which
//! hardly any code had to be fetched from afar, the model rests for some. Those are charged the same misses, evenly spaced.
//! The period after a rest only warms the model up again, and is no guide to others.
//!
//! The trail points into code's tables, so the meter must settle before any code is freed: at each collection's start.

use std::cell::{Cell, RefCell};

use super::processor::{LINE_BYTES, Stamps};
use super::{Meter, Work};
use crate::events::{Account, Activity};
use crate::{Tier, Vm};

/// In stretches.
const PERIOD: u32 = 8192;
/// The place at which the model has warmed up.
const WARM: u32 = PERIOD;
const RESTING_PERIODS: u32 = 22;
/// A period with more misses than this in the second cache is followed by no rest.
const MOST_MISSES_BEFORE_REST: u32 = PERIOD / 256;

/// What decides that a stretch is the next to run.
#[derive(Clone, Copy)]
pub enum Choice {
    /// Nothing that the processor has to predict.
    None,
    /// The branch of this number.
    Branch(u32),
    /// A call at the end of the stretch before it.
    Call,
}

/// Machine operations that run together, unless the code exits.
pub struct Stretch {
    /// Any number that few other stretches have, and that is the same in every run.
    pub id: u32,
    pub choice: Choice,
    pub bytes: u32,
    tier: Tier,
    /// The address of the function's [`Account`], if it has one.
    account: Option<usize>,
    stamps: Stamps,
    /// Since the meter last settled.
    runs: Cell<u64>,
    works: Vec<(Work, u32)>,
}

impl Stretch {
    /// # Safety
    /// `account` is the address of one that lives for as long as this can run.
    pub unsafe fn new(id: u32, choice: Choice, tier: Tier, account: Option<usize>) -> Stretch {
        Stretch {
            id,
            choice,
            bytes: 0,
            tier,
            account,
            stamps: Stamps::default(),
            runs: Cell::new(0),
            works: Vec::new(),
        }
    }

    /// Adds to what each run of it costs.
    pub fn add(&mut self, work: Work, count: u32) {
        match self.works.iter_mut().find(|known| known.0 == work) {
            Some(known) => known.1 += count,
            None => self.works.extend((count > 0).then_some((work, count))),
        }
    }

    #[inline]
    fn charge(&self, meter: &Meter, work: Work, count: u64) {
        meter.add(work, count);
        // SAFETY: the promise of `new`.
        let Some(account) = self.account.map(|address| unsafe { &*(address as *const Account) }) else { return };
        let picoseconds = count.saturating_mul(meter.picoseconds(work));
        match work.activity() {
            Activity::Native => account.charge_native(self.tier, picoseconds),
            activity => account.charge(activity, picoseconds),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Misses {
    branches: u32,
    /// The lines that each cache lacked.
    lines: [u32; 2],
}

/// The stretches that have run since the meter last followed it.
pub struct Trail {
    /// Code takes it modulo the capacity. So if it never asked for room it would lose time, but write nowhere else.
    length: Cell<usize>,
    entries: Box<[Cell<usize>]>,
    last_id: Cell<u32>,
    /// How many stretches have passed since the model woke, with all but the last of the periods before a rest left out.
    place: Cell<u32>,
    /// Those of the last period that was modelled.
    misses: Cell<Misses>,
    /// Those whose `runs` are not zero.
    unsettled: RefCell<Vec<*const Stretch>>,
}

impl Trail {
    /// From this length on, code calls [`follow_trail`] at its entry, in its loops and where it returns.
    pub const LONG: usize = 1024;
    pub const CAPACITY: usize = 1 << 16;

    pub(super) fn new() -> Trail {
        let entries = vec![Cell::new(0); Trail::CAPACITY].into();
        Trail {
            length: Cell::new(0),
            entries,
            last_id: Cell::new(0),
            place: Cell::new(0),
            misses: Cell::default(),
            unsettled: RefCell::default(),
        }
    }

    pub fn length_address(&self) -> usize {
        self.length.as_ptr() as usize
    }

    pub fn entries_address(&self) -> usize {
        self.entries.as_ptr() as usize
    }

    fn go_to(&self, place: u32) {
        let may_rest = self.misses.get().lines[1] <= MOST_MISSES_BEFORE_REST;
        let place = match place {
            _ if place == WARM + PERIOD && !may_rest => WARM,
            _ if place == WARM + (1 + RESTING_PERIODS) * PERIOD => 0,
            _ => place,
        };
        if place == WARM {
            self.misses.take();
        }
        self.place.set(place);
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.length.get() == 0
    }
}

pub extern "C" fn follow_trail(vm: &Vm) {
    vm.events.meter().inspect(|meter| meter.follow_trail());
}

impl Meter {
    #[inline(never)]
    pub(super) fn follow_trail(&self) {
        let trail = &self.trail;
        let entries = &trail.entries[..trail.length.take().min(Trail::CAPACITY)];
        // SAFETY: each is the address of a stretch, whose code has not been freed, as the module's comment says.
        let mut rest = unsafe { std::slice::from_raw_parts(entries.as_ptr().cast::<&Stretch>(), entries.len()) };
        let mut unsettled = trail.unsettled.borrow_mut();
        for &stretch in rest {
            if stretch.runs.replace(stretch.runs.get() + 1) == 0 {
                std::hint::cold_path();
                unsettled.push(stretch);
            }
        }
        while !rest.is_empty() {
            let place = trail.place.get();
            let (part, later) = rest.split_at(rest.len().min((PERIOD - place % PERIOD) as usize));
            rest = later;
            if place < WARM + PERIOD {
                self.model(part)
            } else {
                self.extrapolate(part, place)
            }
            trail.go_to(place + part.len() as u32);
        }
    }

    fn model(&self, stretches: &[&Stretch]) {
        const FETCHES: [Work; 2] = [Work::NearFetch, Work::FarFetch];
        let mut misses = self.trail.misses.get();
        for stretch in stretches {
            let lines = stretch.bytes.div_ceil(LINE_BYTES);
            let lacking = self.processor.fetch(&stretch.stamps, lines.into());
            for (work, missed) in FETCHES.into_iter().zip(&mut misses.lines).take(lacking) {
                stretch.charge(self, work, lines.into());
                *missed += lines;
            }
            let last_id = self.trail.last_id.replace(stretch.id);
            let branch = match stretch.choice {
                Choice::None => continue,
                Choice::Branch(branch) => branch,
                Choice::Call => !last_id,
            };
            if self.processor.mispredicts_branch(branch, stretch.id) {
                stretch.charge(self, Work::MissedBranch, 1);
                misses.branches += 1;
            }
        }
        self.trail.misses.set(misses);
    }

    /// For stretches from `place` on, while the model rests. What the second cache lacks will be missed when it wakes.
    fn extrapolate(&self, stretches: &[&Stretch], place: u32) {
        /// One stretch in this many is charged for the others.
        const SPACING: u32 = 256;
        let Misses { branches, lines: [near, _] } = self.trail.misses.get();
        for at in (place.next_multiple_of(SPACING)..place + stretches.len() as u32).step_by(SPACING as usize) {
            for (work, per_period) in [(Work::MissedBranch, branches), (Work::NearFetch, near)] {
                let due_by = |place: u32| u64::from(place) * u64::from(per_period) / u64::from(PERIOD);
                stretches[(at - place) as usize].charge(self, work, due_by(at + SPACING) - due_by(at));
            }
        }
    }

    /// Brings the counts up to date with all the native code that has run.
    pub(crate) fn settle(&self) {
        if !self.trail.is_empty() {
            self.follow_trail();
        }
        for stretch in self.trail.unsettled.borrow_mut().drain(..) {
            // SAFETY: as in `follow_trail`.
            let stretch = unsafe { &*stretch };
            let runs = stretch.runs.take();
            stretch.works.iter().for_each(|&(work, count)| stretch.charge(self, work, runs * u64::from(count)));
        }
    }
}
