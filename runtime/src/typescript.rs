//! TypeScript as JavaScript: what only types need becomes spaces, so every line and column stays where it was.
//!
//! oxc parses the text. Three things need more than spaces:
//! - A statement or a member that vanishes, or whose end does, leaves a `;`, or its neighbours could join.
//! - No line may end between an arrow function's `)` and its `=>`, or before its `(`, so the parenthesis moves.
//! - What would need new code, such as an `enum`, is refused, as Node does.

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};
use oxc_syntax::precedence::GetPrecedence;
use upshift_vm::{Args, JsResult, Member, Vm};

use crate::bindings::{array, string, text};

pub static MEMBERS: &[Member] = &[Member::method("strip", 1, strip_on_own_stack)];

struct Refusal {
    is_valid_typescript: bool,
    message: String,
    offset: u32,
}

/// `strip(code)` gives the JavaScript, or `[isValidTypeScript, message, the code before the fault]`.
fn strip_on_own_stack(vm: &Vm, args: &Args<'_>) -> JsResult {
    /// oxc has no limit on nesting, so the stack has room for a level at each byte. Only what is used is ever mapped in.
    const STACK_PER_BYTE: usize = 2 << 10;
    const STACK_RANGE: (usize, usize) = (1 << 20, 4 << 30);
    let code = text(vm, args.get(0))?;
    let stack = (code.len() * STACK_PER_BYTE).clamp(STACK_RANGE.0, STACK_RANGE.1);
    let marker = 0u8;
    let room = (&raw const marker).addr().saturating_sub(vm.stack_limit.get());
    let stripped = if stack <= room {
        strip(&code)
    } else {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().name("typescript".into()).stack_size(stack);
            let thread = thread.spawn_scoped(scope, || strip(&code));
            let thread = thread.map_err(|error| vm.error(format_args!("Cannot start a thread: {error}")))?;
            Ok(thread.join().expect("a panic aborts"))
        })?
    };
    match stripped {
        Ok(stripped) => string(vm, &stripped),
        Err(Refusal { is_valid_typescript, message, offset }) => {
            let before = string(vm, &code[..code.floor_char_boundary(offset as usize)])?;
            Ok(array(vm, &[is_valid_typescript.into(), string(vm, &message)?, before]))
        }
    }
}

fn strip(code: &str) -> Result<String, Refusal> {
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, code, SourceType::ts()).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.first() {
        let offset = error.labels.first().map_or(0, |label| label.offset());
        return Err(Refusal { is_valid_typescript: false, message: error.message.to_string(), offset });
    }
    let mut eraser = Eraser { code, replacements: vec![KEPT; code.len()], refusal: None };
    eraser.visit_program(&parsed.program);
    if let Some(refusal) = eraser.refusal {
        return Err(refusal);
    }
    let mut stripped = String::with_capacity(code.len());
    for (at, letter) in code.char_indices() {
        match eraser.replacements[at] {
            KEPT => stripped.push(letter),
            b' ' if is_line_end(letter) => stripped.push(letter),
            other => stripped.extend([other as char, ' '].into_iter().take(letter.len_utf16())),
        }
    }
    Ok(stripped)
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

const KEPT: u8 = 0;

struct Eraser<'c> {
    code: &'c str,
    /// For the first byte of each character, what takes its place.
    replacements: Vec<u8>,
    refusal: Option<Refusal>,
}

impl Eraser<'_> {
    fn erase(&mut self, span: Span) {
        self.replacements[span.start as usize..span.end as usize].fill(b' ');
    }

    fn put(&mut self, at: u32, sign: u8) {
        self.replacements[self.code.floor_char_boundary(at as usize)] = sign;
    }

    fn erase_whole(&mut self, span: Span) {
        self.erase(span);
        self.put(span.start, b';');
    }

    fn end_if_cut(&mut self, span: Span) {
        if self.replacements[span.end as usize - 1] == b' ' {
            self.put(span.end - 1, b';');
        }
    }

    /// The next word or sign from `from` on, past comments.
    fn token_at(&self, from: u32) -> Span {
        let mut rest = self.code[from as usize..].trim_start();
        loop {
            let after_comment = match rest.get(..2) {
                Some("//") => rest.split_once(is_line_end),
                Some("/*") => rest[2..].split_once("*/"),
                _ => break,
            };
            rest = after_comment.map_or("", |parts| parts.1).trim_start();
        }
        let word = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let length = word.max(rest.chars().next().map_or(0, char::len_utf8));
        Span::sized((self.code.len() - rest.len()) as u32, length as u32)
    }

    /// Erases each of these words or signs between two places.
    fn erase_tokens(&mut self, between: Span, unwanted: &[&str]) {
        let mut token = self.token_at(between.start);
        while token.start < between.end && !token.is_empty() {
            if unwanted.contains(&token.source_text(self.code)) {
                self.erase(token);
            }
            token = self.token_at(token.end);
        }
    }

    fn erase_with_comma(&mut self, span: Span) {
        self.erase(span);
        let next = self.token_at(span.end);
        self.erase_tokens(next, &[","]);
    }

    /// The `?` or `!` after a name, which may be in brackets and parentheses.
    fn erase_mark(&mut self, name: Span) {
        let mut token = self.token_at(name.end);
        while matches!(token.source_text(self.code), "]" | ")") {
            token = self.token_at(token.end);
        }
        self.erase_tokens(token, &["?", "!"]);
    }

    fn erase_modifiers(&mut self, member: Span, key: Span, is_marked: bool) {
        self.erase_tokens(
            Span::new(member.start, key.start),
            &["override", "private", "protected", "public", "readonly"],
        );
        if self.replacements[member.start as usize] != KEPT {
            self.put(member.start, b';');
        }
        if is_marked {
            self.erase_mark(key);
        }
    }

    fn has_line_end(&self, start: u32, end: u32) -> bool {
        self.code[start as usize..end as usize].contains(is_line_end)
    }

    fn refuse(&mut self, span: Span, what: &str) {
        let message = format!("{what} is not supported in strip-only mode");
        self.refusal.get_or_insert(Refusal { is_valid_typescript: true, message, offset: span.start });
    }
}

fn is_only_types(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::ImportDeclaration(it) => it.import_kind.is_type(),
        Statement::ExportAllDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportNamedDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportFromDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportDeclaration(it) => declares_only_types(&it.declaration),
        Statement::ExportDefaultDeclaration(it) => match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.body.is_none(),
            other => matches!(other, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)),
        },
        Statement::TSNamespaceExportDeclaration(_) => true,
        _ => statement.as_declaration().is_some_and(declares_only_types),
    }
}

fn declares_only_types(declaration: &Declaration<'_>) -> bool {
    match declaration {
        Declaration::VariableDeclaration(it) => it.declare,
        Declaration::FunctionDeclaration(it) => it.body.is_none(),
        Declaration::ClassDeclaration(it) => it.declare,
        Declaration::TSEnumDeclaration(it) => it.declare,
        Declaration::TSImportEqualsDeclaration(it) => it.import_kind.is_type(),
        Declaration::TSNamespaceDeclaration(it) => holds_only_types(it),
        Declaration::TSTypeAliasDeclaration(_)
        | Declaration::TSInterfaceDeclaration(_)
        | Declaration::TSExternalModuleDeclaration(_)
        | Declaration::TSGlobalDeclaration(_) => true,
    }
}

fn holds_only_types(namespace: &TSNamespaceDeclaration<'_>) -> bool {
    namespace.declare
        || match &namespace.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => holds_only_types(inner),
            TSNamespaceDeclarationBody::TSModuleBlock(block) => block.body.iter().all(is_only_types),
        }
}

impl<'a> Visit<'a> for Eraser<'_> {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        if is_only_types(it) {
            return self.erase_whole(it.span());
        }
        walk::walk_statement(self, it);
        self.end_if_cut(it.span());
    }

    fn visit_ts_type_annotation(&mut self, it: &TSTypeAnnotation<'a>) {
        self.erase(it.span);
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &TSTypeParameterDeclaration<'a>) {
        self.erase(it.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, it: &TSTypeParameterInstantiation<'a>) {
        self.erase(it.span);
    }

    fn visit_ts_this_parameter(&mut self, it: &TSThisParameter<'a>) {
        self.erase_with_comma(it.span);
    }

    fn visit_ts_as_expression(&mut self, it: &TSAsExpression<'a>) {
        self.visit_expression(&it.expression);
        self.erase(Span::new(it.expression.span().end, it.span.end));
    }

    fn visit_ts_satisfies_expression(&mut self, it: &TSSatisfiesExpression<'a>) {
        self.visit_expression(&it.expression);
        self.erase(Span::new(it.expression.span().end, it.span.end));
    }

    fn visit_ts_non_null_expression(&mut self, it: &TSNonNullExpression<'a>) {
        self.visit_expression(&it.expression);
        self.erase(Span::new(it.span.end - 1, it.span.end));
    }

    /// In `a + b as T * c`, the assertion groups as parentheses would.
    fn visit_binary_expression(&mut self, it: &BinaryExpression<'a>) {
        let mut left = &it.left;
        loop {
            left = match left {
                Expression::TSAsExpression(assertion) => &assertion.expression,
                Expression::TSSatisfiesExpression(assertion) => &assertion.expression,
                _ => break,
            };
            if let Expression::BinaryExpression(inner) = left
                && (inner.operator.precedence() < it.operator.precedence()
                    || it.operator == BinaryOperator::Exponential)
            {
                self.refuse(it.span, "A type assertion that changes the grouping of operators");
            }
        }
        walk::walk_binary_expression(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if it.definite {
            self.erase_mark(it.id.span());
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        if it.accessibility.is_some() || it.readonly || it.r#override {
            self.refuse(it.span, "TypeScript parameter property");
        }
        if it.optional {
            self.erase_mark(it.pattern.span());
        }
        walk::walk_formal_parameter(self, it);
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        walk::walk_arrow_function_expression(self, it);
        let parentheses = it.params.span;
        if let Some(types) =
            it.type_parameters.as_ref().filter(|types| self.has_line_end(types.span.start, parentheses.start))
        {
            self.put(parentheses.start, b' ');
            self.put(types.span.start, b'(');
        }
        if let Some(result) =
            it.return_type.as_ref().filter(|result| self.has_line_end(parentheses.end, result.span.end))
        {
            self.put(parentheses.end - 1, b' ');
            self.put(result.span.end - 1, b')');
        }
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        if it.r#abstract {
            self.erase_tokens(self.token_at(it.span.start), &["abstract"]);
        }
        walk::walk_class(self, it);
        if let (Some(first), Some(last)) = (it.implements.first(), it.implements.last()) {
            let heritage = it.heritage.as_ref();
            let before = [
                it.id.as_ref().map(|id| id.span),
                it.type_parameters.as_ref().map(|types| types.span),
                heritage.map(|heritage| heritage.expression.span()),
                heritage.and_then(|heritage| heritage.type_arguments.as_ref()).map(|types| types.span),
            ];
            let start = before.into_iter().flatten().last().map_or(it.span.start, |span| span.end);
            self.erase_tokens(Span::new(start, first.span.start), &["implements"]);
            self.erase(first.span.merge(last.span));
        }
    }

    fn visit_class_element(&mut self, it: &ClassElement<'a>) {
        match it {
            ClassElement::StaticBlock(_) => {}
            ClassElement::MethodDefinition(method) if method.value.body.is_some() => {
                self.erase_modifiers(method.span, method.key.span(), method.optional);
            }
            ClassElement::PropertyDefinition(field) if !field.declare && !field.r#type.is_abstract() => {
                self.erase_modifiers(field.span, field.key.span(), field.optional || field.definite);
            }
            ClassElement::AccessorProperty(field) if !field.r#type.is_abstract() => {
                self.erase_modifiers(field.span, field.key.span(), field.definite);
            }
            _ => return self.erase_whole(it.span()),
        }
        walk::walk_class_element(self, it);
        self.end_if_cut(it.span());
    }

    fn visit_import_specifier(&mut self, it: &ImportSpecifier<'a>) {
        if it.import_kind.is_type() {
            self.erase_with_comma(it.span);
        }
    }

    fn visit_export_specifier(&mut self, it: &ExportSpecifier<'a>) {
        if it.export_kind.is_type() {
            self.erase_with_comma(it.span);
        }
    }

    fn visit_ts_enum_declaration(&mut self, it: &TSEnumDeclaration<'a>) {
        self.refuse(it.span, "TypeScript enum");
    }

    fn visit_ts_namespace_declaration(&mut self, it: &TSNamespaceDeclaration<'a>) {
        self.refuse(it.span, "TypeScript namespace declaration");
    }

    fn visit_ts_import_equals_declaration(&mut self, it: &TSImportEqualsDeclaration<'a>) {
        self.refuse(it.span, "TypeScript import equals declaration");
    }

    fn visit_ts_export_assignment(&mut self, it: &TSExportAssignment<'a>) {
        self.refuse(it.span, "TypeScript export assignment");
    }

    fn visit_ts_type_assertion(&mut self, it: &TSTypeAssertion<'a>) {
        self.refuse(it.span, "A type assertion in angle brackets");
    }
}
