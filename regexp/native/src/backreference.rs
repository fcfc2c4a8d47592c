//! Matching a capture again: in line if it is exact and forward, and otherwise by a call of the interpreter's code.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use upshift_codegen::word_signature;
use upshift_regexp::Input;
use upshift_regexp::program::{CaseRule, Register};

use crate::Width;
use crate::emit::Emitter;

/// The bits of [`compare`]'s last parameter.
const WIDE: usize = 1;
const PAIRS: usize = 2;
const BACKWARD: usize = 4;
const UPPERCASE: usize = 8;
const FOLD: usize = 16;

const MISMATCH: usize = usize::MAX;

impl Emitter<'_> {
    /// A capture that is unset matches nothing, as one that is empty does.
    pub fn backreference(&mut self, capture: usize, case: Option<CaseRule>, backward: bool) {
        let [start, end] = [0, 1].map(|side| self.register(Register::new(2 * capture + side)));
        let [done] = self.blocks();
        self.jump_if(end, IntCC::UnsignedGreaterThan, self.length, done);
        self.jump_if(start, IntCC::UnsignedGreaterThanOrEqual, end, done);
        if case.is_none() && !backward {
            self.repeat_units(start, end);
        } else {
            self.call_compare(start, end, case, backward);
        }
        self.fall_into(done);
    }

    fn repeat_units(&mut self, start: Value, end: Value) {
        let cursor = self.b.declare_var(I64);
        let [head] = self.blocks();
        self.b.def_var(cursor, start);
        self.fall_into(head);
        self.jump_if_at(self.length, self.fail);
        let original = self.b.use_var(cursor);
        let wanted = self.unit_at(original, 0);
        let actual = self.unit(0);
        self.jump_if(actual, IntCC::NotEqual, wanted, self.fail);
        let next = self.add(original, 1);
        self.b.def_var(cursor, next);
        self.advance(1);
        self.jump_if(next, IntCC::NotEqual, end, head);
        self.jump_if_inside_pair(self.fail);
    }

    fn call_compare(&mut self, start: Value, end: Value, case: Option<CaseRule>, backward: bool) {
        let bits = [
            (WIDE, self.width == Width::Utf16),
            (PAIRS, self.pairs),
            (BACKWARD, backward),
            (UPPERCASE, case == Some(CaseRule::Uppercase)),
            (FOLD, case == Some(CaseRule::Fold)),
        ];
        let mode: usize = bits.into_iter().filter(|bit| bit.1).map(|bit| bit.0).sum();
        let arguments = [self.input, self.length, self.position(), start, end, self.constant(mode as i64)];
        let signature = self.b.import_signature(word_signature(self.b.func.signature.call_conv, arguments.len(), 1));
        let callee = self.constant(compare as *const () as i64);
        let call = self.b.ins().call_indirect(signature, callee, &arguments);
        let position = self.b.inst_results(call)[0];
        self.jump_if_constant(position, IntCC::Equal, MISMATCH as i64, self.fail);
        self.set_position(position);
    }
}

/// # Safety
/// `units` is the address of `length` units of the width that `mode` says.
unsafe extern "C" fn compare(
    units: *const u8,
    length: usize,
    position: usize,
    start: usize,
    end: usize,
    mode: usize,
) -> usize {
    let has = |bit: usize| mode & bit != 0;
    // SAFETY: the function's contract.
    let input = unsafe {
        if has(WIDE) {
            Input::Utf16(std::slice::from_raw_parts(units.cast(), length))
        } else {
            Input::Latin1(std::slice::from_raw_parts(units, length))
        }
    };
    let case = if has(FOLD) { Some(CaseRule::Fold) } else { has(UPPERCASE).then_some(CaseRule::Uppercase) };
    input.backreference(has(PAIRS), start..end, position, case, has(BACKWARD)).unwrap_or(MISMATCH)
}
