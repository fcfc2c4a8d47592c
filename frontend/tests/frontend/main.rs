//! Tests of the frontend through its public interface. `INSTA_UPDATE=always` rewrites the snapshots.

mod entry_points;
mod limits;
mod printers;
mod syntax;

use upshift_frontend::*;

/// Parses `text`, and then every function in it.
fn parse_all(text: &str, is_module: bool, options: &Options) -> Result<(), Error> {
    let arena = Arena::new();
    let parse = if is_module { parse_module } else { parse_script };
    let mut functions = parse(&arena, &Source::from(text), options)?.functions;
    while let Some(function) = functions.pop() {
        match parse_function(&arena, &function, options.stack_limit) {
            Ok(unit) => functions.extend(unit.functions),
            Err(error) if error.kind == ErrorKind::TooDeep => return Err(error),
            Err(error) => panic!("a function of {text:?} passed its pre-parse, then failed: {error}"),
        }
    }
    Ok(())
}
