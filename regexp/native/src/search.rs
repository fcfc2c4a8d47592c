//! The whole function: the loop over start positions, around an attempt. [`Search`] has the facts that it goes by.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, Function, InstBuilder};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use upshift_codegen::{Target, word_signature};
use upshift_regexp::program::{Instruction, Program, Register, Run, UNBOUNDED};
use upshift_regexp::{Flags, Regex, Search, Window};

use crate::emit::{Emitter, Memory};
use crate::sets::Tables;
use crate::translate::Translator;
use crate::{FAILED, GAVE_UP, MATCHED, OVERFLOWED, Width};

pub fn translate(target: &Target, regex: &Regex, width: Width, memory: Memory) -> (Function, Tables) {
    let mut function = Function::with_name_signature(Default::default(), word_signature(target.c_call_conv(), 3, 1));
    let mut context = FunctionBuilderContext::new();
    let program = regex.program();
    let search = regex.search();
    let mut e = Emitter::new(FunctionBuilder::new(&mut function, &mut context), width, program, memory);
    let [attempt, first_instruction, matched, failed, not_found] = e.blocks();
    let start = e.b.declare_var(I64);

    e.leave_pair();
    e.jump_if_past_last_start(search, not_found);
    let next_start = if search.anchored_start {
        e.jump_if_at_start(attempt);
        e.jump(not_found);
        None
    } else if regex.flags().contains(Flags::STICKY) {
        e.jump(attempt);
        None
    } else {
        Some(e.find_start(program, search, attempt, not_found))
    };

    e.b.switch_to_block(first_instruction);
    Translator::translate(&mut e, program, matched);

    e.b.switch_to_block(attempt);
    let position = e.position();
    e.b.def_var(start, position);
    e.begin_attempt();
    e.unset_captures(program);
    e.jump(first_instruction);
    e.emit_backtracking(failed);

    e.b.switch_to_block(failed);
    if let Some(next_start) = next_start {
        let position = e.b.use_var(start);
        e.set_position(position);
        if let Some(class) = search.leading_run {
            e.consume(&program.classes[class.index()].set, Run { class, min: 0, max: UNBOUNDED });
        }
        e.jump(next_start);
    } else {
        e.jump(not_found);
    }

    for (block, result) in [(matched, MATCHED), (e.give_up, GAVE_UP), (e.overflow, OVERFLOWED)] {
        e.b.switch_to_block(block);
        let position = e.b.use_var(start);
        e.set_register(Register::new(0), position);
        if result == MATCHED {
            let end = e.position();
            e.set_register(Register::new(1), end);
        }
        e.return_constant(result);
    }
    e.b.switch_to_block(not_found);
    e.return_constant(FAILED);

    e.b.seal_all_blocks();
    e.b.finalize(target.frontend_config());
    let tables = e.tables;
    (function, tables)
}

impl Emitter<'_> {
    fn jump_if_past_last_start(&mut self, search: &Search, target: Block) {
        let position = self.position();
        let end = self.add(position, search.min_length as i64);
        self.jump_if(end, IntCC::UnsignedGreaterThan, self.length, target);
    }

    /// Goes to `attempt` at the first start from here on that is worth it. Returns the block that does so from the
    /// next position on.
    fn find_start(&mut self, program: &Program, search: &Search, attempt: Block, not_found: Block) -> Block {
        let [scan, candidate, next_start] = self.blocks();
        if search.max_distance_to_end != UNBOUNDED as usize {
            let position = self.position();
            let earliest = self.add(self.length, -(search.max_distance_to_end as i64));
            let first = self.b.ins().smax(position, earliest);
            self.set_position(first);
        }
        let (probes, reserve) = self.best_probes(Window::probes(program));
        let has_probes = !probes.is_empty();
        if has_probes && (search.window.meets_input_start || probes.iter().any(|probe| probe.offset < 0)) {
            self.jump_if_at_start(attempt);
        }
        self.fall_into(scan);
        if has_probes {
            let position = self.position();
            let end = self.add(self.length, 1 - search.window.width as i64);
            self.jump_if(position, IntCC::SignedGreaterThanOrEqual, end, candidate);
            self.scan(&probes, &reserve, end, candidate);
        } else {
            self.jump(candidate);
        }

        self.b.switch_to_block(candidate);
        self.jump_if_past_last_start(search, not_found);
        self.jump_if_inside_pair(next_start);
        self.jump(attempt);

        self.b.switch_to_block(next_start);
        self.advance(1);
        self.jump(scan);
        next_start
    }

    /// Only the captures that a match may leave out need it.
    fn unset_captures(&mut self, program: &Program) {
        for instruction in &program.code {
            if let Instruction::SaveUndoable(register) = *instruction
                && register.index() < 2 * program.capture_count
                && register.index().is_multiple_of(2)
            {
                self.unset_capture(register);
            }
        }
    }
}
