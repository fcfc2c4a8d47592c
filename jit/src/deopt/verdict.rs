//! What an exit means for its code.
//!
//! The call that has failed always goes on in the interpreter, which gathers the feedback that was missing. Whether the
//! code is thrown away is another question. A young function meets its shapes and paths one after another, and to compile
//! it again for each would cost more than the exits do. So code survives about as many exits as would pay for a
//! compilation, and the next one knows of all that they found.

use upshift_ignition::bytecode::BytecodeOffset;
use upshift_ignition::{Ignition, body_of};
use upshift_tiering::{Cause, Request};
use upshift_vm::events::{DeoptKind, Event, EventKind};
use upshift_vm::{Code, Deopt, InlinedPosition, ShapeId, StackFrame, Tier, Value, Vm};

use super::{Exit, ExitCountdown, ExitTable};
use crate::ir::{Reason, Type};

/// How many exits the code will survive. Each time that was not enough, the next code survives twice as many.
pub fn tolerance(vm: &Vm, request: Request) -> u32 {
    let flags = &vm.flags;
    let data = request.function.data();
    // Under a policy or a schedule that knows one native tier, no function has quick code, and each exit is the last.
    let uses_maglev = request.tier == Tier::Maglev || data.any_code(|code| code.tier == Tier::Maglev);
    if request.cause != Cause::Policy || !uses_maglev || flags.exits_before_deopt == 0 {
        return 0;
    }
    let allowance = data.profile.bytecode_length.get() / flags.bytecode_size_allowance_per_exit;
    let doublings = data.profile.deopts[request.tier].get();
    flags.exits_before_deopt.saturating_add(allowance).saturating_mul(2u32.saturating_pow(doublings))
}

pub fn judge(vm: &Vm, code: &Code, table: &ExitTable, exit: &Exit, actual: Option<Value>) {
    let InlinedPosition { function, offset, .. } =
        code.positions.get().expect("it is installed")[exit.position.index()];
    let site = || StackFrame { function, bytecode_offset: offset, optimized: true }.site(vm);
    if exit.reason == Reason::Forced {
        vm.state::<ExitCountdown>().0.set(vm.flags.deopt_every_n_times);
    }
    if !code.is_valid() {
        return;
    }
    let is_new_path = matches!(exit.reason, Reason::NeverRun | Reason::AfterCall);
    let is_failure = !is_new_path && !matches!(exit.reason, Reason::Forced | Reason::Climb | Reason::Hoisted);
    if is_failure && !table.failures.borrow().contains(&exit.position) {
        table.failures.borrow_mut().push(exit.position);
        let body = body_of(function).expect("it has been compiled");
        let mut exits = body.exits.borrow_mut();
        let count = exits.entry((BytecodeOffset(offset), code.tier)).or_default();
        *count = count.saturating_add(1);
    }
    // TurboFan's code has had time to see what is usual, so a failed check there is news.
    let is_tolerable = is_new_path || is_failure && code.tier == Tier::Maglev;
    if exit.reason == Reason::Climb || is_tolerable && table.exits_left.get() > 0 {
        table.exits_left.update(|left| left - u32::from(is_tolerable));
        if vm.events.wants(EventKind::Exit) {
            let function = code.function.reference();
            let osr = code.osr_offset.is_some();
            vm.events.emit(Event::Exit { function, tier: code.tier, osr, reason: exit.reason.text(), site: site() });
        }
        let details = || Deopt { site: Some(site()), ..Deopt::new(DeoptKind::Eager, exit.reason.text()) };
        return Ignition::of(vm).tiering.after_exit(vm, code, &details);
    }
    let profile = &code.function.profile;
    // A function's code and that for its loops fail one after another, for one cause.
    let is_outdated = profile.lost_bets(code.tier) > table.earlier_lost_bets;
    // For a new path, the feedback is about to be there. If it will not, the function's own count of deoptimizations helps.
    if matches!(exit.reason, Reason::NeverRun | Reason::Hoisted) || is_outdated {
        profile.excused_deopts[code.tier].update(|count| count + 1);
    }
    profile.has_hoisted_in_vain.update(|already| already || exit.reason == Reason::Hoisted);
    code.deoptimize(vm, DeoptKind::Eager, || Deopt { site: Some(site()), ..explain(vm, table, exit, actual) });
}

fn explain(vm: &Vm, table: &ExitTable, exit: &Exit, actual: Option<Value>) -> Deopt {
    let shapes = table.expected_shapes.get(&exit.position).filter(|_| exit.reason == Reason::WrongShape);
    let described = shapes.map(|shapes| shapes.iter().map(|shape| shape.describe(vm)).collect::<Vec<_>>().join(" or "));
    Deopt {
        expected: described.or(exit.expected.map(|ty| ty.to_string())),
        actual: actual.filter(|&value| Type::of(value).is(Type::VALUE)).map(|value| match exit.reason {
            Reason::WrongShape if value.is_object() => {
                ShapeId::of(value).describe_beside(vm, shapes.map_or(&[], |shapes| shapes))
            }
            Reason::WrongCallTarget | Reason::WrongKey => value.describe(),
            _ => value.describe_type().to_string(),
        }),
        ..Deopt::new(DeoptKind::Eager, exit.reason.text())
    }
}
