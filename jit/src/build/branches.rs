//! Conditional jumps. Quick code counts which way they go, and the top tier moves the rare way out of line.

use upshift_ignition::bytecode::BytecodeOffset;
use upshift_vm::Tier;

use super::Builder;
use crate::ir::NodeId;

impl Builder<'_> {
    pub(super) fn jump_if(&mut self, condition: NodeId, expected: bool, target: BytecodeOffset) {
        let is_open = self.stance.weighs_branches && self.graph.as_boolean(condition).is_none();
        let is_wanted = is_open && (self.counts() || self.stance.tier == Tier::TurboFan);
        let count = is_wanted.then(|| self.body().branch_counts().at(self.frame().offset)).flatten();
        let (runs, fallen) = count.map_or((0, 0), |count| (count.runs.get(), count.fallen_through.get()));
        count.inspect(|count| self.count(&count.runs));
        let onward = self.branch(condition, expected);
        self.cool_if_rare(runs.saturating_sub(fallen), runs);
        self.jump(target);
        self.flow = onward;
        self.cool_if_rare(fallen, runs);
        count.inspect(|count| self.count(&count.fallen_through));
    }

    fn cool_if_rare(&mut self, taken: u32, runs: u32) {
        let ratio = self.vm.flags.rare_branch_ratio;
        if self.stance.tier == Tier::TurboFan && runs >= 2 * ratio && taken < runs / ratio {
            self.rare_branches += 1;
            self.mark_cold();
        }
    }

    pub(super) fn is_cold(&self) -> bool {
        self.flow.as_ref().is_some_and(|flow| self.graph[flow.block].cold)
    }

    /// The way out of a loop is rare for the loop, but what follows runs as often as what came before.
    pub(super) fn warm_exits(&mut self, loop_end: BytecodeOffset, first_block: usize) {
        let frame = self.frames.last().expect("there is a frame");
        for edge in frame.pending.range(loop_end..).flat_map(|(_, edges)| edges) {
            if edge.flow.block.index() >= first_block {
                self.graph[edge.flow.block].cold = false;
            }
        }
    }
}
