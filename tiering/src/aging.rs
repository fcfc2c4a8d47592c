//! Code that is no longer entered is thrown away, and with it whatever only it keeps alive.

use upshift_vm::events::DeoptKind;
use upshift_vm::{Deopt, Frame, Vm};

/// Code sets its own age to zero when it is entered.
pub fn age_code(vm: &Vm) {
    // A loop that runs for hours is entered once.
    vm.frames().filter_map(Frame::code).for_each(|code| code.idle.age.set(0));
    let threshold = vm.flags.code_aging_threshold;
    for code in vm.installed_code() {
        if u32::from(code.idle.age.get()) < threshold {
            code.idle.age.set(code.idle.age.get() + 1);
        } else {
            let why = || Deopt::new(DeoptKind::Aged, format!("not entered for {threshold} major collections"));
            code.deoptimize(vm, DeoptKind::Aged, why);
        }
    }
}
