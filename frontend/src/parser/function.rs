//! Functions: their parameters and bodies, pre-parsing them, and jumping over them.

use super::expression::Cover;
use super::operator::In;
use super::pattern::Binder;
use super::*;
use crate::ast::{Element, Pattern, Stmt, StmtKind, Stmts};
use crate::function::Form;
use crate::lexer::literal::Escapes;
use crate::scope::Marks;
use crate::{FunctionFlags, FunctionKind};

/// What is known of a function before its parameters.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub kind: FunctionKind,
    pub flags: FunctionFlags,
    pub name: Option<Token>,
    pub start: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Parameters<'a> {
    pub list: &'a [Element<'a>],
    pub rest: Option<Pattern<'a>>,
}

impl Parameters<'_> {
    fn are_simple(self) -> bool {
        self.rest.is_none()
            && self.list.iter().all(|it| it.initializer.is_none() && matches!(it.target, Pattern::Identifier(_)))
    }

    pub fn signature(self) -> Signature {
        Signature {
            length: self.list.iter().take_while(|parameter| parameter.initializer.is_none()).count() as u32,
            parameter_count: self.list.len() as u32,
            flags: if self.are_simple() { FunctionFlags::SIMPLE_PARAMETERS } else { FunctionFlags::empty() },
        }
    }
}

/// What is kept of a pre-parsed function's tree.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub length: u32,
    pub parameter_count: u32,
    pub flags: FunctionFlags,
}

/// How much had been recorded where a function began.
#[derive(Clone, Copy)]
pub(super) struct Heights {
    scopes: Marks,
    functions: usize,
    preparsed: usize,
}

/// Noted at each `(` that may open the parameters of an arrow function.
pub(super) struct ArrowStart {
    start: u32,
    is_async: bool,
    heights: Heights,
}

const REST_NOT_LAST: &str = "Rest parameter must be last formal parameter";
const REST_WITH_DEFAULT: &str = "Rest parameter may not have a default initializer";

/// The mode inside a function, given that around it.
pub(super) fn function_mode(kind: FunctionKind, flags: FunctionFlags, outer: Mode) -> Mode {
    use FunctionKind::*;
    let mut mode = match kind {
        Arrow => {
            outer & (Mode::NEW_TARGET | Mode::SUPER_PROPERTY | Mode::SUPER_CALL | Mode::NO_ARGUMENTS) | Mode::RETURN
        }
        Normal => Mode::NEW_TARGET | Mode::RETURN,
        Method | Getter | Setter | BaseConstructor => Mode::NEW_TARGET | Mode::RETURN | Mode::SUPER_PROPERTY,
        DerivedConstructor => Mode::NEW_TARGET | Mode::RETURN | Mode::SUPER_PROPERTY | Mode::SUPER_CALL,
        ClassInitializer => Mode::NEW_TARGET | Mode::SUPER_PROPERTY | Mode::NO_ARGUMENTS,
        StaticBlock => Mode::NEW_TARGET | Mode::SUPER_PROPERTY | Mode::NO_ARGUMENTS | Mode::AWAIT_RESERVED,
    };
    mode.set(Mode::STRICT, outer.contains(Mode::STRICT) || flags.contains(FunctionFlags::STRICT));
    mode.set(Mode::GENERATOR, flags.contains(FunctionFlags::GENERATOR));
    if flags.contains(FunctionFlags::ASYNC) {
        mode |= Mode::ASYNC | Mode::AWAIT_RESERVED;
    }
    mode
}

impl<'a, 's> Parser<'a, '_, 's> {
    #[inline]
    pub(super) fn heights(&self) -> Heights {
        Heights { scopes: self.scopes.marks(), functions: self.functions.len(), preparsed: self.preparsed.len() }
    }

    /// In a later parse: jumps over the next inner function.
    #[inline]
    pub(super) fn skip_saved(&mut self) -> Option<Arc<FunctionData>> {
        let data = self.saved.split_off_first()?.clone();
        self.lexer.seek(data.span.end);
        Some(data)
    }

    #[inline(always)]
    pub(super) fn skip_saved_arrow(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.start();
        self.saved.first().filter(|next| next.span.start == start && next.kind == FunctionKind::Arrow)?;
        let data = self.skip_saved()?;
        Some(self.function_value(data))
    }

    fn function_value(&mut self, data: Arc<FunctionData>) -> &'a Expr<'a> {
        let start = data.span.start;
        let function = self.add_function(data);
        self.expr(start, ExprKind::Function(function))
    }

    #[inline]
    pub(super) fn is_bare_arrow(&self, expr: &Expr<'_>) -> bool {
        matches!(expr.kind, ExprKind::Function(id) if self.functions[id.0 as usize].data.kind == FunctionKind::Arrow)
            && !expr.parenthesized
    }

    /// Runs `parse` inside a new function that began at `heights`, and keeps only a summary.
    pub(super) fn preparse(
        &mut self,
        header: Header,
        form: Form,
        heights: Heights,
        parse: impl FnOnce(&mut Parser<'_, '_, 's>) -> Parse<Signature>,
    ) -> Parse<Arc<FunctionData>> {
        let mode = function_mode(header.kind, header.flags, self.context.mode);
        let context = Context { mode, first_label: self.labels.len(), ..Context::default() };
        let outer = (std::mem::replace(&mut self.context, context), self.scopes.var_scope, self.keeps_tree);
        let scope = self.open_scope(ScopeKind::Function);
        (self.scopes.var_scope, self.keeps_tree) = (scope, false);

        let mut arena = self.spare_arenas.pop().unwrap_or_default();
        let signature = parse(&mut Parser { arena: &arena, state: self.state })?;
        arena.reset();
        self.spare_arenas.push(arena);

        let data = self.summarize(header, form, heights, scope, signature)?;
        (self.context, self.scopes.var_scope, self.keeps_tree) = outer;
        Ok(data)
    }

    fn summarize(
        &mut self,
        header: Header,
        form: Form,
        heights: Heights,
        scope: ScopeId,
        signature: Signature,
    ) -> Parse<Arc<FunctionData>> {
        let Signature { length, parameter_count, flags } = signature;
        let mut flags = flags | header.flags;
        flags.set(FunctionFlags::STRICT, self.is_strict());
        self.check_names(header, flags, heights.scopes)?;
        self.declared(self.scopes.check_nested_vars(heights.scopes))?;
        let name = header.name.map(|token| token.name);
        let own_name = name.filter(|_| flags.contains(FunctionFlags::BINDS_OWN_NAME));
        let free = self.scopes.collapse_function(heights.scopes, scope, header.kind, &mut flags, own_name);
        self.functions.truncate(heights.functions);
        let inner = self.preparsed.drain(heights.preparsed..).collect();
        let span = self.span_from(header.start);
        let this_assignments = self.context.this_assignments;
        let kind = header.kind;
        let data = Arc::new(FunctionData {
            kind,
            flags,
            name,
            length,
            parameter_count,
            this_assignments,
            span,
            form,
            free,
            inner,
        });
        self.preparsed.push(data.clone());
        Ok(data)
    }

    /// The checks that must wait for the body, which may make the function strict.
    fn check_names(&mut self, header: Header, flags: FunctionFlags, marks: Marks) -> Parse<()> {
        if let Some(span) = self.context.duplicate_parameter
            && (self.is_strict()
                || header.kind != FunctionKind::Normal
                || !flags.contains(FunctionFlags::SIMPLE_PARAMETERS))
        {
            return fail(span, "Duplicate parameter name not allowed in this context");
        }
        if !self.is_strict() {
            return Ok(());
        }
        let own_name = header.name.map(|token| (token.name, token.start));
        let is_forbidden = |&(name, _): &(Name, u32)| name.is_reserved_in_strict_code() || name.is_eval_or_arguments();
        let forbidden = own_name.into_iter().chain(self.scopes.parameters_since(marks)).find(is_forbidden);
        forbidden.map_or(Ok(()), |(name, start)| {
            let span = self.name_span(name, start);
            self.check_binding(name, span)
        })
    }

    /// At the `(` of a function that is not an arrow.
    pub(super) fn inner_function(&mut self, header: Header) -> Parse<Arc<FunctionData>> {
        if let Some(data) = self.skip_saved() {
            return Ok(data);
        }
        self.preparse(header, Form::Written(self.start()), self.heights(), |parser| {
            let start = parser.start();
            let parameters = parser.parameters()?;
            check_accessor(header.kind, parameters, parser.span_from(start))?;
            parser.braced_body(parameters)?;
            Ok(parameters.signature())
        })
    }

    pub(super) fn parameters(&mut self) -> Parse<Parameters<'a>> {
        self.expect(T::LParen)?;
        self.context.mode.insert(Mode::IN_PARAMETERS);
        let mut list = self.list();
        let mut rest = None;
        while !self.at(T::RParen) {
            let marks = self.scopes.marks();
            if self.eat(T::Ellipsis) {
                rest = Some(self.binding_pattern(Binder::Parameter)?);
            } else {
                list.push(self.binding_element(Binder::Parameter)?);
            }
            let end = self.lexer.previous_end;
            self.scopes.initialized_since(marks, end);
            match self.kind() {
                T::RParen => {}
                T::Assign if rest.is_some() => return self.fail_here(REST_WITH_DEFAULT),
                T::Comma if rest.is_some() => return self.fail_here(REST_NOT_LAST),
                _ => self.expect(T::Comma)?,
            }
        }
        self.advance();
        self.context.mode.remove(Mode::IN_PARAMETERS);
        Ok(Parameters { list: list.into_bump_slice(), rest })
    }

    /// Returns whether the parameters are simple.
    fn enter_body(&mut self, parameters: Parameters<'_>) -> bool {
        let simple = parameters.are_simple();
        if !simple {
            self.scopes.var_scope = self.open_scope(ScopeKind::FunctionBody);
        }
        simple
    }

    pub(super) fn braced_body(&mut self, parameters: Parameters<'_>) -> Parse<Stmts<'a>> {
        self.expect(T::LBrace)?;
        let simple = self.enter_body(parameters);
        let body = self.body(T::RBrace, simple)?;
        self.advance();
        Ok(body)
    }

    /// Directives and statements, up to but not including `end`.
    pub(super) fn body(&mut self, end: T, allow_use_strict: bool) -> Parse<Stmts<'a>> {
        let mut body = self.list();
        while self.at(T::String) {
            let token = self.token();
            let statement = self.statement_list_item()?;
            body.push(statement);
            if !matches!(statement.kind, StmtKind::Expression(Expr { kind: ExprKind::String(_), .. })) {
                break;
            }
            if &self.lexer.source.bytes()[token.start as usize + 1..token.end as usize - 1] == b"use strict" {
                if !allow_use_strict {
                    return fail(
                        token.span(),
                        "Illegal 'use strict' directive in function with non-simple parameter list",
                    );
                }
                self.become_strict(&body)?;
            }
        }
        while !self.at(end) {
            body.push(self.statement_list_item()?);
        }
        Ok(body.into_bump_slice())
    }

    fn become_strict(&mut self, directives: &[&Stmt<'_>]) -> Parse<()> {
        if self.is_strict() {
            return Ok(());
        }
        self.context.mode.insert(Mode::STRICT);
        self.scopes.make_strict();
        for directive in directives {
            if let StmtKind::Expression(Expr { span, .. }) = directive.kind {
                self.lexer.decode(Span::new(span.start + 1, span.end - 1), Escapes::StrictString)?;
            }
        }
        Ok(())
    }

    /// Consumes `function` and `*`.
    fn function_keyword(&mut self, is_async: bool) -> Parse<FunctionFlags> {
        self.expect(T::Function)?;
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::ASYNC, is_async);
        flags.set(FunctionFlags::GENERATOR, self.eat(T::Star));
        Ok(flags)
    }

    /// At `function`.
    pub(super) fn function_expression(&mut self, start: u32, is_async: bool) -> Parse<&'a Expr<'a>> {
        let mut flags = self.function_keyword(is_async)?;
        let mut name = None;
        if !self.at(T::LParen) {
            // The name is inside the function, and so follows its rules for `yield` and `await`.
            let outer = self.context;
            self.context.mode = function_mode(FunctionKind::Normal, flags, outer.mode);
            name = Some(self.binding_identifier()?);
            self.context = outer;
            flags |= FunctionFlags::BINDS_OWN_NAME;
        }
        let data = self.inner_function(Header { kind: FunctionKind::Normal, flags, name, start })?;
        Ok(self.function_value(data))
    }

    /// At `function` or `async`. Only after `export default` may the name be left out.
    pub(super) fn function_declaration(&mut self, is_default: bool) -> Parse<StmtKind<'a>> {
        let start = self.start();
        let is_async = self.eat_word(Name::ASYNC);
        let flags = self.function_keyword(is_async)?;
        let name = match self.kind() {
            T::LParen if is_default => None,
            T::LParen => return self.fail_here("Function statements require a function name"),
            _ => Some(self.binding_identifier()?),
        };
        let data = self.inner_function(Header { kind: FunctionKind::Normal, flags, name, start })?;
        let function = self.add_function(data);
        let (name, position) = name.map_or((Name::DEFAULT_EXPORT, start), |token| (token.name, token.start));
        let is_plain = flags.is_empty() && !self.is_strict();
        let result = self.scopes.declare_function(name, position, function, is_plain);
        self.declared(result)?;
        Ok(StmtKind::Function(function))
    }

    #[inline]
    pub(super) fn arrow_start(&self, start: u32, is_async: bool) -> ArrowStart {
        ArrowStart { start, is_async, heights: self.heights() }
    }

    /// At the `=>` after `parameter`.
    pub(super) fn single_parameter_arrow(
        &mut self,
        start: u32,
        parameter: Token,
        is_async: bool,
        allow_in: In,
    ) -> Parse<&'a Expr<'a>> {
        let arrow = self.arrow_start(start, is_async);
        let target = Pattern::Identifier(self.reference(parameter)?);
        self.arrow(arrow, Parameters { list: &[Element { target, initializer: None }], rest: None }, allow_in)
    }

    /// At the `=>` after `cover`.
    pub(super) fn cover_arrow(&mut self, arrow: ArrowStart, cover: Cover<'a>, allow_in: In) -> Parse<&'a Expr<'a>> {
        self.is_a_pattern(arrow.start);
        let mut list = self.list();
        let mut rest = None;
        for (index, item) in cover.items.iter().enumerate() {
            match item.kind {
                ExprKind::Spread(Expr { kind: ExprKind::Assign { .. }, .. }) => {
                    return fail(item.span, REST_WITH_DEFAULT);
                }
                ExprKind::Spread(_) if index + 1 < cover.items.len() || cover.trailing_comma.is_some() => {
                    return fail(item.span, REST_NOT_LAST);
                }
                ExprKind::Spread(argument) => rest = Some(self.nested_target(argument)?),
                _ => list.push(self.convert_element(item)?),
            }
        }
        self.arrow(arrow, Parameters { list: list.into_bump_slice(), rest }, allow_in)
    }

    fn arrow(&mut self, arrow: ArrowStart, parameters: Parameters<'_>, allow_in: In) -> Parse<&'a Expr<'a>> {
        let ArrowStart { start, is_async, heights } = arrow;
        if self.token().newline_before {
            return self.unexpected();
        }
        if let Some((span, message)) = self.context.last_suspension.filter(|(span, _)| span.start >= start) {
            return fail(span, message);
        }
        if let Some(span) = self.context.last_await_name.filter(|span| is_async && span.start >= start) {
            return fail(span, "'await' is not a valid identifier name in an async function");
        }
        let flags = if is_async { FunctionFlags::ASYNC } else { FunctionFlags::empty() };
        let header = Header { kind: FunctionKind::Arrow, flags, name: None, start };
        let data = self.preparse(header, Form::Written(start), heights, |parser| {
            parser.scopes.move_into_arrow(heights.scopes);
            for pattern in parameters.list.iter().map(|element| element.target).chain(parameters.rest) {
                parser.for_each_name(pattern, &|parser, ident| {
                    let span = parser.name_span(ident.name, ident.start);
                    parser.declare(ident.name, span, Binder::Parameter)
                })?;
            }
            let mut signature = parameters.signature();
            parser.advance();
            signature.flags.set(FunctionFlags::EXPRESSION_BODY, !parser.at(T::LBrace));
            parser.arrow_body(parameters, allow_in)?;
            Ok(signature)
        })?;
        Ok(self.function_value(data))
    }

    /// After the `=>`.
    pub(super) fn arrow_body(&mut self, parameters: Parameters<'_>, allow_in: In) -> Parse<Stmts<'a>> {
        if self.at(T::LBrace) {
            return self.braced_body(parameters);
        }
        self.enter_body(parameters);
        let start = self.start();
        let value = self.assignment(allow_in)?;
        Ok(self.alloc([self.stmt(start, StmtKind::Return(Some(value)))]))
    }
}

fn check_accessor(kind: FunctionKind, parameters: Parameters<'_>, span: Span) -> Parse<()> {
    match (kind, parameters.list.len(), parameters.rest) {
        (FunctionKind::Getter, 1.., _) | (FunctionKind::Getter, _, Some(_)) => {
            fail(span, "Getter must not have any formal parameters.")
        }
        (FunctionKind::Setter, _, Some(_)) => fail(span, "Setter function argument must not be a rest parameter"),
        (FunctionKind::Setter, 0 | 2.., _) => fail(span, "Setter must have exactly one formal parameter."),
        _ => Ok(()),
    }
}
