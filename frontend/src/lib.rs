//! Tokens, syntax tree, early errors and scope analysis.
//!
//! # One unit at a time
//!
//! A parse yields a [`Parsed`]: the tree and the [`Scopes`] of one *unit*, which is a script, a module, eval code or a
//! single function. Functions inside the unit are only pre-parsed. The tree names them by [`ast::FunctionId`], and
//! [`Parsed::function`] gives a [`FunctionSummary`], which is `'static`. Keep it, and hand it to [`parse_function`] at
//! the first call. That parse jumps over the function's own inner functions, and fails only for lack of stack.
//!
//! # Generating code for a unit
//!
//! **Entering a scope** (the unit's [`Parsed::scope`], and each `scope` field of the tree; most are empty):
//! 1. if [`Scope::has_context`], push a context of [`Scope::slot_count`] slots;
//! 2. for each of [`Scope::variables`]: give it a register if it is [`Location::Local`], then store what
//!    [`Variable::initial_value`] says. That covers the hole, `undefined`, `this`, `new.target`, `arguments`, private
//!    symbols and the rest;
//! 3. create the closures of [`Scope::functions`];
//! 4. if [`Scope::disposal`] is set, dispose of its `using` resources on every way out.
//!
//! **A function**: enter `scope`; bind `params` in order, then `rest`; enter `body_scope` if there is one (it has
//! parameters that are not simple); run `body`. A base constructor first calls [`Scopes::instance_initializer`] on
//! `this`; a derived one does so after `super()` has bound `this`.
//!
//! **A script or eval code**: enter `scope`, then declare [`Scopes::outer_declarations`], which are the names that it
//! adds to the global scope or to the calling function.
//!
//! **A module**: its scope always has a context. See [`module::ModuleInfo`].
//!
//! **An identifier**, read, written or declared, is an [`ast::Ident`], and [`Scopes::reference`] resolves it. First
//! search the objects in [`Reference::dynamic`], which is nearly always empty. Then use [`Reference::target`]: a global,
//! or a variable. The context of a variable is [`Scopes::context_depth`] links up from that of the current scope.
//! `this`, `new.target`, the home object and private names are such variables too, so arrows and eval need no cases of
//! their own.
//!
//! **Classes** are described at [`ast::Class`], loops at [`ast::For`] and [`ast::ForEach`].
//!
//! # Depth
//!
//! Syntax may nest [`MAX_NESTING`] deep, stack permitting. Chains of binary operators and of `else if` are flat lists.
//! Chains of member accesses and calls (`o.a.a.a…`) nest to the left without bound, so a recursive walk of the tree
//! must watch its own stack. Dropping a tree never recurses.

#![forbid(unsafe_code)]

pub mod ast;
mod entry;
mod error;
mod function;
mod lexer;
mod mentions;
pub mod module;
mod names;
mod parser;
pub mod print;
mod scope;
mod source;

pub use bumpalo::Bump as Arena;
pub use entry::*;
pub use error::{Error, ErrorKind};
pub use function::{FunctionFlags, FunctionKind, FunctionSummary};
pub use lexer::take_token_count;
pub use mentions::Mentions;
pub use names::{Name, Names};
pub use scope::*;
pub use source::{LineColumn, Shift, Source, Span, Text};
