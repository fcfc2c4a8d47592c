//! How boldly one compilation goes about its work. All of it is settled before the first bytecode is looked at.

use upshift_tiering::{Cause, Request};
use upshift_vm::flags::Flags;
use upshift_vm::{Tier, Vm};

#[derive(Clone, Copy)]
pub struct Stance {
    pub tier: Tier,
    /// Bytecode that has never run becomes an exit, so that the interpreter can gather its feedback.
    pub skips_unrun_code: bool,
    /// A failed requirement exits. Otherwise it branches to the generic operation, and no shape counts as stable.
    pub bets: bool,
    /// A shape that no object has left yet needs no new check after a call. Otherwise that goes for constants only: a
    /// check is cheaper than compiling again.
    pub trusts_shapes: bool,
    /// A site that has seen several shapes gets a generic path for the next one, in place of an exit.
    pub expects_more_shapes: bool,
    pub inlines: bool,
    /// See [`benefit`](super::benefit). Otherwise the budget goes to the calls that come first.
    pub weighs_calls: bool,
    /// Quick code samples the callees of megamorphic sites, and the top tier inlines the frequent ones.
    pub inlines_polymorphic: bool,

    /// See [`branches`](super::branches).
    pub weighs_branches: bool,
    /// A captured variable that has not been reassigned yet is a constant.
    pub folds_variables: bool,
    /// See [`splitting`](crate::splitting).
    pub splits: bool,
    pub peels_loops: bool,
    /// Loops have a `LoopEntry`.
    pub hoists: bool,

    /// See [`known`](super::known).
    pub keeps_facts: bool,
    /// The code counts its calls and spends its function's budget, so that a higher tier can take over.
    pub ticks: bool,
    /// Somebody wants to be told why the code exits.
    pub explains_exits: bool,
}

impl Stance {
    pub fn new(vm: &Vm, request: Request, flags: &Flags) -> Stance {
        let data = request.function.data();
        let tier = request.tier;
        let deopts = data.profile.deopts[tier].get();
        // A new path is not a lost bet: code without exits never learns again, which is too high a price for a slow
        // warm-up.
        let lost_bets = data.profile.lost_bets(tier);
        // Quick code puts up with ever more exits instead, and so the interpreter goes on gathering for the top tier.
        let is_tired_of_new_paths = tier == Tier::TurboFan && deopts >= flags.max_deopts;
        Stance {
            tier,
            skips_unrun_code: request.cause != Cause::Always && !is_tired_of_new_paths,
            bets: lost_bets < flags.max_deopts,
            trusts_shapes: tier == Tier::TurboFan,
            expects_more_shapes: tier == Tier::Maglev,
            inlines: flags.pass_enabled("inlining"),
            weighs_calls: tier == Tier::TurboFan && flags.pass_enabled("inlining-by-benefit"),
            inlines_polymorphic: flags.pass_enabled("polymorphic-inlining"),
            weighs_branches: flags.pass_enabled("branch-counts"),
            folds_variables: flags.pass_enabled("steady-variables"),
            splits: flags.pass_enabled("splitting"),
            peels_loops: tier == Tier::TurboFan && flags.pass_enabled("loop-peeling"),
            hoists: tier == Tier::TurboFan
                && flags.pass_enabled("code-motion")
                && !data.profile.has_hoisted_in_vain.get(),
            keeps_facts: flags.pass_enabled("known-facts"),
            ticks: tier == Tier::Maglev && flags.allows(Tier::TurboFan),
            explains_exits: crate::deopt::are_explained(vm),
        }
    }
}
