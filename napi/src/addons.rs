//! What the add-ons of one engine share.

use std::cell::{Cell, RefCell};

use upshift_runtime::addons::{self, Hooks};
use upshift_vm::{Vm, trace_fields};

use crate::cleanup::{self, Cleanup};
use crate::context::CallbackScopes;
use crate::env::Env;
use crate::handles::Handles;
use crate::mailbox::Mailbox;
use crate::marks::MarksKey;
use crate::names::RecentNames;
use crate::references::References;

/// Engine state. It lasts until the engine is dropped, and no add-on runs after that. So what lies in it, and the engine
/// itself, pass for `'static` in this crate.
#[derive(Default)]
pub struct Addons {
    pub handles: Handles,
    pub references: References,
    #[expect(clippy::vec_box, reason = "add-ons hold their addresses")]
    pub envs: RefCell<Vec<Box<Env>>>,
    pub names: RecentNames,
    pub marks_key: MarksKey,
    pub callback_scopes: CallbackScopes,
    pub mailbox: Mailbox,
    pub cleanup: Cleanup,
    /// The sum of what add-ons have reported.
    pub external_memory: Cell<i64>,
}
trace_fields!(Addons { handles, references, envs, names, marks_key, callback_scopes } untraced { mailbox, cleanup, external_memory });

static HOOKS: Hooks =
    Hooks { after_task: |vm| Addons::of(vm).references.run_due_finalizers(), tear_down: cleanup::tear_down };

impl Addons {
    pub fn of(vm: &Vm) -> &'static Addons {
        // SAFETY: see the type.
        unsafe { lasting(vm.state()) }
    }

    /// Has the runtime call back from now on.
    pub fn attach(vm: &Vm) -> &'static Addons {
        addons::attach(vm, &HOOKS);
        Addons::of(vm)
    }
}

/// # Safety
/// `part` is the engine, or stays where it is for as long as the engine's [`Addons`].
pub unsafe fn lasting<T>(part: &T) -> &'static T {
    // SAFETY: the function's contract.
    unsafe { &*std::ptr::from_ref(part) }
}
