//! Tokens.

use crate::{Name, Span};

macro_rules! tokens {
    (
        reserved { $($word:ident $word_text:literal)* }
        punctuators { $($mark:ident $mark_text:literal)* }
        others { $($(#[$doc:meta])* $other:ident)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum T { $($word,)* $(#[doc = $mark_text] $mark,)* $($(#[$doc])* $other,)* }

        pub(crate) const RESERVED_WORDS: &[(&str, T)] = &[$(($word_text, T::$word)),*];
    };
}

tokens! {
    reserved {
        Break "break" Case "case" Catch "catch" Class "class" Const "const" Continue "continue" Debugger "debugger"
        Default "default" Delete "delete" Do "do" Else "else" Enum "enum" Export "export" Extends "extends"
        False "false" Finally "finally" For "for" Function "function" If "if" Import "import" In "in"
        Instanceof "instanceof" New "new" Null "null" Return "return" Super "super" Switch "switch" This "this"
        Throw "throw" True "true" Try "try" Typeof "typeof" Var "var" Void "void" While "while" With "with"
    }
    punctuators {
        LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}" Semicolon ";" Comma "," Colon ":"
        Dot "." Ellipsis "..." Question "?" QuestionDot "?." Arrow "=>" Not "!" Tilde "~" Increment "++" Decrement "--"
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" StarStar "**" Shl "<<" Sar ">>" Shr ">>>"
        BitAnd "&" BitOr "|" BitXor "^" And "&&" Or "||" Coalesce "??"
        Eq "==" NotEq "!=" StrictEq "===" StrictNotEq "!==" Lt "<" LtEq "<=" Gt ">" GtEq ">="
        Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
        StarStarAssign "**=" ShlAssign "<<=" SarAssign ">>=" ShrAssign ">>>=" BitAndAssign "&=" BitOrAssign "|="
        BitXorAssign "^=" AndAssign "&&=" OrAssign "||=" CoalesceAssign "??="
    }
    others {
        /// Also a word that is a keyword only in some places.
        Identifier
        /// A reserved word with an escape in it, which can only name a property.
        EscapedWord
        PrivateName
        Number
        BigInt
        String
        RegExp
        /// A part of a template that ends in `${`.
        TemplatePart
        /// A part of a template that ends in a backquote.
        TemplateEnd
        End
        /// Malformed. No rule accepts it, and the lexer holds the reason.
        Error
    }
}

impl T {
    pub fn is_reserved_word(self) -> bool {
        (self as usize) < RESERVED_WORDS.len()
    }

    /// Whether it can follow a dot.
    pub fn is_identifier_name(self) -> bool {
        self == T::Identifier || self.is_reserved_word() || self == T::EscapedWord
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: T,
    pub newline_before: bool,
    /// A word, string or template whose value differs from its text.
    pub escaped: bool,
    /// Of a word or a private name.
    pub name: Name,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn span(&self) -> Span {
        Span::new(self.start, self.end)
    }

    /// Whether it is the contextual keyword `word`.
    pub fn is(&self, word: Name) -> bool {
        self.kind == T::Identifier && self.name == word && !self.escaped
    }
}
