//! Why a parse failed.

use crate::{Span, Text};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// To be thrown as a `SyntaxError`.
    Syntax,
    /// Past the nesting limit or out of stack: to be thrown as a `RangeError`.
    TooDeep,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Span,
}

impl Error {
    pub(crate) fn syntax(span: Span, message: impl Into<String>) -> Error {
        Error { kind: ErrorKind::Syntax, message: message.into(), span }
    }

    pub(crate) fn redeclaration(name: Text<'_>, start: u32) -> Error {
        Error::syntax(
            Span::new(start, start + name.len() as u32),
            format!("Identifier '{name}' has already been declared"),
        )
    }

    pub(crate) fn undeclared_private_name(name: Text<'_>, start: u32) -> Error {
        let message = format!("Private field '{name}' must be declared in an enclosing class");
        Error::syntax(Span::new(start, start + name.len() as u32), message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
