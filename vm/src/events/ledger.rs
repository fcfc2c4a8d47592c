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

/// By the address of a frame's owner.
pub(super) type Samples = Arc<Mutex<FxHashMap<usize, Times>>>;

#[derive(Default)]
pub(super) struct Ledger {
    accounts: RefCell<Vec<Rc<Account>>>,
    owners: RefCell<FxHashMap<usize, Owner>>,
    pub samples: Samples,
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
        let times = self.samples.lock().expect("no holder panics").remove(&owner);
        if let (Some(times), Some(Owner { account, tier })) = (times, self.owners.borrow().get(&owner)) {
            for (activity, time) in Activity::ALL.into_iter().zip(times) {
                let picoseconds = (time.as_nanos() as u64).saturating_mul(1000);
                match tier.filter(|_| activity == Activity::Native) {
                    Some(tier) => account.native[tier].update(|total| total.saturating_add(picoseconds)),
                    None => account.charge(activity, picoseconds),
                }
            }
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
