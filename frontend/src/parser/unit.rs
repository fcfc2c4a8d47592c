//! Whole units: sets a parser up, runs it, and analyzes the result.

use super::function::{Header, Parameters, function_mode};
use super::operator::In;
use super::pattern::Binder;
use super::*;
use crate::ast::{Element, Pattern, Stmt, StmtKind, Stmts};
use crate::function::{Form, Script};
use crate::scope::{ScopeInfo, Unit, analyze};
use crate::{EvalContext, FunctionFlags, FunctionKind, FunctionSummary, Names, Parsed, Source};

#[derive(Clone, Copy)]
pub(crate) enum Goal<'c> {
    Script,
    Module,
    IndirectEval,
    DirectEval(&'c EvalContext),
}

/// A source that is one function.
#[derive(Clone, Copy)]
pub(crate) enum LoneFunction<'p> {
    Expression,
    /// All of it is the body.
    Body {
        parameters: &'p [&'p str],
    },
    /// Assembled by `new Function`, so the parameters must span just these positions, parentheses included.
    Dynamic {
        flags: FunctionFlags,
        parameters: Span,
    },
}

/// Positions are 32 bits wide, with room to add two.
const MAX_SOURCE_LENGTH: usize = (1 << 31) - 1;

fn first_parse<'s>(source: &'s Source, root: ScopeKind, mut mode: Mode, options: &Options) -> Parse<State<'s>> {
    if source.len() > MAX_SOURCE_LENGTH {
        return Err(too_deep(Span::default(), "Source is too long".into()));
    }
    if options.strict {
        mode |= Mode::STRICT;
    }
    let is_module = root == ScopeKind::Module;
    let mut lexer = Lexer::new(source, source.len() as u32, Arc::new(Names::new(source)), !is_module);
    lexer.seek(0);
    Ok(State::new(lexer, root, mode, *options, is_module))
}

/// Eval code may use what an arrow function at the call could, but cannot return.
fn eval_mode(context: &EvalContext) -> Mode {
    let mut functions = ScopeInfo::chain(context.outer.as_ref()).filter_map(|info| info.function);
    let function = functions.find(|&(kind, _)| kind != FunctionKind::Arrow);
    let mut around = function.map_or(Mode::empty(), |(kind, flags)| function_mode(kind, flags, Mode::empty()));
    around.set(Mode::STRICT, context.strict);
    function_mode(FunctionKind::Arrow, FunctionFlags::empty(), around) - Mode::RETURN
}

pub(crate) fn parse_program<'a>(
    arena: &'a Arena,
    source: &Source,
    goal: Goal<'_>,
    options: &Options,
) -> Parse<Parsed<'a>> {
    let (root, mode, context) = match goal {
        Goal::Script => (ScopeKind::Script, Mode::empty(), None),
        Goal::Module => (ScopeKind::Module, Mode::STRICT | Mode::ASYNC | Mode::MODULE_TOP, None),
        Goal::IndirectEval => (ScopeKind::Eval, Mode::empty(), None),
        Goal::DirectEval(context) => (ScopeKind::Eval, eval_mode(context), Some(context)),
    };
    let mut state = first_parse(source, root, mode, options)?;
    let mut parser = Parser { arena, state: &mut state };
    let marks = parser.scopes.marks();
    let body = parser.body(T::End, true)?;
    parser.declared(parser.scopes.check_nested_vars(marks))?;
    parser.resolve_exports()?;
    let script = state.script();
    let outer = context.and_then(|context| context.outer.as_ref());
    let unit = Unit { names: &script.names, outer, function: None, own_name: None, is_direct_eval: context.is_some() };
    state.finish(&script, unit, Parameters::default(), body)
}

pub(crate) fn parse_lazy_function<'a>(
    arena: &'a Arena,
    function: &FunctionSummary,
    stack_limit: usize,
) -> Parse<Parsed<'a>> {
    let FunctionSummary { data, script, outer, .. } = function;
    // The first parse has checked what an arrow function uses of the code around it.
    let mode = function_mode(data.kind, data.flags, Mode::NEW_TARGET | Mode::SUPER_PROPERTY | Mode::SUPER_CALL);
    let options = Options { stack_limit, allow_natives: script.allow_natives, ..Options::default() };
    let lexer = Lexer::new(&script.source, data.span.end, script.names.clone(), !script.is_module);
    let mut state = State::new(lexer, ScopeKind::Function, mode, options, script.is_module);
    state.saved = &data.inner;
    let (parameters, body) = Parser { arena, state: &mut state }.saved_function(data)?;
    let own_name = data.name.filter(|_| data.flags.contains(FunctionFlags::BINDS_OWN_NAME));
    let function = Some((data.kind, data.flags));
    let unit = Unit { names: &script.names, outer: outer.as_ref(), function, own_name, is_direct_eval: false };
    state.finish(script, unit, parameters, body)
}

pub(crate) fn parse_lone_function(
    source: &Source,
    form: LoneFunction<'_>,
    options: &Options,
) -> Parse<FunctionSummary> {
    let mut state = first_parse(source, ScopeKind::Script, Mode::empty(), options)?;
    let data = Parser { arena: &Arena::new(), state: &mut state }.lone_function(form)?;
    state.expect(T::End)?;
    if let Some(free) = data.free.iter().find(|free| free.access.contains(Access::PRIVATE)) {
        return Err(Box::new(Error::undeclared_private_name(state.text(free.name), free.position)));
    }
    Ok(FunctionSummary { data, script: state.script(), outer: None, class: None, defined_in: ScopeBuilder::ROOT })
}

impl State<'_> {
    fn script(&self) -> Arc<Script> {
        let source = self.lexer.source.clone();
        let names = self.lexer.names.clone();
        Arc::new(Script { source, names, is_module: self.is_module, allow_natives: self.options.allow_natives })
    }

    fn finish<'a>(
        self,
        script: &Arc<Script>,
        unit: Unit<'_>,
        parameters: Parameters<'a>,
        body: Stmts<'a>,
    ) -> Parse<Parsed<'a>> {
        let strict = self.is_strict();
        let is_module = self.allows(Mode::MODULE_TOP);
        let (scopes, body_scope) = analyze(self.scopes, unit)?;
        let summary = |InnerFunction { data, scope, class }| FunctionSummary {
            data,
            script: script.clone(),
            outer: scopes.scope(scope).info.clone(),
            class,
            defined_in: scope,
        };
        Ok(Parsed {
            source: script.source.clone(),
            names: script.names.clone(),
            functions: self.functions.into_iter().map(summary).collect(),
            module: is_module.then(|| self.module.finish(&scopes)),
            scopes,
            scope: ScopeBuilder::ROOT,
            params: parameters.list,
            rest: parameters.rest,
            body_scope,
            body,
            strict,
            regexps: self.regexps,
        })
    }
}

impl<'a, 's> Parser<'a, '_, 's> {
    fn saved_function(&mut self, data: &'s FunctionData) -> Parse<(Parameters<'a>, Stmts<'a>)> {
        let span = data.span;
        let mut parameters = Parameters::default();
        if data.kind.is_class_constructor() {
            self.synthetic(Name::THIS, span.start);
        }
        if data.kind == FunctionKind::BaseConstructor {
            self.synthetic(Name::INITIALIZER, span.start);
        }
        let body = match &data.form {
            &Form::Written(start) if data.kind == FunctionKind::Arrow => {
                self.lexer.seek(start);
                parameters = self.arrow_parameters(data.flags)?;
                self.expect(T::Arrow)?;
                self.arrow_body(parameters, In::Allowed)?
            }
            &Form::Written(start) => {
                self.lexer.seek(start);
                parameters = self.parameters()?;
                self.braced_body(parameters)?
            }
            Form::Unwrapped(names) => {
                self.lexer.seek(0);
                parameters = self.given_parameters(names, Span::default())?;
                self.body(T::End, true)?
            }
            Form::StaticBlock => {
                self.lexer.seek(span.start);
                self.braced_body(parameters)?
            }
            Form::Members(members) => self.initializer_body(members, span)?,
            Form::DefaultConstructor if data.kind == FunctionKind::DerivedConstructor => {
                let kind = StmtKind::Expression(self.super_call(span, &[], true));
                self.alloc([self.alloc(Stmt { kind, span })])
            }
            Form::DefaultConstructor => &[],
            Form::FieldValue => unreachable!("a field's value has no summary of its own"),
        };
        Ok((parameters, body))
    }

    fn arrow_parameters(&mut self, flags: FunctionFlags) -> Parse<Parameters<'a>> {
        if flags.contains(FunctionFlags::ASYNC) {
            self.advance();
        }
        if self.at(T::LParen) {
            return self.parameters();
        }
        let token = self.binding_identifier()?;
        self.given_parameters(&[token.name], token.span())
    }

    fn given_parameters(&mut self, names: &[Name], span: Span) -> Parse<Parameters<'a>> {
        let mut list = self.list();
        for &name in names {
            list.push(Element {
                target: Pattern::Identifier(self.bind(name, span, Binder::Parameter)?),
                initializer: None,
            });
        }
        Ok(Parameters { list: list.into_bump_slice(), rest: None })
    }

    fn lone_function(&mut self, form: LoneFunction<'_>) -> Parse<Arc<FunctionData>> {
        let mut header = Header { kind: FunctionKind::Normal, flags: FunctionFlags::empty(), name: None, start: 0 };
        match form {
            LoneFunction::Expression => {
                let expr = self.assignment(In::Allowed)?;
                self.eat(T::Semicolon);
                match (expr.kind, self.functions.pop()) {
                    // No script is around it to hold the `this` of an arrow function.
                    (ExprKind::Function(_), Some(InnerFunction { data, .. }))
                        if data.free.iter().all(|it| it.name != Name::THIS) =>
                    {
                        Ok(data)
                    }
                    _ => fail(expr.span, "Expected a function expression"),
                }
            }
            LoneFunction::Body { parameters } => {
                let intern = |name: &&str| self.lexer.intern_units(&name.encode_utf16().collect::<Vec<_>>());
                let names: Box<[Name]> = parameters.iter().map(intern).collect();
                self.preparse(header, Form::Unwrapped(names.clone()), self.heights(), |parser| {
                    let parameters = parser.given_parameters(&names, Span::default())?;
                    parser.body(T::End, true)?;
                    parser.advance();
                    Ok(parameters.signature())
                })
            }
            LoneFunction::Dynamic { flags, parameters: span } => {
                header.flags = flags;
                header.name = Some(Token { name: Name::ANONYMOUS, ..self.token() });
                self.lexer.seek(span.start);
                self.preparse(header, Form::Written(span.start), self.heights(), |parser| {
                    let parameters = parser.parameters()?;
                    if parser.lexer.previous_end != span.end {
                        return fail(span, "Arg string terminates parameters early");
                    }
                    parser.braced_body(parameters)?;
                    Ok(parameters.signature())
                })
            }
        }
    }
}
