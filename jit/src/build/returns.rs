//! Returns. An inlined function's go back to its caller's graph. Quick code joins all its own, to have one epilogue.

use upshift_ignition::bytecode::Reg;
use upshift_vm::Tier;

use super::{Builder, Flow};
use crate::ir::{Inputs, NodeId, Op, Type};

pub struct Return {
    flow: Flow,
    /// The result, `new.target`, `this`, and the bytes to spend.
    values: [NodeId; 4],
}

impl Builder<'_> {
    pub(super) fn return_value(&mut self, value: NodeId) {
        self.leave(value, self.undefined(), self.undefined());
    }

    pub(super) fn return_or_this(&mut self, value: NodeId) {
        self.leave(value, self.get(Reg::NEW_TARGET), self.get(Reg::THIS));
    }

    fn leave(&mut self, value: NodeId, new_target: NodeId, this: NodeId) {
        if self.frame().caller.is_some() {
            self.for_each_result(value, new_target, this, |b, result| {
                let arm = b.arm(result);
                b.frame_mut().returns.extend(arm);
            });
        } else if self.stance.tier == Tier::TurboFan {
            self.for_each_result(value, new_target, this, |b, result| b.end(Op::Return, &[result], &[]));
        } else {
            let bytes = self.int(self.frame().next.0 as i32);
            self.returns.extend(self.flow.take().map(|flow| Return { flow, values: [value, new_target, this, bytes] }));
        }
    }

    /// A construction gives `this`, unless it returns an object. `end` ends the path that it is called on.
    fn for_each_result(
        &mut self,
        value: NodeId,
        new_target: NodeId,
        this: NodeId,
        mut end: impl FnMut(&mut Self, NodeId),
    ) {
        for (operand, ty) in [(new_target, Type::UNDEFINED), (value, Type::OBJECT)] {
            let keeps_value = self.is(operand, ty);
            let other = self.branch(keeps_value, true);
            end(self, value);
            self.flow = other;
        }
        end(self, this);
    }

    pub(super) fn finish_returns(&mut self) {
        let returns = std::mem::take(&mut self.returns);
        let columns = [0, 1, 2, 3].map(|nth| returns.iter().map(|one| one.values[nth]).collect::<Inputs>());
        let joined = self.merge(returns.into_iter().map(|one| one.flow).collect(), &columns);
        let [value, new_target, this, bytes] = joined[..] else { return };
        let mut arms = Vec::new();
        self.for_each_result(value, new_target, this, |b, result| arms.extend(b.arm(result)));
        let result = self.join(arms);
        self.spend_and_return(result, bytes);
    }
}
