//! The tokens of a source.

use crate::lexer::{Lexer, T, Token};
use crate::{LineColumn, Parsed};

pub(super) fn tokenize(program: &Parsed<'_>) -> Vec<Token> {
    let source = &program.source;
    let mut lexer = Lexer::new(source, source.len() as u32, program.names.clone(), program.module.is_none());
    // For each open brace, whether it is the `${` of a template.
    let mut tokens = Vec::new();
    let mut braces = Vec::new();
    lexer.seek(0);
    while !matches!(lexer.token.kind, T::End | T::Error) {
        match lexer.token.kind {
            T::RBrace if braces.pop() == Some(true) => lexer.rescan_template(),
            T::Slash | T::SlashAssign if program.regexps.binary_search(&lexer.token.start).is_ok() => {
                lexer.rescan_regexp().expect("the parser scanned it");
            }
            _ => {}
        }
        if let kind @ (T::LBrace | T::TemplatePart) = lexer.token.kind {
            braces.push(kind == T::TemplatePart);
        }
        tokens.push(lexer.token);
        lexer.advance();
    }
    tokens
}

/// One line for each token: where it starts, its class, and its text with line ends escaped.
pub fn tokens(program: &Parsed<'_>) -> String {
    let line = |token: Token| {
        let class = match token.kind {
            T::Identifier | T::EscapedWord => "identifier",
            T::PrivateName => "private-name",
            T::Number => "number",
            T::BigInt => "bigint",
            T::String => "string",
            T::RegExp => "regexp",
            T::TemplatePart | T::TemplateEnd => "template",
            kind if kind.is_reserved_word() => "keyword",
            _ => "punctuator",
        };
        let LineColumn { line, column } = program.source.line_column(token.start);
        let text = program.source.slice(token.span()).to_string().replace('\n', "\\n").replace('\r', "\\r");
        format!("{:<9} {class:<12} {text}\n", format!("{line}:{column}"))
    };
    tokenize(program).into_iter().map(line).collect()
}
