//! The code of exits.
//!
//! A failed check goes to a stub, which stores the number of its site. Then each frame state, from the innermost out, has
//! one block that stores the temps that are not at home yet, and the last of them calls the deoptimizer. So checks with one
//! checkpoint share their stores, and all the exits of an inlined call share those of its caller.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder};
use upshift_codegen::word_signature;
use upshift_jit::deopt::{Site, StateId, deoptimize};
use upshift_jit::machine::{ExitId, Function, Span, Temp};
use upshift_vm::Frame;

use super::Translation;

/// No safepoint needs this word any more.
const SITE_OFFSET: i32 = offset_of!(Frame, position) as i32;

pub struct Exits {
    stubs: Vec<Option<Block>>,
    states: Vec<Option<Block>>,
}

impl Exits {
    pub fn new(function: &Function) -> Exits {
        Exits { stubs: vec![None; function.exits.exits.len()], states: vec![None; function.exits.states.len()] }
    }
}

impl Translation<'_, '_> {
    pub(super) fn exit_block(&mut self, exit: ExitId) -> Block {
        let block = self.exits.stubs[exit.index()].unwrap_or_else(|| self.new_block(true));
        *self.exits.stubs[exit.index()].insert(block)
    }

    pub(super) fn finish_exits(&mut self, code: usize) -> Vec<Site> {
        let stubs = std::mem::take(&mut self.exits.stubs);
        let last = self.new_block(true);
        let mut sites = Vec::new();
        for (exit, stub) in (0..).map(ExitId).zip(stubs) {
            let Some(stub) = stub else { continue };
            let next = self.state_block(self.function.exits.exits[exit.index()].state, last);
            self.switch_to(stub);
            let number = self.ins().iconst(I32, sites.len() as i64);
            self.cursor.ins().stack_store(I64, number, self.area, SITE_OFFSET);
            self.store_unless_at_home(self.function.exits.actual_temp(exit));
            self.ins().jump(next, &[]);
            sites.push(Site { exit, moves: Span::default() });
        }
        if !sites.is_empty() {
            self.switch_to(last);
            self.call_deoptimizer(code);
        }
        sites
    }

    fn state_block(&mut self, id: StateId, last: Block) -> Block {
        if let Some(block) = self.exits.states[id.index()] {
            return block;
        }
        let table = &self.function.exits;
        let state = &table.states[id.index()];
        let mut block = state.caller.map_or(last, |caller| self.state_block(caller, last));
        let mut temps: Vec<_> = table.temps_of(state).filter(|&temp| !self.residence.is_stored_at_once(temp)).collect();
        temps.sort_unstable();
        temps.dedup();
        if !temps.is_empty() {
            let next = std::mem::replace(&mut block, self.new_block(true));
            self.switch_to(block);
            self.store_unless_at_home(temps);
            self.ins().jump(next, &[]);
        }
        *self.exits.states[id.index()].insert(block)
    }

    fn store_unless_at_home(&mut self, temps: impl IntoIterator<Item = Temp>) {
        for temp in temps {
            if !self.residence.is_stored_at_once(temp) {
                self.store_at_home(temp);
            }
        }
    }

    fn call_deoptimizer(&mut self, code: usize) {
        let engine = self.ins().get_pinned_reg(I64);
        let [callee, code] =
            [deoptimize as *const () as usize, code].map(|address| self.ins().iconst(I64, address as i64));
        let area = self.cursor.ins().stack_addr(I64, self.area, 0);
        let site = self.cursor.ins().stack_load(I64, I32, self.area, SITE_OFFSET);
        let site = self.ins().uextend(I64, site);
        let result = self.call_with(word_signature(self.call_conv, 4, 1), callee, &[engine, code, area, site]);
        self.ins().return_(result.as_slice());
    }
}
