//! Tests through the public interface.

mod limits;
mod matching;
mod oracle;
mod random;
mod syntax;

use std::ops::Range;

use upshift_regexp::{Error, Flags, Input, Regex, Scratch};

type Captures = Vec<Option<Range<usize>>>;

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &str, flags: &str) -> Result<Regex, Error> {
    Regex::new(&utf16(pattern), Flags::parse(&utf16(flags)).unwrap())
}

/// Matches in each width that can hold `input`, and checks that the widths agree.
fn exec(regex: &Regex, input: &[u16], start: usize) -> Option<Captures> {
    let mut scratch = Scratch::new();
    let mut run = |input| {
        let found = regex.exec(input, start, regex.flags().contains(Flags::STICKY), &mut scratch).unwrap();
        found.then(|| (0..regex.capture_count()).map(|index| scratch.capture(index)).collect())
    };
    let result = run(Input::Utf16(input));
    let bytes: Option<Vec<u8>> = input.iter().map(|&unit| unit.try_into().ok()).collect();
    if let Some(bytes) = &bytes {
        assert_eq!(run(Input::Latin1(bytes)), result);
    }
    result
}
