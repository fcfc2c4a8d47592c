//! How an uncaught error is shown: its line of source, a caret, and its stack.

use upshift_frontend::{LineColumn, Source, Span};
use upshift_ignition::compile::excerpt;
use upshift_vm::{Field, Kind, Name, Throw, Value, Vm, trace_fields};

use crate::output::Stream;
use crate::{library, script};

const FRAME_PREFIX: &str = "\n    at ";

/// The place of `offset`, its line with a caret under it, and an empty line.
pub fn quote(name: &str, source: &Source, offset: u32) -> String {
    let at = source.line_column(offset);
    let name = name.replace('\0', "");
    format!("{name}:{}:{}\n{}\n\n", at.line, at.column, excerpt(source, Span::new(offset, offset)))
}

/// The reason of the unhandled rejection that is being treated as an uncaught error.
#[derive(Default)]
struct Rejected(Field<Option<Value>>);
trace_fields!(Rejected { 0 });

/// Throws a rejection's reason. The last `throw` may have had nothing to do with it, so its stack gives its place.
pub(crate) fn throw_rejection(vm: &Vm, reason: Value) -> Throw {
    vm.state::<Rejected>().0.init(Some(reason));
    vm.rethrow(reason)
}

/// An exception that nothing caught. Make it before any more of the program runs.
pub(crate) struct Uncaught {
    pub error: Value,
    pub is_rejection: bool,
    quote: String,
}

impl Uncaught {
    pub fn catch(vm: &Vm, throw: Throw) -> Uncaught {
        let error = vm.catch(throw);
        let rejected = &vm.state::<Rejected>().0;
        let is_rejection = rejected.get() == Some(error);
        rejected.init(None);
        let quote = own_quote(vm, error)
            .or_else(|| if is_rejection { quote_top_frame(vm, error) } else { quote_throw_site(vm) });
        Uncaught { error, is_rejection, quote: quote.unwrap_or_default() }
    }

    pub fn print(&self, vm: &Vm) {
        let text = if vm.flags.shell { plain(vm, self.error) } else { inspect(vm, self.error) };
        let text = text.unwrap_or_else(|| self.error.describe());
        let text = text.strip_prefix(&self.quote).unwrap_or(&text);
        let prefix = if self.error.kind() == Some(Kind::Error) { "" } else { "Uncaught " };
        _ = Stream::Err.write(format!("{}{prefix}{text}\n", self.quote).as_bytes());
    }
}

/// What was thrown as text, with its stack if it has one.
pub fn describe(vm: &Vm, error: Value) -> String {
    plain(vm, error).unwrap_or_else(|| error.describe())
}

/// The `stack` of a file's syntax error begins with its place.
fn own_quote(vm: &Vm, error: Value) -> Option<String> {
    let stack = stack(vm, error)?;
    let quote = &stack[..stack.find("^\n\n")? + "^\n\n".len()];
    (quote.split('\n').count() == 5 && !quote.lines().next()?.contains("Error: ")).then(|| quote.into())
}

fn stack(vm: &Vm, error: Value) -> Option<String> {
    Some(error.as_object()?.peek(vm, vm.name(Name::stack))?.as_string()?.to_string())
}

fn quote_throw_site(vm: &Vm) -> Option<String> {
    let frame = vm.throw_site()?;
    let (script, _) = frame.function.borrow().user_script()?;
    Some(quote(&script.name, &script.source, frame.source_position(vm)))
}

fn quote_top_frame(vm: &Vm, error: Value) -> Option<String> {
    frames(vm, error)?.split(FRAME_PREFIX).find_map(|frame| quote_frame(vm, frame))
}

/// A builtin's frame has no place.
fn quote_frame(vm: &Vm, frame: &str) -> Option<String> {
    let place = frame.strip_suffix(')').and_then(|frame| frame.split_once(" (")).map_or(frame, |(_, place)| place);
    let mut parts = place.rsplitn(3, ':');
    let column = parts.next()?.parse().ok()?;
    let line = parts.next()?.parse().ok()?;
    let name = &crate::modules::name_of_url(vm, parts.next()?.trim_start_matches("async "));
    let source = script::source_named(vm, name)?;
    Some(quote(name, &source, source.offset(LineColumn { line, column })?))
}

/// The part of an error's `stack` that follows its message.
fn frames(vm: &Vm, error: Value) -> Option<String> {
    let stack = stack(vm, error)?;
    let message = error.as_object()?.peek(vm, vm.name(Name::message)).and_then(Value::as_string);
    let message = message.map(|message| message.to_string()).unwrap_or_default();
    let rest = stack.split_once(&message).map_or(&*stack, |(_, rest)| rest);
    Some(rest[rest.find(FRAME_PREFIX)?..].to_owned())
}

/// As the value's own `toString` has it, which is what test suites for shells expect.
fn plain(vm: &Vm, error: Value) -> Option<String> {
    let text = error.to_js_string(vm).map_err(|throw| vm.catch(throw)).ok().map(|text| text.to_string());
    match text.filter(|text| text != "[object Object]") {
        Some(text) => Some(text + &frames(vm, error).unwrap_or_default()),
        None => inspect(vm, error),
    }
}

fn inspect(vm: &Vm, error: Value) -> Option<String> {
    let text = library::export(vm, "internal/inspect", "inspectUncaught")
        .and_then(|inspect| vm.call(inspect, Value::UNDEFINED, &[error]))
        .map_err(|throw| vm.catch(throw));
    text.ok().and_then(Value::as_string).map(|text| text.to_string()).or_else(|| stack(vm, error))
}
