//! The first line is flags, the second a pattern, and the rest its input. A match lies inside the input.

#![no_main]

use upshift_regexp::{Flags, Input, Regex, Scratch};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines: Vec<Vec<u16>> = text.splitn(3, '\n').map(|line| line.encode_utf16().collect()).collect();
    let [flags, pattern, input] = &lines[..] else { return };
    let is_valid = upshift_regexp::validate(pattern, flags).is_ok();
    let Some(Ok(regex)) = Flags::parse(flags).map(|flags| Regex::new(pattern, flags)) else { return };
    assert!(is_valid, "as a literal, it would be an early error");
    let mut scratch = Scratch::with_backtrack_limit(10_000);
    if let Ok(true) = regex.exec(Input::Utf16(input), 0, false, &mut scratch) {
        let mut captures = (0..regex.capture_count()).filter_map(|index| scratch.capture(index));
        assert!(captures.all(|range| input.get(range).is_some()));
    }
});
