//! What follows a call that can throw.
//!
//! A call that throws gives nothing, the zero word. If a handler around it has ever run, that is a branch to the handler.
//! Otherwise it is one more reason for `CheckCall` to exit, and the deoptimizer passes the exception on.

use upshift_ignition::Mode;

use crate::build::Builder;
use crate::helpers::Helper;
use crate::ir::{Node, NodeId, Op};

impl Builder<'_> {
    /// Calls a helper that always throws.
    pub fn throw(&mut self, helper: Helper, inputs: &[NodeId]) -> NodeId {
        self.mark_cold();
        let result = self.helper(helper, inputs);
        self.end(Op::Unreachable, &[], &[]);
        result
    }

    /// Completes the bytecode with a call that has just been emitted: it may have thrown, or invalidated this code.
    pub fn finish_call(&mut self, result: NodeId) -> NodeId {
        if self.flow.is_none() {
            return result;
        }
        self.catch(result);
        let frame = self.frame();
        let accumulator = if frame.opcode.writes_accumulator() { result } else { frame.accumulator };
        let state = self.frame_state(self.frames.len() - 1, frame.offset, Mode::After, accumulator);
        self.check_call(result, state);
        result
    }

    pub fn check_call(&mut self, result: NodeId, state: NodeId) {
        let position = self.position();
        self.append(Node { state: Some(state), ..Node::new(Op::CheckCall, &[result], position) });
        self.set_checkpoint(state);
    }

    /// Sends an exception to the innermost handler, if that has ever run. If not, the code exits.
    fn catch(&mut self, result: NodeId) {
        let mut frames = self.frames.iter().enumerate().rev();
        let found = frames.find_map(|(depth, frame)| Some((depth, frame.body.unit.code.handler_at(frame.offset)?)));
        let Some((depth, handler)) = found.filter(|&(depth, at)| self.frames[depth].body.handler_was_entered(at))
        else {
            return;
        };
        let threw = self.emit(Op::IsNothing, &[result]);
        let returned = self.branch(threw, true);
        self.mark_cold();
        let exception = self.helper(Helper::Catch, &[]);
        let state = self.frame_state(depth, handler, Mode::Retry, exception);
        self.check_call(exception, state);
        self.jump_in(depth, handler, exception);
        self.flow = returned;
    }
}
