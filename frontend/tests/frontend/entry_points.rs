//! Eval, the functions that are a whole source, options, and the values of literals.

use upshift_frontend::ast::{ExprKind, StmtKind};
use upshift_frontend::*;

/// Parses `code` as the direct eval that ends `caller` or one of its functions.
fn eval_in(caller: &str, code: &str) -> String {
    let arena = Arena::new();
    let options = Options::default();
    let mut unit = parse_script(&arena, &Source::from(caller), &options).unwrap();
    let context = loop {
        match unit.body.last().map(|statement| statement.kind) {
            Some(StmtKind::Expression(ast::Expr { kind: ExprKind::EvalCall { scope, .. }, .. })) => {
                break unit.scopes.eval_context(*scope);
            }
            _ => {
                let function = unit.functions.iter().find(|it| it.flags().contains(FunctionFlags::CONTAINS_EVAL));
                unit = parse_function(&arena, function.unwrap(), 0).unwrap();
            }
        }
    };
    match parse_direct_eval(&arena, &Source::from(code), &context, &options) {
        Ok(unit) => print::scopes(&unit, 0).unwrap(),
        Err(error) => format!("error: {error}\n"),
    }
}

#[test]
fn direct_eval() {
    let cases = [
        ("eval()", "var a; let b; this"),
        ("eval()", "new.target"),
        ("function f(p) { eval() }", "var p, fresh; function g() { fresh } arguments; new.target"),
        ("function f(p) { eval() }", "'use strict'; var p"),
        ("function f() { let a; eval() }", "var a"),
        ("function f() { let a; eval() }", "{ function a() {} function b() {} }"),
        ("(function own() { eval() })", "var own; own"),
        ("(class extends B { #x; constructor() { eval() } })", "super(); super.y; this.#x"),
        ("(class { constructor() { eval() } })", "this.#x"),
        ("(class { x = () => { eval() } })", "arguments"),
    ];
    insta::assert_snapshot!(
        cases.map(|(caller, code)| format!("{code}  IN  {caller}\n{}", eval_in(caller, code))).join("\n")
    );
}

#[test]
fn dynamic_function_checks_its_parts_separately() {
    let parse = |parameters: &str, body: &str| {
        parse_dynamic_function(
            Text::Latin1(parameters.as_bytes()),
            Text::Latin1(body.as_bytes()),
            true,
            false,
            &Options::default(),
        )
    };
    let function = parse("a,b = 1//", "await a //").unwrap();
    assert!(function.source().slice(function.span()).is("async function anonymous(a,b = 1//\n) {\nawait a //\n}"));
    assert_eq!((function.name(), function.length(), function.parameter_count()), (Some(Name::ANONYMOUS), 1, 2));
    assert_eq!(parse_function(&Arena::new(), &function, 0).unwrap().body.len(), 1);
    for (parameters, body) in [("/*", "*/) {"), ("a) { (b", ""), ("", "}; {"), ("await", ""), ("", "this.#x")] {
        assert!(parse(parameters, body).is_err(), "{parameters} and {body}");
    }
}

#[test]
fn function_body_has_the_given_parameters() {
    let parse = |text| parse_function_body(&Source::from(text), &["exports", "require"], &Options::default());
    let function = parse("#!shebang\n'use strict'; this.a = this.b = 1; return require // end").unwrap();
    assert!(function.is_strict());
    assert_eq!(function.this_assignments(), 2);
    let arena = Arena::new();
    let unit = parse_function(&arena, &function, 0).unwrap();
    assert_eq!((unit.params.len(), unit.body.len()), (2, 3));
    assert!(parse("let exports").is_err() && parse("}").is_err());
}

#[test]
fn natives_survive_into_a_lazy_parse() {
    let options = Options { allow_natives: true, strict: true, ..Options::default() };
    let function = parse_function_expression(&Source::from("(function f(a) { %Call(a) })"), &options).unwrap();
    let arena = Arena::new();
    let unit = parse_function(&arena, &function, 0).unwrap();
    assert!(unit.strict);
    assert!(matches!(unit.body[0].kind, StmtKind::Expression(ast::Expr { kind: ExprKind::NativeCall { .. }, .. })));
    assert!(parse_function_expression(&Source::from("1"), &options).is_err());
}

#[test]
fn regular_expressions_in_inner_functions_are_validated() {
    let reject: RegExpValidator = |pattern, flags| Err(format!("{} {}", Text::Utf16(pattern), Text::Utf16(flags)));
    let error =
        crate::parse_all("() => /a\\//gu", false, &Options { validate_regexp: Some(reject), ..Options::default() })
            .unwrap_err();
    assert_eq!((&*error.message, error.span), ("a\\/ gu", Span::new(6, 13)));
}

#[test]
fn long_numbers_round_correctly() {
    let value = |text: &str| match parse_script(&Arena::new(), &Source::from(text), &Options::default()).unwrap().body
        [0]
    .kind
    {
        StmtKind::Expression(&ast::Expr { kind: ExprKind::Number(value), .. }) => value,
        _ => panic!("{text} is a number"),
    };
    let zeros = "0".repeat(40);
    assert_eq!(value(&format!("0x20000000000001{zeros}")), 2f64.powi(53 + 160));
    assert_eq!(value(&format!("0x20000000000001{zeros}1")), (2f64.powi(53) + 2.0) * 2f64.powi(164));
    assert_eq!(
        [value("9007199254740993"), value("0"), value("017"), value("019")],
        [9007199254740992.0, 0.0, 15.0, 19.0]
    );
}
