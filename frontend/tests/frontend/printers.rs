//! Snapshots of the scopes, tokens and trees of the programs in `inputs`.

use upshift_frontend::*;

fn script<'a>(arena: &'a Arena, text: &str) -> Parsed<'a> {
    parse_script(arena, &Source::from(text), &Options::default()).unwrap()
}

fn scopes(text: &str) -> String {
    print::scopes(&script(&Arena::new(), text), 0).unwrap()
}

#[test]
fn scopes_of_functions() {
    insta::assert_snapshot!(scopes(include_str!("inputs/functions.js")));
}

#[test]
fn scopes_with_dynamic_lookups() {
    insta::assert_snapshot!(scopes(include_str!("inputs/dynamic.js")));
}

#[test]
fn scopes_of_classes() {
    insta::assert_snapshot!(scopes(include_str!("inputs/classes.js")));
}

#[test]
fn scopes_and_tables_of_a_module() {
    let arena = Arena::new();
    let unit = parse_module(&arena, &Source::from(include_str!("inputs/module.js")), &Options::default()).unwrap();
    insta::assert_snapshot!(print::scopes(&unit, 0).unwrap());

    let info = unit.module.unwrap();
    let text = |name| unit.names.text(name).to_string();
    assert_eq!(info.requests.iter().map(|request| text(request.specifier)).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(info.imports.iter().map(|import| import.slot).collect::<Vec<_>>(), [0, 1]);
    let exports: Vec<_> =
        info.local_exports.iter().map(|export| format!("{} {}", text(export.exported), export.slot)).collect();
    assert_eq!(exports, ["counter 2", "alias 2", "default 3"]);
    let [again] = info.indirect_exports[..] else { panic!("one export is of an import") };
    assert_eq!((text(again.exported), again.imported), ("again".into(), module::ImportName::Named(Name::DEFAULT)));
    assert_eq!(info.star_exports, [module::RequestId(1)]);
    assert!(info.has_top_level_await);
}

#[test]
fn tokens() {
    let text = "a / 2; // comment\r\nif (b) /=}/g.x\u{2028}f(() => `x${{ 한: 1n }}\n`, 'y')";
    insta::assert_snapshot!(print::tokens(&script(&Arena::new(), text)));
}

#[test]
fn estree() {
    let text = r"'\ud800'; class A { 0x10 = a - b - c }";
    insta::assert_snapshot!(print::estree(&script(&Arena::new(), text), 0).unwrap());
}
