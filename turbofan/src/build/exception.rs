//! What follows a call that can throw.

use upshift_ignition::Mode;

use super::Builder;
use crate::helpers::Helper;
use crate::ir::{Compare, Node, NodeId, Op};

impl Builder<'_> {
    /// Calls a helper that always throws.
    pub(super) fn throw(&mut self, helper: Helper, inputs: &[NodeId]) -> NodeId {
        self.cool();
        let result = self.helper(helper, inputs);
        self.end(Op::Unreachable, &[], &[]);
        result
    }

    /// Completes the bytecode with a call that has just been emitted: it may have thrown, or invalidated this code.
    pub(super) fn finish_call(&mut self, result: NodeId) -> NodeId {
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

    fn check_call(&mut self, result: NodeId, state: NodeId) {
        let position = self.position();
        self.append(Node { state: Some(state), ..Node::new(Op::CheckCall, &[result], position) });
        self.flow.iter_mut().for_each(|flow| flow.checkpoint = Some(state));
    }

    /// Sends an exception to the innermost handler, if that has ever run. If not, the code exits.
    fn catch(&mut self, result: NodeId) {
        let mut frames = self.frames.iter().enumerate().rev();
        let found = frames.find_map(|(depth, frame)| Some((depth, frame.body.unit.code.handler_at(frame.offset)?)));
        let Some((depth, handler)) = found.filter(|&(depth, at)| self.frames[depth].body.handler_was_entered(at))
        else {
            return;
        };
        let thrown = self.word(0);
        let threw = self.emit(Op::WordCompare(Compare::Equal), &[result, thrown]);
        let returned = self.branch(threw, true);
        self.cool();
        let exception = self.helper(Helper::Catch, &[]);
        let state = self.frame_state(depth, handler, Mode::Retry, exception);
        self.check_call(exception, state);
        self.jump_in(depth, handler, exception);
        self.flow = returned;
    }
}
