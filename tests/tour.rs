//! The listings in `docs/tour.md` are what its command prints.

mod common;

const PAGE: &str = include_str!("../docs/tour.md");

/// Numbers of shapes, addresses and times differ from build to build.
fn without_numbers(line: &str) -> String {
    let words = line.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.starts_with(char::is_alphabetic)).collect::<Vec<_>>().join(" ")
}

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    PAGE.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
#[cfg(target_arch = "x86_64")]
fn each_line_of_a_listing_is_printed() {
    let command = blocks("sh").next().unwrap();
    let arguments = command.split_whitespace().skip(1).filter(|&word| word != "\\");
    let output = common::upshift().args(arguments).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let text = text.replace(concat!(env!("CARGO_MANIFEST_DIR"), "/"), "");
    let printed: Vec<_> = text.lines().map(without_numbers).collect();
    let shown: Vec<_> = blocks("text").flat_map(str::lines).collect();
    assert!(shown.len() > 40);
    for line in shown {
        let wanted = without_numbers(line.split(";;").next().unwrap());
        assert!(printed.iter().any(|line| line.ends_with(&wanted)), "the command does not print: {line}");
    }
}
