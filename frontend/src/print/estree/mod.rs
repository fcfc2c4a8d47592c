//! The tree as ESTree JSON, in acorn's dialect and without positions.
//!
//! Children are written in source order. The `raw` text of a literal relies on that: the tree does not keep it, so it
//! is taken from the next literal token.

mod expression;
mod module;
mod statement;

use super::json::Json;
use super::tokens::tokenize;
use crate::ast::{FunctionId, Pattern, StmtKind, Stmts};
use crate::lexer::T;
use crate::{Arena, Error, FunctionFlags, Name, Parsed, Span, parse_function};

type Printed = Result<(), Box<Error>>;

struct Output {
    json: Json,
    /// The string and numeric tokens still to come, last first.
    literals: Vec<Span>,
    stack_limit: usize,
}

/// Prints the nodes of one unit.
struct Printer<'u, 'o> {
    unit: &'u Parsed<'u>,
    out: &'o mut Output,
}

/// The value of a regular expression or a BigInt is `null`, since JSON has no form for it.
pub fn estree(program: &Parsed<'_>, stack_limit: usize) -> Result<String, Error> {
    let literals =
        tokenize(program).into_iter().filter(|token| matches!(token.kind, T::String | T::Number | T::BigInt));
    let mut out =
        Output { json: Json::default(), literals: literals.map(|token| token.span()).rev().collect(), stack_limit };
    let mut printer = Printer { unit: program, out: &mut out };
    printer.open("Program").key("body").body(program.body).map_err(|error| *error)?;
    printer
        .word("sourceType", if program.module.is_some() { "module" } else { "script" })
        .close()
        .map_err(|error| *error)?;
    Ok(out.json.finish())
}

impl Printer<'_, '_> {
    fn open(&mut self, kind: &str) -> &mut Self {
        self.out.json.open_object();
        self.word("type", kind)
    }

    fn close(&mut self) -> Printed {
        self.out.json.close();
        Ok(())
    }

    fn key(&mut self, key: &str) -> &mut Self {
        self.out.json.key(key);
        self
    }

    fn word(&mut self, key: &str, value: &str) -> &mut Self {
        self.out.json.key(key).word(value);
        self
    }

    fn flag(&mut self, key: &str, value: bool) -> &mut Self {
        self.out.json.key(key).boolean(value);
        self
    }

    fn null(&mut self) -> Printed {
        self.out.json.null();
        Ok(())
    }

    fn optional<N>(&mut self, node: Option<N>, print: impl FnOnce(&mut Self, N) -> Printed) -> Printed {
        match node {
            Some(node) => print(self, node),
            None => self.null(),
        }
    }

    fn list<N: Copy>(&mut self, nodes: &[N], print: impl FnMut(&mut Self, N) -> Printed) -> Printed {
        self.list_with_rest(nodes, None, print)
    }

    fn list_with_rest<N: Copy>(
        &mut self,
        nodes: &[N],
        rest: Option<Pattern<'_>>,
        mut print: impl FnMut(&mut Self, N) -> Printed,
    ) -> Printed {
        self.out.json.open_array();
        nodes.iter().try_for_each(|&node| print(self, node))?;
        if let Some(rest) = rest {
            self.open("RestElement").key("argument").pattern(rest)?;
            self.close()?;
        }
        self.close()
    }

    fn check_stack(&self, span: Span) -> Printed {
        crate::parser::check_stack(self.out.stack_limit, span)
    }

    fn identifier(&mut self, name: Name) -> Printed {
        let text = self.unit.names.text(name);
        self.open("Identifier").out.json.key("name").text(text);
        self.close()
    }

    fn parse<'a>(&self, arena: &'a Arena, function: FunctionId) -> Result<Parsed<'a>, Box<Error>> {
        Ok(parse_function(arena, self.unit.function(function), self.out.stack_limit)?)
    }

    fn inside<'u>(&mut self, unit: &'u Parsed<'u>) -> Printer<'u, '_> {
        Printer { unit, out: self.out }
    }

    fn function(&mut self, kind: &str, id: FunctionId) -> Printed {
        let arena = Arena::new();
        let summary = self.unit.function(id);
        let unit = self.parse(&arena, id)?;
        let name = summary.name().filter(|_| !summary.kind().is_class_constructor());
        let has_expression_body = summary.flags().contains(FunctionFlags::EXPRESSION_BODY);
        let mut inner = self.inside(&unit);
        inner.open(kind).key("id").optional(name, Printer::identifier)?;
        inner
            .flag("expression", has_expression_body)
            .flag("generator", summary.is_generator())
            .flag("async", summary.is_async());
        inner.key("params").list_with_rest(unit.params, unit.rest, Printer::element)?;
        match unit.body.first().map(|statement| statement.kind) {
            Some(StmtKind::Return(Some(value))) if has_expression_body => inner.key("body").expr(value)?,
            _ => {
                inner.key("body").open("BlockStatement").key("body").body(unit.body)?;
                inner.close()?;
            }
        }
        inner.close()
    }

    /// Statements that may begin with directives.
    fn body(&mut self, body: Stmts<'_>) -> Printed {
        let mut in_prologue = true;
        self.list(body, |printer, statement| match statement.kind {
            StmtKind::Expression(expr)
                if in_prologue && !expr.parenthesized && matches!(expr.kind, crate::ast::ExprKind::String(_)) =>
            {
                printer.open("ExpressionStatement").key("expression").expr(expr)?;
                let text = printer.unit.source.slice(Span::new(expr.span.start + 1, expr.span.end - 1));
                printer.out.json.key("directive").text(text);
                printer.close()
            }
            _ => {
                in_prologue = false;
                printer.statement(statement)
            }
        })
    }
}
