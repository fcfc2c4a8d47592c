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

/// The time of one function, with what is inlined into it.
pub struct Account {
    pub function: FunctionRef,
    picoseconds: [Cell<u64>; Activity::ALL.len()],
}

impl Account {
    #[inline]
    pub fn charge(&self, activity: Activity, picoseconds: u64) {
        self.picoseconds[activity as usize].update(|total| total.saturating_add(picoseconds));
    }

    /// Where native code adds its picoseconds.
    pub fn native_address(&self) -> usize {
        self.picoseconds[Activity::Native as usize].as_ptr() as usize
    }

    pub(super) fn times(&self) -> Times {
        self.picoseconds.each_ref().map(|time| Duration::from_nanos(time.get() / 1000))
    }
}

/// By the address of a frame's owner.
pub(super) type Samples = Arc<Mutex<FxHashMap<usize, Times>>>;

#[derive(Default)]
pub(super) struct Ledger {
    accounts: RefCell<Vec<Rc<Account>>>,
    owners: RefCell<FxHashMap<usize, Rc<Account>>>,
    pub samples: Samples,
}

impl Ledger {
    pub fn open(&self, function: FunctionRef) -> Rc<Account> {
        let account = Rc::new(Account { function, picoseconds: Default::default() });
        self.accounts.borrow_mut().push(account.clone());
        account
    }

    /// From now on, the frames of the cell at `owner` are charged to `account`.
    pub fn assign(&self, owner: usize, account: &Rc<Account>) {
        // A dead cell may have had the address.
        self.settle(owner);
        self.owners.borrow_mut().insert(owner, account.clone());
    }

    fn settle(&self, owner: usize) {
        let times = self.samples.lock().expect("no holder panics").remove(&owner);
        if let (Some(times), Some(account)) = (times, self.owners.borrow().get(&owner)) {
            for (activity, time) in Activity::ALL.into_iter().zip(times) {
                account.charge(activity, (time.as_nanos() as u64).saturating_mul(1000));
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
