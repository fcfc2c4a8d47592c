//! What a build has, and what it says of a Cargo feature that it lacks.

mod common;

/// What the program prints, or else its error's message.
fn outcome(expression: &str) -> String {
    let script = format!("try {{ console.log({expression}) }} catch (error) {{ console.log(error.message) }}");
    String::from_utf8(common::upshift().args(["-e", &script]).output().unwrap().stdout).unwrap()
}

#[test]
fn each_feature_works_or_is_named() {
    let uses = [
        ("intl", cfg!(feature = "intl"), "new Intl.NumberFormat('de').format(1234.5)", "1.234,5"),
        ("intl", cfg!(feature = "intl"), "(1234.5).toLocaleString('de')", "1.234,5"),
        ("intl", cfg!(feature = "intl"), "new Date(0).toLocaleDateString('de', { timeZone: 'UTC' })", "1.1.1970"),
        ("temporal", cfg!(feature = "temporal"), "Temporal.PlainDate.from('2024-02-28').daysInMonth", "29"),
        ("wasm", cfg!(feature = "wasm"), "new WebAssembly.Memory({ initial: 1 }).buffer.byteLength", "65536"),
    ];
    for (feature, is_on, expression, result) in uses {
        let printed = outcome(expression);
        match is_on {
            true => assert_eq!(printed.trim_end(), result),
            false => assert!(printed.contains(&format!("`{feature}`")), "{expression} gave {printed}"),
        }
    }
}

#[test]
fn a_program_can_tell_whether_a_global_is_there() {
    let present = [cfg!(feature = "intl"), cfg!(feature = "temporal"), cfg!(feature = "wasm")];
    let types = present.map(|is_on| if is_on { "object" } else { "undefined" }).join(" ");
    assert_eq!(outcome("typeof Intl, typeof Temporal, typeof WebAssembly").trim_end(), types);
}
