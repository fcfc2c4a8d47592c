//! Deep and long input.

use crate::parse_all;
use upshift_frontend::*;

const NESTS: &[(&str, &str, &str)] = &[
    ("(", "7", ")"),
    ("[", "7", "]"),
    ("x = {a:", "7", "}"),
    ("{", "7", "}"),
    ("if (1) ", "7", ""),
    ("!", "7", ""),
    ("new ", "A", ""),
    ("2 ** ", "7", ""),
    ("a ? b : ", "7", ""),
    ("x => ", "7", ""),
    ("(a = ", "7", ") => 1"),
    ("`${", "7", "}`"),
    ("function f() {", "", "}"),
    ("class A extends ", "B", " {}"),
    ("(class { x = ", "7", "})"),
];

fn nest((open, middle, close): (&str, &str, &str), depth: usize) -> String {
    open.repeat(depth) + middle + &close.repeat(depth)
}

fn with_stack(bytes: usize) -> Options {
    let here = 0u8;
    Options { stack_limit: (&raw const here).addr() - bytes, ..Options::default() }
}

#[test]
fn deep_nesting_stops_at_the_stack_limit() {
    for &parts in NESTS {
        let error = parse_all(&nest(parts, 100_000), false, &with_stack(100_000)).unwrap_err();
        assert_eq!(error.kind, ErrorKind::TooDeep, "{parts:?}");
    }
}

#[test]
fn the_nesting_limit_holds_on_any_stack() {
    let check = || {
        for &parts in NESTS {
            let parse = |depth: u32| {
                parse_all(&nest(parts, depth as usize), false, &Options::default()).map_err(|error| error.kind)
            };
            assert_eq!(
                (parse(MAX_NESTING / 4), parse(MAX_NESTING + 1)),
                (Ok(()), Err(ErrorKind::TooDeep)),
                "{parts:?}"
            );
        }
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn long_chains_need_no_stack() {
    for (first, link) in
        [("x", " + x * y"), ("x", " || x"), ("x", ", x"), ("o", ".a()[0]"), ("if (a);", "else if (a);")]
    {
        let text = format!("function f() {{ {first}{} }}", link.repeat(20_000));
        assert_eq!(parse_all(&text, false, &with_stack(200_000)), Ok(()), "{link}");
    }
}

#[test]
fn printing_a_long_member_chain_is_refused() {
    let arena = Arena::new();
    let options = with_stack(200_000);
    let unit = parse_script(&arena, &Source::from(&*format!("o{}", ".a".repeat(20_000))), &options).unwrap();
    assert_eq!(print::estree(&unit, options.stack_limit).unwrap_err().kind, ErrorKind::TooDeep);
}
