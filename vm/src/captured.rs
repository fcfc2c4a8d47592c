//! Which captured variables have ever been given a second value.
//!
//! Bundlers and TypeScript write `var E; … E = {}` for what never changes again, which no look at the source can prove.
//! Until a variable is reassigned, in any of its contexts, code may take the value that it finds there for a constant.
//!
//! A context does not know its scope, so a variable is known by where it lies. Variables that lie alike share their fate,
//! which loses only precision. The large contexts of modules, which matter most, seldom do.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::{Gc, Value, ValueArray, Vm, Watch};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    index: u32,
    context_length: u32,
    parent_length: u32,
}

impl Place {
    fn of(context: Gc<ValueArray>, index: usize) -> Place {
        let parent_length = context.get(0).cast::<ValueArray>().map_or(0, |parent| parent.len() as u32);
        Place { index: index as u32, context_length: context.len() as u32, parent_length }
    }
}

/// `None` for those that have been reassigned.
#[derive(Default)]
pub struct CapturedVariables(RefCell<FxHashMap<Place, Option<Watch>>>);

impl CapturedVariables {
    /// Whether a variable that holds this is still waiting for its first value.
    #[inline]
    pub fn is_unset(value: Value) -> bool {
        value.is_undefined() || value.is_hole()
    }

    /// Holds until the variable at `index` of the context is reassigned.
    pub fn steadiness(&self, context: Gc<ValueArray>, index: usize) -> Option<Watch> {
        self.0.borrow_mut().entry(Place::of(context, index)).or_insert_with(|| Some(Watch::new())).clone()
    }

    /// Comes before each store that may not be the first, until it says that the variable counts as reassigned.
    pub fn announce_store(&self, vm: &Vm, context: Gc<ValueArray>, index: usize) -> bool {
        if CapturedVariables::is_unset(context.get(index)) {
            return matches!(self.0.borrow().get(&Place::of(context, index)), Some(None));
        }
        self.give_up(vm, context, index);
        true
    }

    /// Counts the variable as reassigned.
    fn give_up(&self, vm: &Vm, context: Gc<ValueArray>, index: usize) {
        let watch = self.0.borrow_mut().insert(Place::of(context, index), None);
        watch.flatten().inspect(|watch| watch.fire(vm, &|| "a captured variable is reassigned".into()));
    }
}
