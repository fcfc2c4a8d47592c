//! `switch` statements.

use upshift_frontend::ScopeId;
use upshift_frontend::ast::{Expr, SwitchCase};

use super::Generator;
use super::builder::{Held, NO_FEEDBACK};
use crate::bytecode::Instr::*;
use crate::bytecode::Label;

/// Fewer cases than this are quicker to compare one by one.
const MIN_TABLE_CASES: usize = 3;
/// Two neighbouring cases share a table if they differ by no more than this.
const MAX_TABLE_GAP: u32 = 16;

impl<'a> Generator<'a> {
    pub(super) fn switch_statement(&mut self, discriminant: &'a Expr<'a>, scope: ScopeId, cases: &'a [SwitchCase<'a>]) {
        let value = self.operand(discriminant);
        self.in_scope(scope, |g| {
            g.breakable(None, |g, end| {
                let bodies: Vec<Label> = cases.iter().map(|_| g.label()).collect();
                let default = cases.iter().position(|case| case.test.is_none()).map_or(end, |index| bodies[index]);
                let tests = cases.iter().zip(&bodies).filter_map(|(case, &body)| Some((case.test?, body)));
                match tests.clone().map(|(test, body)| Some((g.fold_int(test)?, body))).collect() {
                    Some(integers) => g.dispatch_on_integers(value, integers, default),
                    None => tests.for_each(|(test, body)| {
                        g.expr(test);
                        g.jump_if_same(value, body);
                    }),
                }
                g.jump(default);
                for (case, body) in cases.iter().zip(bodies) {
                    g.bind(body);
                    g.statements(case.body);
                }
            });
        });
    }

    fn jump_if_same(&mut self, value: Held, target: Label) {
        let lhs = self.held(value);
        self.emit(TestStrictEqual { lhs, feedback: NO_FEEDBACK });
        self.jump_if(true, target);
    }

    fn dispatch_on_integers(&mut self, value: Held, mut cases: Vec<(i32, Label)>, default: Label) {
        // The sort is stable, so of two equal cases the first stays.
        cases.sort_by_key(|&(case, _)| case);
        cases.dedup_by_key(|&mut (case, _)| case);
        for run in cases.chunk_by(|lower, higher| higher.0.abs_diff(lower.0) <= MAX_TABLE_GAP) {
            if run.len() < MIN_TABLE_CASES {
                for &(case, body) in run {
                    self.emit(LdaInt { value: case });
                    self.jump_if_same(value, body);
                }
                continue;
            }
            let first = run[0].0;
            let mut targets = Vec::new();
            for &(case, body) in run {
                targets.resize(case.abs_diff(first) as usize, default);
                targets.push(body);
            }
            let value = self.held(value);
            self.load(value);
            self.jump_through_table(first, targets);
        }
    }
}
