use upshift_regexp::{Error, Input, MAX_CAPTURES, MAX_NESTING, MAX_SIZE, Scratch};

use crate::{compile, exec, utf16};

#[test]
fn nesting_needs_no_native_stack() {
    let check = || {
        for (open, close, end) in [("(", ")", 2), ("(?=", ")", 1), ("(?:b|", ")", 2), ("(?:", ")+", 2), ("[", "]", 2)] {
            let nested = |depth| compile(&format!("{}a{}", open.repeat(depth), close.repeat(depth)), "v");
            assert_eq!(exec(&nested(MAX_NESTING).unwrap(), &utf16("xay"), 0).unwrap()[0], Some(1..end));
            assert_eq!(nested(100_000).err(), Some(Error::TooDeep));
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn size() {
    assert_eq!(compile(&"()".repeat(MAX_CAPTURES), "").unwrap().capture_count(), MAX_CAPTURES + 1);
    assert_eq!(compile(&"()".repeat(MAX_CAPTURES + 1), "").err(), Some(Error::TooManyCaptures));
    assert_eq!(compile(&"a".repeat(MAX_SIZE + 1), "").err(), Some(Error::TooLarge));
}

#[test]
fn a_scratch_survives_a_refused_match() {
    let mut scratch = Scratch::with_backtrack_limit(1000);
    let mut run = |pattern, input: &str| {
        compile(pattern, "").unwrap().exec(Input::Latin1(input.as_bytes()), 0, false, &mut scratch)
    };
    assert_eq!(run("^(a+)+$", &("a".repeat(40) + "b")), Err(Error::BacktrackLimit));
    assert_eq!(run("(a?){4000000000}", ""), Err(Error::StackOverflow));
    assert_eq!(run("(a)?b", "b"), Ok(true));
    assert_eq!(scratch.capture(1), None);
}
