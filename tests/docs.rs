//! The pages that are made from the engine's tables. `INSTA_UPDATE=always` rewrites them, as it does snapshots.

use std::path::Path;

use upshift::Flags;
use upshift_ignition::bytecode::Opcode;
use upshift_runtime::options::Options;

fn check(page: &str, text: String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "{page} is out of date: run with INSTA_UPDATE=always");
}

#[test]
fn the_page_of_flags_is_current() {
    let source = "`tests/docs.rs` makes this page from the tables in [`vm/src/flags.rs`](../vm/src/flags.rs) and \
        [`runtime/src/options`](../runtime/src/options).";
    check("docs/flags.md", format!("# Flags\n\n{source}\n\n```{}{}```\n", Flags::help(), Options::help()));
}

#[test]
fn the_page_of_bytecodes_is_current() {
    let head = "# Bytecodes\n\n`tests/docs.rs` makes this page from the table in \
        [`set.rs`](../ignition/src/bytecode/set.rs). [The interpreter](interpreter.md) describes frames and encoding.\n\n\
        | bytecode | operands | accumulator | notes |\n| --- | --- | --- | --- |\n";
    let row = |opcode: &Opcode| {
        let (operands, notes) = opcode.description();
        let accumulator = format!("{:?}", opcode.accumulator_use());
        let notes = notes.replace('|', "\\|");
        format!("| `{}` | {} | {} |{notes} |\n", opcode.name(), operands.join(", "), accumulator.to_lowercase())
    };
    check("docs/bytecodes.md", head.to_owned() + &Opcode::ALL.iter().map(row).collect::<String>());
}
