//! Throwing what the parser or the generator has refused.

use upshift_frontend::{self as frontend, Source, Span};
use upshift_vm::{Attributes, Name, Script, StringBuilder, Throw, Vm};

use crate::generator;

pub(super) struct Failure {
    too_deep: bool,
    message: String,
    span: Span,
}

impl From<frontend::Error> for Failure {
    fn from(error: frontend::Error) -> Failure {
        Failure { too_deep: error.kind == frontend::ErrorKind::TooDeep, message: error.message, span: error.span }
    }
}

impl From<generator::Error> for Failure {
    fn from(error: generator::Error) -> Failure {
        Failure { too_deep: error.kind == generator::ErrorKind::TooDeep, message: error.message, span: error.span }
    }
}

impl Failure {
    pub fn throw(&self, vm: &Vm) -> Throw {
        if self.too_deep { vm.range_error(&self.message) } else { vm.syntax_error(&self.message) }
    }

    /// Throws an error whose `stack` begins with the place in `script`, and its line.
    pub fn throw_in(&self, vm: &Vm, script: &Script) -> Throw {
        let error = vm.catch(self.throw(vm));
        let object = error.as_object().expect("it is an error");
        let key = vm.name(Name::stack);
        let at = script.source.line_column(self.span.start);
        let mut text = StringBuilder::new();
        text.push_str(&format!(
            "{}:{}:{}\n{}\n\n",
            script.name,
            at.line,
            at.column,
            excerpt(&script.source, self.span)
        ));
        if let Some(stack) = object.peek(vm, key).and_then(|stack| stack.as_string()) {
            text.push(vm, stack);
        }
        match text.finish(vm) {
            Ok(stack) => object.put(vm, key, stack, Attributes::METHOD),
            Err(throw) => return throw,
        }
        vm.rethrow(error)
    }
}

pub(crate) fn syntax_error_at(vm: &Vm, script: &Script, span: Span, message: String) -> Throw {
    Failure { too_deep: false, message, span }.throw_in(vm, script)
}

/// The line on which `span` starts, and under it carets. Of a very long line it shows only the part around them.
pub fn excerpt(source: &Source, span: Span) -> String {
    const CONTEXT: u32 = 120;
    let line = source.line_span(span.start);
    let start = span.start.min(line.end);
    let shown = Span::new(line.start.max(start.saturating_sub(CONTEXT)), line.end.min(start + CONTEXT));
    let before = source.slice(Span::new(shown.start, start)).to_string();
    let indent: String = before.chars().map(|character| if character == '\t' { '\t' } else { ' ' }).collect();
    let carets = "^".repeat(span.end.min(shown.end).saturating_sub(start).max(1) as usize);
    format!("{}\n{indent}{carets}", source.slice(shown))
}
