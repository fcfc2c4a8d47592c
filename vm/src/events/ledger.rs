//! Where each function's time goes.
//!
//! The virtual clock charges a function's [`Account`] as it works. By the wall clock, the sampler notes the owner of the
//! top frame. It may not look into the heap, so it notes only the address, and the ledger knows whose that is.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::activity::Times;
use super::slow_paths::SlowPathId;
use super::{Activity, FunctionRef};
use crate::{PerTier, Tier};

/// The time of one function, with what is inlined into it.
pub struct Account {
    pub function: FunctionRef,
    picoseconds: [Cell<u64>; Activity::ALL.len()],
    /// The native time whose tier is known, which is not in `picoseconds` as well.
    native: PerTier<Cell<u64>>,
}

fn duration(picoseconds: &Cell<u64>) -> Duration {
    Duration::from_nanos(picoseconds.get() / 1000)
}

impl Account {
    #[inline]
    pub fn charge(&self, activity: Activity, picoseconds: u64) {
        self.picoseconds[activity as usize].update(|total| total.saturating_add(picoseconds));
    }

    #[inline]
    pub(super) fn charge_native(&self, tier: Tier, picoseconds: u64) {
        self.native[tier].update(|total| total.saturating_add(picoseconds));
    }

    /// Where the code of a tier adds its picoseconds.
    pub fn native_address(&self, tier: Tier) -> usize {
        self.native[tier].as_ptr() as usize
    }

    pub(super) fn native_time(&self, tier: Tier) -> Duration {
        duration(&self.native[tier])
    }

    pub(super) fn times(&self) -> Times {
        let mut times = self.picoseconds.each_ref().map(duration);
        times[Activity::Native as usize] += self.native.0.iter().map(duration).sum();
        times
    }
}

/// Whose the frames of a cell are.
struct Owner {
    account: Rc<Account>,
    tier: Option<Tier>,
}

/// What the sampler has seen while one owner's frames were on top.
#[derive(Default)]
pub(super) struct OwnerSamples {
    pub stated: Times,
    pub on_detours: Times,
}

#[derive(Default)]
pub(super) struct Samples {
    /// By the address of a frame's owner.
    pub owners: FxHashMap<usize, OwnerSamples>,
    pub paths: FxHashMap<SlowPathId, Duration>,
}

pub(super) type SharedSamples = Arc<Mutex<Samples>>;

#[derive(Default)]
pub(super) struct Ledger {
    accounts: RefCell<Vec<Rc<Account>>>,
    owners: RefCell<FxHashMap<usize, Owner>>,
    pub samples: SharedSamples,
    /// The time of native code that a builtin or the host had called. They do not tell the sampler that they do.
    pub called_back: Cell<Duration>,
}

impl Ledger {
    pub fn open(&self, function: FunctionRef) -> Rc<Account> {
        let account = Rc::new(Account { function, picoseconds: Default::default(), native: PerTier::default() });
        self.accounts.borrow_mut().push(account.clone());
        account
    }

    /// From now on, the frames of the cell at `owner` are charged to `account`.
    pub fn assign(&self, owner: usize, account: &Rc<Account>, tier: Option<Tier>) {
        // A dead cell may have had the address.
        self.settle(owner);
        self.owners.borrow_mut().insert(owner, Owner { account: account.clone(), tier });
    }

    fn settle(&self, owner: usize) {
        let samples = self.samples.lock().expect("no holder panics").owners.remove(&owner);
        let owners = self.owners.borrow();
        let (Some(mut samples), Some(Owner { account, tier })) = (samples, owners.get(&owner)) else { return };
        let picoseconds = |time: Duration| (time.as_nanos() as u64).saturating_mul(1000);
        if let &Some(tier) = tier {
            let called_back = std::mem::take(&mut samples.stated[Activity::Builtins as usize]);
            let native = std::mem::take(&mut samples.stated[Activity::Native as usize]) + called_back;
            self.called_back.update(|total| total + called_back);
            account.charge_native(tier, picoseconds(native));
        }
        for activity in Activity::ALL {
            let time = samples.stated[activity as usize] + samples.on_detours[activity as usize];
            account.charge(activity, picoseconds(time));
        }
    }

    /// The accounts that have a microsecond or more.
    pub fn close(&self) -> Vec<Rc<Account>> {
        self.owners.borrow().keys().for_each(|&owner| self.settle(owner));
        let mut accounts = self.accounts.take();
        accounts.retain(|account| account.times().iter().any(|time| time.as_micros() > 0));
        accounts
    }
}
