//! A recursive-descent parser that never backtracks.
//!
//! **Pre-parsing** is this same parser, building into a scratch arena that is reset at the end of the function, and not
//! computing the values of literals. The first parse of a source pre-parses every function. A later parse finds the
//! results for its inner functions in `State::saved`, and jumps over their text.
//!
//! **Cover grammars.** Arrow parameters and assignment patterns are parsed as expressions and converted when `=>` or
//! `=` follows. A conversion does not enter initializers, so each node is converted once.

mod class;
mod declaration;
mod expression;
mod function;
mod literal;
mod module;
mod operator;
mod pattern;
mod statement;
mod unit;

pub(crate) use unit::{Goal, LoneFunction, parse_lazy_function, parse_lone_function, parse_program};

use crate::ast::{Expr, ExprKind, FunctionId, Ident};
use crate::function::{ClassFacts, FunctionData};
use crate::lexer::{Lexer, T, Token};
use crate::scope::{Access, Clash, ScopeBuilder};
use crate::{Arena, Error, ErrorKind, MAX_NESTING, Name, Options, ScopeId, ScopeKind, Span};
use std::sync::Arc;

/// The error is boxed so that a result fits in registers.
type Parse<R> = Result<R, Box<Error>>;
type List<'a, E> = bumpalo::collections::Vec<'a, E>;

bitflags::bitflags! {
    /// What the code around a place allows there.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Mode: u16 {
        const STRICT = 1;
        /// `await` is an operator.
        const ASYNC = 1 << 1;
        /// `yield` is an operator.
        const GENERATOR = 1 << 2;
        /// `await` is not an identifier.
        const AWAIT_RESERVED = 1 << 3;
        const IN_PARAMETERS = 1 << 4;
        const RETURN = 1 << 5;
        const NEW_TARGET = 1 << 6;
        const SUPER_PROPERTY = 1 << 7;
        const SUPER_CALL = 1 << 8;
        const NO_ARGUMENTS = 1 << 9;
        const IN_LOOP = 1 << 10;
        const BREAKABLE = 1 << 11;
        const MODULE_TOP = 1 << 12;
    }
}

/// The state that each function starts afresh.
#[derive(Clone, Copy, Default)]
struct Context {
    mode: Mode,
    /// The labels below this index are another function's.
    first_label: usize,
    this_assignments: u32,
    duplicate_parameter: Option<Span>,
    /// The last `yield` or `await` expression, in case this turns out to be the parameters of an arrow function.
    last_suspension: Option<(Span, &'static str)>,
    /// Likewise the last `await` used as an identifier.
    last_await_name: Option<Span>,
}

struct Label {
    name: Name,
    /// Of the first statement under it that is not another label.
    statement_start: u32,
    is_loop: bool,
}

/// A function that the tree refers to.
struct InnerFunction {
    data: Arc<FunctionData>,
    scope: ScopeId,
    class: Option<ClassFacts>,
}

struct State<'s> {
    lexer: Lexer<'s>,
    scopes: ScopeBuilder,
    context: Context,
    options: Options,
    is_module: bool,
    /// False while pre-parsing.
    keeps_tree: bool,
    depth: u32,
    labels: Vec<Label>,
    /// Errors in the open literals, in source order, that are withdrawn if those turn out to be patterns.
    only_in_pattern: Vec<(Span, &'static str)>,
    /// Indexed by `FunctionId`.
    functions: Vec<InnerFunction>,
    /// The pre-parsed functions that no enclosing function has claimed yet.
    preparsed: Vec<Arc<FunctionData>>,
    /// In a later parse: the inner functions still ahead.
    saved: &'s [Arc<FunctionData>],
    spare_arenas: Vec<Arena>,
    regexps: Vec<u32>,
    module: module::Tables,
}

/// The state, together with the arena that the current function's nodes go to.
struct Parser<'a, 'p, 's> {
    arena: &'a Arena,
    state: &'p mut State<'s>,
}

impl<'s> std::ops::Deref for Parser<'_, '_, 's> {
    type Target = State<'s>;

    #[inline]
    fn deref(&self) -> &State<'s> {
        self.state
    }
}

impl<'s> std::ops::DerefMut for Parser<'_, '_, 's> {
    #[inline]
    fn deref_mut(&mut self) -> &mut State<'s> {
        self.state
    }
}

#[cold]
fn fail<R>(span: Span, message: impl Into<String>) -> Parse<R> {
    Err(Box::new(Error::syntax(span, message)))
}

/// Refuses to go deeper if the stack is used up.
#[inline]
pub(crate) fn check_stack(limit: usize, span: Span) -> Result<(), Box<Error>> {
    let probe = 0u8;
    if (&raw const probe).addr() < limit {
        Err(too_deep(span, "Maximum call stack size exceeded".into()))
    } else {
        Ok(())
    }
}

#[cold]
fn too_deep(span: Span, message: String) -> Box<Error> {
    Box::new(Error { kind: ErrorKind::TooDeep, message, span })
}

impl<'s> State<'s> {
    fn new(lexer: Lexer<'s>, root: ScopeKind, mode: Mode, options: Options, is_module: bool) -> State<'s> {
        State {
            lexer,
            scopes: ScopeBuilder::new(root, mode.contains(Mode::STRICT)),
            context: Context { mode, ..Context::default() },
            options,
            is_module,
            keeps_tree: true,
            depth: 0,
            labels: Vec::new(),
            only_in_pattern: Vec::new(),
            functions: Vec::new(),
            preparsed: Vec::new(),
            saved: &[],
            spare_arenas: Vec::new(),
            regexps: Vec::new(),
            module: module::Tables::default(),
        }
    }

    #[inline(always)]
    fn token(&self) -> Token {
        self.lexer.token
    }

    #[inline]
    fn kind(&self) -> T {
        self.lexer.token.kind
    }

    #[inline]
    fn start(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline]
    fn at(&self, kind: T) -> bool {
        self.kind() == kind
    }

    #[inline]
    fn advance(&mut self) {
        self.lexer.advance();
    }

    fn peek(&mut self) -> Token {
        self.lexer.token_after(self.lexer.token.end)
    }

    #[inline]
    fn eat(&mut self, kind: T) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn eat_word(&mut self, word: Name) -> bool {
        self.token().is(word) && self.eat(T::Identifier)
    }

    fn expect_word(&mut self, word: Name) -> Parse<()> {
        if self.eat_word(word) { Ok(()) } else { self.unexpected() }
    }

    #[inline]
    fn expect(&mut self, kind: T) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { self.unexpected() }
    }

    /// Whether a statement may end here, with a semicolon or without.
    #[inline]
    fn at_statement_end(&self) -> bool {
        matches!(self.kind(), T::Semicolon | T::RBrace | T::End) || self.lexer.token.newline_before
    }

    #[inline]
    fn semicolon(&mut self) -> Parse<()> {
        if self.eat(T::Semicolon) || self.at_statement_end() { Ok(()) } else { self.unexpected() }
    }

    /// From `start` to the end of the last token consumed.
    #[inline]
    fn span_from(&self, start: u32) -> Span {
        Span::new(start, self.lexer.previous_end)
    }

    #[inline]
    fn allows(&self, mode: Mode) -> bool {
        self.context.mode.intersects(mode)
    }

    #[inline]
    fn is_strict(&self) -> bool {
        self.allows(Mode::STRICT)
    }

    fn text(&self, name: Name) -> crate::Text<'_> {
        self.lexer.names.text(name)
    }

    fn name_span(&self, name: Name, start: u32) -> Span {
        Span::new(start, (start + self.text(name).len() as u32).min(self.lexer.source.len() as u32))
    }

    fn fail_here<R>(&self, message: &str) -> Parse<R> {
        match &self.lexer.error {
            Some(error) if self.at(T::Error) => Err(Box::new(error.clone())),
            _ => fail(self.token().span(), message),
        }
    }

    #[inline]
    fn unexpected<R>(&self) -> Parse<R> {
        Err(self.unexpected_token())
    }

    #[cold]
    fn unexpected_token(&self) -> Box<Error> {
        let token = self.token();
        let message = match token.kind {
            T::Error if let Some(error) = &self.lexer.error => return Box::new(error.clone()),
            T::End => "Unexpected end of input".into(),
            T::Number | T::BigInt => "Unexpected number".into(),
            T::String => "Unexpected string".into(),
            T::TemplatePart | T::TemplateEnd => "Unexpected template string".into(),
            T::Enum => "Unexpected reserved word".into(),
            T::EscapedWord => "Keyword must not contain escaped characters".into(),
            T::Identifier | T::PrivateName => format!("Unexpected identifier '{}'", self.text(token.name)),
            _ => format!("Unexpected token '{}'", self.lexer.source.slice(token.span())),
        };
        Box::new(Error::syntax(token.span(), message))
    }

    #[inline]
    fn declared<R>(&self, result: Result<R, Clash>) -> Parse<R> {
        result.map_err(|Clash(name, start)| Box::new(Error::redeclaration(self.text(name), start)))
    }

    /// Every cycle of the grammar passes through here. A failed parse need not call `leave`.
    #[inline(always)]
    fn enter(&mut self) -> Parse<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return self.nested_too_deeply();
        }
        check_stack(self.options.stack_limit, self.token().span())
    }

    #[cold]
    fn nested_too_deeply(&self) -> Parse<()> {
        Err(too_deep(self.token().span(), format!("Source is nested more than {MAX_NESTING} levels deep")))
    }

    #[inline]
    fn leave(&mut self) {
        self.depth -= 1;
    }

    fn open_scope(&mut self, kind: ScopeKind) -> ScopeId {
        self.scopes.open(kind, self.context.mode.contains(Mode::STRICT))
    }

    /// Checks a word that is used as a variable or a label.
    #[inline]
    fn check_identifier(&mut self, name: Name, span: Span) -> Parse<()> {
        if name.is_restricted() { self.check_restricted(name, span) } else { Ok(()) }
    }

    fn check_restricted(&mut self, name: Name, span: Span) -> Parse<()> {
        match name {
            _ if name.is_reserved_in_strict_code() && self.is_strict() => {
                fail(span, "Unexpected strict mode reserved word")
            }
            Name::YIELD if self.allows(Mode::GENERATOR) => fail(span, "Unexpected identifier 'yield'"),
            Name::AWAIT if self.is_module || self.allows(Mode::AWAIT_RESERVED) => {
                fail(span, "Unexpected reserved word")
            }
            Name::AWAIT => {
                self.context.last_await_name = Some(span);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Checks a word that is declared or assigned.
    #[inline]
    fn check_binding(&mut self, name: Name, span: Span) -> Parse<()> {
        if name.is_eval_or_arguments() && self.is_strict() {
            return fail(span, "Unexpected eval or arguments in strict mode");
        }
        self.check_identifier(name, span)
    }

    #[inline]
    fn binding_identifier(&mut self) -> Parse<Token> {
        let token = self.token();
        self.expect(T::Identifier)?;
        self.check_binding(token.name, token.span())?;
        Ok(token)
    }

    /// Records a use of the identifier `token`.
    #[inline(always)]
    fn reference(&mut self, token: Token) -> Parse<Ident> {
        if token.name.is_restricted() {
            if token.name == Name::ARGUMENTS && self.allows(Mode::NO_ARGUMENTS) {
                return fail(
                    token.span(),
                    "'arguments' is not allowed in class field initializer or static initialization block",
                );
            }
            self.check_restricted(token.name, token.span())?;
        }
        Ok(self.scopes.record(token.name, token.start, Access::READ))
    }

    fn synthetic(&mut self, name: Name, position: u32) -> Ident {
        self.scopes.record(name, position, Access::SYNTHETIC)
    }

    /// Consumes a private name.
    fn private_reference(&mut self) -> Ident {
        let token = self.token();
        self.advance();
        self.scopes.record(token.name, token.start, Access::SYNTHETIC | Access::PRIVATE)
    }

    /// Places a function in the current scope.
    fn add_function(&mut self, data: Arc<FunctionData>) -> FunctionId {
        self.scopes.record_free_names(&data.free);
        self.functions.push(InnerFunction { data, scope: self.scopes.current, class: None });
        FunctionId(self.functions.len() as u32 - 1)
    }
}

impl<'a> Parser<'a, '_, '_> {
    #[inline]
    fn list<E>(&self) -> List<'a, E> {
        // Growing is a call, and most lists are short.
        List::with_capacity_in(4, self.arena)
    }

    #[inline(always)]
    fn alloc<N>(&self, node: N) -> &'a N {
        self.arena.alloc(node)
    }

    /// An expression that ends with the last token consumed.
    #[inline(always)]
    fn expr(&self, start: u32, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.alloc(Expr { kind, span: self.span_from(start), parenthesized: false })
    }

    #[inline]
    fn nested<R>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<R>) -> Parse<R> {
        self.enter()?;
        let result = parse(self)?;
        self.leave();
        Ok(result)
    }
}
