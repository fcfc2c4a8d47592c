//! Statements.

use super::{Printed, Printer};
use crate::ast::*;

impl Printer<'_, '_> {
    pub(super) fn statement(&mut self, statement: &Stmt<'_>) -> Printed {
        use StmtKind::*;
        self.check_stack(statement.span)?;
        match statement.kind {
            Empty => _ = self.open("EmptyStatement"),
            Debugger => _ = self.open("DebuggerStatement"),
            Expression(expr) => _ = self.open("ExpressionStatement").child("expression", expr)?,
            // The block that the parser puts around `if (x) function f() {}`.
            Block(crate::ast::Block { body: [only], .. }) if only.span == statement.span => {
                return self.statement(only);
            }
            Block(block) => return self.block(block),
            Declaration(declaration) => return self.declaration(declaration.kind, declaration.declarators),
            Function(id) => return self.function("FunctionDeclaration", id),
            Class { class, .. } => return self.class("ClassDeclaration", class),
            If { arms, otherwise } => return self.if_statement(arms, otherwise),
            While { test, body } => self.open("WhileStatement").child("test", test)?.key("body").statement(body)?,
            DoWhile { body, test } => {
                self.open("DoWhileStatement").key("body").statement(body)?;
                self.child("test", test)?;
            }
            For(head) => self.for_statement(head)?,
            ForEach(head) => self.for_each(head)?,
            Switch { discriminant, cases, .. } => {
                self.open("SwitchStatement")
                    .child("discriminant", discriminant)?
                    .key("cases")
                    .list(cases, Self::case)?;
            }
            Labeled { label, body } => {
                self.open("LabeledStatement").key("label").identifier(label)?;
                self.key("body").statement(body)?;
            }
            Break(label) => self.open("BreakStatement").key("label").optional(label, Self::identifier)?,
            Continue(label) => self.open("ContinueStatement").key("label").optional(label, Self::identifier)?,
            Return(argument) => self.open("ReturnStatement").maybe("argument", argument)?,
            Throw(argument) => _ = self.open("ThrowStatement").child("argument", argument)?,
            Try(parts) => self.try_statement(parts)?,
            With { object, body, .. } => {
                self.open("WithStatement").child("object", object)?.key("body").statement(body)?
            }
            Export { declaration, is_default: true } => {
                self.open("ExportDefaultDeclaration").key("declaration").statement(declaration)?
            }
            Export { declaration, .. } => self.export_named(Some(declaration), &[], None)?,
            ExportDefault { value, .. } => _ = self.open("ExportDefaultDeclaration").child("declaration", value)?,
            ModuleLink(link) => self.module_link(link)?,
            AddBrand { .. } | DefineField { .. } | StaticBlock { .. } => unreachable!("printed with their class"),
        }
        self.close()
    }

    fn block(&mut self, block: Block<'_>) -> Printed {
        self.open("BlockStatement").key("body").list(block.body, Self::statement)?;
        self.close()
    }

    fn declaration(&mut self, kind: DeclarationKind, declarators: &[Element<'_>]) -> Printed {
        self.open("VariableDeclaration").word("kind", kind.as_str()).key("declarations").list(
            declarators,
            |printer, declarator| {
                printer.open("VariableDeclarator").key("id").pattern(declarator.target)?;
                printer.maybe("init", declarator.initializer)?;
                printer.close()
            },
        )?;
        self.close()
    }

    fn if_statement(&mut self, arms: &[IfArm<'_>], otherwise: Option<&Stmt<'_>>) -> Printed {
        for arm in arms {
            self.open("IfStatement").child("test", arm.test)?.key("consequent").statement(arm.body)?;
            self.key("alternate");
        }
        self.optional(otherwise, Self::statement)?;
        arms.iter().try_for_each(|_| self.close())
    }

    fn for_statement(&mut self, head: &For<'_>) -> Printed {
        self.open("ForStatement").key("init").optional(head.init, |printer, init| match init.kind {
            StmtKind::Expression(expr) => printer.expr(expr),
            _ => printer.statement(init),
        })?;
        self.maybe("test", head.test)?;
        self.maybe("update", head.update)?;
        self.key("body").statement(head.body)
    }

    fn for_each(&mut self, head: &ForEach<'_>) -> Printed {
        match head.kind {
            ForEachKind::In => self.open("ForInStatement"),
            kind => self.open("ForOfStatement").flag("await", kind == ForEachKind::AwaitOf),
        }
        .key("left");
        match head.declaration {
            Some(kind) => self.declaration(kind, &[Element { target: head.target, initializer: head.initializer }])?,
            None => self.pattern(head.target)?,
        }
        self.child("right", head.subject)?.key("body").statement(head.body)
    }

    fn case(&mut self, case: SwitchCase<'_>) -> Printed {
        self.open("SwitchCase").maybe("test", case.test)?;
        self.key("consequent").list(case.body, Self::statement)?;
        self.close()
    }

    fn try_statement(&mut self, parts: &Try<'_>) -> Printed {
        self.open("TryStatement").key("block").block(parts.block)?;
        self.key("handler").optional(parts.handler, |printer, handler| {
            printer.open("CatchClause").key("param").optional(handler.parameter, Self::pattern)?;
            printer.key("body").block(handler.body)?;
            printer.close()
        })?;
        self.key("finalizer").optional(parts.finalizer, Self::block)
    }
}
