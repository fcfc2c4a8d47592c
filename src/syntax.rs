//! `--print-tokens`, `--print-ast` and `--print-scopes`, which need no engine.

use std::io;

use upshift::{Flags, Input};
use upshift_frontend::{Arena, Error, ErrorKind, Options, Source, parse_module, parse_script, print};
use upshift_runtime::output::Stream;
use upshift_runtime::report;

/// Returns the exit status.
pub fn print(flags: &Flags, inputs: &[Input]) -> io::Result<i32> {
    for input in inputs {
        let source = input.read()?;
        match render(flags, &source, input.is_module()) {
            Ok(text) => Stream::Out.write(text.as_bytes())?,
            Err(error) => {
                let kind = if error.kind == ErrorKind::Syntax { "SyntaxError" } else { "RangeError" };
                let quote = report::quote(&input.name(), &source, error.span.start);
                Stream::Err.write(format!("{quote}{kind}: {error}\n").as_bytes())?;
                return Ok(1);
            }
        }
    }
    Ok(0)
}

fn render(flags: &Flags, source: &Source, is_module: bool) -> Result<String, Error> {
    let arena = Arena::new();
    let stack_limit = (&raw const arena).addr().saturating_sub(flags.stack_size << 10);
    let options = Options { stack_limit, allow_natives: flags.allow_natives_syntax, ..Options::default() };
    let parsed = if is_module { parse_module } else { parse_script }(&arena, source, &options)?;
    let mut text = String::new();
    if flags.print_tokens {
        text += &print::tokens(&parsed);
    }
    if flags.print_ast {
        text += &print::estree(&parsed, stack_limit)?;
    }
    if flags.print_scopes {
        text += &print::scopes(&parsed, stack_limit)?;
    }
    Ok(text)
}
