//! Any text gives bytecode or an error, and a function that the pre-parser has accepted gives bytecode.

#![no_main]

use upshift_frontend::{Arena, Options, Parsed, Source, parse_function, parse_module, parse_script};
use upshift_ignition::bytecode::analysis::Analysis;
use upshift_ignition::generator::{self, Goal, generate};

fn compile(arena: &Arena, program: &Parsed<'_>) {
    let options = generator::Options::default();
    let mut units = Vec::from_iter(generate(program, Goal::Program, &options));
    while let Some(unit) = units.pop() {
        Analysis::new(&unit.code);
        for inner in &unit.functions {
            let parsed = parse_function(arena, &inner.summary, 0).expect("it was pre-parsed");
            units.push(generate(&parsed, Goal::Function(&inner.summary), &options).expect("it is valid and small"));
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let arena = Arena::new();
    let source = Source::from(text);
    let options = Options { validate_regexp: Some(upshift_regexp::validate), ..Options::default() };
    for parse in [parse_script, parse_module] {
        match parse(&arena, &source, &options) {
            Ok(program) => compile(&arena, &program),
            Err(error) => _ = source.line_span(error.span.start),
        }
    }
});
