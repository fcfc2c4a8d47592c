//! The code of a module, as [`crate::module`] calls it.

use upshift_frontend::ast::Expr;
use upshift_frontend::{Location, ScopeKind};

use super::Generator;
use super::builder::Argument::Accumulator;
use super::control::Exit;
use crate::bytecode::Instr::*;
use crate::bytecode::{Reg, RuntimeFunction};

impl<'a> Generator<'a> {
    /// The module's context exists already, as the closure's.
    pub(super) fn module(&mut self, has_top_level_await: bool) {
        if has_top_level_await {
            self.emit(EnterGenerator {});
            self.activation = Some(self.new_register());
        }
        self.load(Reg::THIS);
        self.unless(
            |target| JumpIfUndefined { target },
            |g| {
                g.declare_module_variables(false);
                g.hoist_functions();
                g.emit(LdaUndefined {});
                g.emit(Return {});
            },
        );
        self.settling_promise(|g| {
            g.declare_module_variables(true);
            g.disposing(|g| g.statements(g.parsed.body));
            g.emit(LdaUndefined {});
            g.exit(Exit::Return);
        });
    }

    fn declare_module_variables(&mut self, in_registers: bool) {
        for &id in &self.scopes.scope(self.scope).variables {
            if (self.scopes.variable(id).location == Location::Local) == in_registers {
                self.declare(id, Reg(self.listing.register_count));
            }
        }
    }

    pub(super) fn import_meta(&mut self) {
        let mut outward = std::iter::successors(Some(self.scope), |&scope| self.scopes.scope(scope).parent);
        let module = outward.find(|&scope| self.scopes.scope(scope).kind == ScopeKind::Module);
        let depth = self.scopes.context_depth(self.scope, module.expect("`import.meta` is only in modules")) + 1;
        self.emit(LdaImmutableContextSlot { context: self.context, depth, slot: 0 });
        self.call_runtime(RuntimeFunction::ImportMeta, &[Accumulator]);
    }

    pub(super) fn import_call(&mut self, specifier: &'a Expr<'a>, options: Option<&'a Expr<'a>>, position: u32) {
        self.expr(specifier);
        let first = self.save();
        match options {
            Some(options) => self.expr(options),
            None => self.emit(LdaUndefined {}),
        }
        self.save();
        let arguments = self.registers_since(first);
        self.emit_at(position, CallRuntime { function: RuntimeFunction::ImportCall, arguments });
    }
}
